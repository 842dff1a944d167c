//! Settling last bits on a JVM whose functions differ from `libm`'s.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jvm_interp::{MathClass, MathFn, MathOracle, Op, Prim};

use super::terms::{Inputs, values_of};
use crate::expr::Constraint;
use crate::solve::{SolverOptions, new_solver};

/// Its `Math` is one unit in the last place above `libm` for a third of the arguments. Its `StrictMath` is `libm`.
#[derive(Default)]
struct Skewed {
    calls: AtomicU32,
}

fn skewed(function: MathFn, x: f64) -> f64 {
    let value = function.approximate(x, x);
    if x.to_bits().is_multiple_of(3) { value.next_up() } else { value }
}

impl MathOracle for Skewed {
    fn evaluate(&self, class: MathClass, function: MathFn, a: f64, b: f64) -> f64 {
        self.calls.fetch_add(1, Ordering::Relaxed);
        if class == MathClass::Math { skewed(function, a) } else { function.approximate(a, b) }
    }
}

fn settled(inputs: &Inputs, constraint: Constraint, seed: u64) -> ([f64; 2], u32) {
    let oracle = Arc::new(Skewed::default());
    let mut solver = new_solver(&SolverOptions::default(), seed, Some(oracle.clone()));
    (
        values_of(inputs.solve_with(&mut *solver, &[constraint], &[0, 0], 0, &mut ())),
        oracle.calls.load(Ordering::Relaxed),
    )
}

#[test]
fn a_model_holds_under_both_libraries_where_one_can() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Double);
    for seed in 0..30 {
        let ([x, y], _) = settled(&inputs, (x.math(MathFn::Exp) * y).eq(7.3), seed);
        assert_eq!([skewed(MathFn::Exp, x) * y, libm::exp(x) * y], [7.3; 2]);
    }
}

#[test]
fn a_root_that_only_the_jvm_has_is_found() {
    let inputs = Inputs::default();
    let [x, _] = inputs.of(Prim::Double);
    let root =
        std::iter::successors(Some(100.3f64), |x| Some(x.next_up())).find(|x| x.to_bits().is_multiple_of(3)).unwrap();
    assert_eq!(settled(&inputs, x.math(MathFn::Exp).eq(skewed(MathFn::Exp, root)), 1).0[0], root);
}

#[test]
fn a_model_with_room_to_spare_needs_no_jvm() {
    let inputs = Inputs::default();
    // On whole numbers, no solution is at the very edge.
    let [x, y] = inputs.of(Prim::Double).map(|input| input.map(|_| Op::Floor));
    for seed in 0..10 {
        let ([x, y], calls) = settled(&inputs, (x.math(MathFn::Sin) * y).gt(4.0), seed);
        assert!(skewed(MathFn::Sin, x.floor()) * y.floor() > 4.0);
        assert_eq!(calls, 0);
    }
}
