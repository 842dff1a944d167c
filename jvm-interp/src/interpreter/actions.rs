//! What the body of a run can do: make values, call methods and read fields.

use super::Interpreter;
use crate::classfile::{Code, MemberRef};
use crate::exec::Frame;
use crate::objects::SharedObject;
use crate::observer::SlotOf;
use crate::outcome::Stop;
use crate::shadow::{MethodId, Shadow, Slot};
use crate::synthetic;
use crate::types::{Prim, Type};

impl<S: Shadow> Interpreter<S> {
    /// Calls a static method, or the receiver's override of an instance method. `None` is the result of `void`.
    pub fn invoke(&mut self, method: &MemberRef, args: &[Slot<S::Tag>]) -> Result<Option<Slot<S::Tag>>, Stop> {
        let method = self.called_method(method)?;
        let has_result = self.program.method(method).declaration().ty.result.is_some();
        self.client_call(|vm| vm.call_dispatched(method, args)).map(|result| has_result.then_some(result))
    }

    pub fn construct(&mut self, constructor: &MemberRef, args: &[Slot<S::Tag>]) -> Result<Slot<S::Tag>, Stop> {
        let constructor = self.called_method(constructor)?;
        self.client_call(|vm| vm.construct_with(constructor, args).map(Slot::concrete))
    }

    fn called_method(&mut self, member: &MemberRef) -> Result<MethodId, Stop> {
        if let Some(&method) = self.called_methods.get(member) {
            return Ok(method);
        }
        let method = self.program.link_method(member)?;
        self.called_methods.insert(member.clone(), method);
        Ok(method)
    }

    /// Runs Java code, of whose objects the client then holds only the outcome. Clears away the frames of a stop.
    fn client_call(&mut self, call: impl FnOnce(&mut Self) -> Result<SlotOf<S>, Stop>) -> Result<SlotOf<S>, Stop> {
        self.pins.start_client_call(self.heap.object_count());
        let outcome = call(self);
        self.pins.since = self.heap.object_count();
        match outcome {
            Ok(Slot { bits, .. }) | Err(Stop::Threw(bits)) => self.pins.hand_out(bits),
            Err(_) => {
                self.stop_trace = self.trace(|_| false);
                self.frames.clear();
                self.at = Frame::default();
            }
        }
        outcome
    }

    /// The client may keep what it reads, even if a later call overwrites it.
    fn hand_out(&mut self, value: SlotOf<S>) -> SlotOf<S> {
        self.pins.hand_out(value.bits);
        value
    }

    pub fn get_static(&mut self, field: &MemberRef) -> Result<Slot<S::Tag>, Stop> {
        let field = self.find_field(field, true)?;
        self.ensure_initialised(field.class)?;
        self.log_field_use(field.class, field.cell);
        Ok(self.hand_out(self.heap.statics.get(field.cell as usize)))
    }

    pub fn get_field(&mut self, object: Slot<S::Tag>, field: &MemberRef) -> Result<Slot<S::Tag>, Stop> {
        let field = self.find_field(field, false)?;
        self.non_null(object.bits)?;
        match self.program.is_subtype(self.class_of(object.bits), field.class) {
            true => Ok(self.hand_out(self.heap.get(object.bits, field.cell))),
            false => Err(self.class_cast(self.class_of(object.bits), field.class)),
        }
    }

    /// Assigns a field of `object`, or a static one.
    pub fn put_field(
        &mut self,
        object: Option<Slot<S::Tag>>,
        field: &MemberRef,
        value: Slot<S::Tag>,
    ) -> Result<(), Stop> {
        let id = self.find_field(field, object.is_none())?;
        // Reading makes the same checks, and initialises the class.
        match object {
            Some(object) => self.get_field(object, field).map(|_| self.heap.set(object.bits, id.cell, value)),
            None => self.get_static(field).map(|_| self.heap.statics.set(id.cell as usize, value)),
        }
    }

    pub fn get_element(&mut self, array: Slot<S::Tag>, index: u32) -> Result<Slot<S::Tag>, Stop> {
        match self.type_of(array) {
            Some(Type::Array(_)) | None => {
                self.array_load(array.bits, Slot::concrete(index.into())).map(|element| self.hand_out(element))
            }
            Some(_) => Err(self.raise("java/lang/ClassCastException", "not an array")),
        }
    }

