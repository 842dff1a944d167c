//! The interpreter's state, and its public interface.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::class_path::ClassPath;
use crate::classfile::{ClassFile, Code, Insn, MemberRef};
use crate::environment::{Environment, Influences};
use crate::exec::{Backtrace, Frame, Meter};
use crate::heap::{Heap, SideTable};
use crate::link::inst::Opcode;
use crate::link::{ClassId, Program};
use crate::math::MathOracle;
use crate::names::{CLASS, STRING};
use crate::natives::{Behaviour, Breakpoint, Console};
use crate::objects::{SharedObject, SharedObjects, StringLayout};
use crate::observer::{Marks, Mode, Observer};
use crate::outcome::{Limits, Stop, Thrown};
use crate::shadow::{MethodId, Shadow, Site, Slot, Source};
use crate::synthetic;
use crate::types::{Prim, Type};
use crate::watch::Watch;

/// Muted code may take this many steps in a run, on top of the run's own limit.
const MUTED_STEPS: u64 = 10_000_000;
/// Calls from Rust take frames that the program doesn't see.
const HOST_FRAMES: usize = 2;

/// Runs Java code, one run at a time, each from the state after static initialisation.
///
/// Every value is one [`Slot`], `long` and `double` too. A receiver is the first argument.
pub struct Interpreter<S: Shadow> {
    pub(crate) program: Program,
    pub(crate) behaviours: Vec<Option<Behaviour<S>>>,
    pub(crate) opaque: Vec<MemberRef>,
    pub(crate) breakpoint: Option<Breakpoint>,
    pub(crate) named_methods: FxHashMap<&'static str, MethodId>,
    called_methods: FxHashMap<MemberRef, MethodId>,
    functions: Vec<(MemberRef, Vec<Insn>, ClassId)>,
    pub(crate) strings: StringLayout,
    pub(crate) box_classes: [ClassId; Prim::ALL.len()],
    pub(crate) main_thread: u64,
    /// How the JDK has spelled floating-point numbers.
    pub(crate) spellings: FxHashMap<(Prim, u64), Arc<[u16]>>,

    pub(crate) heap: Heap<S::Tag>,
    pub(crate) shared: SharedObjects,
    pub(crate) identity_hashes: SideTable<i32>,
    pub(crate) backtraces: SideTable<Backtrace>,

    pub(crate) stack: Vec<Slot<S::Tag>>,
    /// The callers of the frame that is running.
    pub(crate) frames: Vec<Frame>,
    pub(crate) at: Frame,
    pub(crate) nesting: u32,
    stop_trace: Vec<Site>,

    limits: Limits,
    pub(crate) max_depth: usize,
    pub(crate) meter: Meter,
    pub(crate) muted_meter: Meter,

    pub(crate) observer: Observer<S>,
    pub(crate) marks: Marks,
    pub(crate) environment: Environment,
    pub(crate) console: Console,

    is_booted: bool,
    pub(crate) is_initialising: bool,
    /// The class that must be initialised before the run starts again.
    pub(crate) wanted: Option<ClassId>,
    pub(crate) initialiser_marks: Marks,
    pub(crate) initialiser_ticks: u64,
}

/// Setting up.
impl<S: Shadow> Interpreter<S> {
    /// Loads nothing until the first run.
    pub fn new(class_path: Arc<ClassPath>, watch: Option<Arc<dyn Watch>>, shadow: S) -> Self {
        Interpreter {
            program: Program::new(class_path, watch),
            behaviours: Vec::new(),
            opaque: Vec::new(),
            breakpoint: None,
            named_methods: FxHashMap::default(),
            called_methods: FxHashMap::default(),
            functions: Vec::new(),
            strings: StringLayout::default(),
            box_classes: Default::default(),
            main_thread: 0,
            spellings: FxHashMap::default(),
            heap: Heap::new(),
            shared: SharedObjects::default(),
            identity_hashes: SideTable::default(),
            backtraces: SideTable::default(),
            stack: Vec::new(),
            frames: Vec::new(),
            at: Frame::default(),
            nesting: 0,
            stop_trace: Vec::new(),
            limits: Limits::default(),
            max_depth: 0,
            meter: Meter::default(),
            muted_meter: Meter::default(),
            observer: Observer::new(shadow),
            marks: Marks::default(),
            environment: Environment::default(),
            console: Console::default(),
            is_booted: false,
            is_initialising: false,
            wanted: None,
            initialiser_marks: Marks::default(),
            initialiser_ticks: 0,
        }
    }

