//! Projects of the real Maven and Gradle. Each test ends with the build running our tests.
//!
//! `make test` has one for each tool, and `make test-builds` the others.

use std::fs;

use common::run;
use serde_json::{Value, json};

use crate::project::{
    BILL, JUNIT_5, Pom, RATE, SUREFIRE, assert_build_runs_all, commit_all, for_tests, git, gradle_project,
    maven_module, passing_tests, reactor, tool,
};
use crate::sandbox::{Outcome, Sandbox, assert_fully_covered, assert_has, list};

const BILL_TESTS: &str = "app/src/test/java/app/BillPolywalkTest.java";

fn modules(report: &Value) -> Value {
    let row = |module: &Value| json!([module["name"], module["test_folder"], module["framework"], module["release"]]);
    list(report, "modules").iter().map(row).collect()
}

fn classes(report: &Value) -> Vec<&str> {
    list(report, "classes").iter().map(|class| class["name"].as_str().unwrap()).collect()
}

fn run_in(sandbox: &Sandbox, folder: &str, arguments: &str) -> Outcome {
    sandbox.command(arguments).current_dir(sandbox.path(folder)).output().unwrap().into()
}

/// The lines that a warning says to add: those that are indented.
fn lines_to_add(warnings: &str) -> String {
    warnings.lines().filter(|line| line.starts_with("  ")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_maven_reactor_is_served_from_its_root_and_from_a_module() {
    let sandbox = reactor("", "");
    assert_eq!(run_in(&sandbox, "app", "generate").succeeds().stderr, "");
    assert!(sandbox.read(BILL_TESTS).contains("Bill.fee(4711)") && !sandbox.path("libs/core/checks").exists());

    let report = sandbox.report("generate --html pages");
    assert_fully_covered(&report);
    let expected = json!([["app", "app/src/test/java", "junit5", 11], ["core", "libs/core/checks", "junit4", 7]]);
    assert_eq!(modules(&report), expected);
    assert_has(&sandbox.read("pages/index.html"), &["href=\"modules/libs/core/index.html\""]);
    assert_build_runs_all(&sandbox, "mvn", &report);
}

#[test]
fn a_gradle_build_gives_its_dependencies_folders_and_frameworks() {
    let sandbox = gradle_project();
    let report = sandbox.report("generate --exclude #equals,#hashCode,#toString");
    let release = common::java_version(&sandbox.jdk);
    assert_eq!(
        modules(&report),
        json!([["app", "app/src/test/java", "junit5", release], ["core", "core/checks", "testng", 8]])
    );
    assert_has(
        &sandbox.read("app/src/test/java/app/TilePolywalkTest.java"),
        &["tile.getWidth()", "isCoprimeReturnsFalse"],
    );
    assert_has(&sandbox.read("core/checks/core/RatePolywalkTest.java"), &["assertEquals(Rate.percent(1001), 2);"]);
    assert_build_runs_all(&sandbox, "gradle", &report);
}

#[test]
#[ignore = "make test-builds"]
fn targets_and_options_go_to_the_modules_that_have_them() {
    let sandbox = reactor("", "");
    for (targets, expected) in [
        ("Bill", &["app.Bill"][..]),
        ("core app/src/main/java/app/Bill.java#fee", &["app.Bill", "core.Rate"]),
        ("libs --exclude kit", &["core.Rate"]),
        ("--include Rate --range Rate#percent:amount=0..2000", &["core.Rate"]),
    ] {
        assert_eq!(classes(&sandbox.report(&format!("generate {targets}"))), expected);
    }
    sandbox.run("generate Bil").is_refused_with(&["class Bil not found"]);
    sandbox.run("generate --range amout=0..1").is_refused_with(&["no target method has a parameter `amout`"]);
    sandbox.run("generate --include Nothing").is_refused_with(&["nothing to test"]);

    let whole = sandbox.report("generate --out whole");
    assert!(sandbox.path("whole/libs/core/kit/KitPolywalkTest.java").is_file());
    (1..=2).for_each(|shard| {
        _ = sandbox.run(&format!("generate --shard {shard}/2 --out parts --report {shard}.json")).succeeds()
    });
    let merged = sandbox.report("merge 1.json 2.json");
    assert_eq!((&merged["branches"], &merged["classes"]), (&whole["branches"], &whole["classes"]));
    assert!(passing_tests(&sandbox, "mvn") >= 4);
}

#[test]
#[ignore = "make test-builds"]
fn tests_fit_each_framework_and_release() {
    let cases = [
        (7, "org.testng:testng:6.14.3", "testng"),
        (8, "junit:junit:4.13.2", "junit4"),
        (8, JUNIT_5, "junit5"),
        (11, "org.testng:testng:7.10.2", "testng"),
        (17, "org.junit.jupiter:junit-jupiter:6.0.0", "junit5"),
    ];
    for (release, library, framework) in cases {
        let sandbox =
            maven_module(&Pom { release, dependencies: &for_tests(library), plugins: SUREFIRE, ..Pom::default() });
        assert_eq!(sandbox.run("generate --report report.json").succeeds().stderr, "");
        let report = sandbox.json("report.json");
        assert_eq!(modules(&report), json!([["kit", "src/test/java", framework, release]]));
        assert_fully_covered(&report);
        assert_build_runs_all(&sandbox, "mvn", &report);
    }
}

#[test]
#[ignore = "make test-builds"]
fn tests_of_a_java_module_keep_to_what_it_can_read() {
    let sandbox = reactor("", "");
    sandbox.edit("libs/core/pom.xml", "release>7", "release>11");
    sandbox.write("libs/core/java/module-info.java", "module shop.core { exports core; }");
    sandbox.write(
        "libs/core/java/inner/Refusal.java",
        "package inner; public class Refusal extends IllegalStateException {}",
    );
    let check = "private static int checks;\n public static int check(int n) { if (n == 7) throw new inner.Refusal(); return ++checks; }";
    sandbox.edit("libs/core/java/core/Rate.java", "public static final", &format!("{check}\n public static final"));
    sandbox.write("app/src/main/java/module-info.java", "module shop.app { requires shop.core; }");
    sandbox.edit("app/src/main/java/app/Bill.java", "* 3;", "* core.Rate.check(amount);");
    let report = sandbox.report("generate");
    assert_has(&sandbox.read(BILL_TESTS), &["assertThrows(IllegalStateException.class"]);
    assert_build_runs_all(&sandbox, "mvn", &report);
}

#[test]
#[ignore = "make test-builds"]
fn the_lines_that_maven_lacks_make_it_run_the_tests() {
    let old = SUREFIRE.replace("3.2.5", "2.12.4");
    let sandbox = maven_module(&Pom { release: 11, plugins: &old, ..Pom::default() });
    let warnings = sandbox.run("generate").succeeds().stderr;
    assert_has(&warnings, &["pom.xml: the tests need JUnit 5.3", "Surefire 2.12.4 won't run"]);
    let lines = lines_to_add(&warnings);
    let (library, plugin) = lines.split_at(lines.find("  <plugin>").unwrap());
    let includes = "<configuration><includes><include>**/*Spec.java</include></includes></configuration></plugin>";
    let plugins = &plugin.replace("</plugin>", includes);
    sandbox.write("pom.xml", Pom { release: 11, dependencies: library, plugins, ..Pom::default() }.text("kit"));

    let warnings = sandbox.run("generate --report report.json").succeeds().stderr;
    assert_has(&warnings, &["only tests that match **/*Spec.java are run"]);
    sandbox.edit("pom.xml", "</includes>", &(lines_to_add(&warnings) + "</includes>"));
    assert_eq!(sandbox.run("generate").succeeds().stderr, "");

    sandbox.write("src/main/java/kit/$Odd.java", "package kit; class $Odd { static int one() { return 1; } }");
    let warnings = sandbox.run("generate --report report.json").succeeds().stderr;
    sandbox.edit("pom.xml", "</includes>", &format!("</includes>{}", lines_to_add(&warnings)));
    assert_build_runs_all(&sandbox, "mvn", &sandbox.json("report.json"));
}

#[test]
#[ignore = "make test-builds"]
fn the_lines_that_gradle_lacks_make_it_run_the_tests() {
    for script in ["build.gradle", "build.gradle.kts"] {
        let sandbox = Sandbox::with_fixture("builds/code", "src/main/java");
        let start = "plugins { id(\"java\") }\nrepositories { mavenCentral() }\n";
        sandbox.write("gradle.properties", "org.gradle.daemon.idletimeout=30000");
        sandbox.write(script, start);
        let warnings = sandbox.run("generate --report report.json").succeeds().stderr;
        sandbox.write(script, start.to_owned() + &lines_to_add(&warnings));
        assert_eq!(sandbox.run("generate").succeeds().stderr, "");
        assert_build_runs_all(&sandbox, "gradle", &sandbox.json("report.json"));
    }
}

#[cfg(unix)]
#[test]
#[ignore = "make test-builds"]
fn the_wrapper_is_preferred_and_no_checker_or_stale_test_blocks_a_run() {
    let rules = "<module name=\"Checker\"><module name=\"RegexpSingleline\"><property name=\"format\" value=\"polywalk\"/></module></module>";
    let checkstyle = format!(
        "{SUREFIRE}<plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version><configuration>\
         <includeTestSourceDirectory>true</includeTestSourceDirectory><checkstyleRules>{rules}</checkstyleRules></configuration>\
         <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions></plugin>"
    );
    let pom = Pom { release: 11, dependencies: &for_tests(JUNIT_5), plugins: &checkstyle, ..Pom::default() };
    let sandbox = maven_module(&pom);
    sandbox.edit(
        "pom.xml",
        "</properties>",
        "<project.build.sourceEncoding>windows-1251</project.build.sourceEncoding></properties>",
    );
    sandbox.write(
        "src/main/java/kit/Word.java",
        b"package kit; class Word { static String yes() { return \"\xc4\xe0\"; } }",
    );
    sandbox.write("mvnw", "echo used > wrapper.txt; exec mvn \"$@\"\n");
    sandbox.run("generate src/main/java/kit/Word.java Kit").succeeds();
    assert_eq!(sandbox.read("wrapper.txt"), "used\n");
    assert_has(&sandbox.read("src/test/java/kit/WordPolywalkTest.java"), &[r#""\u0414\u0430""#]);
    assert!(!tool(&sandbox, "mvn", "validate").output().unwrap().status.success());

    sandbox.edit("src/main/java/kit/Kit.java", "int share(", "int portion(");
    let report = sandbox.report("generate");
    assert!(list(&report, "regressions").iter().any(|regression| regression["action"] == "removed"));
    sandbox.edit("pom.xml", "</properties>", "<checkstyle.skip>true</checkstyle.skip></properties>");
    assert_build_runs_all(&sandbox, "mvn", &report);
}

#[test]
#[ignore = "make test-builds"]
fn a_run_that_fails_leaves_the_project_as_it_was() {
    let sandbox = reactor("", "");
    sandbox.write("libs/core/checks/kit", "A file is in the way of the last module's tests.");
    commit_all(&sandbox);
    sandbox.run("generate").is_refused_with(&["cannot read libs/core/checks/kit/"]);
    assert_eq!(git(&sandbox, "status --porcelain"), "");

    sandbox.edit("libs/core/pom.xml", ">checks<", ">java/test<");
    run_in(&sandbox, "libs/core", "generate").is_refused_with(&["is among its sources", "<testSourceDirectory>"]);
    sandbox.edit("libs/core/java/core/Rate.java", "? 2", "? two");
    sandbox.run("generate").is_refused_with(&["the Maven build fails", "Rate.java:[7,", "two"]);
    let sandbox = gradle_project();
    sandbox.edit("core/java/core/Rate.java", "? 2", "? two");
    sandbox.run("generate").is_refused_with(&["the Gradle build fails", "Rate.java:7", "two"]);
}

#[cfg(unix)]
#[test]
#[ignore = "make test-builds"]
fn ctrl_c_leaves_the_project_as_it_was() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let sandbox = reactor("", "");
    let endless = "package core; class Sum { static boolean f(double x) { return Math.sin(x) + Math.cos(x) > 1.5; } }";
    sandbox.write("libs/core/java/core/Sum.java", endless);
    // Its warning tells that the first module is done, and the second under way.
    sandbox.write("libs/core/checks/core/RatePolywalkTest.java", "// Generated by polywalk, which \nclass Edited {}");
    commit_all(&sandbox);
    let mut command = sandbox.command("generate app core --no-mutants --time 600 --jobs 2");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut warnings = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_has(&warnings.next().unwrap().unwrap(), &["is left alone"]);
    run(Command::new("kill").args(["-INT", &child.id().to_string()]));
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    assert_has(&outcome.stdout, &["The run was interrupted, and no test file was written."]);
    assert_eq!((outcome.code, git(&sandbox, "status --porcelain")), (130, String::new()));
}

#[test]
#[ignore = "make test-builds"]
fn the_daily_loop_works_across_modules() {
    let own = "package app; class BillTest { @org.junit.jupiter.api.Test void usual() {\n\
               org.junit.jupiter.api.Assertions.assertEquals(15, Bill.fee(1)); } }";
    for (sandbox, program, rate) in [
        (reactor("", ""), "mvn", "libs/core/java/core/Rate.java"),
        (gradle_project(), "gradle", "core/java/core/Rate.java"),
    ] {
        sandbox.write("app/src/test/java/app/BillTest.java", own);
        sandbox.write("polywalk.toml", "gaps = true\ninclude = ['Bill', 'Rate']");
        let report = sandbox.report("generate");
        assert_eq!(report["own_tests"], json!({ "passed": 1, "unfinished": [] }));
        assert_eq!(sandbox.read(BILL_TESTS).matches("@Test").count(), 1);
        assert_build_runs_all(&sandbox, program, &report);
        commit_all(&sandbox);

        sandbox.write(rate, RATE.replace("? 2", "? 4"));
        let outcome = sandbox.run("generate --since HEAD --frozen --sarif found.sarif");
        assert_eq!(outcome.code, 1, "{}{}", outcome.stdout, outcome.stderr);
        assert_has(&outcome.stdout, &["fee(int)", "gave 2, and now 4"]);
        let place = &sandbox.json("found.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(json!([place["artifactLocation"]["uri"], place["region"]["startLine"]]), json!([rate, 7]));
        assert_eq!(git(&sandbox, "status --porcelain"), format!(" M {rate}\n"));
    }
}

/// A Maven repository with this polywalk and its plugins, as `make dist` makes it.
fn repository() -> tempfile::TempDir {
    let (program, repository) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::create_dir(program.path().join("bin")).unwrap();
    fs::copy(env!("CARGO_BIN_EXE_polywalk"), program.path().join("bin/polywalk")).unwrap();
    run(std::process::Command::new(common::root().join("scripts/artifacts.sh"))
        .args([program.path(), repository.path()]));
    repository
}

fn assert_check_fails_after_a_change(sandbox: &Sandbox, mut check: std::process::Command) {
    assert_has(&run(&mut check), &["up to date"]);
    sandbox.write("app/src/main/java/app/Bill.java", BILL.replace("* 3", "* 4"));
    let outcome = Outcome::from(check.output().unwrap());
    assert_ne!(outcome.code, 0);
    assert_has(&outcome.stdout, &["gave 15, and now 20"]);
}

#[test]
#[ignore = "make test-builds"]
fn the_maven_plugin_works_from_a_scratch_repository() {
    let (repository, local, version) = (repository(), tempfile::tempdir().unwrap(), env!("CARGO_PKG_VERSION"));
    let url = format!("<id>scratch</id><url>file://{}</url>", repository.path().display());
    let plugin = format!(
        "<plugin><groupId>org.polywalk</groupId><artifactId>polywalk-maven-plugin</artifactId><version>{version}</version>\
         <configuration><arguments><argument>--exclude=kit</argument></arguments></configuration></plugin>"
    );
    let sandbox = reactor(
        &format!("<pluginRepositories><pluginRepository>{url}</pluginRepository></pluginRepositories>"),
        &plugin,
    );
    for (module, up) in [("app", ".."), ("libs/core", "../..")] {
        let parent = format!(
            "<groupId>example.unpublished</groupId><artifactId>root</artifactId><version>1</version><relativePath>{up}</relativePath>"
        );
        sandbox.edit(
            &format!("{module}/pom.xml"),
            "</modelVersion>",
            &format!("</modelVersion><parent>{parent}</parent>"),
        );
    }
    // The user's own local repository must not keep this build of the plugin.
    let with_local =
        |goal: &str| tool(&sandbox, "mvn", &format!("{goal} -Dmaven.repo.local={}", local.path().display()));
    run(with_local("polywalk:generate").arg("-Dpolywalk.args=--report report.json"));
    assert_eq!(classes(&sandbox.json("report.json")), ["app.Bill", "core.Rate"]);
    assert_build_runs_all(&sandbox, "mvn", &sandbox.json("report.json"));
    assert_check_fails_after_a_change(&sandbox, with_local("polywalk:check"));
}

#[test]
#[ignore = "make test-builds"]
fn the_gradle_plugin_works_from_a_scratch_repository() {
    let (repository, sandbox, version) = (repository(), gradle_project(), env!("CARGO_PKG_VERSION"));
    let scratch = format!("maven {{ url = 'file://{}' }}", repository.path().display());
    let settings = sandbox.read("settings.gradle").replace("mavenCentral()", &format!("{scratch}; mavenCentral()"));
    sandbox.write("settings.gradle", format!("pluginManagement {{ repositories {{ {scratch} }} }}\n{settings}"));
    let script = format!(
        "plugins {{ id 'org.polywalk' version '{version}' }}\npolywalk {{ arguments = ['--exclude=kit,Tile'] }}"
    );
    sandbox.write("build.gradle", script);
    run(tool(&sandbox, "gradle", "polywalkGenerate").arg("--args=--report report.json"));
    assert_eq!(classes(&sandbox.json("report.json")), ["app.Bill", "core.Rate"]);
    assert_build_runs_all(&sandbox, "gradle", &sandbox.json("report.json"));
    assert_check_fails_after_a_change(&sandbox, tool(&sandbox, "gradle", "polywalkCheck --configuration-cache"));
}
