//! The expressions by which a test can look at an object's state.

use std::collections::HashSet;
use std::sync::Arc;

use jvm_interp::classfile::{ClassFile, Insn, MemberRef, Origin};
use jvm_interp::names::{OBJECT, STRING};
use jvm_interp::{Prim, Type};

use crate::overloads::javac_selects;
use crate::scope::{Scope, Target};
use crate::script::{Expr, Step, result_type};

/// How to look at the JDK's classes: for a type, methods without parameters.
const JDK_GETTERS: [(&str, &str, &str); 13] = [
    ("java/math/BigDecimal", "toString", "()Ljava/lang/String;"),
    ("java/math/BigInteger", "toString", "()Ljava/lang/String;"),
    ("java/lang/CharSequence", "toString", "()Ljava/lang/String;"),
    ("java/time/temporal/Temporal", "toString", "()Ljava/lang/String;"),
    ("java/time/Duration", "toString", "()Ljava/lang/String;"),
    ("java/util/List", "toArray", "()[Ljava/lang/Object;"),
    ("java/util/Collection", "size", "()I"),
    ("java/util/Map", "size", "()I"),
    ("java/util/Optional", "get", "()Ljava/lang/Object;"),
    ("java/util/OptionalDouble", "getAsDouble", "()D"),
    ("java/util/OptionalInt", "getAsInt", "()I"),
    ("java/util/OptionalLong", "getAsLong", "()J"),
    ("java/lang/Number", "doubleValue", "()D"),
];

/// Fields and getters of `object`, whose declared type is `class`: those that just read a field first.
pub fn getters(scope: &Scope, object: &Expr, class: &str) -> Vec<Step> {
    let call = |name: &str, descriptor: &str| {
        let method = MemberRef::new(class, name, descriptor);
        Step::unnamed(Expr::getter(Some(object.clone()), method.clone()), result_type(&method))
    };
    if !scope.can_name(class) {
        return Vec::new();
    }
    let classes: Vec<_> = scope.supertypes(class).into_iter().filter(|class| class.origin != Origin::Jdk).collect();
    if classes.is_empty() {
        let known = JDK_GETTERS.iter().find(|(ty, ..)| scope.class_path.is_subtype(class, ty));
        let mut steps: Vec<Step> = known.map(|(_, name, descriptor)| call(name, descriptor)).into_iter().collect();
        if scope.resolve(class, "isPresent", "()Z").is_some() {
            steps.insert(0, call("isPresent", "()Z"));
        }
        return steps;
    }
    let mut methods: Vec<Target> = classes
        .iter()
        .flat_map(Target::all)
        .filter(|target| target.needs_receiver() && is_getter(scope, target))
        .collect();
    let mut names = HashSet::new();
    methods.retain(|target| names.insert(target.method().name.clone()) && javac_selects(scope, class, target));
    methods.sort_by_key(|target| field_read_by(target).is_none());
    let mut steps = fields(scope, object, &classes);
    let has_getter = |name| methods.iter().filter_map(field_read_by).any(|read| read.name == name);
    steps.retain(|step| !matches!(&step.expr, Expr::Field { field, .. } if has_getter(field.name.clone())));
    steps.extend(methods.iter().map(|target| call(&target.method().name, &target.method().descriptor)));
    let to_string = "()Ljava/lang/String;";
    let describes_itself = scope.resolve(class, "toString", to_string).is_some_and(|found| found.class.name != OBJECT);
    if describes_itself && !steps.iter().any(|step| step.ty.as_ref().is_some_and(is_plain_value)) {
        steps.push(call("toString", to_string));
    }
    steps
}

/// The static getters of a class.
pub fn static_getters(scope: &Scope, class: &Arc<ClassFile>) -> Vec<Step> {
    Target::all(class)
        .filter(|target| target.method().access.is_static() && scope.can_call(target) && is_getter(scope, target))
        .filter(|target| javac_selects(scope, &class.name, target))
        .map(|target| Step::unnamed(Expr::getter(None, target.member()), target.method().ty.result.clone()))
        .collect()
}

fn fields(scope: &Scope, object: &Expr, classes: &[Arc<ClassFile>]) -> Vec<Step> {
    let mut names = HashSet::new();
    let mut steps = Vec::new();
    for (class, field) in classes.iter().flat_map(|class| class.fields.iter().map(move |field| (class, field))) {
        let is_hidden = !names.insert(&field.name);
        let is_usable = scope.can_use_field(class, field) && scope.can_name(&class.name) && !field.deprecated;
        if !field.access.is_static() && !is_hidden && is_usable {
            let member = MemberRef::new(&class.name, &field.name, &field.descriptor);
            steps.push(Step::unnamed(
                Expr::Field { object: Some(Box::new(object.clone())), field: member },
                Some(field.ty.clone()),
            ));
        }
    }
    steps
}

pub(crate) fn is_plain_value(ty: &Type) -> bool {
    match ty {
        Type::Prim(_) => true,
        Type::Class(name) => name == STRING || Prim::from_box_class(name).is_some(),
        Type::Array(element) => is_plain_value(element),
    }
}

pub(crate) fn is_getter(scope: &Scope, target: &Target) -> bool {
    let method = target.method();
    let has_prefix =
        |prefix: &&str| method.name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_named_so =
        ["get", "is", "has"].iter().any(has_prefix) || matches!(&*method.name, "size" | "length" | "count" | "toArray");
    method.ty.parameters.is_empty()
        && method.ty.result.is_some()
        && !method.deprecated
        && !method.access.is_bridge()
        && scope.can_use_method(target)
        && (method.access.is_public() || scope.can_name(&target.class.name))
        && (is_named_so || (field_read_by(target).is_some() && method.name != "hashCode") || is_pure_formula(target))
}

/// For a method that does nothing else.
fn field_read_by(target: &Target) -> Option<&MemberRef> {
    match &target.method().code().ok()??.instructions[..] {
        [Insn::Load(..), Insn::GetField(field), Insn::Return(_)] | [Insn::GetStatic(field), Insn::Return(_)] => {
            Some(field)
        }
        _ => None,
    }
}

/// A number computed from the state, such as `mean()`, by code that calls nothing of the program's and writes nothing.
fn is_pure_formula(target: &Target) -> bool {
    let method = target.method();
    let Ok(Some(code)) = method.code() else { return false };
    let has_effect = |instruction: &Insn| match instruction {
        Insn::PutField(_) | Insn::PutStatic(_) | Insn::ArrayStore(_) => true,
        Insn::Invoke(_, callee) => {
            !matches!(&*callee.class, "java/lang/Math" | "java/lang/StrictMath") && &*callee.name != "<init>"
        }
        _ => false,
    };
    matches!(method.ty.result, Some(Type::Prim(_)))
        && method.name != "hashCode"
        && !code.instructions.iter().any(has_effect)
}
