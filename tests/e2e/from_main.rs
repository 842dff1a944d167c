//! Runs that start in `main`: those of `.jpf` files, and of programs that make their inputs by calls.

use common::jdks;
use serde_json::Value;

use crate::drivers::{assert_all_pass_as_reported, findings, replay};
use crate::sandbox::{Sandbox, assert_fully_covered, assert_has, branches, list, named};

fn started(settings: &str) -> Sandbox {
    let sandbox = Sandbox::with_fixture("drivers/started", ".");
    sandbox.write("run.jpf", settings);
    sandbox
}

fn method<'a>(report: &'a Value, class: &str, name: &str) -> &'a Value {
    named(named(report, "classes", class), "methods", name)
}

fn verdicts<'a>(report: &'a Value, class: &str) -> Vec<&'a str> {
    list(named(report, "classes", class), "uncovered")
        .iter()
        .map(|branch| branch["verdict"].as_str().unwrap())
        .collect()
}

#[test]
fn a_private_method_is_searched_in_the_state_that_main_leaves() {
    let sandbox = started("target=Valve\nsymbolic.method=Valve.open(sym#conc#)\nsymbolic.dp=nil");
    let report = sandbox.report("generate run.jpf");
    // The total leaves out `unrelated`. That `limit` is positive holds for this main, and not for any caller.
    assert_eq!(branches(&report), (3, 4));
    assert_eq!(verdicts(&report, "Valve"), ["not_reached"]);
    let source = sandbox.read("polywalk-tests/ValvePolywalkTest.java");
    assert_has(&source, &["Valve.limit = 40;", "getDeclaredMethod(\"open\", int.class, int.class)", "(valve, 37,"]);
    assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/started/Valve.java", &sandbox.jdk));

    let written = sandbox.written("polywalk-tests");
    assert!(list(&sandbox.report("generate run.jpf"), "regressions").is_empty());
    assert!(written == sandbox.written("polywalk-tests"));
}

#[test]
fn tests_repeat_what_main_does_by_reflection_where_they_must() {
    let sandbox =
        started("target=plant.Boiler\ntarget.args=night\nsymbolic.method=plant.Boiler.heat(sym#sym#con#sym#con)");
    for (junit, jdk) in [4, 5].into_iter().zip(jdks().into_iter().cycle()) {
        let outcome = sandbox.run(&format!("generate run.jpf --junit {junit} --report report.json")).succeeds();
        assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
        let report = sandbox.json("report.json");
        // The fuel and the array's length stay as main has them.
        assert_eq!(branches(&report), (6, 8));
        assert_eq!(verdicts(&report, "plant.Boiler"), ["not_reached"; 2]);
        let source = sandbox.read("polywalk-tests/plant/BoilerPolywalkTest.java");
        assert!(
            source.contains("52308") && !source.contains("println") && !source.contains("StringBuilder"),
            "{source}"
        );
        assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/started/plant", &jdk));
    }
}

#[test]
fn earlier_calls_of_symbolic_methods_have_inputs_too() {
    let sandbox = started("target=Till\nsymbolic.method=Till.put(sym),Till.take(sym)");
    let report = sandbox.report("generate run.jpf");
    assert_fully_covered(&report);
    assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/started/Till.java", &sandbox.jdk));
    let report = sandbox.report("generate run.jpf +symbolic.min_int=0 +symbolic.max_int=100 --out small");
    assert_eq!(branches(method(&report, "Till", "take")), (1, 4));
}

#[test]
fn fields_are_inputs_by_annotation_or_by_kind() {
    let sandbox = started("target=Dial\nsymbolic.method=Dial.read()");
    let covered = |command: &str| {
        let report = sandbox.report(command);
        assert!(findings(&report).is_empty(), "{report}");
        assert!(!verdicts(&report, "Dial").contains(&"infeasible"), "{report}");
        (branches(&report).0, report)
    };
    assert_eq!(covered("generate Dial.java#read --out 0").0, 7);
    assert_eq!(covered("generate run.jpf --out 1").0, 7);
    assert_eq!(covered("generate run.jpf +symbolic.fields=instance --out 2").0, 8);
    assert_eq!(covered("generate run.jpf +symbolic.fields=instance,static +symbolic.max_double_gain=2 --out 3").0, 8);
    let (count, report) = covered("generate run.jpf +symbolic.fields=instance,static +symbolic.lazy");
    assert_eq!(count, 10);
    assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/started/Dial.java", &sandbox.jdk));
}

