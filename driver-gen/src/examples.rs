//! Finds the objects that a project's own tests build from constants, by reading their bytecode.
//!
//! Each method is read once from top to bottom. An example only has to be an expression that a test can use, so it
//! doesn't matter if later statements change the object.

use std::collections::{HashMap, HashSet};

use jvm_interp::classfile::{ClassFile, Code, Constant, Insn, InvokeKind, Kind, MemberRef, Origin, StackOp, Test};
use jvm_interp::names::{CLASS, STRING};
use jvm_interp::{MethodType, Op, Prim, Type, apply};

use crate::scope::{Scope, top_level_class};
use crate::script::{Expr, Scalar, result_type};

/// The most expressions that an example may have, itself included.
const MAX_PARTS: usize = 200;
const FRAMEWORKS: [&str; 7] =
    ["org/junit/", "junit/", "org/opentest4j/", "org/testng/", "org/hamcrest/", "org/assertj/", "org/mockito/"];

/// Each object outside the JDK that `test_class` builds from constants, once and in order, with its declared class.
///
/// Nothing is run, so an example may throw: tests build invalid objects too.
pub fn examples(scope: &Scope, test_class: &ClassFile) -> Vec<(String, Expr)> {
    let mut reader = Reader { scope, test_class, frame: Frame::default(), made: Vec::new(), found: Vec::new() };
    for code in test_class.methods.iter().filter_map(|method| method.code().ok().flatten()) {
        reader.read(code);
    }
    let mut seen = HashSet::new();
    reader.found.retain(|(_, expr)| seen.insert(format!("{expr:?}")));
    reader.found
}

/// A value in a local variable or on the stack.
#[derive(Clone, Copy, Default, PartialEq)]
enum Word {
    #[default]
    Unknown,
    Null,
    /// Raw bits, whose type shows where they are used.
    Number(u64),
    /// An index into [`Reader::made`].
    Made(usize),
}

/// A `long` or `double` takes two words of the stack, of which the upper is unknown.
#[derive(Default)]
struct Frame {
    stack: Vec<Word>,
    locals: HashMap<u16, Word>,
}

impl Frame {
    fn push(&mut self, kind: Kind, word: Word) {
        self.stack.extend(&[word, Word::Unknown][..kind.width()]);
    }

    fn take(&mut self, words: usize) -> Vec<Word> {
        self.stack.split_off(self.stack.len().saturating_sub(words))
    }

    fn pop(&mut self, kind: Kind) -> Word {
        self.take(kind.width()).first().copied().unwrap_or_default()
    }

    /// The first kind is that of the deepest value.
    fn pop_all(&mut self, kinds: impl DoubleEndedIterator<Item = Kind>) -> Vec<Word> {
        let mut words: Vec<Word> = kinds.rev().map(|kind| self.pop(kind)).collect();
        words.reverse();
        words
    }

    fn shuffle(&mut self, op: StackOp) {
        let (copied, skipped) = match op {
            StackOp::Pop => return drop(self.take(1)),
            StackOp::Pop2 => return drop(self.take(2)),
            StackOp::Swap => {
                let pair = self.take(2);
                return self.stack.extend(pair.iter().rev());
            }
            StackOp::Dup => (1, 0),
            StackOp::DupX1 => (1, 1),
            StackOp::DupX2 => (1, 2),
            StackOp::Dup2 => (2, 0),
            StackOp::Dup2X1 => (2, 1),
            StackOp::Dup2X2 => (2, 2),
        };
        let (top, under) = (self.take(copied), self.take(skipped));
        self.stack.extend(top.iter().chain(&under).chain(&top));
    }

    fn compute(&mut self, op: Op) {
        let operands = self.pop_all((0..op.arity()).map(|position| Kind::Number(op.operand(position))));
        let bits = |position| match operands.get(position) {
            Some(&Word::Number(bits)) => Some(bits),
            Some(_) => None,
            None => Some(0),
        };
        let result = match (op, bits(0), bits(1)) {
            (Op::Div(_) | Op::Rem(_), _, Some(0)) => Word::Unknown,
            (_, Some(first), Some(second)) => Word::Number(apply(op, [first, second, 0])),
            _ => Word::Unknown,
        };
        self.push(Kind::Number(op.result()), result);
    }

