//! What the methods of a nest know of each other: arguments, results and final fields.
//!
//! The first round knows nothing. Each later one starts from what the last has proved, so every round is sound by
//! itself, and recursion needs no care.

use std::collections::BTreeMap;

use jvm_interp::ClassPath;
use jvm_interp::classfile::{Insn, MemberRef, Origin};
use rustc_hash::FxHashMap;

use super::fields;
use super::fixpoint::Facts;
use super::nest::{MemberId, Nest, Site};
use super::value::Value;

/// Each round carries a value through one more call or field.
const MAX_ROUNDS: usize = 5;

/// The facts of each method that could be analysed.
pub type NestFacts = BTreeMap<MemberId, Facts>;

#[derive(Default, PartialEq)]
pub struct Summaries {
    /// What a final field holds, or what a method that can't be overridden returns.
    values: FxHashMap<MemberRef, Value>,
    /// The arguments of private methods, without the receiver.
    arguments: FxHashMap<MemberId, Vec<Value>>,
}

pub fn analyse(nest: &Nest, class_path: &ClassPath) -> NestFacts {
    let (mut facts, mut summaries) = (NestFacts::new(), Summaries::default());
    let mut stale: Vec<MemberId> = nest.methods().collect();
    for _ in 0..MAX_ROUNDS {
        facts.extend(stale.into_iter().filter_map(|method| Some((method, summaries.analyse(nest, method)?))));
        let next = Summaries::from_facts(nest, class_path, &facts);
        stale = facts.keys().copied().filter(|&method| next.differs_for(&summaries, nest, method)).collect();
        if stale.is_empty() {
            break;
        }
        summaries = next;
    }
    facts
}

impl Summaries {
    /// The value of a field, or the result of a method, if more is known than its type.
    pub fn of(&self, member: &MemberRef) -> Option<Value> {
        self.values.get(member).copied()
    }

    fn analyse(&self, nest: &Nest, id: MemberId) -> Option<Facts> {
        let method = nest.method(id);
        let any: Vec<Value> = method.ty.parameters.iter().map(Value::any).collect();
        Facts::of(method, nest.code(id)?, self.arguments.get(&id).unwrap_or(&any), self)
    }

    fn from_facts(nest: &Nest, class_path: &ClassPath, facts: &NestFacts) -> Summaries {
        let of_method = |(&id, facts): (&MemberId, &Facts)| {
            let method = nest.method(id);
            let value =
                result(nest, id, facts).filter(|&value| Some(value) != method.ty.result.as_ref().map(Value::any))?;
            Some((MemberRef::new(&nest.class(id).name, &method.name, &method.descriptor), value))
        };
        let of_calls = |(&id, calls): (&MemberId, &Vec<Site>)| Some((id, arguments(nest, id, calls, facts)?));
        Summaries {
            values: facts.iter().filter_map(of_method).chain(fields::summaries(nest, class_path, facts)).collect(),
            arguments: nest.calls().iter().filter_map(of_calls).collect(),
        }
    }

    /// Whether the two say different things about something that the method uses.
    fn differs_for(&self, other: &Summaries, nest: &Nest, method: MemberId) -> bool {
        let reads_change = |instruction: &Insn| match instruction {
            Insn::Invoke(_, member) | Insn::GetField(member) | Insn::GetStatic(member) => {
                self.of(member) != other.of(member)
            }
            _ => false,
        };
        self.arguments.get(&method) != other.arguments.get(&method)
            || nest.code(method).is_some_and(|code| code.instructions.iter().any(reads_change))
    }
}

/// The operands at those of the sites that may be reached. `None` if one is in a method that couldn't be analysed.
pub fn operands_at<'a>(sites: &[Site], facts: &'a NestFacts) -> Option<Vec<&'a [Value]>> {
    let at_each: Option<Vec<_>> =
        sites.iter().map(|site| Some(facts.get(&site.method)?.operands[site.at].as_deref())).collect();
    Some(at_each?.into_iter().flatten().collect())
}

fn arguments(nest: &Nest, method: MemberId, calls: &[Site], facts: &NestFacts) -> Option<Vec<Value>> {
    let (calls, count) = (operands_at(calls, facts)?, nest.method(method).ty.parameters.len());
    let joined = |position: usize| {
        calls.iter().map(|operands| operands[operands.len() - count + position].exported()).reduce(Value::join)
    };
    (0..count).map(joined).collect()
}

fn result(nest: &Nest, id: MemberId, facts: &Facts) -> Option<Value> {
    let (class, method) = (nest.class(id), nest.method(id));
    let is_only_body =
        method.access.is_static() || method.access.is_private() || method.access.is_final() || class.access.is_final();
    // The JVM replaces some methods of the JDK, and their bodies differ between platforms.
    let ty = method.ty.result.as_ref().filter(|_| is_only_body && class.origin != Origin::Jdk)?;
    let instructions = nest.code(id)?.instructions.iter().zip(&facts.operands);
    let returns = instructions.filter(|(instruction, _)| matches!(instruction, Insn::Return(_)));
    returns.filter_map(|(_, operands)| Some(operands.as_ref()?.first()?.stored_as(ty))).reduce(Value::join)
}
