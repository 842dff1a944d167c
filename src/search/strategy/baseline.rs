//! What the published strategies share: the candidates that are still pending, and the last run's path.

use indexmap::IndexMap;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Candidate, Choice, Destination, NodeId, Run, StateId, Strategy, View};

/// The parent of every run's first fork.
pub const ROOT: NodeId = NodeId::MAX;

/// A candidate, and where it leaves the path of the run that first came by it.
#[derive(Clone, Copy)]
pub struct Fork {
    pub candidate: Candidate,
    pub parent: NodeId,
    pub depth: u32,
    /// Runs are numbered from 0.
    pub run: u32,
}

impl Fork {
    pub fn node(&self) -> NodeId {
        self.candidate.node
    }

    pub fn destination(&self) -> Destination {
        self.candidate.destination
    }
}

/// What came of the last solve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Unsolved,
    /// The solution took another path.
    Diverged,
    Reached,
}

pub struct Frontier {
    pending: IndexMap<NodeId, Fork, FxBuildHasher>,
    by_parent: FxHashMap<NodeId, SmallVec<[NodeId; 2]>>,
    /// The last run's path, with the state that each step got it to.
    pub path: Vec<(NodeId, StateId)>,
    /// For each run, how many goals it was the first to cover.
    pub gains: Vec<u32>,
    /// `None` after a random test.
    pub last_solve: Option<(Fork, Fate)>,
    pub random: Xoshiro256PlusPlus,
}

impl Frontier {
    pub fn get(&self, node: NodeId) -> Option<&Fork> {
        self.pending.get(&node)
    }

    pub fn is_pending(&self, node: NodeId) -> bool {
        self.pending.contains_key(&node)
    }

    /// The node that the run being told has got to.
    pub fn tip(&self) -> NodeId {
        self.path.last().map_or(ROOT, |step| step.0)
    }

    /// The pending forks off the last run's path, from its start, each with the state that the run went to instead.
    pub fn along_path(&self) -> impl DoubleEndedIterator<Item = (&Fork, StateId)> {
        (0..self.path.len()).flat_map(move |depth| {
            let parent = depth.checked_sub(1).map_or(ROOT, |above| self.path[above].0);
            let nodes = self.by_parent.get(&parent).into_iter().flatten();
            nodes.filter_map(move |&node| Some((self.get(node)?, self.path[depth].1)))
        })
    }

    /// A number below `count`, the same on every platform.
    pub fn below(&mut self, count: usize) -> usize {
        self.random.random_range(0..count as u32) as usize
    }

    pub fn one_of(&mut self, nodes: &[NodeId]) -> Option<NodeId> {
        (!nodes.is_empty()).then(|| nodes[self.below(nodes.len())])
    }

    pub fn any(&mut self) -> Option<NodeId> {
        let index = (!self.pending.is_empty()).then(|| self.below(self.pending.len()))?;
        Some(self.pending[index].node())
    }
}

/// Pending forks, grouped by something that makes them alike to a strategy.
pub struct Lanes<K>(IndexMap<K, Vec<NodeId>, FxBuildHasher>);

impl<K> Default for Lanes<K> {
    fn default() -> Lanes<K> {
        Lanes(IndexMap::default())
    }
}

impl<K: Copy + Eq + std::hash::Hash> Lanes<K> {
    pub fn add(&mut self, key: K, node: NodeId) {
        self.0.entry(key).or_default().push(node);
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.0.keys().copied()
    }

    /// A random fork from a random one of the lanes with the highest score.
    pub fn take_best(&mut self, frontier: &mut Frontier, score: impl Fn(K) -> f64) -> Option<NodeId> {
        self.take(frontier, |key, _, random| (score(key), random.random()))
    }

