//! No branch that random callers take on a real JVM is called infeasible, in random programs.
//!
//! `POLYWALK_PROOF_SEEDS=100..150` tries other programs.

mod program;

use std::collections::BTreeSet;
use std::ops::Range;
use std::process::Command;

use common::{files_in, javac, root, run};
use serde_json::Value;

use crate::sandbox::{Sandbox, list};

const SEEDS: Range<u64> = 0..12;
/// So many proofs for each program show that the test tests something.
const LEAST_PROOFS: usize = 10;

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("POLYWALK_PROOF_SEEDS") else { return SEEDS };
    let (start, end) = range.split_once("..").expect("POLYWALK_PROOF_SEEDS is a range, such as 100..150");
    start.parse().unwrap()..end.parse().unwrap()
}

struct Program {
    name: String,
    marked: String,
}

impl Program {
    fn plain(&self) -> String {
        self.marked.replace(['«', '»', '‹', '›'], "")
    }

    /// The same program, in which each decision tells `Callers` its outcome.
    fn instrumented(&self) -> String {
        let instrument = |(number, line): (u32, &str)| {
            let call = |method: &str| format!("Callers.{method}(\"{}.java:{number}\", ", self.name);
            line.replace('«', &call("test")).replace('‹', &call("select")).replace(['»', '›'], ")") + "\n"
        };
        (1..).zip(self.marked.lines()).map(instrument).collect()
    }

    fn subclass(&self) -> String {
        let name = &self.name;
        format!(
            "public class {name}Subclass extends {name} {{
                public {name}Subclass(int a) {{ super(a); }}
                @Override public int hook() {{ return (int) Callers.integer(); }}
            }}"
        )
    }

    /// A branch of the report, as `Callers` would print it.
    fn outcome(&self, branch: &Value) -> String {
        let number = branch["line"].as_u64().unwrap();
        let line = self.marked.lines().nth(number as usize - 1).unwrap();
        let condition = branch["condition"].as_str().unwrap_or_else(|| panic!("{branch} has no condition: {line}"));
        let relation =
            |test: &str| test.split([' ', '»']).nth(1).filter(|word| word.contains(['=', '<', '>'])).map(str::to_owned);
        let side = match line.split_once('«') {
            Some((_, written)) => (!condition.starts_with('!') && relation(condition) == relation(written)).to_string(),
            None => condition.split_once(" == ").map_or("default", |(_, key)| key).to_owned(),
        };
        format!("{}.java:{number} {side}", self.name)
    }
}

/// The outcomes of decisions that random callers bring about.
fn taken(sandbox: &Sandbox, programs: &[Program]) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    for program in programs {
        std::fs::write(folder.path().join(format!("{}.java", program.name)), program.instrumented()).unwrap();
        std::fs::write(folder.path().join(format!("{}Subclass.java", program.name)), program.subclass()).unwrap();
    }
    let sources = [files_in(folder.path(), "java"), vec![root().join("tests/fixtures/callers/Callers.java")]].concat();
    javac(&sandbox.jdk, &sources, &[], folder.path());
    let mut java = Command::new(sandbox.jdk.join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-cp"]).arg(folder.path()).arg("Callers");
    run(java.args(programs.iter().map(|program| &program.name))).lines().map(str::to_owned).collect()
}

#[test]
fn no_branch_that_a_caller_takes_is_called_infeasible() {
    let sandbox = Sandbox::new();
    let program = |seed| {
        let name = format!("Seed{seed}");
        Program { marked: program::program(&name, seed), name }
    };
    let programs: Vec<Program> = seeds().map(program).collect();
    let taken = taken(&sandbox, &programs);
    let files: Vec<String> = programs.iter().map(|program| format!("{}.java", program.name)).collect();
    files.iter().zip(&programs).for_each(|(file, program)| sandbox.write(file, program.plain()));
    let report = sandbox.report(&format!("generate {}", files.join(" ")));

    let (mut proofs, mut wrong) = (0, String::new());
    for class in list(&report, "classes") {
        let program = &programs[files.iter().position(|file| class["source_file"] == **file).unwrap()];
        let infeasible = list(class, "uncovered").iter().filter(|branch| branch["verdict"] == "infeasible");
        let false_proofs: String = infeasible
            .inspect(|_| proofs += 1)
            .filter(|branch| taken.contains(&program.outcome(branch)))
            .map(|branch| format!("{branch}\n"))
            .collect();
        if !false_proofs.is_empty() {
            wrong += &format!("{}{false_proofs}\n", program.plain());
        }
    }
    println!("{proofs} proofs, {} branches taken", taken.len());
    assert!(wrong.is_empty(), "callers take the branches under these programs:\n{wrong}");
    assert!(proofs >= LEAST_PROOFS * programs.len() && taken.len() > proofs, "{proofs} proofs, {} taken", taken.len());
}
