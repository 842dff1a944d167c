//! Stops a build that lacks libz3 with the command that installs it, in place of a linker's error minutes later.

use std::env;
use std::path::Path;
use std::process::Command;

fn succeeds(command: &mut Command) -> Option<bool> {
    command.output().ok().map(|output| output.status.success())
}

/// `None` if there is no telling.
fn links_z3() -> Option<bool> {
    let folder = env::var_os("OUT_DIR")?;
    let source = Path::new(&folder).join("probe.c");
    std::fs::write(&source, "int main(void) { return 0; }\n").ok()?;
    succeeds(Command::new("cc").arg(&source).arg("-lz3").arg("-o").arg(source.with_extension("out")))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // In these cases the library is somewhere that the C compiler doesn't know of.
    let is_arranged = env::var_os("Z3_LIBRARY_PATH_OVERRIDE").is_some()
        || env::var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("-L"))
        || env::var_os("HOST") != env::var_os("TARGET")
        || succeeds(Command::new("pkg-config").args(["--exists", "z3"])) == Some(true);
    if cfg!(unix) && !is_arranged && links_z3() == Some(false) {
        eprintln!("polywalk needs libz3. Install it with `apt install libz3-dev` or `brew install z3 pkgconf`.");
        std::process::exit(1);
    }
}
