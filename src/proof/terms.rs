//! The values that one basic block computes, with how each was made, so that a test of one also narrows its operands.

use jvm_interp::classfile::Test;
use jvm_interp::{Comparison, Num, Op, Prim, Relation};

use super::bits::KnownBits;
use super::number::Number;
use super::value::{Reference, Value};

/// An index into [`Terms`]. Slots that hold the same term hold the same value.
pub type TermId = usize;

/// How many operators a test is followed back through.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Copy)]
pub enum Source {
    Unknown,
    Apply(Op, [TermId; 2]),
    LengthOf(TermId),
    InstanceOf(TermId),
    IsNan(TermId),
}

/// Each method that narrows a term gives `None` if no value is left.
#[derive(Clone, Default)]
pub struct Terms(Vec<(Value, Source)>);

impl Terms {
    pub fn add(&mut self, value: Value, source: Source) -> TermId {
        self.0.push((value, source));
        self.0.len() - 1
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn value(&self, term: TermId) -> Value {
        self.0[term].0
    }

    /// The two sides of a three-way comparison, or else the term itself.
    pub fn compared(&self, term: TermId) -> Vec<TermId> {
        match self.0[term].1 {
            Source::Apply(Op::CompareNanLess(_) | Op::CompareNanGreater(_), sides) => sides.into(),
            _ => vec![term],
        }
    }

    /// Narrows the operands of a conditional jump to those with which it jumps, or doesn't.
    pub fn assume_test(&mut self, test: Test, jumps: bool, operands: &[TermId]) -> Option<()> {
        let taken = |relation: Relation| if jumps { relation } else { relation.opposite() };
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        match test {
            Test::Zero(relation) => self.assume_sign(first, taken(relation)),
            Test::Ints(relation) => self.assume(Comparison::new(Num::Int, taken(relation)), [first, last]),
            Test::Null | Test::NotNull => self.assume_null(first, jumps == (test == Test::Null)),
            Test::Same | Test::NotSame => self.assume_same([first, last], jumps == (test == Test::Same)),
        }
    }

    /// Narrows an `int` to the values that have `relation` to zero.
    fn assume_sign(&mut self, term: TermId, relation: Relation) -> Option<()> {
        let (num, nan_result, sides) = match self.0[term].1 {
            Source::Apply(Op::CompareNanLess(num), sides) => (num, -1_i64, sides),
            Source::Apply(Op::CompareNanGreater(num), sides) => (num, 1, sides),
            _ => return self.assume_constant(term, relation, 0),
        };
        let takes_nan = relation != Relation::Ne && Comparison::new(Num::Int, relation).holds(nan_result as u64, 0);
        self.assume(Comparison { num, relation, or_nan: num.is_floating() && takes_nan }, sides)
    }

    /// Narrows an integer to the values that have `relation` to `constant`.
    pub fn assume_constant(&mut self, term: TermId, relation: Relation, constant: i32) -> Option<()> {
        let number = self.value(term).number()?;
        let sides = [number, Number::constant(number.num, i64::from(constant) as u64)];
        let [narrowed, _] = Number::satisfying(Comparison::new(number.num, relation), sides, false)?;
        self.narrow(term, narrowed, MAX_DEPTH)
    }

    pub fn assume(&mut self, comparison: Comparison, [left, right]: [TermId; 2]) -> Option<()> {
        let sides = [self.value(left).number()?, self.value(right).number()?];
        let [narrow_left, narrow_right] = Number::satisfying(comparison, sides, left == right)?;
        self.narrow(left, narrow_left, MAX_DEPTH)?;
        self.narrow(right, narrow_right, MAX_DEPTH)
    }

    pub fn assume_null(&mut self, term: TermId, is_null: bool) -> Option<()> {
        self.0[term].0 = Value::Reference(self.value(term).reference()?.assuming(is_null)?);
        Some(())
    }

    /// Nothing is known about the identity of objects, so this only compares with null.
    fn assume_same(&mut self, [left, right]: [TermId; 2], are_same: bool) -> Option<()> {
        for (known, other) in [(left, right), (right, left)] {
            if !self.value(known).reference()?.may_be_object() {
                self.assume_null(other, are_same)?;
            }
        }
        Some(())
    }

    fn narrow(&mut self, term: TermId, to: Number, depth: u32) -> Option<()> {
        let (value, source) = self.0[term];
        let number = value.number()?.meet(to)?;
        self.0[term].0 = Value::Number(number);
        if depth == 0 || Value::Number(number) == value {
            return Some(());
        }
        match (source, number.only()) {
            (Source::Apply(Op::Convert(Num::Int, Prim::Long), [operand, _]), _) => {
                self.narrow(operand, Number::apply(Op::Convert(Num::Long, Prim::Int), [number; 3], false), depth - 1)
            }
            (Source::Apply(Op::And(num), [operand, mask]), Some(result)) => {
                let Some(mask) = self.value(mask).number()?.only() else { return Some(()) };
                let masked = Number::new(num, Number::any(num.prim()).range, KnownBits::masked(result, mask))?;
                self.narrow(operand, masked, depth - 1)
            }
            (Source::LengthOf(array), _) => {
                let reference = self.value(array).reference()?;
                let length = Some(reference.length.meet(number.range)).filter(|length| length.has_numbers())?;
                self.0[array].0 = Value::Reference(Reference { length, ..reference });
                Some(())
            }
            (Source::InstanceOf(object), Some(1)) => self.assume_null(object, false),
            (Source::IsNan(operand), Some(result)) => {
                let relation = if result == 0 { Relation::Eq } else { Relation::Ne };
                self.assume(Comparison::new(self.value(operand).number()?.num, relation), [operand; 2])
            }
            _ => Some(()),
        }
    }
}
