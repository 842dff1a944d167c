//! Learns which ways of building a method's objects get through to the call.

use std::collections::BTreeSet;
use std::sync::Arc;

use driver_gen::{Plan, Scope, family};
use rustc_hash::FxHashMap;

use super::Subject;

pub struct ConstructionStatistics {
    plan: Arc<Plan>,
    scope: Scope,
    /// For each class that has been looked at, its [`family`].
    families: FxHashMap<Arc<str>, BTreeSet<String>>,
    has_choice_of_classes: bool,
    /// Over all runs.
    total: (u32, u32),
    /// How many runs built something this way, and how many of those got through to the call.
    outcomes: FxHashMap<Way, (u32, u32)>,
}

/// A class behaves alike wherever it is used, so all that choose it share what is learned.
#[derive(PartialEq, Eq, Hash)]
enum Way {
    Class(Arc<str>),
    Value(u32, u64),
}

impl ConstructionStatistics {
    pub fn new(subject: &Subject) -> ConstructionStatistics {
        let (plan, scope) = (subject.plan.clone(), subject.code.scope.clone());
        let has_choice_of_classes = plan.variables.iter().any(|variable| !variable.classes.is_empty());
        ConstructionStatistics {
            plan,
            scope,
            families: FxHashMap::default(),
            has_choice_of_classes,
            total: (0, 0),
            outcomes: FxHashMap::default(),
        }
    }

    pub fn has_choice_of_classes(&self) -> bool {
        self.has_choice_of_classes
    }

    /// The class that this value of a choice builds.
    pub fn class(&self, variable: u32, value: u64) -> Option<Arc<str>> {
        self.plan.variables[variable as usize].classes.get(value as usize)?.clone()
    }

    fn ways(&self, variable: u32, value: u64) -> impl Iterator<Item = Way> + use<> {
        self.class(variable, value).map(Way::Class).into_iter().chain([Way::Value(variable, value)])
    }

    /// The estimated chance that any input gets through.
    pub fn usual_chance(&self) -> f64 {
        f64::from(self.total.1 + 1) / f64::from(self.total.0 + 1)
    }

    pub fn note_run(&mut self, got_to_call: bool) {
        self.total = (self.total.0 + 1, self.total.1 + u32::from(got_to_call));
    }

    pub fn note(&mut self, variable: u32, value: u64, got_to_call: bool) {
        for way in self.ways(variable, value) {
            let (tries, calls) = self.outcomes.entry(way).or_default();
            (*tries, *calls) = (*tries + 1, *calls + u32::from(got_to_call));
        }
    }

    /// The estimated chance of getting through with this value, against the `usual` chance of any input.
    pub fn fitness(&self, variable: u32, value: u64, usual: f64) -> f64 {
        let rates = self.ways(variable, value).filter_map(|way| self.outcomes.get(&way));
        rates.map(|&(tries, calls)| (f64::from(calls) + usual) / (f64::from(tries) + 1.0) / usual).fold(1.0, f64::min)
    }

    /// The next option from `drawn` on whose class is of the same family as one that is `chosen` already.
    pub fn option_in_family(&mut self, variable: u32, drawn: u64, chosen: &[Arc<str>]) -> Option<u64> {
        let options = Some(&self.plan.variables[variable as usize].classes).filter(|options| !options.is_empty())?;
        for class in options.iter().flatten().chain(chosen) {
            self.families.entry(class.clone()).or_insert_with(|| family(&self.scope, class));
        }
        let are_related = |a: &str, b: &str| !self.families[a].is_disjoint(&self.families[b]);
        let is_in_family = |&option: &u64| {
            options[option as usize]
                .as_deref()
                .is_some_and(|class| chosen.iter().any(|other| are_related(class, other)))
        };
        (drawn..options.len() as u64).chain(0..drawn).find(is_in_family)
    }
}
