//! Decides which edit is tried next: the likeliest of any seed, and among equals that of the latest.

use std::cmp::Reverse;
use std::sync::Arc;

use driver_gen::{Plan, PooledObject, Role};
use indexmap::{IndexMap, IndexSet};
use jvm_interp::classfile::Insn;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::edit::{Edit, Neighbours, Recipe};
use super::inputs::{Input, InputSource, Packed};
use super::open_goals::OpenGoals;
use super::{CodeUnderTest, Subject, code_of, tuning};
use crate::runner::RunResult;
use crate::trace::{Event, ProgramPoint};

/// What a class's methods have built for runs that covered something, in the order of the rounds and then of the methods.
#[derive(Default)]
pub struct Built {
    /// Receivers and arguments with the calls that set them up, by their declared classes.
    recipes: IndexSet<(String, Recipe), FxBuildHasher>,
    objects: IndexMap<u64, Arc<PooledObject>, FxBuildHasher>,
}

impl Built {
    pub fn add(&mut self, more: Built) {
        self.recipes.extend(more.recipes);
        self.objects.extend(more.objects);
    }
}

#[derive(Clone)]
struct Seed {
    values: Packed,
    marks: Arc<[u32]>,
}

struct Pending {
    seed: Seed,
    /// Found when the seed's turn comes, with the next one last.
    edits: Option<Vec<Edit>>,
}

pub struct Editor {
    plan: Arc<Plan>,
    code: Arc<CodeUnderTest>,
    pending: Vec<Pending>,
    /// The latest seeds, which each round edits anew, and the first.
    seeds: Vec<Seed>,
    /// How often each edit has been made, to whatever seed.
    tries: FxHashMap<Vec<(u32, u64)>, u32>,
    round: u32,
    /// For each open `if` that no constraint describes, the nearest input and its branch distance.
    leads: IndexMap<ProgramPoint, (Packed, f64), FxBuildHasher>,
    extrapolations: FxHashMap<ProgramPoint, u32>,
    /// The inputs that have covered something in this round.
    gains: Vec<Packed>,
    /// What it has pooled in this round.
    objects: Vec<Arc<PooledObject>>,
    /// How many of the recipes of others it has seen.
    pooled: usize,
    pub has_shapes: bool,
    pub work: u64,
    /// A run was still coming nearer to a branch when it had all the calls that a test may make.
    pub is_out_of_calls: bool,
}

impl Editor {
    pub fn new(subject: &Subject) -> Editor {
        let (pending, seeds, tries, leads, extrapolations, gains) = Default::default();
        let (plan, code) = (subject.plan.clone(), subject.code.clone());
        Editor {
            plan,
            code,
            pending,
            seeds,
            tries,
            round: 0,
            leads,
            extrapolations,
            gains,
            objects: Vec::new(),
            pooled: 0,
            has_shapes: subject.plan.variables.iter().any(|variable| variable.role.is_structural()),
            work: 0,
            is_out_of_calls: false,
        }
    }

    pub fn begin_round(&mut self, round: u32, built: &Built, inputs: &mut InputSource) {
        self.round = round;
        built.objects.values().for_each(|object| _ = self.plan.pool(object));
        let pool = &built.recipes;
        if self.pending.is_empty() {
            self.pending.extend(self.seeds.iter().map(|seed| Pending { seed: seed.clone(), edits: None }));
        }
        let Some(seed) = self.seeds.last().filter(|_| self.pooled < pool.len()).cloned() else { return };
        let input = inputs.input(inputs.unpack(&seed.values));
        let neighbours = Neighbours { plan: &self.plan, inputs, input: &input };
        let new = pool.iter().skip(std::mem::replace(&mut self.pooled, pool.len()));
        let edits: Vec<Edit> = new.flat_map(|(class, recipe)| neighbours.with_object(class, recipe, 1)).collect();
        let stride = edits.len().div_ceil(tuning::POOLED_OBJECTS_IN_A_ROUND).max(1);
        self.pending.push(Pending { seed, edits: Some(edits.into_iter().step_by(stride).collect()) });
    }

    /// For a run that got further or nearer than any before.
    pub fn note_progress(&mut self, input: &Input, values: Packed, run: &RunResult, goals: &OpenGoals) {
        let has_constraint = |point| {
            run.path
                .events
                .iter()
                .any(|event| matches!(event, Event::Fork { site, .. } if ProgramPoint::of(*site) == Some(point)))
        };
        for (point, gap) in goals.least_distances(run).filter(|&(_, gap)| gap > 0.0) {
            // A flag is never further than 1 from its other value, so its distance shows no way.
            let is_count = gap != 1.0 || self.leads.contains_key(&point) || self.extrapolations.contains_key(&point);
            if is_count && !has_constraint(point) {
                self.leads.insert(point, (values.clone(), gap));
            }
        }
        if !input.layout.used.iter().any(|&variable| self.plan.variables[variable as usize].role.is_structural()) {
            return;
        }
        let limit = self.plan.limits().calls as usize;
        self.is_out_of_calls |= input.layout.sequences.iter().any(|sequence| sequence.calls.len() == limit);
        let seed = Seed { values, marks: run.marks.as_slice().into() };
        if self.seeds.len() == tuning::SEEDS_EDITED_AGAIN {
            self.seeds.remove(1);
        }
        self.seeds.push(seed.clone());
        self.pending.drain(..(self.pending.len() + 1).saturating_sub(tuning::MAX_PENDING_SEEDS));
        self.pending.push(Pending { seed, edits: None });
    }

