//! The one definition of each operator on numbers.
//!
//! A value is 64 raw bits: an `int` (or anything smaller) sign-extended, a `long` as it is,
//! a `float` in the low half with zeros above, a `double` as its bit pattern.

use crate::math::{MathClass, MathFn};
use crate::types::{Num, Prim};

/// Conversions between Rust's numbers and raw bits.
pub trait Bits: Copy {
    fn from_raw(raw: u64) -> Self;
    fn raw(self) -> u64;
}

macro_rules! bits {
    ($($ty:ty: |$raw:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Bits for $ty {
            #[inline(always)]
            fn from_raw($raw: u64) -> Self { $from }
            #[inline(always)]
            fn raw(self) -> u64 { let $value = self; $into }
        }
    )*};
}

bits! {
    i32: |raw| raw as i32, |value| i64::from(value) as u64;
    i64: |raw| raw as i64, |value| value as u64;
    f32: |raw| f32::from_bits(raw as u32), |value| value.to_bits().into();
    f64: |raw| f64::from_bits(raw), |value| value.to_bits();
}

/// A pure operation on one to three numbers. The [`Num`] is the type of its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add(Num),
    Sub(Num),
    Mul(Num),
    /// An integer zero divisor gives 0 here: the interpreter throws before it gets this far.
    Div(Num),
    Rem(Num),
    Neg(Num),
    /// The distance of a shift is always an `int`.
    Shl(Num),
    Shr(Num),
    Ushr(Num),
    And(Num),
    Or(Num),
    Xor(Num),
    /// A cast. One to `boolean` keeps the lowest bit, as a store into a boolean does.
    Convert(Num, Prim),
    /// `lcmp`, `fcmpl` and `dcmpl`: -1, 0 or 1, with -1 for NaN.
    CompareNanLess(Num),
    /// `fcmpg` and `dcmpg`: -1, 0 or 1, with 1 for NaN.
    CompareNanGreater(Num),
    Abs(Num),
    Min(Num),
    Max(Num),
    /// `floatToRawIntBits` and `doubleToRawLongBits`.
    ToRawBits(Num),
    /// `floatToIntBits` and `doubleToLongBits`, which give every NaN one pattern.
    ToBits(Num),
    /// `intBitsToFloat` and `longBitsToDouble`.
    FromBits(Num),
    LeadingZeros(Num),
    TrailingZeros(Num),
    BitCount(Num),
    Signum(Num),
    CopySign(Num),
    /// `Math.round`: a `float` gives an `int`, a `double` a `long`.
    Round(Num),
    Fma(Num),
    Sqrt,
    Floor,
    Ceil,
    Rint,
    IeeeRemainder,
    /// A function whose last bits depend on its implementation. Here that is `libm`.
    Inexact(MathClass, MathFn),
}

impl Op {
    #[inline(always)]
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Fma(_) => 3,
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | Shl(_) | Shr(_) | Ushr(_) | And(_) | Or(_) | Xor(_)
            | CompareNanLess(_) | CompareNanGreater(_) | Min(_) | Max(_) | CopySign(_) | IeeeRemainder => 2,
            Inexact(_, function) => function.arity(),
            _ => 1,
        }
    }

    /// The type of the operand at `position`.
    #[inline(always)]
    pub fn operand(self, position: usize) -> Num {
        use Op::*;
        match self {
            Shl(_) | Shr(_) | Ushr(_) if position == 1 => Num::Int,
            Add(num)
            | Sub(num)
            | Mul(num)
            | Div(num)
            | Rem(num)
            | Neg(num)
            | Shl(num)
            | Shr(num)
            | Ushr(num)
            | And(num)
            | Or(num)
            | Xor(num)
            | Convert(num, _)
            | CompareNanLess(num)
            | CompareNanGreater(num)
            | Abs(num)
            | Min(num)
            | Max(num)
            | ToRawBits(num)
            | ToBits(num)
            | FromBits(num)
            | LeadingZeros(num)
            | TrailingZeros(num)
            | BitCount(num)
            | Signum(num)
            | CopySign(num)
            | Round(num)
            | Fma(num) => num,
            Sqrt | Floor | Ceil | Rint | IeeeRemainder | Inexact(..) => Num::Double,
        }
    }

    #[inline(always)]
    pub fn result(self) -> Num {
        use Op::*;
        match self {
            Convert(_, to) => to.num(),
            CompareNanLess(_) | CompareNanGreater(_) | LeadingZeros(_) | TrailingZeros(_) | BitCount(_) => Num::Int,
            ToRawBits(Num::Float) | ToBits(Num::Float) | Round(Num::Float) => Num::Int,
            ToRawBits(_) | ToBits(_) | Round(_) => Num::Long,
            FromBits(Num::Int) => Num::Float,
            FromBits(_) => Num::Double,
            _ => self.operand(0),
        }
    }
}

