//! Searches one method's inputs for runs that are worth a test.
//!
//! There is one loop. A [`strategy`] chooses a random test or a path to solve; the loop runs it, adds its path to
//! the [`tree`], updates the [`chain`], and keeps the run if it has a new [`Goal`].

mod baseline;
mod branching;
pub mod chain;
mod code;
mod flow;
mod found;
mod goal;
mod input;
mod journal;
mod learn;
mod restrict;
mod rounds;
mod sample;
mod space;
mod steps;
pub mod strategy;
mod subject;
mod tree;
mod verdict;

use std::sync::Arc;
use std::time::Instant;

use indexmap::{IndexMap, IndexSet};
use jvm_interp::Num;
use jvm_interp::classfile::{Constant, Insn};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::runner::{OpaqueCalls, RunContext, Runner};
use crate::solve::{SolverOptions, new_solver};
use crate::trace::{Checks, ProgramPoint, ValueGoal};
use chain::Chain;
pub use code::{CodeUnderTest, code_of};
use flow::Flow;
pub use found::{KeptRun, SearchResult, Stopped, describe_stop};
pub use goal::{Goal, GoalSet, fault_kind, goals};
pub use journal::{Action, Ending, Estimate, Fate, Gain, Journal, Purpose, Reason, Run, Skipped, Solve, Step};
pub use restrict::{Precondition, Range, Restrictions, Term, parameter_position};
pub use rounds::Round;
use rounds::RoundLimits;
use sample::Sampler;
pub use sample::ordinary;
pub use space::InputSpace;
pub use strategy::StrategyKind;
use strategy::{Choice, Destination, Strategy, View};
pub use subject::{JournalOptions, Subject, Task};
use tree::PathTree;
pub use verdict::Verdict;

#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    pub seed: u64,
    pub strategy: StrategyKind,
    pub solver: SolverOptions,
    pub checks: Checks,
    /// A study's budget for each method, which ends the search in place of the last round.
    pub limits: Option<SearchLimits>,
}

#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    pub work: u64,
    pub runs: u64,
}

/// With every branch covered, this many random tests may still turn up an exception.
const PATIENCE_WHEN_COVERED: u64 = 40;
/// So may this many paths through the JDK and through covered code.
const FREE_DETOURS: u64 = 8;

pub struct Search {
    subject: Subject,
    context: RunContext,
    options: SearchOptions,
    seed: u64,
    runner: Runner,
    opaque: OpaqueCalls,
    sampler: Sampler,
    strategy: Box<dyn Strategy>,
    flow: Flow,
    chain: Chain,
    tree: PathTree,
    budget: RoundLimits,
    /// The value of each variable that no draw or solve has touched.
    ordinary: Arc<[u64]>,
    /// The inputs that random tests vary, with the variables that they use.
    elite: Vec<(Arc<[u64]>, Vec<u32>)>,
    builds: input::Builds,
    seen_marks: FxHashSet<u32>,
    /// Those of runs that threw before they got to the call.
    marks_before_call: FxHashSet<u32>,
    goals: GoalSet,
    /// For each `if` with an open branch, the nearest that a run has come to taking it.
    frontier: FxHashMap<ProgramPoint, f64>,
    /// How many more tries each value goal gets. `open_value_goals` is parallel.
    value_goals: IndexMap<(ProgramPoint, ValueGoal), u32>,
    open_value_goals: Vec<bool>,
    failures: FxHashMap<Destination, u32>,
    /// Why the tree may lack paths.
    gap_in_tree: Option<&'static str>,
    pace: Pace,
    found: SearchResult,
    journal: Option<Box<Journal>>,
}

/// The counters that decide when to refresh and when to stop.
#[derive(Default)]
struct Pace {
    test_work: u64,
    tests: u64,
    tests_at_gain: u64,
    /// The work at which the rewards are next refreshed.
    refresh_at: u64,
    has_gained: bool,
    detours: u64,
    second_looks: usize,
    /// The steps of a method whose plainest run outlasts a round's limit.
    usual_steps: u64,
}

