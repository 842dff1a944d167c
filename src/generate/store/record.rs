//! The record from which the next run carries a class's tests over.

use std::fs;
use std::path::Path;

use driver_gen::TestCase;
use serde::Deserialize;

use super::outline::Digests;

const FORMAT: u32 = 1;

#[derive(Deserialize)]
pub struct Record {
    format: u32,
    /// Of the source that it was written with.
    pub checksum: String,
    /// Of that source's parts, and with no value, of the tests that the user has deleted. Older records have none.
    #[serde(default)]
    pub digests: Digests,
    pub tests: Vec<TestCase>,
}

impl Record {
    pub fn new(checksum: String, digests: Digests, tests: Vec<TestCase>) -> Record {
        Record { format: FORMAT, checksum, digests, tests }
    }

    /// An error is what is wrong with the file, such as "is damaged".
    pub fn read(path: &Path) -> Result<Record, String> {
        let bytes = fs::read(path).map_err(|cause| format!("can't be read ({cause})"))?;
        let record: Record =
            serde_json::from_slice(&bytes).map_err(|cause| format!("is damaged or from a newer polywalk ({cause})"))?;
        let is_whole = |test: &TestCase| {
            test.script.is_well_formed() && test.checks.len() == test.script.steps.len() - test.script.call
        };
        match record {
            Record { format, .. } if format != FORMAT => Err("is from a newer polywalk".to_owned()),
            Record { tests, .. } if !tests.iter().all(is_whole) => Err("is damaged".to_owned()),
            record => Ok(record),
        }
    }

    /// One line for each test and digest keeps diffs short.
    pub fn to_json(&self) -> String {
        let tests: Vec<String> =
            self.tests.iter().map(|test| serde_json::to_string(test).expect("a test is plain data")).collect();
        let digests = serde_json::to_string_pretty(&self.digests).expect("digests are plain data");
        format!(
            "{{\"format\": {}, \"checksum\": \"{}\", \"tests\": [\n{}\n], \"digests\": {digests}}}\n",
            self.format,
            self.checksum,
            tests.join(",\n")
        )
    }
}
