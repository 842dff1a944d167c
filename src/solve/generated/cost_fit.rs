//! Fits the weights of the cost estimate to the solver's counted work, by least squares on its logarithm.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::planted::Planted;
use crate::solve::cost::FEATURES;
use crate::solve::{Cost, Query, SolverOptions, estimate_cost, new_solver};

/// A row with the features of each random query, and the logarithm of its work.
fn samples(seeds: Range<u64>) -> (DMatrix<f64>, DVector<f64>) {
    let sample = |seed: u64| {
        let Planted { arena, domains, constraints, solution, .. } = &Planted::flipped_path(seed);
        let mut solver = new_solver(&SolverOptions::default(), seed, None);
        solver.solve(&Query { arena, domains, constraints, start: solution, effort: 0 }, &mut ());
        let cost = constraints.iter().fold(Cost::default(), |cost, next| estimate_cost(arena, cost, next));
        (cost.features(), libm::log(solver.work() as f64))
    };
    let (features, work): (Vec<[f64; FEATURES]>, Vec<f64>) = seeds.map(sample).unzip();
    (DMatrix::from_row_slice(work.len(), FEATURES, features.as_flattened()), DVector::from_vec(work))
}

/// The share of the variance in the work on these seeds' queries that `weights` explain.
pub fn explained_variance(seeds: Range<u64>, weights: &[f64]) -> f64 {
    let (features, work) = samples(seeds);
    let errors = &work - features * DVector::from_column_slice(weights);
    1.0 - errors.norm_squared() / work.add_scalar(-work.mean()).norm_squared()
}

/// The weights that fit these seeds' queries best.
pub fn fit_weights(seeds: Range<u64>) -> [f64; FEATURES] {
    let (features, work) = samples(seeds);
    let factors = features.tr_mul(&features).cholesky().expect("no feature follows from the others");
    let weights = factors.solve(&features.tr_mul(&work));
    std::array::from_fn(|feature| weights[feature])
}
