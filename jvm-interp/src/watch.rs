//! Marks, by which a client is told where a run has been, and patches, by which it can change one instruction.

use crate::classfile::{ClassFile, Insn};

/// A place in a method's code, by index into [`Code::instructions`](crate::classfile::Code).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Just before an instruction runs, however it was reached.
    Before(u32),
    /// On the way from one instruction to another, by a jump or by falling through. Never by an exception.
    Edge { from: u32, to: u32 },
}

/// The marks of one method. A place may have several.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MethodWatch {
    /// The client's number for the method, which comes back in each [`Site`](crate::Site).
    pub key: u32,
    pub marks: Vec<(Place, u32)>,
    /// Sorted by instruction.
    pub patches: Vec<Patch>,
}

/// Code that runs in place of one instruction while [`apply_patch`](crate::Interpreter::apply_patch) says so.
///
/// While no patch is applied, the shadow hears of each that a run comes by.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub number: u32,
    pub instruction: u32,
    /// How many values are taken off the stack before the replacement runs.
    pub drops: usize,
    /// It must leave the stack as the instruction does, and have no `dup` or `pop`.
    pub replacement: Vec<Insn>,
}

/// Chooses the methods to watch. It is asked once for each method, before that first runs.
pub trait Watch: Send + Sync {
    /// `method` is an index into `class.methods`.
    fn watch(&self, class: &ClassFile, method: usize) -> Option<MethodWatch>;
}

/// A set of marks that keeps their order, and is cleared in the time that it took to fill.
#[derive(Default)]
pub(crate) struct Marks {
    has_fired: Vec<bool>,
    fired: Vec<u32>,
}

impl Marks {
    #[inline(always)]
    pub fn fire(&mut self, mark: u32) {
        if self.has_fired.get(mark as usize) != Some(&true) {
            self.add(mark);
        }
    }

    #[inline(never)]
    fn add(&mut self, mark: u32) {
        if self.has_fired.len() <= mark as usize {
            self.has_fired.resize(mark as usize + 1, false);
        }
        self.has_fired[mark as usize] = true;
        self.fired.push(mark);
    }

    pub fn fired(&self) -> &[u32] {
        &self.fired
    }

    pub fn clear(&mut self) {
        self.fired.drain(..).for_each(|mark| self.has_fired[mark as usize] = false);
    }
}
