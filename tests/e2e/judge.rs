//! The judge itself: other tests trust it to see a failure.

use std::fs;

use common::{javac, jdks, judge};

const SIGN: &str = "package p;
public class Sign {
    public static int of(int x) {
        if (x < 0) {
            return -1;
        }
        return 1;
    }
}";

const TESTS: &str = "package p;
public class SignTest {
    @Test public void passes() { assertEquals(1, Sign.of(3)); }
    @Test public void alsoPasses() { assertEquals(1, Sign.of(4)); }
    @Test public void fails() { assert Sign.of(3) == 0 : \"planted\"; }
    @Test public void skipsItself() { assumeTrue(false); }
}";

fn check(package: &str, assertions: &str, assumptions: &str) {
    let jdk = jdks().pop().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [source, classes, tests] = ["Sign.java", "classes", "tests"].map(|name| folder.path().join(name));
    fs::write(&source, SIGN).unwrap();
    javac(&jdk, &[source], &[], &classes);
    let imports = format!(
        "import {package}.Test; import static {package}.{assertions}.*; import static {package}.{assumptions}.*;"
    );
    fs::create_dir(&tests).unwrap();
    fs::write(tests.join("SignTest.java"), TESTS.replacen('\n', &imports, 1)).unwrap();

    let verdict = judge(&jdk, &classes, &[], &tests, &[]);
    assert_eq!((verdict.passed, verdict.failed, verdict.skipped), (2, 1, 1), "{}", verdict.output);
    assert!(verdict.output.contains("planted"), "{}", verdict.output);
    assert_eq!(verdict.coverage.classes["p/Sign"].branches, (1, 2));
    assert_eq!([5, 7].map(|line| verdict.coverage.covers_line("p/Sign.java", line)), [false, true]);
}

#[test]
fn counts_the_outcomes_and_coverage_of_junit_4() {
    check("org.junit", "Assert", "Assume");
}

#[test]
fn counts_the_outcomes_and_coverage_of_junit_5() {
    check("org.junit.jupiter.api", "Assertions", "Assumptions");
}
