//! Levenberg-Marquardt moves, which change many variables at once and so keep equalities as they go.

use jvm_interp::{Num, Relation};
use nalgebra::{Cholesky, DMatrix, DVectorViewMut};
use rand::RngExt;

use super::draw;
use super::search::Search;
use crate::solve::StepKind;
use crate::solve::gradient::Gradient;
use crate::solve::interval::Range;
use crate::solve::machine::Machine;
use crate::solve::number::{difference, is_nan, real, shifted, spacing};
use crate::solve::polytope::Polytope;
use crate::solve::problem::{Slot, Variable};

/// Each row costs a pass over the tape, so a long tape gets fewer.
const ROWS: std::ops::RangeInclusive<usize> = 6..=40;
const TERMS_IN_ALL_ROWS: usize = 8_000;
const MAX_ITERATIONS: u32 = 40;
/// The variables that are rounded one at a time. Each costs a pass over all the others.
const ROUNDED_SINGLY: usize = 32;
/// Keeps the equations solvable when there are more of them than variables.
const LEAST_DAMPING: f64 = 1e-13;
/// A goal whose root seems further away than this many times the variables' sizes is probably just flat here.
const REACH: f64 = 4.0;

/// One equation of the least-squares problem: `left - right` should be `aim`.
#[derive(Clone, Copy)]
struct Row {
    left: Slot,
    right: Option<Slot>,
    num: Num,
    aim: f64,
    /// 0 for an equality; for an inequality, the sign of the errors that count.
    sense: f64,
    /// Makes the error a distance in the scaled variables.
    weight: f64,
    /// The weighted error at the present point, less the effect of the variables that are already rounded.
    error: f64,
    is_active: bool,
}

impl Row {
    fn new(left: Slot, right: Option<Slot>, num: Num, aim: f64, sense: f64) -> Row {
        Row { left, right, num, aim, sense, weight: 0.0, error: 0.0, is_active: false }
    }

    fn residual(&self, machine: &Machine) -> f64 {
        difference(self.num, machine.values[self.left], self.right.map_or(0, |right| machine.values[right])) - self.aim
    }

