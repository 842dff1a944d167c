//! A concolic tester for Java bytecode.
//!
//! docs/architecture.md maps the modules. The stable interface is the command line and its JSON.

mod cli;
mod coverage;
mod error;
mod explain;
mod expr;
mod generate;
mod host;
mod project;
mod report;
mod runner;
mod search;
mod solve;
mod study;
mod suite;
mod trace;

/// Runs the `polywalk` command on this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
