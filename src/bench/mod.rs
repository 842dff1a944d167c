//! The parts of `make bench` that time private code. They are no part of the library's interface.

mod shadow;
pub mod walk;

use std::time::Duration;

pub use shadow::shadowed;

/// The times of one round, for the same work on both sides.
pub struct Pair {
    /// polywalk's time.
    pub ours: Duration,
    /// The yardstick's time.
    pub theirs: Duration,
}
