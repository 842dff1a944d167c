//! Bad input exits 2 with its cause, and loses nothing.

use std::fs;

use common::{java_version, javac, jdks};

use crate::sandbox::{Outcome, Sandbox};

const SOURCE: &str = "public class Twice { public static int twice(int x) { return x > 3 ? 2 * x : 0; } }";

fn with_source() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Twice.java", SOURCE);
    sandbox
}

fn class_file(sandbox: &Sandbox) -> Vec<u8> {
    let plain = tempfile::tempdir().unwrap();
    fs::write(plain.path().join("Twice.java"), SOURCE).unwrap();
    javac(&sandbox.jdk, &[plain.path().join("Twice.java")], &[], plain.path());
    fs::read(plain.path().join("Twice.class")).unwrap()
}

#[test]
fn a_missing_name_gets_the_nearest_match() {
    let sandbox = with_source();
    sandbox.write("classes/Twice.class", class_file(&sandbox));
    sandbox.run("generate Twise --classpath classes").is_refused_with(&["Twise not found", "Did you mean Twice?"]);
    sandbox.run("generate a.b.Nothing").is_refused_with(&["a.b.Nothing not found", "--classpath"]);
    sandbox.run("generate Twice#twise --classpath classes").is_refused_with(&["Did you mean twice?"]);
    sandbox.run("generate Twise.java").is_refused_with(&["no file Twise.java", "Did you mean Twice.java?"]);
    sandbox.run("generate").is_refused_with(&["nothing to test"]);
    sandbox.run("corpus corral").is_refused_with(&["corral", "coral"]);
}

#[test]
fn a_missing_dependency_is_named() {
    let (sandbox, plain) = (Sandbox::new(), tempfile::tempdir().unwrap());
    let source = plain.path().join("User.java");
    fs::write(
        &source,
        "class User { static int f() { return Gone.g(); } } class Gone { static int g() { return 1; } }",
    )
    .unwrap();
    javac(&sandbox.jdk, &[source], &[], plain.path());
    sandbox.write("User.class", fs::read(plain.path().join("User.class")).unwrap());
    sandbox.run("generate User").is_refused_with(&["needs class Gone", "--classpath"]);
}

#[test]
fn a_damaged_class_file_or_jar_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("classes/Twice.class", &class_file(&sandbox)[..100]);
    sandbox.write("broken.jar", "not a zip");
    for target in ["classes/Twice.class", "classes", "Twice --classpath classes"] {
        sandbox.run(&format!("generate {target}")).is_refused_with(&["Twice.class", "damaged"]);
    }
    sandbox.run("generate broken.jar").is_refused_with(&["broken.jar"]);
}

#[test]
fn a_class_from_a_newer_jdk_names_both_versions() {
    let sandbox = Sandbox::new();
    let (mut bytes, version) = (class_file(&sandbox), java_version(&jdks()[0]));
    bytes[7] += 2;
    sandbox.write("Twice.class", bytes);
    sandbox.run("generate Twice.class").is_refused_with(&[&format!(" {}", version + 2), &format!(" {version}")]);
}

#[test]
fn a_source_that_does_not_compile_shows_javacs_message() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Bad.java", "class Bad {\n  int f() { return missing; }\n}");
    sandbox.run("generate src/Bad.java").is_refused_with(&["do not compile", "src/Bad.java:2", "missing"]);
}

#[test]
fn a_missing_jdk_comes_with_the_command_that_installs_one() {
    let sandbox = with_source();
    sandbox.run("generate Twice.java --java-home nowhere").is_refused_with(&["no JDK at nowhere", "apt install"]);
    let without_jdk =
        sandbox.command("generate Twice.java").env_remove("JAVA_HOME").env("PATH", sandbox.path("")).output();
    Outcome::from(without_jdk.unwrap()).is_refused_with(&["no JDK found", "brew install openjdk"]);
}

#[test]
fn a_file_that_polywalk_did_not_write_is_never_overwritten() {
    let sandbox = with_source();
    sandbox.write("out/TwicePolywalkTest.java", "// mine\n");
    sandbox.run("generate Twice.java --out out --update").is_refused_with(&["TwicePolywalkTest.java", "left alone"]);
    sandbox.run("generate Twice.java --report Twice.java").is_refused_with(&["won't be overwritten"]);
    sandbox.run("generate Twice.java --out Twice.java").is_refused_with(&["not a folder"]);
    assert_eq!(
        (sandbox.read("out/TwicePolywalkTest.java").as_str(), sandbox.read("Twice.java").as_str()),
        ("// mine\n", SOURCE)
    );
}

#[test]
fn a_restriction_that_cannot_work_is_refused() {
    let sandbox = with_source();
    sandbox.run("generate Twice.java --range y=1..2").is_refused_with(&["parameter `y`", "they have: x"]);
    sandbox.run("generate Twice.java --range x=5..1").is_refused_with(&["empty"]);
    sandbox.run("generate Twice.java --range x=0.2..0.8").is_refused_with(&["holds no int"]);
    sandbox.run("generate Twice.java --time 0").is_refused_with(&["positive"]);
    sandbox.write("polywalk.toml", "sead = 1");
    sandbox.run("generate Twice.java").is_refused_with(&["polywalk.toml", "line 1", "sead"]);
    sandbox.write("polywalk.toml", "[method.Twice]\nrequire = [\"x <\"]");
    sandbox.run("generate Twice.java").is_refused_with(&["line 2", "expected a parameter or a number"]);
}

#[cfg(unix)]
#[test]
fn a_build_without_z3_comes_with_the_command_that_installs_it() {
    use std::process::Command;

    let sandbox = Sandbox::new();
    common::run(
        Command::new("rustc")
            .args(["--edition", "2024", "-o"])
            .arg(sandbox.path("check"))
            .arg(common::root().join("build.rs")),
    );
    // The only tool is a C compiler that can link nothing.
    std::os::unix::fs::symlink("/usr/bin/false", sandbox.path("cc")).unwrap();
    let mut check = Command::new(sandbox.path("check"));
    let outcome = Outcome::from(
        check.env_clear().env("PATH", sandbox.path("")).env("OUT_DIR", sandbox.path("")).output().unwrap(),
    );
    assert!(outcome.code == 1 && outcome.stderr.contains("apt install libz3-dev"), "{}", outcome.stderr);
}
