//! The mutants in a report.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Class, place};
use crate::mutants::{MutantStatus, Mutator};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mutant {
    pub method: String,
    pub descriptor: String,
    pub line: Option<u32>,
    /// Its index among the method's instructions.
    pub instruction: u32,
    pub mutator: Mutator,
    pub change: String,
    pub status: MutantStatus,
}

impl Mutant {
    pub fn place(&self, class: &Class) -> String {
        place(&class.name, class.source_file.as_ref(), self.line, &self.method)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct MutantCounts {
    /// With those that timed out.
    pub killed: usize,
    pub equivalent: usize,
    pub survived: usize,
    pub not_reached: usize,
}

impl MutantCounts {
    pub fn of(classes: &[Class]) -> MutantCounts {
        let mut counts = MutantCounts::default();
        for mutant in classes.iter().flat_map(|class| &class.mutants) {
            *match mutant.status {
                MutantStatus::Killed | MutantStatus::TimedOut => &mut counts.killed,
                MutantStatus::Equivalent => &mut counts.equivalent,
                MutantStatus::Survived => &mut counts.survived,
                MutantStatus::NotReached => &mut counts.not_reached,
            } += 1;
        }
        counts
    }

    pub fn total(self) -> usize {
        self.killed + self.equivalent + self.survived + self.not_reached
    }
}

impl fmt::Display for MutantCounts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {} killed", self.killed, self.total())?;
        let rest = [(self.equivalent, "equivalent"), (self.survived, "surviving"), (self.not_reached, "not reached")];
        rest.iter().filter(|(count, _)| *count > 0).try_for_each(|(count, what)| write!(out, ", {count} {what}"))
    }
}

impl Class {
    /// Joins another shard's mutants to this one's. Each gets the most that either makes of it.
    pub(super) fn add_mutants(&mut self, others: Vec<Mutant>) {
        let key = |mutant: &Mutant| {
            let is_own =
                |method: &super::Method| method.name == mutant.method && method.descriptor == mutant.descriptor;
            (self.methods.iter().position(is_own), mutant.instruction, mutant.mutator)
        };
        self.mutants.extend(others);
        self.mutants.sort_by_cached_key(|mutant| (key(mutant), std::cmp::Reverse(mutant.status)));
        self.mutants.dedup_by_key(|mutant| key(mutant));
    }
}
