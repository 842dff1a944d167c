//! Runs the blocks of one method until the frames at their starts stop growing.
//!
//! A block has a few frames, one for each state of the boolean flags that are tested next. So what held when a flag
//! was set is still known where it is tested.

use std::collections::{BTreeMap, BTreeSet};

use jvm_interp::classfile::{Code, Constant, Insn, Kind, Method, Test};
use jvm_interp::{Num, Op, Relation};
use rustc_hash::FxHashSet;

use super::block::{Block, Frame};
use super::summaries::Summaries;
use super::terms::TermId;
use super::value::{Reference, Value};
use crate::solve::Range;

/// The work past which nothing is proved about a method, in instructions run and slots copied.
const MAX_WORK: usize = 2_000_000;
/// The frames of one block, besides the one that takes all further states of the flags.
const MAX_PARTITIONS: usize = 4;
/// How often a loop may grow a frame before it is widened.
const EXACT_PASSES: u32 = 2;
/// How often it may do so before the method's constants no longer serve as thresholds.
const THRESHOLD_PASSES: u32 = 12;

/// What holds in every run of a method.
pub struct Facts {
    /// For each instruction, what it may take from the stack, or `None` if it is never reached.
    /// A jump on a three-way comparison has the two sides of that.
    pub operands: Vec<Option<Box<[Value]>>>,
    /// The ways out of an `if` or `switch` that may be taken, as (from, to).
    pub taken: FxHashSet<(u32, u32)>,
}

impl Facts {
    /// `None` if the method is too much work, or has code that [`Block`] refuses.
    pub fn of(method: &Method, code: &Code, arguments: &[Value], summaries: &Summaries) -> Option<Facts> {
        let mut fixpoint = Fixpoint {
            method,
            code,
            summaries,
            block_starts: block_starts(code),
            next_flags: next_flags(code),
            thresholds: [thresholds(&code.instructions), thresholds(&[])],
            frames: BTreeMap::new(),
            pending: BTreeSet::new(),
            work: 0,
            facts: Facts { operands: vec![None; code.instructions.len()], taken: FxHashSet::default() },
        };
        fixpoint.merge(0, first_frame(method, code, arguments)?, false)?;
        while let Some((start, flags)) = fixpoint.pending.pop_first() {
            fixpoint.run_block(start, flags)?;
        }
        Some(fixpoint.facts)
    }
}

/// Whether the top of the stack and the next two flags are true, where that is known.
type Flags = [Option<bool>; 3];

struct Partition {
    frame: Frame,
    /// How often a backward jump has grown it.
    passes: u32,
}

struct Fixpoint<'a> {
    method: &'a Method,
    code: &'a Code,
    summaries: &'a Summaries,
    block_starts: FxHashSet<u32>,
    next_flags: Vec<[Option<u16>; 2]>,
    /// With the method's constants, and without.
    thresholds: [[Vec<i64>; 4]; 2],
    /// By the first instruction of their block.
    frames: BTreeMap<u32, BTreeMap<Flags, Partition>>,
    pending: BTreeSet<(u32, Flags)>,
    work: usize,
    facts: Facts,
}

