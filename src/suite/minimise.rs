//! Makes a run's inputs as plain as they can be while it still reaches the goals that it was chosen for.

use driver_gen::{Role, Scalar, Script, literal};
use jvm_interp::{Bits, Prim};

use super::SuiteContext;
use crate::expr::Arena;
use crate::runner::{MAX_STEPS, MathMode, OpaqueCalls, Outcome, RunOptions, RunResult, Runner};
use crate::search::{GoalSet, Subject, goals_reached, is_plausible, ordinary};
use crate::solve::simplify;

/// The steps that minimising one test may take, so that a slow method gets only a few tries.
const MAX_WORK: u64 = 4_000_000;
/// A literal up to this long needs no more work.
const PLAIN_LENGTH: usize = 5;

/// Tells from a script, its outcome, and its goals if it can be a test, whether its inputs will do.
pub type IsAcceptable<'a> = &'a mut (dyn FnMut(&Script, &Outcome, Option<&GoalSet>) -> bool + 'a);

struct Minimiser<'a> {
    context: SuiteContext<'a>,
    runner: &'a mut Runner,
    arena: Arena,
    subject: &'a Subject,
    is_acceptable: IsAcceptable<'a>,
    math: MathMode,
    /// The plainest acceptable inputs so far.
    values: Vec<u64>,
    work: u64,
}

/// Gives `values` back as they are if even they aren't acceptable.
pub fn minimise<'a>(
    context: SuiteContext<'a>,
    runner: &'a mut Runner,
    subject: &'a Subject,
    values: &[u64],
    is_acceptable: IsAcceptable<'a>,
) -> Vec<u64> {
    if (context.is_out_of_time)() {
        return values.to_vec();
    }
    let (arena, values) = (Arena::default(), values.to_vec());
    let mut minimiser =
        Minimiser { context, runner, arena, subject, is_acceptable, math: MathMode::Libm, values, work: 0 };
    // `libm` is much quicker than the real JVM's `Math`, but some paths need the last bits of that.
    let is_reproduced = [MathMode::Libm, MathMode::Platform].into_iter().any(|math| {
        minimiser.math = math;
        minimiser.accept(minimiser.values.clone())
    });
    if is_reproduced {
        minimiser.shrink_structure();
        minimiser.simplify_on_path();
        minimiser.round_each();
    }
    minimiser.values
}

