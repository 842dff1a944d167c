//! What is around polywalk: the disk, the user's JDK, its `javac`, Maven, JaCoCo and the helper JVM.

mod disk;
mod helper;
mod helper_classes;
mod jars;
mod javac;
mod jdk;
mod judge;
pub mod maven;
mod wire;

pub use disk::{
    StagedFile, decode_text, read_bytes, read_text, temporary_folder, write_atomically, write_scratch_file,
};
pub use helper::HelperJvms;
pub use jars::Jars;
pub use javac::{Compiled, compile, declared_package};
pub use jdk::Jdk;
pub use judge::{Counts, Judge, Judged, Status};
