//! Turns the files and folders among the targets into a class path, compiling what is source.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use jvm_interp::classfile::{ClassFile, Origin};
use tempfile::TempDir;

use super::Request;
use super::drivers::stand_ins;
use super::module_targets::{self, Own};
use crate::error::{Error, Result, bad_input};
use crate::host::{
    Compiled, Encoding, Jdk, Module, Unpacked, read_bytes, temporary_folder, unpack_application, write_scratch_file,
};

/// Some classes, and optionally the method that the user named after a `#`.
pub struct Selection {
    pub classes: Classes,
    pub method: Option<String>,
}

pub enum Classes {
    /// A class or package, as the user spelled it.
    Named(String),
    /// All in an entry of the class path whose names start so.
    Entry(usize, String),
    /// All in an entry that were compiled from one of these packages and file names.
    FromSources(usize, Vec<(String, String)>),
}

#[derive(Default)]
pub struct Inputs {
    pub class_path: Vec<PathBuf>,
    pub selections: Vec<Selection>,
    pub warnings: Vec<String>,
    /// The place on the class path of each entry that the user named, by its canonical path.
    places: HashMap<PathBuf, usize>,
    compiled: Option<Compiled>,
    copies: Vec<TempDir>,
    applications: Vec<Unpacked>,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn files_in(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let entries =
        walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
    entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .filter(move |path| has_extension(path, extension))
}

/// The sources below a folder, but for our own tests. A module's classes are tested as on a class path.
pub fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let is_code =
        |path: &PathBuf| !path.ends_with("module-info.java") && !path.to_string_lossy().ends_with("PolywalkTest.java");
    files_in(folder, "java").filter(is_code).filter(|path| !stand_ins::is_written_stand_in(path)).collect()
}

/// Replaces each `folder/*` by the folder's jars, as `java` does.
pub fn expand_class_path(entries: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut expanded = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.as_os_str().is_empty()) {
        let Some(folder) = entry.parent().filter(|_| entry.ends_with("*")) else {
            expanded.push(entry.clone());
            continue;
        };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let listing =
            fs::read_dir(folder).map_err(|cause| Error::io("read the class path's folder", folder, &cause))?;
        let mut jars: Vec<PathBuf> =
            listing.flatten().map(|file| file.path()).filter(|path| has_extension(path, "jar")).collect();
        jars.sort();
        expanded.extend(jars);
    }
    Ok(expanded)
}

impl Inputs {
    pub fn gather(
        jdk: &Jdk,
        Request { targets, sources, encoding, .. }: &Request,
        class_path: Vec<PathBuf>,
        module: Option<&Module>,
        status: &dyn Fn(&str),
    ) -> Result<Inputs> {
        let (present, missing): (Vec<PathBuf>, Vec<PathBuf>) = class_path.into_iter().partition(|entry| entry.exists());
        let warnings =
            missing.iter().map(|entry| format!("the class path entry {} does not exist", entry.display())).collect();
        let mut inputs = Inputs { warnings, ..Inputs::default() };
        let mut all_sources = sources.to_vec();
        // For each target that is source, its place among the selections and its files.
        let mut source_targets = Vec::new();
        for target in targets {
            let (what, method) = split_method(target);
            let own = module.map(|module| module_targets::selected(module, what)).unwrap_or_default();
            if !own.is_empty() {
                inputs.add_own(own, method);
                continue;
            }
            let own_source = source_of_class(what).filter(|_| present.is_empty() && module.is_none());
            let own_sources = inputs.add(own_source.as_deref().unwrap_or(what), method)?;
            source_targets.push((inputs.selections.len() - 1, own_sources.clone()));
            all_sources.extend(own_sources);
        }
        present.into_iter().try_for_each(|entry| inputs.entry_or_application(entry).map(drop))?;
        module.iter().flat_map(|module| module.class_path()).for_each(|entry| _ = inputs.entry(entry));
        if !all_sources.is_empty() {
            status("Compiling");
            inputs.compile(jdk, all_sources, encoding, &source_targets)?;
        } else if inputs.class_path.is_empty() {
            inputs.entry(PathBuf::from("."));
        }
        Ok(inputs)
    }

