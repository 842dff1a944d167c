//! `polywalk explain`.

use std::process::Command;

use common::{files_in, run};

use crate::sandbox::{Sandbox, list, named};

fn sandbox() -> Sandbox {
    Sandbox::with_fixture("explain", "src")
}

fn explain(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(&format!("explain src/Shapes.java#{arguments}")).succeeds().stdout
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let squeezed = text.split_whitespace().collect::<Vec<&str>>().join(" ");
    parts.iter().for_each(|part| assert!(squeezed.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn the_story_is_that_of_the_search_that_generate_runs() {
    let sandbox = sandbox();
    let story = explain(&sandbox, "ring --full");
    assert!(!sandbox.path("polywalk-tests").exists());
    assert_has(&story, &["solve for line 24: x + y > 20", "why reward", "linear x + y > 20.0", "non-linear Math.abs("]);
    assert_has(&story, &["walk start x =", "answer solved:", "outcome returns true", "cover 8 of 8 branches"]);

    let report = sandbox.report("generate src/Shapes.java#ring --no-mutants");
    let search = &named(&list(&report, "classes")[0], "methods", "ring")["search"];
    assert_eq!(search["solves"], story.matches(": solve for ").count());
    let tests = sandbox.read("polywalk-tests/ShapesPolywalkTest.java");
    let calls =
        story.split("simplified\n").nth(1).unwrap().lines().map(str::trim).filter(|line| line.starts_with("Shapes."));
    assert_eq!(report["tests"], calls.filter(|call| tests.contains(call)).count());
}

#[test]
fn solvers_and_strategies_tell_their_own_stories() {
    let sandbox = sandbox();
    let published = explain(&sandbox, "product --solver walk-2014 --strategy dfs --full");
    assert_has(&published, &["tabu x for 3 steps"]);
    assert!(!published.contains("reward") && !published.contains("inversion"), "{published}");
    let blind = explain(&sandbox, "product --solver jcute --strategy dfs");
    assert_has(&blind, &["non-linear x * y == 391 answer gave up", "1 of 6 branches"]);
}

#[test]
fn one_input_gives_one_run() {
    let sandbox = sandbox();
    let told = explain(&sandbox, "nested --input 11,0");
    let expected = "input Shapes.nested(11, 0) path line 6: x > 10 line 7: x >= 5 condition x > 10 && x >= 5 && y == 0";
    assert_has(&told, &[expected, "outcome throws ArithmeticException"]);
    assert!(!told.contains("Step"), "{told}");
    assert_has(&explain(&sandbox, "sum --input [-1,2.5],2f"), &["values.length", "scale > 1.0f", "returns 3.0"]);
    assert_has(&explain(&sandbox, "ring --input NaN,-1"), &["!(x + y > 20.0)", "returns false"]);
    assert_has(&explain(&sandbox, "menu --input 'a',1,true"), &["returns \"one\""]);
}

#[test]
fn every_path_within_the_bound_gets_a_verdict() {
    let sandbox = sandbox();
    let paths = explain(&sandbox, "nested --all-paths");
    assert_has(
        &paths,
        &[
            "infeasible x > 10 && x < 5",
            "feasible x > 10 && x >= 5 && y == 0",
            "4 paths: 3 feasible, 1 infeasible, 0 unsolved.",
        ],
    );
    // More turns than the search itself would flip.
    let turns = explain(&sandbox, "count --all-paths --depth 15");
    assert_has(&turns, &["Shapes.count(14) returns 14", "16 paths: 15 feasible, 0 infeasible, 0 unsolved, 1 cut off"]);
    assert_has(&explain(&sandbox, "product --all-paths --solver jcute"), &["unsolved x * y == 391"]);
}

#[test]
fn a_concrete_parameter_is_a_constant() {
    let paths = explain(&sandbox(), "product --all-paths --concrete y=17");
    assert_has(
        &paths,
        &[
            "assuming y = 17",
            "x * 17 == 391 && x > 1 Shapes.product(23, 17) returns true",
            "3 paths: 2 feasible, 1 infeasible",
        ],
    );
}

#[test]
fn z3_agrees_with_each_verdict() {
    let sandbox = sandbox();
    for (method, count) in [("nested", 4), ("menu", 5), ("ring --depth 3", 4), ("sum --depth 2", 4)] {
        sandbox.write("paths.smt2", explain(&sandbox, &format!("{method} --all-paths --smt")));
        let answers = run(Command::new("z3").arg(sandbox.path("paths.smt2")));
        let lines: Vec<&str> = answers.lines().collect();
        assert_eq!(lines.len(), 2 * count, "{method}: {answers}");
        for pair in lines.chunks(2) {
            assert_eq!(pair[1], if pair[0].contains("infeasible") { "unsat" } else { "sat" }, "{method}: {answers}");
        }
    }
    let smt = explain(&sandbox, "ring --smt");
    assert_has(&smt, &["has no encoding and is left free"]);
    sandbox.write("paths.smt2", smt.replace("(check-sat)", ""));
    assert!(!run(Command::new("z3").arg(sandbox.path("paths.smt2"))).contains("error"));
}

#[test]
fn graphviz_draws_the_tree_with_strings_as_text() {
    let sandbox = sandbox();
    sandbox.write("paths.dot", explain(&sandbox, "menu --all-paths --dot"));
    let svg = run(Command::new("dot").arg("-Tsvg").arg(sandbox.path("paths.dot")));
    assert_eq!((svg.matches("class=\"node\"").count(), svg.matches("class=\"edge\"").count()), (9, 8), "{svg}");
    assert_has(&svg, &["key == 97", r"returns &quot;\\\&quot; &amp;amp; &lt;b&gt;&quot;"]);
}

#[test]
fn a_shared_term_is_named_and_defined_once() {
    let sandbox = Sandbox::new();
    let body = "for (int i = 0; i < 40; i++) x = (x ^ x >>> 7) * (x | term1); return x > 5;";
    sandbox.write("src/Shapes.java", format!("class Shapes {{ static boolean mix(int x, int term1) {{ {body} }} }}"));
    let (first, last) = ("term2 = (x ^ x >>> 7) * (x | term1)", "term40 = (term39 ^ term39 >>> 7) * (term39 | term1)");
    let condition = "(term40 ^ term40 >>> 7) * (term40 | term1) > 5";
    for flags in ["", "--full", "--all-paths", "--all-paths --dot", "--all-paths --smt"] {
        let told = explain(&sandbox, &format!("mix {flags}"));
        assert_has(&told, &[condition]);
        let counts = [first, "term20 = ", last].map(|definition| told.matches(definition).count());
        assert_eq!(counts, [1, usize::from(flags == "--full"), 1], "{told}");
    }
    sandbox.write("paths.dot", explain(&sandbox, "mix --dot"));
    assert_has(
        &run(Command::new("dot").arg("-Tsvg").arg(sandbox.path("paths.dot"))),
        &["term2 = (x ^ x &gt;&gt;&gt; 7)"],
    );
    sandbox.run("generate src/Shapes.java --html site").succeeds();
    let pages = files_in(&sandbox.path("site"), "html").into_iter().map(|page| std::fs::read_to_string(page).unwrap());
    assert_eq!(pages.collect::<String>().matches("term2 = (x ^ x").count(), 1);
}

#[test]
fn inputs_and_results_are_rounded_but_conditions_and_tests_are_exact() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Shapes.java", "class Shapes { static double pi(double x) { return x == Math.PI ? -x : 0; } }");
    let (rounded, exact) = ("Shapes.pi(≈3.14159) returns ≈-3.14159", "Shapes.pi(3.141592653589793)");
    assert_has(&explain(&sandbox, "pi --all-paths"), &["x == 3.141592653589793", rounded]);
    assert_has(&explain(&sandbox, "pi --all-paths --exact"), &[exact, "returns -3.141592653589793"]);
    assert_has(&explain(&sandbox, "pi --strategy dfs"), &["solved: x ≈ 3.14159 input Shapes.pi(≈3.14159)", exact]);
}

#[test]
fn bad_questions_are_refused() {
    let sandbox = sandbox();
    let refusal = |arguments: &str| sandbox.run(&format!("explain src/Shapes.java{arguments}"));
    refusal("").is_refused_with(&["name one method"]);
    refusal("#nested --input 1").is_refused_with(&["--input", "(x, y)"]);
    refusal("#nested --input 1,3000000000").is_refused_with(&["`y`", "`3000000000` is no int"]);
    refusal("#sum --input 1,1").is_refused_with(&["no array"]);
    refusal("#nested --concrete z=1").is_refused_with(&["--concrete", "`z`", "(x, y)"]);
    refusal("#nested --dot --smt").is_refused_with(&["cannot be used with"]);
}
