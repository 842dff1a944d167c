//! Prints constraints as Java.

use std::borrow::Cow;

use jvm_interp::names::unqualified;
use jvm_interp::{Bits, Comparison, MathClass, Num, Op};

use super::syntax::{Infix, Level, relation_symbol};
use super::{Arena, Constraint, ExprId, Node};

enum Piece {
    Text(Cow<'static, str>),
    /// An expression, in parentheses if it binds more loosely than the level.
    Expr(ExprId, Level),
}

fn text(text: impl Into<Cow<'static, str>>) -> Piece {
    Piece::Text(text.into())
}

/// How to write an expression.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    /// `variables[i]` is the name of variable `i`.
    pub variables: &'a [String],
    /// The name that stands for an expression, if it has one.
    pub name_of: &'a dyn Fn(ExprId) -> Option<String>,
    /// The text is cut to this many characters.
    pub max_length: usize,
}

impl Arena {
    /// The constraint in Java, cut to `max_length` characters. `names[i]` is the name of variable `i`.
    pub fn show(&self, constraint: &Constraint, names: &[String], max_length: usize) -> String {
        self.show_constraint(constraint, Spelling { variables: names, name_of: &|_| None, max_length })
    }

    pub fn show_constraint(&self, constraint: &Constraint, spelling: Spelling) -> String {
        let Comparison { relation, or_nan, .. } = constraint.comparison;
        let (open, relation, close) = if or_nan { ("!(", relation.opposite(), ")") } else { ("", relation, "") };
        let pending = vec![
            text(close),
            Piece::Expr(constraint.right, Level::Shift),
            text(format!(" {} ", relation_symbol(relation))),
            Piece::Expr(constraint.left, Level::Shift),
            text(open),
        ];
        self.write(pending, spelling)
    }

    pub fn show_term(&self, id: ExprId, spelling: Spelling) -> String {
        self.write(vec![Piece::Expr(id, Level::Or)], spelling)
    }

    /// The last of the `pending` pieces is written first.
    fn write(&self, mut pending: Vec<Piece>, Spelling { variables, name_of, max_length }: Spelling) -> String {
        let (mut shown, mut length) = (String::new(), 0);
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => {
                    length += text.chars().count();
                    shown += &text;
                    if length > max_length {
                        return shown.chars().take(max_length.saturating_sub(1)).chain(['…']).collect();
                    }
                }
                Piece::Expr(id, context) => {
                    let (level, pieces) = match name_of(id) {
                        Some(name) => (Level::Atom, vec![text(name)]),
                        None => self.pieces(id, variables),
                    };
                    let parenthesis = |symbol| (level < context).then(|| text(symbol));
                    pending.extend(parenthesis("(").into_iter().chain(pieces).chain(parenthesis(")")).rev());
                }
            }
        }
        shown
    }

    fn pieces(&self, id: ExprId, names: &[String]) -> (Level, Vec<Piece>) {
        match *self.node(id) {
            Node::Const(num, raw) => {
                let literal = literal(num, raw);
                (if literal.starts_with('-') { Level::Unary } else { Level::Atom }, vec![text(literal)])
            }
            Node::Var(index, _) => {
                let name = names.get(index as usize).cloned().unwrap_or_else(|| format!("v{index}"));
                (Level::Atom, vec![text(name)])
            }
            Node::Unknown(_) => (Level::Atom, vec![text("?")]),
            Node::Apply(op, operands) => operator_pieces(op, operands),
            Node::Select { index, elements } => {
                let mut pieces = listed("{".into(), self.list(elements), "}[");
                pieces.extend([Piece::Expr(index, Level::Or), text("]")]);
                (Level::Atom, pieces)
            }
            Node::Call { function, arguments, .. } => {
                (Level::Atom, listed(format!("call{function}("), self.list(arguments), ")"))
            }
        }
    }
}

