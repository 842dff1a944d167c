//! What bounds a run, and how one ends.

use crate::class_path::LoadError;
use crate::classfile::MemberRef;
use crate::shadow::Site;

/// The limits of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// About one for each bytecode instruction.
    pub steps: u64,
    /// Nested calls.
    pub depth: u32,
    /// Bytes in use, at 8 for each field or element and 16 for each object. Garbage is collected when they run out.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: 5_000_000, depth: 2_000, memory: 64 << 20 }
    }
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    Steps,
    Depth,
    Memory,
}

/// Why a call didn't return. The program can catch only the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Holds the exception's reference. The run may go on with more calls.
    Threw(u64),
    Limit(Limit),
    /// The same state came round again at the head of this loop.
    Hang(Site),
    Exit(i32),
    /// The program reached for something outside the JVM, or for state that the whole JVM shares.
    Forbidden(String),
    /// The program needs something that the interpreter lacks, or a class that doesn't load.
    Unsupported(String),
    /// It needs this class, which is not on the class path.
    MissingClass(String),
    /// A driver's assumption was false.
    Abandoned,
    /// A class must be initialised first. The body of a run passes this on, and is run again.
    Restart,
}

impl From<LoadError> for Stop {
    fn from(error: LoadError) -> Stop {
        match error {
            LoadError::NotFound(class) => Stop::MissingClass(class),
            _ => Stop::Unsupported(error.to_string()),
        }
    }
}

impl Stop {
    /// The code did something that the JVM's verifier would have refused.
    pub(crate) fn unverifiable() -> Stop {
        Stop::Unsupported("bytecode that uses a value as the wrong type".into())
    }
}

/// An exception.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thrown {
    /// An internal class name.
    pub class: String,
    /// The message that was given to `Throwable`'s constructor.
    pub message: Option<String>,
    pub raised_by_jvm: bool,
    /// Where it was made: the innermost frames, innermost first.
    pub trace: Vec<Site>,
}

/// A static field that a run left different from how it found it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangedStatic {
    pub field: MemberRef,
    pub reassigned: bool,
    /// Something that can be reached from its initial value has changed.
    pub contents_changed: bool,
}

/// How a run can affect other runs in the same JVM, or be affected by them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SharedState {
    /// What it gives, or what it leaves behind, depends on which classes were initialised before it.
    pub is_order_dependent: bool,
    /// It needs classes whose initialisers need each other, so two threads can deadlock in them.
    pub has_initialiser_cycle: bool,
    /// It needs a class whose initialiser prints, which only the first run to do so will see.
    pub has_printing_initialiser: bool,
    /// It wrote to static state, even if it then put the old value back.
    pub writes_statics: bool,
}
