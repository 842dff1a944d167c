//! The whole job: from a request to test files and a report.

mod claims;
mod drivers;
mod guards;
mod listener;
mod opaque;
mod rounds;
mod store;
mod subjects;
mod summary;
mod target_class;
mod trial;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use driver_gen::{Catalog, InputLimits, Junit};
use jvm_interp::classfile::Origin;

use crate::error::{Result, bad_input};
use crate::host::{HelperJvms, Jdk, release_freed_memory};
use crate::project::{MethodRule, Pattern, Prepared, Project, Request, TargetClass};
use crate::proof::Prover;
use crate::report::{Report, Shard};
use crate::runner::RunContext;
use crate::search::{SearchOptions, StopKind, stable_hash};
use crate::suite::FindingKind;
pub use listener::SearchListener;
pub use store::Header;
pub use trial::search_only;
pub use workers::{Workers, default_jobs, on_large_stack};

pub const DEFAULT_OUT: &str = "polywalk-tests";

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub request: Request,
    pub java_home: Option<PathBuf>,
    /// By default where the project keeps its tests, or else [`DEFAULT_OUT`].
    pub out: Option<PathBuf>,
    pub junit: Option<Junit>,
    pub header: Option<Header>,
    pub search: SearchOptions,
    pub input_limits: InputLimits,
    /// For each class.
    pub time: Option<Duration>,
    /// By default one for each processor.
    pub jobs: Option<usize>,
    /// Later rules override the ranges of earlier ones.
    pub rules: Vec<MethodRule>,
    pub opaque: Vec<Pattern>,
    pub earlier_tests: EarlierTests,
    /// Whether tests are also chosen for the mutants that they kill.
    pub seeks_mutants: bool,
    /// The part of the target classes that gets tests. The others still decide what is watched and covered.
    pub shard: Option<Shard>,
}

/// What becomes of the tests that an earlier run wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EarlierTests {
    #[default]
    Keep,
    /// They are kept, with the values that the code gives now.
    Update,
    Replace,
}

/// Hears how the work goes, and can end it early.
pub trait Monitor: Sync {
    fn status(&self, text: &str);
    fn warn(&self, text: &str);
    /// There are this many methods to search.
    fn start(&self, methods: usize);
    fn method_done(&self);
    /// Once set, what has been found is written, and no further class is begun.
    fn interrupted(&self) -> &AtomicBool;
}

/// What the workers share.
struct Job<'a> {
    options: &'a Options,
    monitor: &'a dyn Monitor,
    listener: Option<&'a dyn SearchListener>,
    context: RunContext,
    jvms: Arc<HelperJvms>,
    catalog: Arc<Catalog>,
    workers: Workers,
    out: PathBuf,
    junit: Junit,
}

impl<'a> Job<'a> {
    fn new(
        options: &'a Options,
        monitor: &'a dyn Monitor,
        project: &Project,
        jvms: Arc<HelperJvms>,
        jobs: usize,
    ) -> Job<'a> {
        let entry_of =
            |origin| if let Origin::Folder(entry) | Origin::Jar(entry) = origin { Some(entry) } else { None };
        let own_entries: indexmap::IndexSet<usize> =
            project.watched_classes().filter_map(|class| entry_of(class.origin)).collect();
        Job {
            options,
            monitor,
            listener: None,
            context: RunContext {
                class_path: project.class_path.clone(),
                map: Arc::new(project.coverage_map()),
                oracle: jvms.clone(),
                prover: Arc::new(Prover::new(project.class_path.clone())),
            },
            jvms,
            catalog: Arc::new(Catalog::new(
                project.class_path.clone(),
                own_entries.into_iter().collect(),
                project.suggestions.clone(),
                options.input_limits,
            )),
            workers: Workers::new(jobs),
            out: options.out.clone().or(project.test_folder.clone()).unwrap_or_else(|| DEFAULT_OUT.into()),
            junit: options.junit.or(project.junit).unwrap_or(Junit::Five),
        }
    }

    fn is_interrupted(&self) -> bool {
        self.monitor.interrupted().load(Ordering::Relaxed)
    }
}

pub fn generate(options: &Options, monitor: &dyn Monitor) -> Result<Report> {
    generate_with(options, monitor, None)
}

pub fn generate_with(
    options: &Options,
    monitor: &dyn Monitor,
    listener: Option<&dyn SearchListener>,
) -> Result<Report> {
    let jdk = Jdk::find(options.java_home.as_deref())?;
    let prepared = Prepared::new(&jdk, &options.request, &|text| monitor.status(text))?;
    let jobs = options.jobs.unwrap_or_else(default_jobs);
    let jvms = Arc::new(HelperJvms::new(&jdk, prepared.class_path(), jobs));
    std::thread::scope(|scope| {
        // The JVM starts while the search does. If it can't, the first replay says why.
        scope.spawn(|| jvms.warm_up());
        let project = prepared.open(&jdk, &options.request)?;
        project.warnings.iter().for_each(|warning| monitor.warn(warning));
        let (helper, classes) = (&jvms, project.first_classes());
        scope.spawn(move || helper.preload(&classes));
        run(&Job { listener, ..Job::new(options, monitor, &project, jvms.clone(), jobs) }, &jdk, &project)
    })
}

fn run(job: &Job, jdk: &Jdk, project: &Project) -> Result<Report> {
    let shard = job.options.shard;
    subjects::check_rules(job, &project.target_classes)?;
    opaque::check_patterns(job, &project.target_classes)?;
    store::check_folder(&job.out)?;
    let is_own =
        |target_class: &&TargetClass| shard.is_none_or(|shard| shard.has(stable_hash(0, &target_class.top_level.name)));
    let target_classes: Vec<&TargetClass> = project.target_classes.iter().filter(is_own).collect();
    job.monitor.start(target_classes.iter().map(|target_class| target_class.targets.len()).sum());
    let outcomes = job.workers.map(target_classes, |target_class| {
        let outcome = (!job.is_interrupted()).then(|| target_class::test_class(job, target_class));
        release_freed_memory();
        outcome
    });
    let outcomes = outcomes.into_iter().flatten().collect::<Result<Vec<_>>>()?;
    drivers::write_stand_ins(job, project)?;
    let report = summary::report(job, jdk, &project.target_classes, &outcomes);
    // A shard can't tell whether the others have tests.
    let is_in_vain = report.tests == 0 && shard.is_none();
    match report.stops.iter().find(|stop| is_in_vain && stop.kind == FindingKind::Stopped(StopKind::MissingClass)) {
        Some(stop) => Err(bad_input!("{} {}. Name its folder or jar with --classpath.", stop.class, stop.message)),
        None => Ok(report),
    }
}
