//! Tries observers out, and follows the objects that they give.

use driver_gen::{Expr, MAX_ARRAY_ITEMS, Scalar, Scope, Script, Step, Value, getters, queries, static_getters};
use indexmap::IndexSet;
use jvm_interp::classfile::MemberRef;
use jvm_interp::{Prim, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expr::Arena;
use crate::runner::{
    MathMode, Observations, Observe, Outcome, Provenance, Reference, RunOptions, RunResult, Runner, Symbolic,
};

/// How many getters a chain may have, as in `result.getBounds().getCentre().getX()`.
const MAX_DEPTH: usize = 3;
/// At each depth.
const MAX_OBJECTS: usize = 8;
const MAX_OBSERVERS: usize = 96;
/// Of a list or an array of objects, this many first items are followed, and the last.
const FIRST_ITEMS: u32 = 3;
const MAX_TEXT_LENGTH: usize = 200;
const LIST: &str = "java/util/List";

/// An observer, with what it gave.
#[derive(Clone)]
pub struct Sighting {
    pub step: Step,
    pub value: Value,
    pub provenance: Provenance,
    pub reference: Option<Reference>,
    /// See [`Detail::late_items`](crate::runner::Detail::late_items).
    pub late_items: Vec<u32>,
}

impl Sighting {
    /// Of the script's step at `index`, which is the call or comes after it.
    pub fn of_run(seen: &Observations, script: &Script, index: usize, step: Step) -> Sighting {
        let detail = seen.details.get(index - script.call).cloned().unwrap_or_default();
        let value = seen.values.get(index - script.call).cloned().unwrap_or(Value::Unknown);
        let reference = seen.reference_of_step(index).cloned();
        Sighting { step, value, provenance: detail.provenance, reference, late_items: detail.late_items }
    }

    pub fn is_informative(&self) -> bool {
        match &self.value {
            Value::Unknown | Value::Null | Value::Object | Value::Threw(_) => false,
            Value::Text(text) => text.len() <= MAX_TEXT_LENGTH,
            _ => true,
        }
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.provenance, Provenance::Computed(_))
    }

    /// The method, if it is called with arguments.
    pub fn query(&self) -> Option<&MemberRef> {
        method_of(&self.step).filter(|method| !method.descriptor.starts_with("()") && &*method.class != LIST)
    }

    fn class(&self) -> Option<&str> {
        if let Type::Class(class) = &self.reference.as_ref()?.ty { Some(class) } else { None }
    }
}

/// The getters and queries of each class so far. `null` stands in for their object.
pub struct Members {
    scope: Scope,
    getters: FxHashMap<String, Vec<Step>>,
    queries: FxHashMap<(String, bool), Vec<Step>>,
    /// The methods that the interpreter could not run to their end.
    unfinished: FxHashSet<MemberRef>,
}

impl Members {
    pub fn new(scope: &Scope) -> Members {
        let (getters, queries, unfinished) = Default::default();
        Members { scope: scope.clone(), getters, queries, unfinished }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn static_getters(&self, class: &str) -> Vec<Step> {
        self.scope.load(class).map(|class| static_getters(&self.scope, &class)).unwrap_or_default()
    }

    /// The types by which a test may know an object: its declared one first, which needs no cast.
    fn classes_of(&self, object: &Sighting) -> Vec<String> {
        let (Some(Type::Class(declared)), Some(actual)) = (&object.step.ty, object.class()) else { return Vec::new() };
        let superclasses = self.scope.superclasses(actual).map(|class| class.name.clone());
        let list = self.scope.class_path.is_subtype(actual, LIST).then(|| LIST.to_owned());
        [declared.clone()].into_iter().chain(superclasses).chain(list).collect()
    }

    fn getters(&mut self, object: &Sighting) -> Vec<Step> {
        let classes = self.classes_of(object);
        let of_class = |class: String| {
            let known = self.getters.entry(class).or_insert_with_key(|class| getters(&self.scope, &Expr::Null, class));
            (!known.is_empty()).then(|| on_object(known, &object.step.expr))
        };
        classes.into_iter().find_map(of_class).unwrap_or_default()
    }

    fn queries(&mut self, class: &str, is_static: bool) -> &[Step] {
        let object = (!is_static).then_some(&Expr::Null);
        self.queries.entry((class.to_owned(), is_static)).or_insert_with(|| queries(&self.scope, object, class))
    }
}

fn on_object(steps: &[Step], object: &Expr) -> Vec<Step> {
    let mut steps = steps.to_vec();
    for step in &mut steps {
        if let Expr::Field { object: Some(place), .. } | Expr::Call { receiver: Some(place), .. } = &mut step.expr {
            **place = object.clone();
        }
    }
    steps
}

fn method_of(step: &Step) -> Option<&MemberRef> {
    if let Expr::Call { method, .. } = &step.expr { Some(method) } else { None }
}

pub struct Explorer<'a> {
    members: &'a mut Members,
    runner: &'a mut Runner,
    max_steps: u64,
}

