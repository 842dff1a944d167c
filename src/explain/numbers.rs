//! Rounds the numbers in a line of Java for people to read.

/// A number with no more digits than this may have been typed, so it stays as it is. No `float` has more.
const MAX_EXACT_DIGITS: usize = 12;
const ROUNDED_DIGITS: usize = 6;
/// Of a large number, so that near ones can still be told apart.
const MIN_DECIMALS: usize = 2;

/// Each long `double` gets about six digits and a `≈`. Strings and characters stay as they are.
pub fn with_rounded_numbers(java: &str) -> String {
    let (mut shown, mut rest) = (String::new(), java);
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        match rounded_literal(token) {
            Some(rounded) => shown += &format!("≈{rounded}"),
            None => shown += token,
        }
        rest = after;
    }
    shown
}

/// Of the quoted text, the word or number with its signs, or the other character that `java` starts with.
fn token_length(java: &str) -> usize {
    let mut letters = java.char_indices();
    let Some((_, first)) = letters.next() else { return 0 };
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_$.-".contains(letter);
    if first == '"' || first == '\'' {
        let mut is_escaped = false;
        letters.find(|&(_, letter)| {
            let is_end = letter == first && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            is_end
        });
        letters.offset()
    } else if is_in_word(first) {
        java.find(|letter| !is_in_word(letter)).unwrap_or(java.len())
    } else {
        first.len_utf8()
    }
}

fn rounded_literal(token: &str) -> Option<String> {
    let number: f64 = token.parse().ok().filter(|_| token.contains('.'))?;
    let digits = token.split('e').next()?.trim_start_matches(['-', '0', '.']).trim_end_matches(['0', '.']);
    if digits.chars().filter(char::is_ascii_digit).count() <= MAX_EXACT_DIGITS {
        return None;
    }
    let scientific = format!("{number:.*e}", ROUNDED_DIGITS - 1);
    let exponent: isize = scientific.rsplit('e').next()?.parse().ok()?;
    let decimals = (ROUNDED_DIGITS - 1).saturating_add_signed(-exponent).max(MIN_DECIMALS);
    Some(if (-4..9).contains(&exponent) { format!("{number:.decimals$}") } else { scientific })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_doubles_are_rounded() {
        let long = "f(-1.7597887635628642, 0.0012345678901234, 100000000.12345678, 1.2345678901234567e-300)";
        assert_eq!(with_rounded_numbers(long), "f(≈-1.75979, ≈0.00123457, ≈100000000.12, ≈1.23457e-300)");
        let kept =
            r#"ä(2.5, 262143.98f, 1000000000000000.0, 1234567890123456L, '"', "\" 1.7597887635628642", Double.NaN)"#;
        assert_eq!(with_rounded_numbers(kept), kept);
    }
}
