//! A folder of classes.

use std::fs::{self, File};
use std::path::Path;

use rustc_hash::FxHashSet;

use super::{LoadError, read_limited};

pub(super) fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, LoadError> {
    if !path.is_file() {
        return Ok(None);
    }
    read_limited(File::open(path).map_err(|cause| LoadError::io(path, cause))?, path, limit).map(Some)
}

/// The files under `root`, with `/` between the parts of their names. A folder that links lead to twice is read once.
pub(super) fn files(root: &Path) -> Result<Vec<String>, LoadError> {
    let mut files = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = std::collections::VecDeque::from([String::new()]);
    while let Some(prefix) = pending.pop_front() {
        let folder = root.join(&prefix);
        if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let listing = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut listing = listing.map_err(|cause| LoadError::io(&folder, cause))?;
        listing.sort_by_key(fs::DirEntry::file_name);
        for entry in listing {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if entry.path().is_dir() {
                pending.push_back(format!("{prefix}{name}/"));
            } else {
                files.push(format!("{prefix}{name}"));
            }
        }
    }
    Ok(files)
}
