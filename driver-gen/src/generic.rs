//! Reads generic signatures (JVMS 4.7.9.1), as far as building arguments needs them.

use jvm_interp::classfile::{ClassFile, Method};
use jvm_interp::{ClassPath, Prim, Type};

use crate::input_kind::accepts_double;

/// Deeper than any real signature, and shallow enough for the stack.
const MAX_DEPTH: u32 = 32;

/// A type with its type arguments. A wildcard stands for its bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Generic {
    Prim(Prim),
    Class(String, Vec<Generic>),
    Array(Box<Generic>),
    Variable(String),
    Unbounded,
}

impl Generic {
    pub fn raw(ty: &Type) -> Generic {
        match ty {
            Type::Prim(prim) => Generic::Prim(*prim),
            Type::Class(name) => Generic::Class(name.clone(), Vec::new()),
            Type::Array(element) => Generic::Array(Box::new(Generic::raw(element))),
        }
    }

    /// The type, if it has no type arguments or variables anywhere.
    pub fn plain(&self) -> Option<Type> {
        match self {
            Generic::Prim(prim) => Some(Type::Prim(*prim)),
            Generic::Class(name, arguments) if arguments.is_empty() => Some(Type::class(name)),
            Generic::Array(element) => element.plain().map(Type::array),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Generic] {
        match self {
            Generic::Class(_, arguments) => arguments,
            _ => &[],
        }
    }
}

/// The generic types of a method's parameters and result, or their erasures where the signature doesn't tell.
pub fn method_types(method: &Method) -> (Vec<Generic>, Option<Generic>) {
    let declared = method.signature.as_deref().and_then(|text| Reader(text).method());
    // The signature of an inner class's constructor leaves out the outer instance.
    declared.filter(|(parameters, _)| parameters.len() == method.ty.parameters.len()).unwrap_or_else(|| {
        (method.ty.parameters.iter().map(Generic::raw).collect(), method.ty.result.as_ref().map(Generic::raw))
    })
}

/// The generic types of a method's parameters. A type variable that can't stand for `Double` is replaced by its bound.
pub fn parameter_types(class_path: &ClassPath, class: &ClassFile, method: &Method) -> Vec<Generic> {
    let declared = [&method.signature, &class.signature].into_iter().flatten();
    let bounds: Vec<(String, Generic)> = declared.filter_map(|text| Reader(text).type_parameters()).flatten().collect();
    method_types(method).0.iter().map(|ty| with_bounds(class_path, ty, &bounds)).collect()
}

fn with_bounds(class_path: &ClassPath, ty: &Generic, bounds: &[(String, Generic)]) -> Generic {
    match ty {
        Generic::Variable(name) => match bounds.iter().find(|(variable, _)| variable == name) {
            Some((_, Generic::Class(bound, _))) if !accepts_double(class_path, bound) => {
                Generic::Class(bound.clone(), vec![Generic::Unbounded])
            }
            _ => ty.clone(),
        },
        Generic::Class(name, arguments) => Generic::Class(
            name.clone(),
            arguments.iter().map(|argument| with_bounds(class_path, argument, bounds)).collect(),
        ),
        Generic::Array(element) => Generic::Array(Box::new(with_bounds(class_path, element, bounds))),
        _ => ty.clone(),
    }
}

/// The names of a class's type parameters, and its direct supertypes.
pub fn class_types(class: &ClassFile) -> (Vec<String>, Vec<Generic>) {
    class.signature.as_deref().and_then(|text| Reader(text).class()).unwrap_or_else(|| {
        let supertypes = class.super_name.iter().chain(&class.interfaces);
        (Vec::new(), supertypes.map(|name| Generic::Class(name.clone(), Vec::new())).collect())
    })
}

/// The first bound of each of a class's type parameters.
pub fn class_bounds(class: &ClassFile) -> Vec<Generic> {
    let parameters = class.signature.as_deref().and_then(|text| Reader(text).type_parameters());
    parameters.into_iter().flatten().map(|(_, bound)| bound).collect()
}

pub fn is_generic(class: &ClassFile) -> bool {
    class.signature.as_deref().is_some_and(|text| text.starts_with('<'))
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

    fn method(mut self) -> Option<(Vec<Generic>, Option<Generic>)> {
        self.type_parameters()?;
        self.eat('(').then_some(())?;
        let mut parameters = Vec::new();
        while !self.eat(')') {
            parameters.push(self.ty(0)?);
        }
        Some((parameters, if self.eat('V') { None } else { Some(self.ty(0)?) }))
    }

    fn class(mut self) -> Option<(Vec<String>, Vec<Generic>)> {
        let parameters = self.type_parameters()?.into_iter().map(|(name, _)| name).collect();
        let mut supertypes = Vec::new();
        while !self.0.is_empty() {
            supertypes.push(self.ty(0)?);
        }
        Some((parameters, supertypes))
    }

    /// Each type parameter, with its first bound.
    fn type_parameters(&mut self) -> Option<Vec<(String, Generic)>> {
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
                parameters.push((name, bounds.into_iter().next()?));
            }
        }
        Some(parameters)
    }

    fn ty(&mut self, depth: u32) -> Option<Generic> {
        let letter = self.0.chars().next().filter(|_| depth < MAX_DEPTH)?;
        self.eat(letter);
        match letter {
            '*' => Some(Generic::Unbounded),
            '+' | '-' => self.ty(depth + 1),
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
            class("java/util/List", vec![class("java/lang/Number", vec![])]),
            class("a/B$C", vec![]),
        ];
        assert_eq!(Reader(text).method(), Some((expected, None)));
    }

    #[test]
    fn refuses_every_truncation_and_endless_nesting() {
        let text = "<T:Ljava/lang/Object;>(Ljava/util/List<TT;>;)TT;";
        assert!((0..text.len()).all(|end| Reader(&text[..end]).method().is_none()));
        assert_eq!(Reader(&format!("({}I)V", "[".repeat(60_000))).method(), None);
    }
}
