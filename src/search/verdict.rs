//! Says why each branch that a search could reach stayed uncovered.

use std::collections::BTreeMap;

use driver_gen::{Scalar, literal};

use super::chain::StateId;
use super::strategy::Destination;
use super::tree::{NodeId, Status};
use super::{GoalSet, InputSpace, Restrictions, Search};
use crate::expr::Node;
use crate::solve::{Answer, new_solver};

const MAX_CONDITION_LENGTH: usize = 160;
const MAX_NEAREST_VALUES: usize = 6;
/// How many refuted paths are solved again without the user's ranges.
const MAX_UNRESTRICTED_TRIES: usize = 16;

/// The order is that in which one method's verdict overrides another's: a proof needs all of them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Every path to it is unsatisfiable, and every path was followed.
    Infeasible,
    /// So within the user's ranges and preconditions, which cut off a path towards it.
    OutsideRanges,
    /// With what is in the way.
    NotReached(String),
    GaveUp {
        condition: String,
        /// The inputs that came nearest.
        nearest: Option<String>,
    },
}

impl Search {
    /// Whether the tree has every path there is.
    fn is_tree_whole(&self) -> bool {
        self.gap_in_tree.is_none()
            && self.subject.plan.is_exhaustive()
            && !self.flow.has_deferred_calls
            && self.tree.size() > 0
    }

    /// The candidates that no run has taken, and that may lead to other code, with the last state before that.
    fn loose_ends(&self) -> impl Iterator<Item = (NodeId, &Status, StateId)> {
        self.tree.unvisited().filter_map(|(id, node, destination)| match destination {
            Destination::To(state) | Destination::After(state) => Some((id, &node.status, state)),
            Destination::ValueGoal(_) => None,
        })
    }

    /// Whether every path that could lead to an open branch has been taken or refuted.
    pub(super) fn is_exhausted(&self) -> bool {
        let open: Vec<StateId> = (0..self.chain.size() as StateId).filter(|&state| self.chain.is_open(state)).collect();
        self.is_tree_whole() && self.is_cut_off_from(&self.chain.can_reach(&open))
    }

    fn is_cut_off_from(&self, can_reach: &[bool]) -> bool {
        self.loose_ends().all(|(_, status, state)| *status == Status::Infeasible || !can_reach[state as usize])
    }

    pub(super) fn has_unsolved_goal(&self) -> bool {
        let is_unsolved = |status: &Status, destination| matches!((status, destination), (Status::GaveUp(_), Destination::To(state)) if self.chain.is_open(state));
        self.tree.unvisited().any(|(_, node, destination)| is_unsolved(&node.status, destination))
    }

    pub(super) fn verdicts(&mut self, known: &GoalSet) -> BTreeMap<u32, Verdict> {
        let map = self.context.map.clone();
        let branches = self.flow.methods.iter().flat_map(|&method| map.methods()[method as usize].branches.clone());
        let open: Vec<u32> = branches.filter(|&branch| self.is_open(branch, known)).collect();
        // For each state, a candidate there that the solver gave up on, or else one that it refuted.
        let mut tried: BTreeMap<StateId, NodeId> = BTreeMap::new();
        for (id, node, destination) in self.tree.unvisited().filter(|_| !open.is_empty()) {
            match (destination, &node.status) {
                (Destination::To(state), Status::GaveUp(_)) => _ = tried.insert(state, id),
                (Destination::To(state), Status::Infeasible) => _ = tried.entry(state).or_insert(id),
                _ => {}
            }
        }
        open.into_iter().map(|branch| (branch, self.verdict(&map.branches()[branch as usize].edges, &tried))).collect()
    }

