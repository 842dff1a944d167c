//! Calls with arguments that can show an object's private state, such as `get(1, 0)` or `valueAt(2.5)`.

use std::collections::HashSet;

use jvm_interp::classfile::{Insn, MemberRef, Origin};
use jvm_interp::{Bits, Num, Op, Prim, Type, apply};

use crate::getters::{is_getter, is_plain_value};
use crate::overloads::javac_selects;
use crate::scope::{Scope, Target};
use crate::script::{Expr, Scalar, Step};

const MAX_METHODS: usize = 24;

/// For methods of one or two `int`s, which are often indices.
const INDICES: [&[&[f64]]; 2] = [
    &[&[0.0], &[1.0], &[2.0], &[40.0]],
    &[&[0.0, 0.0], &[0.0, 1.0], &[1.0, 0.0], &[1.0, 1.0], &[1.0, 2.0], &[2.0, 1.0], &[2.0, 2.0]],
];
/// For other methods: the first of one of these lists, as many as they have parameters.
const NUMBERS: [&[f64]; 2] = [&[3.5, 5.25, 8.5, 9.75], &[0.25, 0.75, 1.5, 2.75]];

/// Calls on `object`, whose declared type is `class`, or without one of that class's static methods.
/// Methods that seem to change nothing come first.
pub fn queries(scope: &Scope, object: Option<&Expr>, class: &str) -> Vec<Step> {
    let classes = scope.supertypes(class).into_iter().filter(|class| class.origin != Origin::Jdk);
    let mut signatures = HashSet::new();
    let mut methods: Vec<Target> = (classes.flat_map(|class| Target::all(&class)))
        .filter(|target| target.needs_receiver() == object.is_some() && is_query(scope, target))
        .filter(|target| signatures.insert((target.method().name.clone(), target.method().ty.parameters.clone())))
        .filter(|target| scope.can_name(class) && javac_selects(scope, class, target))
        .collect();
    methods.sort_by_key(|target| (writes_fields(target), target.method().name == "toString"));
    let calls = |target: &Target| {
        let method = MemberRef::new(class, &target.method().name, &target.method().descriptor);
        let call =
            |arguments| Expr::Call { receiver: object.cloned().map(Box::new), method: method.clone(), arguments };
        let step = |arguments| Step::unnamed(call(arguments), target.method().ty.result.clone());
        argument_lists(&target.method().ty.parameters).into_iter().map(step).collect::<Vec<Step>>()
    };
    methods.iter().take(MAX_METHODS).flat_map(calls).collect()
}

fn is_query(scope: &Scope, target: &Target) -> bool {
    let method = target.method();
    let parameters = &method.ty.parameters;
    parameters.len() <= NUMBERS[0].len()
        && parameters.iter().all(|ty| matches!(ty, Type::Prim(_)))
        && method.ty.result.as_ref().is_some_and(is_plain_value)
        && method.name != "hashCode"
        && !method.deprecated
        && !method.access.is_bridge()
        && scope.can_use_method(target)
        && (method.access.is_public() || scope.can_name(&target.class.name))
        && !is_getter(scope, target)
}

fn writes_fields(target: &Target) -> bool {
    let writes =
        |instruction: &Insn| matches!(instruction, Insn::PutField(_) | Insn::PutStatic(_) | Insn::ArrayStore(_));
    target.method().code().ok().flatten().is_some_and(|code| code.instructions.iter().any(writes))
}

fn argument_lists(parameters: &[Type]) -> Vec<Vec<Expr>> {
    let are_ints = parameters.iter().all(|ty| *ty == Type::Prim(Prim::Int));
    let lists = match parameters.len() {
        0 => &NUMBERS[..1],
        count @ (1 | 2) if are_ints => INDICES[count - 1],
        _ => &NUMBERS,
    };
    let argument = |(ty, &number): (&Type, &f64)| {
        let Type::Prim(prim) = *ty else { unreachable!("a query takes only primitives") };
        let number = if prim == Prim::Char { number + f64::from(b'a') } else { number };
        let bits = if prim == Prim::Double {
            number.raw()
        } else {
            apply(Op::Convert(Num::Double, prim), [number.raw(), 0, 0])
        };
        Expr::Scalar { value: Scalar(prim, bits), input: None }
    };
    lists.iter().map(|numbers| parameters.iter().zip(*numbers).map(argument).collect()).collect()
}
