//! The bits that all the values of an integer have in common.

use jvm_interp::{Num, Op, apply};

use crate::solve::{Range, width};

/// Both masks of an `int` are sign-extended, as its values are. No bit is in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    ones: u64,
    unknown: u64,
}

impl KnownBits {
    pub const NONE: KnownBits = KnownBits { ones: 0, unknown: u64::MAX };

    /// The bits of `value` at the positions in `mask`.
    pub fn masked(value: u64, mask: u64) -> KnownBits {
        KnownBits { ones: value & mask, unknown: !mask }
    }

    /// The leading bits that the ends of a range share.
    pub fn of_range(range: Range) -> KnownBits {
        let varying = u64::MAX.checked_shr((range.low ^ range.high).leading_zeros()).unwrap_or(0);
        KnownBits::masked(range.low as u64, !varying)
    }

    pub fn join(self, other: KnownBits) -> KnownBits {
        KnownBits::masked(self.ones, !(self.unknown | other.unknown | (self.ones ^ other.ones)))
    }

    /// `None` if the two disagree on a bit.
    pub fn meet(self, other: KnownBits) -> Option<KnownBits> {
        let conflicts = (self.ones ^ other.ones) & !self.unknown & !other.unknown;
        (conflicts == 0).then_some(KnownBits { ones: self.ones | other.ones, unknown: self.unknown & other.unknown })
    }

    pub fn is_odd(self) -> Option<bool> {
        (self.unknown & 1 == 0).then_some(self.ones & 1 == 1)
    }

    /// Only the known bits that lie below every unknown one.
    pub fn trailing(self, num: Num) -> KnownBits {
        lowest(num, self.ones, self.unknown.trailing_zeros())
    }

    /// `range`, without the values at its ends that don't have these bits.
    pub fn trim(self, num: Num, range: Range) -> Range {
        let unknown_sign = self.unknown & (u64::MAX << (width(num) - 1));
        let (least, greatest) = (self.ones | unknown_sign, (self.ones | self.unknown) & !unknown_sign);
        let range = range.meet(Range::between(least as i64, greatest as i64));
        let trailing = !self.unknown & self.unknown.wrapping_sub(1);
        let low = range.low.checked_add_unsigned(self.ones.wrapping_sub(range.low as u64) & trailing);
        let high = range.high.checked_sub_unsigned((range.high as u64).wrapping_sub(self.ones) & trailing);
        low.zip(high).map_or(Range::EMPTY, |(low, high)| range.meet(Range::between(low, high)))
    }

    /// The bits of every result of an operator from integers to an integer.
    pub fn image(op: Op, a: KnownBits, b: KnownBits) -> KnownBits {
        let num = op.result();
        let (a_possible, b_possible) = (a.ones | a.unknown, b.ones | b.unknown);
        let between = |ones: u64, possible: u64| KnownBits { ones, unknown: possible & !ones };
        // These operators only move, copy and clear bits, so they do the same to both masks.
        let moved = || KnownBits { ones: apply(op, [a.ones, b.ones, 0]), unknown: apply(op, [a.unknown, b.ones, 0]) };
        // In these, a bit of the result depends on no higher bit of an operand.
        let carried = |unknown: u64| lowest(num, apply(op, [a.ones, b.ones, 0]), unknown.trailing_zeros());
        match op {
            Op::And(_) => between(a.ones & b.ones, a_possible & b_possible),
            Op::Or(_) => between(a.ones | b.ones, a_possible | b_possible),
            Op::Xor(_) => KnownBits::masked(a.ones ^ b.ones, !(a.unknown | b.unknown)),
            Op::Convert(..) => moved(),
            Op::Shl(_) | Op::Shr(_) | Op::Ushr(_) if b.unknown == 0 => moved(),
            Op::Shl(_) => lowest(num, 0, a_possible.trailing_zeros()),
            Op::Add(_) | Op::Sub(_) => carried(a.unknown | b.unknown),
            Op::Neg(_) => carried(a.unknown),
            Op::Mul(_) => {
                let zeros = lowest(num, 0, a_possible.trailing_zeros() + b_possible.trailing_zeros());
                carried(a.unknown | b.unknown).meet(zeros).unwrap_or(zeros)
            }
            // A remainder differs from the dividend by a multiple of the divisor.
            Op::Rem(_) => lowest(num, a.ones, (a.unknown | b_possible).trailing_zeros()),
            Op::Min(_) | Op::Max(_) => a.join(b),
            _ => KnownBits::NONE,
        }
    }
}

/// The lowest `count` bits of `value`, but never its sign.
fn lowest(num: Num, value: u64, count: u32) -> KnownBits {
    KnownBits::masked(value, (1 << count.min(width(num) - 1)) - 1)
}
