//! The bounds on inexact functions against real JVMs, with and without their intrinsics.

use std::f64::consts::FRAC_PI_2;
use std::process::Command;

use common::{STRICT_MATH, javac, jdks, root, run};
use jvm_interp::{MathClass, MathFn, Num, Op};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::solve::engine::Random;
use crate::solve::generated::edge_values::edge_value;
use crate::solve::interval::{Range, image};
use crate::solve::number::stepped;

/// For each function. `POLYWALK_MATH_ROUNDS` multiplies it.
const CALLS: usize = 2_000;
/// Near these, implementations change their method, or a result overflows, underflows or cancels.
const TURNS: [f64; 12] = [
    0.0,
    0.25,
    0.5,
    std::f64::consts::LN_2,
    1.0,
    2.0,
    22.0,
    708.4,
    709.782712893384,
    710.4758600739439,
    745.1332191019411,
    f64::MAX,
];

fn hard_argument(random: &mut Random) -> f64 {
    let near = |random: &mut Random, x: f64| {
        f64::from_bits(stepped(Num::Double, x.to_bits(), random.random::<i64>() >> random.random_range(12..64)))
    };
    let centre = match random.random_range(0..6) {
        0 => return f64::from_bits(edge_value(random, Num::Double)),
        1 => f64::from(random.random_range(-1074..1024)).exp2(),
        2 => (random.random::<u64>() >> random.random_range(0..64)) as f64 * FRAC_PI_2,
        3 => random.random_range(0.0..4.0),
        _ => *TURNS.choose(random).unwrap(),
    };
    near(random, centre) * if random.random() { 1.0 } else { -1.0 }
}

fn hard_arguments(random: &mut Random, function: MathFn) -> [f64; 2] {
    if function != MathFn::Pow || random.random_ratio(1, 3) {
        return [(); 2].map(|()| hard_argument(random));
    }
    // The larger the exponent, the nearer to 1 a base must be for the result to be finite.
    let size =
        if random.random() { random.random_range(27.0..35.0_f64) } else { random.random_range(0.0..64.0) }.exp2();
    let exponent = size.round() * if random.random() { 1.0 } else { -1.0 };
    let base = (random.random_range(-750.0..750.0) / exponent).exp();
    [if random.random_ratio(1, 4) { -base } else { base }, exponent]
}

/// Bounds that must hold the result: those of the arguments alone, and those of small and large ranges around them.
fn bounds(random: &mut Random, function: MathFn, arguments: [f64; 2]) -> [Range; 3] {
    [0, 4, 1 << random.random_range(3..63)].map(|reach: i64| {
        let [a, b] = arguments.map(|argument| {
            let end = |sign: i64| stepped(Num::Double, argument.to_bits(), sign * random.random_range(0..=reach));
            let ends = [-1, 1].map(end).map(|raw| Range::point(Num::Double, raw));
            if argument.is_nan() { Range::NAN } else { ends[0].join(ends[1]) }
        });
        image(Op::Inexact(MathClass::Math, function), [a, b, a], false)
    })
}

#[test]
fn bounds_hold_what_each_jvm_computes() {
    let rounds: usize = std::env::var("POLYWALK_MATH_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut random = Random::seed_from_u64(1);
    let functions = MathFn::ALL.iter().flat_map(|&function| std::iter::repeat_n(function, CALLS * rounds));
    let calls: Vec<_> = functions.map(|function| (function, hard_arguments(&mut random, function))).collect();
    let bounds: Vec<_> = calls.iter().map(|&(function, arguments)| bounds(&mut random, function, arguments)).collect();

    let folder = tempfile::tempdir().unwrap();
    let line = |(function, arguments): &(MathFn, [f64; 2])| {
        let bits: Vec<String> =
            arguments[..function.arity()].iter().map(|x| (x.to_bits() as i64).to_string()).collect();
        format!("{} {}\n", function.name(), bits.join(" "))
    };
    std::fs::write(folder.path().join("calls"), calls.iter().map(line).collect::<String>()).unwrap();
    for jdk in jdks() {
        javac(&jdk, &[root().join("tests/fixtures/math/Evaluate.java")], &[], folder.path());
        for options in [&[], STRICT_MATH] {
            let mut java = Command::new(jdk.join("bin/java"));
            let output = run(java.current_dir(folder.path()).args(options).args(["-cp", ".", "Evaluate", "calls"]));
            assert_eq!(output.lines().count(), calls.len());
            for ((call, bounds), results) in calls.iter().zip(&bounds).zip(output.lines()) {
                for result in results.split_whitespace().map(|bits| bits.parse::<i64>().unwrap() as u64) {
                    let holds = bounds.iter().all(|range| range.contains(Num::Double, result));
                    assert!(holds, "{call:?} is {result:#x} on {jdk:?} {options:?}, outside {bounds:x?}");
                }
            }
        }
    }
}
