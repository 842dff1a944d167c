//! The `toString`, `hashCode` and `equals` of records.

use super::assembler::{Assembler, ClassBuilder};
use super::{CALL_SITE, RECIPE_ARGUMENT, concat};
use crate::classfile::{ClassFile, Constant, Dynamic, Insn, InvokeKind, MemberRef, Test};
use crate::ops::{Op, Relation};
use crate::types::{Num, Type};

type Component = (MemberRef, Type);

pub(super) fn class(mut class: ClassBuilder, record: &ClassFile, site: &Dynamic) -> Option<ClassBuilder> {
    let component = |getter: &Constant| match getter {
        Constant::MethodHandle(_, field) => Some((field.clone(), Type::parse(&field.descriptor)?)),
        _ => None,
    };
    let components: Vec<Component> = site.arguments.get(2..)?.iter().map(component).collect::<Option<_>>()?;
    match &*site.name {
        "toString" => {
            let types: Vec<_> = components.iter().map(|(_, ty)| ty.clone()).collect();
            let concat = concat::declare(&mut class, 0, &types)?;
            class.method(CALL_SITE, &site.descriptor, true, |code| to_string(code, record, &components, concat))
        }
        "hashCode" => class.method(CALL_SITE, &site.descriptor, true, |code| hash_code(code, &components)),
        "equals" => class.method(CALL_SITE, &site.descriptor, true, |code| equals(code, record, &components)),
        _ => None,
    }?;
    Some(class)
}

fn to_string(code: &mut Assembler, record: &ClassFile, components: &[Component], concat: MemberRef) -> Option<()> {
    let hole = char::from(RECIPE_ARGUMENT as u8);
    let parts: Vec<_> = components.iter().map(|(field, _)| format!("{}={hole}", field.name)).collect();
    code.string(format!("{}[{}]", record.simple_name(), parts.join(", ")).encode_utf16().collect());
    for (field, ty) in components {
        concat::prepare(code.parameter(0)?.emit(Insn::GetField(field.clone())), ty);
    }
    code.emit(Insn::Invoke(InvokeKind::Static, concat)).return_result();
    Some(())
}

fn hash_code(code: &mut Assembler, components: &[Component]) -> Option<()> {
    code.int(0);
    for (field, ty) in components {
        let hash = match ty {
            Type::Prim(prim) => format!("{}.hashCode({})I", prim.box_class(), prim.descriptor()),
            _ => "java/util/Objects.hashCode(Ljava/lang/Object;)I".into(),
        };
        code.int(31).emit(Insn::Compute(Op::Mul(Num::Int)));
        code.parameter(0)?.emit(Insn::GetField(field.clone())).call(InvokeKind::Static, &hash);
        code.emit(Insn::Compute(Op::Add(Num::Int)));
    }
    code.return_result();
    Some(())
}

fn equals(code: &mut Assembler, record: &ClassFile, components: &[Component]) -> Option<()> {
    let is_other_class =
        code.parameter(1)?.emit(Insn::InstanceOf(Type::class(&record.name))).jump_if(Test::Zero(Relation::Eq));
    let mut unequal = vec![is_other_class];
    for (field, ty) in components {
        for side in 0..2 {
            code.parameter(side)?.emit(Insn::GetField(field.clone()));
        }
        let (compare, differs) = match ty {
            Type::Prim(prim) => (format!("{}.compare({1}{1})I", prim.box_class(), prim.descriptor()), Relation::Ne),
            _ => ("java/util/Objects.equals(Ljava/lang/Object;Ljava/lang/Object;)Z".into(), Relation::Eq),
        };
        unequal.push(code.call(InvokeKind::Static, &compare).jump_if(Test::Zero(differs)));
    }
    code.int(1).return_result();
    code.land(unequal);
    code.int(0).return_result();
    Some(())
}