    /// Comes to a place that jumps lead to with this stack. Only what is the same on every way stays known.
    fn join(&mut self, stack: &[Word], is_fallen_into: bool, reassigned: &HashSet<u16>) {
        let is_same = |index: usize| !is_fallen_into || self.stack.get(index) == Some(&stack[index]);
        self.stack = (0..stack.len()).map(|index| if is_same(index) { stack[index] } else { Word::Unknown }).collect();
        self.locals.retain(|local, _| !reassigned.contains(local));
    }
}

/// A value that is not a plain number.
struct Made {
    ty: Type,
    /// `None` before its constructor, or if no test could write it.
    expr: Option<Expr>,
}

struct Reader<'a> {
    scope: &'a Scope,
    test_class: &'a ClassFile,
    frame: Frame,
    made: Vec<Made>,
    found: Vec<(String, Expr)>,
}

/// Following the instructions.
impl Reader<'_> {
    fn read(&mut self, code: &Code) {
        (self.frame, self.made) = Default::default();
        let reassigned = reassigned_locals(code);
        let mut stacks: HashMap<u32, Vec<Word>> =
            code.handlers.iter().map(|handler| (handler.target, vec![Word::Unknown])).collect();
        let targets: HashSet<u32> = code.instructions.iter().flat_map(Insn::jump_targets).collect();
        let mut is_fallen_into = true;
        for (instruction, at) in code.instructions.iter().zip(0..) {
            if targets.contains(&at) || stacks.contains_key(&at) {
                let stack = stacks.remove(&at).unwrap_or_else(|| self.frame.stack.clone());
                self.frame.join(&stack, is_fallen_into, &reassigned);
            }
            let is_dropped = code.instructions.get(at as usize + 1) == Some(&Insn::Stack(StackOp::Pop));
            self.step(instruction, is_dropped);
            for target in instruction.jump_targets() {
                let known = stacks.entry(target).or_insert_with(|| self.frame.stack.clone());
                let differing = known.iter_mut().zip(&self.frame.stack).filter(|(known, word)| *known != *word);
                differing.for_each(|(known, _)| *known = Word::Unknown);
            }
            is_fallen_into = instruction.falls_through();
        }
    }

    fn step(&mut self, instruction: &Insn, is_dropped: bool) {
        match instruction {
            Insn::Push(constant) => self.push_constant(constant),
            Insn::Load(kind, local) => {
                self.frame.push(*kind, self.frame.locals.get(local).copied().unwrap_or_default());
            }
            Insn::Store(kind, local) => {
                let word = self.frame.pop(*kind);
                self.frame.locals.insert(*local, word);
            }
            Insn::Increment { local, .. } => _ = self.frame.locals.remove(local),
            Insn::Stack(op) => self.frame.shuffle(*op),
            Insn::Compute(op) => self.frame.compute(*op),
            Insn::New(class) => self.push_made(Type::class(class), None),
            Insn::NewArray(Type::Array(element), 1) => self.new_array(element),
            Insn::ArrayStore(prim) => self.store_element(element_kind(*prim)),
            Insn::GetStatic(field) => self.get_static(field),
            Insn::Invoke(kind, method) => self.invoke(*kind, method, is_dropped),
            Insn::CheckCast(ty) => self.cast(ty),
            other => {
                let (popped, pushed) = words_moved(other);
                self.frame.take(popped);
                self.frame.stack.extend(vec![Word::Unknown; pushed]);
            }
        }
    }

    fn push_constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Null => self.frame.push(Kind::Reference, Word::Null),
            &Constant::Number(num, bits) => self.frame.push(Kind::Number(num), Word::Number(bits)),
            Constant::String(text) => {
                let text = String::from_utf16(text).ok().map(|text| Expr::Text(text.into()));
                self.push_made(Type::class(STRING), text);
            }
            Constant::Class(ty) => self.push_made(Type::class(CLASS), Some(Expr::Class(ty.clone()))),
            Constant::Dynamic(constant) => self.frame.stack.extend(vec![Word::Unknown; width(&constant.descriptor)]),
            _ => self.frame.push(Kind::Reference, Word::Unknown),
        }
    }

    fn new_array(&mut self, element: &Type) {
        let blank = self.expr(if matches!(element, Type::Prim(_)) { Word::Number(0) } else { Word::Null }, element);
        let items = match (self.frame.pop(Kind::Reference), blank) {
            (Word::Number(length), Some(blank)) if length < MAX_PARTS as u64 => Some(vec![blank; length as usize]),
            _ => None,
        };
        let array = items.map(|items| Expr::Array { element: element.clone(), items, length_input: None });
        self.push_made(element.clone().array(), array);
    }

    fn store_element(&mut self, kind: Kind) {
        let value = self.frame.pop(kind);
        let [Word::Made(array), index] = self.frame.take(2)[..] else { return };
        let stored = self.made[array].expr.take().and_then(|mut expr| {
            let (Expr::Array { element, items, .. }, Word::Number(index)) = (&mut expr, index) else { return None };
            *items.get_mut(usize::try_from(index).ok()?)? = self.expr(value, element)?;
            Some(expr)
        });
        self.made[array].expr = stored.filter(is_small);
    }

    fn get_static(&mut self, member: &MemberRef) {
        let is_constant = self.scope.resolve_field(member).is_some_and(|(owner, index)| {
            let field = &owner.fields[index];
            field.access.is_final() && self.scope.can_use_field(&owner, field) && self.may_use(&owner.name)
        });
        let expr = (is_constant && self.may_use(&member.class)).then(|| Expr::static_field(member.clone()));
        if let Some(ty) = Type::parse(&member.descriptor) {
            self.push_made(ty, expr);
        }
    }

    fn invoke(&mut self, kind: InvokeKind, method: &MemberRef, is_dropped: bool) {
        let Some(ty) = MethodType::parse(&method.descriptor) else { return };
        let arguments = self.frame.pop_all(ty.parameters.iter().map(Kind::of));
        let receiver = (kind != InvokeKind::Static).then(|| self.frame.pop(Kind::Reference));
        let is_constructor = &*method.name == "<init>";
        let call = self.call(method, receiver.filter(|_| !is_constructor), &ty.parameters, &arguments);
        let Some(result) = result_type(method) else { return };
        match receiver {
            Some(Word::Made(object)) if is_constructor => self.made[object] = self.note(result, call),
            _ if is_constructor => {}
            // A builder's methods may be called one statement at a time.
            Some(Word::Made(object)) if is_dropped && call.is_some() && self.made[object].ty == result => {
                self.made[object] = self.note(result, call);
                self.frame.push(Kind::Reference, Word::Unknown);
            }
            _ => self.push_made(result, call),
        }
    }

    /// An expression can't hold a cast, so only one that changes nothing keeps its value.
    fn cast(&mut self, to: &Type) {
        let word = self.frame.pop(Kind::Reference);
        let fits = match (word, to) {
            (Word::Made(index), Type::Class(to)) => {
                matches!(&self.made[index].ty, Type::Class(from) if self.scope.class_path.is_subtype(from, to))
            }
            (Word::Made(index), _) => self.made[index].ty == *to,
            _ => true,
        };
        self.frame.push(Kind::Reference, if fits { word } else { Word::Unknown });
    }
}

