//! The corpus, from the command to JUnit and JaCoCo.

use std::sync::LazyLock;

use common::{STRICT_MATH, jdks, root};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_counts_equal_jacocos, list, tests_of};

static RUN: LazyLock<(Sandbox, Value)> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let report = sandbox.report("corpus --jobs 2");
    (sandbox, report)
});

#[test]
fn the_tests_pass_in_random_order_and_jacoco_agrees_with_the_report() {
    let (sandbox, report) = &*RUN;
    let verdict = sandbox.judge(&root().join("java-corpus/programs"), &sandbox.jdk, &[]);
    assert_eq!((u64::from(verdict.passed), verdict.skipped), (report["tests"].as_u64().unwrap(), 0));
    assert_counts_equal_jacocos(report, &verdict, &[]);
    assert_eq!(list(report, "differences"), &[] as &[Value]);
}

#[test]
fn all_that_is_reachable_is_reached() {
    let report = &RUN.1;
    assert_eq!(list(report, "programs").len(), 12);
    for program in list(report, "programs") {
        let count = |value: &Value| value.as_u64().unwrap();
        assert_eq!(
            count(&program["score"]["covered"]) + count(&program["unreachable"]),
            count(&program["score"]["total"]),
            "{program}"
        );
    }
    assert!(report["weighted_coverage"].as_f64().unwrap() >= 85.0);
}

#[test]
fn the_tests_pass_on_every_jdk_and_math_but_for_those_that_say_otherwise() {
    let (sandbox, report) = &*RUN;
    let platforms = jdks().into_iter().flat_map(|jdk| [(jdk.clone(), &[][..]), (jdk, STRICT_MATH)]);
    for (jdk, flags) in platforms.skip(1) {
        let verdict = sandbox.judge(&root().join("java-corpus/programs"), &jdk, flags);
        assert!(u64::from(verdict.skipped) <= report["platform_dependent_tests"].as_u64().unwrap());
    }
}

#[test]
fn only_an_exact_equality_makes_a_test_depend_on_the_platform() {
    let tests = RUN.0.read("polywalk-tests/coral/ConditionsPolywalkTest.java");
    let program = java_corpus::source("programs/coral/Conditions.java").unwrap();
    let marked: Vec<&str> = tests_of(&tests, "").into_iter().filter(|test| test.contains("assumeTrue(")).collect();
    assert!(!marked.is_empty());
    for test in marked {
        let method = test.split("Conditions.").nth(1).unwrap().split('(').next().unwrap();
        let condition = program.split(&format!(" {method}(")).nth(1).unwrap().split("return").next().unwrap();
        assert!(condition.contains("==") || condition.contains("!="), "{test}");
    }
}

#[test]
fn a_seed_gives_the_same_bytes_on_one_thread_and_on_two() {
    let (parallel, serial) = (&RUN.0, Sandbox::new());
    serial.report("corpus --jobs 1");
    assert!(serial.written("polywalk-tests") == parallel.written("polywalk-tests"), "the tests differ");
    assert!(serial.read("report.json") == parallel.read("report.json"), "the reports differ");
}
