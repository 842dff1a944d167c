//! From a `Code` attribute to [`Code`].
//!
//! The opcodes come in regular families, so arithmetic on them is shorter than a match over `classfile-parser`'s
//! two hundred variants, and it checks switch bounds that would make that crate panic.

use classfile_parser::attribute_info::code_attribute_parser;

use super::parse::Attributes;
use super::pool::Pool;
use super::reader::{Parsed, Reader};
use super::{Code, Constant, Handler, Insn, InvokeKind, Kind, StackOp, Test};
use crate::ops::{Bits, Op, Relation};
use crate::types::{Num, Prim, Type};

/// The JVM's own limit.
const MAX_CODE_LENGTH: usize = 65535;

const RELATIONS: [Relation; 6] = [Relation::Eq, Relation::Ne, Relation::Lt, Relation::Ge, Relation::Gt, Relation::Le];

pub(super) fn code(method: Attributes) -> Parsed<Code> {
    let pool = method.pool;
    let (_, raw) =
        code_attribute_parser(method.find("Code").ok_or("it has no code")?).map_err(|_| "it is cut short")?;
    if raw.code.len() > MAX_CODE_LENGTH {
        return Err("its code is longer than the JVM allows".into());
    }
    let mut code = Code { max_stack: raw.max_stack, max_locals: raw.max_locals, ..Code::default() };
    let mut reader = Reader::new(&raw.code);
    while reader.remaining() > 0 {
        let offset = reader.position() as u32;
        code.offsets.push(offset);
        code.instructions.push(instruction(&mut reader, pool).map_err(|cause| format!("{cause}, at byte {offset}"))?);
    }

    let index_of = |offset: u32| match code.offsets.binary_search(&offset) {
        Ok(index) => Ok(index as u32),
        Err(_) => Err(format!("no instruction starts at byte {offset}")),
    };
    for instruction in &mut code.instructions {
        match instruction {
            Insn::If(_, target) | Insn::Goto(target) | Insn::Jsr(target) => *target = index_of(*target)?,
            Insn::Switch { cases, default, .. } => {
                *default = index_of(*default)?;
                *cases = cases.iter().map(|&(key, target)| Ok((key, index_of(target)?))).collect::<Parsed<_>>()?;
            }
            _ => {}
        }
    }
    for entry in &raw.exception_table {
        let runs_to_end = usize::from(entry.end_pc) == raw.code.len();
        code.handlers.push(Handler {
            start: index_of(entry.start_pc.into())?,
            end: if runs_to_end { code.offsets.len() as u32 } else { index_of(entry.end_pc.into())? },
            target: index_of(entry.handler_pc.into())?,
            catches: pool.optional_class(entry.catch_type)?.cloned(),
        });
    }
    for table in (Attributes { pool, all: &raw.attributes }).named("LineNumberTable") {
        let rows = Reader::new(table).list(|row| Ok((row.u16()?, row.u16()?)))?;
        code.lines.extend(rows.into_iter().filter_map(|(at, line)| Some((index_of(at.into()).ok()?, line.into()))));
    }
    code.lines.sort_by_key(|&(start, _)| start);
    // A library's code is kept for the whole run, and has many short methods.
    code.instructions.shrink_to_fit();
    Ok(code)
}

fn kind(index: u8) -> Kind {
    Num::ALL.get(usize::from(index)).map_or(Kind::Reference, |&num| Kind::Number(num))
}

fn element(index: u8) -> Option<Prim> {
    use Prim::*;
    [Some(Int), Some(Long), Some(Float), Some(Double), None, Some(Byte), Some(Char), Some(Short)][usize::from(index)]
}

fn number(num: Num, value: impl Bits) -> Insn {
    Insn::Push(Constant::Number(num, value.raw()))
}

