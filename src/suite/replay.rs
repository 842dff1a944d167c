//! Replays scripts on a real JVM, which has the last word on every expected value.

use driver_gen::{Scope, Script, Value};
use serde::{Deserialize, Serialize};

use super::expectations::{Expectations, Observed, describe_value};
use super::findings::TestedCall;
use crate::error::Result;

/// What a real JVM made of a script.
pub struct JvmReplay {
    /// One for each step that ran. That of a step before the call matters only if it threw.
    pub values: Vec<Value>,
    /// By the call under test.
    pub printed: String,
}

pub trait RealJvm: Sync {
    /// `None` if the JVM ended or ran out of time. Each script starts from freshly initialised classes.
    fn replay(&self, script: &Script, changes_statics: bool) -> Result<Option<JvmReplay>>;
}

/// A value on which the interpreter and the real JVM disagreed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub class: String,
    pub method: String,
    pub call: String,
    pub interpreter: String,
    pub jvm: String,
    pub cause: DifferenceCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceCause {
    /// The last bits of `Math`.
    Math,
    Unknown,
}

/// A script, and what the JVM has to know about it.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub jvm: &'a dyn RealJvm,
    pub script: &'a Script,
    pub changes_statics: bool,
}

/// The interpreter's value, the JVM's, and why they differ.
type Disagreement = (String, String, DifferenceCause);

impl Replay<'_> {
    /// `None` if the JVM ended. If a step before the call threw, its exception stands for the call's value.
    pub fn observe(self) -> Result<Option<Observed>> {
        let script = self.script;
        Ok(self.jvm.replay(script, self.changes_statics)?.map(|mut replay| {
            let mut values = replay.values.split_off(script.call.min(replay.values.len().saturating_sub(1)));
            values.resize(script.steps.len() - script.call, Value::Unknown);
            Observed { values, printed: Some(replay.printed) }
        }))
    }

    /// The expectations with the JVM's values, or `None` if the JVM and the interpreter disagree on an exception.
    ///
    /// `is_math_approximate` says that `libm` has answered some of the interpreter's calls of `Math`.
    fn correct(
        self,
        mut expected: Expectations,
        is_math_approximate: bool,
        disagreements: &mut Vec<Disagreement>,
    ) -> Result<Option<Expectations>> {
        let cause =
            |is_math| if is_math || is_math_approximate { DifferenceCause::Math } else { DifferenceCause::Unknown };
        let Some(real) = self.observe()? else {
            let interpreted = describe_value(&expected.checks[0].expected);
            disagreements.push((interpreted, "(the JVM ended)".to_owned(), DifferenceCause::Unknown));
            return Ok(None);
        };
        for (check, real) in expected.checks.iter_mut().zip(&real.values) {
            if !check.expected.is_same_as(real) {
                disagreements.push((describe_value(&check.expected), describe_value(real), cause(check.accepts(real))));
                if [&check.expected, real].iter().any(|value| matches!(value, Value::Threw(_))) {
                    return Ok(None);
                }
            }
            check.expected = predictable_parts(&check.expected, real.clone());
        }
        if let Some((printed, real)) = expected.printed.as_mut().zip(real.printed).filter(|(ours, real)| *ours != real)
        {
            disagreements.push((format!("{printed:?}"), format!("{real:?}"), cause(false)));
            *printed = real;
        }
        // The cause may be one that the interpreter doesn't model, and that changes from run to run.
        if !disagreements.is_empty()
            && let Some(again) = self.observe()?
        {
            expected.drop_unmet_by(&again);
        }
        Ok(Some(expected))
    }
}

/// The real value, without the parts that the interpreter knows to be unpredictable.
fn predictable_parts(interpreted: &Value, real: Value) -> Value {
    match (interpreted, real) {
        (Value::Unknown, _) => Value::Unknown,
        (Value::Array { items: known, .. }, Value::Array { element, length, items }) if known.len() == items.len() => {
            let items = known.iter().zip(items).map(|(known, item)| predictable_parts(known, item)).collect();
            Value::Array { element, length, items }
        }
        (_, real) => real,
    }
}

/// Holds the interpreter's values to the JVM's, and remembers each distinct difference.
#[derive(Default)]
pub struct Oracle {
    pub differences: Vec<Difference>,
}

impl Oracle {
    /// See [`Replay::correct`].
    pub fn correct(
        &mut self,
        scope: &Scope,
        replay: Replay,
        expected: Expectations,
        is_math_approximate: bool,
    ) -> Result<Option<Expectations>> {
        let mut disagreements = Vec::new();
        let corrected = replay.correct(expected, is_math_approximate, &mut disagreements)?;
        for (interpreter, jvm, cause) in disagreements {
            let TestedCall { class, method, call } = TestedCall::of(scope, replay.script);
            let difference = Difference { class, method, call, interpreter, jvm, cause };
            if !self.differences.contains(&difference) {
                self.differences.push(difference);
            }
        }
        Ok(corrected)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use driver_gen::{Expr, Step};

    use super::super::expectations::tests::{double, observed};
    use super::*;

    /// Gives these values for the call, one in each replay, and then ends.
    struct ScriptedJvm(Mutex<std::vec::IntoIter<Value>>);

    impl RealJvm for ScriptedJvm {
        fn replay(&self, _: &Script, _: bool) -> Result<Option<JvmReplay>> {
            Ok(self.0.lock().unwrap().next().map(|value| JvmReplay { values: vec![value], printed: String::new() }))
        }
    }

    /// What is expected of a call that gives 1.0 in the interpreter, and the number of disagreements.
    fn corrected(replays: Vec<Value>) -> (Option<Value>, usize) {
        let script = Script { steps: vec![Step { expr: Expr::Null, ty: None, name: "".into() }], call: 0 };
        let replay =
            Replay { jvm: &ScriptedJvm(Mutex::new(replays.into_iter())), script: &script, changes_statics: false };
        let mut disagreements = Vec::new();
        let expected = replay.correct(Expectations::exactly(&observed(&[double(1.0)], "")), false, &mut disagreements);
        (expected.unwrap().map(|mut expected| expected.checks.remove(0).expected), disagreements.len())
    }

    #[test]
    fn the_jvms_value_is_expected_if_it_comes_again() {
        assert_eq!(corrected(vec![double(1.0)]), (Some(double(1.0)), 0));
        assert_eq!(corrected(vec![double(2.0), double(2.0)]), (Some(double(2.0)), 1));
        assert_eq!(corrected(vec![double(2.0), double(3.0)]), (Some(Value::Unknown), 1));
    }

    #[test]
    fn a_script_that_throws_or_ends_only_on_the_jvm_makes_no_test() {
        assert_eq!(corrected(vec![Value::Threw("java/lang/Error".to_owned())]), (None, 1));
        assert_eq!(corrected(Vec::new()), (None, 1));
    }
}
