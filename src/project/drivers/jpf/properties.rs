//! Java properties, with JPF's `@include`, `key+=value` and `${key}`.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::error::{Result, bad_input};
use crate::host::{Encoding, NAME_THE_ENCODING};

/// Bounds what keys that repeat each other can grow to.
const MAX_VALUE_LENGTH: usize = 1 << 20;
const MAX_FILES: usize = 100;
/// A folder's number stands between two of these until a value is split, since its name may hold separators.
const FOLDER_MARK: char = '\0';

struct Assignment {
    key: String,
    value: String,
    appends: bool,
}

#[derive(Default)]
pub struct Properties {
    values: IndexMap<String, String>,
    /// What `${key}` gives whatever the files say: the overrides.
    fixed: IndexMap<String, String>,
    /// What it gives if they say nothing: the site's settings.
    fallback: IndexMap<String, String>,
    /// The folder of each file that has been read.
    folders: Vec<PathBuf>,
    /// The keys that other values use.
    used: IndexSet<String>,
    encoding: Encoding,
}

impl Properties {
    /// Each override is `key=value`, `key+=value`, or `key` for `key=true`.
    pub fn read(file: &Path, overrides: &[&str], encoding: &Encoding) -> Result<Properties> {
        let whole = |text: &&str| if text.contains('=') { (*text).to_owned() } else { format!("{text}=true") };
        let overrides: Vec<Assignment> = overrides.iter().map(|text| assignment(&whole(text), str::to_owned)).collect();
        let fixed = overrides.iter().filter(|given| !given.appends && !given.value.contains("${"));
        let fixed = fixed.map(|given| (given.key.clone(), given.value.clone())).collect();
        let mut properties = Properties {
            fixed,
            fallback: site_settings(encoding),
            encoding: encoding.clone(),
            ..Properties::default()
        };
        properties.include(file, &mut Vec::new())?;
        overrides.into_iter().try_for_each(|given| properties.assign(given, 0))?;
        // A key may be used before it is set.
        for index in 0..properties.values.len() {
            properties.values[index] = properties.expand(&properties.values[index].clone(), 0)?;
        }
        Ok(properties)
    }

    /// `open` has the files that are including this one.
    fn include(&mut self, file: &Path, open: &mut Vec<PathBuf>) -> Result<()> {
        let text = self.encoding.read_settings(file, NAME_THE_ENCODING)?;
        let identity = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        if open.contains(&identity) || self.folders.len() >= MAX_FILES {
            return Err(bad_input!("{} includes itself, or is included too often", file.display()));
        }
        open.push(identity);
        let (number, folder) = (self.folders.len(), file.parent().unwrap_or(Path::new("")));
        self.folders.push(std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned()));
        for line in logical_lines(&text.replace(FOLDER_MARK, "")) {
            let given = assignment(&line, unescaped);
            if given.key != "@include" {
                self.assign(given, number)?;
                continue;
            }
            let included = self.expand(&given.value, number)?;
            let included = folder.join(self.resolved(&included));
            if !included.is_file() {
                return Err(bad_input!("{} includes {}, which is no file", file.display(), included.display()));
            }
            self.include(&included, open)?;
        }
        open.pop();
        Ok(())
    }

    fn assign(&mut self, Assignment { key, value, appends }: Assignment, folder: usize) -> Result<()> {
        let is_nil = ["nil", "null"].iter().any(|word| value.eq_ignore_ascii_case(word));
        let value = if is_nil { String::new() } else { self.expand(&value, folder)? };
        let known = self.values.entry(key).or_default();
        // JPF leaves the separator to the user, and the only keys of ours that can grow are lists.
        *known = if appends && !known.is_empty() { format!("{known},{value}") } else { value };
        Ok(())
    }

    /// What is unknown stays as it is.
    fn expand(&mut self, mut text: &str, folder: usize) -> Result<String> {
        let mut expanded = String::new();
        while let Some((before, (key, after))) =
            text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            expanded += before;
            self.used.insert(key.to_owned());
            match [&self.fixed, &self.values, &self.fallback].iter().find_map(|source| source.get(key)) {
                _ if key == "config_path" => expanded += &format!("{FOLDER_MARK}{folder}{FOLDER_MARK}"),
                Some(value) => expanded += value,
                None => expanded += &format!("${{{key}}}"),
            }
            if expanded.len() > MAX_VALUE_LENGTH {
                return Err(bad_input!("a value that uses ${{{key}}} grows past {MAX_VALUE_LENGTH} bytes"));
            }
            text = after;
        }
        Ok(expanded + text)
    }

    fn resolved(&self, value: &str) -> String {
        let part = |(index, part): (usize, &str)| {
            let folder = part.parse().ok().filter(|_| index % 2 == 1).and_then(|at: usize| self.folders.get(at));
            folder.map_or(part.to_owned(), |folder| folder.to_string_lossy().into_owned())
        };
        value.split(FOLDER_MARK).enumerate().map(part).collect()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    pub fn unused_keys(&self) -> impl Iterator<Item = &str> {
        self.keys().filter(|&key| !self.used.contains(key) && !self.values[key].is_empty())
    }

    /// Removes the key, so that those which are left are the ignored ones. An empty value is none.
    pub fn take(&mut self, key: &str) -> Option<String> {
        let value = self.values.shift_remove(key)?;
        Some(self.resolved(value.trim_end_matches(';').trim())).filter(|value| !value.is_empty())
    }

    /// The same for a list of paths.
    pub fn take_paths(&mut self, key: &str) -> Vec<String> {
        let value = self.values.shift_remove(key).unwrap_or_default();
        let entries = value.split([';', ',']).map(str::trim).flat_map(|entry| {
            let has_drive = matches!(entry.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
            entry.split(move |letter| letter == ':' && !has_drive)
        });
        entries.map(str::trim).filter(|entry| !entry.is_empty()).map(|entry| self.resolved(entry)).collect()
    }
}

/// JPF's installations, by the names that files use for them. Without the file, none is known.
fn site_settings(encoding: &Encoding) -> IndexMap<String, String> {
    let Some(home) = dirs::home_dir() else { return IndexMap::new() };
    let fallback = IndexMap::from([("user.home".to_owned(), home.to_string_lossy().into_owned())]);
    let mut site = Properties { fallback, encoding: encoding.clone(), ..Properties::default() };
    let _ = site.include(&home.join(".jpf/site.properties"), &mut Vec::new());
    let values = site.values.iter().map(|(key, value)| (key.clone(), site.resolved(value)));
    site.fallback.clone().into_iter().chain(values).collect()
}

/// The lines that are neither blank nor comments, each joined with those that continue it.
fn logical_lines(text: &str) -> Vec<String> {
    let (mut lines, mut is_continued) = (Vec::<String>::new(), false);
    for line in text.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim) {
        if !is_continued && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        let start = if is_continued { lines.pop().unwrap_or_default() } else { String::new() };
        is_continued = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        lines.push(start + &line[..line.len() - usize::from(is_continued)]);
    }
    lines
}

