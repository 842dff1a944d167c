//! Measures a condition at chosen points, for a picture of what a walk crosses.

use jvm_interp::Relation;

use super::machine::Machine;
use super::number::nearest;
use super::polytope::outline;
use super::problem::Compiler;
use super::published::error;
use super::{Functions, Query};

/// A condition at one point.
#[derive(Clone, Copy, Default)]
pub struct Ground {
    /// Whether it is within the domains and the linear inequalities. Equalities have no area, so they have `sides`.
    pub is_in_polytope: bool,
    pub is_solution: bool,
    /// The published walk's error of the non-linear constraints.
    pub error: f64,
    /// For the linear equalities and for the others, a bit for each whose left side is the greater.
    pub sides: [u64; 2],
}

/// The ground at each of `points`, which give the `axes` their values. The other variables are as in `query.start`.
pub fn survey(
    query: &Query,
    functions: &mut dyn Functions,
    axes: &[usize],
    points: impl Iterator<Item = [f64; 2]>,
) -> Vec<Ground> {
    let problem = Compiler::default().compile(query.arena, query.domains, query.constraints);
    let mut at = problem.project(query.start);
    let mut machine = Machine::new(&problem, &at, functions, None);
    let measure = |point: [f64; 2]| {
        for (raw, variable) in at.iter_mut().zip(&problem.variables) {
            if let Some(axis) = axes.iter().position(|&axis| axis == variable.index) {
                *raw = nearest(variable.num, point[axis]);
            }
        }
        machine.move_to(&at);
        ground(&machine)
    };
    points.map(measure).collect()
}

/// The corners of the polytope of the query's linear constraints, as seen on the variables `axes` within `window`.
pub fn polytope_outline(query: &Query, axes: [usize; 2], window: [[f64; 2]; 2]) -> Option<Vec<[f64; 2]>> {
    let (problem, mut functions) = (Compiler::default().compile(query.arena, query.domains, query.constraints), ());
    let [x, y] = axes.map(|axis| problem.variables.iter().position(|variable| variable.index == axis));
    outline(&mut Machine::new(&problem, &problem.project(query.start), &mut functions, None), [x?, y?], window)
}

fn ground(machine: &Machine) -> Ground {
    let mut ground =
        Ground { is_in_polytope: machine.is_within_domains(), is_solution: machine.is_solved(), ..Ground::default() };
    for (position, goal) in machine.problem.goals.iter().enumerate() {
        let is_equality = goal.comparison.relation == Relation::Eq;
        if is_equality {
            ground.sides[usize::from(!goal.is_linear())] ^=
                u64::from(machine.residual(position) > 0.0) << (position % 64);
        }
        if goal.is_linear() {
            ground.is_in_polytope &= is_equality || machine.holds(position);
        } else {
            ground.error += error(machine, position);
        }
    }
    ground
}
