//! What can be told from the text of a Java source without compiling it.

/// A comment, a literal, a word, or any other single character that isn't blank.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }
}

pub fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let is_in_word = |letter: char| !letter.is_ascii() || letter.is_ascii_alphanumeric() || "_$".contains(letter);
    let mut rest = source;
    std::iter::from_fn(move || {
        let from = Some(rest.trim_ascii_start()).filter(|from| !from.is_empty())?;
        let word = || from.find(|letter| !is_in_word(letter)).unwrap_or(from.len()).max(1);
        let text;
        (text, rest) = from.split_at(comment_length(from).or_else(|| literal_length(from)).unwrap_or_else(word));
        Some(Token { start: source.len() - from.len(), text })
    })
}

/// The source with a space for each character of a comment. Its lines stay where they were.
pub fn without_comments(source: &str) -> String {
    let (mut code, mut end) = (String::with_capacity(source.len()), 0);
    for comment in tokens(source).filter(Token::is_comment) {
        code += &source[end..comment.start];
        code.extend(comment.text.chars().map(|letter| if "\r\n".contains(letter) { letter } else { ' ' }));
        end = comment.start + comment.text.len();
    }
    code + &source[end..]
}

/// The length of the comment that `source` starts with, if it does.
fn comment_length(source: &str) -> Option<usize> {
    let end = match source.get(..2)? {
        "//" => source.find(['\r', '\n']),
        "/*" => source[2..].find("*/").map(|at| at + "/**/".len()),
        _ => return None,
    };
    Some(end.unwrap_or(source.len()))
}

/// The length of the text block, string or character that `source` starts with, if it does.
fn literal_length(source: &str) -> Option<usize> {
    let quote = ["\"\"\"", "\"", "'"].into_iter().find(|quote| source.starts_with(quote))?;
    let mut letters = source.char_indices().skip(quote.len());
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if source[at..].starts_with(quote) {
            return Some(at + quote.len());
        }
    }
    Some(source.len())
}

/// The dotted name in the package declaration, which can only follow comments.
pub fn declared_package(source: &str) -> String {
    let code = without_comments(source);
    let mut words = code.split([';', '{']).next().unwrap_or_default().split_whitespace();
    if words.next() == Some("package") { words.collect() } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_is_found_behind_comments() {
        assert_eq!(declared_package("/* package x; */ // package y;\r\npackage a . /**/ b;\nclass C {}"), "a.b");
        assert_eq!(declared_package("import a.b; class packageless {}"), "");
        assert_eq!(declared_package("/* never closed"), "");
    }

    #[test]
    fn a_comment_does_not_start_inside_a_literal() {
        let code = "f(\"a//b\\\"/*\", '\"', \"\"\"\n\"//é\"\"\");";
        assert_eq!(without_comments(&format!("{code}//é\n/*/é\r*/x")), format!("{code}   \n    \r  x"));
    }
}
