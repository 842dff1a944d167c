//! A record of what the loop does, for `explain` and the HTML report. Keeping it changes nothing in the search.

use std::sync::Arc;

use driver_gen::{Scalar, Script, Value};
use rustc_hash::FxHashMap;

use super::strategy::{AIM_REWARD, Choice, EveryPath, Lead, Strategy};
use super::tree::{NodeId, Status};
use super::{Merit, Merits, Search, Subject, describe_stop};
use crate::expr::{Arena, Constraint};
use crate::runner::{End, Location};
use crate::solve::{self, Answer, Functions, Query, Solver};
use crate::trace::{Aim, Event, Spot, equals};

/// Of one solve. A hard one takes thousands of steps, and its last is kept too.
const MAX_SOLVER_EVENTS: usize = 400;

/// What someone who watches a search wants of it.
#[derive(Clone, Debug, Default)]
pub struct Inquiry {
    pub task: Task,
    /// How many steps that gain nothing are recorded.
    pub idle_steps: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Task {
    #[default]
    Cover,
    /// One run, with these values for these variables.
    Run(Vec<(u32, u64)>),
    /// Every path of up to this many decisions, whatever it covers.
    AllPaths(usize),
}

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
    merits: Merits,
    keepers: usize,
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
    pub deeds: Vec<Deed>,
}

/// What the chain expects of a step, in open branches, and its estimated work.
#[derive(Clone, Copy)]
pub struct Prospect {
    pub reward: f64,
    pub cost: f64,
}

pub enum Reason {
    First,
    Random(Prospect),
    Solve { purpose: Purpose, effort: u32, prospect: Prospect, random: Prospect },
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// An open branch, by its edge.
    Branch(u32),
    /// A new path over covered branches.
    Detour,
    Aim(Spot, Aim),
}

pub enum Deed {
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
    pub gained: Vec<Merit>,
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
        self.deeds.iter().any(|deed| matches!(deed, Deed::Run(run) if !run.gained.is_empty()))
    }
}

impl Task {
    /// The value that the user gave a variable.
    pub(super) fn given(&self, variable: usize) -> Option<u64> {
        let Task::Run(values) = self else { return None };
        values.iter().find(|given| given.0 as usize == variable).map(|given| given.1)
    }

    /// The strategy that takes the place of the user's.
    pub(super) fn strategy(&self) -> Option<Box<dyn Strategy>> {
        (*self != Task::Cover).then(|| Box::<EveryPath>::default() as Box<dyn Strategy>)
    }
}

impl Journal {
    pub(super) fn new(inquiry: &Inquiry) -> Box<Journal> {
        let mut journal = Box::new(Journal { idle_steps_left: inquiry.idle_steps, ..Journal::default() });
        journal.begin(Reason::First);
        journal
    }

    fn begin(&mut self, reason: Reason) {
        self.end_step();
        self.current = Some(Step { number: 0, skipped: Skipped::default(), reason, deeds: Vec::new() });
    }

    /// Asks the solver, and records what it does.
    pub(super) fn watch(&mut self, solver: &mut dyn Solver, query: &Query, functions: &mut dyn Functions) -> Answer {
        let solve = Solve::of(solver, query, functions);
        let answer = solve.answer.clone();
        self.add(Deed::Solve(solve));
        answer
    }

    fn add(&mut self, deed: Deed) {
        if let Some(step) = &mut self.current {
            step.deeds.push(deed);
        }
    }

