//! The loops that a search spends its time in: the interpreter, its shadow, and the walk's evaluator.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Interpreter, Limits};
use polywalk::bench::{self, Pair};

use crate::measure::{begin_table, compare, geometric_mean, java_source, jdk, jdk_tool};

const KERNELS: [&str; 5] = ["integerLoops", "doubles", "arrays", "calls", "allocation"];
const ROUNDS: usize = 11;

fn class_path_with(class: &str, folder: &Path) -> Arc<ClassPath> {
    common::javac(&jdk(), &[java_source(class)], &[], folder);
    Arc::new(ClassPath::open(&jdk(), &[folder.to_owned()]).unwrap())
}

pub fn kernels() {
    let folder = tempfile::tempdir().unwrap();
    let mut vm = Interpreter::new(class_path_with("Kernels", folder.path()), None, ());
    vm.set_limits(Limits { steps: u64::MAX, ..Limits::default() });
    let mut round = |name: &str| {
        let line = common::run(jdk_tool("java").args(["-Xint", "-cp"]).arg(folder.path()).args(["Kernels", name]));
        let (expected, nanoseconds) = line.trim().split_once(' ').unwrap();
        let start = Instant::now();
        let result = vm.run(|vm| vm.invoke(&MemberRef::new("Kernels", name, "()J"), &[]));
        let ours = start.elapsed();
        assert_eq!(result.unwrap().unwrap().bits.to_string(), expected);
        Pair { ours, theirs: Duration::from_nanos(nanoseconds.parse().unwrap()) }
    };
    begin_table("polywalk", "`java -Xint`");
    let ratios = KERNELS.map(|name| compare(name, ROUNDS, || round(name)));
    println!("| Geometric mean | | | {:.2} |", geometric_mean(&ratios));
}

pub fn shadows() {
    let folder = tempfile::tempdir().unwrap();
    let class_path = class_path_with("SymbolicKernels", folder.path());
    begin_table("Shadowed", "Concrete");
    let ratios = KERNELS.map(|name| compare(name, ROUNDS, || bench::shadowed(&class_path, "SymbolicKernels", name)));
    println!("| Geometric mean | | | {:.2} |", geometric_mean(&ratios));
}

pub fn walk() {
    begin_table("The walk", "Scalar Rust");
    compare("Polynomial, in batches", ROUNDS, bench::walk::polynomial);
    compare("Trigonometric, in batches", ROUNDS, bench::walk::trigonometric);
    compare("Polynomial, one point at a time", ROUNDS, bench::walk::polynomial_one_by_one);
}
