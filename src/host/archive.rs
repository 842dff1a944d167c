//! Finds the classes inside a Spring Boot jar or a war, where no class path reaches.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use zip::ZipArchive;

use super::temporary_folder;
use crate::error::{Result, bad_input};

const ROOTS: [&str; 2] = ["BOOT-INF", "WEB-INF"];
const MAX_UNPACKED_BYTES: u64 = 2 << 30;

/// An application's class path, which lasts as long as this value.
pub struct Unpacked {
    _folder: TempDir,
    pub classes: PathBuf,
    pub libraries: Vec<PathBuf>,
}

/// `None` for any other file. What is wrong with that is said when it is opened as a jar.
pub fn unpack_application(path: &Path) -> Result<Option<Unpacked>> {
    let Some(mut archive) = File::open(path).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok()) else {
        return Ok(None);
    };
    let name = |index| Some(String::from_utf8_lossy(archive.by_index_data(index).ok()?.name_raw()).into_owned());
    let names: Vec<String> = (0..archive.len()).map(|index| name(index).unwrap_or_default()).collect();
    let has_classes = |root: &&str| names.iter().any(|name| name.starts_with(&format!("{root}/classes/")));
    let Some(root) = ROOTS.into_iter().find(has_classes) else { return Ok(None) };

    let folder = temporary_folder()?;
    let (mut libraries, mut room) = (Vec::new(), MAX_UNPACKED_BYTES);
    for (index, name) in names.iter().enumerate().filter(|(_, name)| stays_inside(name)) {
        let is_library = name.starts_with(&format!("{root}/lib")) && name.ends_with(".jar");
        if is_library || name.starts_with(&format!("{root}/classes/")) {
            let copy = folder.path().join(name);
            let entry = archive.by_index(index).map_err(io::Error::from);
            room -= entry
                .and_then(|entry| copy_up_to(room, entry, &copy))
                .map_err(|cause| bad_input!("cannot unpack {name} from {}: {cause}", path.display()))?;
            libraries.extend(is_library.then_some(copy));
        }
    }
    Ok(Some(Unpacked { classes: folder.path().join(root).join("classes"), libraries, _folder: folder }))
}

/// Whether it names a file, and no folder or place outside the archive.
fn stays_inside(name: &str) -> bool {
    name.split('/').all(|part| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']))
}

/// Gives the number of bytes.
fn copy_up_to(room: u64, entry: impl Read, copy: &Path) -> io::Result<u64> {
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    let size = io::copy(&mut entry.take(room + 1), &mut File::create(copy)?)?;
    if size > room {
        return Err(io::Error::other(format!("the archive holds more than {} GB", MAX_UNPACKED_BYTES >> 30)));
    }
    Ok(size)
}
