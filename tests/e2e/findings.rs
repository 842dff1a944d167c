//! Suspected faults, and the verdicts on uncovered branches.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_fully_covered, fixture, list, named, tests_of};

const ALL_CHECKS: &str = "--check overflow,nan,infinity";

fn kinds_by_method(report: &Value) -> Vec<(&str, &str, u64)> {
    let text = |finding, key| Value::as_str(&Value::as_object(finding).unwrap()[key]).unwrap();
    list(report, "findings")
        .iter()
        .map(|finding| (text(finding, "method"), text(finding, "kind"), finding["line"].as_u64().unwrap()))
        .collect()
}

#[test]
fn each_kind_is_found_once_and_its_test_is_marked() {
    let sandbox = Sandbox::with_fixture("findings", "");
    let report = sandbox.report("generate Faulty.java --out default");
    let by_default = [
        ("divisor", "exception", 3),
        ("index", "exception", 8),
        ("size", "exception", 12),
        ("assertion", "assertion", 16),
    ];
    assert_eq!(kinds_by_method(&report)[..4], by_default);
    assert!(matches!(kinds_by_method(&report)[4..], [("hang", "hang", 21..=22)]), "{}", report["findings"]);
    assert_eq!(list(&report, "findings")[1]["inputs"], json!(["3"]));

    let report = sandbox.report(&format!("generate Faulty.java {ALL_CHECKS}"));
    let source = sandbox.read("polywalk-tests/FaultyPolywalkTest.java");
    for (kind, line) in [("overflow", 28), ("nan", 32), ("infinity", 36)] {
        assert_eq!(
            kinds_by_method(&report).iter().filter(|finding| **finding == (kind, kind, line)).count(),
            1,
            "{}",
            report["findings"]
        );
        assert!(tests_of(&source, kind).iter().any(|test| test.contains("SUSPECTED FAULT")), "{source}");
    }
    sandbox.judge(&fixture("findings"), &sandbox.jdk, &[]);
    assert_eq!(sandbox.run("generate Faulty.java --fail-on-findings").code, 1);
}

#[test]
fn a_nan_that_only_rounding_causes_is_found() {
    let sandbox = Sandbox::with_fixture("numeric", "");
    let expected = [("deviation", "nan", 6), ("angle", "nan", 11), ("side", "nan", 16), ("logGap", "nan", 21)];
    let ranges = ["a", "b", "c", "d"].map(|name| format!("--range {name}=1..1000")).join(" ");
    let report = sandbox.report(&format!("generate Rounding.java --check nan {ranges} --out ranged"));
    assert_eq!(kinds_by_method(&report), expected);

    // Without ranges, huge inputs give NaNs on earlier lines too, which must not hide these.
    let report = sandbox.report("generate Rounding.java --check nan");
    assert!(expected.iter().all(|finding| kinds_by_method(&report).contains(finding)), "{}", report["findings"]);
    sandbox.judge(&fixture("numeric"), &sandbox.jdk, &[]);
}

#[test]
fn fixed_code_has_none() {
    let sandbox = Sandbox::with_fixture("findings", "");
    let report = sandbox.report(&format!("generate Fixed.java {ALL_CHECKS} --fail-on-findings"));
    assert_eq!(kinds_by_method(&report), []);
}

#[test]
fn each_uncovered_branch_has_its_verdict() {
    let sandbox = Sandbox::with_fixture("findings", "");
    sandbox.write(
        "polywalk.toml",
        "[method.\"Verdicts#pole\"]\nranges = { lat = \"-90..90\" }\nrequire = [\"lo < hi\"]\n",
    );
    let report = sandbox.report("generate Verdicts.java");
    let uncovered = list(named(&report, "classes", "Verdicts"), "uncovered");
    let verdicts: Vec<Value> = uncovered.iter().map(|branch| json!([branch["condition"], branch["verdict"]])).collect();
    let expected = json!([
        ["x < 5", "infeasible"],
        ["lat > 100.0", "outside_ranges"],
        ["lo > hi", "outside_ranges"],
        ["x == 123456789L", "gave_up"]
    ]);
    assert_eq!(Value::from(verdicts), expected);
    assert!(uncovered[3]["reason"].as_str().unwrap().contains("nearest miss: x = "), "{}", uncovered[3]);
}

#[test]
fn both_sides_of_a_boundary_get_a_test() {
    let sandbox = Sandbox::with_fixture("findings", "");
    sandbox.run("generate Verdicts.java#contradiction").succeeds();
    let source = sandbox.read("polywalk-tests/VerdictsPolywalkTest.java");
    assert!(source.contains("contradiction(10)") && source.contains("contradiction(11)"), "{source}");
}

#[test]
fn both_walks_solve_figure_1_of_the_concolic_walk_paper() {
    let sandbox = Sandbox::with_fixture("findings", "");
    for solver in ["walk", "walk-2014"] {
        assert_fully_covered(&sandbox.report(&format!("generate Figure1.java --solver {solver} --out {solver}")));
    }
}
