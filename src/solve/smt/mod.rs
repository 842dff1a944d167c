//! Asks Z3. Conditions go to it as SMT-LIB text, since its Rust API lacks the floating-point conversions.

mod bits;
mod export;
mod linear;

use std::cell::Cell;
use std::time::{Duration, Instant};

use jvm_interp::Num;
use z3::ast::{BV, Int, Real};
use z3::{Config, Context, Model, Params, SatResult, Solver, StatisticsValue};

use super::machine::Machine;
use super::number::{nearest, width, wrap};
use super::problem::{Problem, Slot, Variable};
pub use bits::{Encoding, Opaque};
pub use export::smt_lib;
pub use linear::Linearisation;

const CONTEXT_TICKS: u64 = 2_000_000;
/// Beyond this, Z3 spends seconds on huge coefficients without counting them as work.
const MAX_LINEAR_TERMS: usize = 3_000;
const CHECK_TICKS: u64 = 400_000;

pub enum Verdict {
    /// The machine's point with Z3's values for the goals' variables. It is yet to be checked.
    Sat(Vec<u64>),
    Unsat,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Logic {
    Linear,
    Bits,
    Floating,
}

impl Logic {
    /// The time that a unit of Z3's resource limit stands for.
    fn ticks_per_unit(self) -> u64 {
        match self {
            Logic::Linear => 500,
            Logic::Bits => 400,
            Logic::Floating => 1_000,
        }
    }

    /// On a dense linear system, Z3's exact fractions can grow for many minutes within a few units of its resource limit.
    /// This allows ten seconds and ten times what `ticks` stand for, which no other query comes near.
    fn timeout(self, ticks: u64) -> Option<Duration> {
        (self == Logic::Linear).then(|| Duration::from_secs(10) + Duration::from_nanos(ticks.saturating_mul(100)))
    }

    fn solver(self) -> Solver {
        let tactic = |name| z3::Tactic::new(name);
        match self {
            Logic::Linear => tactic("simplify").and_then(&tactic("smt")).solver(),
            Logic::Bits => tactic("qfbv").solver(),
            Logic::Floating => tactic("qffp").solver(),
        }
    }
}

/// A question for Z3, as declarations and nested `let`s around a conjunction.
struct Script {
    logic: Logic,
    declarations: Vec<String>,
    bindings: Vec<(Slot, String)>,
    facts: Vec<String>,
    /// The positions of the declared variables.
    variables: Vec<usize>,
}

impl Script {
    fn new(logic: Logic) -> Script {
        Script { logic, declarations: Vec::new(), bindings: Vec::new(), facts: Vec::new(), variables: Vec::new() }
    }

    fn declare(&mut self, name: &str, sort: &str) {
        self.declarations.push(format!("(declare-const {name} {sort})"));
    }

    fn text(&self) -> String {
        let lets: String =
            self.bindings.iter().map(|(slot, term)| format!("(let (({} {term}))\n", name(*slot))).collect();
        let closing = ")".repeat(self.bindings.len());
        format!("{}\n(assert {lets}(and true {}){closing})", self.declarations.concat(), self.facts.join("\n"))
    }
}

fn name(slot: Slot) -> String {
    format!("t{slot}")
}

/// The slots that `goals` need, in order. The operands of a slot that `is_leaf` are not needed for it.
fn needed_slots(problem: &Problem, goals: &[usize], is_leaf: impl Fn(Slot) -> bool) -> Vec<Slot> {
    let is_needed = problem.feeding(goals.iter().flat_map(|&goal| problem.goals[goal].sides()), is_leaf);
    (0..is_needed.len()).filter(|&slot| is_needed[slot]).collect()
}

/// One solver's Z3. A context's history changes its models, so none is shared, and most solvers never need one.
#[derive(Default)]
pub struct Smt {
    context: Option<Context>,
}

impl Smt {
    /// Solves linear goals over the integers and the reals, where nothing wraps or rounds, so that `Unsat` proves
    /// nothing. Terms that aren't linear keep their values in `machine`.
    pub fn solve_linear(&mut self, machine: &mut Machine, goals: &[usize], how: Linearisation, ticks: u64) -> Verdict {
        let script = linear::script(machine, goals, how);
        if script.bindings.len() > MAX_LINEAR_TERMS { Verdict::Unknown } else { self.check(machine, &script, ticks) }
    }