/// Decodes one instruction. Its jump targets are still byte offsets.
fn instruction(reader: &mut Reader, pool: &Pool) -> Parsed<Insn> {
    let start = reader.position() as u32;
    let near = |reader: &mut Reader| Ok::<_, String>(start.wrapping_add_signed(reader.i16()?.into()));
    let opcode = reader.u8()?;
    Ok(match opcode {
        0 => Insn::Nop,
        1 => Insn::Push(Constant::Null),
        2..=8 => number(Num::Int, i32::from(opcode) - 3),
        9..=10 => number(Num::Long, i64::from(opcode - 9)),
        11..=13 => number(Num::Float, f32::from(opcode - 11)),
        14..=15 => number(Num::Double, f64::from(opcode - 14)),
        16 => number(Num::Int, i32::from(reader.i8()?)),
        17 => number(Num::Int, i32::from(reader.i16()?)),
        18 => Insn::Push(pool.constant(reader.u8()?.into())?),
        19..=20 => Insn::Push(pool.constant(reader.u16()?)?),
        21..=25 => Insn::Load(kind(opcode - 21), reader.u8()?.into()),
        26..=45 => Insn::Load(kind((opcode - 26) / 4), ((opcode - 26) % 4).into()),
        46..=53 => Insn::ArrayLoad(element(opcode - 46)),
        54..=58 => Insn::Store(kind(opcode - 54), reader.u8()?.into()),
        59..=78 => Insn::Store(kind((opcode - 59) / 4), ((opcode - 59) % 4).into()),
        79..=86 => Insn::ArrayStore(element(opcode - 79)),
        87..=95 => {
            use StackOp::*;
            Insn::Stack([Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap][usize::from(opcode - 87)])
        }
        132 => Insn::Increment { local: reader.u8()?.into(), by: reader.i8()?.into() },
        96..=152 => Insn::Compute(operator(opcode)),
        153..=158 => Insn::If(Test::Zero(RELATIONS[usize::from(opcode - 153)]), near(reader)?),
        159..=164 => Insn::If(Test::Ints(RELATIONS[usize::from(opcode - 159)]), near(reader)?),
        165 => Insn::If(Test::Same, near(reader)?),
        166 => Insn::If(Test::NotSame, near(reader)?),
        167 => Insn::Goto(near(reader)?),
        168 => Insn::Jsr(near(reader)?),
        169 => Insn::Ret(reader.u8()?.into()),
        170..=171 => switch(reader, start, opcode == 170)?,
        172..=176 => Insn::Return(Some(kind(opcode - 172))),
        177 => Insn::Return(None),
        178 => Insn::GetStatic(pool.member(reader.u16()?)?),
        179 => Insn::PutStatic(pool.member(reader.u16()?)?),
        180 => Insn::GetField(pool.member(reader.u16()?)?),
        181 => Insn::PutField(pool.member(reader.u16()?)?),
        182 => Insn::Invoke(InvokeKind::Virtual, pool.member(reader.u16()?)?),
        183 => Insn::Invoke(InvokeKind::Special, pool.member(reader.u16()?)?),
        184 => Insn::Invoke(InvokeKind::Static, pool.member(reader.u16()?)?),
        185 => Insn::Invoke(InvokeKind::Interface, pool.member((reader.u32()? >> 16) as u16)?),
        186 => match pool.constant((reader.u32()? >> 16) as u16)? {
            Constant::Dynamic(site) => Insn::InvokeDynamic(site),
            _ => return Err("invokedynamic names no call site".into()),
        },
        187 => Insn::New(pool.class(reader.u16()?)?.clone()),
        188 => {
            use Prim::*;
            let index = usize::from(reader.u8()?.wrapping_sub(4));
            let prim = [Boolean, Char, Float, Double, Byte, Short, Int, Long].get(index).copied();
            Insn::NewArray(Type::Prim(prim.ok_or("newarray names no type")?).array(), 1)
        }
        189 => Insn::NewArray(pool.class_type(reader.u16()?)?.array(), 1),
        190 => Insn::ArrayLength,
        191 => Insn::Throw,
        192 => Insn::CheckCast(pool.class_type(reader.u16()?)?),
        193 => Insn::InstanceOf(pool.class_type(reader.u16()?)?),
        194 => Insn::MonitorEnter,
        195 => Insn::MonitorExit,
        196 => wide(reader)?,
        197 => Insn::NewArray(pool.class_type(reader.u16()?)?, reader.u8()?),
        198 => Insn::If(Test::Null, near(reader)?),
        199 => Insn::If(Test::NotNull, near(reader)?),
        200 => Insn::Goto(start.wrapping_add_signed(reader.i32()?)),
        201 => Insn::Jsr(start.wrapping_add_signed(reader.i32()?)),
        _ => return Err(format!("{opcode} is not an opcode")),
    })
}

fn operator(opcode: u8) -> Op {
    let index = usize::from(opcode);
    match opcode {
        96..=119 => [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Neg][(index - 96) / 4](Num::ALL[index % 4]),
        120..=131 => [Op::Shl, Op::Shr, Op::Ushr, Op::And, Op::Or, Op::Xor][(index - 120) / 2](Num::ALL[index % 2]),
        133..=144 => {
            // Each type is cast to the three others, in order.
            let (from, nth) = ((index - 133) / 3, (index - 133) % 3);
            Op::Convert(Num::ALL[from], Num::ALL[nth + usize::from(nth >= from)].prim())
        }
        145..=147 => Op::Convert(Num::Int, [Prim::Byte, Prim::Char, Prim::Short][index - 145]),
        148 => Op::CompareNanLess(Num::Long),
        149 => Op::CompareNanLess(Num::Float),
        150 => Op::CompareNanGreater(Num::Float),
        151 => Op::CompareNanLess(Num::Double),
        _ => Op::CompareNanGreater(Num::Double),
    }
}

fn wide(reader: &mut Reader) -> Parsed<Insn> {
    let (opcode, local) = (reader.u8()?, reader.u16()?);
    Ok(match opcode {
        21..=25 => Insn::Load(kind(opcode - 21), local),
        54..=58 => Insn::Store(kind(opcode - 54), local),
        132 => Insn::Increment { local, by: reader.i16()? },
        169 => Insn::Ret(local),
        _ => return Err(format!("opcode {opcode} has no wide form")),
    })
}

fn switch(reader: &mut Reader, start: u32, dense: bool) -> Parsed<Insn> {
    reader.take(reader.position().next_multiple_of(4) - reader.position())?;
    let target = |reader: &mut Reader| Ok::<_, String>(start.wrapping_add_signed(reader.i32()?));
    let default = target(reader)?;
    let cases: Vec<_> = if dense {
        (reader.i32()?..=reader.i32()?).map(|key| Ok((key, target(reader)?))).collect::<Parsed<_>>()?
    } else {
        (0..reader.u32()?).map(|_| Ok((reader.i32()?, target(reader)?))).collect::<Parsed<_>>()?
    };
    if !cases.is_sorted_by(|a, b| a.0 < b.0) {
        return Err("the keys of a switch are out of order".into());
    }
    Ok(Insn::Switch { cases: cases.into(), default, dense })
}
