//! The images of operators on `int` and `long`.

use jvm_interp::{Num, Op, Prim};

use super::Range;
use super::forward::{corners, corners_by_sign};
use crate::solve::number::{limits, width};

pub fn image(op: Op, a: Range, b: Range) -> Range {
    let num = op.operand(0);
    let bits = i64::from(width(num));
    let [(a_low, a_high), (b_low, b_high)] = [a, b].map(|range| (i128::from(range.low), i128::from(range.high)));
    let product = |b_low: i128, b_high: i128| {
        let products = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
        wrapped(
            num.prim(),
            products.into_iter().fold(i128::MAX, i128::min),
            products.into_iter().fold(i128::MIN, i128::max),
        )
    };
    // A shift uses only the low bits of its distance.
    let distance = || {
        let is_masked = b.low < 0 || b.high >= bits;
        if is_masked { bitwise(Op::And(Num::Int), b, Range::between(bits - 1, bits - 1)) } else { b }
    };
    match op {
        Op::Add(_) => wrapped(num.prim(), a_low + b_low, a_high + b_high),
        Op::Sub(_) => wrapped(num.prim(), a_low - b_high, a_high - b_low),
        Op::Neg(_) => product(-1, -1),
        Op::Mul(_) => product(b_low, b_high),
        Op::Shl(_) => product(1 << distance().low, 1 << distance().high),
        Op::Shr(_) => corners_by_sign(op, a, distance()),
        Op::Ushr(_) => {
            let unshifted = if distance().low == 0 { a } else { Range::EMPTY };
            unshifted.join(corners_by_sign(op, a, distance().meet(Range::between(1, bits))))
        }
        Op::Div(_) if a.low == limits(num).0 && b.low <= -1 && b.high >= -1 => Range::whole(num),
        Op::Div(_) => {
            let by_zero = if b.low <= 0 && b.high >= 0 { Range::between(0, 0) } else { Range::EMPTY };
            let divisors = [Range::between(i64::MIN, -1), Range::between(1, i64::MAX)];
            divisors.into_iter().fold(by_zero, |result, part| result.join(corners(op, a, b.meet(part))))
        }
        Op::Rem(_) if b.is_point() && b_low != 0 && a_low / b_low == a_high / b_low => corners(op, a, b),
        Op::Rem(_) => {
            let greatest = (b_low.abs().max(b_high.abs()) - 1).max(0) as i64;
            Range::between(a.low.clamp(-greatest, 0), a.high.clamp(0, greatest))
        }
        Op::Abs(_) if a.low == limits(num).0 => Range::whole(num),
        Op::And(_) | Op::Or(_) | Op::Xor(_) => bitwise(op, a, b),
        Op::Convert(_, to) if !to.num().is_floating() => wrapped(to, a_low, a_high),
        Op::FromBits(_) => a.by_sign().map(|part| from_bits(op, part)).fold(Range::EMPTY, Range::join),
        Op::TrailingZeros(_) | Op::BitCount(_) => Range::between(0, bits),
        Op::Abs(_) | Op::LeadingZeros(_) => corners_by_sign(op, a, a),
        _ => corners(op, a, b),
    }
}

/// The values of `prim` that the integers `low..=high` wrap to.
pub fn wrapped(prim: Prim, low: i128, high: i128) -> Range {
    let (least, greatest) = prim.integer_range().unwrap_or((i64::MIN, i64::MAX));
    let bits = u64::BITS - greatest.abs_diff(least).leading_zeros();
    let [first, last] = [low, high].map(|end| (end - i128::from(least)) >> bits);
    if first == last {
        Range::between((low - (first << bits)) as i64, (high - (first << bits)) as i64)
    } else {
        Range::between(least, greatest)
    }
}

/// The floating-point values of bit patterns of one sign.
fn from_bits(op: Op, patterns: Range) -> Range {
    let first = if patterns.low < 0 { limits(op.operand(0)).0 } else { 0 };
    let numbers = patterns.meet(Range::between(first, first + limits(op.result()).1));
    corners(op, numbers, numbers).with_nan(numbers != patterns)
}

fn bitwise(op: Op, a: Range, b: Range) -> Range {
    let each = |result: Range, a| b.by_sign().fold(result, |result, b| result.join(bitwise_of_one_sign(op, a, b)));
    a.by_sign().fold(Range::EMPTY, each)
}

fn bitwise_of_one_sign(op: Op, a: Range, b: Range) -> Range {
    let (a, b) = if a.is_point() { (b, a) } else { (a, b) };
    // The bits that vary: all from the highest in which the ends differ.
    let varying = |range: Range| u64::MAX.checked_shr((range.low ^ range.high).leading_zeros()).unwrap_or(0) as i64;
    let (a_free, b_free) = (varying(a), varying(b));
    // An operator with a constant that keeps the upper of those bits, and fixes the lower, is monotone.
    let is_low_run = |bits: i64| bits & bits.wrapping_add(1) == 0;
    let is_monotone = match op {
        Op::And(_) => is_low_run(!b.low & a_free),
        Op::Or(_) => is_low_run(b.low & a_free),
        _ => b.low & a_free == 0 || b.low & a_free == a_free,
    };
    if b.is_point() && is_monotone {
        return corners(op, a, b);
    }
    let (a_ones, b_ones) = (a.low & !a_free, b.low & !b_free);
    match op {
        Op::And(_) if a.low >= 0 => Range::between(a_ones & b_ones, a.high.min((a_ones | a_free) & (b_ones | b_free))),
        Op::And(_) => Range::between(a_ones & b_ones, (a_ones | a_free) & (b_ones | b_free)),
        Op::Or(_) => Range::between(a_ones | b_ones, a_ones | a_free | b_ones | b_free),
        _ => Range::between((a_ones ^ b_ones) & !(a_free | b_free), (a_ones ^ b_ones) | a_free | b_free),
    }
}
