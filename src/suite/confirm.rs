//! Decides what a test may assert.
//!
//! A real JVM gives the expected values. The interpreter runs the script again in other surroundings (another `Math`,
//! locale, clock and identity hashes), and what changes there gets a tolerance or no assertion.

use driver_gen::{Check, MathCall, Script, Statics, Value};
use jvm_interp::{MathClass, Source, Thrown};

use super::findings::describe_value;
use super::{Builder, JvmReplay, Mismatch};
use crate::error::Result;
use crate::runner::{End, Location, MathMode, Runner, Symbolic};
use crate::search::{Merit, Merits, fault_kind, merits};
use crate::trace::Checks;

/// Interpreters 0 and 1 have another `Math` from the start, since initialisers call it too. The rest have other environments.
pub const VARIANTS: usize = 5;
const ENVIRONMENTS: std::ops::Range<usize> = 2..VARIANTS;
/// Java allows most inexact functions one ulp of error, so two platforms can be two apart.
const OTHER_PLATFORMS: [(usize, MathMode); 4] =
    [(0, MathMode::Strict), (1, MathMode::Nudged(2)), (1, MathMode::Nudged(-2)), (1, MathMode::Scattered(2))];
/// Far enough to show in any value that an inexact function feeds, where rounding may hide two ulps.
const FAR_NUDGE: MathMode = MathMode::Scattered(1 << 14);
const MAX_ASSUMPTIONS: usize = 48;
const MAX_PRINTED_LENGTH: usize = 1000;

pub struct Confirmed {
    pub script: Script,
    pub checks: Vec<Check>,
    pub printed: Option<String>,
    pub statics: Statics,
    pub assumed_math: Vec<MathCall>,
    pub marks: Vec<u32>,
    pub merits: Merits,
    /// The kind of finding that its exception is, with the exception and where it came from.
    pub fault: Option<(&'static str, Thrown, Option<Location>)>,
}

/// What one run in the interpreter showed.
struct Showing {
    /// The call's value, those of the later steps, and last what it printed.
    values: Vec<Value>,
    /// Sorted.
    marks: Vec<u32>,
}

impl Showing {
    fn of(runner: &mut Runner, script: &Script) -> Showing {
        let mut values = runner.values(script);
        values.resize(script.steps.len() - script.call, Value::Unknown);
        let is_predictable = !runner.trace().record.has_unpredictable_text;
        values.push(if is_predictable {
            Value::Text(runner.printed().encode_utf16().collect())
        } else {
            Value::Unknown
        });
        let mut marks: Vec<u32> = runner.all_marks().collect();
        marks.sort_unstable();
        marks.dedup();
        Showing { values, marks }
    }

    fn throws(&self) -> Vec<Option<&String>> {
        self.values.iter().map(|value| if let Value::Threw(class) = value { Some(class) } else { None }).collect()
    }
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

/// The other sources differ only between machines, so the coverage that they give here is real.
fn changes_between_runs(source: &Source) -> bool {
    matches!(source, Source::Clock | Source::Random | Source::IdentityHash | Source::SetOrder)
}

/// The next 1, 2 or 5 times a power of ten.
fn round_up(tolerance: f64) -> f64 {
    let exponent = libm::log10(tolerance).floor() as i32;
    let steps = [1, 2, 5, 10].into_iter().filter_map(|digit| format!("{digit}e{exponent}").parse::<f64>().ok());
    steps.into_iter().find(|&step| step >= tolerance).unwrap_or(tolerance)
}

/// The size of the last place of the largest floating-point number in a value.
fn ulp_of(value: &Value) -> f64 {
    match value {
        Value::Array { items, .. } => items.iter().map(ulp_of).fold(0.0, f64::max),
        _ => value
            .scalar()
            .and_then(|scalar| Some((scalar.0, scalar.floating().filter(|number| number.is_finite())?)))
            .map_or(0.0, |(prim, number)| {
                number.abs() * if prim == jvm_interp::Prim::Float { f32::EPSILON.into() } else { f64::EPSILON }
            }),
    }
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
        let end = self.runner.run(script, Symbolic::All, MathMode::Platform);
        let Some(mut merits) = merits(self.shop.goals, &self.runner, script, &end) else { return Ok(None) };
        let fault = match end {
            End::Threw(thrown) => {
                fault_kind(&self.runner, &thrown).map(|kind| (kind, thrown.clone(), self.runner.blame(&thrown.trace)))
            }
            _ => None,
        };
        let (sources, changed) = (self.runner.vm.sources(), self.runner.vm.changed_statics());
        // A generator in a static field was made before shadows were on, and shows only by its changing state.
        let draws_from_static =
            sources.contains(&Source::Random) && changed.iter().any(|changed| changed.contents_changed);
        let is_unpredictable = self.runner.trace().record.has_unpredictable_branch || draws_from_static;
        let is_inexact = self.runner.vm.used_inexact_math();
        let (calls, is_approximate) =
            self.runner.math_log().map(|log| (log.platform_calls(), log.overflowed())).unwrap_or_default();
        let mut base = Showing::of(&mut self.runner, script);
        let mut checks: Vec<Check> = base.values.iter().cloned().map(Check::exact).collect();

        if is_unpredictable {
            checks.fill(Check::exact(Value::Unknown));
        }
        let is_steady = sources.is_empty()
            || self.vary_environment(script, &mut base, &mut checks, sources.iter().any(changes_between_runs));
        if !is_steady || (is_unpredictable && base.throws().iter().any(Option::is_some)) {
            return Ok(None);
        }
        let depends_on_math = is_inexact && !self.vary_math(script, &base, &mut checks);
        let Some(assumed_math) = self.assumptions(if depends_on_math { &calls } else { &[] }, depends_on_math) else {
            return Ok(None);
        };
        if !self.ask_jvm(script, !changed.is_empty(), is_approximate, &mut checks)? {
            return Ok(None);
        }
        let map = &self.shop.world.map;
        let covered: Merits = base
            .marks
            .iter()
            .flat_map(|&mark| map.branches_covered_by(mark))
            .map(|&branch| Merit::Branch(branch))
            .collect();
        merits.retain(|merit| match merit {
            Merit::Branch(_) => covered.contains(merit),
            Merit::Probe(mark) => base.marks.binary_search(mark).is_ok(),
            _ => true,
        });
        for check in checks.iter_mut().filter(|check| check.expected.contains(&has_unportable_number)) {
            check.expected = Value::Unknown;
        }
        let printed = match checks.pop().map(|check| check.expected) {
            Some(Value::Text(text)) if (1..=MAX_PRINTED_LENGTH).contains(&text.len()) => String::from_utf16(&text).ok(),
            _ => None,
        };
        let printed = printed.filter(|_| checks.len() == 1 && checks[0].expected == Value::Unknown);
        let statics = self.statics(&changed);
        Ok(Some(Confirmed {
            script: script.clone(),
            checks,
            printed,
            statics,
            assumed_math,
            marks: base.marks,
            merits,
            fault,
        }))
    }

