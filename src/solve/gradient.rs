//! Differentiates a tape in reverse, as if integers were real and nothing rounded.

use std::f64::consts::LN_10;

use jvm_interp::{MathFn, Num, Op, Prim};
use smallvec::SmallVec;

use super::machine::Machine;
use super::number::{difference, power_of_two, real, shifted, spacing, width};
use super::problem::{Slot, Term};
use crate::expr::select_position;

/// The slope of an operator that scrambles its operand, as `^` does. It spreads to every variable below.
const ROUGH: f64 = f64::NAN;
const PARTIAL_TICKS: u64 = 25;

#[derive(Default)]
pub struct Gradient {
    adjoints: Vec<f64>,
}

impl Gradient {
    /// Fills `row` with the slope of `left - right` in each variable; NaN where it has none.
    /// A staircase, such as `floor`, counts as flat if one stair changes the result by more than `resolution`.
    pub fn of(&mut self, machine: &mut Machine, left: Slot, right: Option<Slot>, resolution: f64, row: &mut [f64]) {
        let problem = machine.problem;
        let top = left.max(right.unwrap_or(0));
        self.adjoints.resize(problem.terms.len(), 0.0);
        self.adjoints[left] = 1.0;
        right.inspect(|&right| self.adjoints[right] -= 1.0);
        row.fill(0.0);
        let mut ticks = top as u64;
        for slot in (0..=top).rev() {
            let adjoint = std::mem::take(&mut self.adjoints[slot]);
            if adjoint == 0.0 {
                continue;
            }
            ticks += PARTIAL_TICKS;
            let operands = problem.operands(slot);
            match problem.terms[slot] {
                Term::Const(_) => {}
                Term::Var(variable) => row[variable as usize] = adjoint,
                Term::Apply(..) if adjoint.is_nan() => {
                    operands.iter().for_each(|&operand| self.adjoints[operand as Slot] = ROUGH)
                }
                Term::Apply(op, _) if adjoint.abs() * stair(op, machine.values[slot]) > resolution => {}
                Term::Apply(op, all) => {
                    let partials = partials(op, machine.values_of(all), machine.values[slot]);
                    for (&operand, partial) in operands.iter().zip(partials).filter(|(_, partial)| *partial != 0.0) {
                        self.adjoints[operand as Slot] += adjoint * partial;
                    }
                }
                Term::Select(_) => {
                    let position = select_position(machine.values[operands[0] as Slot], operands.len() - 1);
                    self.adjoints[operands[0] as Slot] = ROUGH;
                    self.adjoints[operands[1 + position] as Slot] += adjoint;
                }
                Term::Call(function, _) => {
                    for (position, &operand) in operands.iter().enumerate() {
                        self.adjoints[operand as Slot] += adjoint * slope_of_call(machine, slot, function, position);
                    }
                }
            }
        }
        machine.charge(ticks);
    }
}

/// The height of the stairs that an operator makes of a smooth operand.
fn stair(op: Op, result: u64) -> f64 {
    match op {
        Op::Convert(Num::Double, Prim::Float) => spacing(Num::Float, result),
        Op::Convert(from, to) if from.is_floating() && !to.num().is_floating() => 1.0,
        Op::Floor | Op::Ceil | Op::Rint | Op::Round(_) | Op::Div(Num::Int | Num::Long) | Op::Shr(_) | Op::Ushr(_) => {
            1.0
        }
        _ => 0.0,
    }
}

