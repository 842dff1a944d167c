//! Looks up what an instruction names, the first time that it runs, and writes the answer into it.

use crate::classfile::{Constant, Insn, InvokeKind, MemberRef};
use crate::interpreter::Interpreter;
use crate::link::inst::{Inst, Opcode};
use crate::link::{ClassId, FieldId, Initialisation};
use crate::names::dotted;
use crate::natives::Behaviour;
use crate::objects::SharedObject;
use crate::outcome::Stop;
use crate::shadow::{MethodId, Shadow, Slot};
use crate::synthetic;

/// An opcode with its `x`.
type Resolved = (Opcode, u32);

impl<S: Shadow> Interpreter<S> {
    pub(super) fn resolve(&mut self, inst: Inst) -> Result<(), Stop> {
        let method = self.program.method_at(self.at.pc);
        let (file, index) = (method.file.clone(), method.index);
        let code = file.methods[index].code().ok().flatten().expect("a method that runs has code");
        let replacement = self.program.replacements.get(&self.at.pc).cloned();
        let instruction = replacement.as_ref().unwrap_or(&code.instructions[self.site().instruction as usize]);
        let (opcode, x) = match instruction {
            Insn::Push(constant) => (Opcode::Shared, self.resolve_constant(constant)?),
            Insn::GetStatic(field) => (Opcode::GetStatic, self.resolve_field(field, true)?),
            Insn::PutStatic(field) => (Opcode::PutStatic, self.resolve_field(field, true)?),
            Insn::GetField(field) => (Opcode::GetField, self.resolve_field(field, false)?),
            Insn::PutField(field) => (Opcode::PutField, self.resolve_field(field, false)?),
            Insn::Invoke(kind, method) => self.resolve_call(*kind, method)?,
            Insn::InvokeDynamic(site) => {
                let method = synthetic::link_call_site(&mut self.program, &file, site)?;
                self.direct_call(method)?
            }
            Insn::New(name) => {
                let class = self.program.load(name)?;
                self.rely_on(class)?;
                self.program.code[self.at.pc as usize].y = self.program.class(class).size;
                (Opcode::New, class.0)
            }
            Insn::NewArray(ty, 1) => (Opcode::NewArray, self.program.load_type(ty)?.0),
            Insn::NewArray(ty, _) => (Opcode::NewNestedArray, self.program.load_type(ty)?.0),
            // The JVM doesn't load a class to test null against it.
            Insn::CheckCast(_) | Insn::InstanceOf(_) if self.register(inst.b).bits == 0 => {
                if matches!(instruction, Insn::InstanceOf(_)) {
                    self.set_register(inst.a, Slot::default());
                }
                self.at.pc += 1;
                return Ok(());
            }
            Insn::CheckCast(ty) => (Opcode::CheckCast, self.program.load_type(ty)?.0),
            Insn::InstanceOf(ty) => (Opcode::InstanceOf, self.program.load_type(ty)?.0),
            other => unreachable!("{other:?} names nothing"),
        };
        if self.audit.is_some() && self.audit_in_place(instruction, Inst { opcode, x, ..inst })? {
            return Ok(());
        }
        let inst = &mut self.program.code[self.at.pc as usize];
        (inst.opcode, inst.x) = (opcode, x);
        Ok(())
    }

    /// Initialises a class that the present instruction won't check again.
    fn rely_on(&mut self, class: ClassId) -> Result<(), Stop> {
        self.ensure_initialised(class)?;
        if let Initialisation::Running(relying) = &mut self.program.class_mut(class).initialisation {
            relying.push(self.at.pc);
        }
        self.log_resolution(class);
        Ok(())
    }

    fn resolve_constant(&mut self, constant: &Constant) -> Result<u32, Stop> {
        let object = match constant {
            Constant::String(text) => SharedObject::String(text.clone()),
            Constant::Class(ty) => SharedObject::Mirror(self.program.load_type(ty)?),
            Constant::Dynamic(constant) if constant.bootstrap == synthetic::member(synthetic::SOLE_INSTANCE) => {
                SharedObject::Instance(self.program.load(&constant.name)?)
            }
            _ => return Err(Stop::Unsupported("method handles and dynamic constants".into())),
        };
        Ok(self.shared.number(object))
    }

    pub(crate) fn find_field(&mut self, field: &MemberRef, is_static: bool) -> Result<FieldId, Stop> {
        let class = self.program.load(&field.class)?;
        let found = self.program.field(class, &field.name, Some(&field.descriptor))?;
        if found.is_static == is_static { Ok(found) } else { Err(incompatible(field)) }
    }

    fn resolve_field(&mut self, field: &MemberRef, is_static: bool) -> Result<u32, Stop> {
        let field = self.find_field(field, is_static)?;
        if is_static {
            self.rely_on(field.class)?;
            self.log_field_use(field.class, field.cell);
        }
        Ok(field.cell)
    }

    fn resolve_call(&mut self, kind: InvokeKind, called: &MemberRef) -> Result<Resolved, Stop> {
        if let Some(method) = synthetic::link_polymorphic(&mut self.program, called)? {
            return self.direct_call(method);
        }
        let method = self.program.link_method(called)?;
        if self.program.method(method).declaration().access.is_static() != (kind == InvokeKind::Static) {
            return Err(incompatible(called));
        }
        match kind {
            InvokeKind::Virtual | InvokeKind::Interface if self.program.is_virtual(method) => {
                return Ok((Opcode::CallVirtual, self.program.selector(method)));
            }
            InvokeKind::Static if self.behaviour(method).needs_class() => {
                self.rely_on(self.program.method(method).class)?
            }
            _ => {}
        }
        self.direct_call(method)
    }

    fn direct_call(&mut self, method: MethodId) -> Result<Resolved, Stop> {
        let is_static = self.program.method(method).declaration().access.is_static();
        Ok(match self.behaviour(method) {
            _ if self.audit.is_some() => (Opcode::CallSlowly, method.0),
            Behaviour::Bytecode => {
                (if is_static { Opcode::Call } else { Opcode::CallInstance }, self.program.entry(method)?)
            }
            Behaviour::Operator(op) => (Opcode::Apply, self.program.operator_number(op)),
            _ => (Opcode::CallSlowly, method.0),
        })
    }
}

fn incompatible(member: &MemberRef) -> Stop {
    let MemberRef { class, name, .. } = member;
    Stop::Unsupported(format!("{}.{name} was compiled against another version of its class", dotted(class)))
}