    pub fn put_element(&mut self, array: Slot<S::Tag>, index: u32, value: Slot<S::Tag>) -> Result<(), Stop> {
        self.array_store(array.bits, Slot::concrete(index.into()), value)
    }

    /// `arraylength` and bounds checks see `length_tag` as the shadow of the array's length.
    pub fn new_array(
        &mut self,
        element: &Type,
        elements: &[Slot<S::Tag>],
        length_tag: S::Tag,
    ) -> Result<Slot<S::Tag>, Stop> {
        let element = self.program.load_type(element)?;
        let class = self.program.array_of(element)?;
        let array = self.heap.allocate_from(class, elements)?;
        self.heap.set_length_tag(array, length_tag);
        Ok(Slot::concrete(array))
    }

    /// The string is interned, as a literal is.
    pub fn new_string(&mut self, text: &[u16]) -> Result<Slot<S::Tag>, Stop> {
        self.shared_object(SharedObject::String(text.into())).map(Slot::concrete)
    }

    /// A fresh string whose characters, each up to 255, and length keep their shadows.
    /// With `is_literal`, `==` takes it for the interned string of its text.
    pub fn new_symbolic_string(
        &mut self,
        chars: &[Slot<S::Tag>],
        length_tag: S::Tag,
        is_literal: bool,
    ) -> Result<Slot<S::Tag>, Stop> {
        if chars.iter().any(|character| character.bits > 0xFF) {
            return Err(Stop::Unsupported("symbolic characters beyond Latin-1".into()));
        }
        let string = self.string_from_latin1(chars, length_tag)?;
        if is_literal {
            let interned = self.interned_for_now(chars.iter().map(|character| character.bits as u16).collect())?;
            self.heap.add_twin(string, interned);
        }
        Ok(Slot::concrete(string))
    }

    /// The value of a class literal.
    pub fn class_object(&mut self, ty: &Type) -> Result<Slot<S::Tag>, Stop> {
        let class = self.program.load_type(ty)?;
        self.mirror(class).map(Slot::concrete)
    }

    /// Makes `System.in` give the UTF-8 bytes of a string, for this run. Those of ASCII text keep their shadows.
    pub fn set_standard_input(&mut self, text: Slot<S::Tag>) -> Result<(), Stop> {
        self.client_call(|vm| vm.feed_standard_input(text.bits).map(|()| text)).map(drop)
    }

    /// Calls the only constructor of a class that stands for an anonymous class in a test's source.
    ///
    /// The class gets a suffix to its name. A run that reads the name touches [`Source::JvmText`](crate::Source).
    pub fn construct_anonymous(&mut self, class_file: &[u8], args: &[Slot<S::Tag>]) -> Result<Slot<S::Tag>, Stop> {
        let constructor = match self.anonymous_classes.get(class_file) {
            Some(&constructor) => constructor,
            None => {
                let constructor = synthetic::define_anonymous(&mut self.program, class_file)?;
                *self.anonymous_classes.entry(class_file.into()).or_insert(constructor)
            }
        };
        self.client_call(|vm| vm.construct_with(constructor, args).map(Slot::concrete))
    }

    /// Boxes as `valueOf` does.
    pub fn new_box(&mut self, prim: Prim, value: Slot<S::Tag>) -> Result<Slot<S::Tag>, Stop> {
        self.box_value(prim, value).map(Slot::concrete)
    }

    /// Makes an object that implements the interface of `method`, with `body` as that method.
    pub fn new_function(&mut self, method: &MemberRef, body: &Code) -> Result<Slot<S::Tag>, Stop> {
        let known = self.functions.iter().find(|(known, code, _)| known == method && *code == body.instructions);
        let class = match known {
            Some(&(_, _, class)) => class,
            None => {
                let class = synthetic::define_function(&mut self.program, method, body)?;
                self.functions.push((method.clone(), body.instructions.clone(), class));
                class
            }
        };
        self.instantiate(class).map(Slot::concrete)
    }
}
