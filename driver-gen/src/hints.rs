//! What a class's bytecode suggests about its inputs: the strings that it expects, and the calls that change it.

use std::collections::HashSet;

use indexmap::IndexSet;
use jvm_interp::classfile::{ClassFile, Constant, Insn, InvokeKind, MemberRef, Origin};
use jvm_interp::{Prim, Type};

use crate::scope::{Scope, Target};

const MAX_SET_UP_METHODS: usize = 8;
pub const MAX_STRINGS: usize = 16;
const NUMERIC_SPELLINGS: [&str; 8] = ["1", "-2.5", "0", "1e3", "", "abc", "NaN", " 7 "];

/// The strings of a method, then a few numeric spellings, then the strings of the rest of its class.
pub fn strings(class: &ClassFile, method: usize) -> impl Iterator<Item = String> {
    let constants = |index: usize| {
        let code = class.methods[index].code().ok().flatten();
        code.into_iter().flat_map(|code| &code.instructions).filter_map(|instruction| match instruction {
            // Longer ones are messages, which code doesn't compare its inputs with.
            Insn::Push(Constant::String(text)) if text.len() <= 24 => String::from_utf16(text).ok(),
            _ => None,
        })
    };
    let (first, others) = NUMERIC_SPELLINGS.split_at(1);
    let mut found: IndexSet<String> = first.iter().map(|&text| text.to_owned()).collect();
    found.extend(constants(method).take(MAX_STRINGS / 2));
    found.extend(others.iter().map(|&text| text.to_owned()));
    found.extend((0..class.methods.len()).flat_map(constants).take(MAX_STRINGS));
    found.into_iter()
}

/// The methods that a test can call to change an instance of `receiver`, those with plain parameters first.
pub fn mutators(scope: &Scope, receiver: &str) -> Vec<Target> {
    let is_mutator = |candidate: &Target| {
        let method = candidate.method();
        // An inherited generic method has other parameter types here than its descriptor says.
        let is_inherited_generic = candidate.class.name != receiver && method.signature.is_some();
        candidate.needs_receiver()
            && scope.can_call(candidate)
            && method.ty.parameters.iter().all(|ty| scope.can_name_type(ty))
            && !is_inherited_generic
            && changes_receiver(scope, candidate, 2)
    };
    let classes = scope.superclasses(receiver).filter(|class| class.origin != Origin::Jdk);
    let mut found: Vec<Target> = classes.flat_map(|class| Target::all(&class)).filter(is_mutator).collect();
    // An override comes before the method that it overrides.
    let mut seen = HashSet::new();
    found.retain(|mutator| seen.insert((mutator.method().name.clone(), mutator.method().ty.parameters.clone())));
    found.sort_by_key(|mutator| {
        let parameters = &mutator.method().ty.parameters;
        (parameters.iter().filter(|ty| matches!(ty, Type::Class(_))).count(), parameters.is_empty())
    });
    found.truncate(MAX_SET_UP_METHODS);
    found
}

/// A guess from the bytecode: it writes a field, or it is `void` and reads one, which it may change through.
fn changes_receiver(scope: &Scope, target: &Target, depth: u32) -> bool {
    let Ok(Some(code)) = target.method().code() else { return false };
    let is_own = |member: &MemberRef| scope.class_path.is_subtype(&target.class.name, &member.class);
    let is_command = match &target.method().ty.result {
        None => true,
        Some(result) => *result == Type::Prim(Prim::Boolean) && target.method().name.starts_with("add"),
    };
    code.instructions.iter().any(|instruction| match instruction {
        Insn::PutField(field) => is_own(field),
        Insn::GetField(field) => is_command && is_own(field) && field.descriptor.len() > 1,
        Insn::Invoke(kind, callee)
            if depth > 0 && *kind != InvokeKind::Static && &*callee.name != "<init>" && is_own(callee) =>
        {
            let callee = scope.resolve(&target.class.name, &callee.name, &callee.descriptor);
            callee
                .is_some_and(|callee| callee.class.origin != Origin::Jdk && changes_receiver(scope, &callee, depth - 1))
        }
        _ => false,
    })
}
