//! A traced run against a concrete one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Interpreter, Prim, Shadow, Slot};

use super::Pair;
use crate::trace::{Checks, Tracer};

const INPUTS: [u64; 2] = [11, 23];
const RUNS: u32 = 100;

/// Times a static method from two longs to a long. Each traced run starts with an empty arena, so all its
/// expressions are new. The concrete run has no shadow at all.
pub fn shadowed(class_path: &Arc<ClassPath>, class: &str, method: &str) -> Pair {
    let kernel = MemberRef::new(class, method, "(JJ)J");
    let trace = Tracer::new(Checks { boundaries: true, ..Checks::default() });
    let mut traced = Interpreter::new(class_path.clone(), None, trace);
    let (ours, result) = time(&mut traced, &kernel, |trace| {
        trace.arena.clear();
        trace.restart();
        [0, 1].map(|index| Some(trace.arena.variable(index, Prim::Long)))
    });
    assert!(result.tag.is_some() && traced.shadow().record.first_loss.is_none(), "{method} was not traced to its end");
    let (theirs, expected) = time(&mut Interpreter::new(class_path.clone(), None, ()), &kernel, |()| [(); 2]);
    assert_eq!(result.bits, expected.bits);
    Pair { ours, theirs }
}

/// The mean time of a run, after the first, which links the code.
fn time<S: Shadow>(
    vm: &mut Interpreter<S>,
    kernel: &MemberRef,
    begin: impl Fn(&mut S) -> [S::Tag; 2],
) -> (Duration, Slot<S::Tag>) {
    let mut run = || {
        let result = vm.run(|vm| {
            let tags = begin(vm.shadow_mut());
            vm.invoke(kernel, &[0, 1].map(|index| Slot { bits: INPUTS[index], tag: tags[index] }))
        });
        result.ok().flatten().expect("a kernel returns a number")
    };
    let result = run();
    let start = Instant::now();
    (0..RUNS).for_each(|_| _ = run());
    (start.elapsed() / RUNS, result)
}