/// Applies `op` with Java's semantics. Operands past its arity are ignored.
///
/// It is always inlined, so that a caller with a constant `op` gets just that operator.
#[inline(always)]
pub fn apply(op: Op, operands: [u64; 3]) -> u64 {
    match op {
        Op::Sqrt => f64::from_raw(operands[0]).sqrt().raw(),
        Op::Floor => f64::from_raw(operands[0]).floor().raw(),
        Op::Ceil => f64::from_raw(operands[0]).ceil().raw(),
        Op::Rint => f64::from_raw(operands[0]).round_ties_even().raw(),
        Op::IeeeRemainder => libm::remainder(f64::from_raw(operands[0]), f64::from_raw(operands[1])).raw(),
        Op::Inexact(_, function) => function.approximate(f64::from_raw(operands[0]), f64::from_raw(operands[1])).raw(),
        _ => match op.operand(0) {
            Num::Int => apply_int(op, operands),
            Num::Long => apply_long(op, operands),
            Num::Float => apply_float(op, operands),
            Num::Double => apply_double(op, operands),
        },
    }
}

macro_rules! cast {
    ($value:expr, $to:expr) => {
        match $to {
            Prim::Boolean => ($value as i32 & 1).raw(),
            Prim::Byte => i32::from($value as i32 as i8).raw(),
            Prim::Char => i32::from($value as i32 as u16).raw(),
            Prim::Short => i32::from($value as i32 as i16).raw(),
            Prim::Int => ($value as i32).raw(),
            Prim::Long => ($value as i64).raw(),
            Prim::Float => ($value as f32).raw(),
            Prim::Double => ($value as f64).raw(),
        }
    };
}

macro_rules! integer_operators {
    ($name:ident, $ty:ty, $unsigned:ty) => {
        #[inline(always)]
        fn $name(op: Op, [a, b, _]: [u64; 3]) -> u64 {
            let (distance, a, b) = (b as u32, <$ty>::from_raw(a), <$ty>::from_raw(b));
            let value: $ty = match op {
                Op::Add(_) => a.wrapping_add(b),
                Op::Sub(_) => a.wrapping_sub(b),
                Op::Mul(_) => a.wrapping_mul(b),
                Op::Div(_) | Op::Rem(_) if b == 0 => 0,
                Op::Div(_) => a.wrapping_div(b),
                Op::Rem(_) => a.wrapping_rem(b),
                Op::Neg(_) => a.wrapping_neg(),
                Op::Shl(_) => a.wrapping_shl(distance),
                Op::Shr(_) => a.wrapping_shr(distance),
                Op::Ushr(_) => (a as $unsigned).wrapping_shr(distance) as $ty,
                Op::And(_) => a & b,
                Op::Or(_) => a | b,
                Op::Xor(_) => a ^ b,
                Op::Convert(_, to) => return cast!(a, to),
                Op::CompareNanLess(_) | Op::CompareNanGreater(_) => a.cmp(&b) as $ty,
                Op::Abs(_) => a.wrapping_abs(),
                Op::Min(_) => a.min(b),
                Op::Max(_) => a.max(b),
                Op::FromBits(_) => return a as $unsigned as u64,
                Op::LeadingZeros(_) => a.leading_zeros() as $ty,
                Op::TrailingZeros(_) => a.trailing_zeros() as $ty,
                Op::BitCount(_) => a.count_ones() as $ty,
                Op::Signum(_) => a.signum(),
                _ => unreachable!("{op:?} takes floating-point operands"),
            };
            value.raw()
        }
    };
}

