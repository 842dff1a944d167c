//! Runs a script again in other surroundings: with another `Math`, locale, clock and identity hashes.
//! What changes there gets a tolerance or no assertion.

use driver_gen::{Check, MathCall, Script, Value};
use jvm_interp::{MathClass, MathFn, Source};

use super::Builder;
use crate::runner::{MathMode, Observe, Outcome, RunOptions, RunResult, Runner};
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

/// What one run in the interpreter showed.
pub struct Showing {
    /// The call's value, those of the later steps, and last what it printed.
    pub values: Vec<Value>,
    /// Sorted.
    pub marks: Vec<u32>,
}

impl Showing {
    pub fn of(run: &RunResult, script: &Script) -> Showing {
        let mut values = run.observations.values.clone();
        values.resize(script.steps.len() - script.call, Value::Unknown);
        let is_predictable = !run.path.has_unpredictable_text;
        values.push(if is_predictable {
            Value::Text(run.observations.printed.encode_utf16().collect())
        } else {
            Value::Unknown
        });
        let mut marks: Vec<u32> = run.all_marks().collect();
        marks.sort_unstable();
        marks.dedup();
        Showing { values, marks }
    }

    pub fn throws(&self) -> Vec<Option<&String>> {
        self.values.iter().map(|value| if let Value::Threw(class) = value { Some(class) } else { None }).collect()
    }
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
    fn show(&mut self, variant: usize, script: &Script, math: MathMode) -> Option<Showing> {
        let runner = self.variants[variant].get_or_insert_with(|| {
            let environment = (variant + 1).saturating_sub(ENVIRONMENTS.start) as u32;
            Runner::new(self.shop.context, Checks::default()).in_environment(environment)
        });
        let run = runner.run_concretely(script, RunOptions { math, observe: Observe::Values, ..RunOptions::CONCRETE });
        matches!(run.outcome, Outcome::Returned(_) | Outcome::Threw(_)).then(|| Showing::of(&run, script))
    }

    /// Drops the values and marks that depend on the environment. Tells whether the same steps throw in each.
    pub(super) fn vary_environment(
        &mut self,
        script: &Script,
        base: &mut Showing,
        checks: &mut [Check],
        sources: &[Source],
    ) -> bool {
        let marks_vary = sources.iter().any(changes_between_runs);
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
    pub(super) fn vary_math(&mut self, script: &Script, base: &Showing, checks: &mut [Check]) -> bool {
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
    pub(super) fn assumptions(&self, calls: &[(MathFn, [f64; 2], f64)]) -> Option<Vec<MathCall>> {
        let is_rounded = |&&(function, [a, b], result): &&(MathFn, [f64; 2], f64)| {
            result.fract() != 0.0
                || self.shop.context.oracle.evaluate(MathClass::StrictMath, function, a, b) != result
                || result.abs() > 1e15
        };
        let assumed =
            calls.iter().filter(is_rounded).take(MAX_ASSUMPTIONS + 1).map(|(function, arguments, result)| MathCall {
                function: function.name().to_owned(),
                arguments: arguments[..function.arity()].iter().map(|argument| argument.to_bits()).collect(),
                result: result.to_bits(),
            });
        let assumed: Vec<MathCall> = assumed.collect();
        (1..=MAX_ASSUMPTIONS).contains(&assumed.len()).then_some(assumed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tolerances_are_round_and_never_smaller() {
        assert_eq!([3.3e-16, 1e-9, 1.1e-9, 6e5].map(round_up), [5e-16, 1e-9, 2e-9, 1e6]);
    }
}
