//! The solvers that the Concolic Walk was compared with, as far as their papers describe them.

mod coral;

use rand::RngExt;

use super::engine::{Attempt, Outcome};
use super::machine::Machine;
use super::number::nearest;
use super::published::{enter_polytope, z3_ticks};
use super::smt::{Encoding, Linearisation, Opaque, Verdict};
pub use coral::coral;

const MIXED_TRIES: usize = 3;
/// The size of the values that `mixed` draws.
const MIXED_RADIUS: f64 = 100.0;

/// A model of a simplified condition need not satisfy the real one.
fn judge(machine: &mut Machine, verdict: Verdict) -> Outcome {
    let Verdict::Sat(point) = verdict else { return Outcome::GaveUp(None) };
    machine.load(&point);
    if machine.is_solved() { Outcome::Solved(point) } else { Outcome::GaveUp(Some(point)) }
}

/// jCUTE: each non-linear term has its value from the parent run, and a linear solver does the rest.
pub fn jcute(attempt: &mut Attempt) -> Outcome {
    let Attempt { machine, smt, effort, .. } = attempt;
    let verdict = smt.solve_linear(machine, &machine.problem.all_goals(), Linearisation::Blind, z3_ticks(*effort));
    judge(machine, verdict)
}

/// Mixed concrete-symbolic solving: solves the linear part, evaluates the non-linear terms on that
/// solution, and solves what is left. A later try takes another solution of the linear part.
pub fn mixed(attempt: &mut Attempt) -> Outcome {
    let (problem, ticks) = (attempt.machine.problem, z3_ticks(attempt.effort));
    let (linear, mut tried) = (problem.linear_goals(), Vec::new());
    for _ in 0..MIXED_TRIES {
        let Attempt { machine, random, .. } = &mut *attempt;
        let drawn = problem.variables.iter().map(|variable| {
            variable.range.clamp(variable.num, nearest(variable.num, random.random_range(-MIXED_RADIUS..MIXED_RADIUS)))
        });
        machine.load(&drawn.collect::<Vec<u64>>());
        if enter_polytope(attempt, &linear, Linearisation::Avoiding(&tried)).is_err() {
            return Outcome::Infeasible;
        }
        let Attempt { machine, smt, .. } = &mut *attempt;
        if machine.is_solved() {
            return Outcome::Solved(machine.point());
        }
        tried.push(machine.point());
        let verdict = smt.solve_linear(machine, &problem.all_goals(), Linearisation::Pinned, ticks);
        if let solved @ Outcome::Solved(_) = judge(machine, verdict) {
            return solved;
        }
    }
    Outcome::GaveUp(None)
}

/// As Pex does: Z3 gets all that it can express, and the other terms keep their values.
pub fn z3(attempt: &mut Attempt) -> Outcome {
    let Attempt { machine, smt, effort, .. } = attempt;
    let (problem, start, ticks) = (machine.problem, machine.point(), z3_ticks(*effort));
    let goals = problem.all_goals();
    // Linear arithmetic is far quicker than bits, where it is enough.
    let verdict = smt.solve_linear(machine, &goals, Linearisation::Pinned, ticks);
    if let solved @ Outcome::Solved(_) = judge(machine, verdict) {
        return solved;
    }
    machine.load(&start);
    let encoding = Encoding { has_arithmetic: true, opaque: Opaque::Concrete };
    match smt.solve_bits(machine, &goals, encoding, ticks) {
        Verdict::Unsat if !(0..problem.terms.len()).any(|slot| encoding.omits(problem, slot)) => Outcome::Infeasible,
        verdict => judge(machine, verdict),
    }
}
