//! Code for which a test, written in the obvious way, would not compile or load.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{files_in, javac, jdks, judge, run};
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_fully_covered, assert_has, fixture, list, named, tests_of};

/// Each target must have a test, and the JVM must agree with the interpreter.
#[track_caller]
fn assert_all_tested(report: &Value) {
    let methods = list(report, "classes").iter().flat_map(|class| list(class, "methods"));
    let untested: Vec<&Value> = methods.filter(|method| method["target"] == true && method["tests"] == 0).collect();
    assert_eq!((untested, list(report, "differences")), (Vec::new(), &[][..]));
}

/// Runs the written tests against compiled classes, on every JDK. All must pass.
#[track_caller]
fn assert_all_pass(sandbox: &Sandbox, report: &Value, classes: &Path, more_classes: &[PathBuf]) {
    let plain = sandbox.plain_copy("polywalk-tests");
    for jdk in jdks() {
        let verdict = judge(&jdk, classes, more_classes, &plain.path().join("tests"), &[]);
        assert!(verdict.failed == 0 && report["tests"] == verdict.passed, "{}", verdict.output);
    }
}

/// A class with so many static arrays that restoring them takes more code than one method holds.
fn class_with_many_tables() -> String {
    let fields: String = (0..600).map(|number| format!("    private static long[] t{number} = filled();\n")).collect();
    let changes: String = (0..600).map(|number| format!("        t{number}[0]++;\n")).collect();
    format!(
        "package edge;\npublic class Tables {{\n{fields}\
         private static long[] filled() {{ return java.util.stream.LongStream.range(900, 916).toArray(); }}\n\
         public static long bump() {{\n{changes}return t599[0]; }}\n}}\n"
    )
}

#[test]
fn tests_compile_despite_long_text_generic_overloads_and_hidden_names() {
    let (sources, classes) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let long_name = "Long".repeat(61);
    let long_class =
        format!("package edge.deep.down; public class {long_name} {{ static void hi() {{ System.out.print(1); }} }}");
    fs::write(sources.path().join(format!("{long_name}.java")), long_class).unwrap();
    fs::write(sources.path().join("Tables.java"), class_with_many_tables()).unwrap();
    let sandbox = Sandbox::new();
    let sources = [files_in(&fixture("compiling/java"), "java"), files_in(sources.path(), "java")].concat();
    javac(&sandbox.jdk, &sources, &[], classes.path());

    let report = sandbox.report(&format!("generate {}", classes.path().display()));
    assert_all_tested(&report);
    assert_all_pass(&sandbox, &report, classes.path(), &[]);
    let texts = sandbox.read("polywalk-tests/edge/TextsPolywalkTest.java");
    let ruler = ["assertEquals(70000, result.length());", "assertEquals(\"0123456789012", "result.hashCode());"];
    assert_has(&tests_of(&texts, "ruler").concat(), &ruler);
    assert_has(&texts, &["(30000, ((String) result).length());", "(40000, result[1].length());"]);
    let crates = tests_of(&sandbox.read("polywalk-tests/edge/CratePolywalkTest.java"), "pack").concat();
    assert_has(&crates, &["((Length) result.getSide().getItem()).getMetres()"]);
    assert!(!crates.contains("getUnit()"), "{crates}");
    let generics = sandbox.read("polywalk-tests/edge/GenericsPolywalkTest.java");
    assert_has(&generics, &["findStatic(Generics.class, \"ambiguous\"", "Generics.ambiguous(numbers)"]);
    for plain in ["plain", "sign", "boxPut", "exists"] {
        assert!(!tests_of(&generics, plain).concat().contains("MethodHandles"), "{plain} in {generics}");
    }
}

