//! The search's moves inside the polytope. The polytope proposes each point, and the machine confirms it.

use rand::RngExt;

use super::position::{LAST_BITS, Scales};
use super::search::Search;
use crate::solve::StepKind;
use crate::solve::engine::Random;
use crate::solve::machine::{TERM_TICKS, Work};
use crate::solve::number::real;
use crate::solve::polytope::Polytope;

impl Search<'_, '_> {
    /// Looks for a point that satisfies the linear goals. If there is one, all moves from now on keep them.
    pub fn enter_polytope(&mut self, budget: Work) {
        let (ranges, whole_budget) = (self.bounds.ranges.clone(), self.attempt.budget);
        let start = self.attempt.machine.point();
        self.polytope = Polytope::new(&mut self.attempt.machine, &ranges, whole_budget);
        self.attempt.machine.load(&start);
        self.rescale();
        let Some(polytope) = &self.polytope else { return };
        // The polytope can't move from a NaN, or from a number that has wrapped.
        let is_moderate = |&at: &usize| real(self.problem.variables[at].num, start[at]).abs() < 1e9;
        let mut has_entered = polytope.members().iter().all(is_moderate) && self.is_inside();
        self.limit_to(budget);
        has_entered = has_entered || self.go(|polytope, point, random| polytope.enter(point, random));
        while !has_entered && !self.is_over() {
            has_entered = self.go(|polytope, point, random| polytope.scatter(point, random));
        }
        if has_entered {
            self.attempt.tell_step(StepKind::Polytope, self.error());
            self.begin_anew();
        } else {
            self.leave_polytope();
        }
    }

    /// Lets moves break the linear goals again, since some solutions need a sum to wrap or to be NaN.
    pub fn leave_polytope(&mut self) {
        self.polytope = None;
        self.rescale();
        self.begin_anew();
    }

    /// Inside the polytope, its floating-point equalities can only miss by rounding, which `polish` mends at the end.
    pub fn rescale(&mut self) {
        self.scales = Scales::new(self.problem);
        self.polytope.iter().flat_map(Polytope::goals).for_each(|&goal| self.scales.excuse(self.problem, goal));
        self.measure_all();
    }

    fn is_inside(&self) -> bool {
        self.polytope.iter().flat_map(Polytope::goals).all(|&goal| self.distances.of(goal) <= LAST_BITS)
    }

    pub fn is_member(&self, variable: usize) -> bool {
        self.polytope.as_ref().is_some_and(|polytope| polytope.has_member(variable))
    }

    /// Moves a member, alone if that stays inside, and otherwise with others. Whether the walk moved.
    pub fn set_member(&mut self, variable: usize, raw: u64) -> bool {
        let before = self.attempt.machine.get(variable);
        if self.polytope.as_ref().is_some_and(|polytope| polytope.may_move_alone(variable, raw)) {
            self.set_alone(variable, raw);
            if self.is_inside() {
                return true;
            }
            self.attempt.tell_neighbour(self.error());
            self.set_alone(variable, before);
        }
        raw != before && self.go(|polytope, point, random| polytope.follow(point, variable, raw, random))
    }

    /// A random step along the basis, or to anywhere inside. Whether the walk moved.
    pub fn wander(&mut self) -> bool {
        let is_far = self.attempt.random.random_ratio(1, 3);
        self.go(
            |polytope, point, random| {
                if is_far { polytope.scatter(point, random) } else { polytope.step(point, random) }
            },
        )
    }

    /// Goes where `propose` moves the present point, unless that is tabu or Java's arithmetic finds it outside.
    pub fn go(&mut self, propose: impl FnOnce(&mut Polytope, &mut [u64], &mut Random) -> bool) -> bool {
        let (mut point, Some(polytope)) = (self.attempt.machine.point(), &mut self.polytope) else { return false };
        let is_proposed = propose(polytope, &mut point, &mut self.attempt.random);
        self.charge_polytope();
        is_proposed && (!self.features.tabu || self.tabu.visit(&point)) && self.load_inside(&point)
    }

    /// Goes to `point`, unless that is outside the polytope.
    pub fn load_inside(&mut self, point: &[u64]) -> bool {
        let before = self.polytope.is_some().then(|| self.attempt.machine.point());
        self.load(point);
        let Some(before) = before.filter(|_| !self.is_inside() && !self.is_solved()) else { return true };
        self.attempt.tell_neighbour(self.error());
        self.load(&before);
        false
    }

    /// The machine counts work in whole evaluations, so small amounts are saved up.
    pub fn charge_polytope(&mut self) {
        let least = 8 * TERM_TICKS * (self.problem.size() + 16);
        if let Some(polytope) = self.polytope.as_mut().filter(|polytope| polytope.ticks >= least) {
            self.attempt.machine.charge(std::mem::take(&mut polytope.ticks));
        }
    }
}
