//! The two steps of the search, a random test and a solve, and what is learned from each run.

use jvm_interp::{Limit, Stop, Type};

use super::found::describe_stop;
use super::input::Input;
use super::merit::{is_state_of_the_jvm, merits, outcomes};
use super::strategy::{Candidate, Lead, Promise, StrategyKind};
use super::tree::Status;
use super::{Keeper, Merit, Restrictions, Search, Space, Stopped};
use crate::expr::Constraint;
use crate::runner::{End, MathMode, Symbolic};
use crate::solve::{Answer, Domain, Query, Solver};
use crate::trace::{Aim, Spot};

/// Enough to tell a long run from an endless one.
const STEPS_FOR_A_SECOND_LOOK: u64 = 3_000_000;
const MAX_SECOND_LOOKS: usize = 2;
const MAX_ELITE: usize = 64;
/// Past these, runs are no longer traced. They keep a method's memory under about 100 MB.
const MAX_EXPRESSIONS: usize = 600_000;
const MAX_TREE_NODES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Random,
    Solved,
}

impl Search {
    /// The ordinary input, with the real JVM's `Math`, since this run initialises the classes.
    pub(super) fn first_test(&mut self, solver: &mut dyn Solver) {
        let input = if self.is_baseline() { self.drawn_input() } else { self.input(self.ordinary.clone()) };
        self.found.effort.random_tests += 1;
        if let Some(input) = self.admitted(input, solver) {
            self.try_input(&input, Origin::Random, Symbolic::Inputs, MathMode::Platform);
        }
        for values in [self.without_set_up(), self.unrounded()].into_iter().flatten() {
            if let Some(input) = self.admitted(self.input(values), solver) {
                self.try_input(&input, Origin::Random, Symbolic::Inputs, MathMode::Libm);
            }
        }
    }

    pub(super) fn random_test(&mut self, solver: &mut dyn Solver) {
        let before = self.found.effort.work;
        let is_varied = !self.elite.is_empty() && !self.is_baseline() && self.sampler.chance(0.4);
        let input = if is_varied { self.varied_input() } else { self.drawn_input() };
        self.found.effort.random_tests += 1;
        self.pace.tests += 1;
        // Tracing now and then brings in paths that add no coverage by themselves.
        let is_traced =
            self.pace.tests < 4 || self.pace.tests.is_multiple_of(32) || self.options.strategy == StrategyKind::Dart;
        if let Some(input) = self.admitted(input, solver) {
            self.try_input(
                &input,
                Origin::Random,
                if is_traced { Symbolic::Inputs } else { Symbolic::Nothing },
                MathMode::Libm,
            );
        }
        self.pace.test_work += self.found.effort.work - before;
    }

    /// The input, or one near it that meets the user's preconditions.
    fn admitted(&mut self, input: Input, solver: &mut dyn Solver) -> Option<Input> {
        if self.subject.space.admits(&input.values) {
            return Some(input);
        }
        let constraints = self.subject.space.constraints(&mut self.runner.trace_mut().arena);
        match self.ask(solver, &constraints, None, &input.values, self.budget.max_effort.min(1)) {
            Answer::Model(values) => Some(self.input(values.into())),
            _ => None,
        }
    }

    pub(super) fn ask(
        &mut self,
        solver: &mut dyn Solver,
        constraints: &[Constraint],
        domains: Option<&[Domain]>,
        start: &[u64],
        effort: u32,
    ) -> Answer {
        let before = solver.work() + self.opaque.work;
        let domains = domains.unwrap_or(&self.subject.space.domains);
        let query = Query { arena: &self.runner.trace().arena, domains, constraints, start, effort };
        let answer = match &mut self.journal {
            None => solver.solve(&query, &mut self.opaque),
            Some(journal) => journal.watch(solver, &query, &mut self.opaque),
        };
        self.found.effort.work += solver.work() + self.opaque.work - before + 20 + constraints.len() as u64;
        answer
    }

