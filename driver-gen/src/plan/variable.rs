//! The numbers that decide a script.

use std::ops::Index;
use std::sync::Arc;

use jvm_interp::Prim;

/// What a variable decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value that the program sees.
    Value,
    /// Such a value, which is mostly small: the scale of a `BigDecimal`.
    Scale,
    /// A character of a string, up to U+00FF.
    Letter,
    /// The length of an array, a collection or a string. It is above this only where a branch asks for more.
    Length(u32),
    /// How many calls set an object up, likewise.
    Calls(u32),
    /// One of `count` ways to build something, plainest first. If `nullable`, the last is `null`, or no call.
    Choice { count: u32, nullable: bool },
}

impl Role {
    /// Whether it decides which parts a script has, rather than a number in it.
    pub fn is_structural(self) -> bool {
        matches!(self, Role::Choice { .. } | Role::Length(_) | Role::Calls(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// As Java would say it: `x`, `values[2]`, `values.length`.
    pub name: String,
    pub prim: Prim,
    pub role: Role,
    /// The parameter that it is a part of, if not of the receiver.
    pub parameter: Option<usize>,
    /// Its ordinary value, where its place decides that. Every structural variable has one.
    pub usual: Option<u64>,
    /// For a choice that can also take an object from the pool, the class that it wants.
    pub wanted: Option<Arc<str>>,
    /// For a choice among several classes, the class that each option makes.
    pub classes: Vec<Option<Arc<str>>>,
}

impl Variable {
    pub fn value(name: String, prim: Prim, parameter: Option<usize>) -> Variable {
        Variable { name, prim, role: Role::Value, parameter, usual: None, wanted: None, classes: Vec::new() }
    }
}

/// A list that only grows, so that an index means the same for as long as the plan lasts.
#[derive(Clone, Default)]
pub struct Variables(Arc<boxcar::Vec<Variable>>);

impl Variables {
    pub(crate) fn add(&self, variable: Variable) -> u32 {
        self.0.push(variable) as u32
    }

    pub fn len(&self) -> usize {
        self.0.count()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Variable> {
        self.0.iter().map(|(_, variable)| variable)
    }
}

impl Index<usize> for Variables {
    type Output = Variable;

    fn index(&self, index: usize) -> &Variable {
        &self.0[index]
    }
}
