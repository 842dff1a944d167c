//! Finds the calls by which a method, or what it calls, asks for inputs.

use driver_gen::{Queue, Scope, Target};
use indexmap::{IndexMap, IndexSet};
use jvm_interp::classfile::{Code, Constant, Insn, MemberRef, Origin};
use jvm_interp::{MethodType, Prim, Type};

use super::stand_ins::Tool;

/// The inputs for a call that may be made more than once, and the most for one queue.
const INPUTS_PER_REPEATED_CALL: u32 = 64;
const MAX_INPUTS_PER_QUEUE: u32 = 256;
/// The inputs of each type for a call that fills an object's fields.
const INPUTS_PER_OBJECT: u32 = 8;
/// The queue from which the stand-in for `Verify` takes a choice among several numbers.
pub const CHOICE: &str = "choice";
const MAX_METHODS: usize = 2_000;

#[derive(Default)]
pub struct Demand {
    /// How many inputs each queue gets.
    pub queues: IndexMap<Queue, u32>,
    /// Also those of which only conditions are used.
    pub tools: Vec<&'static Tool>,
    /// The classes whose code it can reach.
    pub classes: IndexSet<String>,
}

/// A place in one of the methods that have been reached.
#[derive(Clone, Copy)]
struct Site {
    method: usize,
    repeats: bool,
}

struct Walk<'a> {
    scope: &'a Scope,
    /// Each method, with the places that call it. The first is the target.
    reached: IndexMap<MemberRef, (Target, Vec<Site>)>,
    /// Each with the most values that one call takes.
    inputs: Vec<(Queue, u32, Site)>,
    demand: Demand,
}

pub fn demand(scope: &Scope, target: &Target) -> Demand {
    let reached = IndexMap::from([(target.member(), (target.clone(), Vec::new()))]);
    let mut walk = Walk { scope, reached, inputs: Vec::new(), demand: Demand::default() };
    let mut next = 0;
    while let Some((_, (method, _))) = walk.reached.get_index(next).filter(|_| next < MAX_METHODS) {
        let method = method.clone();
        if let Ok(Some(code)) = method.method().code() {
            walk.read(next, code);
        }
        next += 1;
    }
    for (queue, count, site) in &walk.inputs {
        let count = if walk.runs_once(*site) { *count } else { INPUTS_PER_REPEATED_CALL };
        let length = walk.demand.queues.entry(queue.clone()).or_default();
        *length = (*length + count).min(MAX_INPUTS_PER_QUEUE);
    }
    walk.demand.classes = walk.reached.keys().map(|method| method.class.to_string()).collect();
    walk.demand
}

impl Walk<'_> {
    fn read(&mut self, method: usize, code: &Code) {
        let loops = loops(code);
        for (index, instruction) in code.instructions.iter().enumerate() {
            let site = Site { method, repeats: loops.iter().any(|body| body.contains(&(index as u32))) };
            let anytime = Site { repeats: true, ..site };
            match instruction {
                Insn::Invoke(_, callee) => {
                    self.call(callee, index.checked_sub(1).map(|before| &code.instructions[before]), site);
                }
                Insn::InvokeDynamic(dynamic) => {
                    for argument in &dynamic.arguments {
                        if let Constant::MethodHandle(_, callee) = argument {
                            self.call(callee, None, anytime);
                        }
                    }
                }
                // Any method of an object may be called through a supertype.
                Insn::New(class) => self.overriders(class).into_iter().for_each(|callee| self.reach(callee, anytime)),
                _ => {}
            }
        }
    }

    fn call(&mut self, callee: &MemberRef, before: Option<&Insn>, site: Site) {
        if let Some(tool) = Tool::of(&callee.class) {
            self.demand.tools.push(tool);
            self.inputs.extend(queues_of(callee, before).into_iter().map(|(queue, count)| (queue, count, site)));
        } else if !callee.class.starts_with("java/")
            && let Some(callee) = self.scope.resolve(&callee.class, &callee.name, &callee.descriptor)
        {
            self.reach(callee, site);
        }
    }

    fn reach(&mut self, callee: Target, site: Site) {
        if callee.class.origin != Origin::Jdk {
            self.reached.entry(callee.member()).or_insert((callee, Vec::new())).1.push(site);
        }
    }

    /// The methods of a class that share their name with one of a supertype's.
    fn overriders(&self, class: &str) -> Vec<Target> {
        if class.starts_with("java/") {
            return Vec::new();
        }
        let methods: Vec<Target> =
            self.scope.supertypes(class).iter().flat_map(Target::all).filter(Target::needs_receiver).collect();
        let mut names = IndexSet::new();
        let shared: IndexSet<&str> =
            methods.iter().map(|method| &*method.method().name).filter(|&name| !names.insert(name)).collect();
        methods.iter().filter(|method| shared.contains(&*method.method().name)).cloned().collect()
    }

    /// A method's first caller was reached before it, so this ends at the target.
    fn runs_once(&self, mut site: Site) -> bool {
        while !site.repeats {
            match (site.method, &self.reached[site.method].1[..]) {
                (0, []) => return true,
                (1.., [caller]) => site = *caller,
                _ => break,
            }
        }
        false
    }
}

fn loops(code: &Code) -> Vec<std::ops::RangeInclusive<u32>> {
    let backward = |(index, instruction): (u32, &Insn)| match *instruction {
        Insn::Goto(target) | Insn::If(_, target) if target <= index => Some(target..=index),
        _ => None,
    };
    (0..).zip(&code.instructions).filter_map(backward).collect()
}

/// The queues that a method of a tool takes from, and how many values of each.
fn queues_of(callee: &MemberRef, before: Option<&Insn>) -> Vec<(Queue, u32)> {
    let Some(ty) = MethodType::parse(&callee.descriptor) else { return Vec::new() };
    // A name is known if it is the last argument, and a literal.
    let name = match before {
        Some(Insn::Push(Constant::String(name))) if !ty.parameters.is_empty() => String::from_utf16(name).ok(),
        _ => None,
    };
    let name = name.unwrap_or_default();
    let queue = |prim, name: &str, count| (Queue { prim, name: name.to_owned() }, count);
    match (&*callee.name, &ty.result) {
        ("makeSymbolicString" | "nondetString", _) => vec![queue(Prim::Char, &name, INPUTS_PER_REPEATED_CALL)],
        ("makeSymbolicRef" | "makeFieldsSymbolic", _) => {
            Prim::ALL.map(|prim| queue(prim, "", INPUTS_PER_OBJECT)).into()
        }
        ("getInt", _) if ty.parameters.len() == 2 => vec![queue(Prim::Int, CHOICE, 1)],
        (method, _) if method == "random" || method.ends_with("FromList") => vec![queue(Prim::Int, CHOICE, 1)],
        (method, _) if method.starts_with("is") || method.ends_with("Counter") || method == "matchAbstractState" => {
            Vec::new()
        }
        (_, Some(Type::Prim(prim))) => vec![queue(*prim, &name, 1)],
        _ => Vec::new(),
    }
}
