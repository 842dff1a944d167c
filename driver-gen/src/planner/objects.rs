//! Objects that come from constructors, factories and constants, or are lambdas or stubs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jvm_interp::{Prim, Type};

use super::{Place, Planner, Way};
use crate::catalog::Maker;
use crate::generic::{Generic, method_types};
use crate::java::variable_name_for;
use crate::lambda::Lambda;
use crate::plan::{Choice, Input, PooledObject, Role, Shape, Variable};
use crate::scope::{Target, is_inner};
use crate::script::Expr;
use crate::signature::ClassSignature;
use crate::stub::{Stub, StubMethod};
use crate::subtyping::{has_other_arguments, is_erased_subtype};

/// How many makers an object has to choose from, by how deep it sits in other objects.
const MAKERS_BY_DEPTH: [usize; 6] = [32, 12, 6, 3, 2, 1];
const MAX_CONSTANTS: usize = 12;
const MAX_EXAMPLES: usize = 16;
/// An object from the pool brings about as many variables as this many choices do.
const POOLED_OBJECT_IN_CHOICES: usize = 8;

fn takes_object(way: &Way) -> bool {
    matches!(way, Way::Made { maker, .. } if maker.method().ty.parameters.iter().any(|ty| matches!(ty, Type::Class(_))))
}

/// Or arrays of them, or nothing, and from few methods.
fn gives_only_numbers(way: &Way) -> bool {
    let is_numeric = |method: &StubMethod| !method.method.descriptor.ends_with(';');
    matches!(way, Way::Stub(stub, _) if stub.constructor.is_none() && stub.methods.len() <= 2 && stub.methods.iter().all(is_numeric))
}

impl Planner {
    /// The program's own implementations of a functional interface are worth trying beside the lambdas.
    pub(super) fn object_ways(&self, class: &str, generic: &Generic, place: &Place) -> Vec<Way> {
        let mut ways = self.made_ways(class, place, |product| !has_other_arguments(&self.scope, product, generic));
        let named = ways
            .iter()
            .take_while(|way| matches!(way, Way::Made { maker, .. } if self.catalog.is_factory(maker)))
            .count();
        // An adapter that is made from further objects is less plain than a stub that gives numbers.
        let mut stubs = self.stubs(class, generic, place);
        if ways.get(named).is_some_and(takes_object) && stubs.iter().all(gives_only_numbers) {
            ways.splice(named..named, stubs.drain(..));
        }
        ways.splice(named..named, self.lambdas(class, generic.arguments()));
        let is_subclass = |other: &&str| {
            let is_made = |way: &Way| way.class().is_some_and(|made| *made == **other);
            *other != class
                && self.scope.class_path.is_subtype(other, class)
                && self.scope.can_name(other)
                && !ways.iter().any(is_made)
        };
        let tested: Vec<&str> = if place.depth == 0 {
            self.hints().tested_classes().into_iter().filter(is_subclass).collect()
        } else {
            Vec::new()
        };
        ways.extend(tested.into_iter().map(|subclass| Way::Any(Type::class(subclass))));
        ways.extend(stubs);
        ways.extend(self.last_resort(class, place, |_| true).filter(|_| ways.is_empty()));
        ways
    }

    pub(super) fn receiver_ways(&self, place: &Place) -> Vec<Way> {
        let (class, method) = (&self.target.class, self.target.method());
        let mut by_product = HashMap::new();
        let mut runs_target = |product: &str| {
            *by_product.entry(product.to_owned()).or_insert_with(|| {
                let found = self.scope.resolve(product, &method.name, &method.descriptor);
                found.is_none_or(|found| found.class.name == class.name)
            })
        };
        let mut ways = self.made_ways(&class.name, place, &mut runs_target);
        if !method.access.is_abstract() {
            // The helper JVM can call a default method only of a public interface.
            ways.extend(self.lambdas(&class.name, &[]).filter(|_| class.access.is_public()));
            ways.extend(self.stubs(&class.name, &Generic::Unbounded, place));
        }
        ways.extend(self.last_resort(&class.name, place, runs_target).filter(|_| ways.is_empty()));
        ways
    }

    fn lambdas(&self, interface: &str, arguments: &[Generic]) -> impl Iterator<Item = Way> + use<> {
        let lambdas = Lambda::all_for(&self.scope, interface, arguments);
        lambdas.into_iter().map(|lambda| Way::Fixed(Expr::Lambda(Arc::new(lambda))))
    }