/// Replaces a text in a class file's constant pool.
fn replace_constant(class: &Path, from: &str, to: &str) {
    let constant = |text: &str| [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let (mut bytes, old) = (fs::read(class).unwrap(), constant(from));
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap_or_else(|| panic!("no `{from}`"));
    bytes.splice(at..at + old.len(), constant(to));
    fs::write(class, bytes).unwrap();
}

#[test]
fn members_that_java_cannot_name_are_called_through_handles() {
    let (sandbox, classes) = (Sandbox::new(), tempfile::tempdir().unwrap());
    javac(&sandbox.jdk, &[fixture("compiling/foreign/Foreign.java")], &[], classes.path());
    let changes = [
        ("Foreign", "mangled", "plus-impl"),
        ("Foreign", "keyword", "default"),
        ("Foreign", "spaced", "sets \"the\" size\n"),
        ("Foreign", "pickInt", "pick"),
        ("Foreign", "pickLong", "pick"),
        ("Foreign", "(Ljava/util/List<Ljava/lang/String;>;)I", "(Ljava/util/Set<Ljava/lang/String;>;)I"),
        ("Foreign", "Ljava/util/List<Ljava/lang/Long;>;", "Ljava/util/Set<Ljava/lang/Long;>;"),
        ("Foreign", "HYPHENATED", "dark-red"),
        ("Foreign$Shade", "HYPHENATED", "dark-red"),
        ("Foreign", "Misnamed", "Other"),
        ("Foreign$Misnamed", "Misnamed", "Other"),
        ("Foreign$Base", "Signature", "Unknown"),
    ];
    for (class, from, to) in changes {
        replace_constant(&classes.path().join(format!("foreign/{class}.class")), from, to);
    }
    let report = sandbox.report(&format!("generate {} --junit 4", classes.path().display()));
    assert_all_tested(&report);
    assert_fully_covered(named(&report, "classes", "foreign.Foreign"));
    assert_all_pass(&sandbox, &report, classes.path(), &[]);
    let source = sandbox.read("polywalk-tests/foreign/ForeignPolywalkTest.java");
    assert_has(&source, &["void plus_impl", "\"plus-impl\"", "assertEquals(11,", "assertEquals(22L,", "\"dark-red\""]);
    assert_eq!(list(&report, "findings")[0]["method"], "default");
}

#[test]
fn the_tests_of_a_sealed_or_signed_jar_are_in_another_package() {
    let (sandbox, scratch) = (Sandbox::new(), tempfile::tempdir().unwrap());
    let folder = scratch.path();
    let tool = |name: &str, arguments: &str| {
        run(Command::new(sandbox.jdk.join("bin").join(name)).args(arguments.split(' ')).current_dir(folder))
    };
    let write_class = |package: &str| {
        let source = folder.join(format!("{package}/Sum.java"));
        fs::create_dir(folder.join(package)).unwrap();
        let members =
            "public static int open(int x) { return x > 9 ? inner(x) : 0; } static int inner(int x) { return x; }";
        fs::write(&source, format!("package {package}; public class Sum {{ {members} }}")).unwrap();
        source
    };
    javac(&sandbox.jdk, &["shut", "free", "signed"].map(write_class), &[], folder);
    fs::write(folder.join("manifest"), "Sealed: true\n\nName: free/\nSealed: false\n").unwrap();
    tool("jar", "cfm sealed.jar manifest shut/Sum.class free/Sum.class");
    tool("jar", "cf signed.jar signed/Sum.class");
    tool("keytool", "-genkeypair -keystore keys -storepass example -alias test -keyalg EC -dname CN=test");
    tool("jarsigner", "-keystore keys -storepass example signed.jar test");

    let [sealed, signed] = ["sealed.jar", "signed.jar"].map(|jar| folder.join(jar));
    let report = sandbox.report(&format!("generate {} {}", sealed.display(), signed.display()));
    let files: Vec<&Value> = list(&report, "files").iter().map(|file| &file["path"]).collect();
    assert_eq!(
        files,
        ["free/SumPolywalkTest.java", "tests/shut/SumPolywalkTest.java", "tests/signed/SumPolywalkTest.java"]
    );
    assert_fully_covered(&report);
    assert_all_pass(&sandbox, &report, &sealed, &[signed]);
}
