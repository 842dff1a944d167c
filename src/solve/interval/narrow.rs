//! Propagates ranges up a tape, through its goals and down again.

use jvm_interp::{Comparison, Num, Op, Prim, Relation};

use super::integer::wrapped;
use super::{Range, image};
use crate::expr::select_position;
use crate::solve::number::limits;
use crate::solve::problem::{Goal, Problem, Slot, Term};

const IMAGE_TICKS: u64 = 45;

/// How much work to spend on narrowing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// Only operators that have an inverse narrow their operands.
    Quick,
    /// Each operator does, by bisecting its operands, until this many ticks are spent.
    Thorough(u64),
}

/// For each slot, a range that holds its value in every solution.
#[derive(Clone)]
pub struct Bounds {
    pub ranges: Vec<Range>,
    /// Work that the caller has yet to take.
    pub ticks: u64,
    /// The slots that are narrower than their operands imply.
    is_narrowed: Vec<bool>,
    has_changed: bool,
}

/// No solution is left.
pub struct Refuted;

impl Bounds {
    /// What types, domains and constants say.
    pub fn new(problem: &Problem) -> Bounds {
        let range = |(term, &num): (&Term, &Num)| match *term {
            Term::Const(raw) => Range::point(num, raw),
            Term::Var(variable) => problem.variables[variable as usize].range,
            _ => Range::whole(num),
        };
        let ranges: Vec<Range> = problem.terms.iter().zip(&problem.nums).map(range).collect();
        Bounds { is_narrowed: vec![false; ranges.len()], ranges, ticks: 0, has_changed: false }
    }

    /// Whether every goal holds at `point` however the inexact functions round.
    pub fn is_robust(&mut self, problem: &Problem, point: &[u64]) -> bool {
        for (variable, &raw) in problem.variables.iter().zip(point) {
            self.ranges[variable.slot] = Range::point(variable.num, raw);
        }
        self.sweep_up(problem).is_ok() && problem.goals.iter().all(|goal| self.must_hold(goal))
    }

    fn must_hold(&self, goal: &Goal) -> bool {
        let (left, right) = (self.ranges[goal.left], self.ranges[goal.right]);
        allowed(goal.comparison.negated(), left, right, goal.left == goal.right).is_empty()
    }

    pub fn narrow(&mut self, problem: &Problem, sweeps: u32, care: Care) -> Result<(), Refuted> {
        for _ in 0..sweeps {
            self.sweep_up(problem)?;
            self.has_changed = false;
            for goal in &problem.goals {
                self.impose(goal)?;
            }
            for &slot in problem.computed.iter().rev() {
                if self.is_narrowed[slot as Slot] {
                    self.narrow_operands(problem, slot as Slot, care)?;
                }
            }
            if !self.has_changed {
                break;
            }
        }
        Ok(())
    }

    fn sweep_up(&mut self, problem: &Problem) -> Result<(), Refuted> {
        for &slot in &problem.computed {
            let slot = slot as Slot;
            let implied = match problem.terms[slot] {
                Term::Apply(op @ Op::ToRawBits(_), [a, ..]) => self.patterns(op, a as Slot, self.ranges[slot]),
                Term::Apply(op, operands @ [a, b, c]) => {
                    self.image(op, operands, [self.ranges[a as Slot], self.ranges[b as Slot], self.ranges[c as Slot]])
                }
                Term::Select(list) => self.selected(problem.list(list)),
                _ => continue,
            };
            self.restrict(slot, implied)?;
            self.is_narrowed[slot] =
                self.ranges[slot] != implied || matches!(problem.terms[slot], Term::Apply(Op::ToRawBits(_), _));
        }
        Ok(())
    }

    fn image(&mut self, op: Op, operands: [u32; 3], ranges: [Range; 3]) -> Range {
        self.ticks += if matches!(op, Op::Inexact(..)) { 3 * IMAGE_TICKS } else { IMAGE_TICKS };
        image(op, ranges, operands[0] == operands[1])
    }

    /// The bit patterns of a term that lie in `known`. Those of NaN are in two places, one for each sign.
    fn patterns(&mut self, op: Op, operand: Slot, known: Range) -> Range {
        let (range, (least, greatest), infinity) = (self.ranges[operand], limits(op.result()), limits(op.operand(0)).1);
        let nans = [Range::between(least + infinity + 1, -1), Range::between(infinity + 1, greatest)];
        let numbers = self.image(op, [0; 3], [range.with_nan(false); 3]);
        nans.into_iter().filter(|_| range.nan).map(|nans| nans.meet(known)).fold(numbers, Range::join)
    }

