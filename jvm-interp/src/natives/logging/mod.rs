//! Loggers that drop what they are given. Real ones read configuration files and look for services.

mod libraries;

pub(super) use libraries::find_in_library;

use super::Behaviour::{Native, Unsupported};
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::outcome::Stop;
use crate::shadow::{Concretisation, Shadow};

const LOGGER: &str = "java/util/logging/Logger";
const LEVEL: &str = "java/util/logging/Level";
/// The field of a logger that is borrowed to hold its level. Only a `LogManager` would read it.
const LEVEL_FIELD: &str = "manager";

pub(super) fn find<S: Shadow>(signature: Signature) -> Option<Behaviour<S>> {
    let Signature { class, name, descriptor, method } = signature;
    Some(match (class, name) {
        (LOGGER, "getLogger") => Native(|vm, call| vm.non_null(call[0]).and_then(|name| new_logger(vm, name))),
        (LOGGER, "getGlobal") => Native(|vm, _| vm.literal("global").and_then(|name| new_logger(vm, name))),
        (LOGGER, "getAnonymousLogger" | "getParent") => Native(|vm, _| new_logger(vm, 0)),
        (LOGGER, "setLevel") => Native(|vm, call| vm.set_field(call[0], LEVEL_FIELD, call[1]).map(|()| 0)),
        (LOGGER, "getLevel") => Native(|vm, call| vm.field(call[0], LEVEL_FIELD)),
        (LOGGER, "isLoggable") => Native(|vm, call| is_loggable(vm, call[0], call[1]).map(u64::from)),
        (LOGGER, "getName") => Behaviour::Bytecode,
        (LOGGER, "getUseParentHandlers") => Behaviour::TRUE,
        (LOGGER, "getHandlers") => Native(|vm, _| vm.array_named("java/util/logging/Handler", [])),
        (LOGGER, "getFilter" | "getResourceBundle" | "getResourceBundleName") => Behaviour::NOTHING,
        (LOGGER, "addHandler" | "setFilter" | "<init>") | ("java/util/logging/LogManager", "<clinit>") => {
            Unsupported("configuring a logger")
        }
        (LOGGER, _) if descriptor.ends_with("Supplier;)V") => Native(log_supplied),
        (LOGGER, _) if method.ty.result.is_none() => Behaviour::NOTHING,
        ("java/util/logging/Level$KnownLevel", "<clinit>" | "add") => Behaviour::NOTHING,
        _ => return libraries::find(signature),
    })
}

/// Getting a logger gives one wherever it is done. What the logger then does depends on its configuration.
pub(super) fn is_exact(Signature { class, name, .. }: Signature) -> bool {
    (class, name) == (LOGGER, "getLogger")
}

fn new_logger<S: Shadow>(vm: &mut Interpreter<S>, name: u64) -> Result<u64, Stop> {
    let logger = vm.program.load(LOGGER).and_then(|class| vm.instantiate(class))?;
    vm.set_field(logger, "name", name).map(|()| logger)
}

fn is_loggable<S: Shadow>(vm: &mut Interpreter<S>, logger: u64, level: u64) -> Result<bool, Stop> {
    let threshold = match vm.field(logger, LEVEL_FIELD)? {
        0 => vm.static_named(LEVEL, "INFO")?,
        level => level,
    };
    vm.non_null(level)?;
    let (level, threshold) = (vm.field(level, "value")? as i32, vm.field(threshold, "value")? as i32);
    Ok(level >= threshold && threshold != i32::MAX)
}

/// The supplier of a message is the user's code, so it runs when a real logger would run it.
fn log_supplied<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let level = match call.arguments.len() {
        2 => vm.static_named(LEVEL, &vm.program.method(call.method).declaration().name.to_uppercase())?,
        _ => call[1],
    };
    if !is_loggable(vm, call[0], level)? {
        return Ok(0);
    }
    let supplier = call[call.arguments.len() - 1];
    vm.muted(Concretisation::Printed, |vm| {
        vm.call_concrete("java/util/function/Supplier.get()Ljava/lang/Object;", &[supplier])
    })
}
