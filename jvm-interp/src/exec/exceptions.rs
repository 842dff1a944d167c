//! Raising exceptions, and finding their handlers.

use crate::interpreter::Interpreter;
use crate::link::{ClassId, HOST_PC};
use crate::outcome::Stop;
use crate::shadow::{Shadow, Site, Slot};

/// How many of the innermost frames a trace keeps.
const MAX_TRACE_LENGTH: usize = 64;

/// Where an exception was made.
#[derive(Clone, Default)]
pub(crate) struct Backtrace {
    pub sites: Vec<Site>,
    pub raised_by_jvm: bool,
}

impl<S: Shadow> Interpreter<S> {
    pub(crate) fn trace(&self, skip_while: impl Fn(&Site) -> bool) -> Vec<Site> {
        self.call_stack().skip_while(skip_while).take(MAX_TRACE_LENGTH).collect()
    }

    /// Makes an exception as the JVM does. The result may be another stop, if making it fails.
    pub(crate) fn raise(&mut self, class: &str, message: &str) -> Stop {
        self.try_raise(class, message).map_or_else(|stop| stop, Stop::Threw)
    }

    /// The JVM's exceptions have no state but `Throwable`'s, so this sets that and saves running their constructors.
    fn try_raise(&mut self, class: &str, message: &str) -> Result<u64, Stop> {
        let class = self.program.load(class)?;
        let exception = self.instantiate(class)?;
        let message = match (message, self.environment.variant) {
            ("", _) => 0,
            (message, 0) => self.string(message)?,
            (message, variant) => self.string(&format!("{variant}: {message}"))?,
        };
        let none_suppressed = self.static_named("java/lang/Throwable", "SUPPRESSED_SENTINEL")?;
        let no_trace = self.static_named("java/lang/Throwable", "UNASSIGNED_STACK")?;
        let fields = [
            ("detailMessage", message),
            ("cause", exception),
            ("suppressedExceptions", none_suppressed),
            ("stackTrace", no_trace),
        ];
        for (field, value) in fields {
            self.set_field(exception, field, value)?;
        }
        self.backtraces.insert(exception, Backtrace { sites: self.trace(|_| false), raised_by_jvm: true });
        Ok(exception)
    }

    pub(crate) fn null_pointer(&mut self) -> Stop {
        self.raise("java/lang/NullPointerException", "")
    }

    pub(crate) fn non_null(&mut self, reference: u64) -> Result<u64, Stop> {
        if reference == 0 { Err(self.null_pointer()) } else { Ok(reference) }
    }

    pub(crate) fn class_cast(&mut self, from: ClassId, to: ClassId) -> Stop {
        let [from, to] = [from, to].map(|class| self.program.class(class).java_name());
        self.raise("java/lang/ClassCastException", &format!("class {from} cannot be cast to class {to}"))
    }

    /// Goes to the nearest handler, or returns the exception if Rust code is nearer.
    pub(super) fn unwind(&mut self, exception: u64) -> Result<(), Stop> {
        // A handler may lead back to its own `throw` without any jump.
        self.meter.charge(1);
        self.meter.check()?;
        self.meter.forget_state();
        let class = self.class_of(exception);
        while self.at.pc != HOST_PC {
            let instruction = self.site().instruction;
            let body = self.program.method_at(self.at.pc).body.as_ref().expect("a method that runs has a body");
            let handler = body.handlers.iter().find(|(handler, _)| {
                (handler.start..handler.end).contains(&instruction)
                    && handler.catches.as_ref().is_none_or(|name| self.program.extends(class, name))
            });
            if let Some(&(_, pc)) = handler {
                self.set_register(body.stack_base, Slot::concrete(exception));
                self.at.pc = pc;
                return Ok(());
            }
            self.at = self.frames.pop().expect("every frame has a caller");
        }
        Err(Stop::Threw(exception))
    }
}
