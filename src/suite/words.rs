//! Spells conditions out, for the names of tests.

use std::f64::consts::PI;

const MULTIPLES_OF_PI: [(f64, &str); 4] = [(1.0, "Pi"), (2.0, "TwoPi"), (0.5, "HalfPi"), (0.25, "QuarterPi")];
/// Nobody reads more in a name.
const MAX_DECIMALS: usize = 6;

/// A simple condition as part of a name: `x >= -2.5` gives `XAtLeastMinus2Point5`.
pub fn words(condition: &str) -> Option<String> {
    if let Some((left, _)) = condition.split_once(" != ").filter(|(left, right)| left == right) {
        return Some(format!("{}IsNaN", words(left)?));
    }
    if let Some((call, argument)) = condition
        .strip_suffix(')')
        .and_then(|call| call.split_once('('))
        .filter(|(call, _)| call.len() > 1 && !condition.contains(' '))
    {
        return call_words(call, argument);
    }
    let negated = condition.strip_prefix("!(").and_then(|inner| inner.strip_suffix(')'));
    let word = |token: &str| {
        let [plain, denied] = match token {
            "==" => ["Is", "IsNot"],
            "!=" => ["IsNot", "Is"],
            "<" => ["Below", "NotBelow"],
            ">" => ["Above", "NotAbove"],
            "<=" => ["AtMost", "Above"],
            ">=" => ["AtLeast", "Below"],
            "+" => ["Plus"; 2],
            "-" => ["Minus"; 2],
            "*" => ["Times"; 2],
            "/" => ["Over"; 2],
            "%" => ["Mod"; 2],
            _ => return operand_words(token),
        };
        Some(if negated.is_some() { denied } else { plain }.to_owned())
    };
    negated.unwrap_or(condition).split(' ').map(word).collect()
}

/// The subject comes first: the receiver if there is one, and else the argument.
fn call_words(call: &str, argument: &str) -> Option<String> {
    let (not, call) = call.strip_prefix('!').map_or(("", call), |call| ("Not", call));
    let (subject, method, object) = match call.rsplit_once('.') {
        Some((receiver, method)) if receiver.starts_with(char::is_lowercase) => (receiver, method, argument),
        _ => (argument, call.trim_start_matches("Double.").trim_start_matches("Float."), ""),
    };
    let verb = operand_words(method)?;
    let verb = verb.strip_prefix("Is").map_or(format!("{not}{verb}"), |rest| format!("Is{not}{rest}"));
    Some(format!("{}{verb}{}", operand_words(subject)?, operand_words(object)?))
}

fn operand_words(token: &str) -> Option<String> {
    for (sign, word) in [('-', "Minus"), ('!', "Not")] {
        if let Some(rest) = token.strip_prefix(sign) {
            return Some(format!("{word}{}", operand_words(rest)?));
        }
    }
    if let Some(letter) = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return Some(letter.to_uppercase()).filter(|letter| letter.chars().all(char::is_alphanumeric));
    }
    if token.starts_with(|first: char| first.is_ascii_digit()) {
        let number = token.trim_end_matches(['f', 'L']).trim_end_matches(".0");
        if let Some((_, name)) = MULTIPLES_OF_PI.iter().find(|(factor, _)| number.parse() == Ok(factor * PI)) {
            return Some((*name).to_owned());
        }
        let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let is_plain =
            decimals <= MAX_DECIMALS && number.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
        return is_plain.then(|| if number == "0" { "Zero".to_owned() } else { number.replace('.', "Point") });
    }
    let capitalised = |part: &str| {
        // The words of a constant such as `MAX_VALUE`.
        let part = if token.contains('_') && !part.contains(char::is_lowercase) {
            part.to_lowercase()
        } else {
            part.to_owned()
        };
        let mut letters = part.chars();
        let word: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        word.chars().all(char::is_alphanumeric).then_some(word)
    };
    let is_whole_call = token.matches('(').count() == token.matches(')').count();
    let parts = token
        .trim_start_matches("Math.")
        .split(|letter| ".[]_".contains(letter) || (is_whole_call && "()".contains(letter)));
    parts.map(capitalised).collect()
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn simple_conditions_become_words() {
        let cases = [
            ("x >= -2.5", Some("XAtLeastMinus2Point5")),
            ("!(rate < 0.0)", Some("RateNotBelowZero")),
            ("x != x", Some("XIsNaN")),
            ("!Double.isInfinite(x)", Some("XIsNotInfinite")),
            ("from.equals(to)", Some("FromEqualsTo")),
            ("!items.isEmpty()", Some("ItemsIsNotEmpty")),
            ("values.length == 10L", Some("ValuesLengthIs10")),
            ("Math.sin(x) > y", Some("SinXAboveY")),
            ("Math.sin(x + 1) > y", None),
            ("n == Long.MIN_VALUE", Some("NIsLongMinValue")),
            ("x < 6.283185307179586", Some("XBelowTwoPi")),
            ("x < 6.283185307179585", None),
            ("x < 1.0E-5", None),
        ];
        for (condition, expected) in cases {
            assert_eq!(words(condition).as_deref(), expected, "{condition}");
        }
    }
}
