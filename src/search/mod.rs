//! Searches one method's inputs for runs that are worth a test.
//!
//! There is one loop. A [`strategy`] chooses a random test or a path to solve; the loop runs it, adds its path to
//! the [`tree`], updates the [`chain`], and keeps the run if it has a new [`Merit`].

mod baseline;
mod branching;
pub mod chain;
mod flow;
mod found;
mod goals;
mod input;
mod journal;
mod learn;
mod merit;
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

use crate::runner::{OpaqueCalls, Runner, World};
use crate::solve::{SolverOptions, new_solver};
use crate::trace::{Aim, Checks, Spot};
use chain::Chain;
use flow::Flow;
pub use found::{Found, Keeper, Stopped, describe_stop};
pub use goals::{Goals, code_of};
pub use journal::{Deed, Ending, Fate, Gain, Journal, Prospect, Purpose, Reason, Run, Skipped, Solve, Step};
pub use merit::{Merit, Merits, fault_kind, merits};
pub use restrict::{Precondition, Range, Restrictions, Term, parameter_position};
use rounds::Budget;
pub use rounds::Round;
use sample::Sampler;
pub use sample::ordinary;
pub use space::Space;
pub use strategy::StrategyKind;
use strategy::{Choice, Lead, Strategy, View};
pub use subject::{Inquiry, Subject, Task};
use tree::PathTree;
pub use verdict::Verdict;

#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    pub seed: u64,
    pub strategy: StrategyKind,
    pub solver: SolverOptions,
    pub checks: Checks,
    /// A study's budget for each method, which ends the search in place of the last round.
    pub allowance: Option<Allowance>,
}

#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub work: u64,
    pub runs: u64,
}

/// With every branch covered, this many random tests may still turn up an exception.
const PATIENCE_WHEN_COVERED: u64 = 40;
/// So may this many paths through the JDK and through covered code.
const FREE_DETOURS: u64 = 8;

pub struct Search {
    subject: Subject,
    world: World,
    options: SearchOptions,
    seed: u64,
    runner: Runner,
    opaque: OpaqueCalls,
    sampler: Sampler,
    strategy: Box<dyn Strategy>,
    flow: Flow,
    chain: Chain,
    tree: PathTree,
    budget: Budget,
    /// The value of each variable that no draw or solve has touched.
    ordinary: Arc<[u64]>,
    /// The inputs that random tests vary, with the variables that they use.
    elite: Vec<(Arc<[u64]>, Vec<u32>)>,
    builds: input::Builds,
    seen_marks: FxHashSet<u32>,
    /// Those of runs that threw before they got to the call.
    marks_before_call: FxHashSet<u32>,
    merits: Merits,
    /// For each `if` with an open branch, the nearest that a run has come to taking it.
    frontier: FxHashMap<Spot, f64>,
    /// How many more tries each aim gets. `open_aims` is parallel.
    aims: IndexMap<(Spot, Aim), u32>,
    open_aims: Vec<bool>,
    failures: FxHashMap<Lead, u32>,
    /// Why the tree may lack paths.
    gap_in_tree: Option<&'static str>,
    pace: Pace,
    found: Found,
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

fn constants(goals: &Goals, methods: &IndexSet<u32>) -> Vec<(Num, u64)> {
    let instructions = methods.iter().take(32).flat_map(|&method| &code_of(&goals.map, method).instructions);
    let numbers = instructions.filter_map(|instruction| match instruction {
        Insn::Push(Constant::Number(num, raw)) => Some((*num, *raw)),
        _ => None,
    });
    numbers.collect::<IndexSet<_>>().into_iter().take(128).collect()
}

impl Search {
    pub fn new(world: &World, subject: Subject, options: &SearchOptions) -> Search {
        let (plan, member) = (&subject.plan, subject.plan.target.member());
        let seed = stable_hash(options.seed, &format!("{}.{}{}", member.class, member.name, member.descriptor));
        let (flow, states) = Flow::new(&subject.goals, &subject.goals.entries_of(&plan.target));
        let variables = plan.variables.iter().zip(&subject.space.domains).enumerate();
        let mut runner = Runner::new(world, options.checks.clone());
        runner.vm.set_capture_output(false);
        Search {
            world: world.clone(),
            options: options.clone(),
            seed,
            runner,
            opaque: OpaqueCalls::new(world, &options.checks),
            sampler: Sampler::new(seed, constants(&subject.goals, &flow.methods)),
            strategy: subject.task().strategy().unwrap_or_else(|| options.strategy.new_strategy(seed, states.len())),
            flow,
            chain: Chain::new(states),
            tree: PathTree::default(),
            budget: Budget::FIRST,
            ordinary: variables
                .map(|(position, (variable, domain))| {
                    subject.task().given(position).unwrap_or_else(|| ordinary(variable, domain, position))
                })
                .collect(),
            elite: Vec::new(),
            builds: input::Builds::new(plan),
            seen_marks: FxHashSet::default(),
            marks_before_call: FxHashSet::default(),
            merits: Merits::new(),
            frontier: FxHashMap::default(),
            aims: IndexMap::new(),
            open_aims: Vec::new(),
            failures: FxHashMap::default(),
            gap_in_tree: None,
            pace: Pace::default(),
            found: Found::default(),
            journal: subject.inquiry.as_ref().map(Journal::new),
            subject,
        }
    }

    pub fn merits(&self) -> &Merits {
        &self.merits
    }

    /// Searches for one round, and tells whether another could be worth it.
    pub fn advance(&mut self, round: &Round) -> bool {
        let start = Instant::now();
        self.budget = round.budget();
        self.limit_steps(0);
        self.open_goals(round);
        self.pace.has_gained = false;

        let mut solver =
            new_solver(&self.options.solver, self.seed ^ u64::from(round.number), Some(self.world.oracle.clone()));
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
        self.found.effort.runs < if self.merits.contains(&Merit::Returns) { 8 } else { 40 }
    }

    fn is_spent(&self) -> bool {
        let effort = &self.found.effort;
        self.options.allowance.is_some_and(|allowance| effort.work >= allowance.work || effort.runs >= allowance.runs)
    }

    fn choose(&mut self) -> Option<Choice> {
        if self.found.effort.work >= self.pace.refresh_at && self.options.strategy.uses_rewards() {
            self.chain.refresh();
            let cost = 3 * self.chain.size() as u64;
            self.found.effort.work += cost;
            self.pace.refresh_at = self.found.effort.work + 8 * cost;
        }
        let has_returned = self.merits.contains(&Merit::Returns);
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
            open_aims: &self.open_aims,
            test_cost: self.test_cost(),
            is_random_spent: self.pace.tests - self.pace.tests_at_gain >= patience,
            wants_any_path: !has_returned || self.pace.detours < FREE_DETOURS,
            max_effort: self.budget.max_effort,
        })
    }

    fn test_cost(&self) -> f64 {
        (self.pace.test_work + 200) as f64 / (self.pace.tests + 1) as f64
    }

    fn close_aim(&mut self, merit: &Merit) {
        if let Merit::Boundary(spot, aim) | Merit::Arises(spot, aim) = *merit
            && let Some(index) = self.aims.get_index_of(&(spot, aim))
        {
            self.open_aims[index] = false;
        }
    }

    /// Ends the search. `known` spares it the verdicts on what others have covered.
    pub fn finish(mut self, known: &Merits) -> Found {
        // The solves behind the verdicts are no steps of the search.
        let journal = self.journal.take();
        self.found.verdicts = self.verdicts(known);
        self.found.journal = journal.map(|journal| self.close_journal(journal));
        self.found
    }
}
