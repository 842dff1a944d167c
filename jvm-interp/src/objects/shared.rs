//! The objects of which the JVM has just one, such as literals. Each is made on first use, and then outlasts runs.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::heap::Budget;
use crate::interpreter::Interpreter;
use crate::link::ClassId;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Slot};
use crate::types::Prim;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum SharedObject {
    String(Arc<[u16]>),
    Mirror(ClassId),
    /// One that `valueOf` caches.
    Box(Prim, u64),
    /// The sole instance of a class, on which no constructor has run.
    Instance(ClassId),
}

/// The shared objects, each with its reference, or 0 while it doesn't exist.
#[derive(Default)]
pub(crate) struct SharedObjects {
    references: IndexMap<SharedObject, u64, FxBuildHasher>,
    /// The numbers of those that the present run made, and whether to make each again for good.
    recent: Vec<(u32, bool)>,
}

impl SharedObjects {
    pub fn number(&mut self, object: SharedObject) -> u32 {
        let entry = self.references.entry(object);
        let number = entry.index();
        entry.or_default();
        number as u32
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> Option<u64> {
        Some(self.references[number as usize]).filter(|&reference| reference != 0)
    }

    pub fn find(&self, object: &SharedObject) -> Option<u64> {
        self.references.get(object).copied().filter(|&reference| reference != 0)
    }

    /// The references of those that the present run made.
    pub fn recent(&self) -> impl Iterator<Item = u64> {
        self.recent.iter().map(|&(number, _)| self.references[number as usize])
    }

    /// Forgets the objects that the run made, and returns the numbers of those that are worth making for good.
    pub fn roll_back(&mut self) -> Vec<u32> {
        self.recent.iter().for_each(|&(number, _)| self.references[number as usize] = 0);
        self.recent.drain(..).filter(|&(_, is_wanted)| is_wanted).map(|(number, _)| number).collect()
    }

    pub fn commit(&mut self) {
        self.recent.clear();
    }

    /// `String.intern`: the string that has this text, which is `string` if there was none.
    pub fn intern(&mut self, text: Arc<[u16]>, string: u64) -> u64 {
        let number = self.number(SharedObject::String(text));
        self.get(number).unwrap_or_else(|| self.set(number, string, false))
    }

    fn set(&mut self, number: u32, reference: u64, is_wanted: bool) -> u64 {
        self.references[number as usize] = reference;
        self.recent.push((number, is_wanted));
        reference
    }
}

impl<S: Shadow> Interpreter<S> {
    pub(crate) fn shared_object(&mut self, object: SharedObject) -> Result<u64, Stop> {
        let number = self.shared.number(object);
        self.shared_by_number(number)
    }

    /// Its memory isn't counted, or a run would get less than those after it, which find the object made.
    pub(crate) fn shared_by_number(&mut self, number: u32) -> Result<u64, Stop> {
        if let Some(reference) = self.shared.get(number) {
            return Ok(reference);
        }
        let (object, _) = self.shared.references.get_index(number as usize).expect("numbers come from the table");
        let (object, budget) = (object.clone(), std::mem::replace(&mut self.heap.budget, Budget::UNLIMITED));
        let made = match object {
            SharedObject::String(text) => self.string_from_utf16(&text),
            SharedObject::Mirror(class) => self.make_mirror(class),
            SharedObject::Box(prim, bits) => self.make_box(prim, Slot::concrete(bits)),
            SharedObject::Instance(class) => self.heap.allocate(class, self.program.class(class).size as usize),
        };
        self.heap.budget = budget;
        Ok(self.shared.set(number, made?, true))
    }

    /// The interned string of a text. Unlike a literal's, it goes with the run if the run has made it.
    pub(crate) fn interned_for_now(&mut self, text: Arc<[u16]>) -> Result<u64, Stop> {
        if let Some(string) = self.shared.find(&SharedObject::String(text.clone())) {
            return Ok(string);
        }
        let budget = std::mem::replace(&mut self.heap.budget, Budget::UNLIMITED);
        let string = self.string_from_utf16(&text);
        self.heap.budget = budget;
        Ok(self.shared.intern(text, string?))
    }

    pub(crate) fn sole_instance(&mut self, class: &str) -> Result<u64, Stop> {
        let class = self.program.load(class)?;
        self.shared_object(SharedObject::Instance(class))
    }
}
