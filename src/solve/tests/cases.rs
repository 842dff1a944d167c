//! Conditions of the kinds that programs have.

use jvm_interp::{Bits, MathFn, Op, Prim};

use super::terms::{Inputs, Term, values_of};
use crate::solve::{Answer, Event, Functions, Query, SolverKind, SolverOptions, StepKind, new_solver, simplify};

const WALKS: [SolverKind; 2] = [SolverKind::Walk, SolverKind::Walk2014];

#[test]
fn both_methods_of_the_papers_figure_1_are_solved() {
    for kind in WALKS {
        let inputs = Inputs::default();
        let [x, y] = inputs.of(Prim::Int);
        let [x, y]: [i32; 2] = values_of(inputs.solve(kind, &[x.eq(x * y), x.gt(2)], 0));
        assert!(x == x.wrapping_mul(y) && x > 2);

        let inputs = Inputs::default();
        let [u] = inputs.of(Prim::Double);
        let [u]: [f64; 1] = values_of(inputs.solve(kind, &[(u.map(Op::ToRawBits) & 0xff000i64).gt(0i64)], 0));
        assert!(u.to_bits() & 0xff000 > 0);
    }
}

#[test]
fn every_type_reaches_the_ends_of_its_range_and_no_further() {
    for (kind, prim) in WALKS.into_iter().flat_map(|kind| Prim::ALL.map(|prim| (kind, prim))) {
        let inputs = Inputs::default();
        let [x] = inputs.of(prim);
        if let Some((least, greatest)) = prim.integer_range() {
            let x = x.cast(Prim::Long);
            assert_eq!(values_of::<i64, 1>(inputs.solve(kind, &[x.le(least)], 0)), [least]);
            assert_eq!(values_of::<i64, 1>(inputs.solve(kind, &[x.ge(greatest)], 0)), [greatest]);
            assert_eq!(inputs.solve(kind, &[x.gt(greatest)], 0), Answer::Infeasible);
        } else {
            let x = x.cast(Prim::Double);
            for constraint in [x.gt(f64::MAX), x.ne(x)] {
                assert!(matches!(inputs.solve(kind, &[constraint], 0), Answer::Model(_)), "{kind:?} {prim:?}");
            }
        }
    }
}

#[test]
fn overflow_and_rounding_make_the_impossible_feasible() {
    for kind in WALKS {
        let inputs = Inputs::default();
        let ([x], [y]) = (inputs.of(Prim::Int), inputs.of(Prim::Float));
        assert_eq!(values_of::<i32, 1>(inputs.solve(kind, &[(x + 1).lt(x)], 0)), [i32::MAX]);
        let [_, y]: [f32; 2] = values_of(inputs.solve(kind, &[(y + 1f32).eq(y), y.gt(0f32), y.lt(1e9f32)], 0));
        assert!(y + 1.0 == y && y < 1e9);
    }
}

#[test]
fn a_linear_equality_is_kept_while_walking() {
    for kind in WALKS {
        let inputs = Inputs::default();
        let [x, y] = inputs.of(Prim::Double);
        let [x, y]: [f64; 2] = values_of(inputs.solve(kind, &[(x + y * 2.0).eq(100.0), (x * y).gt(1240.0)], 1));
        assert!(x + y * 2.0 == 100.0 && x * y > 1240.0);
    }
}

#[test]
fn the_words_of_a_double_are_reached_through_masks_and_shifts() {
    let inputs = Inputs::default();
    let [x] = inputs.of(Prim::Double);
    let (high, low) = ((x.map(Op::ToRawBits) >> 32).cast(Prim::Int), x.map(Op::ToRawBits).cast(Prim::Int));
    let size = high & 0x7fff_ffff;
    let [root]: [f64; 1] = inputs.model(&[size.eq(0x3ff9_21fb), low.eq(0x5444_2d18), high.lt(0)], 0);
    assert_eq!(root, -std::f64::consts::FRAC_PI_2);
    let [tiny]: [f64; 1] = inputs.model(&[size.lt(0x0010_0000), (size | low).ne(0)], 0);
    assert!(tiny.is_subnormal());
    let [nan]: [f64; 1] = inputs.model(&[size.ge(0x7ff0_0000), ((size - 0x7ff0_0000) | low).ne(0)], 0);
    assert!(nan.is_nan());
    assert_eq!(inputs.solve(SolverKind::Walk, &[size.lt(0x3e40_0000), x.cast(Prim::Int).ne(0)], 0), Answer::Infeasible);
}

