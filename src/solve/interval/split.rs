//! Branch and prune: splits the variables' ranges until each box is refuted or holds a solution.

use jvm_interp::Op;
use rand::RngExt;

use super::{Bounds, Care, Range};
use crate::solve::engine::{Outcome, Random};
use crate::solve::machine::{Machine, Work};
use crate::solve::number::{from_rank, nearest, rank};
use crate::solve::problem::{Problem, Slot, Term, Variable};

/// The raw bit patterns that are split as variables are.
const MAX_PATTERNS: usize = 4;
/// The violated goals whose variables are looked at for each split.
const MAX_GOALS: usize = 64;

/// A depth-first search over boxes, which can be resumed.
pub struct Splitter {
    root: Vec<Range>,
    bounds: Bounds,
    /// The slots that a box has ranges for: the variables, and then the raw bit patterns.
    axes: Vec<Slot>,
    /// The boxes that are left, one after another.
    boxes: Vec<Range>,
    /// Whether a box was dropped that wasn't refuted.
    has_gaps: bool,
}

impl Splitter {
    pub fn new(problem: &Problem, root: &Bounds) -> Splitter {
        let patterns =
            (0..problem.terms.len()).filter(|&slot| matches!(problem.terms[slot], Term::Apply(Op::ToRawBits(_), _)));
        let axes: Vec<Slot> =
            problem.variables.iter().map(|variable| variable.slot).chain(patterns.take(MAX_PATTERNS)).collect();
        let boxes = axes.iter().map(|&slot| root.ranges[slot]).collect();
        Splitter { root: root.ranges.clone(), bounds: root.clone(), has_gaps: axes.is_empty(), axes, boxes }
    }

    pub fn run(&mut self, machine: &mut Machine, random: &mut Random, budget: Work) -> Outcome {
        let (problem, limit) = (machine.problem, machine.limit_after(budget));
        let mut point = machine.point();
        while !self.boxes.is_empty() && !machine.has_reached(limit) {
            self.bounds.ranges.copy_from_slice(&self.root);
            let last = self.boxes.drain(self.boxes.len() - self.axes.len()..);
            self.axes.iter().zip(last).for_each(|(&slot, range)| self.bounds.ranges[slot] = range);
            let is_refuted = self.bounds.narrow(problem, 2, Care::Quick).is_err();
            machine.charge(std::mem::take(&mut self.bounds.ticks));
            if is_refuted {
                continue;
            }
            for (raw, variable) in point.iter_mut().zip(&problem.variables) {
                let range = self.bounds.ranges[variable.slot];
                *raw = if range.has_numbers() {
                    from_rank(variable.num, middle(range))
                } else {
                    nearest(variable.num, f64::NAN)
                };
            }
            machine.load(&point);
            if machine.is_solved() {
                return Outcome::Solved(point);
            }
            self.split(machine, random);
        }
        if self.boxes.is_empty() && !self.has_gaps { Outcome::Infeasible } else { Outcome::GaveUp(None) }
    }

    /// Halves the widest variable of a violated goal.
    fn split(&mut self, machine: &Machine, random: &mut Random) {
        let problem = machine.problem;
        if let Some(slot) = self.nan_of_either_sign(problem) {
            return self.push(slot, Range::SIGNS.map(|sign| self.bounds.ranges[slot].meet(sign)));
        }
        let size = |variable: &Variable| {
            let range = self.bounds.ranges[variable.slot];
            if range.has_numbers() { range.high.abs_diff(range.low).saturating_add(range.nan.into()) } else { 0 }
        };
        let violated = (0..problem.goals.len()).filter(|&goal| !machine.holds(goal)).take(MAX_GOALS);
        let suspects =
            violated.flat_map(|goal| problem.variables_of(goal)).map(|&variable| &problem.variables[variable]);
        let Some(widest) = suspects.filter(|variable| size(variable) > 0).max_by_key(|variable| size(variable)) else {
            // What is left is a NaN's payload, the last bits of an inexact function, or the inside of a call.
            self.has_gaps |= self.bounds.narrow(problem, 1, Care::Quick).is_ok();
            return;
        };
        let range = self.bounds.ranges[widest.slot];
        let halves = if range.nan {
            [Range::NAN, range.with_nan(false)]
        } else {
            let cut = if range.low < 0 && range.high >= 0 { -1 } else { middle(range) };
            let mut halves = [Range::between(range.low, cut), Range::between(cut + 1, range.high)];
            // Solutions are likeliest at ordinary magnitudes, so that half goes on top.
            let ordinary = rank(widest.num, nearest(widest.num, if cut < 0 { -3.0 } else { 3.0 }));
            let is_lower_likelier = if cut == -1 { random.random() } else { ordinary <= cut };
            if is_lower_likelier {
                halves.reverse();
            }
            halves
        };
        self.push(widest.slot, halves);
    }

    /// A slot with the bit pattern of a NaN whose sign is open. Its range then spans all the numbers too.
    fn nan_of_either_sign(&self, problem: &Problem) -> Option<Slot> {
        let ranges = &self.bounds.ranges;
        let mut patterns = self.axes[problem.variables.len()..].iter().copied();
        patterns.find(|&slot| {
            !ranges[problem.operands(slot)[0] as Slot].has_numbers() && ranges[slot].by_sign().count() == 2
        })
    }

    fn push(&mut self, slot: Slot, halves: [Range; 2]) {
        for half in halves {
            self.bounds.ranges[slot] = half;
            self.boxes.extend(self.axes.iter().map(|&axis| self.bounds.ranges[axis]));
        }
    }
}

fn middle(range: Range) -> i64 {
    ((i128::from(range.low) + i128::from(range.high)) >> 1) as i64
}
