//! The benchmark programs of polywalk, and the manifest that describes such programs.
//!
//! This crate is a part of polywalk, and its interface may change with any release.
//!
//! ```
//! let manifest = java_corpus::manifest();
//! let blind = manifest.programs.iter().find(|program| program.name == "blind").unwrap();
//! let text = java_corpus::source(&blind.sources[0]).unwrap();
//! assert_eq!(java_corpus::target_lines(text).len(), 1);
//! ```

mod manifest;

use include_dir::{Dir, include_dir};

pub use manifest::{Manifest, ManifestError, Metric, Program, TargetName, Unreachable};

static PROGRAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/programs");

/// The manifest of the embedded programs.
pub fn manifest() -> Manifest {
    Manifest::parse(include_str!("../manifest.toml")).expect("the embedded manifest is valid")
}

/// The text of an embedded source, by its path in [`manifest`].
pub fn source(path: &str) -> Option<&'static str> {
    PROGRAMS.get_file(path.strip_prefix("programs/")?)?.contents_utf8()
}

/// The lines, counted from 1, where code is followed by the comment `// target`.
pub fn target_lines(source_text: &str) -> Vec<u32> {
    let is_target = |line: &str| {
        let code = line.trim().strip_suffix("// target");
        code.is_some_and(|code| !code.is_empty() && !code.starts_with("//"))
    };
    (1..).zip(source_text.lines()).filter(|(_, line)| is_target(line)).map(|(number, _)| number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_code_with_a_trailing_mark() {
        let text = "a(); // target\r\n// target\n// b(); // target\nc(); // targets\n  d(); // target  ";
        assert_eq!(target_lines(text), [1, 5]);
    }

    #[test]
    fn an_unknown_source_is_none() {
        assert_eq!(source("programs/blind/Missing.java"), None);
        assert_eq!(source("tests/java/TargetWitnesses.java"), None);
    }
}
