//! A class with its nestmates, which are all the code that can use its private members.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jvm_interp::ClassPath;
use jvm_interp::classfile::{ClassFile, Code, Constant, Dynamic, Field, Insn, MemberRef, Method, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many classes may lie around another. This also ends a cycle in damaged class files.
const MAX_NESTING: usize = 64;
/// The private methods that serialisation calls.
const SERIALISATION_HOOKS: [&str; 6] =
    ["writeObject", "readObject", "readObjectNoData", "writeReplace", "readResolve", "$deserializeLambda$"];
/// The kinds of method handle that only read a field, from JVMS 5.4.3.5.
const READING_HANDLES: [u8; 2] = [1, 2];

/// A method or a field: the index of its class in the nest, and its own in that class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId {
    class: usize,
    index: usize,
}

/// An instruction that calls a method or writes a field.
#[derive(Clone, Copy)]
pub struct Site {
    pub method: MemberId,
    pub at: usize,
}

pub struct Nest {
    /// Sorted by name.
    classes: Vec<Arc<ClassFile>>,
    /// Every call of each private method whose calls are all known.
    calls: BTreeMap<MemberId, Vec<Site>>,
    /// Every write to each private or final field whose writes are all known.
    writes: BTreeMap<MemberId, Vec<Site>>,
}

impl Nest {
    pub fn of(class_path: &ClassPath, class: &Arc<ClassFile>) -> Nest {
        let (classes, is_complete) = members(class_path, class);
        let mut nest = Nest { classes, calls: BTreeMap::new(), writes: BTreeMap::new() };
        // The JVM itself calls the JDK's private methods and sets its final fields.
        if is_complete && class.origin != Origin::Jdk {
            (nest.calls, nest.writes) =
                Uses::of(&nest).map(|uses| (uses.calls(class_path), uses.writes())).unwrap_or_default();
        }
        nest
    }

    pub fn classes(&self) -> &[Arc<ClassFile>] {
        &self.classes
    }

    /// The methods that call a private method, each as its class and its index there.
    /// `None` if there may be others, as through a method handle or reflection.
    pub fn callers_of(&self, class: &str, method: usize) -> Option<Vec<(Arc<ClassFile>, usize)>> {
        Some(self.methods_at(self.calls.get(&self.member(class, method)?)?))
    }

    /// The methods that write a private or final field, initialisers included. `None` if there may be others.
    /// Deserialisation, which sets instance fields, isn't counted.
    pub fn writers_of(&self, class: &str, field: usize) -> Option<Vec<(Arc<ClassFile>, usize)>> {
        Some(self.methods_at(self.writes.get(&self.member(class, field)?)?))
    }

    fn methods_at(&self, sites: &[Site]) -> Vec<(Arc<ClassFile>, usize)> {
        let methods: BTreeSet<MemberId> = sites.iter().map(|site| site.method).collect();
        methods.into_iter().map(|method| (self.classes[method.class].clone(), method.index)).collect()
    }

    pub(super) fn member(&self, class: &str, index: usize) -> Option<MemberId> {
        let class = self.classes.binary_search_by(|member| member.name.as_str().cmp(class)).ok()?;
        Some(MemberId { class, index })
    }

    pub(super) fn class(&self, member: MemberId) -> &ClassFile {
        &self.classes[member.class]
    }

    pub(super) fn method(&self, method: MemberId) -> &Method {
        &self.class(method).methods[method.index]
    }

    pub(super) fn field(&self, field: MemberId) -> &Field {
        &self.class(field).fields[field.index]
    }

    pub(super) fn code(&self, method: MemberId) -> Option<&Code> {
        self.method(method).code().ok()?
    }

    pub(super) fn methods(&self) -> impl Iterator<Item = MemberId> {
        self.members(|class| class.methods.len())
    }

    fn members(&self, count: fn(&ClassFile) -> usize) -> impl Iterator<Item = MemberId> {
        let classes = self.classes.iter().enumerate();
        classes.flat_map(move |(class, file)| (0..count(file)).map(move |index| MemberId { class, index }))
    }

