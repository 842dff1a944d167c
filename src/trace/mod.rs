//! The shadow that records a run's path condition.

mod infection;
mod record;
mod value_goals;

use jvm_interp::{BranchKind, Comparison, Concretisation, Num, Op, Shadow, Site, Slot, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expr::{Arena, Constraint, ExprId};
use infection::Contact;
pub use infection::differs;
pub use record::{Event, Loss, PathRecord, equals};
pub use value_goals::{Checks, ProgramPoint, ValueGoal};

pub type TracedSlot = Slot<Option<ExprId>>;

/// Past these, the rest of a run is concrete. No solver gets far on such a condition.
const MAX_EVENTS: usize = 600;
const MAX_OPERATIONS: u32 = 20_000;

#[derive(Default)]
pub struct Tracer {
    /// A runner lends it the caller's arena for the length of a run.
    pub arena: Arena,
    pub record: PathRecord,
    checks: Checks,
    gaps: FxHashMap<ProgramPoint, f64>,
    /// The constraints on the path so far. One that comes again adds nothing.
    constraints: FxHashSet<Constraint>,
    missed: FxHashMap<(ProgramPoint, ValueGoal), u32>,
    /// Where each NaN or infinity arose.
    origins: FxHashMap<ExprId, (ProgramPoint, ValueGoal)>,
    /// By the number of each mutant.
    contacts: Vec<Contact>,
    operations: u32,
    /// The rest of the run is concrete.
    is_cut_off: bool,
}

impl Tracer {
    pub fn new(checks: Checks) -> Tracer {
        Tracer { checks, ..Tracer::default() }
    }

    /// Forgets the goals that building the inputs met or missed, since only the call under test gets credit for any.
    pub fn begin_call(&mut self) {
        self.record.events.retain(|event| !matches!(event, Event::Missed { .. }));
        self.record.set_up_events = Some(self.record.events.len());
        self.record.first_loss.iter_mut().for_each(|loss| loss.0 = 0);
        self.record.met.clear();
        self.gaps.clear();
        self.missed.clear();
    }

    /// Hands over the record of a run whose call gave `result`.
    pub fn finish(&mut self, result: Option<TracedSlot>) -> PathRecord {
        self.forget_contacts();
        PathRecord {
            gaps: self.gaps.drain().collect(),
            result_origin: result.and_then(|result| self.origin_of(result)),
            ..std::mem::take(&mut self.record)
        }
    }

    /// Where the NaN or infinity in `value` arose from finite numbers.
    fn origin_of(&self, value: TracedSlot) -> Option<(ProgramPoint, ValueGoal)> {
        self.origins.get(&value.tag?).copied()
    }

    #[inline(always)]
    fn expr(&mut self, value: TracedSlot, num: Num) -> ExprId {
        value.tag.unwrap_or_else(|| self.arena.constant(num, value.bits))
    }

    fn is_unpredictable(&self, value: TracedSlot) -> bool {
        value.tag.is_some_and(|tag| self.arena.is_unknown(tag))
    }

    /// The shadow of a result once the trace is full: concrete, but what is unpredictable stays so.
    #[inline(always)]
    fn overflowed(&mut self, operands: &[TracedSlot], num: Num) -> Option<Option<ExprId>> {
        if operands.iter().any(|&operand| self.is_unpredictable(operand)) {
            return Some(Some(self.arena.unknown(num)));
        }
        self.operations += 1;
        if self.operations > MAX_OPERATIONS {
            self.cut_off();
        }
        self.is_cut_off.then_some(None)
    }

    /// The expression of a value that decides the path, if it is to be recorded.
    fn decisive(&mut self, value: TracedSlot) -> Option<ExprId> {
        if self.is_unpredictable(value) {
            self.note_unpredictable_branch();
        }
        value.tag.filter(|&tag| !self.is_cut_off && !self.arena.is_unknown(tag) && !self.arena.is_constant(tag))
    }

    fn push(&mut self, event: Event) {
        self.record.events.push(event);
        if self.record.events.len() >= MAX_EVENTS {
            self.cut_off();
        }
    }

    #[cold]
    fn cut_off(&mut self) {
        self.is_cut_off = true;
        self.lose(Loss::CutOff);
    }

    fn lose(&mut self, loss: Loss) {
        self.record.first_loss.get_or_insert((self.record.events.len(), loss));
    }

    fn note_unpredictable_branch(&mut self) {
        self.record.has_unpredictable_branch = true;
        self.lose(Loss::Unpredictable);
    }
}

fn gap(num: Num, [left, right]: [TracedSlot; 2]) -> f64 {
    let number = |value: TracedSlot| driver_gen::Scalar(num.prim(), value.bits).number();
    let gap = if num.is_floating() {
        (number(left) - number(right)).abs()
    } else {
        (left.bits as i64).abs_diff(right.bits as i64) as f64
    };
    gap.min(f64::MAX)
}

impl Shadow for Tracer {
    type Tag = Option<ExprId>;

    #[inline(always)]
    fn operation(&mut self, site: Site, op: Op, operands: &[TracedSlot], result: u64) -> Option<ExprId> {
        if let Some(tag) = self.overflowed(operands, op.result()) {
            return tag;
        }
        let mut exprs = [self.expr(operands[0], op.operand(0)); 3];
        for position in 1..op.arity() {
            exprs[position] = self.expr(operands[position], op.operand(position));
        }
        let expr = self.arena.apply_padded(op, exprs);
        if matches!(op, Op::Inexact(..) | Op::ToRawBits(_) | Op::CopySign(_)) && self.arena.is_constant(expr) {
            self.lose(Loss::Platform);
        }
        if self.checks.any() {
            self.check_operation(site, op, operands, Slot { bits: result, tag: Some(expr) });
        }
        Some(expr)
    }

    #[inline]
    fn branch(&mut self, site: Site, kind: BranchKind, comparison: Comparison, operands: [TracedSlot; 2], holds: bool) {
        let point = ProgramPoint::of(site).filter(|_| kind == BranchKind::Jump);
        if let Some(point) = point {
            let gap = gap(comparison.num, operands);
            let least = self.gaps.entry(point).or_insert(gap);
            *least = least.min(gap);
        }
        if operands[0].tag.is_none() && operands[1].tag.is_none() {
            return;
        }
        let is_decisive = operands.map(|operand| self.decisive(operand).is_some());
        if is_decisive == [false; 2] || operands.iter().any(|&operand| self.is_unpredictable(operand)) {
            return;
        }
        let [left, right] = operands.map(|operand| self.expr(operand, comparison.num));
        let constraint = Constraint { comparison, left, right };
        if let Some(point) = point {
            self.check_boundary(point, constraint, operands.map(|operand| operand.bits));
        }
        let taken = if holds { constraint } else { constraint.negated() };
        if self.constraints.insert(taken) {
            self.push(Event::Fork { site, kind, taken, held: holds });
        }
    }

    fn switch(&mut self, site: Site, value: TracedSlot, cases: &[(i32, u32)], default: u32) {
        if let Some(expr) = self.decisive(value) {
            let key = value.bits as i32;
            let is_key = equals(&mut self.arena, expr, key);
            self.push(Event::Switch { site, is_key, key, cases: cases.into(), default });
        }
    }

    fn pin(&mut self, site: Site, value: TracedSlot, count: u32) {
        let key = value.bits as i32;
        if let Some(is_key) = self.decisive(value).map(|expr| equals(&mut self.arena, expr, key))
            && self.constraints.insert(is_key)
        {
            self.push(Event::Pin { site, is_key, key, count });
        }
    }

    fn select(&mut self, num: Num, index: TracedSlot, elements: &[TracedSlot]) -> Option<ExprId> {
        if let Some(tag) = self.overflowed(&[index, elements[index.bits as usize]], num) {
            return tag;
        }
        let index = self.expr(index, Num::Int);
        let elements: Vec<ExprId> = elements.iter().map(|&element| self.expr(element, num)).collect();
        Some(self.arena.select(index, &elements))
    }

    fn opaque_call(&mut self, function: u32, arguments: &[TracedSlot], _result: u64) -> Option<ExprId> {
        self.lose(Loss::OpaqueCall);
        let signature = self.checks.opaque[function as usize].clone();
        if let Some(tag) = self.overflowed(arguments, signature.result) {
            return tag;
        }
        let arguments: Vec<ExprId> = arguments
            .iter()
            .zip(&signature.parameters)
            .map(|(&argument, prim)| self.expr(argument, prim.num()))
            .collect();
        Some(self.arena.call(function, &arguments, signature.result))
    }

    fn unpredictable(&mut self, _source: Source, num: Num) -> Option<ExprId> {
        Some(self.arena.unknown(num))
    }

    fn concretised(&mut self, value: TracedSlot, reason: Concretisation) {
        let is_unpredictable = self.is_unpredictable(value);
        self.record.has_unpredictable_text |= is_unpredictable;
        if !is_unpredictable && !self.record.concretised.contains(&reason) {
            self.record.concretised.push(reason);
        }
        match reason {
            // What was printed is never read again.
            Concretisation::Printed => {}
            Concretisation::Native if is_unpredictable => self.note_unpredictable_branch(),
            _ if is_unpredictable => self.lose(Loss::Unpredictable),
            Concretisation::Text => self.lose(Loss::Text),
            Concretisation::Native => self.lose(Loss::Native),
        }
    }

    #[inline]
    fn patch_reached(&mut self, site: Site, patch: u32, operands: [TracedSlot; 2]) {
        self.check_infection(site, patch, operands);
    }

    fn restart(&mut self) {
        self.forget_contacts();
        self.record = PathRecord::default();
        self.gaps.clear();
        self.constraints.clear();
        self.missed.clear();
        self.origins.clear();
        (self.operations, self.is_cut_off) = (0, false);
    }
}

/// A static method of primitives that stays one node in conditions.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub method: jvm_interp::classfile::MemberRef,
    pub parameters: Vec<jvm_interp::Prim>,
    pub result: Num,
}
