//! Makes a solution readable: `3.0`, not `3.0000000000417`.

use jvm_interp::{Bits, Num, Prim, Relation};

use super::machine::{Budget, Machine};
use super::number::{is_nan, nearest, real, shifted, stepped};
use super::problem::Compiler;
use super::{Domain, Functions};
use crate::expr::{Arena, Constraint, Traits};

const EVALUATIONS: u64 = 4_000;
/// Ordinary numbers, the most readable first. 0 and 1 come late, since they hide mistakes in arithmetic.
const SMALL: [f64; 12] = [2.0, 3.0, 5.0, 7.0, 4.0, 6.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0];
const FRACTIONS: [f64; 8] = [1.5, 2.5, 0.5, 0.25, 0.75, 3.5, 0.1, 0.2];

/// The most readable values for `variables` that still satisfy `constraints`, as `values` does.
pub fn simplify(
    arena: &Arena,
    domains: &[Domain],
    constraints: &[Constraint],
    values: &[u64],
    variables: &[u32],
    functions: &mut dyn Functions,
) -> Vec<u64> {
    let problem = Compiler::default().compile(arena, domains, constraints);
    let machine = Machine::new(&problem, &problem.project(values), functions, None);
    let limit = machine.limit_after(Budget::of(EVALUATIONS + 40 * variables.len() as u64, &problem));
    let mut positions = vec![None; values.len()];
    problem.variables.iter().enumerate().for_each(|(position, variable)| positions[variable.index] = Some(position));
    let mut simplifier = Simplifier { machine, limit, domains, variables, positions, values: values.to_vec() };
    // A simpler value of one variable makes room for the others.
    for _ in 0..4 {
        let before = simplifier.values.clone();
        variables.iter().for_each(|&index| simplifier.simplify(index as usize));
        if simplifier.values == before {
            break;
        }
    }
    simplifier.values
}

struct Simplifier<'a> {
    machine: Machine<'a>,
    limit: Budget,
    domains: &'a [Domain],
    variables: &'a [u32],
    /// Each variable's position in the problem, if it is constrained.
    positions: Vec<Option<usize>>,
    values: Vec<u64>,
}

impl Simplifier<'_> {
    fn simplify(&mut self, index: usize) {
        let (domain, current) = (self.domains[index], self.values[index]);
        if domain.prim == Prim::Boolean {
            return;
        }
        let others = self.variables.iter().map(|&other| other as usize).filter(|&other| other != index);
        let taken: Vec<f64> =
            others.take(64).map(|other| real(self.domains[other].prim.num(), self.values[other])).collect();
        let awkwardness = |raw: u64| awkwardness(domain.prim, raw, &taken);
        let worst = awkwardness(current);
        let mut candidates: Vec<(u32, u64)> = ordinary_values(domain.prim)
            .chain(roundings(domain.prim.num(), current))
            .map(|raw| (awkwardness(raw), raw))
            .collect();
        candidates.retain(|&(awkwardness, raw)| awkwardness < worst && domain.contains(raw));
        candidates.sort_unstable();
        candidates.dedup();
        // Variables with one value may have to keep one value.
        let twins: Vec<usize> = (self.variables.iter().map(|&other| other as usize))
            .filter(|&other| {
                self.positions[other].is_some() && self.domains[other] == domain && self.values[other] == current
            })
            .collect();
        let moves_alone = candidates.iter().any(|&(_, raw)| self.try_value(&[index], raw));
        if !moves_alone && twins.len() > 1 {
            let is_better = |&&(_, raw): &&(u32, u64)| {
                self::awkwardness(domain.prim, raw, &[]) < self::awkwardness(domain.prim, current, &[])
            };
            candidates.iter().filter(is_better).any(|&(_, raw)| self.try_value(&twins, raw));
        }
    }

    /// Gives the variables the value `raw` if the constraints still hold then.
    fn try_value(&mut self, indexes: &[usize], raw: u64) -> bool {
        let positions = || indexes.iter().filter_map(|&index| self.positions[index]);
        if positions().next().is_some() && self.machine.has_reached(self.limit) {
            return false;
        }
        positions().for_each(|position| self.machine.set(position, raw));
        let mut goals = positions().flat_map(|position| &self.machine.problem.cone(position).goals);
        if !(self.machine.thrown().is_empty() && goals.all(|&goal| holds_safely(&self.machine, goal as usize))) {
            positions().for_each(|position| self.machine.set(position, self.values[indexes[0]]));
            return false;
        }
        indexes.iter().for_each(|&index| self.values[index] = raw);
        true
    }
}

