//! The effect of each instruction on abstract values.

use jvm_interp::classfile::{Insn, InvokeKind, Kind, MemberRef, Method, StackOp, Test};
use jvm_interp::{Comparison, MethodType, Num, Op, Prim, Relation, Type};
use smallvec::{SmallVec, smallvec};

use super::number::Number;
use super::summaries::Summaries;
use super::terms::{Source, TermId, Terms};
use super::value::{ANY_LENGTH, Reference, Value};

const INT: Kind = Kind::Number(Num::Int);

/// The local variables and the operand stack between two blocks.
#[derive(Clone)]
pub struct Frame {
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
}

/// What an instruction took from the stack, from the bottom up.
pub type Operands = SmallVec<[TermId; 4]>;

/// The state within a basic block. Its methods give `None` for code that the JVM wouldn't verify, or that has `jsr`.
#[derive(Clone)]
pub struct Block<'a> {
    method: &'a Method,
    summaries: &'a Summaries,
    pub terms: Terms,
    locals: Vec<TermId>,
    stack: Vec<TermId>,
}

/// The operator that an instruction is, if it is a call such as `Math.max`.
pub fn called_operator(instruction: &Insn) -> Option<Op> {
    let Insn::Invoke(InvokeKind::Static, callee) = instruction else { return None };
    let first = Prim::from_descriptor(callee.descriptor.chars().nth(1)?)?;
    Op::of_method(&callee.class, &callee.name, first.num())
}

