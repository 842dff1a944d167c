//! The linear goals on integers that can't wrap, in exact arithmetic, and bounds that follow from them.
//!
//! Doubles only choose the multiples in which rows are added up. Any multiples give a true bound, so a proof may rest
//! on it (Neumaier and Shcherbina, *Safe bounds in linear and mixed-integer linear programming*, 2004).

use jvm_interp::{Num, Op, Prim, Relation};
use nalgebra::{DMatrix, DVector};

use super::rows::{Row, tying_goals};
use crate::solve::interval::Range;
use crate::solve::number::{limits, rank, width};
use crate::solve::problem::{Goal, Problem, Term};

// With these limits, no sum here reaches 2^126.
const MAX_VARIABLES: usize = 64;
const MAX_GOALS: usize = 128;
const MAX_VALUE: i128 = 1 << 31;
const MAX_COEFFICIENT: i128 = 1 << 20;
const MAX_CONSTANT: i128 = 1 << 57;
/// For a multiple of any number in a slab.
const MAX_PRODUCT: u128 = 1 << 116;
/// Multiples are fixed-point numbers with this many bits after the point.
const FRACTION_BITS: u32 = 40;
const ONE: i128 = 1 << FRACTION_BITS;
/// What a row with one value weighs against a row that has two. Any multiple of it should cost next to nothing.
const EQUALITY_WEIGHT: f64 = 1e8;

/// `bounds[0] <= coefficients · x <= bounds[1]`.
pub struct Slab {
    pub coefficients: Vec<i128>,
    pub bounds: [i128; 2],
}

impl Slab {
    pub fn row(&self) -> Row {
        let [low, high] = self.bounds.map(|end| end as f64);
        Row { coefficients: doubles(&self.coefficients), low, high, is_whole: true }
    }

    fn can_take(&self, multiple: i128) -> bool {
        let greatest = self.bounds[0].abs().max(self.bounds[1].abs()).max(MAX_COEFFICIENT);
        multiple.unsigned_abs().saturating_mul(greatest as u128) < MAX_PRODUCT
    }
}

fn doubles(numbers: &[i128]) -> DVector<f64> {
    DVector::from_iterator(numbers.len(), numbers.iter().map(|&number| number as f64))
}

/// The least and the greatest value of a sum, if each term's factor lies within its bounds.
fn span<'a>(coefficients: &[i128], bounds: impl IntoIterator<Item = &'a [i128; 2]>) -> [i128; 2] {
    coefficients.iter().zip(bounds).fold([0; 2], |[low, high], (coefficient, ends)| {
        let [a, b] = ends.map(|end| coefficient * end);
        [low + a.min(b), high + a.max(b)]
    })
}

/// Slabs that every solution of a problem lies in.
pub struct System {
    /// The positions in the problem of the variables that the slabs have a column for.
    pub members: Vec<usize>,
    /// The bounds of each member in turn, and then the sums.
    pub slabs: Vec<Slab>,
}

impl System {
    /// `ranges` bound the problem's slots. `None` if no goal is of this kind.
    pub fn new(problem: &Problem, ranges: &[Range], ticks: &mut u64) -> Option<System> {
        let is_on_integers = |goal: &&Goal| !goal.comparison.num.is_floating();
        let goals: Vec<&Goal> = tying_goals(problem).map(|goal| &problem.goals[goal]).filter(is_on_integers).collect();
        if goals.is_empty() || problem.variables.len() > MAX_VARIABLES {
            return None;
        }
        *ticks += problem.size() * (20 + 2 * problem.variables.len() as u64);
        let forms = Forms::new(problem, ranges);
        let sums: Vec<Slab> = goals.into_iter().filter_map(|goal| forms.slab(goal)).take(MAX_GOALS).collect();
        let is_member = |&variable: &usize| sums.iter().any(|sum| sum.coefficients[variable] != 0);
        let members: Vec<usize> = (0..problem.variables.len()).filter(is_member).collect();
        let own_slab = |&member: &usize| Slab {
            coefficients: members.iter().map(|&other| (other == member).into()).collect(),
            bounds: forms.bounds[member],
        };
        let mut system = System { slabs: members.iter().map(own_slab).collect(), members };
        for Slab { coefficients, bounds } in sums {
            system.add(system.members.iter().map(|&member| coefficients[member]).collect(), bounds);
        }
        (!system.members.is_empty()).then_some(system)
    }

