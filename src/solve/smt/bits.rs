//! Encodes goals over bit-vectors: the only definition of the operators beside `apply`.
//!
//! Floating-point values are bit-vectors too. Comparisons, signs and bit patterns then need no
//! floating-point theory, which is slow, and NaNs keep their payloads.

use jvm_interp::{Comparison, Num, Op, Prim, Relation};

use super::{Logic, Script, name, needed_slots};
use crate::solve::interval::Range;
use crate::solve::machine::Machine;
use crate::solve::number::{limits, nearest, width};
use crate::solve::problem::{Problem, Slot, Term};

/// What stands for a term that is not encoded.
#[derive(Clone, Copy)]
pub enum Opaque<'a> {
    /// Any value in the slot's range, so that `Unsat` is a proof.
    Within(&'a [Range]),
    /// Its value in the machine. Its variables keep theirs.
    Concrete,
}

#[derive(Clone, Copy)]
pub struct Encoding<'a> {
    /// Whether floating-point arithmetic is encoded. Inexact functions and calls never are.
    pub has_arithmetic: bool,
    pub opaque: Opaque<'a>,
}

impl Encoding<'_> {
    pub fn omits(&self, problem: &Problem, slot: Slot) -> bool {
        match problem.terms[slot] {
            Term::Call(..) | Term::Apply(Op::Inexact(..) | Op::IeeeRemainder | Op::Fma(_), _) => true,
            Term::Apply(Op::Rem(num), _) => num.is_floating(),
            Term::Apply(op, _) => !self.has_arithmetic && rounds(op),
            _ => false,
        }
    }
}

/// Whether `op` needs the floating-point theory.
fn rounds(op: Op) -> bool {
    match op {
        Op::Add(num) | Op::Sub(num) | Op::Mul(num) | Op::Div(num) => num.is_floating(),
        Op::Convert(from, to) => from.is_floating() || to.num().is_floating(),
        Op::Round(_) | Op::Sqrt | Op::Floor | Op::Ceil | Op::Rint => true,
        _ => false,
    }
}

/// Roughly the time that Z3 takes just to build a term's circuit.
fn circuit_ticks(problem: &Problem, slot: Slot) -> u64 {
    const GATE_TICKS: u64 = 1_000;
    let bits = u64::from(width(problem.nums[slot]));
    let gates = match problem.terms[slot] {
        Term::Apply(Op::Div(Num::Float | Num::Double) | Op::Sqrt, _) => 20 * bits * bits,
        Term::Apply(op, _) if rounds(op) => 3 * bits * bits,
        Term::Apply(Op::Mul(_), [a, b, _]) if problem.is_constant(a as Slot) || problem.is_constant(b as Slot) => {
            8 * bits
        }
        Term::Apply(Op::Mul(_) | Op::Div(_) | Op::Rem(_), _) => 2 * bits * bits,
        _ => bits * problem.operands(slot).len() as u64,
    };
    gates * GATE_TICKS
}

/// `None` if the circuit is too large for `ticks`.
pub fn script(machine: &Machine, goals: &[usize], encoding: Encoding, ticks: u64) -> Option<Script> {
    let problem = machine.problem;
    let slots = needed_slots(problem, goals, |slot| encoding.omits(problem, slot));
    let encoded = slots.iter().filter(|&&slot| !encoding.omits(problem, slot));
    if encoded.map(|&slot| circuit_ticks(problem, slot)).sum::<u64>() > ticks {
        return None;
    }
    let is_frozen = |slot: &Slot| matches!(encoding.opaque, Opaque::Concrete) && encoding.omits(problem, *slot);
    let is_pinned = problem.feeding(slots.iter().copied().filter(is_frozen), |_| false);
    let mut script = Script::new(Logic::Bits);
    for slot in slots {
        let num = problem.nums[slot];
        let term = match (problem.terms[slot], encoding.opaque) {
            (Term::Var(position), _) if !is_pinned[slot] => {
                script.variables.push(position as usize);
                declare(&mut script, &name(slot), num, problem.variables[position as usize].range);
                continue;
            }
            (_, Opaque::Within(ranges)) if encoding.omits(problem, slot) => {
                declare(&mut script, &name(slot), num, ranges[slot]);
                continue;
            }
            (Term::Apply(op, [a, b, _]), _) if !encoding.omits(problem, slot) => {
                operation(&mut script, slot, op, &name(a as Slot), &name(b as Slot))
            }
            (Term::Select(list), _) => select(problem.list(list)),
            _ => literal(num, machine.values[slot] as i64),
        };
        script.bindings.push((slot, term));
    }
    let goals = goals.iter().map(|&goal| &problem.goals[goal]);
    script.facts.extend(goals.map(|goal| compare(goal.comparison, &name(goal.left), &name(goal.right))));
    Some(script)
}

