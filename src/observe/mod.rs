//! Observers: the steps after a call by which a test sees its result, and what it has changed.
//!
//! They are chosen by data flow. What the call computed comes first, however deep it lies. Echoes of the inputs and
//! untouched defaults come last.

mod difference;
mod explore;
mod rank;

use driver_gen::{Expr, Scope, Script, Step, Value};
use indexmap::IndexSet;
use jvm_interp::Type;
use jvm_interp::classfile::{Insn, MemberRef};

use crate::runner::{Exception, MathMode, Observe, Outcome, Provenance, RunOptions, RunResult, Runner};
pub use difference::{Contrast, FullView, contrast, is_runaway};
use explore::{Explorer, Members, Sighting};

/// For all the observers of a test together.
const MAX_EXTRA_STEPS: u64 = 200_000;
/// That a void method left its inputs alone is better than no assertion.
const MAX_UNCHANGED: usize = 2;

/// Finds the observers of one class's tests.
pub struct Observers {
    members: Members,
}

/// A script that ends with the call under test, and what that call did.
struct Call<'a> {
    script: &'a Script,
    run: RunResult,
}

impl Observers {
    pub fn new(scope: &Scope) -> Observers {
        Observers { members: Members::new(scope) }
    }

    /// The few that a test should have. `script` ends with the call under test.
    pub fn best(&mut self, runner: &mut Runner, script: &Script) -> Vec<Step> {
        self.of_call(runner, script, |explorer, call| {
            let mut best = best_of_result(explorer, call);
            let is_silent_void = script.steps[script.call].ty.is_none() && call.run.observations.printed.is_empty();
            let (changed, unchanged) = changes(explorer, call);
            let fallbacks = if is_silent_void && changed.is_empty() { MAX_UNCHANGED } else { 0 };
            best.extend(changed);
            best.extend(rank::best(unchanged).into_iter().take(fallbacks));
            best
        })
    }

    /// All that give a value to assert, the plainest first. A mutant may show in any of them.
    pub fn all(&mut self, runner: &mut Runner, script: &Script) -> Vec<Step> {
        self.of_call(runner, script, |explorer, call| {
            let objects: Vec<Sighting> = [call.result()].into_iter().chain(call.inputs()).collect();
            let mut all = explorer.explore(script, &objects);
            all.extend(explorer.look(script, call.direct_observers(explorer.members())));
            let queries = explorer.queries(&objects, &call.changed_classes());
            all.extend(explorer.look(script, queries));
            all.retain(|seen| seen.is_informative() || seen.value == Value::Null);
            all
        })
    }

    fn of_call(
        &mut self,
        runner: &mut Runner,
        script: &Script,
        after_return: impl FnOnce(&mut Explorer, &Call) -> Vec<Sighting>,
    ) -> Vec<Step> {
        let run = runner.run_concretely(script, RunOptions::OBSERVED);
        let explorer = &mut Explorer::new(&mut self.members, runner, run.steps + MAX_EXTRA_STEPS);
        let seen = match &run.outcome {
            Outcome::Returned(_) => after_return(explorer, &Call { script, run }),
            Outcome::Threw(thrown) if has_own_message(thrown) => explorer
                .look(script, vec![Step::exception_message()])
                .into_iter()
                .filter(Sighting::is_informative)
                .collect(),
            _ => Vec::new(),
        };
        seen.into_iter().map(|seen| seen.step).collect()
    }
}

/// Whether the code under test chose the exception's words. Those about a null are mostly the compiler's.
fn has_own_message(thrown: &Exception) -> bool {
    !thrown.raised_by_jvm && !thrown.made_by_jdk && thrown.class != "java/lang/NullPointerException"
}

/// If no getter shows what the call computed, methods with arguments are asked, such as a matrix's `get(i, j)`.
fn best_of_result(explorer: &mut Explorer, call: &Call) -> Vec<Sighting> {
    let result = [call.result()];
    let mut seen = explorer.explore(call.script, &result);
    seen.retain(Sighting::is_informative);
    if !seen.iter().any(Sighting::is_computed) {
        let queries = explorer.queries(&result, &IndexSet::new());
        let answers = explorer.look(call.script, queries).into_iter().filter(Sighting::is_informative);
        let has_none = seen.is_empty();
        seen.extend(answers.filter(|answer| has_none || answer.is_computed()));
    }
    rank::best(seen)
}

