//! What always holds at an instruction, as far as that can show a mutant to be equivalent.

use std::collections::BTreeMap;

use jvm_interp::classfile::{Code, Constant, Insn, Test};
use jvm_interp::{Comparison, Num, Op, Relation, apply};

use super::fixpoint::Facts;
use super::number::Number;
use super::value::Value;

/// The most instructions that are followed on each way out of an `if`.
const MAX_ARM_LENGTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invariant {
    Unreachable,
    /// Of an `if`: its operands are never equal, or both ways do the same when they are.
    EqualityDoesNotMatter,
    /// Raw bits.
    LastOperandIs(u64),
    LastOperandIsNull,
}

/// By instruction.
pub type Invariants = BTreeMap<u32, Invariant>;

pub(super) fn invariants(code: &Code, facts: &Facts) -> Invariants {
    let of = |(at, operands): (u32, &Option<Box<[Value]>>)| {
        let Some(operands) = operands else { return Some((at, Invariant::Unreachable)) };
        let invariant = match (&code.instructions[at as usize], operands.last()?) {
            (Insn::If(..), _) => (are_never_equal(operands)? || arms_agree_on_equal_operands(code, at) == Some(true))
                .then_some(Invariant::EqualityDoesNotMatter)?,
            // The facts leave out a divisor of zero, with which the division throws.
            (Insn::Compute(Op::Div(Num::Int | Num::Long)), _) if !follows_constant(code, at) => return None,
            (Insn::Compute(_) | Insn::Return(_), Value::Number(number)) => Invariant::LastOperandIs(number.only()?),
            (Insn::Return(_), Value::Reference(reference)) if !reference.may_be_object() => {
                Invariant::LastOperandIsNull
            }
            _ => return None,
        };
        Some((at, invariant))
    };
    (0..).zip(&facts.operands).filter_map(of).collect()
}

fn follows_constant(code: &Code, at: u32) -> bool {
    matches!(code.instructions[..at as usize], [.., Insn::Push(_)]) && !code.is_jumped_to(at)
}

/// `None` unless the operands are numbers. A single one is compared with zero.
fn are_never_equal(operands: &[Value]) -> Option<bool> {
    let left = operands.first()?.number()?;
    let right = operands.get(1).map_or(Some(Number::int(0)), |right| right.number())?;
    Some(Number::satisfying(Comparison::new(left.num, Relation::Eq), [left, right], false).is_none())
}

/// A number in the few instructions around an `if`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Term {
    /// What a local variable held at the `if`.
    Local(u16),
    Constant(Num, u64),
}

/// The state on one way out of an `if`.
#[derive(Clone, Default, PartialEq, Eq)]
struct State {
    /// `None` once the method has returned.
    at: Option<u32>,
    /// The local variables that have another value than at the `if`.
    locals: BTreeMap<u16, Term>,
    stack: Vec<Term>,
}

/// Finds the likes of `a < b ? a : b`, `if (x > 1.0) x = 1.0` and `n < 0 ? -n : n`.
fn arms_agree_on_equal_operands(code: &Code, at: u32) -> Option<bool> {
    let Insn::If(test, target) = code.instructions[at as usize] else { return None };
    let compared = code.comparison_before(at);
    let end = at - u32::from(compared.is_some());
    let start = end.checked_sub(if compared.is_some() || matches!(test, Test::Ints(_)) { 2 } else { 1 })?;
    if (start + 1..=at).any(|inside| code.is_jumped_to(inside)) {
        return None;
    }
    let term = |instruction: &Insn| match *instruction {
        Insn::Load(_, local) => Some(Term::Local(local)),
        Insn::Push(Constant::Number(num, bits)) => Some(Term::Constant(num, bits)),
        _ => None,
    };
    let operands = &code.instructions[start as usize..end as usize];
    let (left, right) = (term(&operands[0])?, operands.get(1).map_or(Some(Term::Constant(Num::Int, 0)), term)?);
    let (variable, value) = if matches!(left, Term::Local(_)) { (left, right) } else { (right, left) };
    // 0.0 and -0.0 are equal without being the same.
    let is_nonzero =
        |num| matches!(value, Term::Constant(_, bits) if Comparison::new(num, Relation::Ne).holds(bits, 0));
    if compared.is_some_and(|num| num.is_floating() && !is_nonzero(num)) {
        return None;
    }
    let initial = |local: u16| if Term::Local(local) == variable { value } else { Term::Local(local) };
    let [first, second] = [at + 1, target].map(|from| {
        let start = State { at: Some(from), ..State::default() };
        let states = std::iter::successors(Some(start), |state| state.after(code, initial));
        states.take(MAX_ARM_LENGTH).collect::<Vec<State>>()
    });
    Some(first.iter().any(|state| second.contains(state)))
}

impl State {
    /// The state after the next instruction, if that only moves or negates a number.
    fn after(&self, code: &Code, initial: impl Fn(u16) -> Term) -> Option<State> {
        let mut next = State { at: Some(self.at? + 1), ..self.clone() };
        match *code.instructions.get(self.at? as usize)? {
            Insn::Load(_, local) => next.stack.push(self.locals.get(&local).copied().unwrap_or(initial(local))),
            Insn::Push(Constant::Number(num, bits)) => next.stack.push(Term::Constant(num, bits)),
            Insn::Store(_, local) => match next.stack.pop()? {
                value if value == initial(local) => _ = next.locals.remove(&local),
                value => _ = next.locals.insert(local, value),
            },
            Insn::Compute(op @ Op::Neg(num)) => {
                let Term::Constant(_, bits) = next.stack.pop()? else { return None };
                next.stack.push(Term::Constant(num, apply(op, [bits, 0, 0])));
            }
            Insn::Goto(target) => next.at = Some(target),
            Insn::Return(Some(_)) => next = State { stack: vec![next.stack.pop()?], ..State::default() },
            _ => return None,
        }
        Some(next)
    }
}
