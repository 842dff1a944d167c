//! A method's instructions, one for each in the class file, with constants and jumps resolved.

use std::sync::Arc;

use crate::ops::{Op, Relation};
use crate::types::{Num, Prim, Type};

/// The body of a method. Every position is an index into `instructions`.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub instructions: Vec<Insn>,
    /// The byte offset of each instruction, as `javap` shows it.
    pub offsets: Vec<u32>,
    pub handlers: Vec<Handler>,
    /// The line number table, as (first instruction, line), sorted by instruction.
    pub lines: Vec<(u32, u32)>,
}

impl Code {
    pub fn line_of(&self, instruction: u32) -> Option<u32> {
        let after = self.lines.partition_point(|&(start, _)| start <= instruction);
        after.checked_sub(1).map(|entry| self.lines[entry].1)
    }

    /// Whether a jump or an exception can lead to the instruction.
    pub fn is_jumped_to(&self, instruction: u32) -> bool {
        self.instructions.iter().any(|from| from.jump_targets().any(|target| target == instruction))
            || self.handlers.iter().any(|handler| handler.target == instruction)
    }

    /// The type of the numbers that an `if` compares, if its operand always comes from a three-way comparison.
    pub fn comparison_before(&self, instruction: u32) -> Option<Num> {
        match self.instructions[..=instruction as usize] {
            [.., Insn::Compute(Op::CompareNanLess(num) | Op::CompareNanGreater(num)), Insn::If(Test::Zero(_), _)] => {
                (!self.is_jumped_to(instruction)).then_some(num)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u32,
    /// Exclusive.
    pub end: u32,
    pub target: u32,
    /// `None` catches everything.
    pub catches: Option<Arc<str>>,
}

/// A field or method, by the names in the class file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemberRef {
    /// An internal class name, or a descriptor for a method of an array.
    pub class: Arc<str>,
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
}

impl MemberRef {
    pub fn new(class: &str, name: &str, descriptor: &str) -> MemberRef {
        MemberRef { class: class.into(), name: name.into(), descriptor: descriptor.into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    /// Raw bits.
    Number(Num, u64),
    /// UTF-16, since a Java string may hold a lone surrogate.
    String(Arc<[u16]>),
    Class(Type),
    MethodType(Arc<str>),
    /// A reference kind of JVMS 5.4.3.5, and its member.
    MethodHandle(u8, MemberRef),
    Dynamic(Arc<Dynamic>),
}

impl Constant {
    /// The type of a constant such as `int.class`, which a class file has to compute.
    pub fn primitive_class(&self) -> Option<Prim> {
        let Constant::Dynamic(constant) = self else { return None };
        let is_primitive_class = &*constant.bootstrap.name == "primitiveClass";
        Prim::from_descriptor(constant.name.parse().ok().filter(|_| is_primitive_class)?)
    }
}

/// A call site or constant that a bootstrap method makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Dynamic {
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
    pub bootstrap: MemberRef,
    pub arguments: Vec<Constant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InvokeKind {
    Static,
    Special,
    Virtual,
    Interface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

/// What a local variable or a result holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number(Num),
    Reference,
}

impl Kind {
    pub fn of(ty: &Type) -> Kind {
        match ty {
            Type::Prim(prim) => Kind::Number(prim.num()),
            _ => Kind::Reference,
        }
    }

    /// How many local variables it takes.
    pub fn width(self) -> usize {
        if matches!(self, Kind::Number(Num::Long | Num::Double)) { 2 } else { 1 }
    }
}

/// The test of a conditional jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// An `int` against zero.
    Zero(Relation),
    Ints(Relation),
    Same,
    NotSame,
    Null,
    NotNull,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Insn {
    Nop,
    Push(Constant),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment {
        local: u16,
        by: i16,
    },
    /// `None` is an array of references. `Byte` stands for `boolean` too.
    ArrayLoad(Option<Prim>),
    ArrayStore(Option<Prim>),
    ArrayLength,
    Stack(StackOp),
    /// Arithmetic, casts and three-way comparisons.
    Compute(Op),
    If(Test, u32),
    Goto(u32),
    /// `cases` is sorted by key. A `tableswitch` is `dense`, and its gaps are cases that lead to `default`.
    Switch {
        cases: Arc<[(i32, u32)]>,
        default: u32,
        dense: bool,
    },
    Jsr(u32),
    Ret(u16),
    Return(Option<Kind>),
    Throw,
    GetStatic(MemberRef),
    PutStatic(MemberRef),
    GetField(MemberRef),
    PutField(MemberRef),
    Invoke(InvokeKind, MemberRef),
    InvokeDynamic(Arc<Dynamic>),
    New(Arc<str>),
    /// The type of the array itself, and how many lengths are on the stack.
    NewArray(Type, u8),
    CheckCast(Type),
    InstanceOf(Type),
    MonitorEnter,
    MonitorExit,
}

impl Insn {
    /// Where it may jump to. A switch gives each case's target, repeats included, and then its default.
    pub fn jump_targets(&self) -> impl Iterator<Item = u32> {
        let (cases, last) = match self {
            Insn::If(_, target) | Insn::Goto(target) | Insn::Jsr(target) => (&[][..], Some(*target)),
            Insn::Switch { cases, default, .. } => (&cases[..], Some(*default)),
            _ => (&[][..], None),
        };
        cases.iter().map(|&(_, target)| target).chain(last)
    }

    /// Whether the next instruction can run straight after this one.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Insn::Goto(_) | Insn::Switch { .. } | Insn::Jsr(_) | Insn::Ret(_) | Insn::Return(_) | Insn::Throw
        )
    }
}