    /// Goals on the same sum share a slab.
    fn add(&mut self, mut coefficients: Vec<i128>, [mut low, mut high]: [i128; 2]) {
        if coefficients.iter().find(|&&coefficient| coefficient != 0).is_some_and(|&first| first < 0) {
            coefficients.iter_mut().for_each(|coefficient| *coefficient = -*coefficient);
            (low, high) = (-high, -low);
        }
        match self.slabs.iter_mut().find(|slab| slab.coefficients == coefficients) {
            Some(slab) => slab.bounds = [slab.bounds[0].max(low), slab.bounds[1].min(high)],
            None => self.slabs.push(Slab { coefficients, bounds: [low, high] }),
        }
    }

    /// The sum with these coefficients, rounded, and its bounds over the members' own. `None` if they are too large.
    pub fn slab_along(&self, coefficients: &DVector<f64>) -> Option<Slab> {
        let whole = |value: &f64| (value.abs() < MAX_COEFFICIENT as f64).then(|| value.round() as i128);
        let coefficients: Vec<i128> = coefficients.iter().map(whole).collect::<Option<_>>()?;
        Some(Slab { bounds: span(&coefficients, self.slabs.iter().map(|slab| &slab.bounds)), coefficients })
    }

    /// Bounds on each of the `targets`, for when the `fixed` sums have known values.
    pub fn bound(&self, targets: &[Slab], fixed: &[Slab], ticks: &mut u64) -> Option<Vec<Bound>> {
        let rows: Vec<&Slab> = self.slabs.iter().chain(fixed).collect();
        let weight = |Slab { bounds: [low, high], .. }: &Slab| {
            if low < high { 1.0 / (high - low) as f64 } else { EQUALITY_WEIGHT }
        };
        let weights: Vec<f64> = self.slabs.iter().map(weight).chain(fixed.iter().map(|_| EQUALITY_WEIGHT)).collect();
        let matrix = DMatrix::from_fn(rows.len(), self.members.len(), |row, column| {
            rows[row].coefficients[column] as f64 * weights[row]
        });
        *ticks += 3 * super::factoring_ticks(&matrix) + 4 * (targets.len() * matrix.len()) as u64;
        let (rotation, triangle) = matrix.qr().unpack();
        // Least squares picks the multiples that lean least on wide slabs.
        let bound = |target: &Slab| {
            let shares = &rotation * triangle.tr_solve_upper_triangular(&doubles(&target.coefficients))?;
            let multiples = shares.iter().zip(&weights).map(|(share, weight)| (share * weight * ONE as f64) as i128);
            self.add_up(target, &rows, multiples.collect())
        };
        targets.iter().map(bound).collect()
    }

    /// The members' own slabs make up exactly what the multiples of the `rows` lack of the target.
    fn add_up(&self, target: &Slab, rows: &[&Slab], mut multiples: Vec<i128>) -> Option<Bound> {
        let fit = |multiples: &[i128]| rows.iter().zip(multiples).all(|(row, &multiple)| row.can_take(multiple));
        fit(&multiples).then_some(())?;
        for member in 0..self.members.len() {
            let sum: i128 =
                rows.iter().zip(&multiples).map(|(row, multiple)| row.coefficients[member] * multiple).sum();
            multiples[member] += target.coefficients[member] * ONE - sum;
        }
        fit(&multiples).then_some(())?;
        let slopes = multiples.split_off(self.slabs.len());
        let span = span(&multiples, self.slabs.iter().map(|slab| &slab.bounds));
        Some(Bound { span, slopes, limits: target.bounds })
    }
}

/// Where a sum lies, given the values of some others.
pub struct Bound {
    span: [i128; 2],
    slopes: Vec<i128>,
    limits: [i128; 2],
}

impl Bound {
    /// The least and the greatest whole number within the sum's own slab, or `None` if there is none.
    pub fn at(&self, values: &[i128]) -> Option<[i128; 2]> {
        let shift: i128 = self.slopes.iter().zip(values).map(|(slope, value)| slope * value).sum();
        let low = (-(-(self.span[0] + shift) >> FRACTION_BITS)).max(self.limits[0]);
        let high = ((self.span[1] + shift) >> FRACTION_BITS).min(self.limits[1]);
        (low <= high).then_some([low, high])
    }