    fn end_step(&mut self) {
        let Some(step) = self.current.take() else { return };
        let is_solve = matches!(step.reason, Reason::Solve { .. });
        // A run has taken that candidate since it was offered, so nothing was done.
        if is_solve && step.deeds.is_empty() {
            return;
        }
        self.step_count += 1;
        if step.has_gain() || (!step.deeds.is_empty() && self.idle_steps_left > 0) {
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

impl Subject {
    /// Makes a primitive parameter a constant.
    pub fn hold(&mut self, parameter: usize, value: Scalar) {
        // A precondition may still speak of its variable.
        if let Some(variable) = self.plan.parameter_variable(parameter).filter(|_| !value.number().is_nan()) {
            self.space.domains[variable as usize].range = Some((value.1, value.1));
        }
        Arc::make_mut(&mut self.plan).hold(parameter, value);
    }

    pub(super) fn task(&self) -> &Task {
        self.inquiry.as_ref().map_or(&Task::Cover, |inquiry| &inquiry.task)
    }
}

impl Search {
    pub(super) fn note_choice(&mut self, choice: Option<&Choice>) {
        let Some(choice) = choice.filter(|_| self.journal.is_some()) else { return };
        let random = Prospect { reward: self.chain.reward(0), cost: self.test_cost() };
        let reason = match *choice {
            Choice::RandomTest => Reason::Random(random),
            Choice::Solve(candidate) => {
                let (purpose, reward) = self.purpose_of(candidate.lead);
                let prospect = Prospect { reward, cost: candidate.cost };
                Reason::Solve { purpose, effort: candidate.effort, prospect, random }
            }
        };
        self.journal.as_mut().expect("it was just seen").begin(reason);
    }

    fn purpose_of(&self, lead: Lead) -> (Purpose, f64) {
        match lead {
            Lead::To(state) if self.chain.is_open(state) => {
                let edge = self.flow.edges.iter().find(|(_, states)| states.state == state);
                (edge.map_or(Purpose::Detour, |(&edge, _)| Purpose::Branch(edge)), self.chain.reward(state).max(1.0))
            }
            Lead::To(state) | Lead::After(state) => (Purpose::Detour, self.chain.prospect(state)),
            Lead::Aim(index) => {
                let (&(spot, aim), _) = self.aims.get_index(index as usize).expect("a lead names a known aim");
                (Purpose::Aim(spot, aim), AIM_REWARD)
            }
        }
    }

    /// Records the last run, whose path ends at `leaf` if it was traced.
    pub(super) fn note_run(&mut self, values: &Arc<[u64]>, script: &Script, end: &End, leaf: Option<NodeId>) {
        let Some(mut journal) = self.journal.take() else { return };
        let is_random = matches!(journal.current, Some(Step { reason: Reason::Random(_), .. }));
        let keepers = &self.found.keepers[std::mem::replace(&mut journal.keepers, self.found.keepers.len())..];
        let merits = keepers.iter().flat_map(|keeper| &keeper.merits);
        let gained: Vec<Merit> = merits.filter(|&merit| journal.merits.insert(merit.clone())).cloned().collect();
        let new_leaf = leaf.filter(|leaf| !journal.endings.contains_key(leaf));
        if !is_random || !gained.is_empty() || new_leaf.is_some() {
            let ending = self.ending(script, end);
            if let Some(leaf) = new_leaf {
                journal.endings.insert(leaf, (values.clone(), ending.clone()));
                self.note_places(&mut journal);
            }
            let is_by_solving = matches!(journal.current, Some(Step { reason: Reason::Solve { .. }, .. }));
            journal.gains.extend(gained.iter().filter_map(|merit| match *merit {
                Merit::Branch(branch) => Some(Gain { branch, work: self.found.effort.work, is_by_solving }),
                _ => None,
            }));
            let is_edge =
                |&mark: &u32| self.world.map.edges().get(mark as usize).is_some_and(|edge| edge.branch.is_some());
            let edges = self.runner.marks().iter().copied().filter(is_edge).collect();
            let condition = leaf.map(|leaf| self.tree.condition(leaf));
            journal.add(Deed::Run(Run { values: values.clone(), edges, condition, ending, gained }));
        }
        self.journal = Some(journal);
    }

    fn ending(&mut self, script: &Script, end: &End) -> Ending {
        match end {
            End::NotMade(thrown) => Ending::NotMade(thrown.class.clone()),
            End::Stopped(stop) => Ending::Stopped(describe_stop(stop).1),
            _ => Ending::Gave(self.runner.values(script).into_iter().next().unwrap_or(Value::Unknown)),
        }
    }

    fn note_places(&mut self, journal: &mut Journal) {
        for event in self.runner.trace().record.events.clone() {
            let arena = &mut self.runner.trace_mut().arena;
            let (site, constraints) = match event {
                Event::Fork { site, taken, .. } | Event::Pin { site, is_key: taken, .. } => (site, vec![taken]),
                // Adding the path has put these in the arena already.
                Event::Switch { site, is_key, cases, .. } => {
                    (site, cases.iter().map(|case| equals(arena, is_key.left, case.0)).collect())
                }
                Event::Missed { .. } => continue,
            };
            for constraint in constraints.into_iter().flat_map(|constraint| [constraint, constraint.negated()]) {
                journal.places.entry(constraint).or_insert_with(|| self.runner.location(site).0);
            }
        }
    }

    /// Ends the journal, which takes the arena with it.
    pub(super) fn close_journal(&mut self, mut journal: Box<Journal>) -> Box<Journal> {
        journal.end_step();
        let is_shown = self.nodes_on_paths();
        let mut positions = FxHashMap::default();
        for id in (0..self.tree.size() as NodeId).filter(|&id| is_shown[id as usize]) {
            let node = self.tree.node(id);
            let fate = match (journal.endings.remove(&id), &node.status) {
                (Some((values, ending)), _) => Fate::Feasible(values, ending),
                (_, Status::Visited | Status::Passing) => Fate::Prefix,
                (_, Status::Infeasible) => Fate::Infeasible,
                (_, Status::GaveUp(_)) => Fate::GaveUp,
                (_, Status::Open) => Fate::Untried,
            };
            let link = node.link.map(|(parent, constraint)| (positions[&parent], constraint));
            positions.insert(id, journal.paths.len());
            journal.paths.push(Path { link, fate });
        }
        journal.gap = self.gap_in_tree;
        (journal.arena, journal.work) = (std::mem::take(&mut self.runner.trace_mut().arena), self.found.effort.work);
        journal
    }

    /// The tree also has nodes for boundaries and numeric faults, which are no ways through the code.
    fn nodes_on_paths(&self) -> Vec<bool> {
        let is_path = |lead| !matches!(self.purpose_of_aim(lead), Some(aim) if aim != Aim::FailedCheck);
        let mut is_shown = vec![false; self.tree.size()];
        for id in (0..self.tree.size()).rev() {
            let node = self.tree.node(id as NodeId);
            is_shown[id] |= node.status == Status::Visited || node.candidate.as_ref().is_some_and(|way| is_path(way.0));
            if let Some((parent, _)) = node.link {
                is_shown[parent as usize] |= is_shown[id];
            }
        }
        is_shown
    }

    fn purpose_of_aim(&self, lead: Lead) -> Option<Aim> {
        let Lead::Aim(index) = lead else { return None };
        self.aims.get_index(index as usize).map(|(&(_, aim), _)| aim)
    }
}
