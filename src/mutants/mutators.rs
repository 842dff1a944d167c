//! What each mutator makes of an instruction.

use jvm_interp::classfile::{Code, Constant, Insn, InvokeKind, MemberRef, Method, Test};
use jvm_interp::names::STRING;
use jvm_interp::{Bits, MethodType, Num, Op, Patch, Prim, Relation, Type, apply};

use super::{Infection, Mutator};
use crate::coverage::WatchedMethod;

/// A mutant that has no number yet.
type Change = (Mutator, Patch, Infection);

/// For a type, the class and name of the static method that gives its empty value.
const EMPTY_VALUES: [(&str, &str, &str); 7] = [
    ("java/util/List", "java/util/Collections", "emptyList"),
    ("java/util/Collection", "java/util/Collections", "emptyList"),
    ("java/lang/Iterable", "java/util/Collections", "emptyList"),
    ("java/util/Set", "java/util/Collections", "emptySet"),
    ("java/util/Map", "java/util/Collections", "emptyMap"),
    ("java/util/Optional", "java/util/Optional", "empty"),
    ("java/util/stream/Stream", "java/util/stream/Stream", "empty"),
];

pub(super) fn changes(watched: &WatchedMethod, at: u32) -> Vec<Change> {
    let (method, code) = (&watched.class.methods[watched.index], watched.code());
    let change = |mutator, drops, replacement, infection| {
        (mutator, Patch { number: 0, instruction: at, drops, replacement }, infection)
    };
    match &code.instructions[at as usize] {
        &Insn::If(test, target) => {
            let boundary = shifted(test).map(|shifted| {
                change(Mutator::ConditionalsBoundary, 0, vec![Insn::If(shifted, target)], equality(code, at, test))
            });
            let negation = vec![Insn::If(negated(test), target)];
            boundary.into_iter().chain([change(Mutator::NegateConditionals, 0, negation, Infection::Always)]).collect()
        }
        &Insn::Compute(Op::Neg(num)) => {
            let infection = if num.is_floating() { Infection::Always } else { Infection::OperandIsNot(num, 0) };
            vec![change(Mutator::InvertNegs, 0, Vec::new(), infection)]
        }
        &Insn::Compute(op) => Vec::from_iter(
            swapped(op)
                .map(|other| change(Mutator::Math, 0, vec![Insn::Compute(other)], Infection::ResultsDiffer(op, other))),
        ),
        &Insn::Increment { local, by } => {
            let replacement = vec![Insn::Increment { local, by: by.wrapping_neg() }];
            vec![change(Mutator::Increments, 0, replacement, Infection::Always)]
        }
        Insn::Invoke(kind, callee) if callee.descriptor.ends_with(")V") && &*callee.name != "<init>" => {
            let parameters = MethodType::parse(&callee.descriptor).map_or(0, |ty| ty.parameters.len());
            let drops = parameters + usize::from(*kind != InvokeKind::Static);
            vec![change(Mutator::VoidMethodCalls, drops, Vec::new(), Infection::Always)]
        }
        exit @ Insn::Return(Some(_)) => {
            // Where the code returns that very constant, the change would be none.
            let is_new = |(_, value, _): &OtherResult| !code.instructions[..at as usize].ends_with(value);
            let returning = |(mutator, value, infection): OtherResult| {
                change(mutator, 1, value.into_iter().chain([exit.clone()]).collect(), infection)
            };
            other_results(method).into_iter().filter(is_new).map(returning).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn negated(test: Test) -> Test {
    match test {
        Test::Zero(relation) => Test::Zero(relation.opposite()),
        Test::Ints(relation) => Test::Ints(relation.opposite()),
        Test::Same => Test::NotSame,
        Test::NotSame => Test::Same,
        Test::Null => Test::NotNull,
        Test::NotNull => Test::Null,
    }
}

/// The test that goes the other way on equal operands, and on no others.
fn shifted(test: Test) -> Option<Test> {
    let shift = |relation| match relation {
        Relation::Lt => Some(Relation::Le),
        Relation::Le => Some(Relation::Lt),
        Relation::Gt => Some(Relation::Ge),
        Relation::Ge => Some(Relation::Gt),
        Relation::Eq | Relation::Ne => None,
    };
    match test {
        Test::Zero(relation) => shift(relation).map(Test::Zero),
        Test::Ints(relation) => shift(relation).map(Test::Ints),
        _ => None,
    }
}

fn equality(code: &Code, at: u32, test: Test) -> Infection {
    match (test, code.comparison_before(at)) {
        (Test::Ints(_), _) => Infection::OperandsAreEqual(Num::Int),
        (_, Some(num)) => Infection::OperandsAreEqual(num),
        (_, None) => Infection::OperandIsZero,
    }
}

fn swapped(op: Op) -> Option<Op> {
    Some(match op {
        Op::Add(num) => Op::Sub(num),
        Op::Sub(num) => Op::Add(num),
        Op::Mul(num) => Op::Div(num),
        Op::Div(num) | Op::Rem(num) => Op::Mul(num),
        Op::And(num) => Op::Or(num),
        Op::Or(num) | Op::Xor(num) => Op::And(num),
        Op::Shl(num) => Op::Shr(num),
        Op::Shr(num) | Op::Ushr(num) => Op::Shl(num),
        _ => return None,
    })
}

/// Whether an operator and its swap agree whenever their second operand has these bits.
pub(super) fn is_neutral(op: Op, operand: u64) -> bool {
    let is = |num: Num, number: f64| operand == apply(Op::Convert(Num::Double, num.prim()), [number.raw(), 0, 0]);
    match op {
        // -0.0 + 0.0 is not -0.0 - 0.0.
        Op::Add(num) | Op::Sub(num) => !num.is_floating() && operand == 0,
        Op::Mul(num) | Op::Div(num) => is(num, 1.0) || is(num, -1.0),
        Op::Shl(_) | Op::Shr(_) | Op::Ushr(_) => operand == 0,
        _ => false,
    }
}

/// A mutator, the code that makes the value that it returns, and when that value is a change.
type OtherResult = (Mutator, Vec<Insn>, Infection);

fn other_results(method: &Method) -> Vec<OtherResult> {
    let push = |prim: Prim, bits| Insn::Push(Constant::Number(prim.num(), bits));
    let number =
        |mutator, prim: Prim, bits| (mutator, vec![push(prim, bits)], Infection::OperandIsNot(prim.num(), bits));
    let boxed = |mutator, prim: Prim, bits| {
        let descriptor = format!("({})L{};", prim.descriptor(), prim.box_class());
        let value_of = Insn::Invoke(InvokeKind::Static, MemberRef::new(prim.box_class(), "valueOf", &descriptor));
        (mutator, vec![push(prim, bits), value_of], Infection::Always)
    };
    let truths = [(Mutator::TrueReturns, 1), (Mutator::FalseReturns, 0)];
    let class = match &method.ty.result {
        Some(Type::Prim(Prim::Boolean)) => {
            return truths.map(|(mutator, bits)| number(mutator, Prim::Boolean, bits)).into();
        }
        Some(Type::Prim(prim)) => return vec![number(Mutator::PrimitiveReturns, *prim, 0)],
        Some(Type::Class(class)) => class.as_str(),
        _ => "",
    };
    match (Prim::from_box_class(class), empty_value(class)) {
        (Some(Prim::Boolean), _) => truths.map(|(mutator, bits)| boxed(mutator, Prim::Boolean, bits)).into(),
        (Some(prim), _) if prim != Prim::Byte => vec![boxed(Mutator::EmptyReturns, prim, 0)],
        (_, Some(empty)) => vec![(Mutator::EmptyReturns, vec![empty], Infection::Always)],
        _ if method.annotations.iter().any(|annotation| annotation.class.ends_with("NotNull")) => Vec::new(),
        _ => vec![(Mutator::NullReturns, vec![Insn::Push(Constant::Null)], Infection::OperandIsNotNull)],
    }
}

fn empty_value(class: &str) -> Option<Insn> {
    if class == STRING {
        return Some(Insn::Push(Constant::String([].into())));
    }
    let &(ty, owner, name) = EMPTY_VALUES.iter().find(|(ty, ..)| *ty == class)?;
    let ty = if name == "emptyList" { "java/util/List" } else { ty };
    Some(Insn::Invoke(InvokeKind::Static, MemberRef::new(owner, name, &format!("()L{ty};"))))
}
