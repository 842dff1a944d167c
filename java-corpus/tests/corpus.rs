//! Holds the manifest to the sources, and the targets to their known inputs on a real JVM.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::process::Command;

use java_corpus::{Metric, Program, manifest, source, target_lines};

fn texts(program: &Program) -> impl Iterator<Item = (&String, &'static str)> {
    program.sources.iter().map(|path| (path, source(path).unwrap_or_else(|| panic!("{path} is not embedded"))))
}

#[test]
fn weights_are_lines_of_code() {
    let is_code = |line: &&str| !line.is_empty() && !["//", "/*", "*"].iter().any(|start| line.starts_with(start));
    for program in manifest().programs {
        let lines = texts(&program).flat_map(|(_, text)| text.lines()).map(str::trim).filter(is_code).count();
        assert_eq!(program.weight as usize, lines, "{}", program.name);
    }
}

#[test]
fn only_the_benchmarks_have_targets() {
    let expected = [("coral", 65), ("blind", 1), ("hash", 5), ("opti", 6)];
    let programs = manifest().programs;
    assert_eq!(programs.len(), 12);
    for program in programs {
        let targets: usize = texts(&program).map(|(_, text)| target_lines(text).len()).sum();
        let benchmark = expected.iter().find(|(name, _)| *name == program.name);
        assert_eq!(targets, benchmark.map_or(0, |&(_, count)| count), "{}", program.name);
        assert_eq!(program.metric == Metric::Targets, benchmark.is_some(), "{}", program.name);
    }
}

/// "program method" for each target that the manifest doesn't call unreachable.
fn reachable_targets() -> BTreeSet<String> {
    let mut targets = BTreeSet::new();
    for program in manifest().programs {
        for (path, text) in texts(&program) {
            for line in target_lines(text) {
                if !program.unreachable.iter().any(|entry| entry.source == *path && entry.line == line) {
                    let is_new = targets.insert(format!("{} {}", program.name, method_around(text, line)));
                    assert!(is_new, "{path}:{line} shares its method with another target");
                }
            }
        }
    }
    targets
}

fn method_around(text: &str, line: u32) -> &str {
    let headers = text.lines().take(line as usize).filter_map(|line| line.split_once("static boolean "));
    headers.last().and_then(|(_, rest)| rest.split('(').next()).expect("a target is in a boolean method")
}

/// The `bin` folder of each test JDK. An empty path leaves the search to `PATH`.
fn jdk_bins() -> Vec<PathBuf> {
    match env::var_os("POLYWALK_TEST_JDKS").or_else(|| env::var_os("JAVA_HOME")).filter(|homes| !homes.is_empty()) {
        Some(homes) => env::split_paths(&homes).map(|home| home.join("bin")).collect(),
        None => vec![PathBuf::new()],
    }
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn known_inputs_reach_every_reachable_target_under_math_and_strict_math() {
    let sources: Vec<String> = manifest().programs.into_iter().flat_map(|program| program.sources).collect();
    for bin in jdk_bins() {
        let classes = tempfile::tempdir().unwrap();
        let mut javac = Command::new(bin.join("javac"));
        javac.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-Xlint:all", "-Werror", "-d"]).arg(classes.path());
        stdout_of(javac.args(&sources).arg("tests/java/TargetWitnesses.java"));

        // Only x86 JVMs have the flag.
        let strict = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions", "-XX:-UseLibmIntrinsic"];
        for flags in [&[][..], &strict] {
            let mut java = Command::new(bin.join("java"));
            let reached = stdout_of(java.args(flags).arg("-cp").arg(classes.path()).arg("TargetWitnesses"));
            let reached: BTreeSet<String> = reached.lines().map(str::to_owned).collect();
            assert_eq!(reached, reachable_targets(), "{bin:?} {flags:?}");
        }
    }
}
