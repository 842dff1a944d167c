//! Clocks, medians and peak memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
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

pub struct Usage {
    pub seconds: f64,
    /// The peak of the process itself.
    pub megabytes: f64,
    /// The highest sum of its peak and its children's.
    pub megabytes_with_children: f64,
}

/// Runs a command that must succeed, and watches it through Linux's `/proc`.
pub fn usage(command: &mut Command) -> Usage {
    let start = Instant::now();
    let mut process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (mut megabytes, mut megabytes_with_children) = (0.0f64, 0.0f64);
    let status = loop {
        if let Some(status) = process.try_wait().unwrap() {
            break status;
        }
        megabytes = megabytes.max(peak_megabytes(process.id()));
        let of_children: f64 = children(process.id()).into_iter().map(peak_megabytes).sum();
        megabytes_with_children = megabytes_with_children.max(megabytes + of_children);
        std::thread::sleep(Duration::from_millis(4));
    };
    assert!(status.success(), "{command:?}: {status}");
    assert!(megabytes > 0.0, "memory is read from /proc, which only Linux has");
    Usage { seconds: start.elapsed().as_secs_f64(), megabytes, megabytes_with_children }
}

/// It is 0 for a process that has ended.
fn peak_megabytes(process: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    line.map_or(0.0, |line| line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6)
}

fn children(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: Vec<String> =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).map(|child| child.parse().unwrap()).collect()
}
