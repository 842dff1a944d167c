//! A finished test: its script, and what it expects.

use jvm_interp::classfile::MemberRef;
use serde::{Deserialize, Serialize};

use crate::java::Framework;
use crate::script::Script;
use crate::spelling;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCase {
    pub name: String,
    /// One line on what the test is there for.
    pub purpose: String,
    pub script: Script,
    /// One for the call under test, and one for each later step.
    pub checks: Vec<Check>,
    /// What the call prints, where that is its only effect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub printed: Option<String>,
    #[serde(default, skip_serializing_if = "Statics::is_untouched")]
    pub statics: Statics,
    /// The results of `Math` that the test's path depends on. It skips itself where they differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed_math: Vec<MathCall>,
    /// The fault that the test shows, if it shows one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspected_fault: Option<String>,
    /// Whether it is meant to use members that only reflection can get at.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_reflection: bool,
    /// Whether it was added for mutants that the tests of the branches let live.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_mutants: bool,
}

impl TestCase {
    /// The class of the exception that the call under test throws.
    pub fn thrown(&self) -> Option<&str> {
        match &self.checks.first()?.expected {
            Value::Threw(class) => Some(class),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub expected: Value,
    /// How far a floating-point number may be off.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub tolerance: f64,
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

impl Check {
    pub fn exact(expected: Value) -> Check {
        Check { expected, tolerance: 0.0 }
    }

    /// JUnit 4 compares primitives with a tolerance even if that is 0, and so takes -0.0 for 0.0. So does TestNG.
    pub fn as_asserted(&self, framework: Framework) -> Check {
        let has_delta =
            framework != Framework::Junit5 && self.expected.contains(&|value| matches!(value, Value::Scalar(_)));
        Check { tolerance: self.tolerance.max(if has_delta { f64::MIN_POSITIVE } else { 0.0 }), ..self.clone() }
    }

    pub fn accepts(&self, actual: &Value) -> bool {
        self.expected.distance(actual).is_some_and(|distance| distance <= self.tolerance)
    }
}

/// How a test keeps its use of static state from the other tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statics {
    #[default]
    Untouched,
    /// No other test may run at the same time, and these fields are put back. There may be none.
    Restored(Vec<Restore>),
    /// It runs in a class loader of its own.
    Isolated,
}

impl Statics {
    pub fn is_untouched(&self) -> bool {
        *self == Statics::Untouched
    }

    /// Whether a second call may find other values in static fields than the first.
    pub fn is_changed(&self) -> bool {
        match self {
            Statics::Untouched => false,
            Statics::Restored(restores) => !restores.is_empty(),
            Statics::Isolated => true,
        }
    }
}

/// Puts a static field back as its initialiser left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Restore {
    Assign(#[serde(with = "spelling")] MemberRef, Value),
    /// Copies these items back into the field's array.
    Refill(#[serde(with = "spelling")] MemberRef, Value),
    /// Empties the field's list.
    Clear(#[serde(with = "spelling")] MemberRef),
}

impl Restore {
    pub fn field(&self) -> &MemberRef {
        match self {
            Restore::Assign(field, _) | Restore::Refill(field, _) | Restore::Clear(field) => field,
        }
    }
}

/// A call of a function of `Math`, with the raw bits of its doubles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MathCall {
    pub function: String,
    pub arguments: Vec<u64>,
    pub result: u64,
}
