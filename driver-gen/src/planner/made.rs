//! Objects that come from the catalog's makers: constructors, factories and constants.

use jvm_interp::Type;

use super::{Place, Planner, parameters};
use crate::catalog::Maker;
use crate::generic::Generic;
use crate::plan::{Role, Shape};
use crate::scope::{Target, is_inner};
use crate::script::Expr;

/// How many ways to build an object are kept, by how deep it sits in other objects. Deeper ones are null.
const OPTIONS_BY_DEPTH: [usize; 5] = [8, 3, 2, 1, 1];
/// How many makers are tried for each way that is kept.
const TRIES_PER_OPTION: usize = 6;
const MAX_CONSTANTS: usize = 12;

impl Planner<'_> {
    /// The first few of `makers` whose own arguments can be built.
    pub(super) fn made_by(&mut self, makers: &[Maker], class: &str, place: &Place) -> Vec<Shape> {
        let repeats = self.building.iter().filter(|outer| *outer == class).count();
        let Some(&most) = OPTIONS_BY_DEPTH.get(place.depth + place.nesting.min(1)).filter(|_| repeats < 2) else {
            return Vec::new();
        };
        self.building.push(class.to_owned());
        let mut options = Vec::new();
        let calls = makers.iter().filter_map(|maker| if let Maker::Call(target) = maker { Some(target) } else { None });
        // A factory without parameters is as good as a constant, and adds no variables.
        let mut free = 0;
        for target in calls.take(most * TRIES_PER_OPTION) {
            let is_free = target.method().ty.parameters.is_empty() && target.method().access.is_static();
            if is_free || options.is_empty() || (options.len() - free < most && !self.has_too_many_variables()) {
                options.extend(self.call(target, place));
                free += usize::from(is_free);
            }
        }
        self.building.pop();
        let constants = makers.iter().filter_map(|maker| match maker {
            Maker::Constant(field) => Some(Shape::Fixed(Expr::static_field(field.clone()))),
            Maker::Call(_) => None,
        });
        let is_enum = self.scope.load(class).is_some_and(|class| class.access.is_enum());
        options.extend(constants.take(if is_enum { usize::MAX } else { MAX_CONSTANTS.min(most * 2) }));
        if options.is_empty() && place.depth == 0 {
            options.extend(makers.iter().find_map(|maker| self.call_with_nulls(maker, place)));
        }
        options
    }

    fn call(&mut self, target: &Target, place: &Place) -> Option<Shape> {
        let start = self.variables.len();
        let shape = self.try_call(target, place);
        if shape.is_none() {
            self.variables.truncate(start);
        }
        shape
    }

    fn try_call(&mut self, target: &Target, place: &Place) -> Option<Shape> {
        let owner = Type::class(&target.class.name);
        let receiver = match target.needs_receiver() {
            true => Some(Box::new(self.shape(&owner, &Generic::raw(&owner), &place.part("owner"))?)),
            false => None,
        };
        let arguments = self.call_arguments(target, place)?;
        if let ("java/math/BigDecimal", [_, Shape::Scalar(scale)]) = (&*target.class.name, &arguments[..]) {
            self.variables[*scale as usize].role = Role::Scale;
        }
        Some(Shape::Call { receiver, method: target.member(), arguments })
    }

    pub(super) fn call_arguments(&mut self, target: &Target, place: &Place) -> Option<Vec<Shape>> {
        parameters(self.scope, target).map(|(ty, generic, name)| self.shape(ty, &generic, &place.part(&name))).collect()
    }

    /// The last resort: a call with null for what can't be built.
    fn call_with_nulls(&mut self, maker: &Maker, place: &Place) -> Option<Shape> {
        let Maker::Call(target) = maker else { return None };
        if target.needs_receiver() || is_inner(&target.class) {
            return None;
        }
        let arguments = parameters(self.scope, target).map(|(ty, generic, name)| {
            self.shape(ty, &generic, &place.part(&name)).unwrap_or(Shape::Fixed(Expr::Null))
        });
        Some(Shape::Call { receiver: None, method: target.member(), arguments: arguments.collect() })
    }
}
