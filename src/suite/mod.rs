//! Turns what the searches found into one class's tests: few, readable, and confirmed on a real JVM.
//!
//! [`select`] picks runs that together reach every goal. For each, the [`TestFactory`] minimises its inputs, adds
//! observers and confirms the expected values. The [`TestList`] names the result and keeps it.

mod confirm;
mod expectations;
mod factory;
mod findings;
mod list;
mod margin;
mod minimise;
mod observers;
mod purpose;
mod replay;
mod select;
mod statics;
mod stored;
mod variants;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

use driver_gen::{Scope, TestCase};

use crate::error::Result;
use crate::runner::RunContext;
use crate::search::{CodeUnderTest, SearchResult, Subject};
use crate::trace::Checks;
pub use expectations::describe_value;
use factory::TestFactory;
pub use findings::{Finding, FindingKind};
use list::TestList;
pub use replay::{Difference, DifferenceCause, JvmReplay, RealJvm};
pub use stored::{Regression, RegressionAction};

pub type Searched<'a> = [(&'a Subject, &'a SearchResult)];

#[derive(Default)]
pub struct Suite {
    /// Stored tests first.
    pub tests: Vec<TestCase>,
    /// How many of them are new.
    pub added: usize,
    /// The marks that they fire.
    pub marks: BTreeSet<u32>,
    /// Suspected faults.
    pub findings: Vec<Finding>,
    /// Inputs on which a method could not be run to its end.
    pub stops: Vec<Finding>,
    pub regressions: Vec<Regression>,
    pub differences: Vec<Difference>,
}

/// What it takes to write one class's tests. None of it changes on the way.
#[derive(Clone, Copy)]
pub struct SuiteContext<'a> {
    pub run: &'a RunContext,
    pub jvm: &'a dyn RealJvm,
    pub scope: &'a Scope,
    pub code: &'a Arc<CodeUnderTest>,
    pub checks: &'a Checks,
    /// Whether a stored test is rewritten when its result has changed.
    pub update: bool,
    /// Once it says so, inputs are no longer minimised.
    pub is_out_of_time: &'a dyn Fn() -> bool,
}

/// Keeps the `stored` tests, and adds a test for each goal that the searches reached and those tests don't.
pub fn build_suite(context: SuiteContext, stored: Vec<TestCase>, searched: &Searched) -> Result<Suite> {
    let (mut factory, mut list) = (TestFactory::new(context), TestList::new(context));
    factory.initialise_classes_of(searched);
    let regressions = stored::carry_over(context, stored, &mut factory, &mut list)?;
    select::add_tests(searched, &mut factory, &mut list)?;
    let mut suite = list.into_suite(searched);
    for stop in searched.iter().flat_map(|(subject, found)| findings::stops(context, &mut factory, subject, found)) {
        let list = if stop.kind.is_fault() { &mut suite.findings } else { &mut suite.stops };
        list.push(stop);
    }
    suite.marks.extend(factory.initialiser_marks(&suite.tests));
    Ok(Suite { regressions, differences: factory.into_differences(), ..suite })
}
