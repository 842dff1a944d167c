//! What final fields hold: every value that is written to them, and their default if any code can see that.

use jvm_interp::classfile::{ClassFile, Code, Constant, Field, Insn, MemberRef};
use jvm_interp::{ClassPath, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::called_operator;
use super::fixpoint::Facts;
use super::nest::{MemberId, Nest, Site, is_serialisable};
use super::summaries::{NestFacts, operands_at};
use super::value::{Reference, Value};

/// The work of one class, in fields times the instructions of its initialisers. Past it, every default may be seen.
const MAX_WORK: usize = 1_000_000;
const OBJECT: &str = "java/lang/Object";
const ENUM: &str = "java/lang/Enum";
const RECORD: &str = "java/lang/Record";

pub fn summaries(nest: &Nest, class_path: &ClassPath, facts: &NestFacts) -> Vec<(MemberRef, Value)> {
    let mut initialisers: FxHashMap<(&str, bool), Vec<MemberId>> = FxHashMap::default();
    for id in nest.methods().filter(|&id| matches!(nest.method(id).name.as_str(), "<init>" | "<clinit>")) {
        initialisers.entry((&nest.class(id).name, nest.method(id).name == "<clinit>")).or_default().push(id);
    }
    let summary = |(&id, writes): (&MemberId, &Vec<Site>)| {
        let (class, field) = (nest.class(id), nest.field(id));
        let is_static = field.access.is_static();
        (field.access.is_final() && (is_static || !is_set_by_deserialisation(class_path, class))).then_some(())?;
        let written = operands_at(writes, facts)?.into_iter().filter_map(|operands| operands.last().copied());
        let constant = field.constant.as_ref().filter(|_| is_static).map(Value::of_constant);
        let value = written.chain(constant).map(|value| value.stored_as(&field.ty)).reduce(Value::join)?;
        let initialisers = initialisers.get(&(class.name.as_str(), is_static)).map_or(&[][..], Vec::as_slice);
        let with_default = value.join(Value::default_of(&field.ty));
        let is_assigned_first = || constant.is_some() || is_assigned_first(nest, id, initialisers, facts);
        let value = if value == with_default || is_assigned_first() { value } else { with_default };
        (value != Value::any(&field.ty)).then(|| (MemberRef::new(&class.name, &field.name, &field.descriptor), value))
    };
    nest.writes().iter().filter_map(summary).collect()
}

/// A stream can hold any value for a field. But an enum is read by its name, and a record through its constructor.
fn is_set_by_deserialisation(class_path: &ClassPath, class: &ClassFile) -> bool {
    !matches!(class.super_name.as_deref(), Some(ENUM | RECORD)) && is_serialisable(class_path, class)
}

/// Whether the constructors, or the static initialiser, assign a field before other code can read it.
fn is_assigned_first(nest: &Nest, id: MemberId, initialisers: &[MemberId], facts: &NestFacts) -> bool {
    let (class, field) = (nest.class(id), nest.field(id));
    let size: usize = initialisers.iter().filter_map(|&method| Some(nest.code(method)?.instructions.len())).sum();
    // The initialisers of supertypes run first, and may call back.
    let has_plain_supertypes = match field.access.is_static() {
        true => class.super_name.as_deref() == Some(OBJECT) && class.interfaces.is_empty(),
        false => matches!(class.super_name.as_deref(), Some(OBJECT | ENUM | RECORD)),
    };
    let assigns_first = |method: &MemberId| {
        let initialiser = nest.code(*method).zip(facts.get(method));
        initialiser.is_some_and(|(code, facts)| Initialiser { class, field, code, facts }.assigns_first())
    };
    has_plain_supertypes && size > 0 && size * class.fields.len() <= MAX_WORK && initialisers.iter().all(assigns_first)
}

/// A constructor or a static initialiser, with one of the fields that it should assign.
struct Initialiser<'a> {
    class: &'a ClassFile,
    field: &'a Field,
    code: &'a Code,
    facts: &'a Facts,
}

