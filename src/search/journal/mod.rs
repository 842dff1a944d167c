//! A record of what the loop does, for `explain` and the HTML report. Keeping it changes nothing in the search.

mod record;

use std::sync::Arc;

use driver_gen::Value;
use rustc_hash::FxHashMap;

use super::tree::NodeId;
use super::{Goal, GoalSet, JournalOptions};
use crate::expr::{Arena, Constraint};
use crate::runner::Location;
use crate::solve::{self, Answer, Functions, Query, Solver};
use crate::trace::{ProgramPoint, ValueGoal};

/// Of one solve. A hard one takes thousands of steps, and its last is kept too.
const MAX_SOLVER_EVENTS: usize = 400;

#[derive(Default)]
pub struct Journal {
    pub steps: Vec<Step>,
    /// Each time that a branch was first covered.
    pub gains: Vec<Gain>,
    /// The path tree, parents first.
    pub paths: Vec<Path>,
    /// Where each constraint was first decided.
    pub places: FxHashMap<Constraint, Location>,
    pub arena: Arena,
    /// The steps after the last that is recorded.
    pub skipped: Skipped,
    pub work: u64,
    /// Why the tree may lack paths.
    pub gap: Option<&'static str>,
    idle_steps_left: usize,
    step_count: u64,
    current: Option<Step>,
    goals: GoalSet,
    kept_runs: usize,
    endings: FxHashMap<NodeId, (Arc<[u64]>, Ending)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Skipped {
    pub random_tests: u64,
    pub solves: u64,
}

pub struct Step {
    pub number: u64,
    /// The steps since the last that is recorded.
    pub skipped: Skipped,
    pub reason: Reason,
    pub actions: Vec<Action>,
}

/// What the chain expects of a step, in open branches, and its estimated work.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub reward: f64,
    pub cost: f64,
}

pub enum Reason {
    First,
    Random(Estimate),
    Solve { purpose: Purpose, effort: u32, prospect: Estimate, random: Estimate },
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// An open branch, by its edge.
    Branch(u32),
    /// A new path over covered branches.
    Detour,
    ValueGoal(ProgramPoint, ValueGoal),
}

pub enum Action {
    Solve(Solve),
    Run(Run),
}

pub struct Solve {
    pub constraints: Vec<Constraint>,
    pub start: Vec<u64>,
    pub events: Vec<solve::Event>,
    /// How many were dropped before the last.
    pub dropped_events: usize,
    pub answer: Answer,
}

pub struct Run {
    pub values: Arc<[u64]>,
    /// The edges that it took, each at its first time.
    pub edges: Vec<u32>,
    /// `None` if it wasn't traced.
    pub condition: Option<Vec<Constraint>>,
    pub ending: Ending,
    pub gained: Vec<Goal>,
}

#[derive(Clone)]
pub enum Ending {
    Gave(Value),
    /// Building the receiver or an argument threw this class.
    NotMade(String),
    Stopped(String),
}

#[derive(Clone, Copy)]
pub struct Gain {
    pub branch: u32,
    pub work: u64,
    pub is_by_solving: bool,
}

/// A node of the path tree.
pub struct Path {
    /// The parent's position, and the constraint that leads here from it. A root has none.
    pub link: Option<(usize, Constraint)>,
    pub fate: Fate,
}

pub enum Fate {
    /// Longer paths begin so.
    Prefix,
    Feasible(Arc<[u64]>, Ending),
    Infeasible,
    GaveUp,
    Untried,
}

impl Solve {
    fn of(solver: &mut dyn Solver, query: &Query, functions: &mut dyn Functions) -> Solve {
        let (mut events, mut dropped_events) = (Vec::new(), 0);
        let answer = solver.explain(query, functions, &mut |event| {
            let is_move = |event: &solve::Event| matches!(event, solve::Event::Step { .. } | solve::Event::Tabu { .. });
            if events.len() >= MAX_SOLVER_EVENTS && is_move(&event) && events.last().is_some_and(is_move) {
                dropped_events += 1;
                events.pop();
            }
            events.push(event);
        });
        Solve { constraints: query.constraints.to_vec(), start: query.start.to_vec(), events, dropped_events, answer }
    }
}

impl Step {
    pub fn has_gain(&self) -> bool {
        self.actions.iter().any(|action| matches!(action, Action::Run(run) if !run.gained.is_empty()))
    }
}

impl Journal {
    pub(super) fn new(journal: &JournalOptions) -> Box<Journal> {
        let mut journal = Box::new(Journal { idle_steps_left: journal.idle_steps, ..Journal::default() });
        journal.begin(Reason::First);
        journal
    }

    fn begin(&mut self, reason: Reason) {
        self.end_step();
        self.current = Some(Step { number: 0, skipped: Skipped::default(), reason, actions: Vec::new() });
    }

    /// Asks the solver, and records what it does.
    pub(super) fn watch(&mut self, solver: &mut dyn Solver, query: &Query, functions: &mut dyn Functions) -> Answer {
        let solve = Solve::of(solver, query, functions);
        let answer = solve.answer.clone();
        self.add(Action::Solve(solve));
        answer
    }

    fn add(&mut self, action: Action) {
        if let Some(step) = &mut self.current {
            step.actions.push(action);
        }
    }

    fn end_step(&mut self) {
        let Some(step) = self.current.take() else { return };
        let is_solve = matches!(step.reason, Reason::Solve { .. });
        // A run has taken that candidate since it was offered, so nothing was done.
        if is_solve && step.actions.is_empty() {
            return;
        }
        self.step_count += 1;
        if step.has_gain() || (!step.actions.is_empty() && self.idle_steps_left > 0) {
            self.idle_steps_left -= usize::from(!step.has_gain());
            self.steps.push(Step { number: self.step_count, skipped: std::mem::take(&mut self.skipped), ..step });
        } else {
            *(if is_solve { &mut self.skipped.solves } else { &mut self.skipped.random_tests }) += 1;
        }
    }

    /// The constraints from the root to a node of `paths`.
    pub fn condition(&self, path: usize) -> Vec<Constraint> {
        let links = std::iter::successors(self.paths[path].link, |&(parent, _)| self.paths[parent].link);
        links.map(|link| link.1).collect::<Vec<Constraint>>().into_iter().rev().collect()
    }

    /// For each node of `paths`, its children.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.paths.len()];
        for (child, path) in self.paths.iter().enumerate() {
            if let Some((parent, _)) = path.link {
                children[parent].push(child);
            }
        }
        children
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.paths.len()).filter(|&path| self.paths[path].link.is_none())
    }
}
