//! Exact literals, and text that stays text.

use std::fmt::Write;

use jvm_interp::{Bits, Prim};

use super::limits::MAX_LITERAL_LENGTH;
use crate::script::Scalar;

/// An expression of exactly this type and value.
pub fn literal(scalar: Scalar) -> String {
    literal_with(scalar, &mut |class| class.trim_start_matches("java/lang/").to_owned())
}

/// As [`literal`], with `class_name` spelling `Double` and its like, which the user's classes may hide.
pub fn literal_with(Scalar(prim, raw): Scalar, class_name: &mut dyn FnMut(&str) -> String) -> String {
    let integer = raw as i64;
    let mut member = |name: &str| format!("{}.{name}", class_name(prim.box_class()));
    match (prim, prim.integer_range()) {
        (Prim::Boolean, _) => (raw != 0).to_string(),
        (Prim::Char, _) => format!("'{}'", escape(raw as u16, '\'')),
        (Prim::Byte | Prim::Short, _) => format!("({}) {integer}", prim.keyword()),
        (_, Some((least, _))) if integer == least => member("MIN_VALUE"),
        (_, Some((_, greatest))) if integer == greatest => member("MAX_VALUE"),
        (Prim::Int, _) => integer.to_string(),
        (Prim::Long, _) => format!("{integer}L"),
        (Prim::Float, _) => {
            let value = f32::from_raw(raw);
            if value.is_nan() && raw != f32::NAN.abs().raw() {
                return member(&format!("intBitsToFloat({raw:#x})"));
            }
            let limits = [f32::MAX, f32::MIN_POSITIVE, f32::from_bits(1)].map(f64::from);
            floating(value.into(), limits, &mut member).unwrap_or_else(|| format!("{}f", decimal(format!("{value:?}"))))
        }
        (Prim::Double, _) => {
            let value = f64::from_raw(raw);
            if value.is_nan() && raw != f64::NAN.abs().raw() {
                return member(&format!("longBitsToDouble({raw:#x}L)"));
            }
            let limits = [f64::MAX, f64::MIN_POSITIVE, f64::from_bits(1)];
            floating(value, limits, &mut member).unwrap_or_else(|| decimal(format!("{value:?}")))
        }
    }
}

/// The name of a value that has one.
fn floating(value: f64, limits: [f64; 3], member: &mut dyn FnMut(&str) -> String) -> Option<String> {
    if value.is_nan() {
        return Some(member("NaN"));
    }
    if value.is_infinite() {
        return Some(member(if value > 0.0 { "POSITIVE_INFINITY" } else { "NEGATIVE_INFINITY" }));
    }
    let name = ["MAX_VALUE", "MIN_NORMAL", "MIN_VALUE"][limits.iter().position(|&limit| limit == value.abs())?];
    Some(format!("{}{}", if value < 0.0 { "-" } else { "" }, member(name)))
}

/// Rust writes `1e20` where a Java reader expects `1.0e20`.
fn decimal(shortest: String) -> String {
    if shortest.contains('.') { shortest } else { shortest.replacen('e', ".0e", 1) }
}

/// An expression for the string: one literal, unless it is too long for a class file's constant.
pub fn string_literal(units: impl IntoIterator<Item = u16>) -> String {
    let units: Vec<u16> = units.into_iter().collect();
    let quoted = |units: &[u16]| format!("\"{}\"", units.iter().map(|&unit| escape(unit, '"')).collect::<String>());
    if units.len() <= MAX_LITERAL_LENGTH {
        return quoted(&units);
    }
    // javac would fold a `+` into one constant again. `intern` gives the string the identity of a literal.
    let rest: String =
        units.chunks(MAX_LITERAL_LENGTH).skip(1).map(|part| format!(".concat({})", quoted(part))).collect();
    format!("{}{rest}.intern()", quoted(&units[..MAX_LITERAL_LENGTH]))
}

/// javac reads `\u` escapes before it reads literals, so a line end or quote must not be written as one.
fn escape(unit: u16, quote: char) -> String {
    match char::from_u32(unit.into()) {
        Some('\n') => "\\n".to_owned(),
        Some('\r') => "\\r".to_owned(),
        Some('\t') => "\\t".to_owned(),
        Some(letter) if letter == '\\' || letter == quote => format!("\\{letter}"),
        Some(letter @ ' '..='~') => letter.to_string(),
        _ => format!("\\u{unit:04x}"),
    }
}

/// What `String.hashCode` gives, which is the same on every JDK.
pub fn java_hash_code(units: impl IntoIterator<Item = u16>) -> i32 {
    units.into_iter().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// Text for a `//` comment, which neither a line end nor a `\u` escape can leave.
pub fn comment(text: &str) -> String {
    let harmless = |letter: char| match letter {
        '\\' => "/".to_owned(),
        '…' => "...".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(harmless).collect()
}

/// The source with all that isn't ASCII escaped, so that it compiles under any `-encoding`.
pub fn ascii(source: &str) -> String {
    let mut escaped = String::with_capacity(source.len());
    for unit in source.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => escaped.push(byte.into()),
            None => write!(escaped, "\\u{unit:04x}").expect("a string takes any text"),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_type_sign_and_bits() {
        let cases = [
            (Prim::Double, (-0.0f64).raw(), "-0.0"),
            (Prim::Double, 1e20f64.raw(), "1.0e20"),
            (Prim::Double, 0.1f64.raw(), "0.1"),
            (Prim::Double, (-f64::MAX).raw(), "-Double.MAX_VALUE"),
            (Prim::Double, f64::NEG_INFINITY.raw(), "Double.NEGATIVE_INFINITY"),
            (Prim::Double, 0x7ff8_0000_0000_0001, "Double.longBitsToDouble(0x7ff8000000000001L)"),
            (Prim::Float, 0.1f32.raw(), "0.1f"),
            (Prim::Float, 0x7fc0_0000, "Float.NaN"),
            (Prim::Long, i64::MIN.raw(), "Long.MIN_VALUE"),
            (Prim::Byte, (-3i32).raw(), "(byte) -3"),
            (Prim::Char, 10, "'\\n'"),
            (Prim::Char, 39, "'\\''"),
        ];
        for (prim, raw, expected) in cases {
            assert_eq!(literal(Scalar(prim, raw)), expected);
        }
    }

    #[test]
    fn text_cannot_leave_its_literal_or_comment() {
        assert_eq!(string_literal("\"\\u0022\n".encode_utf16().chain([0xd800])), r#""\"\\u0022\n\ud800""#);
        assert_eq!(ascii(&comment("é\\u000a\nx")), "\\u00e9/u000a x");
    }
}