    fn counted(&self, error: f64) -> f64 {
        if error * self.sense < 0.0 { 0.0 } else { error }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The working memory of the moves.
#[derive(Default)]
pub struct Newton {
    gradient: Gradient,
    rows: Vec<Row>,
    /// Row by row, weighted and scaled.
    jacobian: Vec<f64>,
    /// Each variable's unit of length; 0 if it must stay.
    scales: Vec<f64>,
    is_held: Vec<bool>,
    holds_integers: bool,
    is_free: Vec<bool>,
    origin: Vec<u64>,
    point: Vec<u64>,
    step: Vec<f64>,
    /// The step before rounding. In the places of the polytope's members, it is along the polytope's coordinates.
    whole_step: Vec<f64>,
    active: Vec<usize>,
    matrix: Vec<f64>,
    multipliers: Vec<f64>,
    operations: u64,
}

impl Search<'_, '_> {
    /// Iterates while that helps, wherever it leads.
    pub fn newton(&mut self, held: Option<usize>) {
        let holds_integers = self.attempt.random.random_ratio(1, 3);
        let variables = self.problem.variables.iter().enumerate();
        self.newton.is_held.clear();
        self.newton.is_held.extend(
            variables
                .map(|(position, variable)| Some(position) == held || (holds_integers && !variable.num.is_floating())),
        );
        self.newton.holds_integers = holds_integers;
        let floor = draw::magnitude(&mut self.attempt.random, -10, 2);
        let (mut boldness, mut slow_steps) = (0.01, 0);
        for _ in 0..MAX_ITERATIONS {
            if self.is_over() {
                break;
            }
            self.choose_rows();
            self.newton.linearise(&mut self.attempt.machine, self.polytope.as_mut(), floor);
            let before = self.newton.merit(&self.attempt.machine);
            if !(before > 0.0 && before.is_finite()) {
                break;
            }
            let Some((after, tries)) = self.damped_step(before, boldness * before) else { break };
            boldness *= if tries == 0 { 0.2 } else { 10.0 };
            slow_steps = if after > 0.7 * before { slow_steps + 1 } else { 0 };
            if slow_steps == 3 {
                break;
            }
        }
        self.attempt.tell_step(StepKind::Newton, self.error());
    }

    /// Tries ever shorter steps. Gives the merit after the first that helps, and the number that didn't.
    fn damped_step(&mut self, before: f64, mut damping: f64) -> Option<(f64, u32)> {
        self.undo.record(&self.attempt.machine, &self.distances);
        for tries in 0..4 {
            if self.take_proposal(damping.max(LEAST_DAMPING))? {
                let after = self.newton.merit(&self.attempt.machine);
                if after < before || self.is_solved() {
                    return Some((after, tries));
                }
                self.attempt.tell_neighbour(self.error());
                self.undo.restore(&mut self.attempt.machine, &mut self.distances);
            }
            damping = (damping * 12.0).max(0.05);
        }
        None
    }

    /// Takes one damped step. Whether it could stay in the polytope, or `None` if it is too short to move anything.
    fn take_proposal(&mut self, damping: f64) -> Option<bool> {
        let members = self.polytope.as_ref().map_or(&[][..], Polytope::members);
        self.newton.propose(&self.attempt.machine, &self.bounds.ranges, members, damping);
        self.attempt.machine.charge(std::mem::take(&mut self.newton.operations));
        let (mut point, step) = (std::mem::take(&mut self.newton.point), &self.newton.whole_step);
        let has_place =
            self.polytope.as_mut().is_none_or(|polytope| polytope.advance(&mut point, step, &mut self.attempt.random));
        self.charge_polytope();
        let is_taken =
            if has_place { (point != self.newton.origin).then(|| self.load_inside(&point)) } else { Some(false) };
        self.newton.point = point;
        is_taken
    }

    /// The violated goals, and then as many of the others as there is room for, the latest first.
    /// The polytope keeps its own goals.
    fn choose_rows(&mut self) {
        self.newton.rows.clear();
        let room = (TERMS_IN_ALL_ROWS / self.problem.terms.len()).clamp(*ROWS.start(), *ROWS.end());
        for is_violated in [true, false] {
            for goal in (0..self.problem.goals.len()).rev() {
                let is_kept = self.polytope.as_ref().is_some_and(|polytope| polytope.has_goal(goal));
                if (self.distances.of(goal) > 0) == is_violated && self.newton.rows.len() < room && !is_kept {
                    let row = self.row(goal);
                    self.newton.rows.extend(row);
                }
            }
        }
    }

    fn row(&mut self, position: usize) -> Option<Row> {
        let (goal, machine) = (&self.problem.goals[position], &self.attempt.machine);
        let (num, residual, holds) = (goal.comparison.num, machine.residual(position), machine.holds(position));
        let sense = match goal.comparison.relation {
            Relation::Ne => return if holds { None } else { self.row_for_exit(position) },
            _ if !residual.is_finite() => return if holds { None } else { self.row_for_domain(goal.left, goal.right) },
            Relation::Eq => 0.0,
            Relation::Lt | Relation::Le => 1.0,
            Relation::Gt | Relation::Ge => -1.0,
        };
        // An inequality aims a little inside, so that curvature doesn't leave it just outside for ever.
        let ulp = spacing(num, machine.values[goal.left]);
        let margin = if holds {
            residual.abs() / 8.0
        } else {
            residual.abs() / 8.0 + if num.is_floating() { 4.0 * ulp } else { ulp }
        };
        Some(Row::new(goal.left, Some(goal.right), num, -sense * margin, sense))
    }

    /// For a goal that asks for a NaN: sends an operand just out of its operator's domain.
    fn row_for_exit(&mut self, goal: usize) -> Option<Row> {
        let exit = self.open_exit(goal)?;
        let (edge, offset) = exit.edge(&self.attempt.machine);
        let margin = offset.abs() / 8.0 + 4.0 * spacing(Num::Double, edge.to_bits());
        Some(Row::new(exit.slot, None, Num::Double, edge - exit.sense(edge) * margin, exit.sense(edge)))
    }

    /// For a goal that is NaN or infinite: sends the operand that first made it so back into its range.
    fn row_for_domain(&mut self, left: Slot, right: Slot) -> Option<Row> {
        let (problem, values) = (self.problem, &self.attempt.machine.values);
        let is_broken = |slot: &Slot| !real(problem.nums[*slot], values[*slot]).is_finite();
        let operands = |slot: Slot| problem.operands(slot).iter().map(|&operand| operand as Slot);
        let mut origin = [left, right].into_iter().find(is_broken)?;
        while let Some(operand) = operands(origin).find(is_broken) {
            origin = operand;
        }
        let slot =
            operands(origin).find(|&slot| !self.bounds.ranges[slot].contains(problem.nums[slot], values[slot]))?;
        let (num, range) = (problem.nums[slot], self.bounds.ranges[slot]);
        let (value, edge) = (real(num, values[slot]), range.clamp(num, values[slot]));
        let ([low, high], excess) = (range.reals(num), value - real(num, edge));
        let aim = real(num, edge) - (excess.abs() / 4.0).min((high - low) / 4.0).copysign(excess);
        (!is_nan(num, edge)).then(|| Row::new(slot, None, num, aim, excess.signum()))
    }
}

impl Newton {
    fn linearise(&mut self, machine: &mut Machine, polytope: Option<&mut Polytope>, floor: f64) {
        let variables = &machine.problem.variables;
        self.origin.clear();
        self.origin.extend(machine.coordinates());
        self.scales.clear();
        self.scales.extend(variables.iter().zip(&self.origin).zip(&self.is_held).map(
            |((variable, &raw), &is_held)| {
                let scale = real(variable.num, raw).abs() + if variable.num.is_floating() { floor } else { 1.0 };
                if is_held || !scale.is_finite() { 0.0 } else { scale }
            },
        ));
        self.jacobian.resize(self.rows.len() * variables.len(), 0.0);
        let mut can_move = false;
        for (row, slopes) in self.rows.iter().zip(self.jacobian.chunks_mut(variables.len())) {
            let resolution = if row.sense == 0.0 { 2.0 * row.residual(machine).abs() } else { f64::INFINITY };
            self.gradient.of(machine, row.left, row.right, resolution, slopes);
            if resolution.is_finite() && slopes.iter().all(|&slope| slope == 0.0) {
                self.gradient.of(machine, row.left, row.right, f64::INFINITY, slopes);
            }
            for (slope, scale) in slopes.iter_mut().zip(&mut self.scales).filter(|(slope, _)| !slope.is_finite()) {
                *slope = 0.0;
                *scale = if row.sense == 0.0 { 0.0 } else { *scale };
            }
            // The violated rows come first. If none of them can move, the others are not worth their gradients.
            let is_violated = row.counted(row.residual(machine)) != 0.0;
            can_move |= is_violated && slopes.iter().zip(&self.scales).any(|(slope, scale)| slope * scale != 0.0);
            if !is_violated && !can_move {
                self.rows.clear();
                return;
            }
        }
        if let Some(polytope) = polytope {
            self.jacobian.chunks_mut(variables.len()).for_each(|slopes| polytope.project_slopes(slopes));
            let dimension = polytope.dimension(self.holds_integers);
            polytope.members().iter().enumerate().for_each(|(axis, &at)| self.scales[at] = f64::from(axis < dimension));
        }
        for (row, slopes) in self.rows.iter_mut().zip(self.jacobian.chunks_mut(variables.len())) {
            slopes.iter_mut().zip(&self.scales).for_each(|(slope, scale)| *slope *= scale);
            let length = dot(slopes, slopes).sqrt();
            let weight = 1.0 / length.max(row.counted(row.residual(machine)).abs() / REACH);
            row.weight = if length > 0.0 && weight.is_normal() { weight } else { 0.0 };
            slopes.iter_mut().for_each(|slope| *slope = if row.weight > 0.0 { *slope * row.weight } else { 0.0 });
        }
    }

    /// The sum of the squared errors. NaN, which compares as no better, if a row has become so.
    fn merit(&self, machine: &Machine) -> f64 {
        self.rows.iter().map(|row| (row.counted(row.residual(machine)) * row.weight).powi(2)).sum()
    }

    /// Sets `point` to the damped least-squares step from `origin`. The polytope's `members` are left for it to move.
    fn propose(&mut self, machine: &Machine, ranges: &[Range], members: &[usize], damping: f64) {
        for row in &mut self.rows {
            row.error = row.residual(machine) * row.weight;
            row.is_active = row.weight > 0.0 && row.error * row.sense >= 0.0;
        }
        self.is_free.clear();
        self.is_free.extend(self.scales.iter().map(|&scale| scale > 0.0));
        self.point.clone_from(&self.origin);
        self.solve(damping);
        for _ in 0..3 {
            if !self.activate_broken_rows() {
                break;
            }
            self.solve(damping);
        }
        self.whole_step.clone_from(&self.step);
        for &member in members {
            self.fix(member, self.whole_step[member]);
        }
        self.round_step(&machine.problem.variables, ranges, damping);
    }

    /// Takes the step to `point`. Coarse variables are rounded first, so that the finer ones can make up for it.
    fn round_step(&mut self, variables: &[Variable], ranges: &[Range], damping: f64) {
        let longest = self.step.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()));
        for rounded in 0..=ROUNDED_SINGLY {
            let landing = |position: usize| {
                let (variable, offset) = (&variables[position], self.step[position] * self.scales[position]);
                let raw = ranges[variable.slot]
                    .with_nan(false)
                    .clamp(variable.num, shifted(variable.num, self.origin[position], offset));
                let taken = difference(variable.num, raw, self.origin[position]) / self.scales[position];
                let coarseness =
                    (spacing(variable.num, raw) / self.scales[position]).max((taken - self.step[position]).abs());
                (position, raw, taken, coarseness)
            };
            let free = (0..variables.len()).filter(|&position| self.is_free[position]);
            let Some((position, raw, taken, coarseness)) = free.clone().map(landing).max_by(|a, b| a.3.total_cmp(&b.3))
            else {
                break;
            };
            if coarseness < longest / 64.0 || rounded == ROUNDED_SINGLY {
                free.map(landing).for_each(|(position, raw, ..)| self.point[position] = raw);
                break;
            }
            self.point[position] = raw;
            self.fix(position, taken);
            self.solve(damping);
        }
    }

