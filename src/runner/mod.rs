//! Runs scripts in the interpreter.

mod math;
mod read;
mod supplied;

use std::sync::Arc;

use driver_gen::{Expr, Scalar, Script};
use jvm_interp::classfile::{MemberRef, Origin};
use jvm_interp::{ClassPath, Interpreter, Limits, MathOracle, Prim, Shadow, Site, Slot, Stop, Thrown, Type};

use crate::coverage::CoverageMap;
use crate::solve::Functions;
use crate::trace::{Checks, Trace, Value};
pub use math::{MathLog, MathMode};

/// The most steps that a test may take. A real JVM gets through them in a blink.
pub const MAX_STEPS: u64 = 20_000_000;
/// Well within the stack of a real JVM's main thread.
const MAX_DEPTH: u32 = 1000;
const MAX_MEMORY: u64 = 16 << 20;

/// What all runs of one command share.
#[derive(Clone)]
pub struct World {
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
pub enum End {
    Returned(Option<Value>),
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
    pub vm: Interpreter<Trace>,
    class_path: Arc<ClassPath>,
    oracle: Arc<dyn MathOracle>,
    /// The value of each step of the last run, or what it threw.
    results: Vec<Result<Option<Value>, u64>>,
    math_log: Option<Arc<MathLog>>,
    call: CallEffects,
}

/// What the call under test did, apart from the steps around it.
#[derive(Default)]
struct CallEffects {
    marks: Vec<u32>,
    other_marks: Vec<u32>,
    printed: std::ops::Range<usize>,
}

impl Runner {
    pub fn new(world: &World, checks: Checks) -> Runner {
        let opaque = checks.opaque.iter().map(|opaque| opaque.method.clone()).collect();
        let mut vm = Interpreter::new(world.class_path.clone(), Some(world.map.clone()), Trace::new(checks));
        vm.set_opaque(opaque);
        let mut runner = Runner {
            vm,
            class_path: world.class_path.clone(),
            oracle: world.oracle.clone(),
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

    pub fn trace(&self) -> &Trace {
        self.vm.shadow()
    }

    pub fn trace_mut(&mut self) -> &mut Trace {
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

    pub fn run(&mut self, script: &Script, symbolic: Symbolic, math: MathMode) -> End {
        self.math_log = (math != MathMode::Libm).then(|| Arc::new(MathLog::new(math, self.oracle.clone())));
        self.vm.set_math(self.math_log.clone().map(|log| log as Arc<dyn MathOracle>));
        self.vm.shadow_mut().restart();
        let (results, call) = (&mut self.results, &mut self.call);
        call.clear();
        let finished = self.vm.run(|vm| {
            results.clear();
            call.clear();
            Evaluator { vm, results, symbolic, variables: 0 }.script(script, call)
        });
        let thrown = |exception: &u64| self.vm.thrown(Slot::concrete(*exception));
        match (finished, self.results.get(script.call), self.results.last()) {
            (Err(stop), ..) => End::Stopped(stop),
            (_, Some(Ok(value)), _) => End::Returned(*value),
            (_, Some(Err(exception)), _) => End::Threw(thrown(exception)),
            (_, None, Some(Err(exception))) => End::NotMade(thrown(exception)),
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

struct Evaluator<'a> {
    vm: &'a mut Interpreter<Trace>,
    results: &'a mut Vec<Result<Option<Value>, u64>>,
    symbolic: Symbolic,
    /// How many variables [`Symbolic::All`] has made.
    variables: u32,
}

impl CallEffects {
    fn clear(&mut self) {
        self.marks.clear();
        self.other_marks.clear();
        self.printed = 0..0;
    }
}

impl Evaluator<'_> {
    fn script(&mut self, script: &Script, call: &mut CallEffects) -> Result<(), Stop> {
        let mut aims_met = 0;
        for (index, step) in script.steps.iter().enumerate() {
            if index == script.call {
                self.vm.shadow_mut().record.begin_call();
            }
            let printed_before = self.vm.printed().len();
            let evaluated = self.evaluate(&step.expr);
            if index == script.call {
                call.printed = printed_before..self.vm.printed().len();
                aims_met = self.vm.shadow().record.met.len();
            }
            self.vm.take_marks(if index == script.call { &mut call.marks } else { &mut call.other_marks });
            self.vm.shadow_mut().record.met.truncate(aims_met);
            let result = match evaluated {
                Err(Stop::Threw(exception)) => Err(exception),
                other => Ok(other?),
            };
            self.results.push(result);
            if result.is_err() && index <= script.call {
                break;
            }
        }
        Ok(())
    }

    fn number(&mut self, Scalar(prim, bits): Scalar, input: Option<u32>) -> Value {
        self.variables += 1;
        let variable = match self.symbolic {
            Symbolic::Nothing => None,
            Symbolic::Inputs => input,
            Symbolic::All => Some(self.variables),
        };
        Slot { bits, tag: variable.map(|index| self.vm.shadow_mut().arena.variable(index, prim)) }
    }

    fn value(&mut self, expr: &Expr) -> Result<Value, Stop> {
        Ok(self.evaluate(expr)?.unwrap_or_default())
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Value>, Stop> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Option<Value>, Stop> {
        Ok(Some(match expr {
            Expr::Null => Slot::default(),
            Expr::Scalar { value, input } => self.number(*value, *input),
            Expr::Boxed { value, input } => {
                let number = self.number(*value, *input);
                self.vm.new_box(value.0, number)?
            }
            Expr::Text(text) => self.vm.new_string(&text.encode_utf16().collect::<Vec<u16>>())?,
            Expr::Array { element, items, length_input } => {
                let length = self.number(Scalar(Prim::Int, items.len() as u64), *length_input);
                let items = self.all(items)?;
                self.vm.new_array(element, &items, length.tag)?
            }
            Expr::Collection { items, distinct, .. } => self.collection(items, *distinct)?,
            Expr::Lambda(lambda) => self.vm.new_function(&lambda.method, &lambda.code())?,
            Expr::Local(step) => return self.results[*step].map_err(Stop::Threw),
            Expr::Field { object: None, field } => self.vm.get_static(field)?,
            Expr::Field { object: Some(object), field } => {
                let object = self.value(object)?;
                self.vm.get_field(object, field)?
            }
            Expr::Element(array, index) => {
                let array = self.value(array)?;
                let items = if matches!(self.vm.type_of(array), Some(Type::Array(_))) {
                    self.vm.array_elements(array)
                } else {
                    Vec::new()
                };
                *items
                    .get(*index as usize)
                    .ok_or_else(|| Stop::Unsupported("an array that has become shorter".to_owned()))?
            }
            Expr::Call { receiver, method, arguments } => {
                let arguments = self.all(receiver.as_deref().into_iter().chain(arguments))?;
                if &*method.name != "<init>" {
                    return self.vm.invoke(method, &arguments);
                }
                self.vm.construct(method, &arguments)?
            }
        }))
    }

    /// Builds it as the test's source does, since a hash set's order can depend on how it was built.
    fn collection(&mut self, items: &[Expr], distinct: bool) -> Result<Value, Stop> {
        let class = if distinct { "java/util/LinkedHashSet" } else { "java/util/ArrayList" };
        if items.is_empty() {
            return self.vm.construct(&MemberRef::new(class, "<init>", "()V"), &[]);
        }
        let items = self.all(items)?;
        let array = self.vm.new_array(&Type::class("java/lang/Object"), &items, None)?;
        let as_list = MemberRef::new("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;");
        let list = self.vm.invoke(&as_list, &[array])?.unwrap_or_default();
        self.vm.construct(&MemberRef::new(class, "<init>", "(Ljava/util/Collection;)V"), &[list])
    }
}

/// Evaluates opaque calls for the solver, in an interpreter of its own.
pub struct OpaqueCalls {
    world: World,
    checks: Checks,
    runner: Option<Box<Runner>>,
    /// The steps taken so far.
    pub work: u64,
}

impl OpaqueCalls {
    const MAX_STEPS: u64 = 100_000;

    pub fn new(world: &World, checks: &Checks) -> OpaqueCalls {
        OpaqueCalls { world: world.clone(), checks: checks.clone(), runner: None, work: 0 }
    }
}

impl Functions for OpaqueCalls {
    fn call(&mut self, function: u32, arguments: &[u64]) -> Option<u64> {
        let runner = self.runner.get_or_insert_with(|| Box::new(Runner::new(&self.world, Checks::default())));
        runner.limit_steps(OpaqueCalls::MAX_STEPS);
        let method = &self.checks.opaque[function as usize].method;
        let arguments: Vec<Value> = arguments.iter().copied().map(Slot::concrete).collect();
        let result = runner.vm.run(|vm| vm.invoke(method, &arguments));
        self.work += runner.vm.steps() / 2 + 10;
        Some(result.ok()??.bits)
    }
}
