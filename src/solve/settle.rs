//! Settles the last bits of a solution on a real JVM, whose inexact functions differ from `libm`'s.

use jvm_interp::Op;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::engine::{Attempt, Outcome, at_effort};
use super::interval::Bounds;
use super::machine::{Library, Machine, Work};
use super::number::spacing;
use super::problem::{Term, Variable};
use super::walk::{self, draw};
use crate::expr::Traits;

/// The other solutions to try for one that holds under both `Math` and `StrictMath`.
const ALTERNATIVES: u32 = 12;
const ALTERNATIVE_EVALUATIONS: u64 = 300;
/// The calls whose arguments are changed on the way to another solution.
const MOVED_CALLS: usize = 16;
/// About thirty calls of the oracle.
const NEIGHBOUR_TICKS: u64 = 1_000_000;
/// A miss by more units in the last place than this is not down to the library.
const NEAR_MISS_ULPS: f64 = 64.0;

/// Turns an outcome under `libm` into one under the oracle, if there is one.
pub fn settle(attempt: &mut Attempt, outcome: Outcome) -> Outcome {
    let problem = attempt.machine.problem;
    if !attempt.machine.has_oracle() || !problem.traits.has(Traits::INEXACT) {
        return outcome;
    }
    let point = match outcome {
        Outcome::Solved(point) => match portable_solution(attempt, &point) {
            Some(solution) => return Outcome::Solved(solution),
            None => point,
        },
        Outcome::GaveUp(Some(nearest)) if is_near_miss(&mut attempt.machine, &nearest) => nearest,
        _ => return outcome,
    };
    attempt.machine.library = Library::Jvm;
    attempt.machine.load(&point);
    let budget = Work { evaluations: 2_000, ticks: at_effort(NEIGHBOUR_TICKS, attempt.effort.min(2)) };
    walk::search_neighbours(attempt, budget).map_or(Outcome::GaveUp(Some(point)), Outcome::Solved)
}

/// A solution that holds on the JVM, and also with `StrictMath` for `Math` if one is found.
fn portable_solution(attempt: &mut Attempt, first: &[u64]) -> Option<Vec<u64>> {
    let problem = attempt.machine.problem;
    let (mut point, mut unportable) = (first.to_vec(), None);
    for _ in 0..=ALTERNATIVES {
        let mut bounds = Bounds::new(problem);
        let is_robust = bounds.is_robust(problem, &point);
        attempt.machine.charge(bounds.ticks);
        if is_robust {
            return Some(point);
        }
        if holds(&mut attempt.machine, Library::Jvm, &point) {
            if !problem.traits.has(Traits::PLATFORM) || holds(&mut attempt.machine, Library::StrictJvm, &point) {
                return Some(point);
            }
            unportable.get_or_insert_with(|| point.clone());
        }
        attempt.machine.library = Library::Libm;
        attempt.machine.load(&point);
        point = another_solution(attempt).unwrap_or(point);
    }
    unportable
}

/// A solution where the inexact functions have other arguments than at the machine's point.
fn another_solution(attempt: &mut Attempt) -> Option<Vec<u64>> {
    let Attempt { machine, random, .. } = &mut *attempt;
    let (problem, mut moved) = (machine.problem, None);
    for slot in (0..problem.terms.len())
        .filter(|&slot| matches!(problem.terms[slot], Term::Apply(Op::Inexact(..), _)))
        .take(MOVED_CALLS)
    {
        let is_argument = problem.feeding([slot], |_| false);
        let positions = (0..problem.variables.len()).filter(|&position| is_argument[problem.variables[position].slot]);
        let Some(position) = positions.choose(random) else { continue };
        let Variable { num, range, .. } = problem.variables[position];
        let raw = if random.random_ratio(3, 4) {
            draw::nudged(random, num, machine.get(position))
        } else {
            draw::ordinary(random, num, range)
        };
        machine.set(position, range.clamp(num, raw));
        moved = Some(position);
    }
    // Left free, the search mostly just takes the move back. Held, it fails where the variable has no freedom.
    let pinned = moved.filter(|_| problem.variables.len() > 1 && random.random());
    walk::search_around(attempt, pinned, Work::of(ALTERNATIVE_EVALUATIONS, problem))
}

fn holds(machine: &mut Machine, library: Library, point: &[u64]) -> bool {
    machine.library = library;
    machine.load(point);
    machine.is_solved()
}

fn is_near_miss(machine: &mut Machine, point: &[u64]) -> bool {
    machine.load(point);
    machine.problem.goals.iter().enumerate().all(|(position, goal)| {
        let ulp = spacing(goal.comparison.num, machine.values[goal.left]).max(f64::EPSILON);
        machine.holds(position)
            || (goal.traits.has(Traits::INEXACT) && machine.residual(position).abs() <= NEAR_MISS_ULPS * ulp)
    })
}
