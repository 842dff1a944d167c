//! A set of numbers: one of the solver's ranges, and for integers their known bits.

use jvm_interp::{Comparison, Num, Op, Prim, Relation};

use super::bits::KnownBits;
use crate::solve::{Range, image, satisfying};

/// It is never empty. The range and the bits have each been narrowed by the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub num: Num,
    pub range: Range,
    pub bits: KnownBits,
}

impl Number {
    /// `None` if no number is in the range and has the bits.
    pub fn new(num: Num, range: Range, bits: KnownBits) -> Option<Number> {
        let range = range.meet(Range::whole(num));
        if num.is_floating() {
            return (!range.is_empty()).then_some(Number { num, range, bits: KnownBits::NONE });
        }
        let range = Some(bits.trim(num, range)).filter(|range| range.has_numbers())?;
        Some(Number { num, range, bits: bits.meet(KnownBits::of_range(range))? })
    }

    /// For a set that is known to have members.
    fn covering(num: Num, range: Range, bits: KnownBits) -> Number {
        Number::new(num, range, bits).unwrap_or(Number { num, range: Range::whole(num), bits: KnownBits::NONE })
    }

    pub fn within(num: Num, range: Range) -> Number {
        Number::covering(num, range, KnownBits::NONE)
    }

    pub fn any(prim: Prim) -> Number {
        let range = prim.integer_range().map(|(low, high)| Range::between(low, high));
        Number::within(prim.num(), range.unwrap_or(Range::whole(prim.num())))
    }

    pub fn constant(num: Num, raw: u64) -> Number {
        Number::within(num, Range::point(num, raw))
    }

    pub fn int(value: i32) -> Number {
        Number::constant(Num::Int, i64::from(value) as u64)
    }

    /// The raw bits of its only member.
    pub fn only(self) -> Option<u64> {
        self.range.is_point().then(|| self.range.ends(self.num)[0])
    }

    pub fn join(self, other: Number) -> Number {
        Number::covering(self.num, self.range.join(other.range), self.bits.join(other.bits))
    }

    pub fn meet(self, other: Number) -> Option<Number> {
        Number::new(self.num, self.range.meet(other.range), self.bits.meet(other.bits)?)
    }

    /// A superset of `grown`, in which each end that has moved is at the next of the sorted `thresholds`.
    pub fn widen(self, grown: Number, thresholds: &[i64]) -> Number {
        if grown.range == self.range {
            return grown;
        }
        // The leading bits follow from the range, and would undo its widening.
        Number::covering(self.num, widen_range(self.range, grown.range, thresholds), grown.bits.trailing(self.num))
    }

    /// Every result of `op`. `is_repeated` says that its first two operands are the same value.
    pub fn apply(op: Op, operands: [Number; 3], is_repeated: bool) -> Number {
        let range = image(op, operands.map(|operand| operand.range), is_repeated);
        let has_bits = !op.operand(0).is_floating() && !op.result().is_floating();
        let bits = if has_bits { KnownBits::image(op, operands[0].bits, operands[1].bits) } else { KnownBits::NONE };
        Number::covering(op.result(), range, bits)
    }

    /// What is left of two numbers where the comparison holds, or `None` if it never does.
    pub fn satisfying(comparison: Comparison, [a, b]: [Number; 2], is_same: bool) -> Option<[Number; 2]> {
        let [left, right] = satisfying(comparison, [a.range, b.range], is_same);
        let [left_bits, right_bits] =
            if comparison.relation == Relation::Eq { [a.bits.meet(b.bits)?; 2] } else { [a.bits, b.bits] };
        Some([Number::new(a.num, left, left_bits)?, Number::new(b.num, right, right_bits)?])
    }
}

pub fn widen_range(old: Range, grown: Range, thresholds: &[i64]) -> Range {
    if !old.has_numbers() {
        return grown;
    }
    let below = || thresholds[..thresholds.partition_point(|&rank| rank <= grown.low)].last().copied();
    let above = || thresholds[thresholds.partition_point(|&rank| rank < grown.high)..].first().copied();
    Range {
        low: if grown.low < old.low { below().unwrap_or(i64::MIN) } else { grown.low },
        high: if grown.high > old.high { above().unwrap_or(i64::MAX) } else { grown.high },
        nan: grown.nan,
    }
}
