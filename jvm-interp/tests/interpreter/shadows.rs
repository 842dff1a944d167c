//! What the shadow hears.

use std::sync::Arc;

use jvm_interp::classfile::{ClassFile, Insn, MemberRef};
use jvm_interp::{Bits, Interpreter, MethodWatch, Place, Prim, Slot, Type, Watch};

use crate::recorder::{Recorder, recording};
use crate::support::{JDKS, Jdk, jdk};

/// The shadow of the result for symbolic `x` and `y`, and then the events.
fn follow(jdk: &Jdk, vm: &mut Interpreter<Recorder>, name: &str, x: i32, y: i32) -> Vec<String> {
    let result = vm.run(|vm| {
        vm.shadow_mut().events.clear();
        let arguments = [vm.shadow_mut().input("x", x.raw()), vm.shadow_mut().input("y", y.raw())];
        vm.invoke(&jdk.method("Shadows", name), &arguments)
    });
    let result = result.map_or("stopped".to_owned(), |result| vm.shadow().show(result.unwrap()));
    [vec![result], vm.shadow().events.clone()].concat()
}

fn check(name: &str, x: i32, y: i32, expected: &[&str]) {
    for jdk in JDKS.iter() {
        assert_eq!(follow(jdk, &mut recording(jdk, None), name, x, y), expected, "{name}({x}, {y})");
    }
}

#[test]
fn shadows_flow_through_the_heap_and_collections_without_conditions() {
    check("throughTheHeap", 3, 4, &["(Mul (Add x 1) y)"]);
    check("throughCollections", 3, 400, &["(Sub x (Convert (Convert y)))"]);
    check("library", 3, 4, &["(Convert (Inexact (Convert (Abs x))))"]);
}

#[test]
fn a_cached_box_keeps_its_identity_and_gets_no_shadow() {
    check("cachedBox", 3, 4, &["3"]);
    check("cachedBox", 3, 3, &["-1"]);
}

#[test]
fn branches_and_checks_are_reported() {
    check("notLess", 4, 3, &["1", "Jump (Convert x) GeOrNan (Convert y)"]);
    check("divide", 6, 3, &["(Div x y)", "Divisor y Ne 0"]);
    check("divide", 6, 0, &["stopped", "Divisor y Eq 0"]);
    check("choose", 300, 0, &["20", "Switch x [1, 300]"]);
    check("allocate", 2, 0, &["x", "ArraySize x Ge 0", "Memory x Le room", "Bounds 1 Lt x"]);
    check("allocate", i32::MAX, 0, &["stopped", "ArraySize x Ge 0", "Memory x Gt room"]);
}

#[test]
fn a_symbolic_index_selects_a_primitive_and_pins_a_reference() {
    check("select", 0, 9, &["[7 y][x]", "Bounds x Ge 0", "Bounds x Lt 2"]);
    check("copyPart", 1, 9, &["y", "Bounds x Ge 0", "Bounds x Le 2", "Bounds x Le 2", "Pin x of 3"]);
    check("select", -1, 9, &["stopped", "Bounds x Lt 0"]);
    check("selectReference", 1, 0, &["2", "Bounds x Ge 0", "Bounds x Lt 2", "Pin x of 2"]);
}

#[test]
fn a_compare_and_set_is_a_branch_unless_it_expects_what_it_has_read() {
    check("compareAndSet", 7, 2, &["(Add y 1)", "Jump x Eq 7"]);
    check("compareAndSet", 3, 2, &["(Add x 1)", "Jump x Ne 7"]);
}

#[test]
fn what_a_native_method_reads_of_a_symbolic_value_is_reported_as_a_loss() {
    for (jdk, method) in JDKS.iter().flat_map(|jdk| ["intern", "lookUp", "copyFromSized"].map(|name| (jdk, name))) {
        let heard = follow(jdk, &mut recording(jdk, None), method, 98, 1);
        assert!(heard.last().unwrap().starts_with("Native "), "{method}: {heard:?}");
    }
}

#[test]
fn text_adds_no_conditions() {
    check("text", 12, 345, &["7", "Text x", "Text y"]);
    for jdk in JDKS.iter() {
        let heard = follow(jdk, &mut recording(jdk, None), "symbolicString", 2, 0);
        assert!(heard.last().unwrap().starts_with("Printed "), "{heard:?}");
        let heard = follow(jdk, &mut recording(jdk, None), "formatted", 12, 5);
        assert_eq!(heard[0], "14");
        assert!(heard.len() > 2 && heard[1..].iter().all(|event| event.starts_with("Text ")), "{heard:?}");
    }
}