    pub(super) fn calls(&self) -> &BTreeMap<MemberId, Vec<Site>> {
        &self.calls
    }

    pub(super) fn writes(&self) -> &BTreeMap<MemberId, Vec<Site>> {
        &self.writes
    }
}

pub fn is_serialisable(class_path: &ClassPath, class: &ClassFile) -> bool {
    class_path.is_subtype(&class.name, "java/io/Serializable")
}

/// The nest of `class`, or the class alone and `false` if some of it can't be loaded.
fn members(class_path: &ClassPath, class: &Arc<ClassFile>) -> (Vec<Arc<ClassFile>>, bool) {
    let host = host(class_path, class);
    let members = host.as_ref().and_then(|host| {
        let mut found = BTreeMap::from([(host.name.clone(), host.clone())]);
        let mut pending = host.nested_classes.clone();
        while let Some(name) = pending.pop() {
            let member = class_path.load(&name).ok()?;
            // Each member must lead to the same nest, whichever is asked about first.
            (self::host(class_path, &member)?.name == host.name).then_some(())?;
            if found.insert(name, member.clone()).is_none() {
                pending.extend(member.nested_classes.iter().cloned());
            }
        }
        *found.get_mut(&class.name)? = class.clone();
        Some(found.into_values().collect())
    });
    members.map_or_else(|| (vec![class.clone()], false), |members| (members, true))
}

/// The outermost class around `class`. Before Java 11, a class names only the one that is directly around it.
fn host(class_path: &ClassPath, class: &Arc<ClassFile>) -> Option<Arc<ClassFile>> {
    if let Some(host) = &class.nest_host {
        return class_path.load(host).ok();
    }
    let mut class = class.clone();
    for _ in 0..MAX_NESTING {
        let outer = class.nesting.as_ref().and_then(|nesting| nesting.outer.as_ref());
        let Some(outer) = outer.or(class.enclosing_class.as_ref()) else { return Some(class) };
        class = class_path.load(outer).ok()?;
    }
    None
}

/// Every mention of a member in a nest's code.
struct Uses<'a> {
    nest: &'a Nest,
    /// Calls and writes by name and descriptor, each with the class that it names.
    sites: FxHashMap<(&'a str, &'a str), Vec<(&'a str, Site)>>,
    /// The names in method handles and in strings, by which a member can be used from anywhere.
    exposed_names: FxHashSet<String>,
    /// The dynamic constants that have been looked into. Many may share one.
    seen: FxHashSet<*const Dynamic>,
}

