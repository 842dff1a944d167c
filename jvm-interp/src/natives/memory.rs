//! `Unsafe` and `VarHandle`, on fields and arrays. With one thread, every access mode is a plain access.

use super::Behaviour::{Constant, Native, Shadowed, Unsupported};
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::link::{ClassId, FieldId};
use crate::observer::Value;
use crate::ops::{Op, Relation, apply};
use crate::outcome::Stop;
use crate::shadow::{BranchKind, Concretisation, Shadow, Slot};
use crate::synthetic::VAR_HANDLE_ACCESS;
use crate::types::{Num, Prim, Type};

const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const HANDLES: &str = "java/lang/invoke/MethodHandles";
const LOOKUP: &str = "java/lang/invoke/MethodHandles$Lookup";

/// An offset counts bytes from here: in an array by the size of its elements, and in an instance 8 for each field.
const BASE_OFFSET: u64 = 16;
const FIELD_SIZE: u64 = 8;
/// Marks the offset of a static field.
const STATIC_OFFSET: u64 = 1 << 40;

#[derive(Clone, Copy)]
pub(super) enum Location {
    Cell(u64, u32),
    Static(u32),
    /// A primitive that is spread over an array's elements, or is a part of one.
    Bytes {
        array: u64,
        offset: u64,
        prim: Prim,
        big_endian: bool,
    },
}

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

fn initialise<S: Shadow>(vm: &mut Interpreter<S>, mirror: u64) -> Result<u64, Stop> {
    vm.mirrored(mirror).and_then(|class| vm.ensure_initialised(class)).map(|()| mirror)
}

/// In bytes. `None` is a reference.
fn size(prim: Option<Prim>) -> u64 {
    match prim {
        Some(Prim::Boolean | Prim::Byte) => 1,
        Some(Prim::Char | Prim::Short) => 2,
        Some(Prim::Long | Prim::Double) => 8,
        _ => 4,
    }
}

fn named_field<S: Shadow>(vm: &mut Interpreter<S>, mirror: u64, name: u64) -> Result<FieldId, Stop> {
    let class = vm.mirrored(mirror)?;
    vm.program.field(class, &vm.text(name), None)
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

fn access_unsafely<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<Value<S>, Stop> {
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
fn mismatch<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<Value<S>, Stop> {
    let &[a, a_offset, b, b_offset, length, _] = call.arguments else { return Err(Stop::unverifiable()) };
    let prim = if a.bits == 0 { Prim::Byte } else { vm.element_prim(a.bits) };
    // For smaller elements the callers have such a loop, which keeps the shadows.
    if !matches!(prim, Prim::Long | Prim::Float | Prim::Double) {
        return Ok(Slot::concrete(!length.bits));
    }
    let bits_type = if prim == Prim::Float { Num::Int } else { Num::Long };
    let mut index = 0;
    while vm.check_ints(BranchKind::Jump, Slot::concrete(index), Relation::Lt, length) {
        let mut bits = |array: Value<S>, offset: Value<S>| -> Result<Value<S>, Stop> {
            let location = locate(vm, array.bits, offset.bits + index * size(Some(prim)), Some(prim))?;
            let element = vm.read(location);
            Ok(if prim == Prim::Long { element } else { vm.compute(Op::ToRawBits(prim.num()), &[element]) })
        };
        let pair = [bits(a, a_offset)?, bits(b, b_offset)?];
        if !vm.observer.check(&vm.site(), BranchKind::Jump, (bits_type, Relation::Eq), pair) {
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

/// Does what an access mode's name says, and returns its result.
fn access<S: Shadow>(
    vm: &mut Interpreter<S>,
    mode: &str,
    location: Location,
    prim: Option<Prim>,
    operands: &[Value<S>],
) -> Result<Value<S>, Stop> {
    let old = vm.read(location);
    let (new, result) = match *operands {
        [] => return Ok(old),
        [expected, new] => {
            let same = if prim.is_some() {
                old.bits == expected.bits
            } else {
                vm.heap.identity(old.bits) == vm.heap.identity(expected.bits)
            };
            (if same { new } else { old }, if mode.contains("Exchange") { old } else { Slot::concrete(same.into()) })
        }
        [operand] => {
            let updates = [
                ("getAndAdd", Op::Add as fn(Num) -> Op),
                ("getAndBitwiseOr", Op::Or),
                ("getAndBitwiseAnd", Op::And),
                ("getAndBitwiseXor", Op::Xor),
            ];
            match (updates.into_iter().find(|(name, _)| mode.starts_with(name)), prim) {
                (None, _) => (operand, old),
                (Some((name, op)), Some(prim)) if name == "getAndAdd" || !prim.num().is_floating() => {
                    let sum = vm.compute(op(prim.num()), &[old, operand]);
                    (if prim.num().prim() == prim { sum } else { vm.compute(Op::Convert(Num::Int, prim), &[sum]) }, old)
                }
                _ => return Err(Stop::unverifiable()),
            }
        }
        _ => return Err(Stop::unverifiable()),
    };
    vm.write(location, new);
    Ok(result)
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

fn access_through_handle<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<Value<S>, Stop> {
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

/// The value of a primitive whose bytes are the low ones of `bits`.
fn from_bytes(prim: Prim, bits: u64) -> u64 {
    match prim {
        Prim::Long | Prim::Double => bits,
        Prim::Float => u64::from(bits as u32),
        _ => apply(Op::Convert(Num::Int, prim), [bits, 0, 0]),
    }
}

impl<S: Shadow> Interpreter<S> {
    /// For each byte of a primitive: the element that has it, and its shift there and in the primitive.
    fn spread(
        &self,
        array: u64,
        offset: u64,
        prim: Prim,
        big_endian: bool,
    ) -> impl Iterator<Item = (u32, u64, u64)> + use<S> {
        let (scale, length) = (size(Some(self.element_prim(array))), size(Some(prim)));
        (0..length).map(move |byte| {
            let at = offset + byte;
            ((at / scale) as u32, at % scale * 8, 8 * if big_endian { length - 1 - byte } else { byte })
        })
    }

    fn element_prim(&self, array: u64) -> Prim {
        self.program.class(self.class_of(array)).element.and_then(ClassId::prim).unwrap_or(Prim::Byte)
    }

    pub(super) fn read(&mut self, location: Location) -> Value<S> {
        match location {
            Location::Cell(object, cell) => self.heap.get(object, cell),
            Location::Static(cell) => self.heap.statics.get(cell as usize),
            Location::Bytes { array, offset, prim, big_endian } => {
                let bytes = self.spread(array, offset, prim, big_endian).map(|(index, from, to)| {
                    (self.observer.concretise(self.heap.get(array, index), Concretisation::Native).bits >> from & 0xFF)
                        << to
                });
                Slot::concrete(from_bytes(prim, bytes.sum()))
            }
        }
    }

    pub(super) fn write(&mut self, location: Location, value: Value<S>) {
        match location {
            Location::Cell(object, cell) => self.heap.set(object, cell, value),
            Location::Static(cell) => self.heap.statics.set(cell as usize, value),
            Location::Bytes { array, offset, prim, big_endian } => {
                let bits = self.observer.concretise(value, Concretisation::Native).bits;
                for (index, to, from) in self.spread(array, offset, prim, big_endian) {
                    let merged = self.heap.get(array, index).bits & !(0xFF << to) | (bits >> from & 0xFF) << to;
                    self.heap.set(array, index, Slot::concrete(from_bytes(self.element_prim(array), merged)));
                }
            }
        }
    }
}
