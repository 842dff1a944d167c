//! The report's entries for the branches that no test covers.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use jvm_interp::classfile::ClassFile;

use super::Summary;
use crate::generate::claims::Claim;
use crate::generate::guards::Guards;
use crate::report::{Basis, BranchFlow, OpenBranch, Uncovered, VerdictKind};

impl Summary<'_> {
    /// By the key of each of the class's methods that the tests were meant to cover.
    pub(super) fn open_branches(&self, class: &ClassFile) -> BTreeMap<u32, Vec<OpenBranch>> {
        let map = &self.job.context.map;
        let first = map.methods_of(&class.name).next().map_or(0, |key| map.methods()[key as usize].branches.start);
        let guards = LazyCell::new(|| Guards::new(map, class));
        let of_method = |key: u32| {
            let open = map.source_branches(key).filter(|&branch| !self.measured.is_covered(branch));
            let entry = |branch: u32| {
                let guards = guards.of(branch).into_iter().map(|guard| guard - first).collect();
                self.open_branch(key, branch, BranchFlow { position: branch - first, guards })
            };
            (key, open.map(entry).collect())
        };
        map.methods_of(&class.name).filter(|key| self.expected.contains(key)).map(of_method).collect()
    }

    fn open_branch(&self, key: u32, branch: u32, flow: BranchFlow) -> OpenBranch {
        let map = &self.job.context.map;
        let claim = self.claims.get(&branch).copied().cloned();
        let searched = claim.is_some();
        let Claim { basis, verdict, reason, assumptions } = claim.unwrap_or_else(|| self.without_search(key));
        let uncovered = Uncovered {
            method: self.target(key).method().name.clone(),
            line: map.branches()[branch as usize].line,
            condition: map.branches()[branch as usize].edges.first().and_then(|&edge| map.condition(edge)),
            verdict,
            reason,
            assumptions,
            cause: None,
            consequences: 0,
        };
        let branch = branch - map.methods()[key as usize].branches.start;
        OpenBranch { branch, searched, basis, flow: Some(flow), uncovered }
    }

    fn without_search(&self, key: u32) -> Claim {
        let target = self.target(key);
        let reason = match self.searched.get(&target.member()).map(|searched| searched.found) {
            Some(Err(reason)) => reason,
            _ if self.reachable.contains(&key) => "no method that leads to it could be searched",
            _ if target.method().name == "<clinit>" => "it is in a static initialiser, which takes no inputs",
            _ => "no target calls its method",
        };
        Claim::new(Basis::NoSearch, VerdictKind::NotReached, reason.to_owned())
    }
}
