//! `System`, `Runtime`, and the parts of the JDK that a real JVM sets up as it starts.

use super::Behaviour::{Constant, Native, Noted, Shadowed};
use super::{Behaviour, Call, Signature};
use crate::classfile::Kind;
use crate::interpreter::Interpreter;
use crate::names::ILLEGAL_ARGUMENT;
use crate::observer::{Mode, SlotOf};
use crate::outcome::Stop;
use crate::shadow::{Shadow, Slot, Source};
use crate::types::Num;

const SYSTEM: &str = "java/lang/System";
const RUNTIME: &str = "java/lang/Runtime";
const COLLECTIONS: &str = "java/util/ImmutableCollections";

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, method }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (_, "registerNatives" | "initIDs" | "initNative") if method.access.is_native() => Behaviour::NOTHING,
        (SYSTEM, "<clinit>") => Native(|vm, _| {
            let separator = vm.literal("\n")?;
            vm.set_static(SYSTEM, "lineSeparator", separator)?;
            vm.open_standard_streams()?;
            vm.call_concrete("java/lang/System.setJavaLangAccess()V", &[])
        }),
        (SYSTEM | RUNTIME, "exit" | "halt") => Native(|_, call| Err(Stop::Exit(call[call.arguments.len() - 1] as i32))),
        (SYSTEM | RUNTIME, "gc" | "runFinalization") | (SYSTEM, "getSecurityManager" | "console") => Behaviour::NOTHING,

        (SYSTEM, "nanoTime") => Shadowed(|vm, _| Ok(clock(vm, |now| now))),
        (SYSTEM, "currentTimeMillis") => Shadowed(|vm, _| Ok(clock(vm, |now| now / 1_000_000))),
        ("jdk/internal/misc/VM", "getNanoTimeAdjustment") => {
            Shadowed(|vm, call| Ok(clock(vm, |now| now.wrapping_sub((call[0] as i64).wrapping_mul(1_000_000_000)))))
        }
        (_, "now") if class.starts_with("java/time/") && !descriptor.contains("Clock") => Shadowed(present_time),
        (RUNTIME, "availableProcessors") => Shadowed(|vm, _| Ok(machine_figure(vm, Num::Int, 1))),
        (RUNTIME, "freeMemory") => Shadowed(|vm, _| Ok(machine_figure(vm, Num::Long, 100 << 20))),
        (RUNTIME, "totalMemory" | "maxMemory") => Shadowed(|vm, _| Ok(machine_figure(vm, Num::Long, 256 << 20))),
        (SYSTEM, "lineSeparator") => Native(|vm, _| {
            let separator = line_separator(vm.environment.variant_of(Source::Machine));
            vm.literal(separator)
        }),
        (SYSTEM, "getProperty") => Native(get_property),
        (SYSTEM, "getProperties") => Native(get_properties),
        (SYSTEM, "getenv") => Native(get_environment),

        ("jdk/internal/misc/VM" | "sun/misc/VM", "isBooted" | "isModuleSystemInited" | "isJavaLangInvokeInited") => {
            Behaviour::TRUE
        }
        ("jdk/internal/misc/VM", "initLevel") if descriptor == "()I" => Constant(4),
        ("jdk/internal/misc/VM" | "sun/misc/VM", "initialize" | "initializeFromArchive" | "getSavedProperty") => {
            Behaviour::NOTHING
        }
        ("jdk/internal/misc/CDS" | "jdk/internal/misc/PreviewFeatures", _) if method.access.is_native() => {
            Behaviour::NOTHING
        }
        ("jdk/internal/loader/BootLoader", "loadLibrary") => Behaviour::NOTHING,
        (_, "getJavaLangAccess") if class.ends_with("/SharedSecrets") => Native(|vm, call| {
            vm.program.load(SYSTEM).and_then(|system| vm.ensure_initialised(system))?;
            vm.interpret(call.method, &[]).map(|access| access.bits)
        }),
        ("java/security/AccessController", "doPrivileged" | "doPrivilegedWithCombiner") => Native(do_privileged),
        ("java/security/AccessController", "getContext" | "checkPermission") => Behaviour::NOTHING,

        (COLLECTIONS, "<clinit>") => Native(salt_collections),
        ("java/util/ImmutableCollections$Set12", "iterator" | "toArray" | "forEach")
        | ("java/util/ImmutableCollections$SetN", "iterator")
        | ("java/util/ImmutableCollections$MapN", "entrySet" | "forEach") => Noted(Source::SetOrder),
        _ => return None,
    })
}

fn clock<S: Shadow>(vm: &mut Interpreter<S>, from_nanoseconds: impl Fn(i64) -> i64) -> SlotOf<S> {
    Slot {
        bits: from_nanoseconds(vm.environment.now()) as u64,
        tag: vm.observer.unpredictable(Source::Clock, Num::Long),
    }
}

/// `Instant.now()` and its like. Their own branches on the clock decide nothing but the fields of their result, so
/// those fields are unpredictable, and the path is not.
fn present_time<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let (mode, first_new_object) = (vm.observer.mode, vm.heap.object_count() as u64);
    vm.observer.set_mode(Mode::Off);
    let time = vm.interpret(call.method, call.arguments);
    vm.observer.set_mode(mode);
    let mut pending = vec![time.clone()?.bits];
    while let Some(object) = pending.pop() {
        let class = vm.class_of(object);
        if object < first_new_object || vm.program.extends(class, "java/time/ZoneId") {
            continue;
        }
        let fields: Vec<_> = vm.instance_fields(class).map(|(_, field, cell)| (Kind::of(&field.ty), cell)).collect();
        for (kind, cell) in fields {
            let bits = vm.heap.get(object, cell).bits;
            match kind {
                Kind::Number(num) => {
                    let tag = vm.observer.unpredictable(Source::Clock, num);
                    vm.heap.set(object, cell, Slot { bits, tag });
                }
                Kind::Reference => pending.push(bits),
            }
        }
    }
    time
}

