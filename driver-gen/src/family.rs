//! Which implementations belong together, as `Fraction` and `FractionField` do.

use std::collections::BTreeSet;

use crate::generic::Generic;
use crate::scope::Scope;
use crate::signature::ClassSignature;
use jvm_interp::classfile::Origin;

/// A class, and the classes of the user's that it and its superclasses give as type arguments to their supertypes.
/// Generic code takes any implementation, but seldom two at once whose families have nothing in common.
pub fn family(scope: &Scope, class: &str) -> BTreeSet<String> {
    let supertypes = scope.superclasses(class).flat_map(|class| ClassSignature::of(&class).supertypes);
    let arguments = supertypes.flat_map(|supertype| supertype.arguments().to_vec());
    let names = arguments.filter_map(|argument| if let Generic::Class(name, _) = argument { Some(name) } else { None });
    let is_users = |name: &String| scope.load(name).is_some_and(|class| class.origin != Origin::Jdk);
    names.filter(is_users).chain([class.to_owned()]).collect()
}