#[test]
fn printing_is_captured_and_costs_the_same_when_it_is_not() {
    let mut vm = recording(jdk(), None);
    let heard = follow(jdk(), &mut vm, "print", 1, 2);
    assert_eq!(heard, ["0", "Printed x", "Printed (Add (Convert y) 4602678819172646912)"]);
    assert_eq!(vm.printed(), "12.5\né\n");
    let steps = vm.steps();
    vm.set_capture_output(false);
    assert_eq!((follow(jdk(), &mut vm, "print", 1, 2), vm.printed(), vm.steps()), (heard, "", steps));
}

#[test]
fn an_opaque_method_becomes_one_call() {
    let mut vm = recording(jdk(), None);
    assert_eq!(follow(jdk(), &mut vm, "callsHelper", 3, 0), ["(Add (Mul x x) 25)", "Jump x Gt 2"]);
    vm.set_opaque(vec![jdk().method("Shadows", "helper")]);
    assert_eq!(follow(jdk(), &mut vm, "callsHelper", 3, 0), ["(Add (opaque0 x) 25)"]);
}

#[test]
fn clocks_and_unseeded_generators_taint_what_they_give() {
    check("clock", 0, 0, &["(Add (Convert Clock) (Convert Random))"]);
    assert!(follow(jdk(), &mut recording(jdk(), None), "unseeded", 0, 0)[0].contains("Random"));
}

#[test]
fn an_array_may_have_a_symbolic_length() {
    let mut vm = recording(jdk(), None);
    let sum = vm.run(|vm| {
        let (length, element) = (vm.shadow_mut().input("n", 1), vm.shadow_mut().input("e", 5));
        let array = vm.new_array(&Type::Prim(Prim::Int), &[element], length.tag)?;
        vm.invoke(&jdk().method("Shadows", "length"), &[array])
    });
    assert_eq!(vm.shadow().show(sum.unwrap().unwrap()), "(Add n e)");
    assert_eq!(vm.shadow().events, ["Bounds 0 Lt n"]);
}

/// In classes whose names start with a prefix: mark 0 on entry, 1 where a test jumps and 2 where it falls through.
struct Tests(&'static str);

impl Watch for Tests {
    fn watch(&self, class: &ClassFile, method: usize) -> Option<MethodWatch> {
        let code = class.methods[method].code().ok()?.filter(|_| class.name.starts_with(self.0))?;
        let mut marks = vec![(Place::Before(0), 0)];
        for (instruction, from) in code.instructions.iter().zip(0..) {
            if let Insn::If(_, to) = *instruction {
                marks.extend([(Place::Edge { from, to }, 1), (Place::Edge { from, to: from + 1 }, 2)]);
            }
        }
        Some(MethodWatch { key: 7, marks, patches: Vec::new() })
    }
}

#[test]
fn a_watched_method_fires_marks_and_reports_concrete_jumps() {
    let mut vm = recording(jdk(), Some(Arc::new(Tests("Shadows"))));
    assert_eq!(follow(jdk(), &mut vm, "callsHelper", 1, 0), ["25", "Jump x Le 2", "Jump 5 Gt 2"]);
    assert_eq!(vm.marks(), [0, 1, 2]);
    follow(jdk(), &mut vm, "callsHelper", 3, 0);
    assert_eq!(vm.marks(), [0, 2]);
}

#[test]
fn a_watched_library_function_is_interpreted() {
    let mut cases = vec![(jdk(), "java/lang/Math", MemberRef::new("java/lang/Math", "signum", "(D)D"))];
    let has_fdlibm = JDKS.iter().filter(|jdk| jdk.class_path.java_version() >= 11);
    cases.extend(
        has_fdlibm.map(|jdk| (jdk, "java/lang/FdLibm", MemberRef::new("java/lang/StrictMath", "cbrt", "(D)D"))),
    );
    for (jdk, watched, function) in cases {
        let mut vm = recording(jdk, Some(Arc::new(Tests(watched))));
        let one = Slot::concrete(1f64.raw());
        assert_eq!(vm.run(|vm| vm.invoke(&function, &[one])), Ok(Some(one)));
        assert!(vm.marks().len() > 1 && !vm.used_inexact_math(), "{function:?}");
    }
}
