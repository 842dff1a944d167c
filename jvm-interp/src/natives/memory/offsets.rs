//! `Unsafe`, and the other parts of the JDK that name a place by an object and an offset.

use super::{Location, access, initialise, named_field, size};
use crate::interpreter::Interpreter;
use crate::link::ClassId;
use crate::natives::Behaviour::{Constant, Native, Shadowed, Unsupported};
use crate::natives::{Behaviour, Call, Signature};
use crate::observer::SlotOf;
use crate::ops::Relation;
use crate::outcome::Stop;
use crate::shadow::{BranchKind, Concretisation, Shadow, Slot};
use crate::types::{Prim, Type};

/// An offset counts bytes from here: in an array by the size of its elements, and in an instance 8 for each field.
const BASE_OFFSET: u64 = 16;
const FIELD_SIZE: u64 = 8;
/// Marks the offset of a static field.
const STATIC_OFFSET: u64 = 1 << 40;

pub(super) fn find<S: Shadow>(signature: Signature) -> Option<Behaviour<S>> {
    let Signature { class, name, method, .. } = signature;
    Some(match (class, name) {
        ("jdk/internal/util/ArraysSupport", "vectorizedMismatch") => Shadowed(mismatch),
        // Since Java 9 the second hands over to the first.
        ("jdk/internal/misc/Unsafe", _) => unsafe_method(signature)?,
        ("sun/misc/Unsafe", _) if method.access.is_native() => unsafe_method(signature)?,
        ("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8") => Behaviour::TRUE,
        // In Java 8, this finds the byte order by writing to memory outside the heap.
        ("java/nio/Bits", "<clinit>") => Behaviour::NOTHING,
        ("java/nio/Bits", "byteOrder") => Native(|vm, _| vm.static_named("java/nio/ByteOrder", "LITTLE_ENDIAN")),
        _ => return None,
    })
}

fn unsafe_method<S: Shadow>(Signature { name, descriptor, method, .. }: Signature) -> Option<Behaviour<S>> {
    let is_access = ["get", "put", "compareAnd", "weakCompareAnd"].iter().any(|mode| name.starts_with(mode));
    let swaps_bytes = name.ends_with("Unaligned") && descriptor.contains("Z)");
    Some(match name {
        _ if is_access && descriptor.starts_with("(Ljava/lang/Object;J") && !swaps_bytes => Shadowed(access_unsafely),
        "arrayBaseOffset0" | "arrayBaseOffset" if method.access.is_native() => Constant(BASE_OFFSET),
        "arrayIndexScale0" | "arrayIndexScale" => Native(|vm, call| {
            let class = vm.mirrored(call[1])?;
            Ok(size(vm.program.class(class).element.and_then(ClassId::prim)))
        }),
        "objectFieldOffset" | "staticFieldOffset" => Native(field_offset),
        "staticFieldBase" => Native(|vm, call| vm.field(call[1], "clazz").and_then(|mirror| initialise(vm, mirror))),
        "ensureClassInitialized" => Native(|vm, call| initialise(vm, call[1])),
        "shouldBeInitialized"
        | "isBigEndian"
        | "isBigEndian0"
        | "unalignedAccess0"
        | "loadFence"
        | "storeFence"
        | "fullFence"
        | "unpark" => Behaviour::NOTHING,
        "addressSize" | "addressSize0" => Constant(8),
        "pageSize" => Constant(4096),
        "allocateInstance" => Native(|vm, call| vm.mirrored(call[1]).and_then(|class| vm.instantiate(class))),
        "copyMemory" if descriptor.starts_with("(Ljava/lang/Object;") => Native(copy_memory),
        "throwException" => Native(|vm, call| Err(Stop::Threw(vm.non_null(call[1])?))),
        "park" => Unsupported("threads"),
        _ => return None,
    })
}

/// Takes a `Field`, or a class and a name.
fn field_offset<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let field = match call.arguments.len() {
        2 => named_field(vm, vm.field(call[1], "clazz")?, vm.field(call[1], "name")?)?,
        _ => named_field(vm, call[1], call[2])?,
    };
    Ok(if field.is_static {
        STATIC_OFFSET + u64::from(field.cell)
    } else {
        BASE_OFFSET + FIELD_SIZE * u64::from(field.cell)
    })
}

fn locate<S: Shadow>(vm: &Interpreter<S>, object: u64, offset: u64, prim: Option<Prim>) -> Result<Location, Stop> {
    let outside = || Stop::Forbidden("memory outside any object (Unsafe)".into());
    if let Some(cell) = offset.checked_sub(STATIC_OFFSET) {
        return if cell < vm.heap.statics.len() as u64 { Ok(Location::Static(cell as u32)) } else { Err(outside()) };
    }
    let offset = offset.checked_sub(BASE_OFFSET).ok_or_else(outside)?;
    let element = vm.program.class(vm.class_of(object)).element;
    let scale = element.map_or(FIELD_SIZE, |element| size(element.prim()));
    if offset + size(prim) > scale * u64::from(vm.heap.object(object).length) {
        return Err(outside());
    }
    Ok(match (element.and_then(ClassId::prim), prim) {
        (Some(element), Some(prim)) if element != prim || offset % scale != 0 => {
            Location::Bytes { array: object, offset, prim, big_endian: false }
        }
        _ => Location::Cell(object, (offset / scale) as u32),
    })
}

fn access_unsafely<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let (file, index) = vm.method_at(call.method);
    let method = &file.methods[index];
    let prim = match method.ty.parameters.get(2).or(method.ty.result.as_ref()) {
        Some(Type::Prim(prim)) => Some(*prim),
        _ => None,
    };
    let offset = vm.observer.concretise(call.arguments[2], Concretisation::Native).bits;
    let location = locate(vm, call[1], offset, prim)?;
    access(vm, &method.name, location, prim, &call.arguments[3..])
}

/// The index of the first element whose bits differ, or the complement of how many are left for the caller's own loop.
fn mismatch<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let &[a, a_offset, b, b_offset, length, _] = call.arguments else { return Err(Stop::unverifiable()) };
    let prim = if a.bits == 0 { Prim::Byte } else { vm.element_prim(a.bits) };
    // For smaller elements the callers have such a loop, which keeps the shadows.
    if !matches!(prim, Prim::Long | Prim::Float | Prim::Double) {
        return Ok(Slot::concrete(!length.bits));
    }
    let [a_offset, b_offset] =
        [a_offset, b_offset].map(|offset| vm.observer.concretise(offset, Concretisation::Native).bits);
    let mut index = 0;
    while vm.check_ints(BranchKind::Jump, Slot::concrete(index), Relation::Lt, length) {
        let mut element = |array: u64, offset: u64| {
            locate(vm, array, offset + index * size(Some(prim)), Some(prim)).map(|location| vm.read(location))
        };
        let pair = [element(a.bits, a_offset)?, element(b.bits, b_offset)?];
        if !vm.have_same_bits(prim.num(), pair) {
            return Ok(Slot::concrete(index));
        }
        vm.meter.charge(2);
        index += 1;
    }
    Ok(Slot::concrete(!0))
}

fn copy_memory<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let byte = |vm: &Interpreter<S>, array: usize, index| {
        locate(vm, call[array], call[array + 1].wrapping_add(index), Some(Prim::Byte))
    };
    let bytes: Vec<_> =
        (0..call[5]).map(|index| byte(vm, 1, index).map(|from| vm.read(from))).collect::<Result<_, _>>()?;
    vm.meter.charge(bytes.len());
    for (value, index) in bytes.into_iter().zip(0..) {
        vm.write(byte(vm, 3, index)?, value);
    }
    Ok(0)
}
