//! Encodes goals in linear arithmetic: integers without wrapping, and reals without rounding.

use jvm_interp::{Num, Op, Prim, Relation};

use super::{Logic, Script, name, needed_slots};
use crate::solve::machine::Machine;
use crate::solve::number::{real, width};
use crate::solve::problem::{Slot, Term};

pub fn script(machine: &Machine, goals: &[usize]) -> Script {
    let problem = machine.problem;
    let mut script = Script::new(Logic::Linear);
    for slot in needed_slots(problem, goals, |slot| term(machine, slot).is_none()) {
        let num = problem.nums[slot];
        let Term::Var(position) = problem.terms[slot] else {
            script.bindings.push((slot, term(machine, slot).unwrap_or_else(|| number(num, machine.values[slot]))));
            continue;
        };
        script.variables.push(position as usize);
        script.declare(&name(slot), if num.is_floating() { "Real" } else { "Int" });
        let [low, high] = problem.variables[position as usize].range.ends(num);
        for (relation, end) in [(">=", low), ("<=", high)].into_iter().filter(|(_, end)| real(num, *end).is_finite()) {
            script.facts.push(format!("({relation} {} {})", name(slot), number(num, end)));
        }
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
    script
}

/// The linear term for a slot, if it has one.
fn term(machine: &Machine, slot: Slot) -> Option<String> {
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
