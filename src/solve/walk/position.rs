//! How far a point is from a solution, in a measure that is comparable across goals.

use jvm_interp::Relation;

use super::exits::{Exit, MAX_WATCHED_GOALS, exits_of, wants_nan};
use crate::solve::machine::{Machine, Saved};
use crate::solve::number::{nearest, rank, spacing};
use crate::solve::problem::{Goal, Problem};

/// A number of wrong bits, in fixed point so that sums can be updated exactly. Zero only at a solution.
pub type Distance = u64;

pub const BIT: Distance = 1 << 32;
/// The distance of an excused equality that doesn't hold. It is too slight to count as a violation.
pub const LAST_BITS: Distance = 1;
/// The price of any violation, however slight.
const VIOLATED: Distance = 16 * BIT;
const HOPELESS: Distance = 128 * BIT;

/// Roughly `log2(1 + value)`, and monotone.
#[inline]
fn bits_in(value: f64) -> Distance {
    (((1.0 + value).to_bits() - 1f64.to_bits()) >> 20).min(HOPELESS)
}

/// Each goal's distance at the machine's point.
#[derive(Default)]
pub struct Distances {
    each: Vec<Distance>,
    sum: Distance,
    pub total: Distance,
}

/// A point to return to.
#[derive(Default)]
pub struct Position {
    machine: Saved,
    pub distances: Distances,
}

impl Position {
    pub fn record(&mut self, machine: &Machine, distances: &Distances) {
        machine.save(&mut self.machine);
        self.distances.copy_from(distances);
    }

    pub fn restore(&self, machine: &mut Machine, distances: &mut Distances) {
        machine.restore(&self.machine);
        distances.copy_from(&self.distances);
    }
}

impl Distances {
    fn copy_from(&mut self, other: &Distances) {
        self.each.clone_from(&other.each);
        (self.sum, self.total) = (other.sum, other.total);
    }

    pub fn of(&self, goal: usize) -> Distance {
        self.each[goal]
    }

    pub fn violated(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.each.len()).filter(|&goal| self.each[goal] > LAST_BITS)
    }

    /// Measures `goals` again.
    #[inline]
    pub fn update(&mut self, machine: &Machine, scales: &Scales, goals: impl Iterator<Item = usize>) {
        self.each.resize(scales.units.len(), 0);
        for goal in goals {
            let distance = match scales.units[goal] {
                _ if machine.holds(goal) => 0,
                Some(scale) => VIOLATED + gap(machine, goal, scale, scales),
                None => LAST_BITS,
            };
            self.sum = self.sum - std::mem::replace(&mut self.each[goal], distance) + distance;
        }
        self.total = self.sum + machine.thrown().len() as Distance * HOPELESS;
    }
}

/// The mean of two counts of bits. Units in the last place hardly change on the way across zero,
/// and the difference says nothing among tiny or infinite numbers.
#[inline]
fn gap(machine: &Machine, position: usize, scale: f64, scales: &Scales) -> Distance {
    let goal = &machine.problem.goals[position];
    let residual = machine.residual(position).abs();
    if goal.comparison.relation == Relation::Ne {
        let offsets = scales.exits(position).iter().map(|exit| bits_in(exit.edge(machine).1.abs() / f64::EPSILON));
        return offsets.min().unwrap_or(0);
    }
    if residual.is_nan() {
        return HOPELESS;
    }
    let [left, right] = [goal.left, goal.right].map(|slot| rank(goal.comparison.num, machine.values[slot]));
    (bits_in(residual * scale) + bits_in(left.abs_diff(right) as f64)) / 2
}

/// How each goal's distance is measured.
pub struct Scales {
    /// The units in the last place that a difference of 1 is worth. An excused goal has none.
    units: Vec<Option<f64>>,
    /// The last goals that ask for a NaN, with the places where one may arise.
    exits: Vec<(usize, Vec<Exit>)>,
}

impl Scales {
    pub fn new(problem: &Problem) -> Scales {
        let scale = |goal: &Goal| {
            let of = |raw| 1.0 / spacing(goal.comparison.num, raw);
            let constant = problem.literal(goal.right).or(problem.literal(goal.left));
            constant
                .map(of)
                .filter(|scale| (1e-30..1e30).contains(scale))
                .unwrap_or(of(nearest(goal.comparison.num, 1.0)))
        };
        let watched = (0..problem.goals.len()).rev().filter(|&goal| wants_nan(problem, goal)).take(MAX_WATCHED_GOALS);
        Scales {
            units: problem.goals.iter().map(scale).map(Some).collect(),
            exits: watched.map(|goal| (goal, exits_of(problem, goal))).collect(),
        }
    }

    pub fn exits(&self, goal: usize) -> &[Exit] {
        self.exits.iter().find(|watched| watched.0 == goal).map_or(&[], |watched| &watched.1)
    }

    /// If the goal is a floating-point equality, its misses count as [`LAST_BITS`] from now on.
    pub fn excuse(&mut self, problem: &Problem, goal: usize) {
        self.units[goal].take_if(|_| problem.goals[goal].is_floating_equality());
    }
}
