//! Assertions on values and exceptions.

use jvm_interp::classfile::{MemberRef, Method};
use jvm_interp::names::{OBJECT, STRING};
use jvm_interp::{Bits, Prim, Type};

use super::limits::MAX_ASSERTED_LENGTH;
use super::literal::{java_hash_code, string_literal};
use super::test_method::THROWN;
use super::{Framework, Writer};
use crate::script::Scalar;
use crate::value::Value;

/// Of a string that is too long to assert whole, this many characters are.
const ASSERTED_START: usize = 40;

/// An expression whose value is asserted.
pub struct Actual {
    pub source: String,
    pub ty: Type,
}

impl Writer<'_> {
    /// The statements that assert `expected`. There are none for a value that says nothing.
    pub(super) fn assertions(&mut self, actual: &Actual, expected: &Value, tolerance: f64) -> Vec<String> {
        let source = &actual.source;
        let statement = match expected {
            Value::Unknown | Value::Threw(_) => return Vec::new(),
            Value::Array { element, length, items } => {
                return self.array_assertions(actual, element, *length, items, tolerance);
            }
            Value::Text(units) if is_too_long(expected) => return self.long_text_assertions(actual, units),
            Value::Null => self.assert("assertNull", &[source]),
            Value::Object => self.assert("assertNotNull", &[source]),
            Value::Scalar(scalar) => self.scalar_assertion(source, *scalar, tolerance),
            Value::Boxed(scalar) if tolerance > 0.0 && scalar.floating().is_some() => {
                let boxed = self.cast(actual, &Type::class(scalar.0.box_class()));
                self.scalar_assertion(&format!("{boxed}.{}Value()", scalar.0.keyword()), *scalar, tolerance)
            }
            Value::Enum { class, name } if !self.can_name_constant(class, name) => {
                let name = string_literal(name.encode_utf16());
                let actual = format!("(({}<?>) {source}).name()", self.class_name("java/lang/Enum"));
                self.assert("assertEquals", &[&name, &actual])
            }
            Value::Boxed(_) | Value::Text(_) | Value::Enum { .. } => {
                let expected = self.value(expected);
                self.assert("assertEquals", &[&expected, source])
            }
        };
        vec![statement]
    }

    /// `arguments` are in JUnit's order, with the expected value first.
    pub(super) fn assert(&mut self, method: &str, arguments: &[&str]) -> String {
        let (method, mut arguments) = (self.name_in_framework(method), arguments.to_vec());
        if self.framework == Framework::TestNg && method == "assertEquals" {
            arguments.swap(0, 1);
        }
        format!("{}({});", self.framework_method(method), arguments.join(", "))
    }

    fn name_in_framework<'n>(&self, method: &'n str) -> &'n str {
        if self.framework == Framework::TestNg && method == "assertArrayEquals" { "assertEquals" } else { method }
    }

    /// JUnit 4.11 can't compare arrays of booleans, nor TestNG 6 those with a NaN or with a tolerance.
    pub(super) fn can_compare_arrays(&self, element: &Type, items: &[Value], tolerance: f64) -> bool {
        let is_nan = |item: &Value| item.scalar().and_then(Scalar::floating).is_some_and(f64::is_nan);
        let (class, delta) = match (self.framework, element) {
            (Framework::TestNg, Type::Prim(_)) if items.iter().any(is_nan) => return false,
            (Framework::Junit4, Type::Prim(Prim::Boolean)) => ("org/junit/Assert", String::new()),
            (Framework::TestNg, Type::Prim(prim)) if tolerance > 0.0 && prim.num().is_floating() => {
                ("org/testng/Assert", element.descriptor())
            }
            _ => return true,
        };
        let descriptor = format!("([{0}[{0}{delta})V", element.descriptor());
        let name = self.name_in_framework("assertArrayEquals");
        self.scope.load(class).is_none_or(|class| class.method(name, &descriptor).is_some())
    }

    /// An expression for a value that has one.
    pub(super) fn value(&mut self, value: &Value) -> String {
        match value {
            Value::Scalar(scalar) => self.literal(without_payload(*scalar)),
            Value::Boxed(scalar) => self.boxed_literal(without_payload(*scalar)),
            Value::Text(units) => string_literal(units.iter().copied()),
            Value::Enum { class, name } if self.can_name_constant(class, name) => {
                format!("{}.{name}", self.class_name(class))
            }
            Value::Enum { class, name } => {
                let (base, class) = (self.class_name("java/lang/Enum"), self.class_name(class));
                format!("{base}.valueOf({class}.class, {})", string_literal(name.encode_utf16()))
            }
            Value::Array { element, items, .. } => {
                let item = |item: &Value| match item {
                    Value::Scalar(Scalar(Prim::Byte | Prim::Short, raw)) => (*raw as i64).to_string(),
                    Value::Boxed(scalar) => self.literal(without_payload(*scalar)),
                    _ => self.value(item),
                };
                let items: Vec<String> = items.iter().map(item).collect();
                let element = if matches!(element, Type::Prim(_)) { element.clone() } else { Type::class(OBJECT) };
                format!("new {}[] {{{}}}", self.type_name(&element), items.join(", "))
            }
            Value::Null | Value::Unknown | Value::Object | Value::Threw(_) => "null".to_owned(),
        }
    }

    fn can_name_constant(&self, class: &str, name: &str) -> bool {
        self.scope.can_name(class) && self.scope.has_member(&MemberRef::new(class, name, &format!("L{class};")))
    }

    fn long_text_assertions(&mut self, actual: &Actual, units: &[u16]) -> Vec<String> {
        let text = self.cast(actual, &Type::class(STRING));
        let start = string_literal(units[..ASSERTED_START].iter().copied());
        let hash = java_hash_code(units.iter().copied());
        vec![
            self.assert("assertEquals", &[&units.len().to_string(), &format!("{text}.length()")]),
            self.assert("assertEquals", &[&start, &format!("{text}.substring(0, {ASSERTED_START})")]),
            self.assert("assertEquals", &[&hash.to_string(), &format!("{text}.hashCode()")]),
        ]
    }

    fn scalar_assertion(&mut self, actual: &str, expected: Scalar, tolerance: f64) -> String {
        if expected.0 == Prim::Boolean {
            return self.assert(if expected.1 == 0 { "assertFalse" } else { "assertTrue" }, &[actual]);
        }
        let literal = self.literal(without_payload(expected));
        // With a tolerance, TestNG 6 takes no NaN for another.
        let is_exact = self.framework == Framework::TestNg && expected.floating().is_some_and(f64::is_nan);
        let tolerance = if is_exact { 0.0 } else { tolerance };
        self.compare("assertEquals", [&literal, actual], expected.0, tolerance)
    }

    /// JUnit 4 insists on a delta for floating-point numbers.
    fn compare(&mut self, method: &str, [expected, actual]: [&str; 2], prim: Prim, tolerance: f64) -> String {
        if !prim.num().is_floating() || (tolerance == 0.0 && self.framework != Framework::Junit4) {
            return self.assert(method, &[expected, actual]);
        }
        let raw = if prim == Prim::Float { (tolerance as f32).raw() } else { tolerance.raw() };
        let delta = self.literal(Scalar(prim, raw));
        self.assert(method, &[expected, actual, &delta])
    }

    fn cast(&mut self, actual: &Actual, ty: &Type) -> String {
        if actual.ty == *ty { actual.source.clone() } else { self.cast_source(&actual.source, ty) }
    }

    fn array_assertions(
        &mut self,
        actual: &Actual,
        element: &Type,
        length: u32,
        items: &[Value],
        tolerance: f64,
    ) -> Vec<String> {
        let (array, declared_element) = match (&actual.ty, element) {
            (Type::Array(declared), _) => (actual.source.clone(), (**declared).clone()),
            (_, Type::Prim(_)) => (self.cast(actual, &element.clone().array()), element.clone()),
            _ => (self.cast(actual, &Type::class(OBJECT).array()), Type::class(OBJECT)),
        };
        let is_whole = items.len() == length as usize;
        let has_literal = |item: &Value| match item {
            Value::Scalar(_) | Value::Text(_) | Value::Null => !is_too_long(item),
            Value::Boxed(_) => tolerance == 0.0,
            _ => false,
        };
        let mut statements = Vec::new();
        let is_literal =
            !items.is_empty() && items.iter().all(has_literal) && self.can_compare_arrays(element, items, tolerance);
        if !is_whole || !is_literal {
            statements.push(self.assert("assertEquals", &[&length.to_string(), &format!("{array}.length")]));
        }
        if is_literal {
            let expected = self.value(&Value::Array { element: element.clone(), length, items: items.to_vec() });
            let start = if is_whole {
                array
            } else {
                format!("{}.copyOf({array}, {})", self.class_name("java/util/Arrays"), items.len())
            };
            let prim = if let Type::Prim(prim) = element { *prim } else { Prim::Int };
            statements.push(self.compare("assertArrayEquals", [&expected, &start], prim, tolerance));
            return statements;
        }
        for (index, item) in items.iter().enumerate().filter(|(_, item)| **item != Value::Object) {
            let actual = Actual { source: format!("{array}[{index}]"), ty: declared_element.clone() };
            statements.extend(self.assertions(&actual, item, tolerance));
        }
        statements
    }

    /// The statements that make `call`, of `method`, expect it to throw, and make further `checks` on the exception.
    pub(super) fn exception_assertion(
        &mut self,
        call: &str,
        method: Option<&MemberRef>,
        class: &str,
        checks: Vec<String>,
    ) -> Vec<String> {
        let exception = self.scope.nameable(&Type::class(class));
        let name = self.type_name(&exception);
        if self.framework == Framework::Junit5 {
            let assertion = self.assert("assertThrows", &[&format!("{name}.class"), &format!("() -> {call}")]);
            if checks.is_empty() {
                return vec![assertion];
            }
            let declaration = format!("{name} {THROWN} = {assertion}");
            return [vec![declaration], checks].concat();
        }
        // JUnit 4 has `assertThrows` only since 4.13, and Java 7 no lambdas. `fail` is outside the `try`, which could catch its error.
        let mut lines = vec!["try {".to_owned(), format!("    {call};")];
        if !self.is_checked(class) || method.is_some_and(|method| self.declares(method, class)) {
            lines.push(format!("}} catch ({name} {}) {{", if checks.is_empty() { "expected" } else { THROWN }));
        } else {
            // javac refuses to catch a checked exception that the call doesn't declare.
            lines.push(format!("}} catch ({} {THROWN}) {{", self.class_name("java/lang/Throwable")));
            lines.push(format!("    if (!({THROWN} instanceof {name})) throw {THROWN};"));
        }
        lines.extend(checks.iter().map(|check| format!("    {check}")));
        let message = string_literal(format!("expected {name}").encode_utf16());
        lines.extend(["    return;".to_owned(), "}".to_owned(), self.assert("fail", &[&message])]);
        lines
    }

    pub(super) fn is_checked(&self, exception: &str) -> bool {
        let is_a = |class| self.scope.class_path.is_subtype(exception, class);
        !is_a("java/lang/RuntimeException") && !is_a("java/lang/Error")
    }

    /// Whether the `throws` clause covers the exception. A clause with a type variable, which has a `^` in the
    /// signature, doesn't count, since javac may infer an unchecked exception for it.
    fn declares(&self, method: &MemberRef, exception: &str) -> bool {
        self.scope.resolve(&method.class, &method.name, &method.descriptor).is_some_and(|target| {
            let Method { signature, exceptions, .. } = target.method();
            signature.as_ref().is_none_or(|signature| !signature.contains('^'))
                && exceptions.iter().any(|declared| self.scope.class_path.is_subtype(exception, declared))
        })
    }
}

/// Whether the value is a string that takes several assertions, and so needs a variable.
pub fn is_too_long(value: &Value) -> bool {
    matches!(value, Value::Text(units) if units.len() > MAX_ASSERTED_LENGTH)
}

/// JUnit takes all NaNs as equal, and which one a computation gives is not portable.
fn without_payload(scalar: Scalar) -> Scalar {
    match (scalar.0, scalar.floating()) {
        (Prim::Float, Some(value)) if value.is_nan() => Scalar(Prim::Float, f32::NAN.abs().raw()),
        (_, Some(value)) if value.is_nan() => Scalar(Prim::Double, f64::NAN.abs().raw()),
        _ => scalar,
    }
}
