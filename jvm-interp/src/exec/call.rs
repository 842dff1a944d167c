//! Calls that the inner loop can't make: into native methods, and from Rust into Java.

use smallvec::SmallVec;

use super::{Frame, Pause};
use crate::interpreter::Interpreter;
use crate::link::inst::{FRAME_WINDOW, Inst, Opcode};
use crate::link::{ClassId, HOST_PC, Target};
use crate::natives::{Behaviour, Call};
use crate::observer::{Mode, SlotOf};
use crate::ops::Op;
use crate::outcome::{Limit, Stop};
use crate::shadow::{Concretisation, MethodId, Shadow, Slot};
use crate::synthetic;

/// How deep Rust and Java may call each other, which bounds the use of the Rust stack.
const MAX_NESTING: u32 = 200;
/// What a call of a native method costs, and a call into muted code whatever it does there.
const NATIVE_CALL_STEPS: usize = 4;
const MUTED_CALL_STEPS: usize = 16;

type Arguments<S> = SmallVec<[SlotOf<S>; 6]>;

impl<S: Shadow> Interpreter<S> {
    /// The method that a resolved call runs.
    pub(crate) fn callee_of(&mut self, inst: Inst) -> Result<MethodId, Stop> {
        Ok(match inst.opcode {
            Opcode::CallVirtual => self.dispatch(self.register(inst.a).bits, inst.x)?,
            Opcode::CallSlowly => MethodId(inst.x),
            _ => self.program.sites[inst.x as usize].method,
        })
    }

    pub(super) fn call_slowly(&mut self, inst: Inst) -> Result<(), Stop> {
        let (receiver, method) = (self.register(inst.a).bits, self.callee_of(inst)?);
        if receiver == 0 && !self.program.method(method).declaration().access.is_static() {
            return Err(self.null_pointer());
        }
        self.meter.charge(inst.c.into());
        let first = self.at.base as usize + usize::from(inst.a);
        let arguments = Arguments::<S>::from(&self.stack[first..first + self.program.method(method).argument_count()]);
        if self.audit.is_some() {
            self.audit_call(method, inst.opcode == Opcode::CallVirtual, &arguments);
        }
        if self.is_plain_call(method, &arguments) {
            let entry = self.program.entry(method)?;
            self.enter(entry, first)?;
            return if self.meter.fuel < 0 { self.refuel(Pause::Called) } else { Ok(()) };
        }
        self.stack[first] = self.call(method, &arguments)?;
        self.at.pc += 1;
        Ok(())
    }

    fn is_plain_call(&mut self, method: MethodId, arguments: &[SlotOf<S>]) -> bool {
        match self.behaviour(method) {
            Behaviour::Bytecode => true,
            Behaviour::Muted => matches!(self.observer.mode, Mode::Muted(_)),
            Behaviour::Parsing(_) => !self.expects_spelled_numbers(),
            Behaviour::Opaque(_) => !self.observer.follows(arguments),
            _ => false,
        }
    }

    /// The method that a receiver runs for a selector.
    fn dispatch(&mut self, receiver: u64, selector: u32) -> Result<MethodId, Stop> {
        if receiver == 0 {
            return Err(self.null_pointer());
        }
        let class = self.class_of(receiver);
        if let Some(Some(target)) = self.program.class(class).dispatch.get(selector as usize) {
            return Ok(target.method);
        }
        let method = self.program.select(class, selector)?;
        let is_plain = matches!(self.behaviour(method), Behaviour::Bytecode) && self.audit.is_none();
        let entry = if is_plain { self.program.entry(method)? } else { HOST_PC };
        let table = &mut self.program.class_mut(class).dispatch;
        table.resize(table.len().max(selector as usize + 1), None);
        table[selector as usize] = Some(Target { method, entry });
        Ok(method)
    }

    fn enter(&mut self, pc: u32, base: usize) -> Result<(), Stop> {
        if self.frames.len() >= self.max_depth {
            return Err(Stop::Limit(Limit::Depth));
        }
        if self.stack.len() < base + FRAME_WINDOW {
            self.stack.resize(base + FRAME_WINDOW + base / 2 + 256, Slot::default());
        }
        self.frames.push(self.at);
        self.at = Frame { pc, base: base as u32 };
        Ok(())
    }

