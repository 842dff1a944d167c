//! Keeps the score: which mutants the tests so far reach and kill.

use driver_gen::{Check, Framework, Script, Step, Value};
use jvm_interp::Stop;
use rustc_hash::FxHashSet;

use super::SuiteContext;
use super::expectations::{Expectations, Observed};
use super::own_tests::{self, OwnRun, OwnTests};
use crate::mutants::{MutantStatus, Mutants};
use crate::observe::{Contrast, FullView, Observers, contrast, is_runaway};
use crate::runner::{MathMode, Observe, Outcome, RunOptions, RunResult, Runner};
use crate::trace::Checks;

/// How many observers a test may get for the sake of mutants.
const MAX_ADDED_OBSERVERS: usize = 6;
/// How many steps a class may spend on running the user's own tests on its mutants.
const STEPS_FOR_OWN_TESTS: u64 = 500_000_000;

/// What one test does to the mutants that are still alive.
#[derive(Default)]
pub struct Score(Vec<(u32, MutantStatus)>);

impl Score {
    pub fn killed(&self) -> impl Iterator<Item = u32> {
        self.0.iter().filter(|(_, status)| status.is_killed()).map(|&(number, _)| number)
    }
}

pub struct Scorer {
    /// It has the patches of all mutants.
    runner: Runner,
    /// By number.
    statuses: Vec<MutantStatus>,
    /// Those that only a test which the user has deleted would kill.
    given_up: FxHashSet<u32>,
    /// Those that one of the user's own tests reaches, and that the interpreter can't tell its verdict on.
    unjudged: FxHashSet<u32>,
    framework: Framework,
}

impl Scorer {
    pub fn new(context: SuiteContext) -> Scorer {
        let mutants = context.mutants;
        let first = |is_equivalent| if is_equivalent { MutantStatus::Equivalent } else { MutantStatus::NotReached };
        let checks = Checks { mutants: mutants.only(|mutant| !mutant.is_equivalent), ..Checks::default() };
        Scorer {
            runner: Runner::new(context.run, checks),
            statuses: mutants.all().iter().map(|mutant| first(mutant.is_equivalent)).collect(),
            given_up: FxHashSet::default(),
            unjudged: FxHashSet::default(),
            framework: context.framework,
        }
    }

    pub fn statuses(&self) -> &[MutantStatus] {
        &self.statuses
    }

    /// Whether a test that kills it is worth adding.
    pub fn is_wanted(&self, mutant: u32) -> bool {
        self.statuses[mutant as usize].is_alive()
            && !self.given_up.contains(&mutant)
            && !self.unjudged.contains(&mutant)
    }

    pub fn unjudged(&self) -> impl Iterator<Item = u32> {
        self.unjudged.iter().copied().filter(|&number| self.statuses[number as usize].is_alive())
    }

    /// Counts what the user's own tests do to the mutants.
    pub fn add_own(&mut self, mutants: &Mutants, own: &OwnTests) {
        let mut steps = 0;
        for run in &own.runs {
            let exposed = mutants
                .all()
                .iter()
                .filter(|mutant| run.methods.contains(&mutant.method))
                .map(|mutant| mutant.number());
            let living: Vec<u32> = exposed.filter(|&number| self.statuses[number as usize].is_alive()).collect();
            if steps >= STEPS_FOR_OWN_TESTS {
                self.unjudged.extend(living);
            } else if !living.is_empty() {
                self.add_own_run(run, &mut steps);
            }
        }
    }

    fn add_own_run(&mut self, run: &OwnRun, steps: &mut u64) {
        let original = self.runner.run_concretely(&run.script, run.options);
        *steps += original.steps;
        for &number in &original.path.reached_mutants {
            if !self.statuses[number as usize].is_alive() {
                continue;
            }
            let status = if !original.path.infected_mutants.contains(&number) {
                Some(MutantStatus::Survived)
            } else if run.is_finished && *steps < STEPS_FOR_OWN_TESTS {
                let mutated = self.runner.run_concretely(&run.script, run.options.with_mutant(number, original.steps));
                *steps += mutated.steps;
                own_tests::verdict(&original, &mutated)
            } else {
                None
            };
            match status {
                Some(status) => self.statuses[number as usize] = status,
                None => _ = self.unjudged.insert(number),
            }
        }
    }

    pub fn give_up(&mut self, score: &Score) {
        self.given_up.extend(score.killed());
    }

