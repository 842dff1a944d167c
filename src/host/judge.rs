//! Compiles a folder of JUnit 4 or 5 tests, and runs them under JaCoCo.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use jvm_interp::ClassPath;
use roxmltree::Node;
use serde::Serialize;
use walkdir::WalkDir;

use super::javac::QUICK_START;
use super::process::{self, end_of_log};
use super::xml::{attribute, elements, read_xml};
use super::{Compiled, Encoding, Jars, Jdk, compile, temporary_folder, write_scratch_file};
use crate::coverage::Counter;
use crate::error::{Error, Result, bad_input};

/// It has JUnit 4 and Hamcrest too.
const JUNIT: &str = "org.junit.platform:junit-platform-console-standalone:1.13.4";
const JACOCO_AGENT: &str = "org.jacoco:org.jacoco.agent:0.8.14:jar:runtime";
const JACOCO_CLI: &str = "org.jacoco:org.jacoco.cli:0.8.14:jar:nodeps";
/// The options of a JVM that runs tests. A JDK before 12 doesn't know `--enable-preview`.
pub(super) const TEST_JVM: [&str; 3] = ["-XX:+IgnoreUnrecognizedVMOptions", "--enable-preview", "-ea"];

pub struct Judge<'a> {
    pub jdk: &'a Jdk,
    pub jars: &'a Jars,
    pub encoding: &'a Encoding,
    /// For all tests together.
    pub time_limit: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// Disabled, or ended by an assumption.
    Skipped,
}

#[derive(Debug, Serialize)]
pub struct TestResult {
    pub class: String,
    pub name: String,
    pub status: Status,
    /// What a failed test threw.
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub branches: Counter,
    pub instructions: Counter,
}

#[derive(Debug, Default)]
pub struct Judged {
    pub tests: Vec<TestResult>,
    /// By the class's internal name, and the method's name and descriptor.
    pub classes: BTreeMap<String, BTreeMap<String, Counts>>,
    /// Each with its source file as `a/b/C.java`, or `/C.java` in the unnamed package.
    pub covered_lines: BTreeSet<(String, u32)>,
}

/// Why a suite has no results.
#[derive(Clone, Copy, Debug)]
pub enum RunFailure {
    NoSources,
    DoesNotCompile,
    TimedOut,
    Exited,
    Other,
}

#[derive(Debug)]
pub struct RunError {
    pub failure: RunFailure,
    pub cause: Error,
}

impl RunFailure {
    pub(super) fn because(self, cause: Error) -> RunError {
        RunError { failure: self, cause }
    }
}

impl From<Error> for RunError {
    fn from(cause: Error) -> RunError {
        RunFailure::Other.because(cause)
    }
}

pub struct CompiledTests {
    compiled: Compiled,
    /// All that they need to run, as absolute paths.
    pub(super) class_path: Vec<PathBuf>,
}

impl CompiledTests {
    pub fn warnings(&self) -> &[String] {
        &self.compiled.warnings
    }

    /// Binary names.
    pub(super) fn class_names(&self) -> impl Iterator<Item = String> {
        let classes = self.compiled.classes();
        WalkDir::new(&classes).sort_by_file_name().into_iter().flatten().filter_map(move |entry| {
            let name = entry.path().strip_prefix(&classes).ok()?.to_str()?.strip_suffix(".class")?;
            Some(name.replace(std::path::is_separator, "."))
        })
    }
}

