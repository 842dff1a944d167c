//! Reading the current or last run.

use std::sync::Arc;

use super::Interpreter;
use crate::classfile::ClassFile;
use crate::environment::Influences;
use crate::outcome::Thrown;
use crate::shadow::{MethodId, Shadow, Site, Slot, Source};
use crate::types::Type;

impl<S: Shadow> Interpreter<S> {
    /// `None` for null.
    pub fn type_of(&self, reference: Slot<S::Tag>) -> Option<Type> {
        self.program.type_of(self.class_of(reference.bits))
    }

    /// Unlike `get_element`, this keeps no element from being collected once a later call has taken it out.
    pub fn array_elements(&self, array: Slot<S::Tag>) -> Vec<Slot<S::Tag>> {
        self.heap.contents(array.bits).to_vec()
    }

    pub fn string_value(&self, string: Slot<S::Tag>) -> Vec<u16> {
        self.utf16(string.bits)
    }

    pub fn thrown(&self, exception: Slot<S::Tag>) -> Thrown {
        let backtrace = self.backtraces.get(exception.bits).cloned().unwrap_or_default();
        let message = self.field(exception.bits, "detailMessage").ok().filter(|&message| message != 0);
        Thrown {
            class: self.program.class(self.class_of(exception.bits)).name.to_string(),
            message: message.map(|message| self.text(message)),
            raised_by_jvm: backtrace.raised_by_jvm,
            trace: backtrace.sites,
        }
    }

    /// The innermost frames where the last stop other than an exception happened, innermost first.
    pub fn stop_trace(&self) -> Vec<Site> {
        self.stop_trace.clone()
    }

    pub fn steps(&self) -> u64 {
        self.meter.steps()
    }

    /// Each mark that fired, once, in the order of first firing.
    pub fn marks(&self) -> &[u32] {
        self.marks.fired()
    }

    /// Moves the marks so far to `fired`, so that each shows again if it fires later in the run.
    pub fn take_marks(&mut self, fired: &mut Vec<u32>) {
        fired.extend(self.marks.fired());
        self.marks.clear();
    }

    /// The marks that have fired in static initialisers, over the interpreter's life.
    pub fn initialiser_marks(&self) -> &[u32] {
        self.initialiser_marks.fired()
    }

    /// What went to `System.out`.
    pub fn printed(&self) -> &str {
        self.console.text()
    }

    /// The sources that the run touched, or that a static initialiser outside the JDK did before it.
    pub fn sources(&self) -> Vec<Source> {
        self.influences().sources()
    }

    /// Whether the run used an inexact function, or a static initialiser outside the JDK did before it.
    pub fn used_inexact_math(&self) -> bool {
        self.influences().inexact_math
    }

    /// The same for the functions of `Math` alone. Those of `StrictMath` give one result on every platform.
    pub fn used_platform_math(&self) -> bool {
        self.influences().platform_math
    }

    fn influences(&self) -> Influences {
        self.environment.influences.with(self.environment.lasting_influences)
    }

    /// A method's class, and its index among the methods of that.
    pub fn method_at(&self, id: MethodId) -> (Arc<ClassFile>, usize) {
        let method = self.program.method(id);
        (method.file.clone(), method.index)
    }
}
