//! Drivers that were written for Symbolic PathFinder, jCUTE and SV-COMP.

use std::fs;
use std::path::Path;

use common::{Verdict, files_in, javac, jdks, judge};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_counts_equal_jacocos, fixture, list, named, tests_of};

/// Compiles the drivers against what polywalk wrote, and runs the tests with only that and JUnit.
pub fn replay(sandbox: &Sandbox, drivers: &str, jdk: &Path) -> Verdict {
    let plain = sandbox.plain_copy("polywalk-tests");
    let [tests, stand_ins, classes] = ["tests", "stand-ins", "classes"].map(|name| plain.path().join(name));
    let mut sources = files_in(&tests, "java");
    sources.retain(|source| !source.to_string_lossy().ends_with("PolywalkTest.java"));
    fs::create_dir(&stand_ins).unwrap();
    if !sources.is_empty() {
        javac(&sandbox.jdk, &sources, &[], &stand_ins);
    }
    let drivers = if drivers.ends_with(".java") { vec![fixture(drivers)] } else { files_in(&fixture(drivers), "java") };
    javac(&sandbox.jdk, &drivers, &[stand_ins], &classes);
    judge(jdk, &classes, &[], &tests, &["-ea"])
}

#[track_caller]
pub fn assert_all_pass_as_reported(report: &Value, verdict: &Verdict) {
    let tests = report["tests"].as_u64().unwrap();
    assert_eq!((verdict.failed, u64::from(verdict.passed)), (0, tests), "{}", verdict.output);
    assert_counts_equal_jacocos(report, verdict, &[]);
}

pub fn findings(report: &Value) -> Vec<String> {
    let describe = |finding: &Value| format!("{}:{}", finding["class"].as_str().unwrap(), finding["line"]);
    list(report, "findings").iter().map(describe).collect()
}

#[test]
fn each_tools_driver_gets_a_test_that_reaches_its_failing_assertion() {
    let sandbox = Sandbox::with_fixture("drivers/calls", ".");
    let outcome = sandbox.run("generate . Pressure.java#level --report report.json").succeeds();
    let report = sandbox.json("report.json");
    // The other assertions fail only where an assumption or a precondition does.
    assert_eq!(findings(&report), ["Main:18", "Pressure:31", "Twice:10"]);
    assert_eq!(report["findings"][2]["inputs"], serde_json::json!(["new String[] {}", "-12345", "-24690L"]));
    assert!(list(&report, "stops").is_empty() && list(&report, "differences").is_empty(), "{report}");
    assert!(outcome.stdout.contains("every run that took it broke an assumption"), "{}", outcome.stdout);
    for warning in ["@Symbolic on Pressure#UNIT is ignored: the field is final", "static initialiser of Main"] {
        assert!(outcome.stderr.contains(warning), "{}", outcome.stderr);
    }
    assert!(sandbox.read("polywalk-tests/PressurePolywalkTest.java").contains("Pressure.level(10001, "));
    for jdk in jdks() {
        let verdict = replay(&sandbox, "drivers/calls", &jdk);
        assert_all_pass_as_reported(&report, &verdict);
    }

    // The stand-ins are now among the sources, and the tests are read back from their records.
    let written = sandbox.written("polywalk-tests");
    assert!(list(&sandbox.report("generate . Pressure.java#level"), "regressions").is_empty());
    assert!(written == sandbox.written("polywalk-tests"));
}

#[test]
fn a_concrete_method_stays_a_call_in_the_condition() {
    let sandbox = Sandbox::with_fixture("drivers/calls", ".");
    let story = sandbox.run("explain Pressure.java#level --input 4,5").succeeds().stdout;
    assert!(story.contains("(x) != 30003") && !story.contains("x * 3"), "{story}");
}

#[test]
fn tests_replay_although_the_tools_own_class_comes_first() {
    let sandbox = Sandbox::new();
    let plain = tempfile::tempdir().unwrap();
    let mut sources = files_in(&fixture("drivers/original"), "java");
    sources.push(fixture("drivers/calls/Main.java"));
    javac(&sandbox.jdk, &sources, &[], plain.path());
    let tests = tempfile::tempdir().unwrap();
    let report =
        sandbox.report(&format!("generate {} --junit 4 --out {}", plain.path().display(), tests.path().display()));
    assert_eq!(findings(&report), ["Main:18"]);
    assert_eq!(list(&report, "classes").len(), 1);
    let verdict = judge(&sandbox.jdk, plain.path(), &[], tests.path(), &["-ea"]);
    assert_all_pass_as_reported(&report, &verdict);
}

const RANGES: &str = "# Bornes réelles\nsymbolic.minint = 40\nsymbolic.max_int: 100\nsymbolic.min_double=1\nsymbolic.max_double_t=2\nlistener=a\n";
const SETTINGS: &str = "@include réglages communs/ranges.jpf\ntarget = lab.Gauge\nclasspath=${jpf-symbc}/build/examples;\\\n  ${config_path}/classes\n\
    symbolic.method = lab.gauge.Level(sym # con#sym#con#con); \nlistener+=,b\nsearch.depth_limit=9\n";

