//! The runs that a study asks for, and the shard that makes each.

use serde::{Deserialize, Serialize};

use crate::report::Shard;
use crate::search::stable_hash;

/// By name, in the order of the tables.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    pub programs: Vec<String>,
    pub searches: Vec<String>,
    pub suites: Vec<String>,
    pub seeds: u64,
}

/// What tells a run from all others. Runs are stored in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunKey<'a> {
    pub program: &'a str,
    pub column: &'a str,
    /// A suite has none.
    pub seed: Option<u64>,
}

impl Design {
    /// The searches, and then the suites.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.searches.iter().chain(&self.suites).map(String::as_str)
    }

    /// The runs of one program in each column.
    pub fn cells<'a>(&'a self, program: &'a str) -> impl Iterator<Item = impl Iterator<Item = RunKey<'a>>> {
        self.columns().enumerate().map(move |(index, column)| {
            let is_search = index < self.searches.len();
            let seeds = 0..if is_search { self.seeds } else { 1 };
            seeds.map(move |seed| RunKey { program, column, seed: is_search.then_some(seed) })
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = RunKey<'_>> {
        self.programs.iter().flat_map(|program| self.cells(program).flatten())
    }

    /// The first thing that the two differ in, with both of its values.
    pub fn difference(&self, other: &Design) -> Option<String> {
        let [own, others] = [self, other].map(|Design { programs, searches, suites, seeds }| {
            [programs.join(", "), searches.join(", "), suites.join(", "), seeds.to_string()]
        });
        let mut parts = ["programs", "columns", "suites", "--seeds"].into_iter().zip(own).zip(others);
        let ((what, own), others) = parts.find(|((_, own), others)| own != others)?;
        Some(format!("one has the {what} `{own}`, and the other `{others}`"))
    }
}

impl RunKey<'_> {
    /// No other run has a say, so a run stays in its shard as a study grows.
    ///
    /// The seeds of a search cost about the same, so they go round the shards. A suite runs on all programs at once.
    pub fn is_in(self, shard: Shard) -> bool {
        shard.has(match self.seed {
            Some(seed) => stable_hash(0, &format!("{} {}", self.program, self.column)).wrapping_add(seed),
            None => stable_hash(0, self.column),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_is_in_one_shard_and_the_seeds_go_round() {
        let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        let design =
            Design { programs: names(&["a", "b"]), searches: names(&["x", "y"]), suites: names(&["own"]), seeds: 6 };
        let shards = [1, 2, 3].map(|index| Shard { index, count: 3 });
        assert!(design.runs().all(|run| shards.iter().filter(|&&shard| run.is_in(shard)).count() == 1));
        let mut sizes = shards.map(|shard| design.runs().filter(|run| run.is_in(shard)).count());
        sizes.sort_unstable();
        assert_eq!(sizes, [8, 8, 10]);
    }
}
