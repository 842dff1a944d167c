//! Written tests compile and pass, under javac and JUnit.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use common::{javac, jdks, judge};
use driver_gen::{Catalog, Check, Junit, Plan, Scope, Statics, Target, TestCase, Value, write_test_class};
use jvm_interp::ClassPath;

/// `print` prints, and every other method throws.
fn test_of(catalog: &Catalog, scope: &Scope, target: &Target) -> TestCase {
    let name = &target.method().name;
    let printed = (name == "print").then(|| "done".to_owned());
    let expected = if printed.is_some() { Value::Unknown } else { Value::Threw("java/io/IOException".to_owned()) };
    TestCase {
        name: format!("{name}Works"),
        purpose: "Calls it.".to_owned(),
        script: Plan::new(catalog, scope, target).unwrap().script(&mut |_| 0),
        checks: vec![Check::exact(expected)],
        printed,
        statics: Statics::Untouched,
        assumed_math: Vec::new(),
        suspected_fault: None,
    }
}

#[test]
fn a_test_compiles_whatever_its_method_declares_that_it_throws() {
    let (jdk, folder) = (&jdks()[0], tempfile::tempdir().unwrap());
    let classes = folder.path().join("classes");
    javac(jdk, &[Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java/Throwing.java")], &[], &classes);
    let class_path = Arc::new(ClassPath::open(jdk, std::slice::from_ref(&classes)).unwrap());
    let class = class_path.load("Throwing").unwrap();
    let (scope, catalog) = (Scope::of(&class_path, &class), Catalog::new(class_path, vec![0]));
    let targets = Target::all(&class).filter(|target| scope.can_call(target));
    let tests: Vec<TestCase> = targets.map(|target| test_of(&catalog, &scope, &target)).collect();

    for (junit, plain_catches) in [(Junit::Four, 1), (Junit::Five, 0)] {
        let source = write_test_class(&scope, junit, &class.name, &tests);
        let written = tempfile::tempdir().unwrap();
        fs::write(written.path().join("ThrowingPolywalkTest.java"), &source).unwrap();
        let verdict = judge(jdk, &classes, &[], written.path(), &[]);
        assert_eq!((verdict.passed, verdict.failed), (4, 0), "{}", verdict.output);
        assert_eq!(source.matches("catch (IOException expected)").count(), plain_catches, "{source}");
    }
}
