//! Inverts one operator: the operand that would give a wanted result, with the others as they are.
//!
//! These are guesses, which evaluation confirms. Where there are many, a random one keeps as much
//! of the present operand as it can, since other goals may depend on that.

use std::f64::consts::{PI, TAU};

use jvm_interp::{Bits, MathFn, Num, Op, Prim, apply};
use rand::RngExt;

use super::draw::{magnitude, signed, special_values};
use crate::solve::engine::Random;
use crate::solve::interval::Range;
use crate::solve::number::{difference, is_nan, nearest, real, shifted, stepped, width, wrap};

pub struct Inversion<'r> {
    pub op: Op,
    pub operands: [u64; 3],
    /// The operand to change.
    pub position: usize,
    /// Whether both operands are one term, so that both change.
    pub is_repeated: bool,
    /// What the operand may be.
    pub range: Range,
    pub target: u64,
    /// Whether only the target will do, as opposed to something near it.
    pub is_exact: bool,
    pub random: &'r mut Random,
}

impl Inversion<'_> {
    pub fn operand(&mut self) -> Option<u64> {
        let num = self.num();
        let mut guess = self.guess();
        for _ in 0..2 {
            if guess.is_some_and(|raw| !self.range.contains(num, raw)) {
                guess = self.guess();
            }
        }
        let guess = guess.map(|raw| self.range.clamp(num, raw));
        let is_ordinary = !self.op.result().is_floating() || real(self.op.result(), self.target).is_normal();
        match guess {
            Some(raw) if is_ordinary && !(self.is_exact && num.is_floating()) => Some(raw),
            Some(raw) if is_ordinary || self.hits(raw) => Some(self.rounded(raw)),
            _ => self.special_operand().or(guess),
        }
    }

    fn num(&self) -> Num {
        self.op.operand(self.position)
    }

    fn current(&self) -> u64 {
        self.operands[self.position]
    }

    fn other(&self) -> u64 {
        self.operands[usize::from(self.position == 0)]
    }

    fn result(&self, operand: u64) -> u64 {
        let mut operands = if self.is_repeated { [operand, operand, self.operands[2]] } else { self.operands };
        operands[self.position] = operand;
        apply(self.op, operands)
    }

    fn hits(&self, operand: u64) -> bool {
        let (num, result) = (self.op.result(), self.result(operand));
        result == self.target || (is_nan(num, result) && is_nan(num, self.target))
    }

    /// The guess, or a neighbour that rounds to the target where it doesn't.
    fn rounded(&self, guess: u64) -> u64 {
        [0, 1, -1]
            .into_iter()
            .map(|steps| stepped(self.num(), guess, steps))
            .find(|&raw| self.hits(raw))
            .unwrap_or(guess)
    }

    fn special_operand(&mut self) -> Option<u64> {
        let mut values = special_values(self.num());
        values.rotate_left(if self.random.random() { 0 } else { self.random.random_range(0..12) });
        values.into_iter().find(|&raw| self.range.contains(self.num(), raw) && self.hits(raw))
    }

    fn guess(&mut self) -> Option<u64> {
        let (num, result) = (self.num(), self.op.result());
        match self.op {
            Op::Min(_) | Op::Max(_) if self.hits(self.target) => Some(self.target),
            Op::Min(_) | Op::Max(_) => Some(self.other()),
            Op::ToRawBits(_) | Op::ToBits(_) => Some(apply(Op::FromBits(result), [self.target; 3])),
            Op::FromBits(_) => Some(apply(Op::ToRawBits(result), [self.target; 3])),
            Op::CompareNanLess(_) | Op::CompareNanGreater(_) => {
                let sign = (self.target as i64).signum() * if self.position == 0 { 1 } else { -1 };
                Some(beyond(self.random, num, self.other(), sign))
            }
            Op::Convert(..) if !num.is_floating() && result.is_floating() => {
                Some(nearest(num, real(result, self.target)))
            }
            _ if is_nan(result, self.target) => None,
            _ if num.is_floating() => {
                self.floating_guess().filter(|value| !value.is_nan()).map(|value| nearest(num, value))
            }
            _ => self.integer_guess().map(|value| wrap(num, value)),
        }
    }

    fn floating_guess(&mut self) -> Option<f64> {
        let num = self.num();
        let [current, other] = [self.current(), self.other()].map(|raw| real(num, raw));
        let (target, is_first) = (real(self.op.result(), self.target), self.position == 0);
        Some(match self.op {
            Op::Add(_) if self.is_repeated => target / 2.0,
            Op::Mul(_) if self.is_repeated => self.either_sign(target.max(0.0).sqrt()),
            Op::Add(_) => target - other,
            Op::Sub(_) if is_first => target + other,
            Op::Sub(_) => other - target,
            Op::Mul(_) => target / other,
            Op::Div(_) if is_first => target * other,
            Op::Div(_) => other / target,
            Op::Fma(_) if self.position == 2 => target - other * real(num, self.operands[1]),
            Op::Fma(_) => (target - real(num, self.operands[2])) / other,
            Op::Rem(_) if is_first => (self.near_count(current / other).abs() * other.abs()).copysign(target) + target,
            Op::IeeeRemainder if is_first => {
                self.near_count((current - target) / other + 0.5f64.copysign(current / other)) * other + target
            }
            Op::Rem(_) | Op::IeeeRemainder => {
                ((other - target) / self.near_count(other / current).abs().max(1.0)).copysign(current)
            }
            Op::Neg(_) => -target,
            Op::Abs(_) => self.either_sign(target.max(0.0)),
            Op::CopySign(_) if is_first => self.either_sign(target.abs()),
            Op::CopySign(_) => current.copysign(target),
            Op::Signum(_) => target * if current.is_normal() { current.abs() } else { 1.0 },
            Op::Sqrt => target.max(0.0).powi(2),
            Op::Convert(_, Prim::Float | Prim::Double) => target,
            Op::Convert(_, to) => {
                let whole = self.with_low_bits(current as i64, target as i64, to) as f64;
                whole + self.fraction().copysign(whole)
            }
            Op::Floor => target.round() + self.fraction(),
            Op::Ceil => target.round() - self.fraction(),
            Op::Rint | Op::Round(_) => target.round() + (self.fraction() + 0.5).fract() - 0.5,
            Op::Inexact(_, function) => self.function_guess(function, current, other, target),
            _ => return None,
        })
    }

    fn function_guess(&mut self, function: MathFn, current: f64, other: f64, target: f64) -> f64 {
        let is_first = self.position == 0;
        match function {
            MathFn::Sin => {
                let angle = libm::asin(target.clamp(-1.0, 1.0));
                self.periodic([angle, PI - angle], TAU, current)
            }
            MathFn::Cos => {
                let angle = libm::acos(target.clamp(-1.0, 1.0));
                self.periodic([angle, -angle], TAU, current)
            }
            MathFn::Tan => self.periodic([libm::atan(target); 2], PI, current),
            MathFn::Asin => libm::sin(target.clamp(-PI / 2.0, PI / 2.0)),
            MathFn::Acos => libm::cos(target.clamp(0.0, PI)),
            MathFn::Atan => libm::tan(target.clamp(-PI / 2.0, PI / 2.0)),
            MathFn::Atan2 if is_first => (other * libm::tan(target)).copysign(target),
            MathFn::Atan2 => other.abs() / libm::tan(target.abs()),
            MathFn::Exp => libm::log(target),
            MathFn::Expm1 => libm::log1p(target),
            MathFn::Log => libm::exp(target),
            MathFn::Log10 => libm::pow(10.0, target),
            MathFn::Log1p => libm::expm1(target),
            MathFn::Pow if is_first => match libm::pow(target.abs(), 1.0 / other) {
                root if other % 2.0 == 0.0 => self.either_sign(root),
                root if other.fract() == 0.0 => root.copysign(target),
                root => root,
            },
            MathFn::Pow if other < 0.0 => (libm::log(target.abs()) / libm::log(-other)).round(),
            MathFn::Pow => libm::log(target) / libm::log(other),
            MathFn::Sinh => libm::asinh(target),
            MathFn::Cosh => self.either_sign(libm::acosh(target.max(1.0))),
            MathFn::Tanh => libm::atanh(target.clamp(-1.0, 1.0)).clamp(-25.0, 25.0),
            MathFn::Cbrt => target * target * target,
            MathFn::Hypot => self.either_sign(((target - other) * (target + other)).max(0.0).sqrt()),
        }
    }

    /// Mostly the sign of the present operand.
    fn either_sign(&mut self, size: f64) -> f64 {
        let kept = size.copysign(real(self.num(), self.current()));
        if self.random.random_ratio(2, 3) { kept } else { -kept }
    }

    /// The whole part of `count`, or sometimes another whole number.
    fn near_count(&mut self, count: f64) -> f64 {
        let count = if count.abs() < 1e15 { count.trunc() } else { 0.0 };
        let offset = magnitude(self.random, 0, 6).floor();
        match self.random.random_range(0..8) {
            0 => 0.0,
            1 => count + signed(self.random, 1.0),
            2 | 3 => count + signed(self.random, offset),
            _ => count,
        }
    }

    fn periodic(&mut self, angles: [f64; 2], period: f64, current: f64) -> f64 {
        let turns = |angle: f64| ((current - angle) / period).round();
        let gap = |angle: f64| (angle + turns(angle) * period - current).abs();
        let is_second = (gap(angles[1]) < gap(angles[0])) == self.random.random_ratio(3, 4);
        let angle = angles[usize::from(is_second)];
        angle + self.near_count(turns(angle)) * period
    }

    /// A fraction to go with a whole number: none, the present one, or any.
    fn fraction(&mut self) -> f64 {
        let present = real(self.num(), self.current()).fract().abs();
        match self.random.random_range(0..4) {
            0 => 0.0,
            1 if present.is_finite() => present,
            _ => self.random.random(),
        }
    }

    /// An integer that a cast to `to` makes `target` of.
    fn with_low_bits(&mut self, current: i64, target: i64, to: Prim) -> i64 {
        let mask = to.integer_range().map_or(-1, |(least, greatest)| greatest.wrapping_sub(least));
        let is_saturating = self.num().is_floating() && to >= Prim::Int;
        match self.random.random_range(0..8) {
            _ if is_saturating => target,
            0 | 1 => target,
            2 => target.wrapping_add(mask.wrapping_add(1).wrapping_mul(self.near_count(1.0) as i64)),
            _ => current & !mask | target & mask,
        }
    }

    fn integer_guess(&mut self) -> Option<i64> {
        let [current, other, target] = [self.current(), self.other(), self.target].map(i64::from_raw);
        let (bits, is_first) = (width(self.op.operand(0)), self.position == 0);
        let distance = other as u32 % bits;
        Some(match self.op {
            Op::Add(_) if self.is_repeated => target / 2,
            Op::Mul(_) if self.is_repeated => self.either_sign((target as f64).max(0.0).sqrt().round()) as i64,
            Op::Add(_) => target.wrapping_sub(other),
            Op::Sub(_) if is_first => target.wrapping_add(other),
            Op::Sub(_) => other.wrapping_sub(target),
            Op::Neg(_) => target.wrapping_neg(),
            Op::Mul(_) => self.factor(other, target)?,
            Op::Div(_) if is_first => {
                let rest = if self.random.random() { current.checked_rem(other)?.abs() } else { self.below(other) };
                let product = target.saturating_mul(other);
                if product < 0 { product.saturating_sub(rest) } else { product.saturating_add(rest) }
            }
            Op::Div(_) if target == 0 => other.saturating_add(other.signum()),
            Op::Div(_) => {
                let quotient = target as f64 + self.fraction().max(self.random.random()).copysign(target as f64);
                if self.random.random() { other.checked_div(target)? } else { (other as f64 / quotient) as i64 }
            }
            Op::Rem(_) if is_first => {
                let count = if self.random.random() {
                    current.checked_div(other)?
                } else {
                    self.near_count(current as f64 / other as f64) as i64
                };
                let multiple = count.wrapping_mul(other).wrapping_abs();
                if target < 0 || (target == 0 && current < 0) {
                    target.wrapping_sub(multiple)
                } else {
                    target.wrapping_add(multiple)
                }
            }
            Op::Rem(_) => self.divisor(other, target),
            Op::Shl(_) | Op::Shr(_) | Op::Ushr(_) if !is_first => {
                let miss =
                    |distance: &i64| difference(self.op.result(), self.result(*distance as u64), self.target).abs();
                // The shift that lines up the highest bits, or the lowest, or one that leaves only the sign.
                let length = |value: i64| i64::from(64 - (value ^ value >> 63).leading_zeros());
                let lowest = i64::from(target.trailing_zeros()) - i64::from(other.trailing_zeros());
                let lined_up = [(length(other) - length(target)).abs(), i64::from(bits) - length(target), lowest, -1];
                let best = lined_up
                    .into_iter()
                    .map(|distance| distance & i64::from(bits - 1))
                    .min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
                if self.random.random() { best } else { current & -i64::from(bits) | best }
            }
            Op::Shl(_) => self.factor(1 << distance, target)?,
            Op::Shr(_) | Op::Ushr(_) => target << distance | self.free_bits() & !(-1 << distance),
            Op::And(_) => self.free_bits() & !other | self.submask(target, other),
            Op::Or(_) => self.free_bits() & other | !self.submask(!target, !other) & !other,
            Op::Xor(_) => target ^ other,
            Op::Convert(Num::Int, Prim::Long) => target.clamp(i32::MIN.into(), i32::MAX.into()),
            Op::Convert(_, to) => self.with_low_bits(current, target, to),
            Op::Abs(_) if target < 0 => -1 << (bits - 1),
            Op::Abs(_) => target * self.either_sign(1.0) as i64,
            Op::Signum(_) => target.signum() * current.saturating_abs().max(1),
            Op::LeadingZeros(_) | Op::TrailingZeros(_) if target >= bits.into() => 0,
            Op::LeadingZeros(_) => {
                let first = 1i64 << (i64::from(bits) - 1 - target.max(0));
                first | self.free_bits() & first.wrapping_sub(1)
            }
            Op::TrailingZeros(_) => (self.free_bits() >> target.max(0) | 1) << target.max(0),
            Op::BitCount(_) => self.with_bit_count(target.clamp(0, bits.into()) as u32),
            _ => return None,
        })
    }

    /// Bits for the places that the operator ignores.
    fn free_bits(&mut self) -> i64 {
        match self.random.random_range(0..8) {
            0 => 0,
            1 => self.current() as i64 ^ self.random.random::<i64>() >> self.random.random_range(0..64),
            _ => self.current() as i64,
        }
    }

    fn below(&mut self, limit: i64) -> i64 {
        self.random.random_range(0..limit.saturating_abs().max(1))
    }

    /// A number that `other` multiplies to `target`, by overflow if need be.
    fn factor(&mut self, other: i64, target: i64) -> Option<i64> {
        let (quotient, zeros) = (target.checked_div(other)?, other.trailing_zeros());
        let is_whole = target % other == 0;
        if self.is_exact
            && !is_whole
            && self.random.random_ratio(1, 4)
            && let Some(divisor) = self.divisor_near(target, quotient)
        {
            return Some(divisor);
        }
        if self.is_exact
            && target.trailing_zeros() >= zeros
            && self.random.random_ratio(if is_whole { 1 } else { 3 }, 4)
        {
            let fixed = (u64::MAX >> (64 - width(self.num())) >> zeros) as i64;
            return Some(modular_quotient(target, other)? & fixed | self.free_bits() & !fixed);
        }
        Some(if is_whole || self.random.random() { quotient } else { quotient + target.signum() * other.signum() })
    }

    /// A divisor of `target` near `start`. It doesn't give the product yet, but lets the other factor do so.
    fn divisor_near(&mut self, target: i64, start: i64) -> Option<i64> {
        let step = if self.random.random() { 1 } else { -1 };
        (0..64).map(|count| start.wrapping_add(count * step)).find(|&divisor| target.checked_rem(divisor) == Some(0))
    }

    /// A number that leaves the remainder `target` of `dividend`.
    fn divisor(&mut self, dividend: i64, target: i64) -> i64 {
        let multiple = dividend.wrapping_sub(target).saturating_abs();
        if multiple == 0 {
            return target.saturating_abs().saturating_add(magnitude(self.random, 0, 8) as i64);
        }
        let first = magnitude(self.random, 0, 8) as i64;
        let factor = (first..first + 16).find(|factor| multiple % factor == 0).unwrap_or(1);
        let divisor = if factor > target.saturating_abs() && self.random.random() { factor } else { multiple / factor };
        divisor * self.either_sign(1.0) as i64
    }

    /// `target` if it has only bits of `mask`, or else one of its two nearest numbers that do.
    fn submask(&mut self, target: i64, mask: i64) -> i64 {
        let Some(lower_bits) = u64::MAX.checked_shr((target & !mask).leading_zeros()) else { return target };
        let below = (target | lower_bits as i64) & mask;
        match self.random.random_range(0..4) {
            0 | 1 if self.is_exact => target & mask,
            0 | 2 => below,
            _ => (below | !mask).wrapping_add(1) & mask,
        }
    }

    fn with_bit_count(&mut self, count: u32) -> i64 {
        let bits = width(self.num());
        let mut value = self.current() & u64::MAX >> (64 - bits);
        // Low bits go first, so that the number keeps its size.
        let mut reach = self.random.random_range(1..=bits);
        while value.count_ones() != count {
            let bit = 1 << self.random.random_range(0..reach);
            value = if value.count_ones() < count { value | bit } else { value & !bit };
            reach = (reach + u32::from(self.random.random_ratio(1, 4))).min(bits);
        }
        value as i64
    }
}

/// A number that `divisor` multiplies to `product` modulo 2^64.
pub fn modular_quotient(product: i64, divisor: i64) -> Option<i64> {
    let zeros = divisor.trailing_zeros();
    let odd = divisor.checked_shr(zeros).filter(|_| product.trailing_zeros() >= zeros)?;
    // Each of Newton's steps doubles the correct bits of the inverse.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse))));
    Some((product >> zeros).wrapping_mul(inverse))
}

/// A value on the side of `limit` that `sign` says: often the nearest, and otherwise at any distance.
pub fn beyond(random: &mut Random, num: Num, limit: u64, sign: i64) -> u64 {
    let size = real(num, limit).abs();
    let gap = match random.random_range(0..4) {
        0 => 0.0,
        1 if num.is_floating() => size * magnitude(random, -40, -4),
        1 => 0.0,
        2 => size * magnitude(random, -6, 0),
        _ => magnitude(random, if num.is_floating() { -6 } else { -1 }, 4),
    };
    // The two floating-point zeros are equal, so one step may not be enough.
    let next = stepped(num, limit, if size == 0.0 && num.is_floating() { 2 * sign } else { sign });
    if gap > 0.0 && gap.is_finite() { shifted(num, next, gap * sign as f64) } else { next }
}
