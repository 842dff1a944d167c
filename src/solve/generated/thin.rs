//! Conditions whose linear constraints leave a thin region around a planted solution.
//!
//! There are 6 to 30 variables: all doubles, all integers, or half of each. A step in one variable nearly always
//! leaves the region. One to three non-linear constraints choose a small part of it.

use jvm_interp::{Comparison, MathClass, MathFn, Num, Op, Prim, Relation};
use rand::{RngExt, SeedableRng};

use super::planted::{Planted, Valued};
use crate::expr::Constraint;
use crate::solve::Domain;
use crate::solve::engine::Random;
use crate::solve::number::{nearest, real};

/// The planted values, and the start's, are smaller than this.
const SIZE: f64 = 1_000.0;

impl Planted {
    /// The seeds take turns at real, integer and mixed conditions.
    pub(super) fn thin(seed: u64) -> Planted {
        let mut random = Random::seed_from_u64(seed);
        let count = random.random_range(6..=30);
        let integers = [0, count, count / 2][(seed % 3) as usize];
        let whole = if random.random_ratio(1, 4) { Prim::Long } else { Prim::Int };
        let prims = (0..count).map(|index| if index < integers { whole } else { Prim::Double });
        let domains: Vec<Domain> = prims.map(|prim| Domain { prim, range: None }).collect();
        let mut draw = |domain: &Domain| nearest(domain.prim.num(), random.random_range(1.0 - SIZE..SIZE - 1.0));
        let [solution, start] = [(); 2].map(|()| domains.iter().map(&mut draw).collect());
        let mut planted = Planted::around(domains, solution, start, random);
        planted.add_linear_part(integers);
        (0..planted.random.random_range(1..=3)).for_each(|_| planted.add_non_linear());
        planted
    }

    /// Up to half as many equalities as integers, up to three exact ones on doubles, and at least one slab or wedge.
    /// Three conditions in four also bound each variable.
    fn add_linear_part(&mut self, integers: usize) {
        let count = self.domains.len();
        if self.random.random_ratio(3, 4) {
            for index in 0..count {
                let variable = self.variable(index, self.domains[index].prim.num());
                self.require(variable, Relation::Gt, -SIZE);
                self.require(variable, Relation::Lt, SIZE);
            }
        }
        let on_integers = self.random.random_range(0..=integers / 2);
        let on_all = self.random.random_range(0..=3.min((count - integers) / 2));
        for width in [vec![integers; on_integers], vec![count; on_all]].concat() {
            let coefficients = self.coefficients(width);
            let sum = self.sum(&coefficients);
            self.require(sum, Relation::Eq, self.value_of(sum));
        }
        for _ in 0..self.random.random_range(1..=(count - on_integers - on_all) * 2 / 3) {
            if self.random.random_ratio(1, 4) { self.add_wedge() } else { self.add_slab() }
        }
    }

    fn add_slab(&mut self) {
        let coefficients = self.coefficients(self.domains.len());
        let sum = self.sum(&coefficients);
        let [below, above] = [(); 2].map(|()| self.slack(sum));
        self.require(sum, Relation::Ge, self.value_of(sum) - below);
        self.require(sum, Relation::Le, self.value_of(sum) + above);
    }

    /// Three upper bounds on sums that add up to zero. Together they are thin, though no two are parallel.
    fn add_wedge(&mut self) {
        let [first, second] = [(); 2].map(|()| self.coefficients(self.domains.len()));
        let third = first.iter().zip(&second).map(|(a, b)| -a - b).collect();
        for coefficients in [first, second, third] {
            let sum = self.sum(&coefficients);
            let bound = self.value_of(sum) + self.slack(sum);
            self.require(sum, Relation::Le, bound);
        }
    }

    /// The distance from the solution to a face: 5 to 50 for integers, and 2^-14 to 2^5 for doubles.
    fn slack(&mut self, sum: Valued) -> f64 {
        if self.arena.num(sum.0).is_floating() {
            libm::exp2(self.random.random_range(-14.0..5.0))
        } else {
            self.random.random_range(5..=50).into()
        }
    }

