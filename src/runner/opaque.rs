//! Evaluates opaque calls for the solver, in an interpreter of its own.

use jvm_interp::Slot;

use super::{RunContext, Runner};
use crate::solve::Functions;
use crate::trace::{Checks, TracedSlot};

pub struct OpaqueCalls {
    context: RunContext,
    checks: Checks,
    runner: Option<Box<Runner>>,
    /// The steps taken so far.
    pub work: u64,
}

impl OpaqueCalls {
    const MAX_STEPS: u64 = 100_000;

    pub fn new(context: &RunContext, checks: &Checks) -> OpaqueCalls {
        OpaqueCalls { context: context.clone(), checks: checks.clone(), runner: None, work: 0 }
    }
}

impl Functions for OpaqueCalls {
    fn call(&mut self, function: u32, arguments: &[u64]) -> Option<u64> {
        let runner = self.runner.get_or_insert_with(|| Box::new(Runner::new(&self.context, Checks::default())));
        runner.limit_steps(OpaqueCalls::MAX_STEPS);
        let method = &self.checks.opaque[function as usize].method;
        let arguments: Vec<TracedSlot> = arguments.iter().copied().map(Slot::concrete).collect();
        let result = runner.vm.run(|vm| vm.invoke(method, &arguments));
        self.work += runner.vm.steps() / 2 + 10;
        Some(result.ok()??.bits)
    }
}
