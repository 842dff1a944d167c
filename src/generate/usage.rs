//! Refuses a range, a precondition or an `--opaque` pattern that would silently do nothing in any module.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexSet;

use super::{Monitor, Options, opaque};
use crate::error::{Result, bad_input};
use crate::project::{MethodRule, TargetClass};
use crate::search::parameter_position;

/// What the options have been found to apply to. Rules and patterns go by their positions.
pub struct Usage<'a> {
    options: &'a Options,
    /// For each rule that matches a target, the parameters of those targets.
    parameters: BTreeMap<usize, IndexSet<String>>,
    /// The names in each rule that some target has.
    found: HashSet<(usize, &'a str)>,
    opaque: HashSet<usize>,
}

pub fn names_in(rule: &MethodRule) -> impl Iterator<Item = &str> {
    let conditions = rule.restrictions.preconditions.iter().flat_map(|condition| condition.parameters());
    rule.restrictions.ranges.iter().map(|(name, _)| name.as_str()).chain(conditions)
}

impl<'a> Usage<'a> {
    pub fn new(options: &'a Options) -> Usage<'a> {
        Usage { options, parameters: BTreeMap::new(), found: HashSet::new(), opaque: HashSet::new() }
    }

    pub fn is_needed(&self) -> bool {
        !self.options.rules.is_empty() || !self.options.opaque.is_empty()
    }

    pub fn add(&mut self, target_class: &TargetClass) {
        for (number, rule) in self.options.rules.iter().enumerate() {
            for target in target_class.targets.iter().filter(|target| rule.pattern.matches(target)) {
                let known = target.parameter_names();
                let has =
                    |name: &&str| parameter_position(&known, name).is_some() || target_class.drivers.has_input(name);
                self.found.extend(names_in(rule).filter(has).map(|name| (number, name)));
                self.parameters.entry(number).or_default().extend(known);
            }
        }
        let patterns = self.options.opaque.iter().enumerate();
        self.opaque
            .extend(patterns.filter(|(_, pattern)| opaque::applies(pattern, target_class)).map(|(number, _)| number));
    }

    pub fn check(self, monitor: &dyn Monitor) -> Result<()> {
        for (number, rule) in self.options.rules.iter().enumerate() {
            let Some(known) = self.parameters.get(&number) else {
                monitor.warn(&format!("the restrictions for {} apply to none of the targets", rule.pattern));
                continue;
            };
            if let Some(name) = names_in(rule).find(|&name| !self.found.contains(&(number, name))) {
                return Err(bad_input!(
                    "no target method has a parameter `{name}` (they have: {}). Classes compiled without -g call theirs arg0, arg1 and so on.",
                    Vec::from_iter(known.iter().take(12).cloned()).join(", ")
                ));
            }
        }
        match self.options.opaque.iter().enumerate().find(|(number, _)| !self.opaque.contains(number)) {
            Some((_, pattern)) => Err(bad_input!(
                "--opaque {pattern}: the targets call no such static method from primitives to a primitive"
            )),
            None => Ok(()),
        }
    }
}
