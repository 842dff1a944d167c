//! The condition of a branch in the source's own terms, read back from its bytecode.

use driver_gen::{Scalar, literal, simple_name};
use jvm_interp::classfile::{Code, Constant, Insn, InvokeKind, MemberRef, Method, Test};
use jvm_interp::{MethodType, Op, Prim, Relation, Type};

use super::{CoverageMap, Edge};
use crate::expr::syntax::{Infix, Level, relation_symbol};

/// A longer condition is no help in a comment. This also bounds the recursion.
const MAX_INSTRUCTIONS: usize = 40;

struct Term {
    text: String,
    level: Level,
    /// Known for variables, members and booleans.
    ty: Option<Type>,
    /// A widening cast that `text` leaves out, since the compiler adds most of them.
    widened_to: Option<Prim>,
}

const BOOLEAN: Option<Type> = Some(Type::Prim(Prim::Boolean));

impl Term {
    fn new(text: String, level: Level) -> Term {
        Term { text, level, ty: None, widened_to: None }
    }

    fn atom(text: String, ty: Option<Type>) -> Term {
        Term { ty, ..Term::new(text, Level::Atom) }
    }

    /// In parentheses if it binds more loosely than `level`.
    fn at(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    /// A class file has a number where the source compares a `char` with a character.
    fn beside(self, other: &Term) -> Term {
        match self.text.parse::<u16>() {
            Ok(code) if other.ty == Some(Type::Prim(Prim::Char)) && (32..127).contains(&code) => {
                Term::atom(literal(Scalar(Prim::Char, code.into())), None)
            }
            _ => self,
        }
    }

    fn cast(&self, to: Prim) -> Term {
        Term::new(format!("({}) {}", to.keyword(), self.at(Level::Unary)), Level::Unary)
    }

    /// With its widening cast written out, for a place where the compiler would add none.
    fn explicit(self) -> Term {
        match self.widened_to {
            Some(to) => self.cast(to),
            None => self,
        }
    }
}

impl CoverageMap {
    /// What holds when the edge is taken, if its expression is simple and the class file names its variables.
    pub fn condition(&self, edge: u32) -> Option<String> {
        let edge = self.edges[edge as usize];
        let mut reader = self.reader(edge);
        let text = match &reader.code.instructions[reader.end] {
            Insn::If(test, target) => reader.test(*test, *target == edge.to)?,
            Insn::Switch { cases, default, .. } => {
                let value = reader.term()?.at(Level::Shift);
                match cases.iter().find(|case| case.1 == edge.to && case.1 != *default) {
                    Some((key, _)) => format!("{value} == {key}"),
                    None => format!("{value} is no case"),
                }
            }
            _ => return None,
        };
        self.is_faithful(edge, &reader, &text).then_some(text)
    }

    /// The one or two expressions that the edge's `if` or `switch` tests, if they are simple and aren't booleans.
    pub fn tested_expressions(&self, edge: u32) -> Option<Vec<String>> {
        let edge = self.edges[edge as usize];
        let mut reader = self.reader(edge);
        let has_two = match reader.code.instructions[..=reader.end] {
            [.., Insn::Compute(Op::CompareNanLess(_) | Op::CompareNanGreater(_)), Insn::If(Test::Zero(_), _)] => {
                reader.start -= 1;
                true
            }
            [.., Insn::If(Test::Ints(_) | Test::Same | Test::NotSame, _)] => true,
            _ => false,
        };
        let terms: Vec<Term> =
            if has_two { <[Term; 2]>::from(reader.operands()?).into() } else { vec![reader.term()?] };
        let text =
            |term: Term| (term.ty != BOOLEAN && self.is_faithful(edge, &reader, &term.text)).then_some(term.text);
        terms.into_iter().map(text).collect()
    }

