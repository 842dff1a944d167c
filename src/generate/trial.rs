//! The search alone, for studies: no test is simplified, confirmed or written.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::rounds::Campaign;
use super::{Job, Monitor, Options};
use crate::error::{Error, Result};
use crate::host::HelperJvms;
use crate::project::Project;
use crate::search::Found;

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
    let searched = project.units.iter().flat_map(|unit| Campaign::new(&job, unit).search(&|| job.is_interrupted()));
    searched.map(|found| found.map_err(Error::Fault)).collect()
}
