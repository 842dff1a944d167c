//! A whole test class.

use std::collections::BTreeMap;

use jvm_interp::names::{dotted, unqualified};

use super::literal::ascii;
use super::{Junit, Writer};
use crate::scope::Scope;
use crate::test_case::{Restore, Statics, TestCase};

/// The internal name of the test class for a top-level class.
pub fn test_class_name(scope: &Scope, class: &str) -> String {
    scope.qualify(&format!("{}PolywalkTest", unqualified(class)))
}

/// The source of the test class for the top-level `class`. It is all ASCII.
pub fn write_test_class(scope: &Scope, junit: Junit, class: &str, tests: &[TestCase]) -> String {
    let mut writer = Writer::new(scope, junit);
    let qualified = test_class_name(scope, class);
    let name = unqualified(&qualified);
    // The class under test has the first claim on its simple name.
    writer.class_name(class);

    let mut members = Vec::new();
    let restores = restores(tests);
    if !restores.is_empty() {
        members.push(writer.restore_method(&restores));
    }
    members.extend(tests.iter().map(|test| writer.test_method(test)));
    members.extend(writer.support.clone().into_iter().map(|support| writer.support_method(support, name)));

    let mut annotations = String::new();
    if !writer.suppressed.is_empty() {
        let warnings: Vec<String> = writer.suppressed.iter().map(|warning| format!("\"{warning}\"")).collect();
        annotations = format!("@{}({{{}}})\n", writer.class_name("java/lang/SuppressWarnings"), warnings.join(", "));
    }
    let package = match scope.package.as_str() {
        "" => String::new(),
        package => format!("package {};\n\n", dotted(package)),
    };
    let imports = writer.imports.declarations(&scope.package);
    ascii(&format!("{package}{imports}{annotations}{}class {name} {{\n{}}}\n", writer.visibility(), members.join("\n")))
}

/// Each field that any test changes, once.
fn restores(tests: &[TestCase]) -> Vec<&Restore> {
    let all =
        tests.iter().flat_map(|test| if let Statics::Restored(restores) = &test.statics { &restores[..] } else { &[] });
    let by_field: BTreeMap<_, _> =
        all.map(|restore| ((restore.field(), matches!(restore, Restore::Assign(..))), restore)).collect();
    by_field.into_values().collect()
}