    /// The positions that a select can read.
    fn positions(&self, operands: &[u32]) -> std::ops::RangeInclusive<usize> {
        let index = self.ranges[operands[0] as Slot];
        select_position(index.low as u64, operands.len() - 1)..=select_position(index.high as u64, operands.len() - 1)
    }

    fn selected(&mut self, operands: &[u32]) -> Range {
        self.ticks += IMAGE_TICKS + operands.len() as u64;
        self.positions(operands)
            .map(|position| self.ranges[operands[1 + position] as Slot])
            .fold(Range::EMPTY, Range::join)
    }

    fn restrict(&mut self, slot: Slot, range: Range) -> Result<(), Refuted> {
        let met = self.ranges[slot].meet(range);
        if met != self.ranges[slot] {
            (self.ranges[slot], self.is_narrowed[slot], self.has_changed) = (met, true, true);
        }
        if met.is_empty() { Err(Refuted) } else { Ok(()) }
    }

    fn impose(&mut self, goal: &Goal) -> Result<(), Refuted> {
        self.ticks += IMAGE_TICKS;
        let sides = [self.ranges[goal.left], self.ranges[goal.right]];
        let [left, right] = satisfying(goal.comparison, sides, goal.left == goal.right);
        self.restrict(goal.left, left)?;
        self.restrict(goal.right, right)
    }

    fn narrow_operands(&mut self, problem: &Problem, slot: Slot, care: Care) -> Result<(), Refuted> {
        match problem.terms[slot] {
            Term::Apply(op, operands) => (0..op.arity()).try_for_each(|position| {
                let operand = operands[position] as Slot;
                if self.ranges[operand].is_point() {
                    return Ok(());
                }
                let range = match self.inverse(op, operands, position, self.ranges[slot]) {
                    Some(range) => range,
                    None if matches!(care, Care::Thorough(limit) if self.ticks < limit) => {
                        self.shaved(op, operands, position, self.ranges[slot])
                    }
                    None => return Ok(()),
                };
                self.restrict(operand, range)
            }),
            Term::Select(list) => self.narrow_select(problem.list(list), self.ranges[slot]),
            _ => Ok(()),
        }
    }

    fn narrow_select(&mut self, operands: &[u32], result: Range) -> Result<(), Refuted> {
        let fits = |position: &usize| !self.ranges[operands[1 + position] as Slot].meet(result).is_empty();
        let first = self.positions(operands).find(fits).ok_or(Refuted)?;
        let last = self.positions(operands).rfind(fits).ok_or(Refuted)?;
        // The first and the last element are also read by the indexes beyond them.
        let low = if first == 0 { i64::MIN } else { first as i64 };
        let high = if last == operands.len() - 2 { i64::MAX } else { last as i64 };
        self.restrict(operands[0] as Slot, Range::between(low, high))?;
        if first == last { self.restrict(operands[1 + first] as Slot, result) } else { Ok(()) }
    }

    /// The range of one operand, from those of the result and the other operand, where a formula gives it.
    fn inverse(&mut self, op: Op, operands: [u32; 3], position: usize, result: Range) -> Option<Range> {
        let num = op.operand(0);
        if op == Op::Convert(Num::Int, Prim::Long) {
            return Some(result);
        }
        if op.arity() != 2 || operands[0] == operands[1] || result.nan {
            return None;
        }
        let other = self.ranges[operands[1 - position] as Slot].with_nan(false);
        // The exact result lies strictly between the neighbours of the rounded one.
        let exact = if num.is_floating() { result.with_both_zeros(num).widened(num, 1) } else { result };
        let (inverse, a, b) = match (op, position) {
            (Op::Add(_), _) => (Op::Sub(num), exact, other),
            (Op::Sub(_), 0) => (Op::Add(num), exact, other),
            (Op::Sub(_), _) => (Op::Sub(num), other, exact),
            _ if !num.is_floating() => return None,
            (Op::Mul(_), _) => (Op::Div(num), exact, other),
            (Op::Div(_), 0) => (Op::Mul(num), exact, other),
            (Op::Div(_), _) => (Op::Div(num), other, exact),
            _ => return None,
        };
        if !num.is_floating() {
            return Some(integer_preimage(inverse, a, b, self.ranges[operands[position] as Slot]));
        }
        let range = self.image(inverse, [0, 1, 0], [a, b, a]);
        Some(if range.nan { Range::whole(num).with_nan(false) } else { range.with_both_zeros(num) })
    }

