//! Tests of the interpreter, with a real JVM as the oracle.

mod class_path;
mod fuzz;
mod garbage;
mod inputs;
mod logging;
mod operators;
mod portability;
mod programs;
mod recorder;
mod runs;
mod shadows;
mod support;
