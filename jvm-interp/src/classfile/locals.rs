//! Checks that a local variable is read only as what was last written to it.

use std::collections::BTreeSet;

use super::{Code, Insn, Kind};
use crate::types::{MethodType, Num};

/// The largest table, in instructions times local variables.
const MAX_TABLE_SIZE: usize = 64 << 20;
/// How many instructions may be visited, counting a visit once for every 64 locals.
const MAX_WORK: usize = 16 << 20;

/// What each local variable holds on every path to some instruction. `None` can't be read.
type Locals = Vec<Option<Kind>>;

struct Flow<'a> {
    code: &'a Code,
    at_labels: Vec<Option<Locals>>,
    pending: BTreeSet<u32>,
    work: usize,
}

/// The stack's shapes must have been checked first: that puts every jump and every local in range.
pub(super) fn check(code: &Code, ty: &MethodType, is_static: bool) -> Result<(), String> {
    // A subroutine is shared by callers that hold different things in their locals.
    if code.instructions.iter().any(|instruction| matches!(instruction, Insn::Jsr(_))) {
        return Ok(());
    }
    if code.instructions.len() * usize::from(code.max_locals) > MAX_TABLE_SIZE {
        return Err("it is too large to check".into());
    }
    let mut locals: Locals = (!is_static).then_some(Some(Kind::Reference)).into_iter().collect();
    for kind in ty.parameters.iter().map(Kind::of) {
        locals.extend([Some(kind), None].into_iter().take(kind.width()));
    }
    locals.resize(code.max_locals.into(), None);
    let mut flow = Flow { code, at_labels: vec![None; code.instructions.len()], pending: Default::default(), work: 0 };
    flow.merge(0, &locals);
    while let Some(start) = flow.pending.pop_first() {
        flow.follow(start)?;
    }
    Ok(())
}

impl Flow<'_> {
    fn merge(&mut self, target: u32, locals: &Locals) {
        self.work += locals.len() / 64;
        let is_new = self.at_labels[target as usize].is_none();
        let known = self.at_labels[target as usize].get_or_insert_with(|| locals.clone());
        let lost = known.iter_mut().zip(locals).filter(|(known, found)| known.is_some() && known != found);
        if lost.map(|(known, _)| *known = None).count() > 0 || is_new {
            self.pending.insert(target);
        }
    }

    fn follow(&mut self, start: u32) -> Result<(), String> {
        let mut locals = self.at_labels[start as usize].clone().unwrap_or_default();
        for (instruction, index) in self.code.instructions[start as usize..].iter().zip(start..) {
            if index != start && self.at_labels[index as usize].is_some() {
                self.merge(index, &locals);
                break;
            }
            self.work += 1 + self.code.handlers.len();
            if self.work > MAX_WORK {
                return Err("it is too tangled to check".into());
            }
            for handler in self.code.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&index)) {
                self.merge(handler.target, &locals);
            }
            if !self.step(instruction, &mut locals) {
                return Err(format!(
                    "a local variable has the wrong type, at byte {}",
                    self.code.offsets[index as usize]
                ));
            }
            if !instruction.falls_through() {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the instruction reads what is there.
    fn step(&mut self, instruction: &Insn, locals: &mut Locals) -> bool {
        match *instruction {
            Insn::Load(kind, local) => return locals[usize::from(local)] == Some(kind),
            Insn::Increment { local, .. } => return locals[usize::from(local)] == Some(Kind::Number(Num::Int)),
            Insn::Ret(_) => return false,
            // Each local has a register of its own, so a wide value doesn't spoil its neighbour.
            Insn::Store(kind, local) => locals[usize::from(local)] = Some(kind),
            _ => instruction.jump_targets().for_each(|target| self.merge(target, locals)),
        }
        true
    }
}
