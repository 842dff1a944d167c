//! What a search leaves behind.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use jvm_interp::names::dotted;
use jvm_interp::{Concretisation, Limit, Stop};

use super::{GoalSet, Journal, Verdict};
use crate::runner::Location;

#[derive(Default)]
pub struct SearchResult {
    /// Each run that had a new goal, in the order found.
    pub kept_runs: Vec<KeptRun>,
    /// The runs that could not finish, by their reason and place.
    pub stopped: IndexMap<(String, Option<Location>), Stopped>,
    /// By branch, for those that it can reach and didn't cover.
    pub verdicts: BTreeMap<u32, Verdict>,
    pub effort: Effort,
    /// The marks of the runs that broke an assumption of a driver's.
    pub assumed_away: rustc_hash::FxHashSet<u32>,
    /// If the subject had a journal.
    pub journal: Option<Box<Journal>>,
}

#[derive(Clone)]
pub struct KeptRun {
    pub values: Arc<[u64]>,
    pub goals: GoalSet,
    /// The search's work and runs up to and with this one.
    pub work: u64,
    pub runs: u64,
    pub is_solved: bool,
}

pub struct Stopped {
    pub kind: &'static str,
    /// The inputs of the first such run.
    pub values: Arc<[u64]>,
    pub runs: u64,
}

#[derive(Clone, Default)]
pub struct Effort {
    pub runs: u64,
    /// The runs that got as far as calling the target.
    pub calls: u64,
    pub random_tests: u64,
    pub solves: u64,
    /// Solutions whose run took another path.
    pub divergences: u64,
    pub branches_by_solving: u64,
    pub branches_at_random: u64,
    /// The traced runs in which a symbolic value went on as a plain number.
    pub concretised: BTreeMap<Concretisation, u64>,
    /// In units of about 10 ns, counted the same on every machine.
    pub work: u64,
    pub time: Duration,
}

/// The kind of a stop, for the report, and what the method does.
pub fn describe_stop(stop: &Stop) -> (&'static str, String) {
    match stop {
        Stop::Limit(Limit::Steps) => ("limit", "runs past the limit on steps".to_owned()),
        Stop::Limit(Limit::Depth) => ("limit", "recurses past the limit on depth".to_owned()),
        Stop::Limit(Limit::Memory) => ("limit", "allocates past the limit on memory".to_owned()),
        Stop::Hang(_) => ("hang", "never ends".to_owned()),
        Stop::Exit(_) => ("exit", "exits the JVM".to_owned()),
        Stop::Forbidden(what) => ("forbidden", format!("reaches outside the program: {what}")),
        Stop::MissingClass(class) => {
            ("missing", format!("needs class {}, which is not on the class path", dotted(class)))
        }
        Stop::Unsupported(what) => ("unsupported", format!("needs what polywalk lacks: {what}")),
        Stop::Abandoned => ("assumption", "breaks an assumption".to_owned()),
        Stop::Threw(_) | Stop::Restart => ("unsupported", "ends abruptly".to_owned()),
    }
}
