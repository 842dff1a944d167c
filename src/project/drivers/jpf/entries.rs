//! Finds the classes and methods that a `.jpf` file names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use driver_gen::{Scope, Target, simple_name};
use jvm_interp::ClassPath;
use jvm_interp::classfile::ClassFile;

use super::{JpfFile, MethodSpec};
use crate::error::{Result, bad_input};
use crate::project::drivers::{calls, full_name, is_main};
use crate::project::names::{all_names, find_class, load_checked, suggestion};

/// A method that a file asks to have searched.
pub struct Entry<'a> {
    pub file: &'a JpfFile,
    pub target: Target,
    pub main: Option<Target>,
    /// The positions of its `con` parameters.
    pub concrete: Vec<usize>,
    /// Whether the file names this very method, and not just its class.
    pub is_named: bool,
}

/// The class of that name, or else the only one that has it in another letter case or with a package.
fn class_named(class_path: &ClassPath, spelled: &str) -> Option<String> {
    find_class(class_path, spelled).or_else(|| {
        let dotted = |name: &str| format!(".{}", name.replace(['/', '$'], ".").to_lowercase());
        let wanted = dotted(spelled);
        let matching: indexmap::IndexSet<String> =
            all_names(class_path).filter(|name| dotted(name).ends_with(&wanted)).collect();
        let whole = matching.iter().find(|name| dotted(name) == wanted);
        whole.or(matching.first().filter(|_| matching.len() == 1)).cloned()
    })
}

fn has_code(method: &Target) -> bool {
    method.method().name != "<clinit>" && method.method().code().is_ok_and(|code| code.is_some())
}

impl JpfFile {
    /// The sources, beside the file or on its `sourcepath`, of the classes that it names and the class path lacks.
    pub fn sources(&self, class_path: &ClassPath) -> Vec<PathBuf> {
        let classes = self.main.iter().chain(&self.classes).chain(self.methods.iter().map(|method| &method.class));
        let source = |class: &String| {
            let top = class.split('$').next().unwrap_or(class);
            let folders = self.path.parent().into_iter().chain(self.source_path.iter().map(PathBuf::as_path));
            let files = |folder: &Path| {
                [&top.replace('.', "/"), simple_name(top)].map(|name| folder.join(format!("{name}.java")))
            };
            folders.flat_map(files).find(|file| file.is_file())
        };
        classes.filter(|class| class_named(class_path, class).is_none()).filter_map(source).collect()
    }

    pub fn entries(&self, class_path: &Arc<ClassPath>, warnings: &mut Vec<String>) -> Result<Vec<Entry<'_>>> {
        let main_class = self.main.as_ref().map(|class| self.class(class_path, class)).transpose()?;
        let main = main_class.iter().flat_map(Target::all).find(is_main);
        let entry = |target, concrete, is_named| Entry { file: self, target, main: main.clone(), concrete, is_named };
        let mut entries = Vec::new();
        for spec in &self.methods {
            for target in self.methods_named(class_path, spec)? {
                if has_code(&target) {
                    let concrete = (0..spec.is_symbolic.len()).filter(|&at| !spec.is_symbolic[at]).collect();
                    entries.push(entry(target, concrete, true));
                } else {
                    warnings.push(format!(
                        "the symbolic.method {} is ignored: it is abstract or native",
                        full_name(&target)
                    ));
                }
            }
        }
        for class in &self.classes {
            let is_symbolic = |method: &Target| {
                has_code(method)
                    && !is_main(method)
                    && !method.is_constructor()
                    && !method.method().access.is_synthetic()
            };
            let methods = Target::all(&self.class(class_path, class)?).filter(is_symbolic);
            entries.extend(methods.map(|target| entry(target, Vec::new(), false)));
        }
        let makes_inputs = |main: &Target| !calls::demand(&Scope::of(class_path, &main.class), main).queues.is_empty();
        let driver = main.clone().filter(|main| entries.is_empty() || makes_inputs(main));
        entries.extend(driver.map(|main| entry(main, Vec::new(), true)));
        match entries.is_empty() {
            true => Err(bad_input!("{}: it names no method that a test can call", self.path.display())),
            false => Ok(entries),
        }
    }

    fn class(&self, class_path: &ClassPath, spelled: &str) -> Result<Arc<ClassFile>> {
        let name = class_named(class_path, spelled).ok_or_else(|| {
            let hint = suggestion(spelled, all_names(class_path).map(|name| name.replace('/', ".")));
            let hint = if hint.is_empty() { ". Name its folder or jar with --classpath." } else { &hint };
            bad_input!(
                "{}: class {spelled} is not on the class path, nor its source beside the file{hint}",
                self.path.display()
            )
        })?;
        load_checked(class_path, &name)
    }

    fn methods_named(&self, class_path: &ClassPath, spec: &MethodSpec) -> Result<Vec<Target>> {
        let class = self.class(class_path, &spec.class)?;
        let count = spec.is_symbolic.len();
        let is_match = |target: &Target| {
            let method = target.method();
            method.name.to_lowercase() == spec.name.to_lowercase()
                && method.ty.parameters.len() == count
                && !method.access.is_synthetic()
        };
        let matching: Vec<Target> = Target::all(&class).filter(is_match).collect();
        if matching.is_empty() {
            let hint = suggestion(&spec.name, Target::all(&class).map(|target| target.label()));
            let (file, class, name) = (self.path.display(), &spec.class, &spec.name);
            return Err(bad_input!("{file}: {class} has no method {name} with {count} parameter(s){hint}"));
        }
        Ok(matching)
    }
}
