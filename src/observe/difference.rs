//! Whether a test could tell a mutant's run from the original's.

use driver_gen::{Check, Framework, Script, Step, Value};
use jvm_interp::Stop;

use super::Observers;
use crate::runner::{MAX_STEPS, MathMode, Observe, Outcome, RunOptions, RunResult, Runner};

/// A mutant has timed out after so many times the original's steps, and then this many more.
const TIMEOUT_FACTOR: u64 = 8;
const TIMEOUT_STEPS: u64 = 400_000;
/// A value that came through an inexact function of `Math` gets a tolerance, which is mostly far below this share of it.
const INEXACT_SHARE: f64 = 1e-12;

/// How a mutant's run compares with the original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contrast {
    Same,
    /// Only in objects, where it takes an observer to see it.
    InState,
    InValues,
}

impl RunOptions {
    /// For the mutant's run of a script on which the original took `steps`.
    pub fn with_mutant(self, mutant: u32, steps: u64) -> RunOptions {
        let max_steps = (TIMEOUT_FACTOR * steps + TIMEOUT_STEPS).min(2 * MAX_STEPS);
        RunOptions { mutant: Some(mutant), max_steps, ..self }
    }
}

/// Whether a real JVM would take too long over the run, or fail in it. Others that stop may well pass there.
pub fn is_runaway(run: &RunResult) -> bool {
    matches!(run.outcome, Outcome::Stopped(Stop::Limit(_) | Stop::Hang(_) | Stop::Exit(_), _))
}

/// Both runs have their values and fingerprints.
pub fn contrast(original: &RunResult, mutated: &RunResult, framework: Framework) -> Contrast {
    let (own, other) = (&original.observations, &mutated.observations);
    let shows = |(own, other)| differ(original, own, other, framework);
    match mutated.outcome {
        Outcome::Stopped(..) if !is_runaway(mutated) => Contrast::Same,
        Outcome::Stopped(..) | Outcome::NotMade(_) => Contrast::InValues,
        _ if own.values.iter().zip(&other.values).any(shows) => Contrast::InValues,
        _ if own.fingerprints != other.fingerprints => Contrast::InState,
        _ => Contrast::Same,
    }
}

/// Whether an assertion of the `expected` value, which the original's run gave, would fail on the `actual` one.
fn differ(original: &RunResult, expected: &Value, actual: &Value, framework: Framework) -> bool {
    let tolerance = match original.used_platform_math {
        true => (INEXACT_SHARE * expected.magnitude()).max(f64::MIN_POSITIVE),
        false => 0.0,
    };
    expected != actual && !Check { expected: expected.clone(), tolerance }.as_asserted(framework).accepts(actual)
}

/// A script with every observer that it can have, and the original's run of that.
pub struct FullView {
    script: Script,
    run: RunResult,
}

impl FullView {
    const OPTIONS: RunOptions = RunOptions { math: MathMode::Libm, observe: Observe::Values, ..RunOptions::CONCRETE };

    pub fn of(observers: &mut Observers, runner: &mut Runner, script: &Script) -> FullView {
        let script = script.with_observers(&observers.all(runner, script));
        FullView { run: runner.run_concretely(&script, FullView::OPTIONS), script }
    }

    pub fn steps(&self) -> u64 {
        self.run.steps
    }

    /// The first observer that gives another value with the mutant.
    pub fn observer_of(&self, runner: &mut Runner, mutant: u32, framework: Framework) -> Option<&Step> {
        let mutated = runner.run_concretely(&self.script, FullView::OPTIONS.with_mutant(mutant, self.run.steps));
        let values = self.run.observations.values.iter().zip(&mutated.observations.values);
        let mut observed = self.script.steps[self.script.call..].iter().zip(values).skip(1);
        let shows = |own: &Value, other| !matches!(own, Value::Threw(_)) && differ(&self.run, own, other, framework);
        observed.find(|(_, (own, other))| shows(own, other)).map(|(step, _)| step)
    }
}
