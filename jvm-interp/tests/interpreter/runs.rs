//! Limits, guards, the undo log and the made-up environment.

use std::sync::Arc;

use jvm_interp::classfile::{Code, Insn, Kind, MemberRef, StackOp};
use jvm_interp::{Bits, Interpreter, Limit, Limits, MathClass, MathFn, MathOracle, Num, Op, Slot, Source, Stop};

use crate::recorder::recording;
use crate::support::{JDKS, Jdk, jdk, names};

fn run(jdk: &Jdk, vm: &mut Interpreter<()>, name: &str) -> Result<Option<Slot<()>>, Stop> {
    vm.run(|vm| vm.invoke(&jdk.method("Unruly", name), &[]))
}

#[test]
fn an_interpreter_can_move_between_threads() {
    let mut vm = jdk().interpreter();
    assert!(std::thread::spawn(move || run(jdk(), &mut vm, "mutate")).join().unwrap().is_ok());
}

#[test]
fn only_a_loop_that_repeats_its_state_is_a_hang() {
    let mut vm = jdk().interpreter();
    let Err(Stop::Hang(site)) = run(jdk(), &mut vm, "spin") else { panic!("no hang") };
    assert_eq!(names(&vm, &[site]), ["Unruly.spin"]);
    assert!(vm.steps() < 50_000);
    assert_eq!(run(jdk(), &mut vm, "count"), Err(Stop::Limit(Limit::Steps)));
    assert_eq!(run(jdk(), &mut vm, "waitForClock"), Err(Stop::Limit(Limit::Steps)));
    assert_eq!(run(jdk(), &mut vm, "repeat"), Ok(None));
}

#[test]
fn limits_end_a_run_and_leave_the_interpreter_usable() {
    let mut vm = jdk().interpreter();
    vm.set_limits(Limits { steps: 500_000, depth: 5_000, memory: 16 << 20 });
    for (name, limit) in [("recurseThroughNatives", Limit::Depth), ("hoard", Limit::Memory), ("recurse", Limit::Depth)]
    {
        assert_eq!(run(jdk(), &mut vm, name), Err(Stop::Limit(limit)), "{name}");
    }
    assert_eq!(names(&vm, &vm.stop_trace())[..2], ["Unruly.recurse"; 2]);
    for name in ["printForEver", "catchForEver"] {
        assert!(matches!(run(jdk(), &mut vm, name), Err(Stop::Limit(_))), "{name}");
    }
    assert!(run(jdk(), &mut vm, "mutate").is_ok());
}

#[test]
fn what_reaches_outside_is_stopped_with_its_reason() {
    let cases = [
        ("exit", "Exit(3)"),
        ("halt", "Exit(-4)"),
        ("readFile", "Forbidden(\"a file"),
        ("writeFile", "Forbidden(\"a file"),
        ("deleteFile", "Forbidden(\"a file"),
        ("openSocket", "Forbidden(\"a socket"),
        ("startProcess", "Forbidden(\"a process"),
        ("readInput", "Forbidden(\"standard input"),
        ("setProperty", "Forbidden(\"state that the whole JVM shares"),
        ("setLocale", "Forbidden(\"state that the whole JVM shares"),
        ("callNative", "Forbidden(\"a native library (Unruly.callNative)"),
        ("startThread", "Unsupported(\"threads"),
        ("runInParallel", "Unsupported(\"threads"),
        ("initialiseEndlessly", "Unsupported(\"the static initialiser of Unruly$Endless never ends"),
    ];
    for jdk in JDKS.iter() {
        let mut vm = jdk.interpreter();
        for (name, expected) in cases {
            let stop = format!("{:?}", run(jdk, &mut vm, name).unwrap_err());
            assert!(
                stop.starts_with(expected),
                "{name} on {:?}: {stop} at {:?}",
                jdk.home,
                names(&vm, &vm.stop_trace())
            );
        }
    }
}

#[test]
fn every_run_starts_from_the_state_after_initialisation() {
    let mut vm = recording(jdk(), None);
    let mut run = || (vm.run(|vm| vm.invoke(&jdk().method("Unruly", "mutate"), &[])), vm.steps(), vm.shadow().restarts);
    let first = run();
    assert_eq!(first.0, Ok(Some(Slot::concrete(9))));
    assert!(first.2 > 0);
    assert_eq!(run(), first);
    assert_eq!(vm.printed(), "");
    let changed = vm.changed_statics();
    let changed: Vec<_> =
        changed.iter().map(|change| (&*change.field.name, change.reassigned, change.contents_changed)).collect();
    assert_eq!(
        changed,
        [("LOCAL", false, true), ("NESTED", false, true), ("TABLE", false, true), ("counter", true, false)]
    );
}

