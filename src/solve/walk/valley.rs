//! Goes to the bottom of a valley, where a goal's sides touch without crossing in exact arithmetic.
//!
//! A variance is such a term. Its slope vanishes at the bottom, which stalls the other moves. There the terms cancel,
//! and the sign of what is left is up to rounding, so a few tries take it below zero.

use jvm_interp::{Num, Relation};

use super::draw;
use super::search::Search;
use crate::solve::StepKind;
use crate::solve::number::{real, shifted};

const MAX_SWEEPS: usize = 24;
const MAX_VARIABLES: usize = 32;
/// The sweeps that may fail to halve the gap. At the bottom, each is another draw of the rounding errors.
const SLOW_SWEEPS: usize = 3;

impl Search<'_, '_> {
    /// Minimises the gap of a floating-point goal along each of its variables in turn. Whether that is an improvement.
    pub fn descend_valley(&mut self, goal: usize) -> bool {
        let (before, variables) = (self.distances.total, self.problem.variables_of(goal));
        if !self.problem.goals[goal].comparison.num.is_floating() || variables.len() > MAX_VARIABLES {
            return false;
        }
        self.best.record(&self.attempt.machine, &self.distances);
        let mut slow_sweeps = 0;
        for _ in 0..MAX_SWEEPS {
            let (gap, mut has_moved) = (self.gap(goal), false);
            for &variable in variables {
                has_moved |= self.step_to_vertex(goal, variable).is_some();
            }
            slow_sweeps += usize::from(self.gap(goal) >= gap / 2.0);
            if !has_moved || slow_sweeps > SLOW_SWEEPS {
                break;
            }
        }
        if self.distances.total > before {
            self.best.restore(&mut self.attempt.machine, &mut self.distances);
        }
        self.took_step(StepKind::Valley, before)
    }

    fn gap(&self, goal: usize) -> f64 {
        let machine = &self.attempt.machine;
        match self.open_exit(goal) {
            Some(exit) => exit.edge(machine).1.abs(),
            None if self.problem.goals[goal].comparison.relation == Relation::Ne => f64::NAN,
            None => machine.residual(goal).abs(),
        }
    }

    /// Moves the variable to the vertex of the parabola through the gap here and at two points close by.
    fn step_to_vertex(&mut self, goal: usize, variable: usize) -> Option<()> {
        let (num, start) = (self.problem.variables[variable].num, self.attempt.machine.get(variable));
        if self.is_over() || self.distances.of(goal) == 0 || self.is_member(variable) {
            return None;
        }
        let precision = if num == Num::Float { -9 } else { -18 };
        let width = real(num, start).abs() * draw::magnitude(&mut self.attempt.random, precision, precision + 2);
        let (width, here) = (if num.is_floating() { width } else { width.ceil().max(1.0) }, self.gap(goal));
        self.undo.record(&self.attempt.machine, &self.distances);
        let gap_at = |search: &mut Self, offset: f64| {
            search.set(variable, search.clamped(variable, shifted(num, start, offset)));
            search.gap(goal)
        };
        let [below, above] = [-width, width].map(|offset| gap_at(self, offset));
        let curvature = below - 2.0 * here + above;
        let offset = width * (below - above) / (2.0 * curvature);
        // At the bottom, the gap is only noise, which is tiny beside the curvature.
        let is_lower = curvature > 0.0 && offset.is_finite() && gap_at(self, offset) <= here + curvature / 1024.0;
        if !is_lower {
            self.undo.restore(&mut self.attempt.machine, &mut self.distances);
        }
        is_lower.then_some(())
    }
}
