//! Chooses few runs that together have every merit.

use driver_gen::{TestCase, name_test};
use jvm_interp::classfile::MemberRef;
use rustc_hash::FxHashSet;

use super::Builder;
use super::confirm::Confirmed;
use crate::coverage::CoverageMap;
use crate::error::Result;
use crate::search::{Found, Keeper, Merit, Merits, Subject};

/// The merits that the tests so far have.
#[derive(Default)]
pub struct Claims {
    outcomes: FxHashSet<(MemberRef, Merit)>,
    /// By a test of a method that answers for that code.
    by_owner: FxHashSet<Merit>,
    by_anyone: FxHashSet<Merit>,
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

fn method_of(map: &CoverageMap, merit: &Merit) -> Option<u32> {
    match *merit {
        Merit::Branch(branch) => Some(map.branches()[branch as usize].method),
        Merit::Probe(mark) => Some(map.method_of_mark(mark)),
        Merit::Boundary(spot, _) | Merit::Arises(spot, _) => Some(spot.method),
        Merit::Throws(..) | Merit::Ordinary | Merit::Unrounded | Merit::Returns => None,
    }
}

fn rank(test: &Option<Confirmed>, wanted: &Merits) -> (usize, bool) {
    test.as_ref().map_or((0, true), |test| (wanted.intersection(&test.merits).count(), test.assumed_math.is_empty()))
}

fn better(first: Option<Confirmed>, second: Option<Confirmed>, wanted: &Merits) -> Option<Confirmed> {
    if rank(&second, wanted) > rank(&first, wanted) { second } else { first }
}

impl Claims {
    pub fn has(&self, merit: &Merit) -> bool {
        self.by_anyone.contains(merit)
    }

    pub fn add(&mut self, target: &MemberRef, merits: &Merits, is_own: impl Fn(&Merit) -> bool) {
        for merit in merits {
            if merit.is_outcome() {
                self.outcomes.insert((target.clone(), merit.clone()));
            } else {
                self.by_owner.extend(is_own(merit).then(|| merit.clone()));
                self.by_anyone.insert(merit.clone());
            }
        }
    }
}

impl Builder<'_> {
    pub(super) fn select(&mut self, searched: &[(&Subject, &Found)]) -> Result<()> {
        // A keeper that the real JVM refused is not tried again.
        let mut unused: Vec<Vec<&Keeper>> = searched.iter().map(|(_, found)| found.keepers.iter().collect()).collect();
        for phases in [&[Phase::Ordinary, Phase::OwnCode, Phase::Boundaries][..], &[Phase::Leftovers]] {
            for ((subject, _), keepers) in searched.iter().zip(&mut unused) {
                for &phase in phases {
                    self.cover(subject, keepers, phase)?;
                }
            }
        }
        searched.iter().try_for_each(|(subject, _)| self.add_repeats(subject))
    }

    fn is_own(&self, subject: &Subject, merit: &Merit) -> bool {
        method_of(&self.shop.world.map, merit).is_none_or(|method| subject.own.contains(&method))
    }

    /// What a run with these merits would add in this phase.
    fn gain(&self, subject: &Subject, target: &MemberRef, merits: &Merits, phase: Phase) -> Merits {
        let lacks_outcome = |merit: &Merit| !self.claims.outcomes.contains(&(target.clone(), merit.clone()));
        if phase == Phase::Ordinary && !(merits.contains(&Merit::Ordinary) && lacks_outcome(&Merit::Ordinary)) {
            return Merits::new();
        }
        let is_wanted = |merit: &&Merit| match (phase, merit) {
            (Phase::Leftovers, Merit::Branch(_) | Merit::Arises(..)) => !self.claims.by_anyone.contains(merit),
            (Phase::Leftovers, _) => false,
            (_, Merit::Unrounded) if !subject.has_long_arithmetic() => false,
            _ if matches!(merit, Merit::Boundary(..)) != (phase == Phase::Boundaries) => false,
            _ if merit.is_outcome() => lacks_outcome(merit),
            // A probe in a callee without branches is no reason for another test.
            (_, Merit::Probe(_)) if self.claims.by_anyone.contains(merit) => false,
            _ => !self.claims.by_owner.contains(merit) && self.is_own(subject, merit),
        };
        merits.iter().filter(is_wanted).cloned().collect()
    }

    /// Greedy set cover. Of equal keepers the earliest wins, since the search starts with plain inputs.
    fn cover(&mut self, subject: &Subject, keepers: &mut Vec<&Keeper>, phase: Phase) -> Result<()> {
        let target = subject.plan.target.member();
        let mut tried = vec![false; keepers.len()];
        let mut refused = tried.clone();
        loop {
            let gains = keepers.iter().enumerate().filter(|(index, _)| !tried[*index]);
            let gains = gains.map(|(index, keeper)| (index, self.gain(subject, &target, &keeper.merits, phase)));
            let weight = |gain: &Merits| match phase {
                Phase::Ordinary => usize::from(!gain.is_empty()),
                _ => gain.iter().map(|merit| if matches!(merit, Merit::Probe(_)) { 1 } else { 8 }).sum(),
            };
            let best = gains
                .filter(|(_, gain)| !gain.is_empty())
                .max_by_key(|(index, gain)| (weight(gain), std::cmp::Reverse(*index)));
            let Some((index, gain)) = best else { break };
            tried[index] = true;
            refused[index] = !self.add_test(subject, keepers[index], &gain)?;
        }
        let mut refused = refused.into_iter();
        keepers.retain(|_| refused.next() == Some(false));
        Ok(())
    }

    /// The best test from these inputs, polished or as they are: with the most of the wanted merits, and then portable.
    fn best_test(&mut self, subject: &Subject, found: &[u64], wanted: &Merits) -> Result<Option<Confirmed>> {
        let polished = self.polish(subject, found, &|_, merits| merits.is_some_and(|merits| wanted.is_subset(merits)));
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

    /// Makes a test of the keeper, and tells whether it kept any of the merits that it was chosen for.
    fn add_test(&mut self, subject: &Subject, keeper: &Keeper, wanted: &Merits) -> Result<bool> {
        let mut best = self.best_test(subject, &keeper.values, wanted)?;
        if best.as_ref().is_some_and(|test| !test.assumed_math.is_empty())
            && let Some(steady) = self.steadied(subject, &keeper.values)
        {
            best = better(best, self.best_test(subject, &steady, wanted)?, wanted);
        }
        // A boundary is not worth a test that other platforms skip.
        let is_worth_it =
            |test: &Confirmed| test.assumed_math.is_empty() || !matches!(wanted.first(), Some(Merit::Boundary(..)));
        let Some(confirmed) = best.filter(is_worth_it) else { return Ok(false) };
        self.keep(subject, confirmed, wanted);
        Ok(true)
    }

    /// Adds a confirmed run as a test, named after the `wanted` merits that it has.
    pub(super) fn keep(&mut self, subject: &Subject, confirmed: Confirmed, wanted: &Merits) {
        let gained: Merits = wanted.intersection(&confirmed.merits).cloned().collect();
        let purpose = self.purpose(subject, &confirmed, &gained);
        let own: Merits = confirmed.merits.iter().filter(|merit| self.is_own(subject, merit)).cloned().collect();
        self.claims.add(&subject.plan.target.member(), &confirmed.merits, |merit| own.contains(merit));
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
