//! The library methods that are operators.

use super::{Behaviour, Signature};
use crate::classfile::Method;
use crate::interpreter::Interpreter;
use crate::math::MathClass;
use crate::ops::Op;
use crate::shadow::Shadow;
use crate::types::Type;

pub(super) fn find<S: Shadow>(signature: Signature) -> Option<Behaviour<S>> {
    let Signature { class, name, method, .. } = signature;
    let Some(Type::Prim(first)) = method.ty.parameters.first().filter(|_| method.access.is_static()) else {
        return None;
    };
    Op::of_method(class, name, first.num()).map(Behaviour::Operator)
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