    /// The test is now part of the suite.
    pub fn add(&mut self, score: &Score) {
        score.0.iter().for_each(|&(number, status)| self.statuses[number as usize] = status);
    }

    /// Runs the test on each living mutant that it infects. A test that fails as it is scores nothing.
    pub fn score(&mut self, script: &Script, expected: &Expectations) -> Score {
        if !self.statuses.iter().any(|status| status.is_alive()) {
            return Score::default();
        }
        let mut options = RunOptions { observe: Observe::Values, ..RunOptions::CONCRETE };
        let original = self.runner.run_concretely(script, options);
        if self.verdict(script, expected, &original) != MutantStatus::Survived {
            return Score::default();
        }
        // Asking the real JVM for each result of `Math` is slow, and seldom needed.
        let with_libm = RunOptions { math: MathMode::Libm, ..options };
        if original.used_inexact_math {
            let run = self.runner.run_concretely(script, with_libm);
            if run.marks == original.marks && self.verdict(script, expected, &run) == MutantStatus::Survived {
                options = with_libm;
            }
        }
        let mut score = Score::default();
        for &number in original.path.reached_mutants.iter().filter(|&&number| self.statuses[number as usize].is_alive())
        {
            let mutated = (original.path.infected_mutants.contains(&number))
                .then(|| self.runner.run_concretely(script, options.with_mutant(number, original.steps)));
            let status = mutated.map_or(MutantStatus::Survived, |mutated| self.verdict(script, expected, &mutated));
            score.0.push((number, status));
        }
        score
    }

    /// `Survived` if the test passes on this run.
    fn verdict(&self, script: &Script, expected: &Expectations, run: &RunResult) -> MutantStatus {
        let observed = Observed::of(run, script);
        let holds = |(check, actual): (&Check, &Value)| match (&check.expected, actual) {
            (Value::Threw(class), Value::Threw(thrown)) => self.runner.is_subtype(thrown, class),
            // What JUnit can't be told: whether the run's value is predictable.
            (_, Value::Unknown) => true,
            _ => check.as_asserted(self.framework).accepts(actual),
        };
        let prints_alike =
            expected.printed.is_none() || observed.printed.is_none() || expected.printed == observed.printed;
        match run.outcome {
            Outcome::Stopped(Stop::Exit(_), _) | Outcome::NotMade(_) => MutantStatus::Killed,
            Outcome::Stopped(..) if is_runaway(run) => MutantStatus::TimedOut,
            Outcome::Stopped(..) => MutantStatus::Survived,
            _ if prints_alike && expected.checks.iter().zip(&observed.values).all(holds) => MutantStatus::Survived,
            _ => MutantStatus::Killed,
        }
    }

    /// For a script that ends with its call, how each of these mutants' runs compares with the original's.
    pub fn contrasts(&mut self, script: &Script, mutants: &[u32]) -> impl Iterator<Item = (u32, Contrast)> {
        let options =
            RunOptions { math: MathMode::Libm, observe: Observe::ValuesAndFingerprints, ..RunOptions::CONCRETE };
        let original = self.runner.run_concretely(script, options);
        mutants.iter().map(move |&number| {
            let mutated = (original.path.infected_mutants.contains(&number))
                .then(|| self.runner.run_concretely(script, options.with_mutant(number, original.steps)));
            (number, mutated.map_or(Contrast::Same, |mutated| contrast(&original, &mutated, self.framework)))
        })
    }

    /// Observers that the script lacks, and that would show mutants which survive it with this score.
    pub fn telling_observers(&mut self, observers: &mut Observers, script: &Script, score: &Score) -> Vec<Step> {
        let survivors: Vec<u32> = score.0.iter().filter(|entry| entry.1.is_alive()).map(|entry| entry.0).collect();
        if survivors.is_empty() {
            return Vec::new();
        }
        let call = script.without_observers();
        let contrasts = self.contrasts(&call, &survivors);
        let hidden: Vec<u32> = contrasts.filter(|entry| entry.1 == Contrast::InState).map(|entry| entry.0).collect();
        if hidden.is_empty() {
            return Vec::new();
        }
        let (view, mut telling) = (FullView::of(observers, &mut self.runner, &call), Vec::new());
        for mutant in hidden {
            let observer = view.observer_of(&mut self.runner, mutant, self.framework);
            let is_new = |observer: &&Step| !script.steps.contains(observer) && !telling.contains(*observer);
            telling.extend(observer.filter(is_new).cloned());
        }
        telling.truncate(MAX_ADDED_OBSERVERS);
        telling
    }
}