/// Making expressions.
impl Reader<'_> {
    /// The word as an argument or element of a type.
    fn expr(&self, word: Word, ty: &Type) -> Option<Expr> {
        match (word, ty) {
            (Word::Null, _) => Some(Expr::Null),
            (Word::Number(bits), &Type::Prim(prim)) => Some(Expr::Scalar { value: Scalar(prim, bits), input: None }),
            (Word::Made(index), Type::Prim(_)) if self.made[index].ty != *ty => None,
            (Word::Made(index), _) => self.made[index].expr.clone(),
            _ => None,
        }
    }

    fn call(&self, method: &MemberRef, receiver: Option<Word>, parameters: &[Type], words: &[Word]) -> Option<Expr> {
        let arguments: Vec<Expr> =
            words.iter().zip(parameters).map(|(&word, ty)| self.expr(word, ty)).collect::<Option<_>>()?;
        if let [Expr::Scalar { value, .. }] = arguments[..]
            && &*method.name == "valueOf"
            && *method.class == *value.0.box_class()
        {
            return Some(Expr::Boxed { value, input: None });
        }
        let receiver = match receiver {
            Some(Word::Made(index)) => Some(Box::new(self.made[index].expr.clone()?)),
            Some(_) => return None,
            None => None,
        };
        let target = self.scope.resolve(&method.class, &method.name, &method.descriptor)?;
        let is_inherited_constructor = target.is_constructor() && *target.class.name != *method.class;
        let is_usable = self.scope.can_call(&target)
            && !is_inherited_constructor
            && [&method.class, &*target.class.name].into_iter().all(|class| self.may_use(class))
            && parameters.iter().all(|ty| self.may_use_type(ty));
        is_usable.then(|| Expr::Call { receiver, method: method.clone(), arguments })
    }

    fn push_made(&mut self, ty: Type, expr: Option<Expr>) {
        self.frame.push(Kind::of(&ty), Word::Made(self.made.len()));
        let made = self.note(ty, expr);
        self.made.push(made);
    }

    /// Takes a value for an example if it is one.
    fn note(&mut self, ty: Type, expr: Option<Expr>) -> Made {
        let expr = expr.filter(|expr| is_small(expr) && self.may_use_type(&ty));
        if let (Type::Class(class), Some(expr)) = (&ty, &expr)
            && self.scope.load(class).is_some_and(|class| class.origin != Origin::Jdk)
        {
            self.found.push((class.to_string(), expr.clone()));
        }
        Made { ty, expr }
    }

    fn may_use_type(&self, ty: &Type) -> bool {
        match ty {
            Type::Prim(_) => true,
            Type::Class(class) => self.may_use(class),
            Type::Array(element) => self.may_use_type(element),
        }
    }

    /// Whether the class has a name in the scope, and is no part of the tests, which may be on its class path.
    fn may_use(&self, class: &str) -> bool {
        let Some(class) = self.scope.load(class).filter(|class| self.scope.can_name(&class.name)) else { return false };
        if class.origin == Origin::Jdk {
            return true;
        }
        let outermost = top_level_class(&self.scope.class_path, &class);
        let mut annotations = outermost.methods.iter().flat_map(|method| &method.annotations);
        let is_test = self.test_class.name.split('$').next() == Some(&outermost.name)
            || annotations.any(|annotation| is_in_framework(&annotation.class))
            || self.scope.superclasses(&outermost.name).any(|class| is_in_framework(&class.name));
        !is_test
    }
}

