//! Methods that are left out whole.

use jvm_interp::classfile::{Access, Annotation, ClassFile, Code, Insn, Kind, Method};

use super::cursor::{Cursor, take};

pub fn is_generated(class: &ClassFile, method: &Method, code: &Code) -> bool {
    class.access.is_synthetic()
        || is_synthetic(method.access, &method.name)
        || class.annotations.iter().chain(&method.annotations).any(says_generated)
        || (method.access.is_private() && method.descriptor == "()V" && only_calls_super(class, method, code).is_some())
        || match class.super_name.as_deref() {
            Some("java/lang/Enum") => is_enum_member(class, method, code),
            Some("java/lang/Record") => is_record_member(method, code),
            _ => false,
        }
}

fn is_synthetic(access: Access, name: &str) -> bool {
    access.is_bridge() || (access.is_synthetic() && !name.starts_with("lambda$"))
}

fn says_generated(annotation: &Annotation) -> bool {
    annotation.class.rsplit(['/', '$']).next().is_some_and(|simple_name| simple_name.contains("Generated"))
}

/// A constructor that hands its parameters to that of its superclass, and does no more.
fn only_calls_super(class: &ClassFile, method: &Method, code: &Code) -> Option<()> {
    let mut cursor = Cursor::new(code, 0);
    cursor.load(0)?;
    for parameter in 1..=method.ty.parameters.len() {
        take!(cursor, Insn::Load(_, local) if usize::from(*local) == parameter)?;
    }
    cursor.call(class.super_name.as_deref()?, "<init>", &method.descriptor)?;
    take!(cursor, Insn::Return(None) if method.name == "<init>")
}

fn is_enum_member(class: &ClassFile, method: &Method, code: &Code) -> bool {
    match method.name.as_str() {
        "values" => method.descriptor == format!("()[L{};", class.name),
        "valueOf" => method.descriptor == format!("(Ljava/lang/String;)L{};", class.name),
        _ => method.descriptor == "(Ljava/lang/String;I)V" && only_calls_super(class, method, code).is_some(),
    }
}

fn is_record_member(method: &Method, code: &Code) -> bool {
    let [Insn::Load(Kind::Reference, 0), body @ .., Insn::Return(Some(_))] = &code.instructions[..] else {
        return false;
    };
    match body {
        [Insn::GetField(field)] => *field.name == method.name && method.ty.parameters.is_empty(),
        [Insn::InvokeDynamic(call)] | [Insn::Load(Kind::Reference, 1), Insn::InvokeDynamic(call)] => {
            *call.name == method.name && &*call.bootstrap.class == "java/lang/runtime/ObjectMethods"
        }
        _ => false,
    }
}
