//! Runs a script again as other machines would: with another `Math`, locale, zone, clock, release of Java and so on.
//! A value that changes there gets a tolerance or no assertion.

use driver_gen::{MathCall, Script};
use jvm_interp::{Initialisers, MathClass, MathFn, Source};

use super::expectations::{Expectations, Observed};
use crate::runner::{MathMode, Observe, Outcome, RunContext, RunOptions, RunResult, Runner};
use crate::trace::Checks;

/// The interpreter's environments besides the usual one.
const ENVIRONMENTS: [u32; 3] = [1, 2, 3];
/// Java allows most inexact functions one ulp of error, so two platforms can be two apart.
const OTHER_MATH: [MathMode; 4] = [MathMode::Strict, MathMode::Nudged(2), MathMode::Nudged(-2), MathMode::Scattered(2)];
const MAX_ASSUMPTIONS: usize = 48;

/// The run in the usual environment, which the variants are compared with.
pub struct Reference<'a> {
    script: &'a Script,
    pub observed: Observed,
    /// The marks that fire on every run, sorted.
    pub marks: Vec<u32>,
    /// Each run then needs an interpreter in which no class is initialised yet.
    is_order_dependent: bool,
}

impl<'a> Reference<'a> {
    pub fn new(script: &'a Script, run: &RunResult) -> Reference<'a> {
        let is_order_dependent = run.observations.shared_state.is_order_dependent;
        Reference { script, observed: Observed::of(run, script), marks: sorted_marks(run), is_order_dependent }
    }
}

fn sorted_marks(run: &RunResult) -> Vec<u32> {
    let mut marks: Vec<u32> = run.all_marks().collect();
    marks.sort_unstable();
    marks.dedup();
    marks
}

/// Each has an interpreter of its own, since static initialisers see the environment and call `Math` too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Variant {
    StrictMath,
    NudgedMath,
    Environment(u32),
}

pub struct Variants<'a> {
    context: &'a RunContext,
    /// Each is made when it is first needed.
    runners: Vec<(Variant, Runner)>,
}

impl<'a> Variants<'a> {
    pub fn new(context: &'a RunContext) -> Variants<'a> {
        Variants { context, runners: Vec::new() }
    }

    fn new_runner(&self, variant: Variant) -> Runner {
        let environment = if let Variant::Environment(number) = variant { number } else { 0 };
        Runner::new(self.context, Checks::default()).in_environment(environment)
    }

    fn runner(&mut self, variant: Variant) -> &mut Runner {
        let position = self.runners.iter().position(|(known, _)| *known == variant).unwrap_or_else(|| {
            self.runners.push((variant, self.new_runner(variant)));
            self.runners.len() - 1
        });
        &mut self.runners[position].1
    }

    /// The values and the sorted marks of a run, if it finishes with the same exceptions as the reference.
    fn run(&mut self, variant: Variant, math: MathMode, reference: &Reference) -> Option<(Observed, Vec<u32>)> {
        let options = RunOptions { math, observe: Observe::Values, ..RunOptions::CONCRETE };
        let run = match reference.is_order_dependent {
            true => self
                .new_runner(variant)
                .with_initialisers(Initialisers::InPlace)
                .run_concretely(reference.script, options),
            false => self.runner(variant).run_concretely(reference.script, options),
        };
        let observed = Observed::of(&run, reference.script);
        let is_finished = matches!(run.outcome, Outcome::Returned(_) | Outcome::Threw(_));
        (is_finished && observed.throws_like(&reference.observed)).then(|| (observed, sorted_marks(&run)))
    }

    /// Drops the expectations and marks that depend on the environment. Tells whether the same steps throw in each.
    pub fn vary_environment(
        &mut self,
        reference: &mut Reference,
        sources: &[Source],
        expected: &mut Expectations,
    ) -> bool {
        let marks_vary = sources.iter().any(changes_between_runs);
        for environment in ENVIRONMENTS {
            let Some((observed, marks)) = self.run(Variant::Environment(environment), MathMode::Platform, reference)
            else {
                return false;
            };
            expected.drop_unmet_by(&observed);
            reference.marks.retain(|mark| !marks_vary || marks.binary_search(mark).is_ok());
        }
        true
    }

    /// Gives tolerances to the values that come through inexact functions. Tells whether the path is the same everywhere.
    pub fn vary_math(&mut self, reference: &Reference, expected: &mut Expectations) -> bool {
        let mut on_same_path = |math| {
            let variant = if math == MathMode::Strict { Variant::StrictMath } else { Variant::NudgedMath };
            let (observed, marks) = self.run(variant, math, reference)?;
            reference.marks.iter().all(|mark| marks.binary_search(mark).is_ok()).then_some(observed)
        };
        let others: Vec<Observed> = OTHER_MATH.into_iter().filter_map(&mut on_same_path).collect();
        expected.tolerate(&others, on_same_path(MathMode::Exaggerated).as_ref());
        others.len() == OTHER_MATH.len()
    }
}

/// The other sources differ only between machines, so the coverage that they give here is real.
fn changes_between_runs(source: &Source) -> bool {
    matches!(source, Source::Clock | Source::Random | Source::IdentityHash | Source::SetOrder)
}

/// The results of `Math` that a test has to assume for the run's path, or `None` if there are too many or none.
pub fn math_assumptions(context: &RunContext, run: &RunResult) -> Option<Vec<MathCall>> {
    let is_rounded = |&(function, [a, b], result): &(MathFn, [f64; 2], f64)| {
        result.fract() != 0.0
            || context.oracle.evaluate(MathClass::StrictMath, function, a, b) != result
            || result.abs() > 1e15
    };
    let calls = run.math_log.as_ref()?.platform_calls().into_iter().filter(is_rounded).take(MAX_ASSUMPTIONS + 1);
    let assumed = calls.map(|(function, arguments, result)| MathCall {
        function: function.name().to_owned(),
        arguments: arguments[..function.arity()].iter().map(|argument| argument.to_bits()).collect(),
        result: result.to_bits(),
    });
    let assumed: Vec<MathCall> = assumed.collect();
    (1..=MAX_ASSUMPTIONS).contains(&assumed.len()).then_some(assumed)
}
