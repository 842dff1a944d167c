//! A Java bytecode interpreter whose values carry shadows.
