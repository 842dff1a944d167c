//! Repairs a goal through one variable, by inverting the chain of operators between them.

use jvm_interp::{Num, Relation};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::draw;
use super::invert::{Inversion, beyond, modular_quotient};
use super::search::Search;
use crate::expr::select_position;
use crate::solve::machine::Machine;
use crate::solve::number::{difference, is_nan, nearest, wrap};
use crate::solve::problem::{Goal, Slot, Term};

const INVERSION_TICKS: u64 = 70;

/// A value that a slot should take.
struct Wish {
    slot: Slot,
    value: u64,
    is_exact: bool,
}

impl Search<'_, '_> {
    /// A value of `variable` that should make `goal` hold.
    pub fn inverted(&mut self, goal: usize, variable: usize) -> Option<u64> {
        let problem = self.problem;
        let mut wish = self.wish_for_goal(goal, variable)?;
        let mut ticks = 0;
        let value = loop {
            ticks += INVERSION_TICKS;
            if wish.value == self.attempt.machine.values[wish.slot] {
                break None;
            }
            let next = match problem.terms[wish.slot] {
                Term::Var(_) => break Some(self.bounds.ranges[wish.slot].clamp(problem.nums[wish.slot], wish.value)),
                Term::Apply(..) => self.wish_for_operand(&wish, variable),
                Term::Select(list) => self.wish_for_select(&wish, problem.list(list), variable),
                Term::Const(_) | Term::Call(..) => None,
            };
            match next {
                Some(next) => wish = next,
                None => break None,
            }
        };
        self.attempt.machine.charge(ticks);
        value
    }

    /// The same for an integer equality that is linear in `variable`, however often that occurs, as in a hash.
    pub fn extrapolated(&mut self, goal: usize, variable: usize) -> Option<u64> {
        let (Goal { comparison, left, right, .. }, num) =
            (self.problem.goals[goal], self.problem.variables[variable].num);
        if comparison.relation != Relation::Eq || comparison.num.is_floating() || num.is_floating() {
            return None;
        }
        let residual = |machine: &Machine| {
            wrap(comparison.num, machine.values[left].wrapping_sub(machine.values[right]) as i64) as i64
        };
        let machine = &mut self.attempt.machine;
        let (start, here) = (machine.get(variable) as i64, residual(machine));
        machine.set(variable, wrap(num, start.wrapping_add(1)));
        let slope = wrap(comparison.num, residual(machine).wrapping_sub(here)) as i64;
        machine.set(variable, start as u64);
        let raw = wrap(num, start.wrapping_sub(wrap(comparison.num, modular_quotient(here, slope)?) as i64));
        self.bounds.ranges[self.problem.variables[variable].slot].contains(num, raw).then_some(raw)
    }

    /// One of `slots` that `variable` feeds. A NaN must change before anything beside it matters.
    #[inline]
    fn choose_side(&mut self, slots: &[u32], variable: usize) -> Option<usize> {
        let (problem, values) = (self.problem, &self.attempt.machine.values);
        let (mut fed, mut count) = ([0; 3], 0);
        for (position, slot) in slots.iter().map(|&slot| slot as Slot).enumerate() {
            if problem.depends_on(slot, variable) {
                if is_nan(problem.nums[slot], values[slot]) {
                    return Some(position);
                }
                (fed[count], count) = (position, count + 1);
            }
        }
        if count == 1 { Some(fed[0]) } else { fed[..count].choose(&mut self.attempt.random).copied() }
    }

    fn wish_for_goal(&mut self, goal: usize, variable: usize) -> Option<Wish> {
        let goal = &self.problem.goals[goal];
        let (num, relation) = (goal.comparison.num, goal.comparison.relation);
        let is_left = self.choose_side(&[goal.left as u32, goal.right as u32], variable)? == 0;
        let (slot, other) = if is_left { (goal.left, goal.right) } else { (goal.right, goal.left) };
        let (range, limit, random) =
            (self.bounds.ranges[slot], self.attempt.machine.values[other], &mut self.attempt.random);
        let nan_satisfies = num.is_floating() && (goal.comparison.or_nan || relation == Relation::Ne);
        let upward = if is_left { 1 } else { -1 };
        let value = match relation {
            _ if nan_satisfies && range.nan && (slot == other || random.random_ratio(1, 32)) => nearest(num, f64::NAN),
            _ if slot == other || is_nan(num, limit) => draw::ordinary(random, num, range),
            Relation::Eq => limit,
            Relation::Le | Relation::Ge if random.random_ratio(1, 4) => limit,
            Relation::Gt | Relation::Ge => beyond(random, num, limit, upward),
            Relation::Lt | Relation::Le => beyond(random, num, limit, -upward),
            Relation::Ne => {
                let sign = if random.random() { 1 } else { -1 };
                beyond(random, num, limit, sign)
            }
        };
        let is_exact = relation == Relation::Eq;
        let value = if is_exact || range.contains(num, value) {
            range.clamp(num, value)
        } else {
            draw::within(random, num, range)
        };
        Some(Wish { slot, value, is_exact })
    }

    fn wish_for_operand(&mut self, wish: &Wish, variable: usize) -> Option<Wish> {
        let Term::Apply(op, slots) = self.problem.terms[wish.slot] else { return None };
        let position = self.choose_side(&slots[..op.arity()], variable)?;
        let slot = slots[position] as Slot;
        let mut inversion = Inversion {
            op,
            operands: self.attempt.machine.values_of(slots),
            position,
            is_repeated: op.arity() > 1 && slots[0] == slots[1] && position < 2,
            range: self.bounds.ranges[slot],
            target: wish.value,
            is_exact: wish.is_exact,
            random: &mut self.attempt.random,
        };
        Some(Wish { slot, value: inversion.operand()?, is_exact: wish.is_exact })
    }

    /// Changes the element that is read, or reads another: the nearest to the wish, or any that is allowed.
    fn wish_for_select(&mut self, wish: &Wish, operands: &[u32], variable: usize) -> Option<Wish> {
        let (index, elements, num) = (operands[0] as Slot, &operands[1..], self.problem.nums[wish.slot]);
        let element = elements[select_position(self.attempt.machine.values[index], elements.len())] as Slot;
        if self.choose_side(&[element as u32, index as u32], variable)? == 0 {
            return Some(Wish { slot: element, ..*wish });
        }
        self.attempt.machine.spent.ticks += 4 * elements.len() as u64;
        let (ranges, values, random) = (&self.bounds.ranges, &self.attempt.machine.values, &mut self.attempt.random);
        let first = random.random_range(0..elements.len());
        let mut positions = (first..elements.len()).chain(0..first).filter(|&position| {
            ranges[index].contains(Num::Int, position as u64)
                && !ranges[elements[position] as Slot].meet(ranges[wish.slot]).is_empty()
        });
        let miss = |position: &usize| difference(num, values[elements[*position] as Slot], wish.value).abs();
        let position = if random.random_ratio(1, 3) {
            positions.next()
        } else {
            positions.min_by(|a, b| miss(a).total_cmp(&miss(b)))
        };
        Some(Wish { slot: index, value: position? as u64, is_exact: true })
    }
}
