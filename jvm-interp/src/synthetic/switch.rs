//! Pattern switches. The call site gives the index of the first label that matches, from a given one on.

use super::CALL_SITE;
use super::assembler::{Assembler, ClassBuilder, Forward};
use crate::classfile::{Constant, Dynamic, Insn, InvokeKind, MemberRef, Test};
use crate::names::OBJECT;
use crate::ops::{Bits, Relation};
use crate::types::{Num, Prim, Type};

const IS_FALSE: Test = Test::Zero(Relation::Eq);
const EQUALS: &str = "java/lang/Object.equals(Ljava/lang/Object;)Z";

pub(super) fn class(mut class: ClassBuilder, site: &Dynamic) -> Option<ClassBuilder> {
    class.method(CALL_SITE, &site.descriptor, true, |code| {
        if !matches!(code.ty.parameters.first()?, Type::Prim(_)) {
            let not_null = code.parameter(0)?.jump_if(Test::NotNull);
            code.int(-1).return_result();
            code.land([not_null]);
        }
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

/// Falls through if the selector matches the label, and returns the jumps that are taken if it doesn't.
fn test(code: &mut Assembler, label: &Constant, is_enum: bool) -> Option<Vec<Forward>> {
    if let Some(prim) = label.primitive_class() {
        return is_primitive(code, prim);
    }
    Some(match label {
        Constant::Class(ty) => vec![is_a(code, ty.clone())?],
        Constant::String(_) if is_enum => vec![is_named(code, label)?],
        Constant::String(text) => vec![equals_selector(code.string(text.clone()))?],
        Constant::Number(Num::Int, bits) => is_int(code, i32::from_raw(*bits))?,
        Constant::Number(num, _) => {
            code.emit(Insn::Push(label.clone())).convert(&Type::Prim(num.prim()), &Type::class(OBJECT));
            vec![equals_selector(code)?]
        }
        // `Boolean.TRUE` or `Boolean.FALSE`.
        Constant::Dynamic(constant) if &*constant.bootstrap.name == "getStaticFinal" => {
            let field = MemberRef::new(Prim::Boolean.box_class(), &constant.name, &constant.descriptor);
            vec![equals_selector(code.emit(Insn::GetStatic(field)))?]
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

/// Pushes the selector, converted to `ty`.
fn selector_as<'a>(code: &'a mut Assembler, ty: &Type) -> Option<&'a mut Assembler> {
    let selector = code.ty.parameters.first()?.clone();
    code.parameter(0)?.convert(&selector, ty);
    Some(code)
}

fn is_a(code: &mut Assembler, ty: Type) -> Option<Forward> {
    Some(selector_as(code, &Type::class(OBJECT))?.emit(Insn::InstanceOf(ty)).jump_if(IS_FALSE))
}

/// Compares the object on top of the stack with the selector.
fn equals_selector(code: &mut Assembler) -> Option<Forward> {
    Some(selector_as(code, &Type::class(OBJECT))?.call(InvokeKind::Virtual, EQUALS).jump_if(IS_FALSE))
}

fn is_named(code: &mut Assembler, name: &Constant) -> Option<Forward> {
    code.emit(Insn::Push(name.clone()))
        .parameter(0)?
        .call(InvokeKind::Virtual, "java/lang/Enum.name()Ljava/lang/String;");
    Some(code.call(InvokeKind::Virtual, EQUALS).jump_if(IS_FALSE))
}

/// An `int` label matches a primitive, a `Character` or a `Number` of that value.
fn is_int(code: &mut Assembler, value: i32) -> Option<Vec<Forward>> {
    let differs = |code: &mut Assembler, ty: &Type| {
        code.parameter(0)?.convert(ty, &Type::Prim(Prim::Int));
        Some(code.int(value).jump_if(Test::Ints(Relation::Ne)))
    };
    if let selector @ Type::Prim(_) = code.ty.parameters.first()?.clone() {
        return Some(vec![differs(code, &selector)?]);
    }
    let (character, number) = (Type::class(Prim::Char.box_class()), Type::class("java/lang/Number"));
    let is_no_character = is_a(code, character.clone())?;
    let other_character = differs(code, &character)?;
    let same_character = code.int(0).jump_if(IS_FALSE);
    code.land([is_no_character]);
    let mismatches = vec![other_character, is_a(code, number.clone())?, differs(code, &number)?];
    code.land([same_character]);
    Some(mismatches)
}

/// A primitive or a box matches a primitive type that holds its value exactly. Any other object must be its box.
fn is_primitive(code: &mut Assembler, wanted: Prim) -> Option<Vec<Forward>> {
    let own = match code.ty.parameters.first()? {
        Type::Prim(prim) => Some(*prim),
        Type::Class(class) => Prim::from_box_class(class),
        Type::Array(_) => None,
    };
    let Some(own) = own else { return Some(vec![is_a(code, Type::class(wanted.box_class()))?]) };
    if always_fits(own, wanted) {
        return Some(Vec::new());
    }
    let from = own.num().prim();
    let [from_name, to_name] = [from, wanted].map(|prim| prim.keyword()[..1].to_uppercase() + &prim.keyword()[1..]);
    let is_exact =
        format!("java/lang/runtime/ExactConversionsSupport.is{from_name}To{to_name}Exact({})Z", from.descriptor());
    Some(vec![selector_as(code, &Type::Prim(own))?.call(InvokeKind::Static, &is_exact).jump_if(IS_FALSE)])
}

/// Whether the conversion is unconditionally exact (JLS 5.7.2).
fn always_fits(from: Prim, to: Prim) -> bool {
    use Prim::*;
    from == to
        || matches!(
            (from, to),
            (Byte, Short) | (Byte | Short | Char, Int | Long | Float | Double) | (Int, Long | Double) | (Float, Double)
        )
}
