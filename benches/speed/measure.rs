//! Clocks and medians.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use polywalk::bench::Pair;

pub fn jdk() -> PathBuf {
    common::jdks().swap_remove(0)
}

pub fn jdk_tool(name: &str) -> Command {
    Command::new(jdk().join("bin").join(name))
}

/// The binary, at work in `folder`.
pub fn polywalk(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_polywalk"));
    command.current_dir(folder).env("JAVA_HOME", jdk());
    command
}

/// Compiles classes from their names and texts, and gives their folder.
pub fn compile(folder: &Path, classes: &[(String, String)]) -> PathBuf {
    let write = |(name, text): &(String, String)| {
        let path = folder.join(format!("{name}.java"));
        fs::write(&path, text).unwrap();
        path
    };
    let out = folder.join("classes");
    common::javac(&jdk(), &classes.iter().map(write).collect::<Vec<_>>(), &[], &out);
    out
}

pub fn java_source(name: &str) -> PathBuf {
    common::root().join(format!("benches/speed/java/{name}.java"))
}

pub fn time(command: &mut Command) -> Duration {
    let start = Instant::now();
    common::run(command);
    start.elapsed()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    values.iter().product::<f64>().powf(1.0 / values.len() as f64)
}

/// Prints the head of the table that [`compare`] adds rows to.
pub fn begin_table(ours: &str, theirs: &str) {
    println!("| | {ours} | {theirs} | Ratio |\n|---|---|---|---|");
}

/// Prints a row with the median times of both sides, which take turns, and gives the median of the rounds' ratios.
pub fn compare(name: &str, rounds: usize, mut round: impl FnMut() -> Pair) -> f64 {
    let pairs: Vec<Pair> = (0..rounds).map(|_| round()).collect();
    let ours = Duration::from_secs_f64(median(pairs.iter().map(|pair| pair.ours.as_secs_f64())));
    let theirs = Duration::from_secs_f64(median(pairs.iter().map(|pair| pair.theirs.as_secs_f64())));
    let ratio = median(pairs.iter().map(|pair| pair.ours.div_duration_f64(pair.theirs)));
    println!("| {name} | {ours:.1?} | {theirs:.1?} | {ratio:.2} |");
    ratio
}