    /// A fork drawn with a chance in proportion to its lane's weight.
    pub fn take_weighted(&mut self, frontier: &mut Frontier, weight: impl Fn(K) -> f64) -> Option<NodeId> {
        // Of exponential variables, each is the least with a chance in proportion to its rate.
        self.take(frontier, |key, size, random| (libm::log(random.random()) / (weight(key) * size as f64), 0))
    }

    fn take(
        &mut self,
        frontier: &mut Frontier,
        rank: impl Fn(K, usize, &mut Xoshiro256PlusPlus) -> (f64, u32),
    ) -> Option<NodeId> {
        loop {
            let ranks = self.0.iter().map(|(&key, lane)| rank(key, lane.len(), &mut frontier.random));
            let (index, _) = ranks.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
            let (lane, mut found) = (&mut self.0[index], None);
            while found.is_none() && !lane.is_empty() {
                found = Some(lane.swap_remove(frontier.below(lane.len()))).filter(|&node| frontier.is_pending(node));
            }
            if lane.is_empty() {
                self.0.swap_remove_index(index);
            }
            if found.is_some() {
                return found;
            }
        }
    }
}

pub enum Pick {
    /// It must be pending.
    Solve(NodeId),
    RandomTest,
}

/// The part in which the published strategies differ.
pub trait Order: Send {
    fn ran(&mut self, _run: &Run) {}

    /// The run is about to go on from the frontier's tip to `node`.
    fn passes(&mut self, _node: NodeId, _state: StateId, _frontier: &Frontier) {}

    fn added(&mut self, _fork: &Fork, _frontier: &Frontier) {}

    fn pick(&mut self, frontier: &mut Frontier, view: &View) -> Option<Pick>;
}

/// A strategy that tries each path once, in some order.
pub struct Baseline<O> {
    frontier: Frontier,
    order: O,
}

pub fn baseline(order: impl Order + 'static, seed: u64) -> Box<dyn Strategy> {
    let frontier = Frontier {
        pending: IndexMap::default(),
        by_parent: FxHashMap::default(),
        path: Vec::new(),
        gains: Vec::new(),
        last_solve: None,
        random: Xoshiro256PlusPlus::seed_from_u64(!seed),
    };
    Box::new(Baseline { frontier, order })
}

impl<O: Order> Strategy for Baseline<O> {
    fn begin_run(&mut self, run: &Run) {
        self.frontier.path.clear();
        self.frontier.gains.push(run.gain);
        if let Some((_, fate @ Fate::Unsolved)) = &mut self.frontier.last_solve {
            *fate = Fate::Diverged;
        }
        self.order.ran(run);
    }

    fn offer(&mut self, candidate: Candidate) {
        let frontier = &mut self.frontier;
        let (depth, run) = (frontier.path.len() as u32, frontier.gains.len() as u32 - 1);
        let fork = Fork { candidate, parent: frontier.tip(), depth, run };
        if !matches!(candidate.destination, Destination::ValueGoal(_))
            && frontier.pending.insert(candidate.node, fork).is_none()
        {
            frontier.by_parent.entry(fork.parent).or_default().push(candidate.node);
            self.order.added(&fork, frontier);
        }
    }

    fn pass(&mut self, node: NodeId, state: StateId) {
        self.order.passes(node, state, &self.frontier);
        self.frontier.pending.swap_remove(&node);
        self.frontier.path.push((node, state));
        if let Some((fork, fate)) = &mut self.frontier.last_solve
            && fork.node() == node
        {
            *fate = Fate::Reached;
        }
    }

    fn choose(&mut self, view: &View) -> Option<Choice> {
        let pick = self.order.pick(&mut self.frontier, view);
        self.frontier.last_solve = None;
        let Pick::Solve(node) = pick? else { return Some(Choice::RandomTest) };
        let fork = self.frontier.pending.swap_remove(&node).expect("an order picks a pending fork");
        self.frontier.last_solve = Some((fork, Fate::Unsolved));
        Some(Choice::Solve(fork.candidate))
    }

    fn learn(&mut self, _work: u64) {}
}
