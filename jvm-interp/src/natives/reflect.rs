//! Simple reflection: listing members, reading and writing fields, and calling methods. Annotations aren't kept.

use super::Behaviour::{Native, Shadowed, Unsupported};
use super::memory::Location;
use super::{Behaviour, Call, Signature};
use crate::classfile::{Access, Method};
use crate::interpreter::Interpreter;
use crate::link::ClassId;
use crate::names::{CLASS, ILLEGAL_ARGUMENT, OBJECT, package_of};
use crate::observer::SlotOf;
use crate::ops::Op;
use crate::outcome::Stop;
use crate::shadow::{MethodId, Shadow, Slot, Source};
use crate::synthetic::ClassBuilder;
use crate::types::{Prim, Type};

const FIELD: &str = "java/lang/reflect/Field";
const METHOD: &str = "java/lang/reflect/Method";
const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";
const ACCESSIBLE: &str = "java/lang/reflect/AccessibleObject";
const INSTRUMENTED: &str = "$Instrumented";
const ILLEGAL_ACCESS: &str = "java/lang/IllegalAccessException";

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, method }: Signature) -> Option<Behaviour<S>> {
    let is_accessor = method.access.is_public() && descriptor.starts_with("(Ljava/lang/Object;");
    Some(match (class, name) {
        (CLASS, "getDeclaredFields0") => Native(|vm, call| list_members(vm, call, FIELD)),
        (CLASS, "getDeclaredMethods0") => Native(|vm, call| list_members(vm, call, METHOD)),
        (CLASS, "getDeclaredConstructors0") => Native(|vm, call| list_members(vm, call, CONSTRUCTOR)),
        (CLASS, "newInstance") => Native(|vm, call| {
            let class = vm.mirrored(call[0])?;
            let constructor = vm.program.declared_method(class, "<init>", "()V");
            let constructor = constructor.ok_or_else(|| vm.raise("java/lang/InstantiationException", ""))?;
            check_access(vm, 0, class, vm.program.method(constructor).declaration().access)?;
            construct(vm, constructor, &[])
        }),
        (FIELD | METHOD | CONSTRUCTOR | ACCESSIBLE, "setAccessible") if descriptor == "(Z)V" => Native(set_accessible),
        (FIELD, _) if is_accessor && name.starts_with("get") => Shadowed(get_field),
        (FIELD, _) if is_accessor && name.starts_with("set") => Shadowed(set_field),
        (METHOD, "invoke") if is_accessor => Shadowed(invoke),
        (CONSTRUCTOR, "newInstance") => Native(|vm, call| {
            let (constructor, arguments) = prepare_call(vm, call[0], call[1])?;
            construct(vm, constructor, &arguments).map_err(|stop| wrap(vm, stop))
        }),
        (FIELD | "java/lang/reflect/Executable", "declaredAnnotations" | "sharedGetParameterAnnotations")
        | (CLASS, "annotationData") => Unsupported("annotations"),
        ("java/lang/reflect/Proxy", "newProxyInstance" | "getProxyClass") => Unsupported("a proxy class"),
        _ => return None,
    })
}

/// Makes a `Field`, `Method` or `Constructor`. `slot` is the member's index in its class file.
fn member<S: Shadow>(
    vm: &mut Interpreter<S>,
    kind: &str,
    mirror: u64,
    slot: usize,
    (name, access, signature): (&str, Access, &Option<String>),
) -> Result<u64, Stop> {
    let class = vm.program.load(kind)?;
    let member = vm.instantiate(class)?;
    let (name, signature) = (vm.literal(name)?, signature.as_ref().map_or(Ok(0), |text| vm.literal(text))?);
    let fields = [
        ("clazz", mirror),
        ("slot", slot as u64),
        ("name", name),
        ("modifiers", access.0.into()),
        ("signature", signature),
    ];
    fields.into_iter().for_each(|(field, bits)| vm.set_field_if_present(member, field, bits));
    Ok(member)
}