    /// One operand's range, less the ends whose image misses `result`. This needs no inverse.
    fn shaved(&mut self, op: Op, operands: [u32; 3], position: usize, result: Range) -> Range {
        let slot = operands[position];
        let range = self.ranges[slot as Slot];
        let mut fits = |part: Range| {
            let ranges = operands.map(|operand| if operand == slot { part } else { self.ranges[operand as Slot] });
            !self.image(op, operands, ranges).meet(result).is_empty()
        };
        let mut kept = Range::EMPTY.with_nan(range.nan && fits(Range::NAN));
        for part in range.by_sign() {
            if fits(part) {
                let low = first_fit(part.low, part.high, |end| fits(Range::between(part.low, end)));
                let high = !first_fit(!part.high, !low, |end| fits(Range::between(!end, part.high)));
                kept = kept.join(Range::between(low, high));
            }
        }
        kept
    }
}

/// A number in `low..=high` that is `low` or follows one that doesn't fit. The two have one sign.
fn first_fit(mut low: i64, mut high: i64, mut fits: impl FnMut(i64) -> bool) -> i64 {
    if fits(low) {
        return low;
    }
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if fits(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

/// The part of `current` that a sum or difference of `a` and `b` wraps to, which may be in two pieces.
fn integer_preimage(op: Op, a: Range, b: Range, current: Range) -> Range {
    let [a_low, a_high, b_low, b_high] = [a.low, a.high, b.low, b.high].map(i128::from);
    let (low, high) =
        if matches!(op, Op::Add(_)) { (a_low + b_low, a_high + b_high) } else { (a_low - b_high, a_high - b_low) };
    let whole = Range::whole(op.result());
    let (least, greatest) = (i128::from(whole.low), i128::from(whole.high));
    let pieces = [(low, high.min(least - 1)), (low.max(least), high.min(greatest)), (low.max(greatest + 1), high)];
    let pieces = pieces.into_iter().filter(|(low, high)| low <= high);
    pieces.map(|(low, high)| wrapped(op.result().prim(), low, high).meet(current)).fold(Range::EMPTY, Range::join)
}

/// The part of each side that can satisfy the comparison. `is_same` says that both sides are one term.
pub fn satisfying(comparison: Comparison, [left, right]: [Range; 2], is_same: bool) -> [Range; 2] {
    let left = allowed(comparison, left, right, is_same);
    let swapped = Comparison { relation: swapped(comparison.relation), ..comparison };
    [left, allowed(swapped, right, left, is_same)]
}

/// The relation with its sides exchanged.
fn swapped(relation: Relation) -> Relation {
    match relation {
        Relation::Lt => Relation::Gt,
        Relation::Le => Relation::Ge,
        Relation::Gt => Relation::Lt,
        Relation::Ge => Relation::Le,
        Relation::Eq | Relation::Ne => relation,
    }
}

/// The part of `left` that satisfies the comparison with something in `right`.
fn allowed(comparison: Comparison, left: Range, right: Range, is_same: bool) -> Range {
    let Comparison { num, relation, or_nan } = comparison;
    let nan_satisfies = or_nan || relation == Relation::Ne;
    if is_same {
        let is_reflexive = matches!(relation, Relation::Eq | Relation::Le | Relation::Ge);
        return left.meet((if is_reflexive { left } else { Range::EMPTY }).with_nan(nan_satisfies));
    }
    if nan_satisfies && right.nan {
        return left;
    }
    if !right.has_numbers() {
        return Range::EMPTY;
    }
    let [least, greatest] = [right.low, right.high].map(|end| Range::between(end, end).with_both_zeros(num));
    let below = |end: Range| end.low.checked_sub(1).map_or(Range::EMPTY, |high| Range::between(i64::MIN, high));
    let above = |end: Range| end.high.checked_add(1).map_or(Range::EMPTY, |low| Range::between(low, i64::MAX));
    let numbers = match relation {
        Relation::Eq => least.join(greatest),
        Relation::Ne => left.meet(below(greatest)).join(left.meet(above(least))),
        Relation::Lt => below(greatest),
        Relation::Le => Range::between(i64::MIN, greatest.high),
        Relation::Gt => above(least),
        Relation::Ge => Range::between(least.low, i64::MAX),
    };
    left.meet(numbers.with_nan(nan_satisfies))
}
