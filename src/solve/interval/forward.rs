//! From the ranges of an operator's operands to that of its result.

use jvm_interp::Num::{Double, Float, Int, Long};
use jvm_interp::{Op, Prim, apply};

use super::{Range, floating, integer};
use crate::solve::number::{from_rank, nearest};

/// Calls `$known` with the operator as a constant if it is one of those listed, so that it compiles to a few
/// instructions. Any other goes to `$other`.
macro_rules! specialised {
    ($op:ident, $known:expr, $other:expr, $($name:ident($($kind:path),+))*) => {
        match $op {
            $(Op::$name($($kind),+) => {
                let $op = Op::$name($($kind),+);
                $known
            })*
            _ => $other,
        }
    };
}

/// A range with every result of `op`. `is_repeated` says that both operands are one term, as in `x * x`.
pub fn image(op: Op, operands: [Range; 3], is_repeated: bool) -> Range {
    if is_repeated {
        return general_image(op, operands, true);
    }
    // Most terms are plain arithmetic.
    specialised! {
        op, floating::arithmetic(op, operands[0], operands[1]), general_image(op, operands, false),
        Add(Double) Sub(Double) Mul(Double) Div(Double) Add(Float) Sub(Float) Mul(Float) Div(Float)
    }
}

fn general_image(op: Op, operands: [Range; 3], is_repeated: bool) -> Range {
    let used = &operands[..op.arity()];
    if used.iter().any(|operand| operand.is_empty()) {
        return Range::EMPTY;
    }
    let [a, b, _] = operands;
    match op {
        Op::Inexact(_, function) => floating::inexact_image(op, function, a, b),
        _ if used.iter().all(|operand| operand.is_point()) => {
            let raws = std::array::from_fn(|position| from_rank(op.operand(position), operands[position].low));
            Range::point(op.result(), apply(op, raws))
        }
        Op::Mul(_) if is_repeated => {
            a.by_sign().fold(Range::EMPTY.with_nan(a.nan), |squares, part| squares.join(image(op, [part; 3], false)))
        }
        Op::Sub(num) | Op::Div(num) | Op::Rem(num) if is_repeated => {
            // These have one result for all ordinary numbers of a sign, and another for zeros and infinities.
            let parts = a.by_sign().flat_map(|part| [part.low, part.low + i64::from(part.low < part.high), part.high]);
            let results = parts.map(|rank| Range::point(num, apply(op, [from_rank(num, rank); 3])));
            results.fold(Range::EMPTY.with_nan(a.nan), Range::join)
        }
        Op::Convert(from, to @ (Prim::Boolean | Prim::Byte | Prim::Char | Prim::Short)) if from != Int => {
            let as_int = image(Op::Convert(from, Prim::Int), operands, false);
            image(Op::Convert(Int, to), [as_int; 3], false)
        }
        _ if op.operand(0).is_floating() => floating::image(op, a, b),
        _ => integer::image(op, a, b),
    }
}

/// The image of the numbers in `a` and `b`, under an operator that is monotone in each.
pub fn corners(op: Op, a: Range, b: Range) -> Range {
    // These take a floating-point number apart, as range reductions do.
    specialised! {
        op, inlined_corners(op, a, b), inlined_corners(op, a, b),
        And(Int) And(Long) Or(Int) Or(Long) Shr(Int) Shr(Long) Ushr(Int) Ushr(Long)
        Neg(Double) Abs(Double) ToRawBits(Double) ToBits(Double) FromBits(Long)
        Convert(Int, Prim::Double) Convert(Long, Prim::Double) Convert(Double, Prim::Int) Convert(Double, Prim::Long)
    }
}

#[inline(always)]
pub fn inlined_corners(op: Op, a: Range, b: Range) -> Range {
    if !a.has_numbers() || (op.arity() > 1 && !b.has_numbers()) {
        return Range::EMPTY;
    }
    let (firsts, seconds) = (a.ends(op.operand(0)), b.ends(op.operand(1)));
    let firsts = &firsts[..if a.low == a.high { 1 } else { 2 }];
    let seconds = &seconds[..if op.arity() == 1 || b.low == b.high { 1 } else { 2 }];
    let mut result = Range::EMPTY;
    for &first in firsts {
        for &second in seconds {
            result = result.join(Range::point(op.result(), apply(op, [first, second, 0])));
        }
    }
    result
}

/// The same for an operator that is monotone while the signs of its operands stay the same.
pub fn corners_by_sign(op: Op, a: Range, b: Range) -> Range {
    if op.arity() == 1 {
        return a.by_sign().fold(Range::EMPTY, |result, a| result.join(corners(op, a, a)));
    }
    a.by_sign().fold(Range::EMPTY, |result, a| b.by_sign().fold(result, |result, b| result.join(corners(op, a, b))))
}

/// What `op` gives for a NaN operand, if it can have one. This is for operators that ignore the other operand then.
pub fn image_of_nan(op: Op, a: Range, b: Range) -> Range {
    if a.nan || (op.arity() > 1 && b.nan) {
        Range::point(op.result(), apply(op, [nearest(op.operand(0), f64::NAN); 3]))
    } else {
        Range::EMPTY
    }
}
