//! Turns the project's own compiled tests into scripts, for `--gaps`.

use std::sync::Arc;

use driver_gen::{Expr, Scalar, Scope, Script, Step, Target};
use jvm_interp::classfile::{Annotation, ClassFile, MemberRef};
use jvm_interp::names::{OBJECT, STRING, dotted, unqualified};
use jvm_interp::{Bits, ClassPath, Prim, Type};

use crate::suite::OwnTest;

const TESTS: [&str; 5] = ["Test", "RepeatedTest", "ParameterizedTest", "TestFactory", "TestTemplate"];
/// In the order in which they run.
const BEFORE: [&str; 6] = ["BeforeSuite", "BeforeAll", "BeforeClass", "Before", "BeforeEach", "BeforeMethod"];
const JUNIT_3: &str = "junit/framework/TestCase";

/// The annotation of JUnit's or TestNG's that has one of these simple names.
fn find<'a>(annotations: &'a [Annotation], names: &[&str]) -> Option<&'a Annotation> {
    annotations.iter().find(|annotation| {
        let is_of_framework = ["org/junit/", "org/testng/"].iter().any(|package| annotation.class.starts_with(package));
        is_of_framework && names.contains(&unqualified(&annotation.class))
    })
}

fn is_disabled(annotations: &[Annotation]) -> bool {
    let is_off = |test: &Annotation| test.numbers.contains(&("enabled".to_owned(), 0));
    find(annotations, &["Ignore", "Disabled"]).is_some() || find(annotations, &["Test"]).is_some_and(is_off)
}

/// The tests of each class in these entries of the class path.
pub fn own_tests(class_path: &Arc<ClassPath>, entries: &[usize]) -> Vec<Vec<OwnTest>> {
    let names = entries.iter().flat_map(|&entry| class_path.class_names(entry).unwrap_or_default());
    let classes = names.filter(|name| !name.contains("PolywalkTest")).filter_map(|name| class_path.load(&name).ok());
    let runnable = classes.filter(|class| !class.access.is_abstract() && !is_disabled(&class.annotations));
    runnable.map(|class| TestClass::new(class_path, class).tests()).filter(|tests| !tests.is_empty()).collect()
}

struct TestClass {
    scope: Scope,
    class: Arc<ClassFile>,
    /// Its own and the inherited ones that it doesn't override. Those of a superclass come first.
    methods: Vec<Target>,
}

/// A script under way.
#[derive(Clone, Default)]
struct Steps {
    all: Vec<Step>,
    /// The step that picks the first row of a table.
    row: Option<usize>,
}

impl Steps {
    fn push(&mut self, expr: Expr) -> Expr {
        self.all.push(Step { expr, ty: None, name: Arc::default() });
        Expr::Local(self.all.len() - 1)
    }

    fn call(&mut self, instance: Option<&Expr>, method: &Target, arguments: Vec<Expr>) -> Expr {
        let receiver = instance.filter(|_| method.needs_receiver()).cloned().map(Box::new);
        self.push(Expr::Call { receiver, method: method.member(), arguments })
    }

    /// The values of a row of the table that `source` gives, as arguments of these types.
    fn row_of(&mut self, instance: Option<&Expr>, source: &Target, types: &[Type]) -> Option<Vec<Expr>> {
        let (method, objects) = (source.method(), format!("()[L{OBJECT};"));
        (method.ty.parameters.is_empty() && self.row.is_none() && (instance.is_some() || !source.needs_receiver()))
            .then_some(())?;
        let table = self.call(instance, source, Vec::new());
        let rows = match method.ty.result.as_ref()? {
            Type::Class(class) if ["Stream", "Collection", "List", "Set"].contains(&unqualified(class)) => {
                Expr::getter(Some(table), MemberRef::new(class, "toArray", &objects))
            }
            Type::Array(element) if !matches!(**element, Type::Prim(_)) => table,
            _ => return None,
        };
        self.row = Some(self.all.len());
        let row = self.push(Expr::Element(Box::new(rows), 0));
        let declared = method.signature.as_ref().unwrap_or(&method.descriptor);
        let values = match types {
            _ if declared.contains("/Arguments;") => self.push(Expr::getter(
                Some(row),
                MemberRef::new("org/junit/jupiter/params/provider/Arguments", "get", &objects),
            )),
            [only] if !declared.contains("<[L") && !declared.contains("[[L") => return Some(vec![unboxed(row, only)]),
            _ => row,
        };
        Some((0..).zip(types).map(|(index, ty)| unboxed(Expr::Element(Box::new(values.clone()), index), ty)).collect())
    }
}

