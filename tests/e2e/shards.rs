//! `generate --shard`, `compare --shard` and `merge`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, branches, list, named};
use crate::studies::with_program;

const TARGETS: &str = "Door.java Far.java High.java Low.java Visitor.java";

#[test]
fn the_shards_together_equal_one_run() {
    let sandbox = Sandbox::with_fixture("shards", ".");
    let whole = sandbox.report(&format!("generate {TARGETS} --out whole"));
    let shard = |index: u32| {
        sandbox.run(&format!("generate {TARGETS} --shard {index}/3 --out {index} --report {index}.json")).succeeds();
        sandbox.json(&format!("{index}.json"))
    };
    let parts = [1, 2, 3].map(shard);
    let written = ["1", "2", "3"].into_iter().filter(|folder| sandbox.path(folder).exists());
    let written: Vec<_> = written.flat_map(|folder| sandbox.written(folder)).collect();
    assert_eq!(written.len(), sandbox.written("whole").len());
    assert!(BTreeMap::from_iter(written) == sandbox.written("whole"));

    // No one shard knows how much of these two is covered.
    for class in ["Shared", "Door"] {
        let own = parts.iter().flat_map(|part| list(part, "classes")).filter(|own| own["name"] == class);
        assert!(own.map(branches).max() < Some(branches(named(&whole, "classes", class))), "{class}");
    }
    assert_eq!(list(&whole, "findings").len(), 1);
    assert_eq!(sandbox.report("merge 3.json 1.json 2.json"), whole);
    assert_eq!(sandbox.run("merge 1.json 2.json 3.json --fail-on-findings").code, 1);

    sandbox.run("merge 1.json 3.json").is_refused_with(&["shard 2/3 is missing"]);
    sandbox.run("merge 1.json 2.json").is_refused_with(&["shard 3/3 is missing"]);
    sandbox.run("merge 1.json 2.json 3.json 1.json").is_refused_with(&["both shard 1"]);
    sandbox.run("merge report.json").is_refused_with(&["report.json", "--shard"]);
    sandbox.run("merge Low.java").is_refused_with(&["Low.java is damaged"]);
    sandbox.run(&format!("generate {TARGETS} --shard 3/3 --seed 1 --report 3.json")).succeeds();
    sandbox.run("merge 1.json 2.json 3.json").is_refused_with(&["2.json and 3.json are of different runs"]);
}

#[test]
fn reports_that_were_made_under_other_settings_are_refused() {
    let sandbox = Sandbox::with_fixture("shards", ".");
    sandbox.write("polywalk.toml", "[method.Low]\nrequire = ['abs(x - 1) > 2']");
    let shard = |index: u32, flags: &str| {
        sandbox.run(&format!("generate Low.java Far.java --shard {index}/2 --report {index}.json {flags}")).succeeds();
        sandbox.run("merge 1.json 2.json")
    };
    shard(1, "--range x=-9..9").is_refused_with(&["cannot read 2.json"]);
    shard(2, "--range x=-9..9 --jobs 1").succeeds();
    shard(2, "--range x=-9..8").is_refused_with(&["1.json and 2.json", "ranges"]);
    shard(2, "--range x=-9..9 --opaque Shared#grade").is_refused_with(&["--opaque"]);
    shard(2, "--range x=-9..9 --cover Shared").is_refused_with(&["classes to cover"]);
    sandbox.edit("polywalk.toml", "x - 1", "x + 1");
    shard(2, "--range x=-9..9").is_refused_with(&["preconditions"]);
    sandbox.edit("polywalk.toml", "x + 1", "x - 1");
    sandbox.edit("Shared.java", "77", "78");
    shard(2, "--range x=-9..9").is_refused_with(&["class files"]);
}

/// The only figure of a study that is measured, not counted.
fn without_seconds(mut study: Value) -> Value {
    for run in study["runs"].as_array_mut().unwrap().iter_mut().filter(|run| !run["search"].is_null()) {
        run["search"]["seconds"] = json!(0);
    }
    study
}

