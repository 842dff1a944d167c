//! A shadow that writes down what it hears, and checks that against the values.

use std::sync::Arc;

use jvm_interp::{
    BranchKind, Comparison, Concretisation, Interpreter, Num, Op, Shadow, Site, Slot, Source, Watch, apply,
};

use crate::support::Jdk;

/// A tag is one more than an index into `terms`.
#[derive(Default)]
pub struct Recorder {
    terms: Vec<(String, Option<u64>)>,
    pub events: Vec<String>,
    pub restarts: u32,
}

pub fn recording(jdk: &Jdk, watch: Option<Arc<dyn Watch>>) -> Interpreter<Recorder> {
    Interpreter::new(jdk.class_path.clone(), watch, Recorder::default())
}

impl Recorder {
    fn term(&mut self, mut text: String, bits: Option<u64>) -> u32 {
        text.truncate(200);
        self.terms.push((text, bits));
        self.terms.len() as u32
    }

    pub fn input(&mut self, name: &str, bits: u64) -> Slot<u32> {
        Slot { bits, tag: self.term(name.to_owned(), Some(bits)) }
    }

    /// Panics if the value has the tag of another.
    pub fn show(&self, value: Slot<u32>) -> String {
        let Some(index) = value.tag.checked_sub(1) else { return (value.bits as i64).to_string() };
        let (text, bits) = &self.terms[index as usize];
        assert!(bits.is_none_or(|bits| bits == value.bits), "{text} is {bits:?}, but tags {}", value.bits);
        text.clone()
    }

    fn list(&self, values: &[Slot<u32>]) -> String {
        values.iter().map(|&value| self.show(value)).collect::<Vec<_>>().join(" ")
    }
}

impl Shadow for Recorder {
    type Tag = u32;

    fn operation(&mut self, _: Site, op: Op, operands: &[Slot<u32>], result: u64) -> u32 {
        assert_eq!(operands.len(), op.arity());
        let expected = apply(op, [0, 1, 2].map(|position| operands.get(position).map_or(0, |operand| operand.bits)));
        assert!(expected == result || crate::operators::is_nan(op.result(), result), "{op:?} {operands:?}");
        let name = format!("{op:?}");
        self.term(format!("({} {})", name.split('(').next().unwrap(), self.list(operands)), Some(result))
    }

    fn branch(&mut self, _: Site, kind: BranchKind, comparison: Comparison, [a, b]: [Slot<u32>; 2], holds: bool) {
        assert_eq!(comparison.holds(a.bits, b.bits), holds, "{comparison:?} {a:?} {b:?}");
        let Comparison { relation, or_nan, .. } = if holds { comparison } else { comparison.negated() };
        let right = if kind == BranchKind::Memory { "room".to_owned() } else { self.show(b) };
        self.events.push(format!(
            "{kind:?} {} {relation:?}{} {right}",
            self.show(a),
            if or_nan { "OrNan" } else { "" }
        ));
    }

    fn switch(&mut self, _: Site, value: Slot<u32>, cases: &[(i32, u32)], _: u32) {
        let keys: Vec<_> = cases.iter().map(|case| case.0).collect();
        self.events.push(format!("Switch {} {keys:?}", self.show(value)));
    }

    fn pin(&mut self, _: Site, value: Slot<u32>, count: u32) {
        self.events.push(format!("Pin {} of {count}", self.show(value)));
    }

    fn select(&mut self, _: Num, index: Slot<u32>, elements: &[Slot<u32>]) -> u32 {
        self.term(format!("[{}][{}]", self.list(elements), self.show(index)), Some(elements[index.bits as usize].bits))
    }

    fn opaque_call(&mut self, function: u32, arguments: &[Slot<u32>], result: u64) -> u32 {
        self.term(format!("(opaque{function} {})", self.list(arguments)), Some(result))
    }

    fn unpredictable(&mut self, source: Source, _: Num) -> u32 {
        self.term(format!("{source:?}"), None)
    }

    fn concretised(&mut self, value: Slot<u32>, reason: Concretisation) {
        self.events.push(format!("{reason:?} {}", self.show(value)));
    }

    fn restart(&mut self) {
        *self = Recorder { restarts: self.restarts + 1, ..Recorder::default() };
    }
}
