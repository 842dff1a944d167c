//! Runs `main` in the interpreter, to learn how it gets to each call of a symbolic method.

use std::sync::Arc;

use driver_gen::{Expr, INPUTS_CLASS, Prelude, Queue, Scope, Target};
use indexmap::IndexSet;
use jvm_interp::classfile::MemberRef;
use jvm_interp::{Action, Bits, Cell, Interpreter, Prim, Slot, Stepping, Stop, Type};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Entry;
use super::carve::{Carved, MAX_PRELUDES, carve};
use crate::project::drivers::{calls, full_name, stand_ins};
use crate::project::is_empty_constructor;
use crate::search::{describe_stop, stable_hash};

/// How often a `main` that makes inputs by calls is run, each time with other small numbers.
const RUNS_WITH_INPUTS: u64 = 8;
const SMALL_NUMBERS: u64 = 4;

/// The ways in which `main` gets to the entry's method. If there is none, a warning says why.
///
/// `entries` are all those of its file.
pub fn preludes(scope: &Scope, entry: &Entry, entries: &[&Entry], warnings: &mut Vec<String>) -> Vec<Prelude> {
    let name = full_name(&entry.target);
    let mut found = Carved::default();
    let mut reason = "the .jpf file names no target with a main method".to_owned();
    if let Some(main) = &entry.main {
        let queues = calls::demand(scope, main).queues;
        let mut vm = Interpreter::new(scope.class_path.clone(), None, Stepping);
        vm.set_capture_output(false);
        for run in 0..if queues.is_empty() { 1 } else { RUNS_WITH_INPUTS } {
            let (actions, ended) = log_main(&mut vm, main, entry, entries, &queues, run);
            let carved = carve(&mut vm, scope, entry, entries, &actions);
            if run == 0 || carved.obstacle.is_some() {
                reason = why_none(&carved, ended);
            }
            found.add(carved);
        }
    }
    let Carved { mut preludes, searched_instead, obstacle } = found;
    if preludes.is_empty() && (entry.is_named || obstacle.is_some()) {
        warnings.push(format!("the tests call {name} directly and search all its arguments, since {reason}"));
    } else if let Some(obstacle) = obstacle {
        warnings.push(format!("some of main's calls of {name} get no tests, since {obstacle}"));
    }
    let searched = |parameter: &String| {
        format!("the argument `{parameter}` of {name} is searched, since a test can't build the one that main passes")
    };
    warnings.extend(searched_instead.iter().map(searched));
    preludes.truncate(MAX_PRELUDES);
    // Proofs about a plain call hold for any caller, so it is better planned as one.
    if preludes.iter().all(|prelude| is_plain_call(scope, &entry.target, prelude)) { Vec::new() } else { preludes }
}

/// Whether `main` has held no argument, and done no more than make a receiver that has no state.
fn is_plain_call(scope: &Scope, target: &Target, prelude: &Prelude) -> bool {
    let constructors: Vec<Target> = Target::all(&target.class).filter(Target::is_constructor).collect();
    let only_makes_receiver = match (&prelude.steps[..], &constructors[..]) {
        ([step], [only]) => {
            step.expr.member() == Some(&only.member())
                && prelude.receiver == Some(Expr::Local(0))
                && is_empty_constructor(only)
                && scope.can_call(only)
                && target.class.fields.iter().all(|field| field.access.is_static())
        }
        _ => false,
    };
    *prelude == Prelude::default() || (prelude.held.is_empty() && only_makes_receiver)
}

fn why_none(carved: &Carved, ended: Result<(), Stop>) -> String {
    match (&carved.obstacle, ended) {
        (Some(obstacle), _) => obstacle.clone(),
        (None, Ok(())) => "main never calls it".to_owned(),
        (None, Err(Stop::Threw(_))) => "main throws before it makes the call".to_owned(),
        (None, Err(Stop::Abandoned)) => "main's assumptions fail on the inputs that were tried".to_owned(),
        (None, Err(stop)) => format!("main {}", describe_stop(&stop).1),
    }
}

fn log_main<'a>(
    vm: &mut Interpreter<Stepping>,
    main: &Target,
    entry: &Entry,
    entries: &[&Entry],
    queues: impl IntoIterator<Item = (&'a Queue, &'a u32)> + Copy,
    run: u64,
) -> (Vec<Action>, Result<(), Stop>) {
    let symbolic: IndexSet<MemberRef> = entries.iter().map(|entry| entry.target.member()).collect();
    let is_wanted =
        Arc::new(move |callee: &MemberRef| symbolic.contains(callee) || stand_ins::is_replaced(&callee.class));
    let set_up = |vm: &mut Interpreter<Stepping>| {
        // Without a supply, every input is zero.
        queues.into_iter().filter(|_| run > 0).try_for_each(|(queue, &length)| supply(vm, queue, length, run))?;
        let words = entry.file.arguments.iter().map(|word| string(vm, word)).collect::<Result<Vec<_>, Stop>>()?;
        Ok(vec![vm.new_array(&Type::class("java/lang/String"), &words, ())?])
    };
    let mut command_line = 0;
    let noting_command_line = |vm: &mut Interpreter<Stepping>| set_up(vm).inspect(|words| command_line = words[0].bits);
    let (actions, ended) = vm.log_actions(is_wanted, noting_command_line, &main.member());
    ([command_line_actions(vm, command_line, entry), actions].concat(), ended)
}

/// What `java` does before `main` starts.
fn command_line_actions(vm: &mut Interpreter<Stepping>, array: u64, entry: &Entry) -> Vec<Action> {
    if array == 0 {
        return Vec::new();
    }
    let words = &entry.file.arguments;
    let store =
        |(index, word): (u32, &String)| Some(Action::Write(Cell::Element(array, index), string(vm, word).ok()?.bits));
    let stores = (0..).zip(words).filter_map(store);
    [Action::NewArray(array, vec![words.len() as u64])].into_iter().chain(stores).collect()
}

fn string(vm: &mut Interpreter<Stepping>, text: &str) -> Result<Slot<()>, Stop> {
    vm.new_string(&text.encode_utf16().collect::<Vec<u16>>())
}

fn supply(vm: &mut Interpreter<Stepping>, queue: &Queue, length: u32, run: u64) -> Result<(), Stop> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(stable_hash(run, &queue.label()));
    let number = |_| {
        let small = random.random_range(0..SMALL_NUMBERS);
        Slot::concrete(match queue.prim {
            Prim::Boolean => small % 2,
            Prim::Float => (small as f32).raw(),
            Prim::Double => (small as f64).raw(),
            _ => small,
        })
    };
    let numbers: Vec<Slot<()>> = (0..length).map(number).collect();
    let arguments = [string(vm, &queue.name)?, vm.new_array(&Type::Prim(queue.prim), &numbers, ())?];
    let method = MemberRef::new(INPUTS_CLASS, "supply", "(Ljava/lang/String;Ljava/lang/Object;)Lpolywalk/Inputs;");
    vm.invoke(&method, &arguments).map(drop)
}
