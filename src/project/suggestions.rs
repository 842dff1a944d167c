//! The ways to build objects that the user supplies: factories by name, and what the project's own tests build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use driver_gen::{Expr, Scope, Target, examples};
use jvm_interp::classfile::{ClassFile, Origin};
use jvm_interp::names::package_of;
use jvm_interp::{ClassPath, Type};

use super::Pattern;
use super::names::find_class;
use crate::error::{Result, bad_input};

/// Of all the project's tests together.
const MAX_EXAMPLES: usize = 5_000;

/// Each of the `named` is a class, and a pattern for the static methods or constructors that make it.
pub fn factories(class_path: &ClassPath, named: &[(String, String)]) -> Result<Vec<(String, Target)>> {
    let mut found = Vec::new();
    for (class, factory) in named {
        let find = |name: &str| {
            find_class(class_path, name).ok_or_else(|| bad_input!("[factories]: {name} is not on the class path"))
        };
        let (owner, _) = factory
            .split_once('#')
            .ok_or_else(|| bad_input!("[factories]: `{factory}` is no method such as a.b.Fixtures#make"))?;
        let (made, owner) = (find(class)?, class_path.load(&find(owner)?)?);
        let Ok(pattern) = factory.parse::<Pattern>();
        let makes_it = |method: &Target| match &method.method().ty.result {
            _ if method.is_constructor() => class_path.is_subtype(&owner.name, &made),
            Some(Type::Class(result)) => method.method().access.is_static() && class_path.is_subtype(result, &made),
            _ => false,
        };
        let before = found.len();
        let methods =
            Target::all(&owner).filter(|method| pattern.matches(method) && !method.method().access.is_private());
        found.extend(methods.filter(makes_it).map(|method| (made.clone(), method)));
        if found.len() == before {
            return Err(bad_input!(
                "[factories]: {factory} is no static method or constructor that a test can call for a {class}"
            ));
        }
    }
    Ok(found)
}

/// What the compiled tests in these folders build from constants. polywalk's own tests are left out, or each run would
/// start from the last one's inputs.
pub fn examples_in(class_path: &Arc<ClassPath>, folders: &[PathBuf]) -> Vec<(String, Expr)> {
    let files = folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()).flatten();
    let of_class = |class: ClassFile| {
        examples(&Scope { class_path: class_path.clone(), package: package_of(&class.name).to_owned() }, &class)
    };
    let classes = files.filter_map(|file| test_class(file.path())).filter(|class| !class.name.contains("PolywalkTest"));
    classes.flat_map(of_class).take(MAX_EXAMPLES).collect()
}

fn test_class(path: &Path) -> Option<ClassFile> {
    path.extension().filter(|extension| *extension == "class")?;
    ClassFile::parse(&std::fs::read(path).ok()?, Origin::Folder(usize::MAX)).ok()
}
