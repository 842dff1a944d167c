//! Classes that the interpreter writes itself, in place of what `java.lang.invoke` would spin.

mod anonymous;
mod assembler;
mod concat;
mod lambda;
mod record;
mod switch;

pub(crate) use anonymous::{ANONYMOUS, define_anonymous};
pub(crate) use assembler::ClassBuilder;
pub(crate) use concat::{CONCAT, RECIPE_ARGUMENT, RECIPE_CONSTANT};

use crate::classfile::{ClassFile, Code, Dynamic, MemberRef};
use crate::link::{ClassId, Program};
use crate::names::{OBJECT, dotted};
use crate::outcome::Stop;
use crate::shadow::MethodId;

/// The bootstrap method of a constant that is the sole instance of the class that it names.
pub(crate) const SOLE_INSTANCE: &str = "$Constants.soleInstance()V";
/// How the name starts of a class that holds an access through a `VarHandle`.
pub(crate) const VAR_HANDLE_ACCESS: &str = "$VarHandleAccess";
/// What the name of a lambda's class contains.
pub(crate) const LAMBDA: &str = "$$Lambda$";
/// The static method that stands in for a call site.
const CALL_SITE: &str = "callSite";

/// Reads a method that is spelled `class.name(descriptor)`.
pub(crate) fn member(spelling: &str) -> MemberRef {
    let (class, rest) = spelling.split_once('.').expect("a spelling names a class");
    let (name, descriptor) = rest.split_at(rest.find('(').expect("a spelling has a descriptor"));
    MemberRef::new(class, name, descriptor)
}

/// A name that no other class has.
fn fresh_name(program: &Program, prefix: &str) -> String {
    format!("{prefix}{}", program.class_ids().len())
}

/// Makes the static method that does what an `invokedynamic` instruction would.
pub(crate) fn link_call_site(program: &mut Program, host: &ClassFile, site: &Dynamic) -> Result<MethodId, Stop> {
    let helper = || ClassBuilder::new(fresh_name(program, "$CallSite"), OBJECT);
    let class = match &*site.bootstrap.class {
        "java/lang/invoke/LambdaMetafactory" => {
            lambda::class(fresh_name(program, &format!("{}{LAMBDA}", host.name)), site)
        }
        "java/lang/invoke/StringConcatFactory" => concat::class(helper(), site),
        "java/lang/runtime/ObjectMethods" => record::class(helper(), host, site),
        "java/lang/runtime/SwitchBootstraps" => switch::class(helper(), site),
        _ => None,
    };
    let MemberRef { class: factory, name, .. } = &site.bootstrap;
    let class = class.ok_or_else(|| Stop::Unsupported(format!("invokedynamic through {}.{name}", dotted(factory))))?;
    let class = program.define(class.finish())?;
    program.find_method(class, CALL_SITE, &site.descriptor)
}

/// Makes the native method for a call whose signature is its own: an access through a `VarHandle`.
pub(crate) fn link_polymorphic(program: &mut Program, called: &MemberRef) -> Result<Option<MethodId>, Stop> {
    match &*called.class {
        "java/lang/invoke/MethodHandle" => Err(Stop::Unsupported("method handles".into())),
        "java/lang/invoke/VarHandle"
            if ["get", "set", "compareAnd", "weakCompareAnd"].iter().any(|mode| called.name.starts_with(mode)) =>
        {
            let mut class = ClassBuilder::new(fresh_name(program, VAR_HANDLE_ACCESS), OBJECT);
            class.native(&called.name, &called.descriptor, false).ok_or_else(Stop::unverifiable)?;
            let class = program.define(class.finish())?;
            Ok(program.method_id(class, 0))
        }
        _ => Ok(None),
    }
}

/// Makes a class that implements the interface of `method`, with `body` as that method.
pub(crate) fn define_function(program: &mut Program, method: &MemberRef, body: &Code) -> Result<ClassId, Stop> {
    let mut class = ClassBuilder::new(fresh_name(program, &format!("$Function{LAMBDA}")), OBJECT);
    class.implement(&method.class);
    let copy = |code: &mut assembler::Assembler| {
        code.replace(body.clone());
        Some(())
    };
    class.method(&method.name, &method.descriptor, false, copy).ok_or_else(Stop::unverifiable)?;
    program.define(class.finish())
}
