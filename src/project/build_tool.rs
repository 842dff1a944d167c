//! Recognises a Maven or Gradle project in the working folder.

use std::path::{Path, PathBuf};

use driver_gen::Junit;

use super::Request;
use crate::error::{Result, bad_input};
use crate::host::{Jdk, maven};

const POM: &str = "pom.xml";
const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SOURCES: &str = "src/main/java";
const TESTS: &str = "src/test/java";

#[derive(Default)]
pub struct Build {
    /// What to test if the user names nothing.
    pub targets: Vec<String>,
    pub class_path: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub test_folder: Option<PathBuf>,
    /// Where the build puts its compiled tests. They needn't be there.
    pub compiled_tests: Vec<PathBuf>,
    pub junit: Option<Junit>,
    pub warnings: Vec<String>,
}

pub fn is_in_project() -> bool {
    GRADLE_SCRIPTS.iter().chain([&POM]).any(|file| Path::new(file).is_file())
}

pub fn detect(jdk: &Jdk, request: &Request, status: &dyn Fn(&str)) -> Result<Build> {
    let is_of_project = |target: &String| {
        let path = Path::new(target.split('#').next().unwrap_or(target));
        let is_inside =
            |folder: &str| Some(path.canonicalize().ok()?.starts_with(Path::new(folder).canonicalize().ok()?));
        !path.exists()
            || ["src/main", "target/classes", "build/classes"].into_iter().any(|folder| is_inside(folder) == Some(true))
    };
    let applies = request.sources.is_empty() && request.targets.iter().all(is_of_project);
    // With a class path of their own, the user has said where the named classes are.
    let needs_maven = request.class_path.is_empty() || request.targets.is_empty();
    match GRADLE_SCRIPTS.into_iter().find_map(|file| request.encoding.read(Path::new(file)).ok()) {
        _ if applies && needs_maven && Path::new(POM).is_file() => of_maven(jdk, status),
        Some(script) if applies => of_gradle(&script.text),
        _ if request.targets.is_empty() && request.jpf_files.is_empty() => Err(bad_input!(
            "nothing to test: name a .java, .class or .jar file, a folder or a class, \
             or run polywalk in the folder of a Maven or Gradle project"
        )),
        _ => Ok(Build::default()),
    }
}

fn of_maven(jdk: &Jdk, status: &dyn Fn(&str)) -> Result<Build> {
    status("Asking Maven for the classes and dependencies");
    let dependencies = maven::compile_and_list_dependencies(jdk, Path::new("."))?;
    let classes = "target/classes";
    if !Path::new(classes).is_dir() {
        return Err(bad_input!(
            "Maven made no {classes}. In a project of several modules, run polywalk in a module's folder."
        ));
    }
    let has = |prefix: &str| {
        dependencies.iter().any(|jar| jar.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix)))
    };
    let junit = [("junit-jupiter-api", Junit::Five), ("junit-4", Junit::Four)]
        .into_iter()
        .find(|(jar, _)| has(jar))
        .map(|(_, junit)| junit);
    let no_junit = "pom.xml has no JUnit: add org.junit.jupiter:junit-jupiter with scope test";
    Ok(Build {
        compiled_tests: vec!["target/test-classes".into()],
        targets: vec![classes.to_owned()],
        class_path: [vec![classes.into()], dependencies].concat(),
        test_folder: Some(TESTS.into()),
        junit,
        warnings: junit.is_none().then(|| no_junit.to_owned()).into_iter().collect(),
        ..Build::default()
    })
}

/// Gradle itself is not run: its classes are used if they are fresh, and else the sources are compiled.
fn of_gradle(script: &str) -> Result<Build> {
    let classes = "build/classes/java/main";
    let newest = |folder: &str| {
        let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.filter_map(|file| file.metadata().ok()?.modified().ok()).max()
    };
    let is_four = !script.contains("jupiter") && !script.contains("useJUnitPlatform") && script.contains("junit");
    let junit = Some(if is_four { Junit::Four } else { Junit::Five });
    let mut build = Build { test_folder: Some(TESTS.into()), junit, ..Build::default() };
    match (newest(SOURCES), newest(classes)) {
        (None, None) => {
            return Err(bad_input!("this Gradle project has no {SOURCES}. Run polywalk in a subproject's folder."));
        }
        (written, compiled) if compiled >= written => {
            (build.targets, build.class_path) = (vec![classes.to_owned()], vec![classes.into()])
        }
        _ => (build.targets, build.sources) = (vec![SOURCES.to_owned()], super::files::sources_in(Path::new(SOURCES))),
    }
    build.compiled_tests.push("build/classes/java/test".into());
    build.class_path.extend(Some(PathBuf::from("src/main/resources")).filter(|resources| resources.is_dir()));
    Ok(build)
}