/// The best observers of inputs and static fields whose values the call changes, and all whose values it doesn't.
fn changes(explorer: &mut Explorer, call: &Call) -> (Vec<Sighting>, Vec<Sighting>) {
    let (inputs, without_call) = (call.inputs(), call.script.without_call());
    let mut seen = explorer.explore(call.script, &inputs);
    seen.extend(explorer.look(call.script, call.direct_observers(explorer.members())));
    let (changed, unchanged) = explorer.split_by_change(&without_call, seen);
    if changed.iter().any(Sighting::is_computed) || !call.changes_state(explorer, &without_call) {
        return (rank::best(changed), unchanged);
    }
    // The state is private, so it takes another call to show it.
    let queries = explorer.queries(&inputs, &call.changed_classes());
    let answers = explorer.look(call.script, queries);
    let answers = explorer.split_by_change(&without_call, answers).0.into_iter();
    let has_none = changed.is_empty();
    let answers = answers.filter(|answer| has_none || answer.is_computed() || answer.query().is_none());
    (rank::best(changed.into_iter().chain(answers).collect()), unchanged)
}

impl Call<'_> {
    fn result(&self) -> Sighting {
        Sighting::of_run(&self.run.observations, self.script, self.script.call, self.local(self.script.call))
    }

    fn local(&self, index: usize) -> Step {
        Step::unnamed(Expr::Local(index), self.script.steps[index].ty.clone())
    }

    /// The indices of the receiver and the arguments, but not of one that the call returns.
    fn input_steps(&self) -> impl Iterator<Item = usize> {
        let (Script { steps, call }, seen) = (self.script, &self.run.observations);
        let returns_object = matches!(steps[*call].ty, Some(Type::Class(_)));
        let is_returned = move |&index: &usize| returns_object && seen.is_same_object(index, *call);
        (0..*call).filter(move |index| !steps[*index].name.is_empty() && !is_returned(index))
    }

    fn inputs(&self) -> Vec<Sighting> {
        let input = |index: usize| {
            let value = match (&self.script.steps[index].expr, &self.script.steps[index].ty) {
                (Expr::Array { element, items, .. }, Some(Type::Array(_))) => {
                    let is_object =
                        |item: &Expr| !matches!(item, Expr::Null | Expr::Scalar { .. } | Expr::Boxed { .. });
                    let items = items.iter().map(|item| if is_object(item) { Value::Object } else { Value::Null });
                    Value::Array { element: element.clone(), length: items.len() as u32, items: items.collect() }
                }
                _ => Value::Object,
            };
            let reference = self.run.observations.reference_of_step(index).cloned();
            Sighting {
                step: self.local(index),
                value,
                provenance: Provenance::Input,
                reference,
                late_items: Vec::new(),
            }
        };
        self.input_steps().map(input).collect()
    }

    /// The arrays among the inputs, the static fields that the call may write, and the static getters beside those.
    fn direct_observers(&self, members: &Members) -> Vec<Step> {
        let scope = members.scope();
        let is_array =
            |&index: &usize| matches!(&self.script.steps[index].expr, Expr::Array { items, .. } if !items.is_empty());
        let arrays = self.input_steps().filter(is_array).map(|index| self.local(index));
        let fields = self.static_fields(scope);
        let visible = fields.iter().filter(|field| scope.can_name(&field.class) && scope.has_member(field));
        let reads =
            visible.map(|field| Step::unnamed(Expr::static_field(field.clone()), Type::parse(&field.descriptor)));
        let classes: IndexSet<&str> = fields.iter().map(|field| &*field.class).collect();
        arrays.chain(reads).chain(classes.into_iter().flat_map(|class| members.static_getters(class))).collect()
    }

    /// Those that the call changed, or that its method writes on some other path.
    fn static_fields(&self, scope: &Scope) -> IndexSet<MemberRef> {
        let called = self.script.call_parts().map(|(method, ..)| method);
        let target = called.and_then(|method| scope.resolve(&method.class, &method.name, &method.descriptor));
        let code = target.iter().filter_map(|target| target.method().code().ok().flatten());
        let written = code.flat_map(|code| &code.instructions).filter_map(|instruction| match instruction {
            Insn::PutStatic(field) => Some(field),
            _ => None,
        });
        self.run.observations.changed_statics.iter().map(|changed| &changed.field).chain(written).cloned().collect()
    }

    fn changed_classes(&self) -> IndexSet<&str> {
        self.run.observations.changed_statics.iter().map(|changed| &*changed.field.class).collect()
    }

    /// Whether anything is different after the call, in its inputs or in static fields.
    fn changes_state(&self, explorer: &mut Explorer, without_call: &Script) -> bool {
        if self.input_steps().next().is_none() {
            return !self.run.observations.changed_statics.is_empty();
        }
        let options =
            RunOptions { observe: Observe::ValuesAndFingerprints, math: MathMode::Libm, ..RunOptions::CONCRETE };
        let [before, after] =
            [without_call, self.script].map(|script| explorer.run(script, options).observations.fingerprints);
        (before.inputs, before.statics) != (after.inputs, after.statics)
    }
}
