//! `polywalk score`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::Exit;
use super::output::{check_report_path, print, write_json};
use super::progress::warn;
use crate::error::Result;
use crate::host::{Counts, Encoding, Jars, Jdk, Judge, Judged, Status};
use crate::project::{Prepared, Request, is_in_project};
use crate::report::{Counter, Table, percent};

const EXAMPLES: &str = "Examples:
  polywalk score polywalk-tests Foo.java
  polywalk score submissions/ada classes --classpath 'lib/*' --json ada.json
  polywalk score src/test/java      in a Maven or Gradle project

The tests run on a real JVM with your rights. Exit code 1: a test failed, under --fail-on-findings.";

/// Compile and run any JUnit tests under JaCoCo, and print their results and coverage
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A folder of JUnit 4 or 5 sources
    #[arg(value_name = "DIR")]
    tests: PathBuf,
    /// The code under test, as for generate [default: this folder's project, else the first entry of --classpath]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The folders and jars that the targets and the tests need
    #[arg(long, visible_alias = "class-path", value_name = "CP")]
    classpath: Vec<OsString>,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Exit with 1 if a test fails
    #[arg(long)]
    fail_on_findings: bool,
    #[command(flatten)]
    java: JavaTools,
}

/// What running a test suite takes.
#[derive(clap::Args)]
pub struct JavaTools {
    /// The JDK to use [default: JAVA_HOME, else that of javac on the PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
    /// Where fetched jars are kept [default: polywalk/jars in your cache folder]
    #[arg(long, value_name = "DIR")]
    jars: Option<PathBuf>,
    /// The encoding of the sources and the tests, such as windows-1251
    #[arg(long, value_name = "NAME", default_value_t)]
    pub encoding: Encoding,
    /// How long a whole test suite may run
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

impl JavaTools {
    pub fn find(&self) -> Result<(Jdk, Jars)> {
        let jdk = Jdk::find(self.java_home.as_deref())?;
        let jars = Jars::new(&jdk, self.jars.as_deref());
        Ok((jdk, jars))
    }

    pub fn judge<'a>(&'a self, jdk: &'a Jdk, jars: &'a Jars) -> Judge<'a> {
        Judge { jdk, jars, encoding: &self.encoding, time_limit: Duration::from_secs(self.timeout) }
    }
}

#[derive(Serialize)]
struct Coverage {
    name: String,
    branches: Counter,
    instructions: Counter,
}

impl Coverage {
    fn new<'a>(name: &str, methods: impl Iterator<Item = &'a Counts> + Clone) -> Coverage {
        Coverage {
            name: name.replace('/', "."),
            branches: methods.clone().map(|counts| counts.branches).sum(),
            instructions: methods.map(|counts| counts.instructions).sum(),
        }
    }
}

fn describe(judged: &Judged, classes: &[Coverage], total: &Coverage, [passed, failed, skipped]: [usize; 3]) -> String {
    let mut table = Table::new(&["Class", "Branches", "", "Instructions", ""]);
    for Coverage { name, branches, instructions } in classes.iter().chain([total]) {
        let cells =
            |counter: Counter| [format!("{}/{}", counter.covered, counter.total), format!("{:.1}%", percent(counter))];
        table.add([name.clone()].into_iter().chain(cells(*branches)).chain(cells(*instructions)));
    }
    let failures = judged.tests.iter().filter_map(|test| {
        let line = format!("Failed: {}#{}: {}", test.class, test.name, test.message.as_ref()?);
        Some(line.replace(char::is_control, " ") + "\n")
    });
    format!("{table}\n{}{passed} passed, {failed} failed, {skipped} skipped\n", failures.collect::<String>())
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    check_report_path(arguments.json.as_deref())?;
    let (jdk, jars) = arguments.java.find()?;
    let class_path: Vec<PathBuf> = arguments.classpath.iter().flat_map(std::env::split_paths).collect();
    let encoding = arguments.java.encoding.clone();
    let mut request = Request { targets: arguments.targets, class_path, encoding, ..Request::default() };
    if request.targets.is_empty() && !is_in_project() {
        request.targets.extend(request.class_path.first().map(|entry| entry.to_string_lossy().into_owned()));
    }
    let project = Prepared::new(&jdk, &request, &|_| {})?.open(&jdk, &request)?;
    let measured: Vec<&str> = project.watched_classes().map(|class| class.name.as_str()).collect();
    let judged = arguments.java.judge(&jdk, &jars).run(&arguments.tests, &project.class_path, &measured)?;
    project.warnings.iter().chain(&judged.warnings).for_each(|warning| warn(warning));

    let classes = judged.classes.iter().filter(|(_, methods)| !methods.is_empty());
    let classes: Vec<Coverage> = classes.map(|(name, methods)| Coverage::new(name, methods.values())).collect();
    let total = Coverage::new("Total", judged.classes.values().flat_map(|methods| methods.values()));
    let counts = [Status::Passed, Status::Failed, Status::Skipped].map(|status| judged.count(status));
    print(&describe(&judged, &classes, &total, counts));
    let report = json!({
        "format": 1,
        "versions": {"polywalk": env!("CARGO_PKG_VERSION"), "java": jdk.version},
        "passed": counts[0], "failed": counts[1], "skipped": counts[2],
        "branches": total.branches, "instructions": total.instructions,
        "classes": classes, "tests": judged.tests,
    });
    write_json(arguments.json.as_deref(), &report)?;
    Ok(if arguments.fail_on_findings && counts[1] > 0 { Exit::Findings } else { Exit::Done })
}
