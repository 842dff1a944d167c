//! The search alone, for studies: no test is simplified, confirmed or written.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::rounds::ClassSearch;
use super::{Job, Monitor, Options};
use crate::error::{Error, Result};
use crate::host::HelperJvms;
use crate::project::Project;
use crate::search::SearchResult;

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
) -> Result<Vec<SearchResult>> {
    let monitor = Silent(interrupted);
    let job = Job::new(options, &monitor, project, jvms, 1);
    let searched = project
        .target_classes
        .iter()
        .flat_map(|target_class| ClassSearch::new(&job, target_class).search(&|| job.is_interrupted()));
    searched.map(|found| found.map_err(Error::Fault)).collect()
}