fn operator_pieces(op: Op, operands @ [a, b, _]: [ExprId; 3]) -> (Level, Vec<Piece>) {
    if let Some(Infix { symbol, level, right }) = Infix::of(op) {
        return (level, vec![Piece::Expr(a, level), text(format!(" {symbol} ")), Piece::Expr(b, right)]);
    }
    let call =
        |class: &str, name: &str| (Level::Atom, listed(format!("{class}.{name}("), &operands[..op.arity()], ")"));
    let boxed = |num: Num, name| call(unqualified(num.prim().box_class()), name);
    match op {
        Op::Neg(_) => (Level::Unary, vec![text("-"), Piece::Expr(a, Level::Atom)]),
        Op::Convert(_, to) => (Level::Unary, vec![text(format!("({}) ", to.keyword())), Piece::Expr(a, Level::Unary)]),
        Op::CompareNanLess(num) | Op::CompareNanGreater(num) => boxed(num, "compare"),
        Op::ToRawBits(Num::Float) => call("Float", "floatToRawIntBits"),
        Op::ToRawBits(_) => call("Double", "doubleToRawLongBits"),
        Op::ToBits(Num::Float) => call("Float", "floatToIntBits"),
        Op::ToBits(_) => call("Double", "doubleToLongBits"),
        Op::FromBits(Num::Int) => call("Float", "intBitsToFloat"),
        Op::FromBits(_) => call("Double", "longBitsToDouble"),
        Op::LeadingZeros(num) => boxed(num, "numberOfLeadingZeros"),
        Op::TrailingZeros(num) => boxed(num, "numberOfTrailingZeros"),
        Op::BitCount(num) => boxed(num, "bitCount"),
        Op::Signum(num) if !num.is_floating() => boxed(num, "signum"),
        Op::Signum(_) => call("Math", "signum"),
        Op::Abs(_) => call("Math", "abs"),
        Op::Min(_) => call("Math", "min"),
        Op::Max(_) => call("Math", "max"),
        Op::CopySign(_) => call("Math", "copySign"),
        Op::Round(_) => call("Math", "round"),
        Op::Fma(_) => call("Math", "fma"),
        Op::Sqrt => call("Math", "sqrt"),
        Op::Floor => call("Math", "floor"),
        Op::Ceil => call("Math", "ceil"),
        Op::Rint => call("Math", "rint"),
        Op::IeeeRemainder => call("Math", "IEEEremainder"),
        Op::Inexact(MathClass::Math, function) => call("Math", function.name()),
        Op::Inexact(MathClass::StrictMath, function) => call("StrictMath", function.name()),
        _ => unreachable!("{op:?} is infix"),
    }
}

fn listed(open: String, items: &[ExprId], close: &'static str) -> Vec<Piece> {
    let items = items.iter().flat_map(|&item| [text(", "), Piece::Expr(item, Level::Or)]).skip(1);
    [text(open)].into_iter().chain(items).chain([text(close)]).collect()
}

fn literal(num: Num, raw: u64) -> String {
    let floating = |class: &str, value: f64, digits: String| match value {
        _ if value.is_nan() => format!("{class}.NaN"),
        f64::INFINITY => format!("{class}.POSITIVE_INFINITY"),
        f64::NEG_INFINITY => format!("{class}.NEGATIVE_INFINITY"),
        _ => digits,
    };
    // Large numbers that are a run of ones among zeros are masks, which read better in hexadecimal.
    let integer = |value: i64| match value {
        0x1_0000.. if ((value as u64 >> value.trailing_zeros()) + 1).is_power_of_two() => format!("{value:#x}"),
        _ => value.to_string(),
    };
    match num {
        Num::Int => integer(i64::from_raw(raw)),
        Num::Long => integer(i64::from_raw(raw)) + "L",
        Num::Float => floating("Float", f32::from_raw(raw).into(), format!("{:?}f", f32::from_raw(raw))),
        Num::Double => floating("Double", f64::from_raw(raw), format!("{:?}", f64::from_raw(raw))),
    }
}
