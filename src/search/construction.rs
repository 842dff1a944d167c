//! Learns which ways of building a method's objects get through to the call.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use driver_gen::{Plan, Scope, family};
use rustc_hash::FxHashMap;

pub struct ConstructionStatistics {
    /// See [`Plan::implementations`].
    implementations: HashMap<u32, Vec<Option<Arc<str>>>>,
    /// For each class among them, its [`family`].
    families: FxHashMap<Arc<str>, BTreeSet<String>>,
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
    pub fn new(plan: &Plan, scope: &Scope) -> ConstructionStatistics {
        let (implementations, mut families) = (plan.implementations(), FxHashMap::default());
        for class in implementations.values().flatten().flatten() {
            families.entry(class.clone()).or_insert_with(|| family(scope, class));
        }
        ConstructionStatistics { implementations, families, outcomes: FxHashMap::default() }
    }

    pub fn has_choice_of_classes(&self) -> bool {
        !self.implementations.is_empty()
    }

    /// The class that this value of a choice builds.
    pub fn class(&self, variable: u32, value: u64) -> Option<Arc<str>> {
        self.implementations.get(&variable)?.get(value as usize)?.clone()
    }

    fn ways(&self, variable: u32, value: u64) -> impl Iterator<Item = Way> + use<> {
        self.class(variable, value).map(Way::Class).into_iter().chain([Way::Value(variable, value)])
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
    pub fn option_in_family(&self, variable: u32, drawn: u64, chosen: &[Arc<str>]) -> Option<u64> {
        let options = self.implementations.get(&variable)?;
        let are_related = |a: &str, b: &str| !self.families[a].is_disjoint(&self.families[b]);
        let is_in_family = |&option: &u64| {
            options[option as usize]
                .as_deref()
                .is_some_and(|class| chosen.iter().any(|other| are_related(class, other)))
        };
        (drawn..options.len() as u64).chain(0..drawn).find(is_in_family)
    }
}
