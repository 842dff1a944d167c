//! CORAL: a particle swarm and then the alternating variable method, in a box from interval solving.

use jvm_interp::Relation;
use rand::RngExt;

use crate::solve::engine::{Attempt, Outcome};
use crate::solve::interval::{Bounds, Care, Range};
use crate::solve::machine::Work;
use crate::solve::number::{nearest, real, spacing};
use crate::solve::problem::{Problem, Slot, Term};
use crate::solve::published::error;

const PARTICLES: usize = 16;
/// Clerc's constriction coefficients.
const INERTIA: f64 = 0.7298;
const ATTRACTION: f64 = 1.4962;
/// The generations between two raises of the violated goals' weights.
const WEIGHTING_PERIOD: u32 = 20;
/// A swarm needs some hundreds of generations, which the least effort would not allow.
const LEAST_EVALUATIONS: u64 = 12_000;
/// For each variable and goal, to move a particle and to weigh its errors.
const BOOKKEEPING_TICKS: u64 = 25;
const NARROWING_TICKS: u64 = 1_000_000;

pub fn coral(attempt: &mut Attempt) -> Outcome {
    let problem = attempt.machine.problem;
    let mut bounds = Bounds::new(problem);
    let is_refuted = bounds.narrow(problem, 8, Care::Thorough(NARROWING_TICKS)).is_err();
    attempt.machine.charge(bounds.ticks);
    if is_refuted {
        return Outcome::Infeasible;
    }
    let budget = if attempt.effort == 0 { Work::of(LEAST_EVALUATIONS, problem) } else { attempt.budget };
    let limits = [50, 100].map(|percent| attempt.machine.limit_after(budget.percent(percent)));
    let mut search = Coral {
        ranges: problem.variables.iter().map(|variable| bounds.ranges[variable.slot]).collect(),
        definitions: definitions(problem),
        weights: vec![1.0; problem.goals.len()],
        point: attempt.machine.point(),
        is_solved: false,
        attempt,
    };
    let mut position = search.swarm(limits[0]);
    while !search.is_over(limits[1]) {
        search.alternate(&mut position, limits[1]);
        position = search.random_position();
    }
    if search.is_solved { Outcome::Solved(search.point) } else { Outcome::GaveUp(None) }
}

/// The goals of the form `x == e`, by which CORAL eliminates `x`.
fn definitions(problem: &Problem) -> Vec<(usize, Slot)> {
    let equalities = problem.goals.iter().filter(|goal| goal.comparison.relation == Relation::Eq);
    let definition = |side: Slot, other: Slot| match problem.terms[side] {
        Term::Var(variable) if !problem.depends_on(other, variable as usize) => Some((variable as usize, other)),
        _ => None,
    };
    equalities.filter_map(|goal| definition(goal.left, goal.right).or(definition(goal.right, goal.left))).collect()
}

struct Coral<'c, 'a> {
    attempt: &'c mut Attempt<'a>,
    ranges: Vec<Range>,
    definitions: Vec<(usize, Slot)>,
    weights: Vec<f64>,
    /// The last point evaluated, or the solution.
    point: Vec<u64>,
    is_solved: bool,
}

struct Particle {
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: Vec<f64>,
    best_cost: f64,
}

impl Coral<'_, '_> {
    fn is_over(&self, limit: Work) -> bool {
        self.is_solved || self.attempt.machine.has_reached(limit) || self.point.is_empty()
    }

    /// The weighted sum of the goals' errors, each scaled to be less than 1.
    fn cost(&mut self, position: &[f64]) -> f64 {
        let machine = &mut self.attempt.machine;
        if self.is_solved {
            return 0.0;
        }
        let variables = &machine.problem.variables;
        for (index, variable) in variables.iter().enumerate() {
            self.point[index] = self.ranges[index].clamp(variable.num, nearest(variable.num, position[index]));
        }
        machine.move_to(&self.point);
        for &(index, slot) in &self.definitions {
            self.point[index] = self.ranges[index].clamp(variables[index].num, machine.values[slot]);
            machine.set(index, self.point[index]);
        }
        self.is_solved = machine.is_solved();
        machine.spent.ticks += BOOKKEEPING_TICKS * (variables.len() + self.weights.len()) as u64;
        let scaled = |error: f64| libm::log1p(error) / (1.0 + libm::log1p(error));
        self.weights.iter().enumerate().map(|(goal, weight)| weight * scaled(error(machine, goal))).sum()
    }

