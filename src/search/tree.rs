//! The tree of path prefixes: those that runs have taken, and those one constraint away.

use rustc_hash::FxHashMap;

use super::inputs::Packed;
use super::strategy::Destination;
use crate::expr::{Arena, Constraint};
use crate::solve::{Cost, estimate_cost};

pub type NodeId = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Only a prefix of other nodes so far.
    Passing,
    /// A candidate that nobody has solved yet.
    Open,
    Visited,
    Infeasible,
    /// With the inputs that came nearest, if any did.
    GaveUp(Option<Packed>),
}

pub struct Node {
    /// The parent, and the constraint that leads here from it. A root has none.
    pub link: Option<(NodeId, Constraint)>,
    pub status: Status,
    pub cost: Cost,
    /// Where a candidate leads, and the inputs of the run that came by it.
    pub candidate: Option<(Destination, Packed)>,
}

#[derive(Default)]
pub struct PathTree {
    nodes: Vec<Node>,
    children: FxHashMap<(NodeId, Constraint), NodeId>,
    roots: FxHashMap<Root, NodeId>,
    inside_roots: Vec<NodeId>,
}

/// What sets apart runs whose paths have nothing in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Root {
    /// A hash of the choices that decide which objects the input has.
    pub structure: u64,
    /// Whether the paths go through the bodies of opaque methods.
    pub looks_inside: bool,
}

impl PathTree {
    pub fn root(&mut self, root: Root) -> NodeId {
        *self.roots.entry(root).or_insert_with(|| {
            self.inside_roots.extend(root.looks_inside.then_some(self.nodes.len() as NodeId));
            self.nodes.push(Node { link: None, status: Status::Visited, cost: Cost::default(), candidate: None });
            self.nodes.len() as NodeId - 1
        })
    }

    pub fn child(&mut self, arena: &Arena, parent: NodeId, constraint: Constraint) -> NodeId {
        *self.children.entry((parent, constraint)).or_insert_with(|| {
            let cost = estimate_cost(arena, self.nodes[parent as usize].cost, &constraint);
            self.nodes.push(Node { link: Some((parent, constraint)), status: Status::Passing, cost, candidate: None });
            self.nodes.len() as NodeId - 1
        })
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    /// Whether the node is on a path through the bodies of opaque methods.
    pub fn looks_inside(&self, id: NodeId) -> bool {
        let ancestors = std::iter::successors(Some(id), |&id| Some(self.node(id).link?.0));
        !self.inside_roots.is_empty() && ancestors.last().is_some_and(|root| self.inside_roots.contains(&root))
    }

    pub fn is_visited(&self, id: NodeId) -> bool {
        self.node(id).status == Status::Visited
    }

    /// The inputs of the run that came by a candidate, unless it has been taken or refuted since.
    pub fn pending_start(&self, id: NodeId) -> Option<&Packed> {
        let node = self.node(id);
        let (_, start) = node.candidate.as_ref()?;
        (!matches!(node.status, Status::Visited | Status::Infeasible)).then_some(start)
    }

    /// The candidates that no run has taken, with where they lead.
    pub fn unvisited(&self) -> impl Iterator<Item = (NodeId, &Node, Destination)> {
        let nodes = (0..).zip(&self.nodes).filter(|(_, node)| node.status != Status::Visited);
        nodes.filter_map(|(id, node)| Some((id, node, node.candidate.as_ref()?.0)))
    }

    pub fn is_as_deep_as(&self, id: NodeId, depth: usize) -> bool {
        std::iter::successors(Some(id), |&id| Some(self.node(id).link?.0)).nth(depth).is_some()
    }

    /// The constraints from the root to the node.
    pub fn condition(&self, id: NodeId) -> Vec<Constraint> {
        let links = std::iter::successors(self.node(id).link, |&(parent, _)| self.node(parent).link);
        let mut constraints: Vec<Constraint> = links.map(|(_, constraint)| constraint).collect();
        constraints.reverse();
        constraints
    }
}