    fn show(&mut self, variant: usize, script: &Script, math: MathMode) -> Option<Showing> {
        let runner = self.variants[variant].get_or_insert_with(|| {
            let mut runner = Runner::new(self.shop.world, Checks::default());
            runner.vm.set_environment((variant + 1).saturating_sub(ENVIRONMENTS.start) as u32);
            runner
        });
        let end = runner.run(script, Symbolic::Nothing, math);
        matches!(end, End::Returned(_) | End::Threw(_)).then(|| Showing::of(runner, script))
    }

    /// Drops the values and marks that depend on the environment. Tells whether the same steps throw in each.
    fn vary_environment(
        &mut self,
        script: &Script,
        base: &mut Showing,
        checks: &mut [Check],
        marks_vary: bool,
    ) -> bool {
        for variant in ENVIRONMENTS {
            let Some(other) =
                self.show(variant, script, MathMode::Platform).filter(|other| other.throws() == base.throws())
            else {
                return false;
            };
            for (check, value) in checks.iter_mut().zip(&other.values).filter(|(check, value)| !check.accepts(value)) {
                check.expected = if matches!(value, Value::Threw(_)) { value.clone() } else { Value::Unknown };
            }
            base.marks.retain(|mark| !marks_vary || other.marks.binary_search(mark).is_ok());
        }
        true
    }

    /// Gives tolerances to the values that come through inexact functions. Tells whether the path is the same everywhere.
    fn vary_math(&mut self, script: &Script, base: &Showing, checks: &mut [Check]) -> bool {
        let is_same_path = |other: &Showing| {
            other.throws() == base.throws() && base.marks.iter().all(|mark| other.marks.binary_search(mark).is_ok())
        };
        let others: Vec<Option<Showing>> = OTHER_PLATFORMS
            .iter()
            .map(|&(variant, math)| self.show(variant, script, math).filter(is_same_path))
            .collect();
        let far = self.show(1, script, FAR_NUDGE).filter(is_same_path);
        for (index, check) in checks.iter_mut().enumerate() {
            let distance = |other: &Showing| check.expected.distance(&other.values[index]);
            let spread = others.iter().flatten().try_fold(0.0, |most: f64, other| Some(most.max(distance(other)?)));
            let is_fed = far.as_ref().and_then(distance).is_some_and(|distance| distance > 0.0);
            match spread {
                // Not a number near the expected one, but another integer, text or kind of number.
                None => check.expected = Value::Unknown,
                Some(spread) if spread > 0.0 || is_fed => {
                    check.tolerance = round_up((4.0 * spread).max(2.0 * ulp_of(&check.expected)).max(1e-300))
                }
                Some(_) => {}
            }
            if !check.tolerance.is_finite() {
                *check = Check::exact(Value::Unknown);
            }
        }
        others.iter().all(Option::is_some)
    }

    /// The results of `Math` that pin the path down, or `None` if it can't be pinned with a few.
    fn assumptions(&self, calls: &[(jvm_interp::MathFn, [f64; 2], f64)], are_needed: bool) -> Option<Vec<MathCall>> {
        let is_rounded = |&&(function, [a, b], result): &&(jvm_interp::MathFn, [f64; 2], f64)| {
            result.fract() != 0.0
                || self.shop.world.oracle.evaluate(MathClass::StrictMath, function, a, b) != result
                || result.abs() > 1e15
        };
        let assumed =
            calls.iter().filter(is_rounded).take(MAX_ASSUMPTIONS + 1).map(|(function, arguments, result)| MathCall {
                function: function.name().to_owned(),
                arguments: arguments[..function.arity()].iter().map(|argument| argument.to_bits()).collect(),
                result: result.to_bits(),
            });
        let assumed: Vec<MathCall> = assumed.collect();
        (!are_needed || (1..=MAX_ASSUMPTIONS).contains(&assumed.len())).then_some(assumed)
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

    #[test]
    fn tolerances_are_round_and_never_smaller() {
        assert_eq!([3.3e-16, 1e-9, 1.1e-9, 6e5].map(round_up), [5e-16, 1e-9, 2e-9, 1e6]);
    }
}