    pub fn shadow(&self) -> &S {
        &self.observer.shadow
    }

    pub fn shadow_mut(&mut self) -> &mut S {
        &mut self.observer.shadow
    }

    /// Takes effect with the next run.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// Sets what evaluates the inexact functions of `Math` and `StrictMath`. Without an oracle, `libm` does.
    pub fn set_math(&mut self, oracle: Option<Arc<dyn MathOracle>>) {
        self.environment.math = oracle;
    }

    /// Changes what every [`Source`] gives. Set it before the first run: static initialisers aren't run again.
    pub fn set_environment(&mut self, variant: u32) {
        self.environment.variant = variant;
    }

    /// Without capture, [`printed`](Self::printed) stays empty and printed numbers aren't formatted. It starts on.
    pub fn set_capture_output(&mut self, capture: bool) {
        self.console.discards = !capture;
    }

    /// Names static methods on primitives that run without shadows, and are reported by [`Shadow::opaque_call`].
    pub fn set_opaque(&mut self, methods: Vec<MemberRef>) {
        self.opaque = methods;
        self.behaviours.clear();
        for inst in
            self.program.code.iter_mut().filter(|inst| matches!(inst.opcode, Opcode::Call | Opcode::CallSpecial))
        {
            inst.opcode = Opcode::Resolve;
        }
    }
}