fn partials(op: Op, raws: [u64; 3], result: u64) -> [f64; 3] {
    let num = op.operand(0);
    let (a, b, z) = (real(num, raws[0]), real(op.operand(1), raws[1]), real(op.result(), result));
    let distance = (raws[1] as u32 % width(num)) as i32;
    let [first, second] = match op {
        Op::Fma(_) => return [b, a, 1.0],
        Op::Add(_) => [1.0, 1.0],
        Op::Sub(_) => [1.0, -1.0],
        Op::Mul(_) => [b, a],
        Op::Div(_) => [1.0 / b, -a / b / b],
        Op::Rem(_) | Op::IeeeRemainder => [1.0, (z - a) / b],
        Op::Neg(_) => [-1.0, 0.0],
        Op::Shl(_) => [power_of_two(distance), ROUGH],
        Op::Shr(_) | Op::Ushr(_) => [power_of_two(-distance), ROUGH],
        Op::Convert(_, Prim::Boolean)
        | Op::And(_)
        | Op::Or(_)
        | Op::Xor(_)
        | Op::TrailingZeros(_)
        | Op::BitCount(_) => [ROUGH; 2],
        Op::Convert(..) | Op::Floor | Op::Ceil | Op::Rint | Op::Round(_) => [1.0, 0.0],
        Op::CompareNanLess(_) | Op::CompareNanGreater(_) | Op::Signum(_) | Op::LeadingZeros(_) => [0.0; 2],
        Op::Abs(_) => [a.signum(), 0.0],
        Op::Min(_) | Op::Max(_) if result == raws[0] => [1.0, 0.0],
        Op::Min(_) | Op::Max(_) => [0.0, 1.0],
        Op::CopySign(_) => [a.signum() * z.signum(), 0.0],
        Op::ToRawBits(_) | Op::ToBits(_) => [a.signum() / spacing(num, raws[0]), 0.0],
        Op::FromBits(_) => [z.signum() * spacing(op.result(), result), 0.0],
        Op::Sqrt => [0.5 / z, 0.0],
        Op::Inexact(_, function) => partials_of_function(function, a, b, z),
    };
    [first, second, 0.0]
}

fn partials_of_function(function: MathFn, a: f64, b: f64, z: f64) -> [f64; 2] {
    let slope = match function {
        MathFn::Atan2 => return [b, -a].map(|side| side / (a * a + b * b)),
        MathFn::Hypot => return [a / z, b / z],
        MathFn::Pow => return [b * libm::pow(a, b - 1.0), z * libm::log(a)],
        MathFn::Sin => libm::cos(a),
        MathFn::Cos => -libm::sin(a),
        MathFn::Tan => 1.0 + z * z,
        MathFn::Asin => 1.0 / (1.0 - a * a).sqrt(),
        MathFn::Acos => -1.0 / (1.0 - a * a).sqrt(),
        MathFn::Atan => 1.0 / (1.0 + a * a),
        MathFn::Exp => z,
        MathFn::Expm1 => z + 1.0,
        MathFn::Log => 1.0 / a,
        MathFn::Log10 => 1.0 / (a * LN_10),
        MathFn::Log1p => 1.0 / (1.0 + a),
        MathFn::Sinh => libm::cosh(a),
        MathFn::Cosh => libm::sinh(a),
        MathFn::Tanh => 1.0 - z * z,
        MathFn::Cbrt => 1.0 / (3.0 * z * z),
    };
    [slope, 0.0]
}

/// A call has no formula, so this is a difference quotient.
fn slope_of_call(machine: &mut Machine, slot: Slot, function: u32, position: usize) -> f64 {
    let problem = machine.problem;
    let operands = problem.operands(slot);
    if problem.is_constant(operands[position] as Slot) {
        return 0.0;
    }
    let mut arguments: SmallVec<[u64; 8]> = operands.iter().map(|&operand| machine.values[operand as Slot]).collect();
    let (num, raw) = (problem.nums[operands[position] as Slot], arguments[position]);
    let step = match num {
        Num::Double => 1e-7 * real(num, raw).abs().max(1e-3),
        Num::Float => 1e-3 * real(num, raw).abs().max(1e-3),
        Num::Int | Num::Long => 1.0,
    };
    arguments[position] = shifted(num, raw, step);
    machine.call(function, &arguments).map_or(ROUGH, |result| {
        difference(problem.nums[slot], result, machine.values[slot]) / difference(num, arguments[position], raw)
    })
}
