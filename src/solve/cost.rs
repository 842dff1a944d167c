//! Estimates the work of solving a path, for strategies that weigh it against a random test.

use crate::expr::{Arena, Constraint};

/// The estimated work to solve a path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    size: f32,
}

impl Cost {
    /// In the units of [`Solver::work`](super::Solver::work).
    pub fn work(self) -> f64 {
        2000.0 + 20.0 * f64::from(self.size)
    }
}

/// The cost of the path that `previous` is for, with one more constraint.
pub fn estimate_cost(arena: &Arena, previous: Cost, next: &Constraint) -> Cost {
    Cost { size: previous.size + 1.0 + (arena.depth(next.left) + arena.depth(next.right)).min(8) as f32 }
}
