//! How the results of a study's shards become one.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::design::RunKey;
use super::results::Run;
use super::{Design, Results, TableKind};
use crate::report::{Shard, check_each_shard_once};

/// What a shard's results add for merging.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardRecord {
    #[serde(flatten)]
    pub shard: Shard,
    /// That of the whole study.
    #[serde(flatten)]
    pub design: Design,
    /// Those that the command chose, by `--tables` or `--preset`.
    pub tables: Vec<TableKind>,
}

pub struct Merged {
    /// With each run of the design, and no other.
    pub results: Results,
    pub design: Design,
    pub tables: Vec<TableKind>,
}

struct Part {
    name: String,
    record: ShardRecord,
    results: Results,
}

/// The shards of one study, each once, with the name of its file. The error says which don't belong together.
pub fn merge(files: Vec<(String, Results)>) -> Result<Merged, String> {
    let mut parts = files.into_iter().map(Part::new).collect::<Result<Vec<Part>, String>>()?;
    parts.sort_by_key(|part| part.record.shard.index);
    for (first, second) in parts.iter().zip(parts.iter().skip(1)) {
        if let Some(cause) = first.difference(second) {
            return Err(format!("{} and {} are of different studies: {cause}", first.name, second.name));
        }
    }
    check_each_shard_once(parts.iter().map(|part| (part.name.as_str(), part.record.shard)).collect())?;
    let runs = parts.iter().map(Part::own_runs).collect::<Result<Vec<_>, String>>()?.concat();
    let Part { record: ShardRecord { design, tables, .. }, results, .. } = parts.swap_remove(0);
    let mut results = Results { runs, ..results };
    results.sort_runs();
    Ok(Merged { results, design, tables })
}

impl Part {
    fn new((name, mut results): (String, Results)) -> Result<Part, String> {
        let record = results.shard.take().ok_or_else(|| format!("{name} is not of a study with --shard"))?;
        let design = &record.design;
        // The file may also hold the programs of earlier commands. A name becomes part of a plot's path.
        let facts = |name: &String| results.program(name).filter(|_| !name.contains(['/', '\\', ':'])).cloned();
        match design.programs.iter().map(facts).collect::<Option<Vec<_>>>() {
            Some(programs) if design.seeds > 0 && design.runs().next().is_some() => results.programs = programs,
            _ => return Err(format!("{name} is damaged: its field `shard` describes no study of its programs")),
        }
        Ok(Part { name, record, results })
    }

    fn difference(&self, other: &Part) -> Option<String> {
        let terms = [self, other].map(|part| part.results.terms());
        if terms[0] != terms[1] {
            return Some(format!("one has {}, and the other {}", terms[0], terms[1]));
        }
        self.record.design.difference(&other.record.design).or_else(|| {
            let mut programs = self.results.programs.iter().zip(&other.results.programs);
            programs
                .find(|(own, others)| own != others)
                .map(|(own, _)| format!("they differ in program `{}`", own.name))
        })
    }

    fn own_runs(&self) -> Result<Vec<Run>, String> {
        let (Part { name, record, results }, shard) = (self, self.record.shard);
        let stored = results.runs_by_key();
        let run = |key: RunKey| {
            stored.get(&key).map(|&run| run.clone()).ok_or_else(|| {
                let RunKey { program, column, .. } = key;
                format!("{name} lacks a run of {column} on {program}. Run shard {shard} again: it goes on from there.")
            })
        };
        record.design.runs().filter(|key| key.is_in(shard)).map(run).collect()
    }
}

impl Merged {
    /// Whether the results are a newer copy of all that is `stored`, so that replacing it loses nothing.
    pub fn supersedes(&self, stored: &Results) -> bool {
        let keys: FxHashSet<RunKey> = self.design.runs().collect();
        stored.shard.is_none()
            && stored.terms() == self.results.terms()
            && stored
                .programs
                .iter()
                .all(|facts| self.results.program(&facts.name).is_some_and(|own| own.checksum == facts.checksum))
            && stored.runs.iter().all(|run| keys.contains(&run.key()))
    }
}
