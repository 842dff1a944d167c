//! Makes the input plan of a method from its signature.

mod made;
mod objects;

use std::collections::HashMap;

use jvm_interp::classfile::MemberRef;
use jvm_interp::{Prim, Type};

use crate::catalog::{Catalog, Maker};
use crate::driven::{Driver, SymbolicField};
use crate::generic::{Generic, parameter_types};
use crate::java::variable_name_for;
use crate::plan::{Input, Plan, Role, Shape, Variable};
use crate::scope::{Scope, Target};
use crate::script::{Expr, result_type};
use crate::signature::field_type;

/// Once one receiver or argument has this many variables, the rest of it is built in one way only.
const VARIABLES_PER_INPUT: usize = 250;
const MAX_SET_UP_CALLS: u32 = 4;

impl Plan {
    /// The plan for calling `target`, or the reason why a test can't call it.
    pub fn new(catalog: &Catalog, scope: &Scope, target: &Target) -> Result<Plan, String> {
        Plan::driven(catalog, scope, target, &Driver::default())
    }

    /// The same for a method that another tool's driver leads to.
    pub fn driven(catalog: &Catalog, scope: &Scope, target: &Target, driver: &Driver) -> Result<Plan, String> {
        let mut parameters = target.method().ty.parameters.iter().enumerate();
        if let Some((_, hidden)) = parameters.find(|&(at, ty)| !scope.can_name_type(ty) && !driver.holds(at)) {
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
        let builds_receiver = target.needs_receiver() && driver.preludes.is_empty();
        let receiver = builds_receiver.then(|| planner.receiver()).transpose()?;
        let set_up = builds_receiver.then(|| planner.set_up()).flatten();
        let fields = driver.fields.iter().filter_map(|field| planner.symbolic_field(field)).collect();
        let arguments = planner.arguments(driver);
        let method = target.member();
        let result = result_type(&method);
        let (variables, driven) = (planner.variables, Default::default());
        let mut plan = Plan { target: target.clone(), variables, method, result, receiver, set_up, arguments, driven };
        plan.driven.fields = fields;
        driver.queues.iter().for_each(|(queue, length)| plan.supply(queue.clone(), *length));
        plan.start_with_one_of(driver.preludes.clone());
        Ok(plan)
    }
}

/// Each parameter's erased type, generic type and name.
fn parameters<'t>(scope: &Scope, target: &'t Target) -> impl Iterator<Item = (&'t Type, Generic, String)> + use<'t> {
    let types =
        target.method().ty.parameters.iter().zip(parameter_types(&scope.class_path, &target.class, target.method()));
    types.zip(target.parameter_names()).map(|((ty, generic), name)| (ty, generic, name))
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
        let mut by_product = HashMap::new();
        let runs_target = |maker: &&Maker| {
            *by_product.entry(maker.product()).or_insert_with_key(|product| {
                let found = self.scope.resolve(product, &method.name, &method.descriptor);
                found.is_none_or(|found| found.class.name == class.name)
            })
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

    fn symbolic_field(&mut self, member: &MemberRef) -> Option<SymbolicField> {
        let field = self.target.class.fields.iter().find(|field| *field.name == *member.name)?;
        self.scope.can_name_type(&field.ty).then_some(())?;
        self.input_start = self.variables.len();
        let (place, generic) = (Place::top(&field.name), field_type(field).unwrap_or_else(|| Generic::raw(&field.ty)));
        let options = self.options(&field.ty, &generic, &place);
        let shape = self.choice(&place, options, !matches!(field.ty, Type::Prim(_)))?;
        Some(SymbolicField { field: member.clone(), is_static: field.access.is_static(), shape })
    }

    fn arguments(&mut self, driver: &Driver) -> Vec<Input> {
        let mut inputs = Vec::new();
        for (position, (ty, generic, name)) in parameters(self.scope, self.target).enumerate() {
            (self.parameter, self.input_start) = (Some(position), self.variables.len());
            let place = Place::top(&name);
            // A precondition can speak of a number that is held, so that keeps its variable.
            let is_needless = driver.holds(position) && !matches!(ty, Type::Prim(_));
            let mut options = if is_needless { Vec::new() } else { self.options(ty, &generic, &place) };
            let takes_receiver =
                matches!(ty, Type::Class(name) if self.scope.class_path.is_subtype(&self.target.class.name, name));
            if self.target.needs_receiver() && takes_receiver && driver.preludes.is_empty() {
                options.push(Shape::Fixed(Expr::Local(0)));
            }
            let shape = self.choice(&place, options, !matches!(ty, Type::Prim(_))).unwrap_or(Shape::Fixed(Expr::Null));
            inputs.push(Input { shape, ty: ty.clone(), name: name.into() });
        }
        inputs
    }

    /// Calls that change the receiver before the call under test.
    fn set_up(&mut self) -> Option<(u32, Vec<Shape>)> {
        let mutators = self.catalog.mutators(self.scope, &self.target.class.name);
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

    fn has_too_many_variables(&self) -> bool {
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
        // Code often checks the items of an array or list for null. Deeper inside an input, null mostly just throws.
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
}