fn declare(script: &mut Script, name: &str, num: Num, range: Range) {
    script.declare(name, &format!("(_ BitVec {})", width(num)));
    if range != Range::whole(num) {
        let (rank, low, high) = (rank(num, name), literal(num, range.low), literal(num, range.high));
        let is_inside = if range.has_numbers() {
            format!("(and (bvsle {low} {rank}) (bvsle {rank} {high}))")
        } else {
            "false".into()
        };
        script.facts.push(if range.nan { format!("(or {is_inside} {})", is_nan(num, name)) } else { is_inside });
    }
}

fn literal(num: Num, bits: i64) -> String {
    if width(num) == 32 { format!("#x{:08x}", bits as u32) } else { format!("#x{bits:016x}") }
}

fn real(num: Num, value: f64) -> String {
    literal(num, nearest(num, value) as i64)
}

fn sign_bit(num: Num) -> String {
    literal(num, 1 << (width(num) - 1))
}

fn is_negative(num: Num, a: &str) -> String {
    format!("(bvslt {a} {})", literal(num, 0))
}

fn magnitude(num: Num, a: &str) -> String {
    format!("(bvand {a} (bvnot {}))", sign_bit(num))
}

fn is_nan(num: Num, a: &str) -> String {
    if num.is_floating() {
        format!("(bvugt {} {})", magnitude(num, a), literal(num, limits(num).1))
    } else {
        "false".into()
    }
}

/// A signed bit-vector in the order of the values, with `-0.0` below `0.0`.
fn rank(num: Num, a: &str) -> String {
    if num.is_floating() {
        format!("(ite {} (bvxor {a} (bvnot {})) {a})", is_negative(num, a), sign_bit(num))
    } else {
        a.into()
    }
}

fn compare(comparison: Comparison, a: &str, b: &str) -> String {
    let Comparison { num, relation, or_nan } = comparison;
    if !num.is_floating() {
        let operator = match relation {
            Relation::Eq => "=",
            Relation::Ne => "distinct",
            Relation::Lt => "bvslt",
            Relation::Le => "bvsle",
            Relation::Gt => "bvsgt",
            Relation::Ge => "bvsge",
        };
        return format!("({operator} {a} {b})");
    }
    let (x, y) = (rank(num, a), rank(num, b));
    let are_zeros = format!("(= {} {})", magnitude(num, &format!("(bvor {a} {b})")), literal(num, 0));
    let holds = match relation {
        Relation::Eq => format!("(or {are_zeros} (= {a} {b}))"),
        Relation::Ne => format!("(not (or {are_zeros} (= {a} {b})))"),
        Relation::Lt => format!("(and (not {are_zeros}) (bvslt {x} {y}))"),
        Relation::Le => format!("(or {are_zeros} (bvsle {x} {y}))"),
        Relation::Gt => format!("(and (not {are_zeros}) (bvsgt {x} {y}))"),
        Relation::Ge => format!("(or {are_zeros} (bvsge {x} {y}))"),
    };
    format!("(ite (or {} {}) {} {holds})", is_nan(num, a), is_nan(num, b), or_nan || relation == Relation::Ne)
}

