//! Patches. Each has a gate before its instruction, and its replacement after the method's own code.

use super::Translator;
use super::stack::Operand;
use crate::link::inst::{Inst, Opcode};
use crate::ops::Op;
use crate::watch::Patch;

/// A patch whose gate has been emitted, with the translator's state at that place.
pub(super) struct PendingPatch<'a> {
    patch: &'a Patch,
    gate: usize,
    stack: Vec<Operand>,
    fused: Option<Op>,
    uncharged: u16,
}

impl<'a> Translator<'a> {
    /// For the present instruction.
    pub(super) fn emit_gate(&mut self, patch: &'a Patch) {
        self.settle_from(0);
        let from_top = |depth: usize| self.stack_register(self.stack.len().saturating_sub(depth));
        let gate = Inst { y: patch.number, ..Inst::new(Opcode::Gate, from_top(2), from_top(1), 0) };
        let (stack, fused, uncharged) = (self.stack.clone(), self.fused, self.uncharged);
        self.pending_patches.push(PendingPatch { patch, gate: self.out.code.len(), stack, fused, uncharged });
        self.emit(gate);
    }

    pub(super) fn translate_replacements(&mut self) {
        for PendingPatch { patch, gate, stack, fused, uncharged } in std::mem::take(&mut self.pending_patches) {
            (self.at, self.stack, self.fused, self.uncharged) = (patch.instruction, stack, fused, uncharged);
            self.out.code[gate].x = self.out.code.len() as u32;
            self.stack.truncate(self.stack.len() - patch.drops);
            for instruction in &patch.replacement {
                let start = self.out.code.len();
                self.translate(instruction);
                let unresolved = (start..self.out.code.len()).filter(|&pc| self.out.code[pc].opcode == Opcode::Resolve);
                let replaced: Vec<_> = unresolved.map(|pc| (pc as u32, instruction.clone())).collect();
                self.out.replacements.extend(replaced);
            }
            if patch.replacement.last().is_none_or(|last| last.falls_through()) {
                self.jump(Inst::new(Opcode::Goto, 0, 0, 0), patch.instruction + 1);
            }
        }
    }
}
