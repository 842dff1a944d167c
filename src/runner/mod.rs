//! Runs scripts in the interpreter.

mod evaluate;
mod math;
mod opaque;
mod read;
mod supplied;

use std::sync::Arc;

use driver_gen::Script;
use jvm_interp::classfile::Origin;
use jvm_interp::{ClassPath, Interpreter, Limits, MathOracle, Shadow, Site, Slot, Stop, Thrown};

use crate::coverage::CoverageMap;
use crate::trace::{Checks, TracedSlot, Tracer};
use evaluate::{CallEffects, StepResult, evaluate};
pub use math::{MathLog, MathMode};
pub use opaque::OpaqueCalls;

/// The most steps that a test may take. A real JVM gets through them in a blink.
pub const MAX_STEPS: u64 = 20_000_000;
/// Well within the stack of a real JVM's main thread.
const MAX_DEPTH: u32 = 1000;
const MAX_MEMORY: u64 = 16 << 20;

/// What all runs of one command share.
#[derive(Clone)]
pub struct RunContext {
    pub class_path: Arc<ClassPath>,
    pub map: Arc<CoverageMap>,
    pub oracle: Arc<dyn MathOracle>,
}

/// Which numbers of a script are symbolic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbolic {
    Nothing,
    /// Each is the plan's variable that it came from.
    Inputs,
    /// Each is a variable of its own, for a script that came from no plan.
    All,
}

/// How the call under test ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    Returned(Option<TracedSlot>),
    Threw(Thrown),
    /// A step before it threw.
    NotMade(Thrown),
    Stopped(Stop),
}

/// A line of the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub class: String,
    /// An index into the class's methods.
    pub method: usize,
    pub line: Option<u32>,
}

pub struct Runner {
    pub vm: Interpreter<Tracer>,
    class_path: Arc<ClassPath>,
    oracle: Arc<dyn MathOracle>,
    /// Of each step of the last run.
    results: Vec<StepResult>,
    math_log: Option<Arc<MathLog>>,
    call: CallEffects,
}

impl Runner {
    pub fn new(context: &RunContext, checks: Checks) -> Runner {
        let opaque = checks.opaque.iter().map(|opaque| opaque.method.clone()).collect();
        let mut vm = Interpreter::new(context.class_path.clone(), Some(context.map.clone()), Tracer::new(checks));
        vm.set_opaque(opaque);
        let mut runner = Runner {
            vm,
            class_path: context.class_path.clone(),
            oracle: context.oracle.clone(),
            results: Vec::new(),
            math_log: None,
            call: CallEffects::default(),
        };
        runner.limit_steps(MAX_STEPS);
        runner
    }

    pub fn limit_steps(&mut self, steps: u64) {
        self.vm.set_limits(Limits { steps, depth: MAX_DEPTH, memory: MAX_MEMORY });
    }

    pub fn trace(&self) -> &Tracer {
        self.vm.shadow()
    }

    pub fn trace_mut(&mut self) -> &mut Tracer {
        self.vm.shadow_mut()
    }

    /// The marks that the call under test fired, in order.
    pub fn marks(&self) -> &[u32] {
        &self.call.marks
    }

    /// Those of the whole script. One may come more than once.
    pub fn all_marks(&self) -> impl Iterator<Item = u32> {
        self.call.marks.iter().chain(&self.call.other_marks).copied()
    }

    /// What the call under test printed.
    pub fn printed(&self) -> &str {
        self.vm.printed().get(self.call.printed.clone()).unwrap_or_default()
    }

    /// The calls of inexact functions in the last run, unless `libm` answered them.
    pub fn math_log(&self) -> Option<&MathLog> {
        self.math_log.as_deref()
    }

    pub fn run(&mut self, script: &Script, symbolic: Symbolic, math: MathMode) -> Outcome {
        self.math_log = (math != MathMode::Libm).then(|| Arc::new(MathLog::new(math, self.oracle.clone())));
        self.vm.set_math(self.math_log.clone().map(|log| log as Arc<dyn MathOracle>));
        self.vm.shadow_mut().restart();
        self.call.clear();
        let finished = self.vm.run(|vm| evaluate(vm, script, symbolic, &mut self.results, &mut self.call));
        let thrown = |exception: &u64| self.vm.thrown(Slot::concrete(*exception));
        match (finished, self.results.get(script.call), self.results.last()) {
            (Err(stop), ..) => Outcome::Stopped(stop),
            (_, Some(Ok(value)), _) => Outcome::Returned(*value),
            (_, Some(Err(exception)), _) => Outcome::Threw(thrown(exception)),
            (_, None, Some(Err(exception))) => Outcome::NotMade(thrown(exception)),
            (_, None, _) => unreachable!("only an exception ends a script early"),
        }
    }

    pub fn location(&self, site: Site) -> (Location, Origin) {
        let (class, method) = self.vm.method_at(site.method);
        let line = class.methods[method].code().ok().flatten().and_then(|code| code.line_of(site.instruction));
        (Location { class: class.name.clone(), method, line }, class.origin)
    }

    /// The innermost frame in watched code, or else outside the JDK.
    pub fn blame(&self, stack: &[Site]) -> Option<Location> {
        let watched = stack.iter().find(|site| site.watched.is_some()).map(|&site| self.location(site));
        watched
            .or_else(|| stack.iter().map(|&site| self.location(site)).find(|(_, origin)| *origin != Origin::Jdk))
            .map(|found| found.0)
    }
}
