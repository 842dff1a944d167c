//! Subtyping between generic types (JLS 4.10), as far as comparing two overloads needs it.
//!
//! A "yes" is always right. Rare cases that would take full type inference get a "no".

use jvm_interp::names::OBJECT;
use jvm_interp::{Prim, Type};

use crate::generic::Generic;
use crate::scope::Scope;
use crate::signature::{ClassSignature, TypeParameter};

/// Bounds the steps up a hierarchy or through a chain of bounds, which in damaged classes may be cycles.
const MAX_STEPS: usize = 64;

/// Among primitives, a subtype is a type that widens to the other.
pub fn is_erased_subtype(scope: &Scope, ty: &Type, of: &Type) -> bool {
    const WIDENING: [Prim; 6] = [Prim::Byte, Prim::Short, Prim::Int, Prim::Long, Prim::Float, Prim::Double];
    let width = |prim| WIDENING.iter().position(|known| *known == prim);
    match (ty, of) {
        _ if ty == of => true,
        (Type::Prim(from), Type::Prim(to)) => {
            let from = width(if *from == Prim::Char { Prim::Short } else { *from });
            from.zip(width(*to)).is_some_and(|(from, to)| from < to)
        }
        (Type::Class(class), Type::Class(of)) => scope.class_path.is_subtype(class, of),
        (Type::Array(_), Type::Class(of)) => [OBJECT, "java/lang/Cloneable", "java/io/Serializable"].contains(&&**of),
        (Type::Array(element), Type::Array(of)) => {
            !matches!(**element, Type::Prim(_)) && is_erased_subtype(scope, element, of)
        }
        _ => false,
    }
}

/// The supertype of `ty` whose class is `ancestor`: `ArrayList<String>` as a `Collection` is `Collection<String>`.
pub fn as_supertype(scope: &Scope, ty: &Generic, ancestor: &str) -> Option<Generic> {
    let leads_there =
        |ty: &&Generic| matches!(ty, Generic::Class(name, _) if scope.class_path.is_subtype(name, ancestor));
    let mut current = Some(ty).filter(leads_there)?.clone();
    for _ in 0..MAX_STEPS {
        let Generic::Class(name, arguments) = &current else { return None };
        if name == ancestor {
            return Some(current);
        }
        let ClassSignature { type_parameters, supertypes } = ClassSignature::of(&*scope.load(name)?);
        if arguments.len() != type_parameters.len() {
            // The supertypes of a raw type are raw.
            return Some(Generic::Class(ancestor.to_owned(), Vec::new()));
        }
        current = supertypes.iter().find(leads_there)?.substitute(&type_parameters, arguments);
    }
    None
}

/// Whether `class` extends or implements the class of `ty` with another class for one of its type arguments.
pub fn has_other_arguments(scope: &Scope, class: &str, ty: &Generic) -> bool {
    let Generic::Class(ancestor, wanted) = ty else { return false };
    let differ = |(own, wanted): (&Generic, &Generic)| match (own, wanted) {
        (Generic::Class(own, _), Generic::Class(wanted, _)) => own != wanted,
        (Generic::Class(own, _), Generic::Extends(bound)) => {
            matches!(&**bound, Generic::Class(bound, _) if !scope.class_path.is_subtype(own, bound))
        }
        (Generic::Class(..), Generic::Array(_)) | (Generic::Array(_), Generic::Class(..)) => true,
        _ => false,
    };
    !wanted.is_empty()
        && as_supertype(scope, &Generic::Class(class.to_owned(), Vec::new()), ancestor)
            .is_some_and(|own| own.arguments().iter().zip(wanted).any(differ))
}

/// Looks for values of one method's type variables under which it accepts the parameter types of another.
pub struct Inference<'a> {
    scope: &'a Scope,
    /// The variables in the types on the left, which stand for unknown types.
    fixed: &'a [TypeParameter],
    /// The variables in the types on the right, whose values are sought.
    free: &'a [TypeParameter],
    /// For each free variable, the type that it must equal.
    values: Vec<Option<Generic>>,
    /// Free variables, by position, each with a type that must be its subtype.
    lower_bounds: Vec<(usize, Generic)>,
}

