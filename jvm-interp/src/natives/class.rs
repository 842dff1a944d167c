//! `Class`, and the one class loader and module that all of the user's classes share.

use super::Behaviour::Native;
use super::{Behaviour, Call, Signature};
use crate::class_path::LoadError;
use crate::classfile::ClassFile;
use crate::interpreter::Interpreter;
use crate::link::{Class, ClassId};
use crate::names::CLASS;
use crate::outcome::Stop;
use crate::shadow::{Shadow, Source};
use crate::synthetic::{ANONYMOUS, LAMBDA};
use crate::types::Type;

pub(super) const CLASS_LOADER: &str = "java/lang/ClassLoader";
const MODULE: &str = "java/lang/Module";

const PUBLIC: u16 = 0x1;
const VISIBILITY: u16 = 0x7;
const FINAL_ABSTRACT: u16 = 0x410;
/// `ACC_SUPER`, which is no modifier.
const SUPER: u16 = 0x20;

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (CLASS, _) => class_method(name, descriptor)?,
        (CLASS_LOADER, "<clinit>" | "getParent" | "checkClassLoaderPermission") => Behaviour::NOTHING,

        (CLASS_LOADER, "getSystemClassLoader") | ("java/lang/Thread", "getContextClassLoader") => {
            Native(|vm, _| vm.sole_instance(CLASS_LOADER))
        }
        (CLASS_LOADER, "loadClass") => Native(|vm, call| for_name(vm, call[1], false)),
        (MODULE, "<clinit>") => Behaviour::NOTHING,
        ("jdk/internal/reflect/Reflection" | "sun/reflect/Reflection", "getCallerClass") => Native(|vm, _| {
            let caller = vm.caller_class(1).map_or_else(|| vm.program.load(CLASS), Ok)?;
            vm.mirror(caller)
        }),
        ("jdk/internal/reflect/Reflection" | "sun/reflect/Reflection", "getClassAccessFlags") => Native(modifiers),
        _ => return None,
    })
}

pub(super) fn is_exact(Signature { class, name, .. }: Signature) -> bool {
    class == CLASS && matches!(name, "getName" | "isArray" | "getComponentType")
}

fn class_method<S: Shadow>(name: &str, descriptor: &str) -> Option<Behaviour<S>> {
    Some(match name {
        "getPrimitiveClass" => Native(|vm, call| {
            let name = vm.argument_text(call[0])?;
            let class = vm.program.class_ids().find(|&class| *vm.program.class(class).name == name);
            vm.mirror(class.ok_or_else(Stop::unverifiable)?)
        }),
        "forName" if descriptor.starts_with("(Ljava/lang/String;") => {
            Native(|vm, call| for_name(vm, call[0], call.arguments.len() < 3 || call[1] != 0))
        }
        "desiredAssertionStatus" => Native(|vm, call| test(vm, call, Class::is_users)),
        "isInterface" => Native(|vm, call| test(vm, call, Class::is_interface)),
        "isArray" => Native(|vm, call| test(vm, call, |class| class.element.is_some())),
        "isPrimitive" => Native(|vm, call| Ok(vm.mirrored(call[0])?.is_primitive().into())),
        "isHidden" => Native(|vm, call| test(vm, call, |class| class.name.contains(LAMBDA))),
        "isRecord0" => Native(|vm, call| test_file(vm, call, |file| file.record_components.is_some())),
        "isSealed" => Native(|vm, call| test_file(vm, call, |file| !file.permitted_subclasses.is_empty())),
        "isAnonymousClass" => Native(|vm, call| {
            let class = vm.mirrored(call[0])?;
            Ok((vm.program.class(class).file.is_some() && simple_name(vm, class).is_empty()).into())
        }),
        "isLocalClass" => Native(|vm, call| {
            test_file(vm, call, |file| file.enclosing_class.is_some() && !file.simple_name().is_empty())
        }),
        "getSimpleBinaryName0" => Native(|vm, call| {
            from_file(vm, call, |file| file.nesting.as_ref()?.simple_name.clone())?
                .map_or(Ok(0), |name| vm.literal(&name))
        }),
        "isLocalOrAnonymousClass" | "hasEnclosingMethodInfo" => {
            Native(|vm, call| test_file(vm, call, |file| file.enclosing_class.is_some()))
        }
        "isInstance" => Native(|vm, call| {
            vm.mirrored(call[0]).map(|of| (call[1] != 0 && vm.program.is_subtype(vm.class_of(call[1]), of)).into())
        }),
        "isAssignableFrom" => Native(|vm, call| {
            let (of, class) = (vm.mirrored(call[0])?, vm.mirrored(call[1])?);
            Ok(vm.program.is_subtype(class, of).into())
        }),
        "getModifiers" => Native(modifiers),
        "getName" => Native(|vm, call| {
            let class = vm.mirrored(call[0])?;
            let name = vm.program.class(class).java_name();
            class_name(vm, name)
        }),
        "getSimpleName" => Native(|vm, call| {
            let class = vm.mirrored(call[0])?;
            let name = simple_name(vm, class);
            class_name(vm, name)
        }),
        "getGenericSignature0" => Native(|vm, call| {
            from_file(vm, call, |file| file.signature.clone())?.map_or(Ok(0), |text| vm.string(&text))
        }),
        "getSuperclass" => Native(|vm, call| related(vm, call, |class| class.parent.filter(|_| !class.is_interface()))),
        "getComponentType" => Native(|vm, call| related(vm, call, |class| class.element)),
        "getDeclaringClass0" => Native(|vm, call| named(vm, call, |file| file.nesting.as_ref()?.outer.clone())),
        "getEnclosingClass" => Native(|vm, call| {
            if test(vm, call, |class| class.name.contains(ANONYMOUS))? != 0 {
                return Err(Stop::Unsupported("the class around a test's anonymous class".into()));
            }
            named(vm, call, |file| file.enclosing_class.clone().or_else(|| file.nesting.as_ref()?.outer.clone()))
        }),
        "getInterfaces" if descriptor.starts_with("()") => Native(interfaces),
        "getInterfaces0" => Native(interfaces),
        "getEnumConstantsShared" => Native(enum_constants),
        "getClassLoader" | "getClassLoader0" => Native(|vm, call| {
            let class = vm.mirrored(call[0])?;
            if vm.program.class(innermost_element(vm, class)).is_users() {
                vm.sole_instance(CLASS_LOADER)
            } else {
                Ok(0)
            }
        }),
        "getModule" => Native(|vm, _| vm.sole_instance(MODULE)),
        _ => return None,
    })
}

