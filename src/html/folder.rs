//! The report's folder. Each file of ours begins with a mark, and no other file is replaced or removed.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, bad_input};
use crate::host::write_atomically;

pub const INDEX: &str = "index.html";
pub const PAGES: &str = "pages";
pub const STYLE: &str = "polywalk.css";
const MARK: &str = "Written by polywalk, which replaces this file.";

fn start_of(path: &Path) -> String {
    if path.ends_with(STYLE) { format!("/* {MARK} */\n") } else { format!("<!DOCTYPE html><!-- {MARK} -->\n") }
}

fn is_ours(path: &Path) -> bool {
    let start = start_of(path);
    let mut found = vec![0; start.len()];
    let is_plain_file = fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file());
    // Git may have changed the line's end.
    is_plain_file
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found.starts_with(start.trim_end().as_bytes())
}

fn check_files(mut paths: impl Iterator<Item = PathBuf>) -> Result<()> {
    match paths.find(|path| fs::symlink_metadata(path).is_ok() && !is_ours(path)) {
        Some(path) => Err(bad_input!(
            "{} was not written by polywalk, so it is left alone. Move it, or choose another folder for --html.",
            path.display()
        )),
        None => Ok(()),
    }
}

pub fn check(folder: &Path) -> Result<()> {
    let pages = folder.join(PAGES);
    if let Some(file) = pages.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
        return Err(bad_input!("cannot write the report to {}: {} is not a folder", folder.display(), file.display()));
    }
    check_files([folder.join(INDEX), pages.join(STYLE)].into_iter())
}

/// The index goes last, so that it never links to a page that isn't there.
pub fn write(folder: &Path, index: &str, pages: &BTreeMap<String, String>) -> Result<()> {
    let inner = folder.join(PAGES);
    let files: Vec<(PathBuf, &str)> = (pages.iter().map(|(name, text)| (inner.join(name), text.as_str())))
        .chain([(inner.join(STYLE), include_str!("style.css")), (folder.join(INDEX), index)])
        .collect();
    check_files(files.iter().map(|(path, _)| path.clone()))?;
    files.iter().try_for_each(|(path, text)| write_atomically(path, &(start_of(path) + text)))?;
    for entry in fs::read_dir(&inner).map_err(|cause| Error::io("read", &inner, &cause))?.flatten() {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if super::layout::is_file_name(&name) && !pages.contains_key(&name) && is_ours(&path) {
            fs::remove_file(&path).map_err(|cause| Error::io("remove the old page", &path, &cause))?;
        }
    }
    Ok(())
}