impl Initialiser<'_> {
    fn assigns_first(&self) -> bool {
        // Even after the assignment, another thread that gets hold of an unfinished object may read the default.
        if !self.code.handlers.is_empty() || (0..self.code.instructions.len()).any(|at| self.lets_this_escape(at)) {
            return false;
        }
        let (mut pending, mut seen) = (vec![0], FxHashSet::default());
        while let Some(at) = pending.pop() {
            if self.facts.operands[at].is_none() || !seen.insert(at) || self.assigns(at) {
                continue;
            }
            if self.may_show_default(at) {
                return false;
            }
            let instruction = &self.code.instructions[at];
            pending.extend(instruction.jump_targets().map(|target| target as usize));
            pending.extend(instruction.falls_through().then_some(at + 1));
        }
        true
    }

    fn operands(&self, at: usize) -> &[Value] {
        self.facts.operands[at].as_deref().unwrap_or_default()
    }

    fn is_on_this(&self, at: usize) -> bool {
        self.operands(at).first() == Some(&Value::Reference(Reference::THIS))
    }

    fn lets_this_escape(&self, at: usize) -> bool {
        let harmless = match &self.code.instructions[at] {
            Insn::Store(..) | Insn::If(..) | Insn::CheckCast(_) | Insn::InstanceOf(_) => return false,
            Insn::GetField(_) | Insn::PutField(_) => 1,
            Insn::Invoke(_, callee) if &*callee.name == "<init>" => 1,
            _ => 0,
        };
        self.operands(at).iter().skip(harmless).any(|value| value.reference().is_some_and(|object| object.may_be_this))
    }

    /// A call of `this(...)` counts, since that constructor is checked too.
    fn assigns(&self, at: usize) -> bool {
        let is_field = |member: &MemberRef| {
            (&*member.class, &*member.name, &*member.descriptor)
                == (&self.class.name, &self.field.name, &self.field.descriptor)
        };
        match &self.code.instructions[at] {
            Insn::PutStatic(member) => is_field(member),
            Insn::PutField(member) => is_field(member) && self.is_on_this(at),
            Insn::Invoke(_, callee) => {
                &*callee.name == "<init>" && *callee.class == self.class.name && self.is_on_this(at)
            }
            _ => false,
        }
    }

    /// Whether other code may read the field if this instruction runs before it is assigned.
    fn may_show_default(&self, at: usize) -> bool {
        match &self.code.instructions[at] {
            Insn::Return(_) => true,
            instruction if self.field.access.is_static() => self.may_run_other_code(instruction),
            _ => self.may_have_finaliser() && self.may_throw(at),
        }
    }

    /// To use another class may start its initialiser, which may read this class's fields.
    fn may_run_other_code(&self, instruction: &Insn) -> bool {
        match instruction {
            Insn::GetStatic(field) | Insn::PutStatic(field) => *field.class != self.class.name,
            Insn::Invoke(..) => called_operator(instruction).is_none(),
            _ => matches!(instruction, Insn::InvokeDynamic(_) | Insn::New(_) | Insn::Push(Constant::Dynamic(_))),
        }
    }

    /// `finalize` runs even on an object whose constructor threw, and any subclass may override it.
    fn may_have_finaliser(&self) -> bool {
        let may_be_extended = !self.class.access.is_final() && !self.class.access.is_enum();
        may_be_extended || self.class.method("finalize", "()V").is_some()
    }

    fn may_throw(&self, at: usize) -> bool {
        match &self.code.instructions[at] {
            Insn::Compute(op) => matches!(op, Op::Div(num) | Op::Rem(num) if !num.is_floating()),
            Insn::Push(constant) => !matches!(constant, Constant::Null | Constant::Number(..) | Constant::String(_)),
            Insn::Nop | Insn::Load(..) | Insn::Store(..) | Insn::Increment { .. } | Insn::Stack(_) => false,
            Insn::If(..) | Insn::Goto(_) | Insn::Switch { .. } => false,
            Insn::GetField(_) | Insn::PutField(_) => !self.is_on_this(at),
            Insn::Invoke(_, callee) if &*callee.name == "<init>" => !self.is_on_this(at),
            instruction => called_operator(instruction).is_none(),
        }
    }
}
