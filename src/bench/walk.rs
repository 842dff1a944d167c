//! The walk's evaluation of conditions, beside the same conditions in scalar Rust.
//!
//! As in the walk's scans, one variable takes a batch of values, and the point then moves to one of them. Both sides
//! count the constraints that each value violates.

use std::hint::black_box;
use std::time::Instant;

use jvm_interp::{Bits, Comparison, MathClass, MathFn, Num, Op, Prim, Relation};

use super::Pair;
use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::{Batch, Compiler, Domain, Lanes, Machine};

const VARIABLES: usize = 3;

type Point = [f64; VARIABLES];

/// How the tape gets the values of a batch.
#[derive(Clone, Copy)]
enum Pace {
    Batched,
    OneByOne,
}

/// One round on two inequalities with 12 sums, differences and products.
pub fn polynomial() -> Pair {
    polynomial_round(Pace::Batched, 400_000)
}

/// The same with one point at a time, as the walk's descents take them.
pub fn polynomial_one_by_one() -> Pair {
    polynomial_round(Pace::OneByOne, 40_000)
}

fn polynomial_round(pace: Pace, batches: usize) -> Pair {
    let (mut arena, [x, y, z]) = variables();
    let [three, seven, limit] = [3.0, 7.0, 1.5].map(|value: f64| arena.constant(Num::Double, value.raw()));
    let mut apply = |op: fn(Num) -> Op, first, rest: &[ExprId]| {
        rest.iter().fold(first, |result, &next| arena.apply(op(Num::Double), &[result, next]))
    };
    let [xxy, z3, yyz] = [apply(Op::Mul, x, &[x, y]), apply(Op::Mul, z, &[three]), apply(Op::Mul, y, &[y, z])];
    let [head, difference, sum] = [apply(Op::Sub, xxy, &[z3]), apply(Op::Sub, x, &[y]), apply(Op::Add, x, &[z])];
    let constraints = [
        compare(apply(Op::Add, head, &[yyz]), Relation::Gt, limit),
        compare(apply(Op::Mul, difference, &[sum, z]), Relation::Lt, apply(Op::Mul, x, &[seven])),
    ];
    round(&arena, &constraints, pace, batches, |[x, y, z]| {
        [x * x * y - z * 3.0 + y * y * z > 1.5, (x - y) * (x + z) * z < x * 7.0]
    })
}

/// One round on two inequalities with two sines, a cosine and a tangent.
pub fn trigonometric() -> Pair {
    let (mut arena, [x, y, z]) = variables();
    let (product, sum) = (arena.apply(Op::Mul(Num::Double), &[z, x]), arena.apply(Op::Add(Num::Double), &[y, z]));
    let [sin_x, cos_y, tangent, sine] =
        [(MathFn::Sin, x), (MathFn::Cos, y), (MathFn::Tan, product), (MathFn::Sin, sum)]
            .map(|(function, angle)| arena.apply(Op::Inexact(MathClass::Math, function), &[angle]));
    let constraints = [
        compare(arena.apply(Op::Mul(Num::Double), &[sin_x, cos_y]), Relation::Gt, tangent),
        compare(sine, Relation::Lt, arena.constant(Num::Double, 0.5f64.raw())),
    ];
    round(&arena, &constraints, Pace::Batched, 20_000, |[x, y, z]| {
        [libm::sin(x) * libm::cos(y) > libm::tan(z * x), libm::sin(y + z) < 0.5]
    })
}

fn variables() -> (Arena, [ExprId; VARIABLES]) {
    let mut arena = Arena::default();
    let variables = std::array::from_fn(|index| arena.variable(index as u32, Prim::Double));
    (arena, variables)
}

fn compare(left: ExprId, relation: Relation, right: ExprId) -> Constraint {
    Constraint { comparison: Comparison::new(Num::Double, relation), left, right }
}

fn round(
    arena: &Arena,
    constraints: &[Constraint],
    pace: Pace,
    batches: usize,
    holds: impl Fn(Point) -> [bool; 2],
) -> Pair {
    let domains = [Domain { prim: Prim::Double, range: None }; VARIABLES];
    let problem = Compiler::default().compile(arena, &domains, constraints);
    let scattered = |count: usize| ((count * 619 % 1_000) as f64 / 100.0 - 5.0).raw();
    let values: Vec<Lanes> = (0..16).map(|batch| std::array::from_fn(|lane| scattered(batch + 16 * lane))).collect();
    let moves = || (0..VARIABLES).cycle().zip(values.iter().cycle()).take(batches);

    let mut functions = ();
    let mut machine = Machine::new(&problem, &[0; VARIABLES], &mut functions, None);
    let mut batch = Batch::new(&machine).expect("a short condition without calls");
    let (start, mut our_misses) = (Instant::now(), 0);
    for (variable, values) in moves() {
        our_misses += match pace {
            Pace::Batched => tape_batch(&mut machine, &mut batch, variable, values),
            Pace::OneByOne => values.iter().map(|&raw| tape_point(&mut machine, variable, raw)).sum(),
        };
    }
    let ours = start.elapsed();

    let (start, mut their_misses, mut point) = (Instant::now(), 0, [0.0; VARIABLES]);
    for (variable, values) in moves() {
        their_misses += match problem.variables[variable].index {
            0 => scalar_batch::<0>(&mut point, values, &holds),
            1 => scalar_batch::<1>(&mut point, values, &holds),
            _ => scalar_batch::<2>(&mut point, values, &holds),
        };
    }
    let theirs = start.elapsed();

    assert_eq!(our_misses, their_misses, "the tape and the Rust code disagree");
    Pair { ours, theirs }
}

fn tape_batch(machine: &mut Machine, batch: &mut Batch, variable: usize, values: &Lanes) -> u64 {
    let problem = machine.problem;
    batch.evaluate(machine, variable, values);
    let unmoved = (0..problem.goals.len()).filter(|&goal| !problem.involves(goal, variable) && !machine.holds(goal));
    let misses = batch.misses().iter().sum::<u64>() + (unmoved.count() * values.len()) as u64;
    machine.set(variable, values[values.len() - 1]);
    misses
}

fn tape_point(machine: &mut Machine, variable: usize, raw: u64) -> u64 {
    machine.set(variable, raw);
    (0..machine.problem.goals.len()).filter(|&goal| !machine.holds(goal)).count() as u64
}

/// The compiler knows which variable moves, so it too may leave the other terms out of the loop.
fn scalar_batch<const MOVED: usize>(point: &mut Point, values: &Lanes, holds: impl Fn(Point) -> [bool; 2]) -> u64 {
    let (mut at, mut misses) = (*point, 0);
    for &raw in values {
        // This only keeps the loop scalar.
        at[MOVED] = f64::from_raw(black_box(raw));
        misses += holds(at).map(|holds| u64::from(!holds)).iter().sum::<u64>();
    }
    *point = at;
    misses
}
