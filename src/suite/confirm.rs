//! Decides what a test may assert: the values that a real JVM gives, where they are the same everywhere.

use driver_gen::{Check, MathCall, Script, Statics, Value};
use jvm_interp::Source;

use super::findings::describe_value;
use super::vary::Showing;
use super::{Builder, JvmReplay, Mismatch};
use crate::error::Result;
use crate::runner::{Exception, Outcome, RunOptions, Symbolic};
use crate::search::{FaultKind, Goal, GoalSet, fault_kind, goals_reached};

const MAX_PRINTED_LENGTH: usize = 1000;

pub struct Confirmed {
    pub script: Script,
    pub checks: Vec<Check>,
    pub printed: Option<String>,
    pub statics: Statics,
    pub assumed_math: Vec<MathCall>,
    pub marks: Vec<u32>,
    pub goals: GoalSet,
    /// The kind of finding that its exception is, with the exception and where it came from.
    pub fault: Option<(FaultKind, Exception)>,
}

/// Whether `Double.toString` may spell a number in the text otherwise in another release, as it does `2e23` in 17.
fn has_unportable_number(value: &Value) -> bool {
    let Value::Text(units) = value else { return false };
    let text = String::from_utf16_lossy(units);
    let mut numbers = text.split(|letter: char| !letter.is_ascii_digit() && !matches!(letter, '.' | 'E'));
    numbers.any(|number| {
        let (digits, exponent) =
            number.split_once('E').map_or((number, None), |(digits, exponent)| (digits, Some(exponent)));
        let is_decimal = digits.trim_matches('.').contains('.');
        is_decimal
            && (exponent.is_some_and(|exponent| !exponent.is_empty()) || digits.trim_matches(['0', '.']).len() > 18)
    })
}

/// Removes the last check, which is of what the call printed, and gives that text if there is nothing else to assert.
fn take_printed(checks: &mut Vec<Check>) -> Option<String> {
    let Value::Text(text) = checks.pop()?.expected else { return None };
    let is_only_sign = checks.len() == 1 && checks[0].expected == Value::Unknown;
    String::from_utf16(&text).ok().filter(|_| is_only_sign && (1..=MAX_PRINTED_LENGTH).contains(&text.len()))
}

