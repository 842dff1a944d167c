//! Drivers that were written for Symbolic PathFinder, jCUTE or SV-COMP. docs/other-tools.md says what is honoured.

mod annotations;
mod calls;
pub mod jpf;
pub mod stand_ins;

use std::collections::BTreeSet;
use std::sync::Arc;

use driver_gen::{Catalog, Expr, Held, INPUTS_CLASS, Plan, Queue, Scope, Statics, Target, TestCase};
use indexmap::{IndexMap, IndexSet};
use jvm_interp::classfile::{ClassFile, Insn, Kind, MemberRef};
use jvm_interp::{ClassPath, Type};

use super::TargetClass;
use super::reach::mentions;
use crate::search::Restrictions;
pub use annotations::is_concrete;
use jpf::Entry;
use stand_ins::{TOOLS, Tool};

/// How the targets of one target class are to be driven.
#[derive(Default)]
pub struct Drivers {
    methods: IndexMap<MemberRef, Driven>,
    /// Whether the user's class path has a tool's own class, which the tests must get around.
    is_isolated: bool,
}

#[derive(Default)]
struct Driven {
    queues: IndexMap<Queue, u32>,
    held: Vec<Held>,
    restrictions: Restrictions,
}

impl Drivers {
    pub fn plan(&self, catalog: &Catalog, scope: &Scope, target: &Target) -> Result<Plan, String> {
        let mut plan = Plan::new(catalog, scope, target)?;
        if let Some(driven) = self.methods.get(&target.member()) {
            driven.queues.iter().for_each(|(queue, &length)| plan.supply(queue.clone(), length));
            plan.hold_one_of(driven.held.clone());
        }
        Ok(plan)
    }

    pub fn restrictions(&self, target: &Target) -> Restrictions {
        self.methods.get(&target.member()).map(|driven| driven.restrictions.clone()).unwrap_or_default()
    }

    pub fn held(&self, target: &Target) -> &[Held] {
        self.methods.get(&target.member()).map_or(&[], |driven| &driven.held)
    }

    /// Whether a call makes an input of this name.
    pub fn has_input(&self, name: &str) -> bool {
        self.methods.values().flat_map(|driven| driven.queues.keys()).any(|queue| queue.label() == name)
    }

    /// A test takes all the inputs that it supplies, so it has no need to restore their queues.
    pub fn adapt(&self, test: &mut TestCase) {
        if self.is_isolated {
            test.statics = Statics::Isolated;
        } else if let Statics::Restored(restores) = &mut test.statics {
            restores.retain(|restore| &*restore.field().class != INPUTS_CLASS);
        }
    }
}

fn full_name(method: &Target) -> String {
    format!("{}#{}", Type::class(&method.class.name), method.label())
}

fn classes_of(target_classes: &[TargetClass]) -> impl Iterator<Item = &Arc<ClassFile>> {
    let mut seen = IndexSet::new();
    target_classes
        .iter()
        .flat_map(|target_class| target_class.members.iter().chain(&target_class.covered))
        .filter(move |class| seen.insert(&class.name))
}

/// The tools whose classes the target classes use.
pub fn tools_used(class_path: &ClassPath, target_classes: &[TargetClass]) -> Vec<&'static Tool> {
    let mut tools = BTreeSet::new();
    for class in classes_of(target_classes) {
        let callees = Target::all(class).flat_map(|method| mentions(&method));
        tools.extend(callees.filter_map(|callee| Tool::of(&callee.class)));
        tools.extend(annotations::all(class).filter_map(|annotation| Tool::of(&annotation.class)));
    }
    // The calls may also be in a jar that the targets use. Following them there takes longer.
    if TOOLS.iter().any(|tool| !tools.contains(tool) && tool.is_ours_in(class_path).is_some()) {
        for target_class in target_classes {
            tools.extend(
                target_class.targets.iter().flat_map(|target| calls::demand(&target_class.scope, target).tools),
            );
        }
    }
    tools.into_iter().collect()
}

/// What is known of the drivers of a whole project.
pub struct Survey<'a> {
    pub tools: &'a [&'static Tool],
    /// Those of which the user's class path has the original.
    pub originals: &'a [&'static Tool],
    pub entries: &'a [Entry<'a>],
}

impl Survey<'_> {
    /// Gives each target class its [`Drivers`], and tells what is ignored.
    pub fn attach(&self, target_classes: &mut [TargetClass]) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.tools.is_empty() && self.entries.is_empty() {
            return warnings;
        }
        for target_class in target_classes.iter_mut() {
            for target in &target_class.targets {
                let demand = calls::demand(&target_class.scope, target);
                target_class.drivers.is_isolated |= demand.tools.iter().any(|tool| self.originals.contains(tool));
                let driven = self.driven(&target_class.scope, target, demand.queues, &mut warnings);
                target_class.drivers.methods.insert(target.member(), driven);
            }
        }
        let is_target = |method: &Target| {
            target_classes.iter().any(|target_class| target_class.drivers.methods.contains_key(&method.member()))
        };
        for class in classes_of(target_classes) {
            warnings.extend(annotations::ignored(class, is_target));
            let initialiser = Target::all(class).find(|method| method.method().name == "<clinit>");
            if initialiser.is_some_and(|method| !calls::demand(&target_classes[0].scope, &method).queues.is_empty()) {
                let class = Type::class(&class.name);
                warnings.push(format!("the inputs that the static initialiser of {class} asks for are always zero"));
            }
        }
        let is_input = |name: &str| {
            let has_parameter = |target: &Target| target.parameter_names().iter().any(|known| known == name);
            target_classes.iter().any(|target_class| {
                target_class.drivers.has_input(name) || target_class.targets.iter().any(has_parameter)
            })
        };
        let named: IndexSet<&str> = self.entries.iter().flat_map(|entry| entry.file.ranges.names()).collect();
        let unknown = named.into_iter().filter(|name| !is_input(name));
        warnings.extend(unknown.map(|name| format!("the range for `{name}` is ignored: no input has that name")));
        warnings
    }

    fn driven(
        &self,
        scope: &Scope,
        target: &Target,
        queues: IndexMap<Queue, u32>,
        warnings: &mut Vec<String>,
    ) -> Driven {
        let mut driven = Driven { queues, ..Driven::default() };
        if let Some(entry) = self.entries.iter().find(|entry| entry.target.member() == target.member()) {
            driven.held = jpf::held_arguments(&scope.class_path, entry, warnings);
            driven.restrictions.ranges = entry.file.ranges.of(target, driven.queues.keys());
        }
        if !driven.queues.is_empty() && ignores_its_command_line(target) {
            let no_words = Expr::Array { element: Type::class("java/lang/String"), items: vec![], length_input: None };
            driven.held = vec![vec![(0, no_words)]];
        }
        match annotations::preconditions(target, &driven.held) {
            Ok(conditions) => driven.restrictions.preconditions = conditions,
            Err(cause) => warnings.push(format!("@Preconditions on {} is ignored: {cause}", full_name(target))),
        }
        driven
    }
}

fn is_main(target: &Target) -> bool {
    let method = target.method();
    method.name == "main" && method.descriptor == "([Ljava/lang/String;)V" && method.access.is_static()
}

fn ignores_its_command_line(target: &Target) -> bool {
    let code = target.method().code().ok().flatten();
    is_main(target) && code.is_some_and(|code| !code.instructions.contains(&Insn::Load(Kind::Reference, 0)))
}
