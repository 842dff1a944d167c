//! Branch and prune: splits the variables' ranges until each box is refuted or holds a solution.

use rand::RngExt;

use super::{Bounds, Care, Range};
use crate::solve::engine::{Outcome, Random};
use crate::solve::machine::{Budget, Machine};
use crate::solve::number::{from_rank, nearest, rank};
use crate::solve::problem::Variable;

/// A depth-first search over boxes, which can be resumed.
pub struct Splitter {
    root: Bounds,
    bounds: Bounds,
    /// The boxes that are left, each as a range for every variable.
    boxes: Vec<Range>,
    /// Whether a box was dropped that wasn't refuted.
    has_gaps: bool,
}

impl Splitter {
    pub fn new(machine: &Machine, root: &Bounds) -> Splitter {
        let boxes = machine.problem.variables.iter().map(|variable| root.ranges[variable.slot]).collect();
        Splitter { root: root.clone(), bounds: root.clone(), boxes, has_gaps: machine.problem.variables.is_empty() }
    }

    pub fn run(&mut self, machine: &mut Machine, random: &mut Random, budget: Budget) -> Outcome {
        let (problem, limit) = (machine.problem, machine.limit_after(budget));
        let mut point = machine.point();
        while !self.boxes.is_empty() && !machine.has_reached(limit) {
            self.bounds.ranges.copy_from_slice(&self.root.ranges);
            let last = self.boxes.drain(self.boxes.len() - problem.variables.len()..);
            problem.variables.iter().zip(last).for_each(|(variable, range)| self.bounds.ranges[variable.slot] = range);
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
        let size = |variable: &Variable| {
            let range = self.bounds.ranges[variable.slot];
            if range.has_numbers() { range.high.abs_diff(range.low).saturating_add(range.nan.into()) } else { 0 }
        };
        let violated = (0..problem.goals.len()).filter(|&goal| !machine.holds(goal));
        let suspects =
            violated.flat_map(|goal| problem.variables_of(goal)).map(|&variable| &problem.variables[variable]);
        let Some(widest) = suspects.filter(|variable| size(variable) > 0).max_by_key(|variable| size(variable)) else {
            // Ranges can't tell NaNs apart, nor the last bits of an inexact function, nor see into a call.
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
            if if cut == -1 { random.random() } else { ordinary <= cut } {
                halves.reverse();
            }
            halves
        };
        for half in halves {
            self.bounds.ranges[widest.slot] = half;
            self.boxes.extend(problem.variables.iter().map(|variable| self.bounds.ranges[variable.slot]));
        }
    }
}

fn middle(range: Range) -> i64 {
    ((i128::from(range.low) + i128::from(range.high)) >> 1) as i64
}
