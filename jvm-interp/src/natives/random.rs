//! Generators that the program didn't seed. What they give is tagged as unpredictable.

use super::Behaviour::{Native, Shadowed};
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::observer::SlotOf;
use crate::ops::{Bits, Op, apply};
use crate::outcome::Stop;
use crate::shadow::{Shadow, Slot, Source};
use crate::types::{Num, Prim};

const SECURE: &str = "java/security/SecureRandom";

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name, descriptor) {
        ("java/lang/Math" | "java/lang/StrictMath", "random", _) => {
            Shadowed(|vm, _| Ok(draw(vm, Num::Double, |bits| ((bits >> 11) as f64 / (1u64 << 53) as f64).raw())))
        }
        ("java/util/Random" | "java/util/SplittableRandom", "<init>", "()V") => Shadowed(|vm, call| {
            let seeded = vm.program.find_method(vm.program.method(call.method).class, "<init>", "(J)V")?;
            let seed = draw(vm, Num::Long, |bits| bits);
            vm.call(seeded, &[call.arguments[0], seed])
        }),
        ("java/util/concurrent/ThreadLocalRandom", "nextSeed", _) => {
            Shadowed(|vm, _| Ok(draw(vm, Num::Long, |bits| bits)))
        }
        (SECURE, "<clinit>" | "<init>" | "setSeed", _) => Behaviour::NOTHING,
        (SECURE, "getInstance", _) => Behaviour::Unsupported("security providers"),
        (SECURE, "getInstanceStrong", _) => {
            Native(|vm, _| vm.construct_named("java/security/SecureRandom.<init>()V", &[]))
        }
        (SECURE, "nextBytes", _) => Native(next_bytes),
        _ => return None,
    })
}

fn draw<S: Shadow>(vm: &mut Interpreter<S>, num: Num, shape: fn(u64) -> u64) -> SlotOf<S> {
    Slot { bits: shape(vm.environment.draw(Source::Random)), tag: vm.observer.unpredictable(Source::Random, num) }
}

fn next_bytes<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let length = vm.non_null(call[1]).map(|array| vm.heap.object(array).length)?;
    for index in 0..length {
        let byte = draw(vm, Num::Int, |bits| apply(Op::Convert(Num::Long, Prim::Byte), [bits, 0, 0]));
        vm.heap.set(call[1], index, byte);
    }
    vm.meter.charge(length as usize);
    Ok(0)
}
