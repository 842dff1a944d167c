//! Adds observers to a script: the getters and fields by which a test sees the state of the call's result, and what the
//! call has changed.

use std::sync::Arc;

use driver_gen::{Expr, Scope, Script, Step, Value, getters, static_getters};
use indexmap::IndexSet;
use jvm_interp::Type;
use jvm_interp::classfile::{Insn, MemberRef};

use crate::runner::{MathMode, Observations, Observe, Outcome, RunOptions, Runner};

/// How many getters of one object are tried, and how many observers a test keeps of each kind.
const MAX_TRIED: usize = 12;
const MAX_KEPT: usize = 6;
/// For all the getters of a test together.
const MAX_EXTRA_STEPS: u64 = 100_000;
const MAX_TEXT_LENGTH: usize = 200;

fn step(expr: Expr, ty: Type) -> Step {
    Step { expr, ty: Some(ty), name: Arc::default() }
}

fn is_informative(value: &Value) -> bool {
    match value {
        Value::Unknown | Value::Null | Value::Object | Value::Threw(_) => false,
        Value::Text(text) => text.len() <= MAX_TEXT_LENGTH,
        _ => true,
    }
}

/// For a script that ends with the call under test. One whose call doesn't return gets no observers.
pub fn add_observers(scope: &Scope, runner: &mut Runner, mut script: Script) -> Script {
    let run = runner.run_concretely(&script, RunOptions::OBSERVED);
    let Outcome::Returned(_) = run.outcome else { return script };
    let candidates = Candidates { scope, script: &script, seen: &run.observations };
    let mut trials = Trials { scope, runner, max_steps: run.steps + MAX_EXTRA_STEPS };
    let mut kept = trials.informative(&script, candidates.of_step(script.call, &run.observations.values[0]));
    let is_silent_void = script.steps[script.call].ty.is_none() && run.observations.printed.is_empty();
    for observers in [candidates.of_inputs(), candidates.of_statics()] {
        let (changed, unchanged) = trials.split_by_change(&script, observers);
        // That a void method left its input alone is better than no assertion.
        let fallbacks = if is_silent_void && kept.is_empty() && changed.is_empty() { 2 } else { 0 };
        kept.extend(changed.into_iter().take(MAX_KEPT).chain(unchanged.into_iter().take(fallbacks)));
    }
    script.steps.extend(kept);
    script
}

/// Runs observers to see what they give.
struct Trials<'a> {
    scope: &'a Scope,
    runner: &'a mut Runner,
    max_steps: u64,
}

impl Trials<'_> {
    /// The informative observers whose values the call changes, and those whose values it doesn't.
    fn split_by_change(&mut self, script: &Script, observers: Vec<Step>) -> (Vec<Step>, Vec<Step>) {
        let (before, after) = (self.values(&without_call(script), &observers), self.values(script, &observers));
        let (mut changed, mut unchanged) = (Vec::new(), Vec::new());
        for (observer, (before, after)) in observers.into_iter().zip(before.iter().zip(&after)) {
            if is_informative(after) {
                if before.is_same_as(after) { &mut unchanged } else { &mut changed }.push(observer);
            }
        }
        (changed, unchanged)
    }

    /// The observers that give a value to assert. If few do, the getters of the objects that the others give are tried.
    fn informative(&mut self, script: &Script, observers: Vec<Step>) -> Vec<Step> {
        let values = self.values(script, &observers);
        let (mut informative, mut deeper) = (Vec::new(), Vec::new());
        for (observer, value) in observers.into_iter().zip(values) {
            if let (Value::Object, Some(Type::Class(class))) = (&value, &observer.ty) {
                deeper.extend(getters(self.scope, &observer.expr, class).into_iter().take(3));
            }
            informative.extend(is_informative(&value).then_some(observer));
        }
        if informative.len() < 2 {
            deeper.truncate(MAX_TRIED);
            let values = self.values(script, &deeper);
            informative.extend(
                deeper.into_iter().zip(values).filter(|(_, value)| is_informative(value)).map(|(observer, _)| observer),
            );
        }
        informative.truncate(MAX_KEPT);
        informative
    }

    /// The value of each observer after the script. One that can't be run must not cost the others theirs.
    fn values(&mut self, script: &Script, observers: &[Step]) -> Vec<Value> {
        if observers.is_empty() {
            return Vec::new();
        }
        let extended = Script { steps: [&script.steps, observers].concat(), call: script.call };
        let options = RunOptions {
            math: MathMode::Libm,
            max_steps: self.max_steps,
            observe: Observe::Values,
            ..RunOptions::CONCRETE
        };
        let mut run = self.runner.run_concretely(&extended, options);
        match run.outcome {
            Outcome::Returned(_) => run.observations.values.split_off(1),
            Outcome::Stopped(..) if observers.len() > 1 => {
                observers.chunks(1).flat_map(|observer| self.values(script, observer)).collect()
            }
            _ => vec![Value::Unknown; observers.len()],
        }
    }
}

