//! One top-level class: its methods are searched, and its test class is written.

use std::collections::BTreeMap;
use std::time::Instant;

use driver_gen::{Target, TestCase, test_class_name, write_test_class};
use indexmap::IndexSet;
use jvm_interp::names::dotted;

use super::claims::{Claim, claims};
use super::rounds::ClassSearch;
use super::store::{Existing, TestFile};
use super::workers::isolated;
use super::{EarlierTests, Job};
use crate::error::Result;
use crate::expr::Arena;
use crate::project::TargetClass;
use crate::report::FileState;
use crate::search::{SearchResult, Subject};
use crate::suite::{Suite, SuiteContext, build_suite};

/// The share of `--time` that goes to the search. The rest is for simplifying and confirming its tests.
const SEARCH_SHARE: f64 = 0.8;

pub struct ClassOutcome<'a> {
    pub target_class: &'a TargetClass,
    /// For each target, what was found or why it wasn't searched. The kept runs have been dropped.
    pub methods: Vec<(&'a Target, std::result::Result<SearchResult, String>)>,
    /// The methods that the targets can call, themselves included.
    pub reachable: IndexSet<u32>,
    /// By branch, what to say of it if no test covers it.
    pub claims: BTreeMap<u32, Claim>,
    pub suite: Suite,
    pub file: Option<(String, FileState)>,
    /// The messages of polywalk's own faults.
    pub faults: Vec<String>,
}

pub fn test_class<'a>(job: &Job, target_class: &'a TargetClass) -> Result<ClassOutcome<'a>> {
    let mut outcome = ClassOutcome {
        target_class,
        methods: Vec::new(),
        reachable: IndexSet::new(),
        claims: BTreeMap::new(),
        suite: Suite::default(),
        file: None,
        faults: Vec::new(),
    };
    match isolated(|| fill(job, &mut outcome)) {
        Ok(result) => result?,
        Err(fault) => outcome.faults.push(format!("{}: {fault}", dotted(&target_class.top_level.name))),
    }
    Ok(outcome)
}

fn fill(job: &Job, outcome: &mut ClassOutcome) -> Result<()> {
    let (target_class, start) = (outcome.target_class, Instant::now());
    let is_past = |share: f64| {
        job.is_interrupted() || job.options.time.is_some_and(|time| start.elapsed() >= time.mul_f64(share))
    };
    let mut class_search = ClassSearch::new(job, target_class);
    let entries: Vec<u32> =
        target_class.targets.iter().flat_map(|target| class_search.code.entries_of(target)).collect();
    outcome.reachable = class_search.code.reachable(&entries, |_| true);
    if let Some(listener) = job.listener {
        class_search.planned.iter_mut().flatten().try_for_each(|subject| listener.prepare(subject))?;
    }
    class_search.planned.iter().filter(|subject| subject.is_err()).for_each(|_| job.monitor.method_done());
    let found = class_search.search(&|| is_past(SEARCH_SHARE));
    let searched: Vec<(&Subject, &SearchResult)> = class_search
        .subjects()
        .zip(&found)
        .filter_map(|(subject, found)| Some((subject, found.as_ref().ok()?)))
        .collect();
    outcome.claims = claims(&class_search.code, &job.context.prover, &searched);

    let file = TestFile::new(&job.out, &test_class_name(&target_class.scope, &target_class.top_level.name));
    let existing = file.read()?;
    let context = SuiteContext {
        run: &job.context,
        jvm: &*job.jvms,
        scope: &target_class.scope,
        code: &class_search.code,
        checks: &class_search.options.checks,
        update: job.options.earlier_tests == EarlierTests::Update,
        is_out_of_time: &|| is_past(1.0),
    };
    outcome.suite = build_suite(context, carried_over(job, &existing), &searched)?;
    outcome.suite.tests.iter_mut().for_each(|test| target_class.drivers.adapt(&target_class.scope, test));
    if let Some(listener) = job.listener {
        listener.tested(&job.context, target_class, &outcome.suite, job.junit);
    }
    outcome.file = save(job, target_class, &file, &existing, &outcome.suite)?.map(|state| (file.name, state));
    note_methods(outcome, &class_search, found);
    Ok(())
}

fn carried_over(job: &Job, existing: &Existing) -> Vec<TestCase> {
    match existing {
        Existing::Ours(tests) if job.options.earlier_tests != EarlierTests::Replace => tests.clone(),
        _ => Vec::new(),
    }
}

fn note_methods(
    outcome: &mut ClassOutcome,
    class_search: &ClassSearch,
    found: Vec<std::result::Result<SearchResult, String>>,
) {
    let mut found = found.into_iter();
    for (target, subject) in outcome.target_class.targets.iter().zip(&class_search.planned) {
        let result = subject.as_ref().map_err(Clone::clone).and_then(|_| {
            found.next().expect("each subject was searched").map_err(|fault| {
                outcome.faults.push(format!("{}#{}: {fault}", dotted(&target.class.name), target.label()));
                "polywalk failed on it".to_owned()
            })
        });
        outcome.methods.push((
            target,
            result.map(|found| SearchResult { kept_runs: Vec::new(), arena: Arena::default(), ..found }),
        ));
    }
}

fn save(
    job: &Job,
    target_class: &TargetClass,
    file: &TestFile,
    existing: &Existing,
    suite: &Suite,
) -> Result<Option<FileState>> {
    if suite.tests.is_empty() && !matches!(existing, Existing::Ours(_)) {
        return Ok(None);
    }
    let source = write_test_class(&target_class.scope, job.junit, &target_class.top_level.name, &suite.tests);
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