    /// Evenly within the box, or within a random radius where that is smaller.
    fn random_position(&mut self) -> Vec<f64> {
        let Attempt { machine, random, .. } = &mut *self.attempt;
        let radius = [1.0, 10.0, 100.0, 1e4][random.random_range(0..4)];
        let coordinates = machine.problem.variables.iter().zip(&self.ranges).map(|(variable, range)| {
            let ([low, high], centre) = (range.reals(variable.num), real(variable.num, range.clamp(variable.num, 0)));
            let (low, high) = (low.max(centre - radius), high.min(centre + radius));
            low + (high - low) * random.random::<f64>()
        });
        coordinates.collect()
    }

    /// Gives the swarm's best position.
    fn swarm(&mut self, limit: Work) -> Vec<f64> {
        let particle = |position: Vec<f64>| Particle {
            velocity: vec![0.0; position.len()],
            best: position.clone(),
            position,
            best_cost: f64::INFINITY,
        };
        let mut particles: Vec<Particle> = (0..PARTICLES).map(|_| particle(self.random_position())).collect();
        let mut leader = particles[0].best.clone();
        for generation in 1.. {
            for particle in &mut particles {
                let cost = self.cost(&particle.position);
                if cost < particle.best_cost {
                    particle.best_cost = cost;
                    particle.best.clone_from(&particle.position);
                }
            }
            if let Some(best) = particles.iter().min_by(|a, b| a.best_cost.total_cmp(&b.best_cost)) {
                leader.clone_from(&best.best);
            }
            if self.is_over(limit) {
                break;
            }
            if generation % WEIGHTING_PERIOD == 0 {
                self.raise_weights(&leader);
                particles.iter_mut().for_each(|particle| particle.best_cost = self.cost(&particle.best));
            }
            particles.iter_mut().for_each(|particle| self.fly(particle, &leader));
        }
        leader
    }

    fn fly(&mut self, particle: &mut Particle, leader: &[f64]) {
        for (axis, (position, velocity)) in particle.position.iter_mut().zip(&mut particle.velocity).enumerate() {
            let pulls = [particle.best[axis], leader[axis]]
                .map(|best| (best - *position) * self.attempt.random.random::<f64>());
            *velocity = INERTIA * *velocity + ATTRACTION * (pulls[0] + pulls[1]);
            *position += *velocity;
        }
    }

    /// Stepwise adaptive weighting: the goals that the best position still violates count for more.
    fn raise_weights(&mut self, leader: &[f64]) {
        self.cost(leader);
        for (goal, weight) in self.weights.iter_mut().enumerate() {
            *weight += f64::from(!self.attempt.machine.holds(goal));
        }
    }

    /// Moves one variable at a time, in steps that double while they help, and ever finer until none does.
    fn alternate(&mut self, position: &mut [f64], limit: Work) {
        let variables = &self.attempt.machine.problem.variables;
        let (mut least, mut precision) = (self.cost(position), 1.0f64);
        while precision > 1e-18 && !self.is_over(limit) {
            let before = least;
            for (axis, variable) in variables.iter().enumerate() {
                for direction in [1.0, -1.0] {
                    let mut step =
                        direction * precision.max(spacing(variable.num, nearest(variable.num, position[axis])));
                    loop {
                        let from = position[axis];
                        position[axis] += step;
                        let cost = self.cost(position);
                        if cost >= least {
                            position[axis] = from;
                            break;
                        }
                        (least, step) = (cost, 2.0 * step);
                    }
                }
            }
            if least == before {
                precision /= 10.0;
            }
        }
    }
}
