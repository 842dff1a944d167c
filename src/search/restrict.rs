//! The ranges and preconditions that the user has put on a method's inputs.

use std::str::FromStr;

use driver_gen::{Plan, Role};
use jvm_interp::{Bits, Comparison, Num, Op, Prim, Relation, apply};

use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::Domain;

/// A number as the user wrote it. A long has more digits than a double holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i64),
    Real(f64),
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Number, String> {
        let digits = text.trim().replace('_', "");
        let whole = digits.trim_end_matches(['l', 'L']).parse().map(Number::Whole).ok();
        let real = || {
            [&digits[..], digits.trim_end_matches(['f', 'F', 'd', 'D'])]
                .iter()
                .find_map(|text| text.parse::<f64>().ok())
        };
        let real = || real().filter(|value| !value.is_nan()).map(Number::Real);
        whole.or_else(real).ok_or_else(|| format!("`{}` is not a number", text.trim()))
    }
}

impl Number {
    fn real(self) -> f64 {
        match self {
            Number::Whole(whole) => whole as f64,
            Number::Real(real) => real,
        }
    }
}

/// `LO..HI`, with both ends included. Either may be left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(Number, Number);

impl FromStr for Range {
    type Err = String;

    fn from_str(text: &str) -> Result<Range, String> {
        let (low, high) = text.split_once("..").ok_or_else(|| format!("`{text}` is not a range such as -90..90"))?;
        let end = |text: &str, open: f64| if text.trim().is_empty() { Ok(Number::Real(open)) } else { text.parse() };
        let range = Range(end(low, f64::NEG_INFINITY)?, end(high.trim_start_matches('='), f64::INFINITY)?);
        if range.0.real() <= range.1.real() {
            Ok(range)
        } else {
            Err(format!("the range `{text}` is empty: put the lower end first"))
        }
    }
}

impl Range {
    /// The raw bounds of the values of `prim` in the range, if there are any.
    fn bounds(self, prim: Prim, finite: bool) -> Option<(u64, u64)> {
        let Some((least, greatest)) = prim.integer_range() else {
            let limit = match (finite, prim) {
                (false, _) => f64::INFINITY,
                (true, Prim::Float) => f32::MAX.into(),
                (true, _) => f64::MAX,
            };
            let (low, high) = (self.0.real().max(-limit), self.1.real().min(limit));
            return (low <= high).then(|| {
                if prim == Prim::Float { ((low as f32).raw(), (high as f32).raw()) } else { (low.raw(), high.raw()) }
            });
        };
        let whole = |number: Number, round: fn(f64) -> f64| match number {
            Number::Whole(whole) => whole,
            Number::Real(real) => round(real) as i64,
        };
        let (low, high) = (whole(self.0, f64::ceil).max(least), whole(self.1, f64::floor).min(greatest));
        (low <= high).then_some((low.raw(), high.raw()))
    }
}

/// Arithmetic on a method's primitive parameters.
#[derive(Clone, Debug)]
pub enum Term {
    Parameter(String),
    Number(Number),
    Apply(fn(Num) -> Op, Vec<Term>),
}

/// A comparison that must hold. It is computed in `long`, or in `double` if anything in it is floating.
#[derive(Clone, Debug)]
pub struct Precondition {
    pub left: Term,
    pub relation: Relation,
    pub right: Term,
}

impl Precondition {
    fn terms(&self) -> impl Iterator<Item = &Term> {
        let mut unread = vec![&self.left, &self.right];
        std::iter::from_fn(move || {
            let term = unread.pop()?;
            if let Term::Apply(_, operands) = term {
                unread.extend(operands);
            }
            Some(term)
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.terms().filter_map(|term| if let Term::Parameter(name) = term { Some(name.as_str()) } else { None })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Restrictions {
    /// By parameter name. A range applies to every number in its parameter.
    pub ranges: Vec<(String, Range)>,
    pub preconditions: Vec<Precondition>,
    /// No NaN or infinity among the inputs.
    pub finite: bool,
}

/// The inputs that a search may use.
#[derive(Clone, Debug)]
pub struct Space {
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

/// The position of a parameter, by its name or as `arg0` and so on.
pub fn parameter_position(names: &[String], name: &str) -> Option<usize> {
    let by_number = || name.strip_prefix("arg")?.parse().ok().filter(|&position: &usize| position < names.len());
    names.iter().position(|known| known == name).or_else(by_number)
}

impl Space {
    pub fn new(plan: &Plan, restrictions: &Restrictions) -> Result<Space, String> {
        let names = plan.target.parameter_names();
        let mut is_restricted = !restrictions.preconditions.is_empty();
        let mut domains = Vec::new();
        for variable in &plan.variables {
            let prim = variable.prim;
            let is_about = |name: &str| match variable.parameter {
                Some(position) => parameter_position(&names, name) == Some(position),
                // An input that a call makes.
                None => variable.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('[')),
            };
            let given = restrictions.ranges.iter().rev().find(|(name, _)| is_about(name)).map(|(_, range)| *range);
            let everything = Range(Number::Real(f64::NEG_INFINITY), Number::Real(f64::INFINITY));
            let range = match (
                variable.role,
                given.or((restrictions.finite && prim.num().is_floating()).then_some(everything)),
            ) {
                (Role::Length(most), _) => Some((0, most.into())),
                (Role::Choice { count, .. }, _) => Some((0, u64::from(count) - 1)),
                (Role::Scale, _) => Some(((-20i64).raw(), 40)),
                (Role::Value, Some(range)) if prim != Prim::Boolean => {
                    is_restricted = true;
                    let bounds = range.bounds(prim, restrictions.finite);
                    Some(
                        bounds
                            .ok_or_else(|| format!("the range of `{}` holds no {}", variable.name, prim.keyword()))?,
                    )
                }
                (Role::Value, _) => None,
            };
            domains.push(Domain { prim, range });
        }
        let preconditions = restrictions.preconditions.iter().map(|condition| Bound::new(condition, plan, &names));
        Ok(Space { domains, preconditions: preconditions.collect::<Result<_, _>>()?, is_restricted })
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
