//! One top-level class: its methods are searched in rounds, and its test class is written.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use driver_gen::{Target, test_class_name, write_test_class};
use indexmap::IndexSet;

use super::store::{Existing, TestFile};
use super::{EarlierTests, Job, opaque, subjects};
use crate::error::Result;
use crate::project::Unit;
use crate::report::FileState;
use crate::search::{Found, Goals, Merits, Round, Search, SearchOptions, Subject};
use crate::suite::{Suite, Workshop};

/// The share of `--time` that goes to the search. The rest is for simplifying and confirming its tests.
const SEARCH_SHARE: f64 = 0.8;

pub struct UnitOutcome<'a> {
    pub unit: &'a Unit,
    /// For each target, what was found or why it wasn't searched. The keepers have been dropped.
    pub methods: Vec<(&'a Target, std::result::Result<Found, String>)>,
    /// The methods that the targets can call, themselves included.
    pub reachable: IndexSet<u32>,
    pub suite: Suite,
    pub file: Option<(String, FileState)>,
    /// The messages of polywalk's own faults.
    pub faults: Vec<String>,
}

/// A fault of ours in one method or class must not cost the others their tests.
fn isolated<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no message").to_owned()
    })
}

pub fn test_unit<'a>(job: &Job, unit: &'a Unit) -> Result<UnitOutcome<'a>> {
    let mut outcome = UnitOutcome {
        unit,
        methods: Vec::new(),
        reachable: IndexSet::new(),
        suite: Suite::default(),
        file: None,
        faults: Vec::new(),
    };
    match isolated(|| fill(job, &mut outcome)) {
        Ok(result) => result?,
        Err(fault) => outcome.faults.push(format!("{}: {fault}", unit.class.name.replace('/', "."))),
    }
    Ok(outcome)
}

fn fill(job: &Job, outcome: &mut UnitOutcome) -> Result<()> {
    let (unit, start) = (outcome.unit, Instant::now());
    let is_past = |share: f64| {
        job.is_interrupted() || job.options.time.is_some_and(|time| start.elapsed() >= time.mul_f64(share))
    };
    let goals = Arc::new(Goals::new(&job.world.map, &unit.scope, &unit.members, &unit.covered));
    let mut options = job.options.search.clone();
    options.checks.opaque = opaque::opaque_methods(job, unit);
    let entries: Vec<u32> = unit.targets.iter().flat_map(|target| goals.entries_of(target)).collect();
    outcome.reachable = goals.reachable(&entries, |_| true);

    let mut planned: Vec<_> = unit.targets.iter().map(|target| subjects::subject(job, unit, &goals, target)).collect();
    if let Some(witness) = job.witness {
        planned.iter_mut().flatten().try_for_each(|subject| witness.prepare(subject))?;
    }
    planned.iter().filter(|subject| subject.is_err()).for_each(|_| job.monitor.method_done());
    let subjects: Vec<&Subject> = planned.iter().flatten().collect();
    let found = search_in_rounds(job, unit, &subjects, &options, &|| is_past(SEARCH_SHARE));
    let searched: Vec<(&Subject, &Found)> =
        subjects.iter().zip(&found).filter_map(|(subject, found)| Some((*subject, found.as_ref().ok()?))).collect();

    let file = TestFile::new(&job.out, &test_class_name(&unit.scope, &unit.class.name));
    let existing = file.read()?;
    let stored = match &existing {
        Existing::Ours(tests) if job.options.earlier_tests != EarlierTests::Replace => tests.clone(),
        _ => Vec::new(),
    };
    let update = job.options.earlier_tests == EarlierTests::Update;
    let workshop = Workshop {
        world: &job.world,
        jvm: &*job.jvms,
        scope: &unit.scope,
        goals: &goals,
        checks: &options.checks,
        update,
        is_late: &|| is_past(1.0),
    };
    outcome.suite = workshop.build(stored, &searched)?;
    outcome.suite.tests.iter_mut().for_each(|test| unit.drivers.adapt(test));
    if let Some(witness) = job.witness {
        witness.tested(&job.world, unit, &outcome.suite, job.junit);
    }
    outcome.file = save(job, unit, &file, &existing, &outcome.suite)?.map(|state| (file.name, state));

    let mut found = found.into_iter();
    for (target, subject) in unit.targets.iter().zip(&planned) {
        let result = subject.as_ref().map_err(Clone::clone).and_then(|_| {
            found.next().expect("each subject was searched").map_err(|fault| {
                outcome.faults.push(format!("{}#{}: {fault}", target.class.name.replace('/', "."), target.label()));
                "polywalk failed on it".to_owned()
            })
        });
        outcome.methods.push((target, result.map(|found| Found { keepers: Vec::new(), ..found })));
    }
    Ok(())
}