/// Lists the observers that might be worth having.
struct Candidates<'a> {
    scope: &'a Scope,
    script: &'a Script,
    seen: &'a Observations,
}

impl Candidates<'_> {
    /// Those of the object or array that a step gave.
    fn of_step(&self, index: usize, value: &Value) -> Vec<Step> {
        let (Candidates { scope, script, seen }, object) = (self, Expr::Local(index));
        let mut observers = match (value, &script.steps[index].ty) {
            (Value::Object, Some(Type::Class(declared))) => {
                let mut classes = vec![declared.clone()];
                if let Some(Type::Class(actual)) = seen.type_of_step(index) {
                    classes.extend(scope.superclasses(actual).map(|class| class.name.clone()));
                    classes.extend(
                        ["java/util/List"]
                            .into_iter()
                            .filter(|list| scope.class_path.is_subtype(actual, list))
                            .map(String::from),
                    );
                }
                classes
                    .iter()
                    .map(|class| getters(scope, &object, class))
                    .find(|observers| !observers.is_empty())
                    .unwrap_or_default()
            }
            (Value::Array { items, .. }, Some(Type::Array(element))) => {
                let Type::Class(class) = &**element else { return Vec::new() };
                let objects = (0..).zip(items).filter(|(_, item)| **item == Value::Object).take(2);
                objects
                    .flat_map(|(at, _)| {
                        getters(scope, &Expr::Element(Box::new(object.clone()), at), class).into_iter().take(3)
                    })
                    .collect()
            }
            _ => Vec::new(),
        };
        observers.truncate(MAX_TRIED);
        observers
    }

    fn of_inputs(&self) -> Vec<Step> {
        let Candidates { script, seen, .. } = self;
        let returns_object = matches!(script.steps[script.call].ty, Some(Type::Class(_)));
        let inputs = script.steps[..script.call].iter().enumerate().filter(|(_, input)| !input.name.is_empty());
        let inputs = inputs.filter(|&(index, _)| !(returns_object && seen.is_same_object(index, script.call)));
        let observers = inputs.flat_map(|(index, input)| match (&input.ty, &input.expr) {
            (_, Expr::Array { items, .. }) if items.is_empty() => Vec::new(),
            (Some(ty @ Type::Array(_)), Expr::Array { items, .. }) => {
                let items =
                    items.iter().map(|item| if *item == Expr::Null { Value::Null } else { Value::Object }).collect();
                let objects = self.of_step(index, &Value::Array { element: ty.clone(), length: 0, items });
                [vec![step(Expr::Local(index), ty.clone())], objects].concat()
            }
            _ => self.of_step(index, &Value::Object),
        });
        observers.collect()
    }

    /// The static fields that the call changed, or that its method writes on some other path.
    fn of_statics(&self) -> Vec<Step> {
        let Candidates { scope, script, seen } = self;
        let target =
            script.call_parts().and_then(|(method, ..)| scope.resolve(&method.class, &method.name, &method.descriptor));
        let instructions = target
            .iter()
            .filter_map(|target| target.method().code().ok().flatten())
            .flat_map(|code| &code.instructions);
        let written =
            instructions.filter_map(|insn| if let Insn::PutStatic(field) = insn { Some(field.clone()) } else { None });
        let fields: IndexSet<MemberRef> =
            seen.changed_statics.iter().map(|changed| changed.field.clone()).chain(written).collect();
        let mut observers = Vec::new();
        for field in fields.iter().filter(|field| scope.can_name(&field.class) && scope.has_member(field)) {
            observers.extend(Type::parse(&field.descriptor).map(|ty| step(Expr::static_field(field.clone()), ty)));
        }
        let classes: IndexSet<&str> = fields.iter().map(|field| &*field.class).collect();
        observers.extend(
            classes
                .iter()
                .filter_map(|class| scope.load(class))
                .flat_map(|class| static_getters(scope, &class))
                .take(MAX_TRIED),
        );
        observers
    }
}

fn without_call(script: &Script) -> Script {
    let mut script = script.clone();
    script.steps[script.call] = Step { expr: Expr::Null, ty: None, name: Arc::default() };
    script
}