    /// For the first `width` variables, up to 8 in size: whole numbers, or tenths where a double is among them.
    /// In a third of the sums, most are zero.
    fn coefficients(&mut self, width: usize) -> Vec<f64> {
        let parts = if self.domains[width - 1].prim == Prim::Double { 10 } else { 1 };
        let eighths = if self.random.random_ratio(1, 3) { 3 } else { 8 };
        let mut draw = || {
            let coefficient = f64::from(self.random.random_range(-8 * parts..=8 * parts)) / f64::from(parts);
            if self.random.random_ratio(eighths, 8) { coefficient } else { 0.0 }
        };
        loop {
            let coefficients: Vec<f64> = (0..width).map(|_| draw()).collect();
            if coefficients.iter().filter(|&&coefficient| coefficient != 0.0).count() > 1 {
                return coefficients;
            }
        }
    }

    fn sum(&mut self, coefficients: &[f64]) -> Valued {
        let num = self.domains[coefficients.len() - 1].prim.num();
        let mut sum = None;
        for (index, &coefficient) in coefficients.iter().enumerate().filter(|(_, coefficient)| **coefficient != 0.0) {
            let (factor, variable) = (self.number(num, coefficient), self.variable(index, num));
            let product = self.combine(Op::Mul(num), factor, variable);
            sum = Some(sum.map_or(product, |sum| self.combine(Op::Add(num), sum, product)));
        }
        sum.unwrap_or_else(|| self.number(num, 0.0))
    }

    /// A sine within 0.02, a remainder, an exact product, a product within 10%, or a distance within 2%.
    fn add_non_linear(&mut self) {
        let [first, second] = [(); 2].map(|()| self.random.random_range(0..self.domains.len()));
        let num = self.domains[first.max(second)].prim.num();
        let [a, b] = [first, second].map(|index| self.variable(index, num));
        let [x, y] = [first, second].map(|index| self.variable(index, Num::Double));
        let math = |function| Op::Inexact(MathClass::Math, function);
        match self.random.random_range(0..5) {
            0 => {
                let frequency = self.number(Num::Double, 0.29);
                let angle = self.combine(Op::Mul(Num::Double), x, frequency);
                let sine = self.combine(math(MathFn::Sin), angle, angle);
                self.require_near(sine, 0.02);
            }
            1 => {
                let modulus = self.random.random_range(5..100).into();
                let modulus = self.number(num, modulus);
                let remainder = self.combine(Op::Rem(num), a, modulus);
                self.require_near(remainder, 0.0);
            }
            kind @ (2 | 3) => {
                let product = self.combine(Op::Mul(num), a, b);
                self.require_near(product, if kind == 2 { 0.0 } else { self.value_of(product).abs() / 10.0 });
            }
            _ => {
                let distance = self.combine(math(MathFn::Hypot), x, y);
                self.require_near(distance, self.value_of(distance) / 50.0);
            }
        }
    }

    fn require_near(&mut self, term: Valued, tolerance: f64) {
        let (num, value) = (self.arena.num(term.0), self.value_of(term));
        if tolerance == 0.0 {
            return self.require(term, Relation::Eq, value);
        }
        let centre = value + tolerance * self.random.random_range(-0.5..0.5);
        let centre = self.number(num, centre);
        let difference = self.combine(Op::Sub(num), term, centre);
        let distance = self.combine(Op::Abs(num), difference, difference);
        self.require(distance, Relation::Le, tolerance);
    }

    fn require(&mut self, term: Valued, relation: Relation, bound: f64) {
        let num = self.arena.num(term.0);
        let (comparison, bound) = (Comparison::new(num, relation), self.number(num, bound));
        assert!(comparison.holds(term.1, bound.1), "the planted solution satisfies each constraint");
        self.constraints.push(Constraint { comparison, left: term.0, right: bound.0 });
    }

    fn number(&mut self, num: Num, value: f64) -> Valued {
        (self.arena.constant(num, nearest(num, value)), nearest(num, value))
    }

    fn value_of(&self, term: Valued) -> f64 {
        real(self.arena.num(term.0), term.1)
    }
}
