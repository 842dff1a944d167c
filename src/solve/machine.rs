//! Evaluates a tape, and counts the work.

use jvm_interp::{Bits, MathClass, MathFn, MathOracle, Op, apply};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Functions;
use super::kernel::{Step, evaluate_arithmetic};
use super::number::difference;
use super::problem::{Problem, Slot, Term};
use crate::expr::select_position;

/// Work is counted here in ticks of about a nanosecond.
pub const TICKS_PER_WORK: u64 = 10;
pub const EVALUATION_TICKS: u64 = 60;
pub const TERM_TICKS: u64 = 4;
pub const UNCODED_TICKS: u64 = 8;
pub const INEXACT_TICKS: u64 = 20;
const CALL_TICKS: u64 = 2_000;
const ORACLE_TICKS: u64 = 30_000;

/// A [`MathOracle`] that is never asked the same thing twice.
pub struct Oracle {
    source: std::sync::Arc<dyn MathOracle>,
    answers: FxHashMap<(MathClass, MathFn, u64, u64), u64>,
}

impl Oracle {
    pub fn new(source: std::sync::Arc<dyn MathOracle>) -> Oracle {
        Oracle { source, answers: FxHashMap::default() }
    }
}

/// Who computes the inexact functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Libm,
    /// The oracle, with each call as it is written.
    Jvm,
    /// The oracle, with `StrictMath` in place of `Math`.
    StrictJvm,
}

/// An amount of work. A limit is reached when either part is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub evaluations: u64,
    pub ticks: u64,
}

impl Work {
    /// So many evaluations, or fewer on a long tape.
    pub fn of(evaluations: u64, problem: &Problem) -> Work {
        const TICKS_EACH: u64 = 1_000;
        let each = TICKS_EACH.max(problem.size() * TERM_TICKS / 16);
        Work { evaluations, ticks: evaluations.saturating_mul(each) }
    }

    pub fn percent(self, percent: u64) -> Work {
        Work { evaluations: self.evaluations / 100 * percent, ticks: self.ticks / 100 * percent }
    }
}

/// A tape's values at one point.
pub struct Machine<'a> {
    pub problem: &'a Problem,
    pub values: Vec<u64>,
    pub library: Library,
    pub spent: Work,
    /// The slots of the calls that threw, in order.
    thrown: Vec<u32>,
    functions: &'a mut dyn Functions,
    oracle: Option<&'a mut Oracle>,
}

/// The state of a [`Machine`], to return to without evaluating.
#[derive(Default)]
pub struct Saved {
    values: Vec<u64>,
    thrown: Vec<u32>,
}

