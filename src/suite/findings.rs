//! What a suite has to tell besides its tests: suspected faults, and runs that could not finish.

use driver_gen::{Scope, Script, describe_call, describe_inputs, simple_name};
use jvm_interp::names::dotted;
use serde::{Deserialize, Serialize};

use super::SuiteContext;
use super::confirm::ConfirmedTest;
use super::factory::TestFactory;
use crate::runner::{Location, Outcome};
use crate::search::{FaultKind, Goal, GoalSet, SearchResult, StopKind, Subject, code_of, describe_stop, fault_kind};
use crate::trace::ValueGoal;

/// Something that happens at one place, with an input that makes it happen.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub location: Location,
    pub message: String,
    /// The arguments of the call, and the whole call, in Java.
    pub inputs: Vec<String>,
    pub call: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum FindingKind {
    Thrown(FaultKind),
    Nan,
    Infinity,
    Overflow,
    Stopped(StopKind),
}

impl From<FindingKind> for &str {
    fn from(kind: FindingKind) -> Self {
        kind.name()
    }
}

impl TryFrom<String> for FindingKind {
    type Error = String;

    fn try_from(name: String) -> Result<FindingKind, String> {
        use StopKind::*;
        let thrown = [FaultKind::Exception, FaultKind::Assertion].map(FindingKind::Thrown);
        let values = [FindingKind::Nan, FindingKind::Infinity, FindingKind::Overflow];
        let stopped = [Limit, Hang, Exit, Forbidden, MissingClass, Unsupported, BrokenAssumption, Error];
        let mut all = thrown.into_iter().chain(values).chain(stopped.map(FindingKind::Stopped));
        all.find(|kind| kind.name() == name).ok_or_else(|| format!("unknown kind `{name}`"))
    }
}

impl FindingKind {
    /// As the JSON report has it.
    pub fn name(self) -> &'static str {
        match self {
            FindingKind::Thrown(FaultKind::Exception) => "exception",
            FindingKind::Thrown(FaultKind::Assertion) => "assertion",
            FindingKind::Nan => "nan",
            FindingKind::Infinity => "infinity",
            FindingKind::Overflow => "overflow",
            FindingKind::Stopped(kind) => kind.name(),
        }
    }

    /// What tells two findings at one place apart. An assertion's message often has the inputs in it.
    pub fn with_message(self, message: &str) -> (&'static str, &str) {
        (self.name(), if self == FindingKind::Thrown(FaultKind::Assertion) { "" } else { message })
    }

    /// Whether the code is suspect. Of the runs that could not finish, only one that never ends says so.
    pub fn is_fault(self) -> bool {
        !matches!(self, FindingKind::Stopped(kind) if kind != StopKind::Hang)
    }
}

impl Finding {
    fn new(scope: &Scope, script: &Script, (kind, location, message): (FindingKind, Location, String)) -> Finding {
        Finding { kind, location, message, inputs: describe_inputs(scope, script), call: describe_call(scope, script) }
    }
}

/// The call under test, as a report names it.
pub struct TestedCall {
    pub class: String,
    pub method: String,
    pub call: String,
}

impl TestedCall {
    pub fn of(scope: &Scope, script: &Script) -> TestedCall {
        let named = script.call_parts().map(|(method, ..)| (dotted(&method.class), method.name.to_string()));
        let (class, method) = named.unwrap_or_default();
        TestedCall { class, method, call: describe_call(scope, script) }
    }
}

/// The suspected faults that a test shows, with its exception first.
pub fn faults_of(context: SuiteContext, test: &ConfirmedTest) -> Vec<Finding> {
    let map = &context.run.map;
    let of_values = test.goals.iter().filter_map(|goal| {
        let Goal::Arises(point, value_goal) = goal else { return None };
        let (kind, message) = match value_goal {
            ValueGoal::Nan => (FindingKind::Nan, "a NaN arises from finite inputs"),
            ValueGoal::Infinity => (FindingKind::Infinity, "an infinity arises from finite inputs"),
            _ => (FindingKind::Overflow, "integer overflow"),
        };
        let method = &map.methods()[point.method as usize];
        let line = code_of(map, point.method).line_of(point.instruction);
        Some((kind, Location { class: method.class.name.clone(), method: method.index, line }, message.to_owned()))
    });
    let faults = thrown_fault(&test.run.outcome).into_iter().chain(of_values);
    faults.map(|fault| Finding::new(context.scope, &test.script, fault)).collect()
}

fn thrown_fault(outcome: &Outcome) -> Option<(FindingKind, Location, String)> {
    let Outcome::Threw(thrown) = outcome else { return None };
    let (kind, class) = (fault_kind(thrown)?, simple_name(&thrown.class));
    // What the JVM says of an index depends on its release.
    let message = match &thrown.message {
        Some(text) if kind == FaultKind::Assertion || class.ends_with("ArithmeticException") => {
            format!("{class}: {text}")
        }
        _ => class.to_owned(),
    };
    Some((FindingKind::Thrown(kind), thrown.location.clone()?, message))
}

/// Each way in which the subject's runs could not finish, with a minimised input.
pub fn stops(
    context: SuiteContext,
    factory: &mut TestFactory,
    subject: &Subject,
    found: &SearchResult,
) -> Vec<Finding> {
    let target = &subject.plan.target;
    let in_target = || Location { class: target.class.name.clone(), method: target.index, line: None };
    let findings = found.stops.by_reason.iter().map(|((reason, location), stopped)| {
        let mut stops_alike = |_: &Script, outcome: &Outcome, _: Option<&GoalSet>| match outcome {
            Outcome::Stopped(stop, _) => describe_stop(stop).1 == *reason,
            _ => false,
        };
        // The search has lower limits than the minimiser, and an `Error` is no stop to the interpreter.
        let values = match stopped.kind {
            StopKind::Limit | StopKind::Error => stopped.values.to_vec(),
            _ => factory.minimise(subject, &stopped.values, &mut stops_alike),
        };
        let script = factory.without_unread_inputs(subject.script(&values));
        let location = location.clone().unwrap_or_else(in_target);
        Finding::new(context.scope, &script, (FindingKind::Stopped(stopped.kind), location, reason.clone()))
    });
    findings.collect()
}
