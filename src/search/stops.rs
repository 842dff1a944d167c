//! The runs that could not finish, by their reason.

use std::sync::Arc;

use indexmap::IndexMap;
use jvm_interp::names::dotted;
use jvm_interp::{Limit, Stop, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::goal::is_state_of_the_jvm;
use super::tuning::STEPS_FOR_A_RETRY;
use crate::runner::{Location, Outcome, RunResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    Limit,
    Hang,
    Exit,
    Forbidden,
    MissingClass,
    Unsupported,
    BrokenAssumption,
    /// An `Error` that tells of the JVM's state, such as a failed initialiser.
    Error,
}

impl StopKind {
    /// As the JSON report has it.
    pub fn name(self) -> &'static str {
        match self {
            StopKind::Limit => "limit",
            StopKind::Hang => "hang",
            StopKind::Exit => "exit",
            StopKind::Forbidden => "forbidden",
            StopKind::MissingClass => "missing",
            StopKind::Unsupported => "unsupported",
            StopKind::BrokenAssumption => "assumption",
            StopKind::Error => "error",
        }
    }
}

pub struct Stopped {
    pub kind: StopKind,
    /// The inputs of the first such run.
    pub values: Arc<[u64]>,
    pub runs: u64,
}

#[derive(Default)]
pub struct Stops {
    /// By what the method does, and where.
    pub by_reason: IndexMap<(String, Option<Location>), Stopped>,
    /// The marks of the runs that broke an assumption of a driver's.
    pub assumed_away: FxHashSet<u32>,
    /// For each mark of a run that could not finish, the index of its first reason.
    first_after: FxHashMap<u32, usize>,
}

impl Stops {
    /// What the method did in the first run that passed `mark` and could not finish.
    pub(super) fn reason_after(&self, mark: u32) -> Option<&str> {
        Some(&self.by_reason.get_index(*self.first_after.get(&mark)?)?.0.0)
    }

    /// Counts the run if it could not finish.
    pub(super) fn note(&mut self, values: &Arc<[u64]>, run: &RunResult) {
        let (kind, reason, location) = match &run.outcome {
            Outcome::Stopped(Stop::Abandoned, _) => return self.assumed_away.extend(run.all_marks()),
            Outcome::Stopped(stop, location) => {
                let (kind, reason) = describe_stop(stop);
                (kind, reason, location)
            }
            Outcome::Threw(thrown) | Outcome::NotMade(thrown) if is_state_of_the_jvm(&thrown.class) => {
                let message = thrown.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
                (StopKind::Error, format!("throws {}{message}", Type::class(&thrown.class)), &thrown.location)
            }
            _ => return,
        };
        // A round's own limit is low, and only a run that outlasts a retry is worth reporting.
        let is_only_slow =
            matches!(run.outcome, Outcome::Stopped(Stop::Limit(Limit::Steps), _)) && run.steps < STEPS_FOR_A_RETRY / 2;
        // Where the steps ran out says little, and would make an entry for each line of a loop.
        let is_known_limit = |(known, _): &&(String, _)| kind == StopKind::Limit && *known == reason;
        let key = self.by_reason.keys().find(is_known_limit).cloned().unwrap_or((reason, location.clone()));
        if is_only_slow && !self.by_reason.contains_key(&key) {
            return;
        }
        let entry = self.by_reason.entry(key);
        run.marks.iter().for_each(|&mark| _ = self.first_after.entry(mark).or_insert(entry.index()));
        entry.or_insert_with(|| Stopped { kind, values: values.clone(), runs: 0 }).runs += 1;
    }
}

/// Whether the run ended where a real JVM might go on.
pub(super) fn is_unfinished(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Stopped(..) => true,
        Outcome::Threw(thrown) | Outcome::NotMade(thrown) => is_state_of_the_jvm(&thrown.class),
        Outcome::Returned(_) => false,
    }
}

/// The kind of a stop, and what the method does.
pub fn describe_stop(stop: &Stop) -> (StopKind, String) {
    match stop {
        Stop::Limit(Limit::Steps) => (StopKind::Limit, "runs past the limit on steps".to_owned()),
        Stop::Limit(Limit::Depth) => (StopKind::Limit, "recurses past the limit on depth".to_owned()),
        Stop::Limit(Limit::Memory) => (StopKind::Limit, "allocates past the limit on memory".to_owned()),
        Stop::Hang(_) => (StopKind::Hang, "never ends".to_owned()),
        Stop::Exit(_) => (StopKind::Exit, "exits the JVM".to_owned()),
        Stop::Forbidden(what) => (StopKind::Forbidden, format!("reaches outside the program: {what}")),
        Stop::MissingClass(class) => {
            (StopKind::MissingClass, format!("needs class {}, which is not on the class path", dotted(class)))
        }
        Stop::Unsupported(what) => (StopKind::Unsupported, format!("needs what polywalk lacks: {what}")),
        Stop::Abandoned => (StopKind::BrokenAssumption, "breaks an assumption".to_owned()),
        Stop::Threw(_) | Stop::Restart => (StopKind::Unsupported, "ends abruptly".to_owned()),
    }
}
