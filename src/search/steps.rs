//! The two steps of the search: a random test, and a solve.

use super::input::Input;
use super::learn::Origin;
use super::strategy::{Candidate, Destination, StrategyKind};
use super::tree::Status;
use super::{InputSpace, Restrictions, Search};
use crate::expr::Constraint;
use crate::runner::{MathMode, Symbolic};
use crate::solve::{Answer, Domain, Query, Solver};
use crate::trace::ValueGoal;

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
        let is_pending = !matches!(node.status, Status::Visited | Status::Infeasible);
        let Some((_, start)) = node.candidate.as_ref().filter(|_| is_pending) else { return };
        let start = self.unpack(start);
        let is_direct = match candidate.destination {
            Destination::To(state) => self.chain.is_open(state),
            Destination::After(_) => false,
            Destination::ValueGoal(_) => true,
        };
        self.found.effort.solves += 1;
        self.pace.detours += u64::from(!is_direct);
        let constraints = self.tree.condition(candidate.node);
        let domains = self.spend_try_on_aim(candidate.destination);
        let effort = if self.is_baseline() { self.baseline_effort() } else { candidate.effort };
        let status = match self.ask(solver, &constraints, domains.as_deref(), &start, effort) {
            Answer::Model(values) => return self.try_solution(candidate, &constraints, values),
            Answer::GaveUp { nearest: Some(values) } if self.runs_wrong_models() => {
                return self.try_solution(candidate, &constraints, values);
            }
            Answer::Infeasible => Status::Infeasible,
            Answer::GaveUp { nearest } => {
                let is_goal = is_direct && !matches!(candidate.destination, Destination::ValueGoal(_));
                if !self.is_baseline() && (candidate.effort == 0 || is_goal) {
                    let (effort, cost) = (candidate.effort + 1, candidate.cost * 8.0);
                    self.strategy.offer(Candidate { effort, cost, ..candidate });
                }
                Status::GaveUp(nearest.map(|values| self.pack(&values)))
            }
        };
        // What holds within narrower domains says nothing of the path.
        if domains.is_none() {
            self.tree.node_mut(candidate.node).status = status;
        }
        if is_direct && matches!(candidate.destination, Destination::To(_)) && !self.is_baseline() {
            self.try_last_constraint(candidate.destination, &constraints, &start, solver);
        }
    }

    /// Counts a try at a value goal. A NaN or infinity is a fault only from finite inputs, so those get narrower domains.
    fn spend_try_on_aim(&mut self, destination: Destination) -> Option<Vec<Domain>> {
        let Destination::ValueGoal(index) = destination else { return None };
        let (&(_, value_goal), tries) = self.value_goals.get_index_mut(index as usize)?;
        *tries = tries.saturating_sub(1);
        self.open_value_goals[index as usize] &= *tries > 0;
        let finite = Restrictions { finite: true, ..Restrictions::default() };
        let finite = matches!(value_goal, ValueGoal::Nan | ValueGoal::Infinity)
            .then(|| InputSpace::new(&self.subject.plan, &finite).ok())??;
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
        let inexact = || constraints.iter().filter(|held| arena.is_inexact(held.left) || arena.is_inexact(held.right));
        let is_inexact = inexact().next().is_some();
        let needs_exact_math = inexact().any(|held| held.comparison.relation == jvm_interp::Relation::Eq);
        let math = if needs_exact_math { MathMode::Platform } else { MathMode::Libm };
        let input = self.input(values.into());
        self.try_input(&input, Origin::Solved, Symbolic::Inputs, math);
        let has_diverged = |search: &Search| search.tree.node(candidate.node).status != Status::Visited;
        // A value goal's constraint need not be a branch of any run.
        if matches!(candidate.destination, Destination::ValueGoal(_)) {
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
    fn try_last_constraint(
        &mut self,
        destination: Destination,
        constraints: &[Constraint],
        start: &[u64],
        solver: &mut dyn Solver,
    ) {
        let failures = self.failures.entry(destination).or_default();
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
}
