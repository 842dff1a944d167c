//! Generated tests pass in any order, in parallel, in any locale and zone, and on each JDK.

use std::sync::LazyLock;

use common::jdks;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_counts_equal_jacocos, fixture, list, tests_of};

const TURKEY: [&str; 4] =
    ["-Duser.language=tr", "-Duser.country=TR", "-Duser.timezone=Pacific/Chatham", "-Dfile.encoding=ISO-8859-1"];
const EGYPT: [&str; 3] = ["-Duser.language=ar", "-Duser.country=EG", "-Duser.timezone=Africa/Monrovia"];
const PARALLEL: [&str; 4] = [
    "-Djunit.jupiter.execution.parallel.enabled=true",
    "-Djunit.jupiter.execution.parallel.mode.default=concurrent",
    "-Djunit.jupiter.execution.parallel.config.strategy=fixed",
    "-Djunit.jupiter.execution.parallel.config.fixed.parallelism=8",
];

static RUN: LazyLock<(Sandbox, Value)> = LazyLock::new(|| {
    let sandbox = Sandbox::with_fixture("portable", "src");
    let report = sandbox.report("generate src");
    (sandbox, report)
});

fn source(class: &str) -> String {
    RUN.0.read(&format!("polywalk-tests/{class}PolywalkTest.java"))
}

fn tests(class: &str, method: &str) -> String {
    let source = source(class);
    let tests: Vec<&str> =
        tests_of(&source, "").into_iter().filter(|test| test.contains(&format!(".{method}("))).collect();
    assert!(!tests.is_empty(), "{class}#{method} has no test");
    tests.join("\n")
}

#[test]
fn all_pass_in_other_orders_locales_and_jdks_and_in_parallel() {
    let (sandbox, report) = &*RUN;
    let verdict = sandbox.judge(&fixture("portable"), &sandbox.jdk, &TURKEY);
    assert_counts_equal_jacocos(report, &verdict, &[]);
    sandbox.judge(&fixture("portable"), &jdks().pop().unwrap(), &[&EGYPT[..], &PARALLEL, &["-Dorder.seed=2"]].concat());
    assert_eq!(list(report, "differences"), &[] as &[Value]);
}

#[test]
fn junit_4_has_no_locks_so_tests_that_share_statics_get_their_own_classes() {
    let sandbox = Sandbox::with_fixture("portable", "src");
    sandbox.run("generate src --junit 4").succeeds();
    for class in ["Gauge", "Spike", "Shape"] {
        let source = sandbox.read(&format!("polywalk-tests/{class}PolywalkTest.java"));
        assert!(source.contains("ranInFreshLoader(\"") && !source.contains("@Before"), "{source}");
    }
    sandbox.judge(&fixture("portable"), &sandbox.jdk, &["-Dparallel=true"]);
}

#[test]
fn a_result_that_depends_on_initialisers_is_asserted_in_a_fresh_loader() {
    let cases = [
        ("Registry", "codecs", 0),
        ("Registry", "withGzip", 1),
        ("Registry", "firstId", 10),
        ("Registry", "secondId", 10),
        ("Registry", "precisionAfterChange", 9),
        ("Plugin", "version", 3),
        ("Cycles", "left", 11),
        ("Cycles", "right", 11),
    ];
    for (class, method, value) in cases {
        let tests = tests(class, method);
        assert!(tests.contains("ranInFreshLoader(") && tests.contains(&format!("assertEquals({value}, ")), "{tests}");
    }
    for method in ["twice", "defaultPrecision"] {
        assert!(!tests("Registry", method).contains("ranInFreshLoader("), "{method}");
    }
}

#[test]
fn only_classes_that_write_shared_state_keep_other_tests_out() {
    let locks = ["Gauge", "Spike", "Shape", "Printer", "Reader", "Machine"]
        .map(|class| source(class).contains("@ResourceLock("));
    assert_eq!(locks, [true, true, true, true, false, false]);
}

#[test]
fn output_is_asserted_only_where_a_test_can_capture_just_that() {
    let is_asserted = ["rule", "line", "greet", "log"].map(|method| tests("Printer", method).contains("printedBy("));
    assert_eq!(is_asserted, [true, true, false, false]);
}

#[test]
fn nothing_that_depends_on_the_machine_or_the_jdk_is_asserted() {
    for method in ["shout", "count", "localMinute", "weekOfNewYear", "encodedLength", "digits", "members", "release"] {
        let tests = tests("Machine", method);
        assert!(!tests.contains("assertEquals("), "{tests}");
    }
}

#[test]
fn inputs_are_fixed_ones_so_that_results_can_be_asserted() {
    for method in ["hourIn", "offsetOf", "yearOn", "lengthIn", "shoutIn", "dayOf"] {
        let tests = tests("Machine", method);
        assert!(tests.contains("assertEquals(") && !tests.contains("assertDoesNotThrow("), "{tests}");
    }
}

#[test]
fn a_recent_character_or_a_huge_scale_is_reported_and_makes_no_test() {
    for (method, reason) in [("isLetter", "Unicode"), ("rescale", "scale")] {
        let tests = tests("Machine", method);
        assert!(tests.contains("(false)") && !tests.contains("(true)"), "{tests}");
        let is_reported = |stop: &Value| stop["method"] == method && stop["message"].as_str().unwrap().contains(reason);
        assert!(list(&RUN.1, "stops").iter().any(is_reported), "{}", RUN.1["stops"]);
    }
}
