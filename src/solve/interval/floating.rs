//! The images of operators on `float` and `double`.

use std::f64::consts::{FRAC_PI_2, PI};

use jvm_interp::{MathFn, Num, Op};

use super::Range;
use super::forward::{corners, corners_by_sign, image_of_nan, inlined_corners};
use crate::solve::number::{limits, width};

/// More than `libm` and a JVM's `Math` or `StrictMath` differ by, in units in the last place.
const INEXACT_ULPS: i64 = 8;
/// The same for a power whose base is near 1 and whose exponent is huge. There `libm` and `StrictMath` round the
/// base's logarithm to 53 bits, which costs as many units as the result's own logarithm, up to 745. A bound must
/// allow for that twice: at the end of a range, where it is evaluated, and inside.
const HUGE_POWER_ULPS: i64 = 2048;
/// The error begins to grow past this exponent, with which only a base this near to 1 has a finite, non-zero power.
const HUGE_EXPONENT: f64 = (1 << 28) as f64;
const NEAR_ONE: f64 = 1.0 / (1 << 18) as f64;

/// A sum, difference, product or quotient.
#[inline(always)]
pub fn arithmetic(op: Op, a: Range, b: Range) -> Range {
    let nan = Range::EMPTY.with_nan((a.nan && !b.is_empty()) || (b.nan && !a.is_empty()));
    if matches!(op, Op::Add(_) | Op::Sub(_)) {
        return inlined_corners(op, a, b).join(nan);
    }
    let mut result = nan;
    for a in a.by_sign() {
        for b in b.by_sign() {
            result = result.join(inlined_corners(op, a, b));
        }
    }
    result
}

pub fn image(op: Op, a: Range, b: Range) -> Range {
    let num = op.operand(0);
    let of_numbers = match op {
        Op::Fma(_) => return Range::whole(num),
        Op::ToRawBits(_) if a.nan => return Range::whole(op.result()),
        // A NaN has a sign too.
        Op::CopySign(_) => {
            return corners_by_sign(op, a, if b.nan { Range::between(-1, 0) } else { b }).with_nan(a.nan);
        }
        Op::Rem(_) | Op::IeeeRemainder => remainder(op, a, b),
        Op::Abs(_) | Op::Sqrt | Op::ToRawBits(_) | Op::ToBits(_) => corners_by_sign(op, a, b),
        _ => corners(op, a, b),
    };
    of_numbers.join(image_of_nan(op, a, b))
}

fn magnitudes(range: Range) -> Range {
    range.by_sign().map(|part| if part.low < 0 { mirrored(part) } else { part }).fold(Range::EMPTY, Range::join)
}

fn mirrored(range: Range) -> Range {
    Range { low: !range.high, high: !range.low, ..range }
}

fn remainder(op: Op, a: Range, b: Range) -> Range {
    if !a.has_numbers() || !b.has_numbers() {
        return Range::EMPTY;
    }
    let num = op.operand(0);
    let (dividend, divisor) = (magnitudes(a), magnitudes(b));
    let nan = dividend.high == limits(num).1 || divisor.low == 0;
    let greatest = dividend.high.min(divisor.high);
    if op == Op::IeeeRemainder {
        return Range { low: !greatest, high: greatest, nan };
    }
    // Within one period the remainder is monotone. The quotient must be small enough to tell periods apart.
    let ([least, most], [period, _]) = (dividend.reals(num), divisor.reals(num));
    let is_one_period = divisor.is_point()
        && most / period < f64::from(width(num)).exp2().sqrt()
        && most - least < period / 2.0
        && least % period <= most % period;
    if dividend.high < divisor.low || is_one_period {
        return corners_by_sign(op, a, b).join(Range::EMPTY.with_nan(nan));
    }
    Range { low: if a.low < 0 { !greatest } else { 0 }, high: if a.high < 0 { -1 } else { greatest }, nan }
}