    /// For a script that got to its call.
    pub fn pool_objects_of(&mut self, input: &Input) {
        self.objects.extend(self.plan.pool_objects_of(&input.script));
    }

    pub fn note_gain(&mut self, values: Packed) {
        self.gains.push(values);
    }

    /// Whether a new seed waits, whose first edit may be the next step of a sequence that is getting somewhere.
    pub fn has_fresh_seed(&self) -> bool {
        self.pending.last().is_some_and(|pending| pending.edits.is_none())
    }

    /// The edited input, and whether it is the next step of a sequence.
    pub fn next(&mut self, inputs: &mut InputSource, goals: &OpenGoals) -> Option<(Input, bool)> {
        loop {
            let position = self.most_promising()?;
            let Pending { seed, edits } = self.pending.remove(position);
            let mut edits = edits.unwrap_or_else(|| self.edits_of(&seed, inputs, goals));
            let is_spent = |edit: &Edit| self.tries.get(&edit.values).is_some_and(|&tries| tries > self.round);
            edits.truncate(
                edits.iter().rposition(|edit| !edit.recipes.is_empty() || !is_spent(edit)).map_or(0, |last| last + 1),
            );
            let Some(edit) = edits.pop() else { continue };
            let input = inputs.edited(&seed.values, &edit);
            *self.tries.entry(edit.values).or_default() += u32::from(edit.recipes.is_empty());
            self.pending.insert(position, Pending { seed, edits: Some(edits) });
            return Some((input, edit.is_next_step));
        }
    }

    fn most_promising(&self) -> Option<usize> {
        let rank =
            |pending: &Pending| pending.edits.as_ref().and_then(|edits| edits.last()).map_or(0, |edit| edit.rank);
        let age = |position: usize| (self.pending.len() - position) / tuning::SEEDS_FOR_EACH_RANK;
        (0..self.pending.len()).rev().min_by_key(|&position| rank(&self.pending[position]) + age(position))
    }

    fn edits_of(&self, seed: &Seed, inputs: &mut InputSource, goals: &OpenGoals) -> Vec<Edit> {
        let blocked = goals.blocked_branches(&seed.marks);
        let is_first = self.seeds.first().is_some_and(|first| first.values == seed.values);
        if blocked.is_empty() && goals.has_returned() && !is_first {
            return Vec::new();
        }
        let input = inputs.input(inputs.unpack(&seed.values));
        let mut edits = Neighbours { plan: &self.plan, inputs, input: &input }.all(&self.fields_read_by(&blocked));
        edits.reverse();
        edits.sort_by_key(|edit| Reverse(edit.rank));
        edits.split_off(edits.len().saturating_sub(tuning::MAX_EDITS_OF_A_SEED))
    }

    /// The fields that the conditions at these points read, themselves or in a method that they call.
    fn fields_read_by(&self, points: &[ProgramPoint]) -> FxHashSet<Arc<str>> {
        let name = |insn: &Insn| {
            if let Insn::GetField(field) | Insn::GetStatic(field) = insn { Some(field.name.clone()) } else { None }
        };
        let condition = |point: &ProgramPoint| {
            let before = code_of(&self.code.map, point.method).instructions[..point.instruction as usize].iter();
            before.rev().take(tuning::INSTRUCTIONS_OF_A_CONDITION)
        };
        let mut fields = FxHashSet::default();
        for insn in points.iter().flat_map(condition) {
            fields.extend(name(insn));
            if let Insn::Invoke(_, callee) = insn
                && !callee.class.starts_with("java/")
                && let Some(called) = self.code.scope.resolve(&callee.class, &callee.name, &callee.descriptor)
                && let Ok(Some(code)) = called.method().code()
            {
                fields.extend(code.instructions.iter().filter_map(name));
            }
        }
        fields
    }

    /// An `if` to extrapolate towards, with the nearest input and its distance.
    pub fn next_lead(&mut self, goals: &OpenGoals) -> Option<(ProgramPoint, Packed, f64)> {
        let is_due = |point: &ProgramPoint| {
            goals.is_at_frontier(*point) && self.extrapolations.get(point).copied().unwrap_or(0) < self.round
        };
        let (point, (values, gap)) = self.leads.shift_remove_index(self.leads.keys().position(is_due)?)?;
        *self.extrapolations.entry(point).or_default() += 1;
        Some((point, values, gap))
    }

    /// The objects of this round's last gains, as their calls left them.
    pub fn built_objects(&mut self, inputs: &mut InputSource) -> Built {
        let mut recipes = IndexSet::default();
        for values in std::mem::take(&mut self.gains).iter().rev().take(tuning::POOLED_RUNS_OF_A_METHOD) {
            let input = inputs.input(inputs.unpack(values));
            let continued = Neighbours { plan: &self.plan, inputs, input: &input }.continued();
            let input = continued.map_or(input, |edit| inputs.edited(values, &edit));
            for (class, used) in &input.layout.objects {
                let used = &input.layout.used[used.clone()];
                let has_parts = used.iter().any(|&variable| self.plan.variables[variable as usize].role != Role::Value);
                recipes.extend(
                    (has_parts && !class.starts_with("java/")).then(|| (class.clone(), inputs.recipe(&input, used))),
                );
            }
        }
        Built { recipes, objects: self.objects.drain(..).map(|object| (object.key, object)).collect() }
    }
}
