//! Keeps track of where the values on the operand stack are, and moves them only when it must.

use super::Translator;
use crate::classfile::StackOp;
use crate::link::inst::{Inst, Opcode};

/// Registers above the operand stack, through which `dup_x` and `swap` move values.
pub(super) const SCRATCH_REGISTERS: usize = 6;

/// Where a value on the operand stack is. It is in a stack register only if that is its own, or one further down.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Register(u16),
    Constant(u64),
}

impl Translator<'_> {
    pub(super) fn stack_register(&self, position: usize) -> u16 {
        (self.locals.len() + position) as u16
    }

    fn emit_move(&mut self, to: u16, from: Operand) {
        match from {
            Operand::Register(register) if register == to => {}
            Operand::Register(register) => self.emit(Inst::new(Opcode::Move, to, register, 0)),
            Operand::Constant(bits) => self.emit(Inst::new(Opcode::Constant, to, 0, 0).with_constant(bits)),
        }
    }

    /// Puts a value in the register of its own position on the stack.
    fn settle(&mut self, position: usize) {
        let register = self.stack_register(position);
        self.emit_move(register, self.stack[position]);
        self.stack[position] = Operand::Register(register);
    }

    pub(super) fn settle_from(&mut self, first: usize) {
        (first..self.stack.len()).for_each(|position| self.settle(position));
    }

    /// Saves the old value of a local variable that is about to change.
    pub(super) fn settle_copies_of(&mut self, local: u16) {
        for position in 0..self.stack.len() {
            if self.stack[position] == Operand::Register(local) {
                self.settle(position);
            }
        }
    }

    fn pop_operand(&mut self) -> Operand {
        self.stack.pop().expect("the stack's shapes were checked")
    }

    pub(super) fn pop(&mut self) -> u16 {
        match self.pop_operand() {
            Operand::Register(register) => register,
            constant => {
                let register = self.stack_register(self.stack.len());
                self.emit_move(register, constant);
                register
            }
        }
    }

    pub(super) fn pop_constant(&mut self, fits: impl Fn(u64) -> bool) -> Option<u64> {
        let Some(&Operand::Constant(bits)) = self.stack.last() else { return None };
        fits(bits).then(|| self.pop_operand()).map(|_| bits)
    }

    pub(super) fn store(&mut self, local: u16) {
        let value = self.pop_operand();
        self.settle_copies_of(local);
        let top = self.stack_register(self.stack.len());
        match self.out.code.last_mut() {
            Some(last) if self.may_redirect && value == Operand::Register(top) && last.a == top => last.a = local,
            _ => self.emit_move(local, value),
        }
        self.may_redirect = false;
    }

    pub(super) fn shuffle(&mut self, op: StackOp) {
        let shape = self.shapes.before(self.at as usize).expect("only reachable code is translated");
        let kinds: Vec<_> = self.shapes.kinds(shape).take(4).collect();
        let values_in = |words| {
            (0..kinds.len()).take_while(|&n| kinds[..n].iter().map(|k| k.width()).sum::<usize>() < words).count()
        };
        let (top_words, under_words) = op.words();
        let (top, all) = (values_in(top_words), values_in(top_words + under_words));
        let first = self.stack.len() - all;
        let mut moved = self.stack.split_off(first);
        if all > top {
            for (value, position) in moved.iter_mut().zip(first + all + top..) {
                let scratch = self.stack_register(position);
                self.emit_move(scratch, *value);
                *value = Operand::Register(scratch);
            }
        }
        let (under_values, top_values) = moved.split_at(all - top);
        self.stack.extend(op.arrange(top_values, under_values));
        if all > top {
            self.settle_from(first);
        }
        self.may_redirect = false;
    }
}
