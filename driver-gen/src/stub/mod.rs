//! A small anonymous class for an interface or an abstract class, whose methods return what the search chooses.

mod class_file;

use std::sync::{Arc, OnceLock};

use jvm_interp::classfile::{ClassFile, MemberRef, Origin};
use jvm_interp::names::{OBJECT, package_of, unqualified};
use jvm_interp::{MethodType, Prim, Type};
use serde::{Deserialize, Serialize};

use crate::generic::is_generic;
use crate::java::is_identifier;
use crate::overloads::javac_selects;
use crate::scope::{Scope, Target, is_inner};
use crate::spelling;
use crate::subtyping::is_erased_subtype;

/// A class with more is no longer small.
const MAX_METHODS: usize = 12;
/// The JDK's other abstract types have contracts that fixed answers would break.
const JDK_INTERFACES: [&str; 4] =
    ["java/util/function/", "java/util/Comparator", "java/lang/Runnable", "java/util/concurrent/Callable"];

/// Its arguments are those of the constructor, and then each method's [`StubMethod::answers`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Stub {
    /// The class or interface.
    pub class: String,
    /// The descriptor of the superclass's constructor. An interface has none.
    pub constructor: Option<String>,
    /// That of the test, in which the class can override what isn't public.
    pub package: String,
    pub methods: Vec<StubMethod>,
    #[serde(skip)]
    class_file: OnceLock<(String, Vec<u8>)>,
}

