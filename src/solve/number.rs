//! Raw bits seen as numbers.

use jvm_interp::{Bits, Num};

/// The position of a value among all those of its type, in which neighbours differ by one.
/// `-0.0` is just below `0.0`, and the NaNs lie beyond the infinities.
#[inline(always)]
pub fn rank(num: Num, raw: u64) -> i64 {
    match num {
        Num::Int | Num::Long => raw as i64,
        Num::Float => i64::from(raw as i32 ^ ((raw as i32 >> 31) & i32::MAX)),
        Num::Double => raw as i64 ^ ((raw as i64 >> 63) & i64::MAX),
    }
}

#[inline(always)]
pub fn from_rank(num: Num, position: i64) -> u64 {
    let raw = rank(num, position as u64) as u64;
    if num == Num::Float { raw & u64::from(u32::MAX) } else { raw }
}

/// The ranks of the least and the greatest number of a type.
#[inline(always)]
pub fn limits(num: Num) -> (i64, i64) {
    let greatest = match num {
        Num::Int => i32::MAX.into(),
        Num::Long => i64::MAX,
        Num::Float => f32::INFINITY.to_bits().into(),
        Num::Double => f64::INFINITY.to_bits() as i64,
    };
    (!greatest, greatest)
}

pub fn width(num: Num) -> u32 {
    if matches!(num, Num::Int | Num::Float) { 32 } else { 64 }
}

/// The integer of type `num` that has the low bits of `value`.
#[inline(always)]
pub fn wrap(num: Num, value: i64) -> u64 {
    if num == Num::Int { (value as i32).raw() } else { value.raw() }
}

#[inline(always)]
pub fn real(num: Num, raw: u64) -> f64 {
    match num {
        Num::Int | Num::Long => raw as i64 as f64,
        Num::Float => f32::from_raw(raw).into(),
        Num::Double => f64::from_raw(raw),
    }
}

/// The value of type `num` that is nearest to `value`.
#[inline(always)]
pub fn nearest(num: Num, value: f64) -> u64 {
    match num {
        Num::Int => (value.round() as i32).raw(),
        Num::Long => (value.round() as i64).raw(),
        Num::Float => (value as f32).raw(),
        Num::Double => value.raw(),
    }
}

#[inline(always)]
pub fn is_nan(num: Num, raw: u64) -> bool {
    num.is_floating() && real(num, raw).is_nan()
}

/// The value `steps` places further on, stopping at the type's ends.
#[inline(always)]
pub fn stepped(num: Num, raw: u64, steps: i64) -> u64 {
    let (least, greatest) = limits(num);
    from_rank(num, rank(num, raw).saturating_add(steps).clamp(least, greatest))
}

/// The value nearest to `raw + offset`. A `long` keeps its low bits, which a `double` would lose.
#[inline(always)]
pub fn shifted(num: Num, raw: u64, offset: f64) -> u64 {
    if num.is_floating() { nearest(num, real(num, raw) + offset) } else { stepped(num, raw, offset.round() as i64) }
}

/// `a - b`, without wrapping.
#[inline(always)]
pub fn difference(num: Num, a: u64, b: u64) -> f64 {
    if num.is_floating() {
        return real(num, a) - real(num, b);
    }
    (a as i64).checked_sub(b as i64).map_or_else(|| real(num, a) - real(num, b), |exact| exact as f64)
}

/// The gap between a finite value and its neighbour away from zero.
#[inline(always)]
pub fn spacing(num: Num, raw: u64) -> f64 {
    match num {
        Num::Int | Num::Long => 1.0,
        Num::Float => (f32::from_raw(raw).abs().next_up() - f32::from_raw(raw).abs()).into(),
        Num::Double => f64::from_raw(raw).abs().next_up() - f64::from_raw(raw).abs(),
    }
}

/// `2^exponent`, for the exponents of normal doubles.
#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
