//! Sorts the types of inputs by how their values are built.

use jvm_interp::classfile::Origin;
use jvm_interp::names::{CLASS, STRING};
use jvm_interp::{ClassPath, Prim};

pub const ARRAY_LIST: &str = "java/util/ArrayList";
pub const LINKED_HASH_SET: &str = "java/util/LinkedHashSet";
pub const LINKED_HASH_MAP: &str = "java/util/LinkedHashMap";
pub const OPTIONAL: &str = "java/util/Optional";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    Boxed(Prim),
    /// A supertype of `Double`, such as `Object`, `Number` or `Comparable`.
    AnyNumber,
    Text,
    Class,
    List,
    Set,
    Map,
    Optional,
    Iterator,
    /// It is built by its own constructors, factories or constants, or is a lambda.
    Other,
}

impl InputKind {
    pub fn of(class_path: &ClassPath, class: &str) -> InputKind {
        if let Some(prim) = Prim::from_box_class(class) {
            return InputKind::Boxed(prim);
        }
        if !is_of_jdk(class_path, class) {
            return InputKind::Other;
        }
        // The upper bound keeps out marker interfaces such as `Cloneable`, which say nothing about the value.
        let is_between = |lower, upper| class_path.is_subtype(class, upper) && class_path.is_subtype(lower, class);
        match class {
            CLASS => InputKind::Class,
            OPTIONAL => InputKind::Optional,
            "java/util/Iterator" => InputKind::Iterator,
            _ if accepts_double(class_path, class) => InputKind::AnyNumber,
            _ if is_between(STRING, "java/lang/CharSequence") => InputKind::Text,
            _ if is_between(ARRAY_LIST, "java/lang/Iterable") => InputKind::List,
            _ if is_between(LINKED_HASH_SET, "java/util/Set") => InputKind::Set,
            _ if is_between(LINKED_HASH_MAP, "java/util/Map") => InputKind::Map,
            _ => InputKind::Other,
        }
    }
}

pub fn is_of_jdk(class_path: &ClassPath, class: &str) -> bool {
    class_path.load(class).is_ok_and(|class| class.origin == Origin::Jdk)
}

/// Whether a `Double` is an instance of `class`. It is what a type variable stands for wherever it can.
pub fn accepts_double(class_path: &ClassPath, class: &str) -> bool {
    class_path.is_subtype(Prim::Double.box_class(), class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_sorted_by_its_place_in_the_hierarchy() {
        let class_path = ClassPath::open(&common::jdks()[0], &[]).unwrap();
        let cases = [
            ("java/lang/Short", InputKind::Boxed(Prim::Short)),
            ("java/io/Serializable", InputKind::AnyNumber),
            ("java/lang/CharSequence", InputKind::Text),
            ("java/util/AbstractList", InputKind::List),
            ("java/util/AbstractSet", InputKind::Set),
            ("java/util/AbstractMap", InputKind::Map),
            ("java/util/SortedSet", InputKind::Other),
            ("java/lang/Cloneable", InputKind::Other),
            ("java/lang/Class", InputKind::Class),
            ("java/util/Absent", InputKind::Other),
        ];
        for (class, kind) in cases {
            assert_eq!(InputKind::of(&class_path, class), kind, "{class}");
        }
    }
}
