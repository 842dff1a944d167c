//! Names what kept a search from a branch, where nothing is proved.

use std::collections::BTreeMap;
use std::fmt;

use driver_gen::{Role, Scalar, literal, simple_name};
use jvm_interp::Type;
use jvm_interp::classfile::{Insn, Test};
use rustc_hash::FxHashSet;

use super::chain::StateId;
use super::completeness::Gap;
use super::strategy::Destination;
use super::tree::{NodeId, PathTree, Status};
use super::verdict::Evidence;
use super::{StopKind, code_of};
use crate::coverage::Edge;
use crate::expr::{Constraint, Node};

const MAX_CONDITION_LENGTH: usize = 160;
const MAX_NEAREST_VALUES: usize = 6;
/// A limit is named as the obstacle if one run in so many ran into it.
const RUNS_FOR_EACH_LIMIT: u64 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    // No run got to the branch's `if`.
    Unknown,
    /// With what the method does.
    Stopped(String),
    NoInputs,
    NotThrown,
    BrokenAssumptions,

    // Runs got to the `if`, and went the other way.
    /// The solver never saw a constraint there, with the gap that may be why.
    Concrete(Option<Gap>),
    /// The same with no gap, in runs that all start from what `main` does.
    SetByMain,
    /// It tests a reference, which was as this says.
    Reference(String),
    Untried,
    Refuted {
        paths: u32,
        gap: Option<Gap>,
        limitation: Option<&'static str>,
    },
    ShortArray {
        length: String,
        most: u32,
    },
    /// With the most calls that a test may make on an object.
    ShortSequence(u32),
    GaveUp {
        condition: String,
        nearest: Option<String>,
    },

    // Runs took the branch.
    TakenByUnfinishedRuns(Option<String>),
    TakenAgainstAssumptions,
    TakenButNotCounted,
}

/// How near a search came to a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Unknown,
    Elsewhere,
    AtCondition,
    AtSolver,
    Taken,
}

impl Obstacle {
    pub fn nearness(&self) -> Nearness {
        use Obstacle::*;
        match self {
            Unknown | NotThrown => Nearness::Unknown,
            Stopped(_) | NoInputs | BrokenAssumptions => Nearness::Elsewhere,
            Concrete(_)
            | SetByMain
            | Reference(_)
            | Untried
            | Refuted { .. }
            | ShortArray { .. }
            | ShortSequence(_) => Nearness::AtCondition,
            GaveUp { .. } => Nearness::AtSolver,
            TakenByUnfinishedRuns(_) | TakenAgainstAssumptions | TakenButNotCounted => Nearness::Taken,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::Unknown => write!(out, "no run got to its condition, and the obstacle isn't known"),
            Obstacle::Stopped(reason) => write!(out, "the method {reason}"),
            Obstacle::NoInputs => write!(out, "no receiver or arguments could be built"),
            Obstacle::NotThrown => write!(out, "no run threw the exception whose handler it is in"),
            Obstacle::BrokenAssumptions => write!(out, "no run met the assumptions"),
            Obstacle::Concrete(None) => {
                write!(out, "its condition didn't depend on the inputs' numbers, and what would change it isn't known")
            }
            Obstacle::Concrete(Some(gap)) => write!(out, "the solver saw no way to it, perhaps since {gap}"),
            Obstacle::SetByMain => write!(out, "in runs that start in main, its condition didn't depend on the inputs"),
            Obstacle::Reference(seen) => write!(out, "{seen}"),
            Obstacle::Untried => write!(out, "the budget ended before the solver had tried every path to it"),
            Obstacle::Refuted { paths, gap, limitation } => {
                match paths {
                    1 => write!(out, "the one path tried to it is unsatisfiable; ")?,
                    _ => write!(out, "the {paths} paths tried to it are unsatisfiable; ")?,
                }
                match (limitation, gap) {
                    (Some(limitation), _) => write!(out, "{limitation}"),
                    (_, Some(Gap::PartialInputs)) => write!(out, "whether other inputs have another isn't known"),
                    (_, Some(gap)) => write!(out, "there may be others, since {gap}"),
                    (_, None) => write!(out, "the search ended before it had ruled out others"),
                }
            }
            Obstacle::ShortArray { length, most } => {
                write!(
                    out,
                    "a path to it needs `{length}` above {most}, the most that polywalk builds; --max-length raises that"
                )
            }
            Obstacle::ShortSequence(most) => {
                write!(
                    out,
                    "runs were still coming nearer after {most} calls, the most that a test makes; --max-calls raises that"
                )
            }
            Obstacle::GaveUp { condition, nearest: None } => write!(out, "on a path that ends in {condition}"),
            Obstacle::GaveUp { condition, nearest: Some(inputs) } => {
                write!(out, "on a path that ends in {condition}; nearest miss: {inputs}")
            }
            Obstacle::TakenByUnfinishedRuns(None) => write!(out, "it was taken only by runs that could not finish"),
            Obstacle::TakenByUnfinishedRuns(Some(reason)) => write!(out, "it was taken, but then the method {reason}"),
            Obstacle::TakenAgainstAssumptions => write!(out, "every run that took it broke an assumption"),
            Obstacle::TakenButNotCounted => {
                write!(out, "it was taken, but an exception came before JaCoCo would count it")
            }
        }
    }
}