#[test]
fn each_source_is_noted_and_differs_between_variants() {
    for jdk in JDKS.iter() {
        let mut cases = vec![
            ("Unruly", "clock", Some(Source::Clock)),
            ("Unruly", "random", Some(Source::Random)),
            ("Unruly", "identityHash", Some(Source::IdentityHash)),
            ("Unruly", "locale", Some(Source::Locale)),
            ("Unruly", "machine", Some(Source::Machine)),
            ("Unruly", "jvmText", Some(Source::JvmText)),
            ("Unruly", "nanPayload", Some(Source::NanPayload)),
            ("Unruly", "steady", None),
        ];
        cases.extend((jdk.class_path.java_version() >= 17).then_some(("Java17", "setOrder", Some(Source::SetOrder))));
        for (class, name, source) in cases {
            let [first, again, other] = [0, 0, 1].map(|variant| {
                let mut vm = jdk.interpreter();
                vm.set_environment(variant);
                let text = vm.run(|vm| vm.invoke(&jdk.method(class, name), &[])).unwrap().unwrap();
                assert_eq!(vm.sources(), Vec::from_iter(source), "{name} on {:?}", jdk.home);
                vm.string_value(text)
            });
            assert!(first == again && (first == other) == source.is_none(), "{name} on {:?}", jdk.home);
        }
    }
}

struct AlwaysSeven;

impl MathOracle for AlwaysSeven {
    fn evaluate(&self, _: MathClass, _: MathFn, _: f64, _: f64) -> f64 {
        7.0
    }
}

#[test]
fn an_initialiser_uses_the_oracle_and_influences_later_runs() {
    let mut vm = jdk().interpreter();
    vm.set_math(Some(Arc::new(AlwaysSeven)));
    for _ in 0..2 {
        assert_eq!(run(jdk(), &mut vm, "readSeeded"), Ok(Some(Slot::concrete(7f64.raw()))));
        assert_eq!((vm.sources(), vm.used_inexact_math()), (vec![Source::Random], true));
    }
}

#[test]
fn an_exception_says_who_raised_it_and_where() {
    let mut vm = jdk().interpreter();
    for (name, message, raised_by_jvm) in [("divide", "/ by zero", true), ("reject", "by 0", false)] {
        let outcome = vm.run(|vm| vm.invoke(&jdk().method("Unruly", name), &[Slot::concrete(0)]));
        let Err(Stop::Threw(exception)) = outcome else { panic!("{outcome:?}") };
        let thrown = vm.thrown(Slot::concrete(exception));
        assert_eq!((thrown.message.as_deref(), thrown.raised_by_jvm), (Some(message), raised_by_jvm));
        assert_eq!(names(&vm, &thrown.trace), [format!("Unruly.{name}")]);
    }
}

#[test]
fn opcodes_that_javac_no_longer_emits_run() {
    let int = Kind::Number(Num::Int);
    let call_twice = [Insn::Jsr(4), Insn::Jsr(4), Insn::Load(int, 1), Insn::Return(Some(int))];
    let subtract_from_second = [
        Insn::Store(Kind::Reference, 3),
        Insn::Load(int, 1),
        Insn::Load(int, 2),
        Insn::Stack(StackOp::Swap),
        Insn::Nop,
        Insn::Compute(Op::Sub(Num::Int)),
        Insn::Store(int, 1),
        Insn::Increment { local: 2, by: 5 },
        Insn::Ret(3),
    ];
    let body =
        Code { instructions: [&call_twice[..], &subtract_from_second].concat(), max_locals: 4, ..Code::default() };
    let method = MemberRef::new("java/util/function/IntBinaryOperator", "applyAsInt", "(II)I");
    let result = jdk().interpreter().run(|vm| {
        let function = vm.new_function(&method, &body)?;
        vm.invoke(&method, &[function, Slot::concrete(1), Slot::concrete(10)])
    });
    assert_eq!(result, Ok(Some(Slot::concrete(15 - (10 - 1)))));
}

#[test]
fn a_function_runs_the_body_that_it_was_given() {
    let (x, double) = (Insn::Load(Kind::Number(Num::Double), 1), Some(Kind::Number(Num::Double)));
    let square = Code {
        instructions: vec![x.clone(), x, Insn::Compute(Op::Mul(Num::Double)), Insn::Return(double)],
        ..Code::default()
    };
    let result = jdk().interpreter().run(|vm| {
        let function = vm.new_function(
            &MemberRef::new("java/util/function/DoubleUnaryOperator", "applyAsDouble", "(D)D"),
            &square,
        )?;
        vm.invoke(&jdk().method("Unruly", "applyTwice"), &[function])
    });
    assert_eq!(result, Ok(Some(Slot::concrete(81f64.raw()))));
}