impl Builder<'_> {
    pub(super) fn observe_and_confirm(&mut self, script: Script) -> Result<Option<Confirmed>> {
        let script = self.runner.without_unread_inputs(script);
        let mut script = self.observe(script);
        let is_observed = script.steps.len() > script.call + 1;
        let confirmed = self.confirm(&script)?;
        // An observation that isn't asserted is clutter, and one that throws would fail the test.
        let is_useful = |check: &Check| !matches!(check.expected, Value::Unknown | Value::Threw(_));
        let useful: Vec<bool> = confirmed.iter().flat_map(|confirmed| &confirmed.checks[1..]).map(is_useful).collect();
        if !is_observed || (confirmed.is_some() && !useful.contains(&false)) {
            return Ok(confirmed);
        }
        let observations = script.steps.split_off(script.call + 1);
        script
            .steps
            .extend(observations.into_iter().zip(useful).filter(|(_, is_useful)| *is_useful).map(|(step, _)| step));
        let is_sound = |confirmed: &Confirmed| {
            !confirmed.checks[1..].iter().any(|check| matches!(check.expected, Value::Threw(_)))
        };
        Ok(self.confirm(&script)?.filter(is_sound))
    }

    /// `None` if the script makes no test that passes everywhere.
    pub(super) fn confirm(&mut self, script: &Script) -> Result<Option<Confirmed>> {
        let options = RunOptions { symbolic: Symbolic::All, ..RunOptions::OBSERVED };
        let run = self.runner.run(&mut self.arena, script, options);
        let Some(mut goals) = goals_reached(self.shop.code, script, &run) else { return Ok(None) };
        let fault = match &run.outcome {
            Outcome::Threw(thrown) => fault_kind(thrown).map(|kind| (kind, thrown.clone())),
            _ => None,
        };
        let (sources, changed) = (&run.sources, &run.observations.changed_statics);
        // A generator in a static field was made before shadows were on, and shows only by its changing state.
        let draws_from_static =
            sources.contains(&Source::Random) && changed.iter().any(|changed| changed.contents_changed);
        let is_unpredictable = run.path.has_unpredictable_branch || draws_from_static;
        let is_inexact = run.used_inexact_math;
        let (calls, is_approximate) =
            run.math_log.as_ref().map(|log| (log.platform_calls(), log.overflowed())).unwrap_or_default();
        let mut base = Showing::of(&run, script);
        let mut checks: Vec<Check> = base.values.iter().cloned().map(Check::exact).collect();

        if is_unpredictable {
            checks.fill(Check::exact(Value::Unknown));
        }
        let is_steady = sources.is_empty() || self.vary_environment(script, &mut base, &mut checks, sources);
        if !is_steady || (is_unpredictable && base.throws().iter().any(Option::is_some)) {
            return Ok(None);
        }
        let depends_on_math = is_inexact && !self.vary_math(script, &base, &mut checks);
        let assumed_math = if depends_on_math { self.assumptions(&calls) } else { Some(Vec::new()) };
        let Some(assumed_math) = assumed_math else { return Ok(None) };
        if !self.ask_jvm(script, !changed.is_empty(), is_approximate, &mut checks)? {
            return Ok(None);
        }
        self.keep_goals_shown_by(&base.marks, &mut goals);
        for check in checks.iter_mut().filter(|check| check.expected.contains(&has_unportable_number)) {
            check.expected = Value::Unknown;
        }
        let printed = take_printed(&mut checks);
        let statics = self.statics(changed);
        Ok(Some(Confirmed {
            script: script.clone(),
            checks,
            printed,
            statics,
            assumed_math,
            marks: base.marks,
            goals,
            fault,
        }))
    }

    /// `marks` are sorted.
    fn keep_goals_shown_by(&self, marks: &[u32], goals: &mut GoalSet) {
        let branches = marks.iter().flat_map(|&mark| self.shop.context.map.branches_covered_by(mark));
        let covered: GoalSet = branches.map(|&branch| Goal::Branch(branch)).collect();
        goals.retain(|goal| match goal {
            Goal::Branch(_) => covered.contains(goal),
            Goal::Probe(mark) => marks.binary_search(mark).is_ok(),
            _ => true,
        });
    }

    /// Takes the expected values from the real JVM. Tells whether the same steps throw there.
    fn ask_jvm(
        &mut self,
        script: &Script,
        changes_statics: bool,
        is_approximate: bool,
        checks: &mut [Check],
    ) -> Result<bool> {
        let Some(real) = self.shop.jvm.replay(script, changes_statics)?.map(|replay| real_values(script, replay))
        else {
            self.note_difference(script, &checks[0].expected, &Value::Threw("(the JVM ended)".to_owned()), "unknown");
            return Ok(false);
        };
        let mut again = None;
        for (index, (check, real)) in checks.iter_mut().zip(real).enumerate() {
            let throws = [&check.expected, &real].iter().any(|value| matches!(value, Value::Threw(_)));
            if !check.expected.is_same_as(&real) {
                let is_by_math = is_approximate || check.accepts(&real);
                self.note_difference(script, &check.expected, &real, if is_by_math { "math" } else { "unknown" });
                if throws {
                    return Ok(false);
                }
                if again.is_none() {
                    again = self.shop.jvm.replay(script, changes_statics)?.map(|replay| real_values(script, replay));
                }
            }
            let is_steady = again.as_ref().is_none_or(|again: &Vec<Value>| real.is_same_as(&again[index]));
            check.expected = if is_steady { known_parts(&check.expected, real) } else { Value::Unknown };
        }
        Ok(true)
    }

    fn note_difference(&mut self, script: &Script, interpreted: &Value, real: &Value, cause: &str) {
        let mismatch = Mismatch::new(self.shop.scope, script, cause, describe_value(interpreted), describe_value(real));
        if !self.suite.differences.contains(&mismatch) {
            self.suite.differences.push(mismatch);
        }
    }
}

/// As [`Showing::values`]. If a step before the call threw, that stands for the call's value.
pub fn real_values(script: &Script, mut replay: JvmReplay) -> Vec<Value> {
    let mut values = replay.values.split_off(script.call.min(replay.values.len().saturating_sub(1)));
    values.resize(script.steps.len() - script.call, Value::Unknown);
    values.push(Value::Text(replay.printed.encode_utf16().collect()));
    values
}

/// The real value, but for the parts that the interpreter knows to be unpredictable.
fn known_parts(interpreted: &Value, real: Value) -> Value {
    match (interpreted, real) {
        (Value::Unknown, _) => Value::Unknown,
        (Value::Array { items: known, .. }, Value::Array { element, length, items }) if known.len() == items.len() => {
            Value::Array {
                element,
                length,
                items: known.iter().zip(items).map(|(known, item)| known_parts(known, item)).collect(),
            }
        }
        (_, real) => real,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_in_text_are_portable_only_if_short() {
        let is_portable = |text: &str| !has_unportable_number(&Value::Text(text.encode_utf16().collect()));
        assert!(["v=2.5", "END. 12345678901234567890", "0.30000000000000004", "1.0E-5"].map(is_portable) == [true; 4]);
        assert!(["1.9999999999999998E23", "x 2.0E23", "0.1000000000000000055511"].map(is_portable) == [false; 3]);
    }
}
