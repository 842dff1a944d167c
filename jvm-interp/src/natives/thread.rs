//! The one thread.

use super::Behaviour::{Constant, Native, Unsupported};
use super::{Behaviour, Signature};
use crate::shadow::{Shadow, Source};

const THREAD: &str = "java/lang/Thread";

pub(super) fn find<S: Shadow>(Signature { class, name, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (THREAD, "currentThread" | "currentCarrierThread") => Native(|vm, _| vm.sole_instance(THREAD)),
        (THREAD, "getName") => Native(|vm, _| {
            vm.environment.touch(Source::Machine);
            vm.literal(&format!("main{}", "x".repeat(vm.environment.variant as usize % 16)))
        }),
        (THREAD, "getId" | "threadId") => Native(|vm, _| {
            vm.environment.touch(Source::Machine);
            Ok(1 + u64::from(vm.environment.variant))
        }),
        ("java/util/concurrent/ForkJoinPool", "getCommonPoolParallelism") => Constant(1),
        (THREAD, "getPriority") => Constant(5),
        (THREAD, "holdsLock" | "isAlive") => Behaviour::TRUE,
        (THREAD, "yield" | "isDaemon" | "isInterrupted" | "interrupted")
        | ("java/lang/Object", "notify" | "notifyAll") => Behaviour::NOTHING,
        ("java/lang/ThreadLocal", "<clinit>") => Native(|vm, call| {
            vm.main_thread = vm.sole_instance(THREAD)?;
            vm.interpret(call.method, &[]).map(|_| 0)
        }),
        // A test that slept would be slow, and one that interrupted its thread would upset those after it.
        (THREAD, "<init>" | "sleep" | "join" | "interrupt" | "ofVirtual" | "ofPlatform" | "startVirtualThread")
        | ("java/lang/Object", "wait")
        | ("java/util/concurrent/ForkJoinPool" | "java/lang/ref/Cleaner", "<clinit>") => Unsupported("threads"),
        _ => return None,
    })
}
