//! Manifests that describe programs as their authors left them.

use serde_json::Value;

use crate::sandbox::{Sandbox, list};

const MANIFEST: &str = "format = 1
[[program]]
name = 'jpf'
drivers = ['started/valve.jpf', '+symbolic.min_int=0']
metric = 'branches'
weight = 1

[[program]]
name = 'lines'
sources = ['calls/Pressure.java']
drivers = ['Pressure#level']
metric = 'targets'
targets = ['calls/Pressure.java:18', 'Pressure.java:20']
weight = 1

[[program]]
name = 'method-lines'
sources = ['started/plant/Boiler.java']
drivers = ['started/boiler.jpf']
metric = 'targets'
targets = ['plant.Boiler#heat']
weight = 1

[[program]]
name = 'method-branches'
sources = ['calls/Pressure.java']
drivers = ['Pressure#level']
metric = 'branches'
targets = ['Pressure#level']
weight = 1
";
const COMPARE: &str = "compare --manifest set/programs.toml --tools polywalk --seeds 1 --budget 0.05 --json study.json";

fn with_manifest() -> Sandbox {
    let sandbox = Sandbox::with_fixture("drivers", "set");
    sandbox.write("set/programs.toml", MANIFEST);
    sandbox.write("set/started/valve.jpf", "target=Valve\nsymbolic.method=Valve.open(sym#con)");
    let boiler = "target=plant.Boiler\ntarget.args=night\nsymbolic.method=plant.Boiler.heat(sym#sym#con#sym#con)";
    sandbox.write("set/started/boiler.jpf", boiler);
    sandbox
}

#[test]
fn a_manifest_takes_annotations_jpf_files_and_targets_without_marks() {
    let sandbox = with_manifest();
    sandbox.run(COMPARE).succeeds();
    let study = sandbox.json("study.json");
    let score = |program: &str| {
        let run: &Value = list(&study, "runs").iter().find(|run| run["program"] == program).unwrap();
        ["covered", "total"].map(|key| run["score"][key].as_u64().unwrap())
    };
    // The preconditions of `level` rule out line 18, and two of its branches.
    assert_eq!(["jpf", "lines", "method-lines", "method-branches"].map(score), [[3, 4], [1, 2], [5, 5], [4, 6]]);

    sandbox.edit("set/started/valve.jpf", "sym#con", "sym#sym");
    sandbox.run(&COMPARE.replace("compare", "compare jpf")).is_refused_with(&["program `jpf` has changed"]);
}

#[test]
fn a_target_that_names_no_code_is_refused() {
    let sandbox = with_manifest();
    for (target, cause) in [
        ("Pressure.java:1", "on a line without code"),
        ("Other.java:20", "in no file"),
        ("Pressure#absent", "is no method"),
    ] {
        sandbox.write("set/programs.toml", MANIFEST.replace("'Pressure.java:20'", &format!("'{target}'")));
        sandbox.run(&COMPARE.replace("compare", "compare lines")).is_refused_with(&["program `lines`", target, cause]);
    }
}
