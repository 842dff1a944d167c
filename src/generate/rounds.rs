//! Searches a class's methods in rounds.
//!
//! Between rounds the methods pool what they have found, in a fixed order, so the result doesn't depend on the threads.

use std::sync::Arc;

use super::workers::isolated;
use super::{Job, opaque, subjects};
use crate::project::TargetClass;
use crate::search::{CodeUnderTest, GoalSet, Round, Search, SearchOptions, SearchResult, Subject};

/// A class, ready for its search.
pub struct ClassSearch<'a> {
    job: &'a Job<'a>,
    target_class: &'a TargetClass,
    pub code: Arc<CodeUnderTest>,
    pub options: SearchOptions,
    /// For each target, its subject or why no test can call it.
    pub planned: Vec<Result<Subject, String>>,
}

enum Stage {
    Waiting,
    Searching(Box<Search>),
    Done(Result<Box<SearchResult>, String>),
}

impl<'a> ClassSearch<'a> {
    pub fn new(job: &'a Job, target_class: &'a TargetClass) -> ClassSearch<'a> {
        let code =
            CodeUnderTest::new(&job.context.map, &target_class.scope, &target_class.members, &target_class.covered);
        // These proofs take it that only a class's own code calls its private methods and assigns its private fields.
        let provable = if target_class.drivers.breaks_encapsulation { &[] } else { &target_class.covered[..] };
        let code = Arc::new(code.with_proofs(&job.context.prover, provable));
        let mut options = job.options.search.clone();
        options.checks.opaque = opaque::opaque_methods(job, target_class);
        let planned =
            target_class.targets.iter().map(|target| subjects::subject(job, target_class, &code, target)).collect();
        ClassSearch { job, target_class, code, options, planned }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.planned.iter().flatten()
    }

    /// For each subject, what was found or the message of polywalk's own fault.
    pub fn search(&self, must_stop: &(dyn Fn() -> bool + Sync)) -> Vec<Result<SearchResult, String>> {
        let mut all: Vec<Stage> = self.subjects().map(|_| Stage::Waiting).collect();
        let is_timed = self.job.options.time.is_some() || self.options.limits.is_some();
        let mut known = GoalSet::new();
        for number in 0.. {
            let round = Round { number, known: &known, is_timed, must_stop };
            let unfinished: Vec<_> =
                self.subjects().zip(&mut all).filter(|(_, stage)| !matches!(stage, Stage::Done(_))).collect();
            if unfinished.is_empty() {
                break;
            }
            let gained = self.job.workers.map(unfinished, |(subject, stage)| self.take_turn(subject, stage, &round));
            known.extend(gained.into_iter().flatten().filter(|goal| !goal.is_outcome()));
        }
        let result = |stage| if let Stage::Done(found) = stage { Some(found.map(|found| *found)) } else { None };
        all.into_iter().filter_map(result).collect()
    }

    /// Gives the method's goals so far.
    fn take_turn(&self, subject: &Subject, stage: &mut Stage, round: &Round) -> GoalSet {
        let before = std::mem::replace(stage, Stage::Waiting);
        let (next, goals) = isolated(|| self.advance(subject, before, round))
            .unwrap_or_else(|fault| (Stage::Done(Err(fault)), GoalSet::new()));
        if matches!(next, Stage::Done(_)) {
            self.job.monitor.method_done();
        }
        *stage = next;
        goals
    }

    fn advance(&self, subject: &Subject, stage: Stage, round: &Round) -> (Stage, GoalSet) {
        let mut search = match stage {
            Stage::Searching(search) => search,
            _ => Box::new(Search::new(&self.job.context, subject.clone(), &self.options)),
        };
        let goes_on = search.advance(round) && !(round.must_stop)();
        let goals = search.reached().clone();
        if goes_on {
            return (Stage::Searching(search), goals);
        }
        let mut found = search.finish(&self.job.context, &self.options.checks, round.known);
        if let Some((listener, journal)) = self.job.listener.zip(found.journal.take()) {
            listener.searched(self.target_class, subject, &journal);
        }
        (Stage::Done(Ok(Box::new(found))), goals)
    }
}
