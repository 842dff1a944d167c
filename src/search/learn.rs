//! Runs an input, and learns from the run: its goals, its promise, and why it could not finish.

use jvm_interp::{Limit, Stop, Type};

use super::found::describe_stop;
use super::goal::{goals, is_state_of_the_jvm, outcomes};
use super::input::Input;
use super::strategy::Progress;
use super::{Goal, KeptRun, Search, Stopped};
use crate::runner::{MAX_STEPS, MathMode, Outcome, Symbolic};
use crate::trace::{ProgramPoint, ValueGoal};

/// Enough to tell a long run from an endless one.
const STEPS_FOR_A_SECOND_LOOK: u64 = 3_000_000;
const MAX_SECOND_LOOKS: usize = 2;
const MAX_ELITE: usize = 64;
/// Past these, runs are no longer traced. They keep a method's memory under about 100 MB.
const MAX_EXPRESSIONS: usize = 600_000;
const MAX_TREE_NODES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Random,
    Solved,
}

impl Search {
    fn run(&mut self, input: &Input, symbolic: Symbolic, math: MathMode) -> Outcome {
        let end = self.runner.run(&input.script, symbolic, math);
        let steps = self.runner.vm.steps();
        let tracing = if symbolic == Symbolic::Nothing {
            0
        } else {
            30 * self.runner.trace().record.events.len() as u64 + steps.min(50_000)
        };
        self.found.effort.work +=
            80 + 8 * input.used.len() as u64 + input.values.len() as u64 / 16 + steps / 2 + tracing;
        end
    }

    pub(super) fn try_input(&mut self, input: &Input, origin: Origin, mut symbolic: Symbolic, math: MathMode) {
        let can_trace = self.runner.trace().arena.len() < MAX_EXPRESSIONS && self.tree.size() < MAX_TREE_NODES;
        if !can_trace {
            self.gap_in_tree = Some("it has too many paths");
            symbolic = Symbolic::Nothing;
        }
        self.found.effort.runs += 1;
        let mut end = self.run(input, symbolic, math);
        self.sampler.note_run(matches!(end, Outcome::Stopped(Stop::Limit(_) | Stop::Hang(_))));
        let needs_more_steps = self.deserves_second_look(&end);
        let progress = self.progress(input, &end);
        let is_approximate = math == MathMode::Libm && self.runner.vm.used_inexact_math();
        if needs_more_steps
            || (progress == Progress::Progressing && (is_approximate || (can_trace && symbolic == Symbolic::Nothing)))
        {
            symbolic = if can_trace { Symbolic::Inputs } else { Symbolic::Nothing };
            self.limit_steps(if needs_more_steps { self.steps_for_a_second_look() } else { 0 });
            let is_new = self.is_new(input, &end);
            end = self.run(input, symbolic, if is_new { MathMode::Platform } else { math });
            // If even the first run to finish is this long, others will be too.
            if needs_more_steps && self.found.kept_runs.is_empty() && !matches!(end, Outcome::Stopped(_)) {
                self.pace.usual_steps = self.runner.vm.steps();
            }
            self.limit_steps(0);
        }
        let goals_before = self.goals.len();
        self.learn(input, &end, origin);
        let leaf = (symbolic != Symbolic::Nothing).then(|| {
            self.begin_run((self.goals.len() - goals_before) as u32);
            self.add_path(self.structure(input), &input.values, progress)
        });
        self.note_run(&input.values, &input.script, &end, leaf);
        if progress == Progress::Progressing {
            self.elite.drain(..(self.elite.len() + 1).saturating_sub(MAX_ELITE));
            self.elite.push((input.values.clone(), input.used.clone()));
        }
    }

    pub(super) fn limit_steps(&mut self, at_least: u64) {
        self.runner.limit_steps(self.budget.steps_per_run.max(2 * self.pace.usual_steps).max(at_least).min(MAX_STEPS));
    }

    /// The first runs that exhaust their steps get more, to finish or to show that they never would. An input that
    /// is slow to build gets them only if it is the ordinary one, or no other could be built.
    fn deserves_second_look(&mut self, end: &Outcome) -> bool {
        let is_cut_short = matches!(end, Outcome::Stopped(Stop::Limit(Limit::Steps)))
            && self.pace.second_looks < MAX_SECOND_LOOKS
            && (self.runner.trace().record.has_begun_call()
                || (self.found.effort.calls == 0 && !(2..=16).contains(&self.found.effort.runs)));
        self.pace.second_looks += usize::from(is_cut_short);
        is_cut_short
    }

    /// If the ordinary input makes a long call, no test may be possible without all the steps that a test can have.
    fn steps_for_a_second_look(&self) -> u64 {
        let is_ordinary_call = self.found.effort.runs == 1 && self.runner.trace().record.has_begun_call();
        if is_ordinary_call { MAX_STEPS } else { STEPS_FOR_A_SECOND_LOOK }
    }

