//! Reads the values of the last run out of the interpreter's heap.

use driver_gen::{MAX_ARRAY_ITEMS, Scalar, Script, Value};
use jvm_interp::classfile::MemberRef;
use jvm_interp::{Prim, Slot, Type};

use super::{Runner, StepResult};
use crate::trace;

/// As in the helper JVM.
const MAX_ARRAY_DEPTH: u32 = 3;

impl Runner {
    /// The values of the call under test and of each step after it that ran.
    pub fn values(&mut self, script: &Script) -> Vec<Value> {
        let results = self.results.get(script.call..).unwrap_or_default().to_vec();
        let read = |(result, step): (StepResult, &driver_gen::Step)| match (result, &step.ty) {
            (Err(exception), _) => Value::Threw(self.vm.thrown(Slot::concrete(exception)).class),
            (Ok(Some(value)), Some(ty)) => self.read(value, ty, 0),
            (Ok(_), _) => Value::Unknown,
        };
        results.into_iter().zip(&script.steps[script.call..]).map(read).collect()
    }

    /// The class of the object that a step gave.
    pub fn type_of_step(&self, step: usize) -> Option<Type> {
        self.vm.type_of((*self.results.get(step)?).ok()??)
    }

    /// Whether two steps gave the very same object.
    pub fn is_same_object(&self, first: usize, second: usize) -> bool {
        let address = |step: usize| Some((*self.results.get(step)?).ok()??.bits);
        address(first) == address(second)
    }

    fn read(&mut self, value: trace::TracedSlot, declared: &Type, depth: u32) -> Value {
        if value.tag.is_some_and(|tag| self.trace().arena.is_unknown(tag)) {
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
            let is_predictable = !self.trace().record.has_unpredictable_text;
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
