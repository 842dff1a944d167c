//! The user's restrictions, bound to the variables of one method's plan.

use driver_gen::{Plan, Role, Variable};
use jvm_interp::{Bits, Comparison, Num, Op, Prim, apply};

use super::restrict::{Number, Precondition, Range, Restrictions, Term, parameter_position};
use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::Domain;

/// The inputs that a search may use.
#[derive(Clone, Debug)]
pub struct InputSpace {
    pub domains: Vec<Domain>,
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
        Role::Length(most) => Some((0, most.into())),
        Role::Choice { count, .. } => Some((0, u64::from(count) - 1)),
        Role::Scale => Some(((-20i64).raw(), 40)),
        Role::Value => given.map(|range| range.bounds(prim, finite).ok_or_else(empty)).transpose()?,
    };
    Ok(Domain { prim, range })
}

impl InputSpace {
    pub fn new(plan: &Plan, restrictions: &Restrictions) -> Result<InputSpace, String> {
        let names = plan.target.parameter_names();
        let given: Vec<Option<Range>> =
            plan.variables.iter().map(|variable| given_range(variable, &names, restrictions)).collect();
        let domains = plan.variables.iter().zip(&given);
        let domains = domains.map(|(variable, &given)| domain(variable, given, restrictions.finite));
        let preconditions = restrictions.preconditions.iter().map(|condition| Bound::new(condition, plan, &names));
        Ok(InputSpace {
            domains: domains.collect::<Result<_, _>>()?,
            preconditions: preconditions.collect::<Result<_, _>>()?,
            is_restricted: !restrictions.preconditions.is_empty() || given.iter().any(Option::is_some),
        })
    }

    pub fn precondition_count(&self) -> usize {
        self.preconditions.len()
    }

    /// The domains without NaN and the infinities, wherever the user gave no range.
    pub fn finite_domains(&self, plan: &Plan) -> Option<Vec<Domain>> {
        let finite = InputSpace::new(plan, &Restrictions { finite: true, ..Restrictions::default() }).ok()?;
        let narrower = |(&own, finite): (&Domain, Domain)| if own.range.is_some() { own } else { finite };
        Some(self.domains.iter().zip(finite.domains).map(narrower).collect())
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