/// Holds for `StrictMath`, and for every implementation that meets the specification of `Math`.
pub fn inexact_image(op: Op, function: MathFn, a: Range, b: Range) -> Range {
    let reals = |low, high| Range::of_reals(Num::Double, low, high);
    let within = |domain: Range| {
        let inside = a.meet(domain);
        corners(op, inside, inside).with_nan(inside != a.meet(Range::whole(Num::Double).with_nan(false)))
    };
    let numbers = match function {
        MathFn::Sin => periodic(op, a, FRAC_PI_2),
        MathFn::Cos => periodic(op, a, 0.0),
        MathFn::Tan => periodic(op, a, FRAC_PI_2),
        MathFn::Asin | MathFn::Acos => within(reals(-1.0, 1.0)),
        MathFn::Log1p => within(reals(-1.0, f64::INFINITY)),
        MathFn::Pow => power(op, a, b),
        MathFn::Hypot if a.nan || b.nan => reals(0.0, f64::INFINITY),
        _ => corners_by_sign(op, a, b),
    };
    let codomain = match function {
        MathFn::Sin | MathFn::Cos | MathFn::Tanh => reals(-1.0, 1.0).with_nan(true),
        MathFn::Cosh => reals(1.0, f64::INFINITY).with_nan(true),
        MathFn::Expm1 => reals(-1.0, f64::INFINITY).with_nan(true),
        _ => Range::whole(Num::Double),
    };
    // No implementation gets the sign wrong.
    let signs = Range::SIGNS.into_iter().filter(|&sign| numbers.meet(sign).has_numbers()).fold(Range::NAN, Range::join);
    let ulps = if function == MathFn::Pow && may_be_huge_power(a, b) { HUGE_POWER_ULPS } else { INEXACT_ULPS };
    numbers.widened(Num::Double, ulps).meet(signs).meet(codomain).join(image_of_nan(op, a, b))
}

fn may_be_huge_power(base: Range, exponent: Range) -> bool {
    let meets = |range: Range, low, high| magnitudes(range).meet(Range::of_reals(Num::Double, low, high)).has_numbers();
    meets(base, 1.0 - NEAR_ONE, 1.0 + NEAR_ONE) && meets(exponent, HUGE_EXPONENT, f64::MAX)
}

/// A sine, cosine or tangent, which is monotone between `turn` and each multiple of π from there.
fn periodic(op: Op, a: Range, turn: f64) -> Range {
    if a.low >= a.high {
        return corners(op, a, a);
    }
    let [low, high] = a.reals(Num::Double);
    // The slack covers the rounding of this reduction.
    let slack = 1e-14 * (1.0 + low.abs().max(high.abs()));
    let [first, last] = [low - slack, high + slack].map(|angle| ((angle - turn) / PI).floor());
    let is_tangent = matches!(op, Op::Inexact(_, MathFn::Tan));
    if first == last && first.is_finite() {
        corners(op, a, a)
    } else if last - first == 1.0 && !is_tangent {
        let extreme = if last % 2.0 == 0.0 { 1.0 } else { -1.0 };
        corners(op, a, a).join(Range::of_reals(Num::Double, extreme, extreme))
    } else {
        // No double is so near a pole that its tangent overflows.
        Range::of_reals(Num::Double, -1e30, 1e30).with_nan(low.is_infinite() || high.is_infinite())
    }
}

fn power(op: Op, base: Range, exponent: Range) -> Range {
    let one = Range::of_reals(Num::Double, 1.0, 1.0);
    let [least, most] = exponent.reals(Num::Double);
    // Even NaN to the power 0 is 1.
    let of_nan = if base.nan && least <= 0.0 && most >= 0.0 { one } else { Range::EMPTY };
    if least == most && least.fract() == 0.0 {
        return corners_by_sign(op, base, exponent).join(of_nan);
    }
    let magnitude = magnitudes(base);
    let has_one = magnitude.meet(one).has_numbers();
    let mut powers = corners_by_sign(op, magnitude, exponent);
    if has_one {
        powers = powers.join(one).join(corners(op, one, exponent));
    }
    // A base of 1 at a corner with an infinite exponent hides the limits beside it, which other corners have.
    if base.low < 0 {
        let may_be_odd = least != most;
        powers = (if may_be_odd { powers.join(mirrored(powers)) } else { powers }).with_nan(true);
    }
    powers.join(of_nan)
}
