//! A string in a script, and the variables that it came from.

use std::ops::Deref;

use jvm_interp::Prim;
use serde::{Deserialize, Serialize};

use crate::script::{Expr, Scalar};

/// It is stored as the plain string.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Text {
    value: String,
    pub inputs: TextInputs,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum TextInputs {
    #[default]
    None,
    /// The variables of its length and of each character.
    Letters { length: u32, letters: Vec<u32> },
    /// The numbers that are printed in it.
    Numbers(Vec<PrintedNumber>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PrintedNumber {
    pub text: String,
    pub value: Scalar,
    pub input: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Plain,
    /// A whole number with a point before its last two digits, which a `BigDecimal` reads back as that number.
    Hundredths,
}

impl Text {
    pub(crate) fn of_letters(length: u32, letters: &[Expr]) -> Text {
        let letter = |letter: &Expr| match letter {
            Expr::Scalar { value, input } => Some((char::from(value.1 as u8), (*input)?)),
            _ => None,
        };
        let (value, letters) = letters.iter().filter_map(letter).unzip();
        Text { value, inputs: TextInputs::Letters { length, letters } }
    }

    pub(crate) fn of_number(value: Scalar, input: u32, notation: Notation) -> Text {
        let whole = value.1 as i64;
        let text = match (value.0, notation) {
            (Prim::Double, _) => format!("{:?}", value.number()).replace("inf", "Infinity"),
            (_, Notation::Plain) => whole.to_string(),
            (_, Notation::Hundredths) => {
                let (sign, size) = (if whole < 0 { "-" } else { "" }, whole.unsigned_abs());
                format!("{sign}{}.{:02}", size / 100, size % 100)
            }
        };
        Text { value: text.clone(), inputs: TextInputs::Numbers(vec![PrintedNumber { text, value, input }]) }
    }

    pub(crate) fn joined(words: &[Expr], separator: &str) -> Text {
        let words = words.iter().filter_map(|word| if let Expr::Text(text) = word { Some(text) } else { None });
        let numbers = words.clone().flat_map(|word| match &word.inputs {
            TextInputs::Numbers(numbers) => &numbers[..],
            _ => &[],
        });
        let value = words.map(|word| &**word).collect::<Vec<&str>>().join(separator);
        Text { value, inputs: TextInputs::Numbers(numbers.cloned().collect()) }
    }

    /// As it is when it has been typed. The end of a line that has its letters as variables is left to those.
    pub(crate) fn with_line_end(mut self) -> Text {
        if !self.is_empty() && !matches!(self.inputs, TextInputs::Letters { .. }) {
            self.value.push('\n');
        }
        self
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl From<String> for Text {
    fn from(value: String) -> Text {
        Text { value, inputs: TextInputs::None }
    }
}

impl From<Text> for String {
    fn from(text: Text) -> String {
        text.value
    }
}

#[cfg(test)]
mod tests {
    use jvm_interp::Bits;

    use super::*;

    #[test]
    fn a_number_is_printed_as_java_reads_it() {
        let plain = |number: f64| String::from(Text::of_number(Scalar(Prim::Double, number.raw()), 0, Notation::Plain));
        assert_eq!([2.5, 1e21, f64::NEG_INFINITY, f64::NAN].map(plain), ["2.5", "1e21", "-Infinity", "NaN"]);
        let hundredths =
            |number: i64| String::from(Text::of_number(Scalar(Prim::Long, number.raw()), 0, Notation::Hundredths));
        assert_eq!([4741, -5, i64::MIN].map(hundredths), ["47.41", "-0.05", "-92233720368547758.08"]);
    }
}
