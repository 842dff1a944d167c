//! Strategies choose the next step: a random test, or a path to solve. The loop does the rest.

mod greedy;

use super::chain::{Chain, StateId};
use super::tree::NodeId;

/// Where taking a candidate would get a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lead {
    /// To this state.
    To(StateId),
    /// Another way from somewhere after this state, at a branch that isn't in the graph.
    After(StateId),
    /// To a boundary or a fault, by its index in [`View::open_aims`].
    Aim(u32),
}

/// How well the run that came by a candidate did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Promise {
    Plain,
    /// It got to an `if` that has an open branch.
    AtFrontier,
    /// It got somewhere new, or nearer to an open branch than any run before.
    Progressing,
}

/// A path that no run has taken, and that differs from one that a run has in its last constraint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub node: NodeId,
    pub lead: Lead,
    /// The estimated work to solve it.
    pub cost: f64,
    /// How often the solver has given up on it.
    pub effort: u32,
    pub promise: Promise,
}

/// What a strategy may know of the search.
pub struct View<'a> {
    pub chain: &'a Chain,
    pub open_aims: &'a [bool],
    /// The mean work of a random test.
    pub test_cost: f64,
    /// Whether random tests have found nothing for a long time.
    pub is_random_spent: bool,
    /// No run has returned yet, so any new path may be worth a test.
    pub wants_any_path: bool,
    pub max_effort: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    RandomTest,
    Solve(Candidate),
}

pub trait Strategy: Send {
    fn offer(&mut self, candidate: Candidate);

    /// `None` when nothing is worth doing. A candidate is chosen once.
    fn choose(&mut self, view: &View) -> Option<Choice>;

    /// The work that the last choice took. It is 0 for a candidate that a run has taken in the meantime.
    fn learn(&mut self, work: u64);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum StrategyKind {
    /// The best expected coverage for its cost, after Wang et al.
    #[default]
    Greedy,
}

impl StrategyKind {
    pub fn new_strategy(self) -> Box<dyn Strategy> {
        match self {
            StrategyKind::Greedy => Box::<greedy::Greedy>::default(),
        }
    }
}
