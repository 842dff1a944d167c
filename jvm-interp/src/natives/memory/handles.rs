//! `VarHandle`, and the lookups that make one.

use super::{Location, access, initialise, named_field, size};
use crate::interpreter::Interpreter;
use crate::link::ClassId;
use crate::natives::Behaviour::{Native, Shadowed};
use crate::natives::{Behaviour, Call, Signature};
use crate::observer::SlotOf;
use crate::outcome::Stop;
use crate::shadow::{Concretisation, Shadow, Slot};
use crate::synthetic::VAR_HANDLE_ACCESS;

const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const HANDLES: &str = "java/lang/invoke/MethodHandles";
const LOOKUP: &str = "java/lang/invoke/MethodHandles$Lookup";

/// What a `VarHandle` refers to. This is kept in its first cell, and what follows in the next two.
#[derive(Clone, Copy)]
enum Handle {
    /// The cell, and the field's class.
    Field,
    Static,
    Element,
    /// Whether it is big-endian, and the class of what it reads.
    ByteView,
}

pub(super) fn find<S: Shadow>(Signature { class, name, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (VAR_HANDLE | HANDLES | LOOKUP, "<clinit>") => Behaviour::NOTHING,
        (VAR_HANDLE, _) if name.ends_with("Fence") => Behaviour::NOTHING,
        (VAR_HANDLE, "withInvokeExactBehavior" | "withInvokeBehavior") | (HANDLES, "privateLookupIn") => {
            Native(|vm, call| {
                if *vm.program.class(vm.class_of(call[0])).name == *VAR_HANDLE {
                    Ok(call[0])
                } else {
                    lookup(vm, call[0])
                }
            })
        }
        (HANDLES, "lookup" | "publicLookup") => Native(|vm, _| {
            let caller = vm.caller_class(0).map_or(Ok(0), |caller| vm.mirror(caller))?;
            lookup(vm, caller)
        }),
        (HANDLES, "arrayElementVarHandle") => Native(|vm, call| array_handle(vm, Handle::Element, 0, call[0])),
        (HANDLES, "byteArrayViewVarHandle") => Native(|vm, call| {
            let big_endian = vm.static_named("java/nio/ByteOrder", "BIG_ENDIAN")? == call[1];
            array_handle(vm, Handle::ByteView, big_endian.into(), call[0])
        }),
        (LOOKUP, "findVarHandle" | "findStaticVarHandle") => Native(field_handle),
        (LOOKUP, "lookupClass") => Behaviour::Bytecode,
        (LOOKUP, "ensureInitialized") => Native(|vm, call| initialise(vm, call[1])),
        _ if class.starts_with(VAR_HANDLE_ACCESS) => Shadowed(access_through_handle),
        _ => return None,
    })
}

fn lookup<S: Shadow>(vm: &mut Interpreter<S>, mirror: u64) -> Result<u64, Stop> {
    let lookup = vm.program.load(LOOKUP).and_then(|class| vm.instantiate(class))?;
    vm.set_field(lookup, "lookupClass", mirror).map(|()| lookup)
}

fn new_handle<S: Shadow>(vm: &mut Interpreter<S>, kind: Handle, detail: u64, ty: u64) -> Result<u64, Stop> {
    let class = vm.program.load(VAR_HANDLE)?;
    vm.heap.allocate_from(class, &[kind as u64, detail, ty].map(Slot::concrete))
}

fn array_handle<S: Shadow>(vm: &mut Interpreter<S>, kind: Handle, detail: u64, array: u64) -> Result<u64, Stop> {
    let element = vm.mirrored(array).map(|array| vm.program.class(array).element)?;
    let element = vm.mirror(element.ok_or_else(Stop::unverifiable)?)?;
    new_handle(vm, kind, detail, element)
}

fn field_handle<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let field = named_field(vm, call[1], call[2])?;
    if field.is_static {
        vm.ensure_initialised(field.class)?;
    }
    new_handle(vm, if field.is_static { Handle::Static } else { Handle::Field }, field.cell.into(), call[3])
}

fn access_through_handle<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let [kind, detail, ty] = [0, 1, 2].map(|cell| vm.heap.get(call[0], cell).bits);
    let ty = vm.mirrored(ty)?;
    let kind = [Handle::Field, Handle::Static, Handle::Element, Handle::ByteView].get(kind as usize).copied();
    let (location, coordinates) = match (kind, ty.prim(), &call.arguments[1..]) {
        (Some(Handle::Static), ..) if detail < vm.heap.statics.len() as u64 => (Location::Static(detail as u32), 0),
        (Some(Handle::Field), _, [object, ..]) => (Location::Cell(vm.non_null(object.bits)?, detail as u32), 1),
        (Some(Handle::Element), _, &[array, index, ..]) => {
            let index = vm.observer.concretise(index, Concretisation::Native);
            vm.array_load(array.bits, index)?;
            (Location::Cell(array.bits, index.bits as u32), 2)
        }
        (Some(Handle::ByteView), Some(prim), &[array, index, ..]) => {
            let offset = vm.observer.concretise(index, Concretisation::Native).bits;
            for byte in [offset, offset.wrapping_add(size(Some(prim)) - 1)] {
                vm.array_load(array.bits, Slot::concrete(byte))?;
            }
            (Location::Bytes { array: array.bits, offset, prim, big_endian: detail != 0 }, 2)
        }
        _ => return Err(Stop::unverifiable()),
    };
    let (file, index) = vm.method_at(call.method);
    let method = &file.methods[index];
    let given = method.ty.parameters.iter().zip(&call.arguments[1..]).skip(coordinates);
    let adapt = |(given, &value)| vm.program.load_type(given).and_then(|given| vm.adapt(value, given, ty));
    let operands: Vec<_> = given.map(adapt).collect::<Result<_, _>>()?;
    let result = access(vm, &method.name, location, ty.prim(), &operands)?;
    match vm.result_class(call.method)? {
        wanted if wanted == ClassId::VOID || method.name.contains("ompareAndSet") => Ok(result),
        wanted => vm.adapt(result, ty, wanted),
    }
}
