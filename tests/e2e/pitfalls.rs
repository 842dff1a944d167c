//! The kinds of code on which test generators have failed their users.

use std::sync::LazyLock;

use serde_json::Value;

use crate::sandbox::{
    Sandbox, assert_counts_equal_jacocos, assert_fully_covered, assert_has, fixture, list, named, tests_of,
};

static RUN: LazyLock<(Sandbox, Value)> = LazyLock::new(|| {
    let sandbox = Sandbox::with_fixture("pitfalls", "src");
    let report = sandbox.report("generate src");
    (sandbox, report)
});

fn source(class: &str) -> String {
    RUN.0.read(&format!("polywalk-tests/{class}PolywalkTest.java"))
}

fn tests(class: &str, method: &str) -> String {
    let tests = tests_of(&source(class), method).join("\n");
    assert!(!tests.is_empty(), "{class}#{method} has no test");
    tests
}

fn class(name: &str) -> &'static Value {
    named(&RUN.1, "classes", name)
}

#[test]
fn all_pass_in_several_orders_and_locales_with_the_coverage_reported() {
    let (sandbox, report) = &*RUN;
    for flags in [&["-Dorder.seed=1"][..], &["-Dorder.seed=2", "-Duser.language=de", "-Duser.country=DE"]] {
        let verdict = sandbox.judge(&fixture("pitfalls"), &sandbox.jdk, flags);
        assert_counts_equal_jacocos(report, &verdict, &["Unpredictable"]);
    }
    assert_eq!(list(report, "differences"), &[] as &[Value]);
}

#[test]
fn all_pass_under_junit_4_from_the_newest_jdk() {
    let mut sandbox = Sandbox::with_fixture("pitfalls", "src");
    sandbox.jdk = common::jdks().pop().unwrap();
    let report = sandbox.report("generate src --junit 4 --seed 4");
    assert_has(&sandbox.read("polywalk-tests/NumbersPolywalkTest.java"), &["import org.junit.Test;"]);
    assert_counts_equal_jacocos(&report, &sandbox.judge(&fixture("pitfalls"), &sandbox.jdk, &[]), &["Unpredictable"]);
}

#[test]
fn special_values_are_written_as_literals() {
    assert_has(&tests("Numbers", "logarithmOfNegative"), &["(Double.NaN,", "(Double.NEGATIVE_INFINITY,", "(-0.0,"]);
}

#[test]
fn an_inexact_result_gets_a_tolerance() {
    assert_has(&tests("Numbers", "logarithmOnOrdinary"), &["Numbers.logarithm(2.5), 1.0e-15);"]);
}

#[test]
fn a_floating_division_gets_an_ordinary_test_and_no_exception() {
    let tests = tests("Numbers", "ratio");
    assert_has(&tests, &["assertEquals(0.625, Numbers.ratio(2.5, 4.0));"]);
    assert!(!tests.contains("Exception"));
}

#[test]
fn an_integer_division_gets_its_quotient_and_its_zero_divisor() {
    assert_has(&tests("Numbers", "share"), &["assertEquals(", "assertThrows(ArithmeticException.class"]);
}

#[test]
fn inputs_range_over_their_whole_types_with_nan_and_negative_zero() {
    assert_fully_covered(class("Numbers"));
}

#[test]
fn casts_pick_each_overload() {
    assert_fully_covered(class("Overloads"));
    assert_has(
        &source("Overloads"),
        &["pick((Number) null)", "pick((Double) null)", "pick((int[]) null)", "pick((byte) "],
    );
}

#[test]
fn concatenation_and_lambdas_run_and_no_synthetic_class_is_named() {
    assert_has(&source("Dynamic"), &["\"v=", "assertNotNull(Dynamic.scaler(", "assertNotNull(Dynamic.hidden("]);
    assert!(!source("Dynamic").contains('$'));
}

#[test]
fn printed_output_is_asserted_where_it_is_the_only_effect() {
    assert_has(&tests("Dynamic", "announce"), &["assertEquals(\"tiny\\n\", printedBy(() -> Dynamic.announce("]);
}

#[test]
fn nested_classes_and_clashing_names_get_tests() {
    for name in ["Outer$Nested", "Outer$Inner", "clash.Test", "clash.Math", "clash.Assertions", "clash.Double"] {
        assert_fully_covered(class(name));
    }
    assert_has(&source("clash/Math"), &["@org.junit.jupiter.api.Test", "java.lang.Double.NaN"]);
}

#[test]
fn a_validating_record_gets_valid_and_invalid_instances() {
    assert_fully_covered(class("Interval"));
    assert_has(&tests("Interval", "newInterval"), &["interval.low()", "assertThrows(IllegalArgumentException.class"]);
}

#[test]
fn unruly_inputs_are_reported_and_make_no_test() {
    let incidents = [list(&RUN.1, "stops"), list(&RUN.1, "findings")].concat();
    let expected = [
        ("exit", "leave(1234)"),
        ("hang", "spin(4321)"),
        ("limit", "sink(999)"),
        ("limit", "allocate("),
        ("forbidden", "write(55)"),
        ("unsupported", "spawn(66)"),
    ];
    for (kind, call) in expected {
        let is_reported =
            |incident: &Value| incident["kind"] == kind && incident["call"].as_str().unwrap().contains(call);
        assert!(incidents.iter().any(is_reported), "no {kind} on {call} in {incidents:#?}");
        let tests = tests("Unruly", call.split('(').next().unwrap());
        assert!(call.ends_with('(') || !tests.contains(call), "{tests}");
    }
    assert!(!std::env::temp_dir().join("polywalk-must-not-write-this").exists());
}

#[test]
fn static_state_is_restored_or_isolated() {
    assert_has(&source("Counter"), &["\"counter\").set(null, 0);", "new int[] {1, 2, 3}, 0, Counter.HISTOGRAM"]);
    assert_has(&tests("Counter", "remember"), &["ranInFreshLoader("]);
}

#[test]
fn nothing_unpredictable_is_asserted() {
    for method in ["jitter", "rarely", "toss", "stamp", "identity", "first", "localised"] {
        let tests = tests("Unpredictable", method);
        assert!(
            ["assertEquals", "assertTrue", "assertFalse"].iter().all(|assertion| !tests.contains(assertion)),
            "{tests}"
        );
    }
    assert_has(&tests("Unpredictable", "seeded"), &["assertEquals("]);
}

#[test]
fn a_call_is_made_twice_to_hit_a_static_cache() {
    assert_fully_covered(class("Cache"));
    assert_has(&tests("Cache", "square"), &["        Cache.square(3);\n        assertEquals(9L, Cache.square(3));"]);
}
