//! `compare` and `simulate`.

use std::fs;

use common::jar;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, list};

const SIGN: &str = "package p;
public class Sign {
    public static int of(int x) {
        if (x == 123456) {
            return 0; // target
        }
        return x < 0 ? -1 : 1;
    }
}";

const MANIFEST: &str = "format = 1
[[program]]
name = 'sign'
sources = ['p/Sign.java']
drivers = ['p.Sign#of']
metric = 'branches'
weight = 8";

const TESTS: &str = "package p;
public class SignCheck {
    @org.junit.Test public void passes() { org.junit.Assert.assertEquals(1, Sign.of(3)); }
    @org.junit.jupiter.api.Test void fails() { assert Sign.of(-3) == 0 : \"planted\"; }
    @org.junit.jupiter.api.Test @org.junit.jupiter.api.Disabled void rests() { Sign.of(123456); }
}";

/// With the jars in `jars`, so that nothing is fetched.
pub fn with_program() -> Sandbox {
    let sandbox = Sandbox::new();
    for (file, text) in [("p/Sign.java", SIGN), ("programs.toml", MANIFEST), ("suite/SignCheck.java", TESTS)] {
        sandbox.write(file, text);
    }
    for jar in ["junit5", "jacoco-agent", "jacoco-cli"].map(jar) {
        sandbox.write(format!("jars/{}", jar.file_name().unwrap().display()), fs::read(&jar).unwrap());
    }
    sandbox
}

fn scores(study: &Value, program: &str, column: &str) -> Vec<u64> {
    let runs = list(study, "runs").iter().filter(|run| run["program"] == program && run["column"] == column);
    runs.map(|run| run["score"]["covered"].as_u64().unwrap()).collect()
}

#[test]
fn on_figure_1_the_walk_succeeds_where_concretising_fails() {
    let sandbox = Sandbox::new();
    let tools = "--tools polywalk,spf-cw,spf-coral,spf-mixed,jcute,pex";
    let outcome = sandbox.run(&format!("compare blind {tools} --budget 0.02 --json study.json")).succeeds();
    let study = sandbox.json("study.json");
    assert_eq!((&study["format"], list(&study, "runs").len()), (&json!(1), 56));
    assert_eq!([scores(&study, "blind", "random"), scores(&study, "blind", "greedy/walk-2014")], [[1; 7]; 2]);
    assert_eq!(scores(&study, "blind", "spf-cw"), [1; 7]);
    assert_eq!(scores(&study, "blind", "spf-mixed"), [0; 7]);
    assert!(scores(&study, "blind", "jcute").iter().sum::<u64>() <= 1);
    assert!(outcome.stdout.contains("1.00 (0.0006)"), "{}", outcome.stdout);
    let own = ["polywalk", "random", "greedy/walk-2014"];
    let baselines = list(&study, "runs").iter().filter(|run| !own.iter().any(|name| run["column"] == *name));
    assert!(baselines.into_iter().all(|run| run["search"]["random_tests"] == 1));
}

#[test]
fn any_two_tools_get_the_controls_once() {
    let sandbox = with_program();
    let columns = |flags: &str| {
        let command = format!("compare --manifest programs.toml --seeds 1 --runs 5 --tables coverage {flags}");
        let table = sandbox.run(&command).succeeds().stdout;
        table.lines().nth(1).unwrap().split_whitespace().skip(1).collect::<Vec<&str>>().join(" ")
    };
    assert_eq!(columns(""), "polywalk spf-cw spf-coral spf-mixed jcute pex random greedy/walk-2014");
    assert_eq!(columns("--preset walk-tools"), "spf-cw spf-mixed jcute spf-coral pex random greedy/walk-2014");
    assert_eq!(columns("--tools pex,jcute --strategies random,dfs"), "pex jcute random dfs greedy/walk-2014");
    assert_eq!(columns("--tools pex"), "pex");
}

#[test]
fn a_study_goes_on_from_its_stored_runs_and_keeps_to_its_budget() {
    let sandbox = with_program();
    let command = "compare --manifest programs.toml --strategies random,dfs --runs 50 --json study.json";
    sandbox.run(&format!("{command} --seeds 1")).succeeds();
    let mut study = sandbox.json("study.json");
    assert_eq!([scores(&study, "sign", "dfs"), scores(&study, "sign", "random")], [[4], [3]]);
    assert_eq!(study["runs"][1]["search"]["runs"], 50);

    study["runs"][0]["score"]["covered"] = json!(2);
    sandbox.write("study.json", study.to_string());
    sandbox.run(&format!("{command} --seeds 3")).succeeds();
    assert_eq!(scores(&sandbox.json("study.json"), "sign", "dfs"), [2, 4, 4]);

    let stored = sandbox.read("study.json");
    sandbox.run(&format!("{command} --budget 1")).is_refused_with(&["another study", "--budget 0.25"]);
    sandbox.edit("p/Sign.java", "123456", "7");
    sandbox.run(command).is_refused_with(&["`sign` has changed"]);
    assert_eq!(sandbox.read("study.json"), stored);
}

#[test]
fn a_suite_is_a_column_in_every_output_and_its_name_stays_text() {
    let sandbox = with_program();
    let outputs = "--csv runs.csv --markdown tables.md --latex tables.tex --plots plots";
    let command =
        format!("compare --manifest programs.toml --tools polywalk,pex --no-controls --seeds 2 --jars jars {outputs}");
    sandbox.run(&format!("{command} --suite @<b>&_=suite")).succeeds();
    assert!(sandbox.read("runs.csv").contains("\"sign\",\"'@<b>&_\",,3,4,3,4,"));
    assert!(
        sandbox
            .read("tables.md")
            .contains("pex | \\@\\<b\\>\\&\\_ |\n| --- | --: | --: | --: |\n| sign | 100.0 | 100.0 | 75.0 |")
    );
    assert!(sandbox.read("tables.tex").contains("@\\textless{}b\\textgreater{}\\&\\_ \\\\"));
    assert!(sandbox.read("plots/program-sign.svg").contains(">@&lt;b&gt;&amp;_</text>"));

    sandbox.write("tables.md", "my notes");
    sandbox.run(&command).is_refused_with(&["tables.md", "left alone"]);
    sandbox.run("compare --json tables.md").is_refused_with(&["left alone"]);
    sandbox.run("compare tcass").is_refused_with(&["no program `tcass`", "tcas"]);
    sandbox.run("compare --tools pex --vary tabu=0").is_refused_with(&["walk-2014"]);
    assert_eq!(sandbox.read("tables.md"), "my notes");
}

#[test]
fn simulate_prints_the_policy_of_a_chain_and_one_table_for_a_seed() {
    let sandbox = Sandbox::new();
    let step =
        |(from, to, probability, cost)| format!("{{from={from}, to={to}, probability={probability}, cost={cost}}}");
    let steps = [(1, 2, 0.5, 2), (1, 3, 0.5, 2), (2, 4, 1.0, 1), (3, 4, 1.0, 1)].map(step);
    sandbox.write("figure-2.toml", format!("format = 1\ntransitions = [{}]", steps.join(",")));
    let policy = sandbox.run("simulate figure-2.toml").succeeds().stdout;
    let start = policy.lines().find(|line| line.starts_with("{}")).unwrap();
    assert!(start.contains("random test") && start.ends_with("3.000"), "{policy}");

    let table = |jobs| sandbox.run(&format!("simulate --models 3 --repetitions 20 --jobs {jobs}")).succeeds().stdout;
    assert_eq!(table(1), table(2));
}
