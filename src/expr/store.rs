//! Keeps each node once.
//!
//! A traced run adds a node for almost every instruction, and a hash table would take most of its time. So a node
//! is looked up through its newest operand, which is near in memory and seldom has more than two users.

use rustc_hash::FxHashMap;

use super::{ExprId, Node, Summary};

pub struct Entry {
    pub node: Node,
    pub summary: Summary,
    /// The first nodes whose newest operand this is.
    users: [Option<ExprId>; 2],
}

#[derive(Default)]
pub struct Store {
    entries: Vec<Entry>,
    /// The nodes that are no entry's `users`.
    others: FxHashMap<Node, ExprId>,
}

/// Where a node that is not there yet will be found.
pub enum Vacancy {
    User { operand: ExprId, position: usize },
    Other,
}

impl Store {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[cfg(feature = "bench")]
    pub fn clear(&mut self) {
        self.entries.clear();
        self.others.clear();
    }

    #[inline(always)]
    pub fn get(&self, id: ExprId) -> &Entry {
        &self.entries[id.index()]
    }

    #[inline(always)]
    pub fn find(&self, node: &Node) -> Result<ExprId, Vacancy> {
        if let Node::Apply(_, [a, b, c]) = *node {
            let operand = a.max(b).max(c);
            for (position, user) in self.get(operand).users.into_iter().enumerate() {
                match user {
                    None => return Err(Vacancy::User { operand, position }),
                    Some(user) if self.get(user).node == *node => return Ok(user),
                    Some(_) => {}
                }
            }
        }
        self.find_other(*node).ok_or(Vacancy::Other)
    }

    fn find_other(&self, node: Node) -> Option<ExprId> {
        self.others.get(&node).copied()
    }

    #[inline(always)]
    pub fn add(&mut self, vacancy: Vacancy, node: Node, summary: Summary) -> ExprId {
        let id = ExprId::at(self.entries.len());
        match vacancy {
            Vacancy::User { operand, position } => self.entries[operand.index()].users[position] = Some(id),
            Vacancy::Other => _ = self.others.insert(node, id),
        }
        self.entries.push(Entry { node, summary, users: [None; 2] });
        id
    }
}
