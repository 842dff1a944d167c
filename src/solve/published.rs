//! The Concolic Walk of Dinges and Agha (FSE 2014), Algorithms 1 to 4.
//!
//! The linear constraints describe a polytope, in which Z3 finds a point. From there a tabu search
//! moves one variable at a time, within the polytope, until the other constraints hold too.

use jvm_interp::Relation;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::engine::{Attempt, Outcome, at_effort};
use super::gradient::Gradient;
use super::interval::Bounds;
use super::machine::Machine;
use super::number::{difference, shifted};
use super::smt::{Encoding, Linearisation, Opaque, Verdict};
use super::{SolverOptions, StepKind};

/// M: the draws for a random step that stays in the polytope.
const SAMPLES: u32 = 25;
/// The error of a NaN: worse than any real miss, yet finite so that sums still compare.
const NAN_ERROR: f64 = 1e100;
const Z3_TICKS: u64 = 100_000_000;

pub fn solve(attempt: &mut Attempt, options: &SolverOptions) -> Outcome {
    let problem = attempt.machine.problem;
    if enter_polytope(attempt, &problem.linear_goals(), Linearisation::Blind).is_err() {
        return Outcome::Infeasible;
    }
    // Linear goals that rounding has broken are left to the walk.
    let (linear, non_linear) =
        (0..problem.goals.len()).partition(|&goal| problem.goals[goal].is_linear() && attempt.machine.holds(goal));
    let (start, limit) = (attempt.machine.point(), attempt.machine.limit_after(attempt.budget));
    let mut walk = Walk::new(attempt, options, linear, non_linear);
    // The published budget is one walk. More effort buys more walks.
    while !walk.run(&start) {
        if walk.attempt.effort == 0 || walk.attempt.machine.has_reached(limit) {
            return Outcome::GaveUp(Some(walk.nearest.1));
        }
    }
    Outcome::Solved(walk.current)
}

/// The work that the solvers from the papers may give Z3 for one question. Much more than
/// the larger amount would let one question outlast a method's whole budget.
pub fn z3_ticks(effort: u32) -> u64 {
    at_effort(Z3_TICKS, u32::from(effort >= 3))
}

/// The linear goals have no solution, bit-precisely.
pub struct EmptyPolytope;

/// Moves the machine to a point where the `linear` goals hold, if Z3 finds one.
pub fn enter_polytope(attempt: &mut Attempt, linear: &[usize], how: Linearisation) -> Result<(), EmptyPolytope> {
    let Attempt { machine, smt, effort, .. } = attempt;
    let is_inside = |machine: &Machine| linear.iter().all(|&goal| machine.holds(goal));
    let ticks = z3_ticks(*effort);
    if !is_inside(machine)
        && let Verdict::Sat(point) = smt.solve_linear(machine, linear, how, ticks)
    {
        machine.load(&point);
    }
    if !is_inside(machine) {
        let bounds = Bounds::new(machine.problem);
        let encoding = Encoding { has_arithmetic: true, opaque: Opaque::Within(&bounds.ranges) };
        match smt.solve_bits(machine, linear, encoding, ticks) {
            Verdict::Sat(point) => machine.load(&point),
            Verdict::Unsat => return Err(EmptyPolytope),
            Verdict::Unknown => {}
        }
    }
    Ok(())
}

/// Algorithm 2.
pub fn error(machine: &Machine, goal: usize) -> f64 {
    let distance = || machine.residual(goal).abs().min(NAN_ERROR);
    match machine.problem.goals[goal].comparison.relation {
        _ if machine.holds(goal) => 0.0,
        Relation::Eq => distance(),
        Relation::Ne => 1.0,
        _ => distance() + 1.0,
    }
}

/// A linear equality, with its coefficient for each variable.
struct Equation {
    goal: usize,
    coefficients: Vec<f64>,
}