fn test<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>, test: fn(&Class) -> bool) -> Result<u64, Stop> {
    vm.mirrored(call[0]).map(|class| test(vm.program.class(class)).into())
}

fn from_file<S: Shadow, T>(
    vm: &mut Interpreter<S>,
    call: &Call<S>,
    read: impl Fn(&ClassFile) -> Option<T>,
) -> Result<Option<T>, Stop> {
    vm.mirrored(call[0]).map(|class| vm.program.class(class).file.as_deref().and_then(read))
}

fn test_file<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>, test: fn(&ClassFile) -> bool) -> Result<u64, Stop> {
    Ok(from_file(vm, call, |file| test(file).then_some(1))?.unwrap_or(0))
}

fn related<S: Shadow>(
    vm: &mut Interpreter<S>,
    call: &Call<S>,
    relative: fn(&Class) -> Option<ClassId>,
) -> Result<u64, Stop> {
    let class = vm.mirrored(call[0])?;
    relative(vm.program.class(class)).map_or(Ok(0), |relative| vm.mirror(relative))
}

fn named<S: Shadow>(
    vm: &mut Interpreter<S>,
    call: &Call<S>,
    name: fn(&ClassFile) -> Option<String>,
) -> Result<u64, Stop> {
    let Some(name) = from_file(vm, call, name)? else { return Ok(0) };
    vm.program.load(&name).and_then(|class| vm.mirror(class))
}

fn interfaces<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let class = vm.mirrored(call[0])?;
    let mut interfaces = vm.program.class(class).interfaces.clone();
    // The JDK's types gain interfaces from release to release, as `List` has gained `SequencedCollection`.
    let is_for_user = vm.caller_class(0).is_some_and(|caller| vm.program.class(caller).is_users());
    let can_grow = vm.program.class(class).parent.is_some() && !vm.program.class(class).is_users();
    if is_for_user && can_grow && vm.environment.variant_of(Source::Release) != 0 {
        interfaces.insert(0, vm.program.load("java/lang/Cloneable")?);
    }
    vm.mirrors(interfaces)
}

fn innermost_element<S: Shadow>(vm: &Interpreter<S>, class: ClassId) -> ClassId {
    std::iter::successors(Some(class), |&class| vm.program.class(class).element).last().unwrap_or(class)
}

