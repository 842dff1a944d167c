//! Ordinary inputs: plausible for what their names say, and in general position.

use driver_gen::{Role, Scalar, Variable};
use jvm_interp::Prim;

use super::sample::{from_double, within};
use crate::solve::Domain;

/// What a word in a parameter's name says of its values.
struct Meaning {
    words: &'static [&'static str],
    range: [f64; 2],
    /// The ordinary value at the first position, and the unit in which those at later ones differ from it.
    first: f64,
    unit: f64,
}

const fn meaning(words: &'static [&'static str], range: [f64; 2], first: f64, unit: f64) -> Meaning {
    Meaning { words, range, first, unit }
}

const MEANINGS: [Meaning; 14] = [
    meaning(&["lat", "latitude"], [-90.0, 90.0], 48.25, 1.5),
    meaning(&["lon", "lng", "longitude"], [-180.0, 180.0], 11.5, 1.75),
    meaning(&["probability", "prob", "fraction", "ratio", "confidence"], [0.0, 1.0], 0.3, 0.05),
    meaning(&["percent", "percentage", "percentile"], [0.0, 100.0], 35.0, 5.0),
    meaning(&["tolerance", "tol", "eps", "epsilon", "accuracy"], [0.0, 1.0], 0.001, 0.0),
    meaning(&["degrees", "deg"], [-360.0, 360.0], 35.0, 4.0),
    meaning(&["angle", "ang", "radians", "rad", "theta", "phi"], [-7.0, 7.0], 0.7, 0.15),
    meaning(&["year"], [1900.0, 2100.0], 2019.0, 1.0),
    meaning(&["month"], [1.0, 12.0], 3.0, 0.75),
    meaning(&["day", "date"], [1.0, 31.0], 12.0, 1.25),
    meaning(&["hour"], [0.0, 23.0], 9.0, 1.0),
    meaning(&["minute", "second"], [0.0, 59.0], 20.0, 3.0),
    meaning(&["evaluations", "eval", "iterations", "iter"], [1.0, 100_000.0], 30.0, 0.0),
    meaning(&["index", "idx"], [0.0, 1000.0], 2.0, 0.0),
];

const MAX_PLAIN_SIZE: f64 = 16.0;

/// Units by position. No three in a row are evenly spaced.
const UNEVEN_STEPS: [f64; 8] = [0.0, 1.0, 3.0, 7.0, 4.0, 9.0, 6.0, 11.0];
/// By position. No two gaps are equal, so a mean is no median, and no line through two points is a diagonal.
/// The length is prime, so that objects of one type don't get the same numbers.
const FLOATS: [f64; 23] = [
    2.5, 4.0, 6.25, 7.25, 9.0, 12.0, 12.75, 15.25, 16.5, 20.0, 22.0, 22.5, 25.25, 29.25, 32.5, 36.25, 40.75, 45.0,
    50.0, 54.75, 60.25, 65.5, 71.5,
];
/// Added to evenly spaced numbers, so that wrong weights show. They still ascend.
const INTEGER_OFFSETS: [f64; 8] = [0.0, 0.0, 2.0, 3.0, 2.0, 4.0, 7.0, 6.0];

/// The lower-case words of the last part of a name: `start.latDegrees2[0]` has `lat` and `degrees`.
fn words_of(name: &str) -> Vec<String> {
    let own = name.rsplit('.').next().unwrap_or(name);
    let spaced: String =
        own.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter])).collect();
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// That of the first word which has one, as in `dayOfMonth`, unless a later word gives the unit, as in `angleInDegrees`.
fn meaning_of(variable: &Variable) -> Option<&'static Meaning> {
    if variable.role != Role::Value || matches!(variable.prim, Prim::Boolean | Prim::Char) {
        return None;
    }
    let words = words_of(&variable.name);
    let mut found = words.iter().filter_map(|word| MEANINGS.iter().find(|known| known.words.contains(&&**word)));
    let is_unit = |found: &&Meaning| found.words.contains(&"degrees") || found.words.contains(&"radians");
    let first = found.next()?;
    // An integer can't be a small fraction.
    Some(found.find(is_unit).unwrap_or(first)).filter(|found| variable.prim.num().is_floating() || found.first >= 1.0)
}

/// Whether the value fits what the variable's name says, if that says anything.
pub fn is_plausible(variable: &Variable, raw: u64) -> bool {
    let by_place = may_be_size(variable).then_some([-MAX_PLAIN_SIZE, MAX_PLAIN_SIZE]);
    let range = meaning_of(variable).map(|meaning| meaning.range).or(by_place);
    range.is_none_or(|[low, high]| (low..=high).contains(&Scalar(variable.prim, raw).number()))
}

/// Inside an object an `int` often is one.
fn may_be_size(variable: &Variable) -> bool {
    variable.prim == Prim::Int && variable.name.contains('.')
}

/// A plain value for the variable at `position`: small, positive, and unlike its neighbours.
pub fn ordinary(variable: &Variable, domain: &Domain, position: usize) -> u64 {
    let (step, cycle) = ((position % FLOATS.len()) as f64, position % UNEVEN_STEPS.len());
    let by_name =
        meaning_of(variable).map(|known| ((known.first + known.unit * UNEVEN_STEPS[cycle]) * 1e3).round() / 1e3);
    let wanted = by_name.unwrap_or(match (variable.role, variable.prim) {
        (_, Prim::Boolean) => 0.0,
        (Role::Scale, _) => 1.0,
        _ if may_be_size(variable) => 2.0 + step % 3.0,
        (_, Prim::Char) => f64::from(b'a') + step,
        (_, Prim::Float | Prim::Double) => FLOATS[position % FLOATS.len()],
        _ => 3.0 + 2.0 * step + INTEGER_OFFSETS[cycle] + 7.0 * (step / 8.0).floor(),
    });
    let raw = variable.usual.unwrap_or_else(|| from_double(wanted, variable.prim));
    if domain.contains(raw) { raw } else { within(domain, 0.75) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ordinary_number(name: &str, prim: Prim, position: usize) -> f64 {
        let variable = Variable::value(name.to_owned(), prim, None);
        Scalar(prim, ordinary(&variable, &Domain { prim, range: None }, position)).number()
    }

    #[test]
    fn neighbours_ascend_and_no_three_are_evenly_spaced() {
        for prim in [Prim::Double, Prim::Long] {
            let numbers: Vec<f64> = (0..23).map(|position| ordinary_number("x", prim, position)).collect();
            assert!(numbers.is_sorted_by(|a, b| a < b), "{numbers:?}");
            assert!(numbers.windows(3).all(|three| three[0] + three[2] != 2.0 * three[1]), "{numbers:?}");
        }
    }

    #[test]
    fn no_two_points_lie_on_a_diagonal() {
        let mut gaps: Vec<f64> = FLOATS.windows(2).map(|point| point[1] - point[0]).collect();
        gaps.sort_by(f64::total_cmp);
        assert!(gaps.is_sorted_by(|a, b| a < b), "{gaps:?}");
    }

    #[test]
    fn a_name_decides_by_its_whole_words() {
        let first = |name| ordinary_number(name, Prim::Double, 0);
        assert_eq!(["startLat1", "to.longitude", "angleInDegrees", "dayOfMonth"].map(first), [48.25, 11.5, 35.0, 12.0]);
        assert_eq!(["plate", "lat.x", "radius"].map(first), [2.5; 3]);
    }
}