impl Minimiser<'_> {
    /// The variables that the script of the present values has.
    fn used(&self) -> Vec<u32> {
        let mut used = Vec::new();
        self.subject.plan.script(&mut |variable| {
            used.push(variable);
            self.values[variable as usize]
        });
        used
    }

    fn numbers(&self) -> Vec<u32> {
        let is_number =
            |&variable: &u32| matches!(self.subject.plan.variables[variable as usize].role, Role::Value | Role::Scale);
        self.used().into_iter().filter(is_number).collect()
    }

    /// Takes these values if they are acceptable.
    fn accept(&mut self, values: Vec<u64>) -> bool {
        self.accepted_run(values).is_some()
    }

    fn accepted_run(&mut self, values: Vec<u64>) -> Option<RunResult> {
        if self.work > MAX_WORK || !self.subject.space.admits(&values) {
            return None;
        }
        let script = self.subject.script(&values);
        // Plain inputs can make a loop far longer, and such a test is no gain.
        let max_steps = if self.work == 0 { MAX_STEPS } else { MAX_WORK / 2 };
        let options = RunOptions { math: self.math, max_steps, ..RunOptions::TRACED };
        let run = self.runner.run(&mut self.arena, &script, options);
        self.work += 2 * run.steps + 4_000;
        (self.is_acceptable)(&script, &run.outcome, goals_reached(&self.subject.code, &script, &run).as_ref()).then(
            || {
                self.values = values;
                run
            },
        )
    }

    /// Takes the first of `candidates` that is acceptable for the variable, stopping at the value that it has.
    fn try_values(&mut self, variable: u32, candidates: impl IntoIterator<Item = u64>) {
        let index = variable as usize;
        for candidate in candidates.into_iter().filter(|&raw| self.subject.space.domains[index].contains(raw)) {
            let mut values = self.values.clone();
            if std::mem::replace(&mut values[index], candidate) == candidate || self.accept(values) {
                return;
            }
        }
    }

    /// Tries fewer set-up calls, short arrays and the first way to build each object.
    fn shrink_structure(&mut self) {
        let mut position = 0;
        while let Some(&variable) = self.used().get(position) {
            match self.subject.plan.variables[variable as usize].role {
                Role::Length(most) if self.subject.plan.set_up_variable() == Some(variable) => {
                    self.try_values(variable, 0..most.into())
                }
                Role::Length(_) if self.values[variable as usize] != 3 => self.try_values(variable, [2, 3, 4]),
                Role::Choice { .. } => self.try_values(variable, [0]),
                _ => {}
            }
            position += 1;
        }
    }

    fn scalar(&self, variable: u32) -> Scalar {
        Scalar(self.subject.plan.variables[variable as usize].prim, self.values[variable as usize])
    }

    fn reads_well(&self, variable: u32) -> bool {
        let scalar = self.scalar(variable);
        is_plain(scalar) && is_plausible(&self.subject.plan.variables[variable as usize], scalar.1)
    }

    /// The solver's simplest values on the same path, or as many of them as are acceptable.
    fn simplify_on_path(&mut self) {
        let numbers = self.numbers();
        // 0 and 1 are plain, but they hide mistakes in arithmetic.
        let is_good_as_it_is = |&variable: &u32| {
            let scalar = self.scalar(variable);
            scalar.0 == Prim::Boolean
                || (self.reads_well(variable) && scalar.number() != 0.0 && scalar.number().abs() != 1.0)
        };
        if numbers.iter().all(is_good_as_it_is) {
            return;
        }
        let Some(run) = self.accepted_run(self.values.clone()) else { return };
        let arena = &mut self.arena;
        let (path, met) = (run.path.condition(arena), run.path.met.iter().map(|met| met.1).collect::<Vec<_>>());
        let path = [self.subject.space.constraints(arena), path].concat();
        let mut opaque = OpaqueCalls::new(self.context.run, self.context.checks);
        // The first try leaves out the value goals that the run met, which it needs only if it was chosen for one.
        let mut simplest = Vec::new();
        for constraints in [Some(path.clone()), (!met.is_empty()).then(|| [path, met].concat())].into_iter().flatten() {
            let arena = &self.arena;
            simplest = simplify(arena, &self.subject.space.domains, &constraints, &self.values, &numbers, &mut opaque);
            if self.accept(simplest.clone()) {
                return;
            }
        }
        for variable in numbers {
            self.try_values(variable, [simplest[variable as usize]]);
        }
    }

    /// The goals may not need this very path, so rounder numbers are tried even if they leave it.
    fn round_each(&mut self) {
        for (position, variable) in self
            .numbers()
            .into_iter()
            .enumerate()
            .filter(|&(_, variable)| !self.reads_well(variable))
            .collect::<Vec<_>>()
        {
            let index = variable as usize;
            let (described, domain) = (&self.subject.plan.variables[index], &self.subject.space.domains[index]);
            let ordinary = ordinary(described, domain, position);
            self.try_values(variable, [ordinary].into_iter().chain(rounder_values(self.scalar(variable))));
        }
    }
}

fn is_plain(scalar: Scalar) -> bool {
    match scalar.0 {
        Prim::Boolean => true,
        Prim::Char => (32..127).contains(&scalar.1),
        Prim::Byte | Prim::Short => scalar.number().abs() < 100.0,
        _ => scalar.number().abs() < 1000.0 && literal(scalar).trim_end_matches(['f', 'L']).len() <= PLAIN_LENGTH,
    }
}

/// The raw bits of a few small numbers, and then of this one with one to four significant digits.
fn rounder_values(scalar: Scalar) -> impl Iterator<Item = u64> {
    // A constant such as `Integer.MAX_VALUE` reads better than any rounding of it.
    let roundings = if literal(scalar).contains('_') { 0 } else { 4 };
    let number = scalar.number();
    let rounded = (0..roundings).filter_map(move |decimals| format!("{number:.decimals$e}").parse::<f64>().ok());
    [-2.0, 0.5, 1.0, 0.0, -1.0, 100.0].into_iter().chain(rounded).map(move |number| match scalar.0 {
        Prim::Float => (number as f32).raw(),
        Prim::Double => number.raw(),
        _ => (number as i64).raw(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_rounded_unless_it_has_a_name() {
        let roundings = |number: i32| rounder_values(Scalar(Prim::Int, number.raw())).skip(6).collect::<Vec<u64>>();
        assert_eq!(roundings(123_456), [100_000, 120_000, 123_000, 123_500]);
        assert_eq!(roundings(i32::MAX), [0u64; 0]);
    }

    #[test]
    fn a_plain_number_is_small_and_short() {
        assert_eq!(
            [2.5, -40.0, 0.12345, 1e6].map(|number| is_plain(Scalar(Prim::Double, number.raw()))),
            [true, true, false, false]
        );
    }
}
