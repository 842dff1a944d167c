//! Finds what is on the operand stack before each instruction, and checks that the code keeps within its frame.
//!
//! This is the part of verification that running safely needs. Classes of references are checked as the code runs.

use rustc_hash::FxHashMap;

use super::{Code, Constant, Insn, InvokeKind, Kind, StackOp, Test};
use crate::types::{MethodType, Num, Type};

/// The kinds on an operand stack. Equal stacks have equal shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape(u32);

const EMPTY: Shape = Shape(0);
const INT: Kind = Kind::Number(Num::Int);

struct Top {
    kind: Kind,
    below: Shape,
    /// In words, where a `long` or `double` is two.
    depth: usize,
}

pub(crate) struct Shapes {
    tops: Vec<Top>,
    interned: FxHashMap<(Shape, usize), Shape>,
    before: Vec<Option<Shape>>,
}

type Checked<T> = Result<T, &'static str>;

impl Shapes {
    pub fn of(code: &Code, ty: &MethodType, is_static: bool) -> Result<Shapes, String> {
        let mut shapes = Shapes {
            tops: vec![Top { kind: INT, below: EMPTY, depth: 0 }],
            interned: FxHashMap::default(),
            before: vec![None; code.instructions.len()],
        };
        let parameters: usize = ty.parameters.iter().map(|ty| Kind::of(ty).width()).sum();
        if parameters + usize::from(!is_static) > code.max_locals.into() {
            return Err("its parameters don't fit in its local variables".into());
        }
        let caught = shapes.push(EMPTY, Kind::Reference);
        let mut pending: Vec<_> = code.handlers.iter().map(|handler| (handler.target, caught)).collect();
        pending.push((0, EMPTY));
        while let Some((index, shape)) = pending.pop() {
            shapes.visit(code, ty, index, shape, &mut pending).map_err(|cause| {
                match code.offsets.get(index as usize) {
                    Some(offset) => format!("{cause}, at byte {offset}"),
                    None => cause.to_owned(),
                }
            })?;
        }
        Ok(shapes)
    }

    /// `None` for an instruction that can't be reached.
    pub fn before(&self, instruction: usize) -> Option<Shape> {
        self.before[instruction]
    }

    /// The kinds on a stack, from the top down.
    pub fn kinds(&self, shape: Shape) -> impl Iterator<Item = Kind> {
        std::iter::successors(Some(shape), |shape| Some(self.tops[shape.0 as usize].below))
            .take_while(|&shape| shape != EMPTY)
            .map(|shape| self.tops[shape.0 as usize].kind)
    }

    fn visit(
        &mut self,
        code: &Code,
        ty: &MethodType,
        index: u32,
        shape: Shape,
        next: &mut Vec<(u32, Shape)>,
    ) -> Checked<()> {
        match self.before.get_mut(index as usize).ok_or("the code runs past its end")?.replace(shape) {
            Some(known) if known == shape => return Ok(()),
            Some(_) => return Err("two paths meet with different stacks"),
            None if self.tops[shape.0 as usize].depth > code.max_stack.into() => return Err("the stack overflows"),
            None => {}
        }
        let instruction = &code.instructions[index as usize];
        let locals_end = match *instruction {
            Insn::Load(kind, local) | Insn::Store(kind, local) => usize::from(local) + kind.width(),
            Insn::Increment { local, .. } | Insn::Ret(local) => usize::from(local) + 1,
            _ => 0,
        };
        if locals_end > code.max_locals.into() {
            return Err("a local variable is out of range");
        }
        let after = self.after(instruction, shape)?;
        next.extend(instruction.jump_targets().map(|target| (target, after)));
        match *instruction {
            Insn::Return(kind) if kind != ty.result.as_ref().map(Kind::of) => return Err("the wrong type is returned"),
            // The subroutine comes back without its return address.
            Insn::Jsr(_) => next.push((index + 1, shape)),
            _ => next.extend(instruction.falls_through().then_some((index + 1, after))),
        }
        Ok(())
    }

    fn push(&mut self, below: Shape, kind: Kind) -> Shape {
        let key = match kind {
            Kind::Number(num) => num as usize + 1,
            Kind::Reference => 0,
        };
        *self.interned.entry((below, key)).or_insert_with(|| {
            self.tops.push(Top { kind, below, depth: self.tops[below.0 as usize].depth + kind.width() });
            Shape(self.tops.len() as u32 - 1)
        })
    }

    fn pop(&self, shape: Shape) -> Checked<(Kind, Shape)> {
        let top = &self.tops[shape.0 as usize];
        if shape == EMPTY { Err("the stack underflows") } else { Ok((top.kind, top.below)) }
    }

    fn apply(&mut self, mut shape: Shape, operands: &[Kind], result: Option<Kind>) -> Checked<Shape> {
        for &expected in operands.iter().rev() {
            let (found, below) = self.pop(shape)?;
            if found != expected {
                return Err("an operand has the wrong type");
            }
            shape = below;
        }
        Ok(result.map_or(shape, |kind| self.push(shape, kind)))
    }

