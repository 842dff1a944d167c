//! Who answers a run's calls of inexact functions.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use jvm_interp::{MathClass, MathFn, MathOracle};

/// A call of the real JVM takes as long as thousands of instructions, so `libm` answers any more than these.
const MAX_EXACT_CALLS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MathMode {
    Libm,
    /// The real JVM.
    Platform,
    /// The real JVM, with `StrictMath` in place of `Math`, as on a platform without intrinsics.
    Strict,
    /// `Math` is off by this many ulps, as it may be on a platform that we don't have.
    Nudged(i32),
    /// The same, up for some results and down for others.
    Scattered(i32),
    /// Far enough off to show in any value that depends on `Math`, and by another amount for each result, so that
    /// two errors don't cancel.
    Exaggerated,
}

/// In ulps, give or take a half.
const EXAGGERATION: i32 = 1 << 14;

/// A function, and the raw bits of its arguments.
type Call = (MathClass, MathFn, [u64; 2]);

/// Answers the calls of one run, and remembers them.
pub struct MathLog {
    mode: MathMode,
    oracle: Arc<dyn MathOracle>,
    calls: Mutex<IndexMap<Call, f64>>,
}

impl MathLog {
    pub fn new(mode: MathMode, oracle: Arc<dyn MathOracle>) -> MathLog {
        MathLog { mode, oracle, calls: Mutex::default() }
    }

    fn calls(&self) -> MutexGuard<'_, IndexMap<Call, f64>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether `libm` had to answer some calls.
    pub fn overflowed(&self) -> bool {
        self.calls().len() >= MAX_EXACT_CALLS
    }

    /// The distinct calls of `Math` whose results another platform may give otherwise.
    pub fn platform_calls(&self) -> Vec<(MathFn, [f64; 2], f64)> {
        let calls = self.calls();
        let of_math = calls.iter().filter(|((class, ..), result)| *class == MathClass::Math && result.is_finite());
        of_math.map(|(&(_, function, arguments), &result)| (function, arguments.map(f64::from_bits), result)).collect()
    }
}

/// Moves a result that was rounded. One with few digits is taken as exact, as `pow(3, 2)` and `cos(0)` must be.
fn nudge(result: f64, ulps: i32) -> f64 {
    let moved = f64::from_bits(result.to_bits().wrapping_add_signed(ulps.into()));
    let is_whole = result.fract() == 0.0 && result.abs() < 1e16;
    if result.is_normal() && moved.is_normal() && !is_whole && result.to_bits().trailing_zeros() < 20 {
        moved
    } else {
        result
    }
}

impl MathOracle for MathLog {
    fn evaluate(&self, class: MathClass, function: MathFn, a: f64, b: f64) -> f64 {
        let approximate = || function.approximate(a, b);
        let class = match (self.mode, class) {
            (MathMode::Nudged(ulps), MathClass::Math) => return nudge(approximate(), ulps),
            (MathMode::Scattered(ulps), MathClass::Math) => {
                let result = approximate();
                return nudge(result, if result.to_bits().count_ones().is_multiple_of(2) { ulps } else { -ulps });
            }
            (MathMode::Exaggerated, MathClass::Math) => {
                let result = approximate();
                return nudge(result, EXAGGERATION + (result.to_bits() >> 8) as i32 % EXAGGERATION / 2);
            }
            (MathMode::Strict, _) => MathClass::StrictMath,
            _ => class,
        };
        let key = (class, function, [a.to_bits(), if function.arity() == 2 { b.to_bits() } else { 0 }]);
        let mut calls = self.calls();
        match calls.get(&key) {
            Some(&known) => known,
            None if calls.len() >= MAX_EXACT_CALLS => approximate(),
            None => *calls.entry(key).or_insert(self.oracle.evaluate(class, function, a, b)),
        }
    }
}
