//! Rewrites that hold for every input, bit for bit. Those of real arithmetic mostly don't:
//! `x + 0.0` changes `-0.0`, and `x * 0.0` keeps NaN.

use jvm_interp::{Bits, Num, Op, Prim, apply};

use super::{Arena, ExprId, Node};

impl Arena {
    /// A simpler expression for `op` on `operands`, if there is one.
    #[inline(always)]
    pub(super) fn fold(&mut self, op: Op, operands: [ExprId; 3]) -> Option<ExprId> {
        let [a, b, c] = operands;
        match (self.literal(a), self.literal(b)) {
            _ if matches!(op, Op::Inexact(..)) => None,
            (Some(first), Some(second)) => {
                let raw = apply(op, [first, second, self.literal(c)?]);
                Some(self.constant(op.result(), raw))
            }
            _ if op.arity() == 1 => self.fold_unary(op, a),
            _ if op.operand(0).is_floating() => None,
            (None, Some(literal)) => self.fold_with_literal(op, a, literal),
            (Some(literal), None) if is_commutative(op) => self.fold_with_literal(op, b, literal),
            _ if a == b => self.fold_with_itself(op, a),
            _ => None,
        }
    }

    fn fold_unary(&self, op: Op, operand: ExprId) -> Option<ExprId> {
        match (op, *self.node(operand)) {
            (Op::Convert(from, to), _) if from.prim() == to => Some(operand),
            (Op::Convert(_, to), Node::Var(_, prim)) if prim == to => Some(operand),
            (Op::Convert(_, to), Node::Apply(Op::Convert(_, inner), _)) if inner == to => Some(operand),
            (Op::Convert(Num::Long | Num::Double, Prim::Int), Node::Apply(Op::Convert(Num::Int, _), [inner, ..]))
            | (Op::Neg(_), Node::Apply(Op::Neg(_), [inner, ..]))
            | (Op::FromBits(_), Node::Apply(Op::ToRawBits(_), [inner, ..])) => Some(inner),
            _ => None,
        }
    }

    /// Folds an integer operator whose second operand is `literal`.
    fn fold_with_literal(&mut self, op: Op, operand: ExprId, literal: u64) -> Option<ExprId> {
        match (op, i64::from_raw(literal)) {
            (Op::Add(_) | Op::Sub(_) | Op::Or(_) | Op::Xor(_) | Op::Shl(_) | Op::Shr(_) | Op::Ushr(_), 0)
            | (Op::Mul(_) | Op::Div(_), 1)
            | (Op::And(_), -1) => Some(operand),
            (Op::Mul(num) | Op::And(num), 0) => Some(self.constant(num, 0)),
            (Op::Add(num) | Op::Sub(num), _) => {
                // Merging offsets keeps a loop counter at depth 1.
                let Node::Apply(inner @ (Op::Add(_) | Op::Sub(_)), [base, offset, _]) = *self.node(operand) else {
                    return None;
                };
                let offset = apply(op, [apply(inner, [0, self.literal(offset)?, 0]), literal, 0]);
                let op = if i64::from_raw(offset) < 0 { Op::Sub(num) } else { Op::Add(num) };
                let magnitude = self.constant(num, apply(Op::Abs(num), [offset; 3]));
                Some(if offset == 0 { base } else { self.intern(Node::Apply(op, [base, magnitude, base])) })
            }
            _ => None,
        }
    }

    /// Folds an integer operator whose operands are one expression.
    fn fold_with_itself(&mut self, op: Op, operand: ExprId) -> Option<ExprId> {
        match op {
            Op::And(_) | Op::Or(_) | Op::Min(_) | Op::Max(_) => Some(operand),
            Op::Sub(_) | Op::Xor(_) | Op::CompareNanLess(_) | Op::CompareNanGreater(_) => {
                Some(self.constant(op.result(), 0))
            }
            _ => None,
        }
    }
}

fn is_commutative(op: Op) -> bool {
    matches!(op, Op::Add(_) | Op::Mul(_) | Op::And(_) | Op::Or(_) | Op::Xor(_))
}