impl<'a> Explorer<'a> {
    pub fn new(members: &'a mut Members, runner: &'a mut Runner, max_steps: u64) -> Explorer<'a> {
        Explorer { members, runner, max_steps }
    }

    pub fn members(&self) -> &Members {
        self.members
    }

    pub fn run(&mut self, script: &Script, options: RunOptions) -> RunResult {
        self.runner.run(&mut Arena::default(), script, RunOptions { max_steps: self.max_steps, ..options })
    }

    /// What each observer gives after the script. One that can't be run must not cost the others theirs.
    pub fn look(&mut self, script: &Script, mut observers: Vec<Step>) -> Vec<Sighting> {
        observers.retain(|step| method_of(step).is_none_or(|method| !self.members.unfinished.contains(method)));
        observers.truncate(MAX_OBSERVERS);
        if observers.is_empty() {
            return Vec::new();
        }
        let extended = script.with_observers(&observers);
        let options = RunOptions {
            symbolic: Symbolic::All,
            math: MathMode::Libm,
            observe: Observe::Values,
            ..RunOptions::CONCRETE
        };
        let run = self.run(&extended, options);
        match (&run.outcome, &observers[..]) {
            (Outcome::Stopped(..), [only]) => {
                self.members.unfinished.extend(method_of(only).cloned());
                Vec::new()
            }
            (Outcome::Stopped(..), _) => {
                let halves = observers.chunks(observers.len().div_ceil(2));
                halves.flat_map(|half| self.look(script, half.to_vec())).collect()
            }
            _ => {
                let sighting = |(index, step)| Sighting::of_run(&run.observations, &extended, index, step);
                (script.steps.len()..).zip(observers).map(sighting).collect()
            }
        }
    }

    /// The fields, getters and items of these objects, and then those of the objects that they give.
    pub fn explore(&mut self, script: &Script, roots: &[Sighting]) -> Vec<Sighting> {
        let address = |seen: &Sighting| seen.reference.as_ref().map(|reference| reference.address);
        let mut visited: FxHashSet<_> = roots.iter().map(address).collect();
        let (mut all, mut objects) = (Vec::new(), roots.to_vec());
        for _ in 0..MAX_DEPTH {
            let parts = objects.iter().map(|object| self.parts_of(object)).filter(|parts| !parts.is_empty());
            let parts = parts.take(MAX_OBJECTS).flatten().collect();
            let seen = self.look(script, parts);
            let may_have_parts = |seen: &&Sighting| matches!(seen.value, Value::Object | Value::Array { .. });
            objects =
                seen.iter().filter(may_have_parts).filter(|seen| visited.insert(address(seen))).cloned().collect();
            all.extend(seen);
        }
        all
    }

    fn parts_of(&mut self, object: &Sighting) -> Vec<Step> {
        match (&object.value, &object.step.ty) {
            (Value::Object, _) => self.members.getters(object),
            (Value::Array { length, items, .. }, Some(Type::Array(element))) => {
                let is_object = |&index: &u32| items.get(index as usize).is_none_or(|item| *item == Value::Object);
                let first = (0..FIRST_ITEMS.min(*length)).filter(is_object);
                let last = length.checked_sub(1).filter(|&last| last as usize >= MAX_ARRAY_ITEMS || is_object(&last));
                let indices: IndexSet<u32> = first.chain(object.late_items.iter().copied()).chain(last).collect();
                let item = |index| Step::unnamed(item_of(&object.step.expr, index), Some((**element).clone()));
                indices.into_iter().map(item).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Calls with arguments, on these objects and on the classes with these names.
    pub fn queries(&mut self, objects: &[Sighting], classes: &IndexSet<&str>) -> Vec<Step> {
        let mut all = Vec::new();
        for object in objects.iter().filter(|object| object.value == Value::Object) {
            let mut classes = self.members.classes_of(object).into_iter();
            let class = classes.find(|class| !self.members.queries(class, false).is_empty());
            all.extend(
                class.into_iter().flat_map(|class| on_object(self.members.queries(&class, false), &object.step.expr)),
            );
        }
        classes.iter().for_each(|class| all.extend_from_slice(self.members.queries(class, true)));
        all
    }

    /// Those of the informative observers that gave something else before the call, and those that gave the same.
    pub fn split_by_change(
        &mut self,
        without_call: &Script,
        mut seen: Vec<Sighting>,
    ) -> (Vec<Sighting>, Vec<Sighting>) {
        seen.retain(Sighting::is_informative);
        let steps: Vec<Step> = seen.iter().map(|seen| seen.step.clone()).collect();
        let before: Vec<Sighting> =
            steps.chunks(MAX_OBSERVERS).flat_map(|some| self.look(without_call, some.to_vec())).collect();
        seen.into_iter().partition(|after| {
            before
                .iter()
                .find(|before| before.step == after.step)
                .is_some_and(|before| !before.value.is_same_as(&after.value))
        })
    }
}

/// `list.get(0)` reads better than `list.toArray()[0]`.
fn item_of(array: &Expr, index: u32) -> Expr {
    match array {
        Expr::Call { receiver, method, .. } if method.class.starts_with("java/util/") && &*method.name == "toArray" => {
            let arguments = vec![Expr::Scalar { value: Scalar(Prim::Int, index.into()), input: None }];
            let method = MemberRef::new(LIST, "get", "(I)Ljava/lang/Object;");
            Expr::Call { receiver: receiver.clone(), method, arguments }
        }
        _ => Expr::Element(Box::new(array.clone()), index),
    }
}
