//! Turns a method's stack code into register code.
//!
//! Each local variable and each position on the operand stack has a register. A load or a constant emits nothing:
//! the instruction that uses it reads it where it is.

mod jumps;
mod patches;
mod stack;

use rustc_hash::FxHashMap;

use super::inst::{FRAME_WINDOW, Inst, Opcode, SwitchTable};
use crate::classfile::{Code, Constant, Handler, Insn, InvokeKind, Kind, Method, Shapes, Test};
use crate::ops::{Bits, Op};
use crate::types::{MethodType, Prim};
use crate::watch::{MethodWatch, Patch, Place};
use patches::PendingPatch;
use stack::{Operand, SCRATCH_REGISTERS};

/// A method's register code, which any interpreter can link. Its jumps, switches and operators count from 0.
#[derive(Debug, Default)]
pub(crate) struct Translation {
    /// What its marks came from.
    pub watch: Option<MethodWatch>,
    pub code: Vec<Inst>,
    /// The instruction that each piece of `code` came from.
    pub origins: Vec<u32>,
    pub switches: Vec<SwitchTable>,
    pub operators: Vec<Op>,
    pub frame_size: u16,
    pub stack_base: u16,
    /// Each with where its code starts.
    pub handlers: Vec<(Handler, u32)>,
    /// What each `Resolve` in a patch's replacement names.
    pub replacements: Vec<(u32, Insn)>,
}

struct Translator<'a> {
    out: Translation,
    code: &'a Code,
    shapes: Shapes,
    /// The index of the instruction being translated.
    at: u32,
    marks_before: FxHashMap<u32, Vec<u32>>,
    marks_on_edge: FxHashMap<(u32, u32), Vec<u32>>,
    /// The register of each local variable.
    locals: Vec<u16>,
    stack: Vec<Operand>,
    is_label: Vec<bool>,
    /// Where the code of each instruction starts.
    starts: Vec<u32>,
    /// Jumps and switches whose targets are still instruction indices.
    unpatched: Vec<usize>,
    /// Instructions since the last one that charged for steps.
    uncharged: u16,
    /// Whether the last emitted instruction made the top of the stack, and may put it elsewhere instead.
    may_redirect: bool,
    /// A three-way comparison that the next instruction, an `if`, will do.
    fused: Option<Op>,
    pending_patches: Vec<PendingPatch<'a>>,
}

pub(super) fn translate(method: &Method, watch: Option<&MethodWatch>) -> Result<Translation, String> {
    let code = method.code()?.ok_or("it has no code")?;
    let frame_size = usize::from(code.max_locals) + usize::from(code.max_stack) + SCRATCH_REGISTERS;
    if frame_size > FRAME_WINDOW {
        return Err(format!("its frame is larger than the limit of {FRAME_WINDOW} values"));
    }
    let mut translator = Translator {
        out: Translation { watch: watch.cloned(), ..Translation::default() },
        code,
        shapes: Shapes::of(code, &method.ty, method.access.is_static())?,
        at: 0,
        marks_before: FxHashMap::default(),
        marks_on_edge: FxHashMap::default(),
        locals: local_registers(method, code.max_locals),
        stack: Vec::new(),
        is_label: jumps::labels(code),
        starts: Vec::with_capacity(code.instructions.len()),
        unpatched: Vec::new(),
        uncharged: 0,
        may_redirect: false,
        fused: None,
        pending_patches: Vec::new(),
    };
    for &(place, mark) in watch.iter().flat_map(|watch| &watch.marks) {
        match place {
            Place::Before(instruction) => translator.marks_before.entry(instruction).or_default().push(mark),
            Place::Edge { from, to } => translator.marks_on_edge.entry((from, to)).or_default().push(mark),
        }
    }
    let patches = watch.map_or(&[][..], |watch| &watch.patches);
    // A replacement jumps to the instruction after its own.
    patches.iter().for_each(|patch| translator.is_label[patch.instruction as usize + 1] = true);
    translator.translate_all(patches);
    translator.translate_replacements();
    translator.patch_jumps();
    let handlers = code.handlers.iter().map(|handler| (handler.clone(), translator.starts[handler.target as usize]));
    let handlers = handlers.collect();
    Ok(Translation { frame_size: frame_size as u16, stack_base: code.max_locals, handlers, ..translator.out })
}

