//! Abstract numbers against `apply`, on random sets of concrete ones.

use jvm_interp::{Comparison, Num, Op, Prim, Relation, apply};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::proof::number::Number;

const TRIALS: usize = 30_000;

/// A few integers that tend to share bits, and the least abstract number that has them all.
fn integers(random: &mut Random, num: Num) -> (Vec<u64>, Number) {
    let bits = |random: &mut Random| random.random::<i64>() >> random.random_range(0..64);
    let base = [bits(random), bits(random), 0, i64::MIN, i32::MAX.into()].choose(random).copied().unwrap();
    let varying = (bits(random) & bits(random)) << random.random_range(0..6);
    let member = |_| apply(Op::Convert(Num::Long, num.prim()), [(base ^ (varying & random.random::<i64>())) as u64; 3]);
    let members: Vec<u64> = (0..3).map(member).collect();
    let number = members.iter().map(|&raw| Number::constant(num, raw)).reduce(Number::join).unwrap();
    (members, number)
}

fn has(number: Number, raw: u64) -> bool {
    number.meet(Number::constant(number.num, raw)).is_some()
}

#[test]
fn an_operator_keeps_every_result() {
    use Op::*;
    let mut random = Random::seed_from_u64(1);
    for _ in 0..TRIALS {
        let num = *[Num::Int, Num::Long].choose(&mut random).unwrap();
        let plain =
            [Add, Sub, Mul, Div, Rem, Neg, Shl, Shr, Ushr, And, Or, Xor, Abs, Min, Max, CompareNanLess, BitCount];
        let ops: Vec<Op> = plain.map(|op| op(num)).into_iter().chain(Prim::ALL.map(|to| Convert(num, to))).collect();
        let op = *ops.choose(&mut random).unwrap();
        let [(firsts, a), (seconds, b)] = [0, 1].map(|position| integers(&mut random, op.operand(position)));
        let result = Number::apply(op, [a, b, a], false);
        for (&first, &second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
            let throws = matches!(op, Div(_) | Rem(_)) && second == 0;
            assert!(
                throws || has(result, apply(op, [first, second, 0])),
                "{op:?} of {first:#x} in {a:?}, {second:#x} in {b:?}"
            );
        }
    }
}

#[test]
fn a_comparison_keeps_every_pair_that_satisfies_it_and_widening_loses_nothing() {
    use Relation::*;
    let mut random = Random::seed_from_u64(2);
    for _ in 0..TRIALS {
        let num = *[Num::Int, Num::Long].choose(&mut random).unwrap();
        let comparison = Comparison::new(num, *[Eq, Ne, Lt, Le, Gt, Ge].choose(&mut random).unwrap());
        let [(firsts, a), (seconds, b)] = [(); 2].map(|()| integers(&mut random, num));
        let (narrowed, widened) = (Number::satisfying(comparison, [a, b], false), a.widen(a.join(b), &[-1, 0, 100]));
        for (&first, &second) in firsts.iter().zip(&seconds) {
            let is_kept = narrowed.is_some_and(|[a, b]| has(a, first) && has(b, second));
            assert!(is_kept || !comparison.holds(first, second), "{comparison:?} of {a:?} and {b:?}");
            assert!(has(widened, first) && has(widened, second), "{a:?} widened by {b:?}");
        }
    }
}