impl<'a> Fixpoint<'a> {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work;
        (self.work <= MAX_WORK).then_some(())
    }

    fn run_block(&mut self, start: u32, flags: Flags) -> Option<()> {
        let mut block = Block::new(self.method, self.summaries, &self.frames[&start][&flags].frame);
        let guarding = self.code.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&start));
        let handlers: Vec<u32> = guarding.map(|handler| handler.target).collect();
        self.spend(self.code.handlers.len())?;
        self.throw_to(&handlers, start, &block)?;
        let mut at = start;
        loop {
            let instruction = self.code.instructions.get(at as usize)?;
            let operands = block.step(instruction)?;
            self.spend(1)?;
            match instruction {
                Insn::If(Test::Zero(_), _) => self.record(at, &block, &block.terms.compared(operands[0])),
                _ => self.record(at, &block, &operands),
            }
            match instruction {
                Insn::Store(..) | Insn::Increment { .. } => self.throw_to(&handlers, at, &block)?,
                Insn::If(test, target) => {
                    self.fork(at, at + 1, &block, |block| block.terms.assume_test(*test, false, &operands))?;
                    return self.fork(at, *target, &block, |block| block.terms.assume_test(*test, true, &operands));
                }
                Insn::Switch { cases, default, .. } => return self.switch(at, cases, *default, &block, operands[0]),
                Insn::Goto(target) => return self.merge(*target, block.frame(), *target <= at),
                Insn::Return(_) | Insn::Throw => return Some(()),
                _ => {}
            }
            at += 1;
            if self.block_starts.contains(&at) {
                return self.merge(at, block.frame(), false);
            }
        }
    }

    fn record(&mut self, at: u32, block: &Block, operands: &[TermId]) {
        let values = operands.iter().map(|&term| block.terms.value(term));
        match &mut self.facts.operands[at as usize] {
            Some(known) => known.iter_mut().zip(values).for_each(|(known, value)| *known = known.join(value)),
            unreached => *unreached = Some(values.collect()),
        }
    }

    /// Any instruction may throw anything, so each handler gets every state of the local variables.
    fn throw_to(&mut self, handlers: &[u32], at: u32, block: &Block) -> Option<()> {
        handlers.iter().try_for_each(|&handler| {
            let frame = Frame { stack: vec![Value::Reference(Reference::OBJECT)], ..block.frame() };
            self.merge(handler, frame, handler <= at)
        })
    }

    /// Goes from `from` to `to`, unless `assume` leaves no values.
    fn fork(
        &mut self,
        from: u32,
        to: u32,
        block: &Block<'a>,
        assume: impl FnOnce(&mut Block<'a>) -> Option<()>,
    ) -> Option<()> {
        self.spend(block.terms.count())?;
        let mut block = block.clone();
        if assume(&mut block).is_none() {
            return Some(());
        }
        self.facts.taken.insert((from, to));
        self.merge(to, block.frame(), to <= from)
    }

    fn switch(
        &mut self,
        at: u32,
        cases: &[(i32, u32)],
        default: u32,
        block: &Block<'a>,
        selector: TermId,
    ) -> Option<()> {
        for &(key, target) in cases {
            self.fork(at, target, block, |block| block.terms.assume_constant(selector, Relation::Eq, key))?;
        }
        // A range loses a key only at one of its ends, so the keys are taken from below and then from above.
        self.fork(at, default, block, |block| {
            let mut keys = cases.iter().chain(cases.iter().rev());
            keys.try_for_each(|&(key, _)| block.terms.assume_constant(selector, Relation::Ne, key))
        })
    }

    /// Adds `frame` to those of a block. Every cycle has a backward jump, so it is enough to widen at those.
    fn merge(&mut self, start: u32, frame: Frame, is_backward: bool) -> Option<()> {
        self.spend(1 + frame.locals.len() + frame.stack.len())?;
        let [first, second] = self.next_flags.get(start as usize)?.map(|local| frame.locals.get(usize::from(local?)));
        let flags: Flags = [frame.stack.last(), first, second].map(|value| truth(*value?));
        let partitions = self.frames.entry(start).or_default();
        let flags =
            if partitions.len() < MAX_PARTITIONS || partitions.contains_key(&flags) { flags } else { [None; 3] };
        let Some(known) = partitions.get_mut(&flags) else {
            partitions.insert(flags, Partition { frame, passes: 0 });
            self.pending.insert((start, flags));
            return Some(());
        };
        (known.frame.stack.len() == frame.stack.len()).then_some(())?;
        let is_widened = is_backward && known.passes >= EXACT_PASSES;
        let thresholds = &self.thresholds[usize::from(known.passes >= THRESHOLD_PASSES)];
        let mut has_grown = false;
        let slots = known.frame.locals.iter_mut().chain(&mut known.frame.stack);
        for (slot, &value) in slots.zip(frame.locals.iter().chain(&frame.stack)) {
            let joined = slot.join(value);
            if joined != *slot {
                *slot = if is_widened { slot.widen(joined, thresholds) } else { joined };
                has_grown = true;
            }
        }
        if has_grown {
            known.passes += u32::from(is_backward);
            self.pending.insert((start, flags));
        }
        Some(())
    }
}

fn first_frame(method: &Method, code: &Code, arguments: &[Value]) -> Option<Frame> {
    let receiver = if method.name == "<init>" { Reference::THIS } else { Reference::OBJECT };
    let mut locals = if method.access.is_static() { Vec::new() } else { vec![Value::Reference(receiver)] };
    for &argument in arguments {
        locals.extend([argument, Value::Unset].into_iter().take(argument.kind()?.width()));
    }
    locals.resize(code.max_locals.into(), Value::Unset);
    Some(Frame { locals, stack: Vec::new() })
}

fn truth(value: Value) -> Option<bool> {
    let number = value.number().filter(|number| number.num == Num::Int)?;
    number.only().filter(|&raw| raw <= 1).map(|raw| raw == 1)
}

/// The targets of jumps, and the places where the set of handlers changes.
fn block_starts(code: &Code) -> FxHashSet<u32> {
    let of_handlers = code.handlers.iter().flat_map(|handler| [handler.start, handler.end, handler.target]);
    code.instructions.iter().flat_map(Insn::jump_targets).chain(of_handlers).collect()
}

/// For each instruction, the first two local variables that the code from there on tests as booleans.
fn next_flags(code: &Code) -> Vec<[Option<u16>; 2]> {
    let mut flags = vec![[None; 2]; code.instructions.len()];
    let mut next = [None; 2];
    for (at, flags) in flags.iter_mut().enumerate().rev() {
        if let [Insn::Load(Kind::Number(Num::Int), local), Insn::If(Test::Zero(Relation::Eq | Relation::Ne), _), ..] =
            code.instructions[at..]
            && next[0] != Some(local)
        {
            next = [Some(local), next[0]];
        }
        *flags = next;
    }
    flags
}

/// For each [`Num`], the sorted ranks at which a widened range stops: around zero and around each compared constant.
fn thresholds(instructions: &[Insn]) -> [Vec<i64>; 4] {
    let mut ranks = Num::ALL.map(|_| BTreeSet::from([-1, 0, 1]));
    for pair in instructions.windows(2) {
        if let [Insn::Push(Constant::Number(num, raw)), user] = pair
            && matches!(user, Insn::If(..) | Insn::Compute(Op::CompareNanLess(_) | Op::CompareNanGreater(_)))
        {
            let rank = Range::point(*num, *raw).low;
            ranks[*num as usize].extend([rank.saturating_sub(1), rank, rank.saturating_add(1)]);
        }
    }
    ranks.map(Vec::from_iter)
}
