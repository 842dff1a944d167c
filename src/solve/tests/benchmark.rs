//! How many planted conditions each solver solves.

use std::ops::Range;

use rand::SeedableRng;

use super::needle::Needle;
use super::planted::{Planted, Tier, operators};
use crate::solve::engine::{Attempt, Outcome, Random};
use crate::solve::machine::{Machine, Work};
use crate::solve::problem::Problem;
use crate::solve::smt::Smt;
use crate::solve::walk::{self, Features};
use crate::solve::{SolverOptions, published};

const TIERS: [Tier; 3] = [Tier::Ordinary, Tier::Hard, Tier::Hashed];

type Engine<'a> = &'a dyn Fn(&mut Attempt) -> Outcome;

/// Runs `engine` from `start`. A model counts only if it came within the evaluations, other work included.
fn outcome(engine: Engine, problem: &Problem, start: &[u64], evaluations: u64, seed: u64) -> Outcome {
    let (mut functions, mut smt) = ((), Smt::default());
    let mut attempt = Attempt {
        machine: Machine::new(problem, &problem.project(start), &mut functions, None),
        random: Random::seed_from_u64(!seed),
        smt: &mut smt,
        effort: 1,
        budget: Work { evaluations, ticks: u64::MAX },
        observer: None,
    };
    match engine(&mut attempt) {
        Outcome::Solved(_) if attempt.machine.spent.evaluations > evaluations => Outcome::GaveUp(None),
        Outcome::Solved(point) => {
            attempt.machine.load(&point);
            assert!(attempt.machine.is_solved() && attempt.machine.is_within_domains(), "seed {seed}");
            Outcome::Solved(point)
        }
        outcome => outcome,
    }
}

fn percentage(seeds: Range<u64>, counts: impl FnMut(&u64) -> bool) -> f64 {
    100.0 * seeds.clone().filter(counts).count() as f64 / seeds.count() as f64
}

fn solved_share(engine: Engine, tier: Tier, seeds: Range<u64>, evaluations: u64) -> f64 {
    percentage(seeds, |&seed| {
        let planted = Planted::new(tier, seed);
        let outcome = outcome(engine, &planted.problem(), &planted.start, evaluations, seed);
        assert_ne!(outcome, Outcome::Infeasible, "{tier:?} {seed} has a solution");
        matches!(outcome, Outcome::Solved(_))
    })
}

fn default_walk(attempt: &mut Attempt) -> Outcome {
    walk::solve(attempt, Features::ALL)
}

/// A thousand conditions for each tier. Each value of `POLYWALK_BENCH_SEED` gives others.
fn thousand_seeds() -> Range<u64> {
    let seed: u64 = std::env::var("POLYWALK_BENCH_SEED").map_or(100, |text| text.parse().expect("a whole number"));
    seed * 1_000..(seed + 1) * 1_000
}

#[test]
fn most_planted_conditions_are_solved_quickly() {
    for (tier, least) in TIERS.into_iter().zip([96.0, 88.0, 92.0]) {
        let share = solved_share(&default_walk, tier, 0..100, 20_000);
        assert!(share >= least, "{tier:?}: {share}%");
    }
}

#[test]
#[ignore = "a measurement: see docs/solver.md"]
fn planted_conditions() {
    let published = |attempt: &mut Attempt| published::solve(attempt, &SolverOptions::default());
    for (tier, least) in TIERS.into_iter().zip([98.0, 95.0, 95.0]) {
        let [new, old] =
            [&default_walk as Engine, &published].map(|engine| solved_share(engine, tier, thousand_seeds(), 1_000_000));
        println!("{tier:?}: walk {new:.1}%, walk-2014 {old:.1}%");
        assert!(new >= least);
    }
}

#[test]
#[ignore = "a measurement: see docs/solver.md"]
fn ablations() {
    let (all, operators) = (Features::ALL, operators());
    let variants = [
        ("nothing", all),
        ("inversion", Features { inversion: false, ..all }),
        ("Levenberg-Marquardt", Features { newton: false, ..all }),
        ("bracketing", Features { bracketing: false, ..all }),
        ("scanning", Features { scanning: false, ..all }),
        ("special values", Features { special_values: false, ..all }),
        ("intervals", Features { intervals: false, ..all }),
        ("splitting", Features { splitting: false, ..all }),
        ("Z3", Features { z3: false, ..all }),
    ];
    for (name, features) in variants {
        let engine = |attempt: &mut Attempt| walk::solve(attempt, features);
        let [ordinary, hard, hashed] = TIERS.map(|tier| solved_share(&engine, tier, thousand_seeds(), 50_000));
        let refuted = percentage(thousand_seeds(), |&seed| {
            let path = Planted::flipped_path(seed);
            outcome(&engine, &path.problem(), &path.solution, 16_000, seed) == Outcome::Infeasible
        });
        let missed = (0..100_000).filter(|&seed| {
            let needle = Needle::new(&mut Random::seed_from_u64(seed), &operators);
            matches!(outcome(&engine, &needle.problem(), &needle.start, 50_000, seed), Outcome::GaveUp(_))
        });
        println!(
            "without {name}: ordinary {ordinary:.1}%, hard {hard:.1}%, hashed {hashed:.1}%, refuted {refuted:.1}%, \
             needles missed {}",
            missed.count()
        );
        assert!(ordinary > hard);
    }
}
