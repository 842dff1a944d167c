//! Learns the `con` arguments of a method by running `main` in the interpreter.

use std::sync::Arc;

use driver_gen::{Expr, Held, Scalar, Target};
use indexmap::IndexSet;
use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Interpreter, Prim, Slot, Stop, Type};

use super::Entry;
use crate::project::drivers::full_name;
use crate::search::describe_stop;

/// How many of `main`'s calls of the method are looked at.
const MAX_CALLS: u32 = 16;
/// The most that a test spells out: of one array, of all arguments together, and of arrays in arrays.
const MAX_ITEMS: usize = 256;
const MAX_PARTS: usize = 20_000;
const MAX_ARRAY_DEPTH: u32 = 3;

/// The `con` arguments of each call that `main` makes. What can't be held is searched, with a warning.
pub fn held_arguments(class_path: &Arc<ClassPath>, entry: &Entry, warnings: &mut Vec<String>) -> Vec<Held> {
    if entry.concrete.is_empty() {
        return Vec::new();
    }
    let name = full_name(&entry.target);
    let (calls, notes) = match entry.main.as_ref().map(|main| calls(class_path, main, entry)) {
        Some(Ok((calls, notes))) if !calls.is_empty() => (calls, notes),
        failure => {
            let reason = match failure {
                None => "the .jpf file names no target with a main method".to_owned(),
                Some(Ok(_)) => "main never calls it".to_owned(),
                Some(Err(Stop::Threw(_))) => "main throws before it makes the call".to_owned(),
                Some(Err(stop)) => format!("main {}", describe_stop(&stop).1),
            };
            (Vec::new(), IndexSet::from([format!("the con arguments of {name} are searched too, since {reason}")]))
        }
    };
    warnings.extend(notes);
    calls.into_iter().filter(|held| !held.is_empty()).collect()
}

fn calls(class_path: &Arc<ClassPath>, main: &Target, entry: &Entry) -> Result<(Vec<Held>, IndexSet<String>), Stop> {
    let (target, name) = (&entry.target, full_name(&entry.target));
    let mut vm = Interpreter::new(class_path.clone(), None, ());
    let (mut calls, mut notes) = (Vec::new(), IndexSet::new());
    for passes in 0..MAX_CALLS {
        let arguments = match vm.run_until_call(&target.member(), passes, |vm| start(vm, main, &entry.file.arguments)) {
            Ok(Some(arguments)) => arguments,
            Err(stop) if passes == 0 => return Err(stop),
            _ => break,
        };
        if let Some(changed) = vm.changed_statics().first().filter(|_| passes == 0) {
            let field = format!("{}#{}", Type::class(&changed.field.class), changed.field.name);
            notes.insert(format!("main changes {field} before it calls {name}, and the tests don't"));
        }
        let arguments = &arguments[usize::from(!target.method().access.is_static())..];
        let (mut held, mut parts) = (Held::new(), 0);
        for &position in &entry.concrete {
            let value = spell(&mut vm, arguments[position], &target.method().ty.parameters[position], 0);
            value.iter().for_each(|value| value.visit(&mut |_| parts += 1));
            match value.filter(|value| parts <= MAX_PARTS || !matches!(value, Expr::Array { .. })) {
                Some(value) => held.push((position, value)),
                None => {
                    let parameter = &target.parameter_names()[position];
                    let reason = "a test can't write out the object that main passes";
                    notes.insert(format!("the con argument `{parameter}` of {name} is searched too, since {reason}"));
                }
            }
        }
        if !calls.contains(&held) {
            calls.push(held);
        }
    }
    Ok((calls, notes))
}

fn start(vm: &mut Interpreter<()>, main: &Target, words: &[String]) -> Result<(), Stop> {
    let words = words.iter().map(|word| vm.new_string(&word.encode_utf16().collect::<Vec<u16>>()));
    let words = words.collect::<Result<Vec<_>, Stop>>()?;
    let words = vm.new_array(&Type::class("java/lang/String"), &words, ())?;
    vm.invoke(&main.member(), &[words]).map(|_| ())
}

/// The value as an expression, if it is a primitive, null, a box, a string, an enum constant or an array of those.
fn spell(vm: &mut Interpreter<()>, value: Slot<()>, declared: &Type, depth: u32) -> Option<Expr> {
    if let Type::Prim(prim) = declared {
        return Some(Expr::Scalar { value: Scalar(*prim, value.bits), input: None });
    }
    let class = match vm.type_of(value) {
        None => return Some(Expr::Null),
        Some(Type::Class(class)) => class,
        Some(Type::Array(element)) if depth < MAX_ARRAY_DEPTH => {
            let items = Some(vm.array_elements(value)).filter(|items| items.len() <= MAX_ITEMS)?;
            let items = items.into_iter().map(|item| spell(vm, item, &element, depth + 1)).collect::<Option<_>>()?;
            return Some(Expr::Array { element: *element, items, length_input: None });
        }
        Some(_) => return None,
    };
    if class == "java/lang/String" {
        return String::from_utf16(&vm.string_value(value)).ok().map(Expr::Text);
    }
    if let Some(prim) = Prim::from_box_class(&class) {
        let number = vm.get_field(value, &MemberRef::new(&class, "value", &prim.descriptor().to_string())).ok()?;
        return Some(Expr::Boxed { value: Scalar(prim, number.bits), input: None });
    }
    let Type::Class(owner) = declared else { return None };
    let name = vm.get_field(value, &MemberRef::new("java/lang/Enum", "name", "Ljava/lang/String;")).ok()?;
    let constant = MemberRef::new(owner, &String::from_utf16(&vm.string_value(name)).ok()?, &declared.descriptor());
    (vm.get_static(&constant).ok()?.bits == value.bits).then(|| Expr::static_field(constant))
}
