//! `polywalk score`.

use std::process::Command;

use common::{jar_folder, jdks, run};
use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, assert_has, branches, list, named};
use crate::studies::with_program;

fn score(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.command(&format!("score {arguments}")).arg("--jars").arg(jar_folder()).output().unwrap().into()
}

fn one_test(body: &str) -> String {
    format!("package p;\nclass SignTest {{ @org.junit.jupiter.api.Test void test() {{ {body} }} }}")
}

#[test]
fn junit_4_and_5_run_under_jacoco() {
    let sandbox = with_program();
    let outcome = score(&sandbox, "suite p/Sign.java --json score.json --fail-on-findings");
    assert_eq!(outcome.code, 1, "{}", outcome.stderr);
    assert_has(&outcome.stdout, &["planted\n1 passed, 1 failed, 1 skipped"]);
    let report = sandbox.json("score.json");
    assert_eq!((branches(&report), report.get("mutants")), ((3, 4), None));

    sandbox.edit("suite/SignCheck.java", "assert Sign", "System.exit(0); assert Sign");
    score(&sandbox, "suite p/Sign.java").is_refused_with(&["System.exit"]);
    sandbox.edit("suite/SignCheck.java", "System.exit(0);", "while (Sign.of(1) > 0) {}");
    score(&sandbox, "suite p/Sign.java --timeout 1").is_refused_with(&["did not end within 1 s"]);
}

#[test]
fn pit_counts_the_mutants_that_passing_tests_kill() {
    let mut sandbox = with_program();
    sandbox.jdk = jdks().pop().unwrap();
    sandbox.edit("p/Sign.java", "public static", "static int twice(int x) { return x + x; } public static");
    // Only this test could kill the mutant of the boundary, but it fails anyway.
    sandbox.edit("suite/SignCheck.java", "Sign.of(-3) == 0", "Sign.of(0) == 0");
    sandbox.write("suite/SignTest.java", one_test("assert Sign.twice(2) != 0;"));
    let outcome = score(&sandbox, "suite p/Sign.java --mutants --json score.json").succeeds();
    assert_has(&outcome.stdout, &["5/6", "Survived: p.Sign#of, line 7: changed conditional boundary\n"]);

    let report = sandbox.json("score.json");
    assert_eq!([&report["mutants"], &report["classes"][0]["mutants"]], [&json!({"killed": 5, "total": 6}); 2]);
    let survivors: Vec<&Value> = list(&report, "mutations").iter().filter(|one| one["killed"] == false).collect();
    let boundary = json!({
        "class": "p.Sign", "line": 7, "method": "of", "descriptor": "(I)I", "indexes": [14],
        "mutator": "org.pitest.mutationtest.engine.gregor.mutators.ConditionalsBoundaryMutator",
        "description": "changed conditional boundary", "status": "SURVIVED", "killed": false,
    });
    assert_eq!(survivors, [&boundary]);
}

#[test]
fn pit_mutates_a_class_without_debug_information() {
    let sandbox = with_program();
    let mut javac = Command::new(sandbox.jdk.join("bin/javac"));
    run(javac.args(["-g:none", "-d", "classes", "p/Sign.java"]).current_dir(sandbox.path("")));
    sandbox.write("own/SignTest.java", one_test("assert Sign.of(-3) == -1 && Sign.of(0) == 1;"));
    score(&sandbox, "own p.Sign --classpath classes --mutants --json score.json").succeeds();
    assert_eq!(sandbox.json("score.json")["mutants"], json!({"killed": 4, "total": 4}));
}

#[test]
fn a_submission_that_goes_wrong_costs_only_its_own_row() {
    let sandbox = with_program();
    let submissions = [
        ("=1+1", "assert Sign.of(-3) == -1 && Sign.of(0) == 1;"),
        ("@exits", "System.exit(0);"),
        ("Zoë, \"Z\"", "no Java"),
    ];
    for (name, body) in submissions {
        sandbox.write(format!("class/{name}/SignTest.java"), one_test(body));
    }
    // Its own copy of the class under test doesn't count, and neither does what macOS adds to a zip file.
    sandbox.write("class/=1+1/Sign.java", "package p; class Sign { static int of(int x) { return 7; } }");
    for junk in ["=1+1/._SignTest.java", "__MACOSX/a.java", "-empty/notes.txt", "late.zip"] {
        sandbox.write(format!("class/{junk}"), [0, 5, 22, 7]);
    }
    let outcome =
        score(&sandbox, "class p/Sign.java --submissions --mutants --csv grades.csv --json all.json").succeeds();
    assert_has(&outcome.stderr, &["late.zip is not graded"]);
    assert_has(&outcome.stdout, &["1 of 4 graded"]);

    let grades = sandbox.read("grades.csv");
    let starts = [
        "submission,status,passed,failed,skipped,branches,branches_total,branches_percent,mutants_killed,",
        "\"'-empty\",no sources,,,,,,,,,,\"there is no .java file",
        "\"'=1+1\",graded,1,0,0,3,4,75.0,4,4,100.0,",
        "\"'@exits\",exited,,,,,,,,,,\"the JVM ended before JUnit did",
        "\"Zoë, \"\"Z\"\"\",does not compile,,,,,,,,,,\"the sources do not compile",
    ];
    assert_eq!(grades.lines().count(), starts.len(), "{grades}");
    assert!(grades.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{grades}");
    assert_has(&grades, &["SignTest.java:2: error"]);
    assert_eq!(list(named(&sandbox.json("all.json"), "submissions", "=1+1"), "mutations").len(), 4);
}

#[test]
fn a_submission_that_hangs_is_ended_and_the_next_is_still_tried() {
    let sandbox = with_program();
    sandbox.write("class/+hangs/SignTest.java", one_test("while (true) System.err.println(\"again\");"));
    sandbox.write("class/next/SignTest.java", one_test("no Java"));
    let command = "class p/Sign.java --submissions --timeout 2 --jobs 1 --csv grades.csv";
    assert_eq!(score(&sandbox, &format!("{command} --fail-on-findings")).code, 1);
    assert_has(&sandbox.read("grades.csv"), &["\n\"'+hangs\",timed out,", "\n\"next\",does not compile,"]);

    sandbox.write("grades.csv", "my own grades");
    score(&sandbox, command).is_refused_with(&["grades.csv", "left alone"]);
    score(&sandbox, "suite p/Sign.java --submissions").is_refused_with(&["no folder in suite"]);
}
