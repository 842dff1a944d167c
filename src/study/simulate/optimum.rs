//! The optimal policy of the decision process whose states are the sets of covered states.
//!
//! Coverage only grows, so the process has no cycle but for steps that cover nothing. One recursion solves it exactly.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::model::{Model, States};

/// Covered sets times paths: about ten seconds and 200 MB at most.
const MAX_WORK: usize = 1_000_000_000;
const MAX_SETS: usize = 4_000_000;

#[derive(Clone, Copy)]
pub struct Decision {
    /// The path to solve. The shortest, 0, is a random test.
    pub path: usize,
    /// The expected cost of covering the rest.
    pub cost: f64,
}

pub struct Optimum<'a> {
    model: &'a Model,
    decisions: FxHashMap<States, Decision>,
}

impl Optimum<'_> {
    /// `None` if the model is too large.
    pub fn of(model: &Model) -> Option<Optimum<'_>> {
        let mut optimum = Optimum { model, decisions: FxHashMap::default() };
        optimum.decisions.insert(model.all_states(), Decision { path: 0, cost: 0.0 });
        optimum.solve(0)?;
        Some(optimum)
    }

    pub fn cost(&self) -> f64 {
        self.decisions[&0].cost
    }

    fn solve(&mut self, covered: States) -> Option<f64> {
        if let Some(decision) = self.decisions.get(&covered) {
            return Some(decision.cost);
        }
        let paths = &self.model.paths;
        if self.decisions.len() > MAX_SETS.min(MAX_WORK / paths.len()) {
            return None;
        }
        // For a run that begins with each path: the chance of a gain, and that chance times the cost that then remains.
        let mut prospects = vec![(0.0, 0.0); paths.len()];
        let mut best = Decision { path: 0, cost: f64::INFINITY };
        for (index, path) in paths.iter().enumerate().rev() {
            if path.children.is_empty() && path.states & !covered != 0 {
                prospects[index] = (1.0, self.solve(covered | path.states)?);
            }
            let (chance, rest) = prospects[index];
            let cost = (if index == 0 { 1.0 } else { path.cost } + rest) / chance;
            if cost <= best.cost {
                best = Decision { path: index, cost };
            }
            if let Some(parent) = path.parent {
                prospects[parent].0 += path.probability * chance;
                prospects[parent].1 += path.probability * rest;
            }
        }
        self.decisions.insert(covered, best);
        Some(best.cost)
    }

    /// The decision for each covered set that the policy can get to.
    pub fn policy(&self) -> Vec<(States, Decision)> {
        let (model, mut sets, mut policy) = (self.model, IndexSet::from([0]), Vec::new());
        while let Some(&covered) = sets.get_index(policy.len()) {
            let decision = self.decisions[&covered];
            let ends = (0..model.paths.len()).filter(|&end| model.paths[end].children.is_empty());
            let ends = ends.filter(|&end| model.prefixes(end).any(|prefix| prefix == decision.path));
            sets.extend(ends.map(|end| covered | model.paths[end].states).filter(|&set| set != model.all_states()));
            policy.push((covered, decision));
        }
        policy
    }
}
