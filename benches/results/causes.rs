//! Sorts a report's uncovered branches by what kept the search from them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::report::{branches, list};

/// Words of a verdict or its reason, and the cause that they show. The first that applies counts.
const CAUSES: [(&str, &str); 12] = [
    ("infeasible", "Proved infeasible"),
    ("gave_up", "The solver gave up"),
    ("the budget ended", "Time ended with paths untried"),
    ("unsatisfiable", "The paths tried are unsatisfiable"),
    ("didn't depend on the inputs", "The condition didn't depend on the numbers"),
    ("the solver saw no way", "The condition didn't depend on the numbers"),
    ("null", "A reference had only one type, or was never null"),
    ("instance", "A reference had only one type, or was never null"),
    ("could be built", "No receiver or arguments"),
    ("the method ", "Runs were stopped, mostly for their length"),
    ("could not finish", "Runs were stopped, mostly for their length"),
    ("no run got to", "No run got to the condition"),
];

/// A branch that lies behind another has that one's cause.
fn cause(branch: &Value, uncovered: &[Value]) -> &'static str {
    let first = branch["cause"].as_u64().map_or(branch, |index| &uncovered[index as usize]);
    let text = format!("{} {}", first["verdict"], first["reason"]);
    CAUSES.iter().find(|(words, _)| text.contains(words)).map_or("Other", |(_, cause)| cause)
}

pub fn print_causes(report: &Value) {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    for uncovered in list(report, "classes").iter().map(|class| list(class, "uncovered")) {
        uncovered.iter().for_each(|branch| *counts.entry(cause(branch, uncovered)).or_default() += 1);
    }
    let total = f64::from(branches(report).1);
    for (cause, count) in counts {
        println!("    {cause}: {count}, {:.1}%", 100.0 * f64::from(count) / total);
    }
}
