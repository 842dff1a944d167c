//! The limits of a class file (JVMS 4.11) and of file names, and estimates of how near tests come to them.

use std::collections::HashSet;

use jvm_interp::classfile::MemberRef;
use jvm_interp::{MethodType, Prim};

use crate::script::{Expr, Scalar};
use crate::test_case::TestCase;
use crate::value::Value;

/// A constant holds under 65,535 bytes, and a `char` takes up to three.
pub const MAX_LITERAL_LENGTH: usize = 21_000;
/// A longer string is no use to a reader, so a test asserts its length, its start and its hash code.
pub const MAX_ASSERTED_LENGTH: usize = 2_000;
/// Of methods and variables, in characters.
pub const MAX_NAME_LENGTH: usize = 200;
/// A file name holds 255 bytes. This leaves room for the names of nested classes, and for `.class`.
pub const MAX_CLASS_NAME_BYTES: usize = 220;

// A method holds 65,535 bytes of code, and a part of an expression or of an expected value takes about ten.
/// The parts of its inputs that a method builds itself.
pub const MAX_INPUT_PARTS: usize = 2_000;
/// The parts of expected values after which a test makes no further check.
pub const MAX_ASSERTED_PARTS: usize = 2_000;
/// The static fields that one method restores. Each may be an array of 16 items.
pub const MAX_RESTORES: usize = 250;

/// The pool has 65,535 entries. The rest is left for JUnit and the support methods.
const MAX_POOL_ENTRIES: usize = 56_000;
/// For a test's name, a lambda around its call, and a message.
const ENTRIES_PER_TEST: usize = 12;
/// For the name of a variable, and the types in its debug information.
const ENTRIES_PER_STEP: usize = 3;
const ENTRIES_PER_LAMBDA: usize = 12;
/// For its class, name and descriptor, and the entries that join them.
const ENTRIES_PER_MEMBER: usize = 6;

pub fn parts_of_value(value: &Value) -> usize {
    match value {
        Value::Array { items, .. } => 1 + items.iter().map(parts_of_value).sum::<usize>(),
        _ => 1,
    }
}

/// Splits tests into runs whose constants fit in one class, beside `reserved` other entries.
///
/// Each method takes an entry for its name, so such a class also stays under the limit on methods.
pub fn split_into_classes(tests: &[TestCase], reserved: usize) -> Vec<&[TestCase]> {
    let (mut classes, mut start, mut pool) = (Vec::new(), 0, Pool::default());
    for (index, test) in tests.iter().enumerate() {
        pool.add_test(test);
        if pool.entries + reserved > MAX_POOL_ENTRIES && index > start {
            classes.push(&tests[start..index]);
            (start, pool) = (index, Pool::default());
            pool.add_test(test);
        }
    }
    classes.push(&tests[start..]);
    classes
}

#[derive(PartialEq, Eq, Hash)]
enum Constant<'a> {
    Number(Prim, u64),
    Text(&'a str),
    Units(&'a [u16]),
    Member(&'a MemberRef),
}

/// An estimate from above of a class's constant pool.
#[derive(Default)]
struct Pool<'a> {
    constants: HashSet<Constant<'a>>,
    entries: usize,
}

impl<'a> Pool<'a> {
    fn add(&mut self, constant: Constant<'a>, entries: usize) {
        if self.constants.insert(constant) {
            self.entries += entries;
        }
    }

    fn add_test(&mut self, test: &'a TestCase) {
        self.entries += ENTRIES_PER_TEST + ENTRIES_PER_STEP * test.script.steps.len();
        test.script.steps.iter().for_each(|step| step.expr.visit(&mut |part| self.add_expr(part)));
        for check in &test.checks {
            self.add_value(&check.expected);
            self.add(Constant::Number(Prim::Double, check.tolerance.to_bits()), 2);
        }
        self.entries += test.assumed_math.iter().map(|call| 2 * (call.arguments.len() + 1)).sum::<usize>();
    }

    fn add_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Scalar { value, .. } | Expr::Boxed { value, .. } => self.add_number(*value),
            Expr::Text(text) => self.add(Constant::Text(text), 2 * (1 + text.len() / MAX_LITERAL_LENGTH)),
            Expr::Lambda(_) | Expr::Stub { .. } | Expr::StandardInput(_) => self.entries += ENTRIES_PER_LAMBDA,
            Expr::Class(_) | Expr::Map { .. } => self.entries += ENTRIES_PER_MEMBER,
            Expr::Field { field: member, .. } | Expr::Call { method: member, .. } => {
                // A cast may name the class of each parameter.
                let parameters = MethodType::parse(&member.descriptor).map_or(0, |ty| ty.parameters.len());
                self.add(Constant::Member(member), ENTRIES_PER_MEMBER + 2 * parameters);
            }
            _ => {}
        }
    }

    fn add_value(&mut self, value: &'a Value) {
        match value {
            Value::Scalar(scalar) | Value::Boxed(scalar) => self.add_number(*scalar),
            Value::Text(units) => self.add(Constant::Units(units), 4),
            Value::Enum { .. } | Value::Threw(_) => self.entries += ENTRIES_PER_MEMBER,
            Value::Array { items, .. } => items.iter().for_each(|item| self.add_value(item)),
            Value::Unknown | Value::Null | Value::Object => {}
        }
    }

    fn add_number(&mut self, Scalar(prim, raw): Scalar) {
        self.add(Constant::Number(prim, raw), 2);
    }
}