    pub(super) fn solve(&mut self, candidate: Candidate, solver: &mut dyn Solver) {
        let node = self.tree.node(candidate.node);
        let Some((_, start)) =
            node.candidate.clone().filter(|_| !matches!(node.status, Status::Visited | Status::Infeasible))
        else {
            return;
        };
        let is_direct = match candidate.lead {
            Lead::To(state) => self.chain.is_open(state),
            Lead::After(_) => false,
            Lead::Aim(_) => true,
        };
        self.found.effort.solves += 1;
        self.pace.detours += u64::from(!is_direct);
        let constraints = self.tree.condition(candidate.node);
        let domains = self.spend_try_on_aim(candidate.lead);
        let effort = if self.is_baseline() { self.baseline_effort() } else { candidate.effort };
        let status = match self.ask(solver, &constraints, domains.as_deref(), &start, effort) {
            Answer::Model(values) => return self.try_solution(candidate, &constraints, values),
            Answer::GaveUp { nearest: Some(values) } if self.runs_wrong_models() => {
                return self.try_solution(candidate, &constraints, values);
            }
            Answer::Infeasible => Status::Infeasible,
            Answer::GaveUp { nearest } if self.is_baseline() => Status::GaveUp(nearest),
            Answer::GaveUp { nearest } => {
                if candidate.effort == 0 || (is_direct && !matches!(candidate.lead, Lead::Aim(_))) {
                    self.strategy.offer(Candidate {
                        effort: candidate.effort + 1,
                        cost: candidate.cost * 8.0,
                        ..candidate
                    });
                }
                Status::GaveUp(nearest)
            }
        };
        // What holds within narrower domains says nothing of the path.
        if domains.is_none() {
            self.tree.node_mut(candidate.node).status = status;
        }
        if is_direct && matches!(candidate.lead, Lead::To(_)) && !self.is_baseline() {
            self.try_last_constraint(candidate.lead, &constraints, &start, solver);
        }
    }

    /// Counts a try at an aim. A NaN or infinity is a fault only from finite inputs, so those get narrower domains.
    fn spend_try_on_aim(&mut self, lead: Lead) -> Option<Vec<Domain>> {
        let Lead::Aim(index) = lead else { return None };
        let (&(_, aim), tries) = self.aims.get_index_mut(index as usize)?;
        *tries = tries.saturating_sub(1);
        self.open_aims[index as usize] &= *tries > 0;
        let finite = Restrictions { finite: true, ..Restrictions::default() };
        let finite =
            matches!(aim, Aim::Nan | Aim::Infinity).then(|| Space::new(&self.subject.plan, &finite).ok())??;
        Some(
            self.subject
                .space
                .domains
                .iter()
                .zip(finite.domains)
                .map(|(&own, finite)| if own.range.is_some() { own } else { finite })
                .collect(),
        )
    }

    fn try_solution(&mut self, candidate: Candidate, constraints: &[Constraint], values: Vec<u64>) {
        let arena = &self.runner.trace().arena;
        let is_exact_match = |constraint: &Constraint| {
            constraint.comparison.relation == jvm_interp::Relation::Eq
                && (arena.is_inexact(constraint.left) || arena.is_inexact(constraint.right))
        };
        let is_inexact = constraints
            .iter()
            .any(|constraint| arena.is_inexact(constraint.left) || arena.is_inexact(constraint.right));
        let math = if constraints.iter().any(is_exact_match) { MathMode::Platform } else { MathMode::Libm };
        let input = self.input(values.into());
        self.try_input(&input, Origin::Solved, Symbolic::Inputs, math);
        let has_diverged = |search: &Search| search.tree.node(candidate.node).status != Status::Visited;
        // An aim's constraint need not be a branch of any run.
        if matches!(candidate.lead, Lead::Aim(_)) {
            return;
        }
        if has_diverged(self) && is_inexact && math == MathMode::Libm {
            self.try_input(&input, Origin::Solved, Symbolic::Inputs, MathMode::Platform);
        }
        if has_diverged(self) {
            self.found.effort.divergences += 1;
            self.tree.node_mut(candidate.node).status = Status::GaveUp(None);
        }
    }

