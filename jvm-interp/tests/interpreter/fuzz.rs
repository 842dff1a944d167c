//! Damaged class files are refused or run, and never cause a panic or a hang.
//!
//! `POLYWALK_FUZZ_ROUNDS` makes the test longer.

use std::fs;
use std::sync::Arc;

use jvm_interp::classfile::{ClassFile, MemberRef, Origin};
use jvm_interp::{ClassPath, Limits, Slot, Stop, Type};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::class_path::{class_bytes, jar};
use crate::support::{JDKS, Jdk, jdk};

fn rounds() -> u64 {
    std::env::var("POLYWALK_FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap())
}

/// Changes a few bytes, most often in the second half, where the code is.
fn mutate(original: &[u8], seed: u64) -> Vec<u8> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut bytes = original.to_vec();
    for _ in 0..1 + below(4) {
        let at = if below(4) == 0 { below(bytes.len()) } else { bytes.len() - 1 - below(bytes.len() / 2) };
        bytes[at] = match below(4) {
            0 => [0, 0x7F, 0x80, 0xFF][below(4)],
            1 => bytes[at].wrapping_add(1),
            2 => bytes[at].wrapping_sub(1),
            _ => below(256) as u8,
        };
    }
    bytes.truncate(if below(50) == 0 { below(bytes.len()) } else { usize::MAX });
    bytes
}

fn samples(jdk: &Jdk) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let read = |name| Some((name, fs::read(jdk.classes.join(format!("{name}.class"))).ok()?));
    ["Language", "Shadows", "Java17", "Java21"].into_iter().filter_map(read)
}

#[test]
fn damaged_bytes_are_parsed_or_refused() {
    let (mut accepted, mut refused) = (0, 0);
    for (_, original) in samples(JDKS.last().unwrap()) {
        for seed in 0..rounds() * 10 {
            let checked = ClassFile::parse(&mutate(&original, seed), Origin::Folder(0)).and_then(|class| {
                class
                    .methods
                    .iter()
                    .for_each(|method| assert_eq!(method.parameter_names().len(), method.ty.parameters.len()));
                class.check()
            });
            *if checked.is_ok() { &mut accepted } else { &mut refused } += 1;
        }
    }
    assert!(accepted > 0 && refused > 0);
}

#[test]
fn a_damaged_jar_is_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 2] =
        [("Language$Marker.class", &class_bytes("Language$Marker")), ("META-INF/MANIFEST.MF", b"Multi-Release: true")];
    let paths = jar(folder.path(), &files).unwrap().entries().to_vec();
    let original = fs::read(&paths[0]).unwrap();
    let loads = |seed: &u64| {
        fs::write(&paths[0], mutate(&original, *seed)).unwrap();
        ClassPath::open(&jdk().home, &paths).and_then(|class_path| class_path.load("Language$Marker")).is_ok()
    };
    let loaded = (0..rounds()).filter(loads).count() as u64;
    assert!(0 < loaded && loaded < rounds());
}

#[test]
fn damaged_code_runs_or_stops() {
    let jdk = JDKS.last().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (mut returned, mut refused) = (0, 0);
    for (name, original) in samples(jdk) {
        for seed in 0..rounds() {
            fs::write(folder.path().join(format!("{name}.class")), mutate(&original, seed)).unwrap();
            let class_path =
                Arc::new(ClassPath::open(&jdk.home, &[folder.path().to_owned(), jdk.classes.clone()]).unwrap());
            let Ok(class) = class_path.load(name) else { continue };
            let intact = jdk.class_path.load(name).unwrap();
            let mut vm = jvm_interp::Interpreter::new(class_path, None, ());
            vm.set_limits(Limits { steps: 100_000, depth: 100, memory: 1 << 20 });
            for (method, before) in class.methods.iter().zip(&intact.methods) {
                let is_same = method.code().is_ok_and(|code| {
                    code.map(|code| &code.instructions) == before.code().unwrap().map(|code| &code.instructions)
                });
                if is_same || !method.access.is_static() {
                    continue;
                }
                let argument = |ty: &Type| Slot::concrete(matches!(ty, Type::Prim(_)).into());
                let arguments: Vec<_> = method.ty.parameters.iter().map(argument).collect();
                match vm.run(|vm| vm.invoke(&MemberRef::new(name, &method.name, &method.descriptor), &arguments)) {
                    Ok(_) => returned += 1,
                    Err(Stop::Threw(exception)) => _ = vm.thrown(Slot::concrete(exception)),
                    Err(_) => refused += 1,
                }
                vm.changed_statics();
            }
        }
        fs::remove_file(folder.path().join(format!("{name}.class"))).unwrap();
    }
    assert!(returned > 0 && refused > 0);
}
