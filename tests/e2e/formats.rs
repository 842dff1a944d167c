//! Every release must read the files in `tests/fixtures/format-1`, which the first one wrote. They never change.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, fixture, list, tests_of};

/// Formats only gain fields, so all that was `stored` must be in what is written `now`.
#[track_caller]
fn assert_keeps(now: &Value, stored: &Value) {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            for (key, value) in stored {
                assert_keeps(now.get(key).unwrap_or_else(|| panic!("the field `{key}` is lost")), value);
            }
        }
        (Value::Array(now), Value::Array(stored)) if now.len() == stored.len() => {
            now.iter().zip(stored).for_each(|(now, stored)| assert_keeps(now, stored));
        }
        _ => assert_eq!(now, stored),
    }
}

#[test]
fn a_test_record_opens_whole() {
    let sandbox = Sandbox::with_fixture("format-1", "polywalk-tests");
    let count = |source: &str| tests_of(source, "").len();
    let stored = count(&sandbox.read("polywalk-tests/shop/ShapesPolywalkTest.java"));
    let report = sandbox.report(&format!("generate {}", fixture("inputs/shop/Shapes.java").display()));
    let file = &list(&report, "files")[0];
    assert_eq!(file["tests"].as_u64().unwrap() - file["added"].as_u64().unwrap(), stored as u64, "{file}");
    assert_eq!(report["regressions"], json!([]));
}

#[test]
fn report_shards_merge_into_the_report_of_their_run() {
    let sandbox = Sandbox::with_fixture("format-1/reports", "");
    assert_keeps(&sandbox.report("merge shard-1.json shard-2.json"), &sandbox.json("whole.json"));
}

#[test]
fn a_manifest_and_its_study_open_whole() {
    let sandbox = Sandbox::with_fixture("format-1/study", "");
    let command = "compare --manifest programs.toml --strategies dfs,random --runs 50";
    sandbox.run(&format!("{command} --seeds 1 --json fresh.json")).succeeds();
    let (fresh, mut stored) = (sandbox.json("fresh.json"), sandbox.json("study.json"));
    // A study goes on only with the versions that began it, and another javac may give other class files.
    let feature = |study: &Value| study["versions"]["java"].as_str().unwrap().split('.').next().map(str::to_owned);
    if feature(&fresh) != feature(&stored) {
        (0..2).for_each(|index| stored["programs"][index]["checksum"] = fresh["programs"][index]["checksum"].clone());
    }
    stored["versions"] = fresh["versions"].clone();
    sandbox.write("study.json", stored.to_string());

    // A run that was made again would have other measured seconds.
    sandbox.run(&format!("{command} --seeds 2 --json study.json")).succeeds();
    assert_keeps(&sandbox.json("study.json"), &stored);
}

#[test]
fn a_file_of_another_format_or_command_is_refused() {
    let sandbox = Sandbox::with_fixture("format-1", "");
    sandbox.write("newer.json", r#"{"format": 2}"#);
    sandbox.run("merge newer.json").is_refused_with(&["newer.json is from a newer polywalk"]);
    sandbox.run("corpus blind --report study/study.json").is_refused_with(&["holds a study"]);
    sandbox.run("merge reports/whole.json").is_refused_with(&["not the report of a run with --shard"]);
    sandbox.run("merge reports/shard-1.json study/study.json").is_refused_with(&["shards of one command"]);
    sandbox.run("merge reports/shard-1.json --csv runs.csv").is_refused_with(&["--csv", "from `generate`"]);
}
