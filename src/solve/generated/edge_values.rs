//! Small random conditions whose solutions are edge values: zeros, NaN, powers of two and their neighbours.

use jvm_interp::{Comparison, Num, Op, Relation, apply};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::planted::NUMS;
use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::Domain;
use crate::solve::engine::Random;
use crate::solve::number::{is_nan, nearest, stepped, wrap};
use crate::solve::problem::{Compiler, Problem};

pub const RELATIONS: [Relation; 6] =
    [Relation::Eq, Relation::Ne, Relation::Lt, Relation::Le, Relation::Gt, Relation::Ge];

/// Mostly a value at which some operator changes its behaviour, or a neighbour of one.
pub fn edge_value(random: &mut Random, num: Num) -> u64 {
    let size = match random.random_range(0..8) {
        0 if num == Num::Float => return random.random::<u32>().into(),
        0 => return wrap(num, random.random()),
        1 => *[0.0, f64::INFINITY, f64::NAN].choose(random).unwrap(),
        2 => f64::from(random.random_range(-2..=64)).exp2(),
        3 => f64::from(random.random_range(0..5)) * std::f64::consts::FRAC_PI_2,
        4 => random.random_range(0.0..300.0),
        _ => f64::from(random.random_range(0..7)) / 2.0,
    };
    let raw = nearest(num, if random.random() { size } else { -size });
    if is_nan(num, raw) { raw } else { stepped(num, raw, *[0, 0, 0, 1, -1].choose(random).unwrap()) }
}

/// A few constraints that share subterms, with a solution at edge values.
#[derive(Default)]
pub struct EdgeCondition {
    pub arena: Arena,
    pub domains: Vec<Domain>,
    pub constraints: Vec<Constraint>,
    pub solution: Vec<u64>,
    /// Other edge values.
    pub start: Vec<u64>,
    /// Each term with its value by `apply` alone.
    terms: Vec<(ExprId, u64)>,
}

impl std::fmt::Display for EdgeCondition {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let shown: Vec<String> =
            self.constraints.iter().map(|constraint| self.arena.show(constraint, &[], 200)).collect();
        write!(f, "{} at {:x?}", shown.join(" && "), self.solution)
    }
}

impl EdgeCondition {
    pub fn new(random: &mut Random, operators: &[Op]) -> EdgeCondition {
        let mut condition = EdgeCondition::default();
        let favourite = *NUMS.choose(random).unwrap();
        for _ in 0..random.random_range(1..8) {
            let common = [Op::Add, Op::Sub, Op::Mul, Op::Div].choose(random).unwrap()(favourite);
            let op = if random.random() { common } else { *operators.choose(random).unwrap() };
            let operands: [(ExprId, u64); 3] =
                std::array::from_fn(|position| condition.term(random, op.operand(position)));
            let id = condition.arena.apply(op, &operands.map(|operand| operand.0));
            condition.terms.push((id, apply(op, operands.map(|operand| operand.1))));
        }
        condition.constraints = (0..random.random_range(1..8)).map(|_| condition.true_constraint(random)).collect();
        condition
    }

    pub fn problem(&self) -> Problem {
        Compiler::default().compile(&self.arena, &self.domains, &self.constraints)
    }

    fn term(&mut self, random: &mut Random, num: Num) -> (ExprId, u64) {
        let known: Vec<_> = self.terms.iter().filter(|term| self.arena.num(term.0) == num).collect();
        if let Some(&&term) = known.choose(random).filter(|_| random.random_ratio(2, 3)) {
            return term;
        }
        let raw = edge_value(random, num);
        if random.random() {
            return (self.arena.constant(num, raw), raw);
        }
        let term = (self.arena.variable(self.domains.len() as u32, num.prim()), raw);
        self.domains.push(Domain { prim: num.prim(), range: None });
        self.solution.push(raw);
        self.start.push(edge_value(random, num));
        self.terms.push(term);
        term
    }

    fn true_constraint(&mut self, random: &mut Random) -> Constraint {
        let (left, left_value) = *self.terms.choose(random).unwrap();
        let num = self.arena.num(left);
        let (right, right_value) = if random.random_ratio(1, 4) {
            (self.arena.constant(num, left_value), left_value)
        } else {
            self.term(random, num)
        };
        let constraint =
            Constraint { comparison: Comparison::new(num, *RELATIONS.choose(random).unwrap()), left, right };
        if constraint.comparison.holds(left_value, right_value) { constraint } else { constraint.negated() }
    }
}
