//! Standard output, and the files that flags name. None is replaced unless polywalk wrote it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result, bad_input};
use crate::host::write_atomically;

/// A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

/// Whether it is a pipe, a device, or a name such as `/dev/stdout` for a file that is open. None can be replaced.
pub fn is_stream(path: &Path) -> bool {
    let is_open_file = path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc"));
    is_open_file || (path.exists() && !path.is_file() && !path.is_dir())
}

/// What writing to `path` would replace.
pub fn contents(path: &Path) -> Result<Vec<u8>> {
    if is_stream(path) || !path.exists() {
        return Ok(Vec::new());
    }
    fs::read(path).map_err(|cause| Error::io("write to", path, &cause))
}

pub fn foreign(path: &Path) -> Error {
    bad_input!(
        "{} exists and is no such output of polywalk's, so it is left alone. Choose another name.",
        path.display()
    )
}

/// Our files begin with `start`.
pub fn check_is_ours(path: &Path, start: &str) -> Result<()> {
    let bytes = contents(path)?;
    if bytes.is_empty() || bytes.starts_with(start.as_bytes()) { Ok(()) } else { Err(foreign(path)) }
}

/// Refuses, before the work begins, a report file that is someone else's or the work of `compare`.
pub fn check_report_path(path: Option<&Path>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let bytes = contents(path)?;
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if json.get("budget").is_some() && json.get("runs").is_some() {
        return Err(bad_input!("{} holds a study, so it won't be overwritten. Choose another name.", path.display()));
    }
    match json.pointer("/versions/polywalk").is_some() || bytes.is_empty() {
        true => Ok(()),
        false => Err(bad_input!(
            "{} exists and is no report of polywalk's, so it won't be overwritten. Choose another name.",
            path.display()
        )),
    }
}

pub fn check_sarif_path(path: Option<&Path>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let bytes = contents(path)?;
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let is_ours = json.pointer("/runs/0/tool/driver/name").is_some_and(|name| name == "polywalk");
    if is_ours || bytes.is_empty() { Ok(()) } else { Err(foreign(path)) }
}

/// `text` begins with `start`, as the file must if it exists.
pub fn write_marked(path: &Path, start: &str, text: &str) -> Result<()> {
    check_is_ours(path, start)?;
    write(path, text)
}

pub fn write_json(path: Option<&Path>, value: &impl serde::Serialize) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    write(path, &(serde_json::to_string_pretty(value).expect("a report is plain data") + "\n"))
}

fn write(path: &Path, text: &str) -> Result<()> {
    if is_stream(path) {
        let written = fs::File::options().append(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()));
        return written.map_err(|cause| Error::io("write", path, &cause));
    }
    // A link stays, and the file that it leads to is replaced.
    let linked = path.canonicalize().ok().filter(|_| path.is_symlink());
    write_atomically(linked.as_deref().unwrap_or(path), text)
}
