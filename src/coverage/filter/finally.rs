//! javac copies a `finally` block to each way out of its `try`. All copies count as the one in the handler.

use std::mem::discriminant;
use std::ops::Range;

use jvm_interp::Num;
use jvm_interp::classfile::{Code, Constant, Handler, Insn, Kind};
use rustc_hash::FxHashSet;

use super::Filtered;
use super::cursor::Cursor;

pub fn filter(code: &Code, filtered: &mut Filtered) {
    let mut seen = FxHashSet::default();
    for handler in code.handlers.iter().filter(|handler| handler.catches.is_none() && seen.insert(handler.target)) {
        if let Some(block) = block_in_handler(code, handler.target) {
            for copy in exits(code, handler.target) {
                merge_if_copy(code, block.clone(), copy, filtered);
            }
        }
    }
}

/// The instructions between storing the exception and throwing it again.
fn block_in_handler(code: &Code, handler: u32) -> Option<Range<u32>> {
    let thrown = Cursor::new(code, handler).store_any()?;
    let start = handler + 1;
    let length =
        code.instructions[start as usize..].iter().position(|insn| *insn == Insn::Load(Kind::Reference, thrown))?;
    let end = start + length as u32;
    Cursor::new(code, end).rethrow(thrown)?;
    (length > 0).then_some(start..end)
}

/// The instructions at which control leaves the ranges that `handler` guards.
fn exits(code: &Code, handler: u32) -> Vec<u32> {
    let ranges: Vec<&Handler> = code.handlers.iter().filter(|range| range.target == handler).collect();
    let mut exits = Vec::new();
    for range in &ranges {
        let guarded = code.instructions.get(range.start as usize..range.end as usize).unwrap_or_default();
        exits.extend(guarded.iter().filter_map(|insn| match insn {
            Insn::If(_, target) | Insn::Goto(target) => Some(*target),
            _ => None,
        }));
        if !matches!(guarded.last(), None | Some(Insn::Goto(_) | Insn::Return(_) | Insn::Throw)) {
            exits.push(range.end);
        }
        // An empty `catch` only stores its exception, and javac may leave that unguarded.
        let is_catch =
            |other: &&Handler| (other.start, other.end) == (range.start, range.end) && other.target != handler;
        exits.extend(code.handlers.iter().filter(is_catch).map(|catch| catch.target + 1));
    }
    exits.retain(|exit| !ranges.iter().any(|range| (range.start..range.end).contains(exit)));
    exits
}

fn merge_if_copy(code: &Code, block: Range<u32>, copy: u32, filtered: &mut Filtered) {
    let original = &code.instructions[block.start as usize..block.end as usize];
    let Some(candidate) = code.instructions.get(copy as usize..copy as usize + original.len()) else { return };
    if !original.iter().zip(candidate).all(|(a, b)| same_opcode(a, b)) {
        return;
    }
    for (original, copy) in block.clone().zip(copy..) {
        filtered.merge(original, copy);
    }
    filtered.ignore(block.start - 1..block.start);
    filtered.ignore(block.end..block.end + 2);

    let end = copy + original.len() as u32;
    let mut after = Cursor::new(code, end);
    after.skip_goto();
    filtered.ignore(end..after.at);
}

/// Copies differ in their local variables and jump targets, so operands are not compared.
fn same_opcode(a: &Insn, b: &Insn) -> bool {
    match (a, b) {
        (Insn::Load(a, _), Insn::Load(b, _)) | (Insn::Store(a, _), Insn::Store(b, _)) => a == b,
        (Insn::If(a, _), Insn::If(b, _)) => a == b,
        (Insn::Invoke(a, _), Insn::Invoke(b, _)) => a == b,
        (Insn::Switch { dense: a, .. }, Insn::Switch { dense: b, .. }) => a == b,
        (Insn::Push(a), Insn::Push(b)) => a == b || operand(a).is_some_and(|form| operand(b) == Some(form)),
        (Insn::ArrayLoad(_) | Insn::ArrayStore(_) | Insn::Stack(_) | Insn::Compute(_) | Insn::Return(_), _) => a == b,
        _ => discriminant(a) == discriminant(b),
    }
}

#[derive(PartialEq)]
enum Operand {
    Byte,
    Short,
    PoolIndex,
}

/// How javac pushes a constant. `None` for those with an opcode of their own.
fn operand(constant: &Constant) -> Option<Operand> {
    match *constant {
        Constant::Null => None,
        Constant::Number(Num::Int, bits) => match bits as i32 {
            -1..=5 => None,
            value if i8::try_from(value).is_ok() => Some(Operand::Byte),
            value if i16::try_from(value).is_ok() => Some(Operand::Short),
            _ => Some(Operand::PoolIndex),
        },
        Constant::Number(Num::Long, 0 | 1) => None,
        Constant::Number(Num::Float, bits) if [0.0, 1.0, 2.0].map(f32::to_bits).contains(&(bits as u32)) => None,
        Constant::Number(Num::Double, bits) if [0.0, 1.0].map(f64::to_bits).contains(&bits) => None,
        _ => Some(Operand::PoolIndex),
    }
}
