//! A way to see more of a run than its report has.

use driver_gen::Junit;

use crate::error::Result;
use crate::project::Unit;
use crate::runner::World;
use crate::search::{Journal, Subject};
use crate::suite::Suite;

/// Its methods are called from any thread, in no fixed order among classes.
pub trait Witness: Sync {
    /// Gives a subject its inquiry, before its search begins.
    fn prepare(&self, subject: &mut Subject) -> Result<()>;
    fn searched(&self, unit: &Unit, subject: &Subject, journal: &Journal);
    fn tested(&self, world: &World, unit: &Unit, suite: &Suite, junit: Junit);
}
