//! Whether a path tree has every path there is.

use std::fmt;

use jvm_interp::Source;

use crate::runner::RunResult;

/// Why the tree may lack paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    TooManyPaths,
    LongPath,
    Loop,
    LargeTable,
    LargeArray,
    UnfinishedRun,
    Concretised,
    Environment,
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Gap::TooManyPaths => "it has too many paths",
            Gap::LongPath => "its paths are too long to follow",
            Gap::Loop => "its loops have too many paths",
            Gap::LargeTable => "an input indexes a large table",
            Gap::LargeArray => "its arrays can outgrow the limit on memory",
            Gap::UnfinishedRun => "some runs could not finish",
            Gap::Concretised => "it depends on values that the solver can't follow",
            Gap::Environment => "it depends on more than its inputs",
        })
    }
}

pub struct Completeness {
    has_opaque_calls: bool,
    gap: Option<Gap>,
}

impl Completeness {
    pub fn new(has_opaque_calls: bool) -> Completeness {
        Completeness { has_opaque_calls, gap: None }
    }

    pub fn gap(&self) -> Option<Gap> {
        self.gap
    }

    pub fn note_gap(&mut self, gap: Gap) {
        self.gap = Some(gap);
    }

    pub fn note_traced_run(&mut self, run: &RunResult) {
        if run.path.is_cut_off {
            self.note_gap(Gap::LongPath);
        } else if !run.path.is_complete() || self.has_opaque_calls {
            self.note_gap(Gap::Concretised);
        } else if run.sources.iter().any(|&source| source != Source::NanPayload) {
            self.note_gap(Gap::Environment);
        }
    }
}
