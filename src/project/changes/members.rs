//! Splits a Java source into its declarations, so that two versions can be compared whatever their layout and comments.

use std::ops::RangeInclusive;

use crate::host::tokens;

/// An import, a field, a method, an initialiser, or the head of a class.
#[derive(Debug)]
pub struct Member<'a> {
    /// The simple names of the classes around it.
    pub owners: Vec<&'a str>,
    pub tokens: Vec<&'a str>,
    /// How many of the tokens come before its body, if it has one.
    pub head: Option<usize>,
    /// The lines whose code a change to it changes. For the head or an initialiser of a class, that is the whole class.
    pub lines: RangeInclusive<u32>,
}

impl<'a> Member<'a> {
    pub fn signature(&self) -> &[&'a str] {
        &self.tokens[..self.head.unwrap_or(self.tokens.len())]
    }

    /// The names that it declares or imports: the words outside brackets and values that stand before `=`, `(` and so on.
    pub fn names(&self) -> Vec<&'a str> {
        let (mut names, mut depth, mut is_in_value) = (Vec::new(), 0, false);
        let signature = self.signature();
        for (position, &token) in signature.iter().enumerate() {
            depth += nesting(token);
            is_in_value = (is_in_value && !(depth == 0 && token == ",")) || (depth == 0 && token == "=");
            let is_annotation = position > 0 && signature[position - 1] == "@";
            let ends_name = signature.get(position + 1).is_none_or(|next| ["=", "(", ",", ";", "["].contains(next));
            if depth == 0 && !is_in_value && !is_annotation && ends_name && is_name(token) {
                names.push(token);
            }
        }
        names
    }
}

fn is_name(token: &str) -> bool {
    const TYPES: [&str; 9] = ["boolean", "byte", "char", "short", "int", "long", "float", "double", "static"];
    token.starts_with(|first: char| first.is_alphabetic() || "_$".contains(first)) && !TYPES.contains(&token)
}

fn nesting(token: &str) -> i32 {
    match token {
        "(" | "{" => 1,
        ")" | "}" => -1,
        _ => 0,
    }
}

/// The lines of `source` end in `\n`.
pub fn members(source: &str) -> Vec<Member<'_>> {
    let (mut line, mut counted) = (1, 0);
    let code = tokens(source).filter(|token| !token.is_comment()).map(|token| {
        line += source[counted..token.start].matches('\n').count() as u32;
        counted = token.start;
        (token.text, line)
    });
    let mut splitter = Splitter::default();
    code.for_each(|(token, line)| splitter.take(token, line));
    splitter.end_member(None, line);
    splitter.members
}

#[derive(Default)]
struct Splitter<'a> {
    members: Vec<Member<'a>>,
    /// The classes that are open, each with the members that stand for all of it.
    classes: Vec<(&'a str, u32, Vec<usize>)>,
    tokens: Vec<&'a str>,
    first_line: u32,
    depth: i32,
    body: Option<usize>,
    has_value: bool,
}

impl<'a> Splitter<'a> {
    fn take(&mut self, token: &'a str, line: u32) {
        if self.tokens.is_empty() {
            self.first_line = line;
        }
        match (self.depth, token, self.declared_class()) {
            (0, "}", _) => return self.end_class(line),
            (0, "{", Some(name)) => {
                self.classes.push((name, self.first_line, vec![self.members.len()]));
                return self.end_member(Some(self.tokens.len()), line);
            }
            (0, "{", None) if !self.has_value => self.body = Some(self.tokens.len()),
            (0, "=", _) => self.has_value = true,
            _ => {}
        }
        self.tokens.push(token);
        self.depth = (self.depth + nesting(token)).max(0);
        if self.depth == 0 && (token == ";" || (token == "}" && self.body.is_some())) {
            let is_initialiser = self.body.is_some_and(|head| matches!(self.tokens[..head], [] | ["static"]));
            if let Some((.., whole)) = self.classes.last_mut().filter(|_| is_initialiser) {
                whole.push(self.members.len());
            }
            self.end_member(self.body, line);
        }
    }

    /// The name of the class whose head the tokens so far are.
    fn declared_class(&self) -> Option<&'a str> {
        let is_keyword = |word: &str| ["class", "interface", "enum", "record"].contains(&word);
        let tokens = Some(&self.tokens).filter(|_| self.depth == 0 && !self.has_value)?;
        tokens.windows(2).find(|pair| is_keyword(pair[0]) && is_name(pair[1])).map(|pair| pair[1])
    }

    fn end_member(&mut self, head: Option<usize>, line: u32) {
        let (owners, tokens) = (self.classes.iter().map(|class| class.0).collect(), std::mem::take(&mut self.tokens));
        if !tokens.is_empty() {
            self.members.push(Member { owners, tokens, head, lines: self.first_line..=line });
        }
        (self.body, self.has_value) = (None, false);
    }

    fn end_class(&mut self, line: u32) {
        // The constants of an enum need no semicolon.
        self.end_member(None, line);
        let Some((_, first_line, whole)) = self.classes.pop() else { return };
        whole.into_iter().for_each(|member| self.members[member].lines = first_line..=line);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_found_with_their_names_and_lines() {
        let source = "import a.B;\n@Note(of = X.class) class C {\n int[] a = {1, f(2)}, b; // }\n static { a = null; }\n\
                      @Note({1}) int f(int record) {\n return '}';\n }\n enum E { X(1), Y }\n}";
        let found: Vec<_> =
            members(source).iter().map(|member| (member.names().join(" "), member.lines.clone())).collect();
        let expected =
            [("B", 1..=1), ("C", 2..=9), ("a b", 3..=3), ("", 2..=9), ("f", 5..=7), ("E", 8..=8), ("X Y", 8..=8)];
        assert_eq!(found, expected.map(|(names, lines)| (names.to_owned(), lines)));
    }

    #[test]
    fn brackets_that_do_not_match_lose_no_token() {
        let tokens = |source| members(source).iter().map(|member| member.tokens.len()).sum::<usize>();
        assert_eq!([tokens("} ) int a;"), tokens("class C { int f() { g(")], [4, 9]);
    }
}
