//! Inputs other than numbers: strings, standard input, class literals and anonymous classes.

use jvm_interp::{Bits, Interpreter, Prim, Slot, Source, Stop, Type};

use crate::recorder::{Recorder, recording};
use crate::support::{JDKS, Jdk, jdk};

type Vm = Interpreter<Recorder>;
/// The name of an input, its text, type and bits.
type Spelled<'a> = (&'a str, &'a str, Prim, u64);

/// Its characters are called `c0`, `c1` and so on, and its length `n`.
fn symbolic(vm: &mut Vm, text: &str, is_literal: bool) -> Result<Slot<u32>, Stop> {
    let input = |(index, character)| vm.shadow_mut().input(&format!("c{index}"), character as u64);
    let chars: Vec<_> = text.chars().enumerate().map(input).collect();
    let length = vm.shadow_mut().input("n", chars.len() as u64);
    vm.new_symbolic_string(&chars, length.tag, is_literal)
}

fn plain(vm: &mut Vm, text: &str) -> Result<Slot<u32>, Stop> {
    vm.new_string(&text.encode_utf16().collect::<Vec<_>>())
}

/// The result, its shadow and the events.
fn on_symbolic(jdk: &Jdk, name: &str, text: &str, is_literal: bool) -> (u64, String, String) {
    let mut vm = recording(jdk, None);
    let result = vm.run(|vm| {
        let text = symbolic(vm, text, is_literal)?;
        vm.invoke(&jdk.method("Texts", name), &[text])
    });
    let result = result.unwrap().unwrap();
    (result.bits, vm.shadow().show(result), vm.shadow().events.join("\n"))
}

#[test]
fn a_symbolic_string_keeps_its_shadows_in_the_jdks_code() {
    let results = [
        ("second", "aé", 0xE9, "c1"),
        ("length", "abc", 3, "n"),
        ("trimmed", "  x ", 'x'.into(), "c2"),
        ("rest", "abc", 'b'.into(), "c1"),
        ("field", "a,bc", 'b'.into(), "c2"),
    ];
    let conditions = [("comma", "ab,", 2, "c2"), ("starts", "0123456789a", 1, "c9"), ("isYes", "yes", 1, "c2")];
    for jdk in JDKS.iter() {
        for (name, text, expected, input) in results {
            let (bits, shadow, _) = on_symbolic(jdk, name, text, false);
            assert!(bits == expected && shadow.split([' ', ')']).any(|word| word == input), "{name}: {shadow}");
        }
        for (name, text, expected, input) in conditions {
            let (bits, _, events) = on_symbolic(jdk, name, text, true);
            let is_compared = events.lines().any(|event| event.starts_with("Jump") && event.contains(input));
            assert!(bits == expected && is_compared, "{name} on {:?}: {events}", jdk.home);
        }
    }
}

#[test]
fn a_symbolic_string_is_the_literal_only_on_request() {
    for (text, is_literal, expected) in [("yes", true, 1), ("yes", false, 0), ("yet", true, 0)] {
        assert_eq!(on_symbolic(jdk(), "isSameAsYes", text, is_literal).0, expected, "{text} {is_literal}");
    }
}

/// The shadow of the result. A method without parameters gets the text as standard input.
fn parse(jdk: &Jdk, vm: &mut Vm, name: &str, text: &str, numbers: &[Spelled]) -> String {
    let method = jdk.method("Texts", name);
    let result = vm.run(|vm| {
        for &(name, text, prim, bits) in numbers {
            let value = vm.shadow_mut().input(name, bits);
            vm.note_spelled_number(text, prim, value);
        }
        let text = plain(vm, text)?;
        if method.descriptor.starts_with("()") {
            vm.set_standard_input(text)?;
            return vm.invoke(&method, &[]);
        }
        vm.invoke(&method, &[text])
    });
    vm.shadow().show(result.unwrap().unwrap())
}

#[test]
fn parsing_a_spelled_number_gives_its_shadow() {
    let (int, double) = (("x", "-7", Prim::Int, (-7).raw()), ("y", "2.5", Prim::Double, 2.5f64.raw()));
    let zero = |name| (name, "0", Prim::Int, 0);
    let cases: [(&str, &str, &[Spelled], &str); 11] = [
        ("parseInt", " -7 ", &[int], "x"),
        ("parseInt", "-7", &[], "-7"),
        ("parseInt", "-07", &[int], "-7"),
        ("parseInt", "8", &[("x", "8", Prim::Int, 9)], "8"),
        ("parseHex", "-7", &[int], "-7"),
        ("parseByte", "-7", &[int], "(Convert x)"),
        ("parseLong", "-7", &[int], "(Convert x)"),
        ("parseDouble", "2.5", &[int, double], "y"),
        ("parseFloat", "2.5", &[double], "(Convert y)"),
        ("parseDecimal", "47.41", &[("z", "47.41", Prim::Long, 4741)], "z"),
        ("difference", "0,0", &[zero("a"), zero("b")], "(Sub a b)"),
    ];
    for jdk in JDKS.iter() {
        let mut vm = recording(jdk, None);
        for (name, text, numbers, expected) in cases {
            assert_eq!(parse(jdk, &mut vm, name, text, numbers), expected, "{name}({text}) on {:?}", jdk.home);
            let steps = vm.steps();
            parse(jdk, &mut vm, name, text, &[]);
            assert!(vm.steps() == steps || name == "parseDecimal", "{name}");
        }
    }
}

