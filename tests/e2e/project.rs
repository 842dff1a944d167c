//! Maven and Gradle projects for the tests of real builds.

use std::fs;
use std::process::Command;

use common::{files_in, run};
use serde_json::Value;

use crate::sandbox::{Sandbox, fixture};

pub const JUNIT_5: &str = "org.junit.jupiter:junit-jupiter:5.13.4";
pub const SUREFIRE: &str = "<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>";

pub const RATE: &str = "package core;\n\npublic final class Rate {\n    public static final int LIMIT = 1000;\n\n    \
    public static int percent(int amount) {\n        return amount > LIMIT ? 2 : 5;\n    }\n}\n";
pub const BILL: &str = "package app;\n\npublic final class Bill {\n    public static int fee(int amount) {\n        \
    return amount == 4711 ? 0 : core.Rate.percent(amount) * 3;\n    }\n}\n";

/// `coordinates` are `group:artifact:version`, and `more` has further elements.
fn dependency(coordinates: &str, more: &str) -> String {
    let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..] else { panic!("{coordinates}") };
    format!(
        "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>{more}</dependency>"
    )
}

pub fn for_tests(coordinates: &str) -> String {
    dependency(coordinates, "<scope>test</scope>")
}

/// The parts of a POM, which has a compiler plugin that knows `release`.
#[derive(Default)]
pub struct Pom<'a> {
    pub release: u32,
    pub dependencies: &'a str,
    pub plugins: &'a str,
    pub build: &'a str,
    pub more: &'a str,
}

impl Pom<'_> {
    pub fn text(&self, artifact: &str) -> String {
        let Pom { release, dependencies, plugins, build, more } = self;
        format!(
            "<project xmlns=\"http://maven.apache.org/POM/4.0.0\">\n<modelVersion>4.0.0</modelVersion>\n\
             <groupId>example.unpublished</groupId><artifactId>{artifact}</artifactId><version>1</version>\n{more}\n\
             <properties><maven.compiler.release>{release}</maven.compiler.release></properties>\n\
             <dependencies>{dependencies}</dependencies>\n<build>{build}<plugins>{plugins}\n\
             <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>\n\
             </plugins></build>\n</project>\n"
        )
    }
}

/// One module with `kit.Kit`.
pub fn maven_module(pom: &Pom) -> Sandbox {
    let sandbox = Sandbox::with_fixture("builds/code", "src/main/java");
    sandbox.write("pom.xml", pom.text("kit"));
    sandbox
}

/// `app` uses `core`, which has folders of its own choice and is for Java 7 and JUnit 4.11.
pub fn reactor(more_in_root: &str, root_plugins: &str) -> Sandbox {
    let sandbox = Sandbox::with_fixture("builds/code", "libs/core/java");
    let modules = format!(
        "<packaging>pom</packaging><modules><module>app</module><module>libs/core</module></modules>{more_in_root}"
    );
    sandbox.write("pom.xml", Pom { more: &modules, plugins: root_plugins, ..Pom::default() }.text("root"));
    let folders = "<sourceDirectory>java</sourceDirectory><testSourceDirectory>checks</testSourceDirectory><directory>out</directory>";
    let core = Pom { release: 7, dependencies: &for_tests("junit:junit:4.11"), build: folders, ..Pom::default() };
    sandbox.write("libs/core/pom.xml", core.text("core"));
    sandbox.write("libs/core/java/core/Rate.java", RATE);
    let dependencies = [
        dependency("example.unpublished:core:1", ""),
        dependency("org.junit:junit-bom:5.13.4", "<type>pom</type>"),
        for_tests(JUNIT_5),
    ];
    sandbox.write(
        "app/pom.xml",
        Pom { release: 11, dependencies: &dependencies.concat(), plugins: SUREFIRE, ..Pom::default() }.text("app"),
    );
    sandbox.write("app/src/main/java/app/Bill.java", BILL);
    sandbox
}

/// A Groovy subproject `app` with Lombok and a dependency, and a Kotlin one `core` with TestNG and folders of its own.
pub fn gradle_project() -> Sandbox {
    let sandbox = Sandbox::with_fixture("builds/gradle", "");
    sandbox.write("core/java/core/Rate.java", RATE);
    sandbox.write("core/java/kit/Kit.java", fs::read(fixture("builds/code/kit/Kit.java")).unwrap());
    sandbox.write("app/src/main/java/app/Bill.java", BILL);
    sandbox
}

pub fn tool(sandbox: &Sandbox, program: &str, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.arg(if program == "mvn" { "--batch-mode" } else { "--console=plain" }).args(arguments.split_whitespace());
    command.current_dir(sandbox.path("")).env("JAVA_HOME", &sandbox.jdk).env("LC_ALL", "C.UTF-8");
    command
}

/// Runs the build's own `test`, and gives how many of polywalk's tests have passed.
pub fn passing_tests(sandbox: &Sandbox, program: &str) -> u64 {
    run(&mut tool(sandbox, program, "test"));
    let is_result = |file: &std::path::PathBuf| file.file_name().unwrap().to_string_lossy().starts_with("TEST-");
    // TestNG writes each result once more, in a folder of its own.
    let results = files_in(&sandbox.path(""), "xml")
        .into_iter()
        .filter(is_result)
        .filter(|file| !file.parent().unwrap().ends_with("junitreports"));
    let mut cases = std::collections::BTreeSet::new();
    for text in results.map(|file| fs::read_to_string(file).unwrap()) {
        assert!(!text.contains("<skipped"), "{text}");
        let heads = text.split("<testcase ").skip(1).map(|case| case.split(" time=").next().unwrap().to_owned());
        cases.extend(heads.filter(|head| head.contains("PolywalkTest")));
    }
    cases.len() as u64
}

#[track_caller]
pub fn assert_build_runs_all(sandbox: &Sandbox, program: &str, report: &Value) {
    assert!(report["tests"].as_u64() > Some(0), "{report}");
    assert_eq!(report["tests"], passing_tests(sandbox, program));
}

pub fn git(sandbox: &Sandbox, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]);
    run(git.args(arguments.split_whitespace()).current_dir(sandbox.path("")))
}

pub fn commit_all(sandbox: &Sandbox) {
    sandbox.write(".gitignore", "target\nout\nbuild\n.gradle\nreport.json\n*.sarif\n");
    ["init --quiet", "add --all", "commit --quiet --message=all"]
        .iter()
        .for_each(|arguments| _ = git(sandbox, arguments));
}
