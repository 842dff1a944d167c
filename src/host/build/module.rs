//! What a build says of one module.

use std::path::{Path, PathBuf};

use super::BuildTool;

/// Its paths are relative to the working folder, if they are inside that.
#[derive(Clone, Debug)]
pub struct Module {
    pub tool: BuildTool,
    pub name: String,
    pub folder: PathBuf,
    /// That of the whole project.
    pub root: PathBuf,
    pub build_file: PathBuf,
    pub sources: Vec<PathBuf>,
    pub encoding: Option<String>,
    /// The folders that the sources are compiled to.
    pub classes: Vec<PathBuf>,
    /// What the tests are compiled against, besides those.
    pub dependencies: Vec<PathBuf>,
    /// What they only run with.
    pub runtime: Vec<PathBuf>,
    pub test_folders: Vec<PathBuf>,
    /// The module's own tests, compiled without polywalk's.
    pub compiled_tests: Vec<PathBuf>,
    /// The Java release of the tests.
    pub release: Option<u32>,
    /// The JDK that has compiled the classes.
    pub java_home: Option<PathBuf>,
    /// Whether the sources' compiler takes only some of the files in their folders.
    pub filters_sources: bool,
    pub runner: TestRunner,
    /// If there are any, only test classes that match one of them are run.
    pub test_patterns: Vec<String>,
    /// Whether the runner leaves out classes with a `$`, as Surefire does by default.
    pub excludes_nested_classes: bool,
    /// The setting that keeps the build from running new tests, if one does.
    pub skipped_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestRunner {
    /// Maven's, with its version. It goes by what is on the class path.
    Surefire(String),
    JunitPlatform,
    Junit4,
    TestNg,
}

impl Module {
    /// Each line is a key, a tab and a value. A key comes once for each item of a list.
    pub(super) fn parse(tool: BuildTool, text: &str, here: &Path) -> Module {
        let entries: Vec<(&str, &str)> = text.lines().filter_map(|line| line.split_once('\t')).collect();
        let all = |key: &'static str| entries.iter().filter(move |entry| entry.0 == key).map(|entry| entry.1);
        let one = |key| all(key).next().map(str::to_owned);
        let relative = |path: &str| match Path::new(path).strip_prefix(here) {
            Ok(inside) if inside.as_os_str().is_empty() => PathBuf::from("."),
            inside => inside.unwrap_or(Path::new(path)).to_owned(),
        };
        let paths = |key| all(key).map(relative).collect::<Vec<PathBuf>>();
        let present = |key| paths(key).into_iter().filter(|path| path.exists()).collect::<Vec<PathBuf>>();
        let path = |key| paths(key).pop().unwrap_or_default();
        Module {
            tool,
            name: one("name").unwrap_or_default(),
            folder: path("folder"),
            root: path("root"),
            build_file: path("build-file"),
            sources: present("sources"),
            encoding: one("encoding"),
            classes: present("classes"),
            dependencies: present("dependency"),
            runtime: present("runtime"),
            test_folders: paths("test-folder"),
            compiled_tests: present("compiled-tests"),
            release: one("release").and_then(|release| release.trim_start_matches("1.").parse().ok()),
            java_home: one("java-home").map(PathBuf::from),
            filters_sources: one("source-filter").is_some(),
            runner: match all("runner").next() {
                Some("platform") => TestRunner::JunitPlatform,
                Some("junit") => TestRunner::Junit4,
                Some("testng") => TestRunner::TestNg,
                _ => TestRunner::Surefire(one("surefire").unwrap_or_default()),
            },
            test_patterns: all("test-pattern").map(str::to_owned).collect(),
            excludes_nested_classes: one("default-excludes").is_some(),
            skipped_by: one("skipped-by"),
        }
    }

    /// A relative path that tells it from the project's other modules.
    pub fn label(&self) -> PathBuf {
        let is_below = self.folder.is_relative() && self.folder != Path::new(".");
        if is_below { self.folder.clone() } else { self.name.replace(['/', '\\'], "_").replace("..", "_").into() }
    }

    /// What a test runs with, in order.
    pub fn class_path(&self) -> Vec<PathBuf> {
        [&self.classes[..], &self.dependencies, &self.runtime, &self.compiled_tests].concat()
    }
}
