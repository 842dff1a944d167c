//! The polytope of a condition's linear goals, and moves that stay inside it.
//!
//! A [`Polytope`] is computed in doubles, as if Java's numbers neither wrapped nor rounded. So a point from it is a
//! proposal that the machine has to confirm, and one that seems empty proves nothing. Only [`enumerate`] is exact.

mod centre;
mod enumerate;
mod exact;
mod frame;
mod lattice;
mod outline;
mod rows;

use jvm_interp::Relation;
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::engine::Random;
use super::interval::Range;
use super::machine::{Machine, Work};
use super::number::{nearest, real};
use super::problem::Problem;
use super::walk::draw;
use centre::Centre;
pub use enumerate::enumerate;
use frame::Frame;
use lattice::Lattice;
pub use outline::outline;
use rows::{Faces, LinearPart, MAX_EXACT, tying_goals};

/// A set of members, with a bit for each.
type Members = u64;

/// The sizes of the box around an unbounded polytope that are tried, as multiples of its constants.
const REACHES: [f64; 2] = [4.0, 4_096.0];
/// How much more a held variable weighs than the polytope's whole width.
const HOLDING_WEIGHT: f64 = 1e6;
/// The tries at a point inside, with some variables held and with none.
const HELD_TRIES: u32 = 6;
const FREE_TRIES: u32 = 24;

/// Whether the linear goals can trap a move of one variable: there is an equality, or two inequalities, on several.
pub fn is_confining(problem: &Problem) -> bool {
    let weight = |goal: usize| if problem.goals[goal].comparison.relation == Relation::Eq { 2 } else { 1 };
    tying_goals(problem).take(2).map(weight).sum::<u32>() >= 2
}

/// Whether several linear goals each tie many variables. Z3 seldom finishes on such a system of integers.
pub fn is_dense(problem: &Problem) -> bool {
    tying_goals(problem).filter(|&goal| problem.variables_of(goal).len() >= 5).nth(2).is_some()
}

fn factoring_ticks(matrix: &DMatrix<f64>) -> u64 {
    1_000 + (matrix.len() * matrix.ncols()) as u64
}

/// Points are values for all the problem's variables. Only the *members*, which linear goals tie, are ever changed.
pub struct Polytope<'a> {
    problem: &'a Problem,
    members: Vec<usize>,
    goals: Vec<usize>,
    /// The members that some equality reads, and those that a goal outside the polytope reads.
    in_equalities: Members,
    in_other_goals: Members,
    faces: Faces,
    centre: Centre,
    frame: Frame,
    /// The frames that hold some members, made when they are first needed.
    holding: FxHashMap<Members, Option<Frame>>,
    /// The last random place, in the coordinates of `frame`.
    sample: DVector<f64>,
    /// Work that the caller has yet to take.
    pub ticks: u64,
}

