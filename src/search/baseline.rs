//! How the loop runs a published strategy: without the input mix, value goals, retries and free detours.

use driver_gen::{Role, Variable};
use jvm_interp::classfile::Insn;
use rand::RngExt;

use super::chain::StateId;
use super::sample::{Sampler, bit_pattern, from_double};
use super::strategy::{Run, StrategyKind};
use super::{Search, code_of};
use crate::solve::{Domain, SolverKind};

/// The bound on the numbers of a tame test.
const TAME_RADIUS: f64 = 100.0;

impl Sampler {
    /// A uniform draw, from small numbers or else from all of the type's bit patterns.
    pub(super) fn draw_uniform(&mut self, variable: &Variable, domain: &Domain, is_tame: bool) -> u64 {
        let raw = match variable.role {
            Role::Length(most) => self.random.random_range(0..=most).into(),
            Role::Choice { count, .. } => self.random.random_range(0..count).into(),
            Role::Value if variable.prim == jvm_interp::Prim::Boolean => self.chance(0.5).into(),
            Role::Value if is_tame => from_double(self.random.random_range(-TAME_RADIUS..TAME_RADIUS), variable.prim),
            Role::Value => bit_pattern(self.random.random(), variable.prim, false),
            _ => self.draw(variable, domain),
        };
        self.confined(raw, domain)
    }
}

impl Search {
    pub(super) fn is_baseline(&self) -> bool {
        self.options.strategy.is_baseline()
    }

    /// The effort of a baseline's one try at a path. At 0 the published solvers have their published budgets,
    /// and ours a fraction of those, since it counts on a retry.
    pub(super) fn baseline_effort(&self) -> u32 {
        u32::from(self.options.solver.kind == SolverKind::Walk)
    }

    /// A tool that concretises terms can't tell that a model is wrong before it has run it.
    pub(super) fn runs_wrong_models(&self) -> bool {
        self.is_baseline() && matches!(self.options.solver.kind, SolverKind::Jcute | SolverKind::Z3)
    }

    /// Tells the strategy of the last run, which was the first to cover `gain` goals.
    pub(super) fn begin_run(&mut self, gain: u32) {
        let distances = if self.options.strategy == StrategyKind::Fitness { self.distances() } else { Vec::new() };
        self.strategy.begin_run(&Run { gain, distances: &distances });
    }

    fn distances(&self) -> Vec<(StateId, f64)> {
        let (map, mut distances) = (&self.context.map, Vec::new());
        for (spot, &gap) in &self.runner.trace().record.gaps {
            let Insn::If(_, target) = code_of(map, spot.method).instructions[spot.instruction as usize] else {
                continue;
            };
            let edges = [spot.instruction + 1, target].map(|to| map.edge_at(spot.method, spot.instruction, to));
            let states = edges.into_iter().filter_map(|edge| Some(self.flow.edges.get(&edge?)?.state));
            distances.extend(states.filter(|&state| self.chain.is_open(state)).map(|state| (state, gap)));
        }
        distances.sort_by_key(|&(state, _)| state);
        distances
    }
}
