//! Objects that have been built without an exception, for any place in a plan that wants their class.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use jvm_interp::Type;

use super::Plan;
use crate::script::{Expr, Script, result_type};

/// A smaller object is as easily built anew, and a larger one makes a test that nobody reads.
const SIZES: std::ops::RangeInclusive<usize> = 5..=160;
const MAX_OBJECTS_OF_A_CLASS: usize = 16;
/// Of those, so many may differ only in their numbers.
const MAX_ALIKE: usize = 3;
/// No choice has as many options, so a value from here on is the key of an object.
const FIRST_KEY: u64 = 1 << 32;

/// A closed expression, and the class that it makes.
#[derive(Debug)]
pub struct PooledObject {
    /// The value that makes a choice take it. It depends on the expression alone, so it is the same in every plan.
    pub key: u64,
    pub(crate) class: String,
    pub(crate) expr: Expr,
    /// A hash of the expression without its numbers.
    outline: u64,
}

#[derive(Default)]
pub(crate) struct Pool(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    objects: IndexMap<u64, Arc<PooledObject>>,
    /// For each class that has been wanted: how many objects have been looked at, and the keys of those that fit.
    fitting: HashMap<Arc<str>, (usize, Vec<u64>)>,
}

fn hash_of(expr: &Expr, with_numbers: bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    expr.visit(&mut |part| {
        (std::mem::discriminant(part), part.member(), part.number().filter(|_| with_numbers).map(|number| number.1))
            .hash(&mut hasher);
        if let Expr::Text(text) = part {
            text[..].hash(&mut hasher);
        }
    });
    hasher.finish()
}

impl Pool {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: u64) -> Option<Arc<PooledObject>> {
        (key >= FIRST_KEY).then(|| self.contents().objects.get(&key).cloned())?
    }
}

impl Plan {
    /// Pools the objects that a script has built before its call, as far as there is room, and gives the new ones.
    pub fn pool_objects_of(&self, script: &Script) -> Vec<Arc<PooledObject>> {
        let mut added = Vec::new();
        for step in &script.steps[..script.call] {
            step.expr
                .visit(&mut |part| added.extend(closed_object(part).map(Arc::new).filter(|object| self.pool(object))));
        }
        added
    }

    /// Tells whether there was room for it.
    pub fn pool(&self, object: &Arc<PooledObject>) -> bool {
        let objects = &mut self.planner.pool.contents().objects;
        let of_class = objects.values().filter(|known| known.class == object.class);
        let has_room = of_class.clone().count() < MAX_OBJECTS_OF_A_CLASS
            && of_class.filter(|known| known.outline == object.outline).count() < MAX_ALIKE;
        has_room && objects.insert(object.key, object.clone()).is_none()
    }

    /// The values that make a choice take an object from the pool.
    pub fn pooled_options(&self, variable: u32) -> Vec<u64> {
        let Some(wanted) = &self.variables[variable as usize].wanted else { return Vec::new() };
        let fits = |object: &&Arc<PooledObject>| self.planner.scope.class_path.is_subtype(&object.class, wanted);
        let Contents { objects, fitting } = &mut *self.planner.pool.contents();
        let (seen, keys) = fitting.entry(wanted.clone()).or_default();
        keys.extend(objects[std::mem::replace(seen, objects.len())..].values().filter(fits).map(|object| object.key));
        keys.clone()
    }
}

fn closed_object(expr: &Expr) -> Option<PooledObject> {
    let Expr::Call { method, .. } = expr else { return None };
    let Some(Type::Class(class)) = result_type(method).filter(|_| !method.class.starts_with("java/")) else {
        return None;
    };
    let has_parts = || expr.contains(|part| !std::ptr::eq(part, expr) && part.makes_object());
    let is_open = || expr.contains(|part| matches!(part, Expr::Local(_) | Expr::Null));
    if class.starts_with("java/") || !SIZES.contains(&expr.size()) || !has_parts() || is_open() {
        return None;
    }
    let mut expr = expr.clone();
    expr.edit(&mut |part| match part {
        Expr::Array { length_input, .. } | Expr::Collection { length_input, .. } => *length_input = None,
        Expr::Text(text) => text.inputs = Default::default(),
        _ => {}
    });
    Some(PooledObject { key: FIRST_KEY | hash_of(&expr, true) >> 2, outline: hash_of(&expr, false), class, expr })
}
