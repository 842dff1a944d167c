//! Bounds on every term of a tape, which narrow the search and refute conditions.
//!
//! They are bounds on what Java computes, rounding and wrapping included. Rounding is monotone, so
//! most operators are bounded by applying them at the corners of their operands' ranges.

mod floating;
mod forward;
mod integer;
mod narrow;
mod order;
mod split;

use jvm_interp::Num;

use super::Domain;
use super::number::{from_rank, is_nan, limits, nearest, rank, real};
pub use forward::image;
pub use narrow::{Bounds, Care, satisfying};
pub use order::has_contradictory_order;
pub use split::Splitter;

/// The values whose [`rank`]s are `low..=high`, and perhaps NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i64,
    pub high: i64,
    pub nan: bool,
}

impl Range {
    pub const EMPTY: Range = Range::between(i64::MAX, i64::MIN);
    pub const NAN: Range = Range::EMPTY.with_nan(true);
    /// The values with the sign bit set, and those without.
    const SIGNS: [Range; 2] = [Range::between(i64::MIN, -1), Range::between(0, i64::MAX)];

    pub const fn between(low: i64, high: i64) -> Range {
        Range { low, high, nan: false }
    }

    pub fn whole(num: Num) -> Range {
        let (low, high) = limits(num);
        Range { low, high, nan: num.is_floating() }
    }

    #[inline]
    pub fn point(num: Num, raw: u64) -> Range {
        if is_nan(num, raw) { Range::NAN } else { Range::between(rank(num, raw), rank(num, raw)) }
    }

    fn of_reals(num: Num, low: f64, high: f64) -> Range {
        Range::between(rank(num, nearest(num, low)), rank(num, nearest(num, high)))
    }

    pub fn of_domain(domain: &Domain) -> Range {
        let num = domain.prim.num();
        let whole = domain.prim.integer_range().map_or(Range::whole(num), |(low, high)| Range::between(low, high));
        domain.range.map_or(whole, |(low, high)| whole.meet(Range::between(rank(num, low), rank(num, high))))
    }

    pub const fn with_nan(self, nan: bool) -> Range {
        Range { nan, ..self }
    }

    pub fn has_numbers(self) -> bool {
        self.low <= self.high
    }

    pub fn is_empty(self) -> bool {
        !self.has_numbers() && !self.nan
    }

    pub fn is_point(self) -> bool {
        self.low == self.high && !self.nan
    }

    #[inline]
    pub fn contains(self, num: Num, raw: u64) -> bool {
        (self.low..=self.high).contains(&rank(num, raw)) || (self.nan && is_nan(num, raw))
    }

    /// The value in the range that is nearest to `raw`.
    #[inline]
    pub fn clamp(self, num: Num, raw: u64) -> u64 {
        match raw {
            _ if self.contains(num, raw) => raw,
            _ if !self.has_numbers() => nearest(num, f64::NAN),
            _ if is_nan(num, raw) => from_rank(num, rank(num, nearest(num, 1.0)).clamp(self.low, self.high)),
            _ => from_rank(num, rank(num, raw).clamp(self.low, self.high)),
        }
    }

    /// The raw bits of the least and the greatest number.
    #[inline]
    pub fn ends(self, num: Num) -> [u64; 2] {
        [from_rank(num, self.low), from_rank(num, self.high)]
    }

    pub fn reals(self, num: Num) -> [f64; 2] {
        self.ends(num).map(|raw| real(num, raw))
    }

    #[inline]
    pub fn meet(self, other: Range) -> Range {
        let met = Range::between(self.low.max(other.low), self.high.min(other.high));
        (if met.has_numbers() { met } else { Range::EMPTY }).with_nan(self.nan && other.nan)
    }

    #[inline]
    pub fn join(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high), nan: self.nan || other.nan }
    }

    /// The negative numbers and the others, where there are any.
    #[inline]
    fn by_sign(self) -> impl Iterator<Item = Range> + Clone {
        Range::SIGNS.into_iter().map(move |sign| self.meet(sign)).filter(|part| part.has_numbers())
    }

    fn widened(self, num: Num, steps: i64) -> Range {
        if !self.has_numbers() {
            return self;
        }
        Range { low: self.low.saturating_sub(steps), high: self.high.saturating_add(steps), ..self }
            .meet(Range::whole(num))
    }

    /// With both of the floating-point zeros if it has either, since they compare as equal.
    fn with_both_zeros(self, num: Num) -> Range {
        let has_zero = num.is_floating() && self.low <= 0 && self.high >= -1;
        if has_zero { self.join(Range::between(-1, 0)) } else { self }
    }
}
