//! String concatenation.

use std::sync::Arc;

use super::CALL_SITE;
use super::assembler::{Assembler, ClassBuilder};
use crate::classfile::{Constant, Dynamic, Insn, InvokeKind, MemberRef};
use crate::names::STRING;
use crate::types::{MethodType, Type};

/// The native method that fills in a recipe. It takes the recipe, the constants and then the arguments.
pub(crate) const CONCAT: &str = "$concat";
/// What stands for an argument in a recipe, and for a constant.
pub(crate) const RECIPE_ARGUMENT: u16 = 1;
pub(crate) const RECIPE_CONSTANT: u16 = 2;

pub(super) fn class(mut class: ClassBuilder, site: &Dynamic) -> Option<ClassBuilder> {
    let parameters = MethodType::parse(&site.descriptor)?.parameters;
    let (recipe, constants) = match site.arguments.split_first() {
        Some((Constant::String(recipe), constants)) => (recipe.clone(), constants),
        Some(_) => return None,
        None => (parameters.iter().map(|_| RECIPE_ARGUMENT).collect::<Arc<_>>(), &[][..]),
    };
    let concat = declare(&mut class, constants.len(), &parameters)?;
    class.method(CALL_SITE, &site.descriptor, true, |code| {
        code.string(recipe);
        constants.iter().for_each(|constant| _ = code.emit(Insn::Push(constant.clone())));
        for (index, ty) in parameters.iter().enumerate() {
            prepare(code.parameter(index)?, ty);
        }
        code.emit(Insn::Invoke(InvokeKind::Static, concat)).return_result();
        Some(())
    })?;
    Some(class)
}

pub(super) fn declare(class: &mut ClassBuilder, constants: usize, arguments: &[Type]) -> Option<MemberRef> {
    let string = Type::class(STRING).descriptor();
    let spell = |ty: &Type| if matches!(ty, Type::Prim(_)) { ty.descriptor() } else { string.clone() };
    let arguments: String = arguments.iter().map(spell).collect();
    class.native(CONCAT, &format!("({}{arguments}){string}", string.repeat(1 + constants)), true)
}

/// Turns an object into a string. That may run the user's code, so it is bytecode and not a part of the native method.
pub(super) fn prepare(code: &mut Assembler, ty: &Type) {
    if !matches!(ty, Type::Prim(_)) && *ty != Type::class(STRING) {
        code.call(InvokeKind::Static, "java/lang/String.valueOf(Ljava/lang/Object;)Ljava/lang/String;");
    }
}
