//! Carves preludes out of the log of a run of `main`.
//!
//! A prelude repeats what `main` did, call by call and store by store. Where `main` was inside another method when it
//! made the call under test, the prelude goes on with what that method did.

use driver_gen::{Expr, Prelude, Scalar, Scope, Step, Target, Variable, variable_name_for};
use indexmap::IndexSet;
use jvm_interp::classfile::{InvokeKind, MemberRef, Origin};
use jvm_interp::names::{STRING, dotted};
use jvm_interp::{Action, Cell, Interpreter, LoggedCall, MethodType, Prim, Slot, Stepping, Type};
use rustc_hash::FxHashMap;

use super::Entry;
use super::prune::{is_inert, pruned};
use crate::project::drivers::{annotations, stand_ins};

/// How many of `main`'s calls of one method get tests.
pub const MAX_PRELUDES: usize = 16;
/// The most that a test spells out: statements, and the elements of one array.
const MAX_STEPS: usize = 300;
const MAX_ELEMENTS: u64 = 2_000;
/// The elements of a longer array stay as `main` left them.
const MAX_SYMBOLIC_ELEMENTS: usize = 256;

#[derive(Default)]
pub struct Carved {
    pub preludes: Vec<Prelude>,
    /// The parameters whose values from `main` no test can build.
    pub searched_instead: IndexSet<String>,
    /// Why a call has no prelude, in words that can follow "since".
    pub obstacle: Option<String>,
}

impl Carved {
    pub fn add(&mut self, other: Carved) {
        other.preludes.into_iter().for_each(|prelude| self.add_prelude(prelude));
        self.searched_instead.extend(other.searched_instead);
        self.obstacle = self.obstacle.take().or(other.obstacle);
    }

    fn add_prelude(&mut self, prelude: Prelude) {
        if !self.preludes.contains(&prelude) {
            self.preludes.push(prelude);
        }
    }
}

/// `vm` has just made the run. `entries` are all the symbolic methods, with `entry` among them.
pub fn carve(
    vm: &mut Interpreter<Stepping>,
    scope: &Scope,
    entry: &Entry,
    entries: &[&Entry],
    log: &[Action],
) -> Carved {
    let (target, draft, carved) = (entry.target.member(), Draft::default(), Carved::default());
    let mut carver = Carver { vm, scope, entry, entries, target, draft, lost: None, carved, calls: 0 };
    carver.follow(log);
    carver.carved
}

/// The statements so far.
#[derive(Clone, Default)]
struct Draft {
    steps: Vec<Step>,
    /// How the statements can refer to an object, by its address.
    objects: FxHashMap<u64, Expr>,
    /// The arrays that no statement has used yet, so that a store can go into their literals.
    unused_arrays: IndexSet<usize>,
    inputs: Vec<Variable>,
    symbolic_calls: usize,
}

struct Carver<'a> {
    vm: &'a mut Interpreter<Stepping>,
    scope: &'a Scope,
    entry: &'a Entry<'a>,
    entries: &'a [&'a Entry<'a>],
    target: MemberRef,
    draft: Draft,
    /// Why the draft no longer does what `main` did.
    lost: Option<String>,
    carved: Carved,
    /// Of the target, so far.
    calls: usize,
}

