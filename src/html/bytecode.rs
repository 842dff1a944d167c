//! Instructions in words, for a class without its source.

use driver_gen::{Scalar, literal, simple_name};
use jvm_interp::Op;
use jvm_interp::classfile::{Code, Constant, Insn, MemberRef, Test};

use crate::expr::relation_symbol;

fn member(member: &MemberRef) -> String {
    format!("{}.{}", simple_name(&member.class), member.name)
}

fn constant(constant: &Constant) -> String {
    match constant {
        Constant::Null => "null".to_owned(),
        Constant::Number(num, raw) => literal(Scalar(num.prim(), *raw)),
        Constant::String(units) => format!("{:?}", String::from_utf16_lossy(units)),
        Constant::Class(ty) => format!("{ty}.class"),
        Constant::MethodType(descriptor) => descriptor.to_string(),
        Constant::MethodHandle(_, method) => member(method),
        Constant::Dynamic(dynamic) => dynamic.name.to_string(),
    }
}

/// The name of an enum's variant, in lower case.
fn word(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").split(['(', ' ']).next().unwrap_or_default().to_lowercase()
}

pub fn describe(code: &Code, instruction: &Insn) -> String {
    let offset = |target: &u32| code.offsets[*target as usize];
    match instruction {
        Insn::Push(value) => format!("push {}", constant(value)),
        Insn::Load(_, local) | Insn::Store(_, local) | Insn::Ret(local) => format!("{} {local}", word(instruction)),
        Insn::Increment { local, by } => format!("increment {local} by {by}"),
        Insn::Stack(operation) => word(operation),
        Insn::Compute(Op::Convert(from, to)) => format!("convert {} to {}", word(from), to.keyword()),
        Insn::Compute(Op::CompareNanLess(num) | Op::CompareNanGreater(num)) => format!("compare {}", word(num)),
        Insn::Compute(op) => format!("{} {}", word(op), word(&op.operand(0))),
        Insn::If(Test::Zero(relation), target) => {
            format!("if {} 0 goto {}", relation_symbol(*relation), offset(target))
        }
        Insn::If(Test::Ints(relation), target) => format!("if {} goto {}", relation_symbol(*relation), offset(target)),
        Insn::If(test, target) => format!("if {} goto {}", word(test), offset(target)),
        Insn::Goto(target) | Insn::Jsr(target) => format!("{} {}", word(instruction), offset(target)),
        Insn::Switch { cases, default, .. } => {
            let cases: String = cases.iter().map(|(key, target)| format!("{key}: {}, ", offset(target))).collect();
            format!("switch {cases}default: {}", offset(default))
        }
        Insn::GetStatic(field) | Insn::PutStatic(field) | Insn::GetField(field) | Insn::PutField(field) => {
            format!("{} {}", word(instruction), member(field))
        }
        Insn::Invoke(kind, method) => format!("invoke{} {}{}", word(kind), member(method), method.descriptor),
        Insn::InvokeDynamic(dynamic) => format!("invokedynamic {}{}", dynamic.name, dynamic.descriptor),
        Insn::New(class) => format!("new {}", class.replace('/', ".")),
        Insn::NewArray(ty, _) | Insn::CheckCast(ty) | Insn::InstanceOf(ty) => format!("{} {ty}", word(instruction)),
        _ => word(instruction),
    }
}