impl<'a> Machine<'a> {
    /// A machine that stands at `point`.
    pub fn new(
        problem: &'a Problem,
        point: &[u64],
        functions: &'a mut dyn Functions,
        oracle: Option<&'a mut Oracle>,
    ) -> Machine<'a> {
        let values = (0..problem.terms.len()).map(|slot| problem.literal(slot).unwrap_or(0)).collect();
        let (library, spent, thrown) = (Library::Libm, Work::default(), Vec::new());
        let mut machine = Machine { problem, values, library, spent, thrown, functions, oracle };
        machine.load(point);
        machine
    }

    pub fn has_oracle(&self) -> bool {
        self.oracle.is_some()
    }

    #[inline]
    pub fn get(&self, variable: usize) -> u64 {
        self.values[self.problem.variables[variable].slot]
    }

    #[inline]
    pub fn values_of(&self, [a, b, c]: [u32; 3]) -> [u64; 3] {
        [self.values[a as Slot], self.values[b as Slot], self.values[c as Slot]]
    }

    pub fn point(&self) -> Vec<u64> {
        self.coordinates().collect()
    }

    pub fn coordinates(&self) -> impl Iterator<Item = u64> {
        self.problem.variables.iter().map(|variable| self.values[variable.slot])
    }

    pub fn load(&mut self, point: &[u64]) {
        for (variable, &raw) in self.problem.variables.iter().zip(point) {
            self.values[variable.slot] = raw;
        }
        self.evaluate(&self.problem.steps, self.problem.goals.len());
    }

    /// Moves one variable, and evaluates only what it feeds.
    #[inline]
    pub fn set(&mut self, variable: usize, raw: u64) {
        self.values[self.problem.variables[variable].slot] = raw;
        let cone = self.problem.cone(variable);
        self.evaluate(&cone.steps, cone.goals.len());
    }

    /// Goes to `point` by the cheaper of `set` and `load`.
    pub fn move_to(&mut self, point: &[u64]) {
        let mut moved = (0..point.len()).filter(|&variable| self.get(variable) != point[variable]);
        match (moved.next(), moved.next()) {
            (None, _) => self.spent.evaluations += 1,
            (Some(variable), None) => self.set(variable, point[variable]),
            _ => self.load(point),
        }
    }

    pub fn save(&self, saved: &mut Saved) {
        saved.values.clone_from(&self.values);
        saved.thrown.clone_from(&self.thrown);
    }

    pub fn restore(&mut self, saved: &Saved) {
        self.values.copy_from_slice(&saved.values);
        self.thrown.clone_from(&saved.thrown);
        self.spent.ticks += 10 + self.values.len() as u64 / 4;
    }

    #[inline]
    pub fn holds(&self, goal: usize) -> bool {
        let goal = &self.problem.goals[goal];
        goal.comparison.holds(self.values[goal.left], self.values[goal.right])
    }

    /// The left side less the right.
    #[inline]
    pub fn residual(&self, goal: usize) -> f64 {
        let goal = &self.problem.goals[goal];
        difference(goal.comparison.num, self.values[goal.left], self.values[goal.right])
    }

    pub fn thrown(&self) -> &[u32] {
        &self.thrown
    }

    pub fn is_solved(&self) -> bool {
        self.thrown.is_empty() && (0..self.problem.goals.len()).all(|goal| self.holds(goal))
    }

    pub fn is_within_domains(&self) -> bool {
        self.problem.variables.iter().all(|variable| variable.range.contains(variable.num, self.values[variable.slot]))
    }

    /// The count at which `budget` more will have been spent.
    pub fn limit_after(&self, budget: Work) -> Work {
        Work {
            evaluations: self.spent.evaluations.saturating_add(budget.evaluations),
            ticks: self.spent.ticks.saturating_add(budget.ticks),
        }
    }

    #[inline]
    pub fn has_reached(&self, limit: Work) -> bool {
        self.spent.evaluations >= limit.evaluations || self.spent.ticks >= limit.ticks
    }

    /// Counts other work, also as the number of evaluations that would have taken as long.
    pub fn charge(&mut self, ticks: u64) {
        self.spent.ticks += ticks;
        self.spent.evaluations += ticks / self.ticks_of_evaluation();
    }

    /// The most that can be charged within `budget`.
    pub fn ticks_in(&self, budget: Work) -> u64 {
        budget.ticks.min(budget.evaluations.saturating_mul(self.ticks_of_evaluation()))
    }

    fn ticks_of_evaluation(&self) -> u64 {
        EVALUATION_TICKS + self.problem.size() * TERM_TICKS
    }

    /// Calls a function of the condition on other arguments than the tape's.
    pub fn call(&mut self, function: u32, arguments: &[u64]) -> Option<u64> {
        self.spent.ticks += CALL_TICKS;
        self.functions.call(function, arguments)
    }

    #[inline]
    fn evaluate(&mut self, steps: &[Step], goals: usize) {
        self.spent.evaluations += 1;
        self.spent.ticks += EVALUATION_TICKS + (steps.len() + goals) as u64 * TERM_TICKS;
        let mut rest = steps;
        while let Some((step, after)) = evaluate_arithmetic(rest, &mut self.values).split_first() {
            let slot = step.slot as Slot;
            self.values[slot] = match self.problem.terms[slot] {
                Term::Apply(op, operands) => self.compute(op, self.values_of(operands)),
                _ => self.compute_list(slot),
            };
            rest = after;
        }
    }

    #[inline(never)]
    fn compute(&mut self, op: Op, operands @ [a, b, _]: [u64; 3]) -> u64 {
        self.spent.ticks += UNCODED_TICKS;
        if let Op::Inexact(class, function) = op {
            self.spent.ticks += INEXACT_TICKS;
            if let Some(oracle) = self.oracle.as_mut().filter(|_| self.library != Library::Libm) {
                let class = if self.library == Library::StrictJvm { MathClass::StrictMath } else { class };
                return *oracle.answers.entry((class, function, a, b)).or_insert_with(|| {
                    self.spent.ticks += ORACLE_TICKS;
                    oracle.source.evaluate(class, function, f64::from_raw(a), f64::from_raw(b)).raw()
                });
            }
        }
        apply(op, operands)
    }

    fn compute_list(&mut self, slot: Slot) -> u64 {
        let operands = self.problem.operands(slot);
        let Term::Call(function, _) = self.problem.terms[slot] else {
            let position = select_position(self.values[operands[0] as Slot], operands.len() - 1);
            return self.values[operands[1 + position] as Slot];
        };
        let arguments: SmallVec<[u64; 8]> = operands.iter().map(|&operand| self.values[operand as Slot]).collect();
        let result = self.call(function, &arguments);
        match (self.thrown.binary_search(&(slot as u32)), result) {
            (Ok(position), Some(_)) => _ = self.thrown.remove(position),
            (Err(position), None) => self.thrown.insert(position, slot as u32),
            _ => {}
        }
        result.unwrap_or(0)
    }
}