impl Carver<'_> {
    fn follow(&mut self, actions: &[Action]) {
        for action in actions {
            if self.calls >= MAX_PRELUDES {
                return;
            }
            match action {
                Action::Call(call) => self.call(call),
                Action::Read(cell, object) => _ = self.read(cell, *object),
                Action::NewArray(array, lengths) => _ = self.new_array(*array, lengths),
                Action::Write(cell, bits) if self.write(cell, *bits).is_some() => {}
                Action::Write(..) => self.lose("main stores an object that a test can't build, or stores into one"),
                Action::Overflow => self.lose(TOO_LONG),
            }
        }
    }

    fn lose(&mut self, reason: &str) {
        self.lost.get_or_insert_with(|| reason.to_owned());
    }

    fn call(&mut self, call: &LoggedCall) {
        let is_target = call.callee == self.target;
        if is_target {
            self.calls += 1;
            match self.prelude(call) {
                Ok(prelude) => self.carved.add_prelude(prelude),
                Err(obstacle) => _ = self.carved.obstacle.get_or_insert(obstacle),
            }
        }
        let is_own_code = self.scope.load(&call.callee.class).is_some_and(|class| class.origin != Origin::Jdk);
        let inside = call.actions.as_deref().filter(|_| !is_target);
        let holds_target = inside.is_some_and(|actions| calls(actions, &self.target));
        let is_symbolic = self.entries.iter().any(|entry| entry.target.member() == call.callee);
        let can_enter = is_own_code && &*call.callee.name != "<init>";
        match inside {
            // The inputs that it made are among the numbers that the log has.
            _ if stand_ins::is_replaced(&call.callee.class) => {}
            Some(actions) if can_enter && (holds_target || !is_symbolic || call.result.is_none()) => {
                self.follow(actions)
            }
            _ => {
                if holds_target {
                    self.carved.obstacle.get_or_insert(format!("main calls it from inside {}", name_of(&call.callee)));
                }
                let is_repeated = call.result.is_some_and(|result| self.repeat(call, result).is_some());
                // An object that is left unknown stands in the way only where it is used.
                let is_harmless = is_inert(self.scope, &call.callee) || call.named.is_none();
                if !is_repeated && !is_harmless && (is_own_code || call.result.is_some()) {
                    self.lose(&format!("a test can't repeat main's call of {}", name_of(&call.callee)));
                }
            }
        }
    }

    /// Adds the statement that makes the call.
    fn repeat(&mut self, call: &LoggedCall, result: u64) -> Option<()> {
        let (kind, method) = call.named.clone().filter(|(_, method)| !method.class.starts_with('['))?;
        let (ty, is_constructor) = (MethodType::parse(&method.descriptor)?, &*method.name == "<init>");
        let is_private =
            || Some(self.scope.resolve(&method.class, &method.name, &method.descriptor)?.method().access.is_private());
        // Only a subclass can make a call through `super`.
        (kind != InvokeKind::Special || is_constructor || is_private()?).then_some(())?;
        let (receiver, given) = call.arguments.split_at_checked(usize::from(kind != InvokeKind::Static))?;
        let mut arguments: Vec<Expr> =
            given.iter().zip(&ty.parameters).map(|(&bits, ty)| self.value(bits, ty)).collect::<Option<_>>()?;
        self.make_symbolic(&call.callee, &mut arguments);
        let (object, result, ty) = match receiver.first() {
            Some(&new) if is_constructor => (None, new, Some(Type::class(&method.class))),
            Some(&object) => (Some(Box::new(self.object(object)?)), result, ty.result),
            None => (None, result, ty.result),
        };
        self.define(Expr::Call { receiver: object, method, arguments }, ty, result);
        Some(())
    }

    /// An earlier call of a symbolic method gets inputs of its own, unless `main` could decide something by its result.
    fn make_symbolic(&mut self, callee: &MemberRef, arguments: &mut [Expr]) {
        let is_free = |target: &Target| target.method().ty.result.is_none() && !annotations::has_preconditions(target);
        let Some(entry) = self.entries.iter().find(|entry| entry.target.member() == *callee && is_free(&entry.target))
        else {
            return;
        };
        self.draft.symbolic_calls += 1;
        for (position, (argument, name)) in arguments.iter_mut().zip(entry.target.parameter_names()).enumerate() {
            if let (Expr::Scalar { value, .. }, false) = (&*argument, entry.concrete.contains(&position)) {
                *argument = self.input(format!("{name}[call {}]", self.draft.symbolic_calls), value.0, None);
            }
        }
    }

    fn input(&mut self, name: String, prim: Prim, parameter: Option<usize>) -> Expr {
        self.draft.inputs.push(Variable::value(name, prim, parameter));
        Expr::Scalar { value: Scalar(prim, 0), input: Some(self.draft.inputs.len() as u32 - 1) }
    }

    /// Adds a statement. If it gives an object that has no name yet, it names that.
    fn define(&mut self, expr: Expr, ty: Option<Type>, bits: u64) {
        let name = match &ty {
            _ if matches!(ty, None | Some(Type::Prim(_))) || self.is_known(bits) => String::new(),
            Some(Type::Class(class)) => variable_name_for(class),
            _ => "values".to_owned(),
        };
        if !name.is_empty() {
            self.draft.objects.insert(bits, Expr::Local(self.draft.steps.len()));
        }
        self.draft.steps.push(Step { expr, ty, name: name.into() });
    }

    fn is_known(&mut self, object: u64) -> bool {
        self.draft.objects.contains_key(&object) || self.literal(object).is_some()
    }

    fn read(&mut self, cell: &Cell, object: u64) -> Option<()> {
        (!self.is_known(object)).then_some(())?;
        let (place, ty) = self.place(cell)?;
        let is_constant = |field: &MemberRef| {
            self.scope.resolve_field(field).is_some_and(|(class, index)| class.fields[index].access.is_final())
        };
        match cell {
            Cell::Static(field) if is_constant(field) => _ = self.draft.objects.insert(object, place),
            _ => self.define(place, Some(ty), object),
        }
        Some(())
    }

    fn write(&mut self, cell: &Cell, bits: u64) -> Option<()> {
        let ty = match cell {
            Cell::Static(field) | Cell::Field(_, field) => Type::parse(&field.descriptor)?,
            Cell::Element(array, _) => self.element_type(*array)?,
        };
        let value = self.value(bits, &ty)?;
        self.store(cell, value)
    }

    fn store(&mut self, cell: &Cell, value: Expr) -> Option<()> {
        if let Cell::Element(array, index) = *cell
            && let Some(&Expr::Local(step)) = self.draft.objects.get(&array)
            && self.draft.unused_arrays.contains(&step)
            && let Expr::Array { element, items, .. } = &mut self.draft.steps[step].expr
            && fits_literal(&value, element)
        {
            *items.get_mut(index as usize)? = value;
            return Some(());
        }
        let (place, ty) = self.place(cell)?;
        // Of a loop that adds to a field, only the last store counts. Nothing has read the earlier ones.
        let is_store = |step: &&Step| matches!(step.expr, Expr::Assign { .. });
        let mut stores = self.draft.steps.iter().rev().take_while(is_store).take(MAX_STEPS);
        let is_same_place =
            |step: &Step| matches!(&step.expr, Expr::Assign { place: earlier, .. } if **earlier == place);
        if let (Type::Prim(_), Some(distance)) = (ty, stores.position(is_same_place)) {
            self.draft.steps.remove(self.draft.steps.len() - 1 - distance);
        }
        self.draft.steps.push(Step::assignment(place, value));
        Some(())
    }

    /// The expression for a field or element, and the type that javac gives it.
    fn place(&mut self, cell: &Cell) -> Option<(Expr, Type)> {
        let (object, named) = match cell {
            Cell::Static(field) => (None, field),
            Cell::Field(object, field) => (Some(Box::new(self.object(*object)?)), field),
            Cell::Element(array, index) => {
                let array = self.object(*array)?;
                let declared = match &array {
                    Expr::Local(step) => self.draft.steps[*step].ty.clone()?,
                    other => Type::parse(&other.member()?.descriptor)?,
                };
                let Type::Array(element) = declared else { return None };
                return Some((Expr::Element(Box::new(array), *index), *element));
            }
        };
        let (class, _) = self.scope.resolve_field(named)?;
        let field = MemberRef { class: class.name.as_str().into(), ..named.clone() };
        Some((Expr::Field { object, field }, Type::parse(&named.descriptor)?))
    }

    fn element_type(&self, array: u64) -> Option<Type> {
        if let Type::Array(element) = self.vm.type_of(Slot::concrete(array))? { Some(*element) } else { None }
    }

    fn new_array(&mut self, array: u64, lengths: &[u64]) -> Option<()> {
        let ty = self.element_type(array)?.array();
        let size = lengths.iter().try_fold(1, |size: u64, &length| size.checked_mul(length.max(1)))?;
        (size <= MAX_ELEMENTS && self.scope.can_name_type(&ty)).then_some(())?;
        self.draft.unused_arrays.insert(self.draft.steps.len());
        self.define(blank(&ty, lengths), Some(ty), array);
        Some(())
    }

    fn value(&mut self, bits: u64, ty: &Type) -> Option<Expr> {
        if let Type::Prim(prim) = ty {
            Some(Expr::Scalar { value: Scalar(*prim, bits), input: None })
        } else {
            self.object(bits)
        }
    }

    fn object(&mut self, object: u64) -> Option<Expr> {
        let expr = self.literal(object).or_else(|| self.draft.objects.get(&object).cloned())?;
        if let Expr::Local(step) = &expr {
            self.draft.unused_arrays.swap_remove(step);
        }
        Some(expr)
    }

    /// Null, a string or a box.
    fn literal(&mut self, object: u64) -> Option<Expr> {
        let object = Slot::concrete(object);
        let Some(ty) = self.vm.type_of(object) else { return Some(Expr::Null) };
        let Type::Class(class) = ty else { return None };
        if class == STRING {
            return String::from_utf16(&self.vm.string_value(object)).ok().map(|text| Expr::Text(text.into()));
        }
        let prim = Prim::from_box_class(&class)?;
        let number =
            self.vm.get_field(object, &MemberRef::new(&class, "value", &prim.descriptor().to_string())).ok()?;
        Some(Expr::Boxed { value: Scalar(prim, number.bits), input: None })
    }

    /// The draft as it is now, with the receiver and arguments of this call of the target.
    fn prelude(&mut self, call: &LoggedCall) -> Result<Prelude, String> {
        self.lost.clone().map_or(Ok(()), Err)?;
        let (target, before) = (&self.entry.target, self.draft.clone());
        let receiver = target.needs_receiver().then(|| self.object(call.arguments[0]));
        let arguments = call.arguments.iter().skip(usize::from(!target.method().access.is_static()));
        let held = arguments.enumerate().filter_map(|(position, &bits)| Some((position, self.held(position, bits)?)));
        let held = held.collect();
        let Draft { steps, inputs, .. } = std::mem::replace(&mut self.draft, before);
        let receiver = receiver.map(|receiver| receiver.ok_or("a test can't build the object that main calls it on"));
        let prelude = pruned(self.scope, Prelude { steps, receiver: receiver.transpose()?, held, inputs });
        if prelude.steps.len() > MAX_STEPS { Err(TOO_LONG.to_owned()) } else { Ok(prelude) }
    }

    /// What the test passes for a parameter, or `None` if the plan is to build it.
    fn held(&mut self, position: usize, bits: u64) -> Option<Expr> {
        let target = &self.entry.target;
        let (ty, name) = (&target.method().ty.parameters[position], &target.parameter_names()[position]);
        if !self.entry.concrete.contains(&position) {
            match ty {
                Type::Array(element) if bits != 0 && matches!(**element, Type::Prim(_)) => {
                    self.make_elements_symbolic(bits, name, position)?;
                }
                Type::Prim(_) => return None,
                _ if !self.scope.can_name_type(ty) => {}
                _ if self.entry.file.is_lazy || self.literal(bits).is_some() => return None,
                _ => {}
            }
        }
        let value = self.value(bits, ty);
        self.carved.searched_instead.extend(value.is_none().then(|| name.clone()));
        value
    }

    /// The array keeps its length and its identity.
    fn make_elements_symbolic(&mut self, array: u64, name: &str, position: usize) -> Option<()> {
        let Type::Prim(prim) = self.element_type(array)? else { return None };
        let length = self.vm.array_elements(Slot::concrete(array)).len().min(MAX_SYMBOLIC_ELEMENTS);
        (0..length as u32).try_for_each(|index| {
            let input = self.input(format!("{name}[{index}]"), prim, Some(position));
            self.store(&Cell::Element(array, index), input)
        })
    }
}

