//! The ways in which a user may run the tests, each in a JVM of its own.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use common::{jar, java_version};

use crate::suite::Suite;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    Alone,
    RandomOrder,
    Parallel,
    Jacoco,
    NewerJdk,
    Turkish,
}

pub const ENVIRONMENTS: [Environment; 6] = [
    Environment::Alone,
    Environment::RandomOrder,
    Environment::Parallel,
    Environment::Jacoco,
    Environment::NewerJdk,
    Environment::Turkish,
];

const RANDOM_ORDER: [&str; 2] = [
    "-Djunit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$Random",
    "-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random",
];

const PARALLEL: [&str; 4] = [
    "-Djunit.jupiter.execution.parallel.enabled=true",
    "-Djunit.jupiter.execution.parallel.mode.default=concurrent",
    "-Djunit.jupiter.execution.parallel.config.strategy=fixed",
    "-Djunit.jupiter.execution.parallel.config.fixed.parallelism=8",
];

/// The zone is far from UTC, is no whole number of hours from it, and has daylight saving time.
const TURKISH: [&str; 3] = ["-Duser.language=tr", "-Duser.country=TR", "-Duser.timezone=Pacific/Chatham"];

#[derive(Default)]
pub struct Run {
    pub failures: Vec<String>,
    /// The tests that an assumption ended.
    pub skipped: usize,
}

impl Environment {
    pub fn label(self, older: &Path, newer: &Path) -> String {
        match self {
            Environment::Alone => "Alone".to_owned(),
            Environment::RandomOrder => format!("Random order, JDK {}", java_version(older)),
            Environment::Parallel => "Parallel".to_owned(),
            Environment::Jacoco => "JaCoCo".to_owned(),
            Environment::NewerJdk => format!("JDK {}", java_version(newer)),
            Environment::Turkish => "Turkish".to_owned(),
        }
    }

    pub fn run(self, suite: &Suite) -> Run {
        let label = self.label(suite.older, suite.newer);
        eprintln!("{}: {label}", suite.name);
        let [results, log] = ["tsv", "log"].map(|extension| suite.folder.join(format!("{self:?}.{extension}")));
        let output = File::create(&log).unwrap();
        let mut java = self.command(suite);
        java.arg(&results).current_dir(&suite.folder).stdin(Stdio::null());
        java.stdout(output.try_clone().unwrap()).stderr(output).status().unwrap();

        let (mut run, results) = (Run::default(), fs::read_to_string(results).unwrap_or_default());
        for line in results.lines() {
            match line.splitn(4, '\t').collect::<Vec<_>>()[..] {
                ["SUCCESSFUL", ..] => {}
                ["ABORTED", ..] => run.skipped += 1,
                [_, class, method, cause] => {
                    run.failures.push(format!("{label}: {} {method}: {cause}", suite.source_of(class).display()));
                }
                _ => panic!("the runner wrote `{line}`"),
            }
        }
        let ran = results.lines().count();
        if ran < suite.tests {
            run.failures.push(format!("{label}: only {ran} of {} tests ran; see {}", suite.tests, log.display()));
        }
        run
    }

    /// Each environment shuffles the tests in its own way, which tries more orders at no cost.
    fn command(self, suite: &Suite) -> Command {
        let jdk = if self == Environment::NewerJdk { suite.newer } else { suite.older };
        let mut java = Command::new(jdk.join("bin/java"));
        java.args(["-ea", "-Xmx1g", "-cp"]).arg(suite.class_path(jdk)).args(RANDOM_ORDER);
        java.arg(format!("-Djunit.jupiter.execution.order.random.seed={}", self as u32));
        match self {
            // Code that is loaded anew for each test never runs long enough for the optimising compiler.
            Environment::Alone => java.args(["-Dalone=true", "-XX:TieredStopAtLevel=1"]),
            Environment::Parallel => java.args(PARALLEL),
            Environment::Jacoco => {
                java.arg(format!("-javaagent:{}=excludes=org.junit.*", jar("jacoco-agent").display()))
            }
            Environment::Turkish => java.args(TURKISH),
            Environment::RandomOrder | Environment::NewerJdk => &mut java,
        };
        java.arg("RunTests").arg(suite.classes(jdk));
        java
    }
}
