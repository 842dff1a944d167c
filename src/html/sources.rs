//! Finds the source file of a class.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jvm_interp::ClassPath;
use jvm_interp::classfile::ClassFile;

use crate::error::{Result, bad_input};
use crate::generate::Options;
use crate::host::{Encoding, Jdk, Module, declared_package};
use crate::project::{sources_in, split_method};

pub struct Sources {
    /// The files that were named or are in a named folder, by their names.
    files: BTreeMap<String, Vec<PathBuf>>,
    /// Folders and jars in which a file is at its package's path.
    roots: Option<ClassPath>,
    encoding: Encoding,
}

pub fn check(named: &[PathBuf]) -> Result<()> {
    match named.iter().find(|path| !path.exists()) {
        Some(missing) => Err(bad_input!("--sources {}: there is no such folder or jar", missing.display())),
        None => Ok(()),
    }
}

/// `lib-1.0-sources.jar` beside `lib-1.0.jar`, as Maven keeps it.
fn companion(jar: &Path) -> Option<PathBuf> {
    Some(jar.with_file_name(format!("{}-sources.jar", jar.file_stem()?.to_str()?)))
}

impl Sources {
    pub fn new(named: &[PathBuf], run: &Options, module: Option<&Module>, class_path: &[PathBuf]) -> Sources {
        let targets = run.request.targets.iter().map(|target| PathBuf::from(split_method(target).0));
        let places: Vec<PathBuf> = named.iter().cloned().chain(targets).chain(run.request.sources.clone()).collect();
        let mut files: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
        let of_build = module.and_then(|module| module.encoding.as_ref()?.parse().ok());
        let encoding =
            of_build.filter(|_| run.request.encoding == Encoding::default()).unwrap_or(run.request.encoding.clone());
        let mut roots: Vec<PathBuf> =
            named.iter().chain(module.iter().flat_map(|module| &module.sources)).cloned().collect();
        for file in places.iter().flat_map(|place| sources_in(place)) {
            // javac finds what a source uses in the folders around it.
            let around = std::path::absolute(&file).unwrap_or_default();
            let package = encoding.read(&file).map(|read| declared_package(&read.text)).unwrap_or_default();
            let root = around.ancestors().nth(1 + package.split_terminator('.').count());
            roots.extend(root.map(Path::to_owned).filter(|root| !roots.contains(root)));
            files.entry(file.file_name().unwrap_or_default().to_string_lossy().into_owned()).or_default().push(file);
        }
        roots.extend(class_path.iter().filter_map(|entry| companion(entry)).chain(class_path.iter().cloned()));
        roots.extend(["src/main/java", "src", "."].map(PathBuf::from));
        let jdk = Jdk::find(run.java_home.as_deref()).ok();
        let open = |roots: &[PathBuf]| ClassPath::open(&jdk.as_ref()?.home, roots).ok();
        roots.retain(|root| root.exists());
        // A damaged jar of sources costs only its own sources.
        let roots = open(&roots).or_else(|| {
            roots.retain(|root| open(std::slice::from_ref(root)).is_some());
            open(&roots)
        });
        Sources { files, roots, encoding }
    }

    pub fn text_of(&self, class: &ClassFile) -> Option<String> {
        let name = class.source_file.as_ref().filter(|name| name.ends_with(".java") && !name.contains('/'))?;
        let package = class.name.rsplit_once('/').map_or("", |(package, _)| package);
        let mut texts =
            self.files.get(name).into_iter().flatten().filter_map(|file| Some(self.encoding.read(file).ok()?.text));
        texts.find(|text| declared_package(text).replace('.', "/") == package).or_else(|| {
            let path = if package.is_empty() { name.clone() } else { format!("{package}/{name}") };
            Some(self.encoding.decode(&self.roots.as_ref()?.resource(&path).ok()??).text)
        })
    }
}
