//! Searches among neighbouring floating-point numbers, where a goal misses only by rounding.

use rand::RngExt;

use super::draw;
use super::position::{BIT, Position};
use super::search::Search;
use crate::solve::StepKind;
use crate::solve::machine::Work;
use crate::solve::number::{nearest, real, stepped};
use crate::solve::problem::{Slot, Term};

/// For the equalities at one point of the polytope, and the points that are tried in a row.
const POLISHING_EVALUATIONS: u64 = 300;
const POLISHED_POINTS: usize = 3;

impl Search<'_, '_> {
    /// Steps of a few units in the last place.
    pub fn try_neighbours(&mut self, budget: Work) {
        self.limit_to(budget);
        while !self.is_over() {
            let (_, variable) = self.choose_culprit();
            let raw = self.neighbour(variable);
            self.set_unless_worse(variable, raw);
        }
    }

    /// Makes the floating-point equalities hold exactly, at a point of the polytope where nothing else is wrong.
    pub fn polish(&mut self) {
        for _ in 0..POLISHED_POINTS {
            if self.polytope.is_none()
                || self.is_over()
                || !self.distances.violated().all(|goal| self.is_nearly_equal(goal))
            {
                return;
            }
            // The steps are too short to leave the polytope, so they are taken without it.
            let (polytope, mut before) = (self.polytope.take(), Position::default());
            before.record(&self.attempt.machine, &self.distances);
            self.rescale();
            self.mend_equalities();
            self.polytope = polytope;
            if self.is_solved() {
                return self.attempt.tell_step(StepKind::Inversion, 0.0);
            }
            let (stubborn, _) = self.choose_culprit();
            before.restore(&mut self.attempt.machine, &mut self.distances);
            self.rescale();
            self.shrink_last_term(stubborn);
        }
    }

    fn is_nearly_equal(&self, position: usize) -> bool {
        let (goal, machine) = (&self.problem.goals[position], &self.attempt.machine);
        let size = real(goal.comparison.num, machine.values[goal.left]).abs();
        goal.is_floating_equality() && machine.residual(position).abs() <= 1e-9 * (1.0 + size)
    }

    /// Each repair of one equality stirs the rounding errors of the others, until all of them happen to vanish.
    fn mend_equalities(&mut self) {
        let limit = self.limit;
        self.limit_to(Work::of(POLISHING_EVALUATIONS, self.problem));
        self.newton(None);
        while !self.is_over() {
            let (goal, variable) = self.choose_culprit();
            let raw = if self.attempt.random.random() { self.inverted(goal, variable) } else { None };
            let raw = raw.unwrap_or_else(|| self.neighbour(variable));
            self.set_unless_worse(variable, raw);
        }
        self.limit = limit;
    }

    /// The sum of two large numbers has fewer digits than a small constant may have, and then never equals it.
    fn shrink_last_term(&mut self, goal: usize) {
        let problem = self.problem;
        let varies = |slot: &Slot| !problem.is_constant(*slot);
        let mut term = problem.goals[goal].sides().into_iter().find(varies);
        while let Some(slot) = term {
            if let Term::Var(variable) = problem.terms[slot] {
                let value = real(problem.nums[slot], self.attempt.machine.values[slot]);
                let raw = nearest(problem.nums[slot], value * draw::magnitude(&mut self.attempt.random, -7, -1));
                if self.set(variable as usize, self.clamped(variable as usize, raw)) {
                    self.attempt.tell_step(StepKind::Random, self.error());
                }
            }
            term = problem.operands(slot).iter().map(|&operand| operand as Slot).rfind(varies);
        }
    }

    /// A value up to 32 units in the last place from the variable's.
    fn neighbour(&mut self, variable: usize) -> u64 {
        let reach = 1 << self.attempt.random.random_range(0..6);
        let steps = self.attempt.random.random_range(-reach..=reach);
        self.clamped(variable, stepped(self.problem.variables[variable].num, self.attempt.machine.get(variable), steps))
    }

    /// Moves the variable, unless that leaves the walk notably further from a solution.
    fn set_unless_worse(&mut self, variable: usize, raw: u64) {
        self.undo.record(&self.attempt.machine, &self.distances);
        self.set(variable, raw);
        if self.distances.total > self.undo.distances.total + BIT {
            self.undo.restore(&mut self.attempt.machine, &mut self.distances);
        }
    }
}
