//! A way to see more of a run than its report has.

use driver_gen::Framework;

use crate::error::Result;
use crate::host::Module;
use crate::project::TargetClass;
use crate::report::Report;
use crate::runner::RunContext;
use crate::search::{Journal, Subject};
use crate::suite::Suite;

/// Its methods are called from any thread, in no fixed order among classes.
pub trait SearchListener: Sync {
    /// Gives a subject its inquiry, before its search begins.
    fn prepare(&self, subject: &mut Subject) -> Result<()>;
    fn searched(&self, target_class: &TargetClass, subject: &Subject, journal: &Journal);
    fn tested(&self, context: &RunContext, target_class: &TargetClass, suite: &Suite, framework: Framework);
    /// All of a module's classes have been tested, or all of a run's outside a project.
    fn finished(&self, _module: Option<&Module>, _report: &Report) {}
}
