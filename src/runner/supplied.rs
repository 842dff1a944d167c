//! A plan supplies a driver with more inputs than most runs ask for. A test has only those that its run does.

use driver_gen::{INPUTS_CLASS, Script};
use jvm_interp::classfile::MemberRef;

use super::{RunOptions, Runner};

impl Runner {
    /// For a script that ends with the call under test.
    pub fn without_unread_inputs(&mut self, mut script: Script) -> Script {
        if script.steps.iter().all(|step| step.supplied().is_none()) {
            return script;
        }
        self.run_concretely(&script, RunOptions::CONCRETE);
        let counter = MemberRef::new(INPUTS_CLASS, "taken", "I");
        for index in (0..script.call).rev() {
            let (Some(_), Some(&Ok(Some(queue)))) = (script.steps[index].supplied(), self.results.get(index)) else {
                continue;
            };
            match self.vm.get_field(queue, &counter).map(|taken| taken.bits as usize) {
                // Only the call and other such steps follow, and none of them uses this one's value.
                Ok(0) => {
                    script.steps.remove(index);
                    script.call -= 1;
                }
                Ok(taken) => script.steps[index].supply_only(taken),
                Err(_) => {}
            }
        }
        script
    }
}
