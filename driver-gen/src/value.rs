//! What a step of a script gave.

use jvm_interp::Type;
use serde::{Deserialize, Serialize};

use crate::script::Scalar;
use crate::spelling;

/// Of a longer array, only this many items are looked at.
pub const MAX_ARRAY_ITEMS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    /// Nothing to assert: `void`, or a value that differs from run to run.
    Unknown,
    Null,
    Scalar(Scalar),
    Boxed(Scalar),
    /// UTF-16, since a Java string may hold a lone surrogate.
    Text(Vec<u16>),
    Array {
        #[serde(with = "spelling")]
        element: Type,
        length: u32,
        /// The first [`MAX_ARRAY_ITEMS`].
        items: Vec<Value>,
    },
    Enum {
        class: String,
        name: String,
    },
    /// Some other object.
    Object,
    /// The step threw an exception of this class.
    Threw(String),
}

impl Value {
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Value::Scalar(scalar) | Value::Boxed(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// How far `other` is from this value: 0 if a test can't tell them apart, the largest difference if only
    /// finite floating-point numbers differ, and `None` if anything else does.
    pub fn distance(&self, other: &Value) -> Option<f64> {
        match (self, other) {
            (Value::Unknown, Value::Threw(_)) => None,
            (Value::Unknown, _) => Some(0.0),
            (Value::Scalar(a), Value::Scalar(b)) | (Value::Boxed(a), Value::Boxed(b)) if a.0 == b.0 && a != b => {
                let (a, b) = (a.floating()?, b.floating()?);
                if a.is_nan() && b.is_nan() {
                    return Some(0.0);
                }
                // Zeros of different sign fail an exact assertion.
                let difference = (a - b).abs();
                difference.is_finite().then_some(difference.max(f64::MIN_POSITIVE))
            }
            (
                Value::Array { element, length, items },
                Value::Array { element: other_element, length: other_length, items: other_items },
            ) if element == other_element && length == other_length => {
                items.iter().zip(other_items).try_fold(0.0, |most: f64, (a, b)| Some(most.max(a.distance(b)?)))
            }
            _ => (self == other).then_some(0.0),
        }
    }

    /// The size of the largest finite floating-point number in it.
    pub fn magnitude(&self) -> f64 {
        match self {
            Value::Array { items, .. } => items.iter().map(Value::magnitude).fold(0.0, f64::max),
            _ => self.scalar().and_then(Scalar::floating).filter(|number| number.is_finite()).map_or(0.0, f64::abs),
        }
    }

    pub fn is_same_as(&self, other: &Value) -> bool {
        self.distance(other) == Some(0.0)
    }

    /// Whether this value, or an item anywhere inside it, is `wanted`.
    pub fn contains(&self, wanted: &impl Fn(&Value) -> bool) -> bool {
        wanted(self) || matches!(self, Value::Array { items, .. } if items.iter().any(|item| item.contains(wanted)))
    }
}
