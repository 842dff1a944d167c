//! What the user's sources, javac and environment may bring: encodings, JVM options, patterns and preview features.

use std::process::Command;

use common::{java_version, jdks, run};
use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox, assert_counts_equal_jacocos, assert_has, branches, fixture, list};

/// "Да" and "Нет" in windows-1251.
const YES: &[u8] = b"\xc4\xe0";
const NO: &[u8] = b"\xcd\xe5\xf2";

/// `Reply` is named, and javac finds `Words` by itself.
fn with_cyrillic_sources(reply: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    let method = b"\r\nclass Reply { static String of(boolean b) { return b ? Words.YES : \"// ";
    sandbox.write("Reply.java", [b"// ", NO, method, reply, b"\"; } }"].concat());
    sandbox.write("Words.java", [b"class Words {\n\n static final String YES = \"", YES, b"\"; }"].concat());
    sandbox
}

#[test]
fn sources_are_read_in_the_named_encoding() {
    let sandbox = with_cyrillic_sources(NO);
    assert_eq!(sandbox.run("generate Reply.java --encoding Cp1251 --html pages").succeeds().stderr, "");
    let tests = sandbox.read("polywalk-tests/ReplyPolywalkTest.java");
    assert_has(&tests, &[r#"assertEquals("\u0414\u0430","#, r#"assertEquals("// \u041d\u0435\u0442","#]);
    let pages = common::files_in(&sandbox.path("pages"), "html");
    assert!(pages.iter().any(|page| std::fs::read_to_string(page).unwrap().contains("class</span> Reply")));
    assert!(pages.iter().all(|page| !std::fs::read_to_string(page).unwrap().contains('\u{fffd}')));
    assert_has(
        &sandbox.run("score polywalk-tests Reply.java --encoding windows-1251").succeeds().stdout,
        &["2 passed, 0 failed"],
    );

    sandbox.write("polywalk.toml", "encoding = 'windows-1251'");
    assert_has(&sandbox.run("explain Reply.java#of").succeeds().stdout, &["returns \"Да\""]);
    sandbox.write("polywalk.toml", "encoding = 'cyrilic'");
    sandbox.run("generate Reply.java").is_refused_with(&["polywalk.toml", "no encoding `cyrilic`"]);
}

#[test]
fn invalid_bytes_are_refused_in_code_and_only_noted_in_comments() {
    let refusal = |place| [place, "not valid UTF-8", "--encoding"];
    with_cyrillic_sources(NO).run("generate Reply.java").is_refused_with(&refusal("Reply.java:2"));
    let sandbox = with_cyrillic_sources("Нет".as_bytes());
    sandbox.run("generate Reply.java").is_refused_with(&refusal("Words.java:3"));

    sandbox.write("Words.java", "class Words { static final String YES = \"Да\"; }");
    assert_has(&sandbox.run("generate Reply.java").succeeds().stderr, &refusal("Reply.java:1"));
    assert_has(&sandbox.read("polywalk-tests/ReplyPolywalkTest.java"), &[r#""// \u041d\u0435\u0442""#]);
}

#[test]
fn jvm_options_in_the_environment_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("Wave.java", "class Wave { static int of(double x) { return Math.sin(x) > 0.5 ? 1 : 0; } }");
    sandbox.run("generate Wave.java --out plain").succeeds();
    let mut command = sandbox.command("generate Wave.java --out other");
    command.env("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC -verbose:class -javaagent:absent.jar");
    command.env("JDK_JAVA_OPTIONS", "-XX:+UseParallelGC -Xlog:all");
    command.env("_JAVA_OPTIONS", "-XX:+UseZGC -Duser.language=tr");
    // An empty cache makes it compile the helper too.
    let outcome = Outcome::from(command.env("XDG_CACHE_HOME", sandbox.path("cache")).output().unwrap()).succeeds();
    assert_eq!(outcome.stderr, "");
    assert!(sandbox.written("other") == sandbox.written("plain"));
}

fn with_newest_jdk(fixture: &str) -> Sandbox {
    let mut sandbox = Sandbox::with_fixture(fixture, "");
    sandbox.jdk = jdks().into_iter().max_by_key(|jdk| java_version(jdk)).unwrap();
    sandbox
}

fn uncovered(report: &Value) -> Vec<&Value> {
    list(report, "classes").iter().flat_map(|class| list(class, "uncovered")).collect()
}

#[test]
fn branches_that_javac_adds_for_patterns_are_counted_but_not_listed() {
    let sandbox = with_newest_jdk("compiling/patterns");
    if java_version(&sandbox.jdk) < 21 {
        return sandbox.run("generate Fares.java").is_refused_with(&["do not compile"]);
    }
    let report = sandbox.report("generate Fares.java --html pages");
    assert_eq!((uncovered(&report), list(&report, "stops")), (Vec::new(), &[][..]));
    assert_counts_equal_jacocos(&report, &sandbox.judge(&fixture("compiling/patterns"), &sandbox.jdk, &[]), &[]);
    let (covered, total) = branches(&report);
    assert_eq!(list(&report, "classes")[0]["compiler_made_branches"], total - covered);
}

#[test]
fn code_with_preview_features_runs_on_its_own_jdk() {
    let sandbox = with_newest_jdk("compiling/preview");
    if java_version(&sandbox.jdk) < 25 {
        return sandbox.run("generate Primitives.java").is_refused_with(&["do not compile"]);
    }
    let outcome = sandbox.run("generate Primitives.java --report report.json").succeeds();
    let report = sandbox.json("report.json");
    assert_eq!((uncovered(&report), list(&report, "differences")), (Vec::new(), &[][..]));
    assert_has(&sandbox.read("polywalk-tests/PrimitivesPolywalkTest.java"), &["(0, Primitives.width(7000000000L))"]);
    let all_pass = format!("{} passed, 0 failed", report["tests"]);
    assert_has(&sandbox.run("score polywalk-tests Primitives.java").succeeds().stdout, &[&all_pass]);
    // A later Java may have made these features final.
    if java_version(&sandbox.jdk) == 25 {
        assert_has(&outcome.stderr, &["Java 25 with --enable-preview"]);
    }
}

#[test]
fn a_class_with_the_preview_features_of_an_older_java_is_refused() {
    let (sandbox, folder) = (Sandbox::new(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("Old.java"), "class Old { static int one() { return 1; } }").unwrap();
    run(Command::new(sandbox.jdk.join("bin/javac")).args(["--release", "14", "Old.java"]).current_dir(folder.path()));
    let mut class = std::fs::read(folder.path().join("Old.class")).unwrap();
    class[4..6].fill(0xff);
    sandbox.write("Old.class", class);
    sandbox.run("generate Old.class").is_refused_with(&["preview features of Java 14"]);
}
