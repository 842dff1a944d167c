//! What is said of uncovered branches: "infeasible" only where it holds for any caller, and else the real obstacle.

use serde_json::Value;

use crate::sandbox::{Sandbox, list};

/// Checks that the branches reported as causes are those on the marked lines, each with its verdict and reason.
fn assert_verdicts_as_marked(sandbox: &Sandbox, file: &str, report: &Value) {
    let source = sandbox.read(file);
    let marks = (1u64..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once(" // ")?.1.split_once(' ')?)));
    let marks: Vec<(u64, (&str, &str))> = marks.collect();
    let classes = list(report, "classes").iter().filter(|class| class["source_file"] == file);
    let mut causes: Vec<&Value> =
        classes.flat_map(|class| list(class, "uncovered")).filter(|branch| branch["cause"].is_null()).collect();
    causes.sort_by_key(|branch| branch["line"].as_u64());
    let lines: Vec<u64> = causes.iter().map(|branch| branch["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, marks.iter().map(|mark| mark.0).collect::<Vec<u64>>(), "{causes:#?}");
    for (branch, (_, (verdict, reason))) in causes.iter().zip(marks) {
        assert!(
            branch["verdict"] == verdict && branch["reason"].as_str().unwrap().contains(reason),
            "not {verdict} {reason}: {branch}"
        );
    }
}

#[test]
fn a_branch_that_some_caller_can_take_is_not_infeasible_and_its_assumption_is_named() {
    let sandbox = Sandbox::with_fixture("verdicts", "");
    assert_verdicts_as_marked(&sandbox, "Live.java", &sandbox.report("generate Live.java --range level=0..9"));
}

#[test]
fn following_every_path_proves_what_holds_for_any_caller() {
    let sandbox = Sandbox::with_fixture("verdicts", "");
    assert_verdicts_as_marked(&sandbox, "Dead.java", &sandbox.report("generate Dead.java --range level=0..9"));
}

#[test]
fn a_method_that_only_a_driver_calls_is_not_judged_by_that_driver() {
    let sandbox = Sandbox::new();
    sandbox.write("Driver.java", "class Driver { static int run(int x) { return Library.digit(x % 10); } }");
    sandbox.write("Library.java", "class Library {\n static int digit(int d) { return d > 9 ? 1 : 0; } // not_reached other code can call `digit`\n}");
    let report = sandbox.report("generate Driver.java Library.java --include Driver --cover Library");
    assert_verdicts_as_marked(&sandbox, "Library.java", &report);
}

#[test]
fn each_blocked_branch_is_listed_once_with_its_obstacle_and_the_count_behind_it() {
    let sandbox = Sandbox::with_fixture("verdicts", "");
    let printed = sandbox.run("generate Obstacles.java --report report.json").succeeds().stdout;
    let report: Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    assert_verdicts_as_marked(&sandbox, "Obstacles.java", &report);
    assert!(
        printed
            .contains("Obstacles.java:8  mode == 4 (and 6 more for the same cause)  not reached while `mode` is 0\n"),
        "{printed}"
    );
    assert!(!printed.contains("Obstacles.java:9"), "{printed}");
    // The JSON still has every uncovered branch.
    let class = &list(&report, "classes")[0];
    let [covered, total] = ["covered", "total"].map(|field| class["branches"][field].as_u64().unwrap());
    assert_eq!(list(class, "uncovered").len() as u64, total - covered);
}
