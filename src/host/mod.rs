//! The programs around polywalk: the user's JDK, its `javac`, and the helper JVM.

mod helper;
mod javac;
mod jdk;
pub mod maven;
mod wire;

pub use helper::HelperJvms;
pub use javac::{Compiled, compile, decode_text};
pub use jdk::Jdk;
