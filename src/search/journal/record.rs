//! The entries that the loop makes in its journal.

use std::sync::Arc;

use driver_gen::{Script, Value};
use rustc_hash::FxHashMap;

use super::{Action, Ending, Estimate, Fate, Gain, Journal, Path, Purpose, Reason, Run, Step};
use crate::runner::Outcome;
use crate::search::strategy::{Choice, Destination, VALUE_GOAL_REWARD};
use crate::search::tree::{NodeId, Status};
use crate::search::{Goal, Search, describe_stop};
use crate::trace::{Event, ValueGoal, equals};

impl Search {
    pub(in crate::search) fn note_choice(&mut self, choice: Option<&Choice>) {
        let Some(choice) = choice.filter(|_| self.journal.is_some()) else { return };
        let random = Estimate { reward: self.chain.reward(0), cost: self.test_cost() };
        let reason = match *choice {
            Choice::RandomTest => Reason::Random(random),
            Choice::Solve(candidate) => {
                let (purpose, reward) = self.purpose_of(candidate.destination);
                let prospect = Estimate { reward, cost: candidate.cost };
                Reason::Solve { purpose, effort: candidate.effort, prospect, random }
            }
        };
        self.journal.as_mut().expect("it was just seen").begin(reason);
    }

    fn purpose_of(&self, destination: Destination) -> (Purpose, f64) {
        match destination {
            Destination::To(state) if self.chain.is_open(state) => {
                let edge = self.flow.edges.iter().find(|(_, states)| states.state == state);
                (edge.map_or(Purpose::Detour, |(&edge, _)| Purpose::Branch(edge)), self.chain.reward(state).max(1.0))
            }
            Destination::To(state) | Destination::After(state) => (Purpose::Detour, self.chain.prospect(state)),
            Destination::ValueGoal(index) => {
                let (&(spot, value_goal), _) =
                    self.value_goals.get_index(index as usize).expect("a lead names a known aim");
                (Purpose::ValueGoal(spot, value_goal), VALUE_GOAL_REWARD)
            }
        }
    }

    /// Records the last run, whose path ends at `leaf` if it was traced.
    pub(in crate::search) fn note_run(
        &mut self,
        values: &Arc<[u64]>,
        script: &Script,
        end: &Outcome,
        leaf: Option<NodeId>,
    ) {
        let Some(mut journal) = self.journal.take() else { return };
        let is_random = matches!(journal.current, Some(Step { reason: Reason::Random(_), .. }));
        let kept_runs = &self.found.kept_runs[std::mem::replace(&mut journal.kept_runs, self.found.kept_runs.len())..];
        let goals = kept_runs.iter().flat_map(|kept_run| &kept_run.goals);
        let gained: Vec<Goal> = goals.filter(|&goal| journal.goals.insert(goal.clone())).cloned().collect();
        let new_leaf = leaf.filter(|leaf| !journal.endings.contains_key(leaf));
        if !is_random || !gained.is_empty() || new_leaf.is_some() {
            let ending = self.ending(script, end);
            if let Some(leaf) = new_leaf {
                journal.endings.insert(leaf, (values.clone(), ending.clone()));
                self.note_places(&mut journal);
            }
            let is_by_solving = matches!(journal.current, Some(Step { reason: Reason::Solve { .. }, .. }));
            journal.gains.extend(gained.iter().filter_map(|goal| match *goal {
                Goal::Branch(branch) => Some(Gain { branch, work: self.found.effort.work, is_by_solving }),
                _ => None,
            }));
            let is_edge =
                |&mark: &u32| self.context.map.edges().get(mark as usize).is_some_and(|edge| edge.branch.is_some());
            let edges = self.runner.marks().iter().copied().filter(is_edge).collect();
            let condition = leaf.map(|leaf| self.tree.condition(leaf));
            journal.add(Action::Run(Run { values: values.clone(), edges, condition, ending, gained }));
        }
        self.journal = Some(journal);
    }

    fn ending(&mut self, script: &Script, end: &Outcome) -> Ending {
        match end {
            Outcome::NotMade(thrown) => Ending::NotMade(thrown.class.clone()),
            Outcome::Stopped(stop) => Ending::Stopped(describe_stop(stop).1),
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
    pub(in crate::search) fn close_journal(&mut self, mut journal: Box<Journal>) -> Box<Journal> {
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
        let is_path = |destination| !matches!(self.purpose_of_aim(destination), Some(value_goal) if value_goal != ValueGoal::FailedCheck);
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

    fn purpose_of_aim(&self, destination: Destination) -> Option<ValueGoal> {
        let Destination::ValueGoal(index) = destination else { return None };
        self.value_goals.get_index(index as usize).map(|(&(_, value_goal), _)| value_goal)
    }
}
