//! The helper methods that a test class carries, since tests need only their framework.

use jvm_interp::classfile::MemberRef;

use super::Writer;
use super::limits::MAX_RESTORES;
use super::wrap::indented;
use crate::script::Expr;
use crate::test_case::Restore;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    Reflection,
    Handles,
    Printing,
    Isolation,
}

impl Support {
    /// Java source in which `<<a/b/C>>` stands for a class, `<<this>>` for the test class, and `<<final>>` for that word in Java 7.
    fn template(self) -> &'static str {
        match self {
            Support::Reflection => include_str!("templates/reflection.txt"),
            Support::Handles => include_str!("templates/handles.txt"),
            Support::Printing => include_str!("templates/printing.txt"),
            Support::Isolation => include_str!("templates/isolation.txt"),
        }
    }
}

impl Writer<'_> {
    pub(super) fn support_method(&mut self, support: Support, test_class: &str) -> String {
        let mut source = String::new();
        let mut rest = support.template();
        while let Some((before, (class, after))) =
            rest.split_once("<<").and_then(|(before, after)| Some((before, after.split_once(">>")?)))
        {
            source += before;
            source += &match class {
                "this" => test_class.to_owned(),
                "final" => if self.scope.has_lambdas() { "" } else { "final " }.to_owned(),
                "java/lang/reflect/Executable" if !self.scope.can_name(class) => {
                    self.class_name("java/lang/reflect/AccessibleObject")
                }
                _ => self.class_name(class),
            };
            rest = after;
        }
        indented(&(source + rest))
    }

    /// They run before each test, since the user's own tests may have changed the fields, and after, for their sake.
    pub(super) fn restore_methods(&mut self, restores: &[&Restore]) -> Vec<String> {
        let name = |number| if number == 1 { String::new() } else { format!("{number}") };
        let parts = (1..).zip(restores.chunks(MAX_RESTORES));
        parts.map(|(number, part)| self.restore_method(&format!("restoreStaticFields{}", name(number)), part)).collect()
    }

    fn restore_method(&mut self, name: &str, restores: &[&Restore]) -> String {
        let statements: String =
            restores.iter().map(|restore| format!("        {}\n", self.restore(restore))).collect();
        let throws = match self.support.contains(&Support::Reflection) {
            true => format!(" throws {}", self.class_name("java/lang/Exception")),
            false => String::new(),
        };
        let (before, after) = (self.annotation("BeforeEach"), self.annotation("AfterEach"));
        format!("    {before}\n    {after}\n    void {name}(){throws} {{\n{statements}    }}\n")
    }

    fn restore(&mut self, restore: &Restore) -> String {
        let direct = self.direct_field(restore.field());
        let read = |writer: &mut Self| {
            direct.clone().unwrap_or_else(|| format!("{}.get(null)", writer.reflected_field(restore.field())))
        };
        match restore {
            Restore::Assign(field, value) => match &direct {
                Some(name) => format!("{name} = {};", self.value(value)),
                None => format!("{}.set(null, {});", self.reflected_field(field), self.value(value)),
            },
            Restore::Refill(_, items) => {
                let length = if let Value::Array { length, .. } = items { *length } else { 0 };
                format!(
                    "{}.arraycopy({}, 0, {}, 0, {length});",
                    self.class_name("java/lang/System"),
                    self.value(items),
                    read(self)
                )
            }
            Restore::Clear(field) => match &direct {
                Some(name) if field.descriptor.contains("List;") => format!("{name}.clear();"),
                _ => format!(
                    "(({}<?>) {}.get(null)).clear();",
                    self.class_name("java/util/List"),
                    self.reflected_field(field)
                ),
            },
        }
    }

    fn direct_field(&mut self, field: &MemberRef) -> Option<String> {
        let is_usable = self.scope.can_name(&field.class) && self.scope.has_member(field);
        is_usable.then(|| self.expr(&Expr::static_field(field.clone())))
    }
}
