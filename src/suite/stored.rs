//! Carries the tests of an earlier run over, and notices where the code's results have changed.

use driver_gen::{Expr, Script, TestCase, Value};
use jvm_interp::names::dotted;
use jvm_interp::{MathClass, MathFn};

use super::confirm::real_values;
use super::findings::describe_value;
use super::{Builder, Mismatch};
use crate::error::Result;
use crate::runner::{Outcome, RunOptions};
use crate::search::describe_stop;

impl Builder<'_> {
    pub(super) fn keep_stored(&mut self, mut test: TestCase) -> Result<()> {
        if let Some(gone) = self.missing_member(&test.script) {
            // With it the file would not compile, so it can't wait for `--update`.
            self.note_regression(&test, "removed", gone, "no such member".to_owned());
            return Ok(());
        }
        let change = self.first_change(&test)?;
        if let Some((before, now)) = change.clone() {
            self.note_regression(&test, if self.shop.update { "updated" } else { "kept" }, before, now);
        }
        let rewrites = change.is_some() && self.shop.update;
        let call_only = || Script { steps: test.script.steps[..=test.script.call].to_vec(), call: test.script.call };
        let confirmed = if rewrites { self.observe_and_confirm(call_only())? } else { self.confirm(&test.script)? };
        if let Some(confirmed) = confirmed {
            let (target, ..) = test.script.call_parts().expect("a stored script is well formed");
            self.claims.add(target, &confirmed.goals, |_| true);
            let fresh = self.test_case(confirmed, test.name.clone(), test.purpose.clone());
            test = if rewrites { fresh } else { TestCase { statics: fresh.statics, ..test } };
        } else if rewrites {
            return Ok(());
        }
        self.suite.tests.push(test);
        Ok(())
    }

    fn missing_member(&self, script: &Script) -> Option<String> {
        let mut missing = None;
        for step in &script.steps {
            step.expr.visit(&mut |part| {
                let member = match part {
                    Expr::Call { method, .. } => method,
                    Expr::Field { field, .. } => field,
                    Expr::Lambda(lambda) => &lambda.method,
                    _ => return,
                };
                if !self.shop.scope.has_member(member) {
                    missing.get_or_insert(format!("{}#{}", dotted(&member.class), member.name));
                }
            });
        }
        missing
    }

    /// The first expectation that no longer holds, and what is there instead.
    fn first_change(&mut self, test: &TestCase) -> Result<Option<(String, String)>> {
        let expected = || describe_value(test.checks.first().map_or(&Value::Unknown, |check| &check.expected));
        if !self.meets_assumptions(test) {
            return Ok(None);
        }
        // The interpreter goes first, so that code which now loops or writes files never gets to the real JVM.
        let run = self.runner.run_concretely(&test.script, RunOptions::OBSERVED);
        if let Outcome::Stopped(stop, _) = run.outcome {
            return Ok(Some((expected(), format!("it {}", describe_stop(&stop).1))));
        }
        let changes_statics = !run.observations.changed_statics.is_empty();
        let Some(replay) = self.shop.jvm.replay(&test.script, changes_statics)? else {
            return Ok(Some((expected(), "the JVM ends".to_owned())));
        };
        let printed = test
            .printed
            .clone()
            .filter(|printed| *printed != replay.printed)
            .map(|before| (format!("{before:?}"), format!("{:?}", replay.printed)));
        let values = real_values(&test.script, replay);
        let changed = test.checks.iter().zip(&values).find(|(check, value)| !check.accepts(value));
        Ok(changed.map(|(check, value)| (describe_value(&check.expected), describe_value(value))).or(printed))
    }

    fn meets_assumptions(&self, test: &TestCase) -> bool {
        test.assumed_math.iter().all(|call| {
            let argument = |position: usize| call.arguments.get(position).copied().map_or(0.0, f64::from_bits);
            let function = MathFn::ALL.iter().find(|function| function.name() == call.function);
            function.is_some_and(|&function| {
                self.shop.context.oracle.evaluate(MathClass::Math, function, argument(0), argument(1)).to_bits()
                    == call.result
            })
        })
    }

    fn note_regression(&mut self, test: &TestCase, action: &str, before: String, now: String) {
        let mismatch = Mismatch::new(self.shop.scope, &test.script, action, before, now);
        self.suite.regressions.push(Mismatch { test: test.name.clone(), ..mismatch });
    }
}
