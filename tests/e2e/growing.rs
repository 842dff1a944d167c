//! Inputs that the search has to shape: objects, sequences, stubs, and values of any length.

use std::fs;

use common::{files_in, jar, javac};
use serde_json::Value;

use crate::sandbox::{
    Sandbox, assert_counts_equal_jacocos, assert_fully_covered, assert_has, branches, fixture, list, named, tests_of,
};

/// Every branch is covered, as JaCoCo agrees, and a second run reads its records and adds nothing.
fn covered(name: &str, jdk: usize) -> Sandbox {
    let (folder, mut sandbox) = (format!("growing/{name}"), Sandbox::with_fixture(&format!("growing/{name}"), "src"));
    sandbox.jdk = common::jdks().into_iter().cycle().nth(jdk).unwrap();
    let report = sandbox.report("generate src --no-mutants");
    list(&report, "classes").iter().filter(|class| branches(class).1 > 0).for_each(assert_fully_covered);
    assert_eq!(list(&report, "differences"), &[] as &[Value]);
    assert_counts_equal_jacocos(&report, &sandbox.judge(&fixture(&folder), &sandbox.jdk, &[]), &[]);
    let written = sandbox.written("polywalk-tests");
    let again = sandbox.report("generate src --no-mutants --jobs 1");
    assert_eq!(list(&again, "regressions"), &[] as &[Value]);
    assert!(sandbox.written("polywalk-tests") == written, "the second run has changed a file");
    sandbox
}

#[test]
fn objects_get_the_calls_that_a_branch_lacks_and_no_others() {
    let source = covered("objects", 0).read("polywalk-tests/plant/OrdersPolywalkTest.java");
    let turns = |test: &&str| test.matches(".turn(").count();
    assert_eq!(tests_of(&source, "safeTurnReturnsTrue").iter().map(turns).min(), Some(12));
    let overloaded = tests_of(&source, "isOverloadedReturnsTrue")[0];
    assert_has(overloaded, &["crate.setShelves(4711);", "crate.setOwner(", "crate.kilos = "]);
    assert_eq!(overloaded.matches("crate.").count() - overloaded.lines().nth(1).unwrap().matches("crate.").count(), 3);
    assert_has(&source, &["void isLateThenTest", "mill.start(", "Orders.setSurcharge(1299);"]);
}

#[test]
fn values_are_as_long_as_a_branch_asks_and_are_written_briefly() {
    let source = covered("values", 1).read("polywalk-tests/plant/ReadingsPolywalkTest.java");
    assert_has(&source, &["new double[1440];", "new byte[12001];", "minutes[700] = ", "\"5000000123\"", "\"199.95\""]);
    assert_eq!(tests_of(&source, "fleetReturnsTrue")[0].matches("days[").count(), 1);
    assert_eq!(tests_of(&source, "dayReturnsTrue")[0].matches("minutes[").count(), 3);
    assert!(source.len() < 60_000, "{source}");
}

#[test]
fn an_abstract_type_gets_an_anonymous_class() {
    let sandbox = covered("stubs", 0);
    let source = sandbox.read("polywalk-tests/plant/MarketsPolywalkTest.java");
    assert_has(
        &source,
        &["new Markets.Quotes() {", "public long bid(int lot) { return 101L * lot + ", "new Markets.Tariff("],
    );
    assert!(!source.contains("Stub"), "no test asserts the name of its anonymous class");

    sandbox.edit("src/plant/Markets.java", "void close();", "void close(); int depth();");
    let report = sandbox.report("generate src --no-mutants --update");
    assert!(list(&report, "regressions").iter().any(|regression| regression["action"] == "removed"));
    sandbox.judge(&sandbox.plain_copy("src").path().join("tests"), &sandbox.jdk, &[]);
}

