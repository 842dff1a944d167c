//! Runs every column on every program with every seed, leaving out the runs that are stored.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::bench::{Bench, Entrant};
use super::results::{FORMAT, Run, WORK_PER_SECOND};
use super::{Budget, Column, Results};
use crate::error::{Result, bad_input};
use crate::generate::{Monitor, Options, Workers, search_only};
use crate::host::{HelperJvms, Jdk, Judge, Status};
use crate::report::Versions;
use crate::search::{Allowance, SearchOptions};
use crate::trace::Checks;

/// At most this much work is lost if the process is killed.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// A folder of JUnit tests that is one more column.
#[derive(Clone, Debug)]
pub struct Suite {
    pub name: String,
    pub folder: PathBuf,
}

pub struct Study {
    pub bench: Bench,
    pub columns: Vec<Column>,
    pub suites: Vec<Suite>,
    pub seeds: u64,
    pub budget: Budget,
    pub jobs: usize,
}

impl Study {
    /// The results to add to. The error says why `stored` can't be those.
    pub fn resume(&self, jdk: &Jdk, stored: Option<Results>) -> std::result::Result<Results, String> {
        let versions = Versions::now(jdk);
        let fresh = Results { format: FORMAT, versions, budget: self.budget, programs: Vec::new(), runs: Vec::new() };
        let mut results = stored.unwrap_or_else(|| fresh.clone());
        let describe =
            |Results { versions: Versions { polywalk, java, z3, processor }, budget, format, .. }: &Results| {
                let runs = budget.runs.map(|runs| format!(" and --runs {runs}")).unwrap_or_default();
                format!(
                    "format {format}, polywalk {polywalk}, Java {java}, {z3} on {processor}, --budget {}{runs}",
                    budget.counted_seconds
                )
            };
        if describe(&results) != describe(&fresh) {
            return Err(format!("its runs have {}, and these would have {}", describe(&results), describe(&fresh)));
        }
        for Entrant { facts, .. } in &self.bench.entrants {
            match results.programs.iter_mut().find(|known| known.name == facts.name) {
                Some(known) if known.checksum != facts.checksum => {
                    return Err(format!("program `{}` has changed since", facts.name));
                }
                Some(known) => *known = facts.clone(),
                None => results.programs.push(facts.clone()),
            }
        }
        Ok(results)
    }

    /// Suites are run each time, since their files may have changed.
    pub fn judge_suites(&self, judge: &Judge, results: &mut Results, monitor: &dyn Monitor) -> Result<()> {
        let entrants = &self.bench.entrants;
        for Suite { name, folder } in &self.suites {
            monitor.status(&format!("Running the suite {name}"));
            for group in entrants.chunks(if self.bench.is_one_build { entrants.len() } else { 1 }) {
                let is_whole = self.bench.is_one_build;
                let folder = if is_whole { folder.clone() } else { folder.join(&group[0].facts.name) };
                let classes = group.iter().flat_map(|entrant| entrant.project.watched_classes());
                let classes: Vec<&str> = classes.map(|class| class.name.as_str()).collect();
                let judged = judge.run(&folder, &group[0].project.class_path, &classes);
                let judged = judged.map_err(|cause| bad_input!("in the suite `{name}`: {cause}"))?;
                let failed = judged.tests.iter().filter(|test| test.status == Status::Failed).count();
                if failed > 0 {
                    monitor
                        .warn(&format!("{failed} of the tests in {} fail. Their coverage counts.", folder.display()));
                }
                for run in group.iter().map(|entrant| entrant.run_of_suite(name, &judged)) {
                    results.runs.retain(|old| (&old.program, &old.column, old.seed) != (&run.program, name, None));
                    results.runs.push(run);
                }
            }
        }
        Ok(())
    }

    /// Adds the missing runs, as far as it gets. It calls `save` now and then, but not at the end.
    pub fn search(
        &self,
        jdk: &Jdk,
        results: &mut Results,
        monitor: &dyn Monitor,
        save: &(dyn Fn(&Results) -> Result<()> + Sync),
    ) -> Result<()> {
        let mut missing = Vec::new();
        for (seed, entrant) in (0..self.seeds).flat_map(|seed| self.bench.entrants.iter().map(move |one| (seed, one))) {
            let stored = results.runs.iter().filter(|run| run.seed == Some(seed) && run.program == entrant.facts.name);
            let columns = self.columns.iter().filter(|column| stored.clone().all(|run| run.column != column.name));
            missing.extend(columns.map(|column| (entrant, column, seed)));
        }
        let jvms = Arc::new(HelperJvms::new(jdk, &[], self.jobs));
        if !missing.is_empty() {
            // Or the first run to ask it would be charged for its start.
            jvms.warm_up()?;
        }
        monitor.start(missing.len());
        let shared = Mutex::new((&mut *results, Instant::now()));
        let is_interrupted = || monitor.interrupted().load(Ordering::Relaxed);
        let ends = Workers::new(self.jobs).map(missing, |(entrant, column, seed)| {
            if is_interrupted() {
                return Ok(());
            }
            let found = search_only(&entrant.project, &self.options(column, seed), jvms.clone(), monitor.interrupted());
            if is_interrupted() {
                return Ok(());
            }
            let run = entrant.run_of_search(&column.name, seed, &found?);
            monitor.method_done();
            let (results, saved_at) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            results.runs.push(run);
            if saved_at.elapsed() >= SAVE_INTERVAL {
                save(results)?;
                *saved_at = Instant::now();
            }
            Ok(())
        });
        let key = |run: &Run| (run.program.clone(), run.column.clone(), run.seed);
        results.runs.sort_by_cached_key(key);
        ends.into_iter().collect()
    }

    fn options(&self, column: &Column, seed: u64) -> Options {
        let work = (self.budget.counted_seconds * WORK_PER_SECOND).ceil() as u64;
        let search = SearchOptions {
            seed,
            strategy: column.strategy,
            solver: column.solver.clone(),
            checks: Checks { boundaries: !column.strategy.is_baseline(), ..Checks::default() },
            allowance: Some(Allowance { work, runs: self.budget.runs.unwrap_or(u64::MAX) }),
        };
        Options { search, ..Options::default() }
    }
}
