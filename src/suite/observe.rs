//! Adds the steps by which a test looks at what the call did: its result's state, and what it changed.

use std::sync::Arc;

use driver_gen::{Expr, Script, Step, Value, getters, static_getters};
use indexmap::IndexSet;
use jvm_interp::Type;
use jvm_interp::classfile::{Insn, MemberRef};

use super::Builder;
use crate::runner::{MathMode, Observations, Observe, Outcome, RunOptions};

/// How many getters of one object are tried, and how many observations a test keeps of each kind.
const MAX_TRIED: usize = 12;
const MAX_KEPT: usize = 6;
/// For all the getters of a test together.
const MAX_EXTRA_STEPS: u64 = 100_000;
const MAX_TEXT_LENGTH: usize = 200;

fn step(expr: Expr, ty: Type) -> Step {
    Step { expr, ty: Some(ty), name: Arc::default() }
}

fn is_telling(value: &Value) -> bool {
    match value {
        Value::Unknown | Value::Null | Value::Object | Value::Threw(_) => false,
        Value::Text(text) => text.len() <= MAX_TEXT_LENGTH,
        _ => true,
    }
}

impl Builder<'_> {
    /// The script with its observations.
    pub(super) fn observe(&mut self, mut script: Script) -> Script {
        let run = self.runner.run_concretely(&script, RunOptions::OBSERVED);
        let Outcome::Returned(_) = run.outcome else { return script };
        let seen = &run.observations;
        let of_result = self.views_of(&script, seen, script.call, &seen.values[0]);
        let of_inputs = self.views_of_inputs(&script, seen);
        let of_statics = self.views_of_statics(&script, seen);
        let (steps, has_printed) = (run.steps + MAX_EXTRA_STEPS, !seen.printed.is_empty());

        let mut kept = self.telling(&script, of_result, steps);
        let is_void = script.steps[script.call].ty.is_none();
        for views in [of_inputs, of_statics] {
            let (before, after) = (self.look(&without_call(&script), &views, steps), self.look(&script, &views, steps));
            let seen = views.into_iter().zip(before.iter().zip(&after)).filter(|(_, (_, after))| is_telling(after));
            let (changed, same): (Vec<_>, Vec<_>) = seen.partition(|(_, (before, after))| !before.is_same_as(after));
            // That a void method left its input alone is better than no assertion.
            let is_only_sign = is_void && kept.is_empty() && changed.is_empty() && !has_printed;
            kept.extend(
                changed
                    .into_iter()
                    .take(MAX_KEPT)
                    .chain(same.into_iter().take(if is_only_sign { 2 } else { 0 }))
                    .map(|seen| seen.0),
            );
        }
        script.steps.extend(kept);
        script
    }

    /// The views that say something. If few do, the objects that the others give are looked into.
    fn telling(&mut self, script: &Script, views: Vec<Step>, steps: u64) -> Vec<Step> {
        let values = self.look(script, &views, steps);
        let (mut telling, mut deeper) = (Vec::new(), Vec::new());
        for (view, value) in views.into_iter().zip(values) {
            if let (Value::Object, Some(Type::Class(class))) = (&value, &view.ty) {
                deeper.extend(getters(self.shop.scope, &view.expr, class).into_iter().take(3));
            }
            telling.extend(is_telling(&value).then_some(view));
        }
        if telling.len() < 2 {
            deeper.truncate(MAX_TRIED);
            let values = self.look(script, &deeper, steps);
            telling.extend(deeper.into_iter().zip(values).filter(|(_, value)| is_telling(value)).map(|(view, _)| view));
        }
        telling.truncate(MAX_KEPT);
        telling
    }

    /// The value of each view after the script. One that can't be run must not cost the others theirs.
    fn look(&mut self, script: &Script, views: &[Step], steps: u64) -> Vec<Value> {
        if views.is_empty() {
            return Vec::new();
        }
        let extended = Script { steps: [&script.steps, views].concat(), call: script.call };
        let options =
            RunOptions { math: MathMode::Libm, max_steps: steps, observe: Observe::Values, ..RunOptions::CONCRETE };
        let mut run = self.runner.run_concretely(&extended, options);
        match run.outcome {
            Outcome::Returned(_) => run.observations.values.split_off(1),
            Outcome::Stopped(..) if views.len() > 1 => {
                views.chunks(1).flat_map(|view| self.look(script, view, steps)).collect()
            }
            _ => vec![Value::Unknown; views.len()],
        }
    }

    /// The ways to look into the object or array that a step gave.
    fn views_of(&self, script: &Script, seen: &Observations, index: usize, value: &Value) -> Vec<Step> {
        let (scope, object) = (self.shop.scope, Expr::Local(index));
        let mut views = match (value, &script.steps[index].ty) {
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
                    .find(|views| !views.is_empty())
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
        views.truncate(MAX_TRIED);
        views
    }

    fn views_of_inputs(&self, script: &Script, seen: &Observations) -> Vec<Step> {
        let returns_object = matches!(script.steps[script.call].ty, Some(Type::Class(_)));
        let inputs = script.steps[..script.call].iter().enumerate().filter(|(_, input)| !input.name.is_empty());
        let inputs = inputs.filter(|&(index, _)| !(returns_object && seen.is_same_object(index, script.call)));
        let views = inputs.flat_map(|(index, input)| match (&input.ty, &input.expr) {
            (_, Expr::Array { items, .. }) if items.is_empty() => Vec::new(),
            (Some(ty @ Type::Array(_)), Expr::Array { items, .. }) => {
                let items =
                    items.iter().map(|item| if *item == Expr::Null { Value::Null } else { Value::Object }).collect();
                let objects =
                    self.views_of(script, seen, index, &Value::Array { element: ty.clone(), length: 0, items });
                [vec![step(Expr::Local(index), ty.clone())], objects].concat()
            }
            _ => self.views_of(script, seen, index, &Value::Object),
        });
        views.collect()
    }

    /// The static fields that the call changed, or that its method writes on some other path.
    fn views_of_statics(&self, script: &Script, seen: &Observations) -> Vec<Step> {
        let scope = self.shop.scope;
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
        let mut views = Vec::new();
        for field in fields.iter().filter(|field| scope.can_name(&field.class) && scope.has_member(field)) {
            views.extend(Type::parse(&field.descriptor).map(|ty| step(Expr::static_field(field.clone()), ty)));
        }
        let classes: IndexSet<&str> = fields.iter().map(|field| &*field.class).collect();
        views.extend(
            classes
                .iter()
                .filter_map(|class| scope.load(class))
                .flat_map(|class| static_getters(scope, &class))
                .take(MAX_TRIED),
        );
        views
    }
}

fn without_call(script: &Script) -> Script {
    let mut script = script.clone();
    script.steps[script.call] = Step { expr: Expr::Null, ty: None, name: Arc::default() };
    script
}
