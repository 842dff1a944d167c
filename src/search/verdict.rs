//! Says why each branch that a search could reach stayed uncovered.

use std::collections::BTreeMap;

use driver_gen::{Scalar, literal};

use super::chain::StateId;
use super::completeness::Completeness;
use super::inputs::InputSource;
use super::open_goals::OpenGoals;
use super::result::Effort;
use super::solvers::Solvers;
use super::strategy::Destination;
use super::tree::{NodeId, PathTree, Status};
use super::{GoalSet, InputSpace, Restrictions, SearchResult, StopKind, Subject};
use crate::expr::{Arena, Node};
use crate::solve::{Answer, Query};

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

/// What a search knows about the paths that it has not taken.
pub struct Evidence<'a> {
    pub subject: &'a Subject,
    pub inputs: &'a InputSource,
    pub arena: &'a Arena,
    pub tree: &'a PathTree,
    pub completeness: &'a Completeness,
    pub goals: &'a OpenGoals,
    pub result: &'a SearchResult,
}

impl Evidence<'_> {
    /// Whether the tree has every path there is.
    fn is_tree_whole(&self) -> bool {
        self.completeness.gap().is_none()
            && self.subject.plan.is_exhaustive()
            && !self.goals.graph().has_deferred_calls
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
    pub fn is_exhausted(&self) -> bool {
        let open: Vec<StateId> =
            (0..self.goals.chain().size() as StateId).filter(|&state| self.goals.chain().is_open(state)).collect();
        self.is_tree_whole() && self.is_cut_off_from(&self.goals.chain().can_reach(&open))
    }

    fn is_cut_off_from(&self, can_reach: &[bool]) -> bool {
        self.loose_ends().all(|(_, status, state)| *status == Status::Infeasible || !can_reach[state as usize])
    }

    pub fn has_unsolved_path(&self) -> bool {
        let is_unsolved = |status: &Status, destination| matches!((status, destination), (Status::GaveUp(_), Destination::To(state)) if self.goals.chain().is_open(state));
        self.tree.unvisited().any(|(_, node, destination)| is_unsolved(&node.status, destination))
    }

    pub fn verdicts(&self, known: &GoalSet, solvers: &mut Solvers, effort: &mut Effort) -> BTreeMap<u32, Verdict> {
        let map = &self.subject.code.map;
        let open: Vec<u32> = self.goals.uncovered(&self.goals.graph().methods, known).collect();
        // For each state, a candidate there that the solver gave up on, or else one that it refuted.
        let mut tried: BTreeMap<StateId, NodeId> = BTreeMap::new();
        for (id, node, destination) in self.tree.unvisited().filter(|_| !open.is_empty()) {
            match (destination, &node.status) {
                (Destination::To(state), Status::GaveUp(_)) => _ = tried.insert(state, id),
                (Destination::To(state), Status::Infeasible) => _ = tried.entry(state).or_insert(id),
                _ => {}
            }
        }
        open.into_iter()
            .map(|branch| (branch, self.verdict(&map.branches()[branch as usize].edges, &tried, solvers, effort)))
            .collect()
    }

    fn verdict(
        &self,
        edges: &[u32],
        tried: &BTreeMap<StateId, NodeId>,
        solvers: &mut Solvers,
        effort: &mut Effort,
    ) -> Verdict {
        if edges.iter().any(|edge| self.goals.has_taken(*edge)) {
            return Verdict::NotReached("it was taken, but an exception came before JaCoCo would count it".to_owned());
        }
        if edges.iter().any(|edge| self.result.stops.assumed_away.contains(edge)) {
            return Verdict::NotReached("every run that took it broke an assumption".to_owned());
        }
        let states: Vec<StateId> =
            edges.iter().filter_map(|edge| Some(self.goals.graph().edges.get(edge)?.state)).collect();
        if self.is_tree_whole() && !states.is_empty() {
            let can_reach = self.goals.chain().can_reach(&states);
            if self.is_cut_off_from(&can_reach) {
                return if self.is_cut_off_by_ranges(&can_reach, solvers, effort) {
                    Verdict::OutsideRanges
                } else {
                    Verdict::Infeasible
                };
            }
        }
        let attempt = states.iter().find_map(|state| tried.get(state)).copied();
        match attempt.map(|id| (id, self.tree.node(id).status.clone())) {
            Some((id, Status::GaveUp(nearest))) => self.gave_up(id, nearest.map(|packed| self.inputs.unpack(&packed))),
            Some((id, _)) if self.is_cut_off_by_ranges_at(&[id], solvers, effort) => Verdict::OutsideRanges,
            Some(_) => Verdict::NotReached(format!("the paths tried to it are unsatisfiable; {}", self.obstacle())),
            None => Verdict::NotReached(self.obstacle()),
        }
    }

    fn obstacle(&self) -> String {
        let worst = self
            .result
            .stops
            .by_reason
            .iter()
            .max_by_key(|(_, stopped)| (stopped.kind != StopKind::Limit, stopped.runs));
        match (worst, self.completeness.gap()) {
            (Some(((reason, _), stopped)), _)
                if stopped.kind != StopKind::Limit || stopped.runs * 4 > self.result.effort.runs =>
            {
                format!("the method {reason}")
            }
            _ if self.result.kept_runs.is_empty() && !self.result.stops.assumed_away.is_empty() => {
                "no run met the assumptions".to_owned()
            }
            _ if self.result.kept_runs.is_empty() => "no receiver or arguments could be built".to_owned(),
            _ if !self.subject.plan.is_exhaustive() => self.subject.plan.limitation().to_owned(),
            (_, Some(gap)) => format!("not every path was tried, since {gap}"),
            _ => "the budget ended before all paths were tried".to_owned(),
        }
    }

    fn is_cut_off_by_ranges(&self, can_reach: &[bool], solvers: &mut Solvers, effort: &mut Effort) -> bool {
        let refuted = self.loose_ends().filter(|&(_, _, state)| can_reach[state as usize]).map(|(id, ..)| id);
        self.is_cut_off_by_ranges_at(&refuted.take(MAX_UNRESTRICTED_TRIES).collect::<Vec<NodeId>>(), solvers, effort)
    }

    /// Whether one of these refuted paths has a solution once the user's restrictions are lifted.
    fn is_cut_off_by_ranges_at(&self, refuted: &[NodeId], solvers: &mut Solvers, effort: &mut Effort) -> bool {
        let whole = self
            .subject
            .space
            .is_restricted
            .then(|| InputSpace::new(&self.subject.plan, &Restrictions::default()).ok());
        let Some(whole) = whole.flatten() else { return false };
        let (preconditions, mut solver) = (self.subject.space.precondition_count(), solvers.for_verdicts());
        refuted.iter().any(|&id| {
            let Some((_, start)) = &self.tree.node(id).candidate else { return false };
            let start = self.inputs.unpack(start);
            let constraints = self.tree.condition(id).split_off(preconditions);
            let query = Query {
                arena: self.arena,
                domains: &whole.domains,
                constraints: &constraints,
                start: &start,
                effort: 1,
            };
            matches!(solvers.ask(&mut *solver, &query, None, effort), Answer::Model(_))
        })
    }

    fn gave_up(&self, id: NodeId, nearest: Option<Vec<u64>>) -> Verdict {
        let (arena, variables) = (self.arena, &self.subject.plan.variables);
        let last = *self.tree.condition(id).last().expect("a candidate has a constraint");
        let names: Vec<String> = variables.iter().map(|variable| variable.name.clone()).collect();
        let exprs = arena.subexpressions([last.left, last.right]);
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