/// Parameters come first, one register each, so that the caller's arguments are already in place.
fn local_registers(method: &Method, count: u16) -> Vec<u16> {
    let receiver = (!method.access.is_static()).then_some(1);
    let mut is_parameter = vec![false; count.into()];
    let mut local = 0;
    for width in receiver.into_iter().chain(method.ty.parameters.iter().map(|ty| Kind::of(ty).width())) {
        is_parameter[local] = true;
        local += width;
    }
    let mut order: Vec<_> = (0..usize::from(count)).collect();
    order.sort_by_key(|&local| !is_parameter[local]);
    let mut registers = vec![0; order.len()];
    order.into_iter().zip(0..).for_each(|(local, register)| registers[local] = register);
    registers
}

impl<'a> Translator<'a> {
    fn translate_all(&mut self, patches: &'a [Patch]) {
        for (index, instruction) in self.code.instructions.iter().enumerate() {
            self.starts.push(self.out.code.len() as u32);
            let Some(shape) = self.shapes.before(index) else { continue };
            self.at = index as u32;
            if self.is_label[index] {
                let depth = self.shapes.kinds(shape).count();
                self.stack = (0..depth).map(|position| Operand::Register(self.stack_register(position))).collect();
                self.may_redirect = false;
            }
            if let Some(marks) = self.marks_before.remove(&self.at) {
                self.emit_marks(&marks);
            }
            self.uncharged = self.uncharged.saturating_add(1);
            let own = &patches[patches.partition_point(|patch| patch.instruction < self.at)..];
            for patch in own.iter().take_while(|patch| patch.instruction as usize == index) {
                self.emit_gate(patch);
            }
            self.translate(instruction);
            if instruction.falls_through() {
                if self.is_label[index + 1] {
                    self.settle_from(0);
                }
                if let Some(marks) = self.marks_on_edge.get(&(index as u32, index as u32 + 1)).cloned() {
                    self.emit_marks(&marks);
                }
            }
        }
    }

    fn translate(&mut self, instruction: &Insn) {
        match *instruction {
            Insn::Nop => {}
            Insn::Push(Constant::Null) => self.stack.push(Operand::Constant(0)),
            Insn::Push(Constant::Number(_, bits)) => self.stack.push(Operand::Constant(bits)),
            Insn::Push(_) | Insn::GetStatic(_) | Insn::New(_) => self.produce(Opcode::Resolve, 0),
            Insn::Load(_, local) => self.stack.push(Operand::Register(self.locals[usize::from(local)])),
            Insn::Store(_, local) => self.store(self.locals[usize::from(local)]),
            Insn::Increment { local, by } => {
                let register = self.locals[usize::from(local)];
                self.settle_copies_of(register);
                self.emit(Inst::new(Opcode::IAddK, register, register, 0).with_constant(i32::from(by).raw()));
            }
            Insn::ArrayLoad(_) => self.produce(Opcode::ArrayLoad, 2),
            Insn::ArrayStore(element) => self.array_store(element),
            Insn::ArrayLength => self.produce(Opcode::ArrayLength, 1),
            Insn::Stack(op) => self.shuffle(op),
            Insn::Compute(op) => self.compute(op),
            Insn::If(test, target) => self.branch(test, target),
            Insn::Goto(target) => self.jump(Inst::new(Opcode::Goto, 0, 0, 0), target),
            Insn::Switch { ref cases, default, .. } => self.switch(cases.clone(), default),
            Insn::Jsr(target) => {
                self.stack.push(Operand::Constant(u64::from(self.at) + 1));
                self.jump(Inst::new(Opcode::Goto, 0, 0, 0), target);
            }
            Insn::Ret(local) => self.return_from_subroutine(local),
            Insn::Return(kind) => {
                let value = kind.map_or(0, |_| self.pop());
                self.emit_charged(Inst::new(Opcode::Return, value, 0, 0));
            }
            Insn::Throw => {
                let exception = self.pop();
                self.emit_charged(Inst::new(Opcode::Throw, exception, 0, 0));
            }
            Insn::PutStatic(_) => self.consume(Opcode::Resolve),
            Insn::GetField(_) | Insn::InstanceOf(_) | Insn::NewArray(_, 1) => self.produce(Opcode::Resolve, 1),
            Insn::PutField(_) => {
                let (value, object) = (self.pop(), self.pop());
                self.emit(Inst::new(Opcode::Resolve, value, object, 0));
            }
            Insn::Invoke(kind, ref method) => self.call(&method.descriptor, kind != InvokeKind::Static),
            Insn::InvokeDynamic(ref site) => self.call(&site.descriptor, false),
            Insn::NewArray(_, lengths) => {
                self.in_place(Inst::new(Opcode::Resolve, 0, lengths.into(), 0), lengths.into(), true)
            }
            Insn::CheckCast(_) => {
                let object = self.pop();
                self.emit(Inst::new(Opcode::Resolve, 0, object, 0));
                self.stack.push(Operand::Register(object));
            }
            // There is one thread.
            Insn::MonitorEnter | Insn::MonitorExit => self.consume(Opcode::NullCheck),
        }
    }