fn unboxed(value: Expr, ty: &Type) -> Expr {
    let Type::Prim(prim) = ty else { return value };
    let class = if matches!(prim, Prim::Boolean | Prim::Char) { prim.box_class() } else { "java/lang/Number" };
    Expr::getter(
        Some(value),
        MemberRef::new(class, &format!("{}Value", prim.keyword()), &format!("(){}", prim.descriptor())),
    )
}

impl TestClass {
    fn new(class_path: &Arc<ClassPath>, class: Arc<ClassFile>) -> TestClass {
        let scope = Scope::of(class_path, &class);
        let is_inherited = |method: &Target| {
            let found = scope.resolve(&class.name, &method.method().name, &method.method().descriptor);
            found.is_some_and(|found| found.class.name == method.class.name)
        };
        let methods = scope.supertypes(&class.name).iter().rev().flat_map(Target::all).filter(is_inherited).collect();
        TestClass { scope, class, methods }
    }

    fn is_junit_3(&self) -> bool {
        self.scope.class_path.is_subtype(&self.class.name, JUNIT_3)
    }

    fn is_test(&self, target: &Target) -> bool {
        let method = target.method();
        let is_plain = method.access.is_public() && target.needs_receiver() && method.ty.result.is_none();
        let is_test = find(&method.annotations, &TESTS).is_some()
            || (is_plain && self.is_junit_3() && method.name.starts_with("test") && method.ty.parameters.is_empty())
            || (is_plain && method.annotations.is_empty() && find(&target.class.annotations, &["Test"]).is_some());
        is_test && !is_disabled(&method.annotations)
    }

    fn tests(&self) -> Vec<OwnTest> {
        let fields = self.scope.supertypes(&self.class.name);
        let has_rule = fields
            .iter()
            .flat_map(|class| &class.fields)
            .any(|field| field.descriptor.ends_with("/ExpectedException;"));
        let test = |target: &Target| {
            let expects = find(&target.method().annotations, &["Test"]).is_some_and(|test| !test.classes.is_empty());
            let cases = self.cases(target).unwrap_or_default();
            OwnTest {
                name: format!("{}#{}", dotted(&self.class.name), target.method().name),
                may_throw: expects || has_rule,
                row_step: cases.first().and_then(|steps| steps.row),
                scripts: cases
                    .into_iter()
                    .map(|steps| Script { call: steps.all.len() - 1, steps: steps.all })
                    .collect(),
            }
        };
        self.methods.iter().filter(|target| self.is_test(target)).map(test).collect()
    }

    /// `None` for a test that only its framework knows how to call.
    fn cases(&self, test: &Target) -> Option<Vec<Steps>> {
        let (mut steps, method) = (Steps::default(), test.method());
        let instance = self.set_up(&mut steps, &method.name).filter(|_| method.ty.result.is_none())?;
        let lists = match self.source_of(test) {
            _ if method.ty.parameters.is_empty() => vec![Vec::new()],
            Some(source) => vec![steps.row_of(Some(&instance), source, &method.ty.parameters)?],
            None => self.listed_arguments(test)?,
        };
        let case = |arguments| {
            let mut steps = steps.clone();
            steps.call(Some(&instance), test, arguments);
            steps
        };
        Some(lists.into_iter().map(case).collect())
    }

