//! Makes a run's inputs as plain as they can be while it keeps the goals that it was chosen for.

use driver_gen::{Role, Scalar, literal};
use jvm_interp::{Bits, Prim};

use super::Builder;
use crate::runner::{MathMode, OpaqueCalls, Outcome, RunOptions, RunResult};
use crate::search::{GoalSet, Subject, goals_reached, ordinary};
use crate::solve::simplify;

/// The steps that polishing one test may take, so that a slow method gets only a few tries.
const MAX_WORK: u64 = 4_000_000;
/// A literal up to this long needs no more work.
const PLAIN_LENGTH: usize = 5;

/// Tells from a run's end, and its goals if it can be a test, whether it still serves.
pub type Serves<'a> = &'a dyn Fn(&Outcome, Option<&GoalSet>) -> bool;

struct Polisher<'a, 'b> {
    builder: &'a mut Builder<'b>,
    subject: &'a Subject,
    serves: Serves<'a>,
    math: MathMode,
    values: Vec<u64>,
    work: u64,
}

impl Builder<'_> {
    pub(super) fn polish(&mut self, subject: &Subject, values: &[u64], serves: Serves) -> Vec<u64> {
        if (self.shop.is_late)() {
            return values.to_vec();
        }
        self.arena.clear();
        let mut polisher =
            Polisher { builder: self, subject, serves, math: MathMode::Libm, values: values.to_vec(), work: 0 };
        if !polisher.accept(values.to_vec()) {
            polisher.math = MathMode::Platform;
            if !polisher.accept(values.to_vec()) {
                return polisher.values;
            }
        }
        polisher.shrink_structure();
        polisher.simplify_on_path();
        polisher.round_each();
        polisher.values
    }
}

impl Polisher<'_, '_> {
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

    /// Takes these values if they still serve.
    fn accept(&mut self, values: Vec<u64>) -> bool {
        self.accepted_run(values).is_some()
    }

    fn accepted_run(&mut self, values: Vec<u64>) -> Option<RunResult> {
        if self.work > MAX_WORK || !self.subject.space.admits(&values) {
            return None;
        }
        let script = self.subject.script(&values);
        // Plain inputs can make a loop far longer, and such a test is no gain.
        let max_steps = if self.work == 0 { crate::runner::MAX_STEPS } else { MAX_WORK / 2 };
        let options = RunOptions { math: self.math, max_steps, ..RunOptions::TRACED };
        let run = self.builder.runner.run(&mut self.builder.arena, &script, options);
        self.work += 2 * run.steps + 4_000;
        (self.serves)(&run.outcome, goals_reached(&self.subject.code, &script, &run).as_ref()).then(|| {
            self.values = values;
            run
        })
    }

    /// Takes the first of `candidates` that serves for the variable, stopping at the value that it has.
    fn try_values(&mut self, variable: u32, candidates: impl IntoIterator<Item = u64>) {
        let index = variable as usize;
        for candidate in candidates.into_iter().filter(|&raw| self.subject.space.domains[index].contains(raw)) {
            let mut values = self.values.clone();
            if std::mem::replace(&mut values[index], candidate) == candidate || self.accept(values) {
                return;
            }
        }
    }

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

    fn is_plain(&self, variable: u32) -> bool {
        let scalar = Scalar(self.subject.plan.variables[variable as usize].prim, self.values[variable as usize]);
        match scalar.0 {
            Prim::Boolean => true,
            Prim::Char => (32..127).contains(&scalar.1),
            Prim::Byte | Prim::Short => scalar.number().abs() < 100.0,
            _ => scalar.number().abs() < 1000.0 && literal(scalar).trim_end_matches(['f', 'L']).len() <= PLAIN_LENGTH,
        }
    }

    /// The solver's simplest values on the same path, or as many of them as serve.
    fn simplify_on_path(&mut self) {
        let numbers = self.numbers();
        let is_telling = |&variable: &u32| {
            let scalar = Scalar(self.subject.plan.variables[variable as usize].prim, self.values[variable as usize]);
            scalar.0 == Prim::Boolean
                || (self.is_plain(variable) && scalar.number() != 0.0 && scalar.number().abs() != 1.0)
        };
        if numbers.iter().all(is_telling) {
            return;
        }
        let Some(run) = self.accepted_run(self.values.clone()) else { return };
        let (shop, arena) = (self.builder.shop, &mut self.builder.arena);
        let (path, met) = (run.path.condition(arena), run.path.met.iter().map(|met| met.1).collect::<Vec<_>>());
        let path = [self.subject.space.constraints(arena), path].concat();
        let mut opaque = OpaqueCalls::new(shop.context, shop.checks);
        // Without the value goals that the run happened to meet first, since it needs them only if it was chosen for one.
        let mut simplest = Vec::new();
        for constraints in [Some(path.clone()), (!met.is_empty()).then(|| [path, met].concat())].into_iter().flatten() {
            let arena = &self.builder.arena;
            simplest = simplify(arena, &self.subject.space.domains, &constraints, &self.values, &numbers, &mut opaque);
            if self.accept(simplest.clone()) {
                return;
            }
        }
        for variable in numbers {
            self.try_values(variable, [simplest[variable as usize]]);
        }
    }

    /// The path can say more than the goals need, so what is still ugly is tried on other paths.
    fn round_each(&mut self) {
        for (position, variable) in
            self.numbers().into_iter().enumerate().filter(|&(_, variable)| !self.is_plain(variable)).collect::<Vec<_>>()
        {
            let index = variable as usize;
            let (described, domain) = (&self.subject.plan.variables[index], &self.subject.space.domains[index]);
            let number = Scalar(described.prim, self.values[index]).number();
            let rounded = (0..4).filter_map(|decimals| format!("{number:.decimals$e}").parse::<f64>().ok());
            let raw = |number: f64| match described.prim {
                Prim::Float => (number as f32).raw(),
                Prim::Double => number.raw(),
                _ => (number as i64).raw(),
            };
            let small = [-2.0, 0.5, 1.0, 0.0, -1.0, 100.0]
                .into_iter()
                .chain(rounded.filter(|_| !is_named(Scalar(described.prim, self.values[index]))));
            let candidates: Vec<u64> =
                [ordinary(described, domain, position)].into_iter().chain(small.map(raw)).collect();
            self.try_values(variable, candidates);
        }
    }
}

/// Such as `Integer.MAX_VALUE`, which reads better than any rounding of it.
fn is_named(scalar: Scalar) -> bool {
    literal(scalar).contains('_')
}
