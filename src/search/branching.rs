//! Adds a run's path to the tree, and offers the strategy each way that the path could have gone instead.

use driver_gen::Scalar;
use jvm_interp::classfile::Insn;
use jvm_interp::{BranchKind, Site, Source};
use rustc_hash::FxHashMap;

use super::chain::StateId;
use super::input::Packed;
use super::strategy::{Candidate, Destination, Progress};
use super::tree::{NodeId, Status};
use super::{Goal, Search, Task, code_of};
use crate::expr::{Constraint, ExprId};
use crate::trace::{Event, ProgramPoint, ValueGoal, equals};

/// Of the many times that a loop comes by one branch, only the first and the last few give candidates.
const FIRST_VISITS: u32 = 8;
const LAST_VISITS: u32 = 2;
/// Of an index with more values, only the neighbours are tried.
const MAX_PINNED_VALUES: u32 = 32;

/// A walk down the tree along one run's path.
struct Descent<'a> {
    node: NodeId,
    /// The last state that the run is known to have passed.
    state: StateId,
    values: &'a [u64],
    packed: Packed,
    progress: Progress,
    /// Whether the present event gives candidates.
    offers: bool,
    /// Branches that the steps before the call take are no coverage of its.
    is_in_call: bool,
}

fn site_of(event: &Event) -> Option<Site> {
    match event {
        Event::Fork { site, .. } | Event::Switch { site, .. } | Event::Pin { site, .. } => Some(*site),
        Event::Missed { .. } => None,
    }
}

impl Search {
    /// Gives the node at which the path ends.
    pub(super) fn add_path(&mut self, structure: u64, values: &[u64], progress: Progress) -> NodeId {
        self.note_losses();
        let events = std::mem::take(&mut self.runner.trace_mut().record.events);
        // For each site, its visits so far and in all.
        let mut visits: FxHashMap<Site, (u32, u32)> = FxHashMap::default();
        events.iter().filter_map(site_of).for_each(|site| visits.entry(site).or_default().1 += 1);

        let mut descent = Descent {
            node: self.tree.root(structure),
            state: 0,
            values,
            packed: self.pack(values),
            progress,
            offers: true,
            is_in_call: false,
        };
        for precondition in self.subject.space.constraints(&mut self.runner.trace_mut().arena) {
            self.descend(&mut descent, precondition);
        }
        let set_up_events = self.runner.trace().record.set_up_events;
        for (position, event) in events.iter().enumerate() {
            descent.is_in_call = position >= set_up_events;
            if let Some((seen, total)) = site_of(event).and_then(|site| visits.get_mut(&site)) {
                *seen += 1;
                descent.offers = *seen <= FIRST_VISITS || *seen + LAST_VISITS > *total;
            }
            self.add_event(&mut descent, event);
            if site_of(event).is_some() {
                self.strategy.pass(descent.node, descent.state);
            }
        }
        self.runner.trace_mut().record.events = events;
        descent.node
    }

    fn note_losses(&mut self) {
        let record = &self.runner.trace().record;
        for &reason in &record.concretised {
            *self.found.effort.concretised.entry(reason).or_default() += 1;
        }
        if record.is_cut_off {
            self.gap_in_tree = Some("its paths are too long to follow");
        } else if !record.is_complete() || !self.options.checks.opaque.is_empty() {
            self.gap_in_tree = Some("it depends on values that the solver can't follow");
        } else if self.runner.vm.sources().iter().any(|&source| source != Source::NanPayload) {
            self.gap_in_tree = Some("it depends on more than its inputs");
        }
    }

