//! Logs what a program does to its heap and which calls it makes, so that a client can do the same in a test.

use std::sync::Arc;

use crate::classfile::{Insn, InvokeKind, MemberRef, Origin};
use crate::interpreter::Interpreter;
use crate::link::inst::{Inst, Opcode};
use crate::ops::{Comparison, Op};
use crate::outcome::Stop;
use crate::shadow::{BranchKind, Concretisation, MethodId, Shadow, Site, Slot, Source};
use crate::types::Num;

/// The most actions that are kept of one call, and of all calls together.
const MAX_ACTIONS_PER_CALL: usize = 20_000;
const MAX_ACTIONS: usize = 200_000;

/// Values are raw bits. References among them can be read from the interpreter until its next run.
#[derive(Clone, Debug)]
pub enum Action {
    Call(LoggedCall),
    /// Only references are logged, since a number needs no history.
    Read(Cell, u64),
    Write(Cell, u64),
    /// An array, and the length of each of its dimensions that was given.
    NewArray(u64, Vec<u64>),
    /// The log of this call is full.
    Overflow,
}

#[derive(Clone, Debug)]
pub enum Cell {
    Static(MemberRef),
    Field(u64, MemberRef),
    Element(u64, u32),
}

#[derive(Clone, Debug)]
pub struct LoggedCall {
    /// What the instruction names. `None` for `invokedynamic`.
    pub named: Option<(InvokeKind, MemberRef)>,
    /// The method that ran.
    pub callee: MemberRef,
    /// The receiver is the first.
    pub arguments: Vec<u64>,
    /// `None` unless it returned.
    pub result: Option<u64>,
    /// What it did. That is kept only if it didn't return, or led to a call that the client asked for.
    pub actions: Option<Vec<Action>>,
}

/// The shadow of an interpreter that logs actions. It makes the inner loop pause before each instruction.
pub struct Stepping;

impl Shadow for Stepping {
    type Tag = ();

    const OBSERVES: bool = false;
    const SINGLE_STEPS: bool = true;

    fn operation(&mut self, _: Site, _: Op, _: &[Slot<()>], _: u64) {}
    fn branch(&mut self, _: Site, _: BranchKind, _: Comparison, _: [Slot<()>; 2], _: bool) {}
    fn switch(&mut self, _: Site, _: Slot<()>, _: &[(i32, u32)], _: u32) {}
    fn pin(&mut self, _: Site, _: Slot<()>, _: u32) {}
    fn select(&mut self, _: Num, _: Slot<()>, _: &[Slot<()>]) {}
    fn opaque_call(&mut self, _: u32, _: &[Slot<()>], _: u64) {}
    fn unpredictable(&mut self, _: Source, _: Num) {}
    fn concretised(&mut self, _: Slot<()>, _: Concretisation) {}
    fn restart(&mut self) {}
}

pub type IsWanted = Arc<dyn Fn(&MemberRef) -> bool + Send + Sync>;

pub(crate) struct ActionLog {
    is_wanted: IsWanted,
    /// Those of the method that the client called.
    outermost: Vec<Action>,
    open: Vec<OpenCall>,
    /// An instruction whose result is logged once it has run, with its depth and place.
    pending: Option<(usize, u32, Action)>,
    count: usize,
}

struct OpenCall {
    call: LoggedCall,
    actions: Vec<Action>,
    leads_to_wanted: bool,
    /// Where the instruction is.
    depth: usize,
    pc: u32,
}

impl ActionLog {
    fn push(&mut self, action: Action) {
        let actions = self.open.last_mut().map_or(&mut self.outermost, |open| &mut open.actions);
        if !matches!(actions.last(), Some(Action::Overflow)) {
            let is_full = actions.len() >= MAX_ACTIONS_PER_CALL || self.count >= MAX_ACTIONS;
            actions.push(if is_full { Action::Overflow } else { action });
            self.count += 1;
        }
    }

    fn close(&mut self, result: Option<u64>) {
        let Some(OpenCall { call, actions, leads_to_wanted, .. }) = self.open.pop() else { return };
        let is_kept = leads_to_wanted || result.is_none();
        if let Some(caller) = self.open.last_mut() {
            caller.leads_to_wanted |= leads_to_wanted || (self.is_wanted)(&call.callee);
        }
        self.count -= if is_kept { 0 } else { actions.len() };
        self.push(Action::Call(LoggedCall { result, actions: is_kept.then_some(actions), ..call }));
    }
}

impl Interpreter<Stepping> {
    /// Makes a run. Gives what `method` does on the arguments from `set_up`, and how the run ended.
    ///
    /// The JDK's code and static initialisers are not looked into.
    pub fn log_actions(
        &mut self,
        is_wanted: IsWanted,
        mut set_up: impl FnMut(&mut Self) -> Result<Vec<Slot<()>>, Stop>,
        method: &MemberRef,
    ) -> (Vec<Action>, Result<(), Stop>) {
        let ended = self.run(|vm| {
            vm.action_log = None;
            let arguments = set_up(vm)?;
            let is_wanted = is_wanted.clone();
            let log = ActionLog { is_wanted, outermost: Vec::new(), open: Vec::new(), pending: None, count: 0 };
            vm.action_log = Some(Box::new(log));
            vm.invoke(method, &arguments).map(drop)
        });
        let Some(mut log) = self.action_log.take() else { return (Vec::new(), ended) };
        while !log.open.is_empty() {
            log.close(None);
        }
        (log.outermost, ended)
    }
}