fn machine_figure<S: Shadow>(vm: &mut Interpreter<S>, num: Num, unit: u64) -> SlotOf<S> {
    vm.environment.touch(Source::Machine);
    Slot {
        bits: unit * u64::from(1 + vm.environment.variant % 64),
        tag: vm.observer.unpredictable(Source::Machine, num),
    }
}

fn line_separator(variant: u32) -> &'static str {
    if variant % 2 == 1 { "\r\n" } else { "\n" }
}

/// Made-up properties. Nothing of the real machine shows through but the version of Java, and that only in variant 0.
fn properties<S: Shadow>(vm: &Interpreter<S>) -> Vec<(&'static str, String)> {
    let variant = vm.environment.variant as usize;
    let version = match vm.java_version_of_variant() {
        8 => "1.8".to_owned(),
        version => version.to_string(),
    };
    let varied = |text: &str| format!("{text}{}", "x".repeat(variant % 16));
    let either = |choices: [&str; 2]| choices[variant % 2].to_owned();
    let mut properties = vec![
        ("java.version", format!("{version}.0.{variant}")),
        ("java.specification.version", version),
        ("os.name", either(["Linux", "Mac OS X"])),
        ("os.arch", either(["amd64", "aarch64"])),
        ("user.timezone", either(["UTC", "Pacific/Chatham"])),
        ("user.language", either(["en", "de"])),
        ("user.country", either(["US", "DE"])),
        ("line.separator", line_separator(vm.environment.variant).into()),
        ("file.separator", either(["/", "\\"])),
        ("path.separator", either([":", ";"])),
    ];
    let paths = ["java.home", "java.io.tmpdir", "java.class.path", "user.home", "user.dir", "sun.boot.library.path"];
    let names = [
        "user.name",
        "os.version",
        "java.vendor",
        "java.vm.name",
        "java.vm.vendor",
        "java.vm.version",
        "java.runtime.name",
    ];
    let encodings = [
        "file.encoding",
        "native.encoding",
        "sun.jnu.encoding",
        "stdin.encoding",
        "stdout.encoding",
        "stderr.encoding",
    ];
    properties.extend(paths.map(|key| (key, varied("/nowhere"))));
    properties.extend(names.map(|key| (key, varied("unknown"))));
    properties.extend(encodings.map(|key| (key, either(["UTF-8", "ISO-8859-1"]))));
    properties
}

fn get_property<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let key = vm.argument_text(call[0])?;
    if key.is_empty() {
        return Err(vm.raise(ILLEGAL_ARGUMENT, "key can't be empty"));
    }
    vm.environment.touch(Source::Machine);
    properties(vm).into_iter().find(|(known, _)| *known == key).map_or(Ok(call[1]), |(_, value)| vm.literal(&value))
}

fn get_properties<S: Shadow>(vm: &mut Interpreter<S>, _: &Call<S>) -> Result<u64, Stop> {
    vm.environment.touch(Source::Machine);
    let table = vm.construct_named("java/util/Properties.<init>()V", &[])?;
    for (key, value) in properties(vm) {
        let arguments = [table, vm.literal(key)?, vm.literal(&value)?];
        vm.call_concrete("java/util/Map.put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", &arguments)?;
    }
    Ok(table)
}

/// No variable is set, but in odd variants, where each that is asked for is.
fn get_environment<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    vm.environment.touch(Source::Machine);
    let value = if vm.environment.variant % 2 == 1 { vm.literal(&vm.environment.variant.to_string())? } else { 0 };
    match (call.arguments, value) {
        ([], 0) => vm.call_concrete("java/util/Collections.emptyMap()Ljava/util/Map;", &[]),
        ([], _) => vm.call_concrete(
            "java/util/Collections.singletonMap(Ljava/lang/Object;Ljava/lang/Object;)Ljava/util/Map;",
            &[value, value],
        ),
        _ => vm.non_null(call[0]).map(|_| value),
    }
}

fn do_privileged<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    if vm.program.method(call.method).declaration().descriptor.starts_with("(Ljava/security/PrivilegedAction;") {
        return vm.call_concrete("java/security/PrivilegedAction.run()Ljava/lang/Object;", &[call[0]]);
    }
    let outcome = vm.call_concrete("java/security/PrivilegedExceptionAction.run()Ljava/lang/Object;", &[call[0]]);
    let is_unchecked = |thrown| {
        ["java/lang/RuntimeException", "java/lang/Error"]
            .iter()
            .any(|class| vm.program.extends(vm.class_of(thrown), class))
    };
    match outcome {
        Err(Stop::Threw(thrown)) if !is_unchecked(thrown) => {
            Err(vm.throw_new("java/security/PrivilegedActionException.<init>(Ljava/lang/Exception;)V", &[thrown]))
        }
        outcome => outcome,
    }
}

/// Makes sure that neighbouring variants walk `Set.of` in opposite directions.
fn salt_collections<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    vm.interpret(call.method, &[])?;
    let variant = u64::from(vm.environment.variant);
    let salt = variant.wrapping_mul(0x9E37_79B9) & 0x7FFF_FFFF;
    if vm.set_static(COLLECTIONS, "SALT32L", salt).is_ok() {
        vm.set_static(COLLECTIONS, "REVERSE", variant % 2)?;
    } else {
        vm.set_static(COLLECTIONS, "SALT", if variant % 2 == 0 { salt } else { !salt })?;
    }
    Ok(0)
}
