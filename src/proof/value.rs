//! What a local variable, a stack entry or a field may hold.

use jvm_interp::classfile::{Constant, Kind};
use jvm_interp::{Num, Op, Prim, Type};

use super::number::{Number, widen_range};
use crate::solve::Range;

pub const ANY_LENGTH: Range = Range::between(0, i32::MAX as i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Number(Number),
    Reference(Reference),
    /// A local variable that verified code can't read.
    Unset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub may_be_null: bool,
    /// Whether it may be a copy of the receiver that the running constructor started with.
    pub may_be_this: bool,
    /// Whether it may be an object that came from anywhere else.
    pub may_be_other: bool,
    /// Its length, if it is an array.
    pub length: Range,
}

impl Reference {
    pub const OBJECT: Reference =
        Reference { may_be_null: false, may_be_this: false, may_be_other: true, length: ANY_LENGTH };
    pub const ANY: Reference = Reference { may_be_null: true, ..Reference::OBJECT };
    pub const NULL: Reference = Reference { may_be_other: false, length: Range::EMPTY, ..Reference::ANY };
    pub const THIS: Reference = Reference { may_be_this: true, may_be_other: false, ..Reference::OBJECT };

    pub fn may_be_object(self) -> bool {
        self.may_be_this || self.may_be_other
    }

    /// The part that is null, or the part that isn't.
    pub fn assuming(self, is_null: bool) -> Option<Reference> {
        match is_null {
            true => self.may_be_null.then_some(Reference::NULL),
            false => self.may_be_object().then_some(Reference { may_be_null: false, ..self }),
        }
    }
}

impl Value {
    pub fn any(ty: &Type) -> Value {
        match ty {
            Type::Prim(prim) => Value::Number(Number::any(*prim)),
            _ => Value::Reference(Reference::ANY),
        }
    }

    /// What a field holds before it is assigned.
    pub fn default_of(ty: &Type) -> Value {
        match ty {
            Type::Prim(prim) => Value::Number(Number::constant(prim.num(), 0)),
            _ => Value::Reference(Reference::NULL),
        }
    }

    pub fn of_constant(constant: &Constant) -> Value {
        match constant {
            Constant::Null => Value::Reference(Reference::NULL),
            Constant::Number(num, raw) => Value::Number(Number::constant(*num, *raw)),
            Constant::Dynamic(dynamic) => Type::parse(&dynamic.descriptor).map_or(Value::Unset, |ty| Value::any(&ty)),
            _ => Value::Reference(Reference::OBJECT),
        }
    }

    pub fn kind(self) -> Option<Kind> {
        match self {
            Value::Number(number) => Some(Kind::Number(number.num)),
            Value::Reference(_) => Some(Kind::Reference),
            Value::Unset => None,
        }
    }

    pub fn number(self) -> Option<Number> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }

    pub fn reference(self) -> Option<Reference> {
        if let Value::Reference(reference) = self { Some(reference) } else { None }
    }

    /// The value as another method sees it.
    pub fn exported(self) -> Value {
        let Value::Reference(reference) = self else { return self };
        Value::Reference(Reference { may_be_this: false, may_be_other: reference.may_be_object(), ..reference })
    }

    /// The value once it is stored in a field of type `ty`, or returned as one. The JVM cuts an `int` down to fit.
    pub fn stored_as(self, ty: &Type) -> Value {
        match (self, ty) {
            _ if self.kind() != Some(Kind::of(ty)) => Value::any(ty),
            (Value::Number(number), &Type::Prim(prim)) if prim < Prim::Int => {
                Value::Number(Number::apply(Op::Convert(Num::Int, prim), [number; 3], false))
            }
            _ => self.exported(),
        }
    }

    pub fn join(self, other: Value) -> Value {
        match (self, other) {
            _ if self == other => self,
            (Value::Number(a), Value::Number(b)) if a.num == b.num => Value::Number(a.join(b)),
            (Value::Reference(a), Value::Reference(b)) => Value::Reference(Reference {
                may_be_null: a.may_be_null || b.may_be_null,
                may_be_this: a.may_be_this || b.may_be_this,
                may_be_other: a.may_be_other || b.may_be_other,
                length: a.length.join(b.length),
            }),
            _ => Value::Unset,
        }
    }

    /// A superset of `grown` that can grow only a few more times. `thresholds` has sorted ranks for each [`Num`].
    pub fn widen(self, grown: Value, thresholds: &[Vec<i64>; 4]) -> Value {
        match (self, grown) {
            (Value::Number(old), Value::Number(new)) => Value::Number(old.widen(new, &thresholds[new.num as usize])),
            (Value::Reference(old), Value::Reference(new)) => {
                let length = widen_range(old.length, new.length, &thresholds[Num::Int as usize]).meet(ANY_LENGTH);
                Value::Reference(Reference { length, ..new })
            }
            _ => grown,
        }
    }
}
