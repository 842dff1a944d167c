//! Counts steps, and now and then looks for a loop that can be proved endless.

use super::{Frame, Pause};
use crate::interpreter::Interpreter;
use crate::outcome::{Limit, Stop};
use crate::shadow::Shadow;

/// The steps before the first look for an endless loop. Each later one comes four times as late.
const FIRST_PROBE: u64 = 20_000;
/// How many jumps and calls one look lasts for.
const PROBE_LENGTH: u32 = 1_000;

/// Hands the inner loop its steps in portions.
#[derive(Default)]
pub(crate) struct Meter {
    /// What is left of the portion. The inner loop pauses when it is negative.
    pub fuel: i64,
    granted: u64,
    limit: u64,
    probe: Option<Probe>,
}

/// Brent's cycle detection, on the states at the heads of loops.
#[derive(Default)]
struct Probe {
    pauses: u32,
    saved: Option<State>,
    since_saved: u32,
    patience: u32,
}

#[derive(PartialEq)]
struct State {
    at: Frame,
    depth: usize,
    objects: usize,
    ticks: u64,
    registers: Vec<u64>,
}

impl Meter {
    pub fn new(limit: u64) -> Meter {
        let mut meter = Meter { limit: limit.min(i64::MAX as u64 / 8), ..Meter::default() };
        meter.grant_until(FIRST_PROBE);
        meter
    }

    pub fn steps(&self) -> u64 {
        self.granted.wrapping_add_signed(-self.fuel)
    }

    pub fn charge(&mut self, steps: usize) {
        self.fuel -= steps as i64;
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.steps() > self.limit { Err(Stop::Limit(Limit::Steps)) } else { Ok(()) }
    }

    fn grant_until(&mut self, step: u64) {
        let (steps, step) = (self.steps(), step.min(self.limit));
        (self.granted, self.fuel) = (step, step as i64 - steps as i64);
    }

    /// Control or the heap is about to change unseen, so no state from before proves anything.
    pub fn forget_state(&mut self) {
        if let Some(probe) = &mut self.probe {
            probe.saved = None;
        }
    }
}

impl<S: Shadow> Interpreter<S> {
    /// Gives the inner loop more fuel. During a probe it gets none, so that it pauses at every jump and call.
    pub(super) fn refuel(&mut self, pause: Pause) -> Result<(), Stop> {
        self.meter.check()?;
        let mut probe = self.meter.probe.take().unwrap_or_default();
        probe.pauses += 1;
        let wrote = self.heap.watch_writes(probe.pauses < PROBE_LENGTH);
        if probe.pauses == PROBE_LENGTH {
            self.meter.grant_until(self.meter.steps() * 4);
            return Ok(());
        }
        let caller_depth = self.frames.len() - usize::from(matches!(pause, Pause::Called));
        if wrote || probe.saved.as_ref().is_some_and(|saved| caller_depth < saved.depth) {
            probe.saved = None;
        }
        if matches!(pause, Pause::Jumped { from } if self.is_back_edge(from)) && probe.has_seen(self.state()) {
            return Err(Stop::Hang(self.site()));
        }
        self.meter.probe = Some(probe);
        self.meter.grant_until(self.meter.steps() - 1);
        Ok(())
    }

    fn is_back_edge(&self, from: u32) -> bool {
        self.at.pc <= from && self.site().instruction <= self.program.sites[from as usize].instruction
    }

    fn state(&self) -> State {
        State {
            at: self.at,
            depth: self.frames.len(),
            objects: self.heap.object_count(),
            ticks: self.environment.ticks,
            registers: self.stack[self.at.base as usize..self.frame_end()].iter().map(|slot| slot.bits).collect(),
        }
    }
}

impl Probe {
    fn has_seen(&mut self, state: State) -> bool {
        if self.saved.as_ref() == Some(&state) {
            return true;
        }
        self.since_saved += 1;
        if self.saved.is_none() || self.since_saved > self.patience {
            self.patience = self.since_saved * 2;
            self.since_saved = 0;
            self.saved = Some(state);
        }
        false
    }
}
