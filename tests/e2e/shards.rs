//! `generate --shard` and `merge`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::sandbox::{Sandbox, branches, list, named};

const TARGETS: &str = "Door.java Far.java High.java Low.java Visitor.java";

#[test]
fn the_shards_together_equal_one_run() {
    let sandbox = Sandbox::with_fixture("shards", ".");
    let whole = sandbox.report(&format!("generate {TARGETS} --out whole"));
    let shard = |index: u32| {
        sandbox.run(&format!("generate {TARGETS} --shard {index}/3 --out {index} --report {index}.json")).succeeds();
        serde_json::from_str::<Value>(&sandbox.read(&format!("{index}.json"))).unwrap()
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
fn a_shard_is_one_of_its_number() {
    for shard in ["0/2", "3/2", "1/0", "2", "a/b"] {
        Sandbox::new().run(&format!("generate A.java --shard {shard}")).is_refused_with(&["I from 1 to N"]);
    }
}
