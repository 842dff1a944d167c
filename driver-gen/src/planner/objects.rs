//! The ways to build an object, by its type. Boxes, strings, collections and lambdas have ways of their own.

use std::sync::Arc;

use jvm_interp::classfile::MemberRef;
use jvm_interp::names::{OBJECT, STRING};
use jvm_interp::{Prim, Type};

use super::{Place, Planner};
use crate::generic::Generic;
use crate::hints::{MAX_STRINGS, strings};
use crate::lambda::Lambda;
use crate::plan::{Role, Shape};
use crate::script::Expr;

const NUMBER_TYPES: [&str; 4] = [OBJECT, "java/lang/Number", "java/lang/Comparable", "java/io/Serializable"];
const LIST_TYPES: [&str; 4] = ["java/util/List", "java/util/Collection", "java/lang/Iterable", "java/util/ArrayList"];
const MAP_TYPES: [&str; 2] = ["java/util/Map", "java/util/HashMap"];
const SET_TYPES: [&str; 3] = ["java/util/Set", "java/util/HashSet", "java/util/LinkedHashSet"];

impl Planner<'_> {
    pub(super) fn object_options(&mut self, class: &str, generic: &Generic, place: &Place) -> Vec<Shape> {
        if let Some(prim) = Prim::from_box_class(class) {
            return vec![self.boxed(prim, place)];
        }
        if class == STRING || class == "java/lang/CharSequence" {
            let most = if place.depth == 0 { MAX_STRINGS } else { 4 };
            return strings(&self.target.class, self.target.index)
                .take(most)
                .map(|text| Shape::Fixed(Expr::Text(text)))
                .collect();
        }
        if NUMBER_TYPES.contains(&class) {
            return self.number_options(class, generic, place);
        }
        if LIST_TYPES.contains(&class) || SET_TYPES.contains(&class) {
            return vec![self.collection(generic, SET_TYPES.contains(&class), place)];
        }
        if MAP_TYPES.contains(&class) || class == "java/util/Optional" {
            return self.holder_options(class, generic, place);
        }
        if class == "java/util/Iterator" {
            let receiver = Some(Box::new(self.collection(generic, false, place)));
            let method = MemberRef::new("java/util/List", "iterator", "()Ljava/util/Iterator;");
            return vec![Shape::Call { receiver, method, arguments: Vec::new() }];
        }
        let mut options = self.lambdas(class, generic.arguments());
        if options.is_empty() || (place.depth == 0 && !class.starts_with("java/")) {
            options.extend(self.made_by(&self.catalog.makers(self.scope, class), class, place));
        }
        options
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
        // The values of one type variable must agree, so it is always Double.
        if matches!(generic, Generic::Variable(_)) || place.depth + place.nesting > 0 {
            return vec![self.boxed(Prim::Double, place)];
        }
        let own_class = &self.target.class.name;
        let mut options = Vec::new();
        if self.target.needs_receiver() && self.scope.class_path.is_subtype(own_class, class) {
            options = self.made_by(&self.catalog.makers(self.scope, own_class), own_class, place);
        }
        options.extend([Prim::Double, Prim::Int, Prim::Long].map(|prim| self.boxed(prim, place)));
        if class != "java/lang/Number" {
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

    /// A map of one entry or none, or an `Optional` that is present or not.
    fn holder_options(&mut self, class: &str, generic: &Generic, place: &Place) -> Vec<Shape> {
        let call = |class: &str, name: &str, descriptor: String, arguments| Shape::Call {
            receiver: None,
            method: MemberRef::new(class, name, &descriptor),
            arguments,
        };
        let mut part = |position: usize, name: &str| {
            let (ty, generic) = self.content(generic, position);
            self.shape(&ty, &generic, &place.part(name))
        };
        let [map, hash_map] = MAP_TYPES;
        let (full, empty) = if MAP_TYPES.contains(&class) {
            let entry = part(0, "key").zip(part(1, "value")).map(|(key, value)| {
                call(
                    "java/util/Collections",
                    "singletonMap",
                    format!("(L{OBJECT};L{OBJECT};)L{map};"),
                    vec![key, value],
                )
            });
            let full = entry.map(|entry| call(hash_map, "<init>", format!("(L{map};)V"), vec![entry]));
            (full, call(hash_map, "<init>", "()V".to_owned(), Vec::new()))
        } else {
            let full = part(0, "value").map(|value| call(class, "of", format!("(L{OBJECT};)L{class};"), vec![value]));
            (full, call(class, "empty", format!("()L{class};"), Vec::new()))
        };
        full.into_iter().chain([empty]).collect()
    }
}
