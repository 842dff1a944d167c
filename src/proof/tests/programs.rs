//! The prover on compiled classes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use common::{files_in, jdks, root, run};
use jvm_interp::ClassPath;
use jvm_interp::classfile::{ClassFile, Origin};
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

use crate::coverage::CoverageMap;
use crate::proof::{DeadBranch, Prover};

struct Fixtures {
    folder: TempDir,
    class_path: Arc<ClassPath>,
}

impl Fixtures {
    fn compile(jdk: &Path, options: &[&str]) -> Fixtures {
        let folder = tempfile::tempdir().unwrap();
        let mut javac = Command::new(jdk.join("bin/javac"));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-g"]).args(options).arg("-d").arg(folder.path());
        run(javac.args(files_in(&root().join("tests/fixtures/proof"), "java")));
        Fixtures { class_path: Arc::new(ClassPath::open(jdk, &[folder.path().to_owned()]).unwrap()), folder }
    }

    /// Each line of a source file that has dead branches, with the comment that should mark it.
    fn dead_lines(&self, source: &str) -> BTreeMap<u32, String> {
        let names = self.class_path.class_names(0).unwrap();
        let classes = names.iter().map(|name| self.class_path.load(name).unwrap());
        let classes: Vec<_> = classes.filter(|class| class.source_file.as_deref() == Some(source)).collect();
        let (map, prover) = (CoverageMap::new(&classes), Prover::new(self.class_path.clone()));
        let dead: BTreeMap<_, _> = classes.iter().flat_map(|class| prover.dead_branches(&map, class)).collect();
        let comment = |verdict: &DeadBranch| match verdict {
            DeadBranch::Never { reason: Some(reason) } => format!("never: {reason}"),
            DeadBranch::Never { reason: None } => "never".to_owned(),
            DeadBranch::Behind(cause) => {
                assert!(matches!(dead[cause], DeadBranch::Never { .. }));
                "behind".to_owned()
            }
        };
        dead.iter()
            .map(|(&branch, verdict)| (map.branches()[branch as usize].line.unwrap(), comment(verdict)))
            .collect()
    }

    /// The names of the methods that call one of `Live`'s.
    fn callers(&self, method: &str) -> Option<Vec<String>> {
        let live = self.class_path.load("Live").unwrap();
        let index = live.methods.iter().position(|found| found.name == method).unwrap();
        Prover::new(self.class_path.clone()).nest(&live).callers_of("Live", index).map(names)
    }
}

fn names(methods: Vec<(Arc<ClassFile>, usize)>) -> Vec<String> {
    methods.iter().map(|(class, index)| format!("{}.{}", class.name, class.methods[*index].name)).collect()
}

fn assert_marked_lines_are_dead(fixtures: &Fixtures) {
    let source = std::fs::read_to_string(root().join("tests/fixtures/proof/Dead.java")).unwrap();
    let comment = |(number, line): (u32, &str)| Some((number, line.split_once(" // ")?.1.to_owned()));
    assert_eq!(fixtures.dead_lines("Dead.java"), (1..).zip(source.lines()).filter_map(comment).collect());
    assert_eq!(fixtures.dead_lines("Live.java"), BTreeMap::new());
}

#[test]
fn the_marked_branches_are_dead_and_a_nest_knows_its_callers() {
    for jdk in jdks() {
        let fixtures = Fixtures::compile(&jdk, &[]);
        assert_marked_lines_are_dead(&fixtures);
        assert_eq!(fixtures.callers("inInitialiser").unwrap(), ["Live.calls", "Live$Units.<clinit>"]);
        assert_eq!(fixtures.callers("inAnonymous").unwrap(), ["Live.calls", "Live$Units$1.toString"]);
        for open in ["calls", "referenced", "named", "annotated", "uncalled", "onlyRecursive"] {
            assert_eq!(fixtures.callers(open), None, "{open}");
        }
        let size = fixtures.class_path.load("Dead$Size").unwrap();
        let writers = Prover::new(fixtures.class_path.clone()).nest(&size).writers_of("Dead$Size", 0);
        assert_eq!(writers.map(names).unwrap(), ["Dead$Size.<init>"]);

        // The missing class could call anything.
        std::fs::remove_file(fixtures.folder.path().join("Live$Units.class")).unwrap();
        let class_path = Arc::new(ClassPath::open(&jdk, &[fixtures.folder.path().to_owned()]).unwrap());
        assert_eq!(Fixtures { class_path, ..fixtures }.callers("inInitialiser"), None);
    }
}

#[test]
fn a_nest_is_found_in_class_files_before_java_11() {
    let fixtures = Fixtures::compile(&jdks()[0], &["--release", "8"]);
    assert_marked_lines_are_dead(&fixtures);
    let deepest = fixtures.class_path.load("Live$Units$1").unwrap();
    let nest = Prover::new(fixtures.class_path.clone()).nest(&deepest);
    let all = fixtures.class_path.class_names(0).unwrap();
    assert!(nest.classes().iter().map(|class| &class.name).eq(all.iter().filter(|name| name.starts_with("Live"))));
    assert!(fixtures.callers("inInitialiser").unwrap()[1].starts_with("Live.access$"));
}

#[test]
fn a_damaged_class_causes_no_panic() {
    let fixtures = Fixtures::compile(&jdks()[0], &[]);
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
    let mut proved = 0;
    for name in ["Dead", "Dead$Size"] {
        let original = fixtures.class_path.resource(&format!("{name}.class")).unwrap().unwrap();
        for _ in 0..1000 {
            let mut bytes = original.clone();
            bytes[random.random_range(original.len() / 3..original.len())] = random.random();
            let Ok(class) = ClassFile::parse(&bytes, Origin::Folder(0)) else { continue };
            let class = Arc::new(class);
            let map = CoverageMap::new(std::slice::from_ref(&class));
            proved += Prover::new(fixtures.class_path.clone()).dead_branches(&map, &class).len();
        }
    }
    assert!(proved > 0);
}
