//! Objects and static fields, with an undo log that takes them back to the start of a run.
//!
//! Every accessor is total: a forged reference reads as null, so unverified code can't cause a panic.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::link::ClassId;
use crate::outcome::{Limit, Stop};
use crate::shadow::Slot;

/// What the memory limit counts for a field or element, and for an object's header.
pub(crate) const CELL_BYTES: u64 = 8;
const HEADER_BYTES: u64 = 16;
/// Keeps the index of every cell within 32 bits.
const MAX_MEMORY: u64 = 8 << 30;
/// A collection that frees less than this part of the limit counts for nothing, or a growing heap would need ever more.
const LEAST_YIELD: u64 = 8;
/// A dead object keeps its header, so a run may make only one object for this many bytes of its limit.
const LIMIT_PER_OBJECT: u64 = 4;

/// What a run may allocate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    pub limit: u64,
    /// How many more bytes may be allocated.
    room: u64,
    /// What has been allocated past the limit. A native method can't stop for a collection, so that comes after it.
    debt: u64,
}

impl Budget {
    /// For objects that don't count.
    pub const UNLIMITED: Budget = Budget { limit: u64::MAX, room: u64::MAX, debt: 0 };

    pub fn new(memory: u64) -> Budget {
        let limit = memory.min(MAX_MEMORY);
        Budget { limit, room: limit, debt: 0 }
    }

    #[inline(always)]
    pub fn is_overdrawn(&self) -> bool {
        self.debt != 0
    }

    /// Makes room for `bytes`, on credit if need be. The credit is as large as the limit.
    fn borrow_for(&mut self, bytes: u64) {
        let lacking = bytes.saturating_sub(self.room);
        if self.debt + lacking <= self.limit && bytes <= self.limit {
            (self.room, self.debt) = (self.room + lacking, self.debt + lacking);
        }
    }

    fn give_back(&mut self, bytes: u64) {
        if bytes >= self.limit / LEAST_YIELD {
            let repaid = bytes.min(self.debt);
            (self.room, self.debt) = ((self.room + bytes - repaid).min(self.limit), self.debt - repaid);
        }
    }
}

#[inline(always)]
fn bytes_of(length: u32) -> u64 {
    HEADER_BYTES + CELL_BYTES * u64::from(length)
}

/// Values whose first part outlasts runs.
#[derive(Default)]
pub(crate) struct Cells<T> {
    values: Vec<Slot<T>>,
    /// How many outlast the run.
    kept: usize,
    /// A write below this index takes the slow way.
    barrier: usize,
    /// The first value of each kept cell that was written, and a flag on each of those.
    undo: Vec<(u32, Slot<T>)>,
    logged: Vec<bool>,
    /// Whether a write below the barrier has changed a value.
    changed: bool,
}

impl<T: Copy + Default> Cells<T> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Slot<T> {
        self.values[index]
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: Slot<T>) {
        if index < self.barrier {
            self.log(index, value.bits);
        }
        self.values[index] = value;
    }

    #[inline(never)]
    fn log(&mut self, index: usize, bits: u64) {
        self.changed |= self.values[index].bits != bits;
        if index < self.kept && !std::mem::replace(&mut self.logged[index], true) {
            self.undo.push((index as u32, self.values[index]));
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Adds a cell that outlasts the run, to cells that all do.
    pub fn push_kept(&mut self, bits: u64) -> u32 {
        self.values.push(Slot::concrete(bits));
        self.logged.push(false);
        self.kept = self.values.len();
        self.barrier = self.barrier.max(self.kept);
        self.kept as u32 - 1
    }

    /// The kept cells that the run has written, with their bits at its start.
    pub fn writes(&self) -> impl Iterator<Item = (u32, u64)> {
        self.undo.iter().map(|(index, old)| (*index, old.bits))
    }

    /// The kept cells that differ from the start of the run, with their bits then.
    pub fn changes(&self) -> impl Iterator<Item = (u32, u64)> {
        self.writes().filter(|&(index, old)| self.values[index as usize].bits != old)
    }

    fn roll_back(&mut self) {
        for (index, value) in self.undo.drain(..) {
            self.values[index as usize] = value;
            self.logged[index as usize] = false;
        }
        self.values.truncate(self.kept);
        self.barrier = self.kept;
    }

    fn commit(&mut self) {
        self.undo.drain(..).for_each(|(index, _)| self.logged[index as usize] = false);
        self.kept = self.values.len();
        self.logged.resize(self.kept, false);
        self.barrier = self.kept;
    }

    fn watch_all(&mut self, all: bool) -> bool {
        self.barrier = if all { usize::MAX } else { self.kept };
        std::mem::take(&mut self.changed)
    }
}

/// An instance, whose cells are its fields, or an array. Null is an object without cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Object<T> {
    pub class: ClassId,
    pub start: u32,
    pub length: u32,
    pub length_tag: T,
}

