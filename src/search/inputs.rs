//! The inputs of a search: ordinary ones first, then random draws and mutations of good ones.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use driver_gen::{Plan, Role, Scalar, Script};
use indexmap::IndexSet;
use jvm_interp::classfile::{Constant, Insn};
use jvm_interp::{Num, Stop};
use rand::RngExt;
use rustc_hash::{FxHashSet, FxHasher};

use super::construction::ConstructionStatistics;
use super::policy::InputMix;
use super::result::Effort;
use super::sample::{Sampler, from_double};
use super::{Subject, code_of, ordinary, tuning};
use crate::runner::{Outcome, RunResult};
use crate::solve::Domain;

/// A value for each variable, and what the plan makes of them.
pub struct Input {
    pub values: Arc<[u64]>,
    pub script: Script,
    /// The variables that the script uses.
    pub used: Vec<u32>,
}

/// The values that differ from the ordinary ones. A plan for objects has thousands of variables, and a run uses few.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packed(Arc<[(u32, u64)]>);

pub struct InputSource {
    plan: Arc<Plan>,
    domains: Vec<Domain>,
    mix: InputMix,
    sampler: Sampler,
    /// The value of each variable that no draw or solve has touched.
    ordinary: Arc<[u64]>,
    /// The inputs that made progress, which random tests mutate, with the variables that they use.
    seeds: Vec<(Arc<[u64]>, Vec<u32>)>,
    construction: ConstructionStatistics,
    /// The marks of the runs that threw before they got to the call.
    marks_before_call: FxHashSet<u32>,
}

fn is_structural(role: Role) -> bool {
    matches!(role, Role::Choice { .. } | Role::Length(_))
}

fn constants(subject: &Subject, methods: &IndexSet<u32>) -> Vec<(Num, u64)> {
    let methods = methods.iter().take(tuning::MAX_METHODS_FOR_CONSTANTS);
    let instructions = methods.flat_map(|&method| &code_of(&subject.code.map, method).instructions);
    let numbers = instructions.filter_map(|instruction| match instruction {
        Insn::Push(Constant::Number(num, raw)) => Some((*num, *raw)),
        _ => None,
    });
    numbers.collect::<IndexSet<_>>().into_iter().take(tuning::MAX_CONSTANTS).collect()
}

impl InputSource {
    /// Random tests also draw from the constants in `methods`.
    pub fn new(subject: &Subject, methods: &IndexSet<u32>, mix: InputMix, seed: u64) -> InputSource {
        let variables = subject.plan.variables.iter().zip(&subject.space.domains).enumerate();
        let ordinary = variables.map(|(position, (variable, domain))| {
            subject.task().given(position).unwrap_or_else(|| ordinary(variable, domain, position))
        });
        InputSource {
            plan: subject.plan.clone(),
            domains: subject.space.domains.clone(),
            mix,
            sampler: Sampler::new(seed, constants(subject, methods)),
            ordinary: ordinary.collect(),
            seeds: Vec::new(),
            construction: ConstructionStatistics::new(&subject.plan, &subject.code.scope),
            marks_before_call: FxHashSet::default(),
        }
    }

    pub fn input(&self, values: Arc<[u64]>) -> Input {
        let mut used = Vec::new();
        let script = self.plan.script(&mut |variable| {
            used.push(variable);
            values[variable as usize]
        });
        Input { values, script, used }
    }

    pub fn pack(&self, values: &[u64]) -> Packed {
        let differs = |&(variable, value): &(u32, u64)| value != self.ordinary[variable as usize];
        Packed((0..).zip(values.iter().copied()).filter(differs).collect())
    }

    pub fn unpack(&self, packed: &Packed) -> Vec<u64> {
        let mut values = self.ordinary.to_vec();
        packed.0.iter().for_each(|&(variable, value)| values[variable as usize] = value);
        values
    }

    /// The inputs that a search begins with. There is at least one.
    pub fn first_inputs(&mut self, has_long_arithmetic: bool) -> Vec<Input> {
        if self.mix == InputMix::Uniform {
            return vec![self.drawn_input(&Effort::default())];
        }
        let all = [Some(self.ordinary.clone()), self.without_set_up(), has_long_arithmetic.then(|| self.unrounded())];
        all.into_iter().flatten().map(|values| self.input(values)).collect()
    }

    /// The ordinary input, with a receiver as it comes from its constructor.
    fn without_set_up(&self) -> Option<Arc<[u64]>> {
        let mut values = self.ordinary.to_vec();
        values[self.plan.set_up_variable()? as usize] = 0;
        Some(values.into())
    }

