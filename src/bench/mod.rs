//! Measurements of speed, each beside a yardstick. They are compiled only with the feature `bench`.

pub mod walk;

use std::time::Duration;

/// The times of one round, for the same work on both sides.
pub struct Pair {
    /// polywalk's time.
    pub ours: Duration,
    /// The yardstick's time.
    pub theirs: Duration,
}