impl Judge<'_> {
    /// JUnit, and JaCoCo's agent and command line. Fetches those that aren't there yet.
    pub fn junit_and_jacoco(&self) -> Result<[PathBuf; 3]> {
        Ok([self.jars.get(JUNIT)?, self.jars.get(JACOCO_AGENT)?, self.jars.get(JACOCO_CLI)?])
    }

    pub fn compile(&self, tests: &Path, class_path: &ClassPath) -> Result<CompiledTests, RunError> {
        let sources = sources_in(tests)?;
        // Our JUnit comes first, since a project's own may be only a part of another version.
        let libraries = [&[self.jars.get(JUNIT)?], class_path.entries()].concat();
        let compiled = compile(self.jdk, &sources, &libraries, self.encoding)
            .map_err(|cause| RunFailure::DoesNotCompile.because(cause))?;
        // The tests come last, so that they can't replace a class under test.
        let entries = libraries.into_iter().chain([compiled.classes(), tests.to_owned()]);
        let class_path = entries.map(|entry| std::path::absolute(&entry).unwrap_or(entry)).collect();
        Ok(CompiledTests { compiled, class_path })
    }

    /// `measured` holds the internal names of the classes whose coverage is wanted.
    pub fn run(&self, tests: &CompiledTests, class_path: &ClassPath, measured: &[&str]) -> Result<Judged, RunError> {
        let [_, agent, cli] = self.junit_and_jacoco()?;
        let scratch = temporary_folder()?;
        let folder = scratch.path();
        // The agent's option can't hold every path.
        fs::copy(&agent, folder.join("agent.jar")).map_err(|cause| Error::io("copy", &agent, &cause))?;
        let mut judged = Judged { tests: self.run_junit(tests, folder)?, ..Judged::default() };

        for (number, name) in measured.iter().collect::<BTreeSet<_>>().into_iter().enumerate() {
            let bytes = class_path.resource(&format!("{name}.class")).map_err(Error::from)?.unwrap_or_default();
            write_scratch_file(&folder.join(format!("measured/{number}.class")), bytes)?;
        }
        let mut report = self.jdk.command("java");
        report.args(QUICK_START).arg("-jar").arg(cli);
        report.args(["report", "run.exec", "--xml", "coverage.xml", "--classfiles", "measured"]);
        self.ends_within(Duration::MAX, &mut report, folder)?;
        read_xml(&folder.join("coverage.xml"), |report| judged.read_coverage(report))
            .ok_or_else(|| bad_input!("JaCoCo made no report:\n{}", end_of_log(folder)))?;
        Ok(judged)
    }

    fn run_junit(&self, tests: &CompiledTests, folder: &Path) -> Result<Vec<TestResult>, RunError> {
        let mut java = self.jdk.command("java");
        java.args(TEST_JVM).arg("-javaagent:agent.jar=destfile=run.exec,excludes=org.junit.*:junit.*");
        java.arg("-cp").arg(joined(&tests.class_path)?);
        java.args(["org.junit.platform.console.ConsoleLauncher", "execute", "--disable-banner", "--details=none"]);
        java.args(["--include-classname=.*", "--reports-dir=reports", "--scan-classpath"])
            .arg(tests.compiled.classes());
        if !self.ends_within(self.time_limit, &mut java, folder)? {
            let seconds = self.time_limit.as_secs();
            let cause = bad_input!("the tests did not end within {seconds} s. Raise --timeout if they need more.");
            return Err(RunFailure::TimedOut.because(cause));
        }
        test_results(folder).map_err(|cause| RunFailure::Exited.because(cause))
    }

    pub(super) fn ends_within(&self, limit: Duration, java: &mut Command, folder: &Path) -> Result<bool> {
        process::ends_within(limit, java, folder).map_err(|cause| Error::io("run java of", &self.jdk.home, &cause))
    }
}

pub(super) fn joined(class_path: &[PathBuf]) -> Result<OsString> {
    std::env::join_paths(class_path).map_err(|cause| bad_input!("java cannot take one of the paths: {cause}"))
}

/// Such as `.git`, or what macOS adds to a zip file.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

fn sources_in(tests: &Path) -> Result<Vec<PathBuf>, RunError> {
    let mut sources = Vec::new();
    let entries = WalkDir::new(tests).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let entry = entry.map_err(|cause| bad_input!("cannot read the tests: {cause}"))?;
        let is_java = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"));
        if entry.file_type().is_file() && is_java {
            sources.push(entry.into_path());
        }
    }
    if sources.is_empty() {
        return Err(RunFailure::NoSources.because(bad_input!("there is no .java file in {}", tests.display())));
    }
    Ok(sources)
}

fn test_results(folder: &Path) -> Result<Vec<TestResult>> {
    let result = |case: Node| {
        let failure = elements(case, "failure").chain(elements(case, "error")).next();
        let status = match (failure, elements(case, "skipped").next()) {
            (Some(_), _) => Status::Failed,
            (None, Some(_)) => Status::Skipped,
            (None, None) => Status::Passed,
        };
        let message =
            failure.map(|failure| failure.text().unwrap_or_default().trim().lines().next().unwrap_or_default());
        let (class, name) = (attribute(case, "classname"), attribute(case, "name"));
        TestResult { class, name, status, message: message.map(str::to_owned) }
    };
    let mut results = Vec::new();
    for engine in ["jupiter", "vintage"] {
        let report = folder.join(format!("reports/TEST-junit-{engine}.xml"));
        read_xml(&report, |suite| results.extend(elements(suite, "testcase").map(result))).ok_or_else(|| {
            let message =
                format!("the JVM ended before JUnit did, as when a test calls System.exit\n{}", end_of_log(folder));
            Error::Input(message.trim_end().to_owned())
        })?;
    }
    results.sort_by(|a, b| (&a.class, &a.name).cmp(&(&b.class, &b.name)));
    Ok(results)
}

impl Judged {
    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    fn read_coverage(&mut self, report: Node) {
        let counts = |method: Node| {
            let counter = |kind| {
                let found = elements(method, "counter").find(|counter| counter.attribute("type") == Some(kind));
                let [covered, missed] = ["covered", "missed"].map(|name| found.map_or(0, |node| attribute(node, name)));
                Counter { covered, total: covered + missed }
            };
            let key = attribute::<String>(method, "name") + method.attribute("desc").unwrap_or_default();
            (key, Counts { branches: counter("BRANCH"), instructions: counter("INSTRUCTION") })
        };
        for package in elements(report, "package") {
            for class in elements(package, "class") {
                self.classes.insert(attribute(class, "name"), elements(class, "method").map(counts).collect());
            }
            for source in elements(package, "sourcefile") {
                let path = [package, source].map(|node| attribute::<String>(node, "name")).join("/");
                let lines = elements(source, "line").filter(|&line| attribute::<u32>(line, "ci") > 0);
                self.covered_lines.extend(lines.map(|line| (path.clone(), attribute(line, "nr"))));
            }
        }
    }
}
