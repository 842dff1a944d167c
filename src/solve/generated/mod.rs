//! Random conditions with known solutions, and measurements of the solvers on them.
//!
//! The unit tests use a few hundred of them, and `benches/solver` many more.

pub mod cost_fit;
pub mod edge_values;
pub mod planted;
pub mod success_rates;
mod thin;
