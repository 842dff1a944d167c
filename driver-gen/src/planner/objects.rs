//! The ways to build an object, by its type. Boxes, strings, collections and lambdas have ways of their own.

use std::sync::Arc;

use jvm_interp::classfile::MemberRef;
use jvm_interp::names::{OBJECT, STRING};
use jvm_interp::{Prim, Type};

use super::{Place, Planner};
use crate::generic::Generic;
use crate::hints::{MAX_STRINGS, strings};
use crate::input_kind::{HASH_MAP, InputKind, OPTIONAL, is_of_jdk};
use crate::lambda::Lambda;
use crate::plan::{Role, Shape};
use crate::script::Expr;

/// A string that is a part of another input gets only this many candidates.
const MAX_INNER_STRINGS: usize = 4;

impl Planner<'_> {
    pub(super) fn object_options(&mut self, class: &str, generic: &Generic, place: &Place) -> Vec<Shape> {
        match InputKind::of(&self.scope.class_path, class) {
            InputKind::Boxed(prim) => vec![self.boxed(prim, place)],
            InputKind::AnyNumber => self.number_options(class, generic, place),
            InputKind::Text => self.text_options(place),
            kind @ (InputKind::List | InputKind::Set) => vec![self.collection(generic, kind == InputKind::Set, place)],
            InputKind::Map => self.map_options(generic, place),
            InputKind::Optional => self.optional_options(generic, place),
            InputKind::Iterator => {
                let receiver = Some(Box::new(self.collection(generic, false, place)));
                let method = MemberRef::new("java/util/List", "iterator", "()Ljava/util/Iterator;");
                vec![Shape::Call { receiver, method, arguments: Vec::new() }]
            }
            InputKind::Other => self.lambdas_and_instances(class, generic, place),
        }
    }

    /// The program's own implementations of a functional interface are worth trying beside the lambdas.
    fn lambdas_and_instances(&mut self, class: &str, generic: &Generic, place: &Place) -> Vec<Shape> {
        let mut options = self.lambdas(class, generic.arguments());
        if options.is_empty() || (place.depth == 0 && !is_of_jdk(&self.scope.class_path, class)) {
            options.extend(self.made_by(&self.catalog.makers(self.scope, class), class, place));
        }
        options
    }

    fn text_options(&self, place: &Place) -> Vec<Shape> {
        let most = if place.depth == 0 { MAX_STRINGS } else { MAX_INNER_STRINGS };
        strings(&self.target.class, self.target.index).take(most).map(|text| Shape::Fixed(Expr::Text(text))).collect()
    }

    pub(super) fn lambdas(&self, interface: &str, arguments: &[Generic]) -> Vec<Shape> {
        Lambda::all_for(self.scope, interface, arguments)
            .into_iter()
            .map(|lambda| Shape::Fixed(Expr::Lambda(Arc::new(lambda))))
            .collect()
    }

    fn boxed(&mut self, prim: Prim, place: &Place) -> Shape {
        Shape::Boxed(self.variable(place.name.clone(), prim, Role::Value))
    }

    /// Values for `Object`, `Number` and their like.
    fn number_options(&mut self, class: &str, generic: &Generic, place: &Place) -> Vec<Shape> {
        // All values of one type variable must have the same class, so a type variable always gets a `Double`.
        if matches!(generic, Generic::Variable(_)) || place.depth + place.nesting > 0 {
            return vec![self.boxed(Prim::Double, place)];
        }
        let own_class = &self.target.class.name;
        let mut options = Vec::new();
        if self.target.needs_receiver() && self.scope.class_path.is_subtype(own_class, class) {
            options = self.made_by(&self.catalog.makers(self.scope, own_class), own_class, place);
        }
        options.extend([Prim::Double, Prim::Int, Prim::Long].map(|prim| self.boxed(prim, place)));
        if self.scope.class_path.is_subtype(STRING, class) {
            options.push(Shape::Fixed(Expr::Text("abc".to_owned())));
        }
        options
    }

    /// The type argument at `position`, or `Double` if that is no class that a test can name.
    fn content(&self, generic: &Generic, position: usize) -> (Type, Generic) {
        let generic = generic.arguments().get(position).cloned().unwrap_or(Generic::Unbounded);
        let ty = match &generic {
            Generic::Class(name, _) => Some(Type::class(name)),
            other => other.plain(),
        };
        (ty.filter(|ty| self.scope.can_name_type(ty)).unwrap_or_else(|| Type::class(Prim::Double.box_class())), generic)
    }

    fn collection(&mut self, generic: &Generic, distinct: bool, place: &Place) -> Shape {
        let (element, generic) = self.content(generic, 0);
        let (length, items) = self.items(&element, &generic, place);
        Shape::Collection { element, length, items, distinct }
    }

    fn content_shape(&mut self, generic: &Generic, position: usize, place: &Place) -> Option<Shape> {
        let (ty, generic) = self.content(generic, position);
        self.shape(&ty, &generic, place)
    }

    /// A map of one entry, and an empty one.
    fn map_options(&mut self, generic: &Generic, place: &Place) -> Vec<Shape> {
        let key = self.content_shape(generic, 0, &place.part("key"));
        let value = self.content_shape(generic, 1, &place.part("value"));
        let full = key.zip(value).map(|(key, value)| {
            let descriptor = format!("(L{OBJECT};L{OBJECT};)Ljava/util/Map;");
            let entry = static_call("java/util/Collections", "singletonMap", &descriptor, vec![key, value]);
            static_call(HASH_MAP, "<init>", "(Ljava/util/Map;)V", vec![entry])
        });
        full.into_iter().chain([static_call(HASH_MAP, "<init>", "()V", Vec::new())]).collect()
    }

    /// An `Optional` that is present, and one that is not.
    fn optional_options(&mut self, generic: &Generic, place: &Place) -> Vec<Shape> {
        let value = self.content_shape(generic, 0, &place.part("value"));
        let full = value.map(|value| static_call(OPTIONAL, "of", &format!("(L{OBJECT};)L{OPTIONAL};"), vec![value]));
        full.into_iter().chain([static_call(OPTIONAL, "empty", &format!("()L{OPTIONAL};"), Vec::new())]).collect()
    }
}

/// A call of a static method or a constructor.
fn static_call(class: &str, name: &str, descriptor: &str, arguments: Vec<Shape>) -> Shape {
    Shape::Call { receiver: None, method: MemberRef::new(class, name, descriptor), arguments }
}
