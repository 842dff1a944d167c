//! The condition of a branch in the source's own terms, read back from its bytecode.

use driver_gen::{Scalar, literal, simple_name};
use jvm_interp::classfile::{Code, Constant, Insn, InvokeKind, MemberRef, Method, Test};
use jvm_interp::{MethodType, Num, Op, Prim, Relation};

use super::CoverageMap;

/// A longer condition is no help in a comment. This also bounds the recursion.
const MAX_INSTRUCTIONS: usize = 40;

/// Java's levels of precedence, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Bitwise,
    Relation,
    Shift,
    Sum,
    Product,
    Unary,
    Atom,
}

struct Term {
    text: String,
    level: Level,
    is_boolean: bool,
}

impl Term {
    fn new(text: String, level: Level) -> Term {
        Term { text, level, is_boolean: false }
    }

    fn atom(text: String, descriptor: &str) -> Term {
        Term { text, level: Level::Atom, is_boolean: descriptor.ends_with('Z') && !descriptor.ends_with("[Z") }
    }

    /// In parentheses if it binds more loosely than `level`.
    fn at(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }
}

impl CoverageMap {
    /// What holds when the edge is taken, if its expression is simple and the class file names its variables.
    pub fn condition(&self, edge: u32) -> Option<String> {
        let edge = self.edges[edge as usize];
        let watched = &self.methods[edge.method as usize];
        let (method, code) = (&watched.class.methods[watched.index], watched.code());
        let end = edge.from as usize;
        let mut reader = Reader { class: &watched.class.name, method, code, start: end, end };
        let text = match &code.instructions[end] {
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
        // A jump into the expression is a `?:` or a `&&`, and a `$` is the compiler's own doing.
        let is_inside = |target: u32| (reader.start + 1..=end).contains(&(target as usize));
        let is_joined =
            code.instructions.iter().any(|other| matches!(other, Insn::Goto(to) | Insn::If(_, to) if is_inside(*to)));
        (!is_joined && !text.contains('$')).then_some(text)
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
    let symbol = crate::expr::relation_symbol(relation);
    format!("{} {symbol} {}", left.at(Level::Shift), right.at(Level::Shift))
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
        let right = against.map(|text| Term::atom(text.to_owned(), "")).or_else(|| self.term())?;
        Some(relate(&self.term()?, taken(relation), &right))
    }

    fn against_zero(&mut self, relation: Relation) -> Option<String> {
        let (num, nan_is_less) = match self.code.instructions[self.start.checked_sub(1)?] {
            Insn::Compute(Op::CompareNanLess(num)) => (num, true),
            Insn::Compute(Op::CompareNanGreater(num)) => (num, false),
            _ => {
                let term = self.term()?;
                return Some(match (term.is_boolean, relation) {
                    (true, Relation::Ne) => term.text,
                    (true, _) => format!("!{}", term.at(Level::Unary)),
                    _ => relate(&term, relation, &Term::atom("0".to_owned(), "")),
                });
            }
        };
        self.start -= 1;
        let (right, left) = (self.term()?, self.term()?);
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
            Insn::Push(Constant::Null) => Term::atom("null".to_owned(), ""),
            Insn::Push(Constant::Number(num, raw)) => Term::new(literal(Scalar(num.prim(), *raw)), Level::Unary),
            Insn::Push(Constant::String(text)) => Term::atom(format!("{:?}", String::from_utf16_lossy(text)), ""),
            Insn::Load(_, local) => {
                let (name, descriptor) = self.method.local_variable(*local, self.code.offsets[self.start])?;
                Term::atom(name, &descriptor)
            }
            Insn::Compute(op) => self.operation(*op)?,
            Insn::GetStatic(field) => Term::atom(self.qualified(field), &field.descriptor),
            Insn::GetField(field) => Term::atom(self.member_of_object(field)?, &field.descriptor),
            Insn::ArrayLength => Term::atom(format!("{}.length", self.term()?.at(Level::Atom)), ""),
            Insn::ArrayLoad(_) => {
                let (index, array) = (self.term()?, self.term()?);
                Term::atom(format!("{}[{}]", array.at(Level::Atom), index.text), "")
            }
            Insn::CheckCast(_) => self.term()?,
            Insn::InstanceOf(ty) => {
                let text = format!("{} instanceof {}", self.term()?.at(Level::Shift), simple_name(&ty.to_string()));
                Term { text, level: Level::Relation, is_boolean: true }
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
            return self.term().map(|term| Term { is_boolean: callee.descriptor.ends_with('Z'), ..term });
        }
        let mut arguments: Vec<String> =
            ty.parameters.iter().map(|_| Some(self.term()?.text)).collect::<Option<_>>()?;
        arguments.reverse();
        let name = if kind == InvokeKind::Static { self.qualified(callee) } else { self.member_of_object(callee)? };
        Some(Term::atom(format!("{name}({})", arguments.join(", ")), &callee.descriptor))
    }

    fn operation(&mut self, op: Op) -> Option<Term> {
        let last = self.term()?;
        let (symbol, level, tighter) = match op {
            Op::Convert(_, Prim::Double)
            | Op::Convert(Num::Int, Prim::Long)
            | Op::Convert(Num::Int | Num::Long, Prim::Float) => return Some(last),
            Op::Convert(_, to) => {
                return Some(Term::new(format!("({}) {}", to.keyword(), last.at(Level::Unary)), Level::Unary));
            }
            Op::Neg(_) => return Some(Term::new(format!("-{}", last.at(Level::Atom)), Level::Unary)),
            Op::Add(_) => ("+", Level::Sum, Level::Product),
            Op::Sub(_) => ("-", Level::Sum, Level::Product),
            Op::Mul(_) => ("*", Level::Product, Level::Unary),
            Op::Div(_) => ("/", Level::Product, Level::Unary),
            Op::Rem(_) => ("%", Level::Product, Level::Unary),
            Op::Shl(_) => ("<<", Level::Shift, Level::Sum),
            Op::Shr(_) => (">>", Level::Shift, Level::Sum),
            Op::Ushr(_) => (">>>", Level::Shift, Level::Sum),
            Op::And(_) => ("&", Level::Bitwise, Level::Unary),
            Op::Or(_) => ("|", Level::Bitwise, Level::Unary),
            Op::Xor(_) => ("^", Level::Bitwise, Level::Unary),
            _ => return None,
        };
        let first = self.term()?;
        let text = format!(
            "{} {symbol} {}",
            first.at(if level == Level::Bitwise { tighter } else { level }),
            last.at(tighter)
        );
        Some(Term { text, level, is_boolean: first.is_boolean && last.is_boolean })
    }
}