    /// The path to a branch often says more than the branch needs, as when it fixes how often a loop runs.
    fn try_last_constraint(&mut self, lead: Lead, constraints: &[Constraint], start: &[u64], solver: &mut dyn Solver) {
        let failures = self.failures.entry(lead).or_default();
        *failures += 1;
        let [_, .., last] = constraints else { return };
        if failures.is_power_of_two() {
            let mut relaxed = self.subject.space.constraints(&mut self.runner.trace_mut().arena);
            relaxed.push(*last);
            if let Answer::Model(values) = self.ask(solver, &relaxed, None, start, 0) {
                self.try_input(&self.input(values.into()), Origin::Solved, Symbolic::Inputs, MathMode::Libm);
            }
        }
    }

    fn run(&mut self, input: &Input, symbolic: Symbolic, math: MathMode) -> End {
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

    fn try_input(&mut self, input: &Input, origin: Origin, mut symbolic: Symbolic, math: MathMode) {
        let can_trace = self.runner.trace().arena.len() < MAX_EXPRESSIONS && self.tree.size() < MAX_TREE_NODES;
        if !can_trace {
            self.gap_in_tree = Some("it has too many paths");
            symbolic = Symbolic::Nothing;
        }
        self.found.effort.runs += 1;
        let mut end = self.run(input, symbolic, math);
        self.sampler.note_run(matches!(end, End::Stopped(Stop::Limit(_) | Stop::Hang(_))));
        let needs_more_steps = self.deserves_second_look(&end);
        let promise = self.promise(input, &end);
        let is_approximate = math == MathMode::Libm && self.runner.vm.used_inexact_math();
        if needs_more_steps
            || (promise == Promise::Progressing && (is_approximate || (can_trace && symbolic == Symbolic::Nothing)))
        {
            symbolic = if can_trace { Symbolic::Inputs } else { Symbolic::Nothing };
            self.limit_steps(if needs_more_steps { STEPS_FOR_A_SECOND_LOOK } else { 0 });
            let is_new = self.is_new(input, &end);
            end = self.run(input, symbolic, if is_new { MathMode::Platform } else { math });
            // If even the first run to finish is this long, others will be too.
            if needs_more_steps && self.found.keepers.is_empty() && !matches!(end, End::Stopped(_)) {
                self.pace.usual_steps = self.runner.vm.steps();
            }
            self.limit_steps(0);
        }
        let merits_before = self.merits.len();
        self.learn(input, &end, origin);
        let leaf = (symbolic != Symbolic::Nothing).then(|| {
            self.begin_run((self.merits.len() - merits_before) as u32);
            self.add_path(self.structure(input), &input.values, promise)
        });
        self.note_run(&input.values, &input.script, &end, leaf);
        if promise == Promise::Progressing {
            self.elite.drain(..(self.elite.len() + 1).saturating_sub(MAX_ELITE));
            self.elite.push((input.values.clone(), input.used.clone()));
        }
    }

    pub(super) fn limit_steps(&mut self, at_least: u64) {
        self.runner.limit_steps(self.budget.steps_per_run.max(2 * self.pace.usual_steps).max(at_least));
    }

    /// The first runs that exhaust their steps get more, to finish or to show that they never would. An input that
    /// is slow to build gets them only if it is the ordinary one, or no other could be built.
    fn deserves_second_look(&mut self, end: &End) -> bool {
        let is_cut_short = matches!(end, End::Stopped(Stop::Limit(Limit::Steps)))
            && self.pace.second_looks < MAX_SECOND_LOOKS
            && (self.runner.trace().record.has_begun_call()
                || (self.found.effort.calls == 0 && !(2..=16).contains(&self.found.effort.runs)));
        self.pace.second_looks += usize::from(is_cut_short);
        is_cut_short
    }

    /// Whether the last run may have a new merit. Most have none, so this is quick.
    fn is_new(&self, input: &Input, end: &End) -> bool {
        let Some(outcomes) = outcomes(&self.runner, &input.script, end) else { return false };
        let record = &self.runner.trace().record;
        let origin = if let End::Returned(Some(result)) = end { record.origin_of(*result) } else { None };
        let is_unmet = |(spot, aim): (Spot, Aim)| {
            self.subject.goals.contains(spot.method) && !self.merits.contains(&Merit::of_aim(spot, aim))
        };
        self.runner.marks().iter().any(|mark| !self.seen_marks.contains(mark))
            || outcomes.iter().any(|merit| !self.merits.contains(merit))
            || record.met.iter().map(|met| met.0).chain(origin).any(is_unmet)
    }

    fn promise(&mut self, input: &Input, end: &End) -> Promise {
        let mut promise = if self.is_new(input, end) { Promise::Progressing } else { Promise::Plain };
        if matches!(end, End::NotMade(_)) && self.found.keepers.is_empty() {
            // Getting further into a constructor that checks its arguments is progress too.
            if self.runner.all_marks().fold(false, |is_new, mark| self.marks_before_call.insert(mark) | is_new) {
                promise = Promise::Progressing;
            }
        }
        for (spot, &gap) in &self.runner.trace().record.gaps {
            if let Some(least) = self.frontier.get_mut(spot) {
                let is_nearer = gap < *least * 0.9 || (*least < 1e4 && gap + 1.0 <= *least);
                *least = if is_nearer { gap } else { *least };
                promise = promise.max(if is_nearer { Promise::Progressing } else { Promise::AtFrontier });
            }
        }
        promise
    }

    fn learn(&mut self, input: &Input, end: &End, origin: Origin) {
        for mark in self.runner.marks() {
            if let Some(edge) = self.flow.edges.get(mark) {
                self.chain.count(edge.from, edge.state);
            }
        }
        self.note_build(input, self.runner.trace().record.has_begun_call());
        self.note_stop(input, end);
        let merits = self.is_new(input, end).then(|| merits(&self.subject.goals, &self.runner, &input.script, end));
        let Some(merits) = merits.flatten() else { return };
        self.seen_marks.extend(self.runner.marks());
        let new: Vec<Merit> = merits.difference(&self.merits).cloned().collect();
        if new.is_empty() {
            return;
        }
        self.merits.extend(new.iter().cloned());
        for merit in &new {
            self.close_aim(merit);
            if let Merit::Branch(branch) = *merit {
                self.close_branch(branch, origin);
            }
        }
        self.pace.tests_at_gain = self.pace.tests;
        let (work, runs, is_solved) = (self.found.effort.work, self.found.effort.runs, origin == Origin::Solved);
        self.found.keepers.push(Keeper { values: input.values.clone(), merits, work, runs, is_solved });
    }

    fn close_branch(&mut self, branch: u32, origin: Origin) {
        let map = &self.world.map;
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
                self.frontier.remove(&Spot { method: edge.method, instruction: edge.from });
            }
        }
        let effort = &mut self.found.effort;
        *(if origin == Origin::Solved { &mut effort.branches_by_solving } else { &mut effort.branches_at_random }) += 1;
    }

    fn note_stop(&mut self, input: &Input, end: &End) {
        let (kind, reason, location) = match end {
            End::Stopped(Stop::Abandoned) => return self.found.assumed_away.extend(self.runner.all_marks()),
            End::Stopped(stop) => {
                let (kind, reason) = describe_stop(stop);
                (kind, reason, self.runner.blame(&self.runner.vm.stop_trace()))
            }
            End::Threw(thrown) | End::NotMade(thrown) if is_state_of_the_jvm(&thrown.class) => {
                let message = thrown.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
                ("error", format!("throws {}{message}", Type::class(&thrown.class)), self.runner.blame(&thrown.trace))
            }
            _ => return,
        };
        self.gap_in_tree = Some("some runs could not finish");
        // A round's own limit is low, and only a run that outlasts a second look is worth reporting.
        let is_only_slow = matches!(end, End::Stopped(Stop::Limit(Limit::Steps)))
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