impl<'a> Polytope<'a> {
    /// `None` if it seems empty, or is too large for `budget`. `ranges` bound the slots. This moves the machine.
    pub fn new(machine: &mut Machine<'a>, ranges: &[Range], budget: Work) -> Option<Polytope<'a>> {
        let problem = machine.problem;
        if problem.size().saturating_mul(problem.goals.len() as u64) > budget.ticks {
            return None;
        }
        let mut members: Vec<usize> =
            tying_goals(problem).flat_map(|goal| problem.variables_of(goal)).copied().collect();
        members.sort_unstable();
        members.dedup();
        let (columns, rows) = (members.len() as u64, (members.len() + tying_goals(problem).count()) as u64);
        if columns > Members::BITS.into() || 10 * rows * columns * columns.max(rows / 4) > budget.ticks {
            return None;
        }
        let (part, mut ticks) = (LinearPart::new(machine, members, ranges), 0);
        let polytope = Polytope::of(problem, part, &mut ticks);
        machine.charge(ticks);
        polytope
    }

    fn of(problem: &'a Problem, part: LinearPart, ticks: &mut u64) -> Option<Polytope<'a>> {
        let count = part.members.len();
        let is_whole: Vec<bool> = part.rows[..count].iter().map(|row| row.is_whole).collect();
        let mut lattice = Lattice::whole_space(&is_whole);
        let mut equalities: Vec<_> = part.rows.iter().filter(|row| row.is_equality()).collect();
        // Those on integers go first, while the basis is still exact.
        equalities.sort_by_key(|row| !row.is_whole);
        equalities.iter().try_for_each(|equality| lattice.restrict(equality, ticks))?;
        let (faces, centre) = REACHES.into_iter().find_map(|reach| {
            let faces = part.faces(reach);
            let centre = centre::find(&faces, &lattice, ticks)?;
            Some((faces, centre))
        })?;
        let frame = Frame::new(lattice, &faces, &centre, &DMatrix::zeros(0, count), ticks)?;
        let in_equalities = (0..count).filter(|&member| equalities.iter().any(|row| row.coefficients[member] != 0.0));
        let mut polytope = Polytope {
            problem,
            in_equalities: in_equalities.map(|member| 1 << member).sum(),
            in_other_goals: 0,
            members: part.members,
            goals: part.goals,
            sample: frame.coordinates(&centre.point, &centre.point),
            faces,
            centre,
            frame,
            holding: FxHashMap::default(),
            ticks: 0,
        };
        polytope.in_other_goals = polytope.read_by(0..problem.goals.len());
        Some(polytope)
    }

    /// The goals that it stands for, in ascending order.
    pub fn goals(&self) -> &[usize] {
        &self.goals
    }

    pub fn has_goal(&self, goal: usize) -> bool {
        self.goals.binary_search(&goal).is_ok()
    }

    /// The positions of the members in the problem, in ascending order.
    pub fn members(&self) -> &[usize] {
        &self.members
    }

    fn member(&self, variable: usize) -> Option<usize> {
        self.members.binary_search(&variable).ok()
    }

    pub fn has_member(&self, variable: usize) -> bool {
        self.member(variable).is_some()
    }

    /// Whether `variable` might take `raw` with no other member moving.
    pub fn may_move_alone(&self, variable: usize, raw: u64) -> bool {
        self.member(variable).is_none_or(|member| {
            self.in_equalities >> member & 1 == 0 && real(self.problem.variables[variable].num, raw).abs() < MAX_EXACT
        })
    }

    /// The members that those of `goals` read which are outside the polytope.
    fn read_by(&self, goals: impl Iterator<Item = usize>) -> Members {
        let variables = goals.filter(|&goal| !self.has_goal(goal)).flat_map(|goal| self.problem.variables_of(goal));
        variables.filter_map(|&variable| self.member(variable)).fold(0, |members, member| members | 1 << member)
    }

    /// How far a member can go from the centre, roughly.
    fn extent(&self, member: usize) -> f64 {
        self.frame.axes.column(member).norm()
    }

    /// Moves `point` to anywhere inside. Like the other moves, it tells whether it found a place.
    pub fn scatter(&mut self, point: &mut [u64], random: &mut Random) -> bool {
        self.frame.shuffle(&mut self.sample, &self.faces, random, &mut self.ticks);
        // A narrow corner takes many tries to reach, and an empty one would waste them.
        let tries = FREE_TRIES << random.random_range(0..4);
        let found = self.frame.land(self.sample.clone(), &self.faces, tries, random, &mut self.ticks);
        self.write(found, point)
    }

    /// Moves `point` to a place inside that is near it.
    pub fn enter(&mut self, point: &mut [u64], random: &mut Random) -> bool {
        let here = self.read(point);
        let found = self.land(&here, &here, &[], random);
        self.write(found, point)
    }

    /// Moves `point` along one vector of the reduced basis.
    pub fn step(&mut self, point: &mut [u64], random: &mut Random) -> bool {
        let Frame { lattice, triangle, .. } = &self.frame;
        if lattice.dimension() == 0 {
            return false;
        }
        let direction = random.random_range(0..lattice.dimension());
        let length = draw::magnitude(random, -10, 1) / triangle[(direction, direction)].abs();
        let length = draw::signed(random, if direction < lattice.continuous { length } else { length.ceil() });
        let aim = self.read(point) + lattice.basis.column(direction) * length;
        let found = self.land(&aim, &aim, &[], random);
        self.write(found, point)
    }

    /// Gives a member the value `raw`, or one near it, and lets other members make up for that. Where there is room,
    /// those are members that no other goal reads.
    pub fn follow(&mut self, point: &mut [u64], variable: usize, raw: u64, random: &mut Random) -> bool {
        let Some(member) = self.member(variable) else { return false };
        let (here, axis) = (self.read(point), self.frame.axes.column(member));
        let mut wanted = here.clone();
        wanted[member] = real(self.problem.variables[variable].num, raw);
        let aim = &here + self.frame.axes.tr_mul(&axis) * ((wanted[member] - here[member]) / axis.norm_squared());
        let beside = self.read_by(self.problem.cone(variable).goals.iter().map(|&goal| goal as usize));
        let found = self.land(&aim, &wanted, &[self.in_other_goals, beside, 0].map(|held| held | 1 << member), random);
        self.write(found, point)
    }

    /// The number of coordinates: all of them, or those along which no integer changes.
    pub fn dimension(&self, holds_integers: bool) -> usize {
        if holds_integers { self.frame.lattice.continuous } else { self.frame.lattice.dimension() }
    }

    /// Replaces the members' slopes by slopes along the coordinates, which take the first members' places.
    pub fn project_slopes(&mut self, slopes: &mut [f64]) {
        let along =
            &self.frame.axes * DVector::from_iterator(self.members.len(), self.members.iter().map(|&at| slopes[at]));
        self.members.iter().enumerate().for_each(|(axis, &at)| slopes[at] = along.get(axis).copied().unwrap_or(0.0));
        self.ticks += 50 + self.frame.axes.len() as u64 / 2;
    }

    /// Moves `point` by `step`, which is along the coordinates and laid out as `project_slopes` leaves its slopes.
    pub fn advance(&mut self, point: &mut [u64], step: &[f64], random: &mut Random) -> bool {
        let step = DVector::from_fn(self.dimension(false), |axis, _| step[self.members[axis]]);
        let aim = self.read(point) + self.frame.axes.tr_mul(&step);
        let mut wanted = point.to_vec();
        let found = self.write(Some(aim.clone()), &mut wanted).then(|| self.read(&wanted));
        let found = found.and_then(|wanted| self.land(&aim, &wanted, &[self.in_other_goals], random));
        self.write(found, point)
    }

    /// A place inside near `aim`. It has the values of `wanted` for the first of the sets that there is room to hold.
    fn land(
        &mut self,
        aim: &DVector<f64>,
        wanted: &DVector<f64>,
        sets: &[Members],
        random: &mut Random,
    ) -> Option<DVector<f64>> {
        self.ticks += 300 + 2 * self.frame.axes.len() as u64;
        if !aim.iter().all(|value| value.abs() < MAX_EXACT) {
            return None;
        }
        for (position, &held) in sets.iter().enumerate() {
            let has_room = (1..=self.dimension(false)).contains(&(held.count_ones() as usize));
            if has_room
                && !sets[..position].contains(&held)
                && let Some(found) = self.land_holding(held, aim, wanted, random)
            {
                return Some(found);
            }
        }
        self.frame.land(self.frame.coordinates(aim, aim), &self.faces, FREE_TRIES, random, &mut self.ticks)
    }

    fn land_holding(
        &mut self,
        held: Members,
        aim: &DVector<f64>,
        wanted: &DVector<f64>,
        random: &mut Random,
    ) -> Option<DVector<f64>> {
        let members: Vec<usize> = (0..self.members.len()).filter(|member| held >> member & 1 == 1).collect();
        if !self.holding.contains_key(&held) {
            let frame = self.frame_holding(&members);
            self.holding.insert(held, frame);
        }
        let frame = self.holding[&held].as_ref()?;
        let mut found = frame.land(frame.coordinates(aim, wanted), &self.faces, HELD_TRIES, random, &mut self.ticks)?;
        for member in members {
            let tolerance = 1e-10 * self.extent(member) + 1e-13 * wanted[member].abs();
            if (found[member] - wanted[member]).abs() > tolerance {
                return None;
            }
            found[member] = wanted[member];
        }
        Some(found)
    }

    fn frame_holding(&mut self, members: &[usize]) -> Option<Frame> {
        let mut held = DMatrix::zeros(members.len(), self.members.len());
        for (row, &member) in members.iter().enumerate().filter(|(_, member)| self.extent(**member) > 1e-12) {
            // However wide the polytope is, one unit of an integer must outweigh it.
            let least = if self.problem.variables[self.members[member]].num.is_floating() { 0.0 } else { 16.0 };
            held[(row, member)] = (HOLDING_WEIGHT / self.extent(member)).max(least);
        }
        Frame::new(self.frame.lattice.clone(), &self.faces, &self.centre, &held, &mut self.ticks)
    }

    fn read(&self, point: &[u64]) -> DVector<f64> {
        let values = self.members.iter().map(|&at| real(self.problem.variables[at].num, point[at]));
        DVector::from_iterator(self.members.len(), values)
    }

    fn write(&self, found: Option<DVector<f64>>, point: &mut [u64]) -> bool {
        let Some(values) = found.filter(|values| values.iter().all(|value| value.abs() < MAX_EXACT)) else {
            return false;
        };
        for (&at, &value) in self.members.iter().zip(&values) {
            let variable = &self.problem.variables[at];
            point[at] = variable.range.clamp(variable.num, nearest(variable.num, value));
        }
        true
    }
}
