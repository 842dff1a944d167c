//! Lays source out: indents it, and breaks long statements between arguments.

const CONTINUATION: &str = "        ";

/// The statement as lines of about `width` characters, broken at its outermost commas first.
pub fn wrap(statement: &str, width: usize) -> Vec<String> {
    if statement.contains('\n') {
        return statement.lines().flat_map(|line| wrap(line, width)).collect();
    }
    if statement.len() <= width || statement.starts_with("//") {
        return vec![statement.to_owned()];
    }
    let breaks = breaks(statement);
    let (mut lines, mut start) = (Vec::new(), 0);
    loop {
        let indent = if start == 0 { "" } else { CONTINUATION };
        let room = width - indent.len();
        let later = breaks.iter().filter(|(at, _)| *at > start && statement.len() - start > room);
        let fitting = later.clone().filter(|(at, _)| at - start <= room).max_by_key(|&&(at, depth)| (-depth, at));
        let end = fitting.or(later.clone().next()).map_or(statement.len(), |(at, _)| *at);
        lines.push(format!("{indent}{}", statement[start..end].trim_end()));
        if end == statement.len() {
            return lines;
        }
        start = end;
    }
}

/// The source, one level further in.
pub fn indented(source: &str) -> String {
    source.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect()
}

/// The place after each `, ` outside a literal, with how deep in brackets it is.
fn breaks(statement: &str) -> Vec<(usize, i32)> {
    let (mut found, mut depth, mut quote) = (Vec::new(), 0, None);
    let mut letters = statement.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (quote, letter) {
            (Some(_), '\\') => _ = letters.next(),
            (Some(open), _) => quote = (letter != open).then_some(open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth -= 1,
            (None, ',') if statement[at..].starts_with(", ") => found.push((at + 2, depth)),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn breaks_at_the_outermost_comma_and_never_in_a_literal() {
        assert_eq!(wrap("check(list(1, 2), call(3, 4));", 28), ["check(list(1, 2),", "        call(3, 4));"]);
        assert_eq!(wrap(r#"f("a, \", b, c, d, e, f", ',');"#, 16), [r#"f("a, \", b, c, d, e, f","#, "        ',');"]);
    }
}
