//! Has PIT run a compiled test suite on the mutants of some classes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use jvm_interp::names::dotted;
use roxmltree::Node;
use serde::Serialize;

use super::javac::QUICK_START;
use super::judge::{CompiledTests, Judge, RunError, RunFailure, TEST_JVM, joined};
use super::process::end_of_log;
use super::xml::{attribute, child_text, elements, read_xml, text};
use super::{temporary_folder, write_scratch_file};
use crate::error::{Result, bad_input};

const PIT: [&str; 6] = [
    "org.pitest:pitest:1.20.3",
    "org.pitest:pitest-entry:1.20.3",
    "org.pitest:pitest-command-line:1.20.3",
    "org.pitest:pitest-junit5-plugin:1.2.3",
    "org.apache.commons:commons-text:1.13.1",
    "org.apache.commons:commons-lang3:3.17.0",
];
/// PIT's time limit, in those of the suite. It ends a mutant that hangs by itself, so this is only a last resort.
const TIME_FACTOR: u32 = 12;
/// PIT refuses to start unless one of its targets has debug information. This class of JUnit's has, and has no mutants.
const TARGET_WITH_LINES: &str = "org.junit.Test$None";

/// In PIT's own terms, and sorted by place.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Mutant {
    /// The binary name.
    pub class: String,
    pub line: u32,
    pub method: String,
    pub descriptor: String,
    /// Of the changed instruction, as PIT counts. There are several where javac has copied a `finally` block.
    pub indexes: Vec<u32>,
    pub mutator: String,
    pub description: String,
    pub status: String,
    /// Whether a test failed, hung or ended the JVM on it.
    pub killed: bool,
}

impl Mutant {
    fn read(mutation: Node) -> Mutant {
        let indexes = elements(mutation, "indexes").flat_map(|list| elements(list, "index"));
        Mutant {
            class: child_text(mutation, "mutatedClass"),
            line: child_text(mutation, "lineNumber"),
            method: child_text(mutation, "mutatedMethod"),
            descriptor: child_text(mutation, "methodDescription"),
            indexes: indexes.map(text).collect(),
            mutator: child_text(mutation, "mutator"),
            description: child_text(mutation, "description"),
            status: attribute(mutation, "status"),
            killed: attribute(mutation, "detected"),
        }
    }
}

impl Judge<'_> {
    /// Fetches those that aren't there yet.
    pub fn pit_jars(&self) -> Result<Vec<PathBuf>> {
        if self.jdk.version.starts_with("1.") || matches!(self.jdk.feature_version(), "9" | "10") {
            return Err(bad_input!("PIT needs JDK 11 or later, and this is {}. Pass --java-home.", self.jdk.version));
        }
        PIT.iter().map(|jar| self.jars.get(jar)).collect()
    }

    /// The mutants of PIT's default mutators in the `measured` classes. A test that fails without a mutant kills none.
    pub fn mutate(&self, tests: &CompiledTests, measured: &[&str], threads: usize) -> Result<Vec<Mutant>, RunError> {
        let scratch = temporary_folder()?;
        let folder = scratch.path();
        let entries: Vec<_> = tests.class_path.iter().map(|entry| entry.to_string_lossy()).collect();
        write_scratch_file(&folder.join("classpath.txt"), entries.join("\n"))?;
        let limit = self.time_limit.saturating_mul(TIME_FACTOR);
        if !self.ends_within(limit, &mut self.pit_command(tests, measured, threads)?, folder)? {
            let seconds = limit.as_secs();
            let cause = bad_input!("PIT did not end within {seconds} s, which is {TIME_FACTOR} times --timeout");
            return Err(RunFailure::TimedOut.because(cause));
        }
        let read = |report: Node| elements(report, "mutation").map(Mutant::read).collect::<Vec<Mutant>>();
        match read_xml(&folder.join("mutations.xml"), read) {
            Some(mut mutants) => {
                mutants.sort();
                Ok(mutants)
            }
            None if end_of_log(folder).contains("No mutations found") => Ok(Vec::new()),
            None => Err(bad_input!("PIT made no report:\n{}", end_of_log(folder)).into()),
        }
    }

    fn pit_command(&self, tests: &CompiledTests, measured: &[&str], threads: usize) -> Result<Command> {
        let measured: BTreeSet<String> = measured.iter().map(|name| dotted(name)).collect();
        let mut pit = self.jdk.command("java");
        pit.args(QUICK_START).args(["-Dfile.encoding=UTF-8", "-cp"]).arg(joined(&self.pit_jars()?)?);
        pit.arg("org.pitest.mutationtest.commandline.MutationCoverageReport");
        // The tests don't get PIT's own libraries, and the classes to mutate may be in a jar.
        pit.args(["--includeLaunchClasspath=false", "--classPathFile=classpath.txt", "--mutableCodePaths=*"]);
        pit.args(["--skipFailingTests=true", "--failWhenNoMutations=false", "--verbosity=NO_SPINNER"]);
        pit.args(["--sourceDirs=.", "--reportDir=.", "--outputFormats=XML", "--outputEncoding=UTF-8"]);
        pit.arg(format!("--threads={threads}")).arg(format!("--jvmArgs={}", TEST_JVM.join(",")));
        let targets = measured.iter().map(String::as_str).chain([TARGET_WITH_LINES]);
        pit.args(targets.map(|name| format!("--targetClasses={name}")));
        // A suite may come with its own copy of a class under test.
        let own_classes = tests.class_names().filter(|name| !measured.contains(name));
        pit.args(own_classes.map(|name| format!("--targetTests={name}")));
        Ok(pit)
    }
}
