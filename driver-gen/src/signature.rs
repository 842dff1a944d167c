//! Reads generic signatures (JVMS 4.7.9.1).

use jvm_interp::Prim;
use jvm_interp::classfile::{ClassFile, Field, Method};

use crate::generic::Generic;

/// Deeper than any real signature, and shallow enough for the stack.
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeParameter {
    pub name: String,
    /// There is at least one.
    pub bounds: Vec<Generic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodSignature {
    pub type_parameters: Vec<TypeParameter>,
    pub parameters: Vec<Generic>,
    pub result: Option<Generic>,
}

impl MethodSignature {
    /// The signature of the descriptor, which has no type arguments or variables.
    pub fn erased(method: &Method) -> MethodSignature {
        MethodSignature {
            type_parameters: Vec::new(),
            parameters: method.ty.parameters.iter().map(Generic::raw).collect(),
            result: method.ty.result.as_ref().map(Generic::raw),
        }
    }

    /// `None` if the method has no signature, or a damaged one.
    pub fn declared(method: &Method) -> Option<MethodSignature> {
        Reader(method.signature.as_deref()?).method()
    }
}

pub struct ClassSignature {
    pub type_parameters: Vec<TypeParameter>,
    pub supertypes: Vec<Generic>,
}

impl ClassSignature {
    pub fn of(class: &ClassFile) -> ClassSignature {
        class.signature.as_deref().and_then(|text| Reader(text).class()).unwrap_or_else(|| {
            let names = class.super_name.iter().chain(&class.interfaces);
            let supertypes = names.map(|name| Generic::Class(name.clone(), Vec::new())).collect();
            ClassSignature { type_parameters: Vec::new(), supertypes }
        })
    }
}

/// `None` if the field's signature is damaged.
pub fn field_type(field: &Field) -> Option<Generic> {
    field.signature.as_deref().map_or_else(|| Some(Generic::raw(&field.ty)), |text| Reader(text).ty(0))
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn eat(&mut self, letter: char) -> bool {
        self.0.strip_prefix(letter).map(|rest| self.0 = rest).is_some()
    }

    fn until(&mut self, ends: &[char]) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at(self.0.find(ends)?);
        self.0 = rest;
        Some(taken)
    }

    fn method(mut self) -> Option<MethodSignature> {
        let type_parameters = self.type_parameters()?;
        self.eat('(').then_some(())?;
        let mut parameters = Vec::new();
        while !self.eat(')') {
            parameters.push(self.ty(0)?);
        }
        let result = if self.eat('V') { None } else { Some(self.ty(0)?) };
        Some(MethodSignature { type_parameters, parameters, result })
    }

    fn class(mut self) -> Option<ClassSignature> {
        let type_parameters = self.type_parameters()?;
        let mut supertypes = Vec::new();
        while !self.0.is_empty() {
            supertypes.push(self.ty(0)?);
        }
        Some(ClassSignature { type_parameters, supertypes })
    }

    fn type_parameters(&mut self) -> Option<Vec<TypeParameter>> {
        let mut parameters = Vec::new();
        if self.eat('<') {
            while !self.eat('>') {
                let name = self.until(&[':'])?.to_owned();
                let mut bounds = Vec::new();
                while self.eat(':') {
                    if !self.0.starts_with(':') {
                        bounds.push(self.ty(0)?);
                    }
                }
                parameters.push((!bounds.is_empty()).then_some(TypeParameter { name, bounds })?);
            }
        }
        Some(parameters)
    }

    fn ty(&mut self, depth: u32) -> Option<Generic> {
        let letter = self.0.chars().next().filter(|_| depth < MAX_DEPTH)?;
        self.eat(letter);
        match letter {
            '*' => Some(Generic::Unbounded),
            '+' => Some(Generic::Extends(Box::new(self.ty(depth + 1)?))),
            '-' => Some(Generic::Super(Box::new(self.ty(depth + 1)?))),
            '[' => Some(Generic::Array(Box::new(self.ty(depth + 1)?))),
            'T' => {
                let name = self.until(&[';'])?.to_owned();
                self.eat(';').then_some(Generic::Variable(name))
            }
            'L' => self.class_type(depth),
            _ => Prim::from_descriptor(letter).map(Generic::Prim),
        }
    }

    fn class_type(&mut self, depth: u32) -> Option<Generic> {
        let mut name = String::new();
        loop {
            name.push_str(self.until(&['<', '.', ';'])?);
            let mut arguments = Vec::new();
            if self.eat('<') {
                while !self.eat('>') {
                    arguments.push(self.ty(depth + 1)?);
                }
            }
            if !self.eat('.') {
                return self.eat(';').then_some(Generic::Class(name, arguments));
            }
            name.push('$');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_bounds_wildcards_and_inner_classes() {
        let text = "<T::Ljava/lang/Comparable<TT;>;>([TT;Ljava/util/List<+Ljava/lang/Number;>;La/B<*>.C;)V";
        let class = |name: &str, arguments| Generic::Class(name.to_owned(), arguments);
        let expected = vec![
            Generic::Array(Box::new(Generic::Variable("T".to_owned()))),
            class("java/util/List", vec![Generic::Extends(Box::new(class("java/lang/Number", vec![])))]),
            class("a/B$C", vec![]),
        ];
        assert_eq!(Reader(text).method().unwrap().parameters, expected);
    }

    #[test]
    fn refuses_every_truncation_and_endless_nesting() {
        let text = "<T:Ljava/lang/Object;>(Ljava/util/List<TT;>;)TT;";
        assert!((0..text.len()).all(|end| Reader(&text[..end]).method().is_none()));
        assert_eq!(Reader(&format!("({}I)V", "[".repeat(60_000))).method(), None);
    }
}
