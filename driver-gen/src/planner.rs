//! Makes the input plan of a method from its signature.

use std::sync::Arc;

use jvm_interp::classfile::MemberRef;
use jvm_interp::names::{OBJECT, STRING};
use jvm_interp::{Prim, Type};

use crate::catalog::{Catalog, Maker};
use crate::generic::{Generic, parameter_types};
use crate::hints::{MAX_STRINGS, mutators, strings};
use crate::java::variable_name_for;
use crate::lambda::Lambda;
use crate::plan::{Input, Plan, Role, Shape, Variable};
use crate::scope::{Scope, Target};
use crate::script::{Expr, result_type};

/// How many ways to build an object are kept, by how deep it sits in other objects. Deeper ones are null.
const OPTIONS_BY_DEPTH: [usize; 5] = [8, 3, 2, 1, 1];
/// How many makers are tried for each way that is kept.
const TRIES_PER_OPTION: usize = 6;
/// Once one receiver or argument has this many variables, the rest of it is built in one way only.
const VARIABLES_PER_INPUT: usize = 250;
const MAX_CONSTANTS: usize = 12;
const MAX_SET_UP_CALLS: u32 = 4;
const NUMBER_TYPES: [&str; 4] = [OBJECT, "java/lang/Number", "java/lang/Comparable", "java/io/Serializable"];
const LIST_TYPES: [&str; 4] = ["java/util/List", "java/util/Collection", "java/lang/Iterable", "java/util/ArrayList"];
const MAP_TYPES: [&str; 2] = ["java/util/Map", "java/util/HashMap"];
const SET_TYPES: [&str; 3] = ["java/util/Set", "java/util/HashSet", "java/util/LinkedHashSet"];

impl Plan {
    /// The plan for calling `target`, or the reason why a test can't call it.
    pub fn new(catalog: &Catalog, scope: &Scope, target: &Target) -> Result<Plan, String> {
        if let Some(hidden) = target.method().ty.parameters.iter().find(|ty| !scope.can_name_type(ty)) {
            return Err(format!("its parameter type {hidden} is not accessible or not on the class path"));
        }
        let mut planner = Planner {
            catalog,
            scope,
            target,
            variables: Vec::new(),
            parameter: None,
            input_start: 0,
            building: Vec::new(),
        };
        let receiver = target.needs_receiver().then(|| planner.receiver()).transpose()?;
        let set_up = planner.set_up();
        let arguments = planner.arguments();
        let method = target.member();
        let result = result_type(&method);
        let (variables, driven) = (planner.variables, Default::default());
        Ok(Plan { target: target.clone(), variables, method, result, receiver, set_up, arguments, driven })
    }
}

/// Where in an input a value goes.
#[derive(Clone)]
struct Place {
    name: String,
    /// How many objects it is inside of.
    depth: usize,
    /// How many arrays and lists it is inside of.
    nesting: usize,
}

impl Place {
    fn top(name: &str) -> Place {
        Place { name: name.to_owned(), depth: 0, nesting: 0 }
    }

    fn part(&self, name: &str) -> Place {
        Place { name: format!("{}.{name}", self.name), depth: self.depth + 1, nesting: self.nesting }
    }

    fn item(&self, index: u32) -> Place {
        Place { name: format!("{}[{index}]", self.name), depth: self.depth, nesting: self.nesting + 1 }
    }
}

struct Planner<'a> {
    catalog: &'a Catalog,
    scope: &'a Scope,
    target: &'a Target,
    variables: Vec<Variable>,
    /// The parameter being planned, and its first variable.
    parameter: Option<usize>,
    input_start: usize,
    /// The classes of the objects being planned, outermost first.
    building: Vec<String>,
}