fn is_in_framework(class: &str) -> bool {
    FRAMEWORKS.iter().any(|package| class.starts_with(package))
}

fn is_small(expr: &Expr) -> bool {
    let mut parts = 0;
    expr.visit(&mut |_| parts += 1);
    parts <= MAX_PARTS
}

/// The local variables that may hold different values where two ways meet.
fn reassigned_locals(code: &Code) -> HashSet<u16> {
    let mut stored = HashSet::new();
    let reassigned = |instruction: &Insn| match *instruction {
        Insn::Store(_, local) => (!stored.insert(local)).then_some(local),
        Insn::Increment { local, .. } => Some(local),
        _ => None,
    };
    code.instructions.iter().filter_map(reassigned).collect()
}

fn element_kind(prim: Option<Prim>) -> Kind {
    prim.map_or(Kind::Reference, |prim| Kind::Number(prim.num()))
}

fn width(descriptor: &str) -> usize {
    Type::parse(descriptor).map_or(1, |ty| Kind::of(&ty).width())
}

/// How many words an instruction pops and pushes, for those whose results are never known.
fn words_moved(instruction: &Insn) -> (usize, usize) {
    let words = |types: &[Type]| types.iter().map(|ty| Kind::of(ty).width()).sum();
    match instruction {
        Insn::ArrayLoad(prim) => (2, element_kind(*prim).width()),
        Insn::ArrayLength | Insn::InstanceOf(_) => (1, 1),
        Insn::NewArray(_, lengths) => (usize::from(*lengths), 1),
        Insn::If(Test::Ints(_) | Test::Same | Test::NotSame, _) => (2, 0),
        Insn::If(..) | Insn::Switch { .. } | Insn::MonitorEnter | Insn::MonitorExit => (1, 0),
        Insn::Return(_) | Insn::Throw => (usize::MAX, 0),
        Insn::PutStatic(field) => (width(&field.descriptor), 0),
        Insn::GetField(field) => (1, width(&field.descriptor)),
        Insn::PutField(field) => (1 + width(&field.descriptor), 0),
        Insn::InvokeDynamic(site) => MethodType::parse(&site.descriptor)
            .map_or((0, 0), |ty| (words(&ty.parameters), words(ty.result.as_slice()))),
        _ => (0, 0),
    }
}
