//! How Java writes its operators.

use jvm_interp::{Op, Relation};

/// Java's levels of precedence, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Or,
    Xor,
    And,
    Relation,
    Shift,
    Sum,
    Product,
    Unary,
    Atom,
}

/// An operator that stands between its operands.
pub struct Infix {
    pub symbol: &'static str,
    /// Its own level, which is also the loosest that its left operand may have without parentheses.
    pub level: Level,
    /// The loosest for its right operand.
    pub right: Level,
}

impl Infix {
    pub fn of(op: Op) -> Option<Infix> {
        let (symbol, level, right) = match op {
            Op::Mul(_) => ("*", Level::Product, Level::Unary),
            Op::Div(_) => ("/", Level::Product, Level::Unary),
            Op::Rem(_) => ("%", Level::Product, Level::Unary),
            Op::Add(_) => ("+", Level::Sum, Level::Product),
            Op::Sub(_) => ("-", Level::Sum, Level::Product),
            Op::Shl(_) => ("<<", Level::Shift, Level::Sum),
            Op::Shr(_) => (">>", Level::Shift, Level::Sum),
            Op::Ushr(_) => (">>>", Level::Shift, Level::Sum),
            Op::And(_) => ("&", Level::And, Level::Relation),
            Op::Xor(_) => ("^", Level::Xor, Level::And),
            Op::Or(_) => ("|", Level::Or, Level::Xor),
            _ => return None,
        };
        Some(Infix { symbol, level, right })
    }
}

pub fn relation_symbol(relation: Relation) -> &'static str {
    match relation {
        Relation::Eq => "==",
        Relation::Ne => "!=",
        Relation::Lt => "<",
        Relation::Le => "<=",
        Relation::Gt => ">",
        Relation::Ge => ">=",
    }
}
