//! The programs around polywalk: the user's JDK, its `javac`, and the helper JVM.

mod helper;
mod jars;
mod javac;
mod jdk;
mod judge;
pub mod maven;
mod wire;

pub use helper::HelperJvms;
pub use jars::Jars;
pub use javac::{Compiled, compile, declared_package, decode_text};
pub use jdk::Jdk;
pub use judge::{Counts, Judge, Judged, Status};