fn assignment(line: &str, decode: fn(&str) -> String) -> Assignment {
    let end = line.find(|letter: char| letter.is_whitespace() || matches!(letter, '=' | ':')).unwrap_or(line.len());
    let key = line[..end].trim_end_matches('+');
    let rest = line[key.len()..].trim_start();
    let value = rest.strip_prefix("+=").or(rest.strip_prefix(['=', ':'])).unwrap_or(rest);
    Assignment { key: decode(key), value: decode(value.trim()), appends: rest.starts_with("+=") }
}

/// A backslash before any other letter stays, since there it is part of a Windows path.
fn unescaped(text: &str) -> String {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let code = after.strip_prefix('u').and_then(|digits| u16::from_str_radix(digits.get(..4)?, 16).ok());
        let (unit, length) = match (code, after.bytes().next()) {
            (Some(code), _) => (code, 5),
            (_, Some(sign)) if b"\\ =:#!".contains(&sign) => (sign.into(), 1),
            _ => (b'\\'.into(), 0),
        };
        units.push(unit);
        rest = &after[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(files: &[(&str, &str)], overrides: &[&str]) -> (PathBuf, Result<Properties>) {
        let folder = tempfile::Builder::new().prefix("a, b").tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        (folder.path().to_owned(), Properties::read(&folder.path().join(files[0].0), overrides, &Encoding::default()))
    }

    #[test]
    fn every_spelling_of_an_assignment_is_read() {
        let text = "# a \\\na = 1 \r\n! b\rb:2\nc 3\nd = x,\\\n   y\ne=caf\\u00e9\\=\nf=1\nf += 2\ng=${h}${a}\nh=later";
        let mut properties = read(&[("a.jpf", text)], &[]).1.unwrap();
        let values = ["a", "b", "c", "d", "e", "f", "g"].map(|key| properties.take(key).unwrap());
        assert_eq!(values, ["1", "2", "3", "x,y", "café=", "1,2", "later1"]);
    }

    #[test]
    fn overrides_win_and_a_folder_is_never_split() {
        let files =
            [("a.jpf", "@include b.jpf\nclasspath+=;${lib}/x.jar:y"), ("b.jpf", "lib=no\nclasspath=${config_path}/c")];
        let (folder, properties) = read(&files, &["lib=/opt", "classpath+=C:\\z"]);
        let paths: Vec<PathBuf> = properties.unwrap().take_paths("classpath").iter().map(PathBuf::from).collect();
        assert_eq!(paths, [folder.join("c"), "/opt/x.jar".into(), "y".into(), "C:\\z".into()]);
    }

    #[test]
    fn endless_files_and_values_are_refused() {
        let error = |files: &[(&str, &str)]| read(files, &[]).1.err().unwrap().to_string();
        assert!(error(&[("a.jpf", "@include b.jpf"), ("b.jpf", "@include = a.jpf")]).contains("includes itself"));
        assert!(error(&[("a.jpf", &format!("a=x\n{}", "a=${a}${a}\n".repeat(64)))]).contains("grows past"));
        assert!(error(&[("a.jpf", "@include gone.jpf")]).ends_with("gone.jpf, which is no file"));
    }
}
