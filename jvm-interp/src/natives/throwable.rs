//! Exceptions and stack traces.

use super::Behaviour::Native;
use super::{Behaviour, Call, Signature};
use crate::exec::Backtrace;
use crate::interpreter::Interpreter;
use crate::names::dotted;
use crate::ops::Bits;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Site, Source};

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        ("java/lang/Throwable", "fillInStackTrace") if descriptor.starts_with("(I)") => Native(fill_in_stack_trace),
        ("java/lang/Throwable", "getMessage") => Native(message),
        ("java/lang/Throwable", "printStackTrace") if descriptor == "()V" => Behaviour::NOTHING,
        ("java/lang/Throwable", "getOurStackTrace") => Native(|vm, call| {
            let sites = vm.backtraces.get(call[0]).map(|backtrace| backtrace.sites.clone());
            stack_trace(vm, &sites.unwrap_or_default())
        }),
        ("java/lang/Thread", "getStackTrace") => Native(|vm, call| {
            let own = Site { method: call.method, instruction: 0, watched: None };
            stack_trace(vm, &[vec![own], vm.trace(|_| false)].concat())
        }),
        ("java/lang/Thread", "dumpStack") => Behaviour::NOTHING,
        ("java/lang/NullPointerException", "getExtendedNPEMessage") => {
            Native(|vm, call| match note_jvm_text(vm, call[0]) {
                true => vm.string(&format!("{}: a reference is null", vm.environment.variant)),
                false => Ok(0),
            })
        }
        _ => return None,
    })
}

/// Releases reword the messages of the JDK's own code, so variants do too.
fn message<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let message = vm.field(call[0], "detailMessage")?;
    let maker = vm.backtraces.get(call[0]).and_then(|backtrace| backtrace.sites.first());
    let is_by_jdk = maker.is_some_and(|site| {
        site.watched.is_none() && !vm.program.class(vm.program.method(site.method).class).is_users()
    });
    if note_jvm_text(vm, call[0]) || !is_by_jdk {
        return Ok(message);
    }
    match vm.environment.variant_of(Source::JvmText) {
        0 => Ok(message),
        variant => vm.string(&format!("{variant}: {}", vm.text(message))),
    }
}

/// A stack trace shows only through methods that are not exact.
pub(super) fn is_exact(Signature { class, name, .. }: Signature) -> bool {
    (class, name) == ("java/lang/Throwable", "fillInStackTrace")
}

/// Says whether the JVM raised an exception, whose message the program is about to read.
fn note_jvm_text<S: Shadow>(vm: &mut Interpreter<S>, exception: u64) -> bool {
    let raised_by_jvm = vm.backtraces.get(exception).is_some_and(|backtrace| backtrace.raised_by_jvm);
    if raised_by_jvm {
        vm.environment.touch(Source::JvmText);
    }
    raised_by_jvm
}

fn fill_in_stack_trace<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let class = vm.class_of(call[0]);
    let sites = vm.trace(|site| {
        let method = vm.program.method(site.method);
        matches!(&*method.declaration().name, "<init>" | "fillInStackTrace")
            && vm.program.is_subtype(class, method.class)
    });
    vm.meter.charge(sites.len());
    vm.backtraces.insert(call[0], Backtrace { sites, raised_by_jvm: false });
    Ok(call[0])
}

/// A real trace goes on into the test and its runner, so this one ends in made-up frames.
fn stack_trace<S: Shadow>(vm: &mut Interpreter<S>, sites: &[Site]) -> Result<u64, Stop> {
    const NEW: &str = "java/lang/StackTraceElement.<init>(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;I)V";
    vm.environment.touch(Source::Machine);
    let variant = vm.environment.variant;
    let describe = |site: &Site| {
        let method = vm.program.method(site.method);
        let line = method.declaration().code().ok().flatten().and_then(|code| code.line_of(site.instruction));
        (dotted(&method.file.name), method.declaration().name.clone(), method.file.source_file.clone(), line)
    };
    let outer =
        (0..2 + variant % 8).map(|_| (format!("Runner{variant}"), format!("run{variant}"), None, Some(variant)));
    let mut elements = Vec::new();
    for (class, method, file, line) in sites.iter().map(describe).chain(outer).collect::<Vec<_>>() {
        let class = vm.visible_name(class);
        let file = file.map_or(Ok(0), |file| vm.string(&file))?;
        let arguments = [vm.string(&class)?, vm.string(&method)?, file, line.map_or(-1, |line| line as i32).raw()];
        elements.push(vm.construct_named(NEW, &arguments)?);
    }
    vm.array_named("java/lang/StackTraceElement", elements)
}
