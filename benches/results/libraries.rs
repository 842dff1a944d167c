//! Coverage and mutation scores on published libraries.

use std::collections::BTreeMap;
use std::path::Path;

use common::{Usage, Verdict, jar, jar_folder, java_version, jdks, judge};
use serde_json::Value;

use crate::causes::print_causes;
use crate::report::{branches, json_and_usage_of, json_of, list, report_of};

const TEN_CLASSES: &str = "special.Gamma special.Erf special.Beta util.Precision util.ArithmeticUtils \
    util.CombinatoricsUtils util.FastMath util.MathArrays fraction.Fraction complex.Complex";

fn ten_classes() -> Vec<String> {
    TEN_CLASSES.split(' ').map(|name| format!("org.apache.commons.math3.{name}")).collect()
}

fn percent((covered, total): (u32, u32)) -> f64 {
    100.0 * f64::from(covered) / f64::from(total)
}

fn mean(shares: &[f64]) -> f64 {
    shares.iter().sum::<f64>() / shares.len() as f64
}

/// Writes tests into `out`, and has JUnit and JaCoCo judge them.
fn generate_and_judge(library: &Path, arguments: &str, out: &Path) -> (Value, Verdict, Usage) {
    let jdk = &jdks()[0];
    let (report, usage) = json_and_usage_of(jdk, "--report", |polywalk| {
        polywalk.arg("generate").arg(library).arg("--out").arg(out).args(arguments.split_whitespace())
    });
    let verdict = judge(jdk, library, &[], out, &[]);
    assert_eq!(verdict.failed, 0, "{}", verdict.output);
    (report, verdict, usage)
}

/// For each class, the mutants that the tests in `tests` kill, and all of them.
fn mutation_scores(tests: &Path) -> BTreeMap<String, (u32, u32)> {
    let report = json_of(&jdks()[0], "--json", |polywalk| {
        polywalk.arg("score").arg(tests).args(ten_classes()).arg("--classpath").arg(jar("commons-math3"));
        polywalk.args(["--mutants", "--timeout", "900", "--jars"]).arg(jar_folder())
    });
    let score = |class: &Value| {
        let counts = ["killed", "total"].map(|key| class["mutants"][key].as_u64().unwrap() as u32);
        (class["name"].as_str().unwrap().to_owned(), counts.into())
    };
    list(&report, "classes").iter().map(score).filter(|(name, _)| ten_classes().contains(name)).collect()
}

pub fn ten_classes_of_commons_math() {
    let out = tempfile::tempdir().unwrap();
    let arguments = format!("--include {} --time 30 --junit 4", ten_classes().join(","));
    let (report, verdict, _) = generate_and_judge(&jar("commons-math3"), &arguments, out.path());
    let mutants = mutation_scores(out.path());
    println!("| Class | Branches | Coverage | Tests | Mutants killed |\n|---|---|---|---|---|");
    let mut shares = Vec::new();
    for name in ten_classes() {
        let counted = verdict.coverage.classes[&name.replace('.', "/")].branches;
        let class = list(&report, "classes").iter().find(|class| class["name"] == name).unwrap();
        let (tests, killed) = (&class["tests"], mutants[&name]);
        shares.push(percent(counted));
        let simple = name.rsplit('.').next().unwrap();
        println!(
            "| {simple} | {}/{} | {:.1}% | {tests} | {}/{} |",
            counted.0,
            counted.1,
            percent(counted),
            killed.0,
            killed.1
        );
    }
    let killed = percent(mutants.values().fold((0, 0), |sum, score| (sum.0 + score.0, sum.1 + score.1)));
    println!("Mean coverage {:.1}%, mutants killed {killed:.1}%", mean(&shares));
    assert!(mean(&shares) >= 95.0 && killed >= 90.0);
}

fn whole_library(name: &str, arguments: &str) {
    let out = tempfile::tempdir().unwrap();
    let (report, verdict, usage) =
        generate_and_judge(&jar(name), &format!("--time 2 --jobs 2 {arguments}"), out.path());
    let methods = list(&report, "classes").iter().flat_map(|class| list(class, "methods"));
    let targets: Vec<&Value> = methods.filter(|method| method["target"] == true).collect();
    let share = |is_so: fn(&Value) -> bool| {
        percent((targets.iter().filter(|method| is_so(method)).count() as u32, targets.len() as u32))
    };
    let tested = share(|method| method["tests"] != 0);
    let unsupported = share(|method| method["search"]["unsupported_runs"].as_u64().is_some_and(|runs| runs > 0));
    let (by_math, unexplained): (Vec<&Value>, Vec<&Value>) =
        list(&report, "differences").iter().partition(|difference| difference["cause"] == "math");
    println!(
        "| {name} | {} | {tested:.1}% | {unsupported:.2}% | {} | {:.1}% | {} | {} | {:.0} s | {:.0} MB |",
        targets.len(),
        verdict.passed,
        percent(branches(&report)),
        by_math.len(),
        unexplained.len(),
        usage.seconds,
        usage.megabytes_with_children
    );
    print_causes(&report);
    assert!(tested >= 90.0 && unsupported < 2.0 && unexplained.is_empty(), "{unexplained:#?}");
}

pub fn whole_commons_math() {
    whole_library("commons-math3", "");
}

pub fn whole_jts() {
    whole_library("jts-core", "");
}

pub fn whole_guava_math() {
    whole_library("guava", "--include com.google.common.math");
}

/// JaCoCo can't instrument the JDK's own classes, so these are polywalk's counts.
pub fn fdlibm_through_strict_math() {
    let jdk = jdks().into_iter().find(|jdk| java_version(jdk) == 25).expect("a JDK 25 among POLYWALK_TEST_JDKS");
    let report =
        report_of(&jdk, |polywalk| polywalk.args(["generate", "java.lang.StrictMath", "--cover", "java.lang.FdLibm"]));
    let functions: Vec<&Value> = list(&report, "classes").iter().filter(|class| branches(class).1 > 0).collect();
    let shares: Vec<f64> = functions.iter().map(|function| percent(branches(function))).collect();
    functions.iter().for_each(|function| println!("{} {:?}", function["name"], branches(function)));
    println!("Mean of {} functions: {:.1}%", shares.len(), mean(&shares));
    assert!(mean(&shares) > 91.0);
}
