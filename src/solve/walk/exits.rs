//! Gives a test for NaN a slope: it comes nearer as the operand of a root, a logarithm or an arc nears its domain's edge.

use jvm_interp::{Bits, Num, Relation};

use super::search::Search;
use crate::expr::real_domain;
use crate::solve::machine::Machine;
use crate::solve::problem::{Problem, Slot, Term};

/// The operators that are watched for one goal, and the goals that are watched. Each goal costs a pass over the tape.
const MAX_EXITS: usize = 4;
pub const MAX_WATCHED_GOALS: usize = 8;

/// An operand that makes its operator's result NaN when it is outside `domain`.
#[derive(Clone, Copy)]
pub struct Exit {
    pub slot: Slot,
    domain: [f64; 2],
}

impl Exit {
    /// The nearer edge, and the operand's offset from it.
    pub fn edge(&self, machine: &Machine) -> (f64, f64) {
        let (value, [low, high]) = (f64::from_raw(machine.values[self.slot]), self.domain);
        let edge = if high - value < value - low { high } else { low };
        (edge, value - edge)
    }

    /// 1 if the way out at `edge` is downwards, and -1 if it is upwards.
    pub fn sense(&self, edge: f64) -> f64 {
        if edge == self.domain[0] { 1.0 } else { -1.0 }
    }
}

impl Search<'_, '_> {
    /// The outermost of the goal's exits that the intervals don't rule out.
    pub fn open_exit(&self, goal: usize) -> Option<Exit> {
        let is_open = |exit: &Exit| {
            let [low, high] = self.bounds.ranges[exit.slot].reals(Num::Double);
            low < exit.domain[0] || high > exit.domain[1]
        };
        self.scales.exits(goal).iter().copied().find(is_open)
    }
}

/// Whether the goal is `x != x`.
pub fn wants_nan(problem: &Problem, goal: usize) -> bool {
    let goal = &problem.goals[goal];
    goal.comparison.relation == Relation::Ne && goal.left == goal.right
}

/// The outermost operands below the goal that have a domain to leave.
pub fn exits_of(problem: &Problem, goal: usize) -> Vec<Exit> {
    let is_below = problem.feeding([problem.goals[goal].left], |_| false);
    let exit = |slot: Slot| match problem.terms[slot] {
        Term::Apply(op, [operand, ..]) if is_below[slot] => {
            Some(Exit { slot: operand as Slot, domain: real_domain(op)? })
        }
        _ => None,
    };
    (0..is_below.len()).rev().filter_map(exit).take(MAX_EXITS).collect()
}
