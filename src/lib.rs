//! A concolic tester for Java bytecode.

mod expr;
mod solve;