#[test]
fn a_method_that_no_test_can_reach_as_main_does_is_called_directly_with_a_warning() {
    let sandbox = started("target=Hatch\nsymbolic.method=Hatch.early(sym),Hatch.late(sym),Hatch.never(sym)");
    let outcome = sandbox.run("generate run.jpf --report report.json").succeeds();
    assert_has(
        &outcome.stderr,
        &["main calls it from inside new Hatch", "an object that a test can't build", "main never calls it"],
    );
    let report = sandbox.json("report.json");
    assert_eq!((branches(&report), verdicts(&report, "Hatch")), ((7, 8), vec!["infeasible"]));
    assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/started/Hatch.java", &sandbox.jdk));
}

#[test]
fn a_branch_is_infeasible_only_if_no_caller_could_take_it() {
    let sandbox = started("target=Seal\nsymbolic.method=Seal.check(sym)");
    let source = "class Seal {
        private int check(int x) { return x == 5 || (x > 5 && x * 2L < 3) ? 1 : 0; }
        public static void main(String[] args) { new Seal().check(0); }
    }";
    sandbox.write("Seal.java", source);
    // That main passes only 0 proves nothing.
    let report = sandbox.report("generate run.jpf");
    assert_eq!((branches(&report), verdicts(&report, "Seal")), ((5, 6), vec!["infeasible"]));
    let report = sandbox.report("generate run.jpf +symbolic.method=Seal.check(con) --out held");
    assert_eq!((branches(&report), verdicts(&report, "Seal")), ((2, 6), vec!["not_reached"; 4]));
}

#[test]
fn the_helpers_of_debug_and_the_choices_of_verify_make_inputs() {
    let sandbox = Sandbox::with_fixture("drivers/helpers", ".");
    let report = sandbox.report("generate .");
    assert_eq!(findings(&report), ["Choices:15", "Shapes:17", "Shapes:19", "Shapes:20"]);
    assert!(list(&report, "stops").is_empty() && list(&report, "differences").is_empty(), "{report}");
    assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/helpers", &sandbox.jdk));
}

#[test]
fn a_program_that_makes_its_inputs_is_entered_only_as_java_enters_it() {
    let sandbox = Sandbox::with_fixture("drivers/program", ".");
    let report = sandbox.report("generate .");
    assert!(findings(&report).is_empty(), "{report}");
    assert_eq!(branches(method(&report, "Guard", "check")), (3, 4));
    assert!(!verdicts(&report, "Guard").contains(&"infeasible"));
    assert_eq!(list(&report, "files").len(), 1);
    assert_all_pass_as_reported(&report, &replay(&sandbox, "drivers/program", &sandbox.jdk));
    assert_eq!(findings(&sandbox.report("generate . Safe.java#third --out named")), ["Safe:8"]);
}

#[test]
fn the_total_for_one_method_counts_only_what_it_can_reach() {
    let sandbox = started("");
    let outcome = sandbox.run("generate Valve.java#unrelated --report report.json").succeeds();
    assert_has(&outcome.stdout, &["2 of 2 branches (100.0%)"]);
    let report = sandbox.json("report.json");
    assert_eq!((branches(&report), branches(named(&report, "classes", "Valve"))), ((2, 2), (2, 8)));
    for shard in 1..=2 {
        sandbox
            .run(&format!("generate Valve.java#unrelated --shard {shard}/2 --out {shard} --report {shard}.json"))
            .succeeds();
    }
    assert_eq!(branches(&sandbox.report("merge 1.json 2.json")), (2, 2));
}