    /// Settles one variable's part of the step, and leaves the errors that remain to the others.
    fn fix(&mut self, position: usize, taken: f64) {
        self.is_free[position] = false;
        for (row, slopes) in self.rows.iter_mut().zip(self.jacobian.chunks(self.step.len())) {
            row.error += slopes[position] * taken;
        }
    }

    /// Takes in the inequalities that the step would break. Whether there are any.
    fn activate_broken_rows(&mut self) -> bool {
        let mut is_any = false;
        for (row, slopes) in self.rows.iter_mut().zip(self.jacobian.chunks(self.step.len())) {
            if !row.is_active && (row.error + dot(slopes, &self.step)) * row.sense > 0.0 {
                (row.is_active, is_any) = (true, true);
            }
        }
        is_any
    }

    /// Sets `step` to `-Jᵀ (J Jᵀ + damping I)⁻¹ errors`, over the active rows and the free variables.
    fn solve(&mut self, damping: f64) {
        let width = self.is_free.len();
        self.active.clear();
        self.active.extend((0..self.rows.len()).filter(|&row| self.rows[row].is_active));
        let size = self.active.len();
        let slopes = |position: usize| &self.jacobian[self.active[position] * width..][..width];
        self.matrix.resize(size * size, 0.0);
        for i in 0..size {
            for j in 0..=i {
                let products = slopes(i)
                    .iter()
                    .zip(slopes(j))
                    .zip(&self.is_free)
                    .map(|((a, b), &is_free)| if is_free { a * b } else { 0.0 });
                self.matrix[j * size + i] = products.sum::<f64>() + if i == j { damping } else { 0.0 };
            }
        }
        self.multipliers.clear();
        self.multipliers.extend(self.active.iter().map(|&row| -self.rows[row].error));
        // Only the lower triangle is read. The damping stands in for a pivot that rounding has made negative.
        let matrix = DMatrix::from_vec(size, size, std::mem::take(&mut self.matrix));
        if let Some(factors) = Cholesky::new_with_substitute(matrix, LEAST_DAMPING) {
            factors.solve_mut(&mut DVectorViewMut::from_slice(&mut self.multipliers, size));
            self.matrix = factors.unpack_dirty().data.into();
        }
        self.step.clear();
        self.step.extend((0..width).map(|variable| {
            let step: f64 = (0..size).map(|row| slopes(row)[variable] * self.multipliers[row]).sum();
            if self.is_free[variable] && step.is_finite() { step } else { 0.0 }
        }));
        self.operations += (50 + 10 * width + size * size * (width + size) / 2) as u64;
    }
}
