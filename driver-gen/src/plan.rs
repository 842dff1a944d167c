//! An input plan: every way that a method's receiver and arguments can be built, over a flat list of numbers.

use std::collections::HashMap;
use std::sync::Arc;

use jvm_interp::classfile::MemberRef;
use jvm_interp::names::OBJECT;
use jvm_interp::{Prim, Type};

use crate::driven::{Driven, Prelude, SymbolicField};
use crate::scope::Target;
use crate::script::{Expr, Scalar, Script, Step, result_type};

/// What a variable decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value that the program sees.
    Value,
    /// Such a value, which is mostly small: the scale of a `BigDecimal`.
    Scale,
    /// The length of an array or list, up to this.
    Length(u32),
    /// One of `count` ways to build something, plainest first. If `nullable`, the last is `null`.
    Choice { count: u32, nullable: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// As Java would say it: `x`, `values[2]`, `values.length`.
    pub name: String,
    pub prim: Prim,
    pub role: Role,
    /// The parameter that it is a part of, if not of the receiver.
    pub parameter: Option<usize>,
}

/// The expressions that can stand in one place.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Fixed(Expr),
    Scalar(u32),
    Boxed(u32),
    Array { element: Type, length: u32, items: Vec<Shape> },
    Collection { element: Type, length: u32, items: Vec<Shape>, distinct: bool },
    Call { receiver: Option<Box<Shape>>, method: MemberRef, arguments: Vec<Shape> },
    Choice(u32, Vec<Shape>),
}

impl Shape {
    /// The class whose constructor, factory or constant it is.
    fn maker(&self) -> Option<Arc<str>> {
        match self {
            Shape::Call { receiver: None, method: member, .. } | Shape::Fixed(Expr::Field { field: member, .. }) => {
                Some(member.class.clone())
            }
            _ => None,
        }
    }
}

/// A receiver or an argument.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub shape: Shape,
    pub ty: Type,
    pub name: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub target: Target,
    pub variables: Vec<Variable>,
    pub(crate) method: MemberRef,
    pub(crate) result: Option<Type>,
    pub(crate) receiver: Option<Input>,
    /// The variable that says how many of the set-up calls are made, and those calls.
    pub(crate) set_up: Option<(u32, Vec<Shape>)>,
    pub(crate) arguments: Vec<Input>,
    pub(crate) driven: Driven,
}

impl Plan {
    /// Whether the variables are all there is to choose, each over its whole type.
    pub fn is_exhaustive(&self) -> bool {
        let has_state = self.target.class.fields.iter().any(|field| !field.access.is_static());
        let extends_object = self.target.class.super_name.as_deref() == Some(OBJECT);
        self.arguments
            .iter()
            .all(|argument| matches!(argument.shape, Shape::Scalar(_) | Shape::Fixed(Expr::Scalar { .. })))
            && self.variables.iter().all(|variable| variable.role == Role::Value)
            && (self.receiver.is_none() || (!has_state && extends_object))
            && self.driven.limitation().is_none()
    }

