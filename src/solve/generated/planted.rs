//! Random conditions that are built around a solution, so that each is known to have one.

use jvm_interp::{Comparison, MathClass, MathFn, Num, Op, Prim, Relation, apply};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::Domain;
use crate::solve::engine::Random;
use crate::solve::machine::Machine;
use crate::solve::number::{nearest, real, shifted, stepped};
use crate::solve::problem::{Compiler, Problem};

pub const NUMS: [Num; 4] = [Num::Int, Num::Long, Num::Float, Num::Double];

/// Every operator at every type that it takes.
pub fn operators() -> Vec<Op> {
    use Op::*;
    let mut all = vec![Sqrt, Floor, Ceil, Rint, IeeeRemainder];
    all.extend(MathFn::ALL.iter().map(|&function| Inexact(MathClass::Math, function)));
    for num in NUMS {
        all.extend(
            [Add, Sub, Mul, Div, Rem, Neg, CompareNanLess, CompareNanGreater, Abs, Min, Max, Signum].map(|op| op(num)),
        );
        all.extend(Prim::ALL.into_iter().filter(|&to| to != num.prim()).map(|to| Convert(num, to)));
        if num.is_floating() {
            all.extend([ToRawBits, ToBits, CopySign, Round, Fma].map(|op| op(num)));
        } else {
            all.extend(
                [Shl, Shr, Ushr, And, Or, Xor, FromBits, LeadingZeros, TrailingZeros, BitCount].map(|op| op(num)),
            );
        }
    }
    all
}

/// A family of conditions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    /// Depth 2 to 4, one to six conjuncts, and equal shares of none to three equalities.
    Ordinary,
    /// Depth 4, six conjuncts, three equalities.
    Hard,
    /// The remainder of a hash, beside up to two shallow inequalities.
    Hashed,
    /// Many linear constraints on 6 to 30 variables, which leave a thin region, and a few non-linear ones.
    Thin,
}

/// An expression, and its value at the solution.
pub(super) type Valued = (ExprId, u64);

pub struct Planted {
    pub arena: Arena,
    pub domains: Vec<Domain>,
    pub constraints: Vec<Constraint>,
    pub solution: Vec<u64>,
    /// Drawn as the solution is, independently of it.
    pub start: Vec<u64>,
    operators: Vec<Op>,
    pub(super) random: Random,
}

impl Planted {
    fn empty(seed: u64) -> Planted {
        let mut random = Random::seed_from_u64(seed);
        // Half of the variables are doubles, and the other seven types share the rest.
        let domains: Vec<Domain> = (0..random.random_range(1..=12))
            .map(|_| Domain { prim: Prim::ALL[random.random_range(0..14).min(7)], range: None })
            .collect();
        let [solution, start] =
            [(); 2].map(|()| domains.iter().map(|domain| value(&mut random, domain.prim)).collect());
        Planted::around(domains, solution, start, random)
    }

    pub(super) fn around(domains: Vec<Domain>, solution: Vec<u64>, start: Vec<u64>, random: Random) -> Planted {
        let (arena, constraints) = Default::default();
        Planted { arena, domains, constraints, solution, start, operators: operators(), random }
    }

    pub fn new(tier: Tier, seed: u64) -> Planted {
        let mut planted = Planted::empty(seed);
        let (depth, equalities) = match tier {
            Tier::Ordinary => (planted.random.random_range(2..=4), seed % 4),
            Tier::Hard => (4, 3),
            Tier::Hashed => return planted.with_hash(),
            Tier::Thin => return Planted::thin(seed),
        };
        let conjuncts = if tier == Tier::Hard { 6 } else { planted.random.random_range(equalities.max(1)..=6) };
        (0..conjuncts).for_each(|count| planted.add_conjunct(depth, count < equalities));
        planted
    }

    /// More like a program's path: up to 64 shallower conjuncts, few of them equalities.
    /// The last is negated, so `solution` is a parent run's inputs, and there may be no true solution.
    pub fn flipped_path(seed: u64) -> Planted {
        let mut planted = Planted::empty(seed);
        for _ in 0..libm::exp2(planted.random.random_range(0.0..6.0)) as u32 {
            let (depth, is_equality) = (planted.random.random_range(0..=3), planted.random.random_ratio(1, 16));
            planted.add_conjunct(depth, is_equality);
        }
        let flipped = planted.constraints.pop().map(Constraint::negated);
        planted.constraints.extend(flipped);
        planted
    }

    /// Each of up to three rounds takes in a leaf. The modulus is between 2^4 and 2^14.
    fn with_hash(mut self) -> Planted {
        let num = NUMS[self.random.random_range(0..2)];
        let modulus = libm::exp2(self.random.random_range(4.0..14.0)) as u64;
        let modulus = (self.arena.constant(num, modulus), modulus);
        let mut hash = self.leaf(num);
        for _ in 0..self.random.random_range(1..=3) {
            let (input, distance) = (self.leaf(num), self.random.random_range(3..20));
            let distance = (self.arena.constant(Num::Int, distance), distance);
            let sum = self.combine(Op::Add(num), hash, input);
            let shifted = self.combine(Op::Ushr(num), sum, distance);
            let mixed = self.combine(Op::Xor(num), sum, shifted);
            hash = self.combine(Op::Mul(num), mixed, sum);
        }
        let (left, remainder) = self.combine(Op::Rem(num), hash, modulus);
        let right = self.arena.constant(num, remainder);
        self.constraints.push(Constraint { comparison: Comparison::new(num, Relation::Eq), left, right });
        (0..self.random.random_range(0..=2)).for_each(|_| self.add_conjunct(1, false));
        self
    }

