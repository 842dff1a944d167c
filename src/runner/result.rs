//! What one run did, as a value that can be kept and compared with another run's.

use std::sync::Arc;

use driver_gen::Value;
use jvm_interp::{ChangedStatic, Reliances, SharedState, Source, Stop, Type};

use super::MathLog;
use crate::trace::{PathRecord, TracedSlot};

pub struct RunResult {
    pub outcome: Outcome,
    pub path: PathRecord,
    /// The edges and probes that the call under test passed, each once, in order.
    pub marks: Vec<u32>,
    /// Those that the steps around it passed.
    pub other_marks: Vec<u32>,
    pub steps: u64,
    /// What the run read besides its inputs, or what the initialiser of one of the user's classes did.
    pub sources: Vec<Source>,
    pub used_inexact_math: bool,
    /// The calls of inexact functions, unless `libm` answered them.
    pub math_log: Option<Arc<MathLog>>,
    /// Empty unless they were asked for and the run finished.
    pub observations: Observations,
    /// What the call relied on besides its arguments, if the runner is auditing and the run entered its target.
    pub reliances: Option<Reliances>,
}

impl RunResult {
    /// The marks of the whole script. One may come more than once.
    pub fn all_marks(&self) -> impl Iterator<Item = u32> {
        self.marks.iter().chain(&self.other_marks).copied()
    }
}

/// How the call under test ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    Returned(Option<TracedSlot>),
    Threw(Exception),
    /// A step before the call threw.
    NotMade(Exception),
    /// The interpreter could not or would not go on from there.
    Stopped(Stop, Option<Location>),
}

#[derive(Clone, Debug)]
pub struct Exception {
    /// An internal name.
    pub class: String,
    pub message: Option<String>,
    /// An instruction failed, such as a division by zero.
    pub raised_by_jvm: bool,
    /// The innermost frame is in the JDK's code.
    pub made_by_jdk: bool,
    /// The innermost line of the user's.
    pub location: Option<Location>,
}

/// A line of the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub class: String,
    /// An index into the class's methods.
    pub method: usize,
    pub line: Option<u32>,
}

/// What a test could see of a run.
#[derive(Default)]
pub struct Observations {
    /// The values of the call under test and of each step after it that ran.
    pub values: Vec<Value>,
    /// What the call under test printed.
    pub printed: String,
    pub changed_statics: Vec<ChangedStatic>,
    /// These two are known only to a runner that logs its initialisers.
    pub shared_state: SharedState,
    /// The call printed, and an object or a static field holds on to `System.out`.
    pub keeps_standard_output: bool,
    /// For each step that gave a reference, its address and its class. Null has address 0 and no class.
    pub(super) references: Vec<Option<(u64, Option<Type>)>>,
}

impl Observations {
    /// The class of the object that a step gave.
    pub fn type_of_step(&self, step: usize) -> Option<&Type> {
        self.references.get(step)?.as_ref()?.1.as_ref()
    }

    /// Whether two steps gave the very same object.
    pub fn is_same_object(&self, first: usize, second: usize) -> bool {
        let address = |step: usize| Some(self.references.get(step)?.as_ref()?.0);
        address(first) == address(second)
    }
}
