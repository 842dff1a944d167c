//! A test class's source, cut into the parts that are kept or replaced as a whole.

use std::collections::BTreeMap;

use crate::host::{Token, tokens};
use crate::search::stable_hash;

/// The digest of each part, by its name.
pub type Digests = BTreeMap<String, String>;

pub struct Outline<'a> {
    /// The declaration, or nothing.
    pub package: &'a str,
    /// All declarations, and each of them.
    pub import_block: &'a str,
    pub imports: Vec<Import<'a>>,
    /// The class's head, each of its members, and its closing brace with whatever follows that.
    pub parts: Vec<Part<'a>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import<'a> {
    pub is_class: bool,
    /// Such as `java.util.List` or `java.util.*`.
    pub path: String,
    pub text: &'a str,
}

impl Import<'_> {
    /// The package or class, and the name in it.
    pub fn split(&self) -> (&str, &str) {
        self.path.rsplit_once('.').unwrap_or(("", &self.path))
    }
}

pub struct Part<'a> {
    /// Of a method or nested type. A field has none. The head and the end have names that no member can.
    pub name: &'a str,
    /// With the blank space and comments before it.
    pub text: &'a str,
    pub digest: String,
}

impl<'a> Part<'a> {
    fn new(name: &'a str, text: &'a str) -> Part<'a> {
        Part { name, text, digest: digest(text) }
    }

    pub fn mentions(&self, name: &str) -> bool {
        tokens(self.text).any(|token| token.text == name)
    }
}

/// It is the same however a formatter lays the code out and wraps the comments.
pub fn digest(source: &str) -> String {
    let essence = |token: Token| match token.is_comment() {
        true => token.text.chars().filter(|&letter| !letter.is_ascii_whitespace() && !"/*".contains(letter)).collect(),
        false => format!(" {} ", token.text),
    };
    format!("{:016x}", stable_hash(0, &tokens(source).map(essence).collect::<String>()))
}

/// The comments at the start of a source, and the rest.
pub fn split_preamble(source: &str) -> (&str, &str) {
    source.split_at(tokens(source).find(|token| !token.is_comment()).map_or(source.len(), |token| token.start))
}

/// Takes one declaration after another from the start of a source.
struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn code(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        tokens(self.rest).filter(|token| !token.is_comment())
    }

    fn is_at(&self, text: &str) -> bool {
        self.code().next().is_some_and(|token| token.text == text)
    }

    /// Up to and with the first token that `is_last`, outside any brackets. Also gives the tokens outside them.
    fn take(&mut self, is_last: impl Fn(&str) -> bool) -> Option<(&'a str, Vec<&'a str>)> {
        let (mut depth, mut outer) = (0u32, Vec::new());
        for token in self.code() {
            depth = depth.checked_sub(matches!(token.text, ")" | "}").into())?;
            if depth == 0 {
                outer.push(token.text);
                if is_last(token.text) {
                    let (taken, rest) = self.rest.split_at(token.start + token.text.len());
                    self.rest = rest;
                    return Some((taken, outer));
                }
            }
            depth += u32::from(matches!(token.text, "(" | "{"));
        }
        None
    }

    fn import(&mut self) -> Option<Import<'a>> {
        let (text, words) = self.take(|text| text == ";")?;
        let is_class = words[1] != "static";
        let path = words[if is_class { 1 } else { 2 }..words.len() - 1].concat();
        Some(Import { is_class, path, text: text.trim_ascii() })
    }

    fn member(&mut self) -> Option<Part<'a>> {
        let (text, words) = self.take(|text| text == ";" || text == "}")?;
        let as_type = words.windows(2).find(|pair| matches!(pair[0], "class" | "interface" | "enum"));
        // The parentheses of annotations come before those of the parameters.
        let as_method = words.windows(2).rfind(|pair| pair[1] == "(").filter(|_| !words.contains(&"="));
        Some(Part::new(as_type.map(|pair| pair[1]).or(as_method.map(|pair| pair[0])).unwrap_or_default(), text))
    }
}

impl<'a> Outline<'a> {
    /// Of a source without its preamble. `None` if its brackets don't match.
    pub fn of(body: &'a str) -> Option<Outline<'a>> {
        let mut reader = Reader { rest: body };
        let package = if reader.is_at("package") { reader.take(|text| text == ";")?.0 } else { "" };
        let mut imports = Vec::new();
        while reader.is_at("import") {
            imports.push(reader.import()?);
        }
        let import_block = &body[package.len()..body.len() - reader.rest.len()];
        let mut parts = vec![Part::new("class head", reader.take(|text| text == "{")?.0)];
        while !reader.is_at("}") {
            parts.push(reader.member()?);
        }
        parts.push(Part::new("class end", reader.rest));
        Some(Outline { package, import_block, imports, parts })
    }

    pub fn digests(&self) -> Digests {
        self.parts.iter().map(|part| (part.name.to_owned(), part.digest.clone())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "package a.b;\nimport static x.Y.z;\nimport java.util.*;\n@S({\"}\"}) class T {\n\
        // {\n@Test(timeout = 1) void one() throws E { f('}'); }\nint n = g(new int[] {1});\n\
        private interface Two { void run(); }\n}\nclass U {}\n";

    #[test]
    fn the_parts_have_their_names_and_make_up_the_source() {
        let outline = Outline::of(SOURCE).unwrap();
        let names: Vec<&str> = outline.parts.iter().map(|part| part.name).collect();
        assert_eq!(names, ["class head", "one", "", "Two", "class end"]);
        let imports: Vec<_> = outline.imports.iter().map(|import| (import.is_class, import.split())).collect();
        assert_eq!(imports, [(false, ("x.Y", "z")), (true, ("java.util", "*"))]);
        let parts: String = outline.parts.iter().map(|part| part.text).collect();
        assert_eq!(format!("{}{}{parts}", outline.package, outline.import_block), SOURCE);
    }

    #[test]
    fn a_source_that_is_cut_short_has_no_outline() {
        let end = SOURCE.find("}\nclass U").unwrap();
        assert!((0..=end).all(|length| Outline::of(&SOURCE[..length]).is_none()));
    }

    #[test]
    fn layout_is_no_edit_but_a_word_is() {
        let original = digest("// One two.\nf(a, \"b c\");");
        assert_eq!(digest("/* One\n * two. */ f( a,\n\t\"b c\" );"), original);
        for edited in ["// One too.\nf(a, \"b c\");", "// One two.\nf(a, \"bc\");", "// One two.\nf(a, \"b c\", 1);"] {
            assert_ne!(digest(edited), original);
        }
    }
}
