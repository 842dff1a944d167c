//! What can be told from the text of a Java source without compiling it.

/// The source with a space for each character of a comment. Its lines stay where they were.
pub fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::with_capacity(source.len()), source);
    while let Some(letter) = rest.chars().next() {
        let comment = comment_length(rest);
        let (token, after) = rest.split_at(comment.or_else(|| literal_length(rest)).unwrap_or(letter.len_utf8()));
        match comment {
            Some(_) => {
                code.extend(token.chars().map(|letter| if matches!(letter, '\r' | '\n') { letter } else { ' ' }))
            }
            None => code.push_str(token),
        }
        rest = after;
    }
    code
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
