//! Expressions, apart from calls.

use jvm_interp::names::{CLASS, STRING};
use jvm_interp::{Prim, Type};

use super::limits::MAX_INPUT_PARTS;
use super::literal::{literal_with, string_literal};
use super::test_method::{BODY_WIDTH, THROWN};
use super::wrap::{indented, wrap};
use super::{Audience, Warning, Writer};
use crate::filling::Filling;
use crate::input_kind::{ARRAY_LIST, LINKED_HASH_MAP, LINKED_HASH_SET};
use crate::lambda::Lambda;
use crate::script::{Expr, Scalar, result_type};
use crate::subtyping::is_erased_subtype;

impl Writer<'_> {
    pub(super) fn literal(&mut self, scalar: Scalar) -> String {
        literal_with(scalar, &mut |class| self.class_name(class))
    }

    pub(super) fn boxed_literal(&mut self, scalar: Scalar) -> String {
        format!("{}.valueOf({})", self.class_name(scalar.0.box_class()), self.literal(scalar))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        let can_move = matches!(expr, Expr::Array { .. } | Expr::Collection { .. })
            && self.audience == Audience::Compiler
            && !expr.contains(|part| matches!(part, Expr::Local(_)));
        let is_large = || match expr {
            Expr::Array { items, .. } if Filling::of(items).is_some() => true,
            Expr::Collection { items, .. } if Filling::of(items).is_some() => false,
            _ => self.method.input_parts + expr.size() > MAX_INPUT_PARTS,
        };
        if can_move && is_large() {
            return self.call_of_input_method(expr);
        }
        self.method.input_parts += 1;
        self.method.uses_generic_member |=
            matches!(expr, Expr::Call { .. } | Expr::Field { .. }) && self.is_parameterised(expr);
        self.inline_expr(expr)
    }

    /// Moves an array or a collection into a method of its own, since it takes statements or the current method is full.
    fn call_of_input_method(&mut self, expr: &Expr) -> String {
        let parts_of_caller = std::mem::take(&mut self.method.input_parts);
        let statement = match self.filled_array("items", expr) {
            Some(filling) => format!("{filling}\nreturn items;"),
            None => format!("return {};", self.inline_expr(expr)),
        };
        self.method.input_parts = parts_of_caller + 1;
        let ty = self.declared_type(expr);
        let throws = match expr.contains(|part| matches!(part, Expr::Call { .. })) {
            true => format!(" throws {}", self.note_throwable()),
            false => String::new(),
        };
        let name = format!("largeInput{}", self.input_methods.len() + 1);
        let body = indented(&wrap(&statement, BODY_WIDTH).join("\n"));
        self.input_methods.push(indented(&format!("private static {ty} {name}(){throws} {{\n{body}}}")));
        format!("{name}()")
    }

    /// Makes the test method declare `Throwable`, and gives that name.
    pub(super) fn note_throwable(&mut self) -> String {
        self.method.thrown.push("java/lang/Throwable".to_owned());
        self.class_name("java/lang/Throwable")
    }

    /// The type of an array or a collection.
    fn declared_type(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Collection { element, distinct, .. } => {
                format!("{}<{}>", self.class_name(collection_class(*distinct)), self.type_name(element))
            }
            _ => self.type_name(&self.static_type(expr).expect("an array has a type")),
        }
    }

    fn inline_expr(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Null => "null".to_owned(),
            Expr::Scalar { value, .. } => self.literal(*value),
            Expr::Boxed { value, .. } => self.boxed_literal(*value),
            Expr::Text(text) => string_literal(text.encode_utf16()),
            Expr::Array { element, items, .. } => {
                format!("new {}[] {}", self.type_name(element), self.array_initialiser(items))
            }
            Expr::Collection { element, items, distinct, .. } => self.collection(element, items, *distinct),
            Expr::Class(ty) => {
                // Without its type arguments, a class is no raw type here.
                let suppressed = self.suppressed.clone();
                let name = self.type_name(ty);
                self.suppressed.retain(|warning| suppressed.contains(warning) || *warning == Warning::Deprecation);
                format!("{name}.class")
            }
            Expr::Map { key, value } => {
                format!("new {}{}()", self.class_name(LINKED_HASH_MAP), self.diamond(&[key, value]))
            }
            Expr::Stub { stub, arguments } => self.anonymous_class(stub, arguments),
            Expr::StandardInput(text) => {
                let [system, stream, charsets] =
                    ["java/lang/System", "java/io/ByteArrayInputStream", "java/nio/charset/StandardCharsets"]
                        .map(|class| self.class_name(class));
                format!(
                    "{system}.setIn(new {stream}({}.getBytes({charsets}.UTF_8)))",
                    string_literal(text.encode_utf16())
                )
            }
            Expr::Lambda(lambda) if !self.writes_lambdas() => {
                let interface = self.lambda_type(lambda);
                self.lambda_as_class(lambda, &interface)
            }
            Expr::Lambda(lambda) => format!("({}) {}", self.lambda_type(lambda), lambda.source()),
            Expr::Local(step) => self.method.source_of(*step),
            Expr::Field { object, field } if self.is_hidden_field(field) => {
                self.reflected_read(object.as_deref(), field)
            }
            Expr::Assign { place, value } => self.assignment(place, value),
            Expr::Thrown => THROWN.to_owned(),
            Expr::Field { object: None, field } => {
                let declared = self.scope.load(&field.class);
                self.note_deprecation(declared.is_some_and(|class| {
                    class.fields.iter().any(|known| *known.name == *field.name && known.deprecated)
                }));
                format!("{}.{}", self.class_name(&field.class), field.name)
            }
            Expr::Field { object: Some(object), field } => {
                format!("{}.{}", self.receiver(object, field, None), field.name)
            }
            Expr::Element(array, index) => format!("{}[{index}]", self.expr(array)),
            Expr::Call { receiver, method, arguments } => self.call(receiver.as_deref(), method, arguments),
        }
    }

    fn assignment(&mut self, place: &Expr, value: &Expr) -> String {
        if let Expr::Field { object, field } = place
            && (self.is_hidden_field(field) || self.is_generic_field(field))
        {
            return self.reflected_write(object.as_deref(), field, value);
        }
        let (target, source) = (self.expr(place), self.expr(value));
        match self.static_type(place).filter(|ty| self.needs_downcast(value, ty)) {
            Some(ty) => format!("{target} = ({}) {source}", self.type_name(&ty)),
            None => format!("{target} = {source}"),
        }
    }

    /// Whether the expression is declared as a supertype of what it is used as, as the result of `list.get` can be.
    pub(super) fn needs_downcast(&self, expr: &Expr, wanted: &Type) -> bool {
        let is_declared = matches!(expr, Expr::Local(_) | Expr::Field { .. }) && self.audience == Audience::Compiler;
        let own = self.static_type(expr).filter(|_| is_declared).map(|own| self.scope.nameable(&own));
        own.is_some_and(|own| !is_erased_subtype(self.scope, &own, wanted))
    }

    /// The erased type that javac gives the expression; `None` for `null` and `void`.
    pub(super) fn static_type(&self, expr: &Expr) -> Option<Type> {
        match expr {
            Expr::Null | Expr::Assign { .. } | Expr::StandardInput(_) => None,
            Expr::Class(_) => Some(Type::class(CLASS)),
            Expr::Map { .. } => Some(Type::class(LINKED_HASH_MAP)),
            Expr::Stub { stub, .. } => Some(Type::class(&stub.class)),
            Expr::Scalar { value, .. } => Some(Type::Prim(value.0)),
            Expr::Boxed { value, .. } => Some(Type::class(value.0.box_class())),
            Expr::Text(_) => Some(Type::class(STRING)),
            Expr::Array { element, .. } => Some(element.clone().array()),
            Expr::Collection { distinct, .. } => Some(Type::class(collection_class(*distinct))),
            Expr::Lambda(lambda) => Some(Type::class(&lambda.method.class)),
            Expr::Local(step) => self.method.type_of(*step),
            Expr::Thrown => Some(Type::class("java/lang/Throwable")),
            Expr::Field { field, .. } => Type::parse(&field.descriptor),
            Expr::Element(array, _) => match self.static_type(array)? {
                Type::Array(element) => Some(*element),
                _ => None,
            },
            Expr::Call { method, .. } => result_type(method),
        }
    }

    fn array_initialiser(&mut self, items: &[Expr]) -> String {
        if let Some(start) = self.first_items(items) {
            return format!("{{{start}}}");
        }
        let item = |item: &Expr| match item {
            Expr::Scalar { value: Scalar(Prim::Byte | Prim::Short, raw), .. } => (*raw as i64).to_string(),
            _ => self.item(item),
        };
        let items: Vec<String> = items.iter().map(item).collect();
        self.method.input_parts += items.len();
        format!("{{{}}}", items.join(", "))
    }

    /// An item of an array or list, where boxing is implied.
    pub(super) fn item(&mut self, item: &Expr) -> String {
        if let Expr::Boxed { value, .. } = item { self.literal(*value) } else { self.expr(item) }
    }

    fn collection(&mut self, element: &Type, items: &[Expr], distinct: bool) -> String {
        let class = self.class_name(collection_class(distinct)) + &self.diamond(&[element]);
        if items.is_empty() {
            return format!("new {class}()");
        }
        let is_plain = items.iter().all(|item| matches!(item, Expr::Boxed { .. } | Expr::Text(_)));
        let type_argument = if is_plain { String::new() } else { format!("<{}>", self.type_name(element)) };
        let items: Vec<String> = match items {
            _ if Filling::of(items).is_some() => {
                vec![self.expr(&Expr::Array { element: element.clone(), items: items.to_vec(), length_input: None })]
            }
            [Expr::Null] => vec![format!("({}) null", self.type_name(element))],
            _ => items.iter().map(|item| self.item(item)).collect(),
        };
        format!("new {class}({}.{type_argument}asList({}))", self.class_name("java/util/Arrays"), items.join(", "))
    }

    pub(super) fn writes_lambdas(&self) -> bool {
        self.scope.has_lambdas() || self.audience == Audience::Person
    }

    /// Java 7 infers no type arguments from the parameter that an object is passed for.
    fn diamond(&mut self, arguments: &[&Type]) -> String {
        let written = if self.writes_lambdas() { &[] } else { arguments };
        format!("<{}>", Vec::from_iter(written.iter().map(|argument| self.type_name(argument))).join(", "))
    }

    fn lambda_type(&mut self, lambda: &Lambda) -> String {
        let arguments: Vec<String> =
            lambda.type_arguments.iter().map(|class| self.type_name(&Type::class(class))).collect();
        let interface = self.class_name(&lambda.method.class);
        if arguments.is_empty() { interface } else { format!("{interface}<{}>", arguments.join(", ")) }
    }
}

fn collection_class(distinct: bool) -> &'static str {
    if distinct { LINKED_HASH_SET } else { ARRAY_LIST }
}
