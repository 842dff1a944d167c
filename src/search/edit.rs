//! Edits: changes to the shape of an input, where a solve changes only its numbers.

use std::iter::{repeat, repeat_n};
use std::ops::Range;
use std::sync::Arc;

use driver_gen::{Layout, Plan, Role, SequenceLayout, Variable};
use jvm_interp::Prim;
use rustc_hash::FxHashSet;

use super::inputs::{Input, InputSource};
use super::tuning::{EQUAL_LENGTHS, REPEATS};
use crate::solve::Domain;

/// The values that built a part of an input, in order. It builds a like part in another place, or in another plan.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Recipe(Arc<[Ingredient]>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ingredient {
    prim: Prim,
    is_choice: bool,
    value: u64,
}

fn is_choice(variable: &Variable) -> bool {
    matches!(variable.role, Role::Choice { .. })
}

impl Recipe {
    pub fn new<'a>(values: impl Iterator<Item = (&'a Variable, u64)>) -> Recipe {
        Recipe(
            values
                .map(|(variable, value)| Ingredient { prim: variable.prim, is_choice: is_choice(variable), value })
                .collect(),
        )
    }

    fn after_choice(&self, option: usize) -> Recipe {
        let choice = Ingredient { prim: Prim::Int, is_choice: true, value: option as u64 };
        Recipe([choice].into_iter().chain(self.0.iter().copied()).collect())
    }
}

#[derive(Default)]
pub struct RecipeReader<'a>(&'a [Ingredient]);

impl RecipeReader<'_> {
    pub fn of(recipe: &Recipe) -> RecipeReader<'_> {
        RecipeReader(&recipe.0)
    }

    /// The next value, if it suits the variable. One place may have a choice, such as null, where the other has none.
    pub fn next(&mut self, variable: &Variable, domain: &Domain) -> Option<u64> {
        if is_choice(variable) && !self.0.first()?.is_choice {
            return Some(0);
        }
        let skipped = self.0.iter().take_while(|next| next.is_choice && !is_choice(variable)).count();
        let next;
        (next, self.0) = self.0[skipped..].split_first()?;
        let is_count = matches!(variable.role, Role::Length(_) | Role::Calls(_)) && next.value <= i32::MAX as u64;
        (next.prim == variable.prim && (is_count || variable.wanted.is_some() || domain.contains(next.value)))
            .then_some(next.value)
    }
}

#[derive(Clone, Default)]
pub struct Edit {
    pub values: Vec<(u32, u64)>,
    /// Each is read from its variable on.
    pub recipes: Vec<(u32, Recipe)>,
    /// It makes the last call once more, which may need other numbers this time.
    pub is_next_step: bool,
    /// Lower ranks are tried first.
    pub rank: usize,
}

impl Edit {
    fn setting(values: Vec<(u32, u64)>, rank: usize) -> Edit {
        Edit { values, rank, ..Edit::default() }
    }
}

/// Finds the edits of one input.
pub struct Neighbours<'a> {
    pub plan: &'a Plan,
    pub inputs: &'a InputSource,
    pub input: &'a Input,
}

