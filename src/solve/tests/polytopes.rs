//! Conditions whose linear constraints leave little room.

use jvm_interp::{MathFn, Prim};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::terms::{Inputs, Term};
use crate::expr::Constraint;
use crate::solve::engine::Random;
use crate::solve::generated::planted::{Planted, Tier};
use crate::solve::machine::Machine;
use crate::solve::number::nearest;
use crate::solve::polytope::is_confining;
use crate::solve::problem::Compiler;
use crate::solve::walk::draw;
use crate::solve::{
    Answer, Domain, Event, Query, Range, SolverKind, SolverOptions, StepKind, new_solver, polytope_outline,
};

pub fn sum<'a>(terms: &[Term<'a>], coefficients: &[i32]) -> Term<'a> {
    terms.iter().zip(coefficients).map(|(&term, &coefficient)| term * coefficient).reduce(|a, b| a + b).unwrap()
}

pub fn within(terms: &[Term], size: i32) -> Vec<Constraint> {
    terms.iter().flat_map(|term| [term.ge(-size), term.le(size)]).collect()
}

/// The answer, the work and the events.
fn watch(planted: &Planted, kind: SolverKind, is_watched: bool) -> (Answer, u64, Vec<Event>) {
    let Planted { arena, domains, constraints, start, .. } = planted;
    let query = Query { arena, domains, constraints, start, effort: 0 };
    let (mut solver, mut events) =
        (new_solver(&SolverOptions { kind, ..SolverOptions::default() }, 1, None), Vec::new());
    let answer = if is_watched {
        solver.explain(&query, &mut (), &mut |event| events.push(event))
    } else {
        solver.solve(&query, &mut ())
    };
    (answer, solver.work(), events)
}

#[test]
fn the_only_whole_solution_of_a_system_is_found() {
    let inputs = Inputs::default();
    let terms: [Term; 5] = inputs.of(Prim::Int);
    let (solution, mut constraints) = ([412, -87, 655, -901, 238], within(&terms, 1_000));
    for row in [[71, -23, 58, 19, -94], [-37, 83, 11, -67, 29], [53, 47, -79, 31, 13], [17, -61, -43, 89, 73]] {
        constraints.push(sum(&terms, &row).eq(row.iter().zip(solution).map(|(a, b)| a * b).sum::<i32>()));
    }
    assert_eq!(inputs.model::<i32, 5>(&constraints, 0), solution);
}

#[test]
fn equalities_that_fix_every_variable_leave_no_direction_to_move_in() {
    let inputs = Inputs::default();
    let [x, y, z] = inputs.of(Prim::Double);
    let constraints = [(x + y + z).eq(6.0), (x - y * 2.0 + z * 3.0).eq(6.0), (x * 5.0 + y - z).eq(4.0)];
    let point: [f64; 3] = inputs.model(&constraints, 0);
    assert!(point.iter().zip([1.0, 2.0, 3.0]).all(|(found, exact)| (found - exact).abs() < 1e-12), "{point:?}");
    let beside = [&constraints[..], &[(x * y).math(MathFn::Sin).lt(0.0)]].concat();
    assert!(!matches!(inputs.solve(SolverKind::Walk, &beside, 0), Answer::Model(_)));
}

#[test]
fn a_polytope_that_is_empty_for_whole_numbers_may_hold_sums_that_wrap() {
    let inputs = Inputs::default();
    let [a, b, c] = inputs.of(Prim::Int);
    let constraints = [a.gt(0), b.gt(0), c.gt(0), (a + b + c).lt(0), (a - b).eq(12_345), (b - c).eq(678)];
    let [a, b, c]: [i32; 3] = inputs.model(&constraints, 1);
    assert!(i64::from(a) + i64::from(b) + i64::from(c) > i32::MAX.into() && (a - b, b - c) == (12_345, 678));
}

#[test]
fn a_polytope_that_is_empty_for_real_numbers_may_hold_sums_that_round() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Double);
    let [x, y]: [f64; 2] = inputs.model(&[(x + y).eq(x), y.gt(1.0), (x - y).gt(0.0), x.lt(1e300)], 1);
    assert!(x + y == x && y > 1.0);
}

