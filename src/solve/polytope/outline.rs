//! The polytope as it looks on two variables, for the picture of a walk.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::rows::{LinearPart, MAX_EXACT, Row};
use crate::solve::interval::Bounds;
use crate::solve::machine::Machine;

const MAX_CORNERS: usize = 64;
/// A corner that stands out by less than this share of the window is left out.
const RESOLUTION: f64 = 1e-5;

/// The corners, anticlockwise, of the polytope's projection on the variables `axes`, cut to `window`, which has the
/// least and the greatest value of each. Integers are taken as real. `None` if no point was found.
pub fn outline(machine: &mut Machine, axes: [usize; 2], window: [[f64; 2]; 2]) -> Option<Vec<[f64; 2]>> {
    let problem = machine.problem;
    let part = LinearPart::new(machine, (0..problem.variables.len()).collect(), &Bounds::new(problem).ranges);
    let projection = Projection { rows: part.rows, axes, window };
    let mut corners = vec![projection.furthest([-1.0, -0.3])?, projection.furthest([1.0, 0.3])?];
    // An edge is final when no point lies beyond it. Otherwise the furthest such point splits it.
    let mut edge = 0;
    while edge < corners.len() && corners.len() < MAX_CORNERS {
        let (from, to) = (corners[edge], corners[(edge + 1) % corners.len()]);
        let [across, up] = projection.offset(from, to);
        let length = libm::hypot(across, up).max(f64::MIN_POSITIVE);
        let outwards = [up / length, -across / length];
        let corner = projection.furthest(outwards)?;
        let [x, y] = projection.offset(from, corner);
        if x * outwards[0] + y * outwards[1] > RESOLUTION {
            corners.insert(edge + 1, corner);
        } else {
            edge += 1;
        }
    }
    Some(corners)
}

struct Projection {
    /// The first rows are the variables' bounds.
    rows: Vec<Row>,
    axes: [usize; 2],
    window: [[f64; 2]; 2],
}

impl Projection {
    /// The way from one point to another, in shares of the window, as all directions here are.
    fn offset(&self, from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (to[axis] - from[axis]) / self.width(axis))
    }

    fn width(&self, axis: usize) -> f64 {
        self.window[axis][1] - self.window[axis][0]
    }

    fn furthest(&self, direction: [f64; 2]) -> Option<[f64; 2]> {
        let mut program = Problem::new(OptimizationDirection::Maximize);
        let add_variable = |position: usize| match self.axes.iter().position(|&axis| axis == position) {
            Some(axis) => {
                let gain = direction[axis] * self.width(0).max(self.width(1)) / self.width(axis);
                program.add_var(gain, self.window[axis].into())
            }
            None => program.add_var(0.0, (f64::NEG_INFINITY, f64::INFINITY)),
        };
        let variables: Vec<_> = (0..self.rows[0].coefficients.len()).map(add_variable).collect();
        for row in &self.rows {
            let terms = variables.iter().copied().zip(row.coefficients.iter().copied());
            let terms: Vec<_> = terms.filter(|&(_, coefficient)| coefficient != 0.0).collect();
            for (relation, end) in [(ComparisonOp::Ge, row.low), (ComparisonOp::Le, row.high)] {
                if end.abs() < MAX_EXACT {
                    program.add_constraint(&terms, relation, end);
                }
            }
        }
        let solution = program.solve().ok()?.into_solution().ok()?;
        Some(self.axes.map(|axis| solution.var_value(variables[axis])))
    }
}