#[test]
fn a_scanner_gives_spelled_numbers_in_few_steps() {
    let numbers = [("x", "12", Prim::Int, 12), ("y", "2.5", Prim::Double, 2.5f64.raw())];
    for jdk in JDKS.iter() {
        let mut vm = recording(jdk, None);
        for name in ["scan", "scanInput"] {
            assert_eq!(parse(jdk, &mut vm, name, "title\n12 2.5\n", &numbers), "(Add (Convert x) y)");
            assert!(vm.steps() < 60_000, "{name} on {:?}: {}", jdk.home, vm.steps());
        }
    }
}

#[test]
fn a_scanner_follows_the_default_locale_of_its_variant() {
    for (variant, text) in [(1, "title\n12 2,5"), (2, "title\n12 2"), (3, "title\n12 2,5")] {
        let mut vm = recording(jdk(), None);
        vm.set_environment(variant);
        let expected = if text.ends_with(",5") { 14.5f64 } else { 14.0 };
        assert_eq!(parse(jdk(), &mut vm, "scan", text, &[]), expected.raw().to_string());
        assert!(vm.sources().contains(&Source::Locale));
    }
}

#[test]
fn standard_input_lasts_for_one_run() {
    for jdk in JDKS.iter() {
        let mut vm = recording(jdk, None);
        let mut read = |name, text| {
            vm.run(|vm| {
                symbolic(vm, text, false).and_then(|text| vm.set_standard_input(text))?;
                let result = vm.invoke(&jdk.method("Texts", name), &[])?.unwrap();
                let line = || String::from_utf16_lossy(&vm.string_value(result));
                Ok(if name == "readLine" { line() } else { vm.shadow().show(result) })
            })
        };
        assert!(read("readByte", "ab").unwrap().contains("c0"));
        assert_eq!(read("readLine", "café\nmore").as_deref(), Ok("café"));
        assert_eq!(vm.changed_statics(), []);
        assert!(matches!(vm.run(|vm| vm.invoke(&jdk.method("Texts", "readByte"), &[])), Err(Stop::Forbidden(_))));
    }
}

#[test]
fn a_class_literal_may_be_of_any_type() {
    let mut vm = jdk().interpreter();
    let int = Type::Prim(Prim::Int);
    for (ty, expected) in [(int.clone(), "int"), (int.array(), "[I"), (Type::class("Texts$Shape"), "Texts$Shape")] {
        let name = vm.run(|vm| vm.class_object(&ty).and_then(|ty| vm.invoke(&jdk().method("Texts", "nameOf"), &[ty])));
        assert_eq!(String::from_utf16_lossy(&vm.string_value(name.unwrap().unwrap())), expected);
    }
}

fn anonymous_shape() -> Vec<u8> {
    std::fs::read(jdk().classes.join("Texts$1.class")).unwrap()
}

#[test]
fn anonymous_classes_of_one_name_keep_their_own_code() {
    let (first, mut second) = (anonymous_shape(), anonymous_shape());
    let push_1000 = first.windows(3).position(|code| code == [0x11, 0x03, 0xE8]).unwrap();
    second[push_1000 + 2] += 1;
    let mut vm = recording(jdk(), None);
    let mut types = Vec::new();
    for (bytes, expected) in [(&first, "(Add x 1000)"), (&second, "(Add x 1001)"), (&first, "(Add x 1000)")] {
        let sides = vm.run(|vm| {
            let x = vm.shadow_mut().input("x", 3);
            let shape = vm.construct_anonymous(bytes, &[x])?;
            Ok((vm.invoke(&jdk().method("Texts$Shape", "sidesOf"), &[shape])?.unwrap(), vm.type_of(shape)))
        });
        let (sides, ty) = sides.unwrap();
        assert_eq!((vm.shadow().show(sides).as_str(), vm.sources()), (expected, vec![]));
        types.push(ty);
    }
    assert!(types[0] == types[2] && types[0] != types[1]);
    assert!(matches!(vm.run(|vm| vm.construct_anonymous(&first[..40], &[])), Err(Stop::Unsupported(_))));
}

#[test]
fn the_name_of_an_anonymous_class_is_noted_and_varies() {
    for (name, expected) in [("name", "Texts$1$1"), ("simpleName", ""), ("isAnonymous", "true")] {
        let [first, other] = [0, 1].map(|variant| {
            let mut vm = jdk().interpreter();
            vm.set_environment(variant);
            let text = vm.run(|vm| {
                let shape = vm.construct_anonymous(&anonymous_shape(), &[Slot::concrete(3)])?;
                vm.invoke(&jdk().method("Texts$Shape", name), &[shape])
            });
            assert_eq!(vm.sources(), [Source::JvmText]);
            String::from_utf16_lossy(&vm.string_value(text.unwrap().unwrap()))
        });
        assert!(first == expected && other != expected, "{name}: {first} {other}");
    }
}
