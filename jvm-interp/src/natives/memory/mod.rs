//! `Unsafe` and `VarHandle`, on fields and arrays. With one thread, every access mode is a plain access.

mod handles;
mod offsets;

use super::{Behaviour, Signature};
use crate::interpreter::Interpreter;
use crate::link::{ClassId, FieldId};
use crate::observer::SlotOf;
use crate::ops::{Op, Relation, apply};
use crate::outcome::Stop;
use crate::shadow::{BranchKind, Concretisation, Shadow, Slot};
use crate::types::{Num, Prim};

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

pub(super) fn find<S: Shadow>(signature: Signature) -> Option<Behaviour<S>> {
    offsets::find(signature).or_else(|| handles::find(signature))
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
    let name = vm.argument_text(name)?;
    vm.program.field(class, &name, None)
}

/// Does what an access mode's name says, and returns its result.
fn access<S: Shadow>(
    vm: &mut Interpreter<S>,
    mode: &str,
    location: Location,
    prim: Option<Prim>,
    operands: &[SlotOf<S>],
) -> Result<SlotOf<S>, Stop> {
    let old = vm.read(location);
    let (new, result) = match *operands {
        [] => return Ok(old),
        [expected, new] => {
            let same = is_expected(vm, prim, old, expected);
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

/// The test of a compare-and-set, which is a branch like any other. Floating-point numbers are compared by their bits.
fn is_expected<S: Shadow>(vm: &mut Interpreter<S>, prim: Option<Prim>, found: SlotOf<S>, expected: SlotOf<S>) -> bool {
    let Some(num) = prim.map(Prim::num) else { return vm.heap.identity(found.bits) == vm.heap.identity(expected.bits) };
    // An update loop expects the very value that it has just read, whatever that is.
    found == expected || vm.have_same_bits(num, [found, expected])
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

    /// Compares two numbers, and tells the shadow.
    fn have_same_bits(&mut self, num: Num, pair: [SlotOf<S>; 2]) -> bool {
        let to_bits = Op::ToRawBits(num);
        let (num, pair) = if num.is_floating() {
            (to_bits.result(), pair.map(|value| self.compute(to_bits, &[value])))
        } else {
            (num, pair)
        };
        self.observer.check(&self.site(), BranchKind::Jump, (num, Relation::Eq), pair)
    }

    fn element_prim(&self, array: u64) -> Prim {
        self.program.class(self.class_of(array)).element.and_then(ClassId::prim).unwrap_or(Prim::Byte)
    }

    pub(super) fn read(&mut self, location: Location) -> SlotOf<S> {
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

    pub(super) fn write(&mut self, location: Location, value: SlotOf<S>) {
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
