//! Programs with a planted input: no reachable branch is called infeasible, and a thin polytope is no obstacle.
//!
//! Each random method compares random expressions with the values that they have on its needle, which a real JVM works out.

use std::process::Command;

use common::{javac, run};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::sandbox::{Sandbox, assert_fully_covered, fixture, list, named};

const METHODS: usize = 40;
const PARAMETERS: &str = "int a, int b, long c, double x, float y";
const CONDITIONS: usize = 3;

/// An expression of any numeric type that never throws.
fn expression(random: &mut Random, depth: u32) -> String {
    if depth == 0 {
        return (*["a", "a", "b", "c", "x", "y", "3", "-7", "0.5", "Integer.MAX_VALUE"].choose(random).unwrap())
            .to_owned();
    }
    let forms = "(@ + #); (@ - #); (@ * #); (@ / (# + 0.25)); ((int) @ % ((int) # | 1)); ((long) @ ^ (int) #); \
        ((int) @ >> (int) #); (byte) @; (float) @; Math.abs(@); Math.min(@, #); Math.floor(@); Math.sqrt(@); \
        (@ < # ? a : b); (@ > # ? 1 : 0); TABLE[(int) @ & 3]; Double.doubleToLongBits(@); halve(@); \
        count((int) @ & 3); guarded((int) @ & 7)";
    let form = *forms.split("; ").collect::<Vec<_>>().choose(random).unwrap();
    let [left, right] = [(); 2].map(|()| {
        let depth = random.random_range(0..depth);
        format!("({})", expression(random, depth))
    });
    form.replace('@', &left).replace('#', &right)
}

const SUPPORT: &str = "
    private static final int[] TABLE = {4, -9, 0, 1 << 30};
    private static double halve(double v) { return v > 100 ? v / 2 : v; }
    private static int count(int n) { int sum = 0; for (int i = 0; i < n; i++) { sum += 2; } return sum; }
    private static int guarded(int i) { try { return TABLE[i]; } catch (RuntimeException e) { return 77; } }
";

fn needle(random: &mut Random) -> String {
    let mut int =
        || [random.random_range(-20..20), random.random(), i32::MIN, i32::MAX][random.random_range(0..4u8) as usize];
    let (a, b) = (int(), int());
    let x = [
        format!("{:?}", random.random_range(-500.0..500.0)),
        "Double.NaN".to_owned(),
        "-0.0".to_owned(),
        "1e300".to_owned(),
    ];
    format!(
        "{a}, {b}, {}L, {}, {:?}f",
        random.random::<i64>() >> random.random_range(0..60),
        x.choose(random).unwrap(),
        random.random_range(-9.0..9.0f32)
    )
}

/// The value of each expression on its method's needle, as a literal.
fn evaluate(sandbox: &Sandbox, cases: &[(Vec<String>, String)]) -> Vec<String> {
    let prints = |expressions: &[String]| {
        expressions.iter().map(|expression| format!("show({expression});")).collect::<String>()
    };
    let methods: String = cases
        .iter()
        .enumerate()
        .map(|(n, case)| format!("static void m{n}({PARAMETERS}) {{ {} }}\n", prints(&case.0)))
        .collect();
    let calls: String = cases.iter().enumerate().map(|(n, case)| format!("m{n}({});", case.1)).collect();
    let show = "static void show(long v) { System.out.println(v + \"L\"); }
        static void show(double v) { System.out.println(v != v ? \"NaN\" : Double.isInfinite(v) ? (v > 0 ? \"1\" : \"-1\") + \" / 0.0\" : Double.toHexString(v)); }";
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("Oracle.java");
    let class = format!(
        "@SuppressWarnings(\"cast\") class Oracle {{ {SUPPORT} {show} {methods} public static void main(String[] s) {{ {calls} }} }}"
    );
    std::fs::write(&source, class).unwrap();
    javac(&sandbox.jdk, &[source], &[], folder.path());
    run(Command::new(sandbox.jdk.join("bin/java")).arg("-cp").arg(folder.path()).arg("Oracle"))
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn no_branch_on_the_way_to_a_needle_is_called_infeasible() {
    let (sandbox, mut random) = (Sandbox::new(), Random::seed_from_u64(2014));
    let cases: Vec<_> = (0..METHODS)
        .map(|_| ((0..CONDITIONS).map(|_| expression(&mut random, 3)).collect::<Vec<_>>(), needle(&mut random)))
        .collect();
    let mut values = evaluate(&sandbox, &cases).into_iter();
    let mut source = String::from("class Needles {\n");
    for (number, (expressions, _)) in cases.iter().enumerate() {
        source += &format!("static int m{number}({PARAMETERS}) {{\n");
        for (expression, value) in expressions.iter().zip(&mut values) {
            let relation = ["==", "==", "<=", ">="].choose(&mut random).unwrap();
            let (ty, condition) = if value == "NaN" {
                ("double", "v != v".to_owned())
            } else {
                (if value.ends_with('L') { "long" } else { "double" }, format!("v {relation} {value}"))
            };
            source += &format!("{{ {ty} v = {expression};\nif ({condition}) {{ a += 0; }} else {{ return 0; }} }}\n");
        }
        source += "return 1; }\n";
    }
    sandbox.write("Needles.java", source + SUPPORT + "}");

    let report = sandbox.report("generate Needles.java");
    let source = sandbox.read("Needles.java");
    let lines: Vec<&str> = source.lines().collect();
    let uncovered = list(named(&report, "classes", "Needles"), "uncovered");
    let infeasible: Vec<_> = uncovered.iter().filter(|branch| branch["verdict"] == "infeasible").collect();
    assert!(!infeasible.is_empty(), "nothing was proved, so nothing is tested");
    for branch in infeasible {
        // The needle takes the side of each `if` that is written; only the other may be infeasible.
        let line = lines[branch["line"].as_u64().unwrap() as usize - 1];
        let Some(written) = line.strip_prefix("if (v ") else { continue };
        let condition = branch["condition"].as_str().unwrap();
        assert!(!condition.starts_with(&format!("v {} ", &written[..2])), "{branch} in {line}");
    }
}

#[test]
fn every_branch_around_a_thin_polytope_is_covered() {
    let sandbox = Sandbox::with_fixture("numeric", "");
    assert_fully_covered(&sandbox.report("generate Narrow.java"));
    sandbox.judge(&fixture("numeric"), &sandbox.jdk, &[]);
}