impl Planner<'_> {
    fn receiver(&mut self) -> Result<Input, String> {
        let (class, method) = (&self.target.class, self.target.method());
        let name = variable_name_for(&class.name);
        let runs_target = |maker: &&Maker| {
            let found = self.scope.resolve(&maker.product(), &method.name, &method.descriptor);
            found.is_none_or(|found| found.class.name == class.name)
        };
        let makers: Vec<Maker> =
            self.catalog.makers(self.scope, &class.name).iter().filter(runs_target).cloned().collect();
        let place = Place::top(&name);
        let mut options = self.made_by(&makers, &class.name, &place);
        // The helper JVM can call a default method only of a public interface.
        if class.access.is_public() && !method.access.is_abstract() {
            options.extend(self.lambdas(&class.name, &[]));
        }
        let shape = self.choice(&place, options, false).ok_or_else(|| {
            let ty = Type::class(&class.name);
            match class.access.is_abstract() {
                true => format!("no class that a test can build inherits it from {ty}"),
                false => format!("{ty} has no accessible constructor, factory or constant that a test can use"),
            }
        })?;
        Ok(Input { shape, ty: Type::class(&class.name), name: name.into() })
    }

    fn arguments(&mut self) -> Vec<Input> {
        let method = self.target.method();
        let generics = parameter_types(&self.target.class, method);
        let names = self.target.parameter_names();
        let mut inputs = Vec::new();
        for (position, ((ty, generic), name)) in method.ty.parameters.iter().zip(&generics).zip(names).enumerate() {
            (self.parameter, self.input_start) = (Some(position), self.variables.len());
            let place = Place::top(&name);
            let mut options = self.options(ty, generic, &place);
            let takes_receiver =
                matches!(ty, Type::Class(name) if self.scope.class_path.is_subtype(&self.target.class.name, name));
            if self.target.needs_receiver() && takes_receiver {
                options.push(Shape::Fixed(Expr::Local(0)));
            }
            let shape = self.choice(&place, options, !matches!(ty, Type::Prim(_))).unwrap_or(Shape::Fixed(Expr::Null));
            inputs.push(Input { shape, ty: ty.clone(), name: name.into() });
        }
        inputs
    }

    /// Calls that change the receiver before the call under test.
    fn set_up(&mut self) -> Option<(u32, Vec<Shape>)> {
        let mutators = if self.target.needs_receiver() { mutators(self.scope, self.target) } else { Vec::new() };
        let mut calls = Vec::new();
        for position in 0..MAX_SET_UP_CALLS {
            self.input_start = self.variables.len();
            let option = |mutator: &Target| {
                let place = Place::top(&format!("{}#{}", mutator.method().name, position + 1));
                let arguments = self.call_arguments(mutator, &place)?;
                let member = mutator.member();
                let method = MemberRef { class: self.target.class.name.as_str().into(), ..member };
                Some(Shape::Call { receiver: Some(Box::new(Shape::Fixed(Expr::Local(0)))), method, arguments })
            };
            let options = mutators.iter().filter_map(option).collect();
            calls.push(self.choice(&Place::top("set-up call"), options, false)?);
        }
        Some((self.variable("set-up calls".to_owned(), Prim::Int, Role::Length(MAX_SET_UP_CALLS)), calls))
    }

    fn variable(&mut self, name: String, prim: Prim, role: Role) -> u32 {
        self.variables.push(Variable { name, prim, role, parameter: self.parameter });
        self.variables.len() as u32 - 1
    }

    fn is_crowded(&self) -> bool {
        self.variables.len() - self.input_start > VARIABLES_PER_INPUT
    }

    fn choice(&mut self, place: &Place, mut options: Vec<Shape>, nullable: bool) -> Option<Shape> {
        if nullable {
            options.push(Shape::Fixed(Expr::Null));
        }
        if options.len() < 2 {
            return options.pop();
        }
        let role = Role::Choice { count: options.len() as u32, nullable };
        Some(Shape::Choice(self.variable(place.name.clone(), Prim::Int, role), options))
    }

    /// A part of an input, or `None` if it could only be null.
    fn shape(&mut self, ty: &Type, generic: &Generic, place: &Place) -> Option<Shape> {
        let options = self.options(ty, generic, place);
        // Null inside an input is mostly noise, but a list or array is where code looks for it.
        let nullable = !options.is_empty() && !matches!(ty, Type::Prim(_)) && place.depth == 0 && place.nesting == 1;
        self.choice(place, options, nullable)
    }

    /// The ways to build a value that isn't null.
    fn options(&mut self, ty: &Type, generic: &Generic, place: &Place) -> Vec<Shape> {
        match ty {
            Type::Prim(prim) => vec![Shape::Scalar(self.variable(place.name.clone(), *prim, Role::Value))],
            Type::Array(element) => {
                let generic = match generic {
                    Generic::Array(generic) => (**generic).clone(),
                    _ => Generic::raw(element),
                };
                let (length, items) = self.items(element, &generic, place);
                vec![Shape::Array { element: (**element).clone(), length, items }]
            }
            Type::Class(name) => self.object_options(name, generic, place),
        }
    }

    fn items(&mut self, element: &Type, generic: &Generic, place: &Place) -> (u32, Vec<Shape>) {
        let most = match (element, place.nesting) {
            (Type::Prim(_), 0) if place.depth == 0 => 8,
            (_, 0) => 5,
            (_, 1) => 4,
            (_, 2) => 2,
            (_, 3) => 1,
            _ => 0,
        };
        let items: Vec<Shape> = (0..most).map_while(|index| self.shape(element, generic, &place.item(index))).collect();
        (self.variable(format!("{}.length", place.name), Prim::Int, Role::Length(items.len() as u32)), items)
    }

    fn object_options(&mut self, class: &str, generic: &Generic, place: &Place) -> Vec<Shape> {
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

    fn lambdas(&self, interface: &str, arguments: &[Generic]) -> Vec<Shape> {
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

    /// The first few of `makers` whose own arguments can be built.
    fn made_by(&mut self, makers: &[Maker], class: &str, place: &Place) -> Vec<Shape> {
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
            if is_free || options.is_empty() || (options.len() - free < most && !self.is_crowded()) {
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

    fn call_arguments(&mut self, target: &Target, place: &Place) -> Option<Vec<Shape>> {
        let generics = parameter_types(&target.class, target.method());
        let parameters = target.method().ty.parameters.iter().zip(&generics).zip(target.parameter_names());
        parameters.map(|((ty, generic), name)| self.shape(ty, generic, &place.part(&name))).collect()
    }

    /// The last resort: a call with null for what can't be built.
    fn call_with_nulls(&mut self, maker: &Maker, place: &Place) -> Option<Shape> {
        let Maker::Call(target) = maker else { return None };
        if target.needs_receiver() || crate::scope::is_inner(&target.class) {
            return None;
        }
        let generics = parameter_types(&target.class, target.method());
        let parameters = target.method().ty.parameters.iter().zip(&generics).zip(target.parameter_names());
        let arguments = parameters.map(|((ty, generic), name)| {
            self.shape(ty, generic, &place.part(&name)).unwrap_or(Shape::Fixed(Expr::Null))
        });
        Some(Shape::Call { receiver: None, method: target.member(), arguments: arguments.collect() })
    }
}
