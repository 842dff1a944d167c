//! The user's restrictions, bound to the variables of one method's plan.

use driver_gen::{Plan, Role, Variable, Variables};
use jvm_interp::{Bits, Comparison, Num, Op, Prim, apply};

use super::restrict::{Number, Precondition, Range, Restrictions, Term, parameter_position};
use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::Domain;

/// The inputs that a search may use.
#[derive(Clone)]
pub struct InputSpace {
    variables: Variables,
    parameter_names: Vec<String>,
    restrictions: Restrictions,
    /// The variables that have been made constants.
    held: Vec<(u32, u64)>,
    preconditions: Vec<Bound>,
    /// Whether the user has narrowed it.
    pub is_restricted: bool,
}

/// A precondition with its type, and the variable and type behind each parameter.
#[derive(Clone, Debug)]
struct Bound {
    condition: Precondition,
    num: Num,
    parameters: Vec<(String, u32, Prim)>,
}

/// The range that the user gave a variable, if any.
fn given_range(variable: &Variable, names: &[String], restrictions: &Restrictions) -> Option<Range> {
    let is_about = |name: &str| match variable.parameter {
        Some(position) => parameter_position(names, name) == Some(position),
        // An input that a call makes, or a symbolic field.
        None => variable.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('[')),
    };
    let named = restrictions.ranges.iter().rev().find(|(name, _)| is_about(name)).map(|(_, range)| *range);
    let finite = (restrictions.finite && variable.prim.num().is_floating()).then_some(Range::EVERYTHING);
    named.or(finite).filter(|_| variable.role == Role::Value && variable.prim != Prim::Boolean)
}

fn domain(variable: &Variable, given: Option<Range>, finite: bool) -> Result<Domain, String> {
    let prim = variable.prim;
    let empty = || format!("the range of `{}` holds no {}", variable.name, prim.keyword());
    let range = match variable.role {
        Role::Length(most) | Role::Calls(most) => Some((0, most.into())),
        Role::Letter => Some((0, 0xff)),
        Role::Choice { count, .. } => Some((0, u64::from(count) - 1)),
        Role::Scale => Some(((-20i64).raw(), 40)),
        Role::Value => given.map(|range| range.bounds(prim, finite).ok_or_else(empty)).transpose()?,
    };
    Ok(Domain { prim, range })
}

impl InputSpace {
    pub fn new(plan: &Plan, restrictions: &Restrictions) -> Result<InputSpace, String> {
        let names = plan.target.parameter_names();
        let mut is_restricted = !restrictions.preconditions.is_empty();
        for variable in plan.variables.iter() {
            let given = given_range(variable, &names, restrictions);
            is_restricted |= given.is_some();
            domain(variable, given, restrictions.finite)?;
        }
        let preconditions = restrictions.preconditions.iter().map(|condition| Bound::new(condition, plan, &names));
        Ok(InputSpace {
            preconditions: preconditions.collect::<Result<_, _>>()?,
            variables: plan.variables.clone(),
            parameter_names: names,
            restrictions: restrictions.clone(),
            held: Vec::new(),
            is_restricted,
        })
    }

    pub fn hold(&mut self, variable: u32, value: u64) {
        self.held.push((variable, value));
    }

    /// That of a length or a count is the usual one.
    pub fn domain(&self, variable: u32) -> Domain {
        let described = &self.variables[variable as usize];
        if let Some(&(_, value)) = self.held.iter().find(|held| held.0 == variable) {
            return Domain { prim: described.prim, range: Some((value, value)) };
        }
        // A range that holds no value of a type is an error where the ordinary input has that type, and else doesn't apply.
        let given = given_range(described, &self.parameter_names, &self.restrictions);
        domain(described, given, self.restrictions.finite).unwrap_or(Domain { prim: described.prim, range: None })
    }

    /// For each variable so far. A length or a count may be as it is in `values`.
    pub fn domains(&self, values: &[u64]) -> Vec<Domain> {
        let widened = |(variable, described): (u32, &Variable)| match (described.role, values.get(variable as usize)) {
            (Role::Length(most) | Role::Calls(most), Some(&now)) => {
                Domain { prim: Prim::Int, range: Some((0, now.max(most.into()))) }
            }
            _ => self.domain(variable),
        };
        (0..).zip(self.variables.iter()).map(widened).collect()
    }

