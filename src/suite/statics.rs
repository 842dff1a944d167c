//! Keeps a test's use of static state apart from that of the other tests.

use std::sync::Arc;

use driver_gen::{Expr, Restore, Scope, Script, Statics, Step, Value};
use jvm_interp::classfile::MemberRef;
use jvm_interp::{ChangedStatic, Type};

use crate::runner::{Observations, Outcome, RunOptions, Runner};

/// Lists that are as good as new once they are cleared. A hash table isn't: its size decides its order.
const CLEARABLE: [&str; 3] = ["java/util/ArrayList", "java/util/LinkedList", "java/util/Vector"];

/// Whether the run has to start from, or would spoil, classes as their initialisers left them.
pub fn needs_own_classes(run: &Observations) -> bool {
    run.shared_state.is_order_dependent || !run.changed_statics.is_empty()
}

/// How a test with this run is kept apart from the other tests.
pub fn protection_for(scope: &Scope, runner: &mut Runner, run: &Observations) -> Statics {
    let shared = run.shared_state;
    if shared.is_order_dependent {
        return Statics::Isolated;
    }
    if !shared.writes_statics && !shared.has_initialiser_cycle {
        return Statics::Untouched;
    }
    let restores = run.changed_statics.iter().map(|changed| restore(scope, runner, changed)).collect::<Option<_>>();
    restores.map_or(Statics::Isolated, Statics::Restored)
}

/// `None` if a test can't put the field back as it was.
fn restore(scope: &Scope, runner: &mut Runner, changed: &ChangedStatic) -> Option<Restore> {
    let field = changed.field.clone();
    if scope.load(&field.class).is_some_and(|class| scope.class_path.is_in_other_module(&class)) {
        return None;
    }
    let (initial, class) = initial_value(runner, Expr::static_field(field.clone()), Type::parse(&field.descriptor)?)?;
    match (&initial, changed.reassigned) {
        (Value::Null | Value::Scalar(_) | Value::Boxed(_) | Value::Text(_), _) => Some(Restore::Assign(field, initial)),
        (Value::Enum { class, .. }, _) if !changed.contents_changed && scope.can_name(class) => {
            Some(Restore::Assign(field, initial))
        }
        (Value::Array { element: Type::Prim(_), length, items }, false) if items.len() == *length as usize => {
            Some(Restore::Refill(field, initial))
        }
        (Value::Object, false) if CLEARABLE.iter().any(|list| class == Some(Type::class(list))) => {
            let is_empty = Expr::getter(
                Some(Expr::static_field(field.clone())),
                MemberRef::new("java/util/List", "isEmpty", "()Z"),
            );
            let is_empty = initial_value(runner, is_empty, Type::Prim(jvm_interp::Prim::Boolean))?.0.scalar()?.1 != 0;
            is_empty.then_some(Restore::Clear(field))
        }
        _ => None,
    }
}

/// The value of an expression after static initialisation, and its class if it is an object.
fn initial_value(runner: &mut Runner, expr: Expr, ty: Type) -> Option<(Value, Option<Type>)> {
    let script = Script { steps: vec![Step { expr, ty: Some(ty), name: Arc::default() }], call: 0 };
    let mut run = runner.run_concretely(&script, RunOptions::OBSERVED);
    let Outcome::Returned(_) = run.outcome else { return None };
    Some((run.observations.values.pop()?, run.observations.type_of_step(0).cloned()))
}
