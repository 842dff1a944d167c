//! What a study stores. docs/studies.md describes each field.
//!
//! Stored results must stay readable, so fields are only ever added.

use java_corpus::Metric;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::design::RunKey;
use super::merge::ShardRecord;
use crate::coverage::Counter;
use crate::report::Versions;

pub const FORMAT: u32 = 1;
pub const WORK_PER_SECOND: f64 = 1e8;

pub const CSV_HEADER: &str = "program,column,seed,score,score_total,branches,branches_total,instructions,\
instructions_total,tests,seconds,counted_seconds,runs,runs_to_last_gain,random_tests,solves,branches_by_solving,\
branches_at_random";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub versions: Versions,
    pub budget: Budget,
    pub programs: Vec<ProgramFacts>,
    pub runs: Vec<Run>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardRecord>,
}

/// For each driver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub counted_seconds: f64,
    pub runs: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramFacts {
    pub name: String,
    pub metric: Metric,
    pub weight: u32,
    pub unreachable: u32,
    /// Of its drivers and classes.
    pub checksum: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub program: String,
    pub column: String,
    /// A test suite has no seed, no count of tests for one program, and no search.
    pub seed: Option<u64>,
    /// Targets or branches, by the program's metric.
    pub score: Counter,
    pub branches: Counter,
    pub instructions: Counter,
    pub tests: Option<usize>,
    pub search: Option<SearchFacts>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SearchFacts {
    pub seconds: f64,
    pub counted_seconds: f64,
    pub runs: u64,
    pub random_tests: u64,
    pub solves: u64,
    pub branches_by_solving: u32,
    pub branches_at_random: u32,
    /// The numbers of the targets or branches in the score, ascending.
    pub reached: Vec<u32>,
    /// One point for each test that added coverage.
    pub timeline: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Point {
    /// What its driver had spent.
    pub counted_seconds: f64,
    /// Over all drivers, the runs up to the last that raised the score.
    pub runs: u64,
    pub score: u32,
    pub instructions: u32,
}

impl Results {
    /// What all of its runs were made with. Runs on other terms don't go with them.
    pub fn terms(&self) -> String {
        let Results { format, versions, budget, .. } = self;
        let runs = budget.runs.map(|runs| format!(" and --runs {runs}")).unwrap_or_default();
        let (polywalk, platform) = (&versions.polywalk, versions.platform());
        format!("format {format}, polywalk {polywalk}, {platform}, --budget {}{runs}", budget.counted_seconds)
    }

    pub fn program(&self, name: &str) -> Option<&ProgramFacts> {
        self.programs.iter().find(|facts| facts.name == name)
    }

    pub fn runs_by_key(&self) -> FxHashMap<RunKey<'_>, &Run> {
        self.runs.iter().map(|run| (run.key(), run)).collect()
    }

    pub fn sort_runs(&mut self) {
        self.runs.sort_by(|a, b| a.key().cmp(&b.key()));
    }
}

impl SearchFacts {
    /// The last point that `is_due`.
    pub fn last_point(&self, is_due: impl Fn(&Point) -> bool) -> Point {
        self.timeline.iter().copied().take_while(is_due).last().unwrap_or_default()
    }

    pub fn runs_to_last_gain(&self) -> u64 {
        self.last_point(|_| true).runs
    }
}

/// A spreadsheet takes text that starts like a formula for one, even in quotes.
pub(super) fn csv_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

impl Run {
    pub fn key(&self) -> RunKey<'_> {
        RunKey { program: &self.program, column: &self.column, seed: self.seed }
    }

    pub fn csv_row(&self) -> String {
        let mut cells = vec![csv_text(&self.program), csv_text(&self.column)];
        cells.push(self.seed.map(|seed| seed.to_string()).unwrap_or_default());
        let counters = [self.score, self.branches, self.instructions];
        cells.extend(
            counters.iter().flat_map(|counter| [counter.covered, counter.total]).map(|count| count.to_string()),
        );
        cells.push(self.tests.map(|tests| tests.to_string()).unwrap_or_default());
        if let Some(search) = &self.search {
            cells.extend([search.seconds, search.counted_seconds].map(|seconds| format!("{seconds:.6}")));
            let counts = [search.runs, search.runs_to_last_gain(), search.random_tests, search.solves];
            cells.extend(counts.map(|count| count.to_string()));
            cells.extend([search.branches_by_solving, search.branches_at_random].map(|count| count.to_string()));
        }
        cells.resize(CSV_HEADER.split(',').count(), String::new());
        cells.join(",")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_a_spreadsheet() {
        assert_eq!([csv_text("=1+1"), csv_text("a,\"b\"")], ["\"'=1+1\"", "\"a,\"\"b\"\"\""]);
    }

    #[test]
    fn format_1_stays_readable() {
        let stored = r#"{"format": 1, "versions": {"polywalk": "0.1.0", "java": "17.0.15", "z3": "4.8.12",
            "processor": "x86_64"},
            "budget": {"counted_seconds": 0.5, "runs": null},
            "programs": [{"name": "a", "metric": "targets", "weight": 2, "unreachable": 0, "checksum": "0f"}],
            "runs": [{"program": "a", "column": "pex", "seed": 0, "score": {"covered": 1, "total": 1},
                "branches": {"covered": 3, "total": 4}, "instructions": {"covered": 9, "total": 12}, "tests": 1,
                "search": {"seconds": 0.25, "counted_seconds": 0.125, "runs": 5, "random_tests": 1, "solves": 6,
                    "branches_by_solving": 2, "branches_at_random": 1, "reached": [0],
                    "timeline": [{"counted_seconds": 0.125, "runs": 4, "score": 1, "instructions": 9}]}}]}"#;
        let results: Results = serde_json::from_str(stored).unwrap();
        assert_eq!(results.runs[0].csv_row(), "\"a\",\"pex\",0,1,1,3,4,9,12,1,0.250000,0.125000,5,4,1,6,2,1");
    }
}
