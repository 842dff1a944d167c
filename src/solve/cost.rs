//! Estimates the work of solving a path, for strategies that weigh it against a random test.

use jvm_interp::Relation;

use crate::expr::{Arena, Constraint, Traits};

pub const FEATURES: usize = 7;

/// The weights of [`Cost::features`] in the logarithm of the work. `make bench-solver ONLY=cost` fits them.
pub const WEIGHTS: [f64; FEATURES] = [4.59, 0.71, 0.14, 0.07, 0.31, -0.10, 0.49];

/// What is known of a path's condition without looking into its expressions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Roughly the terms on its tape.
    size: f32,
    equalities: f32,
    /// The greatest depth so far. A deeper constraint mostly extends an earlier one, as in a loop.
    depth: u32,
    traits: Traits,
    last_traits: Traits,
    last_is_equality: bool,
}

impl Cost {
    /// The typical work of the default solver at the least effort, in the units of `Solver::work`.
    pub fn work(self) -> f64 {
        libm::exp(self.features().iter().zip(WEIGHTS).map(|(feature, weight)| feature * weight).sum())
    }

    pub(super) fn features(self) -> [f64; FEATURES] {
        let is_non_linear = self.last_traits.has(Traits::NON_LINEAR);
        [
            1.0,
            libm::log(1.0 + f64::from(self.size)),
            f64::from(self.equalities.min(4.0)),
            f64::from(self.traits.has(Traits::INEXACT | Traits::CALL)),
            f64::from(is_non_linear),
            f64::from(self.last_is_equality),
            f64::from(self.last_is_equality && is_non_linear),
        ]
    }
}

/// The cost of the path that `previous` is for, with one more constraint.
pub fn estimate_cost(arena: &Arena, previous: Cost, next: &Constraint) -> Cost {
    let depths = [next.left, next.right].map(|side| arena.depth(side));
    let depth = depths[0].max(depths[1]);
    let new_terms = 1 + depths[0].min(6) + depths[1].min(6) + depth.saturating_sub(previous.depth.max(6));
    let traits = arena.traits(next.left) | arena.traits(next.right);
    let is_equality = next.comparison.relation == Relation::Eq;
    Cost {
        size: previous.size + new_terms as f32,
        equalities: previous.equalities + f32::from(is_equality),
        depth: depth.max(previous.depth),
        traits: traits | previous.traits,
        last_traits: traits,
        last_is_equality: is_equality,
    }
}
