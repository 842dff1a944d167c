//! What a method may spend in a round, which branches it goes for, and whether it gets another round.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Goal, GoalSet, Search, Task};
use crate::trace::ProgramPoint;

/// The limits of one round. A class's methods take turns, so that one stops looking for what another has found.
#[derive(Clone, Copy)]
pub(super) struct RoundLimits {
    /// In units of about 10 ns.
    pub work: u64,
    pub steps_per_run: u64,
    pub max_effort: u32,
    /// How many random tests may find nothing before they count as spent.
    pub patience: u64,
}

const BUDGETS: [RoundLimits; 5] = [
    RoundLimits { work: 300_000, steps_per_run: 50_000, max_effort: 0, patience: 100 },
    RoundLimits { work: 1_500_000, steps_per_run: 100_000, max_effort: 1, patience: 300 },
    RoundLimits { work: 7_500_000, steps_per_run: 400_000, max_effort: 2, patience: 1_500 },
    RoundLimits { work: 30_000_000, steps_per_run: 2_000_000, max_effort: 2, patience: 6_000 },
    RoundLimits { work: 60_000_000, steps_per_run: 5_000_000, max_effort: 3, patience: 20_000 },
];

/// From this round on, a method also goes for the branches of other targets that it calls.
const FIRST_SHARED_ROUND: u32 = 2;

pub struct Round<'a> {
    pub number: u32,
    /// What the class's other methods have found.
    pub known: &'a GoalSet,
    /// Whether the clock or a study's limit ends the search, rather than the last round.
    pub is_timed: bool,
    pub must_stop: &'a (dyn Fn() -> bool + Sync),
}

impl RoundLimits {
    pub const FIRST: RoundLimits = BUDGETS[0];
}

impl Round<'_> {
    pub(super) fn budget(&self) -> RoundLimits {
        // Past the last budget, timed rounds stay short, so that no method keeps the others waiting.
        let last = BUDGETS[BUDGETS.len() - 1];
        BUDGETS.get(self.number as usize).copied().unwrap_or(RoundLimits { work: last.work / 2, max_effort: 4, ..last })
    }
}

impl Search {
    pub(super) fn is_open(&self, branch: u32, known: &GoalSet) -> bool {
        self.subject.code.contains(self.context.map.branches()[branch as usize].method)
            && !self.goals.contains(&Goal::Branch(branch))
            && !known.contains(&Goal::Branch(branch))
    }

    pub(super) fn open_goals(&mut self, round: &Round) {
        let mut frontier = FxHashMap::default();
        for (&id, states) in &self.flow.edges {
            let edge = self.context.map.edges()[id as usize];
            let is_mine = round.number >= FIRST_SHARED_ROUND || self.subject.own.contains(&edge.method);
            let is_open = is_mine && edge.branch.is_some_and(|branch| self.is_open(branch, round.known));
            self.chain.set_open(states.state, is_open);
            if is_open {
                let spot = ProgramPoint { method: edge.method, instruction: edge.from };
                frontier.insert(spot, self.frontier.get(&spot).copied().unwrap_or(f64::INFINITY));
            }
        }
        self.frontier = frontier;
        for goal in round.known {
            self.close_aim(goal);
        }
        self.pace.refresh_at = 0;
    }

    fn has_open_branch(&self, methods: &IndexSet<u32>, known: &GoalSet) -> bool {
        let branches = methods.iter().flat_map(|&method| self.context.map.methods()[method as usize].branches.clone());
        branches.into_iter().any(|branch| self.is_open(branch, known))
    }

    pub(super) fn wants_another_round(&self, round: &Round, has_more: bool) -> bool {
        let next = round.number + 1;
        if (next as usize >= BUDGETS.len() && !round.is_timed) || self.subject.plan.variables.is_empty() {
            return false;
        }
        if *self.subject.task() != Task::Cover {
            return has_more;
        }
        let lacks_own = self.has_open_branch(&self.subject.own, round.known) || !self.goals.contains(&Goal::Returns);
        let lacks_any = lacks_own || self.has_open_branch(&self.flow.methods, round.known);
        if next <= FIRST_SHARED_ROUND {
            return lacks_any || has_more;
        }
        let is_worth_it = match next as usize {
            _ if self.is_baseline() => lacks_any && has_more,
            _ if self.pace.has_gained => lacks_any,
            next if next + 1 < BUDGETS.len() || round.is_timed => lacks_own,
            _ => lacks_own && self.has_unsolved_goal(),
        };
        is_worth_it && !self.is_exhausted()
    }
}
