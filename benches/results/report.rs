//! Runs the binary, and reads its JSON report.

use std::path::Path;
use std::process::Command;

use common::Usage;
use serde_json::Value;

/// Runs the binary in an empty folder, with the arguments that `configure` adds. It must succeed.
pub fn report_of(jdk: &Path, configure: impl FnOnce(&mut Command) -> &mut Command) -> Value {
    json_of(jdk, "--report", configure)
}

/// The same for a command that names its JSON file with another flag.
pub fn json_of(jdk: &Path, flag: &str, configure: impl FnOnce(&mut Command) -> &mut Command) -> Value {
    json_and_usage_of(jdk, flag, configure).0
}

pub fn json_and_usage_of(
    jdk: &Path,
    flag: &str,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> (Value, Usage) {
    let folder = tempfile::tempdir().unwrap();
    let mut polywalk = Command::new(env!("CARGO_BIN_EXE_polywalk"));
    configure(&mut polywalk).args([flag, "report.json"]);
    let usage = common::usage(polywalk.current_dir(folder.path()).env("JAVA_HOME", jdk));
    (serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap(), usage)
}

pub fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

/// The covered branches of a report or of one of its classes, and all of them.
pub fn branches(value: &Value) -> (u32, u32) {
    let count = |key| value["branches"][key].as_u64().unwrap() as u32;
    (count("covered"), count("total"))
}
