//! The tests of one library: generating them, and compiling them with both JDKs.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{files_in, jar, java_version, root};
use serde_json::Value;

use crate::Library;

const SECONDS_PER_CLASS: &str = "1";

pub struct Suite<'a> {
    pub name: &'static str,
    /// The JDK that the tests were generated on.
    pub older: &'a Path,
    pub newer: &'a Path,
    /// It is below `target/`, and stays there so that a failing test can be read.
    pub folder: PathBuf,
    pub tests: usize,
    pub branch_percentage: f64,
    /// The library's own jar comes first.
    jars: Vec<PathBuf>,
}

impl<'a> Suite<'a> {
    pub fn generate(library: &Library, older: &'a Path, newer: &'a Path) -> Suite<'a> {
        eprintln!("{}: generating", library.name);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libraries").join(library.name);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        let jars: Vec<PathBuf> = [library.name].iter().chain(library.dependencies).map(|name| jar(name)).collect();
        let mut polywalk = Command::new(env!("CARGO_BIN_EXE_polywalk"));
        polywalk.arg("generate").arg(&jars[0]).arg("--classpath").arg(std::env::join_paths(&jars).unwrap());
        polywalk.args(["--time", SECONDS_PER_CLASS, "--out", "tests", "--report", "report.json"]);
        common::run(polywalk.env("JAVA_HOME", older).current_dir(&folder));

        let report: Value = serde_json::from_slice(&fs::read(folder.join("report.json")).unwrap()).unwrap();
        let number = |pointer| report.pointer(pointer).and_then(Value::as_f64).unwrap();
        let branch_percentage = 100.0 * number("/branches/covered") / number("/branches/total");
        Suite { name: library.name, older, newer, folder, tests: number("/tests") as usize, branch_percentage, jars }
    }

    /// The folder of the test classes that this JDK's javac made.
    pub fn classes(&self, jdk: &Path) -> PathBuf {
        self.folder.join(format!("classes-{}", java_version(jdk)))
    }

    /// The source of a test class, by its binary name.
    pub fn source_of(&self, class: &str) -> PathBuf {
        self.folder.join(format!("tests/{}.java", class.replace('.', "/")))
    }

    /// The tests, the library and JUnit.
    pub fn class_path(&self, jdk: &Path) -> OsString {
        std::env::join_paths([&[self.classes(jdk)], &self.jars[..], &[jar("junit5")]].concat()).unwrap()
    }

    /// Compiles the tests and their runner with each JDK, and gives javac's errors.
    pub fn compile(&self) -> Vec<String> {
        eprintln!("{}: compiling", self.name);
        [self.older, self.newer].into_iter().flat_map(|jdk| self.compile_with(jdk)).collect()
    }

    fn compile_with(&self, jdk: &Path) -> Vec<String> {
        let mut javac = Command::new(jdk.join("bin/javac"));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en", "-proc:none", "-Xmaxerrs", "10000"]);
        javac.arg("-cp").arg(self.class_path(jdk)).arg("-d").arg(self.classes(jdk));
        javac
            .args(files_in(&self.folder.join("tests"), "java"))
            .args(files_in(&root().join("benches/libraries"), "java"));
        let output = javac.output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        let mut errors: Vec<&str> = messages.lines().filter(|line| line.contains("error: ")).collect();
        if errors.is_empty() && !output.status.success() {
            errors.push(&messages);
        }
        errors.iter().map(|error| format!("javac {}: {error}", java_version(jdk))).collect()
    }
}
