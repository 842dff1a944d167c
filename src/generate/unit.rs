//! One top-level class: its methods are searched, and its test class is written.

use std::time::Instant;

use driver_gen::{Target, TestCase, test_class_name, write_test_class};
use indexmap::IndexSet;
use jvm_interp::names::dotted;

use super::rounds::Campaign;
use super::store::{Existing, TestFile};
use super::workers::isolated;
use super::{EarlierTests, Job};
use crate::error::Result;
use crate::project::Unit;
use crate::report::FileState;
use crate::search::{Found, Subject};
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
        Err(fault) => outcome.faults.push(format!("{}: {fault}", dotted(&unit.class.name))),
    }
    Ok(outcome)
}

fn fill(job: &Job, outcome: &mut UnitOutcome) -> Result<()> {
    let (unit, start) = (outcome.unit, Instant::now());
    let is_past = |share: f64| {
        job.is_interrupted() || job.options.time.is_some_and(|time| start.elapsed() >= time.mul_f64(share))
    };
    let mut campaign = Campaign::new(job, unit);
    let entries: Vec<u32> = unit.targets.iter().flat_map(|target| campaign.goals.entries_of(target)).collect();
    outcome.reachable = campaign.goals.reachable(&entries, |_| true);
    if let Some(witness) = job.witness {
        campaign.planned.iter_mut().flatten().try_for_each(|subject| witness.prepare(subject))?;
    }
    campaign.planned.iter().filter(|subject| subject.is_err()).for_each(|_| job.monitor.method_done());
    let found = campaign.search(&|| is_past(SEARCH_SHARE));
    let searched: Vec<(&Subject, &Found)> =
        campaign.subjects().zip(&found).filter_map(|(subject, found)| Some((subject, found.as_ref().ok()?))).collect();

    let file = TestFile::new(&job.out, &test_class_name(&unit.scope, &unit.class.name));
    let existing = file.read()?;
    let workshop = Workshop {
        world: &job.world,
        jvm: &*job.jvms,
        scope: &unit.scope,
        goals: &campaign.goals,
        checks: &campaign.options.checks,
        update: job.options.earlier_tests == EarlierTests::Update,
        is_late: &|| is_past(1.0),
    };
    outcome.suite = workshop.build(carried_over(job, &existing), &searched)?;
    outcome.suite.tests.iter_mut().for_each(|test| unit.drivers.adapt(test));
    if let Some(witness) = job.witness {
        witness.tested(&job.world, unit, &outcome.suite, job.junit);
    }
    outcome.file = save(job, unit, &file, &existing, &outcome.suite)?.map(|state| (file.name, state));
    note_methods(outcome, &campaign, found);
    Ok(())
}

fn carried_over(job: &Job, existing: &Existing) -> Vec<TestCase> {
    match existing {
        Existing::Ours(tests) if job.options.earlier_tests != EarlierTests::Replace => tests.clone(),
        _ => Vec::new(),
    }
}

fn note_methods(outcome: &mut UnitOutcome, campaign: &Campaign, found: Vec<std::result::Result<Found, String>>) {
    let mut found = found.into_iter();
    for (target, subject) in outcome.unit.targets.iter().zip(&campaign.planned) {
        let result = subject.as_ref().map_err(Clone::clone).and_then(|_| {
            found.next().expect("each subject was searched").map_err(|fault| {
                outcome.faults.push(format!("{}#{}: {fault}", dotted(&target.class.name), target.label()));
                "polywalk failed on it".to_owned()
            })
        });
        outcome.methods.push((target, result.map(|found| Found { keepers: Vec::new(), ..found })));
    }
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
