//! Reads the XML reports of JUnit, JaCoCo and PIT.

use std::path::Path;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

/// Calls `read` with the root. Gives nothing if the file is missing or was cut short.
pub fn read_xml<T>(file: &Path, read: impl FnOnce(Node) -> T) -> Option<T> {
    let text = String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(&text, options).ok().map(|document| read(document.root_element()))
}

pub fn elements<'a, 'i>(parent: Node<'a, 'i>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

pub fn attribute<T: FromStr + Default>(node: Node, name: &str) -> T {
    node.attribute(name).and_then(|value| value.parse().ok()).unwrap_or_default()
}

pub fn text<T: FromStr + Default>(node: Node) -> T {
    node.text().and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// The text of the first child with the tag.
pub fn child_text<T: FromStr + Default>(parent: Node, tag: &'static str) -> T {
    elements(parent, tag).next().map(text).unwrap_or_default()
}
