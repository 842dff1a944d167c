//! What differs between machines, releases and orders of initialisation.

use jvm_interp::classfile::MemberRef;
use jvm_interp::{Initialisers, Interpreter, SharedState, Slot, Stop};

use crate::support::{JDKS, Jdk, jdk};

fn methods_of(jdk: &Jdk, class: &str) -> Vec<MemberRef> {
    let file = jdk.class_path.load(class).unwrap();
    let methods = file.methods.iter().filter(|method| method.access.is_static());
    methods.map(|method| jdk.method(class, &method.name)).collect()
}

fn text(vm: &mut Interpreter<()>, method: &MemberRef, arguments: &[Slot<()>]) -> Result<String, Stop> {
    let string = vm.run(|vm| vm.invoke(method, arguments))?.unwrap();
    Ok(String::from_utf16_lossy(&vm.string_value(string)))
}

#[test]
fn variants_differ_just_where_machines_and_releases_do() {
    for jdk in JDKS.iter() {
        let mut variants = [0, 1, 2, 3].map(|variant| {
            let mut vm = jdk.interpreter();
            vm.set_environment(variant);
            vm
        });
        for (class, varies) in [("Machines$Varying", true), ("Machines$Constant", false)] {
            for method in methods_of(jdk, class) {
                let texts = variants.each_mut().map(|vm| text(vm, &method, &[]));
                let is_as_expected =
                    texts.iter().all(Result::is_ok) && texts.iter().any(|text| *text != texts[0]) == varies;
                assert!(is_as_expected, "{class}.{} on {:?}: {texts:?}", method.name, jdk.home);
                assert!(!varies || !variants[0].sources().is_empty(), "{} notes no source", method.name);
            }
        }
    }
}

#[test]
fn new_characters_and_huge_scales_end_a_run() {
    for jdk in JDKS.iter() {
        let mut vm = jdk.interpreter();
        for method in methods_of(jdk, "Machines$Refused") {
            let outcome = text(&mut vm, &method, &[]);
            let is_refused = matches!(&outcome, Err(Stop::Unsupported(why)) if why.contains("every"));
            assert!(is_refused, "{} on {:?}: {outcome:?}", method.name, jdk.home);
        }
    }
}

#[test]
fn the_characters_that_a_run_may_look_up_are_the_same_in_each_jdk() {
    let properties = |jdk: &Jdk| -> Vec<Option<String>> {
        let (mut vm, method) = (jdk.interpreter(), jdk.method("Machines", "properties"));
        (0..0x2_0010).map(|code_point| text(&mut vm, &method, &[Slot::concrete(code_point)]).ok()).collect()
    };
    let all: Vec<_> = JDKS.iter().map(properties).collect();
    assert_eq!(all[0][0x416].as_deref(), Some("1 1046 1078 -1truefalsetruefalsetrue"));
    for other in &all[1..] {
        assert_eq!((0..other.len()).find(|&code_point| other[code_point] != all[0][code_point]), None);
    }
}

/// The result of the last of these calls in one interpreter, and what it shares.
fn last_of(mode: Initialisers, calls: &[&str]) -> (u64, SharedState) {
    let mut vm = jdk().interpreter();
    vm.set_initialisers(mode);
    let results = calls.iter().map(|name| vm.run(|vm| vm.invoke(&jdk().method("Order", name), &[])).unwrap().unwrap());
    (results.collect::<Vec<_>>()[calls.len() - 1].bits, vm.shared_state())
}

#[test]
fn the_log_shows_what_a_run_shares_with_others() {
    let nothing = SharedState::default();
    let order = SharedState { is_order_dependent: true, ..nothing };
    let cases: [(&[&str], SharedState); 10] = [
        (&["count"], nothing),
        (&["register", "readCopy"], nothing),
        (&["register", "register"], order),
        (&["register", "count"], order),
        (&["readCopy", "changeThenCopy"], SharedState { writes_statics: true, ..order }),
        (&["nest"], SharedState { writes_statics: true, ..nothing }),
        (&["greet", "greet"], SharedState { has_printing_initialiser: true, ..nothing }),
        (&["greet", "count"], nothing),
        (&["sides", "sides"], SharedState { has_initialiser_cycle: true, ..nothing }),
        (&["eggs"], SharedState { has_initialiser_cycle: true, ..order }),
    ];
    for (calls, expected) in cases {
        assert_eq!(last_of(Initialisers::Logged, calls).1, expected, "{calls:?}");
    }
}

#[test]
fn an_initialiser_in_place_sees_what_the_run_has_changed() {
    let results = [Initialisers::Logged, Initialisers::InPlace].map(|mode| last_of(mode, &["changeThenCopy"]).0);
    assert_eq!(results, [3, 7]);
}
