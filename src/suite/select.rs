//! Chooses few runs that together have every goal.

use driver_gen::{TestCase, name_test};
use jvm_interp::classfile::MemberRef;
use rustc_hash::FxHashSet;

use super::Builder;
use super::confirm::Confirmed;
use crate::coverage::CoverageMap;
use crate::error::Result;
use crate::search::{Goal, GoalSet, KeptRun, SearchResult, Subject};

/// The goals that the tests so far have.
#[derive(Default)]
pub struct Claims {
    outcomes: FxHashSet<(MemberRef, Goal)>,
    /// By a test of a method that answers for that code.
    by_owner: FxHashSet<Goal>,
    by_anyone: FxHashSet<Goal>,
}

/// A method first gets its own tests, so that it doesn't rely on those of its callers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Ordinary,
    OwnCode,
    /// Apart from the branches, whose tests would otherwise all have the zeros and limits that hide mistakes.
    Boundaries,
    /// What only a caller reaches.
    Leftovers,
}

fn method_of(map: &CoverageMap, goal: &Goal) -> Option<u32> {
    match *goal {
        Goal::Branch(branch) => Some(map.branches()[branch as usize].method),
        Goal::Probe(mark) => Some(map.method_of_mark(mark)),
        Goal::Boundary(point, _) | Goal::Arises(point, _) => Some(point.method),
        Goal::Throws(..) | Goal::Ordinary | Goal::Unrounded | Goal::Returns => None,
    }
}

fn rank(test: &Option<Confirmed>, wanted: &GoalSet) -> (usize, bool) {
    test.as_ref().map_or((0, true), |test| (wanted.intersection(&test.goals).count(), test.assumed_math.is_empty()))
}

fn better(first: Option<Confirmed>, second: Option<Confirmed>, wanted: &GoalSet) -> Option<Confirmed> {
    if rank(&second, wanted) > rank(&first, wanted) { second } else { first }
}

impl Claims {
    pub fn has(&self, goal: &Goal) -> bool {
        self.by_anyone.contains(goal)
    }

    pub fn add(&mut self, target: &MemberRef, goals: &GoalSet, is_own: impl Fn(&Goal) -> bool) {
        for goal in goals {
            if goal.is_outcome() {
                self.outcomes.insert((target.clone(), goal.clone()));
            } else {
                self.by_owner.extend(is_own(goal).then(|| goal.clone()));
                self.by_anyone.insert(goal.clone());
            }
        }
    }
}

