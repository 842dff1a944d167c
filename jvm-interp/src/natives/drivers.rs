//! What drivers need: the two methods of polywalk's class of inputs that differ here, and a breakpoint.

use super::{Behaviour, Call, Signature};
use crate::classfile::MemberRef;
use crate::interpreter::Interpreter;
use crate::observer::SlotOf;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Slot};

pub(super) fn find<S: Shadow>(Signature { class, name, .. }: Signature) -> Option<Behaviour<S>> {
    match (class, name) {
        ("polywalk/Inputs", "reject") => Some(Behaviour::Native(|_, _| Err(Stop::Abandoned))),
        ("polywalk/Inputs", "isInStaticInitialiser") => Some(Behaviour::Native(|vm, _| Ok(vm.is_initialising.into()))),
        _ => None,
    }
}

pub(crate) struct Breakpoint {
    pub method: MemberRef,
    /// How many more calls are let through.
    passes: u32,
    is_inside: bool,
    arguments: Option<Vec<u64>>,
}

pub(super) fn at_breakpoint<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let is_initialising = vm.is_initialising;
    let Some(breakpoint) = vm.breakpoint.as_mut().filter(|breakpoint| !breakpoint.is_inside && !is_initialising) else {
        return vm.interpret(call.method, call.arguments);
    };
    if breakpoint.passes == 0 {
        breakpoint.arguments = Some(call.arguments.iter().map(|argument| argument.bits).collect());
        return Err(Stop::Abandoned);
    }
    (breakpoint.passes, breakpoint.is_inside) = (breakpoint.passes - 1, true);
    let result = vm.interpret(call.method, call.arguments);
    vm.breakpoint.iter_mut().for_each(|breakpoint| breakpoint.is_inside = false);
    result
}

impl<S: Shadow> Interpreter<S> {
    /// Runs `body` until it calls `method`, after `passes` such calls, and gives that call's receiver and arguments.
    ///
    /// The calls that the method makes of itself don't count. An interpreter serves for one method, from its first run.
    pub fn run_until_call(
        &mut self,
        method: &MemberRef,
        passes: u32,
        mut body: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<Option<Vec<Slot<S::Tag>>>, Stop> {
        let ended = self.run(|vm| {
            vm.breakpoint = Some(Breakpoint { method: method.clone(), passes, is_inside: false, arguments: None });
            body(vm)
        });
        match self.breakpoint.take().and_then(|breakpoint| breakpoint.arguments) {
            Some(arguments) => Ok(Some(arguments.into_iter().map(Slot::concrete).collect())),
            None => ended.map(|()| None),
        }
    }
}