#[test]
fn a_solution_that_needs_a_nan_is_found_outside_the_polytope() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Double);
    let [x, y]: [f64; 2] = inputs.model(&[(x + y).lt(1.0).negated(), (x - y).gt(1.0).negated(), (x * y).ne(x * y)], 0);
    assert!((x * y).is_nan());
}

#[test]
fn steps_keep_the_linear_constraints_once_they_hold() {
    let mut steps_inside = 0;
    for planted in (0..30).map(|seed| Planted::new(Tier::Thin, seed)) {
        let (answer, _, events) = watch(&planted, SolverKind::Walk, true);
        let (problem, mut functions) = (planted.problem(), ());
        let mut machine = Machine::new(&problem, &problem.project(&planted.solution), &mut functions, None);
        // A walk that fails ends with a search outside.
        for part in
            events.split(|event| matches!(event, Event::Slice { .. })).filter(|_| matches!(answer, Answer::Model(_)))
        {
            let is_entry = |event: &&Event| matches!(event, Event::Step { kind: StepKind::Polytope, .. });
            for event in part.iter().skip_while(|event| !is_entry(event)) {
                let Event::Step { values, .. } = event else { continue };
                let mut point = planted.solution.clone();
                values.iter().for_each(|&(index, raw)| point[index] = raw);
                machine.load(&problem.project(&point));
                let is_rounding =
                    |goal: usize| problem.goals[goal].is_floating_equality() && machine.residual(goal).abs() < 1e-4;
                assert!(
                    problem.linear_goals().into_iter().all(|goal| machine.holds(goal) || is_rounding(goal)),
                    "{event:?}"
                );
                steps_inside += 1;
            }
        }
    }
    assert!(steps_inside > 100, "{steps_inside}");
}

#[test]
fn bounds_and_one_inequality_are_not_worth_a_polytope() {
    let inputs = Inputs::default();
    let [x, y] = inputs.of(Prim::Double);
    let is_worth_it = |last: Constraint| {
        let constraints = [x.gt(2.0), y.lt(9.0), x.lt(y), last];
        is_confining(&Compiler::default().compile(&inputs.arena.borrow(), &inputs.domains.borrow(), &constraints))
    };
    assert_eq!([(x * y).eq(7.0), (x + y).ne(7.0), (x + y).gt(7.0)].map(is_worth_it), [false, false, true]);
}

#[test]
fn observers_see_rejected_neighbours_and_tabu_marks_and_change_nothing() {
    for (kind, tier) in
        [(SolverKind::Walk, Tier::Thin), (SolverKind::Walk, Tier::Hard), (SolverKind::Walk2014, Tier::Hashed)]
    {
        let (mut marks, mut neighbours) = (0, 0);
        for planted in (0..8).map(|seed| Planted::new(tier, seed)) {
            let [(answer, work, events), unwatched] = [true, false].map(|is_watched| watch(&planted, kind, is_watched));
            assert_eq!((answer, work), (unwatched.0, unwatched.1));
            for event in events {
                marks += usize::from(matches!(event, Event::Tabu { .. }));
                if let Event::Step { values, rejected, .. } = event {
                    assert!(rejected.len() <= 6 && rejected.iter().all(|neighbour| neighbour.values != values));
                    neighbours += rejected.len();
                }
            }
        }
        assert!(marks > 0 && neighbours > 0, "{kind:?} on {tier:?}: {marks} marks, {neighbours} neighbours");
    }
}

