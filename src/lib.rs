//! A concolic tester for Java bytecode.

mod coverage;
mod expr;
mod solve;
