//! The tables of a study.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Sheet;
use super::analysis::{Analysis, Measure, score, share};
use super::results::{Run, SearchFacts};
use super::statistics::{median, range};

const MEAN: &str = "Weighted mean";
const ABSENT: &str = "–";
/// With more columns than this, they become the rows.
const MAX_WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TableKind {
    /// Targets or branches, by each program's metric
    Coverage,
    /// One line for each column
    Summary,
    /// Mann-Whitney's p and the Vargha-Delaney effect size, against the first column
    Significance,
    /// Branch coverage
    Branches,
    /// Instruction coverage
    Instructions,
    /// Measured and counted seconds
    Time,
    /// The tests that added coverage
    Tests,
    /// Runs to full coverage
    Runs,
    /// The first column's lead in runs and in coverage
    Savings,
    /// Solves and random tests, and the branches that each won
    Steps,
    /// Unions and subsumption between each two columns
    Unions,
    /// Coverage as a fraction of the first column's
    Relative,
    /// Instruction coverage at a sixth, a half and the whole of the budget
    Progress,
}

fn of_search(figure: impl Fn(&SearchFacts) -> f64) -> impl Fn(&Run) -> Option<f64> {
    move |run| run.search.as_ref().map(&figure)
}

fn number(value: Option<f64>, decimals: usize) -> String {
    value.filter(|value| value.is_finite()).map_or(ABSENT.to_owned(), |value| format!("{value:.decimals$}"))
}

/// The range is left out if it is one value.
fn with_range(centre: Option<f64>, sample: Option<Vec<f64>>, decimals: usize) -> String {
    let (low, high) = range(&sample.unwrap_or_default());
    let show = |value: f64| if value == f64::INFINITY { "never".to_owned() } else { number(Some(value), decimals) };
    match centre.map(show) {
        Some(centre) if show(low) != show(high) => format!("{centre} ({}–{})", show(low), show(high)),
        centre => centre.unwrap_or(ABSENT.to_owned()),
    }
}

