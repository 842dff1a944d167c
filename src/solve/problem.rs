//! Constraints compiled to a flat tape, which every engine works on.

use jvm_interp::{Comparison, Num, Op, Prim, Relation};
use rustc_hash::FxHashSet;

use super::Domain;
use super::dependencies::Dependencies;
use super::interval::Range;
use super::kernel::{Code, Step};
use crate::expr::{Arena, Constraint, ExprId, Node, Traits};

/// A position on the tape. A term's operands come before it.
pub type Slot = usize;

/// A run of slots in [`Problem::lists`].
#[derive(Clone, Copy, Debug)]
pub struct List {
    start: u32,
    length: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Const(u64),
    /// An index into [`Problem::variables`].
    Var(u32),
    Apply(Op, [u32; 3]),
    /// The index, and then the elements.
    Select(List),
    Call(u32, List),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// The index in the query.
    pub index: usize,
    pub slot: Slot,
    pub prim: Prim,
    pub num: Num,
    pub range: Range,
}

/// A constraint on the tape.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub comparison: Comparison,
    pub left: Slot,
    pub right: Slot,
    pub traits: Traits,
    pub source: Constraint,
}

impl Goal {
    pub fn sides(&self) -> [Slot; 2] {
        [self.left, self.right]
    }

    pub fn is_linear(&self) -> bool {
        !self.traits.has(Traits::NON_LINEAR)
    }

    pub fn is_floating_equality(&self) -> bool {
        self.comparison.relation == Relation::Eq && self.comparison.num.is_floating()
    }
}

#[derive(Default)]
pub struct Problem {
    pub terms: Vec<Term>,
    pub nums: Vec<Num>,
    pub variables: Vec<Variable>,
    pub goals: Vec<Goal>,
    /// The slots that are neither constants nor variables.
    pub computed: Vec<u32>,
    /// The same slots, for evaluation.
    pub steps: Vec<Step>,
    pub traits: Traits,
    pub dependencies: Dependencies,
    lists: Vec<u32>,
}

impl Problem {
    pub fn operands(&self, slot: Slot) -> &[u32] {
        match &self.terms[slot] {
            Term::Const(_) | Term::Var(_) => &[],
            Term::Apply(op, operands) => &operands[..op.arity()],
            Term::Select(list) | Term::Call(_, list) => self.list(*list),
        }
    }

    pub fn list(&self, list: List) -> &[u32] {
        &self.lists[list.start as usize..][..list.length as usize]
    }

    pub fn literal(&self, slot: Slot) -> Option<u64> {
        match self.terms[slot] {
            Term::Const(raw) => Some(raw),
            _ => None,
        }
    }

    pub fn all_goals(&self) -> Vec<usize> {
        (0..self.goals.len()).collect()
    }

    pub fn linear_goals(&self) -> Vec<usize> {
        (0..self.goals.len()).filter(|&goal| self.goals[goal].is_linear()).collect()
    }

    /// The size of one pass over the tape.
    pub fn size(&self) -> u64 {
        (self.terms.len() + self.lists.len() + self.goals.len()) as u64
    }

    /// This problem's part of a value for each of the query's variables.
    pub fn project(&self, values: &[u64]) -> Vec<u64> {
        self.variables.iter().map(|variable| values[variable.index]).collect()
    }

    /// The reverse of [`Problem::project`].
    pub fn embed(&self, point: &[u64], values: &mut [u64]) {
        for (variable, &raw) in self.variables.iter().zip(point) {
            values[variable.index] = raw;
        }
    }
}

/// Compiles constraints of one arena. It keeps its tables, so that a small query costs little in a large arena.
#[derive(Default)]
pub struct Compiler {
    /// For each expression, the compilation that last placed it, and where.
    placed: Vec<(u32, u32)>,
    compilation: u32,
    pending: Vec<ExprId>,
    seen: FxHashSet<Constraint>,
}

impl Compiler {
    /// Repeated constraints become one goal.
    pub fn compile(&mut self, arena: &Arena, domains: &[Domain], constraints: &[Constraint]) -> Problem {
        self.placed.resize(arena.len(), (0, 0));
        self.compilation += 1;
        self.seen.clear();
        let mut problem = Problem::default();
        for &source in constraints {
            if self.seen.insert(source) {
                let [left, right] = [source.left, source.right].map(|id| self.place(arena, domains, id, &mut problem));
                let traits = arena.traits(source.left) | arena.traits(source.right);
                problem.traits = problem.traits | traits;
                problem.goals.push(Goal { comparison: source.comparison, left, right, traits, source });
            }
        }
        problem.dependencies = Dependencies::new(&problem);
        problem
    }

    fn place(&mut self, arena: &Arena, domains: &[Domain], root: ExprId, problem: &mut Problem) -> Slot {
        self.pending.push(root);
        while let Some(&id) = self.pending.last() {
            if self.placed[id.index()].0 == self.compilation {
                self.pending.pop();
                continue;
            }
            let waiting = self.pending.len();
            self.pending
                .extend(arena.operands(id).filter(|operand| self.placed[operand.index()].0 != self.compilation));
            if self.pending.len() == waiting {
                self.placed[id.index()] = (self.compilation, problem.terms.len() as u32);
                self.append(arena, domains, id, problem);
            }
        }
        self.placed[root.index()].1 as Slot
    }

    fn append(&self, arena: &Arena, domains: &[Domain], id: ExprId, problem: &mut Problem) {
        let slot = problem.terms.len();
        let slot_of = |id: ExprId| self.placed[id.index()].1;
        let mut list = || {
            let start = problem.lists.len();
            problem.lists.extend(arena.operands(id).map(slot_of));
            List { start: start as u32, length: (problem.lists.len() - start) as u32 }
        };
        let term = match *arena.node(id) {
            Node::Const(_, raw) => Term::Const(raw),
            Node::Var(index, prim) => {
                let (index, range) = (index as usize, Range::of_domain(&domains[index as usize]));
                problem.variables.push(Variable { index, slot, prim, num: prim.num(), range });
                Term::Var(problem.variables.len() as u32 - 1)
            }
            Node::Apply(op, operands) => Term::Apply(op, operands.map(slot_of)),
            Node::Select { .. } => Term::Select(list()),
            Node::Call { function, .. } => Term::Call(function, list()),
            Node::Unknown(_) => unreachable!("constraints hold no unknown values"),
        };
        if !matches!(term, Term::Const(_) | Term::Var(_)) {
            let (code, operands) = match term {
                Term::Apply(op, [a, b, _]) => (Code::of(op), [a, b]),
                _ => (Code::Other, [0; 2]),
            };
            problem.steps.push(Step { code, slot: slot as u32, operands });
            problem.computed.push(slot as u32);
        }
        problem.terms.push(term);
        problem.nums.push(arena.num(id));
    }
}
