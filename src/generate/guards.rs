//! Finds the branches that a run must take before it can get to another.

use std::collections::BTreeSet;

use jvm_interp::classfile::{ClassFile, Constant, Insn, MemberRef};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::coverage::CoverageMap;
use crate::search::code_of;
use crate::trace::ProgramPoint;

/// The control flow of one class, backwards. A private method is entered from its calls within the class.
pub struct Guards<'a> {
    map: &'a CoverageMap,
    predecessors: FxHashMap<ProgramPoint, Vec<ProgramPoint>>,
    /// The first instructions of the methods that are entered from elsewhere.
    entries: FxHashSet<ProgramPoint>,
}

fn handled(constant: &Constant) -> Option<&MemberRef> {
    if let Constant::MethodHandle(_, method) = constant { Some(method) } else { None }
}

fn called_methods(instruction: &Insn) -> Vec<&MemberRef> {
    match instruction {
        Insn::Invoke(_, method) => vec![method],
        Insn::InvokeDynamic(site) => site.arguments.iter().filter_map(handled).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Guards<'a> {
    pub fn new(map: &'a CoverageMap, class: &ClassFile) -> Guards<'a> {
        let start = |method: u32| ProgramPoint { method, instruction: 0 };
        let declarations =
            map.methods_of(&class.name).map(|key| (&class.methods[map.methods()[key as usize].index], key));
        let private = declarations.filter(|(method, _)| method.access.is_private());
        let private: FxHashMap<(&str, &str), u32> =
            private.map(|(method, key)| ((&*method.name, &*method.descriptor), key)).collect();
        let mut entries: FxHashSet<ProgramPoint> = map.methods_of(&class.name).map(start).collect();
        let mut predecessors: FxHashMap<ProgramPoint, Vec<ProgramPoint>> = FxHashMap::default();
        for method in map.methods_of(&class.name) {
            let (code, at) = (code_of(map, method), |instruction: u32| ProgramPoint { method, instruction });
            for (from, instruction) in (0..).zip(&code.instructions) {
                let next = instruction.jump_targets().chain(instruction.falls_through().then_some(from + 1));
                next.for_each(|to| predecessors.entry(at(to)).or_default().push(at(from)));
                let own = called_methods(instruction).into_iter().filter(|callee| *callee.class == *class.name);
                for &callee in own.filter_map(|callee| private.get(&(&*callee.name, &*callee.descriptor))) {
                    predecessors.entry(start(callee)).or_default().push(at(from));
                    entries.remove(&start(callee));
                }
            }
            code.handlers
                .iter()
                .for_each(|handler| predecessors.entry(at(handler.target)).or_default().push(at(handler.start)));
        }
        Guards { map, predecessors, entries }
    }

    /// The branches of which a run takes one last before it gets to this branch's condition. None if it need not.
    pub fn of(&self, branch: u32) -> BTreeSet<u32> {
        let edges = self.map.branches()[branch as usize].edges.iter().map(|&edge| self.map.edges()[edge as usize]);
        let mut pending: Vec<ProgramPoint> =
            edges.map(|edge| ProgramPoint { method: edge.method, instruction: edge.from }).collect();
        let (mut seen, mut guards) = (FxHashSet::default(), BTreeSet::new());
        while let Some(point) = pending.pop() {
            if self.entries.contains(&point) {
                return BTreeSet::new();
            }
            for &from in self.predecessors.get(&point).into_iter().flatten() {
                let edge = self.map.edge_at(from.method, from.instruction, point.instruction);
                match edge.and_then(|edge| self.map.edges()[edge as usize].branch) {
                    Some(guard) => _ = guards.insert(guard),
                    None => pending.extend(seen.insert(from).then_some(from)),
                }
            }
        }
        guards
    }
}