    fn stubs(&self, class: &str, generic: &Generic, place: &Place) -> Vec<Way> {
        let stubs = self.catalog.stubs(&self.scope, class);
        let stubs = stubs.iter().filter(|_| place.levels_left() > 0);
        stubs.map(|stub| Way::Stub(stub.clone(), generic.clone())).collect()
    }

    /// The makers whose own arguments can be built, and whose product `is_wanted`.
    pub(super) fn made_ways(&self, class: &str, place: &Place, mut is_wanted: impl FnMut(&str) -> bool) -> Vec<Way> {
        let Some(&most) = MAKERS_BY_DEPTH.get(place.depth + place.nesting.min(1)) else { return Vec::new() };
        let all = self.catalog.makers(&self.scope, class);
        let levels = |maker: &Maker| self.catalog.levels(&self.scope, maker, place.levels_left());
        let calls = all.iter().filter(|maker| matches!(maker, Maker::Call(call) if !self.recurses(call, place)));
        let mut calls: Vec<(&Maker, usize)> = calls
            .filter(|maker| is_wanted(&maker.product()))
            .filter_map(|maker| Some((maker, levels(maker)?)))
            .take(2 * most)
            .collect();
        // Deep in an input, what matters is that it stays small.
        calls.sort_by_key(|&(_, levels)| if place.depth > 1 { levels } else { 0 });
        let is_enum = self.scope.load(class).is_some_and(|class| class.access.is_enum());
        let constants = all.iter().filter(|maker| matches!(maker, Maker::Constant(_)) && is_wanted(&maker.product()));
        let constants: Vec<&Maker> =
            constants.take(if is_enum { usize::MAX } else { MAX_CONSTANTS.min(2 * most) }).collect();
        let makers = calls.into_iter().take(most).map(|(maker, _)| maker).chain(constants);
        let mut ways: Vec<Way> = makers.map(|maker| Way::of_maker(maker, class)).collect();
        let examples = self.catalog.examples_of(class).filter(|(made, _)| is_wanted(made) && self.scope.can_name(made));
        let examples = examples.filter(|(_, expr)| self.can_write(expr)).take(MAX_EXAMPLES.min(most));
        ways.extend(examples.map(|(made, expr)| Way::Example {
            expr: expr.clone(),
            class: made.clone(),
            wanted: class.to_owned(),
        }));
        ways
    }

    /// Whether the maker takes an object of a class that is being made twice over already.
    fn recurses(&self, maker: &Target, place: &Place) -> bool {
        maker.method().ty.parameters.iter().any(|ty| {
            let elements = std::iter::successors(Some(ty), |ty| if let Type::Array(element) = ty { Some(element) } else { None });
            matches!(elements.last(), Some(Type::Class(class)) if place.making.iter().filter(|outer| *outer == class).count() > 1)
        })
    }

    /// A call with null for what can't be built.
    fn last_resort(&self, class: &str, place: &Place, mut is_wanted: impl FnMut(&str) -> bool) -> Option<Way> {
        let makers = self.catalog.makers(&self.scope, class);
        let takes_nulls =
            |maker: &Maker| matches!(maker, Maker::Call(call) if !call.needs_receiver() && !is_inner(&call.class));
        let found = makers.iter().find(|maker| place.depth == 0 && takes_nulls(maker) && is_wanted(&maker.product()));
        found.map(|maker| Way::of_maker(maker, class))
    }

    pub(super) fn made(&self, maker: &Target, wanted: &str, place: &Place) -> Shape {
        let inside = Place { making: [&place.making[..], &[wanted.to_owned()]].concat(), ..place.clone() };
        let owner = Type::class(&maker.class.name);
        let receiver = maker.needs_receiver().then(|| {
            Box::new(self.value(&owner, &Generic::raw(&owner), &inside.part(&variable_name_for(&maker.class.name))))
        });
        let argument = |(ty, generic, name): (&Type, Generic, String)| match (&*maker.class.name, ty, &*name) {
            ("java/math/BigDecimal", Type::Prim(prim @ Prim::Int), _) => {
                Shape::Scalar(self.variables.add(Variable { role: Role::Scale, ..inside.part(&name).variable(*prim) }))
            }
            // Such a name says less than that of its class.
            (class, _, "max" | "value") if maker.method().ty.parameters.len() == 1 && maker.is_constructor() => {
                self.value(ty, &generic, &inside.part(&variable_name_for(class)))
            }
            _ => self.value(ty, &generic, &inside.part(&name)),
        };
        let call =
            Shape::Call { receiver, method: maker.member(), arguments: self.parameters(maker).map(argument).collect() };
        self.with_set_up(call, &Maker::Call(maker.clone()).product(), wanted, place)
    }

