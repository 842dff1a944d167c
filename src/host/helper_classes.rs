//! Finds the helper JVM's classes in the user's cache, or compiles them.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHasher;
use tempfile::TempDir;

use super::javac::QUICK_START;
use super::{Jdk, temporary_folder, write_scratch_file};
use crate::error::{Error, Result, bad_input};

const SOURCES: [(&str, &str); 6] = [
    ("Formula.java", include_str!("java/Formula.java")),
    ("Helper.java", include_str!("java/Helper.java")),
    ("Loader.java", include_str!("java/Loader.java")),
    ("MathFunctions.java", include_str!("java/MathFunctions.java")),
    ("Replay.java", include_str!("java/Replay.java")),
    ("Values.java", include_str!("java/Values.java")),
];

/// Gives a working folder, and the folder of the classes.
pub fn install(jdk: &Jdk) -> Result<(TempDir, PathBuf)> {
    let folder = temporary_folder()?;
    let mut hasher = FxHasher::default();
    (SOURCES, &jdk.version, &jdk.home).hash(&mut hasher);
    let cached = cache_folder().map(|cache| cache.join(format!("helper-{:016x}", hasher.finish())));
    if let Some(cached) = cached.as_ref().filter(|cached| is_complete(cached)) {
        return Ok((folder, cached.clone()));
    }
    let classes = folder.path().join("classes");
    compile_helper(jdk, &classes)?;
    if let Some(cached) = cached {
        // A cache that can't be written only costs time.
        let _ = store(&classes, &cached);
    }
    Ok((folder, classes))
}

fn cache_folder() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("polywalk"))
}

fn is_complete(classes: &Path) -> bool {
    SOURCES.iter().all(|(name, _)| classes.join(name).with_extension("class").is_file())
}

fn compile_helper(jdk: &Jdk, classes: &Path) -> Result<()> {
    for (name, text) in SOURCES {
        write_scratch_file(&classes.join(name), text)?;
    }
    let mut javac = jdk.command("javac");
    javac.args(QUICK_START.map(|flag| format!("-J{flag}"))).args(["-cp", "."]).args(SOURCES.map(|(name, _)| name));
    // Options that are meant for the user's code, such as `-Werror`, must not end up in the cached helper.
    let output = javac
        .env_remove("JDK_JAVAC_OPTIONS")
        .current_dir(classes)
        .output()
        .map_err(|cause| Error::io("run javac of", &jdk.home, &cause))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(bad_input!(
            "javac of {} does not work:\n{}",
            jdk.home.display(),
            String::from_utf8_lossy(&output.stderr)
        )),
    }
}

/// Copies and then renames, so that another polywalk never sees half of the classes.
fn store(classes: &Path, cached: &Path) -> io::Result<()> {
    let parent = cached.parent().unwrap_or(cached);
    fs::create_dir_all(parent)?;
    let staging = tempfile::tempdir_in(parent)?;
    for file in fs::read_dir(classes)? {
        let file = file?;
        fs::copy(file.path(), staging.path().join(file.file_name()))?;
    }
    fs::rename(staging.path(), cached)
}