    fn emit(&mut self, inst: Inst) {
        self.out.code.push(inst);
        self.out.origins.push(self.at);
        self.may_redirect = false;
    }

    fn emit_charged(&mut self, inst: Inst) {
        let c = std::mem::take(&mut self.uncharged);
        self.emit(Inst { c, ..inst });
    }

    fn emit_marks(&mut self, marks: &[u32]) {
        marks.iter().for_each(|&x| self.emit(Inst { x, ..Inst::new(Opcode::Mark, 0, 0, 0) }));
    }

    fn consume(&mut self, opcode: Opcode) {
        let value = self.pop();
        self.emit(Inst::new(opcode, value, 0, 0));
    }

    fn produce(&mut self, opcode: Opcode, operands: usize) {
        let c = if operands == 2 { self.pop() } else { 0 };
        let b = if operands >= 1 { self.pop() } else { 0 };
        self.push_result(Inst::new(opcode, 0, b, c));
    }

    fn push_result(&mut self, inst: Inst) {
        let a = self.stack_register(self.stack.len());
        self.emit(Inst { a, ..inst });
        self.stack.push(Operand::Register(a));
        self.may_redirect = true;
    }

    /// Emits an instruction that finds its operands side by side, and leaves its result in place of the first.
    fn in_place(&mut self, inst: Inst, operands: usize, has_result: bool) {
        let first = self.stack.len() - operands;
        self.settle_from(first);
        self.stack.truncate(first);
        let a = self.stack_register(first);
        self.emit_charged(Inst { a, ..inst });
        self.stack.extend(has_result.then_some(Operand::Register(a)));
    }

    fn call(&mut self, descriptor: &str, has_receiver: bool) {
        let ty = MethodType::parse(descriptor).expect("descriptors were checked");
        let arguments = ty.parameters.len() + usize::from(has_receiver);
        self.in_place(Inst::new(Opcode::Resolve, 0, 0, 0), arguments, ty.result.is_some());
    }

    fn array_store(&mut self, element: Option<Prim>) {
        let (value, index, array) = (self.pop(), self.pop(), self.pop());
        let (opcode, x) = match element {
            None => (Opcode::ArrayStoreReference, 0),
            Some(prim) if prim.num().prim() == prim => (Opcode::ArrayStore, 0),
            Some(prim) => (Opcode::ArrayStoreNarrow, prim as u32),
        };
        self.emit(Inst { x, ..Inst::new(opcode, value, array, index) });
    }

    fn compute(&mut self, op: Op) {
        let next = self.at as usize + 1;
        let feeds_jump =
            matches!(self.code.instructions.get(next), Some(Insn::If(Test::Zero(_), _))) && !self.is_label[next];
        if feeds_jump && matches!(op, Op::CompareNanLess(_) | Op::CompareNanGreater(_)) {
            self.fused = Some(op);
        } else if let Some((on_registers, on_constant)) = Opcode::binary(op) {
            match self.pop_constant(|_| true) {
                Some(bits) => {
                    let first = self.pop();
                    self.push_result(Inst::new(on_constant, 0, first, 0).with_constant(bits));
                }
                None => self.produce(on_registers, 2),
            }
        } else if let Some(opcode) = Opcode::unary(op) {
            self.produce(opcode, 1);
        } else {
            let x = self.out.operators.len() as u32;
            self.out.operators.push(op);
            self.in_place(Inst { x, ..Inst::new(Opcode::Apply, 0, 0, 0) }, op.arity(), true);
        }
    }
}
