//! Which code JaCoCo leaves out, or counts only once, because the compiler made it up.

mod cursor;
mod finally;
mod methods;
mod resources;
mod statements;

use std::ops::Range;

use jvm_interp::classfile::{ClassFile, Code, Method};

/// How each instruction of a method is counted.
pub struct Filtered {
    ignored: Vec<bool>,
    /// The instruction that each is a copy of, or itself.
    originals: Vec<u32>,
    /// The switches whose default the compiler added, in order.
    exhaustive_switches: Vec<u32>,
}

impl Filtered {
    pub fn of(class: &ClassFile, method: &Method, code: &Code) -> Filtered {
        let size = code.instructions.len();
        let is_generated = methods::is_generated(class, method, code);
        let mut filtered = Filtered {
            ignored: vec![is_generated; size],
            originals: (0..size as u32).collect(),
            exhaustive_switches: Vec::new(),
        };
        if !is_generated {
            statements::filter(class, code, &mut filtered);
            resources::filter(code, &mut filtered);
            finally::filter(code, &mut filtered);
        }
        filtered
    }

    /// The instruction that is covered when this one is.
    pub fn counts_as(&self, instruction: u32) -> Option<u32> {
        Some(self.original(instruction)).filter(|&original| !self.ignored[original as usize])
    }

    pub fn is_counted(&self, instruction: u32) -> bool {
        self.counts_as(instruction) == Some(instruction)
    }

    pub fn count(&self) -> u32 {
        (0..self.ignored.len() as u32).filter(|&instruction| self.is_counted(instruction)).count() as u32
    }

    /// 1 if way 0 out of this instruction is a default that the compiler added, else 0.
    pub fn first_counted_way(&self, instruction: u32) -> u32 {
        self.exhaustive_switches.binary_search(&instruction).is_ok().into()
    }

    fn original(&self, mut instruction: u32) -> u32 {
        while self.originals[instruction as usize] != instruction {
            instruction = self.originals[instruction as usize];
        }
        instruction
    }

    fn ignore(&mut self, instructions: Range<u32>) {
        self.ignored[instructions.start as usize..instructions.end as usize].fill(true);
    }

    fn merge(&mut self, original: u32, copy: u32) {
        let copy = self.original(copy);
        self.originals[copy as usize] = self.original(original);
    }
}
