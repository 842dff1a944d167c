//! Writes conditions for tests with Rust's operators.

use std::cell::RefCell;

use jvm_interp::{Bits, Comparison, MathClass, MathFn, Num, Op, Prim, Relation};

use crate::expr::{Arena, Constraint, ExprId};
use crate::solve::{Answer, Domain, Functions, Query, Solver, SolverKind, SolverOptions, new_solver};

/// The inputs of an imagined method.
#[derive(Default)]
pub struct Inputs {
    pub arena: RefCell<Arena>,
    pub domains: RefCell<Vec<Domain>>,
}

#[derive(Clone, Copy)]
pub struct Term<'a> {
    inputs: &'a Inputs,
    pub id: ExprId,
}

impl Inputs {
    pub fn of<const N: usize>(&self, prim: Prim) -> [Term<'_>; N] {
        std::array::from_fn(|_| {
            let mut domains = self.domains.borrow_mut();
            domains.push(Domain { prim, range: None });
            Term { inputs: self, id: self.arena.borrow_mut().variable(domains.len() as u32 - 1, prim) }
        })
    }

    /// Solves from all zeros, with ever more effort.
    pub fn solve(&self, kind: SolverKind, constraints: &[Constraint], most_effort: u32) -> Answer {
        let mut solver = new_solver(&SolverOptions { kind, ..SolverOptions::default() }, 1, None);
        let start = vec![0; self.domains.borrow().len()];
        self.solve_with(&mut *solver, constraints, &start, most_effort, &mut ())
    }

    pub fn solve_with(
        &self,
        solver: &mut dyn Solver,
        constraints: &[Constraint],
        start: &[u64],
        most_effort: u32,
        functions: &mut dyn Functions,
    ) -> Answer {
        let (arena, domains) = (&*self.arena.borrow(), &*self.domains.borrow());
        let mut answers = (0..=most_effort)
            .map(|effort| solver.solve(&Query { arena, domains, constraints, start, effort }, functions));
        answers.find(|answer| !matches!(answer, Answer::GaveUp { .. })).unwrap_or(Answer::GaveUp { nearest: None })
    }

    /// The default solver's model.
    #[track_caller]
    pub fn model<T: Bits, const N: usize>(&self, constraints: &[Constraint], most_effort: u32) -> [T; N] {
        values_of(self.solve(SolverKind::Walk, constraints, most_effort))
    }
}

#[track_caller]
pub fn values_of<T: Bits, const N: usize>(answer: Answer) -> [T; N] {
    let Answer::Model(values) = answer else { panic!("no model: {answer:?}") };
    std::array::from_fn(|index| T::from_raw(values[index]))
}

pub trait Operand {
    fn id(self, arena: &mut Arena) -> ExprId;
}

impl Operand for Term<'_> {
    fn id(self, _: &mut Arena) -> ExprId {
        self.id
    }
}

impl Operand for ExprId {
    fn id(self, _: &mut Arena) -> ExprId {
        self
    }
}

macro_rules! literals {
    ($($ty:ty => $num:ident),*) => {$(
        impl Operand for $ty {
            fn id(self, arena: &mut Arena) -> ExprId {
                arena.constant(Num::$num, self.raw())
            }
        }
    )*};
}

literals!(i32 => Int, i64 => Long, f32 => Float, f64 => Double);

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: Operand> std::ops::$trait<T> for Term<'a> {
            type Output = Term<'a>;

            fn $method(self, other: T) -> Term<'a> {
                self.with(Op::$op, other)
            }
        }
    )*};
}

operators!(
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr
);

macro_rules! relations {
    ($($method:ident $relation:ident),*) => {$(
        pub fn $method(self, other: impl Operand) -> Constraint {
            let arena = &mut *self.inputs.arena.borrow_mut();
            let comparison = Comparison::new(arena.num(self.id), Relation::$relation);
            Constraint { comparison, left: self.id, right: other.id(arena) }
        }
    )*};
}

impl<'a> Term<'a> {
    relations!(eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge);

    fn made(self, make: impl FnOnce(&mut Arena) -> ExprId) -> Term<'a> {
        Term { id: make(&mut self.inputs.arena.borrow_mut()), ..self }
    }

    pub fn with(self, op: impl Fn(Num) -> Op, other: impl Operand) -> Term<'a> {
        self.made(|arena| {
            let operands = [self.id, other.id(arena)];
            arena.apply(op(arena.num(self.id)), &operands)
        })
    }

    pub fn map(self, op: impl Fn(Num) -> Op) -> Term<'a> {
        self.with(op, self)
    }

    pub fn cast(self, to: Prim) -> Term<'a> {
        self.map(|from| Op::Convert(from, to))
    }

    pub fn math(self, function: MathFn) -> Term<'a> {
        self.map(|_| Op::Inexact(MathClass::Math, function))
    }

    pub fn select_from(self, table: &[i32]) -> Term<'a> {
        self.made(|arena| {
            let elements: Vec<ExprId> = table.iter().map(|element| element.id(arena)).collect();
            arena.select(self.id, &elements)
        })
    }

    pub fn call(self, other: Term) -> Term<'a> {
        self.made(|arena| arena.call(0, &[self.id, other.id], Num::Double))
    }
}
