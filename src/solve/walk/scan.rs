//! Tries a whole batch of values around the one that a disturbance chose. Through a hash, which has no slope
//! and no inverse, nothing helps but the number of tries.

use jvm_interp::Num;
use rand::RngExt;

use super::position::{BIT, Distance};
use super::search::Search;
use crate::solve::batch::Batch;
use crate::solve::engine::Random;
use crate::solve::interval::Range;
use crate::solve::kernel::Lanes;
use crate::solve::number::{from_rank, rank};
use crate::solve::problem::Variable;

/// The share of all work that scans may take. More would starve the descents, which solve smooth conditions.
const PERCENT_OF_WORK: u64 = 20;
/// The last bits of a floating-point number can't help a goal that is further than this from holding.
const CLOSE: Distance = 28 * BIT;
/// To draw the values and to choose among them.
const CHOICE_TICKS: u64 = 200;

#[derive(Default)]
pub struct Scanner {
    /// Once a scan is first wanted, the batch if one suits the problem.
    batch: Option<Option<Batch>>,
    ticks: u64,
}

impl Search<'_, '_> {
    /// A value near `centre`, if need be another, that meets all the variable's goals. Where there is none, or a scan
    /// isn't worth its work, it is `centre`: the best of the misses would undo the disturbance.
    pub fn scanned(&mut self, goal: usize, variable: usize, centre: u64) -> u64 {
        if !self.should_scan(variable) {
            return centre;
        }
        let (problem, machine) = (self.problem, &mut self.attempt.machine);
        let Some(batch) = self.scanner.batch.get_or_insert_with(|| Batch::new(machine)) else { return centre };
        let (Variable { num, slot, .. }, before) = (problem.variables[variable], machine.spent.ticks);
        let is_close = self.distances.of(goal) < CLOSE;
        let mut values = neighbours(&mut self.attempt.random, num, self.bounds.ranges[slot], centre, is_close);
        values[0] = centre;
        batch.evaluate(machine, variable, &values);
        machine.charge(CHOICE_TICKS);
        self.scanner.ticks += machine.spent.ticks - before;

        let current = machine.get(variable);
        let mut lanes = values.into_iter().zip(batch.misses());
        lanes.find(|&(value, &misses)| value != current && misses == 0).map_or(centre, |(value, _)| value)
    }

    fn should_scan(&self, variable: usize) -> bool {
        let (problem, machine) = (self.problem, &self.attempt.machine);
        // Nearly every lane would break it.
        let is_exact_and_met =
            |&goal: &u32| problem.goals[goal as usize].is_floating_equality() && self.distances.of(goal as usize) == 0;
        self.features.scanning
            && !self.is_member(variable)
            && self.scanner.ticks < machine.spent.ticks / 100 * PERCENT_OF_WORK
            && self.bounds.ranges[problem.variables[variable].slot].has_numbers()
            && !problem.cone(variable).goals.iter().any(is_exact_and_met)
    }
}

/// Values of `range` on both sides of `centre`, with every magnitude of distance as likely as any other.
fn neighbours(random: &mut Random, num: Num, range: Range, centre: u64, is_close: bool) -> Lanes {
    // The longest step, in bits of rank: 32 powers of two for floating point, and a few times an integer's size.
    let longest = match num {
        Num::Double => 57,
        Num::Float => 28,
        Num::Int | Num::Long => ((centre as i64).unsigned_abs().max(1).ilog2() + 3).clamp(12, 62),
    };
    let lengths = if num.is_floating() && !is_close { 12 } else { longest };
    let centre = rank(num, centre);
    std::array::from_fn(|_| {
        let bits: i64 = random.random();
        let step = bits >> (63 - longest + u32::from(bits as u8) * lengths / 256);
        from_rank(num, centre.saturating_add(step).clamp(range.low, range.high))
    })
}
