//! Types with their type arguments.

use jvm_interp::classfile::{ClassFile, Method};
use jvm_interp::{ClassPath, Prim, Type};

use crate::input_kind::accepts_double;
use crate::signature::{ClassSignature, MethodSignature, TypeParameter};

/// Bounds a chain of type variables that bound each other, which in a damaged signature may be a cycle.
const MAX_BOUND_CHAIN: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Generic {
    Prim(Prim),
    Class(String, Vec<Generic>),
    Array(Box<Generic>),
    Variable(String),
    /// The wildcard `?`.
    Unbounded,
    Extends(Box<Generic>),
    Super(Box<Generic>),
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

    /// Replaces each part for which `replacement` gives a type.
    pub fn replace(&self, replacement: &impl Fn(&Generic) -> Option<Generic>) -> Generic {
        let inner = |ty: &Generic| Box::new(ty.replace(replacement));
        replacement(self).unwrap_or_else(|| match self {
            Generic::Class(name, arguments) => {
                Generic::Class(name.clone(), arguments.iter().map(|argument| argument.replace(replacement)).collect())
            }
            Generic::Array(element) => Generic::Array(inner(element)),
            Generic::Extends(bound) => Generic::Extends(inner(bound)),
            Generic::Super(bound) => Generic::Super(inner(bound)),
            _ => self.clone(),
        })
    }

    /// Replaces each of `variables` by the type at the same position in `values`.
    pub fn substitute(&self, variables: &[TypeParameter], values: &[Generic]) -> Generic {
        self.replace(&|part| {
            let Generic::Variable(name) = part else { return None };
            values.get(variables.iter().position(|variable| variable.name == *name)?).cloned()
        })
    }

    /// Replaces each bounded wildcard by its bound, which is a type argument that it accepts.
    fn without_wildcards(&self) -> Generic {
        self.replace(&|part| match part {
            Generic::Extends(bound) | Generic::Super(bound) => Some(bound.without_wildcards()),
            _ => None,
        })
    }

    /// The erasure (JLS 4.6). It is `None` for a wildcard, and for a variable that is not among `variables`.
    pub fn erase(&self, variables: &[TypeParameter]) -> Option<Type> {
        let (mut ty, mut dimensions) = (self, 0);
        while let Generic::Array(element) = ty {
            (ty, dimensions) = (element, dimensions + 1);
        }
        let mut chain = std::iter::successors(Some(ty), |ty| ty.bounds(variables).first()).take(MAX_BOUND_CHAIN);
        let element = chain.find_map(|ty| match ty {
            Generic::Prim(prim) => Some(Type::Prim(*prim)),
            Generic::Class(name, _) => Some(Type::class(name)),
            _ => None,
        })?;
        Some((0..dimensions).fold(element, |element, _| element.array()))
    }

    /// The bounds of a variable among `variables`. Any other type has none.
    pub fn bounds<'v>(&self, variables: &'v [TypeParameter]) -> &'v [Generic] {
        let Generic::Variable(name) = self else { return &[] };
        variables.iter().find(|variable| variable.name == *name).map_or(&[], |variable| &variable.bounds)
    }
}

/// The types of a method's parameters and result as inputs are built for them, with no bounded wildcards.
pub fn method_types(method: &Method) -> (Vec<Generic>, Option<Generic>) {
    let mut signature = MethodSignature::erased(method);
    if let Some(declared) = MethodSignature::declared(method) {
        // The signature of an inner class's constructor leaves out the outer instance.
        let left_out = signature.parameters.len().checked_sub(declared.parameters.len());
        if let Some(left_out) = left_out.filter(|&count| count <= usize::from(method.name == "<init>")) {
            signature.parameters.splice(left_out.., declared.parameters);
            signature.result = declared.result;
        }
    }
    let parameters = signature.parameters.iter().map(Generic::without_wildcards).collect();
    (parameters, signature.result.as_ref().map(Generic::without_wildcards))
}

/// The generic types of a method's parameters. A type variable that can't stand for `Double` is replaced by its bound.
pub fn parameter_types(class_path: &ClassPath, class: &ClassFile, method: &Method) -> Vec<Generic> {
    let mut variables = MethodSignature::declared(method).map_or(Vec::new(), |signature| signature.type_parameters);
    variables.extend(ClassSignature::of(class).type_parameters);
    let bound = |part: &Generic| match part.bounds(&variables).first()? {
        Generic::Class(bound, _) if !accepts_double(class_path, bound) => {
            Some(Generic::Class(bound.clone(), vec![Generic::Unbounded]))
        }
        _ => None,
    };
    method_types(method).0.iter().map(|ty| ty.replace(&bound)).collect()
}

pub fn is_generic(class: &ClassFile) -> bool {
    class.signature.as_deref().is_some_and(|text| text.starts_with('<'))
}