fn select(operands: &[u32]) -> String {
    let (index, last) = (name(operands[0] as Slot), operands.len() - 1);
    let choice = |position: usize| {
        format!("(ite (bvsle {index} {}) {} ", literal(Num::Int, position as i64 - 1), name(operands[position] as Slot))
    };
    (1..last).map(choice).chain([name(operands[last] as Slot), ")".repeat(last - 1)]).collect()
}

fn operation(script: &mut Script, slot: Slot, op: Op, a: &str, b: &str) -> String {
    let num = op.operand(0);
    let sign_of_comparison = |if_nan: i64| {
        let [less, equal, greater] =
            [Relation::Lt, Relation::Eq, Relation::Gt].map(|relation| compare(Comparison::new(num, relation), a, b));
        format!(
            "(ite {less} #xffffffff (ite {equal} #x00000000 (ite {greater} #x00000001 {})))",
            literal(Num::Int, if_nan)
        )
    };
    let choose = |relation: &str| {
        let number = format!("(ite ({relation} {} {}) {a} {b})", rank(num, a), rank(num, b));
        format!("(ite {} {a} (ite {} {b} {number}))", is_nan(num, a), is_nan(num, b))
    };
    match op {
        _ if rounds(op) => {
            script.logic = Logic::Floating;
            rounded_operation(script, slot, op, a, b)
        }
        Op::CompareNanLess(_) => sign_of_comparison(-1),
        Op::CompareNanGreater(_) => sign_of_comparison(1),
        Op::Min(_) => choose("bvsle"),
        Op::Max(_) => choose("bvsge"),
        Op::ToRawBits(_) | Op::FromBits(_) => a.into(),
        Op::ToBits(_) => format!("(ite {} {} {a})", is_nan(num, a), real(num, f64::NAN.abs())),
        _ if !num.is_floating() => integer_operation(op, a, b),
        Op::Neg(_) => format!("(bvxor {a} {})", sign_bit(num)),
        Op::Abs(_) => magnitude(num, a),
        Op::CopySign(_) => format!("(bvor {} (bvand {b} {}))", magnitude(num, a), sign_bit(num)),
        Op::Signum(_) => {
            let is_kept = format!("(or {} (= {} {}))", is_nan(num, a), magnitude(num, a), literal(num, 0));
            format!("(ite {is_kept} {a} (bvor {} (bvand {a} {})))", real(num, 1.0), sign_bit(num))
        }
        _ => unreachable!("{op:?} is omitted"),
    }
}

fn integer_operation(op: Op, a: &str, b: &str) -> String {
    let num = op.operand(0);
    let (bits, zero) = (width(num), literal(num, 0));
    let shift = |name: &str| {
        format!("({name} {a} ((_ zero_extend {}) ((_ extract {} 0) {b})))", bits - bits.ilog2(), bits.ilog2() - 1)
    };
    let bit = |position: u32| format!("((_ extract {position} {position}) {a})");
    let count_until_one = |position: &dyn Fn(u32) -> u32| {
        let choices = (0..bits)
            .map(|count| format!("(ite (= {} #b1) {} ", bit(position(count)), literal(Num::Int, count.into())));
        choices.chain([literal(Num::Int, bits.into()), ")".repeat(bits as usize)]).collect()
    };
    match op {
        Op::Add(_) => format!("(bvadd {a} {b})"),
        Op::Sub(_) => format!("(bvsub {a} {b})"),
        Op::Mul(_) => format!("(bvmul {a} {b})"),
        Op::Div(_) => format!("(ite (= {b} {zero}) {zero} (bvsdiv {a} {b}))"),
        Op::Rem(_) => format!("(ite (= {b} {zero}) {zero} (bvsrem {a} {b}))"),
        Op::Neg(_) => format!("(bvneg {a})"),
        Op::Shl(_) => shift("bvshl"),
        Op::Shr(_) => shift("bvashr"),
        Op::Ushr(_) => shift("bvlshr"),
        Op::And(_) => format!("(bvand {a} {b})"),
        Op::Or(_) => format!("(bvor {a} {b})"),
        Op::Xor(_) => format!("(bvxor {a} {b})"),
        Op::Convert(from, to) => resized(from, to, a),
        Op::Abs(_) => format!("(ite {} (bvneg {a}) {a})", is_negative(num, a)),
        Op::Signum(_) => format!(
            "(ite {} {} (ite (= {a} {zero}) {zero} {}))",
            is_negative(num, a),
            literal(num, -1),
            literal(num, 1)
        ),
        Op::LeadingZeros(_) => count_until_one(&|count| bits - 1 - count),
        Op::TrailingZeros(_) => count_until_one(&|count| count),
        Op::BitCount(_) => {
            let ones: Vec<String> =
                (0..bits).map(|position| format!("((_ zero_extend 6) {})", bit(position))).collect();
            format!("((_ zero_extend 25) (bvadd {}))", ones.join(" "))
        }
        _ => unreachable!("{op:?} takes floating-point operands"),
    }
}

