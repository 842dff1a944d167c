//! What is around polywalk: the disk, the user's JDK, its `javac`, Maven, JaCoCo, PIT and the helper JVM.

mod disk;
mod encoding;
mod helper;
mod helper_classes;
mod jars;
mod javac;
mod jdk;
mod judge;
pub mod maven;
mod memory;
mod pit;
mod process;
mod source_text;
mod wire;
mod xml;

pub use disk::{StagedFile, read_bytes, temporary_folder, write_atomically, write_scratch_file};
pub use encoding::{Encoding, NAME_THE_ENCODING, read_text};
pub use helper::HelperJvms;
pub use jars::Jars;
pub use javac::{Compiled, compile};
pub use jdk::Jdk;
pub use judge::{Counts, Judge, Judged, RunError, RunFailure, Status, TestResult, is_hidden};
pub use memory::release_freed_memory;
pub use pit::Mutant;
pub use source_text::{Token, declared_package, tokens};
