//! Constraints compiled to a flat tape, which every engine works on.

use std::cell::OnceCell;

use jvm_interp::{Comparison, Num, Op, Prim};
use rustc_hash::FxHashSet;

use super::Domain;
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
    pub fn is_linear(&self) -> bool {
        !self.traits.has(Traits::NON_LINEAR)
    }
}

/// What has to be evaluated again when one variable moves.
pub struct Cone {
    pub steps: Vec<Step>,
    pub goals: Vec<u32>,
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
    lists: Vec<u32>,
    /// For each slot, one bit for each variable that feeds it. Most queries end before they need all of these.
    feeds: OnceCell<Vec<u64>>,
    cones: Vec<OnceCell<Cone>>,
    goal_variables: Vec<OnceCell<Vec<usize>>>,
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

    #[inline]
    pub fn depends_on(&self, slot: Slot, variable: usize) -> bool {
        self.feeders(slot)[variable / 64] >> (variable % 64) & 1 != 0
    }

    pub fn is_constant(&self, slot: Slot) -> bool {
        self.feeders(slot).iter().all(|&word| word == 0)
    }

    pub fn cone(&self, variable: usize) -> &Cone {
        self.cones[variable].get_or_init(|| Cone {
            steps: self.steps.iter().copied().filter(|step| self.depends_on(step.slot as Slot, variable)).collect(),
            goals: (0..self.goals.len() as u32).filter(|&goal| self.involves(goal as usize, variable)).collect(),
        })
    }

    pub fn involves(&self, goal: usize, variable: usize) -> bool {
        self.depends_on(self.goals[goal].left, variable) || self.depends_on(self.goals[goal].right, variable)
    }

    pub fn variables_of(&self, goal: usize) -> &[usize] {
        self.goal_variables[goal]
            .get_or_init(|| (0..self.variables.len()).filter(|&variable| self.involves(goal, variable)).collect())
    }

    #[inline]
    fn feeders(&self, slot: Slot) -> &[u64] {
        let words = self.variables.len().div_ceil(64);
        &self.feeds.get_or_init(|| self.find_feeders(words))[slot * words..][..words]
    }

    fn find_feeders(&self, words: usize) -> Vec<u64> {
        let mut feeds = vec![0; self.terms.len() * words];
        for (position, variable) in self.variables.iter().enumerate() {
            feeds[variable.slot * words + position / 64] = 1 << (position % 64);
        }
        for &slot in &self.computed {
            for &operand in self.operands(slot as Slot) {
                for word in 0..words {
                    feeds[slot as Slot * words + word] |= feeds[operand as Slot * words + word];
                }
            }
        }
        feeds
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
        problem.cones.resize_with(problem.variables.len(), OnceCell::new);
        problem.goal_variables.resize_with(problem.goals.len(), OnceCell::new);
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