struct Walk<'w, 'a> {
    attempt: &'w mut Attempt<'a>,
    options: &'w SolverOptions,
    linear: Vec<usize>,
    non_linear: Vec<usize>,
    equations: Vec<Equation>,
    /// α, with the residual and the error of each goal there.
    current: Vec<u64>,
    residuals: Vec<f64>,
    errors: Vec<f64>,
    /// β, and then γ.
    candidate: Vec<u64>,
    /// μ.
    best: Vec<u64>,
    tabu: Vec<u32>,
    nearest: (f64, Vec<u64>),
}

impl<'w, 'a> Walk<'w, 'a> {
    fn new(
        attempt: &'w mut Attempt<'a>,
        options: &'w SolverOptions,
        linear: Vec<usize>,
        non_linear: Vec<usize>,
    ) -> Self {
        let (problem, point) = (attempt.machine.problem, attempt.machine.point());
        let mut gradient = Gradient::default();
        let equalities = linear.iter().filter(|&&goal| problem.goals[goal].comparison.relation == Relation::Eq);
        let equations = equalities.map(|&goal| {
            let (mut coefficients, sides) = (vec![0.0; point.len()], &problem.goals[goal]);
            gradient.of(&mut attempt.machine, sides.left, Some(sides.right), f64::INFINITY, &mut coefficients);
            Equation { goal, coefficients }
        });
        Walk {
            equations: equations.collect(),
            attempt,
            options,
            linear,
            non_linear,
            current: point.clone(),
            residuals: vec![0.0; problem.goals.len()],
            errors: vec![0.0; problem.goals.len()],
            candidate: point.clone(),
            best: point.clone(),
            tabu: vec![0; point.len()],
            nearest: (f64::INFINITY, point),
        }
    }

    /// Algorithm 1, after the polytope has its point. Whether `current` ends as a solution.
    fn run(&mut self, start: &[u64]) -> bool {
        let tabu_steps = self.options.tabu_steps(start.len());
        self.tabu.fill(0);
        self.best.copy_from_slice(start);
        let mut current_error = self.accept_best(StepKind::Start);
        let steps =
            if start.is_empty() { 0 } else { u64::from(self.options.iterations) * self.non_linear.len().max(1) as u64 };
        for _ in 0..steps {
            if current_error > 0.0 && self.tabu.iter().all(|&steps| steps > 0) {
                self.random_step(0..start.len());
                self.best.copy_from_slice(&self.candidate);
                current_error = self.accept_best(StepKind::Restart);
                self.tabu.fill(0);
            }
            if current_error == 0.0 {
                break;
            }
            let variable = self.worst_variable();
            let (best_error, kind) = self.find_best_neighbour(variable);
            if best_error < current_error {
                current_error = self.accept_best(kind);
                self.tabu.iter_mut().for_each(|steps| *steps = steps.saturating_sub(1));
            } else {
                self.tabu[variable] = tabu_steps;
                self.attempt.tell_tabu(variable, tabu_steps);
            }
        }
        current_error == 0.0
    }

    fn accept_best(&mut self, kind: StepKind) -> f64 {
        self.current.copy_from_slice(&self.best);
        self.attempt.machine.move_to(&self.current);
        for &goal in &self.non_linear {
            (self.residuals[goal], self.errors[goal]) =
                (self.attempt.machine.residual(goal), error(&self.attempt.machine, goal));
        }
        let total = self.total_error();
        if total < self.nearest.0 {
            self.nearest.0 = total;
            self.nearest.1.copy_from_slice(&self.current);
        }
        self.attempt.tell_step(kind, total);
        total
    }

    fn total_error(&self) -> f64 {
        let machine = &self.attempt.machine;
        self.non_linear.iter().map(|&goal| error(machine, goal)).sum::<f64>()
            + machine.thrown().len() as f64 * NAN_ERROR
    }

    /// The variable with the most error in its goals, among those that aren't tabu.
    fn worst_variable(&self) -> usize {
        let problem = self.attempt.machine.problem;
        let blame =
            |variable: usize| problem.cone(variable).goals.iter().map(|&goal| self.errors[goal as usize]).sum::<f64>();
        let free = (0..self.tabu.len()).rev().filter(|&variable| self.tabu[variable] == 0);
        free.max_by(|&a, &b| blame(a).total_cmp(&blame(b))).unwrap_or(0)
    }

