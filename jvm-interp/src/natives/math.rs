//! The library methods that are operators.

use super::{Behaviour, Signature};
use crate::classfile::Method;
use crate::interpreter::Interpreter;
use crate::math::{MathClass, MathFn};
use crate::ops::Op;
use crate::shadow::Shadow;
use crate::types::{Num, Type};

pub(super) fn find<S: Shadow>(signature: Signature) -> Option<Behaviour<S>> {
    let Signature { class, name, method, .. } = signature;
    let Some(Type::Prim(first)) = method.ty.parameters.first().filter(|_| method.access.is_static()) else {
        return None;
    };
    let num = first.num();
    let op = match (class, name) {
        ("java/lang/Math", _) => math(MathClass::Math, name, num)?,
        // It takes a NaN as positive, and its bytecode says so.
        ("java/lang/StrictMath", "copySign") => return None,
        ("java/lang/StrictMath", _) => math(MathClass::StrictMath, name, num)?,
        ("java/lang/Float" | "java/lang/Double", "floatToRawIntBits" | "doubleToRawLongBits") => Op::ToRawBits(num),
        ("java/lang/Float" | "java/lang/Double", "floatToIntBits" | "doubleToLongBits") => Op::ToBits(num),
        ("java/lang/Float" | "java/lang/Double", "intBitsToFloat" | "longBitsToDouble") => Op::FromBits(num),
        ("java/lang/Integer" | "java/lang/Long", "numberOfLeadingZeros") => Op::LeadingZeros(num),
        ("java/lang/Integer" | "java/lang/Long", "numberOfTrailingZeros") => Op::TrailingZeros(num),
        ("java/lang/Integer" | "java/lang/Long", "bitCount") => Op::BitCount(num),
        _ => return None,
    };
    Some(Behaviour::Operator(op))
}

fn math(class: MathClass, name: &str, num: Num) -> Option<Op> {
    Some(match name {
        "abs" => Op::Abs(num),
        "min" => Op::Min(num),
        "max" => Op::Max(num),
        "signum" => Op::Signum(num),
        "copySign" => Op::CopySign(num),
        "round" => Op::Round(num),
        "fma" => Op::Fma(num),
        "sqrt" => Op::Sqrt,
        "floor" => Op::Floor,
        "ceil" => Op::Ceil,
        "rint" => Op::Rint,
        "IEEEremainder" => Op::IeeeRemainder,
        _ => Op::Inexact(class, *MathFn::ALL.iter().find(|function| function.name() == name)?),
    })
}

impl<S: Shadow> Interpreter<S> {
    /// Whether a function of `StrictMath` hands over to a watched class of `FdLibm`.
    pub(super) fn implementation_is_watched(&mut self, op: Op, method: &Method) -> bool {
        if method.access.is_native() || !matches!(op, Op::Inexact(MathClass::StrictMath, _) | Op::IeeeRemainder) {
            return false;
        }
        let (initial, rest) = method.name.split_at(1);
        let Ok(class) = self.program.load(&format!("java/lang/FdLibm${}{rest}", initial.to_uppercase())) else {
            return false;
        };
        let compute = self.program.declared_method(class, "compute", &method.descriptor);
        compute.is_some_and(|compute| self.program.method(compute).watch.is_some())
    }
}
