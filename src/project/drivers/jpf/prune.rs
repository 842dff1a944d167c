//! Drops the statements of a prelude that the call under test can't depend on, such as those that print.

use driver_gen::{Expr, Prelude, Scope};
use jvm_interp::Prim;
use jvm_interp::classfile::MemberRef;

const PRINT_STREAM: &str = "java/io/PrintStream";
const INERT_CLASSES: [&str; 6] = [
    PRINT_STREAM,
    "java/lang/String",
    "java/lang/StringBuilder",
    "java/lang/StringBuffer",
    "java/lang/Math",
    "java/lang/StrictMath",
];

/// Whether the method changes nothing in the program but the objects that it is given.
pub fn is_inert(scope: &Scope, method: &MemberRef) -> bool {
    let is_exception =
        || method.class.starts_with("java/") && scope.class_path.is_subtype(&method.class, "java/lang/Throwable");
    INERT_CLASSES.contains(&&*method.class)
        || Prim::from_box_class(&method.class).is_some()
        || matches!(
            (&*method.class, &*method.name),
            ("java/lang/System", "nanoTime" | "currentTimeMillis")
                | ("java/lang/Object", "getClass" | "clone")
                | ("java/util/Objects", "requireNonNull")
                | ("java/util/Arrays", "toString" | "deepToString")
                | ("java/lang/Class", "desiredAssertionStatus" | "getName" | "getSimpleName")
        )
        || is_exception()
}

pub fn pruned(scope: &Scope, mut prelude: Prelude) -> Prelude {
    let mut is_needed = vec![false; prelude.steps.len()];
    let need = |expr: &Expr, is_needed: &mut [bool]| {
        expr.visit(&mut |part| {
            if let Expr::Local(step) = part {
                is_needed[*step] = true;
            }
        });
    };
    prelude.receiver.iter().chain(prelude.held.iter().map(|held| &held.1)).for_each(|expr| need(expr, &mut is_needed));
    for (index, step) in prelude.steps.iter().enumerate().rev() {
        is_needed[index] |= match &step.expr {
            Expr::Call { method, .. } if &*method.class == PRINT_STREAM => false,
            // What is done to an object matters only if that object is used, or came from elsewhere.
            Expr::Call { method, receiver, arguments } if is_inert(scope, method) => {
                let mut changed = arguments.iter().filter(|_| &*method.name == "getChars").chain(receiver.as_deref());
                changed.any(|object| may_be_seen(scope, object, &prelude, &is_needed))
            }
            Expr::Assign { place, .. } => match &**place {
                Expr::Element(array, _) => may_be_seen(scope, array, &prelude, &is_needed),
                _ => true,
            },
            expr => matches!(expr, Expr::Call { .. }),
        };
        if is_needed[index] {
            need(&step.expr, &mut is_needed);
        }
    }
    keep_only(&mut prelude, &is_needed);
    prelude
}

/// Whether a change of the object could show. A new one that no needed statement uses is out of sight.
fn may_be_seen(scope: &Scope, object: &Expr, prelude: &Prelude, is_needed: &[bool]) -> bool {
    let Expr::Local(step) = object else { return matches!(object, Expr::Field { .. }) };
    let is_new = match &prelude.steps[*step].expr {
        Expr::Call { method, .. } => &*method.name == "<init>",
        expr => matches!(expr, Expr::Array { .. }),
    };
    let is_handed_on = || {
        prelude.steps[step + 1..].iter().any(|later| match &later.expr {
            Expr::Assign { value, .. } => **value == *object,
            Expr::Call { method, arguments, .. } => !is_inert(scope, method) && arguments.contains(object),
            _ => false,
        })
    };
    !is_new || is_needed[*step] || is_handed_on()
}

fn keep_only(prelude: &mut Prelude, is_kept: &[bool]) {
    let new_index = |old: usize| is_kept[..old].iter().filter(|&&is_kept| is_kept).count();
    let mut flags = is_kept.iter();
    prelude.steps.retain(|_| flags.next() == Some(&true));
    let steps = prelude.steps.iter_mut().map(|step| &mut step.expr);
    for expr in steps.chain(&mut prelude.receiver).chain(prelude.held.iter_mut().map(|held| &mut held.1)) {
        expr.edit(&mut |part| {
            if let Expr::Local(step) = part {
                *step = new_index(*step);
            }
        });
    }
}