impl<'a> Block<'a> {
    pub fn new(method: &'a Method, summaries: &'a Summaries, frame: &Frame) -> Block<'a> {
        let mut terms = Terms::default();
        let [locals, stack] = [&frame.locals, &frame.stack]
            .map(|values| values.iter().map(|&value| terms.add(value, Source::Unknown)).collect());
        Block { method, summaries, terms, locals, stack }
    }

    pub fn frame(&self) -> Frame {
        let values = |slots: &[TermId]| slots.iter().map(|&term| self.terms.value(term)).collect();
        Frame { locals: values(&self.locals), stack: values(&self.stack) }
    }

    /// Goes past an instruction that doesn't throw. A jump only takes its operands.
    pub fn step(&mut self, instruction: &Insn) -> Option<Operands> {
        let operands = self.pop(&operand_kinds(instruction)?)?;
        match instruction {
            Insn::Push(constant) => self.push(Value::of_constant(constant), Source::Unknown),
            Insn::Load(kind, local) => self.stack.push(self.local(*local, *kind)?),
            Insn::Store(_, local) => *self.locals.get_mut(usize::from(*local))? = operands[0],
            Insn::Increment { local, by } => {
                let step = self.terms.add(Value::Number(Number::int((*by).into())), Source::Unknown);
                self.compute(Op::Add(Num::Int), &[self.local(*local, INT)?, step])?;
                self.locals[usize::from(*local)] = self.stack.pop()?;
            }
            Insn::Stack(op) => self.shuffle(*op)?,
            Insn::Compute(op) => self.compute(*op, &operands)?,
            Insn::ArrayLength => {
                let length = self.length(operands[0])?;
                self.stack.push(length);
            }
            Insn::ArrayLoad(element) => {
                self.check_index(operands[0], operands[1])?;
                let any = element.map_or(Value::Reference(Reference::ANY), |prim| Value::Number(Number::any(prim)));
                self.push(any, Source::Unknown);
            }
            Insn::ArrayStore(_) => self.check_index(operands[0], operands[1])?,
            Insn::NewArray(..) => self.new_array(&operands)?,
            Insn::New(_) => self.push(Value::Reference(Reference::OBJECT), Source::Unknown),
            Insn::CheckCast(_) => self.stack.push(operands[0]),
            Insn::InstanceOf(_) => {
                self.push(Value::Number(Number::any(Prim::Boolean)), Source::InstanceOf(operands[0]))
            }
            Insn::GetStatic(field) => self.read(field, "<clinit>")?,
            Insn::GetField(field) => {
                self.dereference(operands[0]);
                self.read(field, "<init>")?;
            }
            Insn::PutField(_) | Insn::MonitorEnter => self.dereference(operands[0]),
            Insn::Invoke(kind, callee) => match called_operator(instruction) {
                Some(op) => self.compute(op, &operands)?,
                None => self.call(*kind, callee, &operands)?,
            },
            Insn::InvokeDynamic(site) => {
                if let Some(ty) = MethodType::parse(&site.descriptor)?.result {
                    self.push(Value::any(&ty), Source::Unknown);
                }
            }
            Insn::Jsr(_) | Insn::Ret(_) => return None,
            Insn::Nop | Insn::If(..) | Insn::Goto(_) | Insn::Switch { .. } | Insn::Return(_) | Insn::Throw => {}
            Insn::PutStatic(_) | Insn::MonitorExit => {}
        }
        Some(operands)
    }

    fn push(&mut self, value: Value, source: Source) {
        self.stack.push(self.terms.add(value, source));
    }

    fn pop(&mut self, kinds: &[Kind]) -> Option<Operands> {
        let operands: Operands = self.stack.drain(self.stack.len().checked_sub(kinds.len())?..).collect();
        let fits = |(&term, &kind): (&TermId, &Kind)| self.terms.value(term).kind() == Some(kind);
        operands.iter().zip(kinds).all(fits).then_some(operands)
    }

    fn local(&self, local: u16, kind: Kind) -> Option<TermId> {
        self.locals.get(usize::from(local)).copied().filter(|&term| self.terms.value(term).kind() == Some(kind))
    }

    fn shuffle(&mut self, op: StackOp) -> Option<()> {
        let mut take = |words: usize| {
            let (mut group, mut taken) = (Operands::new(), 0);
            while taken < words {
                group.insert(0, self.stack.pop()?);
                taken += self.terms.value(group[0]).kind()?.width();
            }
            Some(group)
        };
        let (top, under) = (take(op.words().0)?, take(op.words().1)?);
        self.stack.extend(op.arrange(&top, &under));
        Some(())
    }

    fn compute(&mut self, op: Op, operands: &[TermId]) -> Option<()> {
        let [a, b, c] = [0, 1, 2].map(|position| operands.get(position).copied().unwrap_or(operands[0]));
        if matches!(op, Op::Div(num) | Op::Rem(num) if !num.is_floating()) {
            _ = self.terms.assume_constant(b, Relation::Ne, 0);
        }
        let number = |term: TermId| self.terms.value(term).number();
        let numbers = [number(a)?, number(b)?, number(c)?];
        let fits = |position: usize| numbers[position].num == op.operand(position);
        (operands.len() == op.arity() && (0..op.arity()).all(fits)).then_some(())?;
        self.push(Value::Number(Number::apply(op, numbers, a == b)), Source::Apply(op, [a, b]));
        Some(())
    }

    // The next methods narrow an instruction's operands to those with which it doesn't throw. Where it always throws,
    // they carry on as if it didn't, so that all code that is found dead lies behind a dead branch.

    fn dereference(&mut self, object: TermId) {
        _ = self.terms.assume_null(object, false);
    }

    fn length(&mut self, array: TermId) -> Option<TermId> {
        self.dereference(array);
        let length = Number::within(Num::Int, self.terms.value(array).reference()?.length);
        Some(self.terms.add(Value::Number(length), Source::LengthOf(array)))
    }

    fn check_index(&mut self, array: TermId, index: TermId) -> Option<()> {
        let length = self.length(array)?;
        _ = self.terms.assume_constant(index, Relation::Ge, 0);
        _ = self.terms.assume(Comparison::new(Num::Int, Relation::Lt), [index, length]);
        Some(())
    }

    fn new_array(&mut self, lengths: &[TermId]) -> Option<()> {
        for &length in lengths {
            _ = self.terms.assume_constant(length, Relation::Ge, 0);
        }
        let length = self.terms.value(*lengths.first()?).number()?.range.meet(ANY_LENGTH);
        self.push(Value::Reference(Reference { length, ..Reference::OBJECT }), Source::Unknown);
        Some(())
    }

    /// In a method called `initialiser`, a final field may not have been assigned yet.
    fn read(&mut self, field: &MemberRef, initialiser: &str) -> Option<()> {
        let ty = Type::parse(&field.descriptor)?;
        let value = self.summaries.of(field).unwrap_or_else(|| Value::any(&ty));
        let value = if self.method.name == initialiser { value.join(Value::default_of(&ty)) } else { value };
        self.push(value, Source::Unknown);
        Some(())
    }

    fn call(&mut self, kind: InvokeKind, callee: &MemberRef, operands: &[TermId]) -> Option<()> {
        if kind != InvokeKind::Static {
            self.dereference(operands[0]);
        }
        let Some(ty) = MethodType::parse(&callee.descriptor)?.result else { return Some(()) };
        let any = Value::any(&ty);
        // Of the JDK's other methods, only what their specification says is known.
        match (&*callee.class, &*callee.name, &*callee.descriptor) {
            ("java/lang/Double" | "java/lang/Float", "isNaN", "(D)Z" | "(F)Z") if kind == InvokeKind::Static => {
                self.push(any, Source::IsNan(operands[0]));
            }
            ("java/lang/String", "length", "()I") => {
                self.push(Value::Number(Number::within(Num::Int, ANY_LENGTH)), Source::Unknown);
            }
            _ => self.push(self.summaries.of(callee).unwrap_or(any), Source::Unknown),
        }
        Some(())
    }
}

