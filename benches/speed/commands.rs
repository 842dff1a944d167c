//! Whole commands, against the JDK's own tools and against each other.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use polywalk::bench::Pair;

use crate::measure::{begin_table, compare, compile, jdk, jdk_tool, polywalk, time};

const HELLO: &str = r#"class Hello { public static void main(String[] args) { System.out.println("hello"); } }"#;
/// Their classes are of every size, up to `FastMath`.
const PACKAGES: &str = "*.special,*.util,*.primes,*.fraction,*.complex";

/// Times a run that finds no earlier tests.
fn time_afresh(folder: &Path, arguments: impl Fn(&mut Command) -> &mut Command) -> Duration {
    let out = tempfile::tempdir_in(folder).unwrap();
    time(arguments(&mut polywalk(folder)).arg("--out").arg(out.path()))
}

pub fn small_class() {
    let folder = tempfile::tempdir().unwrap();
    let hello = compile(folder.path(), &[("Hello".to_owned(), HELLO.to_owned())]);
    begin_table("`generate`", "`java Hello`");
    for source in ["examples/Cannon.java", "docs/labs/1-paths/Parcel.java"] {
        let classes = tempfile::tempdir().unwrap();
        common::javac(&jdk(), &[common::root().join(source)], &[], classes.path());
        compare(&format!("`{source}`, compiled"), 21, || Pair {
            ours: time_afresh(folder.path(), |command| command.arg("generate").arg(classes.path())),
            theirs: time(jdk_tool("java").arg("-cp").arg(&hello).arg("Hello")),
        });
    }
}

pub fn corpus() {
    let folder = tempfile::tempdir().unwrap();
    let sources = common::files_in(&common::root().join("java-corpus/programs"), "java");
    begin_table("`corpus`", "`javac`");
    compare("The corpus", 7, || Pair {
        ours: time_afresh(folder.path(), |command| command.arg("corpus")),
        theirs: time(jdk_tool("javac").arg("-d").arg(folder.path()).args(&sources)),
    });
}

pub fn jobs() {
    let (folder, library) = (tempfile::tempdir().unwrap(), common::jar("commons-math3"));
    let with = |jobs: &str| {
        time_afresh(folder.path(), |command| {
            command.arg("generate").arg(&library).args(["--include", PACKAGES, "--jobs", jobs])
        })
    };
    begin_table("`--jobs 1`", "`--jobs 2`");
    compare("Five packages of commons-math3", 3, || Pair { ours: with("1"), theirs: with("2") });
}
