//! Random values for restarts and small random moves.

use jvm_interp::Num;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::solve::engine::Random;
use crate::solve::interval::Range;
use crate::solve::machine::Machine;
use crate::solve::number::{from_rank, limits, nearest, power_of_two, real, shifted, stepped, width, wrap};
use crate::solve::problem::Term;

/// A number between `2^low` and `2^high`, with every magnitude as likely as any other.
pub fn magnitude(random: &mut Random, low: i32, high: i32) -> f64 {
    power_of_two(random.random_range(low..high)) * random.random_range(1.0..2.0)
}

pub fn signed(random: &mut Random, value: f64) -> f64 {
    if random.random() { value } else { -value }
}

/// The values at which operators change their behaviour.
pub fn special_values(num: Num) -> [u64; 12] {
    let (least, greatest) = limits(num);
    let of = |value| nearest(num, value);
    let [least, nearly_least, nearly_greatest, greatest] =
        [least, least + 1, greatest - 1, greatest].map(|rank| from_rank(num, rank));
    [
        of(0.0),
        of(1.0),
        of(-1.0),
        of(2.0),
        of(-0.0),
        greatest,
        least,
        nearly_greatest,
        nearly_least,
        from_rank(num, 1),
        from_rank(num, -2),
        of(f64::NAN),
    ]
}

/// Any value of the range: evenly among its values, or along its length if that is moderate.
pub fn within(random: &mut Random, num: Num, range: Range) -> u64 {
    if !range.has_numbers() {
        return nearest(num, f64::NAN);
    }
    let [low, high] = range.reals(num);
    if num.is_floating() && (high - low).is_finite() && random.random_ratio(if high - low < 1e12 { 7 } else { 2 }, 8) {
        return range.clamp(num, nearest(num, low + (high - low) * random.random::<f64>()));
    }
    from_rank(num, random.random_range(range.low..=range.high))
}

/// A value of a size that programs commonly meet, or as near to that as the range allows.
pub fn ordinary(random: &mut Random, num: Num, range: Range) -> u64 {
    let (least, most) = match (num.is_floating(), random.random_range(0..4)) {
        (true, 0) => (-2, 3),
        (true, _) => (-8, 11),
        (false, 0) => (-1, 4),
        (false, _) => (-1, 18),
    };
    let size = magnitude(random, least, most);
    let value = signed(random, size);
    let [low, high] = range.reals(num);
    let candidates = [value, -value, if low.abs() < high.abs() { low + size } else { high - size }];
    let mut candidates = candidates.into_iter().map(|value| nearest(num, value));
    candidates.find(|&raw| range.with_nan(false).contains(num, raw)).unwrap_or_else(|| within(random, num, range))
}

/// A small integer, a special value, one of the condition's constants, another variable's value, or anything.
pub fn unusual(random: &mut Random, num: Num, range: Range, machine: &Machine) -> u64 {
    let problem = machine.problem;
    let copied = |slot: usize| match problem.nums[slot] {
        from if from == num => machine.values[slot],
        from => nearest(num, real(from, machine.values[slot])),
    };
    let raw = match random.random_range(0..8) {
        0 | 1 => nearest(num, random.random_range(-4..=10).into()),
        2 => special_values(num).choose(random).copied().unwrap_or(0),
        3 => {
            let mut slots = (0..8).map(|_| random.random_range(0..problem.terms.len()));
            let constant = slots.find(|&slot| matches!(problem.terms[slot], Term::Const(_))).map_or(0, copied);
            stepped(num, constant, [0, 0, 1, -1][random.random_range(0..4)])
        }
        4 => problem.variables.choose(random).map_or(0, |other| copied(other.slot)),
        5 | 6 => {
            let size = magnitude(random, if num.is_floating() { -64 } else { 0 }, width(num) as i32 - 1);
            nearest(num, signed(random, size))
        }
        _ => return within(random, num, range),
    };
    if range.contains(num, raw) { raw } else { within(random, num, range) }
}

/// A value near `raw`, at any distance from its last bit to its first.
pub fn nudged(random: &mut Random, num: Num, raw: u64) -> u64 {
    let size = real(num, raw).abs();
    if !num.is_floating() && random.random_ratio(1, 8) {
        return wrap(num, raw as i64 ^ 1 << random.random_range(0..width(num)));
    }
    let length = match num {
        _ if !size.is_normal() => magnitude(random, if num.is_floating() { -8 } else { 0 }, 4),
        Num::Int | Num::Long => magnitude(random, 0, (size as u64).ilog2() as i32 + 2).floor(),
        _ if random.random() => size * magnitude(random, -6, 1),
        Num::Float => size * magnitude(random, -23, -6),
        Num::Double => size * magnitude(random, -52, -6),
    };
    shifted(num, if size.is_finite() { raw } else { 0 }, signed(random, length))
}
