//! A program whose `main` makes inputs by calls is entered only there.

use driver_gen::Target;
use indexmap::IndexSet;
use jvm_interp::classfile::MemberRef;

use super::{calls, is_main, stand_ins::TOOLS};
use crate::project::TargetClass;

/// Takes the other methods of each such program out of the targets, but for those that the user `named`.
///
/// They may rely on what `main` does first, so a call of their own could show a fault that the program doesn't have.
pub fn enter_only_at_main(target_classes: &mut [TargetClass], named: &IndexSet<MemberRef>) {
    let Some(class_path) = target_classes.first().map(|target_class| &target_class.scope.class_path) else { return };
    if TOOLS.iter().all(|tool| tool.is_ours_in(class_path).is_none()) {
        return;
    }
    let mut programs = Vec::new();
    for (index, target_class) in target_classes.iter().enumerate() {
        for main in target_class.targets.iter().filter(|target| is_main(target)) {
            let demand = calls::demand(&target_class.scope, main);
            programs.extend((!demand.queues.is_empty()).then(|| (index, main.member(), demand.classes)));
        }
    }
    let is_entry = |target: &Target| {
        named.contains(&target.member()) || programs.iter().any(|(_, main, _)| *main == target.member())
    };
    let mut adopted = Vec::new();
    for (home, _, classes) in &programs {
        for (index, part) in target_classes.iter_mut().enumerate() {
            if part.members.iter().any(|member| classes.contains(&member.name)) {
                part.targets.retain(is_entry);
                adopted.extend((part.targets.is_empty() && index != *home).then(|| (*home, part.members.clone())));
            }
        }
    }
    // The tests of `main` now answer for the classes that have no target left.
    for (home, classes) in adopted {
        let members = &mut target_classes[home].members;
        let new: Vec<_> =
            classes.into_iter().filter(|class| members.iter().all(|own| own.name != class.name)).collect();
        members.extend(new);
    }
}