#[test]
fn a_nan_is_known_by_its_bits() {
    let inputs = Inputs::default();
    let [x] = inputs.of(Prim::Double);
    let [once, twice] = [x, x + x].map(|value| value.map(Op::ToRawBits) & i64::MAX);
    assert_eq!(
        inputs.solve(SolverKind::Walk, &[once.lt(1i64 << 62), once.ne(0i64), twice.eq(0i64)], 0),
        Answer::Infeasible
    );
    assert_eq!(inputs.solve(SolverKind::Walk, &[once.lt(1i64 << 62), twice.gt(0x7ffi64 << 52)], 0), Answer::Infeasible);
    let [nan]: [f64; 1] = inputs.model(&[x.map(Op::ToRawBits).lt(0i64), once.eq((0x7ffi64 << 52) + 5)], 0);
    assert_eq!(nan.to_bits(), 0xfff0_0000_0000_0005);
}

#[test]
fn hashes_collide() {
    let inputs = Inputs::default();
    let [a, b] = inputs.of(Prim::Long);
    let hash = |long| -> Term { ((long ^ Term::with(long, Op::Ushr, 32)).cast(Prim::Int) + 527) * 31 + 12_345 };
    let [a, b]: [i64; 2] = inputs.model(&[a.ne(b), hash(a).eq(hash(b)), hash(a).eq(0x5eed_f00d)], 0);
    let fold = |long: i64| (long ^ (long as u64 >> 32) as i64) as i32;
    assert!(a != b && fold(a) == fold(b));
}

#[test]
fn a_table_is_read_backwards() {
    let inputs = Inputs::default();
    let [index] = inputs.of(Prim::Int);
    let entry = index.select_from(&[400, 500, 640, 740]);
    assert_eq!(inputs.model::<i32, 1>(&[index.ge(0), index.lt(4), entry.eq(640)], 0), [2]);
    assert_eq!(inputs.solve(SolverKind::Walk, &[index.lt(3), entry.gt(640)], 0), Answer::Infeasible);
}

#[test]
fn exact_equalities_hold_together() {
    let inputs = Inputs::default();
    let [x, y, z] = inputs.of(Prim::Double);
    let constraints = [(x * y + z).eq(7.25), (x.math(MathFn::Exp) - y * z).eq(1.5), x.math(MathFn::Sin).gt(z * z)];
    let [x, y, z]: [f64; 3] = inputs.model(&constraints, 1);
    assert!(x * y + z == 7.25 && libm::exp(x) - y * z == 1.5 && libm::sin(x) > z * z);
}

#[test]
fn a_long_loop_ends_where_it_is_told_to() {
    let inputs = Inputs::default();
    let [x] = inputs.of(Prim::Double);
    let values: Vec<Term> = std::iter::successors(Some(x), |&value| Some(value * 0.99 - 0.001)).take(600).collect();
    let mut constraints: Vec<_> = values.iter().map(|value| value.gt(1.0)).collect();
    constraints[599] = constraints[599].negated();
    let [x]: [f64; 1] = inputs.model(&constraints, 0);
    assert_eq!(
        std::iter::successors(Some(x), |value| Some(value * 0.99 - 0.001)).position(|value| value <= 1.0),
        Some(599)
    );
}

#[test]
fn contradictions_are_proved() {
    let inputs = Inputs::default();
    let ([a, b, c], [i, j]) = (inputs.of(Prim::Double), inputs.of(Prim::Int));
    let at_once = [
        vec![a.lt(b), b.le(c), a.lt(c).negated()],
        vec![(a - b).gt(0.0), a.lt(b)],
        vec![a.eq(b), b.eq(c), a.ne(c)],
        vec![(a * a + b * b).map(|_| Op::Sqrt).lt(0.0)],
        vec![(a.math(MathFn::Sin) + b.math(MathFn::Cos)).gt(2.5)],
        vec![a.gt(0.0), a.lt(3.0), (a * a - a * 2.0).lt(-1.5)],
        vec![(i - 5).gt(0), (i - 3).le(0), i.ge(0)],
        vec![(i % 10).gt(9)],
        vec![i.eq(j), ((i ^ 77) * i).ne((j ^ 77) * j)],
    ];
    for constraints in at_once {
        assert_eq!(inputs.solve(SolverKind::Walk, &constraints, 0), Answer::Infeasible, "{constraints:?}");
    }
    assert_eq!(inputs.solve(SolverKind::Walk, &[(i * 2 + j * 4).eq(7)], 1), Answer::Infeasible);
}