    /// Calls exactly this method. The result of a `void` one means nothing.
    pub(crate) fn call(&mut self, method: MethodId, arguments: &[SlotOf<S>]) -> Result<SlotOf<S>, Stop> {
        if arguments.len() != self.program.method(method).argument_count() {
            return Err(Stop::Unsupported(format!(
                "{} takes other arguments",
                self.program.method(method).full_name()
            )));
        }
        self.meter.check()?;
        if self.audit.is_some() && self.frames.is_empty() && self.nesting == 0 {
            self.audit_entry(method, arguments);
        }
        match self.behaviour(method) {
            Behaviour::Bytecode => self.interpret(method, arguments),
            Behaviour::Operator(op) => Ok(self.compute(op, arguments)),
            Behaviour::Native(native) => {
                let concretise = |&value| self.observer.concretise(value, Concretisation::Native);
                let arguments: Arguments<S> = arguments.iter().map(concretise).collect();
                self.meter.charge(NATIVE_CALL_STEPS);
                self.nested(|vm| native(vm, &Call { method, arguments: &arguments })).map(Slot::concrete)
            }
            Behaviour::Shadowed(native) => {
                self.meter.charge(NATIVE_CALL_STEPS);
                self.nested(|vm| native(vm, &Call { method, arguments }))
            }
            Behaviour::Constant(bits) => Ok(Slot::concrete(bits)),
            Behaviour::Noted(source) => {
                self.environment.touch(source);
                self.interpret(method, arguments)
            }
            Behaviour::Muted => self.muted(Concretisation::Text, |vm| {
                let concretise = |&value| vm.observer.concretise(value, Concretisation::Text);
                let arguments: Arguments<S> = arguments.iter().map(concretise).collect();
                vm.interpret(method, &arguments)
            }),
            Behaviour::Opaque(function) => self.call_opaque(function, method, arguments),
            Behaviour::Parsing(prim) => self.parse(method, prim, arguments),
            Behaviour::Forbidden(what) => {
                Err(Stop::Forbidden(format!("{what} ({})", self.program.method(method).full_name())))
            }
            Behaviour::Unsupported(what) => {
                Err(Stop::Unsupported(format!("{what} ({})", self.program.method(method).full_name())))
            }
        }
    }

    /// Calls a static method after initialising its class, or the receiver's override of an instance method.
    pub(crate) fn call_dispatched(&mut self, mut method: MethodId, arguments: &[SlotOf<S>]) -> Result<SlotOf<S>, Stop> {
        let receiver = arguments.first().map_or(0, |receiver| receiver.bits);
        if self.program.method(method).declaration().access.is_static() {
            self.ensure_initialised(self.program.method(method).class)?;
        } else if receiver == 0 || self.program.is_virtual(method) {
            let selector = self.program.selector(method);
            method = self.dispatch(receiver, selector)?;
        }
        self.call(method, arguments)
    }

    /// Calls a method that is spelled `class.name(descriptor)`.
    pub(crate) fn call_named(&mut self, spelling: &'static str, arguments: &[SlotOf<S>]) -> Result<SlotOf<S>, Stop> {
        let method = self.named_method(spelling)?;
        self.call_dispatched(method, arguments)
    }

    /// The same, for arguments and a result without shadows.
    pub(crate) fn call_concrete(&mut self, spelling: &'static str, arguments: &[u64]) -> Result<u64, Stop> {
        let arguments: Arguments<S> = arguments.iter().map(|&bits| Slot::concrete(bits)).collect();
        Ok(self.call_named(spelling, &arguments)?.bits)
    }

    /// Makes an object with a constructor that is spelled `class.<init>(descriptor)`.
    pub(crate) fn construct_named(&mut self, spelling: &'static str, arguments: &[u64]) -> Result<u64, Stop> {
        let constructor = self.named_method(spelling)?;
        let arguments: Arguments<S> = arguments.iter().map(|&bits| Slot::concrete(bits)).collect();
        self.construct_with(constructor, &arguments)
    }

