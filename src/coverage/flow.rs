//! Where the probes of a method go.
//!
//! There is one before each return and throw, on each way into an instruction that has several, and on the way into
//! each line that makes a call. Every other instruction has a single way in, so a probe proves a whole trail.

use jvm_interp::Place;
use jvm_interp::classfile::{Code, Insn};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// A way out of an instruction. Way 0 is falling through, or the default of a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit {
    pub from: u32,
    pub way: u32,
}

/// Where each way out of an instruction leads.
pub type Targets = SmallVec<[u32; 2]>;

pub struct Flow {
    /// For each instruction, its only way in, if no probe stands on that.
    pub entries: Vec<Option<Exit>>,
    /// Which instructions have several ways in.
    pub joins: Vec<bool>,
    /// A probe has no place if the interpreter can't tell its way from another.
    pub probes: Vec<(Option<Place>, Exit)>,
    /// Each `if` and `switch`, in order.
    pub forks: Vec<(u32, Targets)>,
}

impl Flow {
    pub fn of(code: &Code) -> Flow {
        let targets: Vec<Targets> = (0..).zip(&code.instructions).map(|(at, insn)| targets(at, insn)).collect();
        let calling_lines = calling_lines(code);

        let mut flow = Flow {
            entries: vec![None; targets.len()],
            joins: joins(code, &targets),
            probes: Vec::new(),
            forks: Vec::new(),
        };
        for ((from, insn), targets) in (0..).zip(&code.instructions).zip(targets) {
            if targets.is_empty() {
                flow.probes.push((Some(Place::Before(from)), Exit { from, way: 0 }));
            }
            for (way, &to) in (0..).zip(&targets) {
                let Some(&is_join) = flow.joins.get(to as usize) else { continue };
                let falls_through = way == 0 && !matches!(insn, Insn::Goto(_) | Insn::Switch { .. });
                if is_join || (falls_through && calling_lines[to as usize]) {
                    let is_distinct = way == 0 || to != targets[0];
                    flow.probes.push((is_distinct.then_some(Place::Edge { from, to }), Exit { from, way }));
                } else {
                    flow.entries[to as usize] = Some(Exit { from, way });
                }
            }
            if matches!(insn, Insn::If(..) | Insn::Switch { .. }) {
                flow.forks.push((from, targets));
            }
        }
        flow
    }
}

pub fn targets(at: u32, insn: &Insn) -> Targets {
    match insn {
        Insn::Return(_) | Insn::Throw | Insn::Ret(_) => smallvec![],
        Insn::Goto(target) => smallvec![*target],
        Insn::If(_, target) | Insn::Jsr(target) => smallvec![at + 1, *target],
        Insn::Switch { cases, default, .. } => {
            let mut seen = FxHashSet::default();
            let all = std::iter::once(*default).chain(cases.iter().map(|&(_, target)| target));
            all.filter(|&target| seen.insert(target)).collect()
        }
        _ => smallvec![at + 1],
    }
}

/// To start the method, a handler or a guarded range counts as a way in.
fn joins(code: &Code, targets: &[Targets]) -> Vec<bool> {
    let mut ways_in = vec![0_u32; targets.len()];
    let guarded = code.handlers.iter().flat_map(|handler| [handler.start, handler.target]);
    for to in targets.iter().flatten().copied().chain(guarded).chain([0]) {
        if let Some(count) = ways_in.get_mut(to as usize) {
            *count += 1;
        }
    }
    ways_in.into_iter().map(|count| count > 1).collect()
}

/// Which instructions start a line that makes a call.
fn calling_lines(code: &Code) -> Vec<bool> {
    let mut starts = vec![false; code.instructions.len()];
    let ends = code.lines.iter().skip(1).map(|&(start, _)| start as usize).chain([starts.len()]);
    for (&(start, _), end) in code.lines.iter().zip(ends) {
        let line = code.instructions.get(start as usize..end).unwrap_or_default();
        if line.iter().any(|insn| matches!(insn, Insn::Invoke(..) | Insn::InvokeDynamic(_))) {
            starts[start as usize] = true;
        }
    }
    starts
}
