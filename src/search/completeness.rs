//! Where a path tree may lack paths.
//!
//! A gap is noted at the last state that its run is known to have passed. It stands in the way of a proof only for
//! the branches that can be reached from there.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;

use super::chain::StateId;
use super::inputs::Packed;
use super::tree::NodeId;
use crate::runner::MathMode;
use crate::trace::Loss;

/// Why the tree may lack paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The inputs have objects, arrays or calls that the search doesn't try in every form.
    PartialInputs,
    /// The user asked for one run, or for paths up to a bound.
    Bounded,
    DeferredCall,
    TooManyPaths,
    Loop,
    LargeTable,
    LargeArray,
    UnfinishedRun,
    /// Building the receiver threw, or its class has another body for the method.
    NotEntered,
    Lost(Loss),
}

impl Gap {
    /// Whether a run can get to an `if` that its inputs decide, and leave no constraint for it.
    pub fn hides_constraints(self) -> bool {
        matches!(
            self,
            Gap::TooManyPaths | Gap::Loop | Gap::Lost(Loss::CutOff | Loss::Text | Loss::Native | Loss::Unpredictable)
        )
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Gap::PartialInputs => "only some of the possible inputs are built",
            Gap::Bounded => "only some paths were asked for",
            Gap::DeferredCall => "it makes a lambda or an anonymous class, which may run at any time",
            Gap::TooManyPaths => "it has too many paths",
            Gap::Loop => "its loops have too many paths",
            Gap::LargeTable => "an input indexes a large table",
            Gap::LargeArray => "its arrays can outgrow the limit on memory",
            Gap::UnfinishedRun => "some runs could not finish",
            Gap::NotEntered => "some runs never got into the method",
            Gap::Lost(Loss::CutOff) => "its paths are too long to follow",
            Gap::Lost(Loss::Text) => "an input goes into text, where the solver can't follow it",
            Gap::Lost(Loss::Native) => "an input goes into a native method, where the solver can't follow it",
            Gap::Lost(Loss::OpaqueCall) => "an input goes into an opaque call",
            Gap::Lost(Loss::Unpredictable) => "it depends on a clock, a random generator or the machine",
            Gap::Lost(Loss::Platform) => "it depends on this platform's arithmetic",
        })
    }
}

/// A run that stands for all with its path.
pub struct Sample {
    pub values: Packed,
    pub math: MathMode,
}

pub struct Completeness {
    /// The gap that keeps the tree from ever being whole, whatever the runs do.
    inherent: Option<Gap>,
    /// The first gap at each state.
    gaps: BTreeMap<StateId, Gap>,
    /// For each node at which a path has ended, a run that ends there. A proof makes these runs again.
    samples: IndexMap<NodeId, Sample>,
}

impl Completeness {
    pub fn new(inherent: Option<Gap>) -> Completeness {
        Completeness { inherent, gaps: BTreeMap::new(), samples: IndexMap::new() }
    }

    pub fn note_gap(&mut self, state: StateId, gap: Gap) {
        self.gaps.entry(state).or_insert(gap);
    }

    pub fn note_path(&mut self, leaf: NodeId, values: &Packed, math: MathMode) {
        if self.inherent.is_none() {
            self.samples.entry(leaf).or_insert_with(|| Sample { values: values.clone(), math });
        }
    }

    pub fn samples(&self) -> &IndexMap<NodeId, Sample> {
        &self.samples
    }

    /// A gap that runs have left, anywhere.
    pub fn any_gap_from_runs(&self) -> Option<Gap> {
        self.gaps.values().next().copied()
    }

    /// A gap that runs have left in one of the states that `can_reach` marks.
    pub fn gap_from_runs(&self, can_reach: &[bool]) -> Option<Gap> {
        self.gaps.iter().find(|&(&state, _)| can_reach[state as usize]).map(|(_, &gap)| gap)
    }

    /// `None` if the tree has every path through the states that `can_reach` marks.
    pub fn gap(&self, can_reach: &[bool]) -> Option<Gap> {
        let has_no_path = self.samples.is_empty().then_some(Gap::NotEntered);
        self.inherent.or_else(|| self.gap_from_runs(can_reach)).or(has_no_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_not_whole_until_it_has_a_path() {
        let mut completeness = Completeness::new(None);
        assert_eq!(completeness.gap(&[true]), Some(Gap::NotEntered));
        completeness.note_path(0, &Packed::default(), MathMode::Libm);
        assert_eq!(completeness.gap(&[true]), None);
    }

    #[test]
    fn a_gap_counts_only_for_what_lies_behind_it() {
        let mut completeness = Completeness::new(None);
        completeness.note_path(0, &Packed::default(), MathMode::Libm);
        completeness.note_gap(1, Gap::Loop);
        assert_eq!(completeness.gap(&[true, false]), None);
        assert_eq!(completeness.gap(&[true, true]), Some(Gap::Loop));
    }
}