fn mirror_of<S: Shadow>(vm: &mut Interpreter<S>, ty: Option<&Type>) -> Result<u64, Stop> {
    ty.map_or(Ok(ClassId::VOID), |ty| vm.program.load_type(ty)).and_then(|class| vm.mirror(class))
}

/// Variants list the members in other orders. Some also list a private static one more, as a JVM does under JaCoCo.
/// A class of the JDK can gain a member of any kind in a later release.
fn list_members<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>, kind: &str) -> Result<u64, Stop> {
    let list = |vm: &mut Interpreter<S>, mirror, only_public| match kind {
        FIELD => declared_fields(vm, mirror, only_public),
        _ => declared_methods(vm, mirror, only_public, kind),
    };
    let only_public = call[1] != 0;
    let mut members = list(vm, call[0], only_public)?;
    let variant = vm.environment.variant_of(Source::Members);
    let class = vm.mirrored(call[0]).map(|class| vm.program.class(class))?;
    let can_grow = class.file.is_some() && if class.is_users() { !only_public } else { *class.name != *OBJECT };
    if variant >= 2 && can_grow {
        let mirror = added_members(vm).and_then(|class| vm.mirror(class))?;
        members.extend(list(vm, mirror, false)?);
    }
    match variant % 3 {
        1 => members.reverse(),
        2 if !members.is_empty() => members.rotate_right(1),
        _ => {}
    }
    vm.array_named(kind, members)
}

/// A class with a field and a method like those that JaCoCo adds.
fn added_members<S: Shadow>(vm: &mut Interpreter<S>) -> Result<ClassId, Stop> {
    const PRIVATE_STATIC_SYNTHETIC: Access = Access(0x100A);
    vm.program.load(INSTRUMENTED).or_else(|_| {
        let mut class = ClassBuilder::new(INSTRUMENTED.into(), OBJECT);
        class.field("$jacocoData", &Type::Prim(Prim::Boolean).array());
        class.native("$jacocoInit", "()[Z", true);
        let mut file = class.finish();
        (file.fields[0].access, file.methods[0].access) = (PRIVATE_STATIC_SYNTHETIC, PRIVATE_STATIC_SYNTHETIC);
        vm.program.define(file)
    })
}

fn declared_fields<S: Shadow>(vm: &mut Interpreter<S>, mirror: u64, only_public: bool) -> Result<Vec<u64>, Stop> {
    let file = vm.mirrored(mirror).map(|class| vm.program.class(class).file.clone())?;
    let mut members = Vec::new();
    for (slot, field) in file.iter().flat_map(|file| &file.fields).enumerate() {
        if !only_public || field.access.is_public() {
            let member = member(vm, FIELD, mirror, slot, (&field.name, field.access, &field.signature))?;
            let ty = mirror_of(vm, Some(&field.ty))?;
            vm.set_field(member, "type", ty)?;
            members.push(member);
        }
    }
    Ok(members)
}

fn declared_methods<S: Shadow>(
    vm: &mut Interpreter<S>,
    mirror: u64,
    only_public: bool,
    kind: &str,
) -> Result<Vec<u64>, Stop> {
    let file = vm.mirrored(mirror).map(|class| vm.program.class(class).file.clone())?;
    let is_listed = |method: &Method| {
        method.name != "<clinit>"
            && (method.name == "<init>") == (kind == CONSTRUCTOR)
            && (!only_public || method.access.is_public())
    };
    let mut members = Vec::new();
    for (slot, method) in file.iter().flat_map(|file| &file.methods).enumerate().filter(|(_, method)| is_listed(method))
    {
        let member = member(vm, kind, mirror, slot, (&method.name, method.access, &method.signature))?;
        let parameters = method.ty.parameters.iter().map(|ty| vm.program.load_type(ty)).collect::<Result<_, _>>()?;
        let exceptions = method.exceptions.iter().map(|name| vm.program.load(name)).collect::<Result<_, _>>()?;
        let types = [vm.mirrors(parameters)?, vm.mirrors(exceptions)?, mirror_of(vm, method.ty.result.as_ref())?];
        for (field, bits) in ["parameterTypes", "exceptionTypes", "returnType"].into_iter().zip(types) {
            vm.set_field_if_present(member, field, bits);
        }
        members.push(member);
    }
    Ok(members)
}

