//! Gets each target ready for its search: its input plan, and the user's restrictions on it.

use std::sync::Arc;

use driver_gen::Target;

use super::Job;
use crate::error::{Result, bad_input};
use crate::project::{MethodRule, Unit};
use crate::search::{Goals, Restrictions, Space, Subject, parameter_position};

fn restrictions(rules: &[MethodRule], unit: &Unit, target: &Target) -> Restrictions {
    let mut merged = unit.drivers.restrictions(target);
    for rule in rules.iter().filter(|rule| rule.pattern.matches(target)) {
        merged.ranges.extend(rule.restrictions.ranges.iter().cloned());
        merged.finite |= rule.restrictions.finite;
        // A pattern can match overloads and neighbours that lack the parameters.
        let names = target.parameter_names();
        let applies = |condition: &&crate::search::Precondition| {
            condition.parameters().all(|name| parameter_position(&names, name).is_some())
        };
        merged.preconditions.extend(rule.restrictions.preconditions.iter().filter(applies).cloned());
    }
    merged
}

/// Refuses a range or precondition that would silently do nothing, or that no input can meet.
pub fn check_rules(job: &Job, units: &[Unit]) -> Result<()> {
    for MethodRule { pattern, restrictions: own } in &job.options.rules {
        let matching: Vec<(&Unit, &Target)> = units
            .iter()
            .flat_map(|unit| unit.targets.iter().map(move |target| (unit, target)))
            .filter(|(_, target)| pattern.matches(target))
            .collect();
        if matching.is_empty() {
            job.monitor.warn(&format!("the restrictions for {pattern} apply to none of the targets"));
            continue;
        }
        let mentioned = own
            .ranges
            .iter()
            .map(|(name, _)| name.as_str())
            .chain(own.preconditions.iter().flat_map(|condition| condition.parameters()));
        for name in mentioned {
            let having: Vec<_> = matching
                .iter()
                .filter(|(unit, target)| {
                    parameter_position(&target.parameter_names(), name).is_some() || unit.drivers.has_input(name)
                })
                .collect();
            if having.is_empty() {
                let known: indexmap::IndexSet<String> =
                    matching.iter().flat_map(|(_, target)| target.parameter_names()).collect();
                let known: Vec<String> = known.into_iter().take(12).collect();
                return Err(bad_input!(
                    "no target method has a parameter `{name}` (they have: {}). Classes compiled without -g call theirs arg0, arg1 and so on.",
                    known.join(", ")
                ));
            }
            for (unit, target) in having {
                let Ok(plan) = unit.drivers.plan(&job.catalog, &unit.scope, target) else { continue };
                Space::new(&plan, &restrictions(&job.options.rules, unit, target))
                    .map_err(|cause| bad_input!("in {}: {cause}", target.label()))?;
            }
        }
    }
    Ok(())
}

/// The subject, or the reason why no test can call the target.
pub fn subject(job: &Job, unit: &Unit, goals: &Arc<Goals>, target: &Target) -> std::result::Result<Subject, String> {
    let plan = unit.drivers.plan(&job.catalog, &unit.scope, target)?;
    let space = Space::new(&plan, &restrictions(&job.options.rules, unit, target))?;
    let is_target = |key: u32| {
        let method = &job.world.map.methods()[key as usize];
        unit.targets.iter().any(|target| target.index == method.index && Arc::ptr_eq(&target.class, &method.class))
    };
    let own = goals.reachable(&goals.entries_of(target), |key| !is_target(key));
    Ok(Subject { plan: Arc::new(plan), space, goals: goals.clone(), own, inquiry: None })
}