/// A cast between integer types.
fn resized(from: Num, to: Prim, a: &str) -> String {
    let (kept, extension) = match to {
        Prim::Boolean => (1, "zero_extend"),
        Prim::Byte => (8, "sign_extend"),
        Prim::Char => (16, "zero_extend"),
        Prim::Short => (16, "sign_extend"),
        _ => (width(from).min(width(to.num())), "sign_extend"),
    };
    format!("((_ {extension} {}) ((_ extract {} 0) {a}))", width(to.num()) - kept, kept - 1)
}

fn to_fp(num: Num) -> &'static str {
    if num == Num::Float { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

fn rounded_operation(script: &mut Script, slot: Slot, op: Op, a: &str, b: &str) -> String {
    let (num, result) = (op.operand(0), op.result());
    let floating = |bits: &str| format!("({} {bits})", to_fp(num));
    let (x, y) = (floating(a), floating(b));
    let value = match op {
        Op::Add(_) => format!("(fp.add RNE {x} {y})"),
        Op::Sub(_) => format!("(fp.sub RNE {x} {y})"),
        Op::Mul(_) => format!("(fp.mul RNE {x} {y})"),
        Op::Div(_) => format!("(fp.div RNE {x} {y})"),
        Op::Sqrt => format!("(fp.sqrt RNE {x})"),
        Op::Floor => format!("(fp.roundToIntegral RTN {x})"),
        Op::Ceil => format!("(fp.roundToIntegral RTP {x})"),
        Op::Rint => format!("(fp.roundToIntegral RNE {x})"),
        Op::Convert(..) if result.is_floating() => {
            format!("({} RNE {})", to_fp(result), if num.is_floating() { &x } else { a })
        }
        Op::Convert(_, to) => return resized(result, to, &saturated(num, result, &x)),
        _ => {
            // `Math.round`. A sum that is rounded down has the same floor as the exact one.
            let sum = format!("(fp.add RTN {x} {})", floating(&real(num, 0.5)));
            return saturated(num, result, &format!("(fp.roundToIntegral RTN {sum})"));
        }
    };
    // Java leaves the payload of a computed NaN open.
    let any_nan = format!("nan{slot}");
    declare(script, &any_nan, result, Range::NAN);
    format!("(let ((r {value})) (ite (fp.isNaN r) {any_nan} (fp.to_ieee_bv r)))")
}

/// Java's cast of the floating-point term `x` to `int` or `long`.
fn saturated(from: Num, to: Num, x: &str) -> String {
    let (least, greatest) = limits(to);
    let [bottom, top] = [least as f64, -(least as f64)].map(|end| format!("({} {})", to_fp(from), real(from, end)));
    let [zero, least, greatest] = [0, least, greatest].map(|value| literal(to, value));
    let inside = format!("((_ fp.to_sbv {}) RTZ r)", width(to));
    format!(
        "(let ((r {x})) (ite (fp.isNaN r) {zero} (ite (fp.geq r {top}) {greatest} (ite (fp.leq r {bottom}) {least} {inside}))))"
    )
}
