//! Compiles a folder of JUnit 4 or 5 tests, and runs them under JaCoCo.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use jvm_interp::ClassPath;
use roxmltree::{Document, Node, ParsingOptions};
use serde::Serialize;

use super::javac::{QUICK_START, with_utf8_file_names};
use super::{Encoding, Jars, Jdk, compile, temporary_folder, write_scratch_file};
use crate::coverage::Counter;
use crate::error::{Error, Result, bad_input};

/// It has JUnit 4 and Hamcrest too.
const JUNIT: &str = "org.junit.platform:junit-platform-console-standalone:1.13.4";
const JACOCO_AGENT: &str = "org.jacoco:org.jacoco.agent:0.8.14:jar:runtime";
const JACOCO_CLI: &str = "org.jacoco:org.jacoco.cli:0.8.14:jar:nodeps";
const LOG: &str = "log.txt";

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
    pub warnings: Vec<String>,
    /// By the class's internal name, and the method's name and descriptor.
    pub classes: BTreeMap<String, BTreeMap<String, Counts>>,
    /// Each with its source file as `a/b/C.java`, or `/C.java` in the unnamed package.
    pub covered_lines: BTreeSet<(String, u32)>,
}

impl Judge<'_> {
    /// `measured` holds the internal names of the classes whose coverage is wanted.
    pub fn run(&self, tests: &Path, class_path: &ClassPath, measured: &[&str]) -> Result<Judged> {
        let sources = sources_in(tests)?;
        let (junit, agent, cli) = (self.jars.get(JUNIT)?, self.jars.get(JACOCO_AGENT)?, self.jars.get(JACOCO_CLI)?);
        // Our JUnit comes first, since a project's own may be only a part of another version.
        let libraries = [&[junit], class_path.entries()].concat();
        let compiled = compile(self.jdk, &sources, &libraries, self.encoding)?;
        let scratch = temporary_folder()?;
        let folder = scratch.path();
        // The agent's option can't hold every path.
        fs::copy(&agent, folder.join("agent.jar")).map_err(|cause| Error::io("copy", &agent, &cause))?;

        let entries = libraries.into_iter().chain([compiled.classes(), tests.to_owned()]);
        let entries = std::env::join_paths(entries.map(|entry| std::path::absolute(&entry).unwrap_or(entry)))
            .map_err(|cause| bad_input!("java cannot take one of the paths: {cause}"))?;
        let mut java = self.jdk.command("java");
        // A JDK before 12 doesn't know `--enable-preview`.
        java.args(["-XX:+IgnoreUnrecognizedVMOptions", "--enable-preview"]);
        java.args(["-ea", "-javaagent:agent.jar=destfile=run.exec,excludes=org.junit.*:junit.*", "-cp"]).arg(entries);
        java.args(["org.junit.platform.console.ConsoleLauncher", "execute", "--disable-banner", "--details=none"]);
        java.args(["--include-classname=.*", "--reports-dir=reports", "--scan-classpath"]).arg(compiled.classes());
        self.finish(&mut java, folder)?;
        let mut judged = Judged { tests: test_results(folder)?, warnings: compiled.warnings, ..Judged::default() };

        for (number, name) in measured.iter().collect::<BTreeSet<_>>().into_iter().enumerate() {
            let bytes = class_path.resource(&format!("{name}.class"))?.unwrap_or_default();
            write_scratch_file(&folder.join(format!("measured/{number}.class")), bytes)?;
        }
        let mut report = self.jdk.command("java");
        report.args(QUICK_START).arg("-jar").arg(cli);
        self.finish(report.args(["report", "run.exec", "--xml", "coverage.xml", "--classfiles", "measured"]), folder)?;
        read_xml(&folder.join("coverage.xml"), |report| judged.read_coverage(report))
            .ok_or_else(|| bad_input!("JaCoCo made no report:\n{}", end_of_log(folder)))?;
        Ok(judged)
    }

    /// Runs a command in `folder` to its end, whatever its exit code.
    fn finish(&self, command: &mut Command, folder: &Path) -> Result<()> {
        let failed = |cause| Error::io("run java of", &self.jdk.home, &cause);
        let log = fs::File::create(folder.join(LOG)).map_err(failed)?;
        command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        let (mut child, start) = (with_utf8_file_names(command).spawn().map_err(failed)?, Instant::now());
        while child.try_wait().map_err(failed)?.is_none() {
            if start.elapsed() > self.time_limit {
                child.kill().and_then(|()| child.wait()).map_err(failed)?;
                let seconds = self.time_limit.as_secs();
                return Err(bad_input!("the tests did not end within {seconds} s. Raise --timeout if they need more."));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

fn sources_in(tests: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(tests).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|cause| bad_input!("cannot read the tests: {cause}"))?;
        if entry.file_type().is_file() && entry.path().extension() == Some("java".as_ref()) {
            sources.push(entry.into_path());
        }
    }
    if sources.is_empty() { Err(bad_input!("there is no .java file in {}", tests.display())) } else { Ok(sources) }
}

fn end_of_log(folder: &Path) -> String {
    let log = String::from_utf8_lossy(&fs::read(folder.join(LOG)).unwrap_or_default()).into_owned();
    let lines: Vec<&str> = log.lines().collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

fn read_xml(file: &Path, read: impl FnOnce(Node)) -> Option<()> {
    let text = String::from_utf8_lossy(&fs::read(file).ok()?).into_owned();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(&text, options).ok().map(|document| read(document.root_element()))
}

fn elements<'a, 'i>(parent: Node<'a, 'i>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

fn attribute<T: std::str::FromStr + Default>(node: Node, name: &str) -> T {
    node.attribute(name).and_then(|value| value.parse().ok()).unwrap_or_default()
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
