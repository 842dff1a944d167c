//! Random inputs, from a mix of small numbers, every magnitude, bit patterns, special values and the program's constants.

use driver_gen::{Role, Scalar, Variable};
use jvm_interp::{Bits, Num, Op, Prim, apply};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::tuning::{
    ARGUMENTS_WITHOUT_CALLS, EXTREME_SHARE, EXTREME_SHARE_RECOVERY, INNER_OBJECTS_WITHOUT_CALLS, KEPT_EXAMPLE_NUMBERS,
    ORDINARY_PART_SHARE, SMALL_RADIUS,
};
use crate::solve::Domain;

const SPECIAL_DOUBLES: [f64; 12] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    f64::NAN,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    -f64::MAX,
    f64::MIN_POSITIVE,
    5e-324,
];
const SPECIAL_FLOATS: [f32; 4] = [f32::MAX, -f32::MAX, f32::MIN_POSITIVE, 1e-45];

/// What the numbers of one test have in common. Code that checks its inputs gets past the checks only if all are small.
#[derive(Clone, Copy)]
struct Profile {
    /// The chance of a number that isn't small.
    extreme_chance: f64,
    is_positive: bool,
    is_ascending: bool,
    /// One length for all arrays.
    length: Option<u64>,
}

pub struct Sampler {
    pub random: Xoshiro256PlusPlus,
    constants: Vec<(Num, u64)>,
    profile: Profile,
    /// The numbers of this test so far.
    drawn: Vec<Scalar>,
    /// The share of tests that may have extreme numbers. It falls when large inputs exhaust a run's steps.
    extreme_share: f64,
}

fn convert(from: Num, raw: u64, to: Prim) -> u64 {
    if from.prim() == to { raw } else { apply(Op::Convert(from, to), [raw, 0, 0]) }
}

pub(super) fn from_double(value: f64, prim: Prim) -> u64 {
    convert(Num::Double, value.raw(), prim)
}

fn bit_pattern(bits: u64, prim: Prim, is_subnormal: bool) -> u64 {
    match prim {
        // Only the usual NaN: a payload doesn't survive every processor.
        Prim::Float => {
            from_double(f32::from_raw(if is_subnormal { bits & 0x807f_ffff } else { bits }).max(f32::MIN).into(), prim)
        }
        Prim::Double => {
            f64::from_raw(if is_subnormal { bits & 0x800f_ffff_ffff_ffff } else { bits }).max(f64::MIN).raw()
        }
        _ => convert(Num::Long, bits, prim),
    }
}

/// The value that is `share` of the way through a domain.
pub(super) fn within(domain: &Domain, share: f64) -> u64 {
    let Some((low, high)) = domain.range else { return 0 };
    let [a, b] = [low, high].map(|raw| Scalar(domain.prim, raw).number().clamp(-f64::MAX, f64::MAX));
    let value = a * (1.0 - share) + b * share;
    let raw = from_double(if domain.prim.num().is_floating() { value } else { value.round() }, domain.prim);
    if domain.contains(raw) { raw } else { low }
}

impl Sampler {
    pub fn new(seed: u64, constants: Vec<(Num, u64)>) -> Sampler {
        let profile = Profile { extreme_chance: 0.0, is_positive: false, is_ascending: false, length: None };
        Sampler {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            constants,
            profile,
            drawn: Vec::new(),
            extreme_share: EXTREME_SHARE,
        }
    }

    pub fn note_run(&mut self, hit_limit: bool) {
        self.extreme_share = if hit_limit {
            self.extreme_share * 0.5
        } else {
            (self.extreme_share + EXTREME_SHARE_RECOVERY).min(EXTREME_SHARE)
        };
    }

