//! The runs of one study, by program and column.

use serde::Serialize;

use super::results::{ProgramFacts, Run};
use super::statistics::{MannWhitney, mann_whitney, median};
use super::{Budget, Design, Results};
use crate::report::{Counter, percent};

/// A figure of a run. A test suite lacks some.
pub type Measure<'a> = &'a dyn Fn(&Run) -> Option<f64>;

pub struct Analysis<'a> {
    pub budget: Budget,
    pub programs: Vec<&'a ProgramFacts>,
    /// The searches, and then the suites.
    pub columns: Vec<&'a str>,
    pub searches: usize,
    /// By program, column and seed.
    pub runs: Vec<Vec<Vec<&'a Run>>>,
}

/// The first column's scores against another's.
#[derive(Serialize)]
pub struct Comparison<'a> {
    /// `None` for the weighted mean of each seed.
    pub program: Option<&'a str>,
    pub first: &'a str,
    pub second: &'a str,
    #[serde(flatten)]
    pub test: MannWhitney,
}

/// `covered` as a percentage of a counter's total.
pub fn share(covered: u32, Counter { total, .. }: Counter) -> f64 {
    percent(Counter { covered, total })
}

pub fn score(run: &Run) -> Option<f64> {
    Some(share(run.score.covered, run.score))
}

impl<'a> Analysis<'a> {
    /// `results` must hold every program and run of the design.
    pub fn new(design: &'a Design, results: &'a Results) -> Analysis<'a> {
        let stored = results.runs_by_key();
        let runs_of = |program| design.cells(program).map(|cell| cell.map(|key| stored[&key]).collect()).collect();
        Analysis {
            budget: results.budget,
            programs: design.programs.iter().map(|name| results.program(name).expect("it is stored")).collect(),
            columns: design.columns().collect(),
            searches: design.searches.len(),
            runs: design.programs.iter().map(String::as_str).map(runs_of).collect(),
        }
    }

    pub fn all_runs(&self) -> impl Iterator<Item = &'a Run> {
        self.runs.iter().flatten().flatten().copied()
    }

    pub fn sample(&self, program: usize, column: usize, measure: Measure) -> Option<Vec<f64>> {
        self.runs[program][column].iter().map(|run| measure(run)).collect()
    }

    pub fn median(&self, program: usize, column: usize, measure: Measure) -> Option<f64> {
        Some(median(&self.sample(program, column, measure)?))
    }

    /// The mean over programs, by their weights.
    pub fn weighted(&self, value: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        let weights = || self.programs.iter().map(|program| f64::from(program.weight));
        let sum: Option<f64> = weights().enumerate().map(|(program, weight)| Some(weight * value(program)?)).sum();
        Some(sum? / weights().sum::<f64>())
    }

    pub fn weighted_median(&self, column: usize, measure: Measure) -> Option<f64> {
        self.weighted(|program| self.median(program, column, measure))
    }

    pub fn weighted_by_seed(&self, column: usize, measure: Measure) -> Option<Vec<f64>> {
        let seeds = 0..self.runs[0][column].len();
        seeds.map(|seed| self.weighted(|program| measure(self.runs[program][column][seed]))).collect()
    }

    pub fn total_median(&self, column: usize, measure: Measure) -> Option<f64> {
        (0..self.programs.len()).map(|program| self.median(program, column, measure)).sum()
    }

    /// For each program and then the weighted mean, the first search against each other one.
    pub fn comparisons(&self) -> Vec<Comparison<'a>> {
        let compare = |program: Option<usize>, column: usize| {
            let sample = |column| match program {
                Some(program) => self.sample(program, column, &score),
                None => self.weighted_by_seed(column, &score),
            };
            Some(Comparison {
                program: program.map(|program| self.programs[program].name.as_str()),
                first: self.columns[0],
                second: self.columns[column],
                test: mann_whitney(&sample(0)?, &sample(column)?),
            })
        };
        let programs = (0..self.programs.len()).map(Some).chain([None]);
        programs.flat_map(|program| (1..self.searches).filter_map(move |column| compare(program, column))).collect()
    }
}