    /// The ordinary input, moved to fractions that aren't round in binary.
    fn unrounded(&self) -> Arc<[u64]> {
        let moved = self.ordinary.iter().zip(&self.domains).map(|(&raw, domain)| {
            let moved = Scalar(domain.prim, raw)
                .floating()
                .map(|number| from_double((number * 10.0 + 2.0).round() / 10.0, domain.prim));
            moved.filter(|&moved| domain.contains(moved)).unwrap_or(raw)
        });
        moved.collect()
    }

    pub fn random_input(&mut self, effort: &Effort) -> Input {
        let may_mutate = !self.seeds.is_empty() && self.mix == InputMix::Tuned;
        if may_mutate && self.sampler.chance(tuning::MUTATION_SHARE) {
            self.mutated_seed()
        } else {
            self.drawn_input(effort)
        }
    }

    fn drawn_input(&mut self, effort: &Effort) -> Input {
        let (plan, mut values, mut used) = (self.plan.clone(), self.ordinary.to_vec(), Vec::new());
        self.sampler.start_test();
        let keeps_to_family =
            self.construction.has_choice_of_classes() && self.sampler.chance(tuning::ONE_FAMILY_SHARE);
        let mut chosen_classes = Vec::new();
        let script = plan.script(&mut |variable| {
            let mut value = self.draw(variable, effort);
            if keeps_to_family {
                value = self.construction.option_in_family(variable, value, &chosen_classes).unwrap_or(value);
                chosen_classes.extend(self.construction.class(variable, value));
            }
            used.push(variable);
            values[variable as usize] = value;
            value
        });
        Input { values: values.into(), script, used }
    }

    fn draw(&mut self, variable: u32, effort: &Effort) -> u64 {
        let (described, domain) = (&self.plan.variables[variable as usize], &self.domains[variable as usize]);
        if self.mix == InputMix::Uniform {
            return self.sampler.draw_uniform(described, domain, effort.random_tests.is_multiple_of(2));
        }
        let mut value = self.sampler.draw(described, domain);
        for _ in 0..if is_structural(described.role) { tuning::MAX_REDRAWS } else { 0 } {
            let usual = (effort.calls + 1) as f64 / (effort.runs + 1) as f64;
            if self.sampler.chance(self.construction.fitness(variable, value, usual)) {
                break;
            }
            value = self.sampler.redraw(described, domain);
        }
        value
    }

    /// A seed with a variable or a few changed. Later seeds have got further, so they are drawn more often.
    fn mutated_seed(&mut self) -> Input {
        let (sampler, count) = (&mut self.sampler, self.seeds.len() as u32);
        let pick = sampler.random.random_range(0..count).max(sampler.random.random_range(0..count));
        let (values, used) = &self.seeds[pick as usize];
        let mut values = values.to_vec();
        for _ in 0..if sampler.chance(tuning::SINGLE_MUTATION_SHARE) { 1 } else { tuning::MUTATED_VARIABLES } {
            let position = sampler.random.random_range(0..used.len().max(1) as u32);
            let Some(index) = used.get(position as usize).map(|&variable| variable as usize) else { break };
            values[index] = sampler.mutate(&self.plan.variables[index], &self.domains[index], values[index]);
        }
        self.input(values.into())
    }

    /// A hash of the choices that decide which objects the input has.
    pub fn structure(&self, input: &Input) -> u64 {
        let mut hasher = FxHasher::default();
        input.script.steps.len().hash(&mut hasher);
        for &variable in &input.used {
            if matches!(self.plan.variables[variable as usize].role, Role::Choice { .. }) {
                (variable, input.values[variable as usize]).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// Draws extreme numbers less often if they make runs too long.
    pub fn note_length(&mut self, run: &RunResult) {
        let is_too_long = matches!(run.outcome, Outcome::Stopped(Stop::Limit(_) | Stop::Hang(_), _));
        self.sampler.note_run(is_too_long);
    }

    pub fn note_construction(&mut self, input: &Input, got_to_call: bool) {
        for &variable in
            input.used.iter().filter(|&&variable| is_structural(self.plan.variables[variable as usize].role))
        {
            self.construction.note(variable, input.values[variable as usize], got_to_call);
        }
    }

    /// Whether a run that threw before the call got further than any such run before, as into a constructor that
    /// checks its arguments.
    pub fn got_further_in_set_up(&mut self, run: &RunResult) -> bool {
        matches!(run.outcome, Outcome::NotMade(_))
            && run.all_marks().fold(false, |is_new, mark| self.marks_before_call.insert(mark) | is_new)
    }

    pub fn add_seed(&mut self, input: &Input) {
        self.seeds.drain(..(self.seeds.len() + 1).saturating_sub(tuning::MAX_SEEDS));
        self.seeds.push((input.values.clone(), input.used.clone()));
    }
}
