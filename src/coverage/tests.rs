//! Coverage of the fixtures, against the real JaCoCo.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use common::{Counts, files_in, java_version, javac, jdks, root, run_with_coverage};
use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Interpreter, Slot};
use tempfile::TempDir;

use super::*;

/// The fixtures, as one JDK compiles them.
struct Fixtures {
    jdk: PathBuf,
    folder: TempDir,
    class_path: Arc<ClassPath>,
    map: Arc<CoverageMap>,
}

impl Fixtures {
    fn compile(jdk: &Path) -> Fixtures {
        let mut sources = files_in(&root().join("tests/fixtures/coverage"), "java");
        sources.retain(|source| java_version(jdk) >= 21 || !source.ends_with("Patterns.java"));
        let folder = tempfile::tempdir().unwrap();
        javac(jdk, &sources, &[], folder.path());
        let class_path = Arc::new(ClassPath::open(jdk, &[folder.path().to_owned()]).unwrap());
        let classes: Vec<_> =
            class_path.class_names(0).unwrap().iter().map(|name| class_path.load(name).unwrap()).collect();
        Fixtures { jdk: jdk.to_owned(), folder, class_path, map: Arc::new(CoverageMap::new(&classes)) }
    }

    fn method(&self, class: &str, name: &str) -> &WatchedMethod {
        let mut methods = self.map.methods_of(class).map(|key| &self.map.methods()[key as usize]);
        methods.find(|method| method.class.methods[method.index].name == name).unwrap()
    }

    fn interpret(&self, classes: &[&str], input: u64) -> Measured {
        let mut interpreter = Interpreter::new(self.class_path.clone(), Some(self.map.clone()), ());
        let mut marks = Vec::new();
        for class in classes {
            let run = MemberRef::new(class, "run", "(I)V");
            interpreter.run(|interpreter| interpreter.invoke(&run, &[Slot::concrete(input)])).expect(class);
            marks.extend(interpreter.marks());
        }
        marks.extend(interpreter.initialiser_marks());
        self.map.measure(marks)
    }

    fn assert_equal(&self, measured: &Measured, jacoco: &common::Coverage, case: &str) {
        let pair = |counter: Counter| (counter.covered, counter.total);
        let mut ours = BTreeMap::new();
        for (key, watched) in (0..).zip(self.map.methods()).filter(|(_, watched)| watched.counted) {
            let method = &watched.class.methods[watched.index];
            let counts =
                Counts { branches: pair(measured.branches(key)), instructions: pair(measured.instructions(key)) };
            ours.insert((&watched.class.name, format!("{}{}", method.name, method.descriptor)), counts);
        }
        for (class, coverage) in &jacoco.classes {
            for (method, counts) in &coverage.methods {
                let found = ours.remove(&(class, method.clone()));
                assert_eq!(found, Some(*counts), "{class}.{method}, {case}, {:?}", self.jdk);
            }
        }
        assert_eq!(ours, BTreeMap::new(), "JaCoCo leaves these out, {:?}", self.jdk);

        for ((source, number), line) in &jacoco.lines {
            let mut methods =
                (0..).zip(self.map.methods()).filter(|(_, m)| m.class.source_file.as_ref() == Some(source));
            let covered = methods.any(|(key, _)| measured.covers_line(key, *number));
            assert_eq!(covered, line.covered, "{source}:{number}, {case}, {:?}", self.jdk);
        }
    }
}

fn fixtures() -> impl Iterator<Item = Fixtures> {
    jdks().into_iter().map(|jdk| Fixtures::compile(&jdk))
}

#[test]
fn counts_equal_those_of_jacoco() {
    for fixtures in fixtures() {
        let runnable =
            fixtures.map.methods().iter().filter(|watched| watched.class.methods[watched.index].name == "run");
        let classes: Vec<&str> = runnable.map(|watched| watched.class.name.as_str()).collect();
        for input in 0..4 {
            let text = input.to_string();
            let arguments = [&["Main", &text], &classes[..]].concat();
            let (_, jacoco) = run_with_coverage(&fixtures.jdk, fixtures.folder.path(), &[], &arguments);
            fixtures.assert_equal(&fixtures.interpret(&classes, input), &jacoco, &format!("input {input}"));
        }
    }
}

#[test]
fn edges_branches_and_marks_agree() {
    for Fixtures { map, .. } in fixtures() {
        for (mark, edge) in (0..).zip(map.edges()) {
            assert_eq!(map.edge_at(edge.method, edge.from, edge.to), Some(mark));
            assert_eq!((map.method_of_mark(mark), map.branches_covered_by(mark)), (edge.method, &[][..]));
            assert!(edge.branch.is_none_or(|branch| map.branches()[branch as usize].edges.contains(&mark)));
        }
        for (key, method) in (0..).zip(map.methods()) {
            for mark in method.marks.clone() {
                let measured = map.measure([mark]);
                let covered: Vec<u32> = method.branches.clone().filter(|&branch| measured.is_covered(branch)).collect();
                assert_eq!((map.method_of_mark(mark), map.branches_covered_by(mark)), (key, &covered[..]));
            }
        }
        assert!(map.methods_of("Missing").is_empty());
    }
}

#[test]
fn a_branch_of_a_finally_block_has_an_edge_in_each_copy() {
    for fixtures in fixtures() {
        let method = fixtures.method("Finally", "manyExits");
        let copies = method.branches.clone().map(|branch| fixtures.map.branches()[branch as usize].edges.len());
        assert_eq!(copies.collect::<Vec<_>>(), [1, 1, 4, 4]);
    }
}

#[test]
fn a_condition_reads_as_its_source() {
    let readable = [
        "(double) a / b > 0.5",
        "(long) a * b > wide",
        "(long) a << b == wide",
        "-((long) a) > wide",
        "(int) (float) a != a",
        "(double) wide == a",
        "a * wide > b",
        "(int) wide < a - (b - 1)",
        "((a + b) & 1) == 0",
        "flags[a]",
        "!flags[a]",
        "bytes[a] != 0",
    ];
    let joined = "(a > 0 ? a : b) > 3";
    let method = |(number, condition)| {
        format!("void m{number}(int a, int b, long wide, boolean[] flags, byte[] bytes) {{ if ({condition}) a++; }}")
    };
    let methods: String = readable.iter().chain([&joined]).enumerate().map(method).collect();
    let source = format!("class Conditions {{ {methods} }}");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Conditions.java");
    std::fs::write(&path, source).unwrap();
    javac(&jdks()[0], &[path], &[], folder.path());
    let class_path = ClassPath::open(&jdks()[0], &[folder.path().to_owned()]).unwrap();
    let map = CoverageMap::new(&[class_path.load("Conditions").unwrap()]);

    // Of a method's last two edges, the first leads into the body of its `if`.
    let found: Vec<_> = map.methods()[1..].iter().map(|method| map.condition(method.edges.end - 2)).collect();
    let expected: Vec<_> = readable.iter().map(|&text| Some(text.to_owned())).chain([None]).collect();
    assert_eq!(found, expected);
}