fn set_accessible<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let owner = vm.field(call[0], "clazz").and_then(|mirror| vm.mirrored(mirror))?;
    let is_public = Access(vm.field(call[0], "modifiers")? as u16).is_public();
    let caller_is_users = vm.caller_class(0).is_some_and(|caller| vm.program.class(caller).is_users());
    let owner = vm.program.class(owner);
    let is_open = owner.is_users() || owner.name.starts_with("sun/misc/") || *owner.name == *INSTRUMENTED;
    if call[1] != 0 && caller_is_users && !is_public && !is_open {
        return Err(Stop::Unsupported(format!("reflection on the private parts of {}", owner.java_name())));
    }
    vm.set_field(call[0], "override", call[1]).map(|()| 0)
}

/// Java's access rules, with a top-level class standing for its nest.
fn check_access<S: Shadow>(vm: &mut Interpreter<S>, member: u64, owner: ClassId, access: Access) -> Result<(), Stop> {
    let Some(caller) = vm.caller_class(0).filter(|&caller| vm.program.class(caller).is_users()) else { return Ok(()) };
    let [from, to] = [caller, owner].map(|class| &*vm.program.class(class).name);
    let is_allowed = access.is_public()
        || (member != 0 && vm.field(member, "override")? != 0)
        || from.split('$').next() == to.split('$').next()
        || (!access.is_private() && package_of(from) == package_of(to))
        || (access.is_protected() && vm.program.is_subtype(caller, owner));
    if is_allowed { Ok(()) } else { Err(vm.raise(ILLEGAL_ACCESS, "the member is not accessible")) }
}

/// The class and the index of a member that the caller may use.
fn accessible<S: Shadow>(vm: &mut Interpreter<S>, member: u64) -> Result<(ClassId, usize, Access), Stop> {
    let owner = vm.field(member, "clazz").and_then(|mirror| vm.mirrored(mirror))?;
    let access = Access(vm.field(member, "modifiers")? as u16);
    check_access(vm, member, owner, access)?;
    Ok((owner, vm.field(member, "slot")? as usize, access))
}

fn check_receiver<S: Shadow>(vm: &mut Interpreter<S>, receiver: u64, owner: ClassId) -> Result<(), Stop> {
    vm.non_null(receiver)?;
    vm.adapt(Slot::concrete(receiver), owner, owner).map(drop)
}

/// The place of the field that a `Field` stands for, with its class and its modifiers.
fn locate<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<(Location, ClassId, Access), Stop> {
    let (owner, slot, access) = accessible(vm, call[0])?;
    let (_, cell) = vm.program.class(owner).fields().nth(slot).ok_or_else(Stop::unverifiable)?;
    let ty = vm.field(call[0], "type").and_then(|mirror| vm.mirrored(mirror))?;
    if access.is_static() {
        vm.ensure_initialised(owner)?;
        vm.log_field_use(owner, cell);
        Ok((Location::Static(cell), ty, access))
    } else {
        check_receiver(vm, call[1], owner).map(|()| (Location::Cell(call[1], cell), ty, access))
    }
}

fn get_field<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let ((location, ty, _), wanted) = (locate(vm, call)?, vm.result_class(call.method)?);
    let value = vm.read(location);
    vm.adapt(value, ty, wanted)
}

fn set_field<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let ((location, ty, access), given) = (locate(vm, call)?, vm.last_parameter_class(call.method)?);
    if access.is_final() && (access.is_static() || vm.field(call[0], "override")? == 0) {
        return Err(vm.raise(ILLEGAL_ACCESS, "the field is final"));
    }
    let value = vm.adapt(call.arguments[2], given, ty)?;
    vm.write(location, value);
    Ok(Slot::default())
}