    fn add_event(&mut self, descent: &mut Descent, event: &Event) {
        match *event {
            Event::Fork { site, kind: BranchKind::Jump, taken, held } => {
                let edges = site
                    .watched
                    .filter(|method| descent.is_in_call && self.flow.methods.contains(method))
                    .and_then(|method| {
                        let Insn::If(_, target) =
                            code_of(&self.context.map, method).instructions[site.instruction as usize]
                        else {
                            return None;
                        };
                        Some([site.instruction + 1, target].map(|to| self.edge_state(site, to)))
                    });
                let [other, own] = [!held, held].map(|jumps| edges.and_then(|edges| edges[usize::from(jumps)]));
                self.offer(
                    descent,
                    descent.node,
                    taken.negated(),
                    other.map_or(Destination::After(descent.state), Destination::To),
                );
                self.descend(descent, taken);
                descent.state = own.unwrap_or(descent.state);
            }
            Event::Fork { site, kind, taken, held } => {
                self.add_check(descent, site, kind, taken, held);
                self.descend(descent, taken);
            }
            Event::Switch { site, is_key, key, ref cases, default } => {
                self.add_switch(descent, site, is_key.left, key, cases, default)
            }
            Event::Pin { is_key, key, count, .. } => self.add_pin(descent, is_key.left, key, count),
            Event::Missed { spot, value_goal, constraint } => {
                let is_finite =
                    |(variable, &raw): (&driver_gen::Variable, &u64)| Scalar(variable.prim, raw).number().is_finite();
                let needs_finite = matches!(value_goal, ValueGoal::Nan | ValueGoal::Infinity);
                if !needs_finite || self.subject.plan.variables.iter().zip(descent.values.iter()).all(is_finite) {
                    self.offer_aim(descent, spot, value_goal, constraint);
                }
            }
        }
    }

    fn add_check(&mut self, descent: &Descent, site: Site, kind: BranchKind, taken: Constraint, passed: bool) {
        let spot = ProgramPoint::of(site).filter(|spot| descent.is_in_call && self.subject.own.contains(&spot.method));
        match spot {
            _ if kind == BranchKind::Memory && passed => {
                self.gap_in_tree = Some("its arrays can outgrow the limit on memory")
            }
            // With a handler about, failing the check is also a way to other code.
            Some(spot)
                if passed && !self.flow.has_handlers && !self.is_baseline() && *self.subject.task() == Task::Cover =>
            {
                self.offer_aim(descent, spot, ValueGoal::FailedCheck, taken.negated())
            }
            _ => {
                self.offer(descent, descent.node, taken.negated(), Destination::After(descent.state));
                if let Some(spot) = spot.filter(|_| passed) {
                    self.offer_aim(descent, spot, ValueGoal::FailedCheck, taken.negated());
                }
            }
        }
        if let Some(spot) = spot.filter(|_| !passed && kind != BranchKind::Memory) {
            let index = self.aim_index(spot, ValueGoal::FailedCheck);
            self.open_value_goals[index] = false;
        }
    }

    fn add_switch(
        &mut self,
        descent: &mut Descent,
        site: Site,
        value: ExprId,
        key: i32,
        cases: &[(i32, u32)],
        default: u32,
    ) {
        let site = Site { watched: site.watched.filter(|_| descent.is_in_call), ..site };
        let destination = |search: &Search, to: u32, state: StateId| {
            search.edge_state(site, to).map_or(Destination::After(state), Destination::To)
        };
        let (fork, state) = (descent.node, descent.state);
        let taken = cases.iter().find(|case| case.0 == key).map(|case| case.1);
        // The default's condition is a chain of nodes, one for each key that the value is not.
        let mut otherwise = fork;
        for (position, &(case, target)) in cases.iter().enumerate() {
            let is_case = equals(&mut self.runner.trace_mut().arena, value, case);
            if case == key {
                self.descend(descent, is_case);
            } else {
                self.offer(descent, fork, is_case, destination(self, target, state));
            }
            if position + 1 < cases.len() {
                otherwise = self.tree.child(&self.runner.trace().arena, otherwise, is_case.negated());
            } else if taken.is_some() {
                self.offer(descent, otherwise, is_case.negated(), destination(self, default, state));
            } else {
                descent.node = otherwise;
                self.descend(descent, is_case.negated());
            }
        }
        descent.state = self.edge_state(site, taken.unwrap_or(default)).unwrap_or(state);
    }

