//! A concolic tester for Java bytecode.
