//! The inputs of a run: drawn afresh, varied from a good one, or given by the solver.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use driver_gen::{Plan, Role, Scalar, Script};
use rand::RngExt;
use rustc_hash::{FxHashMap, FxHasher};

use super::Search;
use super::sample::from_double;

/// How often a way to build something is drawn again because it tends to throw.
const MAX_REDRAWS: usize = 3;

/// Inputs, and what the plan makes of them.
pub struct Input {
    pub values: Arc<[u64]>,
    pub script: Script,
    /// The variables that the script uses.
    pub used: Vec<u32>,
}

/// The values that differ from the ordinary ones. A plan for objects has thousands of variables, and a run uses few.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed(Arc<[(u32, u64)]>);

/// What has been learned about building a method's objects.
pub struct Builds {
    /// See [`Plan::implementations`].
    implementations: HashMap<u32, Vec<Option<Arc<str>>>>,
    /// How many runs built something this way, and how many of those got through to the call.
    outcomes: FxHashMap<Way, (u32, u32)>,
}

/// A class behaves alike wherever it is used, so all that choose it share what is learned.
#[derive(PartialEq, Eq, Hash)]
enum Way {
    Class(Arc<str>),
    Value(u32, u64),
}

impl Builds {
    pub fn new(plan: &Plan) -> Builds {
        Builds { implementations: plan.implementations(), outcomes: FxHashMap::default() }
    }

    fn class(&self, variable: u32, value: u64) -> Option<Arc<str>> {
        self.implementations.get(&variable)?.get(value as usize)?.clone()
    }

    fn ways(&self, variable: u32, value: u64) -> impl Iterator<Item = Way> + use<> {
        self.class(variable, value).map(Way::Class).into_iter().chain([Way::Value(variable, value)])
    }

    /// The estimated chance of getting through with this value, against that of any input.
    fn fitness(&self, variable: u32, value: u64, usual: f64) -> f64 {
        let rates = self.ways(variable, value).filter_map(|way| self.outcomes.get(&way));
        rates.map(|&(tries, calls)| (f64::from(calls) + usual) / (f64::from(tries) + 1.0) / usual).fold(1.0, f64::min)
    }

    /// An option whose class is `chosen`, or has its name as `FractionField` has `Fraction`'s. Generic code takes
    /// any implementation, but seldom two at once.
    fn kin(&self, variable: u32, drawn: u64, chosen: &[Arc<str>]) -> Option<u64> {
        let options = self.implementations.get(&variable)?;
        let is_kin = |&option: &u64| {
            let class = options[option as usize].as_deref();
            class
                .is_some_and(|class| chosen.iter().any(|other| class.starts_with(&**other) || other.starts_with(class)))
        };
        (drawn..options.len() as u64).chain(0..drawn).find(is_kin)
    }
}

fn is_structural(role: Role) -> bool {
    matches!(role, Role::Choice { .. } | Role::Length(_))
}

impl Search {
    pub(super) fn input(&self, values: Arc<[u64]>) -> Input {
        let mut used = Vec::new();
        let script = self.subject.plan.script(&mut |variable| {
            used.push(variable);
            values[variable as usize]
        });
        Input { values, script, used }
    }

    pub(super) fn pack(&self, values: &[u64]) -> Packed {
        let differs = |&(variable, value): &(u32, u64)| value != self.ordinary[variable as usize];
        Packed((0..).zip(values.iter().copied()).filter(differs).collect())
    }

    pub(super) fn unpack(&self, packed: &Packed) -> Vec<u64> {
        let mut values = self.ordinary.to_vec();
        packed.0.iter().for_each(|&(variable, value)| values[variable as usize] = value);
        values
    }

    /// The ordinary input, with a receiver as it comes from its constructor.
    pub(super) fn without_set_up(&self) -> Option<Arc<[u64]>> {
        let count = self.subject.plan.set_up_variable().filter(|_| !self.is_baseline())?;
        let mut values = self.ordinary.to_vec();
        values[count as usize] = 0;
        Some(values.into())
    }

