//! What javac adds for `assert`, `synchronized`, switches and record patterns.
//!
//! Each matcher gives the instructions to leave out.

use std::ops::Range;

use jvm_interp::classfile::{ClassFile, Code, Constant, Insn, Kind, MemberRef, Test};
use jvm_interp::names::STRING;
use jvm_interp::{Num, Relation};

use super::Filtered;
use super::cursor::{Cursor, THROWABLE, take};

const INT: Kind = Kind::Number(Num::Int);
const MATCH_EXCEPTION: &str = "java/lang/MatchException";
const MESSAGE_AND_CAUSE: &str = "(Ljava/lang/String;Ljava/lang/Throwable;)V";

pub fn filter(class: &ClassFile, code: &Code, filtered: &mut Filtered) {
    for (at, insn) in (0..).zip(&code.instructions) {
        let added = match insn {
            Insn::Push(Constant::Class(_)) => assertion_set_up(class, code, at),
            Insn::GetStatic(field) if is_assertion_flag(class, field) => assertion_test(code, at + 1),
            Insn::Switch { default, .. } => string_lookup(code, at, *default)
                .or_else(|| added_default(code, at, *default).inspect(|_| filtered.exhaustive_switches.push(at))),
            _ => None,
        };
        filtered.ignore(added.unwrap_or_default());
    }
    for handler in &code.handlers {
        let added = match handler.catches.as_deref() {
            None if handler.start != handler.target => unlock_and_rethrow(code, handler.target),
            Some(THROWABLE) => failed_record_accessor(code, handler.target),
            _ => None,
        };
        filtered.ignore(added.unwrap_or_default());
    }
}

fn is_assertion_flag(class: &ClassFile, field: &MemberRef) -> bool {
    &*field.name == "$assertionsDisabled" && *field.class == class.name
}

fn assertion_set_up(class: &ClassFile, code: &Code, start: u32) -> Option<Range<u32>> {
    let mut cursor = Cursor::new(code, start + 1);
    cursor.call("java/lang/Class", "desiredAssertionStatus", "()Z")?;
    take!(cursor, Insn::If(Test::Zero(Relation::Ne), _))?;
    cursor.push_int(1)?;
    take!(cursor, Insn::Goto(_))?;
    cursor.push_int(0)?;
    take!(cursor, Insn::PutStatic(field) if is_assertion_flag(class, field))?;
    Some(start..cursor.at)
}

fn assertion_test(code: &Code, start: u32) -> Option<Range<u32>> {
    take!(Cursor::new(code, start), Insn::If(Test::Zero(Relation::Ne), _))?;
    Some(start..start + 1)
}

fn unlock_and_rethrow(code: &Code, start: u32) -> Option<Range<u32>> {
    let mut cursor = Cursor::new(code, start);
    let thrown = cursor.store_any()?;
    cursor.load_any()?;
    take!(cursor, Insn::MonitorExit)?;
    cursor.rethrow(thrown)?;
    Some(start..cursor.at)
}

fn failed_record_accessor(code: &Code, start: u32) -> Option<Range<u32>> {
    let mut cursor = Cursor::new(code, start);
    let cause = cursor.store_any()?;
    cursor.allocate(MATCH_EXCEPTION)?;
    cursor.load(cause)?;
    cursor.call(THROWABLE, "toString", "()Ljava/lang/String;")?;
    cursor.load(cause)?;
    cursor.call(MATCH_EXCEPTION, "<init>", MESSAGE_AND_CAUSE)?;
    take!(cursor, Insn::Throw)?;
    Some(start..cursor.at)
}

/// The switch on a string's hash code, which finds the number of the case for a second switch at `end`.
fn string_lookup(code: &Code, switch: u32, end: u32) -> Option<Range<u32>> {
    let mut cursor = Cursor::new(code, switch.checked_sub(4)?);
    cursor.push_int(-1)?;
    let &Insn::Store(INT, case) = cursor.any()? else { return None };
    let string = cursor.load_any()?;
    cursor.call(STRING, "hashCode", "()I")?;
    cursor.any()?;
    while cursor.at != end {
        cursor.load(string)?;
        take!(cursor, Insn::Push(Constant::String(_)))?;
        cursor.call(STRING, "equals", "(Ljava/lang/Object;)Z")?;
        take!(cursor, Insn::If(Test::Zero(Relation::Eq), _))?;
        cursor.any()?;
        take!(cursor, Insn::Store(INT, local) if *local == case)?;
        if cursor.at != end {
            take!(cursor, Insn::Goto(target) if *target == end)?;
        }
    }
    take!(cursor, Insn::Load(INT, local) if *local == case)?;
    take!(cursor, Insn::Switch { .. })?;
    Some(switch..end)
}

/// The default of an exhaustive switch. One that a person wrote is told apart by its line.
fn added_default(code: &Code, switch: u32, start: u32) -> Option<Range<u32>> {
    let starts_a_line = code.lines.binary_search_by_key(&start, |&(first, _)| first).is_ok();
    if starts_a_line && code.line_of(start) != code.line_of(switch) {
        return None;
    }
    let mut cursor = Cursor::new(code, start);
    if cursor.allocate(MATCH_EXCEPTION).is_some() {
        take!(cursor, Insn::Push(Constant::Null))?;
        take!(cursor, Insn::Push(Constant::Null))?;
        cursor.call(MATCH_EXCEPTION, "<init>", MESSAGE_AND_CAUSE)?;
    } else {
        let before_java_21 = "java/lang/IncompatibleClassChangeError";
        cursor.at = start;
        cursor.allocate(before_java_21)?;
        cursor.call(before_java_21, "<init>", "()V")?;
    }
    take!(cursor, Insn::Throw)?;
    Some(start..cursor.at)
}