macro_rules! floating_operators {
    ($name:ident, $ty:ty, $integer:ty) => {
        #[inline(always)]
        fn $name(op: Op, operands: [u64; 3]) -> u64 {
            let [a, b, c] = [<$ty>::from_raw(operands[0]), <$ty>::from_raw(operands[1]), <$ty>::from_raw(operands[2])];
            let value: $ty = match op {
                Op::Add(_) => a + b,
                Op::Sub(_) => a - b,
                Op::Mul(_) => a * b,
                Op::Div(_) => a / b,
                Op::Rem(_) => a % b,
                Op::Neg(_) => -a,
                Op::Convert(_, to) => return cast!(a, to),
                Op::CompareNanLess(_) => return a.partial_cmp(&b).map_or(-1, |order| order as i32).raw(),
                Op::CompareNanGreater(_) => return a.partial_cmp(&b).map_or(1, |order| order as i32).raw(),
                Op::Abs(_) => a.abs(),
                Op::Min(_) | Op::Max(_) if a.is_nan() => a,
                Op::Min(_) | Op::Max(_) if b.is_nan() => b,
                // The total order puts -0.0 below 0.0, as Java does.
                Op::Min(_) => std::cmp::min_by(a, b, <$ty>::total_cmp),
                Op::Max(_) => std::cmp::max_by(a, b, <$ty>::total_cmp),
                Op::ToBits(_) if a.is_nan() => return (<$ty>::NAN.abs().to_bits() as $integer).raw(),
                Op::ToRawBits(_) | Op::ToBits(_) => return (a.to_bits() as $integer).raw(),
                Op::Signum(_) if a == 0.0 || a.is_nan() => a,
                Op::Signum(_) => a.signum(),
                Op::CopySign(_) => a.copysign(b),
                // Ties go up. `floor(a + 0.5)` would round twice.
                Op::Round(_) => {
                    let below = a.floor();
                    return ((if a - below >= 0.5 { below + 1.0 } else { below }) as $integer).raw();
                }
                Op::Fma(_) => a.mul_add(b, c),
                _ => unreachable!("{op:?} takes integer operands"),
            };
            value.raw()
        }
    };
}

integer_operators!(apply_int, i32, u32);
integer_operators!(apply_long, i64, u64);
floating_operators!(apply_float, f32, i32);
floating_operators!(apply_double, f64, i64);

/// One of Java's six comparison operators. NaN satisfies only `Ne`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Relation {
    /// The relation that holds when this one doesn't, NaN aside.
    pub fn opposite(self) -> Relation {
        match self {
            Relation::Eq => Relation::Ne,
            Relation::Ne => Relation::Eq,
            Relation::Lt => Relation::Ge,
            Relation::Le => Relation::Gt,
            Relation::Gt => Relation::Le,
            Relation::Ge => Relation::Lt,
        }
    }

    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Relation::Eq => a == b,
            Relation::Ne => a != b,
            Relation::Lt => a < b,
            Relation::Le => a <= b,
            Relation::Gt => a > b,
            Relation::Ge => a >= b,
        }
    }
}

/// A relation between two numbers that keeps its NaN sense: `!(a < b)` is `Ge` with `or_nan`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub num: Num,
    pub relation: Relation,
    /// Whether a NaN operand satisfies it too. Only set on a floating-point `<`, `<=`, `>` or `>=`.
    pub or_nan: bool,
}

impl Comparison {
    pub const fn new(num: Num, relation: Relation) -> Comparison {
        Comparison { num, relation, or_nan: false }
    }

    pub fn negated(self) -> Comparison {
        let is_order = !matches!(self.relation, Relation::Eq | Relation::Ne);
        Comparison {
            num: self.num,
            relation: self.relation.opposite(),
            or_nan: self.num.is_floating() && is_order && !self.or_nan,
        }
    }

    #[inline(always)]
    pub fn holds(self, a: u64, b: u64) -> bool {
        let (a, b) = match self.num {
            Num::Int | Num::Long => return self.relation.holds(a as i64, b as i64),
            Num::Float => (f32::from_raw(a).into(), f32::from_raw(b).into()),
            Num::Double => (f64::from_raw(a), f64::from_raw(b)),
        };
        self.relation.holds(a, b) || (self.or_nan && (a.is_nan() || b.is_nan()))
    }
}