    pub fn precondition_count(&self) -> usize {
        self.preconditions.len()
    }

    /// The domains without NaN and the infinities, wherever the user gave no range.
    pub fn finite_domains(&self, values: &[u64]) -> Vec<Domain> {
        let finite = |own: Domain| {
            let is_open = own.range.is_none() && own.prim.num().is_floating();
            if is_open { Domain { range: Range::EVERYTHING.bounds(own.prim, true), ..own } } else { own }
        };
        self.domains(values).into_iter().map(finite).collect()
    }

    pub fn admits(&self, values: &[u64]) -> bool {
        self.preconditions.iter().all(|bound| {
            let [left, right] = bound.sides(&mut |leaf| match leaf {
                Leaf::Variable(variable, _) => values[variable as usize],
                Leaf::Constant(raw) => raw,
                Leaf::Apply(op, operands) => apply(op, [operands[0], operands[operands.len() - 1], 0]),
            });
            Comparison::new(bound.num, bound.condition.relation).holds(left, right)
        })
    }

    pub fn constraints(&self, arena: &mut Arena) -> Vec<Constraint> {
        let constraint = |bound: &Bound| {
            let [left, right]: [ExprId; 2] = bound.sides(&mut |leaf| match leaf {
                Leaf::Variable(variable, prim) => arena.variable(variable, prim),
                Leaf::Constant(raw) => arena.constant(bound.num, raw),
                Leaf::Apply(op, operands) => arena.apply(op, operands),
            });
            Constraint { comparison: Comparison::new(bound.num, bound.condition.relation), left, right }
        };
        self.preconditions.iter().map(constraint).collect()
    }
}

/// One step in folding a term, into a value or into an expression.
enum Leaf<'a, T> {
    Variable(u32, Prim),
    Constant(u64),
    Apply(Op, &'a [T]),
}

impl Bound {
    fn new(condition: &Precondition, plan: &Plan, names: &[String]) -> Result<Bound, String> {
        let bind = |name: &str| {
            let variable = parameter_position(names, name).and_then(|position| plan.parameter_variable(position));
            let variable = variable
                .or_else(|| plan.field_variable(name))
                .ok_or_else(|| format!("a precondition can only use primitive parameters, and `{name}` is none"))?;
            Ok((name.to_owned(), variable, plan.variables[variable as usize].prim))
        };
        let parameters: Vec<_> = condition.parameters().map(bind).collect::<Result<_, String>>()?;
        let is_floating = parameters.iter().any(|(.., prim)| prim.num().is_floating())
            || condition.terms().any(|term| matches!(term, Term::Number(Number::Real(_))));
        Ok(Bound { condition: condition.clone(), num: if is_floating { Num::Double } else { Num::Long }, parameters })
    }

    fn sides<T>(&self, make: &mut impl FnMut(Leaf<T>) -> T) -> [T; 2] {
        [&self.condition.left, &self.condition.right].map(|term| self.fold(term, make))
    }

    fn fold<T>(&self, term: &Term, make: &mut impl FnMut(Leaf<T>) -> T) -> T {
        match term {
            Term::Number(Number::Whole(whole)) if self.num == Num::Long => make(Leaf::Constant(whole.raw())),
            Term::Number(number) => make(Leaf::Constant(number.real().raw())),
            Term::Parameter(name) => {
                let &(_, variable, prim) =
                    self.parameters.iter().find(|(known, ..)| known == name).expect("it was bound");
                let value = make(Leaf::Variable(variable, prim));
                if prim.num() == self.num {
                    value
                } else {
                    make(Leaf::Apply(Op::Convert(prim.num(), self.num.prim()), &[value]))
                }
            }
            Term::Apply(op, operands) => {
                let operands: Vec<T> = operands.iter().map(|operand| self.fold(operand, make)).collect();
                make(Leaf::Apply(op(self.num), &operands))
            }
        }
    }
}
