//! Reaches the branches that only a second call takes, such as the hit in a static cache.

use driver_gen::{Script, Statics, TestCase};

use super::Builder;
use crate::error::Result;
use crate::runner::RunOptions;
use crate::search::{Goal, GoalSet, Subject, goals_reached};

/// The test up to its call, which is made twice.
fn with_call_repeated(test: &TestCase) -> Script {
    let Script { steps, call } = &test.script;
    Script { steps: [&steps[..=*call], &steps[*call..=*call]].concat(), call: call + 1 }
}

impl Builder<'_> {
    /// Repeats the call of each of the subject's tests that changes static fields, and keeps what covers more.
    pub(super) fn add_repeats(&mut self, subject: &Subject) -> Result<()> {
        let target = subject.plan.target.member();
        let is_stateful = |test: &&TestCase| {
            // A driver's first call uses up the inputs that it is supplied with.
            let is_supplied = test.script.steps.iter().any(|step| step.supplied().is_some());
            let is_of_target = test.script.call_parts().is_some_and(|call| *call.0 == target);
            is_of_target && !is_supplied && test.statics != Statics::Untouched
        };
        let scripts: Vec<Script> = self.suite.tests.iter().filter(is_stateful).map(with_call_repeated).collect();
        for script in scripts {
            let run = self.runner.run_concretely(&script, RunOptions::CONCRETE);
            let shown = goals_reached(self.shop.code, &script, &run).unwrap_or_default();
            let is_new = |goal: &Goal| matches!(goal, Goal::Branch(_)) && !self.claims.has(goal);
            let wanted: GoalSet = shown.into_iter().filter(is_new).collect();
            if !wanted.is_empty()
                && let Some(confirmed) = self.observe_and_confirm(script)?
                && !wanted.is_disjoint(&confirmed.goals)
            {
                self.keep(subject, confirmed, &wanted);
            }
        }
        Ok(())
    }
}
