//! What a test can be there for besides a branch: a comparison's boundary, or a numeric fault.

use std::sync::Arc;

use driver_gen::Scalar;
use jvm_interp::{Bits, Comparison, MathFn, Num, Op, Prim, Relation, Site};

use super::{Event, Opaque, TracedSlot, Tracer};
use crate::expr::{Constraint, ExprId, real_domain};
use crate::mutants::Mutants;

/// A loop would repeat each miss without end.
const MAX_MISSES_PER_RUN: u32 = 2;
/// The boundary of a deeper floating-point expression takes unreadable inputs, if any reach it.
const MAX_BOUNDARY_DEPTH: u32 = 2;

/// An instruction of a watched method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProgramPoint {
    pub method: u32,
    pub instruction: u32,
}

impl ProgramPoint {
    pub fn of(site: Site) -> Option<ProgramPoint> {
        site.watched.map(|method| ProgramPoint { method, instruction: site.instruction })
    }
}

/// A goal on the values at one instruction, rather than on the way that a branch goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ValueGoal {
    /// The two sides of a `<`, `<=`, `>` or `>=` are equal.
    OnBoundary,
    /// They are one step apart, and the comparison goes the other way.
    BesideBoundary,
    /// One of the JVM's own checks fails: a divisor, an index or a size.
    FailedCheck,
    Overflow,
    Nan,
    Infinity,
    /// The mutant of this number makes a difference that a test can see.
    Kills(u32),
}

impl ValueGoal {
    pub fn is_boundary(self) -> bool {
        matches!(self, ValueGoal::OnBoundary | ValueGoal::BesideBoundary)
    }

    /// A NaN or an infinity is a fault only if it arises from finite inputs.
    pub fn needs_finite_inputs(self) -> bool {
        matches!(self, ValueGoal::Nan | ValueGoal::Infinity)
    }
}

/// What a trace looks out for.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    pub boundaries: bool,
    pub overflow: bool,
    pub nan: bool,
    pub infinity: bool,
    pub opaque: Arc<[Opaque]>,
    pub mutants: Mutants,
}

impl Checks {
    pub(super) fn any(&self) -> bool {
        self.overflow || self.nan || self.infinity
    }
}

fn relate(num: Num, relation: Relation, left: ExprId, right: ExprId) -> Constraint {
    Constraint { comparison: Comparison::new(num, relation), left, right }
}

/// The next value above or below.
fn neighbour(num: Num, raw: u64, above: bool) -> u64 {
    match (num, above) {
        (Num::Float, true) => f32::from_raw(raw).next_up().raw(),
        (Num::Float, false) => f32::from_raw(raw).next_down().raw(),
        (Num::Double, true) => f64::from_raw(raw).next_up().raw(),
        (Num::Double, false) => f64::from_raw(raw).next_down().raw(),
        _ => raw.wrapping_add_signed(if above { 1 } else { -1 }),
    }
}

impl Tracer {
    pub(super) fn note(
        &mut self,
        point: ProgramPoint,
        value_goal: ValueGoal,
        is_met: bool,
        constraint: impl FnOnce(&mut Tracer) -> Constraint,
    ) {
        let misses = self.missed.entry((point, value_goal)).or_default();
        if is_met && *misses != u32::MAX {
            *misses = u32::MAX;
            let constraint = constraint(self);
            self.record.met.push(((point, value_goal), constraint));
        } else if *misses < MAX_MISSES_PER_RUN {
            *misses += 1;
            let constraint = constraint(self);
            self.record.events.push(Event::Missed { point, value_goal, constraint });
        }
    }