impl<S: Shadow> Interpreter<S> {
    /// Logs the instruction that is about to run, and the results of those that have.
    pub(crate) fn log_step(&mut self) {
        if self.is_initialising {
            return;
        }
        let Some(mut log) = self.action_log.take() else { return };
        self.log_results(&mut log);
        let inst = self.program.code[self.at.pc as usize];
        let is_hosts = inst.opcode == Opcode::Halt;
        if !is_hosts && self.program.method_at(self.at.pc).file.origin != Origin::Jdk {
            self.log_instruction(&mut log, inst);
        }
        self.action_log = Some(log);
    }

    fn log_results(&self, log: &mut ActionLog) {
        // An instruction that threw has gone on somewhere else than at the next one.
        let result_of = |depth: usize, pc: u32| {
            let has_finished = self.frames.len() == depth && self.at.pc == pc + 1;
            has_finished.then(|| self.register(self.program.code[pc as usize].a).bits)
        };
        if let Some((depth, pc, action)) = log.pending.take() {
            match (action, result_of(depth, pc)) {
                (Action::Read(cell, _), Some(value)) => log.push(Action::Read(cell, value)),
                (Action::NewArray(_, lengths), Some(array)) => log.push(Action::NewArray(array, lengths)),
                (write, Some(_)) => log.push(write),
                (_, None) => {}
            }
        }
        while let Some(open) = log.open.last().filter(|open| self.frames.len() <= open.depth) {
            log.close(result_of(open.depth, open.pc));
        }
    }

    fn log_instruction(&mut self, log: &mut ActionLog, inst: Inst) {
        if matches!(inst.opcode, Opcode::Call | Opcode::CallInstance | Opcode::CallVirtual | Opcode::CallSlowly) {
            log.open.extend(self.open_call(inst));
        } else if let Some(action) = self.heap_action(inst) {
            log.pending = Some((self.frames.len(), self.at.pc, action));
        }
    }

    fn open_call(&mut self, inst: Inst) -> Option<OpenCall> {
        let id: MethodId = self.callee_of(inst).ok()?;
        let named = match self.present_instruction()? {
            Insn::Invoke(kind, method) => Some((*kind, method.clone())),
            _ => None,
        };
        let method = self.program.method(id);
        let callee = MemberRef::new(&method.file.name, &method.declaration().name, &method.declaration().descriptor);
        let arguments = (inst.a..).take(method.argument_count()).map(|register| self.register(register).bits).collect();
        let call = LoggedCall { named, callee, arguments, result: None, actions: None };
        Some(OpenCall { call, actions: Vec::new(), leads_to_wanted: false, depth: self.frames.len(), pc: self.at.pc })
    }

    /// With 0 for a result that is yet to come.
    fn heap_action(&self, inst: Inst) -> Option<Action> {
        let bits = |register: u16| self.register(register).bits;
        let element = || Cell::Element(bits(inst.b), bits(inst.c) as u32);
        let is_reference = |field: &MemberRef| field.descriptor.starts_with(['L', '[']);
        Some(match (inst.opcode, self.present_instruction()?) {
            (Opcode::GetStatic, Insn::GetStatic(field)) if is_reference(field) => {
                Action::Read(Cell::Static(field.clone()), 0)
            }
            (Opcode::GetField, Insn::GetField(field)) if is_reference(field) => {
                Action::Read(Cell::Field(bits(inst.b), field.clone()), 0)
            }
            (Opcode::ArrayLoad, _) if !self.program.class(self.class_of(bits(inst.b))).element?.is_primitive() => {
                Action::Read(element(), 0)
            }
            (Opcode::PutStatic, Insn::PutStatic(field)) => Action::Write(Cell::Static(field.clone()), bits(inst.a)),
            (Opcode::PutField, Insn::PutField(field)) => {
                Action::Write(Cell::Field(bits(inst.b), field.clone()), bits(inst.a))
            }
            (Opcode::ArrayStore | Opcode::ArrayStoreNarrow | Opcode::ArrayStoreReference, _) => {
                Action::Write(element(), bits(inst.a))
            }
            (Opcode::NewArray, _) => Action::NewArray(0, vec![bits(inst.b)]),
            (Opcode::NewNestedArray, _) => Action::NewArray(0, (inst.a..inst.a + inst.b).map(bits).collect()),
            _ => return None,
        })
    }

    fn present_instruction(&self) -> Option<&Insn> {
        let code = self.program.method_at(self.at.pc).declaration().code().ok()??;
        code.instructions.get(self.site().instruction as usize)
    }
}
