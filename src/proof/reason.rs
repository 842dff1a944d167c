//! Says in the source's terms why a condition never holds.

use driver_gen::{Scalar, literal};
use jvm_interp::classfile::Insn;

use super::number::Number;
use super::value::{Reference, Value};
use crate::coverage::CoverageMap;
use crate::solve::Range;

/// What is known of the `operands` that a dead edge tests, if that is short and is likely to be why it is dead.
pub fn reason(map: &CoverageMap, edge: u32, operands: &[Value]) -> Option<String> {
    let texts = map.tested_expressions(edge).filter(|texts| texts.len() == operands.len())?;
    let facts = match *operands {
        [Value::Reference(object)] if !texts[0].starts_with('"') => vec![nullness(object)],
        [Value::Number(number)] if is_switch(map, edge) => vec![bounds(number)],
        [Value::Number(number)] => vec![against(number, Number::int(0))],
        [Value::Number(number), _] if texts[0] == texts[1] => {
            vec![(number.num.is_floating() && !number.range.nan).then(|| "never NaN".to_owned())]
        }
        [Value::Number(a), Value::Number(b)] => vec![against(a, b), against(b, a)],
        _ => return None,
    };
    let is_literal = |text: &str, value: Value| {
        value.number().and_then(|number| Some(show(number, number.only()?))).is_some_and(|shown| shown == text)
    };
    let described = texts.iter().zip(operands).zip(facts).filter(|((text, value), _)| !is_literal(text, **value));
    let clauses: Vec<String> =
        described.map(|((text, _), fact)| Some(format!("`{text}` is {}", fact?))).collect::<Option<_>>()?;
    (!clauses.is_empty()).then(|| clauses.join(" and "))
}

fn is_switch(map: &CoverageMap, edge: u32) -> bool {
    let edge = map.edges()[edge as usize];
    let watched = &map.methods()[edge.method as usize];
    let code = watched.class.methods[watched.index].code().ok().flatten();
    code.is_some_and(|code| matches!(code.instructions[edge.from as usize], Insn::Switch { .. }))
}

fn nullness(object: Reference) -> Option<String> {
    match (object.may_be_null, object.may_be_object()) {
        (false, _) => Some("never null".to_owned()),
        (_, false) => Some("always null".to_owned()),
        _ => None,
    }
}

fn show(number: Number, raw: u64) -> String {
    literal(Scalar(number.num.prim(), raw))
}

fn bounds(number: Number) -> Option<String> {
    let [low, high] = number.range.ends(number.num).map(|raw| show(number, raw));
    let whole = Range::whole(number.num);
    match (number.range.low > whole.low, number.range.high < whole.high) {
        _ if low == high => Some(format!("always {low}")),
        (true, true) => Some(format!("between {low} and {high}")),
        (true, false) => Some(format!("at least {low}")),
        (false, true) => Some(format!("at most {high}")),
        (false, false) => None,
    }
}

/// What sets `number` apart from `other`.
fn against(number: Number, other: Number) -> Option<String> {
    let (range, num) = (number.range, number.num);
    if !range.has_numbers() {
        return Some("always NaN".to_owned());
    }
    let [low, high] = range.ends(num).map(|raw| show(number, raw));
    let or_nan = if range.nan { " or NaN" } else { "" };
    // The two zeros are neighbours that compare as equal.
    let slack = i64::from(num.is_floating());
    if range.reals(num) == [0.0; 2] && num.is_floating() {
        Some(format!("always zero{or_nan}"))
    } else if range.low == range.high {
        Some(format!("always {low}{or_nan}"))
    } else if range.high <= other.range.low.saturating_add(slack) {
        Some(format!("at most {high}{or_nan}"))
    } else if range.low >= other.range.high.saturating_sub(slack) {
        Some(format!("at least {low}{or_nan}"))
    } else {
        let is_odd = number.bits.is_odd().filter(|&is_odd| other.bits.is_odd() == Some(!is_odd))?;
        Some(format!("always {}", if is_odd { "odd" } else { "even" }))
    }
}