    pub(super) fn check_boundary(
        &mut self,
        point: ProgramPoint,
        Constraint { comparison, left, right }: Constraint,
        [a, b]: [u64; 2],
    ) {
        let num = comparison.num;
        let is_plain = |expr: ExprId| {
            !self.arena.is_inexact(expr) && (!num.is_floating() || self.arena.depth(expr) <= MAX_BOUNDARY_DEPTH)
        };
        let is_order = !matches!(comparison.relation, Relation::Eq | Relation::Ne);
        if !self.checks.boundaries || !is_order || !is_plain(left) || !is_plain(right) {
            return;
        }
        let equal = Comparison::new(num, Relation::Eq);
        self.note(point, ValueGoal::OnBoundary, equal.holds(a, b), |_| relate(num, Relation::Eq, left, right));

        let left_above = matches!(comparison.relation, Relation::Le | Relation::Gt);
        let is_beside = equal.holds(a, neighbour(num, b, left_above)) && !equal.holds(a, b);
        if !num.is_floating() {
            self.note(point, ValueGoal::BesideBoundary, is_beside, |trace| {
                let step = trace.arena.constant(num, neighbour(num, 0, left_above));
                relate(num, Relation::Eq, left, trace.arena.apply(Op::Add(num), &[right, step]))
            });
        } else if self.arena.literal(right).is_some() && self.arena.depth(left) == 0 {
            self.note(point, ValueGoal::BesideBoundary, is_beside, |trace| {
                relate(num, Relation::Eq, left, trace.arena.constant(num, neighbour(num, b, left_above)))
            });
        }
    }

    pub(super) fn check_operation(&mut self, site: Site, op: Op, operands: &[TracedSlot], result: TracedSlot) {
        if op.result().is_floating() {
            self.check_floating(site, op, operands, result);
        } else if let Some(point) = ProgramPoint::of(site).filter(|_| self.checks.overflow) {
            self.check_overflow(point, op, operands, result);
        }
    }

    fn check_overflow(&mut self, point: ProgramPoint, op: Op, operands: &[TracedSlot], result: TracedSlot) {
        let value = |position: usize| i128::from(operands[position].bits as i64);
        let exact = match op {
            Op::Add(_) => value(0) + value(1),
            Op::Sub(_) => value(0) - value(1),
            Op::Mul(_) => value(0) * value(1),
            Op::Div(_) if value(1) != 0 => value(0) / value(1),
            Op::Neg(_) => -value(0),
            Op::Abs(_) => value(0).abs(),
            _ => return,
        };
        let num = op.result();
        self.note(point, ValueGoal::Overflow, exact != i128::from(result.bits as i64), |trace| {
            let operands: Vec<ExprId> = operands.iter().map(|&operand| trace.expr(operand, num)).collect();
            let result = trace.expr(result, num);
            if num == Num::Int {
                trace.int_overflow(op, &operands, result)
            } else {
                trace.long_overflow(op, &operands, result)
            }
        });
    }

    /// The same operation on longs gives another result.
    fn int_overflow(&mut self, op: Op, operands: &[ExprId], result: ExprId) -> Constraint {
        let wide = match op {
            Op::Add(_) => Op::Add,
            Op::Sub(_) => Op::Sub,
            Op::Mul(_) => Op::Mul,
            Op::Div(_) => Op::Div,
            Op::Neg(_) => Op::Neg,
            _ => Op::Abs,
        };
        let mut widen = |expr: ExprId| self.arena.apply(Op::Convert(Num::Int, Prim::Long), &[expr]);
        let (result, operands): (ExprId, Vec<ExprId>) = (widen(result), operands.iter().copied().map(widen).collect());
        relate(Num::Long, Relation::Ne, self.arena.apply(wide(Num::Long), &operands), result)
    }

