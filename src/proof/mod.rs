//! Proves branches dead by abstract interpretation, for any caller, heap, subclass, platform and loop count.
//!
//! A nest of classes is analysed as a whole. `summaries` runs `fixpoint` on each method, which runs `block` on each
//! basic block, with the abstract values of `value`. docs/proofs.md says what the proofs assume.

mod bits;
mod block;
mod dead;
mod fields;
mod fixpoint;
mod nest;
mod number;
mod reason;
mod summaries;
mod terms;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jvm_interp::ClassPath;
use jvm_interp::classfile::ClassFile;
use rustc_hash::FxHashMap;

use crate::coverage::CoverageMap;
use dead::DeadEdges;
use nest::MemberId;
pub use nest::Nest;

/// Why no run can take a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeadBranch {
    /// Its condition never holds. The reason is in the source's terms, such as "`n` is at least 1".
    Never { reason: Option<String> },
    /// Every way to it leads through a dead branch. This is one of those, and its condition never holds.
    Behind(u32),
}

/// Analyses each nest of a class path once. It may be shared between threads.
pub struct Prover {
    class_path: Arc<ClassPath>,
    /// By the name of each class that was asked about, and of its nestmates.
    nests: Mutex<FxHashMap<String, Arc<Analysed>>>,
}

struct Analysed {
    nest: Arc<Nest>,
    dead_edges: OnceLock<BTreeMap<MemberId, DeadEdges>>,
}

impl Prover {
    pub fn new(class_path: Arc<ClassPath>) -> Prover {
        Prover { class_path, nests: Mutex::default() }
    }

    pub fn nest(&self, class: &Arc<ClassFile>) -> Arc<Nest> {
        self.analysed(class).nest.clone()
    }

    /// The branches of `class` that no run can take, by their numbers in `map`.
    pub fn dead_branches(&self, map: &CoverageMap, class: &Arc<ClassFile>) -> BTreeMap<u32, DeadBranch> {
        let Analysed { nest, dead_edges } = &*self.analysed(class);
        let dead_edges = dead_edges.get_or_init(|| {
            let facts = summaries::analyse(nest, &self.class_path);
            facts
                .iter()
                .filter_map(|(&method, facts)| Some((method, DeadEdges::of(nest.code(method)?, facts)?)))
                .collect()
        });
        let of_method = |key: u32| {
            let watched = &map.methods()[key as usize];
            Some(dead_edges.get(&nest.member(&class.name, watched.index)?)?.branches(map, key))
        };
        map.methods_of(&class.name).filter_map(of_method).flatten().collect()
    }

    fn analysed(&self, class: &Arc<ClassFile>) -> Arc<Analysed> {
        let mut nests = self.nests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = nests.get(&class.name) {
            return known.clone();
        }
        let nest = Arc::new(Nest::of(&self.class_path, class));
        let analysed = Arc::new(Analysed { nest, dead_edges: OnceLock::new() });
        nests.extend(analysed.nest.classes().iter().map(|member| (member.name.clone(), analysed.clone())));
        analysed
    }
}
