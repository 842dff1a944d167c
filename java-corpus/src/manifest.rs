//! The TOML file that lists a set of programs.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    #[serde(rename = "program")]
    pub programs: Vec<Program>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub name: String,
    /// Paths from the manifest's folder.
    #[serde(default)]
    pub sources: Vec<String>,
    /// Class folders and jars, by paths from the manifest's folder.
    #[serde(default)]
    pub classpath: Vec<String>,
    /// Each is `pkg.Class#method`, `pkg.Class` for all of its methods, a `.jpf` file, or an override of such a file's.
    pub drivers: Vec<String>,
    pub metric: Metric,
    /// What counts, in place of the lines that are marked in the sources or of all branches.
    #[serde(default)]
    pub targets: Vec<TargetName>,
    /// The program's share in a mean: its lines of code, without blanks and comments.
    pub weight: u32,
    /// Its branches take long sequences of calls, which the published tools and their benchmarks don't make.
    #[serde(default)]
    pub sequences: bool,
    #[serde(default)]
    pub unreachable: Vec<Unreachable>,
}

/// `File.java:12`, or `pkg.Class#method` for the whole method.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum TargetName {
    Line { file: String, line: u32 },
    Method(String),
}

impl TryFrom<String> for TargetName {
    type Error = String;

    fn try_from(text: String) -> Result<TargetName, String> {
        let line = text.rsplit_once(':').and_then(|(file, line)| Some((file.trim(), line.trim().parse().ok()?)));
        match line {
            Some((file, line)) => Ok(TargetName::Line { file: file.to_owned(), line }),
            None if text.contains('#') => Ok(TargetName::Method(text)),
            None => Err(format!("the target `{text}` is neither File.java:LINE nor Class#method")),
        }
    }
}

impl fmt::Display for TargetName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TargetName::Line { file, line } => write!(formatter, "{file}:{line}"),
            TargetName::Method(method) => formatter.write_str(method),
        }
    }
}

/// What a program's score counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    /// The lines of the program's `targets`, or else those that [`target_lines`](crate::target_lines) finds.
    Targets,
    Branches,
}

/// One target or one branch, by the program's metric, that no input to the drivers reaches.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unreachable {
    pub source: String,
    pub line: u32,
    pub reason: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error("the manifest has format {0}, and this version reads format {FORMAT}")]
    Format(u32),
    #[error("program `{name}` {fault}")]
    Program { name: String, fault: String },
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Manifest, ManifestError> {
        // The format is read first, since another one may have other keys.
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = toml::from_str(text)?;
        if format != FORMAT {
            return Err(ManifestError::Format(format));
        }

        let manifest: Manifest = toml::from_str(text)?;
        let mut names = BTreeSet::new();
        for program in &manifest.programs {
            let fault = if names.insert(&program.name) { program.fault() } else { Some("is listed twice".to_owned()) };
            if let Some(fault) = fault {
                return Err(ManifestError::Program { name: program.name.clone(), fault });
            }
        }
        Ok(manifest)
    }
}

impl Program {
    fn fault(&self) -> Option<String> {
        // The name becomes the name of a folder.
        let is_plain = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        if self.name.is_empty() || !self.name.chars().all(is_plain) {
            return Some("needs a name of letters, digits, `-` and `_`".to_owned());
        }
        // A .jpf file can say where its classes are.
        let has_jpf_file = self.drivers.iter().any(|driver| driver.to_lowercase().ends_with(".jpf"));
        if (self.sources.is_empty() && self.classpath.is_empty() && !has_jpf_file) || self.drivers.is_empty() {
            return Some("needs at least one source or class path entry, and one driver".to_owned());
        }
        let line = self.targets.iter().find(|target| matches!(target, TargetName::Line { .. }));
        if let (Metric::Branches, Some(line)) = (self.metric, line) {
            return Some(format!("is scored by branches, so its target `{line}` must be a whole method"));
        }
        if self.weight == 0 {
            return Some("needs a weight above 0".to_owned());
        }
        let stray =
            self.unreachable.iter().find(|entry| !self.sources.is_empty() && !self.sources.contains(&entry.source))?;
        Some(format!("has an unreachable line in `{}`, which is not among its sources", stray.source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str =
        "[[program]]\nname = 'a'\nsources = ['A.java']\ndrivers = ['A#f']\nmetric = 'branches'\nweight = 3\n";

    #[test]
    fn reads_a_program() {
        let manifest = Manifest::parse(&format!("format = 1\n{PROGRAM}")).unwrap();
        let program = &manifest.programs[0];
        assert_eq!((program.drivers[0].as_str(), program.metric, program.weight), ("A#f", Metric::Branches, 3));
    }

    #[test]
    fn names_what_is_wrong() {
        let valid = format!("format = 1\n{PROGRAM}");
        let stray = "[[program.unreachable]]\nsource = 'B.java'\nline = 1\nreason = ''";
        for (text, cause) in [
            (PROGRAM.to_owned(), "missing field `format`"),
            ("format = 2\nnews = 1".to_owned(), "has format 2"),
            (valid.replace("weight", "wieght"), "unknown field `wieght`"),
            (valid.replace("'branches'", "'lines'"), "unknown variant `lines`"),
            (valid.replace("'a'", "'../a'"), "needs a name"),
            (valid.replace("'A#f'", ""), "one driver"),
            (valid.replace('3', "0"), "weight above 0"),
            (format!("{valid}{PROGRAM}"), "`a` is listed twice"),
            (format!("{valid}targets = ['A.java']"), "neither File.java:LINE nor Class#method"),
            (format!("{valid}targets = ['A.java:3']"), "`A.java:3` must be a whole method"),
            (format!("{valid}{stray}"), "`B.java`"),
        ] {
            let message = Manifest::parse(&text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