    fn can_write(&self, example: &Expr) -> bool {
        !example.contains(|part| match part {
            Expr::Array { element: ty, .. } | Expr::Class(ty) => !self.scope.can_name_type(ty),
            _ => part
                .member()
                .is_some_and(|member| !self.scope.can_name(&member.class) || !self.scope.has_member(member)),
        })
    }

    pub fn pooled(&self, object: &PooledObject, choice: &Choice) -> Shape {
        self.choices.fetch_add(POOLED_OBJECT_IN_CHOICES, Ordering::Relaxed);
        let wanted = self.variables[choice.variable as usize].wanted.as_deref().unwrap_or(&object.class);
        self.with_set_up(self.example(&object.expr, &choice.place), &object.class, wanted, &choice.place)
    }

    /// Equal fractions get one variable, since they may have to be equal, as the ends of a ring do.
    pub(super) fn example(&self, expr: &Expr, place: &Place) -> Shape {
        let (mut expr, mut fractions) = (expr.clone(), HashMap::new());
        expr.edit(&mut |part| {
            let (Expr::Scalar { value, input } | Expr::Boxed { value, input }) = part else { return };
            let add =
                || self.variables.add(Variable { usual: Some(value.1), ..place.part("number").variable(value.0) });
            *input = Some(if value.0 == Prim::Double { *fractions.entry(value.1).or_insert_with(add) } else { add() });
        });
        Shape::Template(expr)
    }

    pub(super) fn stub(&self, stub: &Arc<Stub>, generic: &Generic, place: &Place) -> Shape {
        let constructor = stub.constructor.as_ref().and_then(|found| self.scope.resolve(&stub.class, "<init>", found));
        let parameters = constructor.iter().flat_map(|constructor| self.parameters(constructor));
        let mut arguments: Vec<Shape> =
            parameters.map(|(ty, generic, name)| self.value(ty, &generic, &place.part(&name))).collect();
        for method in &stub.methods {
            arguments.extend(method.answers().iter().map(|ty| self.answer(method, ty, generic, place)));
        }
        let (ty, name) = (Type::class(&stub.class), place.own_name().into());
        let made = Shape::Stub(stub.clone(), arguments);
        // Its source takes several lines, so it isn't written inside another expression.
        let shape = self.with_set_up(made, &stub.class, &stub.class, place);
        Shape::Local(Box::new(Input { shape, ty, name }))
    }

    /// An object is made once, before the stub, and each call returns it.
    fn answer(&self, method: &StubMethod, ty: &Type, stub_type: &Generic, place: &Place) -> Shape {
        let (name, member) = (&method.method.name, &method.method);
        if let Type::Prim(_) = ty {
            return self.value(ty, &Generic::raw(ty), &place.part(&format!("{name}()")));
        }
        let declared = self.scope.resolve(&member.class, name, &member.descriptor).and_then(|declared| {
            let variables = ClassSignature::of(&declared.class).type_parameters;
            let is_own = matches!(stub_type, Generic::Class(class, _) if *class == declared.class.name);
            Some(
                method_types(declared.method())
                    .1?
                    .substitute(&variables, if is_own { stub_type.arguments() } else { &[] }),
            )
        });
        let generic = declared.unwrap_or_else(|| Generic::raw(ty));
        let is_narrower =
            |narrower: &Type| self.scope.can_name_type(narrower) && is_erased_subtype(&self.scope, narrower, ty);
        let ty = generic.erase(&[]).filter(is_narrower).unwrap_or_else(|| ty.clone());
        // An answer is a step further down than an argument, since few runs ask for it.
        let name = format!("{name}Result");
        let shape = self.value(&ty, &generic, &Place { depth: place.depth + 2, ..place.part(&name) });
        Shape::Local(Box::new(Input { shape, ty, name: name.into() }))
    }
}
