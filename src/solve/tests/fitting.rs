//! Fits the weights of the cost estimate to the solver's counted work, by least squares on its logarithm.

use super::planted::Planted;
use crate::solve::cost::{FEATURES, WEIGHTS};
use crate::solve::linear_algebra::{dot, solve_by_cholesky};
use crate::solve::{Cost, Query, SolverOptions, estimate_cost, new_solver};

/// The features of random queries, and the logarithm of their work.
fn samples(seeds: std::ops::Range<u64>) -> Vec<([f64; FEATURES], f64)> {
    let sample = |seed: u64| {
        let Planted { arena, domains, constraints, solution, .. } = &Planted::flipped_path(seed);
        let mut solver = new_solver(&SolverOptions::default(), seed, None);
        solver.solve(&Query { arena, domains, constraints, start: solution, effort: 0 }, &mut ());
        let cost = constraints.iter().fold(Cost::default(), |cost, next| estimate_cost(arena, cost, next));
        (cost.features(), libm::log(solver.work() as f64))
    };
    seeds.map(sample).collect()
}

/// The share of the variance that `weights` explain.
fn explained(samples: &[([f64; FEATURES], f64)], weights: &[f64]) -> f64 {
    let mean = samples.iter().map(|sample| sample.1).sum::<f64>() / samples.len() as f64;
    let left: f64 = samples.iter().map(|(features, work)| (work - dot(features, weights)).powi(2)).sum();
    1.0 - left / samples.iter().map(|sample| (sample.1 - mean).powi(2)).sum::<f64>()
}

#[test]
fn the_cost_estimate_follows_the_counted_work() {
    let share = explained(&samples(1_000_000..1_000_200), &WEIGHTS);
    assert!(share > 0.4, "the weights explain only {share:.2} of the variance: fit them again");
}

#[test]
#[ignore = "a measurement: see docs/solver.md"]
fn fit_cost_weights() {
    let fitted = samples(0..10_000);
    let (mut matrix, mut weights) = ([0.0; FEATURES * FEATURES], [0.0; FEATURES]);
    for (features, work) in &fitted {
        for (row, feature) in features.iter().enumerate() {
            weights[row] += feature * work;
            (0..FEATURES).for_each(|column| matrix[row * FEATURES + column] += feature * features[column]);
        }
    }
    solve_by_cholesky(&mut matrix, &mut weights);
    let share = explained(&samples(10_000..12_000), &weights);
    println!("WEIGHTS = {weights:.2?}, which explain {share:.2} of the variance of other queries");
    assert!(share > 0.4);
}
