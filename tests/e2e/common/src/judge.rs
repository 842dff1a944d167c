//! Running a folder of JUnit tests as a user would.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Coverage, files_in, jar, javac, run_with_coverage};

#[derive(Debug)]
pub struct Verdict {
    pub passed: u32,
    /// With the classes that failed outside any test.
    pub failed: u32,
    /// Disabled, or ended by an assumption.
    pub skipped: u32,
    /// What the tests printed, and the stack trace of each failure.
    pub output: String,
    pub coverage: Coverage,
}

/// Compiles the JUnit 4 or 5 tests in `tests` against `classes`, a folder or a jar, and runs them under JaCoCo.
///
/// Classes and methods are shuffled. The flag `-Dorder.seed=N` gives another order.
pub fn judge(jdk: &Path, classes: &Path, extra_classpath: &[PathBuf], tests: &Path, jvm_flags: &[&str]) -> Verdict {
    let mut sources = files_in(tests, "java");
    assert!(!sources.is_empty(), "there are no tests in {}", tests.display());
    let is_junit_5 = sources.iter().any(|source| fs::read_to_string(source).unwrap().contains("org.junit.jupiter"));
    let (runner, junit) = if is_junit_5 {
        ("RunJUnit5", vec![jar("junit5")])
    } else {
        ("RunJUnit4", vec![jar("junit4"), jar("hamcrest")])
    };
    sources.push(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("java/{runner}.java")));

    let folder = tempfile::tempdir().unwrap();
    let (compiled, counts) = (folder.path().join("classes"), folder.path().join("counts"));
    let mut classpath = [&[classes.to_owned()], extra_classpath, &junit].concat();
    javac(jdk, &sources, &classpath, &compiled);
    classpath.push(compiled.clone());

    let arguments = [jvm_flags, &[runner, compiled.to_str().unwrap(), counts.to_str().unwrap()]].concat();
    let (output, coverage) = run_with_coverage(jdk, classes, &classpath[1..], &arguments);
    let counts = fs::read_to_string(counts).unwrap_or_else(|_| panic!("a test ended the JVM:\n{output}"));
    let counts: Vec<u32> = counts.split(' ').map(|count| count.parse().unwrap()).collect();
    Verdict { passed: counts[0], failed: counts[1], skipped: counts[2], output, coverage }
}
