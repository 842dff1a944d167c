//! Colours Java's comments, literals and keywords.

use maud::{Markup, html};

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class continue default do double else enum \
    extends false final finally float for if implements import instanceof int interface long native new null package \
    private protected public record return short static super switch synchronized this throw throws true try void while";

/// Each line of the source. Java ends a line with a carriage return too.
pub fn lines(source: &str) -> Vec<Markup> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let (mut lines, mut rest) = (vec![html! {}], source.strip_suffix('\n').unwrap_or(&source));
    while !rest.is_empty() {
        let (length, class) = token(rest);
        for (position, piece) in rest[..length].split('\n').enumerate() {
            lines.extend((position > 0).then(|| html! {}));
            let piece = html! { @if class.is_empty() { (piece) } @else { span class=(class) { (piece) } } };
            lines.last_mut().expect("there is a first line").0 += &piece.0;
        }
        rest = &rest[length..];
    }
    lines
}

/// The length and the style of the token that the text starts with.
fn token(text: &str) -> (usize, &'static str) {
    let through = |start: usize, end: &str| text[start..].find(end).map_or(text.len(), |at| start + at + end.len());
    let first = text.chars().next().expect("the text is not empty");
    match first {
        _ if text.starts_with("//") => (text.find('\n').unwrap_or(text.len()), "c"),
        _ if text.starts_with("/*") => (through(2, "*/"), "c"),
        _ if text.starts_with("\"\"\"") => (through(3, "\"\"\""), "s"),
        '"' | '\'' => {
            let mut is_escaped = false;
            let is_end = |letter: char| {
                let is_end = letter == '\n' || (letter == first && !is_escaped);
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            };
            (text[1..].find(is_end).map_or(text.len(), |at| at + 2), "s")
        }
        _ if first.is_alphanumeric() || first == '_' => {
            let length = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
            (length, if KEYWORDS.split(' ').any(|keyword| keyword == &text[..length]) { "k" } else { "" })
        }
        _ => (first.len_utf8(), ""),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_span_lines_and_stay_text() {
        let lines: Vec<String> =
            super::lines("/* a\r\n<b> */ if\r'\\'' \"open\n").into_iter().map(|line| line.0).collect();
        assert_eq!(
            lines,
            [
                r#"<span class="c">/* a</span>"#,
                r#"<span class="c">&lt;b&gt; */</span> <span class="k">if</span>"#,
                r#"<span class="s">'\''</span> <span class="s">&quot;open</span>"#
            ]
        );
    }
}
