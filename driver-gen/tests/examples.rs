//! The objects that compiled tests build from constants.

use std::path::Path;
use std::sync::Arc;

use common::{jar, javac, jdks};
use driver_gen::{Expr, Scope, examples, simple_name};
use jvm_interp::ClassPath;

fn show(expr: &Expr) -> String {
    let list = |items: &[Expr]| items.iter().map(show).collect::<Vec<_>>().join(", ");
    match expr {
        Expr::Scalar { value, input: None } => format!("{}{}", value.number(), value.0.descriptor()),
        Expr::Boxed { value, input: None } => format!("box {}{}", value.number(), value.0.descriptor()),
        Expr::Array { items, .. } => format!("[{}]", list(items)),
        Expr::Field { field, .. } => field.name.to_string(),
        Expr::Call { receiver, method, arguments } => {
            let owner = receiver.as_deref().map_or_else(|| simple_name(&method.class).to_owned(), show);
            format!("{owner}.{}({})", method.name, list(arguments))
        }
        _ if *expr == Expr::Text("tea".to_owned().into()) => "tea".to_owned(),
        Expr::Text(_) => "text".to_owned(),
        other => format!("{other:?}"),
    }
}

#[test]
fn examples_are_the_closed_expressions_that_another_test_could_write() {
    let (jdk, classes) = (&jdks()[0], tempfile::tempdir().unwrap());
    javac(jdk, &[Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java/Shop.java")], &[jar("junit5")], classes.path());
    let class_path = Arc::new(ClassPath::open(jdk, &[classes.path().to_owned(), jar("junit5")]).unwrap());
    let found_in = |test: &str, package: &str| -> Vec<String> {
        let scope = Scope { class_path: class_path.clone(), package: package.to_owned() };
        let found = examples(&scope, &class_path.load(test).unwrap());
        found.iter().map(|(class, expr)| format!("{class}: {}", show(expr))).collect()
    };
    let expected = [
        "Shop$Item: Item.<init>(tea, 250J)",
        "Shop$Size: SMALL",
        "Shop$Item: Item.<init>(BigDecimal.<init>(text), SMALL)",
        "Shop$Item: Item.of(1Z, 97C, box 2D)",
        "Shop$Item: Item.weighing([[1D, 2D], Null])",
        "Shop$Item: NONE",
        "Shop$Item: Item.bundle(Arrays.asList([Item.<init>(tea, 250J), NONE]))",
        "Shop$Order: Order.<init>()",
        "Shop$Order: Order.<init>().add(Null)",
        "Shop$Item: Order.<init>().add(Null).total()",
        "Shop$Item: Item.numbered(9I)",
    ];
    assert_eq!(found_in("BuildingTest", ""), expected);
    assert_eq!(found_in("BuildingTest", "elsewhere"), [""; 0]);
    assert_eq!(found_in("UnusableTest", ""), [""; 0]);
}
