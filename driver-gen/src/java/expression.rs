//! Expressions, with the casts that make javac pick the member that the search ran.

use jvm_interp::classfile::MemberRef;
use jvm_interp::names::{OBJECT, STRING};
use jvm_interp::{MethodType, Prim, Type};

use super::Writer;
use super::literal::{literal_with, string_literal};
use crate::generic::{Generic, method_types};
use crate::lambda::Lambda;
use crate::scope::{Target, is_inner};
use crate::script::{Expr, Scalar, result_type};

impl Writer<'_> {
    pub(super) fn literal(&mut self, scalar: Scalar) -> String {
        literal_with(scalar, &mut |class| self.class_name(class))
    }

    pub(super) fn boxed_literal(&mut self, scalar: Scalar) -> String {
        format!("{}.valueOf({})", self.class_name(scalar.0.box_class()), self.literal(scalar))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Null => "null".to_owned(),
            Expr::Scalar { value, .. } => self.literal(*value),
            Expr::Boxed { value, .. } => self.boxed_literal(*value),
            Expr::Text(text) => string_literal(text.encode_utf16()),
            Expr::Array { element, items, .. } => {
                format!("new {}[] {}", self.type_name(element), self.array_initialiser(items))
            }
            Expr::Collection { element, items, distinct } => self.collection(element, items, *distinct),
            Expr::Lambda(lambda) => format!("({}) {}", self.lambda_type(lambda), lambda.source()),
            Expr::Local(step) => self.method.source_of(*step),
            Expr::Field { object: None, field } => {
                let declared = self.scope.load(&field.class);
                self.note_deprecation(declared.is_some_and(|class| {
                    class.fields.iter().any(|known| *known.name == *field.name && known.deprecated)
                }));
                format!("{}.{}", self.class_name(&field.class), field.name)
            }
            Expr::Field { object: Some(object), field } => {
                format!("{}.{}", self.subject(object, field, false), field.name)
            }
            Expr::Element(array, index) => format!("{}[{index}]", self.expr(array)),
            Expr::Call { receiver, method, arguments } => self.call(receiver.as_deref(), method, arguments),
        }
    }

    /// The erased type that javac gives the expression; `None` for `null` and `void`.
    pub(super) fn static_type(&self, expr: &Expr) -> Option<Type> {
        match expr {
            Expr::Null => None,
            Expr::Scalar { value, .. } => Some(Type::Prim(value.0)),
            Expr::Boxed { value, .. } => Some(Type::class(value.0.box_class())),
            Expr::Text(_) => Some(Type::class(STRING)),
            Expr::Array { element, .. } => Some(element.clone().array()),
            Expr::Collection { distinct, .. } => Some(Type::class(collection_class(*distinct))),
            Expr::Lambda(lambda) => Some(Type::class(&lambda.method.class)),
            Expr::Local(step) => self.method.type_of(*step),
            Expr::Field { field, .. } => Type::parse(&field.descriptor),
            Expr::Element(array, _) => match self.static_type(array)? {
                Type::Array(element) => Some(*element),
                _ => None,
            },
            Expr::Call { method, .. } => result_type(method),
        }
    }

    pub(super) fn array_initialiser(&mut self, items: &[Expr]) -> String {
        let item = |item: &Expr| match item {
            Expr::Array { .. } | Expr::Collection { .. } => self.expr(item),
            Expr::Scalar { value: Scalar(Prim::Byte | Prim::Short, raw), .. } => (*raw as i64).to_string(),
            _ => self.item(item),
        };
        let items: Vec<String> = items.iter().map(item).collect();
        format!("{{{}}}", items.join(", "))
    }

    /// An item of an array or list, where boxing is implied.
    fn item(&mut self, item: &Expr) -> String {
        if let Expr::Boxed { value, .. } = item { self.literal(*value) } else { self.expr(item) }
    }

    fn collection(&mut self, element: &Type, items: &[Expr], distinct: bool) -> String {
        let class = self.class_name(collection_class(distinct));
        if items.is_empty() {
            return format!("new {class}<>()");
        }
        let is_plain = items.iter().all(|item| matches!(item, Expr::Boxed { .. } | Expr::Text(_)));
        let witness = if is_plain { String::new() } else { format!("<{}>", self.type_name(element)) };
        let items: Vec<String> = match items {
            [Expr::Null] => vec![format!("({}) null", self.type_name(element))],
            _ => items.iter().map(|item| self.item(item)).collect(),
        };
        format!("new {class}<>({}.{witness}asList({}))", self.class_name("java/util/Arrays"), items.join(", "))
    }

    fn lambda_type(&mut self, lambda: &Lambda) -> String {
        let arguments: Vec<String> =
            lambda.type_arguments.iter().map(|class| self.type_name(&Type::class(class))).collect();
        let interface = self.class_name(&lambda.method.class);
        if arguments.is_empty() { interface } else { format!("{interface}<{}>", arguments.join(", ")) }
    }

    /// What stands before the dot. A subclass could have other overloads, so it is cast if `exactly`.
    fn subject(&mut self, object: &Expr, member: &MemberRef, exactly: bool) -> String {
        let (source, owner) = (self.expr(object), Type::class(&member.class));
        let fits = match self.static_type(object) {
            Some(Type::Class(class)) if exactly => *class == *member.class && !self.is_parameterised(object),
            Some(Type::Class(class)) => {
                self.scope.class_path.is_subtype(&class, &member.class) && self.scope.can_name(&class)
            }
            _ => false,
        };
        if fits { source } else { format!("(({}) {source})", self.type_name(&owner)) }
    }

    fn call(&mut self, receiver: Option<&Expr>, method: &MemberRef, arguments: &[Expr]) -> String {
        let target = self.scope.resolve(&method.class, &method.name, &method.descriptor);
        if let Some(target) = &target {
            self.note_deprecation(target.method().deprecated);
            self.method.thrown.extend(target.method().exceptions.iter().cloned());
        }
        let mut sources = self.arguments(method, target.as_ref(), arguments);
        let owner = Type::class(&method.class);
        let callee = match (receiver, target) {
            (Some(receiver), _) => format!("{}.{}", self.subject(receiver, method, !arguments.is_empty()), method.name),
            (None, Some(target)) if target.is_constructor() && is_inner(&target.class) && !sources.is_empty() => {
                self.type_name(&owner);
                let simple = target.class.nesting.as_ref().and_then(|nesting| nesting.simple_name.clone());
                let outer = sources.remove(0);
                let outer = if outer.starts_with('(') { format!("({outer})") } else { outer };
                format!("{outer}.new {}", simple.unwrap_or_default())
            }
            (None, _) if &*method.name == "<init>" => format!("new {}", self.type_name(&owner)),
            (None, _) => format!("{}.{}", self.class_name(&method.class), method.name),
        };
        format!("{callee}({})", sources.join(", "))
    }

    fn arguments(&mut self, method: &MemberRef, target: Option<&Target>, arguments: &[Expr]) -> Vec<String> {
        let parameters = MethodType::parse(&method.descriptor).map(|ty| ty.parameters).unwrap_or_default();
        let generics = match target {
            Some(target) => method_types(target.method()).0,
            None => parameters.iter().map(Generic::raw).collect(),
        };
        let is_overloaded = self.is_overloaded(method, arguments.len());
        let typed = arguments.iter().zip(parameters.iter().zip(&generics));
        typed.map(|(argument, (ty, generic))| self.argument(argument, ty, generic, is_overloaded)).collect()
    }

    fn argument(&mut self, argument: &Expr, ty: &Type, generic: &Generic, is_overloaded: bool) -> String {
        let has_exact_type = self.static_type(argument).as_ref() == Some(ty);
        let is_plain = generic.plain().is_some();
        let has_plain_arguments =
            !generic.arguments().is_empty() && generic.arguments().iter().all(|argument| argument.plain().is_some());
        let needs_cast = match argument {
            Expr::Null => true,
            Expr::Boxed { value, .. } if !is_overloaded => return self.literal(*value),
            Expr::Lambda(lambda) if has_exact_type && !is_overloaded && lambda.type_arguments.is_empty() => {
                return lambda.source();
            }
            _ if is_overloaded && !has_exact_type => true,
            _ if is_plain => false,
            _ if self.has_planned_type_arguments(argument) => !has_plain_arguments,
            _ => !has_exact_type || self.is_parameterised(argument),
        };
        let source = self.expr(argument);
        if !is_plain && (needs_cast || !self.has_planned_type_arguments(argument)) {
            self.note_raw_type();
        }
        if needs_cast { format!("({}) {source}", self.type_name(ty)) } else { source }
    }

    /// Whether the expression's type arguments were taken from the parameter's.
    fn has_planned_type_arguments(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Collection { .. } | Expr::Lambda(_) => true,
            Expr::Local(step) => self.method.is_collection(*step),
            _ => false,
        }
    }

    /// Whether javac may see type arguments on the expression, which needn't be those that are wanted.
    fn is_parameterised(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Field { field, .. } => self.scope.load(&field.class).is_some_and(|class| {
                class.fields.iter().any(|known| *known.name == *field.name && known.signature.is_some())
            }),
            Expr::Call { method, .. } if &*method.name != "<init>" => {
                let target = self.scope.resolve(&method.class, &method.name, &method.descriptor);
                target.is_some_and(|target| target.method().signature.is_some())
            }
            _ => self.has_planned_type_arguments(expr),
        }
    }

    fn is_overloaded(&self, method: &MemberRef, arity: usize) -> bool {
        let mut classes = self.scope.supertypes(&method.class);
        classes.extend(self.scope.load(OBJECT));
        classes.truncate(if &*method.name == "<init>" { 1 } else { usize::MAX });
        let parameters = |descriptor: &str| descriptor.split(')').next().map(str::to_owned);
        classes.iter().flat_map(|class| &class.methods).any(|other| {
            *other.name == *method.name
                && (other.ty.parameters.len() == arity || other.access.is_varargs())
                && parameters(&other.descriptor) != parameters(&method.descriptor)
        })
    }
}

fn collection_class(distinct: bool) -> &'static str {
    if distinct { "java/util/LinkedHashSet" } else { "java/util/ArrayList" }
}
