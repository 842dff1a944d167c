//! Quick versions of the measurements in `benches/solver`, which notice when a change makes the solver much worse.

use crate::solve::cost::WEIGHTS;
use crate::solve::generated::cost_fit::explained_variance;
use crate::solve::generated::planted::Tier;
use crate::solve::generated::success_rates::{Engine, percent_solved};
use crate::solve::walk::Features;

#[test]
fn most_planted_conditions_are_solved_quickly() {
    for (tier, least) in [(Tier::Ordinary, 96.0), (Tier::Hard, 88.0), (Tier::Hashed, 92.0), (Tier::Thin, 92.0)] {
        let share = percent_solved(Engine::Walk(Features::ALL), tier, 0..100, 20_000);
        assert!(share >= least, "{tier:?}: {share}%");
    }
}

#[test]
fn the_cost_estimate_follows_the_counted_work() {
    let share = explained_variance(1_000_000..1_000_200, &WEIGHTS);
    assert!(share > 0.4, "the weights explain only {share:.2} of the variance: fit them again");
}