/// Whether a goal holds, and not just by the last bits of an inexact function. Those are exact at round numbers.
fn holds_safely(machine: &Machine, position: usize) -> bool {
    let goal = &machine.problem.goals[position];
    let num = goal.comparison.num;
    if !goal.traits.has(Traits::INEXACT) || !num.is_floating() {
        return machine.holds(position);
    }
    let [left, right] = [goal.left, goal.right].map(|slot| real(num, machine.values[slot]));
    let is_close = (left - right).abs() < 1e-9 * left.abs().max(right.abs()).max(1e-3) && left != 0.0;
    let is_round = |slot: &u32| match machine.problem.terms[*slot as usize] {
        super::problem::Term::Apply(jvm_interp::Op::Inexact(..), _) => {
            machine.values[*slot as usize].trailing_zeros() >= 32
        }
        _ => true,
    };
    let is_delicate = is_close || goal.comparison.relation == Relation::Eq;
    machine.holds(position) && (!is_delicate || machine.problem.computed.iter().all(is_round))
}

fn ordinary_values(prim: Prim) -> impl Iterator<Item = u64> {
    let num = prim.num();
    let fractions = FRACTIONS.into_iter().filter(move |_| num.is_floating());
    let sizes = SMALL.into_iter().chain(fractions).chain([1.0, 20.0, 50.0, 100.0, 1000.0]);
    let letters = (b'a'..=b'h').chain(*b"AZz09 ").map(f64::from).filter(move |_| prim == Prim::Char);
    sizes.flat_map(|size| [size, -size]).chain([0.0]).chain(letters).map(move |value| nearest(num, value))
}

/// Values near `raw` with fewer digits, and values of its sign that are nearer to 1 in size.
fn roundings(num: Num, raw: u64) -> Vec<u64> {
    let value = real(num, raw);
    let parsed = |digits: i128, exponent: i32| match num {
        Num::Float => format!("{digits}e{exponent}").parse::<f32>().ok().map(Bits::raw),
        Num::Double => format!("{digits}e{exponent}").parse::<f64>().ok().map(Bits::raw),
        _ => i64::try_from(digits.checked_mul(10i128.checked_pow(exponent.try_into().ok()?)?)?).ok().map(Bits::raw),
    };
    if value == 0.0 {
        return Vec::new();
    }
    let sign = if value < 0.0 { -1 } else { 1 };
    if !value.is_finite() {
        let powers = [3, 6, 10, 20, 30, 100, 200, 300, 308].into_iter().filter_map(|exponent| parsed(sign, exponent));
        return powers
            .chain([nearest(num, f64::INFINITY), nearest(num, f64::NEG_INFINITY), nearest(num, f64::NAN)])
            .collect();
    }
    let (digits, exponent) = decimal(num, raw);
    let length = digits.ilog10() as i32 + 1;
    let shorter = (1..=length.min(17)).flat_map(|kept| {
        let head = i128::from(digits) / 10i128.pow((length - kept) as u32);
        [head, head + 1].map(|head| (head, exponent + length - kept))
    });
    let size = exponent + length - 1;
    let milder = [size / 8, size / 4, size / 2, size * 3 / 4, size - size.signum(), size]
        .into_iter()
        .flat_map(|size| [1, 2, 5].map(|head| (head, size)));
    let neighbours = [stepped(num, raw, 1), stepped(num, raw, -1), shifted(num, raw, 1.0), shifted(num, raw, -1.0)];
    shorter.chain(milder).filter_map(|(head, exponent)| parsed(sign * head, exponent)).chain(neighbours).collect()
}

/// The shortest digits and the power of ten that spell a finite number's size.
fn decimal(num: Num, raw: u64) -> (u64, i32) {
    let text = match num {
        Num::Int | Num::Long => format!("{:e}", (raw as i64).unsigned_abs()),
        Num::Float => format!("{:e}", f32::from_raw(raw).abs()),
        Num::Double => format!("{:e}", f64::from_raw(raw).abs()),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let digits = mantissa.replace('.', "");
    (digits.parse().unwrap_or(1), exponent.parse().unwrap_or(0) + 1 - digits.len() as i32)
}

/// How much a value would puzzle a reader. `taken` are the values of the other variables.
fn awkwardness(prim: Prim, raw: u64, taken: &[f64]) -> u32 {
    let (num, value) = (prim.num(), real(prim.num(), raw));
    let place = |list: &[f64]| {
        list.iter()
            .position(|&size| size == value.abs() || f64::from(size as f32) == value.abs())
            .map(|place| place as u32)
    };
    let own = match value.abs() {
        _ if is_nan(num, raw) => return if raw == nearest(num, f64::NAN) { 3_000 } else { 3_001 },
        _ if prim == Prim::Char && (97.0..123.0).contains(&value) => value as u32 - 97,
        _ if prim == Prim::Char && (32.0..127.0).contains(&value) => 30,
        f64::INFINITY => 2_000,
        0.0 => 65,
        1.0 => 60,
        _ => place(&SMALL).or(place(&FRACTIONS).map(|place| 15 + place)).unwrap_or_else(|| {
            let (digits, exponent) = decimal(num, raw);
            let size = (exponent + digits.ilog10() as i32).unsigned_abs();
            70 + 30 * digits.ilog10() + 12 * size.min(8) + size
        }),
    };
    let is_unprintable = prim == Prim::Char && !(32.0..127.0).contains(&value);
    own + 24 * u32::from(value.is_sign_negative())
        + 50 * u32::from(taken.contains(&value))
        + 100 * u32::from(is_unprintable)
}