    fn add_pin(&mut self, descent: &mut Descent, value: ExprId, key: i32, count: u32) {
        let others =
            if count <= MAX_PINNED_VALUES { 0..count as i32 } else { (key - 1).max(0)..(key + 2).min(count as i32) };
        if count > MAX_PINNED_VALUES {
            self.gap_in_tree = Some("an input indexes a large table");
        }
        for other in others.filter(|&other| other != key) {
            let is_other = equals(&mut self.runner.trace_mut().arena, value, other);
            self.offer(descent, descent.node, is_other, Destination::After(descent.state));
        }
        let is_key = equals(&mut self.runner.trace_mut().arena, value, key);
        self.descend(descent, is_key);
    }

    fn edge_state(&self, site: Site, to: u32) -> Option<StateId> {
        let edge = self.context.map.edge_at(site.watched?, site.instruction, to)?;
        Some(self.flow.edges.get(&edge)?.state)
    }

    fn descend(&mut self, descent: &mut Descent, constraint: Constraint) {
        descent.node = self.tree.child(&self.runner.trace().arena, descent.node, constraint);
        self.tree.node_mut(descent.node).status = Status::Visited;
    }

    fn offer(&mut self, descent: &Descent, parent: NodeId, constraint: Constraint, destination: Destination) {
        match *self.subject.task() {
            Task::AllPaths(bound) if self.tree.is_as_deep_as(parent, bound) => return,
            Task::Run(_) => return,
            Task::Cover if !descent.offers => return self.gap_in_tree = Some("its loops have too many paths"),
            _ => {}
        }
        let id = self.tree.child(&self.runner.trace().arena, parent, constraint);
        let node = self.tree.node_mut(id);
        // A boundary's constraint can be that of a branch too, which must not be lost with the value goal.
        let was_only_an_aim = matches!(
            (&node.status, &node.candidate),
            (Status::Open | Status::GaveUp(_), Some((Destination::ValueGoal(_), _)))
        );
        if node.status == Status::Passing || was_only_an_aim {
            node.status = Status::Open;
            node.candidate = Some((destination, descent.packed.clone()));
            self.strategy.offer(Candidate {
                node: id,
                destination,
                cost: node.cost.work(),
                effort: 0,
                progress: descent.progress,
            });
        }
    }

    fn aim_index(&mut self, spot: ProgramPoint, value_goal: ValueGoal) -> usize {
        let tries = if matches!(value_goal, ValueGoal::OnBoundary | ValueGoal::BesideBoundary) { 3 } else { 16 };
        let entry = self.value_goals.entry((spot, value_goal));
        let index = entry.index();
        entry.or_insert_with(|| {
            self.open_value_goals.push(!self.goals.contains(&Goal::of_value_goal(spot, value_goal)));
            tries
        });
        index
    }

    fn offer_aim(&mut self, descent: &Descent, spot: ProgramPoint, value_goal: ValueGoal, constraint: Constraint) {
        if !descent.is_in_call || !self.subject.own.contains(&spot.method) || !self.subject.code.contains(spot.method) {
            return;
        }
        let index = self.aim_index(spot, value_goal);
        if !self.open_value_goals[index] || self.is_baseline() {
            return;
        }
        let id = self.tree.child(&self.runner.trace().arena, descent.node, constraint);
        let (node, destination) = (self.tree.node_mut(id), Destination::ValueGoal(index as u32));
        if node.status == Status::Passing {
            (node.status, node.candidate) = (Status::Open, Some((destination, descent.packed.clone())));
        }
        if node.status == Status::Open {
            self.strategy.offer(Candidate {
                node: id,
                destination,
                cost: node.cost.work(),
                effort: 0,
                progress: Progress::Plain,
            });
        }
    }
}
