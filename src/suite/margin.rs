//! Moves inputs away from where the last bits of `Math` decide their path, if the path allows that.

use jvm_interp::{Bits, Comparison, Num, Op, Relation};

use super::SuiteContext;
use crate::expr::{Arena, Constraint};
use crate::runner::OpaqueCalls;
use crate::search::{KeptRun, SearchResult, Subject};
use crate::solve::{Answer, Query, SolverOptions, new_solver};

/// By how much each comparison of inexact results should hold, the widest first.
const MARGINS: [f64; 3] = [1e-3, 1e-6, 1e-11];

/// The constraint with room to spare, or `None` for an exact equality, which has none.
fn with_margin(arena: &mut Arena, constraint: Constraint, margin: f64) -> Option<Constraint> {
    let Constraint { comparison, left, right } = constraint;
    if comparison.num != Num::Double || !(arena.is_inexact(left) || arena.is_inexact(right)) {
        return Some(constraint);
    }
    let (larger, smaller) = match comparison.relation {
        Relation::Gt | Relation::Ge => (left, right),
        Relation::Lt | Relation::Le => (right, left),
        Relation::Ne => return Some(constraint),
        Relation::Eq => return None,
    };
    let (margin, comparison) =
        (arena.constant(Num::Double, margin.raw()), Comparison { relation: Relation::Gt, ..comparison });
    Some(Constraint { comparison, left: larger, right: arena.apply(Op::Add(Num::Double), &[smaller, margin]) })
}

/// Inputs that take the same path as a run that the search has kept, with a margin.
pub fn solve_with_margin(
    context: SuiteContext,
    subject: &Subject,
    found: &SearchResult,
    run: &KeptRun,
) -> Option<Vec<u64>> {
    let mut path = run.condition.clone()?;
    let mut arena = found.arena.extract(path.iter_mut());
    let mut opaque = OpaqueCalls::new(context.run, context.checks);
    for margin in MARGINS {
        let constraints = path.iter().map(|&constraint| with_margin(&mut arena, constraint, margin));
        let constraints: Vec<Constraint> = constraints.collect::<Option<_>>()?;
        let (domains, start) = (&subject.space.domains(&run.values), &subject.padded(&run.values));
        let query = Query { arena: &arena, domains, constraints: &constraints, start, effort: 2 };
        if let Answer::Model(values) = new_solver(&SolverOptions::default(), 0, None).solve(&query, &mut opaque) {
            return Some(values);
        }
    }
    None
}
