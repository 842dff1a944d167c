//! `polywalk merge`.

use std::path::{Path, PathBuf};

use super::{Exit, check_report_path, conclude, print, write_json};
use crate::error::{Error, Result, bad_input};
use crate::host::read_text;
use crate::report::{FORMAT, Report, describe, merge};

const EXAMPLES: &str = "Examples:
  polywalk generate lib.jar --shard 1/2 --report 1.json
  polywalk generate lib.jar --shard 2/2 --report 2.json
  polywalk merge 1.json 2.json --report all.json";

/// Merge the reports of the shards of one `generate`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The report of each shard, in any order
    #[arg(value_name = "SHARD.json", required = true)]
    shards: Vec<PathBuf>,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,
    /// Exit with 1 if there is a suspected fault
    #[arg(long)]
    fail_on_findings: bool,
}

fn read(path: &Path) -> Result<(String, Report)> {
    let name = path.display().to_string();
    let text = read_text(path)?;
    match serde_json::from_str::<Report>(&text) {
        Ok(report) if report.format == FORMAT => Ok((name, report)),
        Ok(_) => Err(bad_input!("{name} is from a newer polywalk")),
        Err(cause) => Err(bad_input!("{name} is damaged, or no report of `polywalk generate`: {cause}")),
    }
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    check_report_path(arguments.report.as_deref())?;
    let parts = arguments.shards.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let platform = |report: &Report| {
        format!("Java {}, Z3 {} and {}", report.versions.java, report.versions.z3, report.versions.processor)
    };
    if let Some((name, other)) = parts.iter().find(|(_, part)| platform(part) != platform(&parts[0].1)) {
        let (first, own) = (&parts[0].0, platform(&parts[0].1));
        eprintln!("warning: {first} is from {own}, but {name} from {}: one run may give other tests", platform(other));
    }
    let report = merge(parts).map_err(Error::Input)?;
    print(&describe(&report));
    write_json(arguments.report.as_deref(), &report)?;
    conclude(&report, arguments.fail_on_findings)
}
