//! What a run shows to a test, and what the test may expect of it.

use driver_gen::{Check, Script, Value, literal};
use jvm_interp::{Prim, Type};

use crate::runner::RunResult;

const MAX_PRINTED_LENGTH: usize = 1000;

/// What a test can see of one run, in the interpreter or on a real JVM.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    /// The value of the call under test, and then that of each observer.
    pub values: Vec<Value>,
    /// What the call printed, unless that is unpredictable.
    pub printed: Option<String>,
}

impl Observed {
    pub fn of(run: &RunResult, script: &Script) -> Observed {
        let mut values = run.observations.values.clone();
        values.resize(script.steps.len() - script.call, Value::Unknown);
        // A test reads each line end as `\n`.
        let printed = (!run.path.has_unpredictable_text).then(|| run.observations.printed.replace("\r\n", "\n"));
        Observed { values, printed }
    }

    /// For each step, the class of its exception if it threw.
    fn exceptions(&self) -> impl Iterator<Item = Option<&String>> {
        self.values.iter().map(|value| if let Value::Threw(class) = value { Some(class) } else { None })
    }

    pub fn throws(&self) -> bool {
        self.exceptions().any(|class| class.is_some())
    }

    pub fn throws_like(&self, other: &Observed) -> bool {
        self.exceptions().eq(other.exceptions())
    }
}

/// The assertions of a test. They start from one run, and each other run of the same script can only weaken them.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectations {
    /// One for each of [`Observed::values`]. [`Value::Unknown`] stands for no assertion.
    pub checks: Vec<Check>,
    pub printed: Option<String>,
}

impl Expectations {
    pub fn exactly(observed: &Observed) -> Expectations {
        Expectations {
            checks: observed.values.iter().cloned().map(Check::exact).collect(),
            printed: observed.printed.clone(),
        }
    }

    pub fn drop_all(&mut self) {
        self.checks.fill(Check::exact(Value::Unknown));
        self.printed = None;
    }

    /// Drops what doesn't hold for another run.
    pub fn drop_unmet_by(&mut self, other: &Observed) {
        for (check, _) in self.checks.iter_mut().zip(&other.values).filter(|(check, value)| !check.accepts(value)) {
            check.expected = Value::Unknown;
        }
        self.printed.take_if(|printed| other.printed.as_ref() != Some(printed));
    }

    /// Adds tolerances, so that floating-point values also hold for runs whose `Math` rounds otherwise.
    ///
    /// In the `exaggerated` run `Math` is off by so much that each value which depends on it changes.
    pub fn tolerate(&mut self, others: &[Observed], exaggerated: Option<&Observed>) {
        for (index, check) in self.checks.iter_mut().enumerate() {
            let distance = |other: &Observed| check.expected.distance(&other.values[index]);
            let spread = others.iter().try_fold(0.0, |most: f64, other| Some(most.max(distance(other)?)));
            let depends_on_math = exaggerated.and_then(distance).is_some_and(|distance| distance > 0.0);
            match spread {
                // No tolerance helps with another integer, text or kind of number.
                None => check.expected = Value::Unknown,
                Some(spread) if spread > 0.0 || depends_on_math => {
                    check.tolerance = round_up((4.0 * spread).max(2.0 * ulp_of(&check.expected)).max(1e-300))
                }
                Some(_) => {}
            }
            if !check.tolerance.is_finite() {
                *check = Check::exact(Value::Unknown);
            }
        }
        self.printed.take_if(|printed| others.iter().any(|other| other.printed.as_ref() != Some(printed)));
    }

    /// Printed output is asserted only where it is short, and there is nothing else to assert.
    pub fn drop_needless_output(&mut self) {
        let is_only_effect = matches!(&self.checks[..], [check] if check.expected == Value::Unknown);
        self.printed
            .take_if(|printed| !is_only_effect || !(1..=MAX_PRINTED_LENGTH).contains(&printed.encode_utf16().count()));
    }
}

/// The next 1, 2 or 5 times a power of ten.
fn round_up(tolerance: f64) -> f64 {
    let exponent = libm::log10(tolerance).floor() as i32;
    let steps = [1, 2, 5, 10].into_iter().filter_map(|digit| format!("{digit}e{exponent}").parse::<f64>().ok());
    steps.into_iter().find(|&step| step >= tolerance).unwrap_or(tolerance)
}

/// The size of the last place of the largest floating-point number in a value.
fn ulp_of(value: &Value) -> f64 {
    let has_float = value.contains(&|part| part.scalar().is_some_and(|scalar| scalar.0 == Prim::Float));
    value.magnitude() * if has_float { f32::EPSILON.into() } else { f64::EPSILON }
}

pub fn describe_value(value: &Value) -> String {
    match value {
        Value::Unknown => "a normal return".to_owned(),
        Value::Null => "null".to_owned(),
        Value::Object => "an object".to_owned(),
        Value::Scalar(scalar) | Value::Boxed(scalar) => literal(*scalar),
        Value::Text(text) => format!("{:?}", String::from_utf16_lossy(text)),
        Value::Enum { name, .. } => name.clone(),
        Value::Threw(class) => Type::class(class).to_string(),
        Value::Array { length, items, .. } => {
            let more = if items.len() < *length as usize { ", ..." } else { "" };
            format!("[{}{more}]", items.iter().map(describe_value).collect::<Vec<String>>().join(", "))
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use driver_gen::Scalar;

    use super::*;

    pub fn double(number: f64) -> Value {
        Value::Scalar(Scalar(Prim::Double, number.to_bits()))
    }

    pub fn observed(values: &[Value], printed: &str) -> Observed {
        Observed { values: values.to_vec(), printed: Some(printed.to_owned()) }
    }

    #[test]
    fn what_another_run_gives_otherwise_is_dropped() {
        let mut expectations = Expectations::exactly(&observed(&[double(1.0), double(2.0)], "1.5"));
        expectations.drop_unmet_by(&observed(&[double(1.0), double(3.0)], "1,5"));
        let checks = [double(1.0), Value::Unknown].map(Check::exact).to_vec();
        assert_eq!(expectations, Expectations { checks, printed: None });
    }

    #[test]
    fn only_values_that_depend_on_math_get_a_tolerance() {
        let run = |numbers: [f64; 4]| observed(&numbers.map(double), "");
        let mut expectations = Expectations::exactly(&run([1.0, 1.0, 1.0, 1.0]));
        expectations.tolerate(&[run([1.0, 1.0, 1.001, f64::NAN])], Some(&run([1.0, 1.1, 1.1, 1.0])));
        let tolerances: Vec<f64> = expectations.checks.iter().map(|check| check.tolerance).collect();
        assert_eq!(tolerances, [0.0, 5e-16, 5e-3, 0.0]);
        assert_eq!(expectations.checks[3].expected, Value::Unknown);
    }

    #[test]
    fn output_is_asserted_only_as_the_sole_effect() {
        let asserted = |value: Value, printed: &str| {
            let mut expectations = Expectations::exactly(&observed(&[value], printed));
            expectations.drop_needless_output();
            expectations.printed
        };
        assert_eq!(asserted(Value::Unknown, "done\n").as_deref(), Some("done\n"));
        assert_eq!([asserted(double(1.0), "done\n"), asserted(Value::Unknown, "")], [None, None]);
    }

    #[test]
    fn tolerances_are_round_and_never_smaller() {
        assert_eq!([3.3e-16, 1e-9, 1.1e-9, 6e5].map(round_up), [5e-16, 1e-9, 2e-9, 1e6]);
    }
}
