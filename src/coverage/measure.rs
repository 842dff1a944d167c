//! From fired marks to counts.

use std::iter::Sum;
use std::ops::Add;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{CoverageMap, Graph, WatchedMethod};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    pub covered: u32,
    pub total: u32,
}

impl Add for Counter {
    type Output = Counter;

    fn add(self, other: Counter) -> Counter {
        Counter { covered: self.covered + other.covered, total: self.total + other.total }
    }
}

impl Sum for Counter {
    fn sum<I: Iterator<Item = Counter>>(counters: I) -> Counter {
        counters.fold(Counter::default(), Add::add)
    }
}

/// How much there is to cover in a method.
pub(super) struct Totals {
    branches: u32,
    instructions: u32,
}

impl Totals {
    pub(super) fn of(method: &WatchedMethod, graph: &Graph) -> Totals {
        Totals { branches: method.branches.len() as u32, instructions: graph.filtered.count() }
    }
}

/// What JaCoCo would report for some runs. Its size follows the code that they reached, not the whole map.
#[derive(Clone)]
pub struct Measured {
    totals: Arc<[Totals]>,
    branches: FxHashSet<u32>,
    methods: FxHashMap<u32, Covered>,
}

#[derive(Clone, Default)]
struct Covered {
    branches: u32,
    instructions: FxHashSet<u32>,
    lines: FxHashSet<u32>,
}

impl CoverageMap {
    /// The marks may come in any order, and more than once.
    pub fn measure(&self, marks: impl IntoIterator<Item = u32>) -> Measured {
        let mut branches = FxHashSet::default();
        let mut methods = FxHashMap::<u32, Covered>::default();
        let mut visited = FxHashSet::default();
        for probe in marks.into_iter().filter_map(|mark| self.probe(mark)) {
            let (graph, code) = (&self.graphs[probe.method as usize], self.methods[probe.method as usize].code());
            let covered = methods.entry(probe.method).or_default();
            for exit in graph.trail(probe.exit) {
                if graph.branch_of(exit).is_some_and(|branch| branches.insert(branch)) {
                    covered.branches += 1;
                }
                if !visited.insert((probe.method, exit.from)) {
                    break;
                }
                if let Some(instruction) = graph.filtered.counts_as(exit.from) {
                    covered.instructions.insert(instruction);
                    covered.lines.extend(code.line_of(instruction));
                }
            }
        }
        Measured { totals: Arc::clone(&self.totals), branches, methods }
    }
}

impl Measured {
    pub fn is_covered(&self, branch: u32) -> bool {
        self.branches.contains(&branch)
    }

    pub fn branches(&self, method: u32) -> Counter {
        let covered = self.methods.get(&method).map_or(0, |covered| covered.branches);
        Counter { covered, total: self.totals[method as usize].branches }
    }

    pub fn instructions(&self, method: u32) -> Counter {
        let covered = self.methods.get(&method).map_or(0, |covered| covered.instructions.len() as u32);
        Counter { covered, total: self.totals[method as usize].instructions }
    }

    /// Their positions in the method, sorted.
    pub fn covered_instructions(&self, method: u32) -> Vec<u32> {
        let covered = self.methods.get(&method).into_iter().flat_map(|covered| &covered.instructions);
        let mut covered: Vec<u32> = covered.copied().collect();
        covered.sort_unstable();
        covered
    }

    /// Whether any of the method's instructions on this line is covered.
    pub fn covers_line(&self, method: u32, line: u32) -> bool {
        self.methods.get(&method).is_some_and(|covered| covered.lines.contains(&line))
    }
}
