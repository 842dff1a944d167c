//! The members that a test can get at only by reflection.

use jvm_interp::Type;
use jvm_interp::classfile::{MemberRef, Origin};
use jvm_interp::names::{OBJECT, dotted};

use super::literal::string_literal;
use super::support::Support;
use super::{Audience, Writer};
use crate::input_kind::is_of_jdk;
use crate::scope::Target;
use crate::script::Expr;

impl Writer<'_> {
    /// `named` is what the call names, and `target` what that stands for.
    pub(super) fn is_hidden_method(&self, named: &MemberRef, target: &Target) -> bool {
        let access = target.method().access;
        let is_closed = !access.is_public() && !self.scope.can_access(&target.class, access);
        self.audience == Audience::Compiler
            && !is_of_jdk(&self.scope.class_path, &named.class)
            && (is_closed || !self.scope.can_name(&named.class))
    }

    pub(super) fn is_hidden_field(&self, field: &MemberRef) -> bool {
        self.audience == Audience::Compiler
            && !(self.scope.can_name(&field.class) && self.scope.has_member(field))
            && self.scope.resolve_field(field).is_some_and(|(class, _)| class.origin != Origin::Jdk)
    }

    /// Whether javac would check a value for the field against type arguments, which a script doesn't have.
    pub(super) fn is_generic_field(&self, field: &MemberRef) -> bool {
        self.audience == Audience::Compiler
            && self.scope.resolve_field(field).is_some_and(|(class, index)| class.fields[index].signature.is_some())
    }

    pub(super) fn reflected_handle(&mut self, target: &Target) -> String {
        self.support.insert(Support::Handles);
        let name = (!target.is_constructor()).then(|| string_literal(target.method().name.encode_utf16()));
        let kind = if target.is_constructor() { "Constructor" } else { "Method" };
        let owner = self.class_object(&Type::class(&target.class.name));
        let parameters = target.method().ty.parameters.iter().map(|ty| self.class_object(ty));
        let arguments: Vec<String> = name.into_iter().chain(parameters).collect();
        format!("opened({owner}.getDeclared{kind}({}))", arguments.join(", "))
    }

    pub(super) fn reflected_field(&mut self, field: &MemberRef) -> String {
        self.support.insert(Support::Reflection);
        let declared = self.scope.resolve_field(field);
        let owner = self.class_object(&Type::class(declared.as_ref().map_or(&*field.class, |(class, _)| &class.name)));
        format!("field({owner}, {})", string_literal(field.name.encode_utf16()))
    }

    pub(super) fn reflected_read(&mut self, object: Option<&Expr>, field: &MemberRef) -> String {
        self.method.thrown.push("java/lang/Exception".to_owned());
        let read = format!("{}.get({})", self.reflected_field(field), self.expr(object.unwrap_or(&Expr::Null)));
        match Type::parse(&field.descriptor).map(|ty| self.scope.nameable(&ty)) {
            Some(ty) if ty != Type::class(OBJECT) => format!("(({}) {read})", self.type_name(&ty)),
            _ => read,
        }
    }

    pub(super) fn reflected_write(&mut self, object: Option<&Expr>, field: &MemberRef, value: &Expr) -> String {
        self.method.thrown.push("java/lang/Exception".to_owned());
        let (field, object) = (self.reflected_field(field), self.expr(object.unwrap_or(&Expr::Null)));
        format!("{field}.set({object}, {})", self.expr(value))
    }

    /// The `Class` of a type, which need not have a name here.
    fn class_object(&mut self, ty: &Type) -> String {
        let name = match ty {
            _ if self.scope.can_name_type(ty) => {
                return match ty {
                    Type::Class(class) => format!("{}.class", self.class_name(class)),
                    _ => format!("{}.class", self.type_name(ty)),
                };
            }
            Type::Class(class) => dotted(class),
            _ => dotted(&ty.descriptor()),
        };
        format!("{}.forName({})", self.class_name("java/lang/Class"), string_literal(name.encode_utf16()))
    }
}