impl PartialEq for Stub {
    fn eq(&self, other: &Stub) -> bool {
        self.class_file() == other.class_file()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StubMethod {
    #[serde(with = "spelling")]
    pub method: MemberRef,
    /// The descriptors of the same method with wider results.
    pub bridges: Vec<String>,
    /// With one, the method returns a slope times this parameter, plus a constant. An object is returned as it is.
    pub linear_in: Option<usize>,
}

impl StubMethod {
    pub(crate) fn ty(&self) -> MethodType {
        MethodType::parse(&self.method.descriptor).unwrap_or(MethodType { parameters: Vec::new(), result: None })
    }

    /// The types of the values that make its result: none, the result, or the slope and the constant.
    pub(crate) fn answers(&self) -> Vec<Type> {
        match (self.ty().result, self.linear_in) {
            (Some(result), None) => vec![result],
            (Some(number @ Type::Prim(_)), Some(_)) => vec![number; 2],
            _ => Vec::new(),
        }
    }
}

impl Stub {
    /// The stubs that a test can write for a class: one with constant results, and one with linear ones if it has any.
    pub(crate) fn all_for(scope: &Scope, class: &str) -> Vec<Arc<Stub>> {
        let Some(constant) = scope.load(class).and_then(|class| Stub::constant(scope, &class)) else {
            return Vec::new();
        };
        let with_slope =
            |method: &StubMethod| StubMethod { linear_in: linear_parameter(&method.ty()), ..method.clone() };
        let methods: Vec<StubMethod> = constant.methods.iter().map(with_slope).collect();
        let linear = methods.iter().any(|method| method.linear_in.is_some()).then(|| Stub {
            class: constant.class.clone(),
            constructor: constant.constructor.clone(),
            package: constant.package.clone(),
            methods,
            class_file: OnceLock::new(),
        });
        [constant].into_iter().chain(linear).map(Arc::new).collect()
    }

    fn constant(scope: &Scope, class: &Arc<ClassFile>) -> Option<Stub> {
        can_extend(scope, class).then_some(())?;
        let constructor = if class.access.is_interface() { None } else { Some(constructor(scope, class)?) };
        let unimplemented = unimplemented(scope, &class.name);
        if !unimplemented.iter().all(|method| can_implement(scope, class, method, &unimplemented)) {
            return None;
        }
        let mut methods: Vec<StubMethod> = Vec::new();
        for target in &unimplemented {
            add_method(scope, &mut methods, target)?;
        }
        let (class, package) = (class.name.clone(), scope.package.clone());
        (methods.len() <= MAX_METHODS).then(|| Stub {
            class,
            constructor,
            package,
            methods,
            class_file: OnceLock::new(),
        })
    }

    pub(crate) fn constructor_parameters(&self) -> Vec<Type> {
        self.constructor.as_deref().and_then(MethodType::parse).map_or(Vec::new(), |ty| ty.parameters)
    }

    /// The name and the bytes of a class that does what the test's anonymous one does. Its only constructor takes the
    /// stub's arguments. The interpreter and the helper JVM both run it.
    pub fn class_file(&self) -> &(String, Vec<u8>) {
        self.class_file.get_or_init(|| class_file::write(self))
    }

    /// Whether its source would compile as it is, which a stored one's needn't after the class has changed.
    pub fn fits(&self, scope: &Scope) -> bool {
        let members = |stub: &Stub| Vec::from_iter(stub.methods.iter().map(|method| method.method.clone()));
        let now = scope.load(&self.class).and_then(|class| Stub::constant(scope, &class));
        let has_constructor = |descriptor: &String| scope.declares(&MemberRef::new(&self.class, "<init>", descriptor));
        now.is_some_and(|now| {
            members(&now).iter().all(|method| members(self).contains(method))
                && now.methods.len() == self.methods.len()
                && now.constructor.is_some() == self.constructor.as_ref().is_some_and(has_constructor)
        })
    }
}

fn can_extend(scope: &Scope, class: &ClassFile) -> bool {
    let is_open = class.origin != Origin::Jdk || JDK_INTERFACES.iter().any(|known| class.name.starts_with(known));
    let is_as_tests_see_it = |ancestor: &Arc<ClassFile>| {
        let abstract_methods =
            |class: &ClassFile| class.methods.iter().filter(|method| method.access.is_abstract()).count();
        !scope.may_be_too_new(ancestor)
            || scope
                .class_path
                .as_tests_see(ancestor)
                .is_none_or(|seen| abstract_methods(&seen) == abstract_methods(ancestor))
    };
    is_open
        && scope.supertypes(&class.name).iter().all(is_as_tests_see_it)
        && class.access.is_abstract()
        && !class.access.is_enum()
        && !class.access.is_annotation()
        && class.permitted_subclasses.is_empty()
        && !is_inner(class)
        && scope.can_name(&class.name)
}

/// Whether an anonymous subclass in the test's package can override the method, or call the constructor.
fn is_inherited(scope: &Scope, member: &Target) -> bool {
    let access = member.method().access;
    let is_neighbour = !access.is_private() && package_of(&member.class.name) == scope.package;
    let ty = &member.method().ty;
    (access.is_public() || access.is_protected() || is_neighbour)
        && !access.is_synthetic()
        && ty.parameters.iter().chain(&ty.result).all(|ty| scope.can_name_type(ty))
}

fn constructor(scope: &Scope, class: &Arc<ClassFile>) -> Option<String> {
    let is_usable = |found: &Target| {
        found.is_constructor()
            && is_inherited(scope, found)
            && (found.method().signature.is_none() || is_generic(class))
            && javac_selects(scope, &class.name, found)
    };
    let objects =
        |found: &Target| found.method().ty.parameters.iter().filter(|ty| matches!(ty, Type::Class(_))).count();
    Some(Target::all(class).filter(is_usable).min_by_key(objects)?.method().descriptor.clone())
}

/// The abstract methods that a subclass must implement.
fn unimplemented(scope: &Scope, class: &str) -> Vec<Target> {
    let mut types = scope.supertypes(class);
    types.extend(scope.load(OBJECT));
    let methods: Vec<Target> = types.iter().flat_map(Target::all).filter(Target::needs_receiver).collect();
    let is_overridden = |method: &Target| {
        methods.iter().any(|other| {
            let (own, others) = (&method.class, &other.class);
            let is_of_class =
                own.access.is_interface() && !others.access.is_interface() && other.method().access.is_public();
            other.method().name == method.method().name
                && other.method().descriptor == method.method().descriptor
                && own.name != others.name
                && (is_of_class || scope.class_path.is_subtype(&others.name, &own.name))
        })
    };
    methods.iter().filter(|method| method.method().access.is_abstract() && !is_overridden(method)).cloned().collect()
}

/// The source has erased types only. Those override a method only where they aren't replaced by type arguments.
fn can_implement(scope: &Scope, class: &ClassFile, target: &Target, all: &[Target]) -> bool {
    let method = target.method();
    let may_clash = |other: &Target| {
        let other = other.method();
        other.name == method.name
            && other.ty.parameters.len() == method.ty.parameters.len()
            && other.ty.parameters != method.ty.parameters
    };
    let is_erased = is_generic(class) || !is_generic(&target.class);
    is_inherited(scope, target)
        && is_identifier(&method.name)
        && (method.signature.is_none() || (is_erased && !all.iter().any(may_clash)))
        && !has_hidden_name(scope, class, target)
}

/// Inside the stub, a member class of a supertype would hide a top-level class of the same name.
fn has_hidden_name(scope: &Scope, class: &ClassFile, target: &Target) -> bool {
    let is_hidden = |name: &str| {
        let top_level = unqualified(name).split('$').next().unwrap_or(name);
        scope.supertypes(&class.name).iter().any(|owner| scope.load(&format!("{}${top_level}", owner.name)).is_some())
    };
    let classes = target.method().descriptor.split(';').filter_map(|part| Some(part.split_once('L')?.1));
    classes.chain(["java/lang/Override"]).any(is_hidden)
}

/// Of methods that differ only in their results, the narrowest is written. `None` if none is the narrowest.
fn add_method(scope: &Scope, methods: &mut Vec<StubMethod>, target: &Target) -> Option<()> {
    let ty = &target.method().ty;
    let is_same =
        |known: &&mut StubMethod| *known.method.name == *target.method().name && known.ty().parameters == ty.parameters;
    let Some(known) = methods.iter_mut().find(is_same) else {
        methods.push(StubMethod { method: target.member(), bridges: Vec::new(), linear_in: None });
        return Some(());
    };
    if known.ty().result == ty.result || known.bridges.contains(&target.method().descriptor) {
        return Some(());
    }
    let (old, new) = (known.ty().result?, ty.result.as_ref()?);
    let wider = if is_erased_subtype(scope, &old, new) {
        target.member()
    } else {
        is_erased_subtype(scope, new, &old).then(|| std::mem::replace(&mut known.method, target.member()))?
    };
    known.bridges.push(wider.descriptor.to_string());
    Some(())
}

fn linear_parameter(ty: &MethodType) -> Option<usize> {
    if matches!(&ty.result, Some(Type::Class(class)) if class != OBJECT) {
        return ty.parameters.iter().position(|parameter| Some(parameter) == ty.result.as_ref());
    }
    let is_number = |ty: &Type| matches!(ty, Type::Prim(Prim::Int | Prim::Long | Prim::Float | Prim::Double));
    ty.result.as_ref().filter(|result| is_number(result))?;
    ty.parameters.iter().position(is_number)
}
