//! The share of planted conditions that each solver solves within a million evaluations.

use rand::SeedableRng;

use super::planted::{Planted, Tier};
use crate::solve::engine::{Attempt, Outcome, Random};
use crate::solve::machine::{Budget, Machine};
use crate::solve::smt::Smt;
use crate::solve::walk::{self, Features};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[test]
#[ignore]
fn dev() {
    let (count, evaluations, first, verbose) =
        (setting("N", 200), setting("E", 50_000), setting("S", 0), setting("V", 0));
    for tier in [Tier::Ordinary, Tier::Hard] {
        let (mut solved, mut total, mut ticks, mut within) = (0, 0, 0, [0; 4]);
        let time = std::time::Instant::now();
        for seed in first..first + count {
            let planted = Planted::new(tier, seed);
            let problem = planted.problem();
            let (mut functions, mut smt) = ((), Smt::default());
            let mut attempt = Attempt {
                machine: Machine::new(&problem, &problem.project(&planted.start), &mut functions, None),
                random: Random::seed_from_u64(seed ^ setting("R", 77)),
                smt: &mut smt,
                effort: 2,
                budget: Budget { evaluations, ticks: u64::MAX },
                observer: None,
            };
            let off = |c| std::env::var("OFF").unwrap_or_default().contains(c);
            let outcome = walk::solve(
                &mut attempt,
                Features {
                    z3: setting("Z", 0) == 1,
                    inversion: !off('i'),
                    newton: !off('n'),
                    bracketing: !off('b'),
                    special_values: !off('v'),
                    intervals: !off('r'),
                    splitting: !off('s'),
                },
            );
            assert_ne!(outcome, Outcome::Infeasible, "{tier:?} {seed}");
            let used = attempt.machine.spent.evaluations;
            total += used;
            ticks += attempt.machine.spent.ticks;
            if let Outcome::GaveUp(Some(nearest)) = outcome {
                if verbose > 0 {
                    attempt.machine.load(&nearest);
                    println!("--- {tier:?} {seed}");
                    let names: Vec<String> = planted
                        .domains
                        .iter()
                        .enumerate()
                        .map(|(i, d)| format!("{}{i}", d.prim.descriptor().to_ascii_lowercase()))
                        .collect();
                    for (g, goal) in problem.goals.iter().enumerate() {
                        if attempt.machine.holds(g) && goal.comparison.relation != jvm_interp::Relation::Eq {
                            continue;
                        }
                        let n = goal.comparison.num;
                        println!(
                            "  [{:.1e}] {}",
                            attempt.machine.residual(g)
                                / crate::solve::number::spacing(n, attempt.machine.values[goal.right]),
                            planted.arena.show(&goal.source, &names, 260).replace("Math.", "")
                        );
                    }
                    println!(
                        "  {}",
                        problem
                            .variables
                            .iter()
                            .zip(&nearest)
                            .map(|(v, &r)| format!(
                                "{}={:.5e}/{:.5e} ",
                                names[v.index],
                                crate::solve::number::real(v.num, r),
                                crate::solve::number::real(v.num, planted.solution[v.index])
                            ))
                            .collect::<String>()
                    );
                }
            } else {
                solved += 1;
                for (i, limit) in [100, 2000, 16000, 128000].into_iter().enumerate() {
                    within[i] += u32::from(used <= limit);
                }
            }
        }
        println!(
            "{tier:?}: {solved}/{count} {within:?} evals {total} ticks {:.2}s time {:.2?}",
            ticks as f64 / 1e9,
            time.elapsed()
        );
    }
}
