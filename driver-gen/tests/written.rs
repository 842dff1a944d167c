//! Written tests compile and pass, under javac and JUnit.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use common::{javac, jdks, judge};
use driver_gen::{
    Catalog, Check, Expr, Framework, Plan, Scalar, Scope, Script, Statics, Step, Target, TestCase, Value,
    write_test_class,
};
use jvm_interp::classfile::{ClassFile, MemberRef};
use jvm_interp::{ClassPath, MethodType, Prim, Type};

/// `print` prints, and every other method throws.
fn test_of(catalog: &Arc<Catalog>, scope: &Scope, target: &Target) -> TestCase {
    let name = &target.method().name;
    let printed = (name == "print").then(|| "done".to_owned());
    let expected = if printed.is_some() { Value::Unknown } else { Value::Threw("java/io/IOException".to_owned()) };
    let script = Plan::new(catalog, scope, target).unwrap().script(&mut |_| 0);
    TestCase { printed, ..passing(format!("{name}Works"), script, expected) }
}

fn passing(name: String, script: Script, expected: Value) -> TestCase {
    TestCase {
        name,
        purpose: "Calls it.".to_owned(),
        script,
        checks: vec![Check::exact(expected)],
        printed: None,
        statics: Statics::Untouched,
        assumed_math: Vec::new(),
        suspected_fault: None,
        uses_reflection: false,
        is_for_mutants: false,
    }
}

/// Compiles a class of `tests/java` into `classes`.
fn compiled(name: &str, classes: &Path) -> (Scope, Arc<ClassFile>) {
    let jdk = &jdks()[0];
    javac(jdk, &[Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/java/{name}.java"))], &[], classes);
    let class_path = Arc::new(ClassPath::open(jdk, &[classes.to_owned()]).unwrap());
    let class = class_path.load(name).unwrap();
    (Scope::of(&class_path, &class), class)
}

/// Writes the tests, checks that they all compile and pass, and gives their source.
fn passing_source(scope: &Scope, framework: Framework, class: &str, tests: &[TestCase]) -> String {
    let (source, written) = (write_test_class(scope, framework, class, tests), tempfile::tempdir().unwrap());
    fs::write(written.path().join(format!("{class}PolywalkTest.java")), &source).unwrap();
    let verdict = judge(&jdks()[0], &scope.class_path.entries()[0], &[], written.path(), &[]);
    assert_eq!((verdict.passed as usize, verdict.failed), (tests.len(), 0), "{}", verdict.output);
    source
}

#[test]
fn a_test_compiles_whatever_its_method_declares_that_it_throws() {
    let classes = tempfile::tempdir().unwrap();
    let (scope, class) = compiled("Throwing", classes.path());
    let catalog = Arc::new(Catalog::new(scope.class_path.clone(), vec![0], Default::default(), Default::default()));
    let targets = Target::all(&class).filter(|target| scope.can_call(target));
    let tests: Vec<TestCase> = targets.map(|target| test_of(&catalog, &scope, &target)).collect();
    assert_eq!(tests.len(), 4);

    for (framework, plain_catches) in [(Framework::Junit4, 1), (Framework::Junit5, 0)] {
        let source = passing_source(&scope, framework, &class.name, &tests);
        assert_eq!(source.matches("catch (IOException expected)").count(), plain_catches, "{source}");
    }
}

fn double(value: u32) -> Scalar {
    Scalar(Prim::Double, (f64::from(value) + 0.5).to_bits())
}

/// A test of a method of `Grid` that takes one argument.
fn grid_test(name: String, (method, descriptor): (&str, &str), argument: Expr, expected: Value) -> TestCase {
    let expr =
        Expr::Call { receiver: None, method: MemberRef::new("Grid", method, descriptor), arguments: vec![argument] };
    let step = Step { expr, ty: MethodType::parse(descriptor).unwrap().result, name: Arc::default() };
    passing(name, Script { steps: vec![step], call: 0 }, expected)
}

/// Each expects 96 doubles that no other has.
fn test_with_many_constants(number: u32) -> TestCase {
    let array = |element, items: Vec<Value>| Value::Array { element, length: items.len() as u32, items };
    let row = |row: u32| {
        array(Type::Prim(Prim::Double), (0..16).map(|at| Value::Scalar(double(96 * number + 16 * row + at))).collect())
    };
    let start = Expr::Scalar { value: Scalar(Prim::Int, (96 * number).into()), input: None };
    let grid = array(Type::Prim(Prim::Double).array(), (0..6).map(row).collect());
    grid_test(format!("from{number}"), ("from", "(I)[[D"), start, grid)
}

/// Its 10,000 doubles take 80 KB of code.
fn test_with_a_large_input() -> TestCase {
    let array = |element, items| Expr::Array { element, items, length_input: None };
    let item = |value| Expr::Scalar { value: double(value), input: None };
    let row = |row: u32| array(Type::Prim(Prim::Double), (0..100).map(|at| item(100 * row + at)).collect());
    let grid = array(Type::Prim(Prim::Double).array(), (0..100).map(row).collect());
    grid_test("last".to_owned(), ("last", "([[D)D"), grid, Value::Scalar(double(9_999)))
}

#[test]
fn tests_that_outgrow_a_method_or_a_constant_pool_are_split() {
    let classes = tempfile::tempdir().unwrap();
    let (scope, _) = compiled("Grid", classes.path());
    let tests: Vec<TestCase> = (0..350).map(test_with_many_constants).chain([test_with_a_large_input()]).collect();
    assert!(passing_source(&scope, Framework::Junit5, "Grid", &tests).contains("\nclass Grid_Part2_PolywalkTest {"));
    assert!(passing_source(&scope, Framework::Junit4, "Grid", &tests).contains("@RunWith(Enclosed.class)"));
}
