//! What the project's own tests cover and kill. They are scripts like any other, and run in the interpreter.

use std::collections::BTreeSet;

use driver_gen::{Expr, Script};
use rustc_hash::FxHashSet;

use crate::coverage::CoverageMap;
use crate::mutants::MutantStatus;
use crate::observe::is_runaway;
use crate::runner::{MathMode, Outcome, RunContext, RunOptions, RunResult, Runner};
use crate::trace::Checks;

/// Of a longer table, the test counts as one that could not be run to its end.
const MAX_ROWS: u32 = 500;

/// One test method.
pub struct OwnTest {
    pub name: String,
    /// One for each case. There is none if only its framework knows how to call it.
    pub scripts: Vec<Script>,
    /// The step that picks the first row of a table, if the test is to be run for each row.
    pub row_step: Option<usize>,
    /// Whether it expects an exception.
    pub may_throw: bool,
}

/// A case that passes, or that the interpreter stopped before it failed.
pub struct OwnRun {
    pub script: Script,
    pub options: RunOptions,
    pub steps: u64,
    pub is_finished: bool,
    /// The watched methods that it enters.
    pub methods: FxHashSet<u32>,
}

#[derive(Default)]
pub struct OwnTests {
    /// The quickest first.
    pub runs: Vec<OwnRun>,
    pub marks: BTreeSet<u32>,
    pub passed: usize,
    /// The names of the others. What they cover may be more than is known.
    pub unfinished: Vec<String>,
}

impl OwnTests {
    pub fn run(context: &RunContext, tests: Vec<OwnTest>, is_interrupted: &dyn Fn() -> bool) -> OwnTests {
        let (mut own, mut runner) = (OwnTests::default(), Runner::new(context, Checks::default()).without_output());
        for test in tests.into_iter().take_while(|_| !is_interrupted()) {
            let passed = test.scripts.iter().filter(|script| own.add_rows(&context.map, &mut runner, &test, script));
            if passed.count() == test.scripts.len().max(1) { own.passed += 1 } else { own.unfinished.push(test.name) }
        }
        own.marks.extend(runner.initialiser_marks());
        own
    }

    pub fn join(parts: Vec<OwnTests>) -> OwnTests {
        let mut all = OwnTests::default();
        for part in parts {
            all.runs.extend(part.runs);
            all.marks.extend(part.marks);
            all.passed += part.passed;
            all.unfinished.extend(part.unfinished);
        }
        all.runs.sort_by_key(|run| run.steps);
        all
    }

    /// Tells whether all of them pass.
    fn add_rows(&mut self, map: &CoverageMap, runner: &mut Runner, test: &OwnTest, first: &Script) -> bool {
        let mut script = first.clone();
        for row in 0..MAX_ROWS {
            if let Some(Expr::Element(_, index)) = test.row_step.map(|step| &mut script.steps[step].expr) {
                *index = row;
            }
            let (run, options) = run_as_it_passes(runner, &script, test.may_throw);
            let is_finished = passes(&run, test.may_throw);
            if is_finished || matches!(run.outcome, Outcome::Stopped(..)) {
                self.marks.extend(run.all_marks());
                let methods = run.all_marks().map(|mark| map.method_of_mark(mark)).collect();
                self.runs.push(OwnRun { script: script.clone(), options, steps: run.steps, is_finished, methods });
            }
            if !is_finished || test.row_step.is_none() {
                let is_past_table = |class: &str| row > 0 && class == "java/lang/ArrayIndexOutOfBoundsException";
                return is_finished || matches!(&run.outcome, Outcome::NotMade(thrown) if is_past_table(&thrown.class));
            }
        }
        false
    }
}

/// Asking the real JVM for each result of `Math` is slow, and seldom needed.
fn run_as_it_passes(runner: &mut Runner, script: &Script, may_throw: bool) -> (RunResult, RunOptions) {
    let with_libm = RunOptions { math: MathMode::Libm, ..RunOptions::CONCRETE };
    let run = runner.run_concretely(script, with_libm);
    if passes(&run, may_throw) || !run.used_inexact_math || matches!(run.outcome, Outcome::Stopped(..)) {
        return (run, with_libm);
    }
    (runner.run_concretely(script, RunOptions::CONCRETE), RunOptions::CONCRETE)
}

fn passes(run: &RunResult, may_throw: bool) -> bool {
    match &run.outcome {
        Outcome::Returned(_) => true,
        Outcome::Threw(thrown) => may_throw && !thrown.class.contains("Assertion"),
        Outcome::NotMade(_) | Outcome::Stopped(..) => false,
    }
}

/// What a test with the `original` run makes of a mutant. `None` if the interpreter can't tell.
pub fn verdict(original: &RunResult, mutated: &RunResult) -> Option<MutantStatus> {
    Some(match (&original.outcome, &mutated.outcome) {
        (Outcome::Stopped(..), _) => return None,
        (_, Outcome::Stopped(..)) => is_runaway(mutated).then_some(MutantStatus::TimedOut)?,
        (Outcome::Returned(_), Outcome::Returned(_)) => MutantStatus::Survived,
        (Outcome::Threw(expected), Outcome::Threw(thrown)) if expected.class == thrown.class => MutantStatus::Survived,
        _ => MutantStatus::Killed,
    })
}
