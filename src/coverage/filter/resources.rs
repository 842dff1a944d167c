//! The closing code of try-with-resources: the handler, and the last copy on the normal path before it.

use std::ops::Range;

use jvm_interp::classfile::{Code, Insn, InvokeKind, Test};

use super::Filtered;
use super::cursor::{Cursor, THROWABLE, take};

/// What is to be left out of the normal path, and of the handler.
type Added = [Range<u32>; 2];

pub fn filter(code: &Code, filtered: &mut Filtered) {
    for handler in code.handlers.iter().filter(|handler| handler.catches.as_deref() == Some(THROWABLE)) {
        for checks_null in [true, false] {
            let closer = || Closer { checks_null, resource: None };
            let start = handler.target;
            let added = since_javac_11(code, start, closer()).or_else(|| before_javac_11(code, start, closer()));
            added.into_iter().flatten().for_each(|instructions| filtered.ignore(instructions));
        }
    }
}

fn since_javac_11(code: &Code, start: u32, mut closer: Closer) -> Option<Added> {
    let mut cursor = Cursor::new(code, start);
    let primary = cursor.store_any()?;
    closer.null_check(&mut cursor)?;
    closer.close_suppressing(&mut cursor, primary)?;
    cursor.rethrow(primary)?;
    let normal = last_before(code, start, |cursor| {
        closer.null_check(cursor)?;
        closer.close(cursor)
    })?;
    Some([normal, start..cursor.at])
}

fn before_javac_11(code: &Code, start: u32, mut closer: Closer) -> Option<Added> {
    let mut cursor = Cursor::new(code, start);
    let caught = cursor.store_any()?;
    cursor.load(caught)?;
    let primary = cursor.store_any()?;
    cursor.rethrow(caught)?;

    let pending = cursor.store_any()?;
    closer.close_by_outcome(&mut cursor, primary)?;
    cursor.rethrow(pending)?;
    let normal = last_before(code, start, |cursor| closer.close_by_outcome(cursor, primary))?;
    Some([normal, start..cursor.at])
}

/// The last match of `pattern` that starts before `end`, with the `goto` that may follow it.
fn last_before(code: &Code, end: u32, mut pattern: impl FnMut(&mut Cursor) -> Option<()>) -> Option<Range<u32>> {
    (0..end).rev().find_map(|start| {
        let mut cursor = Cursor::new(code, start);
        pattern(&mut cursor)?;
        cursor.skip_goto();
        Some(start..cursor.at)
    })
}

/// Matches the pieces of code that close one resource.
struct Closer {
    checks_null: bool,
    /// Its local variable, from the first piece on.
    resource: Option<u16>,
}

impl Closer {
    fn load(&mut self, cursor: &mut Cursor) -> Option<()> {
        let local = cursor.load_any()?;
        (*self.resource.get_or_insert(local) == local).then_some(())
    }

    fn null_check(&mut self, cursor: &mut Cursor) -> Option<()> {
        if self.checks_null {
            self.load(cursor)?;
            take!(cursor, Insn::If(Test::Null, _))?;
        }
        Some(())
    }

    fn close(&mut self, cursor: &mut Cursor) -> Option<()> {
        self.load(cursor)?;
        let Insn::Invoke(InvokeKind::Virtual | InvokeKind::Interface, method) = cursor.any()? else { return None };
        (&*method.name == "close" && &*method.descriptor == "()V").then_some(())
    }

    /// `try { resource.close(); } catch (Throwable t) { primary.addSuppressed(t); }`
    fn close_suppressing(&mut self, cursor: &mut Cursor, primary: u16) -> Option<()> {
        self.close(cursor)?;
        take!(cursor, Insn::Goto(_))?;
        let suppressed = cursor.store_any()?;
        cursor.load(primary)?;
        cursor.load(suppressed)?;
        cursor.call(THROWABLE, "addSuppressed", "(Ljava/lang/Throwable;)V")
    }

    /// Closes in one way or the other as `primary` is null or not. javac 9 and 10 may call a helper for that.
    fn close_by_outcome(&mut self, cursor: &mut Cursor, primary: u16) -> Option<()> {
        self.null_check(cursor)?;
        cursor.load(primary)?;
        let fork = cursor.at;
        if take!(cursor, Insn::If(Test::Null, _)).is_some() {
            self.close_suppressing(cursor, primary)?;
            take!(cursor, Insn::Goto(_))?;
            self.close(cursor)
        } else {
            cursor.at = fork;
            self.load(cursor)?;
            take!(cursor, Insn::Invoke(InvokeKind::Static, helper) if &*helper.name == "$closeResource")
        }
    }
}
