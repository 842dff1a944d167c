//! Names for the terms that a condition uses more than once.
//!
//! A term is a graph. Written out as a tree, one that a loop builds doubles in length with each turn.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::expr::{Arena, Constraint, ExprId, Spelling};

/// In operators and operands. A shorter term, such as `x * y + 1`, is easier to read than to look up.
const MIN_NAMED_SIZE: usize = 7;

/// A term keeps its name for a whole story, and is defined once.
#[derive(Default)]
pub struct SharedTerms {
    /// Each after the terms in it.
    names: IndexMap<ExprId, String, FxBuildHasher>,
    last_number: usize,
    /// How many of them have been defined.
    defined: usize,
}

impl SharedTerms {
    /// Names the long terms that occur more than once in `constraints`, with no name of a variable.
    pub fn name_those_of(&mut self, arena: &Arena, constraints: &[Constraint], variables: &[String]) {
        let mut sizes = FxHashMap::default();
        for (id, uses) in self.uses(arena, constraints) {
            let operand_sizes = arena.operands(id).map(|operand| sizes.get(&operand).copied().unwrap_or(1));
            let size = operand_sizes.fold(1, usize::saturating_add);
            if uses > 1 && size >= MIN_NAMED_SIZE {
                let name = self.next_name(variables);
                self.names.insert(id, name);
            } else {
                sizes.insert(id, size);
            }
        }
    }

    /// How often each term without a name is an operand or a side. Operands come first.
    fn uses(&self, arena: &Arena, constraints: &[Constraint]) -> Vec<(ExprId, u32)> {
        let mut uses: FxHashMap<ExprId, u32> = FxHashMap::default();
        let mut pending: Vec<ExprId> = constraints.iter().flat_map(|each| [each.left, each.right]).collect();
        while let Some(id) = pending.pop() {
            if !self.names.contains_key(&id) && *uses.entry(id).and_modify(|count| *count += 1).or_insert(1) == 1 {
                pending.extend(arena.operands(id));
            }
        }
        let mut uses: Vec<(ExprId, u32)> = uses.into_iter().collect();
        uses.sort_unstable();
        uses
    }

    fn next_name(&mut self, variables: &[String]) -> String {
        loop {
            self.last_number += 1;
            let name = format!("term{}", self.last_number);
            if !variables.contains(&name) {
                return name;
            }
        }
    }

    pub fn name(&self, id: ExprId) -> Option<String> {
        self.names.get(&id).cloned()
    }

    /// `name = term`, for each that has been named since the last call.
    pub fn new_definitions(&mut self, arena: &Arena, variables: &[String], max_length: usize) -> Vec<String> {
        let first = std::mem::replace(&mut self.defined, self.names.len());
        let define = |(&id, name): (&ExprId, &String)| {
            let name_of = |inner: ExprId| self.name(inner).filter(|_| inner != id);
            format!("{name} = {}", arena.show_term(id, Spelling { variables, name_of: &name_of, max_length }))
        };
        self.names[first..].iter().map(define).collect()
    }
}
