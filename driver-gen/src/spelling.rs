//! Stores the interpreter's names and types as the strings that a class file uses, through `#[serde(with)]`.

use jvm_interp::classfile::MemberRef;
use jvm_interp::{Prim, Type};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub trait Spelled: Sized {
    fn spell(&self) -> String;
    fn read(text: &str) -> Option<Self>;
}

impl Spelled for Type {
    fn spell(&self) -> String {
        self.descriptor()
    }

    fn read(text: &str) -> Option<Self> {
        Type::parse(text)
    }
}

impl Spelled for Option<Type> {
    fn spell(&self) -> String {
        self.as_ref().map_or("V".to_owned(), Type::descriptor)
    }

    fn read(text: &str) -> Option<Self> {
        if text == "V" { Some(None) } else { Type::parse(text).map(Some) }
    }
}

impl Spelled for Prim {
    fn spell(&self) -> String {
        self.keyword().to_owned()
    }

    fn read(text: &str) -> Option<Self> {
        Prim::ALL.into_iter().find(|prim| prim.keyword() == text)
    }
}

/// `a/B.name;(I)V`. Neither `.` nor `;` can be part of a name.
impl Spelled for MemberRef {
    fn spell(&self) -> String {
        format!("{}.{};{}", self.class, self.name, self.descriptor)
    }

    fn read(text: &str) -> Option<Self> {
        let (class, rest) = text.split_once('.')?;
        let (name, descriptor) = rest.split_once(';')?;
        Some(MemberRef::new(class, name, descriptor))
    }
}

pub fn serialize<T: Spelled, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&value.spell())
}

pub fn deserialize<'de, T: Spelled, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer)?;
    T::read(&text).ok_or_else(|| D::Error::custom(format!("`{text}` is no type or member")))
}
