//! `polywalk corpus`.

use std::time::{Duration, Instant};

use java_corpus::{Metric, Program};
use serde::Serialize;

use super::options::Common;
use super::output::{check_report_path, print, write_json};
use super::progress::Progress;
use super::{Exit, conclude};
use crate::error::{Result, bad_input};
use crate::generate::EarlierTests;
use crate::host::{temporary_folder, write_scratch_file};
use crate::project::Config;
use crate::report::{Class, Counter, Report, Table, percent};

/// Write tests for the benchmark programs, and print their coverage
#[derive(clap::Args)]
pub struct Arguments {
    /// The programs to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Serialize)]
struct Score {
    name: String,
    metric: Metric,
    weight: u32,
    /// Targets or branches, by the metric.
    score: Counter,
    unreachable: usize,
    tests: usize,
    #[serde(skip)]
    time: Duration,
}

#[derive(Serialize)]
struct CorpusReport<'a> {
    #[serde(flatten)]
    report: &'a Report,
    programs: &'a [Score],
    weighted_coverage: f64,
}

fn choose_programs(names: &[String]) -> Result<Vec<Program>> {
    let all = java_corpus::manifest().programs;
    if let Some(unknown) = names.iter().find(|name| all.iter().all(|program| program.name != **name)) {
        let known: Vec<&str> = all.iter().map(|program| program.name.as_str()).collect();
        return Err(bad_input!("the corpus has no program `{unknown}`. It has {}.", known.join(", ")));
    }
    Ok(all.into_iter().filter(|program| names.is_empty() || names.contains(&program.name)).collect())
}

fn text_of(source: &str) -> &'static str {
    java_corpus::source(source).expect("the manifest lists embedded sources")
}

fn score(program: &Program, report: &Report) -> Score {
    let is_from = |class: &Class, source: &str| {
        let package = class.name.rsplit_once('.').map_or("", |(package, _)| package).replace('.', "/");
        class.source_file.as_ref().is_some_and(|file| source.ends_with(&format!("/{package}/{file}")))
    };
    let classes: Vec<&Class> =
        report.classes.iter().filter(|class| program.sources.iter().any(|source| is_from(class, source))).collect();
    let targets = program
        .sources
        .iter()
        .flat_map(|source| java_corpus::target_lines(text_of(source)).into_iter().map(move |line| (source, line)));
    let reached = targets.map(|(source, line)| {
        let is_reached = classes.iter().any(|class| is_from(class, source) && class.covered_lines.contains(&line));
        Counter { covered: is_reached.into(), total: 1 }
    });
    Score {
        name: program.name.clone(),
        metric: program.metric,
        weight: program.weight,
        score: if program.metric == Metric::Targets {
            reached.sum()
        } else {
            classes.iter().map(|class| class.branches).sum()
        },
        unreachable: program.unreachable.len(),
        tests: classes.iter().map(|class| class.tests).sum(),
        time: classes.iter().map(|class| class.search_time()).sum(),
    }
}

fn weighted_coverage(scores: &[Score]) -> f64 {
    let weighted: f64 = scores.iter().map(|score| f64::from(score.weight) * percent(score.score)).sum();
    weighted / scores.iter().map(|score| f64::from(score.weight)).sum::<f64>()
}

fn table(scores: &[Score]) -> Table {
    let mut table = Table::new(&["Program", "Metric", "Reached", "Unreachable", "Coverage", "Tests", "Search"]);
    for Score { name, metric, score, unreachable, tests, time, .. } in scores {
        table.add([
            name.clone(),
            if *metric == Metric::Targets { "targets" } else { "branches" }.to_owned(),
            format!("{}/{}", score.covered, score.total),
            unreachable.to_string(),
            format!("{:.1}%", percent(*score)),
            tests.to_string(),
            format!("{:.2} s", time.as_secs_f64()),
        ]);
    }
    table
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let start = Instant::now();
    let programs = choose_programs(&arguments.names)?;
    let report_path = arguments.common.report.as_deref();
    check_report_path(report_path)?;
    let folder = temporary_folder()?;
    let mut options = arguments.common.options(&Config::default())?;
    // A benchmark must not gain from an earlier run.
    options.earlier_tests = EarlierTests::Replace;
    options.request.targets = programs.iter().flat_map(|program| program.drivers.clone()).collect();
    for source in programs.iter().flat_map(|program| &program.sources) {
        let path = folder.path().join(source);
        write_scratch_file(&path, text_of(source))?;
        options.request.sources.push(path);
    }
    let (report, pages) = arguments.common.html.generate(&options, &Progress::new())?;

    let scores: Vec<Score> = programs.iter().map(|program| score(program, &report)).collect();
    let weighted_coverage = weighted_coverage(&scores);
    let (seconds, out) = (start.elapsed().as_secs_f64(), report.out.display());
    print(&format!(
        "{}\nCoverage weighted by lines: {weighted_coverage:.1}%, in {seconds:.1} s. The tests are in {out}\n",
        table(&scores)
    ));
    write_json(report_path, &CorpusReport { report: &report, programs: &scores, weighted_coverage })?;
    pages.write(&options, &report)?;
    conclude(&report, false)
}
