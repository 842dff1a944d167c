//! Writes scripts and their checks as Java source.

mod assertion;
mod expression;
mod file;
mod literal;
mod names;
mod support;
mod test_method;
mod titles;
mod wrap;

pub use file::{test_class_name, write_test_class};
pub use literal::literal;
pub(crate) use names::{is_identifier, variable_name_for};
pub use titles::{describe_call, describe_inputs, name_test};

use std::collections::BTreeSet;

use crate::scope::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Junit {
    Four,
    Five,
}

/// What the methods of one source file share, and what they have come to need.
struct Writer<'a> {
    scope: &'a Scope,
    junit: Junit,
    imports: names::Imports,
    /// The warnings that the file has to suppress.
    suppressed: BTreeSet<&'static str>,
    support: BTreeSet<support::Support>,
    /// The test method being written.
    method: test_method::Locals,
}

impl<'a> Writer<'a> {
    fn new(scope: &'a Scope, junit: Junit) -> Writer<'a> {
        Writer {
            scope,
            junit,
            imports: names::Imports::default(),
            suppressed: BTreeSet::new(),
            support: BTreeSet::new(),
            method: test_method::Locals::default(),
        }
    }
}