enum Progress {
    Waiting,
    Searching(Box<Search>),
    Done(std::result::Result<Box<Found>, String>),
}

/// Between rounds the methods pool what they have found, in a fixed order, so the result doesn't depend on the threads.
pub fn search_in_rounds(
    job: &Job,
    unit: &Unit,
    subjects: &[&Subject],
    options: &SearchOptions,
    must_stop: &(dyn Fn() -> bool + Sync),
) -> Vec<std::result::Result<Found, String>> {
    let mut all: Vec<Progress> = subjects.iter().map(|_| Progress::Waiting).collect();
    let mut known = Merits::new();
    for number in 0.. {
        let is_timed = job.options.time.is_some() || options.allowance.is_some();
        let round = Round { number, known: &known, is_timed, must_stop };
        let unfinished: Vec<_> =
            subjects.iter().zip(&mut all).filter(|(_, progress)| !matches!(progress, Progress::Done(_))).collect();
        if unfinished.is_empty() {
            break;
        }
        let gained = job.workers.map(unfinished, |(subject, progress)| {
            let stepped =
                isolated(|| step(job, unit, subject, std::mem::replace(progress, Progress::Waiting), options, &round));
            let (next, merits) = stepped.unwrap_or_else(|fault| (Progress::Done(Err(fault)), Merits::new()));
            if matches!(next, Progress::Done(_)) {
                job.monitor.method_done();
            }
            *progress = next;
            merits
        });
        known.extend(gained.into_iter().flatten().filter(|merit| !merit.is_outcome()));
    }
    all.into_iter()
        .filter_map(
            |progress| if let Progress::Done(found) = progress { Some(found.map(|found| *found)) } else { None },
        )
        .collect()
}

fn step(
    job: &Job,
    unit: &Unit,
    subject: &Subject,
    progress: Progress,
    options: &SearchOptions,
    round: &Round,
) -> (Progress, Merits) {
    let mut search = match progress {
        Progress::Searching(search) => search,
        _ => Box::new(Search::new(&job.world, subject.clone(), options)),
    };
    let goes_on = search.advance(round) && !(round.must_stop)();
    let merits = search.merits().clone();
    if goes_on {
        return (Progress::Searching(search), merits);
    }
    let mut found = search.finish(round.known);
    if let Some((witness, journal)) = job.witness.zip(found.journal.take()) {
        witness.searched(unit, subject, &journal);
    }
    (Progress::Done(Ok(Box::new(found))), merits)
}

fn save(job: &Job, unit: &Unit, file: &TestFile, existing: &Existing, suite: &Suite) -> Result<Option<FileState>> {
    if suite.tests.is_empty() && !matches!(existing, Existing::Ours(_)) {
        return Ok(None);
    }
    let source = write_test_class(&unit.scope, job.junit, &unit.class.name, &suite.tests);
    let path = file.path.display();
    let state = match existing {
        Existing::Foreign => FileState::Foreign,
        Existing::Edited => {
            job.monitor
                .warn(&format!("{path} has been edited, so it is left alone. Delete or rename it to get new tests."));
            FileState::Edited
        }
        Existing::Unrecorded(reason) if job.options.earlier_tests == EarlierTests::Keep && !file.holds(&source) => {
            job.monitor.warn(&format!("{path} is left alone, since {reason}. --update writes it anew."));
            FileState::Unrecorded
        }
        _ => {
            let state = if file.holds(&source) { FileState::Unchanged } else { FileState::Written };
            file.write(&source, &suite.tests)?;
            state
        }
    };
    Ok(Some(state))
}
