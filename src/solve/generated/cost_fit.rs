//! Fits the weights of the cost estimate to the solver's counted work, by least squares on its logarithm.

use std::ops::Range;

use super::planted::Planted;
use crate::solve::cost::FEATURES;
use crate::solve::linear_algebra::{dot, solve_by_cholesky};
use crate::solve::{Cost, Query, SolverOptions, estimate_cost, new_solver};

/// The features of random queries, and the logarithm of their work.
fn samples(seeds: Range<u64>) -> Vec<([f64; FEATURES], f64)> {
    let sample = |seed: u64| {
        let Planted { arena, domains, constraints, solution, .. } = &Planted::flipped_path(seed);
        let mut solver = new_solver(&SolverOptions::default(), seed, None);
        solver.solve(&Query { arena, domains, constraints, start: solution, effort: 0 }, &mut ());
        let cost = constraints.iter().fold(Cost::default(), |cost, next| estimate_cost(arena, cost, next));
        (cost.features(), libm::log(solver.work() as f64))
    };
    seeds.map(sample).collect()
}

/// The share of the variance in the work on these seeds' queries that `weights` explain.
pub fn explained_variance(seeds: Range<u64>, weights: &[f64]) -> f64 {
    let samples = samples(seeds);
    let mean = samples.iter().map(|sample| sample.1).sum::<f64>() / samples.len() as f64;
    let left: f64 = samples.iter().map(|(features, work)| (work - dot(features, weights)).powi(2)).sum();
    1.0 - left / samples.iter().map(|sample| (sample.1 - mean).powi(2)).sum::<f64>()
}

/// The weights that fit these seeds' queries best.
pub fn fit_weights(seeds: Range<u64>) -> [f64; FEATURES] {
    let (mut matrix, mut weights) = ([0.0; FEATURES * FEATURES], [0.0; FEATURES]);
    for (features, work) in &samples(seeds) {
        for (row, feature) in features.iter().enumerate() {
            weights[row] += feature * work;
            (0..FEATURES).for_each(|column| matrix[row * FEATURES + column] += feature * features[column]);
        }
    }
    solve_by_cholesky(&mut matrix, &mut weights);
    weights
}