impl<T> Object<T> {
    #[inline(always)]
    pub fn cell(&self, index: u64) -> Option<usize> {
        (index < u64::from(self.length)).then(|| self.start as usize + index as usize)
    }

    fn cells(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// Facts about objects, which go when their run is rolled back.
pub(crate) struct SideTable<V> {
    kept: FxHashMap<u64, V>,
    recent: FxHashMap<u64, V>,
}

impl<V> Default for SideTable<V> {
    fn default() -> Self {
        SideTable { kept: FxHashMap::default(), recent: FxHashMap::default() }
    }
}

impl<V> SideTable<V> {
    pub fn get(&self, reference: u64) -> Option<&V> {
        self.recent.get(&reference).or_else(|| self.kept.get(&reference))
    }

    pub fn insert(&mut self, reference: u64, value: V) {
        self.recent.insert(reference, value);
    }

    pub fn retain_recent(&mut self, keeps: impl Fn(u64) -> bool) {
        self.recent.retain(|&reference, _| keeps(reference));
    }

    pub fn roll_back(&mut self) {
        self.recent.clear();
    }

    pub fn commit(&mut self) {
        self.kept.extend(self.recent.drain());
    }
}

pub(crate) struct Heap<T> {
    /// A reference is an index into this.
    objects: Vec<Object<T>>,
    kept_objects: usize,
    pub cells: Cells<T>,
    pub statics: Cells<T>,
    pub budget: Budget,
    /// Which of the run's objects have been freed, as far as the last collection saw them.
    is_freed: Vec<bool>,
    /// For a box or string that carries shadows, the cached box or the literal that it stands for.
    twins: FxHashMap<u64, u64>,
}

impl<T: Copy + Default> Heap<T> {
    pub fn new() -> Self {
        Heap {
            objects: vec![Object::default()],
            kept_objects: 1,
            cells: Cells::default(),
            statics: Cells::default(),
            budget: Budget::default(),
            is_freed: Vec::new(),
            twins: FxHashMap::default(),
        }
    }

    #[inline(always)]
    pub fn object(&self, reference: u64) -> Object<T> {
        self.objects.get(reference as usize).copied().unwrap_or_default()
    }

    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// How many objects outlast the run.
    pub fn kept_objects(&self) -> usize {
        self.kept_objects
    }

    /// The object that a cell belongs to.
    pub fn owner(&self, cell: u32) -> u64 {
        self.objects.partition_point(|object| object.start <= cell) as u64 - 1
    }

    /// The most cells that one more object may have.
    pub fn cells_that_fit(&self) -> u64 {
        self.budget.room.saturating_sub(HEADER_BYTES) / CELL_BYTES
    }

    #[inline(always)]
    pub fn try_allocate(&mut self, class: ClassId, length: u32, length_tag: T) -> Option<u64> {
        self.budget.room = self.budget.room.checked_sub(bytes_of(length))?;
        let start = self.cells.values.len();
        self.cells.values.resize(start + length as usize, Slot::default());
        self.objects.push(Object { class, start: start as u32, length, length_tag });
        Some(self.objects.len() as u64 - 1)
    }

    /// It may overdraw the budget, which is settled before the next instruction.
    pub fn allocate(&mut self, class: ClassId, length: usize) -> Result<u64, Stop> {
        let length = u32::try_from(length).map_err(|_| Stop::Limit(Limit::Memory))?;
        self.budget.borrow_for(bytes_of(length));
        self.try_allocate(class, length, T::default()).ok_or(Stop::Limit(Limit::Memory))
    }

    pub fn allocate_from(&mut self, class: ClassId, cells: &[Slot<T>]) -> Result<u64, Stop> {
        let reference = self.allocate(class, cells.len())?;
        let range = self.object(reference).cells();
        self.cells.values[range].copy_from_slice(cells);
        Ok(reference)
    }

    pub fn set_length_tag(&mut self, array: u64, tag: T) {
        self.objects[array as usize].length_tag = tag;
    }

    pub fn contents(&self, reference: u64) -> &[Slot<T>] {
        &self.cells.values[self.object(reference).cells()]
    }

    pub fn get(&self, reference: u64, index: u32) -> Slot<T> {
        self.contents(reference).get(index as usize).copied().unwrap_or_default()
    }

    pub fn set(&mut self, reference: u64, index: u32, value: Slot<T>) {
        if let Some(cell) = self.object(reference).cell(index.into()) {
            self.cells.set(cell, value);
        }
    }

    /// Copies cells, which the caller has checked to be within their objects. The two ranges may overlap.
    pub fn copy(&mut self, (from, from_index): (u64, usize), (to, to_index): (u64, usize), count: usize) {
        let source = self.object(from).start as usize + from_index;
        let target = self.object(to).start as usize + to_index;
        if target < self.cells.barrier {
            (0..count).for_each(|offset| self.cells.log(target + offset, self.cells.values[source + offset].bits));
        }
        self.cells.values.copy_within(source..source + count, target);
    }

    pub fn add_twin(&mut self, twin: u64, cached: u64) {
        self.twins.insert(twin, cached);
    }

    #[inline(always)]
    pub fn has_twins(&self) -> bool {
        !self.twins.is_empty()
    }

    /// The object that a twin stands for, or else the object itself.
    pub fn identity(&self, reference: u64) -> u64 {
        self.twins.get(&reference).copied().unwrap_or(reference)
    }

    /// Says whether a value has changed since the last call, which is only known if that call asked to watch `all`.
    pub fn watch_writes(&mut self, all: bool) -> bool {
        self.cells.watch_all(all) | self.statics.watch_all(all)
    }

    pub fn may_collect(&self) -> bool {
        (self.objects.len() - self.kept_objects) as u64 <= self.budget.limit / LIMIT_PER_OBJECT
    }

    /// Frees the cells of the run's objects that aren't live, and closes the gaps. The objects stay in order.
    pub fn compact(&mut self, is_live: &[bool]) {
        let (mut end, mut freed) = (self.cells.kept, 0);
        self.is_freed.resize(is_live.len(), false);
        let flags = is_live.iter().zip(&mut self.is_freed);
        for (object, (&is_live, is_freed)) in self.objects[self.kept_objects..].iter_mut().zip(flags) {
            if !is_live && !std::mem::replace(is_freed, true) {
                freed += bytes_of(std::mem::take(&mut object.length));
            }
            self.cells.values.copy_within(object.cells(), end);
            object.start = end as u32;
            end += object.length as usize;
        }
        self.cells.values.truncate(end);
        self.budget.give_back(freed);
    }

    pub fn shrink_to_fit(&mut self) {
        self.objects.shrink_to_fit();
        self.cells.values.shrink_to_fit();
        self.cells.undo.shrink_to_fit();
    }

    pub fn roll_back(&mut self, memory: u64) {
        self.objects.truncate(self.kept_objects);
        self.cells.roll_back();
        self.statics.roll_back();
        self.twins.clear();
        self.is_freed.clear();
        self.budget = Budget::new(memory);
    }

    /// Makes the present state the one that runs start from.
    pub fn commit(&mut self) {
        self.kept_objects = self.objects.len();
        self.is_freed.clear();
        self.cells.commit();
        self.statics.commit();
    }
}