/// What an instruction takes from the stack, from the bottom up. `dup` and its like take theirs by themselves.
fn operand_kinds(instruction: &Insn) -> Option<SmallVec<[Kind; 4]>> {
    use Kind::Reference;
    let of_field = |field: &MemberRef| Type::parse(&field.descriptor).as_ref().map(Kind::of);
    let of_call = |descriptor: &str, has_receiver: bool| {
        let parameters = MethodType::parse(descriptor)?.parameters;
        Some(has_receiver.then_some(Reference).into_iter().chain(parameters.iter().map(Kind::of)).collect())
    };
    Some(match instruction {
        Insn::Nop | Insn::Push(_) | Insn::Load(..) | Insn::Increment { .. } | Insn::Stack(_) => smallvec![],
        Insn::Goto(_) | Insn::Jsr(_) | Insn::Ret(_) | Insn::Return(None) | Insn::GetStatic(_) | Insn::New(_) => {
            smallvec![]
        }
        Insn::Store(kind, _) | Insn::Return(Some(kind)) => smallvec![*kind],
        Insn::Compute(op) => (0..op.arity()).map(|position| Kind::Number(op.operand(position))).collect(),
        Insn::ArrayLoad(_) => smallvec![Reference, INT],
        Insn::ArrayStore(element) => {
            smallvec![Reference, INT, element.map_or(Reference, |prim| Kind::Number(prim.num()))]
        }
        Insn::NewArray(_, lengths) => smallvec![INT; usize::from(*lengths)],
        Insn::If(Test::Zero(_), _) | Insn::Switch { .. } => smallvec![INT],
        Insn::If(Test::Ints(_), _) => smallvec![INT; 2],
        Insn::If(Test::Same | Test::NotSame, _) => smallvec![Reference; 2],
        Insn::If(Test::Null | Test::NotNull, _) | Insn::ArrayLength | Insn::Throw | Insn::GetField(_) => {
            smallvec![Reference]
        }
        Insn::CheckCast(_) | Insn::InstanceOf(_) | Insn::MonitorEnter | Insn::MonitorExit => smallvec![Reference],
        Insn::PutStatic(field) => smallvec![of_field(field)?],
        Insn::PutField(field) => smallvec![Reference, of_field(field)?],
        Insn::Invoke(kind, callee) => of_call(&callee.descriptor, *kind != InvokeKind::Static)?,
        Insn::InvokeDynamic(site) => of_call(&site.descriptor, false)?,
    })
}