    fn call(&mut self, shape: Shape, descriptor: &str, has_receiver: bool) -> Checked<Shape> {
        let ty = MethodType::parse(descriptor).ok_or("a call has an invalid descriptor")?;
        let receiver = has_receiver.then_some(Kind::Reference);
        let operands: Vec<_> = receiver.into_iter().chain(ty.parameters.iter().map(Kind::of)).collect();
        self.apply(shape, &operands, ty.result.as_ref().map(Kind::of))
    }

    fn after(&mut self, instruction: &Insn, shape: Shape) -> Checked<Shape> {
        use Kind::{Number, Reference};
        let kind_of = |descriptor: &str| Type::parse(descriptor).as_ref().map(Kind::of).ok_or("a type is invalid");
        let element = |prim: &Option<crate::Prim>| prim.map_or(Reference, |prim| Number(prim.num()));
        match instruction {
            Insn::Nop | Insn::Increment { .. } | Insn::Goto(_) | Insn::Ret(_) | Insn::Return(None) => Ok(shape),
            Insn::Push(Constant::Number(num, _)) => Ok(self.push(shape, Number(*num))),
            Insn::Push(Constant::Dynamic(constant)) => Ok(self.push(shape, kind_of(&constant.descriptor)?)),
            Insn::Push(_) | Insn::Jsr(_) | Insn::New(_) => Ok(self.push(shape, Reference)),
            Insn::Load(kind, _) => Ok(self.push(shape, *kind)),
            Insn::Store(kind, _) | Insn::Return(Some(kind)) => self.apply(shape, &[*kind], None),
            Insn::ArrayLoad(prim) => self.apply(shape, &[Reference, INT], Some(element(prim))),
            Insn::ArrayStore(prim) => self.apply(shape, &[Reference, INT, element(prim)], None),
            Insn::ArrayLength | Insn::InstanceOf(_) => self.apply(shape, &[Reference], Some(INT)),
            Insn::Stack(op) => self.shuffle(shape, *op),
            Insn::Compute(op) => {
                let operands = [0, 1, 2].map(|position| Number(op.operand(position)));
                self.apply(shape, &operands[..op.arity()], Some(Number(op.result())))
            }
            Insn::If(Test::Zero(_), _) | Insn::Switch { .. } => self.apply(shape, &[INT], None),
            Insn::If(Test::Ints(_), _) => self.apply(shape, &[INT, INT], None),
            Insn::If(Test::Same | Test::NotSame, _) => self.apply(shape, &[Reference, Reference], None),
            Insn::If(..) | Insn::Throw | Insn::MonitorEnter | Insn::MonitorExit => {
                self.apply(shape, &[Reference], None)
            }
            Insn::GetStatic(field) => Ok(self.push(shape, kind_of(&field.descriptor)?)),
            Insn::PutStatic(field) => self.apply(shape, &[kind_of(&field.descriptor)?], None),
            Insn::GetField(field) => self.apply(shape, &[Reference], Some(kind_of(&field.descriptor)?)),
            Insn::PutField(field) => self.apply(shape, &[Reference, kind_of(&field.descriptor)?], None),
            Insn::Invoke(kind, method) => self.call(shape, &method.descriptor, *kind != InvokeKind::Static),
            Insn::InvokeDynamic(site) => self.call(shape, &site.descriptor, false),
            Insn::NewArray(ty, lengths) => {
                let dimensions = ty.descriptor().bytes().take_while(|&letter| letter == b'[').count();
                if !(1..=dimensions).contains(&usize::from(*lengths)) {
                    return Err("an array has the wrong number of lengths");
                }
                self.apply(shape, &vec![INT; usize::from(*lengths)], Some(Reference))
            }
            Insn::CheckCast(_) => self.apply(shape, &[Reference], Some(Reference)),
        }
    }

    fn shuffle(&mut self, mut shape: Shape, op: StackOp) -> Checked<Shape> {
        let (top_words, under_words) = op.words();
        let mut groups = [Vec::new(), Vec::new()];
        for (group, words) in groups.iter_mut().zip([top_words, under_words]) {
            let mut taken = 0;
            while taken < words {
                let (kind, below) = self.pop(shape)?;
                group.insert(0, kind);
                (taken, shape) = (taken + kind.width(), below);
            }
            if taken != words {
                return Err("a long or double is split");
            }
        }
        let [top, under] = groups;
        Ok(op.arrange(&top, &under).into_iter().fold(shape, |shape, kind| self.push(shape, kind)))
    }
}

impl StackOp {
    /// How many words it moves from the top of the stack, and how many under those.
    pub fn words(self) -> (usize, usize) {
        match self {
            StackOp::Pop | StackOp::Dup => (1, 0),
            StackOp::Pop2 | StackOp::Dup2 => (2, 0),
            StackOp::DupX1 | StackOp::Swap => (1, 1),
            StackOp::DupX2 => (1, 2),
            StackOp::Dup2X1 => (2, 1),
            StackOp::Dup2X2 => (2, 2),
        }
    }

    /// What takes the place of those two groups, from the bottom up.
    pub fn arrange<T: Copy>(self, top: &[T], under: &[T]) -> Vec<T> {
        match self {
            StackOp::Pop | StackOp::Pop2 => Vec::new(),
            StackOp::Swap => [top, under].concat(),
            _ => [top, under, top].concat(),
        }
    }
}