/// What became of the candidates that end at one state.
#[derive(Clone, Copy, Default)]
pub struct Attempts {
    pub unsolved: Option<NodeId>,
    pub first_refuted: Option<NodeId>,
    refuted: u32,
    untried: u32,
}

impl Attempts {
    pub fn by_state(tree: &PathTree) -> BTreeMap<StateId, Attempts> {
        let mut all: BTreeMap<StateId, Attempts> = BTreeMap::new();
        for (id, node, destination) in tree.unvisited() {
            let Destination::To(state) = destination else { continue };
            let attempts = all.entry(state).or_default();
            match node.status {
                Status::GaveUp(_) => attempts.unsolved = Some(id),
                Status::Infeasible => {
                    attempts.first_refuted.get_or_insert(id);
                    attempts.refuted += 1;
                }
                _ => attempts.untried += 1,
            }
        }
        all
    }

    pub fn merged(self, other: Attempts) -> Attempts {
        Attempts {
            unsolved: self.unsolved.or(other.unsolved),
            first_refuted: self.first_refuted.or(other.first_refuted),
            refuted: self.refuted + other.refuted,
            untried: self.untried + other.untried,
        }
    }
}

impl Evidence<'_> {
    /// Why a branch isn't covered although a run took one of its edges.
    pub(super) fn obstacle_after_taking(&self, edges: &[u32]) -> Option<Obstacle> {
        let stops = &self.result.stops;
        if edges.iter().any(|&edge| self.goals.was_taken_by_a_test(edge)) {
            Some(Obstacle::TakenButNotCounted)
        } else if edges.iter().any(|edge| stops.assumed_away.contains(edge)) {
            Some(Obstacle::TakenAgainstAssumptions)
        } else {
            let edge = edges.iter().find(|&&edge| self.goals.was_taken(edge))?;
            Some(Obstacle::TakenByUnfinishedRuns(stops.reason_after(*edge).map(str::to_owned)))
        }
    }

    /// For a branch that no run has taken. `gap` is why the tree may lack paths to it.
    pub(super) fn obstacle(&self, edges: &[u32], tried: Attempts, gap: Option<Gap>, can_reach: &[bool]) -> Obstacle {
        if let Some(unsolved) = tried.unsolved {
            return self.gave_up(unsolved);
        }
        if tried.refuted > 0 && tried.untried == 0 {
            return Obstacle::Refuted { paths: tried.refuted, gap, limitation: self.subject.plan.limitation() };
        }
        if tried.untried > 0 {
            return Obstacle::Untried;
        }
        match edges.iter().find(|&&edge| self.goals.was_condition_reached(edge)) {
            Some(&edge) => match self.reference_seen(self.subject.code.map.edges()[edge as usize]) {
                Some(seen) => Obstacle::Reference(seen),
                None => match self.completeness.gap_from_runs(can_reach).filter(|gap| gap.hides_constraints()) {
                    None if self.subject.plan.follows_main() => Obstacle::SetByMain,
                    _ if self.is_out_of_calls => Obstacle::ShortSequence(self.subject.plan.limits().calls),
                    gap => Obstacle::Concrete(gap),
                },
            },
            None => self.obstacle_on_the_way(edges),
        }
    }

    /// What every run had at an `if` on references, given the edge that none took.
    fn reference_seen(&self, edge: Edge) -> Option<String> {
        let instructions = &code_of(&self.subject.code.map, edge.method).instructions;
        let Insn::If(test, target) = instructions[edge.from as usize] else { return None };
        let (held, before) = (edge.to != target, edge.from.checked_sub(1).map(|before| &instructions[before as usize]));
        let often = |is_always: bool| if is_always { "always" } else { "never" };
        let seen = match (test, before) {
            (Test::Null | Test::NotNull, _) => {
                format!("the reference was {} null", often(held == (test == Test::Null)))
            }
            (Test::Same | Test::NotSame, _) => {
                format!("the two references were {} the same", often(held == (test == Test::Same)))
            }
            (Test::Zero(relation), Some(Insn::InstanceOf(Type::Class(class)))) => {
                format!(
                    "the object was {} of type {}",
                    often(held == (relation == jvm_interp::Relation::Ne)),
                    simple_name(class)
                )
            }
            _ => return None,
        };
        Some(format!("with the inputs that polywalk built, {seen}"))
    }

    fn obstacle_on_the_way(&self, edges: &[u32]) -> Obstacle {
        let (stops, effort) = (&self.result.stops, &self.result.effort);
        let worst = stops.by_reason.iter().max_by_key(|(_, stopped)| (stopped.kind != StopKind::Limit, stopped.runs));
        match worst {
            Some(((reason, _), stopped))
                if stopped.kind != StopKind::Limit || stopped.runs * RUNS_FOR_EACH_LIMIT > effort.runs =>
            {
                Obstacle::Stopped(reason.clone())
            }
            _ if self.result.kept_runs.is_empty() && !stops.assumed_away.is_empty() => Obstacle::BrokenAssumptions,
            _ if effort.calls == 0 => Obstacle::NoInputs,
            _ if edges.iter().all(|&edge| self.is_in_handler(edge)) => Obstacle::NotThrown,
            _ => Obstacle::Unknown,
        }
    }

    /// Whether only an exception leads from the start of the edge's method to the edge.
    fn is_in_handler(&self, edge: u32) -> bool {
        let (graph, states) = (self.goals.graph(), self.goals.chain().states());
        let Some(edge) = graph.edges.get(&edge).filter(|_| graph.has_handlers) else { return false };
        let (mut pending, mut seen) = (vec![states[edge.from as usize].routine], FxHashSet::default());
        while let Some(state) = pending.pop() {
            pending.extend(states[state as usize].successors.iter().filter(|&&next| seen.insert(next)));
        }
        !seen.contains(&edge.from)
    }

    fn gave_up(&self, id: NodeId) -> Obstacle {
        let (node, variables) = (self.tree.node(id), &self.subject.plan.variables);
        let (_, last) = node.link.expect("a candidate has a constraint");
        let names: Vec<String> = variables.iter().map(|variable| variable.name.clone()).collect();
        let nearest = if let Status::GaveUp(nearest) = &node.status { nearest.as_ref() } else { None };
        let nearest = nearest.map(|packed| {
            let values = self.inputs.unpack(packed);
            let assignment =
                |index: usize| format!("{} = {}", names[index], literal(Scalar(variables[index].prim, values[index])));
            self.variables_in(&last)
                .into_iter()
                .take(MAX_NEAREST_VALUES)
                .map(assignment)
                .collect::<Vec<String>>()
                .join(", ")
        });
        Obstacle::GaveUp { condition: self.arena.show(&last, &names, MAX_CONDITION_LENGTH), nearest }
    }

    /// The first variable in the constraint that is the length of an array, a collection or a string.
    pub(super) fn length_in(&self, constraint: &Constraint) -> Option<usize> {
        let is_length = |&variable: &usize| matches!(self.subject.plan.variables[variable].role, Role::Length(_));
        // A comparison of floating-point numbers can be large, and is seldom about a length.
        (!constraint.comparison.num.is_floating()).then(|| self.variables_in(constraint).into_iter().find(is_length))?
    }

    /// In ascending order.
    pub(super) fn variables_in(&self, constraint: &Constraint) -> Vec<usize> {
        let exprs = self.arena.subexpressions([constraint.left, constraint.right]);
        let variable =
            |&expr| if let Node::Var(index, _) = self.arena.node(expr) { Some(*index as usize) } else { None };
        let mut variables: Vec<usize> = exprs.iter().filter_map(variable).collect();
        variables.sort_unstable();
        variables
    }
}
