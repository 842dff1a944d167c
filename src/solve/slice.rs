//! Splits a condition into the parts that share no variable.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::machine::Machine;
use super::problem::{Goal, Slot, Term};
use crate::expr::Constraint;

/// The independent parts that have a fault at the machine's point, and the part with `last`.
/// That one is always there, since the run that it came from may have had another `Math`.
pub fn violated_slices(machine: &Machine, last: Option<&Constraint>) -> Vec<Vec<Constraint>> {
    let problem = machine.problem;
    let mut groups = Groups::new(problem.terms.len());
    let is_literal = |slot: Slot| matches!(problem.terms[slot], Term::Const(_));
    for &slot in &problem.computed {
        for &operand in problem.operands(slot as Slot).iter().filter(|&&operand| !is_literal(operand as Slot)) {
            groups.join(operand as Slot, slot as Slot);
        }
    }
    let anchors: Vec<Slot> =
        problem.goals.iter().map(|goal| if is_literal(goal.left) { goal.right } else { goal.left }).collect();
    for (goal, &anchor) in problem.goals.iter().zip(&anchors).filter(|(goal, _)| !is_literal(goal.right)) {
        groups.join(anchor, goal.right);
    }

    let wanted = (0..problem.goals.len())
        .filter(|&goal| !machine.holds(goal) || Some(&problem.goals[goal].source) == last)
        .map(|goal| anchors[goal])
        .chain(machine.thrown().iter().map(|&slot| slot as Slot));
    let strays = problem
        .variables
        .iter()
        .filter(|variable| !variable.range.contains(variable.num, machine.values[variable.slot]));
    let wanted = wanted.chain(strays.map(|variable| variable.slot));
    let mut slices: IndexMap<Slot, Vec<Constraint>, FxBuildHasher> =
        wanted.map(|slot| (groups.find(slot), Vec::new())).collect();
    for (goal, &anchor) in problem.goals.iter().zip(&anchors) {
        if let Some(slice) = slices.get_mut(&groups.find(anchor)) {
            slice.push(goal.source);
        }
    }
    slices.into_values().collect()
}

/// Parts of a slice that are likely to be what makes it infeasible, if it is: the goals that the machine's
/// point violates, and then those with all the goals that have no other variable.
pub fn cores(machine: &Machine) -> Vec<Vec<Constraint>> {
    let problem = machine.problem;
    let violated = || (0..problem.goals.len()).filter(|&goal| !machine.holds(goal)).map(|goal| &problem.goals[goal]);
    let is_suspect = problem.feeding(violated().flat_map(Goal::sides), |_| false);
    let has_other = problem.fed_by(|slot| matches!(problem.terms[slot], Term::Var(_)) && !is_suspect[slot]);
    let related = problem.goals.iter().filter(|goal| !has_other[goal.left] && !has_other[goal.right]);
    let source = |goal: &Goal| goal.source;
    let mut cores: Vec<Vec<Constraint>> = vec![violated().map(source).collect(), related.map(source).collect()];
    cores.dedup();
    cores.retain(|core| (1..problem.goals.len()).contains(&core.len()));
    cores
}

/// Disjoint sets, as a parent for each member.
pub struct Groups(Vec<Slot>);

impl Groups {
    pub fn new(members: usize) -> Groups {
        Groups((0..members).collect())
    }

    pub fn find(&mut self, mut member: Slot) -> Slot {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: Slot, b: Slot) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}