    fn put_first(&mut self, folder: PathBuf) {
        self.class_path.insert(0, folder);
        self.places.values_mut().for_each(|place| *place += 1);
        for selection in &mut self.selections {
            if let Classes::Entry(entry, _) | Classes::FromSources(entry, _) = &mut selection.classes {
                *entry += 1;
            }
        }
    }

    /// A temporary folder at the head of the class path: that of the compiled sources, or else `spare`.
    pub fn first_folder(&mut self, spare: &Path) -> &Path {
        if self.compiled.is_none() {
            self.put_first(spare.to_owned());
        }
        &self.class_path[0]
    }

    /// The path's place on the class path, to which it is added if it is new.
    fn entry(&mut self, path: PathBuf) -> usize {
        *self.places.entry(identity(&path)).or_insert_with(|| {
            self.class_path.push(path);
            self.class_path.len() - 1
        })
    }

    /// The same, but for a Spring Boot jar or a war it is the place of the classes inside. Its libraries follow them.
    fn entry_or_application(&mut self, path: PathBuf) -> Result<usize> {
        let may_be_one = path.is_file() && !self.places.contains_key(&identity(&path));
        let Some(unpacked) = may_be_one.then(|| unpack_application(&path)).transpose()?.flatten() else {
            return Ok(self.entry(path));
        };
        let place = self.entry(unpacked.classes.clone());
        unpacked.libraries.iter().for_each(|library| _ = self.entry(library.clone()));
        self.places.insert(identity(&path), place);
        self.applications.push(unpacked);
        Ok(place)
    }

    /// The places of those of the paths that are on the class path.
    pub fn places_of<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<usize> {
        paths.into_iter().filter_map(|path| self.places.get(&identity(path)).copied()).collect()
    }

    fn add_own(&mut self, own: Vec<(PathBuf, Own)>, method: Option<String>) {
        for (folder, own) in own {
            let classes = match own {
                Own::Below(prefix) => Classes::Entry(self.entry(folder), prefix),
                Own::OfSources(files) => Classes::FromSources(self.entry(folder), files),
            };
            self.selections.push(Selection { classes, method: method.clone() });
        }
    }

    /// Adds a selection for the target, and gives its sources if it is source.
    fn add(&mut self, what: &str, method: Option<String>) -> Result<Vec<PathBuf>> {
        let path = Path::new(what);
        let is_file_name = ["java", "class", "jar", "war"].iter().any(|extension| has_extension(path, extension));
        let mut sources = Vec::new();
        let classes = if path.is_dir() {
            sources = sources_in(path);
            if sources.is_empty() { self.class_folder(path)? } else { Classes::FromSources(0, Vec::new()) }
        } else if !path.exists() {
            if is_file_name {
                return Err(bad_input!("there is no file {what}{}", similar_file(path)));
            }
            Classes::Named(what.to_owned())
        } else if has_extension(path, "java") {
            sources.push(path.to_owned());
            Classes::FromSources(0, Vec::new())
        } else if has_extension(path, "class") {
            let (root, name) = self.root_of_class(path)?;
            self.entry(root);
            Classes::Named(name)
        } else if has_extension(path, "jar") || has_extension(path, "war") {
            Classes::Entry(self.entry_or_application(path.to_owned())?, String::new())
        } else {
            return Err(bad_input!("{what} is not a .java, .class, .jar, .war or .jpf file"));
        };
        self.selections.push(Selection { classes, method });
        Ok(sources)
    }

    /// A folder of classes may be the root of their packages, or one of the packages.
    fn class_folder(&mut self, folder: &Path) -> Result<Classes> {
        let mut files = files_in(folder, "class").filter(|file| !file.ends_with("module-info.class")).peekable();
        if files.peek().is_none() {
            return Err(bad_input!("the folder {} has no .java or .class files", folder.display()));
        }
        let absolute = folder.canonicalize().map_err(|cause| Error::io("read", folder, &cause))?;
        let root = files
            .find_map(|file| natural_root(&file, &read_class(&file).ok()?.0.name))
            .unwrap_or_else(|| absolute.clone());
        let package = absolute.strip_prefix(&root).unwrap_or(Path::new(""));
        let prefix: String = package.iter().map(|part| format!("{}/", part.to_string_lossy())).collect();
        Ok(Classes::Entry(self.entry(if root == absolute { folder.to_owned() } else { root }), prefix))
    }

