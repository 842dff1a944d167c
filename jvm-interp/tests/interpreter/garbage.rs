//! The limit on memory counts only what a run still uses.

use jvm_interp::classfile::MemberRef;
use jvm_interp::{Limit, Limits, Prim, Slot, Stop, Type};

use crate::programs::agrees_within;
use crate::support::jdk;

const SMALL: Limits = Limits { steps: 50_000_000, depth: 200, memory: 1 << 20 };

#[test]
fn collections_change_no_result() {
    agrees_within("Garbage", 8, SMALL);
}

#[test]
fn a_collection_costs_steps_only_when_memory_runs_out() {
    let mut vm = jdk().interpreter();
    let mut steps_within = |memory| {
        vm.set_limits(Limits { memory, ..SMALL });
        let sum = vm.run(|vm| vm.invoke(&jdk().method("Garbage", "arrays"), &[Slot::concrete(200_000)]));
        assert_eq!(sum, Ok(Some(Slot::concrete((3..200_000).step_by(16).sum()))));
        vm.steps()
    };
    let (plain, collected) = (steps_within(64 << 20), steps_within(16 << 20));
    assert_eq!((collected - plain, steps_within(16 << 20)), ((16 << 20) / 128, collected));
}

#[test]
fn of_earlier_calls_only_what_the_caller_holds_survives() {
    let mut vm = jdk().interpreter();
    vm.set_limits(SMALL);
    let elements = vm.run(|vm| {
        let array = vm.new_array(&Type::Prim(Prim::Int), &[Slot::concrete(7)], ())?;
        let returned = vm.invoke(&jdk().method("Garbage", "replaceLatest"), &[Slot::concrete(8)])?.unwrap();
        vm.invoke(&jdk().method("Garbage", "replaceLatest"), &[Slot::concrete(9)])?;
        let read = vm.get_static(&MemberRef::new("Garbage", "latest", "[J"))?;
        vm.invoke(&jdk().method("Garbage", "replaceLatest"), &[Slot::concrete(0)])?;
        for _ in 0..20 {
            vm.invoke(&jdk().method("Garbage", "arrays"), &[Slot::concrete(1_000)])?;
        }
        Ok([array, returned, read].map(|array| vm.array_elements(array)))
    });
    assert_eq!(elements, Ok([7, 8, 9].map(|bits| vec![Slot::concrete(bits)])));
}

#[test]
fn growth_and_hangs_are_still_found() {
    let mut vm = jdk().interpreter();
    vm.set_limits(SMALL);
    let outcome = vm.run(|vm| vm.invoke(&jdk().method("Garbage", "growsAmidGarbage"), &[]));
    assert_eq!(outcome, Err(Stop::Limit(Limit::Memory)));
    assert!(vm.steps() < 2_000_000, "{}", vm.steps());
    assert!(matches!(vm.run(|vm| vm.invoke(&jdk().method("Garbage", "spinsAfterGarbage"), &[])), Err(Stop::Hang(_))));
}