impl Builder<'_> {
    pub(super) fn select(&mut self, searched: &[(&Subject, &SearchResult)]) -> Result<()> {
        // A kept run that the real JVM refused is not tried again.
        let mut unused: Vec<Vec<&KeptRun>> =
            searched.iter().map(|(_, found)| found.kept_runs.iter().collect()).collect();
        for phases in [&[Phase::Ordinary, Phase::OwnCode, Phase::Boundaries][..], &[Phase::Leftovers]] {
            for ((subject, found), kept_runs) in searched.iter().zip(&mut unused) {
                for &phase in phases {
                    self.cover(subject, found, kept_runs, phase)?;
                }
            }
        }
        searched.iter().try_for_each(|(subject, _)| self.add_repeats(subject))
    }

    fn is_own(&self, subject: &Subject, goal: &Goal) -> bool {
        method_of(&self.shop.context.map, goal).is_none_or(|method| subject.own.contains(&method))
    }

    /// What a run with these goals would add in this phase.
    fn gain(&self, subject: &Subject, target: &MemberRef, goals: &GoalSet, phase: Phase) -> GoalSet {
        let lacks_outcome = |goal: &Goal| !self.claims.outcomes.contains(&(target.clone(), goal.clone()));
        if phase == Phase::Ordinary && !(goals.contains(&Goal::Ordinary) && lacks_outcome(&Goal::Ordinary)) {
            return GoalSet::new();
        }
        let is_wanted = |goal: &&Goal| match (phase, goal) {
            (Phase::Leftovers, Goal::Branch(_) | Goal::Arises(..)) => !self.claims.by_anyone.contains(goal),
            (Phase::Leftovers, _) => false,
            (_, Goal::Unrounded) if !subject.has_long_arithmetic() => false,
            _ if matches!(goal, Goal::Boundary(..)) != (phase == Phase::Boundaries) => false,
            _ if goal.is_outcome() => lacks_outcome(goal),
            // A probe in a callee without branches is no reason for another test.
            (_, Goal::Probe(_)) if self.claims.by_anyone.contains(goal) => false,
            _ => !self.claims.by_owner.contains(goal) && self.is_own(subject, goal),
        };
        goals.iter().filter(is_wanted).cloned().collect()
    }

    /// Greedy set cover. Of equal kept runs the earliest wins, since the search starts with plain inputs.
    fn cover(
        &mut self,
        subject: &Subject,
        found: &SearchResult,
        kept_runs: &mut Vec<&KeptRun>,
        phase: Phase,
    ) -> Result<()> {
        let target = subject.plan.target.member();
        let mut tried = vec![false; kept_runs.len()];
        let mut refused = tried.clone();
        loop {
            let gains = kept_runs.iter().enumerate().filter(|(index, _)| !tried[*index]);
            let gains = gains.map(|(index, kept_run)| (index, self.gain(subject, &target, &kept_run.goals, phase)));
            let weight = |gain: &GoalSet| match phase {
                Phase::Ordinary => usize::from(!gain.is_empty()),
                _ => gain.iter().map(|goal| if matches!(goal, Goal::Probe(_)) { 1 } else { 8 }).sum(),
            };
            let best = gains
                .filter(|(_, gain)| !gain.is_empty())
                .max_by_key(|(index, gain)| (weight(gain), std::cmp::Reverse(*index)));
            let Some((index, gain)) = best else { break };
            tried[index] = true;
            refused[index] = !self.add_test(subject, found, kept_runs[index], &gain)?;
        }
        let mut refused = refused.into_iter();
        kept_runs.retain(|_| refused.next() == Some(false));
        Ok(())
    }

    /// The best test from these inputs, polished or as they are: with the most of the wanted goals, and then portable.
    fn best_test(&mut self, subject: &Subject, found: &[u64], wanted: &GoalSet) -> Result<Option<Confirmed>> {
        let polished = self.polish(subject, found, &|_, goals| goals.is_some_and(|goals| wanted.is_subset(goals)));
        let original = (polished != found).then(|| found.to_vec());
        let mut best: Option<Confirmed> = None;
        for values in [Some(polished), original].into_iter().flatten() {
            if rank(&best, wanted) < (wanted.len(), true) {
                let confirmed = self.observe_and_confirm(subject.script(&values))?;
                best = better(best, confirmed, wanted);
            }
        }
        Ok(best)
    }

    /// Makes a test of the kept run, and tells whether it kept any of the goals that it was chosen for.
    fn add_test(
        &mut self,
        subject: &Subject,
        found: &SearchResult,
        kept_run: &KeptRun,
        wanted: &GoalSet,
    ) -> Result<bool> {
        let mut best = self.best_test(subject, &kept_run.values, wanted)?;
        if best.as_ref().is_some_and(|test| !test.assumed_math.is_empty())
            && let Some(steady) = self.steadied(subject, found, kept_run)
        {
            best = better(best, self.best_test(subject, &steady, wanted)?, wanted);
        }
        // A boundary is not worth a test that other platforms skip.
        let is_worth_it =
            |test: &Confirmed| test.assumed_math.is_empty() || !matches!(wanted.first(), Some(Goal::Boundary(..)));
        let Some(confirmed) = best.filter(is_worth_it) else { return Ok(false) };
        self.keep(subject, confirmed, wanted);
        Ok(true)
    }

    /// Adds a confirmed run as a test, named after the `wanted` goals that it has.
    pub(super) fn keep(&mut self, subject: &Subject, confirmed: Confirmed, wanted: &GoalSet) {
        let gained: GoalSet = wanted.intersection(&confirmed.goals).cloned().collect();
        let purpose = self.purpose(subject, &confirmed, &gained);
        let own: GoalSet = confirmed.goals.iter().filter(|goal| self.is_own(subject, goal)).cloned().collect();
        self.claims.add(&subject.plan.target.member(), &confirmed.goals, |goal| own.contains(goal));
        let mut test = self.test_case(confirmed, String::new(), purpose.sentence);
        test.name =
            name_test(&test, &purpose.situation, |name| self.suite.tests.iter().any(|known| known.name == name));
        self.suite.tests.push(test);
    }

    /// Takes a confirmed run into the suite's coverage and findings.
    pub(super) fn test_case(&mut self, confirmed: Confirmed, name: String, purpose: String) -> TestCase {
        let suspected_fault = self.report_faults(&confirmed);
        let Confirmed { script, checks, printed, statics, assumed_math, marks, .. } = confirmed;
        self.marks.push(marks);
        TestCase { name, purpose, script, checks, printed, statics, assumed_math, suspected_fault }
    }
}
