//! The published strategies that know nothing of the control-flow graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::baseline::{Fate, Fork, Frontier, Lanes, Order, Pick, ROOT};
use super::{Destination, NodeId, StateId, View};

fn first_pending(frontier: &Frontier, next: impl FnMut() -> Option<NodeId>) -> Option<Pick> {
    std::iter::from_fn(next).find(|&node| frontier.is_pending(node)).map(Pick::Solve)
}

pub struct RandomTesting;

impl Order for RandomTesting {
    fn pick(&mut self, _: &mut Frontier, _: &View) -> Option<Pick> {
        Some(Pick::RandomTest)
    }
}

/// Burnim and Sen's random branch search: any fork off the last path.
pub struct RandomBranch;

impl Order for RandomBranch {
    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        let local: SmallVec<[NodeId; 16]> = frontier.along_path().map(|(fork, _)| fork.node()).collect();
        frontier.one_of(&local).or_else(|| frontier.any()).map(Pick::Solve)
    }
}

/// KLEE's random state search: any pending fork.
pub struct RandomState;

impl Order for RandomState {
    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        frontier.any().map(Pick::Solve)
    }
}

/// KLEE's random path selection: a coin at each fork from the root down, which favours shallow ones.
#[derive(Default)]
pub struct RandomPath {
    children: FxHashMap<NodeId, SmallVec<[NodeId; 2]>>,
}

impl RandomPath {
    fn link(&mut self, parent: NodeId, node: NodeId) {
        let children = self.children.entry(parent).or_default();
        if !children.contains(&node) {
            children.push(node);
        }
    }
}

impl Order for RandomPath {
    fn passes(&mut self, node: NodeId, _: StateId, frontier: &Frontier) {
        self.link(frontier.tip(), node);
    }

    fn added(&mut self, fork: &Fork, _: &Frontier) {
        self.link(fork.parent, fork.node());
    }

    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        let mut trail: SmallVec<[NodeId; 16]> = SmallVec::from_elem(ROOT, 1);
        loop {
            let node = *trail.last()?;
            if frontier.is_pending(node) {
                return Some(Pick::Solve(node));
            }
            match self.children.get(&node).and_then(|children| frontier.one_of(children)) {
                Some(child) => trail.push(child),
                None => {
                    // Nothing is pending below it.
                    trail.pop();
                    self.children.get_mut(trail.last()?)?.retain(|child| *child != node);
                }
            }
        }
    }
}

#[derive(Default)]
pub struct DepthFirst(Vec<NodeId>);

impl Order for DepthFirst {
    fn added(&mut self, fork: &Fork, _: &Frontier) {
        self.0.push(fork.node());
    }

    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        first_pending(frontier, || self.0.pop())
    }
}

#[derive(Default)]
pub struct BreadthFirst(BinaryHeap<Reverse<(u32, u32, NodeId)>>);

impl Order for BreadthFirst {
    fn added(&mut self, fork: &Fork, _: &Frontier) {
        self.0.push(Reverse((fork.depth, fork.run, fork.node())));
    }

    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        first_pending(frontier, || self.0.pop().map(|Reverse((.., node))| node))
    }
}

/// The last fork of the last path, and fresh random inputs once that path is spent or a solution has diverged.
pub struct Dart;

impl Order for Dart {
    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        let has_diverged = matches!(frontier.last_solve, Some((_, Fate::Diverged)));
        let last = frontier.along_path().next_back().filter(|_| !has_diverged);
        Some(last.map_or(Pick::RandomTest, |(fork, _)| Pick::Solve(fork.node())))
    }
}

/// SAGE's search: all forks of one run, and then those of the run that covered the most new code.
#[derive(Default)]
pub struct Generational {
    forks: FxHashMap<u32, Vec<NodeId>>,
    waiting: BinaryHeap<(u32, Reverse<u32>)>,
    expanding: std::vec::IntoIter<NodeId>,
}

