//! Works out what the user has asked to test: the class path, the target methods, and the classes to cover.

mod build_tool;
mod config;
mod files;
mod names;
mod pattern;
mod precondition;
mod reach;

use std::path::PathBuf;
use std::sync::Arc;

use driver_gen::{Junit, Scope, Target, top_level_class};
use indexmap::IndexMap;
use jvm_interp::ClassPath;
use jvm_interp::classfile::ClassFile;

use crate::coverage::CoverageMap;
use crate::error::{Result, bad_input};
use crate::host::Jdk;
pub use config::{Check, Config, MethodRule};
use files::Inputs;
pub use pattern::Pattern;

/// What to test, in the user's words.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub targets: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// Sources to compile that aren't targets for that.
    pub sources: Vec<PathBuf>,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub cover: Vec<Pattern>,
}

/// A top-level class with what is nested in it, which gets one test class.
pub struct Unit {
    pub class: Arc<ClassFile>,
    pub scope: Scope,
    pub targets: Vec<Target>,
    /// The classes that the targets are in or that are nested beside them.
    pub members: Vec<Arc<ClassFile>>,
    /// The classes whose branches the tests are to cover.
    pub covered: Vec<Arc<ClassFile>>,
    /// Whether the user named single methods, so that the rest of the class is not expected to be covered.
    pub is_partial: bool,
}

pub struct Project {
    pub class_path: Arc<ClassPath>,
    /// Sorted by name.
    pub units: Vec<Unit>,
    /// Where its build tool wants tests, and the JUnit that it has.
    pub test_folder: Option<PathBuf>,
    pub junit: Option<Junit>,
    pub warnings: Vec<String>,
    /// Keeps the temporary class folders.
    _inputs: Inputs,
}

impl Project {
    /// The classes whose coverage is followed. One may come more than once.
    pub fn watched_classes(&self) -> impl Iterator<Item = &Arc<ClassFile>> {
        self.units.iter().flat_map(|unit| unit.members.iter().chain(&unit.covered))
    }

    pub fn coverage_map(&self) -> CoverageMap {
        CoverageMap::new(&self.watched_classes().cloned().collect::<Vec<_>>())
    }
}

/// A class path that is ready, before its classes are read. The helper JVM can start on it.
pub struct Prepared {
    inputs: Inputs,
    build: build_tool::Build,
}

impl Prepared {
    /// Runs Maven or javac, if the request needs either.
    pub fn new(jdk: &Jdk, request: &Request, status: &dyn Fn(&str)) -> Result<Prepared> {
        let build = build_tool::detect(jdk, request, status)?;
        let targets = if request.targets.is_empty() { &build.targets } else { &request.targets };
        let class_path = [files::expand_class_path(&request.class_path)?, build.class_path.clone()].concat();
        let inputs =
            Inputs::gather(jdk, targets, &[&request.sources[..], &build.sources].concat(), class_path, status)?;
        Ok(Prepared { inputs, build })
    }

    pub fn class_path(&self) -> &[PathBuf] {
        &self.inputs.class_path
    }

    pub fn open(self, jdk: &Jdk, request: &Request) -> Result<Project> {
        let Prepared { inputs, build } = self;
        let class_path = Arc::new(ClassPath::open(&jdk.home, &inputs.class_path)?);
        let mut warnings = [build.warnings, inputs.warnings.clone()].concat();
        let mut units: IndexMap<String, Unit> = IndexMap::new();
        for selection in &inputs.selections {
            for chosen in names::resolve(&class_path, selection, &mut warnings)? {
                add_to_unit(&mut units, &class_path, request, chosen);
            }
        }
        let mut units: Vec<Unit> = units.into_values().filter(|unit| !unit.targets.is_empty()).collect();
        if units.is_empty() {
            let hint = if request.include.is_empty() && request.exclude.is_empty() {
                ""
            } else {
                " that --include and --exclude let through"
            };
            return Err(bad_input!("nothing to test: the targets have no method{hint} that a test could call"));
        }
        units.sort_by(|a, b| a.class.name.cmp(&b.class.name));
        reach::choose_covered_classes(&class_path, &mut units, request)?;
        Ok(Project { class_path, units, test_folder: build.test_folder, junit: build.junit, warnings, _inputs: inputs })
    }
}

fn add_to_unit(
    units: &mut IndexMap<String, Unit>,
    class_path: &Arc<ClassPath>,
    request: &Request,
    chosen: names::Chosen,
) {
    let top = top_level_class(class_path, &chosen.class);
    let unit = units.entry(top.name.clone()).or_insert_with(|| Unit {
        scope: Scope::of(class_path, &top),
        class: top,
        targets: Vec::new(),
        members: Vec::new(),
        covered: Vec::new(),
        is_partial: false,
    });
    if !unit.members.iter().any(|member| member.name == chosen.class.name) {
        unit.members.push(chosen.class.clone());
    }
    let is_listed = |patterns: &[Pattern], target: &Target| patterns.iter().any(|pattern| pattern.matches(target));
    for target in Target::all(&chosen.class).filter(|target| is_target(&unit.scope, target)) {
        let is_named = chosen.methods.as_ref().is_none_or(|methods| methods.contains(&target.index));
        let is_wanted = is_named
            && (request.include.is_empty() || is_listed(&request.include, &target))
            && !is_listed(&request.exclude, &target);
        let is_known =
            unit.targets.iter().any(|known| known.class.name == target.class.name && known.index == target.index);
        unit.is_partial |= !is_wanted;
        if is_wanted && !is_known {
            unit.targets.push(target);
        }
    }
}

/// Whether a test can call it, and it has code that somebody wrote.
fn is_target(scope: &Scope, target: &Target) -> bool {
    let method = target.method();
    let is_enum_member = target.class.access.is_enum()
        && method.access.is_static()
        && matches!((&*method.name, method.ty.parameters.len()), ("values", 0) | ("valueOf", 1))
        && (method.name == "values" || method.descriptor.starts_with("(Ljava/lang/String;)"));
    scope.can_call(target)
        && !method.access.is_abstract()
        && !method.access.is_native()
        && !is_enum_member
        && !is_idle_constructor(target)
}

/// The constructor that javac adds to a class of static methods. A test of it would say nothing.
fn is_idle_constructor(target: &Target) -> bool {
    let is_empty = target.method().code().ok().flatten().is_some_and(|code| code.instructions.len() == 3);
    let has_instance_methods = Target::all(&target.class).any(|other| other.needs_receiver());
    let extends_object = target.class.super_name.as_deref() == Some("java/lang/Object");
    target.is_constructor()
        && target.method().ty.parameters.is_empty()
        && is_empty
        && extends_object
        && !has_instance_methods
}
