//! The shadow that records a run's path condition.

mod value_goals;

use std::sync::Arc;

use jvm_interp::{BranchKind, Comparison, Concretisation, Num, Op, Shadow, Site, Slot, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expr::{Arena, Constraint, ExprId};
pub use value_goals::{Checks, ProgramPoint, ValueGoal};

pub type TracedSlot = Slot<Option<ExprId>>;

/// Past these, the rest of a run is concrete. No solver gets far on such a condition.
const MAX_EVENTS: usize = 600;
const MAX_OPERATIONS: u32 = 20_000;

/// Something on the path that depended on the inputs.
#[derive(Clone, Debug)]
pub enum Event {
    /// `taken` is the comparison as it came out. It held if the `if` jumped, or the check passed.
    Fork {
        site: Site,
        kind: BranchKind,
        taken: Constraint,
        held: bool,
    },
    /// `is_key` says that the value is the `key` that it was in this run.
    Switch {
        site: Site,
        is_key: Constraint,
        key: i32,
        cases: Arc<[(i32, u32)]>,
        default: u32,
    },
    Pin {
        site: Site,
        is_key: Constraint,
        key: i32,
        count: u32,
    },
    /// The run missed a value goal that it would have met under this further constraint.
    Missed {
        spot: ProgramPoint,
        value_goal: ValueGoal,
        constraint: Constraint,
    },
}

/// What one run left behind.
#[derive(Default)]
pub struct PathRecord {
    pub events: Vec<Event>,
    /// How many of them came before the call under test, while its inputs were built.
    pub set_up_events: usize,
    /// The value goals that the run met, each with the constraint that says so.
    pub met: Vec<((ProgramPoint, ValueGoal), Constraint)>,
    /// For each `if` of a watched method, how near it came to going the other way.
    pub gaps: FxHashMap<ProgramPoint, f64>,
    pub concretised: Vec<Concretisation>,
    /// The path is longer than what was recorded.
    pub is_cut_off: bool,
    /// A branch depended on a clock or a random generator.
    pub has_unpredictable_branch: bool,
    /// Such a value went into a string.
    pub has_unpredictable_text: bool,
    constraints: FxHashSet<Constraint>,
    missed: FxHashMap<(ProgramPoint, ValueGoal), u32>,
    /// Where each NaN or infinity arose.
    origins: FxHashMap<ExprId, (ProgramPoint, ValueGoal)>,
    operations: u32,
}

impl PathRecord {
    /// Whether the events tell all that the path depends on. What was printed is never read again.
    pub fn is_complete(&self) -> bool {
        !self.is_cut_off
            && !self.has_unpredictable_branch
            && self.concretised.iter().all(|&reason| reason == Concretisation::Printed)
    }

    /// Where the NaN or infinity in `value` arose from ordinary numbers.
    pub fn origin_of(&self, value: TracedSlot) -> Option<(ProgramPoint, ValueGoal)> {
        self.origins.get(&value.tag?).copied()
    }

    /// Only what the call under test meets or comes near is to its credit.
    pub fn begin_call(&mut self) {
        self.events.retain(|event| !matches!(event, Event::Missed { .. }));
        self.set_up_events = self.events.len();
        self.met.clear();
        self.gaps.clear();
        self.missed.clear();
    }

    pub fn has_begun_call(&self) -> bool {
        self.set_up_events != usize::MAX
    }

    /// Keeps the allocations, since most runs are a microsecond long.
    fn clear(&mut self) {
        self.events.clear();
        self.begin_call();
        self.set_up_events = usize::MAX;
        self.concretised.clear();
        self.constraints.clear();
        self.origins.clear();
        (self.is_cut_off, self.has_unpredictable_branch, self.has_unpredictable_text) = (false, false, false);
        self.operations = 0;
    }
}

#[derive(Default)]
pub struct Tracer {
    pub arena: Arena,
    pub record: PathRecord,
    checks: Checks,
}

impl Tracer {
    pub fn new(checks: Checks) -> Tracer {
        Tracer { checks, ..Tracer::default() }
    }

    /// The constraints of the path that the last run took.
    pub fn path_condition(&mut self) -> Vec<Constraint> {
        let arena = &mut self.arena;
        let constraints = self.record.events.iter().flat_map(|event| match event {
            Event::Fork { taken, .. } => vec![*taken],
            Event::Switch { is_key, key, cases, .. } if cases.iter().all(|(case, _)| case != key) => {
                cases.iter().map(|&(case, _)| equals(arena, is_key.left, case).negated()).collect()
            }
            Event::Switch { is_key, .. } | Event::Pin { is_key, .. } => vec![*is_key],
            Event::Missed { .. } => Vec::new(),
        });
        constraints.collect()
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
        self.record.operations += 1;
        self.record.is_cut_off |= self.record.operations > MAX_OPERATIONS;
        self.record.is_cut_off.then_some(None)
    }

    /// The expression of a value that decides the path, if it is to be recorded.
    fn decisive(&mut self, value: TracedSlot) -> Option<ExprId> {
        self.record.has_unpredictable_branch |= self.is_unpredictable(value);
        value.tag.filter(|&tag| !self.record.is_cut_off && !self.arena.is_unknown(tag) && !self.arena.is_constant(tag))
    }

    fn push(&mut self, event: Event) {
        self.record.events.push(event);
        self.record.is_cut_off |= self.record.events.len() >= MAX_EVENTS;
    }
}

/// `value == key`, on ints.
pub fn equals(arena: &mut Arena, value: ExprId, key: i32) -> Constraint {
    let right = arena.constant(Num::Int, i64::from(key) as u64);
    Constraint { comparison: Comparison::new(Num::Int, jvm_interp::Relation::Eq), left: value, right }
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
        if self.checks.any() {
            self.check_operation(site, op, operands, Slot { bits: result, tag: Some(expr) });
        }
        Some(expr)
    }

    #[inline]
    fn branch(&mut self, site: Site, kind: BranchKind, comparison: Comparison, operands: [TracedSlot; 2], holds: bool) {
        let spot = ProgramPoint::of(site).filter(|_| kind == BranchKind::Jump);
        if let Some(spot) = spot {
            let gap = gap(comparison.num, operands);
            let least = self.record.gaps.entry(spot).or_insert(gap);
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
        if let Some(spot) = spot {
            self.check_boundary(spot, constraint, operands.map(|operand| operand.bits));
        }
        let taken = if holds { constraint } else { constraint.negated() };
        if self.record.constraints.insert(taken) {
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
            && self.record.constraints.insert(is_key)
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
        if self.is_unpredictable(value) {
            self.record.has_unpredictable_text = true;
            self.record.has_unpredictable_branch |= !matches!(reason, Concretisation::Text | Concretisation::Printed);
        } else if !self.record.concretised.contains(&reason) {
            self.record.concretised.push(reason);
        }
    }

    fn restart(&mut self) {
        self.record.clear();
    }
}

/// A static method of primitives that stays one node in conditions.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub method: jvm_interp::classfile::MemberRef,
    pub parameters: Vec<jvm_interp::Prim>,
    pub result: Num,
}