impl<'a> Inference<'a> {
    pub fn new(scope: &'a Scope, fixed: &'a [TypeParameter], free: &'a [TypeParameter]) -> Inference<'a> {
        Inference { scope, fixed, free, values: vec![None; free.len()], lower_bounds: Vec::new() }
    }

    fn free_position(&self, ty: &Generic) -> Option<usize> {
        self.free.iter().position(|variable| matches!(ty, Generic::Variable(name) if *name == variable.name))
    }

    /// False if `ty` can't be a subtype of `of`. What that takes of the free variables is recorded.
    pub fn require_subtype(&mut self, ty: &Generic, of: &Generic) -> bool {
        if let Some(position) = self.free_position(of) {
            self.lower_bounds.push((position, ty.clone()));
            return true;
        }
        match (ty, of) {
            (Generic::Array(element), Generic::Array(of)) => self.require_subtype(element, of),
            (_, Generic::Class(class, wanted)) if !wanted.is_empty() => {
                let mut bounds = std::iter::successors(Some(ty), |ty| ty.bounds(self.fixed).first()).take(MAX_STEPS);
                let Some(supertype) = bounds.find_map(|ty| as_supertype(self.scope, ty, class)) else { return false };
                let found = supertype.arguments();
                found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| self.require_contained(a, b))
            }
            _ => match (ty.erase(self.fixed), of.plain()) {
                (Some(ty), Some(of)) => is_erased_subtype(self.scope, &ty, &of),
                _ => ty == of,
            },
        }
    }

    /// Containment of type arguments (JLS 4.5.1).
    fn require_contained(&mut self, argument: &Generic, within: &Generic) -> bool {
        match (argument, within) {
            (_, Generic::Unbounded) => true,
            (Generic::Extends(bound), Generic::Extends(of)) => self.require_subtype(bound, of),
            (Generic::Unbounded | Generic::Super(_), Generic::Extends(of)) => {
                self.require_subtype(&Generic::Class(OBJECT.to_owned(), Vec::new()), of)
            }
            (_, Generic::Extends(of)) => self.require_subtype(argument, of),
            (Generic::Super(bound), Generic::Super(of)) => self.require_equal(bound, of),
            (Generic::Unbounded | Generic::Extends(_) | Generic::Super(_), _) => false,
            (_, Generic::Super(of)) => self.require_equal(argument, of),
            _ => self.require_equal(argument, within),
        }
    }

    fn require_equal(&mut self, ty: &Generic, other: &Generic) -> bool {
        if let Some(position) = self.free_position(other) {
            let is_wildcard = matches!(ty, Generic::Unbounded | Generic::Extends(_) | Generic::Super(_));
            return !is_wildcard && self.values[position].get_or_insert_with(|| ty.clone()) == ty;
        }
        match (ty, other) {
            (Generic::Class(class, own), Generic::Class(other_class, others)) => {
                class == other_class
                    && own.len() == others.len()
                    && own.iter().zip(others).all(|(own, other)| self.require_equal(own, other))
            }
            (Generic::Array(own), Generic::Array(other))
            | (Generic::Extends(own), Generic::Extends(other))
            | (Generic::Super(own), Generic::Super(other)) => self.require_equal(own, other),
            _ => ty == other,
        }
    }

    /// Whether the free variables have values that meet all that was required, within their own bounds.
    pub fn has_solution(&self) -> bool {
        let is_subtype =
            |ty: &Generic, of: &Generic| Inference::new(self.scope, self.fixed, &[]).require_subtype(ty, of);
        let is_within_bounds = |position: usize, ty: &Generic| {
            let mut bounds = self.free[position].bounds.iter().map(|bound| bound.erase(self.free));
            bounds.all(|bound| bound.is_some_and(|bound| is_subtype(ty, &Generic::raw(&bound))))
        };
        let mut values = self.values.iter().enumerate();
        values.all(|(position, value)| value.as_ref().is_none_or(|value| is_within_bounds(position, value)))
            && self.lower_bounds.iter().all(|(position, lower)| match &self.values[*position] {
                Some(value) => is_subtype(lower, value),
                None => is_within_bounds(*position, lower),
            })
    }
}
