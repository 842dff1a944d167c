//! Jumps and switches. Their targets are patched in once all the code is there.

use std::sync::Arc;

use super::Translator;
use super::stack::Operand;
use crate::classfile::{Code, Insn, Test};
use crate::link::inst::{Condition, Inst, Opcode, SwitchTable};
use crate::ops::{Bits, Op, Relation};
use crate::types::Num;

/// Which instructions can be reached other than from the one before.
pub(super) fn labels(code: &Code) -> Vec<bool> {
    let mut is_label = vec![false; code.instructions.len() + 1];
    let mut label = |target: u32| {
        if let Some(flag) = is_label.get_mut(target as usize) {
            *flag = true;
        }
    };
    code.handlers.iter().for_each(|handler| label(handler.target));
    for (instruction, next) in code.instructions.iter().zip(1..) {
        let returns_to = matches!(instruction, Insn::Jsr(_)).then_some(next);
        instruction.jump_targets().chain(returns_to).for_each(&mut label);
    }
    is_label
}

impl Translator<'_> {
    pub(super) fn branch(&mut self, test: Test, target: u32) {
        let fused = self.fused.take();
        let relation = match test {
            Test::Zero(relation) | Test::Ints(relation) => relation,
            Test::Same | Test::Null => Relation::Eq,
            Test::NotSame | Test::NotNull => Relation::Ne,
        };
        if fused.is_none() && matches!(test, Test::Zero(_) | Test::Null | Test::NotNull) {
            self.stack.push(Operand::Constant(0));
        }
        let num = fused.map_or(Num::Int, |op| op.operand(0));
        let opcode = match (test, num) {
            (Test::Same | Test::NotSame, _) => Opcode::IfReferences,
            (_, Num::Float) => Opcode::IfFloats,
            (_, Num::Double) => Opcode::IfDoubles,
            _ => Opcode::IfIntegers,
        };
        let inst = match self.pop_constant(|bits| opcode == Opcode::IfIntegers && (bits as i32).raw() == bits) {
            Some(bits) => Inst { y: bits as u32, ..Inst::new(Opcode::IfConstant, self.pop(), 0, 0) },
            None => {
                let second = self.pop();
                Inst::new(opcode, self.pop(), second, 0)
            }
        };
        let nan_is_greater = matches!(fused, Some(Op::CompareNanGreater(_)));
        let condition = Condition::new(num, relation, nan_is_greater, self.out.watch.is_some());
        self.jump(Inst { condition, ..inst }, target);
    }

    pub(super) fn jump(&mut self, inst: Inst, x: u32) {
        self.settle_from(0);
        self.unpatched.push(self.out.code.len());
        self.emit_charged(Inst { x, ..inst });
    }

    pub(super) fn switch(&mut self, cases: Arc<[(i32, u32)]>, default: u32) {
        let key = self.pop();
        let targets = cases.iter().map(|case| case.1).chain([default]).collect();
        self.out.switches.push(SwitchTable { cases, default, targets });
        self.jump(Inst::new(Opcode::Switch, key, 0, 0), self.out.switches.len() as u32 - 1);
    }

    /// A return address is an instruction's index, so `ret` is a switch over those that follow a `jsr`.
    pub(super) fn return_from_subroutine(&mut self, local: u16) {
        let follows_jsr = |&next: &usize| {
            matches!(self.code.instructions[next - 1], Insn::Jsr(_)) && self.shapes.before(next).is_some()
        };
        let cases =
            (1..self.code.instructions.len()).filter(follows_jsr).map(|next| (next as i32, next as u32)).collect();
        self.stack.push(Operand::Register(self.locals[usize::from(local)]));
        self.switch(cases, 0);
    }

    pub(super) fn patch_jumps(&mut self) {
        for pc in std::mem::take(&mut self.unpatched) {
            self.at = self.out.origins[pc];
            let Inst { opcode, x, .. } = self.out.code[pc];
            if opcode == Opcode::Switch {
                let targets = std::mem::take(&mut self.out.switches[x as usize].targets);
                self.out.switches[x as usize].targets = targets.into_iter().map(|to| self.way_to(to)).collect();
            } else {
                self.out.code[pc].x = self.way_to(x);
            }
        }
    }

    /// Where to jump for an instruction: to its code, or to a stub that first fires the marks on the edge.
    fn way_to(&mut self, target: u32) -> u32 {
        let x = self.starts[target as usize];
        let Some(marks) = self.marks_on_edge.get(&(self.at, target)).cloned() else { return x };
        let stub = self.out.code.len() as u32;
        self.emit_marks(&marks);
        self.emit(Inst { x, ..Inst::new(Opcode::Goto, 0, 0, 0) });
        stub
    }
}