    pub(super) fn combine(&mut self, op: Op, a: Valued, b: Valued) -> Valued {
        (self.arena.apply(op, &[a.0, b.0]), apply(op, [a.1, b.1, 0]))
    }

    fn add_conjunct(&mut self, depth: u32, is_equality: bool) {
        let conjunct = std::iter::repeat_with(|| self.conjunct(depth, is_equality)).flatten().next();
        self.constraints.extend(conjunct);
    }

    pub fn problem(&self) -> Problem {
        Compiler::default().compile(&self.arena, &self.domains, &self.constraints)
    }

    fn conjunct(&mut self, depth: u32, is_equality: bool) -> Option<Constraint> {
        let num = self.domains.choose(&mut self.random)?.prim.num();
        let (left, left_value) = self.expression(num, depth);
        let (right, right_value) = match self.random.random() {
            _ if is_equality => (self.arena.constant(num, left_value), left_value),
            true => self.expression(num, depth),
            false => {
                let offset = real(num, left_value) * self.random.random_range(-0.1..0.1);
                let near = shifted(num, left_value, offset);
                (self.arena.constant(num, near), near)
            }
        };
        let relations = [Relation::Lt, Relation::Le, Relation::Gt, Relation::Ge, Relation::Ne];
        let relation = if is_equality { Relation::Eq } else { *relations.choose(&mut self.random)? };
        let constraint = Constraint { comparison: Comparison::new(num, relation), left, right };
        let is_fit = !self.arena.is_constant(left) && constraint.comparison.holds(left_value, right_value);
        (is_fit && !(is_equality && self.is_locally_constant(constraint))).then_some(constraint)
    }

    /// Whether an equality survives a small step of each variable.
    fn is_locally_constant(&self, equality: Constraint) -> bool {
        let problem = Compiler::default().compile(&self.arena, &self.domains, &[equality]);
        let (point, mut functions) = (problem.project(&self.solution), ());
        let mut machine = Machine::new(&problem, &point, &mut functions, None);
        problem.variables.iter().enumerate().all(|(position, variable)| {
            let steps = if variable.num == Num::Double {
                1 << 30
            } else if variable.num == Num::Float {
                1 << 8
            } else {
                1
            };
            [steps, -steps].into_iter().all(|steps| {
                machine.load(&point);
                machine
                    .set(position, variable.range.clamp(variable.num, stepped(variable.num, point[position], steps)));
                machine.is_solved()
            })
        })
    }

    /// One operand has the full depth, and the others any.
    fn expression(&mut self, num: Num, depth: u32) -> Valued {
        if depth == 0 {
            return self.leaf(num);
        }
        loop {
            // Half of the operators are the four of arithmetic, and all the others share the rest.
            let op = match self.random.random() {
                true => [Op::Add, Op::Sub, Op::Mul, Op::Div][self.random.random_range(0..4)](num),
                false => {
                    let fitting: Vec<Op> = self.operators.iter().copied().filter(|op| op.result() == num).collect();
                    fitting[self.random.random_range(0..fitting.len())]
                }
            };
            let deepest = self.random.random_range(0..op.arity());
            let (mut operands, mut values) = (Vec::new(), [0; 3]);
            for (position, value) in values.iter_mut().enumerate().take(op.arity()) {
                let depth = if position == deepest { depth - 1 } else { self.random.random_range(0..depth) };
                let operand = self.expression(op.operand(position), depth);
                operands.push(operand.0);
                *value = operand.1;
            }
            let divides_by_zero = matches!(op, Op::Div(_) | Op::Rem(_)) && values[1] == 0;
            if real(num, apply(op, values)).is_finite() && !divides_by_zero {
                return (self.arena.apply(op, &operands), apply(op, values));
            }
        }
    }

    /// A constant, a variable of the type, or a cast of another where there is none.
    fn leaf(&mut self, num: Num) -> Valued {
        if self.random.random_ratio(1, 4) {
            let raw = value(&mut self.random, num.prim());
            return (self.arena.constant(num, raw), raw);
        }
        let fitting: Vec<usize> =
            (0..self.domains.len()).filter(|&index| self.domains[index].prim.num() == num).collect();
        let index = fitting
            .choose(&mut self.random)
            .copied()
            .unwrap_or_else(|| self.random.random_range(0..self.domains.len()));
        self.variable(index, num)
    }

    /// The variable, cast to `num`.
    pub(super) fn variable(&mut self, index: usize, num: Num) -> Valued {
        let prim = self.domains[index].prim;
        let (variable, cast) = (self.arena.variable(index as u32, prim), Op::Convert(prim.num(), num.prim()));
        (self.arena.apply(cast, &[variable]), apply(cast, [self.solution[index]; 3]))
    }
}

/// Of any size from 2^-7 to 2^10 for a floating-point type, and up to 2^16 for an integer.
fn value(random: &mut Random, prim: Prim) -> u64 {
    let size = libm::exp2(random.random_range(if prim.num().is_floating() { -7.0..10.0 } else { 0.0..16.0 }));
    let raw = nearest(prim.num(), if random.random() { size } else { -size });
    apply(Op::Convert(prim.num(), prim), [raw; 3])
}
