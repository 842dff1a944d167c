//! Long conditions, and those with many variables.

use jvm_interp::{Bits, Prim};
use rand::{RngExt, SeedableRng};

use super::terms::{Inputs, Term};
use crate::expr::Constraint;
use crate::solve::engine::Random;
use crate::solve::problem::{Compiler, Slot};
use crate::solve::{Answer, SolverOptions, new_solver, simplify};

fn array(inputs: &Inputs, length: usize) -> Vec<Term<'_>> {
    (0..length).flat_map(|_| inputs.of::<1>(Prim::Int)).collect()
}

fn ascending(items: &[Term]) -> Vec<Constraint> {
    items.windows(2).map(|pair| pair[0].lt(pair[1])).collect()
}

#[test]
fn a_chain_of_a_million_terms_overflows_no_stack() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Int);
    let chain = (0..500_000).fold(x, |chain, _| chain * 31 + y);
    let [x, y]: [i32; 2] = inputs.model(&[chain.eq(42)], 1);
    assert_eq!((0..500_000).fold(x, |chain, _| chain.wrapping_mul(31).wrapping_add(y)), 42);
}

#[test]
fn dependencies_are_exact_among_many_variables() {
    let (inputs, mut random) = (Inputs::default(), Random::seed_from_u64(1));
    let mut terms = array(&inputs, 200);
    for _ in 0..400 {
        let [a, b] = [(); 2].map(|()| terms[random.random_range(0..terms.len())]);
        terms.push(a * b + 3);
    }
    let constraints: Vec<_> = terms.chunks(2).rev().map(|pair| pair[0].lt(pair[1])).collect();
    let problem = Compiler::default().compile(&inputs.arena.borrow(), &inputs.domains.borrow(), &constraints);
    for (position, variable) in problem.variables.iter().enumerate() {
        let is_fed = problem.fed_by(|slot| slot == variable.slot);
        assert!((0..is_fed.len()).all(|slot| problem.depends_on(slot, position) == is_fed[slot]));
        let (cone, fed) = (problem.cone(position), problem.computed.iter().filter(|&&slot| is_fed[slot as Slot]));
        assert!(cone.steps.iter().map(|step| &step.slot).eq(fed));
        for (goal, sides) in problem.goals.iter().enumerate() {
            let is_involved = is_fed[sides.left] || is_fed[sides.right];
            assert_eq!(cone.goals.binary_search(&(goal as u32)).is_ok(), is_involved);
            assert_eq!(problem.variables_of(goal).binary_search(&position).is_ok(), is_involved);
        }
    }
}

#[test]
fn the_last_pair_of_a_long_sorted_array_is_swapped() {
    let inputs = Inputs::default();
    let mut constraints = ascending(&array(&inputs, 100_000));
    constraints[99_998] = constraints[99_998].negated();
    let (mut solver, start) = (new_solver(&SolverOptions::default(), 1, None), Vec::from_iter(0..100_000));
    let Answer::Model(values) = inputs.solve_with(&mut *solver, &constraints, &start, 0, &mut ()) else { panic!() };
    assert!(values[..99_999].is_sorted_by(|&a, &b| (a as i32) < b as i32));
    assert!(values[99_998] as i32 >= values[99_999] as i32);
}

#[test]
fn a_condition_on_a_whole_array_keeps_to_its_budget() {
    const LENGTH: usize = 3_000;
    let inputs = Inputs::default();
    let squares = array(&inputs, LENGTH).into_iter().map(|item| item * item);
    let sum = squares.reduce(|sum, square| sum + square).unwrap();
    // No square leaves 2 when it is divided by 4, which the least effort can't show.
    let constraints = [(sum * sum).eq(123_456_790)];
    for seed in 0..10 {
        let mut solver = new_solver(&SolverOptions::default(), seed, None);
        let answer = inputs.solve_with(&mut *solver, &constraints, &[1; LENGTH], 0, &mut ());
        // The budget is 150 units of work for each item. One step may overrun it.
        assert!(matches!(answer, Answer::GaveUp { .. }) && solver.work() < 400 * LENGTH as u64, "{}", solver.work());
    }
}

#[test]
fn a_long_array_is_simplified() {
    let inputs = Inputs::default();
    let constraints: Vec<_> = array(&inputs, 5_000).windows(2).map(|pair| pair[0].ne(pair[1])).collect();
    let (values, variables) = (Vec::from_iter(987_654_321..987_659_321), Vec::from_iter(0..5_000));
    let simple = simplify(&inputs.arena.borrow(), &inputs.domains.borrow(), &constraints, &values, &variables, &mut ());
    assert!(simple.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(simple.into_iter().all(|raw| i32::from_raw(raw).abs() <= 1_000));
}