    /// The expression that would end at a place if this `if` or operator stood there. For an `if`, what holds where
    /// it doesn't jump.
    pub fn source_of(&self, method: u32, place: u32, instruction: &Insn) -> Option<String> {
        let edge = Edge { method, from: place, to: place + 1, branch: None };
        let mut reader = self.reader(edge);
        let text = match *instruction {
            Insn::If(test, _) => reader.test(test, false)?,
            Insn::Compute(op) => reader.operation(op)?.text,
            _ => return None,
        };
        self.is_faithful(edge, &reader, &text).then_some(text)
    }

    fn reader(&self, edge: Edge) -> Reader<'_> {
        let watched = &self.methods[edge.method as usize];
        let (method, end) = (&watched.class.methods[watched.index], edge.from as usize);
        Reader { class: &watched.class.name, method, code: watched.code(), start: end, end }
    }

    /// A jump into the expression is a `?:` or a `&&`, and a `$` is the compiler's own doing.
    fn is_faithful(&self, edge: Edge, reader: &Reader, text: &str) -> bool {
        !self.graphs[edge.method as usize].joins[reader.start + 1..=reader.end].contains(&true) && !text.contains('$')
    }
}

/// Reads expressions backwards from an instruction that uses them.
struct Reader<'a> {
    class: &'a str,
    method: &'a Method,
    code: &'a Code,
    /// The first instruction read so far, and the one that it started from.
    start: usize,
    end: usize,
}

fn relate(left: &Term, relation: Relation, right: &Term) -> String {
    format!("{} {} {}", left.at(Level::Shift), relation_symbol(relation), right.at(Level::Shift))
}

