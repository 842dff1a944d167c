//! Every arithmetic opcode and every `Op` gives HotSpot's result, on edge values and on seeded ones.

use std::fmt::Write;

use jvm_interp::classfile::{MemberRef, Method};
use jvm_interp::{Bits, MathFn, Num, Slot, Stop, Type};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::recorder::{Recorder, recording};
use crate::support::{JDKS, Jdk};

const NUMBERS: [&str; 4] = ["int", "long", "float", "double"];
const SEEDED_CALLS: usize = 200;

/// The class `Operators`: each operator on variables and on constants, and each comparison in both senses.
pub fn source() -> String {
    let mut methods = Vec::new();
    for ty in NUMBERS {
        let is_integer = matches!(ty, "int" | "long");
        let operators: &[&str] =
            if is_integer { &["+", "-", "*", "/", "%", "&", "|", "^"] } else { &["+", "-", "*", "/", "%"] };
        for (second, parameters) in [
            ("b", format!("{ty} a, {ty} b")),
            ("-1", format!("{ty} a")),
            ("0", format!("{ty} a")),
            ("70000", format!("{ty} a")),
        ] {
            for operator in operators {
                methods.push((ty, parameters.clone(), format!("a {operator} {second}")));
            }
            for relation in ["==", "!=", "<", "<=", ">", ">="] {
                methods.push(("boolean", parameters.clone(), format!("a {relation} {second}")));
                methods.push(("boolean", parameters.clone(), format!("!(a {relation} {second})")));
            }
        }
        for shift in ["<<", ">>", ">>>"].into_iter().filter(|_| is_integer) {
            methods.push((ty, format!("{ty} a, int b"), format!("a {shift} b")));
            methods.push((ty, format!("{ty} a"), format!("a {shift} 37")));
        }
        for expression in ["-a", "++a", "a -= 1000", "5000000000L < a ? 1 : 3 - a"] {
            methods.push((ty, format!("{ty} a"), expression.to_owned()));
        }
        for to in NUMBERS.into_iter().chain(["byte", "char", "short"]).filter(|&to| to != ty) {
            methods.push((to, format!("{ty} a"), format!("({to}) a")));
        }
    }
    let mut source = String::from("@SuppressWarnings(\"divzero\")\npublic final class Operators {\n");
    for (index, (result, parameters, expression)) in methods.iter().enumerate() {
        writeln!(source, "public static {result} m{index}({parameters}) {{ return {expression}; }}").unwrap();
    }
    source + "}\n"
}

fn edge_values(num: Num) -> Vec<u64> {
    let whole = [0, 1, -1, 2, 31, 32, 64, -129, 65_535, 70_000, i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN];
    let fractions = [
        0.0,
        -0.0,
        0.5,
        -0.5,
        0.499_999_999_999_999_94,
        1.0,
        -1.0,
        2.5,
        70_000.0,
        2_147_483_648.0,
        4_503_599_627_370_497.0,
        -1e19,
    ];
    let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    let floating = fractions.into_iter().chain(special);
    match num {
        Num::Int => whole[..12].iter().map(|&value: &i64| value.raw()).collect(),
        Num::Long => whole.iter().map(|value| value.raw()).collect(),
        Num::Float => {
            floating.map(|value| value as f32).chain([f32::MAX, 1e-45, 0.499_999_97]).map(Bits::raw).collect()
        }
        Num::Double => floating.chain([f64::MAX, 5e-324]).map(Bits::raw).collect(),
    }
}

fn seeded_value(num: Num, random: &mut impl Rng) -> u64 {
    let (bits, choice) = (random.next_u64(), random.next_u32());
    let any_magnitude = bits as i64 >> (choice % 64);
    match (num, choice >> 31) {
        (Num::Int, _) => (any_magnitude as i32).raw(),
        (Num::Long, _) => any_magnitude.raw(),
        (Num::Float, 0) => bits >> 32,
        (Num::Float, _) => (any_magnitude as f32 / 16.0).raw(),
        (Num::Double, 0) => bits,
        (Num::Double, _) => (any_magnitude as f64 / 16.0).raw(),
    }
}

fn nums(method: &Method) -> Option<Vec<Num>> {
    let num = |ty: &Type| match ty {
        Type::Prim(prim) if prim.num().prim() == *prim => Some(prim.num()),
        _ => None,
    };
    method.ty.parameters.iter().map(num).collect()
}