/// The arguments of each call of `level` in the tests.
fn calls(sandbox: &Sandbox, folder: &str) -> Vec<Vec<String>> {
    let source = sandbox.read(&format!("{folder}/lab/GaugePolywalkTest.java"));
    let arguments = |test: &str| {
        let (_, call) = test.rsplit_once("Gauge.level(").expect("only level is tested");
        call.split("));").next().unwrap().split(',').map(|argument| argument.trim().to_owned()).collect()
    };
    tests_of(&source, "").into_iter().map(arguments).collect()
}

#[test]
fn a_jpf_file_is_respected_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let plain = tempfile::tempdir().unwrap();
    javac(&sandbox.jdk, &files_in(&fixture("drivers/jpf"), "java"), &[], plain.path());
    for class in files_in(plain.path(), "class") {
        sandbox.write(
            Path::new("a, b/classes").join(class.strip_prefix(plain.path()).unwrap()),
            fs::read(&class).unwrap(),
        );
    }
    type Save = fn(&str) -> Vec<u8>;
    let savings: [(&str, Save); 3] = [
        ("", |text| text.into()),
        ("", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("--encoding ISO-8859-1", |text| text.chars().map(|letter| letter as u8).collect()),
    ];
    for (number, (flags, save)) in savings.into_iter().enumerate() {
        sandbox.write("a, b/gauge.jpf", save(SETTINGS));
        sandbox.write("a, b/réglages communs/ranges.jpf", save(RANGES));
        let output =
            sandbox.command(&format!("generate --out {number} {flags}")).arg("a, b/gauge.jpf").output().unwrap();
        let warnings = crate::sandbox::Outcome::from(output).succeeds().stderr;
        assert_eq!(warnings.matches("listener").count(), 1, "{warnings}");
        assert!(warnings.contains("search.depth_limit") && warnings.contains("${jpf-symbc} is unknown"), "{warnings}");
        assert!(sandbox.written(&number.to_string()) == sandbox.written("0"));
    }
    let calls = calls(&sandbox, "0");
    for call in &calls {
        assert!(
            (40..=100).contains(&call[0].parse().unwrap()) && (1.0..=2.0).contains(&call[2].parse().unwrap()),
            "{call:?}"
        );
        let held = [&*call[1], call[3].trim_start_matches("(String) "), &call[4]];
        assert!([["21", "\"low\"", "Gauge.Unit.PSI"], ["22", "null", "Gauge.Unit.BAR"]].contains(&held), "{call:?}");
    }
    assert!(calls.iter().any(|call| call[..2] == ["42", "21"] || call[..2] == ["44", "22"]), "{calls:?}");
    assert_eq!(judge(&sandbox.jdk, plain.path(), &[], &sandbox.plain_copy("0").path().join("tests"), &[]).failed, 0);
}

#[test]
fn overrides_and_flags_win_and_sources_beside_the_file_are_compiled() {
    let sandbox = Sandbox::with_fixture("drivers/jpf", ".");
    sandbox.write(
        "lab/gauge.jpf",
        format!("target=lab.Gauge\nsymbolic.method=lab.Gauge.unnamed(sym)\nsymbolic.dp=coral\n{RANGES}"),
    );
    let level = "+symbolic.method=lab.Gauge.level(sym#con#sym#con#con)";
    let report = sandbox.report(&format!("generate lab/gauge.jpf {level} +symbolic.min_int_x=90 --range t=5..6"));
    assert_eq!(report["settings"]["solver"], "coral");
    for call in calls(&sandbox, "polywalk-tests") {
        assert!(
            (90..=100).contains(&call[0].parse().unwrap()) && (5.0..=6.0).contains(&call[2].parse().unwrap()),
            "{call:?}"
        );
    }
    let report = sandbox.report("generate lab/gauge.jpf --solver walk --out other");
    assert_eq!(report["settings"]["solver"], "walk");
    assert_eq!(named(named(&report, "classes", "lab.Gauge"), "methods", "unnamed")["target"], true);
}

#[test]
fn a_jpf_files_ranges_hold_for_the_inputs_that_calls_make() {
    let sandbox = Sandbox::with_fixture("drivers/calls", ".");
    sandbox
        .write("p.jpf", "target=Pressure\nsymbolic.min_int_bars=2003\nsymbolic.max_int=2003\nsymbolic.min_int_typo=1");
    let outcome = sandbox.run("generate p.jpf").succeeds();
    assert!(
        outcome.stdout.contains(r#"supply("bars", new int[] {2003}), supply("gain", new double[] {0.5})"#),
        "{}",
        outcome.stdout
    );
    assert!(outcome.stderr.contains("the range for `typo` is ignored"), "{}", outcome.stderr);
}

#[test]
fn a_wrong_jpf_file_is_refused_with_its_cause() {
    let sandbox = Sandbox::with_fixture("drivers/jpf", ".");
    sandbox.write("a.jpf", "target=lab.Gauge");
    sandbox.run("generate gone.jpf").is_refused_with(&["cannot read gone.jpf"]);
    sandbox.run("generate lab +target=A").is_refused_with(&["+target=A", "no such file"]);
    sandbox.run("generate a.jpf +target=").is_refused_with(&["a.jpf", "none of the keys"]);
    sandbox.run("generate a.jpf +target=Absent").is_refused_with(&["a.jpf", "class Absent", "--classpath"]);
    sandbox.run("generate a.jpf +symbolic.method=lab.Gauge.level(sym)").is_refused_with(&["no method level with 1"]);
}
