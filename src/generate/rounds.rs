//! Searches a class's methods in rounds.
//!
//! Between rounds the methods pool what they have found, in a fixed order, so the result doesn't depend on the threads.

use std::sync::Arc;

use super::workers::isolated;
use super::{Job, opaque, subjects};
use crate::project::Unit;
use crate::search::{Found, Goals, Merits, Round, Search, SearchOptions, Subject};

/// A class, ready for its search.
pub struct Campaign<'a> {
    job: &'a Job<'a>,
    unit: &'a Unit,
    pub goals: Arc<Goals>,
    pub options: SearchOptions,
    /// For each target, its subject or why no test can call it.
    pub planned: Vec<Result<Subject, String>>,
}

enum Progress {
    Waiting,
    Searching(Box<Search>),
    Done(Result<Box<Found>, String>),
}

impl<'a> Campaign<'a> {
    pub fn new(job: &'a Job, unit: &'a Unit) -> Campaign<'a> {
        let goals = Arc::new(Goals::new(&job.world.map, &unit.scope, &unit.members, &unit.covered));
        let mut options = job.options.search.clone();
        options.checks.opaque = opaque::opaque_methods(job, unit);
        let planned = unit.targets.iter().map(|target| subjects::subject(job, unit, &goals, target)).collect();
        Campaign { job, unit, goals, options, planned }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.planned.iter().flatten()
    }

    /// For each subject, what was found or the message of polywalk's own fault.
    pub fn search(&self, must_stop: &(dyn Fn() -> bool + Sync)) -> Vec<Result<Found, String>> {
        let mut all: Vec<Progress> = self.subjects().map(|_| Progress::Waiting).collect();
        let is_timed = self.job.options.time.is_some() || self.options.allowance.is_some();
        let mut known = Merits::new();
        for number in 0.. {
            let round = Round { number, known: &known, is_timed, must_stop };
            let unfinished: Vec<_> =
                self.subjects().zip(&mut all).filter(|(_, progress)| !matches!(progress, Progress::Done(_))).collect();
            if unfinished.is_empty() {
                break;
            }
            let gained =
                self.job.workers.map(unfinished, |(subject, progress)| self.take_turn(subject, progress, &round));
            known.extend(gained.into_iter().flatten().filter(|merit| !merit.is_outcome()));
        }
        let result =
            |progress| if let Progress::Done(found) = progress { Some(found.map(|found| *found)) } else { None };
        all.into_iter().filter_map(result).collect()
    }

    /// Gives the method's merits so far.
    fn take_turn(&self, subject: &Subject, progress: &mut Progress, round: &Round) -> Merits {
        let before = std::mem::replace(progress, Progress::Waiting);
        let (next, merits) = isolated(|| self.advance(subject, before, round))
            .unwrap_or_else(|fault| (Progress::Done(Err(fault)), Merits::new()));
        if matches!(next, Progress::Done(_)) {
            self.job.monitor.method_done();
        }
        *progress = next;
        merits
    }

    fn advance(&self, subject: &Subject, progress: Progress, round: &Round) -> (Progress, Merits) {
        let mut search = match progress {
            Progress::Searching(search) => search,
            _ => Box::new(Search::new(&self.job.world, subject.clone(), &self.options)),
        };
        let goes_on = search.advance(round) && !(round.must_stop)();
        let merits = search.merits().clone();
        if goes_on {
            return (Progress::Searching(search), merits);
        }
        let mut found = search.finish(round.known);
        if let Some((witness, journal)) = self.job.witness.zip(found.journal.take()) {
            witness.searched(self.unit, subject, &journal);
        }
        (Progress::Done(Ok(Box::new(found))), merits)
    }
}
