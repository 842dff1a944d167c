//! Scores one run on one program: a search's, or a test suite's.

use java_corpus::Metric;

use super::programs::CompiledProgram;
use super::results::{Point, Run, SearchFacts, WORK_PER_SECOND};
use super::targets::source_of;
use crate::coverage::{Counter, Measured};
use crate::host::{Counts, Judged};
use crate::search::{Goal, KeptRun, SearchResult};

/// Over all drivers.
fn effort_of(found: &[SearchResult]) -> SearchFacts {
    let total = |count: fn(&SearchResult) -> u64| found.iter().map(count).sum();
    SearchFacts {
        seconds: found.iter().map(|found| found.effort.time.as_secs_f64()).sum(),
        counted_seconds: total(|found| found.effort.work) as f64 / WORK_PER_SECOND,
        runs: total(|found| found.effort.runs),
        random_tests: total(|found| found.effort.random_tests),
        solves: total(|found| found.effort.solves),
        ..SearchFacts::default()
    }
}

impl CompiledProgram {
    /// The targets or branches that are covered, by number.
    fn reached(&self, measured: &Measured) -> Vec<u32> {
        if self.facts.metric == Metric::Branches {
            let branches = self.methods.iter().flat_map(|&method| self.map.methods()[method as usize].branches.clone());
            return (0..).zip(branches).filter(|&(_, branch)| measured.is_covered(branch)).map(|pair| pair.0).collect();
        }
        let is_reached = |(source, line): &(String, u32)| {
            let mut methods = self.methods.iter().filter(|&&method| measured.covers_line(method, *line));
            methods.any(|&method| source_of(&self.map, method).as_ref() == Some(source))
        };
        (0..).zip(&self.targets).filter(|(_, target)| is_reached(target)).map(|pair| pair.0).collect()
    }

    fn sum(&self, counter: impl Fn(u32) -> Counter) -> Counter {
        self.methods.iter().map(|&method| counter(method)).sum()
    }

    fn score(&self, targets_reached: usize, branches: Counter) -> Counter {
        match self.facts.metric {
            Metric::Targets => Counter { covered: targets_reached as u32, total: self.targets.len() as u32 },
            Metric::Branches => branches,
        }
    }

    /// `found` has one entry for each driver. They are taken to advance side by side.
    pub fn run_of_search(&self, column: &str, seed: u64, found: &[SearchResult]) -> Run {
        let mut kept_runs: Vec<(usize, &KeptRun)> = (0..)
            .zip(found)
            .flat_map(|(driver, found)| found.kept_runs.iter().map(move |kept_run| (driver, kept_run)))
            .collect();
        kept_runs.sort_by_key(|(_, kept_run)| kept_run.work);
        let mut search = effort_of(found);
        let count = |measured: &Measured| Counts {
            branches: self.sum(|method| measured.branches(method)),
            instructions: self.sum(|method| measured.instructions(method)),
        };
        let probe = |goal: &Goal| if let Goal::Probe(mark) = goal { Some(*mark) } else { None };
        let (mut marks, mut runs_by_driver) = (indexmap::IndexSet::new(), vec![0; found.len()]);
        let mut covered = count(&self.map.measure([]));
        for (driver, kept_run) in kept_runs {
            marks.extend(kept_run.goals.iter().filter_map(probe));
            let measured = self.map.measure(marks.iter().copied());
            let before = std::mem::replace(&mut covered, count(&measured));
            if covered == before {
                continue;
            }
            let credit =
                if kept_run.is_solved { &mut search.branches_by_solving } else { &mut search.branches_at_random };
            *credit += covered.branches.covered - before.branches.covered;
            let reached = self.reached(&measured);
            if reached.len() > search.reached.len() {
                runs_by_driver[driver] = kept_run.runs;
            }
            search.timeline.push(Point {
                counted_seconds: kept_run.work as f64 / WORK_PER_SECOND,
                runs: runs_by_driver.iter().sum(),
                score: reached.len() as u32,
                instructions: covered.instructions.covered,
            });
            search.reached = reached;
        }
        Run {
            program: self.facts.name.clone(),
            column: column.to_owned(),
            seed: Some(seed),
            score: self.score(search.reached.len(), covered.branches),
            branches: covered.branches,
            instructions: covered.instructions,
            tests: Some(search.timeline.len()),
            search: Some(search),
        }
    }

    pub fn run_of_suite(&self, column: &str, judged: &Judged) -> Run {
        let counts = |key: u32| {
            let watched = &self.map.methods()[key as usize];
            let method = &watched.class.methods[watched.index];
            let methods = judged.classes.get(&watched.class.name);
            methods
                .and_then(|methods| methods.get(&format!("{}{}", method.name, method.descriptor)))
                .copied()
                .unwrap_or_default()
        };
        let branches = self.sum(|key| counts(key).branches);
        let targets_reached = self.targets.iter().filter(|&target| judged.covered_lines.contains(target)).count();
        Run {
            program: self.facts.name.clone(),
            column: column.to_owned(),
            seed: None,
            score: self.score(targets_reached, branches),
            branches,
            instructions: self.sum(|key| counts(key).instructions),
            tests: None,
            search: None,
        }
    }
}