#[test]
fn the_shards_of_a_study_merge_into_what_one_run_gives() {
    let sandbox = with_program();
    sandbox.write("p/Odd.java", "package p; public class Odd { static boolean is(int x) { return x % 7 == 3; } }");
    let odd =
        "[[program]]\nname = 'odd'\nsources = ['p/Odd.java']\ndrivers = ['p.Odd']\nmetric = 'branches'\nweight = 1";
    sandbox.write("programs.toml", format!("{}\n{odd}", sandbox.read("programs.toml")));
    let command = "compare --manifest programs.toml --strategies random,dfs --runs 9 --seeds 4 --jars jars \
        --suite own=suite --tables coverage,significance,unions,steps";
    let outputs = |name: &str| format!("--json {name}.json --latex {name}.tex --plots {name}");
    let whole = sandbox.run(&format!("{command} {}", outputs("whole"))).succeeds();
    let sizes = [1, 2, 3].map(|index| {
        sandbox.run(&format!("{command} --shard {index}/3 --json {index}.json")).succeeds();
        list(&sandbox.json(&format!("{index}.json")), "runs").len()
    });
    assert!(sizes.iter().sum::<usize>() == 18 && sizes.iter().all(|&size| size >= 4), "{sizes:?}");

    let merge = format!("merge 3.json 1.json 2.json {}", outputs("merged"));
    assert_eq!(sandbox.run(&merge).succeeds().stdout, whole.stdout);
    let [merged, whole] = ["merged.json", "whole.json"].map(|file| without_seconds(sandbox.json(file)).to_string());
    assert_eq!(merged, whole);
    for file in [".tex", "/mean.svg", "/program-odd.svg"] {
        assert_eq!(sandbox.read(&format!("merged{file}")), sandbox.read(&format!("whole{file}")));
    }
    assert!(sandbox.run(&format!("{merge} --tables tests --csv runs.csv")).succeeds().stdout.starts_with("Tests:"));
    assert_eq!(sandbox.read("runs.csv").lines().count(), 1 + 18);
}

#[test]
fn the_shards_of_a_study_must_be_whole_and_belong_together() {
    let sandbox = with_program();
    let run = |flags: &str| sandbox.run(&format!("compare --manifest programs.toml --strategies dfs {flags}"));
    run("--shard 1/2 --json 1.json").succeeds();
    run("--shard 2/2 --json 2.json").succeeds();
    sandbox.run("merge 1.json").is_refused_with(&["shard 2/2 is missing"]);
    sandbox.run("merge 1.json 2.json 2.json").is_refused_with(&["both shard 2/2"]);
    sandbox.run("merge 1.json 2.json --json 2.json").is_refused_with(&["2.json holds a shard"]);
    sandbox.run("merge 1.json 2.json --fail-on-findings").is_refused_with(&["shards of `generate`"]);
    run("--shard 1/2").is_refused_with(&["--json"]);
    run("--shard 1/2 --json 1.json --csv runs.csv").is_refused_with(&["--csv", "polywalk merge"]);
    run("--shard 2/2 --json 1.json").is_refused_with(&["made with --shard 1/2"]);

    // As if it had been cut short.
    let mut cut = sandbox.json("2.json");
    cut["runs"].as_array_mut().unwrap().pop();
    sandbox.write("2.json", cut.to_string());
    sandbox.run("merge 1.json 2.json").is_refused_with(&["2.json lacks a run of dfs on sign", "shard 2/2 again"]);
    run("--shard 2/2 --json 2.json").succeeds();
    sandbox.run("merge 1.json 2.json --json all.json").succeeds();
    sandbox.run("merge all.json").is_refused_with(&["all.json", "--shard"]);
    run("--seeds 8 --json all.json").succeeds();
    sandbox.run("merge 1.json 2.json --json all.json").is_refused_with(&["all.json", "another study"]);

    cut["shard"]["seeds"] = json!(0);
    sandbox.write("cut.json", cut.to_string());
    sandbox.run("merge 1.json cut.json").is_refused_with(&["cut.json is damaged"]);

    let refusal = |flags: &str, cause: &str| {
        sandbox.write("other.json", "");
        run(&format!("{flags} --json other.json")).succeeds();
        sandbox.run("merge 1.json other.json").is_refused_with(&["1.json", "other.json", cause]);
    };
    refusal("--shard 2/3", "the same N");
    refusal("--shard 2/2 --seeds 2", "--seeds `7`, and the other `2`");
    refusal("--shard 2/2 --tools pex", "columns `dfs`, and the other `pex, dfs`");
    refusal("--shard 2/2 --budget 0.5", "--budget 0.5");
    sandbox.edit("p/Sign.java", "123456", "7");
    refusal("--shard 2/2", "program `sign`");
}

#[test]
fn a_shard_is_one_of_its_number() {
    for shard in ["0/2", "3/2", "1/0", "2", "a/b"] {
        Sandbox::new().run(&format!("generate A.java --shard {shard}")).is_refused_with(&["I from 1 to N"]);
    }
}
