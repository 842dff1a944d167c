//! Matching runs of instructions.

use jvm_interp::Num;
use jvm_interp::classfile::{Code, Constant, Insn, Kind, StackOp};

pub const THROWABLE: &str = "java/lang/Throwable";

/// Each method takes one instruction, and gives `None` if that isn't the one asked for.
pub struct Cursor<'a> {
    code: &'a Code,
    /// The next instruction.
    pub at: u32,
}

/// Takes one instruction if it matches a pattern.
macro_rules! take {
    ($cursor:expr, $pattern:pat $(if $guard:expr)?) => {
        $cursor.any().filter(|insn| matches!(insn, $pattern $(if $guard)?)).map(|_| ())
    };
}
pub(super) use take;

impl<'a> Cursor<'a> {
    pub fn new(code: &'a Code, at: u32) -> Cursor<'a> {
        Cursor { code, at }
    }

    pub fn any(&mut self) -> Option<&'a Insn> {
        self.at += 1;
        self.code.instructions.get(self.at as usize - 1)
    }

    /// Loads any reference, and gives its local variable.
    pub fn load_any(&mut self) -> Option<u16> {
        match self.any()? {
            Insn::Load(Kind::Reference, local) => Some(*local),
            _ => None,
        }
    }

    /// Stores a reference, and gives its local variable.
    pub fn store_any(&mut self) -> Option<u16> {
        match self.any()? {
            Insn::Store(Kind::Reference, local) => Some(*local),
            _ => None,
        }
    }

    pub fn load(&mut self, local: u16) -> Option<()> {
        (self.load_any()? == local).then_some(())
    }

    pub fn push_int(&mut self, value: i32) -> Option<()> {
        take!(self, Insn::Push(Constant::Number(Num::Int, bits)) if *bits as i32 == value)
    }

    pub fn call(&mut self, class: &str, name: &str, descriptor: &str) -> Option<()> {
        take!(self, Insn::Invoke(_, to) if (&*to.class, &*to.name, &*to.descriptor) == (class, name, descriptor))
    }

    /// Takes two instructions: `new` and `dup`.
    pub fn allocate(&mut self, class: &str) -> Option<()> {
        take!(self, Insn::New(new) if **new == *class)?;
        take!(self, Insn::Stack(StackOp::Dup))
    }

    /// Takes two instructions, which throw a local variable.
    pub fn rethrow(&mut self, local: u16) -> Option<()> {
        self.load(local)?;
        take!(self, Insn::Throw)
    }

    /// Takes a `goto` if one is next.
    pub fn skip_goto(&mut self) {
        if matches!(self.code.instructions.get(self.at as usize), Some(Insn::Goto(_))) {
            self.at += 1;
        }
    }
}