    fn verdict(&mut self, edges: &[u32], tried: &BTreeMap<StateId, NodeId>) -> Verdict {
        if edges.iter().any(|edge| self.seen_marks.contains(edge)) {
            return Verdict::NotReached("it was taken, but an exception came before JaCoCo would count it".to_owned());
        }
        if edges.iter().any(|edge| self.found.assumed_away.contains(edge)) {
            return Verdict::NotReached("every run that took it broke an assumption".to_owned());
        }
        let states: Vec<StateId> = edges.iter().filter_map(|edge| Some(self.flow.edges.get(edge)?.state)).collect();
        if self.is_tree_whole() && !states.is_empty() {
            let can_reach = self.chain.can_reach(&states);
            if self.is_cut_off_from(&can_reach) {
                return if self.is_cut_off_by_ranges(&can_reach) {
                    Verdict::OutsideRanges
                } else {
                    Verdict::Infeasible
                };
            }
        }
        let attempt = states.iter().find_map(|state| tried.get(state)).copied();
        match attempt.map(|id| (id, self.tree.node(id).status.clone())) {
            Some((id, Status::GaveUp(nearest))) => self.gave_up(id, nearest.map(|packed| self.unpack(&packed))),
            Some((id, _)) if self.is_cut_off_by_ranges_at(&[id]) => Verdict::OutsideRanges,
            Some(_) => Verdict::NotReached(format!("the paths tried to it are unsatisfiable; {}", self.obstacle())),
            None => Verdict::NotReached(self.obstacle()),
        }
    }

    fn obstacle(&self) -> String {
        let worst = self.found.stopped.iter().max_by_key(|(_, stopped)| (stopped.kind != "limit", stopped.runs));
        match (worst, self.gap_in_tree) {
            (Some(((reason, _), stopped)), _)
                if stopped.kind != "limit" || stopped.runs * 4 > self.found.effort.runs =>
            {
                format!("the method {reason}")
            }
            _ if self.found.kept_runs.is_empty() && !self.found.assumed_away.is_empty() => {
                "no run met the assumptions".to_owned()
            }
            _ if self.found.kept_runs.is_empty() => "no receiver or arguments could be built".to_owned(),
            _ if !self.subject.plan.is_exhaustive() => self.subject.plan.limitation().to_owned(),
            (_, Some(gap)) => format!("not every path was tried, since {gap}"),
            _ => "the budget ended before all paths were tried".to_owned(),
        }
    }

    fn is_cut_off_by_ranges(&mut self, can_reach: &[bool]) -> bool {
        let refuted = self.loose_ends().filter(|&(_, _, state)| can_reach[state as usize]).map(|(id, ..)| id);
        self.is_cut_off_by_ranges_at(&refuted.take(MAX_UNRESTRICTED_TRIES).collect::<Vec<NodeId>>())
    }

    /// Whether one of these refuted paths has a solution once the user's restrictions are lifted.
    fn is_cut_off_by_ranges_at(&mut self, refuted: &[NodeId]) -> bool {
        let whole = self
            .subject
            .space
            .is_restricted
            .then(|| InputSpace::new(&self.subject.plan, &Restrictions::default()).ok());
        let Some(whole) = whole.flatten() else { return false };
        let preconditions = self.subject.space.constraints(&mut self.runner.trace_mut().arena).len();
        let mut solver = new_solver(&self.options.solver, self.seed, None);
        refuted.iter().any(|&id| {
            let Some((_, start)) = &self.tree.node(id).candidate else { return false };
            let start = self.unpack(start);
            let constraints = self.tree.condition(id).split_off(preconditions);
            matches!(self.ask(&mut *solver, &constraints, Some(&whole.domains), &start, 1), Answer::Model(_))
        })
    }

    fn gave_up(&self, id: NodeId, nearest: Option<Vec<u64>>) -> Verdict {
        let (arena, variables) = (&self.runner.trace().arena, &self.subject.plan.variables);
        let last = *self.tree.condition(id).last().expect("a candidate has a constraint");
        let names: Vec<String> = variables.iter().map(|variable| variable.name.clone()).collect();
        let mut exprs = indexmap::IndexSet::from([last.left, last.right]);
        let mut next = 0;
        while let Some(&expr) = exprs.get_index(next) {
            exprs.extend(arena.operands(expr));
            next += 1;
        }
        let mut used: Vec<usize> = exprs
            .iter()
            .filter_map(|&expr| if let Node::Var(index, _) = arena.node(expr) { Some(*index as usize) } else { None })
            .collect();
        used.sort_unstable();
        let nearest = nearest.map(|values| {
            let assignment = |&index: &usize| {
                format!("{} = {}", names[index], literal(Scalar(variables[index].prim, values[index])))
            };
            used.iter().take(MAX_NEAREST_VALUES).map(assignment).collect::<Vec<String>>().join(", ")
        });
        Verdict::GaveUp { condition: arena.show(&last, &names, MAX_CONDITION_LENGTH), nearest }
    }
}
