//! The two methods of polywalk's class of inputs that differ here.

use super::{Behaviour, Signature};
use crate::outcome::Stop;
use crate::shadow::Shadow;

pub(super) fn find<S: Shadow>(Signature { class, name, .. }: Signature) -> Option<Behaviour<S>> {
    match (class, name) {
        ("polywalk/Inputs", "reject") => Some(Behaviour::Native(|_, _| Err(Stop::Abandoned))),
        ("polywalk/Inputs", "isInStaticInitialiser") => Some(Behaviour::Native(|vm, _| Ok(vm.is_initialising.into()))),
        _ => None,
    }
}