const TOO_LONG: &str = "main does more before the call than a test can spell out";

fn name_of(method: &MemberRef) -> String {
    match &*method.name {
        "<init>" => format!("new {}", dotted(&method.class)),
        name => format!("{}#{name}", dotted(&method.class)),
    }
}

fn calls(actions: &[Action], method: &MemberRef) -> bool {
    actions.iter().any(|action| {
        matches!(action, Action::Call(call)
            if call.callee == *method || call.actions.as_ref().is_some_and(|inner| calls(inner, method)))
    })
}

/// Whether the value can stand in an array's literal, which is written before the statements that follow it.
fn fits_literal(value: &Expr, element: &Type) -> bool {
    match value {
        Expr::Local(_) => false,
        Expr::Field { field, .. } => *field.descriptor == *element.descriptor(),
        _ => true,
    }
}

/// What `new` makes of a type and its lengths.
fn blank(ty: &Type, lengths: &[u64]) -> Expr {
    match (ty, lengths) {
        (Type::Array(element), [length, inner @ ..]) => {
            let items = vec![blank(element, inner); *length as usize];
            Expr::Array { element: (**element).clone(), items, length_input: None }
        }
        (Type::Prim(prim), _) => Expr::Scalar { value: Scalar(*prim, 0), input: None },
        _ => Expr::Null,
    }
}
