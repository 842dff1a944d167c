//! Pattern switches. The call site gives the index of the first label that matches, from a given one on.

use super::CALL_SITE;
use super::assembler::{Assembler, ClassBuilder, Forward};
use crate::classfile::{Constant, Dynamic, Insn, InvokeKind, Test};
use crate::ops::{Bits, Relation};
use crate::types::{Num, Prim, Type};

const IS_FALSE: Test = Test::Zero(Relation::Eq);
const EQUALS: &str = "java/lang/String.equals(Ljava/lang/Object;)Z";

pub(super) fn class(mut class: ClassBuilder, site: &Dynamic) -> Option<ClassBuilder> {
    class.method(CALL_SITE, &site.descriptor, true, |code| {
        let not_null = code.parameter(0)?.jump_if(Test::NotNull);
        code.int(-1).return_result();
        code.land([not_null]);
        for (label, index) in site.arguments.iter().zip(0..) {
            let is_skipped = code.parameter(1)?.int(index).jump_if(Test::Ints(Relation::Gt));
            let mismatches = test(code, label, &*site.bootstrap.name == "enumSwitch")?;
            code.int(index).return_result();
            code.land(mismatches.into_iter().chain([is_skipped]));
        }
        code.int(site.arguments.len() as i32).return_result();
        Some(())
    })?;
    Some(class)
}

/// Falls through if the target matches the label, and returns the jumps that are taken if it doesn't.
fn test(code: &mut Assembler, label: &Constant, is_enum: bool) -> Option<Vec<Forward>> {
    let is_a = |code: &mut Assembler, ty: Type| Some(code.parameter(0)?.emit(Insn::InstanceOf(ty)).jump_if(IS_FALSE));
    let is_named = |code: &mut Assembler, name: &Constant| {
        code.emit(Insn::Push(name.clone()))
            .parameter(0)?
            .call(InvokeKind::Virtual, "java/lang/Enum.name()Ljava/lang/String;");
        Some(code.call(InvokeKind::Virtual, EQUALS).jump_if(IS_FALSE))
    };
    Some(match label {
        Constant::Class(ty) => vec![is_a(code, ty.clone())?],
        Constant::String(_) if is_enum => vec![is_named(code, label)?],
        Constant::String(text) => {
            vec![code.string(text.clone()).parameter(0)?.call(InvokeKind::Virtual, EQUALS).jump_if(IS_FALSE)]
        }
        Constant::Number(Num::Int, bits) => {
            let character = Type::class(Prim::Char.box_class());
            let is_number = is_a(code, character.clone())?;
            code.parameter(0)?.convert(&character, &Type::Prim(Prim::Int));
            let other_character = code.int(i32::from_raw(*bits)).jump_if(Test::Ints(Relation::Ne));
            let same_character = code.int(0).jump_if(IS_FALSE);
            code.land([is_number]);
            let number = Type::class("java/lang/Number");
            let is_neither = is_a(code, number.clone())?;
            code.parameter(0)?.convert(&number, &Type::Prim(Prim::Int));
            let other_number = code.int(i32::from_raw(*bits)).jump_if(Test::Ints(Relation::Ne));
            code.land([same_character]);
            vec![other_character, is_neither, other_number]
        }
        // An `EnumDesc`, made from a `ClassDesc` and a name.
        Constant::Dynamic(constant) => {
            let [_, Constant::Dynamic(class), name @ Constant::String(_)] = &constant.arguments[..] else {
                return None;
            };
            let [_, Constant::String(class)] = &class.arguments[..] else { return None };
            vec![is_a(code, Type::Class(String::from_utf16_lossy(class).replace('.', "/")))?, is_named(code, name)?]
        }
        _ => return None,
    })
}
