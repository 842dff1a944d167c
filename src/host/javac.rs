//! Compiles the user's sources into a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Jdk, decode_text, read_text, temporary_folder, write_scratch_file};
use crate::error::{Error, Result, bad_input};

/// A short run is over before the optimising compiler pays off.
pub(super) const QUICK_START: [&str; 3] =
    ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/// Class files that last as long as this value.
pub struct Compiled {
    folder: TempDir,
    /// Each source's package, in internal form, and its file name.
    pub sources: Vec<(String, String)>,
}

impl Compiled {
    pub fn classes(&self) -> PathBuf {
        self.folder.path().join("classes")
    }
}

/// Compiles `sources`, and whatever they use from their own source trees.
pub fn compile(jdk: &Jdk, sources: &[PathBuf], class_path: &[PathBuf]) -> Result<Compiled> {
    let folder = temporary_folder()?;
    let mut job = Job { folder: folder.path(), copies: Vec::new(), roots: Vec::new() };
    let described = sources.iter().map(|source| job.add(source)).collect::<Result<Vec<_>>>()?;
    loop {
        let Err(messages) = job.run(jdk, class_path)? else { return Ok(Compiled { folder, sources: described }) };
        // javac reads the sources that it finds by itself as they are, and some need a clean copy too.
        let unclean = job.unclean_sources_in(&messages);
        if unclean.is_empty() {
            return Err(bad_input!(
                "the sources do not compile with JDK {}:\n{}",
                jdk.version,
                job.with_original_paths(messages)
            ));
        }
        for source in &unclean {
            job.add(source)?;
        }
    }
}

/// One run of javac, on UTF-8 copies of the sources: it refuses a byte order mark.
struct Job<'a> {
    folder: &'a Path,
    /// Each original, and its copy relative to `folder`.
    copies: Vec<(PathBuf, PathBuf)>,
    roots: Vec<PathBuf>,
}

impl Job<'_> {
    fn add(&mut self, source: &Path) -> Result<(String, String)> {
        let text = read_text(source)?;
        // javac takes no `Foo.JAVA`.
        let name = Path::new(source.file_name().unwrap_or_default()).with_extension("java");
        let copy = Path::new("sources").join(self.copies.len().to_string()).join(&name);
        write_scratch_file(&self.folder.join(&copy), &text)?;
        self.copies.push((source.to_owned(), copy));

        let package = declared_package(&text).replace('.', "/");
        let parent = std::path::absolute(source).ok().and_then(|source| Some(source.parent()?.to_owned()));
        let depth = Path::new(&package).components().count();
        let root = parent
            .filter(|parent| parent.ends_with(&package))
            .and_then(|parent| Some(parent.ancestors().nth(depth)?.to_owned()));
        self.roots.extend(root.filter(|root| !self.roots.contains(root)));
        Ok((package, name.to_string_lossy().into_owned()))
    }

    /// The inner error is what javac printed.
    fn run(&self, jdk: &Jdk, class_path: &[PathBuf]) -> Result<std::result::Result<(), String>> {
        let classes = self.folder.join("classes");
        fs::create_dir_all(&classes).map_err(|cause| Error::io("make", &classes, &cause))?;
        let mut arguments = ["-g", "-parameters", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", "classes"]
            .map(String::from)
            .to_vec();
        let class_path = [class_path, &[classes]].concat();
        arguments.extend([
            "-classpath".to_owned(),
            path_list(&class_path)?,
            "-sourcepath".to_owned(),
            path_list(&self.roots)?,
        ]);
        arguments.extend(self.copies.iter().map(|(_, copy)| copy.to_string_lossy().into_owned()));
        write_scratch_file(
            &self.folder.join("arguments"),
            arguments.iter().map(|argument| quoted(argument)).collect::<String>(),
        )?;

        let mut javac = jdk.command("javac");
        javac.args(QUICK_START.map(|flag| format!("-J{flag}"))).arg("@arguments").current_dir(self.folder);
        let output =
            with_utf8_file_names(&mut javac).output().map_err(|cause| Error::io("run javac of", &jdk.home, &cause))?;
        let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim_end().to_owned();
        Ok(if output.status.success() { Ok(()) } else { Err(messages) })
    }

    fn unclean_sources_in(&self, messages: &str) -> Vec<PathBuf> {
        let named = messages
            .lines()
            .filter_map(|line| line.find(".java:").map(|end| PathBuf::from(&line[..end + ".java".len()])));
        let is_unclean = |path: &PathBuf| fs::read(path).is_ok_and(|bytes| decode_text(&bytes).as_bytes() != bytes);
        let is_new = |path: &PathBuf| path.is_absolute() && self.copies.iter().all(|(original, _)| original != path);
        named.filter(is_new).filter(is_unclean).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    fn with_original_paths(&self, messages: String) -> String {
        self.copies.iter().fold(messages, |text, (original, copy)| {
            text.replace(&*copy.to_string_lossy(), &original.to_string_lossy())
        })
    }
}

/// In the C locale, which containers have, a JVM on Linux can't open a path with accents.
pub(super) fn with_utf8_file_names(command: &mut std::process::Command) -> &mut std::process::Command {
    if cfg!(target_os = "linux") { command.env("LC_ALL", "C.UTF-8") } else { command }
}

fn path_list(paths: &[PathBuf]) -> Result<String> {
    let absolute = paths.iter().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
    let joined =
        std::env::join_paths(absolute).map_err(|cause| bad_input!("javac cannot take one of the paths: {cause}"))?;
    Ok(joined.to_string_lossy().into_owned())
}

/// One line of a javac argument file.
fn quoted(argument: &str) -> String {
    format!("\"{}\"\n", argument.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// The dotted name in the package declaration, which can only follow comments.
pub fn declared_package(source: &str) -> String {
    let mut code = String::new();
    let mut rest = source;
    while let Some(letter) = rest.chars().next().filter(|letter| !matches!(letter, ';' | '{')) {
        let comment =
            [("//", &["\n", "\r"][..]), ("/*", &["*/"])].into_iter().find(|(start, _)| rest.starts_with(start));
        let length = match comment {
            Some((_, ends)) => ends
                .iter()
                .filter_map(|end| rest[2..].find(end).map(|at| 2 + at + end.len()))
                .min()
                .unwrap_or(rest.len()),
            None => letter.len_utf8(),
        };
        code.push(if comment.is_some() { ' ' } else { letter });
        rest = &rest[length..];
    }
    let mut words = code.split_whitespace();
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
}