    /// Makes an instance, and calls the methods that come before each test.
    fn set_up(&self, steps: &mut Steps, test_name: &str) -> Option<Expr> {
        let annotated = |name| self.methods.iter().filter(move |it| find(&it.method().annotations, &[name]).is_some());
        let before: Vec<&Target> = BEFORE.into_iter().flat_map(annotated).collect();
        before.iter().all(|method| method.method().ty.parameters.is_empty()).then_some(())?;
        before.iter().filter(|it| !it.needs_receiver()).for_each(|method| _ = steps.call(None, method, Vec::new()));
        let constructor =
            Target::all(&self.class).filter(Target::is_constructor).min_by_key(|it| it.method().ty.parameters.len())?;
        let table =
            self.methods.iter().find(|it| find(&it.method().annotations, &["Parameterized$Parameters"]).is_some());
        let arguments = match (&constructor.method().ty.parameters[..], table) {
            ([], Some(_)) => return None,
            (types, Some(table)) => steps.row_of(None, table, types)?,
            ([], None) => Vec::new(),
            ([_], None) if self.is_junit_3() => vec![Expr::Text(test_name.to_owned().into())],
            ([Type::Class(outer)], None) if find(&self.class.annotations, &["Nested"]).is_some() => {
                let outer = self.scope.load(outer).filter(|outer| outer.name.len() < self.class.name.len())?;
                vec![TestClass::new(&self.scope.class_path, outer).set_up(steps, test_name)?]
            }
            _ => return None,
        };
        let instance = steps.call(None, &constructor, arguments);
        let set_up = self.scope.resolve(&self.class.name, "setUp", "()V").filter(|_| self.is_junit_3());
        for method in before.into_iter().filter(|it| it.needs_receiver()).chain(&set_up) {
            steps.call(Some(&instance), method, Vec::new());
        }
        Some(instance)
    }

    /// The method of a `@MethodSource`, or TestNG's data provider.
    fn source_of(&self, test: &Target) -> Option<&Target> {
        let element = |annotation: &Annotation, name: &str| {
            annotation.strings.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone())
        };
        let annotations = &test.method().annotations;
        let name = match find(annotations, &["MethodSource"]) {
            Some(source) if source.strings.len() > 1 => return None,
            Some(source) => element(source, "value").unwrap_or(test.method().name.clone()),
            None => element(find(annotations, &["Test"])?, "dataProvider")?,
        };
        self.methods.iter().find(|source| {
            let given = find(&source.method().annotations, &["DataProvider"]).and_then(|it| element(it, "name"));
            source.method().ty.parameters.is_empty() && *given.as_ref().unwrap_or(&source.method().name) == name
        })
    }

    /// The arguments of each case of a `@ValueSource`, or of a `@CsvSource` without quotes and options.
    fn listed_arguments(&self, test: &Target) -> Option<Vec<Vec<Expr>>> {
        let (source, types) =
            (find(&test.method().annotations, &["ValueSource", "CsvSource"])?, &test.method().ty.parameters);
        let numbers = source.numbers.iter().map(|(element, bits)| match types[..] {
            [Type::Prim(prim)] if *element == format!("{}s", prim.keyword()) => Some(vec![scalar(prim, *bits)]),
            _ => None,
        });
        let lines = source.strings.iter().map(|(element, line)| {
            let cells: Vec<&str> =
                if element == "strings" { vec![line] } else { line.split(',').map(str::trim).collect() };
            let is_plain = element == "strings" || (element == "value" && !line.contains('\'') && !cells.contains(&""));
            (is_plain && cells.len() >= types.len()).then_some(())?;
            types.iter().zip(cells).map(|(ty, cell)| self.parse(cell, ty)).collect()
        });
        numbers.chain(lines).collect()
    }

    fn parse(&self, text: &str, ty: &Type) -> Option<Expr> {
        Some(match ty {
            Type::Prim(Prim::Double) => scalar(Prim::Double, text.parse::<f64>().ok()?.raw()),
            Type::Prim(Prim::Float) => scalar(Prim::Float, text.parse::<f32>().ok()?.raw()),
            Type::Prim(Prim::Boolean) => scalar(Prim::Boolean, text.parse::<bool>().ok()?.into()),
            Type::Prim(Prim::Char) => scalar(Prim::Char, text.encode_utf16().next()?.into()),
            Type::Prim(prim) => scalar(*prim, text.replace('_', "").parse::<i64>().ok()? as u64),
            Type::Class(class) if class == STRING => Expr::Text(text.to_owned().into()),
            Type::Class(class) if self.scope.load(class)?.access.is_enum() => {
                Expr::static_field(MemberRef::new(class, text, &ty.descriptor()))
            }
            _ => return None,
        })
    }
}

fn scalar(prim: Prim, bits: u64) -> Expr {
    Expr::Scalar { value: Scalar(prim, bits), input: None }
}
