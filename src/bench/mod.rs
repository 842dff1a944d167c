//! The private code that the programs in `benches/` measure. It is no part of the library's interface.

mod shadow;
pub mod walk;

use std::time::Duration;

pub use shadow::shadowed;

/// What `benches/solver` measures.
pub mod solver {
    pub use crate::solve::Features;
    pub use crate::solve::generated::cost_fit::{explained_variance, fit_weights};
    pub use crate::solve::generated::planted::Tier;
    pub use crate::solve::generated::success_rates::{Engine, edge_conditions_missed, percent_refuted, percent_solved};
}

/// The times of one round, for the same work on both sides.
pub struct Pair {
    /// polywalk's time.
    pub ours: Duration,
    /// The yardstick's time.
    pub theirs: Duration,
}
