//! The walk's short-term memory, which keeps it from repeating what has just failed.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// The steps for which a variable stays tabu.
pub const TENURE: u32 = 3;
/// When this many points are tabu, they are all forgotten.
const MAX_POINTS: usize = 4_096;

pub struct Tabu {
    /// The steps that the walk has taken, and for each variable the step at which it is free again.
    now: u64,
    free_from: Vec<u64>,
    /// Hashes of the points that moves in the polytope have led to. A thin one may hold only a few.
    points: FxHashSet<u64>,
}

impl Tabu {
    pub fn new(variables: usize) -> Tabu {
        Tabu { now: 0, free_from: vec![0; variables], points: FxHashSet::default() }
    }

    pub fn forbids(&self, variable: usize) -> bool {
        self.free_from[variable] > self.now
    }

    pub fn forbid(&mut self, variable: usize) {
        self.free_from[variable] = self.now + u64::from(TENURE);
    }

    pub fn count_step(&mut self) {
        self.now += 1;
    }

    /// After a jump, what failed before says nothing.
    pub fn free_variables(&mut self) {
        self.now += u64::from(TENURE);
    }

    /// Makes `point` tabu. Whether it was free until now.
    pub fn visit(&mut self, point: &[u64]) -> bool {
        if self.points.len() == MAX_POINTS {
            self.points.clear();
        }
        self.points.insert(FxBuildHasher.hash_one(point))
    }
}
