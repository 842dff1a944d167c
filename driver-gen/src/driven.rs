//! What the drivers of other tools add to a plan: inputs that the code asks for by calls, and arguments that are held.

use std::sync::Arc;

use jvm_interp::classfile::MemberRef;
use jvm_interp::{Prim, Type};

use crate::plan::{Plan, Role, Variable};
use crate::script::{Expr, Scalar, Step};

/// The class from which polywalk's stand-ins for other tools' classes take their values.
pub const INPUTS_CLASS: &str = "polywalk/Inputs";

/// The inputs of one type and name, in the order in which the code asks for them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Queue {
    pub prim: Prim,
    /// Empty for the calls that give no name, or compute it.
    pub name: String,
}

impl Queue {
    /// What its variables are called, before any index.
    pub fn label(&self) -> String {
        if self.name.is_empty() { format!("{}Input", self.prim.keyword()) } else { self.name.clone() }
    }
}

/// Values for some of the parameters, by position.
pub type Held = Vec<(usize, Expr)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Driven {
    queues: Vec<(Queue, std::ops::Range<u32>)>,
    held: Vec<Held>,
    /// The variable that chooses among `held`, if there are several.
    choice: Option<u32>,
}

impl Plan {
    /// Adds `length` inputs, which a step supplies just before the call under test.
    pub fn supply(&mut self, queue: Queue, length: u32) {
        let first = self.variables.len() as u32;
        self.variables.extend((0..length).map(|index| Variable {
            name: if length == 1 { queue.label() } else { format!("{}[{index}]", queue.label()) },
            prim: queue.prim,
            role: Role::Value,
            parameter: None,
        }));
        self.driven.queues.push((queue, first..first + length));
    }

    /// Makes each script pass one of these sets of values.
    pub fn hold_one_of(&mut self, options: Vec<Held>) {
        if options.len() > 1 {
            let role = Role::Choice { count: options.len() as u32, nullable: false };
            self.driven.choice = Some(self.variables.len() as u32);
            self.variables.push(Variable { name: "held arguments".to_owned(), prim: Prim::Int, role, parameter: None });
        }
        self.driven.held = options;
    }
}

impl Driven {
    /// Why the plan's variables are not all there is to choose.
    pub fn limitation(&self) -> Option<&'static str> {
        match (self.queues.is_empty(), self.held.is_empty()) {
            (false, _) => Some("nothing is proved about inputs that calls make"),
            (_, false) => Some("some arguments keep the values that main passes"),
            _ => None,
        }
    }

    pub fn held(&self, value: &mut dyn FnMut(u32) -> u64) -> &[(usize, Expr)] {
        self.held.get(self.choice.map_or(0, |choice| value(choice) as usize)).map_or(&[], Vec::as_slice)
    }

    pub fn supply_steps(&self, value: &mut dyn FnMut(u32) -> u64) -> impl Iterator<Item = Step> {
        self.queues.iter().map(|(Queue { prim, name }, variables)| {
            let item = |variable| Expr::Scalar { value: Scalar(*prim, value(variable)), input: Some(variable) };
            let items = variables.clone().map(item).collect();
            let values = Expr::Array { element: Type::Prim(*prim), items, length_input: None };
            let (descriptor, arguments) = match name.is_empty() {
                true => ("(Ljava/lang/Object;)Lpolywalk/Inputs;", vec![values]),
                false => {
                    ("(Ljava/lang/String;Ljava/lang/Object;)Lpolywalk/Inputs;", vec![Expr::Text(name.clone()), values])
                }
            };
            let method = MemberRef::new(INPUTS_CLASS, "supply", descriptor);
            let expr = Expr::Call { receiver: None, method, arguments };
            Step { expr, ty: Some(Type::class(INPUTS_CLASS)), name: Arc::default() }
        })
    }
}

impl Step {
    /// The values, if the step supplies a queue.
    pub fn supplied(&self) -> Option<&[Expr]> {
        let Expr::Call { method, arguments, .. } = &self.expr else { return None };
        match arguments.last() {
            Some(Expr::Array { items, .. }) if &*method.class == INPUTS_CLASS => Some(items),
            _ => None,
        }
    }

    /// Keeps the first `length` values of a step that supplies a queue.
    pub fn supply_only(&mut self, length: usize) {
        if let Expr::Call { arguments, .. } = &mut self.expr
            && let Some(Expr::Array { items, .. }) = arguments.last_mut()
        {
            items.truncate(length);
        }
    }
}
