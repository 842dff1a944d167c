//! The inner loops of evaluation. Each is `apply` or `holds` with a constant operator, which the compiler
//! reduces to that operator's instructions, and in lanes to vector instructions.
//!
//! The loops over lanes are compiled a second time for AVX2, and the processor's version is chosen at run time.

use jvm_interp::Num::{Double, Float, Int, Long};
use jvm_interp::{Comparison, Op, Prim, Relation, apply};
use multiversion::multiversion;

use super::problem::Slot;

/// The points in a batch.
pub const LANES: usize = 64;

/// A value for each point of a batch.
pub type Lanes = [u64; LANES];

/// A computed term in the form that is quickest to evaluate.
#[derive(Clone, Copy)]
pub struct Step {
    pub code: Code,
    pub slot: u32,
    pub operands: [u32; 2],
}

macro_rules! arithmetic {
    ($($code:ident = $op:ident($($type:path),*),)*) => {
        /// The commonest operators have a code of their own, so that each compiles to its one instruction.
        #[derive(Clone, Copy)]
        pub enum Code {
            $($code,)*
            Other,
        }

        impl Code {
            pub fn of(op: Op) -> Code {
                match op {
                    $(Op::$op($($type),*) => Code::$code,)*
                    _ => Code::Other,
                }
            }
        }

        /// Evaluates steps up to the first that has no code, and gives those that are left.
        #[inline]
        pub fn evaluate_arithmetic<'s>(steps: &'s [Step], values: &mut [u64]) -> &'s [Step] {
            for (done, step) in steps.iter().enumerate() {
                let operands = [values[step.operands[0] as Slot], values[step.operands[1] as Slot], 0];
                values[step.slot as Slot] = match step.code {
                    $(Code::$code => apply(Op::$op($($type),*), operands),)*
                    Code::Other => return &steps[done..],
                };
            }
            &[]
        }

        /// Evaluates an operator in every lane. Whether it has a code, without which nothing is done.
        #[multiversion(targets("x86_64+avx2"))]
        pub fn evaluate_lanes(code: Code, a: &Lanes, b: &Lanes, results: &mut Lanes) -> bool {
            match code {
                $(Code::$code => in_each_lane(a, b, results, |a, b| apply(Op::$op($($type),*), [a, b, 0])),)*
                Code::Other => return false,
            }
            true
        }
    };
}

arithmetic! {
    Dadd = Add(Double), Dsub = Sub(Double), Dmul = Mul(Double), Ddiv = Div(Double),
    Fadd = Add(Float), Fsub = Sub(Float), Fmul = Mul(Float), Fdiv = Div(Float),
    Iadd = Add(Int), Isub = Sub(Int), Imul = Mul(Int), Iand = And(Int), Ior = Or(Int), Ixor = Xor(Int),
    Ladd = Add(Long), Lsub = Sub(Long), Lmul = Mul(Long), Land = And(Long), Lor = Or(Long), Lxor = Xor(Long),
    Ishl = Shl(Int), Ishr = Shr(Int), Iushr = Ushr(Int), Lshl = Shl(Long), Lshr = Shr(Long), Lushr = Ushr(Long),
    I2l = Convert(Int, Prim::Long), L2i = Convert(Long, Prim::Int), I2d = Convert(Int, Prim::Double),
    F2d = Convert(Float, Prim::Double), D2f = Convert(Double, Prim::Float),
    Dneg = Neg(Double), Dabs = Abs(Double), Dbits = ToRawBits(Double), Lbits = FromBits(Long),
}

#[inline(always)]
fn in_each_lane(a: &Lanes, b: &Lanes, results: &mut Lanes, operator: impl Fn(u64, u64) -> u64) {
    for lane in 0..LANES {
        results[lane] = operator(a[lane], b[lane]);
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn broadcast(raw: u64, lanes: &mut Lanes) {
    lanes.fill(raw);
}

/// Adds 1 to `misses` in each lane where the comparison fails.
#[multiversion(targets("x86_64+avx2"))]
pub fn count_misses(comparison: Comparison, left: &Lanes, right: &Lanes, misses: &mut Lanes) {
    macro_rules! specialised {
        ($($num:ident $or_nan:literal: $($relation:ident)*;)*) => {
            match (comparison.num, comparison.or_nan, comparison.relation) {
                $($(($num, $or_nan, Relation::$relation) => add_failures(left, right, misses, |a, b| {
                    Comparison { num: $num, relation: Relation::$relation, or_nan: $or_nan }.holds(a, b)
                }),)*)*
                _ => add_failures(left, right, misses, |a, b| comparison.holds(a, b)),
            }
        };
    }
    specialised! {
        Int false: Eq Ne Lt Le Gt Ge;
        Long false: Eq Ne Lt Le Gt Ge;
        Float false: Eq Ne Lt Le Gt Ge;
        Double false: Eq Ne Lt Le Gt Ge;
        Float true: Lt Le Gt Ge;
        Double true: Lt Le Gt Ge;
    }
}

#[inline(always)]
fn add_failures(left: &Lanes, right: &Lanes, misses: &mut Lanes, holds: impl Fn(u64, u64) -> bool) {
    for lane in 0..LANES {
        misses[lane] += u64::from(!holds(left[lane], right[lane]));
    }
}