/// Running.
impl<S: Shadow> Interpreter<S> {
    /// Makes one run, whose state can be read until the next.
    ///
    /// When `body` needs a class that isn't initialised, the run is undone, the class is initialised for good,
    /// [`Shadow::restart`] is called and `body` starts again.
    pub fn run<T>(&mut self, mut body: impl FnMut(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        if !self.is_booted {
            self.boot()?;
        }
        loop {
            self.reset(self.limits);
            let outcome = body(self);
            let Some(class) = self.wanted else { return outcome };
            self.initialise_for_good(class);
            self.observer.shadow.restart();
        }
    }

    /// Initialises the classes whose instances the interpreter makes by itself.
    fn boot(&mut self) -> Result<(), Stop> {
        self.strings = self.find_string_layout()?;
        for name in [STRING, CLASS] {
            let class = self.program.load(name)?;
            self.initialise_for_good(class);
            self.ensure_initialised(class)?;
        }
        self.is_booted = true;
        Ok(())
    }

    pub(crate) fn reset(&mut self, limits: Limits) {
        self.heap.roll_back(limits.memory);
        self.identity_hashes.roll_back();
        self.backtraces.roll_back();
        let to_share = self.shared.roll_back();
        if !to_share.is_empty() {
            // The last run made each of these, so this can't fail.
            to_share.into_iter().for_each(|number| _ = self.shared_by_number(number));
            self.commit();
        }
        self.frames.clear();
        self.at = Frame::default();
        self.wanted = None;
        self.stop_trace.clear();
        self.max_depth = limits.depth as usize + HOST_FRAMES;
        self.meter = Meter::new(limits.steps);
        self.muted_meter = Meter::new(limits.steps.saturating_add(MUTED_STEPS));
        self.observer.set_mode(Mode::Live);
        self.marks.clear();
        self.environment.influences = Influences::default();
        self.environment.ticks = Environment::FIRST_TICK_OF_RUN;
        self.console.clear();
    }

    pub(crate) fn commit(&mut self) {
        self.heap.commit();
        self.identity_hashes.commit();
        self.backtraces.commit();
        self.shared.commit();
    }

    /// Calls a static method, or the receiver's override of an instance method. `None` is the result of `void`.
    pub fn invoke(&mut self, method: &MemberRef, args: &[Slot<S::Tag>]) -> Result<Option<Slot<S::Tag>>, Stop> {
        let method = self.called_method(method)?;
        let result = self.call_dispatched(method, args);
        let has_result = self.program.method(method).declaration().ty.result.is_some();
        self.leave(result).map(|result| has_result.then_some(result))
    }

    pub fn construct(&mut self, constructor: &MemberRef, args: &[Slot<S::Tag>]) -> Result<Slot<S::Tag>, Stop> {
        let constructor = self.called_method(constructor)?;
        let object = self.construct_with(constructor, args);
        self.leave(object).map(Slot::concrete)
    }

    fn called_method(&mut self, member: &MemberRef) -> Result<MethodId, Stop> {
        if let Some(&method) = self.called_methods.get(member) {
            return Ok(method);
        }
        let class = self.program.load(&member.class)?;
        let method = self.program.find_method(class, &member.name, &member.descriptor)?;
        self.called_methods.insert(member.clone(), method);
        Ok(method)
    }

    /// Clears away the frames that a stop has left.
    fn leave<T>(&mut self, outcome: Result<T, Stop>) -> Result<T, Stop> {
        if !matches!(outcome, Ok(_) | Err(Stop::Threw(_))) {
            self.stop_trace = self.trace(|_| false);
            self.frames.clear();
            self.at = Frame::default();
        }

        outcome
    }

    pub fn get_static(&mut self, field: &MemberRef) -> Result<Slot<S::Tag>, Stop> {
        let field = self.find_field(field, true)?;
        self.ensure_initialised(field.class)?;
        Ok(self.heap.statics.get(field.cell as usize))
    }

    pub fn get_field(&mut self, object: Slot<S::Tag>, field: &MemberRef) -> Result<Slot<S::Tag>, Stop> {
        let field = self.find_field(field, false)?;
        self.non_null(object.bits)?;
        match self.program.is_subtype(self.class_of(object.bits), field.class) {
            true => Ok(self.heap.get(object.bits, field.cell)),
            false => Err(self.class_cast(self.class_of(object.bits), field.class)),
        }
    }

    /// `arraylength` and bounds checks see `length_tag` as the shadow of the array's length.
    pub fn new_array(
        &mut self,
        element: &Type,
        elements: &[Slot<S::Tag>],
        length_tag: S::Tag,
    ) -> Result<Slot<S::Tag>, Stop> {
        let element = self.program.load_type(element)?;
        let class = self.program.array_of(element)?;
        let array = self.heap.allocate_from(class, elements)?;
        self.heap.set_length_tag(array, length_tag);
        Ok(Slot::concrete(array))
    }

    /// The string is interned, as a literal is.
    pub fn new_string(&mut self, text: &[u16]) -> Result<Slot<S::Tag>, Stop> {
        self.shared_object(SharedObject::String(text.into())).map(Slot::concrete)
    }

    /// Boxes as `valueOf` does.
    pub fn new_box(&mut self, prim: Prim, value: Slot<S::Tag>) -> Result<Slot<S::Tag>, Stop> {
        self.box_value(prim, value).map(Slot::concrete)
    }

    /// Makes an object that implements the interface of `method`, with `body` as that method.
    pub fn new_function(&mut self, method: &MemberRef, body: &Code) -> Result<Slot<S::Tag>, Stop> {
        let known = self.functions.iter().find(|(known, code, _)| known == method && *code == body.instructions);
        let class = match known {
            Some(&(_, _, class)) => class,
            None => {
                let class = synthetic::define_function(&mut self.program, method, body)?;
                self.functions.push((method.clone(), body.instructions.clone(), class));
                class
            }
        };
        self.instantiate(class).map(Slot::concrete)
    }
}

/// Reading the current or last run.
impl<S: Shadow> Interpreter<S> {
    /// `None` for null.
    pub fn type_of(&self, reference: Slot<S::Tag>) -> Option<Type> {
        self.program.type_of(self.class_of(reference.bits))
    }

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

    fn influences(&self) -> Influences {
        self.environment.influences.with(self.environment.lasting_influences)
    }

    /// A method's class, and its index among the methods of that.
    pub fn method_at(&self, id: MethodId) -> (Arc<ClassFile>, usize) {
        let method = self.program.method(id);
        (method.file.clone(), method.index)
    }
}
