//! The inter-procedural control-flow graph of what one target can reach.
//!
//! A state is a run of instructions that ends at a jump or a call, or an edge out of an `if` or `switch`.

use indexmap::IndexSet;
use jvm_interp::classfile::{Code, Insn};
use rustc_hash::FxHashMap;

use super::chain::{State, StateId};
use super::code::{CodeUnderTest, code_of};
use crate::trace::ProgramPoint;

/// Where an edge of the coverage map is in the graph.
#[derive(Clone, Copy)]
pub struct EdgeStates {
    pub from: StateId,
    pub state: StateId,
}

pub struct FlowGraph {
    pub methods: IndexSet<u32>,
    pub edges: FxHashMap<u32, EdgeStates>,
    /// Whether some method runs at a time that the graph doesn't show.
    pub has_deferred_calls: bool,
    /// Whether any of the methods catches exceptions.
    pub has_handlers: bool,
    /// The states of the handlers that catch an `Error`, which a `finally` does too.
    pub error_handlers: Vec<StateId>,
    /// Parallel to `methods`: the state of the first block, and the instruction at which each block starts.
    blocks: Vec<(StateId, Vec<u32>)>,
}

impl FlowGraph {
    /// The graph and its states. State 0 calls `entries`, and the next states are the methods' entries.
    pub fn new(under_test: &CodeUnderTest, entries: &[u32]) -> (FlowGraph, Vec<State>) {
        let methods = under_test.reachable(entries, |_| true);
        let has_deferred_calls =
            methods.iter().flat_map(|&method| under_test.calls_of(method)).any(|site| site.is_deferred);
        let has_handlers = methods.iter().any(|&method| !code_of(&under_test.map, method).handlers.is_empty());
        let mut graph = FlowGraph {
            methods,
            edges: FxHashMap::default(),
            has_deferred_calls,
            has_handlers,
            error_handlers: Vec::new(),
            blocks: Vec::new(),
        };
        let mut states = vec![State::default(); graph.methods.len() + 1];
        states[0].callees = entries.iter().filter_map(|&method| graph.entry(method)).collect();
        for position in 0..graph.methods.len() {
            graph.add_method(under_test, graph.methods[position], &mut states);
        }
        (graph, states)
    }

    /// The state that an instruction is in.
    pub fn state_at(&self, point: ProgramPoint) -> Option<StateId> {
        let (first, starts) = &self.blocks[self.methods.get_index_of(&point.method)?];
        Some(block_at(*first, starts, point.instruction))
    }

    fn entry(&self, method: u32) -> Option<StateId> {
        self.methods.get_index_of(&method).map(|position| position as StateId + 1)
    }

    fn add_method(&mut self, under_test: &CodeUnderTest, method: u32, states: &mut Vec<State>) {
        let (code, calls) = (code_of(&under_test.map, method), under_test.calls_of(method));
        let routine = self.entry(method).expect("the method is in the graph");
        let starts = block_starts(code, calls.iter().map(|site| site.instruction));
        let first = states.len() as StateId;
        let block = |instruction: u32| block_at(first, &starts, instruction);
        states[routine as usize] = State { routine, successors: vec![first], ..State::default() };

        let end = code.instructions.len() as u32;
        for (&start, &next) in starts.iter().zip(starts.iter().skip(1).chain([&end])) {
            let successors = match code.instructions[next as usize - 1] {
                Insn::Goto(target) | Insn::Jsr(target) => vec![block(target)],
                Insn::If(..) | Insn::Switch { .. } | Insn::Return(_) | Insn::Throw | Insn::Ret(_) => Vec::new(),
                _ => (next < end).then(|| block(next)).into_iter().collect(),
            };
            let handlers = code.handlers.iter().filter(|handler| handler.start < next && start < handler.end);
            let handlers = handlers.map(|handler| block(handler.target)).collect();
            states.push(State { routine, successors, handlers, callees: Vec::new() });
        }
        for site in calls {
            states[block(site.instruction) as usize]
                .callees
                .extend(site.callees.iter().filter_map(|&callee| self.entry(callee)));
        }
        for id in under_test.map.methods()[method as usize].edges.clone() {
            let edge = under_test.map.edges()[id as usize];
            let (from, state) = (block(edge.from), states.len() as StateId);
            states.push(State { routine, successors: vec![block(edge.to)], ..State::default() });
            states[from as usize].successors.push(state);
            self.edges.insert(id, EdgeStates { from, state });
        }
        let error_handlers = code.handlers.iter().filter(|handler| under_test.may_catch_error(handler));
        self.error_handlers.extend(error_handlers.map(|handler| block(handler.target)));
        self.blocks.push((first, starts));
    }
}

fn block_at(first: StateId, starts: &[u32], instruction: u32) -> StateId {
    first + starts.partition_point(|&start| start <= instruction) as StateId - 1
}

fn block_starts(code: &Code, calls: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut starts: Vec<u32> = [0].into_iter().chain(calls.map(|call| call + 1)).collect();
    starts.extend(code.handlers.iter().map(|handler| handler.target));
    for (next, instruction) in (1..).zip(&code.instructions) {
        match instruction {
            Insn::If(_, target) | Insn::Goto(target) | Insn::Jsr(target) => starts.extend([next, *target]),
            Insn::Switch { cases, default, .. } => {
                starts.extend(cases.iter().map(|case| case.1).chain([next, *default]))
            }
            Insn::Return(_) | Insn::Throw | Insn::Ret(_) => starts.push(next),
            _ => {}
        }
    }
    starts.retain(|&start| (start as usize) < code.instructions.len());
    starts.sort_unstable();
    starts.dedup();
    starts
}
