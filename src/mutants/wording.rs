//! A mutant's change, in the source's terms where the class file has them.

use jvm_interp::classfile::{Insn, Test};
use jvm_interp::{Op, Relation};

use super::mutators::negated;
use super::{Mutant, Mutator};
use crate::coverage::CoverageMap;
use crate::expr::syntax::{Infix, relation_symbol};

/// A longer expression is shown by its operator alone.
const MAX_EXPRESSION_LENGTH: usize = 40;

impl Mutant {
    /// A clause such as "`a + b` becomes `a - b`".
    pub fn describe(&self, map: &CoverageMap) -> String {
        let (watched, at) = (&map.methods()[self.method as usize], self.patch.instruction);
        let (method, code) = (&watched.class.methods[watched.index], watched.code());
        let source = |instruction: &Insn| {
            map.source_of(self.method, at, instruction).filter(|text| text.len() <= MAX_EXPRESSION_LENGTH)
        };
        let original = &code.instructions[at as usize];
        let returns = |value: &str| format!("it returns {value}");
        match (self.mutator, original, &self.patch.replacement[..]) {
            (Mutator::NegateConditionals, ..) => {
                source(original).map_or("a condition is negated".to_owned(), |text| format!("`{text}` is negated"))
            }
            (Mutator::Math | Mutator::ConditionalsBoundary, _, [replacement]) => {
                let (before, after) =
                    source(original).zip(source(replacement)).unwrap_or((symbol(original), symbol(replacement)));
                format!("`{before}` becomes `{after}`")
            }
            (Mutator::InvertNegs, ..) => {
                source(original).map_or("a minus sign is lost".to_owned(), |text| format!("`{text}` loses its minus"))
            }
            (_, Insn::Increment { local, .. }, _) => match method.local_variable(*local, code.offsets[at as usize]) {
                Some((name, _)) => format!("`{name}` is counted the other way"),
                None => "a variable is counted the other way".to_owned(),
            },
            (_, Insn::Invoke(_, callee), _) => format!("a call of `{}` is dropped", callee.name),
            (Mutator::TrueReturns, ..) => returns("true"),
            (Mutator::FalseReturns, ..) => returns("false"),
            (Mutator::NullReturns, ..) => returns("null"),
            (Mutator::EmptyReturns, _, [_, _]) => returns("an empty value"),
            _ => returns("0"),
        }
    }
}

/// The operator as the source has it, in which a condition holds where its `if` doesn't jump.
fn symbol(instruction: &Insn) -> String {
    let relation = |test| if let Test::Zero(relation) | Test::Ints(relation) = test { relation } else { Relation::Eq };
    match *instruction {
        Insn::If(test, _) => relation_symbol(relation(negated(test))),
        Insn::Compute(op) => operator_symbol(op),
        _ => "",
    }
    .to_owned()
}

fn operator_symbol(op: Op) -> &'static str {
    Infix::of(op).map_or("", |infix| infix.symbol)
}
