use clap::ValueEnum;

use super::model::{States, Transition};
use super::*;

fn model(transitions: &[(u32, u32, f64, f64)]) -> std::result::Result<Model, String> {
    let transition = |&(from, to, probability, cost)| Transition { from, to, probability, cost };
    Model::new(&transitions.iter().map(transition).collect::<Vec<_>>())
}

fn simulation(strategies: &[StrategyKind], repetitions: u32) -> Simulation {
    Simulation { strategies: strategies.to_vec(), repetitions, seed: 1 }
}

/// The least expected cost over every table from covered sets to paths, each costed on its own.
fn brute_force(model: &Model) -> f64 {
    let ends: Vec<usize> = (0..model.paths.len()).filter(|&path| model.paths[path].children.is_empty()).collect();
    let union = |chosen: u32| {
        let ends = ends.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1);
        ends.fold(0, |set, (_, &end)| set | model.paths[end].states)
    };
    let mut sets: Vec<States> = (0..1 << ends.len()).map(union).filter(|&set| set != model.all_states()).collect();
    sets.sort_unstable();
    sets.dedup();
    let cost_of = |mut table: usize| {
        let mut costs = vec![0.0; model.all_states() as usize + 1];
        for &set in sets.iter().rev() {
            let start = table % model.paths.len();
            table /= model.paths.len();
            let (mut cost, mut leaves) = (if start == 0 { 1.0 } else { model.paths[start].cost }, 0.0);
            for &end in ends.iter().filter(|&&end| model.prefixes(end).any(|prefix| prefix == start)) {
                let steps = model.prefixes(end).take_while(|&step| step != start);
                let chance: f64 = steps.map(|step| model.paths[step].probability).product();
                let next = set | model.paths[end].states;
                if next != set {
                    (cost, leaves) = (cost + chance * costs[next as usize], leaves + chance);
                }
            }
            costs[set as usize] = cost / leaves;
        }
        costs[0]
    };
    (0..model.paths.len().pow(sets.len() as u32)).map(cost_of).fold(f64::INFINITY, f64::min)
}

#[test]
fn figure_2_costs_3_at_best_and_at_random() {
    let figure_2 = model(&[(1, 2, 0.5, 2.0), (1, 3, 0.5, 2.0), (2, 4, 1.0, 1.0), (3, 4, 1.0, 1.0)]).unwrap();
    let outcome = simulation(&[StrategyKind::Random, StrategyKind::Dfs], 20_000).run(&figure_2, 0).unwrap();
    assert_eq!(outcome.optimum, 3.0);
    assert!((outcome.strategies[0].mean - 3.0).abs() < 0.05);
    assert_eq!(outcome.strategies[1].mean, 3.0);
}

#[test]
fn the_optimum_equals_brute_force() {
    let models = (3..=5).flat_map(|size| (0..40).map(move |number| simulation(&[], 1).random_model(size, number)));
    let tiny =
        models.filter(|model| (2..=3).contains(&model.paths.iter().filter(|path| path.children.is_empty()).count()));
    let mut checked = 0;
    for model in tiny {
        let (optimum, expected) = (Optimum::of(&model).unwrap().cost(), brute_force(&model));
        assert!((optimum / expected - 1.0).abs() < 1e-9, "{optimum} is not {expected}");
        checked += 1;
    }
    assert!(checked > 50);
}

#[test]
fn the_policy_solves_the_rare_branch_and_leaves_the_rest_to_chance() {
    let rare = model(&[(1, 2, 1e-4, 10.0), (1, 3, 0.9999, 10.0)]).unwrap();
    let optimum = Optimum::of(&rare).unwrap();
    let steps: Vec<(States, u32)> =
        optimum.policy().iter().map(|(set, step)| (*set, rare.paths[step.path].last)).collect();
    assert!(steps.contains(&(0b101, 1)) && steps.contains(&(0b011, 0)), "{steps:?}");
    assert!((optimum.cost() - 11.0).abs() < 0.01);
}

#[test]
fn no_strategy_beats_the_optimum() {
    let simulation = simulation(StrategyKind::value_variants(), 200);
    for (size, number) in [5, 10, 15].into_iter().flat_map(|size| (0..4).map(move |number| (size, number))) {
        let outcome = simulation.run(&simulation.random_model(size, number), number).unwrap();
        for Cost { name, mean, standard_error } in &outcome.strategies {
            // A sample this small misses the events of one in 10,000, and so does its standard error.
            assert!(mean + 4.0 * standard_error >= 0.99 * outcome.optimum, "{name}: {mean} < {}", outcome.optimum);
        }
    }
}

#[test]
fn a_bad_model_is_refused_with_its_cause() {
    for (transitions, cause) in [
        (&[(1, 2, 1.0, 1.0), (2, 1, 1.0, 1.0)][..], "on a cycle"),
        (&[(1, 3, 1.0, 1.0)], "to state 2"),
        (&[(1, 2, 0.5, 1.0)], "add up to 0.5"),
        (&[(1, 2, f64::NAN, 1.0)], "probability"),
        (&[(1, 2, 1.0, 0.0)], "cost"),
        (&[(0, 2, 1.0, 1.0)], "outside"),
        (&[(1, 2, 0.5, 1.0), (1, 2, 0.5, 1.0)], "twice"),
    ] {
        let message = model(transitions).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}
