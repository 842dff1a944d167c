//! Visits every whole point of a polytope that has few, so that a condition which none of them meets is refuted.
//!
//! The polytope is cut into layers, and each layer again, until a point is left. A layer is one value of a sum with
//! whole coefficients, so any sums at all would lose no point. Those dual to a reduced basis have the fewest layers.

use nalgebra::DMatrix;

use super::exact::{Bound, Slab, System};
use super::lattice::Lattice;
use super::rows::Row;
use crate::solve::engine::Outcome;
use crate::solve::interval::{Bounds, Care, Range};
use crate::solve::machine::{Machine, Work};
use crate::solve::number::from_rank;

const LAYER_TICKS: u64 = 80;
/// To refute a point, for each term of the tape.
const POINT_TICKS: u64 = 50;
/// The machine counts work in whole evaluations, so small amounts are saved up.
const LAYERS_IN_A_CHARGE: u64 = 1_024;

/// Looks among the whole points that the linear goals allow within `root`, if `budget` can pay for all of them.
pub fn enumerate(machine: &mut Machine, root: &Bounds, budget: Work) -> Outcome {
    let (limit, mut ticks) = (machine.limit_after(budget), 0);
    let [most_layers, most_points] =
        [LAYER_TICKS, POINT_TICKS * machine.problem.size()].map(|each| (machine.ticks_in(budget) / each) as f64);
    let system = System::new(machine.problem, &root.ranges, &mut ticks);
    let plan = system.and_then(|system| Plan::new(system, most_layers, most_points, &mut ticks));
    machine.charge(ticks);
    let Some(plan) = plan else { return Outcome::GaveUp(None) };
    let mut visit = Visit { plan: &plan, machine, root, bounds: root.clone(), limit, layers: 0 };
    visit.layer(&mut Vec::new()).err().unwrap_or(Outcome::Infeasible)
}

struct Plan {
    members: Vec<usize>,
    /// For each cut, the layers that there are within the layers of the cuts before it.
    cuts: Vec<Bound>,
    /// What the layers of all the cuts leave of each slab. The members' own come first.
    slabs: Vec<Bound>,
}

impl Plan {
    fn new(system: System, most_layers: f64, most_points: f64, ticks: &mut u64) -> Option<Plan> {
        let lattice = reduced_lattice(&system, most_points, ticks)?;
        let sums = dual_sums(&system, &lattice, ticks)?;
        let cut = |depth: usize| system.bound(&sums[depth..=depth], &sums[..depth], ticks)?.pop();
        let cuts: Vec<Bound> = (0..sums.len()).map(cut).collect::<Option<_>>()?;
        if cuts.iter().map(|cut| cut.width().max(1.0)).product::<f64>() > most_layers {
            return None;
        }
        Some(Plan { cuts, slabs: system.bound(&system.slabs, &sums, ticks)?, members: system.members })
    }
}

/// The solutions of the equalities, with each slab's width as the unit of length. `None` if too many lie inside.
fn reduced_lattice(system: &System, most_points: f64, ticks: &mut u64) -> Option<Lattice> {
    let (equalities, slabs): (Vec<Row>, Vec<Row>) = system.slabs.iter().map(Slab::row).partition(Row::is_equality);
    let mut lattice = Lattice::whole_space(&vec![true; system.members.len()]);
    // Only the directions matter. Equalities without a whole solution then show as a cut without a layer.
    equalities.into_iter().try_for_each(|row| lattice.restrict(&Row { low: 0.0, high: 0.0, ..row }, ticks))?;
    let metric = DMatrix::from_fn(slabs.len(), system.members.len(), |row, column| {
        slabs[row].coefficients[column] / (slabs[row].high - slabs[row].low)
    });
    *ticks += 2 * super::factoring_ticks(&metric);
    // The volume is the same for any basis, and cheaper to know than a reduced one.
    let cell: f64 = (&metric * &lattice.basis).qr().unpack_r().map_diagonal(f64::abs).product();
    (cell * most_points >= 1.0).then_some(())?;
    lattice.reduce(&metric, ticks);
    Some(lattice)
}

/// For each basis vector, the longest first, a sum that it raises by 1 and that the shorter ones don't change.
fn dual_sums(system: &System, lattice: &Lattice, ticks: &mut u64) -> Option<Vec<Slab>> {
    let (mut sums, mut unchanged) = (Vec::new(), Lattice::whole_space(&vec![true; system.members.len()]));
    for vector in lattice.basis.column_iter() {
        let change = |by: f64| Row { coefficients: vector.into_owned(), low: by, high: by, is_whole: true };
        let mut raised = unchanged.clone();
        raised.restrict(&change(1.0), ticks)?;
        raised.shorten(ticks);
        sums.insert(0, system.slab_along(&raised.origin)?);
        unchanged.basis = raised.basis;
    }
    Some(sums)
}

struct Visit<'v, 'a> {
    plan: &'v Plan,
    machine: &'v mut Machine<'a>,
    root: &'v Bounds,
    bounds: Bounds,
    limit: Work,
    layers: u64,
}

impl Visit<'_, '_> {
    /// Refutes all that lies in these layers of the first cuts. An error is the outcome of the whole visit.
    fn layer(&mut self, layers: &mut Vec<i128>) -> Result<(), Outcome> {
        self.layers += 1;
        if self.layers.is_multiple_of(LAYERS_IN_A_CHARGE) {
            self.machine.charge(LAYERS_IN_A_CHARGE * LAYER_TICKS);
        }
        if self.machine.has_reached(self.limit) {
            return Err(Outcome::GaveUp(None));
        }
        let Some(cut) = self.plan.cuts.get(layers.len()) else { return self.point(layers) };
        for layer in cut.at(layers).into_iter().flat_map(|[low, high]| low..=high) {
            layers.push(layer);
            self.layer(layers)?;
            layers.pop();
        }
        Ok(())
    }

    /// Only intervals can refute a point: they allow for any library's last bits, and for any value of other variables.
    fn point(&mut self, layers: &[i128]) -> Result<(), Outcome> {
        let (problem, Plan { members, slabs, .. }) = (self.machine.problem, self.plan);
        let ends: Option<Vec<[i128; 2]>> = slabs.iter().rev().map(|slab| slab.at(layers)).collect();
        let Some(ends) = ends else { return Ok(()) };
        let mut point = self.machine.point();
        self.bounds.ranges.copy_from_slice(&self.root.ranges);
        for (&member, &[low, high]) in members.iter().zip(ends.iter().rev()) {
            let variable = &problem.variables[member];
            self.bounds.ranges[variable.slot] = Range::between(low as i64, high as i64);
            point[member] = from_rank(variable.num, low as i64);
        }
        let is_refuted = self.bounds.narrow(problem, 2, Care::Quick).is_err();
        self.machine.charge(std::mem::take(&mut self.bounds.ticks));
        if is_refuted {
            return Ok(());
        }
        self.machine.load(&point);
        Err(if self.machine.is_solved() { Outcome::Solved(point) } else { Outcome::GaveUp(None) })
    }
}
