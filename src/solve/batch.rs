//! Evaluates many values of one variable at once, so that each term is decoded once for all of them.

use jvm_interp::{Op, apply};

use super::kernel::{LANES, Lanes, broadcast, count_misses, evaluate_lanes};
use super::machine::{EVALUATION_TICKS, INEXACT_TICKS, Library, Machine, UNCODED_TICKS};
use super::problem::{Problem, Slot, Term};
use crate::expr::{Traits, select_position};

/// The lanes of a longer tape would leave the processor's cache.
const MAX_SIZE: u64 = 2_000;
/// For one pass over the lanes.
const PASS_TICKS: u64 = 16;

/// Lanes that no vector's load or store has to split over two cache lines.
#[repr(align(64))]
struct Row(Lanes);

/// The working memory for the batches of one problem.
pub struct Batch {
    /// For each slot. Only constants, and what the last variable's cone reads or writes, are up to date.
    rows: Vec<Row>,
    misses: Row,
    /// For each variable, once it has moved, the slots that its cone reads and that only other variables feed.
    fixed: Vec<Option<Vec<Slot>>>,
}

impl Batch {
    /// `None` unless batches would be quicker than the machine, and would give just its results.
    pub fn new(machine: &Machine) -> Option<Batch> {
        let problem = machine.problem;
        let has_slow_terms = problem.traits.has(Traits::CALL) || machine.library != Library::Libm;
        // Where two NaNs meet, either may come through, so its sign and payload depend on the instructions used.
        let shows_computed_nan = |term: &Term| match *term {
            Term::Apply(Op::ToRawBits(_), [operand, ..]) | Term::Apply(Op::CopySign(_), [_, operand, _]) => {
                !problem.operands(operand as Slot).is_empty()
            }
            _ => false,
        };
        if problem.size() > MAX_SIZE || has_slow_terms || problem.terms.iter().any(shows_computed_nan) {
            return None;
        }
        let rows = machine.values.iter().map(|&raw| Row([raw; LANES])).collect();
        Some(Batch { rows, misses: Row([0; LANES]), fixed: vec![None; problem.variables.len()] })
    }

    /// Evaluates what `variable` feeds with each of `values`. The machine stays where it is.
    pub fn evaluate(&mut self, machine: &mut Machine, variable: usize, values: &Lanes) {
        let (problem, cone) = (machine.problem, machine.problem.cone(variable));
        let fixed = self.fixed[variable].get_or_insert_with(|| fixed_slots(problem, variable));
        for &slot in fixed.iter() {
            broadcast(machine.values[slot], &mut self.rows[slot].0);
        }
        self.rows[problem.variables[variable].slot].0 = *values;

        let mut ticks = EVALUATION_TICKS + (fixed.len() + cone.steps.len() + cone.goals.len()) as u64 * PASS_TICKS;
        for step in &cone.steps {
            let (earlier, later) = self.rows.split_at_mut(step.slot as Slot);
            let [a, b] = step.operands.map(|operand| &earlier[operand as Slot].0);
            if !evaluate_lanes(step.code, a, b, &mut later[0].0) {
                ticks += evaluate_uncoded(problem, earlier, &mut later[0].0);
            }
        }
        broadcast(0, &mut self.misses.0);
        for goal in cone.goals.iter().map(|&goal| &problem.goals[goal as usize]) {
            count_misses(goal.comparison, &self.rows[goal.left].0, &self.rows[goal.right].0, &mut self.misses.0);
        }
        machine.charge(ticks);
    }

    /// For each lane of the last batch, how many of its variable's goals fail.
    pub fn misses(&self) -> &Lanes {
        &self.misses.0
    }

    /// The left side less the right, in one lane of the last batch. The goal must be one of its variable's.
    #[cfg(test)]
    pub fn residual(&self, goal: &super::problem::Goal, lane: usize) -> f64 {
        super::number::difference(goal.comparison.num, self.rows[goal.left].0[lane], self.rows[goal.right].0[lane])
    }
}

fn fixed_slots(problem: &Problem, variable: usize) -> Vec<Slot> {
    let cone = problem.cone(variable);
    let operands = cone.steps.iter().flat_map(|step| problem.operands(step.slot as Slot)).map(|&slot| slot as Slot);
    let sides = cone.goals.iter().flat_map(|&goal| problem.goals[goal as usize].sides());
    let is_fixed = |&slot: &Slot| problem.literal(slot).is_none() && !problem.depends_on(slot, variable);
    let mut slots: Vec<Slot> = operands.chain(sides).filter(is_fixed).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Evaluates the term that follows `earlier` one lane at a time, and gives the ticks that it took.
#[inline(never)]
fn evaluate_uncoded(problem: &Problem, earlier: &[Row], results: &mut Lanes) -> u64 {
    let value = |slot: u32, lane: usize| earlier[slot as Slot].0[lane];
    let mut ticks_each = UNCODED_TICKS / 2;
    match problem.terms[earlier.len()] {
        Term::Apply(op, [a, b, c]) => {
            ticks_each += if matches!(op, Op::Inexact(..)) { INEXACT_TICKS } else { 0 };
            for (lane, result) in results.iter_mut().enumerate() {
                *result = apply(op, [value(a, lane), value(b, lane), value(c, lane)]);
            }
        }
        Term::Select(list) => {
            let (index, elements) = (problem.list(list)[0], &problem.list(list)[1..]);
            for (lane, result) in results.iter_mut().enumerate() {
                *result = value(elements[select_position(value(index, lane), elements.len())], lane);
            }
        }
        term => unreachable!("{term:?} is no step of a batch"),
    }
    ticks_each * LANES as u64
}
