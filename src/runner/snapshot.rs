//! A step's value as it is when the step ends, which is when a test asserts it.

use driver_gen::MAX_ARRAY_ITEMS;
use jvm_interp::{Interpreter, Type};

use crate::trace::{TracedSlot, Tracer};

/// As in the helper JVM.
const MAX_ARRAY_DEPTH: u32 = 3;

/// Only arrays are copied, as a later step may write to one. Strings, boxes and enum constants stay as they are.
pub struct Snapshot {
    pub slot: TracedSlot,
    pub array: Option<ArraySnapshot>,
}

pub struct ArraySnapshot {
    pub element: Type,
    pub length: u32,
    /// The first ones only, if the array is long.
    pub items: Vec<Snapshot>,
}

impl Snapshot {
    pub fn take(vm: &Interpreter<Tracer>, slot: TracedSlot, declared: &Type) -> Snapshot {
        Snapshot::at_depth(vm, slot, declared, 0)
    }

    fn at_depth(vm: &Interpreter<Tracer>, slot: TracedSlot, declared: &Type, depth: u32) -> Snapshot {
        let may_be_array = depth < MAX_ARRAY_DEPTH && !matches!(declared, Type::Prim(_));
        let Some(Type::Array(element)) = may_be_array.then(|| vm.type_of(slot)).flatten() else {
            return Snapshot { slot, array: None };
        };
        let all = vm.array_elements(slot);
        let items = all.iter().take(MAX_ARRAY_ITEMS).map(|&item| Snapshot::at_depth(vm, item, &element, depth + 1));
        let items = items.collect();
        Snapshot { slot, array: Some(ArraySnapshot { element: *element, length: all.len() as u32, items }) }
    }
}
