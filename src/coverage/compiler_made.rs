//! Finds the branches that javac adds for patterns and that no run can take.
//!
//! JaCoCo counts them, so they are in the totals. But the source has no such branch for anyone to cover.

use jvm_interp::classfile::{Code, Constant, Insn, Kind, Test};
use jvm_interp::names::OBJECT;
use jvm_interp::{MethodType, Num, Relation, Type};
use rustc_hash::FxHashSet;

use super::flow::targets;

/// The jumps `(from, to)` out of an `if` or `switch` that only the compiler's own constants rule out.
pub fn impossible_jumps(code: &Code, joins: &[bool]) -> FxHashSet<(u32, u32)> {
    let is_fork = |at: &u32| matches!(code.instructions[*at as usize], Insn::If(..) | Insn::Switch { .. });
    let forks = (0..code.instructions.len() as u32).filter(is_fork);
    let mut flow = PatternFlow { code, joins, reached: vec![false; code.instructions.len()] };
    if forks.clone().all(|at| flow.known_targets(at).is_none()) {
        return FxHashSet::default();
    }
    // A guard that fails starts its switch again at a later label, which can open more of the switch.
    while flow.reach_more() {}
    let impossible = |from: u32| {
        let possible = if flow.reached[from as usize] { flow.successors(from) } else { Vec::new() };
        let all = targets(from, &code.instructions[from as usize]).into_iter();
        all.filter(move |to| !possible.contains(to)).map(move |to| (from, to))
    };
    forks.flat_map(impossible).collect()
}

struct PatternFlow<'a> {
    code: &'a Code,
    joins: &'a [bool],
    reached: Vec<bool>,
}

impl PatternFlow<'_> {
    /// Follows the code from its entry and its handlers, and tells whether that reached anything new.
    fn reach_more(&mut self) -> bool {
        let mut reached = vec![false; self.reached.len()];
        let mut pending: Vec<u32> = self.code.handlers.iter().map(|handler| handler.target).chain([0]).collect();
        while let Some(at) = pending.pop() {
            if reached.get_mut(at as usize).is_some_and(|seen| !std::mem::replace(seen, true)) {
                pending.extend(self.successors(at));
            }
        }
        std::mem::replace(&mut self.reached, reached) != self.reached
    }

    fn successors(&self, at: u32) -> Vec<u32> {
        self.known_targets(at).unwrap_or_else(|| targets(at, &self.code.instructions[at as usize]).to_vec())
    }

    /// Where the instruction can lead, if it tests a constant or is a pattern switch.
    fn known_targets(&self, at: u32) -> Option<Vec<u32>> {
        if self.joins[at as usize] {
            return None;
        }
        match &self.code.instructions[..=at as usize] {
            // A primitive pattern that always matches is a test of the constant `true`.
            [.., Insn::Push(Constant::Number(Num::Int, 1)), Insn::If(Test::Zero(relation), target)] => match relation {
                Relation::Eq => Some(vec![at + 1]),
                Relation::Ne => Some(vec![*target]),
                _ => None,
            },
            [
                ..,
                Insn::Load(..),
                Insn::Load(_, restart),
                Insn::InvokeDynamic(site),
                Insn::Switch { cases, default, .. },
            ] if &*site.bootstrap.class == "java/lang/runtime/SwitchBootstraps" => {
                let selector = MethodType::parse(&site.descriptor)?.parameters.into_iter().next()?;
                let starts = self.restart_indexes(at - 3, *restart)?;
                let target =
                    |index| cases.iter().find(|(key, _)| *key == index).map_or(*default, |(_, target)| *target);
                Some(possible_indexes(&selector, &site.arguments, &starts).into_iter().map(target).collect())
            }
            _ => None,
        }
    }

    /// The labels from which the switch at `head` is tried: the first, and each one that reached code restarts it at.
    fn restart_indexes(&self, head: u32, restart: u16) -> Option<Vec<i32>> {
        let jumps = (0..)
            .zip(&self.code.instructions)
            .filter(|(at, insn)| *at + 1 != head && targets(*at, insn).contains(&head));
        let index = |(at, _): (u32, &Insn)| match self.code.instructions[..at as usize] {
            [.., Insn::Push(Constant::Number(Num::Int, index)), Insn::Store(Kind::Number(Num::Int), local)]
                if local == restart =>
            {
                Some((index as i32).max(0))
            }
            _ => None,
        };
        jumps.filter(|(at, _)| self.reached[*at as usize]).map(index).chain([Some(0)]).collect()
    }
}

/// What a pattern switch's call site can give: -1 for `null`, a label's index, or the number of labels for no match.
fn possible_indexes(selector: &Type, labels: &[Constant], starts: &[i32]) -> Vec<i32> {
    let always_matches = |label: &Constant| match (label, selector) {
        (Constant::Class(class), _) => class == selector || *class == Type::class(OBJECT),
        (_, Type::Prim(prim)) => label.primitive_class() == Some(*prim),
        _ => false,
    };
    let last_tried = |start: i32| {
        let later = (0..).zip(labels).skip_while(|(index, _)| *index < start);
        later.filter(|(_, label)| always_matches(label)).map(|(index, _)| index).next().unwrap_or(labels.len() as i32)
    };
    let null = (!matches!(selector, Type::Prim(_))).then_some(-1);
    starts.iter().flat_map(|&start| start..=last_tried(start)).chain(null).collect()
}