impl Order for Generational {
    fn added(&mut self, fork: &Fork, frontier: &Frontier) {
        let forks = self.forks.entry(fork.run).or_default();
        if forks.is_empty() {
            self.waiting.push((frontier.gains[fork.run as usize], Reverse(fork.run)));
        }
        forks.push(fork.node());
    }

    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        first_pending(frontier, || {
            if self.expanding.len() == 0 {
                self.expanding = self.forks.remove(&self.waiting.pop()?.1.0)?.into_iter();
            }
            self.expanding.next()
        })
    }
}

/// Stands for a sequence of branches: `last`, and those before it from there backwards.
fn subpath(last: Destination, before: impl Iterator<Item = StateId>) -> u64 {
    let mut hasher = FxHasher::default();
    last.hash(&mut hasher);
    before.for_each(|state| state.hash(&mut hasher));
    hasher.finish()
}

/// Seo and Kim's search: breadth first, skipping a fork if one was tried after the same few branches.
/// Each sweep looks one branch further back.
#[derive(Default)]
pub struct ContextGuided {
    /// For each node of a path, its parent and its state.
    steps: FxHashMap<NodeId, (NodeId, StateId)>,
    sweep: BreadthFirst,
    skipped: Vec<Fork>,
    tried: FxHashSet<u64>,
    look_back: usize,
}

impl Order for ContextGuided {
    fn passes(&mut self, node: NodeId, state: StateId, frontier: &Frontier) {
        self.steps.entry(node).or_insert((frontier.tip(), state));
    }

    fn added(&mut self, fork: &Fork, frontier: &Frontier) {
        self.sweep.added(fork, frontier);
    }

    fn pick(&mut self, frontier: &mut Frontier, view: &View) -> Option<Pick> {
        loop {
            while let Some(Pick::Solve(node)) = self.sweep.pick(frontier, view) {
                let fork = *frontier.get(node)?;
                let steps = std::iter::successors(self.steps.get(&fork.parent), |step| self.steps.get(&step.0));
                if self.tried.insert(subpath(fork.destination(), steps.take(self.look_back).map(|step| step.1))) {
                    return Some(Pick::Solve(node));
                }
                self.skipped.push(fork);
            }
            if self.skipped.is_empty() {
                return None;
            }
            self.look_back += 1;
            self.tried.clear();
            self.skipped.drain(..).for_each(|fork| self.sweep.added(&fork, frontier));
        }
    }
}

/// The search of Li et al.: the fork whose last few branches have been travelled least.
pub struct SubpathGuided {
    length: usize,
    lanes: Lanes<u64>,
    travelled: FxHashMap<u64, u32>,
    last_picked: Option<u64>,
    subpaths: FxHashMap<NodeId, u64>,
}

impl SubpathGuided {
    /// Wang et al. take a fifth of a model's states, which is 4 for their largest.
    pub fn new(states: usize) -> SubpathGuided {
        let (lanes, travelled, last_picked, subpaths) = Default::default();
        SubpathGuided { length: (states / 5).clamp(1, 4), lanes, travelled, last_picked, subpaths }
    }

    fn subpath_to(&self, destination: Destination, frontier: &Frontier) -> u64 {
        subpath(destination, frontier.path.iter().rev().take(self.length - 1).map(|step| step.1))
    }
}

impl Order for SubpathGuided {
    fn passes(&mut self, _: NodeId, state: StateId, frontier: &Frontier) {
        *self.travelled.entry(self.subpath_to(Destination::To(state), frontier)).or_default() += 1;
    }

    fn added(&mut self, fork: &Fork, frontier: &Frontier) {
        let subpath = self.subpath_to(fork.destination(), frontier);
        self.subpaths.insert(fork.node(), subpath);
        self.lanes.add(subpath, fork.node());
    }

    fn pick(&mut self, frontier: &mut Frontier, _: &View) -> Option<Pick> {
        // A try in vain counts too, or an infeasible subpath would stay the least travelled.
        if let (Some(subpath), Some((_, Fate::Unsolved | Fate::Diverged))) = (self.last_picked, frontier.last_solve) {
            *self.travelled.entry(subpath).or_default() += 1;
        }
        let rarity = |subpath| -f64::from(self.travelled.get(&subpath).copied().unwrap_or(0));
        let node = self.lanes.take_best(frontier, rarity)?;
        self.last_picked = self.subpaths.remove(&node);
        Some(Pick::Solve(node))
    }
}
