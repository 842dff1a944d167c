//! Holds each lane of a batch to `apply`, and to the evaluation of one point at a time.

use jvm_interp::{Comparison, Num, Prim, apply};
use rand::{RngExt, SeedableRng};

use super::terms::Inputs;
use crate::expr::{Arena, Constraint};
use crate::solve::Domain;
use crate::solve::batch::Batch;
use crate::solve::engine::Random;
use crate::solve::generated::edge_values::{RELATIONS, edge_value};
use crate::solve::generated::planted::{NUMS, Planted, Tier, operators};
use crate::solve::kernel::{Code, LANES, Lanes, count_misses, evaluate_lanes};
use crate::solve::machine::Machine;
use crate::solve::number::is_nan;
use crate::solve::problem::{Compiler, Problem};

fn edge_value_lanes(random: &mut Random, num: Num) -> Lanes {
    std::array::from_fn(|_| edge_value(random, num))
}

#[test]
fn lanes_compute_what_apply_does() {
    let (mut random, mut results) = (Random::seed_from_u64(1), [0; LANES]);
    for op in operators().into_iter().filter(|&op| !matches!(Code::of(op), Code::Other)) {
        for _ in 0..200 {
            let [a, b] = [0, 1].map(|position| edge_value_lanes(&mut random, op.operand(position)));
            assert!(evaluate_lanes(Code::of(op), &a, &b, &mut results));
            for ((a, b), result) in a.into_iter().zip(b).zip(results) {
                // Which of two NaNs comes through is open in Java, and in Rust.
                let is_either_nan = op.arity() == 2 && [a, b, result].iter().all(|&raw| is_nan(op.result(), raw));
                assert!(is_either_nan || result == apply(op, [a, b, 0]), "{op:?} of {a:x} and {b:x} is {result:x}");
            }
        }
    }
}

#[test]
fn lanes_compare_as_java_does() {
    let mut random = Random::seed_from_u64(2);
    let plain = NUMS.into_iter().flat_map(|num| RELATIONS.map(|relation| Comparison::new(num, relation)));
    for comparison in plain.flat_map(|comparison| [comparison, comparison.negated()]) {
        for _ in 0..100 {
            let ([left, right], mut misses) =
                ([(); 2].map(|()| edge_value_lanes(&mut random, comparison.num)), [5; LANES]);
            count_misses(comparison, &left, &right, &mut misses);
            let expected = std::array::from_fn(|lane| if comparison.holds(left[lane], right[lane]) { 5 } else { 6 });
            assert_eq!(misses, expected, "{comparison:?}");
        }
    }
}

/// Moves through several batches, so that what one leaves behind would show in the next.
/// Whether batches suit the problem at all.
fn check_batches(random: &mut Random, problem: &Problem, start: &[u64]) -> bool {
    let mut functions = ();
    let mut machine = Machine::new(problem, &problem.project(start), &mut functions, None);
    let Some(mut batch) = Batch::new(&machine) else { return false };
    for _ in 0..6 {
        let variable = random.random_range(0..problem.variables.len());
        let values = edge_value_lanes(random, problem.variables[variable].num);
        batch.evaluate(&mut machine, variable, &values);
        for (lane, raw) in values.into_iter().enumerate() {
            machine.set(variable, raw);
            let goals = problem.cone(variable).goals.iter().map(|&goal| goal as usize);
            assert_eq!(batch.misses()[lane], goals.clone().filter(|&goal| !machine.holds(goal)).count() as u64);
            for goal in goals {
                let [ours, theirs] = [batch.residual(&problem.goals[goal], lane), machine.residual(goal)];
                assert!(ours.to_bits() == theirs.to_bits() || (ours.is_nan() && theirs.is_nan()), "{ours} {theirs}");
            }
        }
    }
    true
}

#[test]
fn a_batch_agrees_with_its_points_one_by_one() {
    let mut random = Random::seed_from_u64(3);
    let conditions = (0..500).map(|seed| Planted::new(Tier::Ordinary, seed));
    let checked = conditions.filter(|planted| check_batches(&mut random, &planted.problem(), &planted.start)).count();
    assert!(checked > 350, "{checked}");
}

#[test]
fn a_batch_has_every_operator() {
    let mut random = Random::seed_from_u64(4);
    for op in operators() {
        let mut arena = Arena::default();
        let domains = [0, 1, 2].map(|position| Domain { prim: op.operand(position).prim(), range: None });
        let operands = [0, 1, 2].map(|index| arena.variable(index, domains[index as usize].prim));
        let (left, right) = (arena.apply(op, &operands[..op.arity()]), arena.constant(op.result(), 0));
        let constraint = Constraint { comparison: Comparison::new(op.result(), RELATIONS[2]), left, right };
        assert!(check_batches(&mut random, &Compiler::default().compile(&arena, &domains, &[constraint]), &[0; 3]));
    }
}

#[test]
fn a_batch_reads_tables() {
    let inputs = Inputs::default();
    let [i, j] = inputs.of(Prim::Int);
    let constraints = [((i - j).select_from(&[4, -1, 7, 0]) * j).gt(i)];
    let problem = Compiler::default().compile(&inputs.arena.borrow(), &inputs.domains.borrow(), &constraints);
    assert!(check_batches(&mut Random::seed_from_u64(5), &problem, &[0, 0]));
}
