//! Whole methods give the same results here as on HotSpot.

use jvm_interp::classfile::MemberRef;
use jvm_interp::{Interpreter, Limits, Slot, Stop};

use crate::support::{JDKS, Jdk, names};

/// Runs a method, and spells its outcome as `Oracle` does.
fn outcome(jdk: &Jdk, vm: &mut Interpreter<()>, method: &MemberRef) -> String {
    let show = jdk.method("Oracle", "show");
    let shown = vm.run(|vm| {
        let (prefix, value) = match vm.invoke(method, &[]) {
            Err(Stop::Threw(exception)) => ("threw ", Slot::concrete(exception)),
            result => ("", result?.unwrap()),
        };
        let text = vm.invoke(&show, &[value])?.unwrap();
        let trace = if prefix.is_empty() { Vec::new() } else { names(vm, &vm.thrown(value).trace) };
        let trace = if trace.len() > 1 { format!(" at {trace:?}") } else { String::new() };
        Ok(format!("{prefix}{}{trace}", String::from_utf16_lossy(&vm.string_value(text))))
    });
    shown.unwrap_or_else(|stop| format!("{stop:?} at {:?}", names(vm, &vm.stop_trace())))
}

fn agrees_with_hotspot(class: &str, since: u32) {
    agrees_within(class, since, Limits { steps: 50_000_000, ..Limits::default() });
}

/// Each method runs twice, which shows that a run leaves nothing behind.
pub fn agrees_within(class: &str, since: u32, limits: Limits) {
    let mut differences = Vec::new();
    for jdk in JDKS.iter().filter(|jdk| jdk.class_path.java_version() >= since) {
        let expected = jdk.java(&["Oracle", class]);
        assert!(!expected.is_empty());
        for (name, expected) in expected.lines().map(|line| line.split_once(' ').unwrap()) {
            let mut vm = jdk.interpreter();
            vm.set_limits(limits);
            let outcomes = [(); 2].map(|()| outcome(jdk, &mut vm, &jdk.method(class, name)));
            if let Some(found) = outcomes.iter().find(|&found| found != expected) {
                let version = jdk.class_path.java_version();
                let same = expected.bytes().zip(found.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(20);
                let (expected, found) = (&expected[same..], &found[same..]);
                differences.push(format!(
                    "{class}.{name} on {version}, from column {same}\n  expected {expected:.100}\n     found {found}"
                ));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_language_runs_as_on_hotspot() {
    agrees_with_hotspot("Language", 8);
}

#[test]
fn the_class_library_runs_as_on_hotspot() {
    agrees_with_hotspot("Library", 8);
}

#[test]
fn newer_features_run_as_on_hotspot() {
    agrees_with_hotspot("Java17", 17);
    agrees_with_hotspot("Java21", 21);
}
