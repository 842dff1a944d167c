//! Turns what the searches found into one class's tests: few, readable, and confirmed on a real JVM.

mod confirm;
mod findings;
mod observe;
mod polish;
mod purpose;
mod repeat;
mod select;
mod statics;
mod steady;
mod stored;
mod vary;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

use driver_gen::{Scope, Script, TestCase, Value};

use crate::error::Result;
use crate::expr::Arena;
use crate::runner::{RunContext, RunOptions, Runner};
use crate::search::{CodeUnderTest, SearchResult, Subject};
use crate::trace::Checks;
pub use findings::{Incident, Mismatch, describe_value};

/// What a real JVM made of a script.
pub struct JvmReplay {
    /// One for each step that ran, though only what a step before the call threw is read.
    pub values: Vec<Value>,
    /// By the call under test.
    pub printed: String,
}

pub trait RealJvm: Sync {
    /// `None` if the JVM ended or ran out of time. Each script starts from freshly initialised classes.
    fn replay(&self, script: &Script, changes_statics: bool) -> Result<Option<JvmReplay>>;
}

#[derive(Default)]
pub struct Suite {
    /// Stored tests first.
    pub tests: Vec<TestCase>,
    /// How many of them are new.
    pub added: usize,
    /// The marks that they fire.
    pub marks: BTreeSet<u32>,
    pub findings: Vec<Incident>,
    /// Inputs on which a method could not be run to its end.
    pub stops: Vec<Incident>,
    /// Stored tests whose expected values have changed, or that no longer compile.
    pub regressions: Vec<Mismatch>,
    /// Where the interpreter and the real JVM disagreed.
    pub differences: Vec<Mismatch>,
}

/// What it takes to write one class's tests.
pub struct Workshop<'a> {
    pub context: &'a RunContext,
    pub jvm: &'a dyn RealJvm,
    pub scope: &'a Scope,
    pub code: &'a Arc<CodeUnderTest>,
    pub checks: &'a Checks,
    /// Whether a changed expectation is rewritten.
    pub update: bool,
    /// Once it says so, inputs are written as they were found.
    pub is_late: &'a dyn Fn() -> bool,
}

struct Builder<'a> {
    shop: &'a Workshop<'a>,
    runner: Runner,
    arena: Arena,
    /// Interpreters in other surroundings, made when first needed.
    variants: [Option<Runner>; vary::VARIANTS],
    claims: select::Claims,
    /// For each test, the marks that it fires on every run.
    marks: Vec<Vec<u32>>,
    suite: Suite,
}

impl Workshop<'_> {
    /// Keeps the `stored` tests, and adds a test for each goal that the searches found and those lack.
    pub fn build(&self, stored: Vec<TestCase>, searched: &[(&Subject, &SearchResult)]) -> Result<Suite> {
        let mut builder = Builder {
            shop: self,
            runner: Runner::new(self.context, self.checks.clone()),
            arena: Arena::default(),
            variants: Default::default(),
            claims: select::Claims::default(),
            marks: Vec::new(),
            suite: Suite::default(),
        };
        for test in stored {
            builder.keep_stored(test)?;
        }
        let kept = builder.suite.tests.len();
        builder.select(searched)?;
        builder.suite.added = builder.suite.tests.len() - kept;
        for (subject, found) in searched {
            builder.report_stops(subject, found);
        }
        Ok(builder.finish(searched))
    }
}

impl Builder<'_> {
    fn finish(mut self, searched: &[(&Subject, &SearchResult)]) -> Suite {
        self.suite.marks.extend(self.marks.into_iter().flatten());
        // Only the initialisers that the tests themselves set off count, and the workshop has run others too.
        if !self.runner.initialiser_marks().is_empty() {
            let mut fresh = Runner::new(self.shop.context, Checks::default());
            for test in &self.suite.tests {
                fresh.run_concretely(&test.script, RunOptions::CONCRETE);
            }
            self.suite.marks.extend(fresh.initialiser_marks());
        }
        // Each method's tests stand together, in the order of the class.
        let methods: Vec<_> = searched.iter().map(|(subject, _)| subject.plan.target.member()).collect();
        let kept = self.suite.tests.len() - self.suite.added;
        let position = |test: &TestCase| {
            methods.iter().position(|method| test.script.call_parts().is_some_and(|call| call.0 == method))
        };
        self.suite.tests[kept..].sort_by_cached_key(position);
        self.suite
    }
}
