//! Asks git how the working tree differs from a revision. Nothing in the repository is changed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Result, bad_input};

/// A commit of the repository that the working folder is in.
pub struct Revision {
    root: PathBuf,
    commit: String,
}

fn git<S: AsRef<OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    git.arg("--no-optional-locks").args(arguments).current_dir(folder).stdin(Stdio::null());
    let output = git.output().map_err(|cause| bad_input!("--since needs git, which cannot be run: {cause}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(bad_input!("--since: git says: {}", String::from_utf8_lossy(&output.stderr).trim_end())),
    }
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}

impl Revision {
    pub fn find(name: &str) -> Result<Revision> {
        let root = PathBuf::from(line(&git(Path::new("."), ["rev-parse", "--show-toplevel"])?));
        let commit = git(&root, ["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let commit = commit.map_err(|_| {
            bad_input!("--since: the repository has no revision `{name}`. A shallow clone may have to fetch it first.")
        })?;
        Ok(Revision { root, commit: line(&commit) })
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let listed = git(&self.root, arguments)?;
        Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect())
    }

    /// The files that have been changed, added or removed since, committed or not. Paths start at the repository's root.
    pub fn changed_files(&self) -> Result<Vec<String>> {
        let changed = self.paths(&["diff", "--name-only", "-z", "--no-renames", &self.commit, "--"])?;
        Ok([changed, self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?].concat())
    }

    /// The Java sources that git tracks now.
    pub fn java_files(&self) -> Result<Vec<String>> {
        self.paths(&["ls-files", "-z", "--", "*.java"])
    }

    /// A file as it was, and as it is. It is empty where it doesn't exist.
    pub fn before(&self, file: &str) -> Vec<u8> {
        git(&self.root, ["cat-file", "blob", &format!("{}:{file}", self.commit)]).unwrap_or_default()
    }

    pub fn now(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.root.join(file)).unwrap_or_default()
    }
}
