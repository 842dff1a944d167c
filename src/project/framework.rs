//! Chooses a module's test framework, and says what its build lacks to compile and run the tests.

use driver_gen::Framework;
use jvm_interp::ClassPath;
use wildmatch::WildMatch;

use crate::host::{BuildTool, Module, TestRunner};

const JUPITER: &str = "org/junit/jupiter/api/Test";
const JUNIT_4: &str = "org/junit/Test";
const TESTNG: &str = "org/testng/annotations/Test";

/// The versions that are suggested.
const JUPITER_ARTIFACT: &str = "org.junit.jupiter:junit-jupiter:5.13.4";
const JUNIT_4_ARTIFACT: &str = "junit:junit:4.13.2";
const TESTNG_ARTIFACT: &str = "org.testng:testng:7.5.1";
const SUREFIRE_VERSION: &str = "3.2.5";

/// A module with all that its tests run with.
pub struct TestSetUp<'a> {
    pub module: &'a Module,
    pub class_path: &'a ClassPath,
}

impl TestSetUp<'_> {
    fn has(&self, class: &str) -> bool {
        self.class_path.resource(&format!("{class}.class")).is_ok_and(|bytes| bytes.is_some())
    }

    fn can_import(&self, class: &str) -> bool {
        self.class_path.load(class).is_ok_and(|class| self.class_path.as_tests_see(&class).is_some())
    }

    /// The one that the build runs, if it has several.
    pub fn framework(&self) -> Framework {
        let all = [(JUPITER, Framework::Junit5), (TESTNG, Framework::TestNg), (JUNIT_4, Framework::Junit4)];
        let is_possible =
            |framework: &Framework| *framework != Framework::Junit5 || self.class_path.test_release() >= 8;
        let present = all.into_iter().filter(|(class, _)| self.can_import(class)).map(|(_, framework)| framework);
        let best = present.filter(is_possible).min_by_key(|&framework| self.lack_of_runner(framework).is_some());
        // JUnit 3 has its successor's artifact, which runs the old tests too.
        let usual = match self.module.runner {
            TestRunner::TestNg => Framework::TestNg,
            _ if !is_possible(&Framework::Junit5) || self.has("junit/framework/TestCase") => Framework::Junit4,
            _ => Framework::Junit5,
        };
        best.unwrap_or(usual)
    }

    /// Why tests for this framework, in these files, would not compile or run. Each ends with what to change.
    pub fn advice(&self, framework: Framework, test_files: &[&str]) -> Vec<String> {
        let lacks = [
            self.lack_of_library(framework),
            self.lack_of_runner(framework),
            self.lack_of_pattern(test_files),
            self.lack_of_exclude(test_files),
        ];
        let skipped =
            self.module.skipped_by.as_ref().map(|setting| format!("{setting} keeps the new tests from running."));
        lacks
            .into_iter()
            .chain([skipped])
            .flatten()
            .map(|lack| format!("{}: {lack}", self.module.build_file.display()))
            .collect()
    }

    fn lack_of_library(&self, framework: Framework) -> Option<String> {
        // The second class came with the oldest version that has all that the tests use, and that Surefire takes.
        let (name, class, recent_class, artifact) = match framework {
            Framework::Junit4 if self.surefire() >= Some(vec![3, 6]) => {
                ("JUnit 4.12", JUNIT_4, "org/junit/rules/DisableOnDebug", JUNIT_4_ARTIFACT)
            }
            Framework::Junit4 => ("JUnit 4.11", JUNIT_4, "org/junit/FixMethodOrder", JUNIT_4_ARTIFACT),
            Framework::Junit5 => {
                ("JUnit 5.3", JUPITER, "org/junit/jupiter/api/parallel/ResourceLock", JUPITER_ARTIFACT)
            }
            Framework::TestNg => ("TestNG 6", TESTNG, "org/testng/SkipException", TESTNG_ARTIFACT),
        };
        (!self.can_import(class) || !self.has(recent_class))
            .then(|| format!("the tests need {name} or later. Add, or update to:\n{}", self.dependency(artifact)))
    }

    fn dependency(&self, artifact: &str) -> String {
        let parts: Vec<&str> = artifact.split(':').collect();
        match self.module.tool {
            BuildTool::Maven => format!(
                "  <dependency>\n    <groupId>{}</groupId>\n    <artifactId>{}</artifactId>\n    <version>{}</version>\n    \
                 <scope>test</scope>\n  </dependency>",
                parts[0], parts[1], parts[2]
            ),
            BuildTool::Gradle => format!("  dependencies {{ testImplementation(\"{artifact}\") }}"),
        }
    }

    fn lack_of_runner(&self, framework: Framework) -> Option<String> {
        let lines = match &self.module.runner {
            TestRunner::Surefire(version) => return self.lack_of_surefire(framework, version),
            runner => self.lacking_gradle_lines(framework, runner),
        };
        (!lines.is_empty()).then(|| format!("Gradle won't run the tests. Add:\n  {}", lines.join("\n  ")))
    }

    /// They are the same in Groovy and in Kotlin. JUnit's own metadata gives the versions that are left out.
    fn lacking_gradle_lines(&self, framework: Framework, runner: &TestRunner) -> Vec<String> {
        let at_run_time = |class: &str, artifact: &str| {
            (!self.has(class)).then(|| format!("dependencies {{ testRuntimeOnly(\"{artifact}\") }}"))
        };
        let launcher =
            at_run_time("org/junit/platform/launcher/Launcher", "org.junit.platform:junit-platform-launcher");
        let using = |wanted: TestRunner, call: &str| (*runner != wanted).then(|| format!("tasks.test {{ {call}() }}"));
        let lines = match (framework, runner) {
            (Framework::Junit5, _) => {
                let engine =
                    at_run_time("org/junit/jupiter/engine/JupiterTestEngine", "org.junit.jupiter:junit-jupiter-engine");
                vec![
                    engine.filter(|_| self.has(JUPITER)),
                    launcher,
                    using(TestRunner::JunitPlatform, "useJUnitPlatform"),
                ]
            }
            (Framework::Junit4, TestRunner::JunitPlatform) => {
                vec![
                    at_run_time(
                        "org/junit/vintage/engine/VintageTestEngine",
                        "org.junit.vintage:junit-vintage-engine:5.13.4",
                    ),
                    launcher,
                ]
            }
            (Framework::Junit4, _) => vec![using(TestRunner::Junit4, "useJUnit")],
            (Framework::TestNg, _) => vec![using(TestRunner::TestNg, "useTestNG")],
        };
        lines.into_iter().flatten().collect()
    }

    /// The first two numbers of its version.
    fn surefire(&self) -> Option<Vec<u32>> {
        let TestRunner::Surefire(version) = &self.module.runner else { return None };
        version.split(['.', '-']).take(2).map(|number| number.parse().ok()).collect()
    }

    /// Surefire 2.22 runs JUnit 5 if its engine is there. From 3.0.0 on it finds the engine itself, and runs JUnit 6.
    fn lack_of_surefire(&self, framework: Framework, version: &str) -> Option<String> {
        let has_engine = self.has("org/junit/jupiter/engine/JupiterTestEngine");
        let is_junit_6 = self.has("org/junit/platform/engine/CancellationToken");
        let least = if (has_engine || !self.has(JUPITER)) && !is_junit_6 { vec![2, 22] } else { vec![3, 0] };
        (framework == Framework::Junit5 && self.surefire().is_some_and(|own| own < least)).then(|| {
            format!(
                "Surefire {version} won't run these JUnit tests, and won't say so. Add to <build><plugins>:\n  <plugin>\n    \
                 <artifactId>maven-surefire-plugin</artifactId>\n    <version>{SUREFIRE_VERSION}</version>\n  </plugin>"
            )
        })
    }

    /// Surefire takes a `$` for the mark of a nested class.
    fn lack_of_exclude(&self, test_files: &[&str]) -> Option<String> {
        let left_out = test_files.iter().find(|file| self.module.excludes_nested_classes && file.contains('$'))?;
        Some(format!(
            "Surefire won't run classes with a $ in their names, such as {left_out}. Add to its <configuration>:\n  \
             <excludes><exclude/></excludes>"
        ))
    }

    fn lack_of_pattern(&self, test_files: &[&str]) -> Option<String> {
        let patterns = &self.module.test_patterns;
        let is_run =
            |file: &&str| patterns.iter().flat_map(|list| list.split(',')).any(|pattern| may_match(pattern, file));
        let line = match self.module.tool {
            BuildTool::Maven => "<include>**/*PolywalkTest.java</include>",
            BuildTool::Gradle => {
                "include(\"**/*PolywalkTest*\"), or in a filter includeTestsMatching(\"*PolywalkTest\")"
            }
        };
        (!patterns.is_empty() && !test_files.iter().any(is_run))
            .then(|| format!("only tests that match {} are run. Add:\n  {line}", patterns.join(", ")))
    }
}

/// A pattern names paths or classes. It is read generously, so that no warning is wrong.
fn may_match(pattern: &str, file: &str) -> bool {
    let plain = pattern.trim().trim_start_matches("**/").replace("**/", "*").replace(".class", ".java");
    let (glob, path) = (WildMatch::new(&format!("*/{}", plain.replace('.', "?"))), format!("/{file}"));
    pattern.contains(['%', '$', '#']) || glob.matches(&path) || glob.matches(path.trim_end_matches(".java"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_of_paths_and_of_classes_are_understood() {
        let matches = |pattern| may_match(pattern, "a/b/CPolywalkTest.java");
        assert_eq!(
            ["**/*Test.java", "**/*Test.*", "a/**/*Test.class", "a.b.*", "*Test", "%regex[x]"].map(matches),
            [true; 6]
        );
        assert_eq!(["**/Test*.java", "**/*Spec.java", "a.c.*", "*Tests"].map(matches), [false; 4]);
    }
}