impl<'a> Uses<'a> {
    /// `None` if the nest has code that can't be read, or code that looks members up by reflection.
    fn of(nest: &'a Nest) -> Option<Uses<'a>> {
        let mut uses =
            Uses { nest, sites: Default::default(), exposed_names: Default::default(), seen: Default::default() };
        for method in nest.methods() {
            (!nest.method(method).access.is_native()).then_some(())?;
            let instructions = nest.method(method).code().ok()?.into_iter().flat_map(|code| &code.instructions);
            for (at, instruction) in instructions.enumerate() {
                match instruction {
                    Insn::Invoke(_, callee) if is_reflective(callee) => return None,
                    Insn::Invoke(_, member) | Insn::PutField(member) | Insn::PutStatic(member) => {
                        let sites = uses.sites.entry((&member.name, &member.descriptor)).or_default();
                        sites.push((&member.class, Site { method, at }));
                    }
                    Insn::Push(Constant::String(text)) => _ = uses.exposed_names.insert(String::from_utf16_lossy(text)),
                    Insn::Push(constant) => uses.expose_handles(constant),
                    Insn::InvokeDynamic(site) => uses.expose_bootstrap(site),
                    _ => {}
                }
            }
        }
        Some(uses)
    }

    fn expose_handles(&mut self, constant: &Constant) {
        match constant {
            Constant::MethodHandle(kind, member) if !READING_HANDLES.contains(kind) => {
                self.exposed_names.insert(member.name.to_string());
            }
            Constant::Dynamic(dynamic) => self.expose_bootstrap(dynamic),
            _ => {}
        }
    }

    fn expose_bootstrap(&mut self, dynamic: &Arc<Dynamic>) {
        if self.seen.insert(Arc::as_ptr(dynamic)) {
            self.exposed_names.insert(dynamic.bootstrap.name.to_string());
            dynamic.arguments.iter().for_each(|argument| self.expose_handles(argument));
        }
    }

    /// The instructions that may mean a member of `class`. They may name it through a subclass.
    fn sites(&self, class: &ClassFile, name: &str, descriptor: &str) -> Vec<Site> {
        let declares_its_own = |named: &str| {
            let Some(other) = self.nest.member(named, 0).map(|member| self.nest.class(member)) else { return false };
            other.method(name, descriptor).is_some()
                || other.fields.iter().any(|field| field.name == name && field.descriptor == descriptor)
        };
        let may_mean = |named: &str| named == class.name || (name != "<init>" && !declares_its_own(named));
        let sites = self.sites.get(&(name, descriptor)).into_iter().flatten();
        sites.filter(|(named, _)| may_mean(named)).map(|&(_, site)| site).collect()
    }

    fn calls(&self, class_path: &ClassPath) -> BTreeMap<MemberId, Vec<Site>> {
        let calls_of = |id: MemberId| {
            let (class, method) = (self.nest.class(id), self.nest.method(id));
            let is_hook = SERIALISATION_HOOKS.contains(&method.name.as_str())
                || (method.name == "<init>" && class.record_components.is_some() && is_serialisable(class_path, class));
            let is_exposed = is_hook || !method.annotations.is_empty() || self.exposed_names.contains(&method.name);
            (method.access.is_private() && !is_exposed)
                .then(|| (id, self.sites(class, &method.name, &method.descriptor)))
        };
        let mut calls: BTreeMap<MemberId, Vec<Site>> = self.nest.methods().filter_map(calls_of).collect();
        calls.retain(|_, sites| !sites.is_empty());
        let called = called_from_outside(&calls);
        calls.retain(|method, _| called.contains(method));
        calls
    }

    fn writes(&self) -> BTreeMap<MemberId, Vec<Site>> {
        let writes_of = |id: MemberId| {
            let field = self.nest.field(id);
            let is_exposed = !field.annotations.is_empty() || self.exposed_names.contains(&field.name);
            let is_confined = field.access.is_private() || field.access.is_final();
            (is_confined && !is_exposed).then(|| (id, self.sites(self.nest.class(id), &field.name, &field.descriptor)))
        };
        self.nest.members(|class| class.fields.len()).filter_map(writes_of).collect()
    }
}

fn is_reflective(callee: &MemberRef) -> bool {
    let finds_members = ["getDeclaredField", "getDeclaredMethod", "getDeclaredConstructor"];
    (&*callee.class == "java/lang/Class" && finds_members.iter().any(|prefix| callee.name.starts_with(prefix)))
        || (&*callee.class == "java/lang/invoke/MethodHandles" && &*callee.name == "lookup")
}

/// The methods in `calls` that some other method leads to. The rest only call each other, so reflection must start them.
fn called_from_outside(calls: &BTreeMap<MemberId, Vec<Site>>) -> FxHashSet<MemberId> {
    let mut callees: FxHashMap<MemberId, Vec<MemberId>> = FxHashMap::default();
    for (&callee, sites) in calls {
        sites.iter().for_each(|site| callees.entry(site.method).or_default().push(callee));
    }
    let mut pending: Vec<MemberId> = callees.keys().copied().filter(|caller| !calls.contains_key(caller)).collect();
    let mut called = FxHashSet::default();
    while let Some(caller) = pending.pop() {
        pending.extend(callees.get(&caller).into_iter().flatten().filter(|&&callee| called.insert(callee)));
    }
    called
}
