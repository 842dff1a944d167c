//! What reading a static field relies on.

use rustc_hash::FxHashSet;

use super::{Reliance, library};
use crate::classfile::{Insn, MemberRef};
use crate::interpreter::Interpreter;
use crate::link::{ClassId, FieldId};
use crate::observer::SlotOf;
use crate::outcome::Stop;
use crate::shadow::Shadow;
use crate::types::Type;

pub(super) const ASSERTION_FLAG: &str = "$assertionsDisabled";
const VOLATILE: u16 = 0x40;

/// A read of a field of the user's that the call has not written. Whether other code can change the field is for
/// the client to say, as is whether its initialiser can be relied on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StaticRead {
    /// By the class that declares it.
    pub field: MemberRef,
    pub referent: Referent,
}

/// What a static field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// A primitive with these raw bits.
    Number(u64),
    Null,
    /// An object from which nothing can be reached that can change.
    Immutable,
    /// An array of such things, which no other static field of the class leads to.
    UnsharedArray,
    Mutable,
}

impl<S: Shadow> Interpreter<S> {
    pub(super) fn audit_static_read(&mut self, member: &MemberRef) -> Result<SlotOf<S>, Stop> {
        let id = self.find_field(member, true)?;
        let value = self.heap.statics.get(id.cell as usize);
        self.audit_use_of_static(id);
        if let Some(reliance) = self.reliance_on_static(id, value.bits) {
            self.rely(reliance);
        }
        Ok(value)
    }

    pub(super) fn audit_static_write(&mut self, member: &MemberRef, value: SlotOf<S>) -> Result<(), Stop> {
        let id = self.find_field(member, true)?;
        self.heap.statics.set(id.cell as usize, value);
        if self.audit_use_of_static(id) {
            // What is handed to another class may be changed from there.
            self.rely(Reliance::InitialisationOrder);
        } else if let Some(call) = self.audited_call() {
            call.written_statics.insert(id.cell);
        }
        Ok(())
    }

    /// Tells whether it is the initialiser of another class that uses the field.
    fn audit_use_of_static(&mut self, id: FieldId) -> bool {
        self.audit_use_of_class(id.class);
        let is_foreign = self.is_initialising && self.initialising_class() != Some(id.class);
        if let Some(audit) = self.audit.as_mut().filter(|_| is_foreign) {
            audit.used_by_initialisers.insert(id.cell);
        }
        is_foreign
    }

    fn reliance_on_static(&self, id: FieldId, bits: u64) -> Option<Reliance> {
        let class = self.program.class(id.class);
        let (field, _) = class.fields().find(|&(field, cell)| field.access.is_static() && cell == id.cell)?;
        let member = MemberRef::new(&class.name, &field.name, &field.descriptor);
        if field.name == ASSERTION_FLAG {
            return Some(Reliance::Assertions);
        }
        if !class.is_users() {
            let is_stream = &*class.name == "java/lang/System" && matches!(&*field.name, "out" | "err");
            let is_tested = matches!(self.instruction(1), Some(Insn::If(..) | Insn::InstanceOf(_)));
            let is_exact =
                field.access.is_enum() || (field.access.is_final() && library::has_exact_constants(&class.name));
            return match is_stream && !is_tested {
                true => Some(Reliance::StandardStream),
                false => (!is_exact).then_some(Reliance::Library(member)),
            };
        }
        let audit = self.audit.as_ref()?;
        let is_own_value = if self.is_initialising {
            self.initialising_class() == Some(id.class)
        } else {
            // A volatile field is one that other threads are meant to change.
            audit.call.as_ref()?.written_statics.contains(&id.cell)
                && field.access.0 & VOLATILE == 0
                && !audit.used_by_initialisers.contains(&id.cell)
        };
        let referent =
            || if matches!(field.ty, Type::Prim(_)) { Referent::Number(bits) } else { self.referent(id, bits) };
        (!is_own_value).then(|| Reliance::Static(StaticRead { field: member, referent: referent() }))
    }

    fn referent(&self, holder: FieldId, object: u64) -> Referent {
        let element = self.program.class(self.class_of(object)).element;
        let is_unshared_array = |element: ClassId| {
            let items = self.heap.contents(object).iter().filter(|_| !element.is_primitive());
            self.are_immutable(items.map(|item| item.bits).collect()) && !self.is_shared(holder, object)
        };
        if object == 0 {
            Referent::Null
        } else if self.are_immutable(vec![object]) {
            Referent::Immutable
        } else if element.is_some_and(is_unshared_array) {
            Referent::UnsharedArray
        } else {
            Referent::Mutable
        }
    }

    fn are_immutable(&self, mut pending: Vec<u64>) -> bool {
        let mut seen = FxHashSet::from_iter([0]);
        while let Some(object) = pending.pop() {
            let class = self.class_of(object);
            if !seen.insert(object) {
                continue;
            }
            if self.program.class(class).element.is_some() && !self.heap.contents(object).is_empty() {
                return false;
            }
            for (owner, field, cell) in self.instance_fields(class) {
                if library::is_immutable(&self.program.class(owner).name) {
                    continue;
                }
                if !field.access.is_final() {
                    return false;
                }
                pending.extend((!matches!(field.ty, Type::Prim(_))).then(|| self.heap.get(object, cell).bits));
            }
        }
        true
    }

    /// Whether another static field of the holder's class leads to the array.
    fn is_shared(&self, holder: FieldId, array: u64) -> bool {
        let others = self.program.class(holder.class).fields().filter(|&(field, cell)| {
            field.access.is_static() && cell != holder.cell && !matches!(field.ty, Type::Prim(_))
        });
        let (targets, mut dead_ends) = (FxHashSet::from_iter([array]), FxHashSet::default());
        others
            .into_iter()
            .any(|(_, cell)| self.reaches(self.heap.statics.get(cell as usize).bits, &targets, &mut dead_ends))
    }
}