/// Sums of any types, with coefficients and values of any size. Some rows repeat, and some variables can't move.
fn awkward_system(inputs: &Inputs, random: &mut Random) -> (Vec<Constraint>, Vec<u64>) {
    let prims = [Prim::Byte, Prim::Char, Prim::Int, Prim::Int, Prim::Long, Prim::Float, Prim::Double, Prim::Double];
    let mut draw_size = || [3, 10, 10, 30, 62][random.random_range(0..5)];
    let (value_bits, coefficient_bits) = (draw_size(), draw_size() / 2);
    let number = |random: &mut Random, bits: i32| {
        let size = draw::magnitude(random, -bits / 2, bits);
        draw::signed(random, size)
    };
    let (mut terms, mut solution) = (Vec::new(), Vec::new());
    for _ in 0..random.random_range(2..8) {
        let prim = *prims.choose(random).unwrap();
        terms.extend(inputs.of::<1>(prim));
        let domain = &mut inputs.domains.borrow_mut()[solution.len()];
        let raw = Range::of_domain(domain).clamp(prim.num(), nearest(prim.num(), number(random, value_bits)));
        domain.range = random.random_ratio(1, 5).then_some((raw, raw));
        solution.push(raw);
    }
    let mut constraints = Vec::new();
    for _ in 0..random.random_range(1..8) {
        let prim = *prims[2..].choose(random).unwrap();
        let constant = |raw| inputs.arena.borrow_mut().constant(prim.num(), raw);
        let products = terms.iter().filter_map(|&term| {
            let coefficient = constant(nearest(prim.num(), number(random, coefficient_bits)));
            let from = inputs.arena.borrow().num(term.id);
            let is_used = random.random_ratio(3, 4) && (prim.num().is_floating() || !from.is_floating());
            is_used.then(|| if from == prim.num() { term } else { term.cast(prim) } * coefficient)
        });
        let Some(sum) = products.reduce(|a, b| a + b) else { continue };
        let probe = [sum.eq(sum)];
        let problem = Compiler::default().compile(&inputs.arena.borrow(), &inputs.domains.borrow(), &probe);
        let raw = Machine::new(&problem, &problem.project(&solution), &mut (), None).values[problem.goals[0].left];
        let value = constant(raw);
        let choices = [sum.eq(value), sum.le(value), sum.ge(value)];
        constraints.extend(choices.sample(random, 2).take(random.random_range(1..=2)));
    }
    (constraints, solution)
}

#[test]
fn awkward_systems_are_mostly_solved_and_never_refuted() {
    let (count, mut solved) = (2_000, 0);
    for seed in 0..count {
        let (inputs, mut random) = (Inputs::default(), Random::seed_from_u64(seed));
        let (constraints, solution) = awkward_system(&inputs, &mut random);
        let special = |domain: &Domain| {
            let raw = *draw::special_values(domain.prim.num()).choose(&mut random).unwrap();
            Range::of_domain(domain).clamp(domain.prim.num(), raw)
        };
        let start: Vec<u64> = inputs.domains.borrow().iter().map(special).collect();
        let mut solver = new_solver(&SolverOptions::default(), seed, None);
        let answer = inputs.solve_with(&mut *solver, &constraints, &start, 0, &mut ());
        assert_ne!(answer, Answer::Infeasible, "seed {seed} has the solution {solution:?}");
        solved += u64::from(matches!(answer, Answer::Model(_)));
    }
    assert!(solved > count * 85 / 100, "{solved}");
}

#[test]
fn an_outline_is_the_projection_on_two_variables() {
    let inputs = Inputs::default();
    let [x, y, z] = inputs.of(Prim::Double);
    let constraints = &[z.ge(0.0), x.ge(1.0), y.ge(2.0), (x + y + z).eq(10.0), (x * y).gt(20.0)];
    let (arena, domains) = (&*inputs.arena.borrow(), &*inputs.domains.borrow());
    let corners = |window| {
        let corners =
            polytope_outline(&Query { arena, domains, constraints, start: &[0; 3], effort: 0 }, [0, 1], window)?;
        let mut corners: Vec<_> =
            corners.iter().map(|corner| corner.map(|value| (value * 1e3).round() as i32)).collect();
        corners.sort_unstable();
        Some(corners)
    };
    assert_eq!(corners([[-20.0, 20.0], [0.0, 99.0]]).unwrap(), [[1_000, 2_000], [1_000, 9_000], [8_000, 2_000]]);
    assert_eq!(
        corners([[5.0, 20.0], [0.0, 4.0]]).unwrap(),
        [[5_000, 2_000], [5_000, 4_000], [6_000, 4_000], [8_000, 2_000]]
    );
    assert_eq!(corners([[9.0, 20.0], [0.0, 99.0]]), None);
}