    /// Algorithm 3. It leaves the neighbour in `best`.
    fn find_best_neighbour(&mut self, variable: usize) -> (f64, StepKind) {
        let mut least = (f64::INFINITY, StepKind::Random);
        let mut consider = |walk: &mut Walk, kind| {
            let total = walk.total_error();
            walk.attempt.tell_neighbour(total);
            if total < least.0 {
                least = (total, kind);
                walk.best.copy_from_slice(&walk.candidate);
            }
        };
        for _ in 0..self.options.neighbours {
            self.random_step(variable..variable + 1);
            consider(self, StepKind::Random);
            if self.options.bisection && self.bisection_step(variable) {
                consider(self, StepKind::Bisection);
            }
        }
        least
    }

    /// Algorithm 4. It leaves the machine at `candidate`.
    fn random_step(&mut self, variables: std::ops::Range<usize>) {
        let problem = self.attempt.machine.problem;
        for _ in 0..SAMPLES {
            self.candidate.copy_from_slice(&self.current);
            for variable in variables.clone() {
                let (num, random) = (problem.variables[variable].num, &mut self.attempt.random);
                let length = libm::exp2(random.random_range(if num.is_floating() { -12.0..11.0 } else { -1.0..11.0 }));
                self.candidate[variable] =
                    shifted(num, self.current[variable], if random.random() { length } else { -length });
            }
            self.attempt.machine.move_to(&self.candidate);
            self.adjust_to_satisfy(if variables.len() == 1 { Some(variables.start) } else { None });
            if self.is_in_polytope() {
                return;
            }
        }
        self.candidate.copy_from_slice(&self.current);
        self.attempt.machine.move_to(&self.candidate);
    }

    /// Restores each broken equality by computing one of its variables from the others.
    fn adjust_to_satisfy(&mut self, moved: Option<usize>) {
        let Attempt { machine, random, .. } = &mut *self.attempt;
        for Equation { goal, coefficients } in &self.equations {
            if machine.holds(*goal) {
                continue;
            }
            let others =
                || (0..coefficients.len()).filter(|&other| coefficients[other].is_normal() && Some(other) != moved);
            let unmoved = others().filter(|&other| self.candidate[other] == self.current[other]).choose(random);
            if let Some(variable) = unmoved.or_else(|| others().choose(random)) {
                let num = machine.problem.variables[variable].num;
                self.candidate[variable] =
                    shifted(num, self.candidate[variable], -machine.residual(*goal) / coefficients[variable]);
                machine.set(variable, self.candidate[variable]);
            }
        }
    }

    /// Moves `candidate` along the line from `current` to where one violated goal would hold if it were linear.
    /// Whether that is in the polytope.
    fn bisection_step(&mut self, variable: usize) -> bool {
        let Attempt { machine, random, .. } = &mut *self.attempt;
        let goals = machine.problem.cone(variable).goals.iter().map(|&goal| goal as usize);
        let Some(goal) = goals.filter(|&goal| self.errors[goal] > 0.0).choose(random) else { return false };
        let mut factor = self.residuals[goal] / (self.residuals[goal] - machine.residual(goal));
        if !factor.is_finite() {
            factor = random.random_range(-2.0..2.0);
        } else if machine.problem.goals[goal].comparison.relation != Relation::Eq {
            factor *= random.random_range(1.0..3.5);
        }
        for ((raw, &from), variable) in self.candidate.iter_mut().zip(&self.current).zip(&machine.problem.variables) {
            if *raw != from {
                *raw = shifted(variable.num, from, factor * difference(variable.num, *raw, from));
            }
        }
        machine.move_to(&self.candidate);
        self.is_in_polytope()
    }

    fn is_in_polytope(&self) -> bool {
        self.attempt.machine.is_within_domains() && self.linear.iter().all(|&goal| self.attempt.machine.holds(goal))
    }
}
