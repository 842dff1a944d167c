//! Encodes goals in linear arithmetic: integers without wrapping, and reals without rounding.

use jvm_interp::{Num, Op, Prim, Relation};

use super::{Logic, Script, name, needed_slots};
use crate::solve::interval::Range;
use crate::solve::machine::Machine;
use crate::solve::number::{real, width};
use crate::solve::problem::{Slot, Term};

/// What else to ask of a solution, beside the linear goals.
#[derive(Clone, Copy)]
pub enum Linearisation<'a> {
    /// Nothing. A product keeps only its first factor's value, though that factor may change.
    Blind,
    /// The variables of a non-linear term keep their values too.
    Pinned,
    /// It differs from each of these points.
    Avoiding(&'a [Vec<u64>]),
}

pub fn script(machine: &Machine, goals: &[usize], how: Linearisation) -> Script {
    let problem = machine.problem;
    let term = |slot| term(machine, slot, matches!(how, Linearisation::Pinned));
    let slots = needed_slots(problem, goals, |slot| term(slot).is_none());
    let mut script = Script::new(Logic::Linear);
    let mut frozen = Vec::new();
    for slot in slots {
        let num = problem.nums[slot];
        let Term::Var(position) = problem.terms[slot] else {
            let term = term(slot).unwrap_or_else(|| {
                frozen.push(slot);
                number(num, machine.values[slot])
            });
            script.bindings.push((slot, term));
            continue;
        };
        script.variables.push(position as usize);
        script.declare(&name(slot), if num.is_floating() { "Real" } else { "Int" });
        // Z3 is drawn to bounds, so those of a whole type would give absurd points. It seldom oversteps them.
        let (range, whole) = (problem.variables[position as usize].range, Range::whole(num));
        let [low, high] = range.ends(num);
        script.facts.extend((range.low > whole.low).then(|| format!("(>= {} {})", name(slot), number(num, low))));
        script.facts.extend((range.high < whole.high).then(|| format!("(<= {} {})", name(slot), number(num, high))));
    }
    for goal in goals.iter().map(|&goal| &problem.goals[goal]) {
        let relation = match goal.comparison.relation {
            Relation::Eq => "=",
            Relation::Ne => "distinct",
            Relation::Lt => "<",
            Relation::Le => "<=",
            Relation::Gt => ">",
            Relation::Ge => ">=",
        };
        script.facts.push(format!("({relation} {} {})", name(goal.left), name(goal.right)));
    }
    let has_value = |position: usize, raw| {
        let variable = &problem.variables[position];
        format!("(= {} {})", name(variable.slot), number(variable.num, raw))
    };
    let declared = script.variables.iter().copied();
    match how {
        Linearisation::Blind => {}
        Linearisation::Pinned => {
            let is_pinned = problem.feeding(frozen, |_| false);
            let pinned = declared.filter(|&position| is_pinned[problem.variables[position].slot]);
            script.facts.extend(pinned.map(|position| has_value(position, machine.get(position))));
        }
        Linearisation::Avoiding(points) => script.facts.extend(points.iter().map(|point| {
            let same: String = declared.clone().map(|position| has_value(position, point[position])).collect();
            format!("(not (and true {same}))")
        })),
    }
    script
}

/// The linear term for a slot, if it has one. If `is_exact`, that is never an approximation.
fn term(machine: &Machine, slot: Slot, is_exact: bool) -> Option<String> {
    let problem = machine.problem;
    let Term::Apply(op, [a, b, _]) = problem.terms[slot] else { return None };
    let (a, b, num) = (a as Slot, b as Slot, op.operand(0));
    let value = |slot: Slot| number(num, machine.values[slot]);
    Some(match op {
        _ if problem.is_constant(slot) => return None,
        Op::Add(_) => format!("(+ {} {})", name(a), name(b)),
        Op::Sub(_) => format!("(- {} {})", name(a), name(b)),
        Op::Neg(_) => format!("(- {})", name(a)),
        Op::Mul(_) if problem.is_constant(b) => format!("(* {} {})", value(b), name(a)),
        Op::Mul(_) if is_exact && !problem.is_constant(a) => return None,
        Op::Div(_) | Op::Shl(_) if is_exact && !problem.is_constant(b) => return None,
        Op::Mul(_) => format!("(* {} {})", value(a), name(b)),
        Op::Div(_) if num.is_floating() && real(num, machine.values[b]).is_normal() => {
            format!("(/ {} {})", name(a), value(b))
        }
        Op::Shl(_) => format!("(* {} {})", 1u64 << (machine.values[b] as u32 % width(num)), name(a)),
        Op::Convert(Num::Int | Num::Long, Prim::Float | Prim::Double) => format!("(to_real {})", name(a)),
        Op::Convert(Num::Int, Prim::Long) | Op::Convert(_, Prim::Float | Prim::Double) => name(a),
        _ => return None,
    })
}

/// The reals have no infinity or NaN. What stands in for them gives models that fail their check.
fn number(num: Num, raw: u64) -> String {
    let value = real(num, raw);
    let digits = match value.abs().min(f64::MAX).to_string() {
        _ if !num.is_floating() => (raw as i64).unsigned_abs().to_string(),
        digits if digits.contains('.') => digits,
        digits => digits + ".0",
    };
    if value < 0.0 { format!("(- {digits})") } else { digits }
}
