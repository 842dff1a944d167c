//! Puts a method's translation among one interpreter's code.

use super::inst::{Inst, Opcode, SwitchTable};
use super::translate::{Translation, translate};
use super::{Body, Method, Program};
use crate::outcome::Stop;
use crate::shadow::{MethodId, Site};

impl Program {
    /// Where the method's bytecode starts, after linking it if need be.
    pub fn entry(&mut self, id: MethodId) -> Result<u32, Stop> {
        if let Some(body) = &self.method(id).body {
            return Ok(body.entry);
        }
        let body = self
            .link(id)
            .map_err(|cause| Stop::Unsupported(format!("{} can't be run: {cause}", self.method(id).full_name())))?;
        Ok(self.methods[id.0 as usize].body.insert(body).entry)
    }

    /// Interpreters share a translation, since an initialiser with tables takes far longer to translate than to run.
    fn link(&mut self, id: MethodId) -> Result<Body, String> {
        let Method { file, index, watch, .. } = self.method(id);
        let (file, index, watch) = (file.clone(), *index, watch.clone());
        let method = &file.methods[index];
        if watch.as_ref().is_some_and(|watch| !watch.patches.is_empty()) {
            return Ok(self.place(id, &translate(method, watch.as_ref())?));
        }
        let shared = method.translation.get_or_init(|| translate(method, watch.as_ref()).map(Box::new));
        let shared = shared.as_ref().map_err(Clone::clone)?;
        Ok(if shared.watch == watch {
            self.place(id, shared)
        } else {
            self.place(id, &translate(method, watch.as_ref())?)
        })
    }

    fn place(&mut self, method: MethodId, translation: &Translation) -> Body {
        let (entry, first_switch) = (self.code.len() as u32, self.switches.len() as u32);
        let operators: Vec<u32> = translation.operators.iter().map(|&op| self.operator_number(op)).collect();
        self.code.extend(translation.code.iter().map(|&inst| match inst.opcode {
            Opcode::Goto
            | Opcode::Gate
            | Opcode::IfIntegers
            | Opcode::IfConstant
            | Opcode::IfFloats
            | Opcode::IfDoubles
            | Opcode::IfReferences => Inst { x: entry + inst.x, ..inst },
            Opcode::Switch => Inst { x: first_switch + inst.x, ..inst },
            Opcode::Apply => Inst { x: operators[inst.x as usize], ..inst },
            _ => inst,
        }));
        self.replacements.extend(translation.replacements.iter().map(|(pc, named)| (entry + pc, named.clone())));
        let watched = translation.watch.as_ref().map(|watch| watch.key);
        self.sites.extend(translation.origins.iter().map(|&instruction| Site { method, instruction, watched }));
        self.switches.extend(translation.switches.iter().map(|table| SwitchTable {
            cases: table.cases.clone(),
            default: table.default,
            targets: table.targets.iter().map(|target| entry + target).collect(),
        }));
        Body {
            entry,
            frame_size: translation.frame_size,
            stack_base: translation.stack_base,
            handlers: translation.handlers.iter().map(|(handler, start)| (handler.clone(), entry + start)).collect(),
        }
    }
}
