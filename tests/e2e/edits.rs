//! Test classes that the user, a formatter or a licence tool has changed.

use serde_json::json;

use crate::repository::{TESTS, with_tests};
use crate::sandbox::{Sandbox, assert_has, fixture, list, tests_of};

/// As a formatter with other habits would leave it, under a licence that has replaced polywalk's own first line.
fn reformatted(source: &str) -> String {
    let body = source.split_once('\n').unwrap().1;
    format!("/* Licence. */\n{}", body.replace("    ", "\t").replace(" {\n", "\n{\n").replace(", ", ",\n"))
}

fn name_of(test: &str) -> &str {
    test.split_once("void ").unwrap().1.split_once('(').unwrap().0
}

#[test]
fn a_formatted_file_is_still_maintained() {
    let (sandbox, first) = with_tests();
    let formatted = reformatted(&first).replace('\n', "\r\n");
    sandbox.write(TESTS, &formatted);
    assert!(sandbox.run("generate Fee.java").succeeds().stdout.contains("up to date"));
    assert_eq!(sandbox.read(TESTS), formatted);

    sandbox.edit("Fee.java", "2 * n : 1", "2 * n : 7");
    sandbox.edit("Fee.java", "return 4;", "throw new IllegalStateException();");
    let report = sandbox.report("generate Fee.java --update");
    assert_eq!(list(&report, "files")[0]["edited"], 0);
    let second = sandbox.read(TESTS);
    assert!(second.starts_with("/* Licence. */\r\nimport") && !second.replace("\r\n", "").contains('\n'), "{second}");
    assert_has(&second, &["\t@Test\r\n", "assertEquals(7, Fee.fee(3));", "void oldThrowsIllegalState("]);
    sandbox.write("src/Fee.java", sandbox.read("Fee.java"));
    sandbox.judge(&sandbox.path("src"), &sandbox.jdk, &[]);
}

#[test]
fn an_edited_test_stays_and_the_others_are_maintained() {
    let (sandbox, first) = with_tests();
    let old = tests_of(&first, "old")[0];
    let mine = format!("{old}\n        assertTrue(Fee.old() > 0); // Größer.");
    let import = "import static org.junit.jupiter.api.Assertions.assertTrue;";
    let with_import = first.replacen("import static", &format!("{import}\nimport static"), 1);
    sandbox.write(TESTS, with_import.replace(old, &mine));

    sandbox.edit("Fee.java", "{ return n > 10 ? 2 * n : 1", "{ return n == 98765 ? 0 : n > 10 ? 2 * n : 7");
    let outcome = sandbox.run("generate Fee.java --update").succeeds();
    assert_has(&outcome.stdout, &["count as they were: 1"]);
    assert_has(&sandbox.read(TESTS), &[&mine, import, "Fee.fee(98765)", "assertEquals(7, Fee.fee(3));"]);

    sandbox.edit("Fee.java", "return 4;", "return 5;");
    let report = sandbox.report("generate Fee.java --update");
    let regression = &list(&report, "regressions")[0];
    assert_eq!(
        json!([regression["test"], regression["action"], regression["edited"]]),
        json!([name_of(old), "kept", true])
    );
    assert_has(&sandbox.read(TESTS), &[&mine]);
}

#[test]
fn a_deleted_test_stays_away_and_does_not_count() {
    let (sandbox, first) = with_tests();
    let mut edited = first.clone();
    for test in tests_of(&first, "fee").into_iter().filter(|test| !test.contains("assertEquals(1,")) {
        edited = edited.replace(&format!("    @Test\n{test}\n    }}\n"), "");
    }
    sandbox.write(TESTS, &edited);
    for _ in 0..2 {
        let outcome = sandbox.run("generate Fee.java").succeeds();
        assert_has(&outcome.stdout, &["1 of 2 branches", "you have deleted or renamed its test"]);
        assert_eq!(sandbox.read(TESTS).split_once('\n').unwrap().1, edited.split_once('\n').unwrap().1);
    }
}

#[test]
fn a_file_that_cannot_be_merged_is_left_alone() {
    let (sandbox, first) = with_tests();
    sandbox.edit("Fee.java", "2 * n", "3 * n");
    let broken = first.replacen("    }\n", "", 1);
    sandbox.write(TESTS, &broken);
    assert_has(&sandbox.run("generate Fee.java --update").succeeds().stderr, &["brackets don't match"]);
    assert_eq!(sandbox.read(TESTS), broken);

    let edited = first.replacen("assertEquals", "// Mine.\nassertEquals", 2).replacen("// Mine.\n", "", 1);
    sandbox.write(TESTS, &edited);
    assert_has(&sandbox.run("generate Fee.java --junit 4").succeeds().stderr, &["is left alone"]);
    sandbox.write("polywalk-tests/.polywalk/FeePolywalkTest.json", "<<<<<<< HEAD");
    assert_has(&sandbox.run("generate Fee.java --update").succeeds().stderr, &["has been edited", "damaged"]);
    assert_eq!(sandbox.read(TESTS), edited);
}

#[test]
fn a_header_starts_each_file_and_stays_without_the_flag() {
    let (sandbox, first) = with_tests();
    sandbox.write("NOTICE", "\u{feff}Copyright */ 2026\r\n\r\nAll of it.\r\n");
    sandbox.run("generate Fee.java --header NOTICE").succeeds();
    let expected = format!("/*\n * Copyright * / 2026\n *\n * All of it.\n */\n\n{first}");
    assert_eq!(sandbox.read(TESTS), expected);
    assert!(sandbox.run("generate Fee.java").succeeds().stdout.contains("up to date"));

    sandbox.write("polywalk.toml", "header = 'NOTICE'");
    sandbox.write("NOTICE", "// New.\n");
    sandbox.run("generate Fee.java").succeeds();
    assert_eq!(sandbox.read(TESTS), format!("// New.\n\n{first}"));
    sandbox.run("generate Fee.java --header absent").is_refused_with(&["absent"]);
    sandbox.write("NOTICE", b"\xff\xfeA\0");
    sandbox.run("generate Fee.java").is_refused_with(&["NOTICE", "UTF-16"]);
}

#[test]
fn a_formatted_file_of_the_first_release_keeps_its_tests() {
    const SHAPES: &str = "polywalk-tests/shop/ShapesPolywalkTest.java";
    let sandbox = Sandbox::with_fixture("format-1", "polywalk-tests");
    let first = sandbox.read(SHAPES);
    sandbox.write(SHAPES, format!("/* Licence. */\n{}", first.replace("    ", "  ")));
    let report = sandbox.report(&format!("generate {}", fixture("inputs/shop/Shapes.java").display()));
    let (file, second) = (&list(&report, "files")[0], sandbox.read(SHAPES));
    assert!(file["state"] != "edited" && file["edited"] == 0, "{file}");
    assert!(tests_of(&first, "").iter().all(|test| second.contains(&test.replace("    ", "  "))), "{second}");
}