#[test]
fn domains_bound_models_and_proofs() {
    let inputs = Inputs::default();
    let [x] = inputs.of(Prim::Double);
    inputs.domains.borrow_mut()[0].range = Some(((-9f64).raw(), (-1f64).raw()));
    assert_eq!(inputs.model::<f64, 1>(&[(x * x).eq(16.0)], 0), [-4.0]);
    for constraint in [(x * x).gt(81.0), x.ne(x)] {
        assert_eq!(inputs.solve(SolverKind::Walk, &[constraint], 0), Answer::Infeasible);
    }
}

#[test]
fn variables_outside_the_slice_keep_their_values() {
    let inputs = Inputs::default();
    let [x, y, _] = inputs.of(Prim::Int);
    let mut solver = new_solver(&SolverOptions::default(), 1, None);
    let answer = inputs.solve_with(&mut *solver, &[x.gt(5), (y * 3).eq(12)], &[77, 0, 99], 0, &mut ());
    assert_eq!(values_of::<i32, 3>(answer), [77, 4, 99]);
}

/// `x³ + y`, which throws for a negative `y`.
struct Cubic;

impl Functions for Cubic {
    fn call(&mut self, _: u32, arguments: &[u64]) -> Option<u64> {
        let [x, y] = [arguments[0], arguments[1]].map(f64::from_raw);
        (y >= 0.0).then(|| (x * x * x + y).raw())
    }
}

#[test]
fn an_opaque_call_is_solved_without_making_it_throw() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Double);
    let mut solver = new_solver(&SolverOptions::default(), 1, None);
    let answer =
        inputs.solve_with(&mut *solver, &[x.call(y).eq(-1234.5), y.ne(0.0)], &[0, (-1f64).raw()], 1, &mut Cubic);
    let [x, y]: [f64; 2] = values_of(answer);
    assert!(y > 0.0 && x * x * x + y == -1234.5);
}

#[test]
fn an_observer_sees_the_split_the_steps_and_the_tabu_marks() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Int);
    let constraints = [x.gt(2), (x * x + y * y).eq(-1)];
    let (arena, domains) = (&*inputs.arena.borrow(), &*inputs.domains.borrow());
    let query = Query { arena, domains, constraints: &constraints, start: &[0, 0], effort: 0 };
    let mut events = Vec::new();
    let options = SolverOptions { kind: SolverKind::Walk2014, ..SolverOptions::default() };
    new_solver(&options, 1, None).explain(&query, &mut (), &mut |event| events.push(event));
    assert_eq!(events[0], Event::Slice { linear: vec![constraints[0]], non_linear: vec![constraints[1]] });
    assert!(
        matches!(&events[1], Event::Step { kind: StepKind::Start, values, .. } if values.iter().any(|&(index, raw)| index == 0 && raw > 2))
    );
    assert!(events.iter().any(|event| matches!(event, Event::Tabu { steps: 3, .. })));
}

#[test]
fn simplified_values_are_short_distinct_and_still_satisfy() {
    let inputs = Inputs::default();
    let [a, b, c, d, e, f, _] = inputs.of(Prim::Double);
    let constraints = [a.gt(b), c.gt(1234.5678), c.lt(1236.0), d.ne(d), e.eq(f)];
    let values =
        [3.0000000000417e200, f64::NEG_INFINITY, 1235.61234, f64::NAN, 0.123456, 0.123456, f64::NAN].map(Bits::raw);
    let (arena, domains) = (&*inputs.arena.borrow(), &*inputs.domains.borrow());
    let simple = simplify(arena, domains, &constraints, &values, &[0, 1, 2, 3, 4, 5, 6], &mut ());
    let simple: Vec<f64> = simple.into_iter().map(f64::from_raw).collect();
    assert_eq!(format!("{simple:?}"), "[2.0, 1.5, 1235.0, NaN, 5.0, 5.0, 3.0]");
}

#[test]
fn variables_that_an_equality_ties_are_simplified_together() {
    let inputs = Inputs::default();
    let [a, b, c, fixed] = inputs.of(Prim::Int);
    let constraints = [(a * b).eq(c + fixed), a.gt(b)];
    let values = [48_271, -16_807, 48_271 * -16_807 - 1_000, 1_000].map(i32::raw);
    let simple = simplify(&inputs.arena.borrow(), &inputs.domains.borrow(), &constraints, &values, &[0, 1, 2], &mut ());
    let [a, b, c, fixed]: [i32; 4] = values_of(Answer::Model(simple));
    assert!(a * b == c + fixed && a > b && fixed == 1_000 && a.abs() < 1_000 && b.abs() < 100, "{a} {b} {c}");
}