impl Analysis<'_> {
    pub fn sheets(&self, kind: TableKind) -> Vec<Sheet> {
        let branches = |run: &Run| Some(share(run.branches.covered, run.branches));
        let instructions = |run: &Run| Some(share(run.instructions.covered, run.instructions));
        match kind {
            TableKind::Coverage => vec![self.medians("Coverage of targets or branches, %", &score, 1)],
            TableKind::Summary => vec![self.summary(&branches, &instructions)],
            TableKind::Significance => self.significance().into_iter().collect(),
            TableKind::Branches => vec![self.medians("Branch coverage, %", &branches, 1)],
            TableKind::Instructions => vec![self.medians("Instruction coverage, %", &instructions, 1)],
            TableKind::Time => vec![
                self.medians("Seconds of search", &of_search(|search| search.seconds), 3),
                self.medians("Counted seconds", &of_search(|search| search.counted_seconds), 3),
            ],
            TableKind::Tests => vec![self.medians("Tests", &|run| Some(run.tests? as f64), 0)],
            TableKind::Runs => vec![self.runs_to_full_coverage()],
            TableKind::Savings => self.savings(),
            TableKind::Steps => vec![
                self.pairs("Solves / random tests", |search| [search.solves, search.random_tests]),
                self.pairs("Branches won by solving / at random", |search| {
                    [search.branches_by_solving.into(), search.branches_at_random.into()]
                }),
            ],
            TableKind::Unions => self.unions(),
            TableKind::Relative => vec![self.relative()],
            TableKind::Progress => [6.0, 2.0, 1.0].into_iter().map(|part| self.progress(part)).collect(),
        }
    }

    /// `cell` gets a column and a program, or `None` for the mean, where it may decline the row.
    fn grid(&self, title: &str, cell: impl Fn(usize, Option<usize>) -> Option<String>) -> Sheet {
        let mut sheet = Sheet::new(title, "Program", self.columns.iter().map(|&name| name.to_owned()));
        let programs = self.programs.iter().enumerate().map(|(index, program)| (program.name.as_str(), Some(index)));
        for (name, program) in programs.chain([(MEAN, None)]) {
            if let Some(cells) = (0..self.columns.len()).map(|column| cell(column, program)).collect::<Option<Vec<_>>>()
            {
                sheet.add(name, cells);
            }
        }
        if self.columns.len() > MAX_WIDTH { sheet.transposed("Column") } else { sheet }
    }

    fn centre(&self, column: usize, program: Option<usize>, measure: Measure) -> Option<f64> {
        program.map_or_else(|| self.weighted_median(column, measure), |program| self.median(program, column, measure))
    }

    fn medians(&self, title: &str, measure: Measure, decimals: usize) -> Sheet {
        self.grid(&format!("{title}: median (range)"), |column, program| {
            let sample = match program {
                Some(program) => self.sample(program, column, measure),
                None => self.weighted_by_seed(column, measure),
            };
            Some(with_range(self.centre(column, program, measure), sample, decimals))
        })
    }

    fn pairs(&self, title: &str, figures: fn(&SearchFacts) -> [u64; 2]) -> Sheet {
        self.grid(&format!("{title}: medians"), |column, program| {
            let program = program?;
            let median = |side: usize| self.median(program, column, &of_search(|search| figures(search)[side] as f64));
            Some(format!("{} / {}", number(median(0), 0), number(median(1), 0)))
        })
    }

    fn summary(&self, branches: Measure, instructions: Measure) -> Sheet {
        let header = [
            "Coverage",
            "Branches",
            "Instructions",
            "Seconds",
            "Counted",
            "Coverage/s",
            "Tests",
            "Solved",
            "At random",
        ];
        let title = "Summary: weighted means in %, then totals of the medians";
        let mut sheet = Sheet::new(title, "Column", header.map(String::from));
        for (column, name) in self.columns.iter().enumerate() {
            let total = |figure: fn(&SearchFacts) -> f64| self.total_median(column, &of_search(figure));
            let (coverage, seconds) = (self.weighted_median(column, &score), total(|search| search.seconds));
            let cells = [
                (coverage, 1),
                (self.weighted_median(column, branches), 1),
                (self.weighted_median(column, instructions), 1),
                (seconds, 2),
                (total(|search| search.counted_seconds), 2),
                (coverage.zip(seconds).map(|(coverage, seconds)| coverage / seconds), 1),
                (self.total_median(column, &|run| Some(run.tests? as f64)), 0),
                (total(|search| search.branches_by_solving.into()), 0),
                (total(|search| search.branches_at_random.into()), 0),
            ];
            sheet.add(name, cells.map(|(value, decimals)| number(value, decimals)));
        }
        sheet
    }

    fn significance(&self) -> Option<Sheet> {
        let comparisons = self.comparisons();
        let title =
            format!("Coverage of {} against each: effect size A12 (Mann–Whitney p)", comparisons.first()?.first);
        Some(self.grid(&title, |column, program| {
            let program = program.map(|program| self.programs[program].name.as_str());
            let found = comparisons.iter().find(|one| one.program == program && one.second == self.columns[column]);
            Some(found.map_or(ABSENT.to_owned(), |one| format!("{:.2} ({:.4})", one.test.a12, one.test.p)))
        }))
    }

    /// Infinite for a run that left something reachable uncovered.
    fn runs_to_full(&self, program: usize, column: usize) -> Option<Vec<f64>> {
        self.sample(program, column, &|run| {
            let is_full = run.score.covered + self.programs[program].unreachable >= run.score.total;
            run.search.as_ref().map(|search| if is_full { search.runs_to_last_gain() as f64 } else { f64::INFINITY })
        })
    }

    fn runs_to_full_coverage(&self) -> Sheet {
        self.grid("Runs to cover all that is reachable: median (range)", |column, program| {
            let sample = self.runs_to_full(program?, column);
            Some(with_range(sample.as_deref().map(median), sample, 0))
        })
    }

    fn savings(&self) -> Vec<Sheet> {
        let runs = |program, column| Some(median(&self.runs_to_full(program, column)?)).filter(|runs| runs.is_finite());
        let first = self.columns[0];
        let fewer = self.grid(&format!("How many fewer runs {first} needs for full coverage, %"), |column, program| {
            let both = runs(program?, 0).zip(runs(program?, column));
            Some(number(both.map(|(first, other)| 100.0 * (1.0 - first / other)), 1))
        });
        let ahead = self.grid(&format!("How much more {first} has covered by then, points of %"), |column, program| {
            let program = program?;
            let destination = runs(program, 0).and_then(|runs| {
                let by_then = |run: &Run| {
                    Some(share(run.search.as_ref()?.last_point(|point| point.runs as f64 <= runs).score, run.score))
                };
                Some(self.median(program, 0, &by_then)? - self.median(program, column, &by_then)?)
            });
            Some(number(destination, 1))
        });
        vec![fewer, ahead]
    }

    /// The weighted mean of the median coverage of two searches' tests together, seed by seed.
    fn union(&self, first: usize, second: usize) -> Option<f64> {
        let together = |(a, b): (&&Run, &&Run)| {
            let (own, others) = (&a.search.as_ref()?.reached, &b.search.as_ref()?.reached);
            let more = others.iter().filter(|item| own.binary_search(item).is_err()).count();
            Some(share((own.len() + more) as u32, a.score))
        };
        self.weighted(|program| {
            let runs = self.runs[program][first].iter().zip(&self.runs[program][second]);
            Some(median(&runs.map(together).collect::<Option<Vec<f64>>>()?))
        })
    }

    /// In how many programs the first search reached, over its seeds, all that the second did over its own.
    fn subsumed(&self, first: usize, second: usize) -> usize {
        let reached = |runs: &[&Run]| -> std::collections::BTreeSet<u32> {
            runs.iter().flat_map(|run| &run.search).flat_map(|search| search.reached.clone()).collect()
        };
        self.runs.iter().filter(|runs| reached(&runs[first]).is_superset(&reached(&runs[second]))).count()
    }

    fn unions(&self) -> Vec<Sheet> {
        let names = &self.columns[..self.searches];
        let matrix = |title: &str, cell: &dyn Fn(usize, usize) -> String| {
            let mut sheet = Sheet::new(title, "Column", names.iter().map(|&name| name.to_owned()));
            for (row, name) in names.iter().enumerate() {
                sheet.add(name, (0..names.len()).map(|column| cell(row, column)));
            }
            sheet
        };
        let sheets = [
            matrix("Coverage of the two together, weighted mean in %", &|row, column| {
                number(self.union(row, column), 1)
            }),
            matrix("Programs in which the row reaches all that the column does", &|row, column| {
                format!("{}/{}", self.subsumed(row, column), self.programs.len())
            }),
        ];
        sheets.into_iter().filter(|_| names.len() > 1).collect()
    }

    fn relative(&self) -> Sheet {
        self.grid(&format!("Median coverage as a fraction of that of {}", self.columns[0]), |column, program| {
            let both = self.centre(column, program, &score).zip(self.centre(0, program, &score));
            Some(number(both.map(|(own, first)| own / first), 2))
        })
    }

    fn progress(&self, part: f64) -> Sheet {
        let seconds = self.budget.counted_seconds / part;
        let by_then = |run: &Run| {
            // The last step may end past the budget.
            let point = run.search.as_ref()?.last_point(|point| part == 1.0 || point.counted_seconds <= seconds);
            Some(share(point.instructions, run.instructions))
        };
        self.medians(&format!("Instruction coverage after {seconds:.3} counted seconds, %"), &by_then, 1)
    }
}
