//! Grades a folder of test suites for the same code, each by itself.

use std::path::{Path, PathBuf};

use jvm_interp::ClassPath;
use serde::Serialize;

use super::Grade;
use super::results::csv_text;
use crate::coverage::Counter;
use crate::error::{Error, Result, bad_input};
use crate::host::{Judge, RunError, RunFailure, is_hidden};
use crate::report::{percent, tame};

pub const GRADES_HEADER: &str = "submission,status,passed,failed,skipped,branches,branches_total,branches_percent,\
mutants_killed,mutants_total,mutants_percent,note";
const MAX_NOTE_LENGTH: usize = 300;

/// What every suite is run on.
pub struct Assignment<'a> {
    pub judge: Judge<'a>,
    pub class_path: &'a ClassPath,
    /// The internal names of the classes to cover and to mutate.
    pub measured: Vec<&'a str>,
    pub with_mutants: bool,
}

#[derive(Serialize)]
pub struct Submission {
    pub name: String,
    pub status: &'static str,
    /// Why it has no grade, or no mutants.
    pub error: Option<String>,
    #[serde(flatten)]
    pub grade: Option<Grade>,
}

/// The folders in `folder`, sorted. `warn` hears of each other file.
pub fn submissions_in(folder: &Path, warn: &dyn Fn(&str)) -> Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause| Error::io("read", folder, &cause))?;
    paths.retain(|path| !is_hidden(path.file_name().unwrap_or_default()));
    paths.sort();
    let (folders, files): (Vec<PathBuf>, Vec<PathBuf>) = paths.into_iter().partition(|path| path.is_dir());
    if folders.is_empty() {
        return Err(bad_input!("there is no folder in {}, and each submission needs its own", folder.display()));
    }
    for file in files {
        warn(&format!("{} is not graded, since it is no folder", tame(&file.to_string_lossy(), MAX_NOTE_LENGTH)));
    }
    Ok(folders)
}

impl Assignment<'_> {
    /// So that a jar that can't be had is one error, and no submission's fault.
    pub fn fetch_jars(&self) -> Result<()> {
        self.judge.junit_and_jacoco()?;
        if self.with_mutants { self.judge.pit_jars().map(drop) } else { Ok(()) }
    }

    /// The inner error says why the grade lacks the mutants that were asked for.
    pub fn grade(
        &self,
        folder: &Path,
        threads: usize,
        warn: &dyn Fn(&str),
    ) -> Result<(Grade, Option<RunError>), RunError> {
        let tests = self.judge.compile(folder, self.class_path)?;
        tests.warnings().iter().for_each(|warning| warn(warning));
        let judged = self.judge.run(&tests, self.class_path, &self.measured)?;
        let mutated = self.with_mutants.then(|| self.judge.mutate(&tests, &self.measured, threads));
        Ok(match mutated.transpose() {
            Ok(mutants) => (Grade::new(judged, mutants), None),
            Err(error) => (Grade::new(judged, None), Some(error)),
        })
    }

    pub fn grade_submission(&self, folder: &Path, warn: &dyn Fn(&str)) -> Submission {
        let (status, grade, error) = match self.grade(folder, 1, warn) {
            Ok((grade, None)) => ("graded", Some(grade), None),
            Ok((grade, error)) => ("mutation failed", Some(grade), error),
            Err(error) => (status_of(error.failure), None, Some(error)),
        };
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Submission { name, status, error: error.map(|error| error.cause.to_string()), grade }
    }
}

fn status_of(failure: RunFailure) -> &'static str {
    match failure {
        RunFailure::NoSources => "no sources",
        RunFailure::DoesNotCompile => "does not compile",
        RunFailure::TimedOut => "timed out",
        RunFailure::Exited => "exited",
        RunFailure::Other => "error",
    }
}

impl Submission {
    /// One line: a heading such as "the sources do not compile:" with what follows it, or else the error's first.
    pub fn note(&self) -> String {
        let mut lines = self.error.iter().flat_map(|error| error.lines());
        let first = lines.next().unwrap_or_default();
        let note =
            lines.next().filter(|_| first.ends_with(':')).map_or(first.to_owned(), |next| format!("{first} {next}"));
        tame(&note, MAX_NOTE_LENGTH)
    }

    /// What wasn't measured is empty, and not 0.
    pub fn csv_row(&self) -> String {
        let (grade, empty) = (self.grade.as_ref(), Default::default);
        let cells = |counter: Counter| {
            [counter.covered.to_string(), counter.total.to_string(), format!("{:.1}", percent(counter))]
        };
        let figures: [[String; 3]; 3] = [
            grade
                .map_or_else(empty, |grade| [grade.passed, grade.failed, grade.skipped].map(|count| count.to_string())),
            grade.map_or_else(empty, |grade| cells(grade.total.branches)),
            grade.and_then(|grade| grade.total.mutants).map_or_else(empty, |kills| cells(kills.into())),
        ];
        let note = if self.error.is_some() { csv_text(&self.note()) } else { String::new() };
        [csv_text(&self.name), self.status.to_owned(), figures.concat().join(","), note].join(",")
    }
}
