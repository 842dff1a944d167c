//! Coverage of the corpus.

use common::jdks;
use serde_json::Value;

use crate::report::{list, report_of};

pub fn seven_seeds() {
    for seed in 1..=7 {
        let report = report_of(&jdks()[0], |polywalk| polywalk.args(["corpus", "--seed", &seed.to_string()]));
        let count = |program: &Value, pointer| program.pointer(pointer).unwrap().as_u64().unwrap();
        let is_short = |program: &&Value| {
            count(program, "/score/covered") + count(program, "/unreachable") < count(program, "/score/total")
        };
        let short: Vec<&Value> = list(&report, "programs").iter().filter(is_short).collect();
        println!(
            "Seed {seed}: {:.2}%, {} platform-dependent tests of {}",
            report["weighted_coverage"].as_f64().unwrap(),
            report["platform_dependent_tests"],
            report["tests"]
        );
        assert!(short.is_empty(), "{short:#?}");
    }
}