fn modifiers<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let class = vm.mirrored(call[0])?;
    let innermost = innermost_element(vm, class);
    let file = vm.program.class(innermost).file.as_ref();
    let flags = file.map(|file| file.nesting.as_ref().map_or(file.access, |nesting| nesting.access).0 & !SUPER);
    Ok(u64::from(match flags {
        Some(flags) if innermost == class => flags,
        _ => flags.unwrap_or(PUBLIC) & VISIBILITY | FINAL_ABSTRACT,
    }))
}

fn simple_name<S: Shadow>(vm: &mut Interpreter<S>, class: ClassId) -> String {
    let class = vm.program.class(class);
    match (&class.file, class.element) {
        // It is anonymous in a test's source, but not where it is defined from its bytes.
        (Some(file), _) if file.name.contains(ANONYMOUS) => {
            "A".repeat(vm.environment.variant_of(Source::JvmText) as usize % 16)
        }
        (Some(file), _) => file.simple_name().to_owned(),
        (_, Some(element)) => simple_name(vm, element) + "[]",
        _ => class.name.to_string(),
    }
}

/// The JVM makes up the names of lambdas' classes.
fn class_name<S: Shadow>(vm: &mut Interpreter<S>, name: String) -> Result<u64, Stop> {
    let name = vm.visible_name(name);
    let Some((host, _)) = name.split_once(LAMBDA) else { return vm.literal(&name) };
    vm.environment.touch(Source::JvmText);
    vm.literal(&format!("{host}{LAMBDA}{}", "0".repeat(1 + vm.environment.variant as usize % 16)))
}

fn for_name<S: Shadow>(vm: &mut Interpreter<S>, name: u64, initialise: bool) -> Result<u64, Stop> {
    let text = vm.argument_text(name)?;
    let ty = Type::from_class_name(&text.replace('.', "/")).filter(|_| !text.contains('/'));
    let mut innermost = ty.as_ref();
    while let Some(Type::Array(element)) = innermost {
        innermost = Some(element);
    }
    let loaded = if let Some(Type::Class(name)) = innermost { Some(vm.program.class_path.load(name)) } else { None };
    let is_missing = matches!(loaded, Some(Err(LoadError::NotFound(_))));
    let Some(ty) = ty.filter(|_| !is_missing) else {
        return Err(vm.throw_new("java/lang/ClassNotFoundException.<init>(Ljava/lang/String;)V", &[name]));
    };
    let class = vm.program.load_type(&ty)?;
    if initialise {
        vm.ensure_initialised(class)?;
    }
    vm.mirror(class)
}

fn enum_constants<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let class = vm.mirrored(call[0])?;
    let Class { name, parent, .. } = vm.program.class(class);
    if parent.is_none_or(|parent| *vm.program.class(parent).name != *"java/lang/Enum") {
        return Ok(0);
    }
    let values = vm.program.find_method(class, "values", &format!("()[L{name};"))?;
    // `EnumSet` and `EnumMap` rely on getting the same array each time.
    match vm.field(call[0], "enumConstants")? {
        0 => {
            let constants = vm.call_dispatched(values, &[])?.bits;
            vm.set_field(call[0], "enumConstants", constants).map(|()| constants)
        }
        known => Ok(known),
    }
}

impl<S: Shadow> Interpreter<S> {
    /// A class's dotted name as a program sees it. That of a test's anonymous class is made up, its package too.
    pub(super) fn visible_name(&mut self, name: String) -> String {
        let Some((given, _)) = name.split_once(ANONYMOUS) else { return name };
        let (prefix, given) =
            given.split_at(if given.starts_with('[') { given.find('L').map_or(0, |at| at + 1) } else { 0 });
        let end = if prefix.is_empty() { "" } else { ";" };
        match self.environment.variant_of(Source::JvmText) {
            0 => format!("{prefix}{given}$1{end}"),
            variant => format!("{prefix}p{variant}.{given}${}{end}", "2".repeat(variant as usize % 16)),
        }
    }

    pub(super) fn mirrors(&mut self, classes: Vec<ClassId>) -> Result<u64, Stop> {
        let mirrors: Vec<_> = classes.into_iter().map(|class| self.mirror(class)).collect::<Result<_, _>>()?;
        self.array_named(CLASS, mirrors)
    }
}
