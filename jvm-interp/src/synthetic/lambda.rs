//! Lambdas and method references.

use std::sync::Arc;

use super::assembler::{Assembler, ClassBuilder};
use super::{CALL_SITE, SOLE_INSTANCE, member};
use crate::classfile::{Constant, Dynamic, Insn, InvokeKind, Kind, MemberRef, StackOp};
use crate::names::OBJECT;
use crate::types::{MethodType, Type};

/// The flags of `altMetafactory`.
const SERIALIZABLE: u64 = 1;
const HAS_MARKERS: u64 = 2;
const HAS_BRIDGES: u64 = 4;

/// The reference kinds of method handles.
const VIRTUAL: u8 = 5;
const STATIC: u8 = 6;
const SPECIAL: u8 = 7;
const CONSTRUCTOR: u8 = 8;
const INTERFACE: u8 = 9;

pub(super) fn class(name: String, site: &Dynamic) -> Option<ClassBuilder> {
    let [Constant::MethodType(erased), Constant::MethodHandle(kind, target), Constant::MethodType(exact), extras @ ..] =
        &site.arguments[..]
    else {
        return None;
    };
    let MethodType { parameters: captured, result: Some(Type::Class(interface)) } =
        MethodType::parse(&site.descriptor)?
    else {
        return None;
    };
    let mut class = ClassBuilder::new(name, OBJECT);
    class.implement(&interface);
    let fields: Vec<_> =
        captured.iter().enumerate().map(|(index, ty)| class.field(&format!("captured{index}"), ty)).collect();
    let name = class.name().into();
    class.method(CALL_SITE, &site.descriptor, true, |code| instantiate(code, name, &fields))?;

    let exact = MethodType::parse(exact)?;
    let mut descriptors = vec![erased.clone()];
    read_extras(extras, &mut class, &mut descriptors)?;
    for descriptor in descriptors {
        class.method(&site.name, &descriptor, false, |code| forward(code, &fields, &exact, *kind, target))?;
    }
    Some(class)
}

fn read_extras(extras: &[Constant], class: &mut ClassBuilder, bridges: &mut Vec<Arc<str>>) -> Option<()> {
    let [Constant::Number(_, flags), rest @ ..] = extras else { return Some(()) };
    if flags & SERIALIZABLE != 0 {
        class.implement("java/io/Serializable");
    }
    for extra in rest {
        match extra {
            Constant::Class(Type::Class(marker)) if flags & HAS_MARKERS != 0 => class.implement(marker),
            Constant::MethodType(bridge) if flags & HAS_BRIDGES != 0 => bridges.push(bridge.clone()),
            Constant::Number(..) => {}
            _ => return None,
        }
    }
    Some(())
}

fn instantiate(code: &mut Assembler, class: Arc<str>, fields: &[MemberRef]) -> Option<()> {
    if fields.is_empty() {
        let descriptor = Type::class(OBJECT).descriptor().into();
        let instance = Dynamic { name: class, descriptor, bootstrap: member(SOLE_INSTANCE), arguments: Vec::new() };
        code.emit(Insn::Push(Constant::Dynamic(Arc::new(instance))));
    } else {
        code.emit(Insn::New(class));
    }
    for (index, field) in fields.iter().enumerate() {
        code.emit(Insn::Stack(StackOp::Dup)).parameter(index)?.emit(Insn::PutField(field.clone()));
    }
    code.return_result();
    Some(())
}

/// Writes the interface's method, which passes the captured values and its own arguments to `target`.
fn forward(code: &mut Assembler, fields: &[MemberRef], exact: &MethodType, kind: u8, target: &MemberRef) -> Option<()> {
    let MethodType { mut parameters, mut result } = MethodType::parse(&target.descriptor)?;
    let owner = Type::from_class_name(&target.class)?;
    let invoke = match kind {
        STATIC => InvokeKind::Static,
        VIRTUAL => InvokeKind::Virtual,
        INTERFACE => InvokeKind::Interface,
        SPECIAL | CONSTRUCTOR => InvokeKind::Special,
        _ => return None,
    };
    if kind == CONSTRUCTOR {
        code.emit(Insn::New(target.class.clone())).emit(Insn::Stack(StackOp::Dup));
        result = Some(owner);
    } else if kind != STATIC {
        parameters.insert(0, owner);
    }
    for field in fields {
        code.emit(Insn::Load(Kind::Reference, 0)).emit(Insn::GetField(field.clone()));
    }
    let own = code.ty.clone();
    for (index, erased) in own.parameters.iter().enumerate() {
        let exact = exact.parameters.get(index)?;
        code.parameter(index)?.convert(erased, exact);
        code.convert(exact, parameters.get(fields.len() + index)?);
    }
    code.emit(Insn::Invoke(invoke, target.clone()));
    if let Some(wanted) = &own.result {
        code.convert(&result?, wanted);
    }
    code.return_result();
    Some(())
}