/// Every combination of edge values, and then seeded ones.
fn argument_lists(nums: &[Num]) -> Vec<Vec<u64>> {
    let extend = |lists: Vec<Vec<u64>>, &num| {
        lists.iter().flat_map(|list| edge_values(num).into_iter().map(|value| [&list[..], &[value]].concat())).collect()
    };
    let mut lists = nums.iter().fold(vec![Vec::new()], extend);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    lists.extend((0..SEEDED_CALLS).map(|_| nums.iter().map(|&num| seeded_value(num, &mut random)).collect()));
    lists
}

pub fn is_nan(num: Num, bits: u64) -> bool {
    (num == Num::Float && f32::from_raw(bits).is_nan()) || (num == Num::Double && f64::from_raw(bits).is_nan())
}

/// Calls the chosen methods here, with every argument symbolic, and on HotSpot.
fn compare(jdk: &Jdk, class: &str, is_chosen: impl Fn(&str) -> bool, max_ulps: u64) {
    let file = jdk.class_path.load(class).unwrap();
    let is_callable =
        |method: &&Method| method.access.is_public() && method.access.is_static() && is_chosen(&method.name);
    let cases =
        file.methods.iter().filter(is_callable).filter_map(|method| Some((method, argument_lists(&nums(method)?))));
    let cases: Vec<_> = cases.collect();
    let mut request = String::new();
    for (method, lists) in &cases {
        write!(request, "{class} {} {}", method.name, method.descriptor).unwrap();
        lists.iter().flatten().for_each(|&bits| write!(request, " {}", bits as i64).unwrap());
        request.push('\n');
    }
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, request).unwrap();
    let answers = jdk.java(&["Caller", path.path().to_str().unwrap()]);
    assert!(!cases.is_empty() && answers.lines().count() == cases.len());

    let mut vm = recording(jdk, None);
    for ((method, lists), answers) in cases.iter().zip(answers.lines()) {
        let member = MemberRef::new(class, &method.name, &method.descriptor);
        let Some(Type::Prim(result)) = method.ty.result else { panic!("{member:?} gives no number") };
        for (arguments, expected) in lists.iter().zip(answers.split_whitespace()) {
            let outcome = vm.run(|vm| {
                *vm.shadow_mut() = Recorder::default();
                let arguments: Vec<_> = arguments.iter().map(|&bits| vm.shadow_mut().input("x", bits)).collect();
                vm.invoke(&member, &arguments)
            });
            let agrees = match outcome {
                Ok(Some(value)) if is_nan(result.num(), value.bits) => expected == "NaN",
                Ok(Some(value)) => {
                    vm.shadow().show(value);
                    expected.parse().is_ok_and(|expected: i64| expected.abs_diff(value.bits as i64) <= max_ulps)
                }
                Err(Stop::Threw(exception)) => vm.thrown(Slot::concrete(exception)).class == expected,
                _ => false,
            };
            assert!(agrees, "{member:?} on {arguments:x?} gives {outcome:?}, not {expected}");
        }
    }
}

fn is_inexact(name: &str) -> bool {
    MathFn::ALL.iter().any(|function| function.name() == name)
}

#[test]
fn opcodes_give_what_hotspot_gives() {
    JDKS.iter().for_each(|jdk| compare(jdk, "Operators", |_| true, 0));
}

#[test]
fn exact_library_functions_give_what_hotspot_gives() {
    // The sign of a NaN differs between processors, so `Math.copySign` may give either.
    let is_exact = |name: &str| !is_inexact(name) && !matches!(name, "random" | "copySign");
    let on_bits = |name: &str| {
        (name.contains("Bits") && !name.contains("Raw"))
            || name.starts_with("numberOf")
            || matches!(name, "bitCount" | "compare")
    };
    for jdk in JDKS.iter() {
        compare(jdk, "java/lang/Math", is_exact, 0);
        compare(jdk, "java/lang/StrictMath", |name| name == "copySign", 0);
        ["Integer", "Long", "Float", "Double"]
            .iter()
            .for_each(|class| compare(jdk, &format!("java/lang/{class}"), on_bits, 0));
    }
}

#[test]
fn inexact_library_functions_are_within_two_ulps_of_hotspot() {
    JDKS.iter().for_each(|jdk| compare(jdk, "java/lang/StrictMath", is_inexact, 2));
}