#[test]
fn a_limit_is_named_with_the_flag_that_raises_it() {
    let sandbox = Sandbox::new();
    let source = "class Tank { private int drops; boolean drip() { return ++drops == 15; }
        static boolean isVast(int[] cells) { return cells.length == 30_000; } }";
    sandbox.write("Tank.java", source);
    let limited = sandbox.run("generate Tank.java --no-mutants --max-calls 10").succeeds().stdout;
    assert_has(&limited, &["above 20000", "--max-length", "after 10 calls", "--max-calls"]);
    sandbox.write("polywalk.toml", "max-length = 30000");
    assert_fully_covered(&sandbox.report("generate Tank.java --no-mutants"));
    sandbox.write("polywalk.toml", "max-calls = 9999");
    sandbox.run("generate Tank.java").is_refused_with(&["max-calls must be from 0 to 500"]);
}

#[test]
fn the_projects_tests_and_a_named_factory_supply_what_no_search_finds() {
    let (sandbox, compiled) = (Sandbox::new(), tempfile::tempdir().unwrap());
    let [main, test] = ["main", "test"].map(|name| compiled.path().join(name));
    javac(&sandbox.jdk, &files_in(&fixture("growing/main"), "java"), &[], &main);
    javac(&sandbox.jdk, &files_in(&fixture("growing/test"), "java"), std::slice::from_ref(&main), &test);
    let is_long = |out: &str, flags: String| {
        let report = sandbox.report(&format!(
            "generate Route#isLong --no-mutants --time 1 --out {out} --classpath {} {flags}",
            main.display()
        ));
        branches(named(named(&report, "classes", "geo.Route"), "methods", "isLong"))
    };
    assert_eq!(is_long("alone", String::new()), (0, 2));
    assert_eq!(is_long("examples", format!("--examples {}", test.display())), (2, 2));
    sandbox.write("polywalk.toml", "[factories]\n\"geo.Route\" = \"geo.RouteTest#signed\"");
    assert_eq!(is_long("factory", format!("--classpath {}", test.display())), (2, 2));
    assert_has(&sandbox.read("factory/geo/RoutePolywalkTest.java"), &["RouteTest.signed(4242)"]);

    let refused =
        |words: &[&str]| sandbox.run(&format!("generate Route --classpath {}", main.display())).is_refused_with(words);
    refused(&["geo.RouteTest is not on the class path"]);
    sandbox.write("polywalk.toml", "[factories]\n\"geo.Route\" = \"geo.Route#isLong\"");
    refused(&["geo.Route#isLong is no static method or constructor"]);
}

#[test]
fn a_driver_gets_strings_by_calls() {
    let sandbox = Sandbox::new();
    let source = "import org.sosy_lab.sv_benchmarks.Verifier;
        public class Main { public static void main(String[] arguments) {
            String word = Verifier.nondetString();
            if (word.length() == 4 && word.endsWith(\"ok\") && word.charAt(0) == word.charAt(1) + 1) System.out.println(1);
        } }";
    sandbox.write("Main.java", source);
    assert_fully_covered(named(&sandbox.report("generate Main.java --no-mutants"), "classes", "Main"));
}

#[test]
fn no_logging_library_costs_a_class_its_tests() {
    let sandbox = Sandbox::new();
    for name in ["log4j-api", "log4j-core", "slf4j", "logback-classic", "logback-core", "commons-logging"] {
        sandbox.write(format!("lib/{name}.jar"), fs::read(jar(name)).unwrap());
    }
    let source = r#"class Logged {
        static final org.apache.logging.log4j.Logger FIRST = org.apache.logging.log4j.LogManager.getLogger(Logged.class);
        static final org.slf4j.Logger SECOND = org.slf4j.LoggerFactory.getLogger(Logged.class);
        static final org.apache.commons.logging.Log THIRD = org.apache.commons.logging.LogFactory.getLog(Logged.class);
        static int check(int x) {
            FIRST.error("checking {}", x);
            SECOND.info("checking {}", x);
            THIRD.warn("checking " + x);
            return x == 77_000 ? 1 : 0;
        }
    }"#;
    sandbox.write("Logged.java", source);
    let report = sandbox.report("generate Logged.java --no-mutants --classpath lib/*");
    assert_fully_covered(&report);
    assert_eq!(list(&report, "differences"), &[] as &[Value]);
}