    /// Whether the last run may have a new goal. Most have none, so this is quick.
    fn is_new(&self, input: &Input, end: &Outcome) -> bool {
        let Some(outcomes) = outcomes(&self.runner, &input.script, end) else { return false };
        let record = &self.runner.trace().record;
        let origin = if let Outcome::Returned(Some(result)) = end { record.origin_of(*result) } else { None };
        let is_unmet = |(spot, value_goal): (ProgramPoint, ValueGoal)| {
            self.subject.code.contains(spot.method) && !self.goals.contains(&Goal::of_value_goal(spot, value_goal))
        };
        self.runner.marks().iter().any(|mark| !self.seen_marks.contains(mark))
            || outcomes.iter().any(|goal| !self.goals.contains(goal))
            || record.met.iter().map(|met| met.0).chain(origin).any(is_unmet)
    }

    fn progress(&mut self, input: &Input, end: &Outcome) -> Progress {
        let mut progress = if self.is_new(input, end) { Progress::Progressing } else { Progress::Plain };
        if matches!(end, Outcome::NotMade(_)) && self.found.kept_runs.is_empty() {
            // Getting further into a constructor that checks its arguments is progress too.
            if self.runner.all_marks().fold(false, |is_new, mark| self.marks_before_call.insert(mark) | is_new) {
                progress = Progress::Progressing;
            }
        }
        for (spot, &gap) in &self.runner.trace().record.gaps {
            if let Some(least) = self.frontier.get_mut(spot) {
                let is_nearer = gap < *least * 0.9 || (*least < 1e4 && gap + 1.0 <= *least);
                *least = if is_nearer { gap } else { *least };
                progress = progress.max(if is_nearer { Progress::Progressing } else { Progress::AtFrontier });
            }
        }
        progress
    }

    fn learn(&mut self, input: &Input, end: &Outcome, origin: Origin) {
        for mark in self.runner.marks() {
            if let Some(edge) = self.flow.edges.get(mark) {
                self.chain.count(edge.from, edge.state);
            }
        }
        self.note_build(input, self.runner.trace().record.has_begun_call());
        self.note_stop(input, end);
        let goals = self.is_new(input, end).then(|| goals(&self.subject.code, &self.runner, &input.script, end));
        let Some(goals) = goals.flatten() else { return };
        self.seen_marks.extend(self.runner.marks());
        let new: Vec<Goal> = goals.difference(&self.goals).cloned().collect();
        if new.is_empty() {
            return;
        }
        self.goals.extend(new.iter().cloned());
        for goal in &new {
            self.close_aim(goal);
            if let Goal::Branch(branch) = *goal {
                self.close_branch(branch, origin);
            }
        }
        self.pace.tests_at_gain = self.pace.tests;
        let (work, runs, is_solved) = (self.found.effort.work, self.found.effort.runs, origin == Origin::Solved);
        self.found.kept_runs.push(KeptRun { values: input.values.clone(), goals, work, runs, is_solved });
    }

    fn close_branch(&mut self, branch: u32, origin: Origin) {
        let map = &self.context.map;
        for id in &map.branches()[branch as usize].edges {
            let Some(states) = self.flow.edges.get(id).filter(|states| self.chain.is_open(states.state)) else {
                continue;
            };
            self.chain.set_open(states.state, false);
            (self.pace.has_gained, self.pace.refresh_at) = (true, 0);
            let edge = map.edges()[*id as usize];
            let is_open_sibling = |other: u32| {
                map.edges()[other as usize].from == edge.from && self.chain.is_open(self.flow.edges[&other].state)
            };
            if !map.methods()[edge.method as usize].edges.clone().any(is_open_sibling) {
                self.frontier.remove(&ProgramPoint { method: edge.method, instruction: edge.from });
            }
        }
        let effort = &mut self.found.effort;
        *(if origin == Origin::Solved { &mut effort.branches_by_solving } else { &mut effort.branches_at_random }) += 1;
    }

    fn note_stop(&mut self, input: &Input, end: &Outcome) {
        let (kind, reason, location) = match end {
            Outcome::Stopped(Stop::Abandoned) => return self.found.assumed_away.extend(self.runner.all_marks()),
            Outcome::Stopped(stop) => {
                let (kind, reason) = describe_stop(stop);
                (kind, reason, self.runner.blame(&self.runner.vm.stop_trace()))
            }
            Outcome::Threw(thrown) | Outcome::NotMade(thrown) if is_state_of_the_jvm(&thrown.class) => {
                let message = thrown.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
                ("error", format!("throws {}{message}", Type::class(&thrown.class)), self.runner.blame(&thrown.trace))
            }
            _ => return,
        };
        self.gap_in_tree = Some("some runs could not finish");
        // A round's own limit is low, and only a run that outlasts a second look is worth reporting.
        let is_only_slow = matches!(end, Outcome::Stopped(Stop::Limit(Limit::Steps)))
            && self.runner.vm.steps() < STEPS_FOR_A_SECOND_LOOK / 2;
        // Where the steps ran out says little, and would make an entry for each line of a loop.
        let is_known_limit = |(known, _): &&(String, _)| kind == "limit" && *known == reason;
        let key = self.found.stopped.keys().find(is_known_limit).cloned().unwrap_or((reason, location));
        if is_only_slow && !self.found.stopped.contains_key(&key) {
            return;
        }
        self.found
            .stopped
            .entry(key)
            .or_insert_with(|| Stopped { kind, values: input.values.clone(), runs: 0 })
            .runs += 1;
    }
}
