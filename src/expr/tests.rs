use jvm_interp::{Bits, MathFn, Relation};

use super::*;

fn shown(arena: &Arena, comparison: Comparison, left: ExprId, right: ExprId, max_length: usize) -> String {
    arena.show(&Constraint { comparison, left, right }, &["x".into(), "y".into()], max_length)
}

#[test]
fn a_loop_counter_stays_shallow() {
    let mut arena = Arena::default();
    let (x, one) = (arena.variable(0, Prim::Int), arena.constant(Num::Int, 1));
    let counter = (0..1000).fold(x, |counter, _| arena.apply(Op::Sub(Num::Int), &[counter, one]));
    assert_eq!(shown(&arena, Comparison::new(Num::Int, Relation::Gt), counter, one, 80), "x - 1000 > 1");
    assert_eq!((0..1000).fold(counter, |counter, _| arena.apply(Op::Add(Num::Int), &[counter, one])), x);
}

#[test]
fn inexact_functions_and_unknowns_are_not_folded_away() {
    let mut arena = Arena::default();
    let two = arena.constant(Num::Double, 2.0f64.raw());
    let sine = arena.apply(Op::Inexact(MathClass::Math, MathFn::Sin), &[two]);
    assert!(arena.is_constant(sine) && arena.is_inexact(sine));
    let time = arena.unknown(Num::Long);
    let elapsed = arena.apply(Op::Sub(Num::Long), &[time, time]);
    assert!(arena.is_unknown(elapsed) && !arena.is_constant(elapsed));
}

#[test]
fn parentheses_stand_only_where_java_needs_them() {
    let mut arena = Arena::default();
    let (x, y) = (arena.variable(0, Prim::Double), arena.variable(1, Prim::Double));
    let difference = arena.apply(Op::Sub(Num::Double), &[x, y]);
    let product = arena.apply(Op::Mul(Num::Double), &[difference, x]);
    let left = arena.apply(Op::Sub(Num::Double), &[product, difference]);
    let not_less = Comparison::new(Num::Double, Relation::Lt).negated();
    assert_eq!(shown(&arena, not_less, left, difference, 80), "!((x - y) * x - (x - y) < x - y)");

    let bits = arena.apply(Op::ToRawBits(Num::Double), &[x]);
    let mask = arena.constant(Num::Long, 0xff000);
    let masked = arena.apply(Op::And(Num::Long), &[bits, mask]);
    let equal = Comparison::new(Num::Long, Relation::Eq);
    assert_eq!(shown(&arena, equal, masked, mask, 80), "(Double.doubleToRawLongBits(x) & 0xff000L) == 0xff000L");
}

#[test]
fn a_deep_expression_is_cut() {
    let mut arena = Arena::default();
    let x = arena.variable(0, Prim::Double);
    let sum = (0..200_000).fold(x, |sum, _| arena.apply(Op::Add(Num::Double), &[sum, sum]));
    assert_eq!(arena.depth(sum), 200_000);
    assert_eq!(shown(&arena, Comparison::new(Num::Double, Relation::Eq), sum, x, 12), "x + x + (x …");
}

#[test]
fn equal_nodes_share_one_id_however_many_users_their_operands_have() {
    use rand::{RngExt, SeedableRng};

    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut arena, mut ids) = (Arena::default(), std::collections::HashMap::new());
    let mut exprs: Vec<ExprId> = (0..3).map(|index| arena.variable(index, Prim::Double)).collect();
    for step in 0..20_000 {
        let op = [Op::Add, Op::Mul, Op::Neg, Op::Fma][random.random_range(0..4u8) as usize](Num::Double);
        let reach = exprs.len().min(if step % 2 == 0 { 6 } else { 300 }) as u32;
        let operands: Vec<ExprId> = (0..op.arity()).map(|_| exprs[random.random_range(0..reach) as usize]).collect();
        let id = arena.apply(op, &operands);
        assert_eq!(*ids.entry(*arena.node(id)).or_insert(id), id);
        exprs.push(id);
    }
    assert!((2_000..15_000).contains(&arena.len()), "some nodes are new, and some come again");
}
