//! The names of classes. Everywhere but in text for people they are internal: `java/util/Map$Entry`.

pub const OBJECT: &str = "java/lang/Object";
pub const STRING: &str = "java/lang/String";
pub const CLASS: &str = "java/lang/Class";
pub(crate) const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

/// The name of a class or package as `Class.getName` spells it: `java.util.Map$Entry`.
pub fn dotted(name: &str) -> String {
    name.replace('/', ".")
}

/// Empty for the unnamed package.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}

/// The name without its package: `Map$Entry`.
pub fn unqualified(class: &str) -> &str {
    class.rsplit_once('/').map_or(class, |(_, name)| name)
}