/// FNV-1a, which unlike the standard hashers is the same in every release and on every platform.
pub fn stable_hash(seed: u64, text: &str) -> u64 {
    seed.to_le_bytes()
        .iter()
        .chain(text.as_bytes())
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn constants(code: &CodeUnderTest, methods: &IndexSet<u32>) -> Vec<(Num, u64)> {
    let instructions = methods.iter().take(32).flat_map(|&method| &code_of(&code.map, method).instructions);
    let numbers = instructions.filter_map(|instruction| match instruction {
        Insn::Push(Constant::Number(num, raw)) => Some((*num, *raw)),
        _ => None,
    });
    numbers.collect::<IndexSet<_>>().into_iter().take(128).collect()
}

impl Search {
    pub fn new(context: &RunContext, subject: Subject, options: &SearchOptions) -> Search {
        let (plan, member) = (&subject.plan, subject.plan.target.member());
        let seed = stable_hash(options.seed, &format!("{}.{}{}", member.class, member.name, member.descriptor));
        let (flow, states) = Flow::new(&subject.code, &subject.code.entries_of(&plan.target));
        let variables = plan.variables.iter().zip(&subject.space.domains).enumerate();
        let mut runner = Runner::new(context, options.checks.clone());
        runner.vm.set_capture_output(false);
        Search {
            context: context.clone(),
            options: options.clone(),
            seed,
            runner,
            opaque: OpaqueCalls::new(context, &options.checks),
            sampler: Sampler::new(seed, constants(&subject.code, &flow.methods)),
            strategy: subject.task().strategy().unwrap_or_else(|| options.strategy.new_strategy(seed, states.len())),
            flow,
            chain: Chain::new(states),
            tree: PathTree::default(),
            budget: RoundLimits::FIRST,
            ordinary: variables
                .map(|(position, (variable, domain))| {
                    subject.task().given(position).unwrap_or_else(|| ordinary(variable, domain, position))
                })
                .collect(),
            elite: Vec::new(),
            builds: input::Builds::new(plan),
            seen_marks: FxHashSet::default(),
            marks_before_call: FxHashSet::default(),
            goals: GoalSet::new(),
            frontier: FxHashMap::default(),
            value_goals: IndexMap::new(),
            open_value_goals: Vec::new(),
            failures: FxHashMap::default(),
            gap_in_tree: None,
            pace: Pace::default(),
            found: SearchResult::default(),
            journal: subject.journal.as_ref().map(Journal::new),
            subject,
        }
    }

    pub fn goals(&self) -> &GoalSet {
        &self.goals
    }

    /// Searches for one round, and tells whether another could be worth it.
    pub fn advance(&mut self, round: &Round) -> bool {
        let start = Instant::now();
        self.budget = round.budget();
        self.limit_steps(0);
        self.open_goals(round);
        self.pace.has_gained = false;

        let mut solver =
            new_solver(&self.options.solver, self.seed ^ u64::from(round.number), Some(self.context.oracle.clone()));
        let end = self.found.effort.work + self.budget.work;
        if self.found.effort.runs == 0 {
            self.first_test(&mut *solver);
        }
        let mut has_more = true;
        while has_more
            && self.found.effort.work < end
            && !self.is_spent()
            && (self.lacks_first_test() || !(round.must_stop)())
        {
            let before = self.found.effort.work;
            let choice = self.choose();
            self.note_choice(choice.as_ref());
            match choice {
                Some(Choice::RandomTest) => self.random_test(&mut *solver),
                Some(Choice::Solve(candidate)) => self.solve(candidate, &mut *solver),
                None => has_more = false,
            }
            self.strategy.learn(self.found.effort.work - before);
        }
        // All of a class's methods wait for their next round at once.
        self.runner.vm.rest();
        self.tree.shrink_to_fit();
        self.found.effort.time += start.elapsed();
        !self.is_spent() && self.wants_another_round(round, has_more)
    }

    /// Even when time is up, a few runs give most methods a test.
    fn lacks_first_test(&self) -> bool {
        self.found.effort.runs < if self.goals.contains(&Goal::Returns) { 8 } else { 40 }
    }

    fn is_spent(&self) -> bool {
        let effort = &self.found.effort;
        self.options.limits.is_some_and(|limits| effort.work >= limits.work || effort.runs >= limits.runs)
    }

    fn choose(&mut self) -> Option<Choice> {
        if self.found.effort.work >= self.pace.refresh_at && self.options.strategy.uses_rewards() {
            self.chain.refresh();
            let cost = 3 * self.chain.size() as u64;
            self.found.effort.work += cost;
            self.pace.refresh_at = self.found.effort.work + 8 * cost;
        }
        let has_returned = self.goals.contains(&Goal::Returns);
        let is_done = (has_returned && !self.chain.has_open_states()) || self.subject.plan.variables.is_empty();
        if is_done && self.is_baseline() {
            return None;
        }
        let patience = match self.chain.has_open_states() || !has_returned {
            _ if self.subject.plan.variables.is_empty() => 0,
            true => self.budget.patience,
            false => PATIENCE_WHEN_COVERED,
        };
        self.strategy.choose(&View {
            chain: &self.chain,
            open_value_goals: &self.open_value_goals,
            test_cost: self.test_cost(),
            is_random_spent: self.pace.tests - self.pace.tests_at_gain >= patience,
            wants_any_path: !has_returned || self.pace.detours < FREE_DETOURS,
            max_effort: self.budget.max_effort,
        })
    }

    fn test_cost(&self) -> f64 {
        (self.pace.test_work + 200) as f64 / (self.pace.tests + 1) as f64
    }

    fn close_aim(&mut self, goal: &Goal) {
        if let Goal::Boundary(spot, value_goal) | Goal::Arises(spot, value_goal) = *goal
            && let Some(index) = self.value_goals.get_index_of(&(spot, value_goal))
        {
            self.open_value_goals[index] = false;
        }
    }

    /// Ends the search. `known` spares it the verdicts on what others have covered.
    pub fn finish(mut self, known: &GoalSet) -> SearchResult {
        // The solves behind the verdicts are no steps of the search.
        let journal = self.journal.take();
        self.found.verdicts = self.verdicts(known);
        self.found.journal = journal.map(|journal| self.close_journal(journal));
        self.found
    }
}