fn prepare_call<S: Shadow>(
    vm: &mut Interpreter<S>,
    member: u64,
    arguments: u64,
) -> Result<(MethodId, Vec<SlotOf<S>>), Stop> {
    let (owner, slot, _) = accessible(vm, member)?;
    let method = vm.program.method_id(owner, slot).ok_or_else(Stop::unverifiable)?;
    let (given, parameters) =
        (vm.heap.contents(arguments).to_vec(), vm.program.method(method).declaration().ty.parameters.clone());
    if given.len() != parameters.len() {
        return Err(vm.raise(ILLEGAL_ARGUMENT, "wrong number of arguments"));
    }
    let object = vm.program.load(OBJECT)?;
    let adapt = |(value, ty)| vm.program.load_type(ty).and_then(|wanted| vm.adapt(value, object, wanted));
    Ok((method, given.into_iter().zip(&parameters).map(adapt).collect::<Result<_, _>>()?))
}

fn invoke<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let (method, mut arguments) = prepare_call(vm, call[0], call[2])?;
    if !vm.program.method(method).declaration().access.is_static() {
        check_receiver(vm, call[1], vm.program.method(method).class)?;
        arguments.insert(0, call.arguments[1]);
    }
    let result = vm.call_dispatched(method, &arguments).map_err(|stop| wrap(vm, stop))?;
    match (vm.result_class(method)?, vm.program.load(OBJECT)?) {
        (ClassId::VOID, _) => Ok(Slot::default()),
        (class, object) => vm.adapt(result, class, object),
    }
}

fn construct<S: Shadow>(vm: &mut Interpreter<S>, constructor: MethodId, arguments: &[SlotOf<S>]) -> Result<u64, Stop> {
    let access = vm.program.method(constructor).file.access;
    if access.is_abstract() || access.is_enum() {
        return Err(Stop::Unsupported("reflective construction of an abstract class or an enum".into()));
    }
    vm.construct_with(constructor, arguments)
}

fn wrap<S: Shadow>(vm: &mut Interpreter<S>, stop: Stop) -> Stop {
    let Stop::Threw(exception) = stop else { return stop };
    vm.throw_new("java/lang/reflect/InvocationTargetException.<init>(Ljava/lang/Throwable;)V", &[exception])
}

fn widens(from: Prim, to: Prim) -> bool {
    from == to || (from != Prim::Boolean && from < to && to != Prim::Char && (from, to) != (Prim::Char, Prim::Short))
}

impl<S: Shadow> Interpreter<S> {
    pub(super) fn result_class(&mut self, method: MethodId) -> Result<ClassId, Stop> {
        let result = self.program.method(method).declaration().ty.result.clone();
        result.map_or(Ok(ClassId::VOID), |ty| self.program.load_type(&ty))
    }

    pub(super) fn last_parameter_class(&mut self, method: MethodId) -> Result<ClassId, Stop> {
        let last = self.program.method(method).declaration().ty.parameters.last().cloned();
        self.program.load_type(&last.ok_or_else(Stop::unverifiable)?)
    }

    /// Boxes, unboxes and widens as reflection does.
    pub(super) fn adapt(&mut self, value: SlotOf<S>, from: ClassId, to: ClassId) -> Result<SlotOf<S>, Stop> {
        let Some(wanted) = to.prim() else {
            let reference = from.prim().map_or(Ok(value.bits), |prim| self.box_value(prim, value))?;
            return match reference == 0 || self.program.is_subtype(self.class_of(reference), to) {
                true => Ok(Slot::concrete(reference)),
                false => Err(self.raise(ILLEGAL_ARGUMENT, "argument type mismatch")),
            };
        };
        match from.prim().map(|prim| (prim, value)).or_else(|| self.unbox(value.bits)) {
            Some((prim, value)) if widens(prim, wanted) && prim.num() == wanted.num() => Ok(value),
            Some((prim, value)) if widens(prim, wanted) => Ok(self.compute(Op::Convert(prim.num(), wanted), &[value])),
            _ => Err(self.raise(ILLEGAL_ARGUMENT, "argument type mismatch")),
        }
    }
}
