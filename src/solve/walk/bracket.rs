//! Finds a goal's root in one variable, by bisection over the ordered bit patterns. It needs no
//! slope and no inverse, so it serves for calls, staircases and variables that occur many times.

use rand::RngExt;

use super::position::{BIT, Distance};
use super::search::Search;
use crate::solve::StepKind;
use crate::solve::number::{from_rank, rank, width};

/// The neighbours to try on each side of a root, where rounding makes the residual ragged.
const NEIGHBOURS: i64 = 4;

struct Line {
    goal: usize,
    variable: usize,
    /// The distance at the best point so far.
    least: Distance,
}

impl Search<'_, '_> {
    /// Moves `variable` to the best point that it meets. Whether that is an improvement.
    pub fn bracket(&mut self, goal: usize, variable: usize) -> bool {
        let before = self.distances.total;
        let mut line = Line { goal, variable, least: before };
        self.best.record(&self.attempt.machine, &self.distances);
        if let Some((near, far)) = self.find_sign_change(&mut line) {
            self.bisect(&mut line, near, far);
        }
        self.best.restore(&mut self.attempt.machine, &mut self.distances);
        self.took_step(StepKind::Bisection, before)
    }

    /// The goal's residual with the variable at rank `position`. NaN if the polytope has no such point.
    fn probe(&mut self, line: &mut Line, position: i64) -> f64 {
        let raw = from_rank(self.problem.variables[line.variable].num, position);
        if !self.set(line.variable, raw) {
            return f64::NAN;
        }
        if self.distances.total < line.least {
            line.least = self.distances.total;
            self.best.record(&self.attempt.machine, &self.distances);
        }
        self.attempt.machine.residual(line.goal)
    }

    /// Steps outwards, ever further, to two points with their residuals, between which the sign changes.
    fn find_sign_change(&mut self, line: &mut Line) -> Option<((i64, f64), (i64, f64))> {
        let variable = self.problem.variables[line.variable];
        let range = self.bounds.ranges[variable.slot];
        let start =
            (rank(variable.num, self.attempt.machine.get(line.variable)), self.attempt.machine.residual(line.goal));
        if start.1.is_nan() || !(range.low..=range.high).contains(&start.0) {
            return None;
        }
        let first_sign = if self.attempt.random.random() { 1 } else { -1 };
        let mut sides = [(first_sign, start), (-first_sign, start)];
        // A goal that is far from holding needs no short steps.
        let wrong_bits = (self.distances.of(line.goal) / BIT) as u32;
        let mut exponent =
            if variable.num.is_floating() { wrong_bits.saturating_sub(32).min(width(variable.num) * 5 / 8) } else { 0 };
        while exponent <= width(variable.num) && !self.is_solved() {
            let length = i128::from(self.attempt.random.random_range(256..512)) << exponent >> 8;
            for (sign, last) in &mut sides {
                let position = (i128::from(start.0) + *sign * length).clamp(range.low.into(), range.high.into()) as i64;
                if position == last.0 || self.is_solved() {
                    continue;
                }
                let residual = self.probe(line, position);
                if residual * start.1.signum() <= 0.0 {
                    return Some((*last, (position, residual)));
                }
                if !residual.is_nan() {
                    *last = (position, residual);
                }
            }
            exponent += self.attempt.random.random_range(1..=3);
        }
        None
    }

    /// Alternates secant steps, which are fast on smooth goals, with halving, which is sure.
    fn bisect(&mut self, line: &mut Line, mut near: (i64, f64), mut far: (i64, f64)) {
        let mut is_secant = false;
        while near.0.abs_diff(far.0) > 1
            && !self.is_solved()
            && !(far.1 == 0.0 && self.attempt.machine.holds(line.goal))
        {
            let span = i128::from(far.0) - i128::from(near.0);
            let share = near.1 / (near.1 - far.1);
            let offset = if is_secant && share.is_finite() { (span as f64 * share) as i128 } else { span / 2 };
            let position = (i128::from(near.0) + span.signum() * offset.abs().clamp(1, span.abs() - 1)) as i64;
            let residual = self.probe(line, position);
            let before = near.1.abs().min(far.1.abs());
            *(if residual * near.1.signum() > 0.0 { &mut near } else { &mut far }) = (position, residual);
            is_secant = !is_secant || residual.abs() < before / 4.0;
        }
        let range = self.bounds.ranges[self.problem.variables[line.variable].slot];
        for offset in (1..=NEIGHBOURS).flat_map(|offset| [offset, -offset]) {
            if !self.is_solved() {
                self.probe(line, far.0.saturating_add(offset).clamp(range.low, range.high));
            }
        }
    }
}
