//! Generates tests for five published libraries, and checks that they compile and pass in every environment.
//!
//! Arguments choose libraries by name. docs/results.md describes the method.

mod environment;
mod suite;

use std::process::ExitCode;

use environment::ENVIRONMENTS;
use suite::Suite;

pub struct Library {
    /// The name of its jar in `scripts/jar.sh`.
    name: &'static str,
    dependencies: &'static [&'static str],
}

const LIBRARIES: [Library; 5] = [
    Library { name: "colormath", dependencies: &["kotlin-stdlib"] },
    Library { name: "commons-codec", dependencies: &[] },
    Library { name: "commons-text", dependencies: &["commons-lang3"] },
    Library { name: "la4j", dependencies: &[] },
    Library { name: "threeten-extra", dependencies: &[] },
];

/// One row of the table, and a line for each compile error and failing test behind it.
struct Checked {
    cells: Vec<String>,
    failures: Vec<String>,
}

fn main() -> ExitCode {
    let jdks = common::jdks();
    let [older, .., newer] = &jdks[..] else {
        eprintln!("error: this takes two JDKs, such as 17 and 25. Name their homes in POLYWALK_TEST_JDKS.");
        return ExitCode::from(2);
    };
    let libraries = common::chosen(&LIBRARIES, |library| library.name);
    let checked: Vec<Checked> =
        libraries.into_iter().map(|library| check(&Suite::generate(library, older, newer))).collect();

    let mut headings = ["Library", "Tests", "Branches", "Compile errors"].map(String::from).to_vec();
    headings.extend(ENVIRONMENTS.map(|environment| environment.label(older, newer)));
    headings.push("Most skipped".to_owned());
    println!("\n| {} |\n{}|", headings.join(" | "), "|---".repeat(headings.len()));
    checked.iter().for_each(|library| println!("| {} |", library.cells.join(" | ")));

    let failures: Vec<&String> = checked.iter().flat_map(|library| &library.failures).collect();
    failures.iter().for_each(|failure| println!("\n{failure}"));
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn check(suite: &Suite) -> Checked {
    let mut failures = suite.compile();
    let mut cells = vec![
        suite.name.to_owned(),
        suite.tests.to_string(),
        format!("{:.1}%", suite.branch_percentage),
        failures.len().to_string(),
    ];
    if !failures.is_empty() {
        cells.extend(std::iter::repeat_n("not run".to_owned(), ENVIRONMENTS.len() + 1));
        return Checked { cells, failures };
    }
    let mut most_skipped = 0;
    for environment in ENVIRONMENTS {
        let run = environment.run(suite);
        cells.push(run.failures.len().to_string());
        failures.extend(run.failures);
        most_skipped = most_skipped.max(run.skipped);
    }
    cells.push(most_skipped.to_string());
    Checked { cells, failures }
}
