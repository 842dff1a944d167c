//! SLF4J, Log4j 2 and Commons Logging. Their factories give an object of a made-up class with the logger's interface.

use crate::interpreter::Interpreter;
use crate::names::{CLASS, OBJECT, STRING};
use crate::natives::Behaviour::{Native, Shadowed, Unsupported};
use crate::natives::{Behaviour, Call, Signature};
use crate::outcome::Stop;
use crate::shadow::{Concretisation, Shadow, Slot};
use crate::synthetic::ClassBuilder;
use crate::types::{Prim, Type};

const SLF4J: &str = "org/slf4j/LoggerFactory";
const LOG4J: &str = "org/apache/logging/log4j/LogManager";
const COMMONS: &str = "org/apache/commons/logging/LogFactory";
const LOG4J_LEVEL: &str = "org/apache/logging/log4j/Level";
const LOG4J_CONTEXT: &str = "org/apache/logging/log4j/ThreadContext";
/// How the name of a logger's class starts.
const LOGGER: &str = "$Logger$";

/// Levels are numbered as Log4j does it: a logger takes those up to its threshold.
const OFF: u64 = 0;
const ERROR: u64 = 200;
const INFO: u64 = 400;
const DEBUG: u64 = 500;
const LEVELS: [(&str, u64); 6] =
    [("fatal", 100), ("error", ERROR), ("warn", 300), ("info", INFO), ("debug", DEBUG), ("trace", 600)];

/// A class of each of SLF4J's providers, with the threshold that it has when nothing configures it.
const SLF4J_PROVIDERS: [(&str, u64); 7] = [
    ("ch/qos/logback/classic/Logger", DEBUG),
    ("org/apache/logging/slf4j/Log4jLogger", ERROR),
    ("org/slf4j/simple/SimpleLogger", INFO),
    ("org/slf4j/impl/SimpleLogger", INFO),
    ("org/slf4j/jul/JDK14LoggerAdapter", INFO),
    ("org/slf4j/impl/JDK14LoggerAdapter", INFO),
    ("org/slf4j/reload4j/Reload4jLoggerAdapter", DEBUG),
];

/// The libraries' own methods. Markers aren't registered and contexts stay empty, so logging changes no static state.
pub(in crate::natives) fn find_in_library<S: Shadow>(signature: Signature) -> Option<Behaviour<S>> {
    let Signature { class, name, method, .. } = signature;
    Some(match (class, name) {
        (SLF4J | LOG4J | COMMONS | LOG4J_CONTEXT | "org/slf4j/MDC" | "org/slf4j/MarkerFactory", "<clinit>") => {
            Behaviour::NOTHING
        }
        (SLF4J, "getILoggerFactory") => {
            Native(|vm, _| vm.construct_named("org/slf4j/helpers/NOPLoggerFactory.<init>()V", &[]))
        }
        (SLF4J, "getLogger") => Native(|vm, call| match slf4j_threshold(vm) {
            OFF => vm.static_named("org/slf4j/helpers/NOPLogger", "NOP_LOGGER"),
            threshold => new_logger(vm, call, threshold),
        }),
        (LOG4J, "getLogger" | "getFormatterLogger" | "getRootLogger") => {
            Native(|vm, call| new_logger(vm, call, log4j_threshold(vm)))
        }
        (COMMONS, "getLog") => Native(|vm, call| new_logger(vm, call, commons_threshold(vm))),
        (LOG4J, _) | (COMMONS, "getFactory") => Unsupported("configuring a logger"),

        ("org/slf4j/MarkerFactory", "getMarker" | "getDetachedMarker") => Native(|vm, call| {
            vm.construct_named("org/slf4j/helpers/BasicMarker.<init>(Ljava/lang/String;)V", &[call[0]])
        }),
        ("org/apache/logging/log4j/MarkerManager", "getMarker") if method.ty.parameters.len() == 1 => {
            const NEW: &str = "org/apache/logging/log4j/MarkerManager$Log4jMarker.<init>(Ljava/lang/String;)V";
            Native(|vm, call| vm.construct_named(NEW, &[call[0]]))
        }
        ("org/slf4j/MDC", "putCloseable") => return None,
        ("org/slf4j/MDC" | LOG4J_CONTEXT, _) if method.ty.result.is_none() || name == "get" => Behaviour::NOTHING,
        ("org/slf4j/MDC" | LOG4J_CONTEXT, _) => Unsupported("reading a logger's context"),
        _ => return None,
    })
}

/// The methods of a logger.
pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, method }: Signature) -> Option<Behaviour<S>> {
    class.starts_with(LOGGER).then(|| match name {
        "getName" => Native(|vm, call| vm.field(call[0], "name")),
        "getLevel" => Native(get_level),
        _ if name.ends_with("Enabled") => Native(|vm, call| is_enabled(vm, call).map(u64::from)),
        "throwing" | "exit" | "traceExit" if method.ty.result.is_some() => Shadowed(|vm, call| {
            // What is handed through has the erased type of the result.
            let ty = &vm.program.method(call.method).declaration().ty;
            let position = ty.parameters.iter().rposition(|parameter| Some(parameter) == ty.result.as_ref());
            Ok(position.map_or(Slot::default(), |position| call.arguments[position + 1]))
        }),
        "traceEntry" => Behaviour::NOTHING,
        _ if method.ty.result.is_some() => Unsupported("configuring a logger"),
        _ if descriptor.contains("/Supplier;") => Native(log_supplied),
        _ => Behaviour::NOTHING,
    })
}