    /// A class file that isn't in its package's folder is copied into one, with its nested classes.
    fn root_of_class(&mut self, file: &Path) -> Result<(PathBuf, String)> {
        let (class, bytes) = read_class(file)?;
        if let Some(root) = natural_root(file, &class.name) {
            return Ok((root, class.name));
        }
        if class.name.split('/').any(|part| part.is_empty() || part.contains(['.', '\\', ':'])) {
            return Err(bad_input!("{} is damaged: `{}` is no class name", file.display(), class.name));
        }
        let root = temporary_folder()?;
        let copy = root.path().join(format!("{}.class", class.name));
        write_scratch_file(&copy, bytes)?;
        let nested_prefix = format!("{}$", file.file_stem().unwrap_or_default().to_string_lossy());
        for nested in siblings(file).filter(|other| other.file_name().to_string_lossy().starts_with(&nested_prefix)) {
            write_scratch_file(&copy.with_file_name(nested.file_name()), read_bytes(&nested.path())?)?;
        }
        let path = root.path().to_owned();
        self.copies.push(root);
        Ok((path, class.name))
    }

    fn compile(
        &mut self,
        jdk: &Jdk,
        sources: Vec<PathBuf>,
        encoding: &Encoding,
        targets: &[(usize, Vec<PathBuf>)],
    ) -> Result<()> {
        let distinct: indexmap::IndexMap<PathBuf, PathBuf> =
            sources.into_iter().map(|source| (identity(&source), source)).collect();
        let compiled = stand_ins::compile_with_what_is_missing(
            jdk,
            distinct.values().cloned().collect(),
            &self.class_path,
            encoding,
        )?;
        self.warnings.extend(compiled.warnings.iter().cloned());
        // What was just compiled comes before any older classes of the same name.
        self.put_first(compiled.classes());
        for (selection, files) in targets.iter().filter(|(_, files)| !files.is_empty()) {
            let described = files
                .iter()
                .filter_map(|file| distinct.get_index_of(&identity(file)))
                .map(|index| compiled.sources[index].clone());
            self.selections[*selection].classes = Classes::FromSources(0, described.collect());
        }
        self.compiled = Some(compiled);
        Ok(())
    }
}

/// With nothing compiled to look in, `a.Foo` means the source `a/Foo.java`.
fn source_of_class(what: &str) -> Option<String> {
    let [source, class] = ["java", "class"].map(|extension| format!("{}.{extension}", what.replace('.', "/")));
    (Path::new(&source).is_file() && !Path::new(&class).exists() && !Path::new(what).exists()).then_some(source)
}

/// The same for all paths that lead to one file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A target without its `#method`, and the method. A path may have a `#` of its own.
pub fn split_method(target: &str) -> (&str, Option<String>) {
    match target.rsplit_once('#').filter(|_| !Path::new(target).exists()) {
        Some((what, method)) => (what, Some(method.to_owned())),
        None => (target, None),
    }
}

fn read_class(file: &Path) -> Result<(ClassFile, Vec<u8>)> {
    const MAX_SIZE: u64 = 64 << 20;
    if fs::metadata(file).is_ok_and(|metadata| metadata.len() > MAX_SIZE) {
        return Err(bad_input!("{} is too large for a class file", file.display()));
    }
    let bytes = read_bytes(file)?;
    let class = ClassFile::parse(&bytes, Origin::Folder(0));
    Ok((
        class.map_err(|cause| bad_input!("{} is a damaged class file: {cause}. Compile it again.", file.display()))?,
        bytes,
    ))
}

/// The folder in which `file` has the path that its class's name gives it.
fn natural_root(file: &Path, class: &str) -> Option<PathBuf> {
    let file = file.canonicalize().ok().filter(|file| file.ends_with(format!("{class}.class")))?;
    Some(file.ancestors().nth(class.split('/').count())?.to_owned())
}

fn siblings(file: &Path) -> impl Iterator<Item = fs::DirEntry> {
    let folder = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn similar_file(missing: &Path) -> String {
    let names = siblings(missing).map(|sibling| sibling.file_name().to_string_lossy().into_owned());
    super::names::suggestion(&missing.file_name().unwrap_or_default().to_string_lossy(), names)
}
