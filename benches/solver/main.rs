//! Measures the figures of docs/solver.md on generated conditions. Arguments choose sections by name.

use std::ops::Range;

use polywalk::bench::solver::{
    Engine, Features, Tier, edge_conditions_missed, explained_variance, fit_weights, percent_refuted, percent_solved,
};

const TIERS: [Tier; 4] = [Tier::Ordinary, Tier::Hard, Tier::Hashed, Tier::Thin];

fn main() {
    common::run_sections(&[("planted", planted_conditions), ("ablations", ablations), ("cost", cost_weights)]);
}

/// A thousand conditions for each tier. Each value of `POLYWALK_BENCH_SEED` gives others.
fn thousand_seeds() -> Range<u64> {
    let seed: u64 = std::env::var("POLYWALK_BENCH_SEED").map_or(100, |text| text.parse().expect("a whole number"));
    seed * 1_000..(seed + 1) * 1_000
}

fn planted_conditions() {
    for (tier, least) in TIERS.into_iter().zip([98.0, 95.0, 95.0, 97.0]) {
        let seeds = thousand_seeds();
        let new = percent_solved(Engine::Walk(Features::ALL), tier, seeds.clone(), 1_000_000);
        // Z3 takes seconds to give up on a thin polytope.
        let count = if matches!(tier, Tier::Thin) { 100 } else { 1_000 };
        let old = percent_solved(Engine::Walk2014, tier, seeds.start..seeds.start + count, 1_000_000);
        println!("{tier:?}: walk {new:.1}%, walk-2014 {old:.1}%");
        assert!(new >= least);
    }
}

fn ablations() {
    let all = Features::ALL;
    let variants = [
        ("nothing", all),
        ("the polytope", Features { polytope: false, ..all }),
        ("tabu", Features { tabu: false, ..all }),
        ("inversion", Features { inversion: false, ..all }),
        ("Levenberg-Marquardt", Features { newton: false, ..all }),
        ("bisection", Features { bracketing: false, ..all }),
        ("valleys", Features { valleys: false, ..all }),
        ("scanning", Features { scanning: false, ..all }),
        ("special values", Features { special_values: false, ..all }),
        ("intervals", Features { intervals: false, ..all }),
        ("splitting", Features { splitting: false, ..all }),
        ("enumeration", Features { enumeration: false, ..all }),
        ("Z3", Features { z3: false, ..all }),
    ];
    for (name, features) in variants {
        let engine = Engine::Walk(features);
        let [ordinary, hard, hashed, thin] = TIERS.map(|tier| percent_solved(engine, tier, thousand_seeds(), 50_000));
        let refuted = percent_refuted(engine, thousand_seeds(), 16_000);
        let missed = edge_conditions_missed(engine, 0..100_000, 50_000);
        println!(
            "without {name}: ordinary {ordinary:.1}%, hard {hard:.1}%, hashed {hashed:.1}%, thin {thin:.1}%, \
             refuted {refuted:.1}%, edge conditions missed {missed}"
        );
        assert!(ordinary > hard);
    }
}

fn cost_weights() {
    let weights = fit_weights(0..10_000);
    let share = explained_variance(10_000..12_000, &weights);
    println!("WEIGHTS = {weights:.2?}, which explain {share:.2} of the variance of other queries");
    assert!(share > 0.4);
}
