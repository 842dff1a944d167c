//! Tests that live in a repository, through second runs and changes to the code.

use std::process::Command;

use common::run;
use serde_json::json;

use crate::sandbox::{Sandbox, assert_fully_covered, list, tests_of};

const AREA: &str = "src/main/java/geo/Area.java";
const AREA_TESTS: &str = "src/test/java/geo/AreaPolywalkTest.java";

fn maven(sandbox: &Sandbox, flags: &str) -> Command {
    let mut maven = Command::new("mvn");
    maven.args(["--batch-mode", "test", &format!("-DargLine={flags}")]).current_dir(sandbox.path(""));
    maven.env("JAVA_HOME", &sandbox.jdk).env("LC_ALL", "C.UTF-8");
    maven
}

fn maven_project_lives_with_its_tests(junit: &str, import: &str) {
    let sandbox = Sandbox::with_fixture("maven", "");
    sandbox.edit("pom.xml", "<!-- JUnit -->", junit);
    let report = sandbox.report("generate");
    assert_fully_covered(&report);
    let first = sandbox.read(AREA_TESTS);
    assert!(first.contains(import), "{first}");
    let all_pass = format!("Tests run: {}, Failures: 0, Errors: 0, Skipped: 0", report["tests"]);
    for flags in ["-Dnothing", "-Duser.language=tr -Duser.country=TR -Duser.timezone=Pacific/Kiritimati"] {
        assert!(run(&mut maven(&sandbox, flags)).contains(&all_pass));
    }

    sandbox.edit(AREA, "height / 2", "height / 3");
    let report = sandbox.report("generate");
    let regression = &list(&report, "regressions")[0];
    assert_eq!(
        json!([regression["call"], regression["expected"], regression["action"]]),
        json!(["Area.triangle(2.5, 4.0)", "5.0", "kept"])
    );
    assert_eq!(sandbox.read(AREA_TESTS), first);
}

#[test]
fn a_maven_project_with_junit_5() {
    let junit = "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version>";
    maven_project_lives_with_its_tests(junit, "import org.junit.jupiter.api.Test;");
}

#[test]
fn a_maven_project_with_junit_4() {
    let junit = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.12</version>";
    maven_project_lives_with_its_tests(junit, "import org.junit.Test;");
}

pub const TESTS: &str = "polywalk-tests/FeePolywalkTest.java";

pub fn with_tests() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Fee.java",
        "class Fee {\n static int fee(int n) { return n > 10 ? 2 * n : 1; }\n static int old() { return 4; }\n}",
    );
    sandbox.run("generate Fee.java").succeeds();
    let first = sandbox.read(TESTS);
    (sandbox, first)
}

#[test]
fn a_second_run_keeps_the_tests_and_adds_only_what_is_new() {
    let (sandbox, first) = with_tests();
    sandbox.write(TESTS, first.replace('\n', "\r\n"));
    assert!(sandbox.run("generate Fee.java --seed 9").succeeds().stdout.contains("up to date"));

    sandbox.edit("Fee.java", "{ return n > 10", "{ return n == 98765 ? 0 : n > 10");
    let report = sandbox.report("generate Fee.java --seed 5");
    let second = sandbox.read(TESTS).replace("\r\n", "\n");
    assert!(tests_of(&first, "").iter().all(|test| second.contains(test)), "{second}");
    assert!(second.contains("Fee.fee(98765)") && list(&report, "files")[0]["added"] == 1, "{second}");
}

#[test]
fn update_rewrites_changed_values_and_a_removed_method_loses_its_tests() {
    let (sandbox, first) = with_tests();
    sandbox.edit("Fee.java", "2 * n : 1", "2 * n : 7");
    assert!(sandbox.run("generate Fee.java").succeeds().stdout.contains("gave 1, and now 7"));
    assert_eq!(sandbox.read(TESTS), first);
    sandbox.edit("Fee.java", "static int old() { return 4; }", "");
    assert!(sandbox.run("generate Fee.java --update").succeeds().stdout.contains("Fee#old is gone"));
    let second = sandbox.read(TESTS);
    assert!(second.contains("assertEquals(7, Fee.fee(3));") && !second.contains("old()"), "{second}");
}

#[test]
fn update_says_so_when_it_has_to_remove_a_test_or_an_assertion() {
    let (sandbox, _) = with_tests();
    sandbox.edit("Fee.java", "return 4;", "System.exit(1); return 4;");
    sandbox.edit("Fee.java", "2 * n : 1", "2 * n : \"i\".toUpperCase().equals(\"I\") ? 1 : 2");
    let outcome = sandbox.run("generate Fee.java --update --report report.json").succeeds();
    assert!(
        outcome.stdout.contains("Fee.old() gave 4, and now it exits the JVM (removed, since"),
        "{}",
        outcome.stdout
    );
    let (report, second) = (sandbox.json("report.json"), sandbox.read(TESTS));
    let regressions = list(&report, "regressions");
    for regression in regressions {
        let is_there = second.contains(&format!("void {}(", regression["test"].as_str().unwrap()));
        assert_eq!(regression["action"], if is_there { "updated" } else { "removed" }, "{regression}");
    }
    assert!(regressions.iter().any(|regression| regression["actual"] == "a value that may differ elsewhere"));
    assert!(!second.contains("old()") && !second.contains("assertEquals(1, "), "{second}");
}

#[test]
fn a_file_without_its_record_is_left_alone() {
    let (sandbox, first) = with_tests();
    sandbox.edit("Fee.java", "2 * n", "3 * n");
    sandbox.write("polywalk-tests/.polywalk/FeePolywalkTest.json", "<<<<<<< HEAD");
    assert!(sandbox.run("generate Fee.java").succeeds().stderr.contains("damaged"));
    assert_eq!(sandbox.read(TESTS), first);
}

#[cfg(unix)]
#[test]
fn ctrl_c_writes_what_has_been_found() {
    let sandbox = Sandbox::with_fixture("findings", "");
    sandbox.write("A.java", "class A { static int one() { return 1; } }");
    let mut command = sandbox.command("generate A.java Verdicts.java --time 600 --jobs 2");
    let child = command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()).spawn().unwrap();
    // Once A is written, the search of Verdicts is under way, and it has a branch that it will never reach.
    let is_under_way = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        sandbox.path("polywalk-tests/APolywalkTest.java").exists()
    });
    run(Command::new("kill").args(["-INT", &child.id().to_string()]));
    assert_eq!((is_under_way, child.wait_with_output().unwrap().status.code()), (true, Some(130)));
    assert!(sandbox.read("polywalk-tests/VerdictsPolywalkTest.java").contains("Verdicts.contradiction("));
}