    /// The ordinary input, moved to fractions that aren't round in binary.
    pub(super) fn unrounded(&self) -> Option<Arc<[u64]>> {
        let moved = self.ordinary.iter().zip(&self.subject.space.domains).map(|(&raw, domain)| {
            let moved = Scalar(domain.prim, raw)
                .floating()
                .map(|number| from_double((number * 10.0 + 2.0).round() / 10.0, domain.prim));
            moved.filter(|&moved| domain.contains(moved)).unwrap_or(raw)
        });
        (!self.is_baseline() && self.subject.has_long_arithmetic()).then(|| moved.collect())
    }

    pub(super) fn drawn_input(&mut self) -> Input {
        // A baseline's first test is tame, and so is every other one.
        let (is_uniform, is_tame) = (self.is_baseline(), self.found.effort.random_tests.is_multiple_of(2));
        let (plan, domains, sampler) = (&self.subject.plan, &self.subject.space.domains, &mut self.sampler);
        let (mut values, mut used) = (self.ordinary.to_vec(), Vec::new());
        let usual = (self.found.effort.calls + 1) as f64 / (self.found.effort.runs + 1) as f64;
        sampler.start_test();
        let (keeps_to_kin, mut chosen) = (!self.builds.implementations.is_empty() && sampler.chance(0.75), Vec::new());
        let script = plan.script(&mut |variable| {
            let index = variable as usize;
            used.push(variable);
            let (described, domain) = (&plan.variables[index], &domains[index]);
            values[index] = if is_uniform {
                sampler.draw_uniform(described, domain, is_tame)
            } else {
                sampler.draw(described, domain)
            };
            for _ in 0..if is_structural(described.role) && !is_uniform { MAX_REDRAWS } else { 0 } {
                if sampler.chance(self.builds.fitness(variable, values[index], usual)) {
                    break;
                }
                values[index] = sampler.redraw(described, domain);
            }
            if keeps_to_kin {
                values[index] = self.builds.kin(variable, values[index], &chosen).unwrap_or(values[index]);
                chosen.extend(self.builds.class(variable, values[index]));
            }
            values[index]
        });
        Input { values: values.into(), script, used }
    }

    /// A good input with a variable or two changed. Later ones have got further, so they are drawn more often.
    pub(super) fn varied_input(&mut self) -> Input {
        let count = self.elite.len() as u32;
        let pick = self.sampler.random.random_range(0..count).max(self.sampler.random.random_range(0..count));
        let (values, used) = &self.elite[pick as usize];
        let mut values = values.to_vec();
        for _ in 0..if self.sampler.chance(0.7) { 1 } else { 3 } {
            let Some(&variable) = used.get(self.sampler.random.random_range(0..used.len().max(1) as u32) as usize)
            else {
                break;
            };
            let index = variable as usize;
            values[index] = self.sampler.vary(
                &self.subject.plan.variables[index],
                &self.subject.space.domains[index],
                values[index],
            );
        }
        self.input(values.into())
    }

    pub(super) fn structure(&self, input: &Input) -> u64 {
        let mut hasher = FxHasher::default();
        input.script.steps.len().hash(&mut hasher);
        for &variable in &input.used {
            if matches!(self.subject.plan.variables[variable as usize].role, Role::Choice { .. }) {
                (variable, input.values[variable as usize]).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    pub(super) fn note_build(&mut self, input: &Input, got_to_call: bool) {
        self.found.effort.calls += u64::from(got_to_call);
        for &variable in
            input.used.iter().filter(|&&variable| is_structural(self.subject.plan.variables[variable as usize].role))
        {
            for way in self.builds.ways(variable, input.values[variable as usize]) {
                let (tries, calls) = self.builds.outcomes.entry(way).or_default();
                (*tries, *calls) = (*tries + 1, *calls + u32::from(got_to_call));
            }
        }
    }
}
