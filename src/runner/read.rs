//! Reads what a run has left out of the interpreter's heap.

use driver_gen::{MAX_ARRAY_ITEMS, Scalar, Script, Value};
use jvm_interp::classfile::MemberRef;
use jvm_interp::{Prim, Slot, Type};

use super::{Fingerprints, Observations, Observe, Reference, Runner, StepResult};
use crate::trace;

/// As in the helper JVM.
const MAX_ARRAY_DEPTH: u32 = 3;

impl Runner {
    pub(super) fn observe(&mut self, script: &Script, wanted: Observe) -> Observations {
        if wanted == Observe::Nothing {
            return Observations::default();
        }
        let reference = |(result, step): (&StepResult, &driver_gen::Step)| {
            let slot = result.ok()?.filter(|_| !matches!(step.ty, None | Some(Type::Prim(_))))?;
            Some(Reference { address: slot.bits, ty: self.vm.type_of(slot)? })
        };
        let mut seen = Observations {
            references: self.results.iter().zip(&script.steps).map(reference).collect(),
            printed: self.vm.printed().get(self.call.printed.clone()).unwrap_or_default().to_owned(),
            ..Observations::default()
        };
        if wanted == Observe::ValuesAndFingerprints {
            seen.fingerprints = self.fingerprints(script, &seen);
        } else {
            seen.details = self.details(script);
        }
        if wanted == Observe::ValuesAndStatics {
            let objects: Vec<_> =
                seen.references.iter().flatten().map(|object| Slot::concrete(object.address)).collect();
            seen.changed_statics = self.vm.changed_statics();
            seen.shared_state = self.vm.shared_state();
            seen.keeps_standard_output = !seen.printed.is_empty() && self.vm.keeps_standard_output(&objects);
        }
        Observations { values: self.values(script), ..seen }
    }

    fn fingerprints(&self, script: &Script, seen: &Observations) -> Fingerprints {
        let object = |step: usize| seen.reference_of_step(step).map(|object| Slot::concrete(object.address));
        let thrown = self.results.get(script.call).and_then(|result| result.err()).map(Slot::concrete);
        Fingerprints {
            inputs: self.vm.fingerprint((0..script.call).filter_map(object)),
            result: self.vm.fingerprint(thrown.or(object(script.call))),
            statics: self.vm.fingerprint_of_statics(),
        }
    }

    fn values(&mut self, script: &Script) -> Vec<Value> {
        let results = self.results.get(script.call..).unwrap_or_default().to_vec();
        let read = |(result, step): (StepResult, &driver_gen::Step)| match (result, &step.ty) {
            (Err(exception), _) => Value::Threw(self.vm.thrown(Slot::concrete(exception)).class),
            (Ok(Some(value)), Some(ty)) => self.read(value, ty, 0),
            (Ok(_), _) => Value::Unknown,
        };
        results.into_iter().zip(&script.steps[script.call..]).map(read).collect()
    }

    fn read(&mut self, value: trace::TracedSlot, declared: &Type, depth: u32) -> Value {
        if value.tag.is_some_and(|tag| self.vm.shadow().arena.is_unknown(tag)) {
            return Value::Unknown;
        }
        if let Type::Prim(prim) = declared {
            return Value::Scalar(Scalar(*prim, value.bits));
        }
        match self.vm.type_of(value) {
            None => Value::Null,
            Some(Type::Array(element)) if depth < MAX_ARRAY_DEPTH => {
                let all = self.vm.array_elements(value);
                let items =
                    all.iter().take(MAX_ARRAY_ITEMS).map(|&item| self.read(item, &element, depth + 1)).collect();
                Value::Array { element: *element, length: all.len() as u32, items }
            }
            Some(Type::Class(class)) => self.read_object(value, &class).unwrap_or(Value::Object),
            Some(_) => Value::Object,
        }
    }

    fn read_object(&mut self, object: trace::TracedSlot, class: &str) -> Option<Value> {
        if class == "java/lang/String" {
            let is_predictable = !self.vm.shadow().record.has_unpredictable_text;
            return Some(if is_predictable { Value::Text(self.vm.string_value(object)) } else { Value::Unknown });
        }
        if let Some(prim) = Prim::from_box_class(class) {
            let number =
                self.vm.get_field(object, &MemberRef::new(class, "value", &prim.descriptor().to_string())).ok()?;
            return Some(self.read(number, &Type::Prim(prim), 0).scalar().map_or(Value::Unknown, Value::Boxed));
        }
        // A constant with a body is an instance of a subclass of its enum.
        let file = self.class_path.load(class).ok().filter(|file| file.access.is_enum())?;
        let class = file.super_name.clone().filter(|name| name != "java/lang/Enum").unwrap_or_else(|| class.to_owned());
        let name = self.vm.get_field(object, &MemberRef::new("java/lang/Enum", "name", "Ljava/lang/String;")).ok()?;
        Some(Value::Enum { class, name: String::from_utf16_lossy(&self.vm.string_value(name)) })
    }
}
