//! The behaviour that defines each baseline.

use jvm_interp::{Bits, MathFn, Prim};

use super::terms::{Inputs, values_of};
use crate::solve::{Answer, SolverKind, SolverOptions, new_solver};

fn has_given_up(answer: &Answer) -> bool {
    matches!(answer, Answer::GaveUp { .. })
}

#[test]
fn jcute_commits_blindly_where_the_walk_does_not() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Int);
    let from_two = |kind, constraints: &[_]| {
        let mut solver = new_solver(&SolverOptions { kind, ..SolverOptions::default() }, 1, None);
        inputs.solve_with(&mut *solver, constraints, &[2, 1], 0, &mut ())
    };
    let figure_1 = [x.eq(x * y), x.gt(2)];
    assert!(has_given_up(&from_two(SolverKind::Jcute, &figure_1)));
    assert!(matches!(from_two(SolverKind::Walk2014, &figure_1), Answer::Model(_)));
    assert_eq!(values_of::<i32, 2>(from_two(SolverKind::Jcute, &[(x * y).eq(14)])), [2, 7]);
}

#[test]
fn mixed_evaluates_functions_forwards_only() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Double);
    let [a, b]: [f64; 2] = values_of(inputs.solve(SolverKind::Mixed, &[x.gt(500.0), y.eq(x.math(MathFn::Sin))], 0));
    assert!(a > 500.0 && b == libm::sin(a));
    assert!(has_given_up(&inputs.solve(SolverKind::Mixed, &[x.math(MathFn::Sin).eq(0.25)], 0)));
}

#[test]
fn z3_solves_products_but_keeps_the_values_of_natives() {
    let inputs = Inputs::default();
    let ([i, j], [x, y]) = (inputs.of(Prim::Byte), inputs.of(Prim::Double));
    let [a, b]: [i32; 2] = values_of(inputs.solve(SolverKind::Z3, &[(i * j).eq(391), i.gt(1), j.gt(i)], 0));
    assert_eq!([a, b], [17, 23]);
    assert_eq!(inputs.solve(SolverKind::Z3, &[(i * i).eq(2)], 0), Answer::Infeasible);
    assert_eq!(inputs.solve(SolverKind::Z3, &[y.eq(x.math(MathFn::Cos))], 0), Answer::Model(vec![0, 0, 0, 1f64.raw()]));
    let needs_search = [x.math(MathFn::Sin).gt(0.5)];
    assert!(has_given_up(&inputs.solve(SolverKind::Z3, &needs_search, 0)));
    assert!(matches!(inputs.solve(SolverKind::Z3ThenWalk2014, &needs_search, 0), Answer::Model(_)));
}

#[test]
fn coral_searches_within_intervals() {
    for kind in [SolverKind::Coral, SolverKind::CoralThenWalk2014] {
        let inputs = Inputs::default();
        let [x, y] = inputs.of(Prim::Double);
        let constraints = [(x - 1e6).math(MathFn::Asin).gt(1.0), (x.math(MathFn::Sin) * y).eq(3.0)];
        let [x, y]: [f64; 2] = values_of(inputs.solve(kind, &constraints, 1));
        assert!(libm::asin(x - 1e6) > 1.0 && libm::sin(x) * y == 3.0);
    }
}