    pub fn start_test(&mut self) {
        let extreme_chance = if self.chance(self.extreme_share) {
            *[0.1, 0.35, 0.75, 1.0].choose(&mut self.random).unwrap_or(&1.0)
        } else {
            0.0
        };
        let length = self.chance(0.6).then(|| self.random.random_range(1..=5));
        self.profile =
            Profile { extreme_chance, is_positive: self.chance(0.5), is_ascending: self.chance(0.2), length };
        self.drawn.clear();
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    /// An input whose every part is drawn is large, and seldom valid.
    pub fn keeps_ordinary(&mut self, variable: &Variable) -> bool {
        let chance = match variable.role {
            Role::Calls(_) if variable.usual == Some(0) && variable.name.contains(['.', '[']) => {
                INNER_OBJECTS_WITHOUT_CALLS
            }
            Role::Calls(_) if variable.usual == Some(0) => ARGUMENTS_WITHOUT_CALLS,
            Role::Choice { .. } if variable.name.contains('.') => ORDINARY_PART_SHARE,
            Role::Value if variable.usual.is_some() => KEPT_EXAMPLE_NUMBERS,
            _ => return false,
        };
        self.chance(chance)
    }

    pub fn draw(&mut self, variable: &Variable, domain: &Domain) -> u64 {
        let raw = match variable.role {
            Role::Length(most) | Role::Calls(most) => match self.profile.length {
                Some(length) if !self.random.random_bool(self.profile.extreme_chance / 4.0) => length.min(most.into()),
                _ => self.random.random_range(0..=most).into(),
            },
            Role::Choice { count, nullable } => self.choice(count, nullable).into(),
            Role::Scale => self.random.random_range(0..5),
            Role::Value if variable.prim == Prim::Boolean => self.chance(0.5).into(),
            Role::Value | Role::Letter if self.chance(self.profile.extreme_chance) => self.extreme(variable.prim),
            Role::Value | Role::Letter => self.small(variable.prim),
        };
        let raw = self.confined(raw, domain);
        if variable.role == Role::Value {
            self.drawn.push(Scalar(variable.prim, raw));
        }
        raw
    }

    /// A uniform draw, from small numbers or else from all of the type's bit patterns.
    pub fn draw_uniform(&mut self, variable: &Variable, domain: &Domain, is_small: bool) -> u64 {
        let raw = match variable.role {
            Role::Length(most) | Role::Calls(most) => self.random.random_range(0..=most).into(),
            Role::Choice { count, .. } => self.random.random_range(0..count).into(),
            Role::Value if variable.prim == Prim::Boolean => self.chance(0.5).into(),
            Role::Value if is_small => {
                from_double(self.random.random_range(-SMALL_RADIUS..SMALL_RADIUS), variable.prim)
            }
            Role::Value => bit_pattern(self.random.random(), variable.prim, false),
            Role::Scale | Role::Letter => self.draw(variable, domain),
        };
        self.confined(raw, domain)
    }

    /// A draw that is free of the one length that this test's arrays share.
    pub fn redraw(&mut self, variable: &Variable, domain: &Domain) -> u64 {
        let shared = self.profile.length.take();
        let raw = self.draw(variable, domain);
        self.profile.length = shared;
        raw
    }

    /// Another value for a variable of a seed: a fresh one, or one near the old.
    pub fn mutate(&mut self, variable: &Variable, domain: &Domain, old: u64) -> u64 {
        if variable.role != Role::Value || variable.prim == Prim::Boolean || self.chance(0.5) {
            self.profile = Profile { extreme_chance: self.extreme_share, length: None, ..self.profile };
            return self.draw(variable, domain);
        }
        let prim = variable.prim;
        let sign = if self.chance(0.5) { 1.0 } else { -1.0 };
        let raw = if prim.num().is_floating() {
            let value = Scalar(prim, old).number();
            let scale = if self.chance(0.5) { 1.0 } else { value.abs() };
            from_double(value + sign * scale * self.random.random_range(-12.0..3.0f64).exp2(), prim)
        } else {
            let step = sign * self.random.random_range(-3.0..10.0f64).exp2().ceil();
            convert(Num::Long, old.wrapping_add_signed(step as i64), prim)
        };
        self.confined(raw, domain)
    }

    fn confined(&mut self, raw: u64, domain: &Domain) -> u64 {
        if domain.contains(raw) { raw } else { within(domain, self.random.random_range(-0.1..1.1f64).clamp(0.0, 1.0)) }
    }

    fn choice(&mut self, count: u32, nullable: bool) -> u32 {
        match nullable {
            true if self.chance(self.profile.extreme_chance / 8.0) => count - 1,
            _ if self.chance(0.25) => 0,
            _ => self.random.random_range(0..count - u32::from(nullable)),
        }
    }

    fn small(&mut self, prim: Prim) -> u64 {
        if prim == Prim::Char {
            return self.random.random_range(32..127);
        }
        let size = match (prim.num().is_floating(), self.random.random_range(0..4)) {
            (true, 0) => f64::from(self.random.random_range(1..100)) / 100.0,
            (true, 1) => f64::from(self.random.random_range(1..100)) / 10.0,
            (false, 0) => self.random.random_range(0..100).into(),
            (_, 2) => self.random.random_range(0..4).into(),
            _ => self.random.random_range(1..11).into(),
        };
        let previous = self
            .drawn
            .last()
            .copied()
            .filter(|previous| self.profile.is_ascending && previous.0 == prim && previous.number().abs() < 1e3);
        let value = match previous {
            Some(previous) => ((previous.number() + size.min(5.0)) * 100.0).round() / 100.0,
            None if self.profile.is_positive || self.chance(0.5) => size,
            None => 0.0 - size,
        };
        from_double(value, prim)
    }

    fn extreme(&mut self, prim: Prim) -> u64 {
        match self.random.random_range(0..10) {
            0..=2 => self.special(prim),
            3..=4 if !self.constants.is_empty() => self.near_constant(prim),
            5 if !self.drawn.is_empty() => {
                let earlier = self.drawn[self.random.random_range(0..self.drawn.len() as u32) as usize];
                convert(earlier.0.num(), earlier.1, prim)
            }
            6 => {
                let bits = self.random.random();
                bit_pattern(bits, prim, self.chance(0.15))
            }
            _ => self.of_any_magnitude(prim),
        }
    }

    fn special(&mut self, prim: Prim) -> u64 {
        if let Some((least, greatest)) = prim.integer_range() {
            let value =
                [least, least + 1, greatest, greatest - 1, 0, 0, 1, -1][self.random.random_range(0..8u8) as usize];
            return convert(Num::Long, value.raw(), prim);
        }
        if prim == Prim::Float && self.chance(0.25) {
            return SPECIAL_FLOATS[self.random.random_range(0..4u8) as usize].raw();
        }
        from_double(SPECIAL_DOUBLES[self.random.random_range(0..12u8) as usize], prim)
    }

    fn near_constant(&mut self, prim: Prim) -> u64 {
        let (num, raw) = self.constants[self.random.random_range(0..self.constants.len() as u32) as usize];
        let raw = convert(num, raw, prim);
        let value = Scalar(prim, raw).number();
        match (self.random.random_range(0..6), prim.num().is_floating()) {
            (0, _) => convert(prim.num(), apply(Op::Neg(prim.num()), [raw, 0, 0]), prim),
            (1 | 2, true) => from_double(value * self.random.random_range(0.5..1.5), prim),
            (1, false) => convert(Num::Long, raw.wrapping_add(1), prim),
            (2, false) => convert(Num::Long, raw.wrapping_sub(1), prim),
            _ => raw,
        }
    }

    fn of_any_magnitude(&mut self, prim: Prim) -> u64 {
        let sign: i64 = if self.profile.is_positive || self.chance(0.5) { 1 } else { -1 };
        let Some((_, greatest)) = prim.integer_range() else {
            let reach = [4.0, 12.0, 70.0][self.random.random_range(0..3u8) as usize];
            return from_double(sign as f64 * libm::exp2(self.random.random_range(-reach..reach)), prim);
        };
        let top = 1i64 << self.random.random_range(0..greatest.count_ones());
        let size = if self.chance(0.2) { top } else { top | self.random.random_range(0..top) };
        convert(Num::Long, (sign * size).raw(), prim)
    }
}