    pub(crate) fn construct_with(&mut self, constructor: MethodId, arguments: &[SlotOf<S>]) -> Result<u64, Stop> {
        let object = self.instantiate(self.program.method(constructor).class)?;
        let arguments: Arguments<S> = [Slot::concrete(object)].iter().chain(arguments).copied().collect();
        self.call(constructor, &arguments)?;
        Ok(object)
    }

    /// An object on which no constructor has run.
    pub(crate) fn instantiate(&mut self, class: ClassId) -> Result<u64, Stop> {
        self.ensure_initialised(class)?;
        self.heap.allocate(class, self.program.class(class).size as usize)
    }

    pub(crate) fn named_method(&mut self, spelling: &'static str) -> Result<MethodId, Stop> {
        if let Some(&method) = self.named_methods.get(spelling) {
            return Ok(method);
        }
        let method = self.program.link_method(&synthetic::member(spelling))?;
        self.named_methods.insert(spelling, method);
        Ok(method)
    }

    /// Runs a method's bytecode, whatever its behaviour. Any stop but an exception leaves the frames as they were then.
    pub(crate) fn interpret(&mut self, method: MethodId, arguments: &[SlotOf<S>]) -> Result<SlotOf<S>, Stop> {
        let entry = self.program.entry(method)?;
        let (caller, depth, base) = (self.at, self.frames.len(), self.frame_end());
        self.enter(HOST_PC, base)?;
        self.enter(entry, base)?;
        self.stack[base..base + arguments.len()].copy_from_slice(arguments);
        self.meter.forget_state();
        self.pins.enter_java(self.heap.object_count());
        let outcome = self.nested(Self::execute);
        self.pins.leave_java();
        self.meter.forget_state();
        if matches!(outcome, Ok(()) | Err(Stop::Threw(_))) {
            self.frames.truncate(depth);
            self.at = caller;
        }
        outcome.map(|()| self.stack[base])
    }

    pub(crate) fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        if self.nesting >= MAX_NESTING {
            return Err(Stop::Limit(Limit::Depth));
        }
        self.nesting += 1;
        let result = body(self);
        self.nesting -= 1;
        result
    }

    /// Runs code that turns values into text. It adds no conditions, and its steps count against a limit of their own.
    pub(crate) fn muted<T>(
        &mut self,
        reason: Concretisation,
        body: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        if self.observer.mode != Mode::Live {
            return body(self);
        }
        self.meter.charge(MUTED_CALL_STEPS);
        self.observer.set_mode(Mode::Muted(reason));
        self.swap_meters();
        let result = body(self);
        self.swap_meters();
        self.observer.set_mode(Mode::Live);
        result
    }

    fn swap_meters(&mut self) {
        std::mem::swap(&mut self.meter, &mut self.muted_meter);
        self.meter.forget_state();
    }

    fn call_opaque(&mut self, function: u32, method: MethodId, arguments: &[SlotOf<S>]) -> Result<SlotOf<S>, Stop> {
        if !self.observer.follows(arguments) {
            return self.interpret(method, arguments);
        }
        let plain: Arguments<S> = arguments.iter().map(|value| Slot::concrete(value.bits)).collect();
        self.observer.set_mode(Mode::Off);
        let result = self.interpret(method, &plain);
        self.observer.set_mode(Mode::Live);
        let bits = result?.bits;
        Ok(Slot { bits, tag: self.observer.shadow.opaque_call(function, arguments, bits) })
    }

    pub(crate) fn compute(&mut self, op: Op, operands: &[SlotOf<S>]) -> SlotOf<S> {
        let bits = [0, 1, 2].map(|position| operands.get(position).map_or(0, |operand: &SlotOf<S>| operand.bits));
        let bits = self.environment.apply(op, bits);
        Slot { bits, tag: self.observer.operation(&self.site(), || op, operands, bits) }
    }
}