    /// How many whole numbers it allows, on average.
    pub fn width(&self) -> f64 {
        (self.span[1] - self.span[0]) as f64 / ONE as f64
    }
}

/// A coefficient for each variable, and then a constant.
type Form = Vec<i128>;

/// For each slot that has one, the linear form that Java's value equals but for wrapping.
struct Forms {
    /// Those of each variable, and then 1 for the constant.
    bounds: Vec<[i128; 2]>,
    of_slots: Vec<Option<Form>>,
}

impl Forms {
    fn new(problem: &Problem, ranges: &[Range]) -> Forms {
        let ranges = problem.variables.iter().map(|variable| ranges[variable.slot]);
        let bounds = ranges.map(|range| [range.low.into(), range.high.into()]).chain([[1, 1]]).collect();
        let mut forms = Forms { bounds, of_slots: Vec::new() };
        for (&term, &num) in problem.terms.iter().zip(&problem.nums) {
            let form = if num.is_floating() { None } else { forms.of_term(problem, term, num) };
            forms.of_slots.push(form.filter(|form| is_moderate(form)));
        }
        forms
    }

    fn of_term(&self, problem: &Problem, term: Term, num: Num) -> Option<Form> {
        let only = |position: usize, value: i64| {
            (0..self.bounds.len()).map(|other| if other == position { value.into() } else { 0 }).collect()
        };
        let (op, [a, b]) = match term {
            Term::Const(raw) => return Some(only(self.bounds.len() - 1, rank(num, raw))),
            Term::Var(variable) => {
                let is_small = self.bounds[variable as usize].iter().all(|end| end.abs() <= MAX_VALUE);
                return is_small.then(|| only(variable as usize, 1));
            }
            Term::Apply(op, [a, b, _]) => (op, [a as usize, b as usize]),
            Term::Select(_) | Term::Call(..) => return None,
        };
        let form = |slot: usize| self.of_slots[slot].as_ref();
        let times = |slot: usize, factor: i128| Some(form(slot)?.iter().map(|entry| entry * factor).collect());
        let product = |slot: usize, factor: usize| times(slot, rank(num, problem.literal(factor)?).into());
        match op {
            Op::Add(_) => Some(sum(form(a)?, 1, form(b)?)),
            Op::Sub(_) => Some(sum(form(a)?, -1, form(b)?)),
            Op::Neg(_) => times(a, -1),
            Op::Mul(_) => product(a, b).or_else(|| product(b, a)),
            Op::Shl(_) => times(a, 1 << (problem.literal(b)? % u64::from(width(num)))),
            Op::Convert(Num::Long, Prim::Int) => form(a).cloned(),
            Op::Convert(Num::Int, Prim::Long) => self.unwrapped(a, Num::Int).cloned(),
            _ => None,
        }
    }

    /// The slot's form, if it stays within the type, and so is Java's value.
    fn unwrapped(&self, slot: usize, num: Num) -> Option<&Form> {
        let (form, (least, greatest)) = (self.of_slots[slot].as_ref()?, limits(num));
        let [low, high] = span(form, &self.bounds);
        (low >= least.into() && high <= greatest.into()).then_some(form)
    }

    /// The goal's slab, with a column for each of the problem's variables.
    fn slab(&self, goal: &Goal) -> Option<Slab> {
        let [left, right] = goal.sides().map(|side| self.unwrapped(side, goal.comparison.num));
        let mut coefficients = Some(sum(left?, -1, right?)).filter(|form| is_moderate(form))?;
        let bound = -coefficients.pop()?;
        let [least, greatest] = span(&coefficients, &self.bounds);
        let [low, high] = match goal.comparison.relation {
            Relation::Lt => [least, bound - 1],
            Relation::Le => [least, bound],
            Relation::Gt => [bound + 1, greatest],
            Relation::Ge => [bound, greatest],
            Relation::Eq => [bound, bound],
            Relation::Ne => return None,
        };
        Some(Slab { coefficients, bounds: [low.max(least), high.min(greatest)] })
    }
}

fn sum(a: &Form, sign: i128, b: &Form) -> Form {
    a.iter().zip(b).map(|(a, b)| a + sign * b).collect()
}

fn is_moderate(form: &[i128]) -> bool {
    form.split_last().is_some_and(|(constant, coefficients)| {
        constant.abs() < MAX_CONSTANT && coefficients.iter().all(|coefficient| coefficient.abs() < MAX_COEFFICIENT)
    })
}
