//! Reads the linear goals as rows of a matrix, as if nothing wrapped or rounded.

use jvm_interp::Relation;
use nalgebra::{DMatrix, DVector};

use crate::solve::gradient::Gradient;
use crate::solve::interval::Range;
use crate::solve::machine::Machine;
use crate::solve::problem::Problem;

/// An integer sum with a greater coefficient is a hash, which is meant to wrap.
const MAX_INTEGER_COEFFICIENT: f64 = 1e7;
/// Doubles hold every integer up to here, with room for sums.
pub const MAX_EXACT: f64 = 1e15;

/// `low <= coefficients · x <= high`, where either end may be infinite.
pub struct Row {
    pub coefficients: DVector<f64>,
    pub low: f64,
    pub high: f64,
    /// Whether the sum is always a whole number.
    pub is_whole: bool,
}

impl Row {
    pub fn is_equality(&self) -> bool {
        self.low == self.high
    }
}

/// The linear goals that tie variables together.
pub struct LinearPart {
    /// The positions in the problem of the variables that they tie, in ascending order. Rows have a column for each.
    pub members: Vec<usize>,
    /// The bounds of each member in turn, and then the sums. Goals on the same sum share a row.
    pub rows: Vec<Row>,
    /// The goals that the rows stand for.
    pub goals: Vec<usize>,
}

/// The linear goals on several variables, without `!=`, which takes nothing from a polytope's volume.
pub fn tying_goals(problem: &Problem) -> impl Iterator<Item = usize> {
    convex_goals(problem).filter(|&goal| problem.variables_of(goal).len() > 1)
}

fn convex_goals(problem: &Problem) -> impl Iterator<Item = usize> {
    let goals = &problem.goals;
    (0..goals.len()).filter(|&goal| goals[goal].is_linear() && goals[goal].comparison.relation != Relation::Ne)
}

impl LinearPart {
    /// `ranges` bound the problem's slots. This moves the machine.
    pub fn new(machine: &mut Machine, members: Vec<usize>, ranges: &[Range]) -> LinearPart {
        let problem = machine.problem;
        let bounds = members.iter().enumerate().map(|(column, &member)| {
            let variable = &problem.variables[member];
            let [low, high] = ranges[variable.slot].reals(variable.num);
            let coefficients = DVector::from_fn(members.len(), |other, _| f64::from(other == column));
            Row { coefficients, low, high, is_whole: !variable.num.is_floating() }
        });
        let mut part = LinearPart { rows: bounds.collect(), members, goals: Vec::new() };
        // At the origin, a linear goal's residual is its constant term.
        machine.load(&vec![0; problem.variables.len()]);
        let mut gradient = Gradient::default();
        for goal in convex_goals(problem) {
            let is_on_members = problem.variables_of(goal).iter().all(|variable| part.members.contains(variable));
            if is_on_members && let Some(row) = part.read(machine, &mut gradient, goal) {
                part.add(row);
                part.goals.push(goal);
            }
        }
        part
    }

    /// The goal's row, with its first coefficient positive. `None` if doubles can't describe it.
    fn read(&self, machine: &mut Machine, gradient: &mut Gradient, position: usize) -> Option<Row> {
        let (goal, mut slopes) = (&machine.problem.goals[position], vec![0.0; machine.problem.variables.len()]);
        gradient.of(machine, goal.left, Some(goal.right), f64::INFINITY, &mut slopes);
        let coefficients = DVector::from_iterator(self.members.len(), self.members.iter().map(|&at| slopes[at]));
        let (bound, is_whole) = (-machine.residual(position), !goal.comparison.num.is_floating());
        let most = if is_whole { MAX_INTEGER_COEFFICIENT } else { MAX_EXACT };
        if !(bound.abs() < MAX_EXACT && coefficients.iter().all(|coefficient| coefficient.abs() < most)) {
            return None;
        }
        let step = f64::from(is_whole);
        let (low, high) = match goal.comparison.relation {
            Relation::Lt => (f64::NEG_INFINITY, bound - step),
            Relation::Le => (f64::NEG_INFINITY, bound),
            Relation::Gt => (bound + step, f64::INFINITY),
            Relation::Ge => (bound, f64::INFINITY),
            Relation::Eq | Relation::Ne => (bound, bound),
        };
        let is_positive = *coefficients.iter().find(|&&coefficient| coefficient != 0.0)? > 0.0;
        Some(if is_positive {
            Row { coefficients, low, high, is_whole }
        } else {
            Row { coefficients: -coefficients, low: -high, high: -low, is_whole }
        })
    }

    fn add(&mut self, new: Row) {
        match self.rows.iter_mut().find(|row| row.coefficients == new.coefficients) {
            Some(row) => (row.low, row.high) = (row.low.max(new.low), row.high.min(new.high)),
            None => self.rows.push(new),
        }
    }

    /// The size that the sums' constants suggest for the variables.
    fn scale(&self) -> f64 {
        let sizes = self.rows[self.members.len()..].iter().flat_map(|row| {
            [row.low, row.high].into_iter().filter(|end| end.is_finite()).map(|end| end.abs() / row.coefficients.amax())
        });
        sizes.fold(4.0, f64::max)
    }

    /// The inequalities, with a box of `reach` times the constants' size where the variables have no moderate bounds.
    pub fn faces(&self, reach: f64) -> Faces {
        let radius = reach * self.scale();
        let boxed = |row: &Row| {
            let middle = 0f64.max(row.low).min(row.high);
            let is_moderate = row.high - row.low <= 64.0 * radius;
            if is_moderate {
                [row.low, row.high]
            } else {
                [row.low.max(middle - radius), row.high.min(middle + radius)]
            }
        };
        let bounds: Vec<[f64; 2]> = self.rows[..self.members.len()].iter().map(boxed).collect();
        let mut faces = Faces { matrix: DMatrix::zeros(0, 0), limits: Vec::new(), shape: Vec::new() };
        let mut sums = Vec::new();
        for (position, row) in self.rows.iter().enumerate().filter(|(_, row)| !row.is_equality()) {
            let [low, high] = bounds.get(position).copied().unwrap_or_else(|| span(row, &bounds));
            // Half a unit lets in no other whole number, and gives the outermost ones as much room as the rest.
            let widened = |low: f64, high: f64| if row.is_whole { [low - 0.5, high + 0.5] } else { [low, high] };
            faces.limits.push(widened(row.low, row.high));
            faces.shape.push(widened(row.low.max(low), row.high.min(high)));
            sums.push(&row.coefficients);
        }
        faces.matrix = DMatrix::from_fn(sums.len(), self.members.len(), |row, column| sums[row][column]);
        faces
    }
}

/// The least and the greatest value of the row's sum within the variables' `bounds`.
fn span(row: &Row, bounds: &[[f64; 2]]) -> [f64; 2] {
    row.coefficients.iter().zip(bounds).fold([0.0; 2], |[low, high], (coefficient, ends)| {
        let [a, b] = ends.map(|end| coefficient * end);
        [low + a.min(b), high + a.max(b)]
    })
}

/// The inequalities of a polytope.
pub struct Faces {
    pub matrix: DMatrix<f64>,
    /// The bounds that the goals set on each row.
    pub limits: Vec<[f64; 2]>,
    /// Finite bounds within those. They give an unbounded polytope a centre and a shape, but a move may pass them.
    pub shape: Vec<[f64; 2]>,
}
