//! The garbage collector, which runs only when a run's memory is used up.
//!
//! References are indices that are never used again, so nothing that holds one has to be told: only cells move.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::CELLS_PER_STEP;
use crate::heap::CELL_BYTES;
use crate::interpreter::Interpreter;
use crate::link::ClassId;
use crate::outcome::{Limit, Stop};
use crate::shadow::Shadow;
use crate::types::Type;

/// The objects that Rust code may be holding: all that were made while a native method or the client had control, and
/// those that the client was given.
#[derive(Default)]
pub(crate) struct Pins {
    /// For each call from Rust that is in progress, those of its caller.
    outer: Vec<Range<usize>>,
    clients: Vec<Range<usize>>,
    /// The first object made since Java code last gave up control.
    pub since: usize,
}

impl Pins {
    pub fn clear(&mut self) {
        self.clients.clear();
        self.since = 0;
    }

    /// Keeps a value for the client, if it is a reference.
    pub fn hand_out(&mut self, bits: u64) {
        self.clients.push(bits as usize..(bits as usize).saturating_add(1));
    }

    /// Keeps what the client has made, and goes on with what its call makes.
    pub fn start_client_call(&mut self, object_count: usize) {
        self.clients.push(std::mem::replace(&mut self.since, object_count)..object_count);
    }

    pub fn enter_java(&mut self, object_count: usize) {
        self.outer.push(self.since..object_count);
    }

    /// The caller may hold anything that the call has made.
    pub fn leave_java(&mut self) {
        self.since = self.outer.pop().map_or(0, |made| made.start);
    }
}

/// Which of the run's objects have been reached.
struct Marking {
    first: u64,
    is_live: Vec<bool>,
    pending: Vec<u64>,
    /// By class, the cells of an instance that hold primitives.
    primitive_cells: FxHashMap<ClassId, Vec<bool>>,
}

impl Marking {
    /// Takes any bits. A number that looks like a reference keeps an object too long, which does no harm.
    fn reach(&mut self, bits: u64) {
        let flag = bits.checked_sub(self.first).and_then(|index| self.is_live.get_mut(usize::try_from(index).ok()?));
        if flag.is_some_and(|flag| !std::mem::replace(flag, true)) {
            self.pending.push(bits);
        }
    }

    fn keeps(&self, object: u64) -> bool {
        object < self.first || self.is_live[(object - self.first) as usize]
    }
}

impl<S: Shadow> Interpreter<S> {
    /// Makes up for what was allocated past the limit, or ends the run.
    #[cold]
    pub(super) fn settle_memory(&mut self) -> Result<(), Stop> {
        self.collect_garbage();
        if self.heap.budget.is_overdrawn() { Err(Stop::Limit(Limit::Memory)) } else { Ok(()) }
    }

    /// An initialiser's objects are all kept for good, and a log of actions may name any object.
    pub(super) fn collect_garbage(&mut self) {
        if self.is_initialising || self.action_log.is_some() || !self.heap.may_collect() {
            return;
        }
        // The price is fixed, because what stale registers keep alive depends on earlier runs.
        self.meter.charge((self.heap.budget.limit / CELL_BYTES) as usize / (2 * CELLS_PER_STEP));
        let marking = self.mark();
        self.heap.compact(&marking.is_live);
        self.backtraces.retain_recent(|object| marking.keeps(object));
        self.identity_hashes.retain_recent(|object| marking.keeps(object));
    }

    fn mark(&self) -> Marking {
        let (first, count) = (self.heap.kept_objects(), self.heap.object_count());
        let mut marking = Marking {
            first: first as u64,
            is_live: vec![false; count - first],
            // An object that outlasts runs can lead to a newer one only if this run has written to it.
            pending: self.heap.cells.writes().map(|(cell, _)| self.heap.owner(cell)).collect(),
            primitive_cells: FxHashMap::default(),
        };
        marking.pending.sort_unstable();
        marking.pending.dedup();
        let pinned =
            self.pins.outer.iter().chain(&self.pins.clients).cloned().chain(std::iter::once(self.pins.since..count));
        let pinned = pinned.flat_map(|range| range.start.max(first)..range.end.min(count)).map(|object| object as u64);
        let registers = self.stack[..self.frame_end()].iter().map(|register| register.bits);
        let statics = self.heap.statics.writes().map(|(cell, _)| self.heap.statics.get(cell as usize).bits);
        pinned.chain(registers).chain(statics).chain(self.shared.recent()).for_each(|root| marking.reach(root));
        while let Some(object) = marking.pending.pop() {
            self.mark_contents(object, &mut marking);
        }
        marking
    }

    fn mark_contents(&self, object: u64, marking: &mut Marking) {
        let (class, contents) = (self.class_of(object), self.heap.contents(object));
        if let Some(element) = self.program.class(class).element {
            let references = if element.is_primitive() { &[] } else { contents };
            return references.iter().for_each(|cell| marking.reach(cell.bits));
        }
        let is_primitive = marking.primitive_cells.remove(&class).unwrap_or_else(|| self.primitive_cells(class));
        let references = contents.iter().enumerate().filter(|&(index, _)| is_primitive.get(index) != Some(&true));
        references.for_each(|(_, cell)| marking.reach(cell.bits));
        marking.primitive_cells.insert(class, is_primitive);
    }

    /// Natives lay out method and variable handles in their own way, so any cell of those may be a reference.
    fn primitive_cells(&self, class: ClassId) -> Vec<bool> {
        if self.program.class(class).name.starts_with("java/lang/invoke/") {
            return Vec::new();
        }
        let mut is_primitive = vec![false; self.program.class(class).size as usize];
        for (_, field, cell) in self.instance_fields(class) {
            is_primitive[cell as usize] = matches!(field.ty, Type::Prim(_));
        }
        is_primitive
    }
}
