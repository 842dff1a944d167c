//! Section 3 of Wang et al.: what each strategy costs on Markov chains, beside the least that any could.

mod episode;
mod model;
mod optimum;
#[cfg(test)]
mod tests;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::Sheet;
use crate::error::{Result, bad_input};
use crate::report::name_of;
use crate::search::{StrategyKind, stable_hash};
pub use model::Model;
use optimum::Optimum;

/// A longer policy is nothing to read.
const MAX_POLICY_ROWS: usize = 60;

/// What came of one model.
#[derive(Serialize)]
pub struct Outcome {
    pub states: usize,
    pub optimum: f64,
    pub strategies: Vec<Cost>,
}

#[derive(Serialize)]
pub struct Cost {
    pub name: String,
    pub mean: f64,
    pub standard_error: f64,
}

pub struct Simulation {
    pub strategies: Vec<StrategyKind>,
    pub repetitions: u32,
    pub seed: u64,
}

impl Simulation {
    pub fn random_model(&self, size: u32, number: u32) -> Model {
        let seed = stable_hash(self.seed, &format!("model {number} of size {size}"));
        Model::random(size, &mut Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// `number` tells the models of one size apart.
    pub fn run(&self, model: &Model, number: u32) -> Result<Outcome> {
        let (states, optimum) = (model.graph.len(), optimum_of(model)?.cost());
        let measure = |&kind: &StrategyKind| {
            let name = name_of(&kind);
            let seed = stable_hash(self.seed, &format!("{name} on model {number} of size {states}"));
            let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
            let costs: Vec<f64> = (0..self.repetitions).map(|_| episode::cost(model, kind, seeds.random())).collect();
            let count = f64::from(self.repetitions);
            let mean = costs.iter().sum::<f64>() / count;
            let squares: f64 = costs.iter().map(|cost| (cost - mean) * (cost - mean)).sum();
            Cost { name, mean, standard_error: (squares / (count - 1.0).max(1.0) / count).sqrt() }
        };
        Ok(Outcome { states, optimum, strategies: self.strategies.iter().map(measure).collect() })
    }
}

fn optimum_of(model: &Model) -> Result<Optimum<'_>> {
    Optimum::of(model).ok_or_else(|| bad_input!("the model is too large for an exact optimum: give it fewer branches"))
}

/// The paper's Table 1. The outcomes of each size are together.
///
/// It divides mean by mean: a mean of ratios would be ruled by the chains that a few random tests cover.
pub fn relative_costs(outcomes: &[Outcome]) -> Sheet {
    let groups: Vec<&[Outcome]> = outcomes.chunk_by(|a, b| a.states == b.states).collect();
    let header = groups.iter().map(|group| format!("{} states", group[0].states));
    let mut sheet = Sheet::new("Mean cost over the optimal policy's, and its standard error", "Strategy", header);
    sheet.add("optimal", groups.iter().map(|_| "1".to_owned()));
    for (index, Cost { name, .. }) in outcomes.iter().take(1).flat_map(|outcome| &outcome.strategies).enumerate() {
        let cell = |group: &&[Outcome]| {
            let costs = || group.iter().map(|outcome| &outcome.strategies[index]);
            let optimum: f64 = group.iter().map(|outcome| outcome.optimum).sum();
            let variance: f64 = costs().map(|cost| cost.standard_error * cost.standard_error).sum();
            format!("{:.2} ± {:.2}", costs().map(|cost| cost.mean).sum::<f64>() / optimum, variance.sqrt() / optimum)
        };
        sheet.add(name, groups.iter().map(cell));
    }
    sheet
}

/// The optimal policy, unless it is long.
pub fn policy(model: &Model) -> Result<Option<Sheet>> {
    let policy = optimum_of(model)?.policy();
    let mut sheet = Sheet::new("The optimal policy", "Covered", ["Step", "Expected cost from here"].map(String::from));
    for &(covered, decision) in &policy {
        let covered: Vec<String> =
            (0..64).filter(|bit| covered >> bit & 1 == 1).map(|bit| (bit + 1).to_string()).collect();
        let mut path: Vec<String> =
            model.prefixes(decision.path).map(|step| (model.paths[step].last + 1).to_string()).collect();
        path.reverse();
        let step = if decision.path == 0 { "random test".to_owned() } else { format!("solve {}", path.join(" ")) };
        sheet.add(&format!("{{{}}}", covered.join(" ")), [step, format!("{:.3}", decision.cost)]);
    }
    Ok((policy.len() <= MAX_POLICY_ROWS).then_some(sheet))
}
