//! Tells quickly whether two runs have left the same objects behind.

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::Interpreter;
use crate::shadow::{Shadow, Slot};
use crate::types::Type;

/// Of a larger graph of objects, only the part nearest to its roots counts.
const MAX_CELLS: usize = 4_000;

impl<S: Shadow> Interpreter<S> {
    /// A hash of all that can be reached from these references. Addresses don't count.
    pub fn fingerprint(&self, roots: impl IntoIterator<Item = Slot<S::Tag>>) -> u64 {
        let mut hasher = FxHasher::default();
        let mut objects: IndexSet<u64, FxBuildHasher> = IndexSet::from_iter([0]);
        roots.into_iter().for_each(|root| objects.insert_full(root.bits).0.hash(&mut hasher));
        let (mut next, mut cells) = (1, 0);
        while let Some(&object) = objects.get_index(next).filter(|_| cells < MAX_CELLS) {
            let (class, contents) = (self.class_of(object), self.heap.contents(object));
            (class.0, contents.len()).hash(&mut hasher);
            let mut add = |bits: u64, is_reference: bool| {
                if is_reference { objects.insert_full(bits).0 as u64 } else { bits }.hash(&mut hasher)
            };
            match self.program.class(class).element {
                Some(element) => {
                    contents.iter().take(MAX_CELLS).for_each(|cell| add(cell.bits, !element.is_primitive()))
                }
                None => self.instance_fields(class).for_each(|(_, field, cell)| {
                    add(self.heap.get(object, cell).bits, !matches!(field.ty, Type::Prim(_)))
                }),
            }
            (next, cells) = (next + 1, cells + contents.len());
        }
        hasher.finish()
    }

    /// A hash of what the run has changed in static fields, and in the objects that initialisers made.
    pub fn fingerprint_of_statics(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for cells in [&self.heap.statics, &self.heap.cells] {
            cells.changes().for_each(|(cell, _)| (cell, cells.get(cell as usize).bits).hash(&mut hasher));
        }
        hasher.finish()
    }
}