impl Reader<'_> {
    fn test(&mut self, test: Test, jumps: bool) -> Option<String> {
        let taken = |relation: Relation| if jumps { relation } else { relation.opposite() };
        let (relation, against) = match test {
            Test::Zero(relation) => return self.against_zero(taken(relation)),
            Test::Ints(relation) => (relation, None),
            Test::Same => (Relation::Eq, None),
            Test::NotSame => (Relation::Ne, None),
            Test::Null => (Relation::Eq, Some("null")),
            Test::NotNull => (Relation::Ne, Some("null")),
        };
        let right = against.map(|text| Term::atom(text.to_owned(), None)).or_else(|| self.term())?;
        let left = self.term()?;
        Some(relate(&left, taken(relation), &right.beside(&left)))
    }

    fn against_zero(&mut self, relation: Relation) -> Option<String> {
        let (num, nan_is_less) = match self.code.instructions[self.start.checked_sub(1)?] {
            Insn::Compute(Op::CompareNanLess(num)) => (num, true),
            Insn::Compute(Op::CompareNanGreater(num)) => (num, false),
            _ => {
                let term = self.term()?;
                return Some(match (term.ty == BOOLEAN, relation) {
                    (true, Relation::Ne) => term.text,
                    (true, _) => format!("!{}", term.at(Level::Unary)),
                    _ => relate(&term, relation, &Term::atom("0".to_owned(), None)),
                });
            }
        };
        self.start -= 1;
        let (left, right) = self.operands()?;
        let takes_nan =
            if nan_is_less { [Relation::Lt, Relation::Le] } else { [Relation::Gt, Relation::Ge] }.contains(&relation);
        Some(match num.is_floating() && takes_nan {
            true => format!("!({})", relate(&left, relation.opposite(), &right)),
            false => relate(&left, relation, &right),
        })
    }

    fn term(&mut self) -> Option<Term> {
        self.start = self.start.checked_sub(1).filter(|start| self.end - start <= MAX_INSTRUCTIONS)?;
        Some(match &self.code.instructions[self.start] {
            Insn::Push(Constant::Null) => Term::atom("null".to_owned(), None),
            Insn::Push(Constant::Number(num, raw)) => Term::new(literal(Scalar(num.prim(), *raw)), Level::Unary),
            Insn::Push(Constant::String(text)) => Term::atom(format!("{:?}", String::from_utf16_lossy(text)), None),
            Insn::Load(_, local) => {
                let (name, descriptor) = self.method.local_variable(*local, self.code.offsets[self.start])?;
                Term::atom(name, Type::parse(&descriptor))
            }
            Insn::Compute(op) => self.operation(*op)?,
            Insn::GetStatic(field) => Term::atom(self.qualified(field), Type::parse(&field.descriptor)),
            Insn::GetField(field) => Term::atom(self.member_of_object(field)?, Type::parse(&field.descriptor)),
            Insn::ArrayLength => Term::atom(format!("{}.length", self.term()?.at(Level::Atom)), None),
            Insn::ArrayLoad(_) => {
                let (index, array) = (self.term()?, self.term()?);
                let text = format!("{}[{}]", array.at(Level::Atom), index.text);
                Term::atom(text, if let Some(Type::Array(element)) = array.ty { Some(*element) } else { None })
            }
            Insn::CheckCast(ty) => Term { ty: Some(ty.clone()), ..self.term()? },
            Insn::InstanceOf(ty) => {
                let text = format!("{} instanceof {}", self.term()?.at(Level::Shift), simple_name(&ty.to_string()));
                Term { ty: BOOLEAN, ..Term::new(text, Level::Relation) }
            }
            Insn::Invoke(kind, callee) => self.call(*kind, callee)?,
            _ => return None,
        })
    }

    fn qualified(&self, member: &MemberRef) -> String {
        if *member.class == *self.class {
            member.name.to_string()
        } else {
            format!("{}.{}", simple_name(&member.class), member.name)
        }
    }

    fn member_of_object(&mut self, member: &MemberRef) -> Option<String> {
        let object = self.term()?.at(Level::Atom);
        let is_hidden = self.method.parameter_names().iter().flatten().any(|name| **name == *member.name);
        Some(if object == "this" && !is_hidden { member.name.to_string() } else { format!("{object}.{}", member.name) })
    }

    fn call(&mut self, kind: InvokeKind, callee: &MemberRef) -> Option<Term> {
        let ty = MethodType::parse(&callee.descriptor).filter(|ty| ty.result.is_some())?;
        let is_boxing = Prim::from_box_class(&callee.class).is_some_and(|prim| {
            *callee.name == format!("{}Value", prim.keyword())
                || (&*callee.name == "valueOf" && callee.descriptor.starts_with(&format!("({})", prim.descriptor())))
        });
        if is_boxing {
            return self.term().map(|term| Term { ty: ty.result, ..term });
        }
        let mut arguments: Vec<String> =
            ty.parameters.iter().map(|_| Some(self.term()?.text)).collect::<Option<_>>()?;
        arguments.reverse();
        let name = if kind == InvokeKind::Static { self.qualified(callee) } else { self.member_of_object(callee)? };
        Some(Term::atom(format!("{name}({})", arguments.join(", ")), ty.result))
    }

    /// The compiler widens at most one of two operands, so where both are widened the source has a cast.
    fn operands(&mut self) -> Option<(Term, Term)> {
        let (right, left) = (self.term()?, self.term()?);
        Some((if right.widened_to.is_some() { left.explicit() } else { left }, right))
    }

    fn operation(&mut self, op: Op) -> Option<Term> {
        Some(match op {
            Op::Convert(from, to) if from.prim() < to => Term { widened_to: Some(to), ..self.term()?.explicit() },
            Op::Convert(_, to) => self.term()?.explicit().cast(to),
            Op::Neg(_) => Term::new(format!("-{}", self.term()?.explicit().at(Level::Atom)), Level::Unary),
            _ => self.infix(Infix::of(op)?)?,
        })
    }

    fn infix(&mut self, Infix { symbol, level, right: right_level }: Infix) -> Option<Term> {
        let (left, right) = self.operands()?;
        let left = if level == Level::Shift { left.explicit() } else { left };
        // Few readers know how loosely the bitwise operators bind.
        let levels = if level <= Level::And { [Level::Unary; 2] } else { [level, right_level] };
        let text = format!("{} {symbol} {}", left.at(levels[0]), right.at(levels[1]));
        let is_boolean = left.ty == BOOLEAN && right.ty == BOOLEAN;
        Some(Term { ty: BOOLEAN.filter(|_| is_boolean), ..Term::new(text, level) })
    }
}