    /// The result has the wrong sign, or for a product, the same one on doubles is out of range.
    fn long_overflow(&mut self, op: Op, operands: &[ExprId], result: ExprId) -> Constraint {
        let arena = &mut self.arena;
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let mut long = |op: fn(Num) -> Op, x: ExprId, y: ExprId| arena.apply(op(Num::Long), &[x, y]);
        let sign = match op {
            Op::Add(_) | Op::Sub(_) => {
                let changed = long(Op::Xor, a, result);
                let other = if matches!(op, Op::Add(_)) { long(Op::Xor, b, result) } else { long(Op::Xor, a, b) };
                long(Op::And, changed, other)
            }
            Op::Mul(_) => {
                let [a, b] = [a, b].map(|expr| arena.apply(Op::Convert(Num::Long, Prim::Double), &[expr]));
                let product = arena.apply(Op::Mul(Num::Double), &[a, b]);
                let size = arena.apply(Op::Abs(Num::Double), &[product]);
                return relate(Num::Double, Relation::Gt, size, arena.constant(Num::Double, (i64::MAX as f64).raw()));
            }
            _ => {
                let both = long(Op::And, a, b);
                long(Op::And, both, result)
            }
        };
        relate(Num::Long, Relation::Lt, sign, arena.constant(Num::Long, 0))
    }

    /// Where the operator has a domain, its operand is outside it. Unlike `result != result`, that can't be met by a
    /// NaN from an earlier operation, and it tells the solver how near a miss is.
    fn gives_nan(&mut self, op: Op, operands: &[TracedSlot], result: ExprId) -> Constraint {
        let is_fraction = |exponent: TracedSlot| exponent.tag.is_none() && f64::from_raw(exponent.bits).fract() != 0.0;
        let is_root = matches!(op, Op::Inexact(_, MathFn::Pow)) && is_fraction(operands[1]);
        let Some([low, high]) = real_domain(if is_root { Op::Sqrt } else { op }) else {
            return relate(op.result(), Relation::Ne, result, result);
        };
        let operand = self.expr(operands[0], Num::Double);
        if high.is_finite() {
            let size = self.arena.apply(Op::Abs(Num::Double), &[operand]);
            relate(Num::Double, Relation::Gt, size, self.arena.constant(Num::Double, high.raw()))
        } else {
            relate(Num::Double, Relation::Lt, operand, self.arena.constant(Num::Double, low.raw()))
        }
    }

    /// Follows each NaN and infinity from the operation that made it.
    fn check_floating(&mut self, site: Site, op: Op, operands: &[TracedSlot], result: TracedSlot) {
        let (num, Some(expr)) = (op.result(), result.tag) else { return };
        let number = Scalar(num.prim(), result.bits).number();
        let operand = |position: usize| Scalar(op.operand(position).prim(), operands[position].bits).number();
        let value_goal = if number.is_nan() { ValueGoal::Nan } else { ValueGoal::Infinity };
        if !number.is_finite() {
            let inherited =
                operands.iter().filter_map(|&operand| self.origin_of(operand)).find(|origin| origin.1 == value_goal);
            let is_new = (0..operands.len()).all(|position| {
                if number.is_nan() { !operand(position).is_nan() } else { operand(position).is_finite() }
            });
            let is_checked = if number.is_nan() { self.checks.nan } else { self.checks.infinity };
            let origin =
                inherited.or(ProgramPoint::of(site).filter(|_| is_new && is_checked).map(|point| (point, value_goal)));
            self.origins.extend(origin.map(|origin| (expr, origin)));
            return;
        }
        let can_arise =
            matches!(op, Op::Add(_) | Op::Sub(_) | Op::Mul(_) | Op::Div(_) | Op::Rem(_) | Op::Sqrt | Op::Inexact(..))
                || op == Op::Convert(Num::Double, Prim::Float);
        let Some(point) = ProgramPoint::of(site).filter(|_| can_arise) else { return };
        if self.checks.nan {
            self.note(point, ValueGoal::Nan, false, |trace| trace.gives_nan(op, operands, expr));
        }
        if self.checks.infinity {
            self.note(point, ValueGoal::Infinity, false, |trace| {
                let infinity = if num == Num::Float { f32::INFINITY.raw() } else { f64::INFINITY.raw() };
                let size = trace.arena.apply(Op::Abs(num), &[expr]);
                relate(num, Relation::Eq, size, trace.arena.constant(num, infinity))
            });
        }
    }
}
