//! What a suite has to tell besides its tests: suspected faults, runs that could not finish, and changed results.

use driver_gen::{Scope, Script, Value, describe_call, describe_inputs, literal, simple_name};
use jvm_interp::Type;
use jvm_interp::names::dotted;

use super::Builder;
use super::confirm::Confirmed;
use crate::runner::{Location, Outcome};
use crate::search::{FaultKind, Goal, SearchResult, StopKind, Subject, code_of, describe_stop};
use crate::trace::ValueGoal;

/// Something that happens at one place, with an input that makes it happen.
#[derive(Clone, Debug)]
pub struct Incident {
    pub kind: &'static str,
    pub location: Location,
    pub message: String,
    /// The arguments of the call, and the whole call, in Java.
    pub inputs: Vec<String>,
    pub call: String,
}

/// A call that gave one value where another was expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub class: String,
    pub method: String,
    /// The stored test that it is about, if any.
    pub test: String,
    pub call: String,
    /// Of a regression what was done, and of a difference its cause.
    pub note: String,
    pub expected: String,
    pub actual: String,
}

impl Mismatch {
    pub fn new(scope: &Scope, script: &Script, note: &str, expected: String, actual: String) -> Mismatch {
        let (class, method) = script
            .call_parts()
            .map(|(method, ..)| (dotted(&method.class), method.name.to_string()))
            .unwrap_or_default();
        Mismatch {
            class,
            method,
            test: String::new(),
            call: describe_call(scope, script),
            note: note.to_owned(),
            expected,
            actual,
        }
    }
}

pub fn describe_value(value: &Value) -> String {
    match value {
        Value::Unknown => "a normal return".to_owned(),
        Value::Null => "null".to_owned(),
        Value::Object => "an object".to_owned(),
        Value::Scalar(scalar) | Value::Boxed(scalar) => literal(*scalar),
        Value::Text(text) => format!("{:?}", String::from_utf16_lossy(text)),
        Value::Enum { name, .. } => name.clone(),
        Value::Threw(class) => Type::class(class).to_string(),
        Value::Array { length, items, .. } => {
            let more = if items.len() < *length as usize { ", ..." } else { "" };
            format!("[{}{more}]", items.iter().map(describe_value).collect::<Vec<String>>().join(", "))
        }
    }
}

impl Builder<'_> {
    fn incident(&self, kind: &'static str, location: Location, message: String, script: &Script) -> Incident {
        let scope = self.shop.scope;
        Incident { kind, location, message, inputs: describe_inputs(scope, script), call: describe_call(scope, script) }
    }

    /// Reports each fault that a test shows, and describes the first for the test's own comment.
    pub(super) fn report_faults(&mut self, confirmed: &Confirmed) -> Option<String> {
        let thrown = confirmed.fault.clone().and_then(|(kind, thrown)| {
            // What the JVM says of an index depends on its release.
            let detail = thrown
                .message
                .filter(|_| kind == FaultKind::Assertion || thrown.class.ends_with("ArithmeticException"));
            Some((
                if kind == FaultKind::Assertion { "assertion" } else { "exception" },
                thrown.location?,
                format!("{}{}", simple_name(&thrown.class), detail.map(|text| format!(": {text}")).unwrap_or_default()),
            ))
        });
        let map = &self.shop.context.map;
        let arisen = confirmed.goals.iter().filter_map(|goal| {
            let Goal::Arises(point, value_goal) = goal else { return None };
            let (kind, message) = match value_goal {
                ValueGoal::Nan => ("nan", "a NaN arises from finite inputs"),
                ValueGoal::Infinity => ("infinity", "an infinity arises from finite inputs"),
                _ => ("overflow", "integer overflow"),
            };
            let method = &map.methods()[point.method as usize];
            let line = code_of(map, point.method).line_of(point.instruction);
            Some((kind, Location { class: method.class.name.clone(), method: method.index, line }, message.to_owned()))
        });
        let mut first = None;
        for (kind, location, message) in thrown.into_iter().chain(arisen) {
            first.get_or_insert_with(|| {
                location.line.map_or(message.clone(), |line| format!("{message} at line {line}"))
            });
            let incident = self.incident(kind, location, message, &confirmed.script);
            self.suite.findings.push(incident);
        }
        first
    }

    pub(super) fn report_stops(&mut self, subject: &Subject, found: &SearchResult) {
        let target = &subject.plan.target;
        for ((reason, location), stopped) in &found.stops.by_reason {
            let stops_alike = |end: &Outcome, _: Option<&_>| matches!(end, Outcome::Stopped(stop, _) if describe_stop(stop).1 == *reason);
            // A limit that the search set is lower than the one here.
            let values = match stopped.kind {
                StopKind::Limit | StopKind::Error => stopped.values.to_vec(),
                _ => self.polish(subject, &stopped.values, &stops_alike),
            };
            let script = self.runner.without_unread_inputs(subject.script(&values));
            let location = location.clone().unwrap_or_else(|| Location {
                class: target.class.name.clone(),
                method: target.index,
                line: None,
            });
            let incident = self.incident(stopped.kind.name(), location, reason.clone(), &script);
            if stopped.kind == StopKind::Hang { &mut self.suite.findings } else { &mut self.suite.stops }
                .push(incident);
        }
    }
}