    /// How a driver keeps the plan from being exhaustive, if it does.
    pub fn limitation(&self) -> Option<&'static str> {
        self.driven.limitation()
    }

    /// Whether a primitive parameter has been made a constant.
    pub fn has_held_parameters(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument.shape, Shape::Fixed(Expr::Scalar { .. })))
    }

    /// For each choice among several classes, the class that each of its options makes.
    pub fn implementations(&self) -> HashMap<u32, Vec<Option<Arc<str>>>> {
        let inputs = self.receiver.iter().chain(&self.arguments).map(|input| &input.shape);
        let mut unread: Vec<&Shape> = inputs.chain(self.set_up.iter().flat_map(|(_, calls)| calls)).collect();
        let mut found = HashMap::new();
        while let Some(shape) = unread.pop() {
            match shape {
                Shape::Array { items, .. } | Shape::Collection { items, .. } => unread.extend(items),
                Shape::Call { receiver, arguments, .. } => {
                    unread.extend(receiver.as_deref().into_iter().chain(arguments))
                }
                Shape::Choice(variable, options) => {
                    let makers: Vec<Option<Arc<str>>> = options.iter().map(Shape::maker).collect();
                    let first = makers.iter().flatten().next();
                    if makers.iter().flatten().any(|maker| Some(maker) != first) {
                        found.insert(*variable, makers);
                    }
                    unread.extend(options);
                }
                _ => {}
            }
        }
        found
    }

    /// The variable that says how many calls set the receiver up.
    pub fn set_up_variable(&self) -> Option<u32> {
        self.set_up.as_ref().map(|(count, _)| *count)
    }

    /// The variable that is the whole of a primitive parameter.
    pub fn parameter_variable(&self, parameter: usize) -> Option<u32> {
        match self.arguments.get(parameter)?.shape {
            Shape::Scalar(variable) => Some(variable),
            _ => None,
        }
    }

    /// Makes a primitive parameter a constant. What is then proved of the plan assumes that value.
    pub fn hold(&mut self, parameter: usize, value: Scalar) {
        self.arguments[parameter].shape = Shape::Fixed(Expr::Scalar { value, input: None });
    }

    /// Builds the script, asking `value` for each variable that it uses, in order.
    pub fn script(&self, value: &mut dyn FnMut(u32) -> u64) -> Script {
        let Prelude { steps, receiver: prepared, held, .. } = self.driven.prelude(value);
        let mut builder = Builder { variables: &self.variables, value, steps };
        let receiver = self.receiver.as_ref().map(|input| {
            let expr = builder.expr(&input.shape);
            Box::new(builder.local(expr, input))
        });
        let receiver = receiver.or(prepared.map(Box::new));
        if let Some((count, calls)) = &self.set_up {
            for expr in builder.items(*count, calls) {
                let ty = match &expr {
                    Expr::Call { method, .. } => result_type(method),
                    _ => None,
                };
                builder.steps.push(Step { expr, ty, name: Arc::default() });
            }
        }
        for SymbolicField { field, is_static, shape } in &self.driven.fields {
            let place = Expr::Field { object: receiver.clone().filter(|_| !is_static), field: field.clone() };
            let value = builder.expr(shape);
            builder.steps.push(Step::assignment(place, value));
        }
        let argument = |(position, input)| builder.argument(input, held.iter().find(|held| held.0 == position));
        let arguments = self.arguments.iter().enumerate().map(argument).collect();
        let mut steps = builder.steps;
        steps.extend(self.driven.supply_steps(builder.value));
        let call = Expr::Call { receiver, method: self.method.clone(), arguments };
        steps.push(Step { expr: call, ty: self.result.clone(), name: Arc::default() });
        Script { call: steps.len() - 1, steps }
    }
}

struct Builder<'a> {
    variables: &'a [Variable],
    value: &'a mut dyn FnMut(u32) -> u64,
    steps: Vec<Step>,
}

impl Builder<'_> {
    /// An argument that the call could change gets a step of its own, so that later steps can look at it.
    fn argument(&mut self, input: &Input, held: Option<&(usize, Expr)>) -> Expr {
        match held.map_or_else(|| self.expr(&input.shape), |(_, value)| value.clone()) {
            expr @ (Expr::Array { .. } | Expr::Collection { .. } | Expr::Call { .. }) => self.local(expr, input),
            expr => expr,
        }
    }

    fn local(&mut self, expr: Expr, input: &Input) -> Expr {
        self.steps.push(Step { expr, ty: Some(input.ty.clone()), name: input.name.clone() });
        Expr::Local(self.steps.len() - 1)
    }

    fn scalar(&mut self, variable: u32) -> Scalar {
        Scalar(self.variables[variable as usize].prim, (self.value)(variable))
    }

    fn items(&mut self, length: u32, items: &[Shape]) -> Vec<Expr> {
        let length = (self.value)(length) as usize;
        items.iter().take(length).map(|item| self.expr(item)).collect()
    }

    fn expr(&mut self, shape: &Shape) -> Expr {
        match shape {
            Shape::Fixed(expr) => expr.clone(),
            Shape::Scalar(variable) => Expr::Scalar { value: self.scalar(*variable), input: Some(*variable) },
            Shape::Boxed(variable) => Expr::Boxed { value: self.scalar(*variable), input: Some(*variable) },
            Shape::Array { element, length, items } => {
                Expr::Array { element: element.clone(), items: self.items(*length, items), length_input: Some(*length) }
            }
            Shape::Collection { element, length, items, distinct } => {
                Expr::Collection { element: element.clone(), items: self.items(*length, items), distinct: *distinct }
            }
            Shape::Call { receiver, method, arguments } => Expr::Call {
                receiver: receiver.as_ref().map(|receiver| Box::new(self.expr(receiver))),
                method: method.clone(),
                arguments: arguments.iter().map(|argument| self.expr(argument)).collect(),
            },
            Shape::Choice(variable, options) => {
                let chosen = ((self.value)(*variable) as usize).min(options.len() - 1);
                self.expr(&options[chosen])
            }
        }
    }
}
