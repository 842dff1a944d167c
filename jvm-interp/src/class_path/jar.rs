//! A jar, as a given Java version sees it.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::manifest::Manifest;
use super::{LoadError, MAX_CLASS_SIZE, read_limited};

const VERSIONS: &str = "META-INF/versions/";

pub(super) struct Jar {
    path: PathBuf,
    archive: Mutex<ZipArchive<BufReader<File>>>,
    /// Where each name is in the archive.
    index: FxHashMap<String, usize>,
    manifest: Manifest,
    is_signed: bool,
}

impl Jar {
    pub fn open(path: &Path, java_version: u32) -> Result<Jar, LoadError> {
        let file = File::open(path).map_err(|cause| LoadError::io(path, cause))?;
        let archive = ZipArchive::new(BufReader::new(file))
            .map_err(|cause| LoadError::Damaged { path: path.display().to_string(), cause: cause.to_string() })?;
        // Java reads every name as UTF-8, whatever the archive's flags say.
        let name = |position| {
            Some((String::from_utf8_lossy(archive.by_index_data(position).ok()?.name_raw()).into_owned(), position))
        };
        let index: FxHashMap<String, usize> = (0..archive.len()).filter_map(name).collect();
        let is_signed = index.keys().any(|name| is_signature(name));
        let archive = Mutex::new(archive);
        let mut jar = Jar { path: path.to_owned(), archive, index, manifest: Manifest::default(), is_signed };
        let manifest = jar.read("META-INF/MANIFEST.MF", MAX_CLASS_SIZE)?.unwrap_or_default();
        jar.manifest = Manifest::parse(&String::from_utf8_lossy(&manifest));
        if jar.manifest.is_multi_release() {
            jar.overlay_versions(java_version);
        }
        Ok(jar)
    }

    /// Whether the JVM refuses classes of this package that come from elsewhere.
    pub fn closes(&self, package: &str) -> bool {
        self.is_signed || self.manifest.seals(package)
    }

    fn overlay_versions(&mut self, java_version: u32) {
        let versioned = self.index.iter().filter_map(|(name, &position)| {
            let (version, name) = name.strip_prefix(VERSIONS)?.split_once('/')?;
            let version = version.parse().ok().filter(|version| (9..=java_version).contains(version))?;
            Some((version, name.to_owned(), position))
        });
        let mut versioned: Vec<(u32, _, _)> = versioned.collect();
        versioned.sort();
        self.index.extend(versioned.into_iter().map(|(_, name, position)| (name, position)));
    }

    pub fn read(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>, LoadError> {
        let Some(&position) = self.index.get(name) else { return Ok(None) };
        let path = PathBuf::from(format!("{}!/{name}", self.path.display()));
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = archive.by_index(position).map_err(|cause| LoadError::io(&path, cause))?;
        read_limited(entry, &path, limit).map(Some)
    }

    /// In no particular order.
    pub fn files(&self) -> Vec<String> {
        self.index.keys().cloned().collect()
    }
}

/// Whether the entry is a signature block, which is directly in `META-INF`.
fn is_signature(name: &str) -> bool {
    let Some((folder, file)) = name.split_once('/') else { return false };
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    folder.eq_ignore_ascii_case("META-INF")
        && !file.contains('/')
        && ["RSA", "DSA", "EC"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