    /// Solves goals bit-precisely.
    pub fn solve_bits(&mut self, machine: &mut Machine, goals: &[usize], encoding: Encoding, ticks: u64) -> Verdict {
        match bits::script(machine, goals, encoding, ticks) {
            Some(script) => self.check(machine, &script, ticks),
            None => Verdict::Unknown,
        }
    }

    fn check(&mut self, machine: &mut Machine, script: &Script, ticks: u64) -> Verdict {
        let context = self.context.get_or_insert_with(|| {
            machine.charge(CONTEXT_TICKS);
            new_context()
        });
        let (logic, variables, mut point) = (script.logic, &machine.problem.variables, machine.point());
        let (verdict, units) = z3::with_z3_context(context, || {
            let solver = logic.solver();
            let mut params = Params::new();
            let allowed_units = 1 + ticks / logic.ticks_per_unit();
            params.set_u32("rlimit", u32::try_from(allowed_units).unwrap_or(u32::MAX));
            let timeout = logic.timeout(ticks);
            if let Some(timeout) = timeout {
                params.set_u32("timeout", u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX));
            }
            // Z3 would otherwise take over the interrupt signal while it runs.
            params.set_bool("ctrl_c", false);
            solver.set_params(&params);
            solver.from_string(script.text());
            let (before, start) = (units_spent(&solver), Instant::now());
            let verdict = match solver.check() {
                SatResult::Unsat => Verdict::Unsat,
                SatResult::Unknown => Verdict::Unknown,
                SatResult::Sat => {
                    let model = solver.get_model();
                    for &position in &script.variables {
                        let value = model.as_ref().and_then(|model| read(model, logic, &variables[position]));
                        point[position] = value.unwrap_or(point[position]);
                    }
                    Verdict::Sat(point)
                }
            };
            // The count at a timeout would differ from run to run.
            let is_timed_out = timeout.is_some_and(|timeout| start.elapsed() >= timeout);
            (verdict, if is_timed_out { allowed_units } else { units_spent(&solver).saturating_sub(before) })
        });
        machine.charge(CHECK_TICKS + units * logic.ticks_per_unit());
        verdict
    }
}

/// The crate lends a new context only to a closure that can't return it.
fn new_context() -> Context {
    thread_local!(static MADE: Cell<Option<Context>> = const { Cell::new(None) });
    z3::with_z3_config(&Config::new(), || MADE.set(Some(Context::thread_local())));
    MADE.take().expect("the closure has run")
}

fn units_spent(solver: &Solver) -> u64 {
    match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(units)) => units.into(),
        Some(StatisticsValue::Double(units)) => units as u64,
        None => 0,
    }
}

/// `None` for a variable that the model leaves free.
fn read(model: &Model, logic: Logic, variable: &Variable) -> Option<u64> {
    let (name, num) = (name(variable.slot), variable.num);
    let raw = match logic {
        Logic::Linear if num.is_floating() => {
            let decimal = model.get_const_interp(&Real::new_const(name))?.approx(400);
            nearest(num, decimal.trim_end_matches('?').parse().ok()?)
        }
        Logic::Linear => model.get_const_interp(&Int::new_const(name))?.as_i64()? as u64,
        Logic::Bits | Logic::Floating => {
            let bits = model.get_const_interp(&BV::new_const(name, width(num)))?.as_u64()?;
            if num == Num::Int { wrap(num, bits as i64) } else { bits }
        }
    };
    Some(variable.range.clamp(num, raw))
}
