//! The tests fail when the code goes wrong.

use common::{files_in, jar_folder, javac, judge};
use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox, assert_has, list, tests_of};

/// Each touches one method.
const WRONG_EDITS: [(&str, &str); 8] = [
    ("2.0 * (width", "2.5 * (width"),
    ("17.5", "1.75"),
    ("(left + 4 * middle + right) / 6", "(left + middle + right) / 3"),
    ("9 * gap", "8 * gap"),
    ("i < 40", "i < 39"),
    ("litres += more", "litres += 2 * more"),
    ("86_400", "8_640"),
    ("no depth", "no width"),
];

fn mutants(report: &Value) -> Vec<&Value> {
    list(report, "classes").iter().flat_map(|class| list(class, "mutants")).collect()
}

#[test]
fn assertions_follow_what_the_code_computes() {
    let sandbox = Sandbox::with_fixture("mutants/effects", "src");
    let report = sandbox.report("generate src --no-mutants");
    assert!(report.get("mutants").is_none_or(Value::is_null), "{}", report["mutants"]);
    sandbox.judge(&sandbox.path("src"), &sandbox.jdk, &[]);
    let (original, plain) = (sandbox.read("src/Survey.java"), sandbox.plain_copy("polywalk-tests"));
    for (right, wrong) in WRONG_EDITS {
        sandbox.write("src/Survey.java", &original);
        sandbox.edit("src/Survey.java", right, wrong);
        let classes = plain.path().join("classes");
        javac(&sandbox.jdk, &files_in(&sandbox.path("src"), "java"), &[], &classes);
        assert!(judge(&sandbox.jdk, &classes, &[], &plain.path().join("tests"), &[]).failed > 0, "`{wrong}` passes");
    }
}

#[test]
fn an_array_is_asserted_as_it_is_before_a_later_observer_writes_to_it() {
    let sandbox = Sandbox::with_fixture("mutants/buffer", "src");
    let report = sandbox.report("generate src");
    assert_eq!(list(&report, "differences"), &[] as &[Value]);
    sandbox.judge(&sandbox.path("src"), &sandbox.jdk, &[]);
    let source = sandbox.read("polywalk-tests/RampPolywalkTest.java");
    let tests = tests_of(&source, "fill");
    assert!(tests.iter().any(|test| test.contains("assertArrayEquals") && test.contains("getTotal()")), "{source}");
}

#[test]
fn the_tests_read_as_a_colleagues() {
    let sandbox = Sandbox::with_fixture("mutants/effects", "src");
    sandbox.run("generate src").succeeds();
    let source = sandbox.read("polywalk-tests/SurveyPolywalkTest.java");
    assert_has(&source, &["Survey.offset(48.25, 3)", "void areaWithDouble("]);
    // Each of the two throws has a plain test and one at its boundary, and none through the other overload.
    assert_eq!(tests_of(&source, "areaThrows").len(), 4, "{source}");
    assert_has(&source, &["WhenWidthBelowZero()", "WhenWidthJustBelowZero()", "WhenDepthJustBelowZero()"]);
    assert!(!source.contains("assertDoesNotThrow") && !source.contains("NaN"), "{source}");

    sandbox.edit("src/Survey.java", "public class", "\n\n\npublic class");
    sandbox.run("generate src --out moved").succeeds();
    assert_eq!(sandbox.read("moved/SurveyPolywalkTest.java"), source);
}

#[test]
fn every_mutant_is_killed_or_equivalent_and_pit_agrees() {
    let sandbox = Sandbox::with_fixture("mutants/changes", "");
    let report = sandbox.report("generate Gauge.java");
    let source = sandbox.read("Gauge.java");
    let marked = |(line, text): (u64, &str)| Some((line, text.split_once("// equivalent: ")?.1.to_owned()));
    let equivalent: Vec<(u64, String)> = (1..).zip(source.lines()).filter_map(marked).collect();
    let mut left = mutants(&report);
    left.retain(|mutant| mutant["status"] != "killed");
    assert!(left.iter().all(|mutant| mutant["status"] == "equivalent"), "{left:#?}");
    let place = |mutant: &&Value| (mutant["line"].as_u64().unwrap(), mutant["mutator"].as_str().unwrap().to_owned());
    assert_eq!(left.iter().map(place).collect::<Vec<_>>(), equivalent);

    let mut score = sandbox.command("score polywalk-tests Gauge.java --mutants --json score.json --jars");
    Outcome::from(score.arg(jar_folder()).output().unwrap()).succeeds();
    let by_pit = &sandbox.json("score.json")["mutants"];
    assert_eq!(by_pit["killed"], report["mutants"]["killed"]);
    assert_eq!(by_pit["total"], mutants(&report).len());

    let again = sandbox.report("generate Gauge.java");
    assert_eq!(list(&again, "files")[0]["state"], "unchanged");
    assert_eq!(again["mutants"], report["mutants"]);
}

#[test]
fn a_survivor_is_reported_with_its_line_and_change() {
    let sandbox = Sandbox::new();
    sandbox.write("Hidden.java", "class Hidden {\n static int f(int a, int b) {\n int unused = a + b;\n return a; } }");
    let outcome = sandbox.run("generate Hidden.java --html pages").succeeds();
    assert_has(&outcome.stdout, &["Hidden.java:3", "`a + b` becomes `a - b`", "Mutants: 1 of 2 killed, 1 surviving."]);
    assert_has(&sandbox.read("pages/index.html"), &["Hidden.java:3", "a - b"]);
}
