//! Conditions that real numbers can't satisfy, and doubles can.

use jvm_interp::{Bits, MathFn, Op, Prim};

use super::terms::{Inputs, Term};
use crate::expr::Constraint;
use crate::solve::{Answer, SolverOptions, new_solver};

type Formula = for<'a> fn([Term<'a>; 4]) -> Term<'a>;

fn sqrt(term: Term) -> Term {
    term.map(|_| Op::Sqrt)
}

/// Terms that are never negative in exact arithmetic.
const NEVER_NEGATIVE: [(&str, Formula); 9] = [
    ("the variance of two", |[a, b, ..]| (a * a + b * b) / 2.0 - (a + b) / 2.0 * ((a + b) / 2.0)),
    ("the variance of three", |[a, b, c, _]| (a * a + b * b + c * c) / 3.0 - (a + b + c) / 3.0 * ((a + b + c) / 3.0)),
    ("the variance of four", |[a, b, c, d]| a * a + b * b + c * c + d * d - (a + b + c + d) * (a + b + c + d) / 4.0),
    ("a square, multiplied out", |[a, b, ..]| a * a - a * b * 6.0 + b * b * 9.0),
    ("a parabola", |[x, ..]| x * x - x * 14.6 + 7.3 * 7.3),
    ("the law of cosines", |[a, b, angle, _]| a * a + b * b - a * b * 2.0 * angle.math(MathFn::Cos)),
    ("the inequality of the means", |[a, b, ..]| (a * a + b * b) / 2.0 - sqrt(a * a) * sqrt(b * b)),
    ("a Gram determinant", |[a, b, c, d]| (a * a + b * b) * (c * c + d * d) - (a * c + b * d) * (a * c + b * d)),
    ("the triangle inequality", |[a, b, c, d]| {
        sqrt(a * a + b * b) + sqrt(c * c + d * d) - sqrt((a + c) * (a + c) + (b + d) * (b + d))
    }),
];

/// Terms that are never greater than 1 in size, in exact arithmetic.
const COSINES: [(&str, Formula); 2] = [
    ("the angle between vectors", |[a, b, c, d]| (a * c + b * d) / (sqrt(a * a + b * b) * sqrt(c * c + d * d))),
    ("the angle on a sphere", |[a, b, c, d]| {
        let [sin, cos] = [MathFn::Sin, MathFn::Cos];
        a.math(sin) * b.math(sin) + a.math(cos) * b.math(cos) * (c - d).math(cos)
    }),
];

/// The formulas for which the two least efforts fail to satisfy `goal`, with all inputs between 1 and 1,000.
fn misses(formulas: &[(&str, Formula)], goal: impl Fn(Term) -> Constraint) -> Vec<String> {
    let mut misses = Vec::new();
    for (name, formula) in formulas {
        let inputs = Inputs::default();
        let constraints = [goal(formula(inputs.of(Prim::Double)))];
        inputs.domains.borrow_mut().iter_mut().for_each(|domain| domain.range = Some((1f64.raw(), 1000f64.raw())));
        let start = [2.0, 300.0, 45.0, 7.0].map(f64::raw);
        let is_missed = |&seed: &u64| {
            let mut solver = new_solver(&SolverOptions::default(), seed, None);
            !matches!(inputs.solve_with(&mut *solver, &constraints, &start, 1, &mut ()), Answer::Model(_))
        };
        let count = (0..20).filter(is_missed).count();
        misses.extend((count > 0).then(|| format!("{name}: {count} of 20")));
    }
    misses
}

#[test]
fn cancellation_takes_a_square_below_zero() {
    assert_eq!(misses(&NEVER_NEGATIVE, |term| term.lt(0.0)), [""; 0]);
}

#[test]
fn a_cosine_rounds_past_one() {
    assert_eq!(misses(&COSINES, |term| term.map(Op::Abs).gt(1.0)), [""; 0]);
}

#[test]
fn a_test_for_nan_leads_to_the_edge_of_a_domain() {
    let is_nan = |term: Term| term.ne(term);
    assert_eq!(misses(&NEVER_NEGATIVE, |term| is_nan(sqrt(term) * 2.0)), [""; 0]);
    assert_eq!(misses(&NEVER_NEGATIVE, |term| is_nan(term.math(MathFn::Log))), [""; 0]);
    assert_eq!(misses(&COSINES, |term| is_nan(term.math(MathFn::Acos))), [""; 0]);
}
