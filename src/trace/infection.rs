//! Notes which mutants a run reaches and infects, and the constraints under which it would infect the others.

use jvm_interp::{Comparison, Num, Op, Relation, Site, apply};

use super::{ProgramPoint, TracedSlot, Tracer, ValueGoal};
use crate::expr::{Arena, Constraint, ExprId};
use crate::mutants::Infection;

/// How far the present run has got with a mutant.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Contact {
    #[default]
    None,
    Reached,
    Infected,
}

/// That two numbers differ. For floating-point ones, neither a NaN nor the sign of a zero will do.
pub fn differs(arena: &mut Arena, left: ExprId, right: ExprId) -> Constraint {
    let num = arena.num(left);
    if !num.is_floating() {
        return Constraint { comparison: Comparison::new(num, Relation::Ne), left, right };
    }
    let difference = arena.apply(Op::Sub(num), &[left, right]);
    let (left, right) = (arena.apply(Op::Abs(num), &[difference]), arena.constant(num, 0));
    Constraint { comparison: Comparison::new(num, Relation::Gt), left, right }
}

fn is_infected(infection: Infection, [first, last]: [u64; 2]) -> bool {
    match infection {
        Infection::Always => true,
        Infection::OperandsAreEqual(num) => Comparison::new(num, Relation::Eq).holds(first, last),
        Infection::OperandIsZero => last == 0,
        Infection::OperandIsNot(_, bits) => last != bits,
        Infection::OperandIsNotNull => last != 0,
        Infection::ResultsDiffer(original, mutated) => {
            let throws = |op| matches!(op, Op::Div(num) | Op::Rem(num) if !num.is_floating() && last == 0);
            let result = |op| apply(op, [first, last, 0]);
            throws(original) || throws(mutated) || result(original) != result(mutated)
        }
    }
}

impl Tracer {
    pub(super) fn check_infection(&mut self, site: Site, number: u32, operands: [TracedSlot; 2]) {
        if self.contacts.len() <= number as usize {
            self.contacts.resize(number as usize + 1, Contact::None);
        }
        let before = self.contacts[number as usize];
        if before == Contact::Infected {
            return;
        }
        self.record.reached_mutants.extend((before == Contact::None).then_some(number));
        let infection = self.checks.mutants.get(number).infection;
        if is_infected(infection, operands.map(|operand| operand.bits)) {
            self.contacts[number as usize] = Contact::Infected;
            return self.record.infected_mutants.push(number);
        }
        self.contacts[number as usize] = Contact::Reached;
        let has_two = matches!(infection, Infection::OperandsAreEqual(_) | Infection::ResultsDiffer(..));
        let used = &operands[usize::from(!has_two)..];
        let is_solvable = used.iter().any(|operand| operand.tag.is_some())
            && !used.iter().any(|&operand| self.is_unpredictable(operand))
            && !self.is_cut_off;
        if let Some(point) = ProgramPoint::of(site).filter(|_| is_solvable) {
            self.note(point, ValueGoal::Kills(number), false, |trace| trace.infecting(infection, operands));
        }
    }

    /// For a mutant that symbolic operands have not infected.
    fn infecting(&mut self, infection: Infection, [first, last]: [TracedSlot; 2]) -> Constraint {
        let mut equal = |num, first| Constraint {
            comparison: Comparison::new(num, Relation::Eq),
            left: self.expr(last, num),
            right: self.expr(first, num),
        };
        let (left, right) = match infection {
            Infection::OperandsAreEqual(num) => return equal(num, first),
            Infection::OperandIsZero => return equal(Num::Int, TracedSlot::concrete(0)),
            // An assertion tells -0.0 and NaN from the mutant's 0.0.
            Infection::OperandIsNot(num, bits) if num.is_floating() => {
                let (operand, to_bits) = (self.expr(last, num), Op::ToBits(num));
                (self.arena.apply(to_bits, &[operand]), self.arena.constant(to_bits.result(), bits))
            }
            Infection::OperandIsNot(num, bits) => (self.expr(last, num), self.arena.constant(num, bits)),
            Infection::ResultsDiffer(original, mutated) => {
                let operands = [self.expr(first, original.operand(0)), self.expr(last, original.operand(1))];
                (self.arena.apply(original, &operands), self.arena.apply(mutated, &operands))
            }
            Infection::Always | Infection::OperandIsNotNull => unreachable!("no number decides {infection:?}"),
        };
        differs(&mut self.arena, left, right)
    }

    pub(super) fn forget_contacts(&mut self) {
        self.record.reached_mutants.iter().for_each(|&number| self.contacts[number as usize] = Contact::None);
    }
}