impl Neighbours<'_> {
    /// `lacking` has the fields that the blocked branches read.
    pub fn all(&self, lacking: &FxHashSet<Arc<str>>) -> Vec<Edit> {
        let mut edits = Vec::new();
        for sequence in &self.layout().sequences {
            edits.extend(self.repeats(sequence, lacking));
            edits.extend(self.further_calls(sequence, lacking));
            edits.extend(self.every_call(sequence));
        }
        edits.extend(self.equal_lengths());
        edits.extend(self.layout().used.iter().flat_map(|&variable| self.other_values(variable)));
        edits
    }

    fn layout(&self) -> &Layout {
        &self.input.layout
    }

    /// What lies deeper in an input has less to do with the target's branches.
    fn depth_rank(&self, variable: u32) -> usize {
        6 * self.plan.variables[variable as usize].name.matches('.').count()
    }

    fn has_room(&self, sequence: &SequenceLayout) -> bool {
        sequence.calls.len() < self.plan.limits().calls as usize
    }

    /// Appends calls, as far as there is room.
    fn appending_all<'a>(&self, sequence: &SequenceLayout, calls: impl Iterator<Item = &'a Recipe>) -> Edit {
        let positions = sequence.calls.len()..self.plan.limits().calls as usize;
        let place = |position| self.plan.call_variable(&sequence.sequence, position);
        let recipes: Vec<_> = positions.zip(calls).map(|(position, call)| (place(position), call.clone())).collect();
        let count = (sequence.calls.len() + recipes.len()) as u64;
        Edit { values: vec![(sequence.sequence.count, count)], recipes, ..Edit::default() }
    }

    fn appending(&self, sequence: &SequenceLayout, call: &Recipe, copies: usize) -> Edit {
        Edit { is_next_step: copies == 1, ..self.appending_all(sequence, repeat_n(call, copies)) }
    }

    /// Each of these goes round the calls from some point to the end again, so many times.
    pub fn cycles(&self, turns: usize) -> Vec<Edit> {
        let mut edits = Vec::new();
        for sequence in &self.layout().sequences {
            let recipe = |call: &Range<usize>| self.inputs.recipe(self.input, &self.layout().used[call.clone()]);
            let calls: Vec<Recipe> = sequence.calls.iter().map(recipe).collect();
            let cycles = (0..calls.len()).map(|start| &calls[start..]);
            let is_worth_it = |cycle: &&[Recipe]| {
                matches!(cycle, [first, second, ..] if first != second)
                    && calls.len() + turns * cycle.len() < self.plan.limits().calls as usize
            };
            let repeated = |cycle| self.appending_all(sequence, repeat_n(cycle, turns).flatten());
            edits.extend(cycles.filter(is_worth_it).map(repeated));
        }
        edits
    }

    /// The call under test, as one more call of the sequence that it continues.
    fn call_under_test(&self, sequence: &SequenceLayout) -> Option<Recipe> {
        let option = sequence.sequence.target_option.filter(|_| self.plan.is_direct(&self.input.script))?;
        Some(self.inputs.recipe(self.input, &self.layout().used[self.layout().arguments.clone()]).after_choice(option))
    }

    /// The input whose set-up ends in the state that this one's call under test leaves.
    pub fn continued(&self) -> Option<Edit> {
        let mut open = self.layout().sequences.iter().filter(|sequence| self.has_room(sequence));
        open.find_map(|sequence| Some(self.appending(sequence, &self.call_under_test(sequence)?, 1)))
    }

    /// The inputs whose call under test is one of this input's set-up calls, with the calls before it. The latest is first.
    pub fn cut_short(&self) -> Vec<Edit> {
        let (layout, mut edits) = (self.layout(), Vec::new());
        let first_argument = layout.used[layout.arguments.clone()].first();
        for sequence in layout.sequences.iter().filter(|_| self.plan.is_direct(&self.input.script)) {
            for (position, call) in sequence.calls.iter().enumerate().rev() {
                let Some((&option, arguments)) = layout.used[call.clone()].split_first() else { continue };
                if sequence.sequence.target_option == Some(self.input.values[option as usize] as usize) {
                    let recipes = first_argument.map(|&first| (first, self.inputs.recipe(self.input, arguments)));
                    let shortened = Edit::setting(vec![(sequence.sequence.count, position as u64)], 0);
                    edits.push(Edit { recipes: recipes.into_iter().collect(), ..shortened });
                }
            }
        }
        edits
    }

    /// A counter or a sum comes nearer to its threshold by more of the same.
    fn repeats(&self, sequence: &SequenceLayout, lacking: &FxHashSet<Arc<str>>) -> Vec<Edit> {
        let last = sequence.calls.last().map(|call| self.inputs.recipe(self.input, &self.layout().used[call.clone()]));
        let calls = self.call_under_test(sequence).into_iter().chain(last).filter(|_| self.has_room(sequence));
        let depth = self.depth_rank(sequence.sequence.count);
        let repeated = |(order, call): (usize, Recipe)| {
            let mutator = call.0.first().and_then(|option| sequence.sequence.mutators.get(option.value as usize));
            let helps = mutator.is_some_and(|mutator| mutator.writes.iter().any(|field| lacking.contains(field)));
            let (order, count) = if helps { (order, REPEATS.len()) } else { (order + 12, 2) };
            (0..).zip(REPEATS).take(count).map(move |(more, copies)| Edit {
                rank: depth + order + 4 * more,
                ..self.appending(sequence, &call, copies)
            })
        };
        calls.enumerate().flat_map(repeated).collect()
    }

    fn further_calls(&self, sequence: &SequenceLayout, lacking: &FxHashSet<Arc<str>>) -> Vec<Edit> {
        if !self.has_room(sequence) {
            return Vec::new();
        }
        let (count, position) = (sequence.sequence.count, sequence.calls.len());
        let call = self.plan.call_variable(&sequence.sequence, position);
        let (relevant, others): (Vec<_>, Vec<_>) = (0..)
            .zip(&*sequence.sequence.mutators)
            .partition(|(_, mutator)| mutator.writes.iter().any(|field| lacking.contains(field)));
        let ranked = (2..).zip(relevant).chain((10..).zip(others));
        ranked
            .map(|(rank, (option, _))| {
                Edit::setting(vec![(count, position as u64 + 1), (call, option)], self.depth_rank(count) + rank)
            })
            .collect()
    }

    /// A builder that validates wants all that it can be given.
    fn every_call(&self, sequence: &SequenceLayout) -> Option<Edit> {
        let (count, calls) = (sequence.sequence.count, sequence.sequence.mutators.len());
        (2..=self.plan.limits().calls.min(super::tuning::MAX_CALLS_AT_ONCE) as usize).contains(&calls).then(|| {
            let options = (0..calls).map(|option| (self.plan.call_variable(&sequence.sequence, option), option as u64));
            Edit::setting([(count, calls as u64)].into_iter().chain(options).collect(), 3 + self.depth_rank(count) / 2)
        })
    }

    /// Arrays that belong together must be equally long, and solving finds that out one pair at a time.
    fn equal_lengths(&self) -> impl Iterator<Item = Edit> {
        let is_length = |variable: &u32| matches!(self.plan.variables[*variable as usize].role, Role::Length(2..));
        let lengths: Vec<u32> = self.layout().used.iter().copied().filter(is_length).collect();
        let all = (5..).zip(EQUAL_LENGTHS).map(move |(rank, length)| {
            Edit::setting(lengths.iter().map(|&variable| (variable, length)).collect(), rank)
        });
        all.filter(|edit| !edit.values.is_empty())
    }

    fn other_values(&self, variable: u32) -> Vec<Edit> {
        let (now, depth) = (self.input.values[variable as usize], self.depth_rank(variable));
        let ranked: Vec<(u64, usize)> = match self.plan.variables[variable as usize].role {
            Role::Choice { count, .. } if self.plan.is_route(variable) => (0..count.into()).zip(repeat(0)).collect(),
            Role::Choice { count, nullable } => {
                let rank = |option| if nullable && option == count - 1 { 3 } else { 1 + option as usize };
                let pooled = self.plan.pooled_options(variable).into_iter().zip(3..);
                (0..count).map(|option| (option.into(), rank(option))).chain(pooled).collect()
            }
            Role::Length(1..) => vec![(now + 1, 6), (now.saturating_sub(1), 7), (0, 4)],
            Role::Calls(_) => vec![(0, 5)],
            _ => Vec::new(),
        };
        let others = ranked.into_iter().filter(|&(value, _)| value != now);
        others.map(|(value, rank)| Edit::setting(vec![(variable, value)], depth + rank)).collect()
    }

    /// Puts an object that another method's search has built in the place of each input of its class.
    pub fn with_object(&self, class: &str, recipe: &Recipe, rank: usize) -> impl Iterator<Item = Edit> {
        let places = self.layout().objects.iter().filter(move |(own, used)| own == class && !used.is_empty());
        places.map(move |(_, used)| Edit {
            recipes: vec![(self.layout().used[used.start], recipe.clone())],
            rank,
            ..Edit::default()
        })
    }
}