fn has_class<S: Shadow>(vm: &Interpreter<S>, name: &str) -> bool {
    vm.program.class_path.load(name).is_ok()
}

fn slf4j_threshold<S: Shadow>(vm: &Interpreter<S>) -> u64 {
    SLF4J_PROVIDERS.iter().find(|(class, _)| has_class(vm, class)).map_or(OFF, |&(_, threshold)| threshold)
}

fn log4j_threshold<S: Shadow>(vm: &Interpreter<S>) -> u64 {
    if has_class(vm, "org/apache/logging/slf4j/SLF4JProvider") { slf4j_threshold(vm) } else { ERROR }
}

/// Commons Logging passes its messages to the first library that it finds, or else to the JDK's.
fn commons_threshold<S: Shadow>(vm: &Interpreter<S>) -> u64 {
    let has_own = |name: &str| has_class(vm, &format!("org/apache/commons/logging/{name}"));
    let knows_newer_libraries = has_own("impl/Log4jApiLogFactory") || has_own("LogAdapter");
    if knows_newer_libraries && has_class(vm, LOG4J) {
        log4j_threshold(vm)
    } else if (knows_newer_libraries || has_own("impl/SLF4JLog")) && has_class(vm, SLF4J) {
        slf4j_threshold(vm)
    } else if !knows_newer_libraries && has_class(vm, "org/apache/log4j/Logger") {
        DEBUG
    } else {
        INFO
    }
}

/// The result of a factory's method.
fn new_logger<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>, threshold: u64) -> Result<u64, Stop> {
    let Some(Type::Class(interface)) = vm.program.method(call.method).declaration().ty.result.clone() else {
        return Err(Stop::unverifiable());
    };
    let class_name = format!("{LOGGER}{}", interface.replace('/', "_"));
    let class = match vm.program.linked(&class_name) {
        Some(class) => class,
        None => logger_class(vm, class_name, &interface).and_then(|class| vm.program.define(class.finish()))?,
    };
    let (name, logger) = (logger_name(vm, call)?, vm.instantiate(class)?);
    vm.set_field(logger, "name", name)?;
    vm.set_field(logger, "threshold", threshold).map(|()| logger)
}

fn logger_class<S: Shadow>(vm: &Interpreter<S>, name: String, interface: &str) -> Result<ClassBuilder, Stop> {
    let mut class = ClassBuilder::new(name, OBJECT);
    class.implement(interface);
    class.field("name", &Type::class(STRING));
    class.field("threshold", &Type::Prim(Prim::Int));
    for method in vm.program.class_path.load(interface)?.methods.iter().filter(|method| method.access.is_abstract()) {
        class.native(&method.name, &method.descriptor, false);
    }
    Ok(class)
}

/// A factory is given a name, a class, an object of the class, or nothing for the class of its caller.
fn logger_name<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let declaration = vm.program.method(call.method).declaration();
    if declaration.name == "getRootLogger" {
        return vm.literal("");
    }
    let is_unnamed = call[0] == 0 || declaration.descriptor.starts_with("(Lorg/apache/logging/log4j/message/");
    let class = match &*vm.program.class(vm.class_of(call[0])).name {
        _ if is_unnamed => vm.caller_class(0).ok_or_else(Stop::unverifiable)?,
        STRING => return Ok(call[0]),
        CLASS => vm.mirrored(call[0])?,
        _ => vm.class_of(call[0]),
    };
    let name = vm.visible_name(vm.program.class(class).java_name());
    vm.string(&name)
}

fn get_level<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let threshold = vm.field(call[0], "threshold")?;
    let name = LEVELS.iter().find(|&&(_, level)| level == threshold).map_or("off", |&(name, _)| name);
    vm.static_named(LOG4J_LEVEL, &name.to_uppercase())
}

/// The level is in the method's name, as in `isDebugEnabled` and `debug`, or else is its first argument.
fn is_enabled<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<bool, Stop> {
    let name = vm.program.method(call.method).declaration().name.to_lowercase();
    let level = match LEVELS.iter().find(|(level, _)| name.contains(level)) {
        Some(&(_, level)) => level,
        None => vm.call_concrete("org/apache/logging/log4j/Level.intLevel()I", &[call[1]])?,
    };
    Ok(level <= vm.field(call[0], "threshold")?)
}

/// The suppliers of a message or its parameters are the user's code, so they run when a real logger would run them.
fn log_supplied<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    const GET: &str = "org/apache/logging/log4j/util/Supplier.get()Ljava/lang/Object;";
    if !is_enabled(vm, call)? {
        return Ok(0);
    }
    let parameters = vm.program.method(call.method).declaration().ty.parameters.iter().zip(&call.arguments[1..]);
    let mut suppliers = Vec::new();
    for (ty, argument) in parameters.filter(|(ty, _)| ty.descriptor().ends_with("/Supplier;")) {
        match ty {
            Type::Array(_) => suppliers.extend(vm.heap.contents(argument.bits).iter().map(|supplier| supplier.bits)),
            _ => suppliers.push(argument.bits),
        }
    }
    for supplier in suppliers.into_iter().filter(|&supplier| supplier != 0) {
        vm.muted(Concretisation::Printed, |vm| vm.call_concrete(GET, &[supplier]))?;
    }
    Ok(0)
}
