//! A record of what the loop does, for `explain` and the HTML report. Keeping it changes nothing in the search.

mod record;

use std::sync::Arc;

use driver_gen::Value;
use rustc_hash::FxHashMap;

use super::Goal;
use super::completeness::Gap;
use crate::expr::{Arena, Constraint};
use crate::runner::Location;
use crate::solve::{self, Answer};
use crate::trace::{ProgramPoint, ValueGoal};
pub(super) use record::{Recorder, RunEntry};

#[derive(Default)]
pub struct Journal {
    pub steps: Vec<Step>,
    /// Each time that a branch was first covered.
    pub gains: Vec<Gain>,
    /// The path tree, parents first.
    pub paths: Vec<Path>,
    /// Where each constraint was first decided.
    pub places: FxHashMap<Constraint, Location>,
    pub arena: Arena,
    /// The steps after the last that is recorded.
    pub skipped: Skipped,
    pub work: u64,
    /// Why the tree may lack paths.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Skipped {
    pub random_tests: u64,
    pub solves: u64,
}

pub struct Step {
    pub number: u64,
    /// The steps since the last that is recorded.
    pub skipped: Skipped,
    pub reason: Reason,
    pub actions: Vec<Action>,
}

/// What the chain expects of a step, in open branches, and its estimated work.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub reward: f64,
    pub cost: f64,
}

pub enum Reason {
    First,
    Random(Estimate),
    Solve { purpose: Purpose, effort: u32, estimate: Estimate, random: Estimate },
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// An open branch, by its edge.
    Branch(u32),
    /// A new path over covered branches.
    Detour,
    ValueGoal(ProgramPoint, ValueGoal),
}

pub enum Action {
    Solve(Solve),
    Run(Run),
}

pub struct Solve {
    pub constraints: Vec<Constraint>,
    pub start: Vec<u64>,
    pub events: Vec<solve::Event>,
    /// How many were dropped before the last.
    pub dropped_events: usize,
    pub answer: Answer,
}

pub struct Run {
    pub values: Arc<[u64]>,
    /// The edges that it took, each at its first time.
    pub edges: Vec<u32>,
    /// `None` if it wasn't traced.
    pub condition: Option<Vec<Constraint>>,
    pub ending: Ending,
    pub gained: Vec<Goal>,
}

#[derive(Clone)]
pub enum Ending {
    Gave(Value),
    /// Building the receiver or an argument threw this class.
    NotMade(String),
    Stopped(String),
}

#[derive(Clone, Copy)]
pub struct Gain {
    pub branch: u32,
    pub work: u64,
    pub is_by_solving: bool,
}

/// A node of the path tree.
pub struct Path {
    /// The parent's position, and the constraint that leads here from it. A root has none.
    pub link: Option<(usize, Constraint)>,
    pub fate: Fate,
}

pub enum Fate {
    /// Longer paths begin so.
    Prefix,
    Feasible(Arc<[u64]>, Ending),
    Infeasible,
    GaveUp,
    Untried,
}

impl Step {
    pub fn has_gain(&self) -> bool {
        self.actions.iter().any(|action| matches!(action, Action::Run(run) if !run.gained.is_empty()))
    }
}

impl Journal {
    /// The constraints from the root to a node of `paths`.
    pub fn condition(&self, path: usize) -> Vec<Constraint> {
        let links = std::iter::successors(self.paths[path].link, |&(parent, _)| self.paths[parent].link);
        links.map(|link| link.1).collect::<Vec<Constraint>>().into_iter().rev().collect()
    }

    /// For each node of `paths`, its children.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.paths.len()];
        for (child, path) in self.paths.iter().enumerate() {
            if let Some((parent, _)) = path.link {
                children[parent].push(child);
            }
        }
        children
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.paths.len()).filter(|&path| self.paths[path].link.is_none())
    }
}
