//! Times five kernels here and under `java -Xint`, each as the least of seven rounds.
//!
//!     cargo run --release -p jvm-interp --example kernels -- JAVA_HOME

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Interpreter, Limits};

const KERNELS: [&str; 5] = ["integerLoops", "doubles", "arrays", "calls", "allocation"];
const ROUNDS: usize = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let home = std::env::args_os().nth(1).or_else(|| std::env::var_os("JAVA_HOME"));
    let home = PathBuf::from(home.ok_or("give the home of a JDK, or set JAVA_HOME")?);
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("Kernels.java");
    std::fs::write(&source, include_str!("Kernels.java"))?;
    output(Command::new(home.join("bin/javac")).arg(&source))?;
    let class_path = Arc::new(ClassPath::open(&home, &[folder.path().to_owned()])?);
    let mut vm = Interpreter::new(class_path, None, ());
    vm.set_limits(Limits { steps: u64::MAX, ..Limits::default() });

    println!("{:<14}{:>12}{:>12}{:>8}", "kernel", "ours, ms", "-Xint, ms", "ratio");
    let mut product = 1.0;
    for name in KERNELS {
        let line = output(
            Command::new(home.join("bin/java")).args(["-Xint", "-cp"]).arg(folder.path()).args(["Kernels", name]),
        )?;
        let [_, expected, nanoseconds] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(line.into());
        };
        let (ours, theirs) = (time(&mut vm, name, expected.parse()?)?, nanoseconds.parse::<f64>()? / 1e6);
        product *= ours / theirs;
        println!("{name:<14}{ours:>12.1}{theirs:>12.1}{:>8.2}", ours / theirs);
    }
    println!("{:<38}{:>8.2}", "geometric mean", product.powf(1.0 / KERNELS.len() as f64));
    Ok(())
}

/// In milliseconds.
fn time(vm: &mut Interpreter<()>, name: &str, expected: u64) -> Result<f64, String> {
    let kernel = MemberRef::new("Kernels", name, "()J");
    let mut least = f64::INFINITY;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let result = vm.run(|vm| vm.invoke(&kernel, &[])).map(|result| result.map(|slot| slot.bits));
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
        if result != Ok(Some(expected)) {
            return Err(format!("{name} gave {result:?}, not {expected}"));
        }
    }
    Ok(least)
}

fn output(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
