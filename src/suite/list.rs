//! The tests so far, with what they cover and the faults that they show.

use driver_gen::{TestCase, name_test};

use super::confirm::ConfirmedTest;
use super::findings::faults_of;
use super::purpose::Purpose;
use super::select::{CoveredGoals, is_own_goal};
use super::{Searched, Suite, SuiteContext};
use crate::search::{GoalSet, Subject};

pub struct TestList<'a> {
    context: SuiteContext<'a>,
    covered: CoveredGoals,
    suite: Suite,
}

impl<'a> TestList<'a> {
    pub fn new(context: SuiteContext<'a>) -> TestList<'a> {
        TestList { context, covered: CoveredGoals::default(), suite: Suite::default() }
    }

    pub fn covered(&self) -> &CoveredGoals {
        &self.covered
    }

    pub fn tests(&self) -> &[TestCase] {
        &self.suite.tests
    }

    /// Adds a new test, which is named after those of the `wanted` goals that it reaches.
    pub fn add(&mut self, subject: &Subject, confirmed: ConfirmedTest, wanted: &GoalSet) {
        let gained: GoalSet = wanted.intersection(&confirmed.goals).cloned().collect();
        let purpose = Purpose::of(self.context.scope, subject, &confirmed, &gained);
        self.covered.add(&subject.plan.target.member(), &confirmed.goals, |goal| is_own_goal(subject, goal));
        let mut test = self.record(confirmed, String::new(), purpose.sentence);
        test.name = name_test(&test, &purpose.situation, |name| self.tests().iter().any(|known| known.name == name));
        self.suite.tests.push(test);
        self.suite.added += 1;
    }

    /// Keeps a stored test with its old expectations. It covers something only if it has been confirmed again.
    pub fn keep_stored(&mut self, mut test: TestCase, confirmed: Option<ConfirmedTest>) {
        if let Some(confirmed) = confirmed {
            test.statics = self.record_stored(&test, confirmed).statics;
        }
        self.suite.tests.push(test);
    }

    /// Replaces all of a stored test but its name and its purpose.
    pub fn update_stored(&mut self, test: &TestCase, confirmed: ConfirmedTest) {
        let updated = self.record_stored(test, confirmed);
        self.suite.tests.push(updated);
    }

    fn record_stored(&mut self, test: &TestCase, confirmed: ConfirmedTest) -> TestCase {
        let (target, ..) = test.script.call_parts().expect("a stored script is well formed");
        self.covered.add(target, &confirmed.goals, |_| true);
        self.record(confirmed, test.name.clone(), test.purpose.clone())
    }

    /// Records a test's marks and findings, and gives it in the form that is written and stored.
    fn record(&mut self, confirmed: ConfirmedTest, name: String, purpose: String) -> TestCase {
        let faults = faults_of(self.context, &confirmed);
        let suspected_fault = faults.first().map(|fault| fault.summary());
        self.suite.findings.extend(faults);
        let ConfirmedTest { script, expected, statics, assumed_math, marks, .. } = confirmed;
        self.suite.marks.extend(marks);
        let (checks, printed) = (expected.checks, expected.printed);
        TestCase {
            name,
            purpose,
            script,
            checks,
            printed,
            statics,
            assumed_math,
            suspected_fault,
            uses_reflection: false,
        }
    }

    /// Puts each method's new tests together, in the order of the class.
    pub fn into_suite(mut self, searched: &Searched) -> Suite {
        let methods: Vec<_> = searched.iter().map(|(subject, _)| subject.plan.target.member()).collect();
        let position = |test: &TestCase| {
            methods.iter().position(|method| test.script.call_parts().is_some_and(|call| call.0 == method))
        };
        let stored = self.suite.tests.len() - self.suite.added;
        self.suite.tests[stored..].sort_by_cached_key(position);
        self.suite
    }
}
