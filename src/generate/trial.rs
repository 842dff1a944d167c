//! The search alone, for studies: no test is simplified, confirmed or written.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::unit::search_in_rounds;
use super::{Job, Monitor, Options, opaque, subjects};
use crate::error::{Error, Result};
use crate::host::HelperJvms;
use crate::project::Project;
use crate::search::{Found, Goals, Subject};

struct Silent<'a>(&'a AtomicBool);

impl Monitor for Silent<'_> {
    fn status(&self, _text: &str) {}

    fn warn(&self, _text: &str) {}

    fn start(&self, _methods: usize) {}

    fn method_done(&self) {}

    fn interrupted(&self) -> &AtomicBool {
        self.0
    }
}

/// What the search of each target found, on this one thread. Marks are those of [`Project::coverage_map`].
pub fn search_only(
    project: &Project,
    options: &Options,
    jvms: Arc<HelperJvms>,
    interrupted: &AtomicBool,
) -> Result<Vec<Found>> {
    let monitor = Silent(interrupted);
    let job = Job::new(options, &monitor, project, jvms, 1);
    let mut all = Vec::new();
    for unit in &project.units {
        let goals = Arc::new(Goals::new(&job.world.map, &unit.scope, &unit.members, &unit.covered));
        let mut search = options.search.clone();
        search.checks.opaque = opaque::opaque_methods(&job, unit);
        let planned: Vec<Subject> =
            unit.targets.iter().filter_map(|target| subjects::subject(&job, unit, &goals, target).ok()).collect();
        for found in
            search_in_rounds(&job, unit, &planned.iter().collect::<Vec<_>>(), &search, &|| job.is_interrupted())
        {
            all.push(found.map_err(Error::Fault)?);
        }
    }
    Ok(all)
}
