//! Enumerating a polytope's whole points, held to trying every point of its box.

use jvm_interp::{Comparison, MathFn, Op, Prim, Relation};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::polytopes::{sum, within};
use super::terms::{Inputs, Term};
use crate::expr::Constraint;
use crate::solve::engine::{Outcome, Random};
use crate::solve::interval::{Bounds, Care};
use crate::solve::machine::{Machine, Work};
use crate::solve::number::wrap;
use crate::solve::polytope::enumerate;
use crate::solve::problem::{Compiler, Problem};
use crate::solve::{Answer, SolverOptions, new_solver};

const SIDE: i64 = 7;

fn dot(row: &[i32], point: &[i32]) -> i32 {
    row.iter().zip(point).map(|(a, b)| a * b).sum()
}

fn compile(inputs: &Inputs, constraints: &[Constraint]) -> Problem {
    Compiler::default().compile(&inputs.arena.borrow(), &inputs.domains.borrow(), constraints)
}

fn enumerated(problem: &Problem, bounds: &Bounds) -> Outcome {
    let start: Vec<u64> = problem.variables.iter().map(|variable| variable.range.clamp(variable.num, 0)).collect();
    enumerate(&mut Machine::new(problem, &start, &mut (), None), bounds, Work::of(100_000, problem))
}

/// A sum of `terms`, of which some are shifted, negated or cast. A few are large enough to wrap.
fn awkward_sum<'a>(terms: &[Term<'a>], random: &mut Random) -> Term<'a> {
    let mut product = |&term: &Term<'a>| match random.random_range(0..16) {
        0 => term << random.random_range(0..40),
        1 => term * random.random::<i32>(),
        2 => term.map(Op::Neg),
        3 => (term.cast(Prim::Long) * 5_000_i64).cast(Prim::Int),
        4 => term.cast(Prim::Byte),
        _ => term * random.random_range(-9..=9),
    };
    let sum = terms.iter().map(&mut product).collect::<Vec<_>>().into_iter();
    let sum = sum.reduce(|a, b| if random.random() { a + b } else { a - b }).unwrap();
    if random.random_ratio(1, 4) { sum.cast(Prim::Long) } else { sum }
}

/// Constraints that pass close by one point of a small box, which may lie where sums wrap. Gives its least corner too.
fn small_system(inputs: &Inputs, random: &mut Random) -> (Vec<Constraint>, [i64; 4]) {
    let terms: [Term; 4] = inputs.of(Prim::Int);
    let corner = [(); 4].map(|()| *[-3, -3, -3, 100, -70_000, i64::from(i32::MAX) / 3].choose(random).unwrap());
    for (domain, low) in inputs.domains.borrow_mut().iter_mut().zip(corner) {
        domain.range = Some((low as u64, (low + SIDE - 1) as u64));
    }
    let near = corner.map(|low| (low + random.random_range(0..SIDE)) as u64);
    let mut sides: Vec<Term> = (0..random.random_range(2..6)).map(|_| awkward_sum(&terms, random)).collect();
    sides.push(terms[0] * terms[1] % 5 + terms[2] * terms[3] % 3);
    let constrain = |side: Term| {
        let probe = compile(inputs, &[side.eq(side)]);
        let value = Machine::new(&probe, &probe.project(&near), &mut (), None).values[probe.goals[0].left];
        let num = probe.goals[0].comparison.num;
        let right = inputs.arena.borrow_mut().constant(num, wrap(num, value as i64 + random.random_range(-1..=1)));
        let relation = *[Relation::Eq, Relation::Lt, Relation::Le, Relation::Gt, Relation::Ge].choose(random).unwrap();
        Constraint { comparison: Comparison::new(num, relation), left: side.id, right }
    };
    (sides.into_iter().map(constrain).collect(), corner)
}

fn has_solution(problem: &Problem, corner: [i64; 4]) -> bool {
    let mut functions = ();
    let mut machine = Machine::new(problem, &vec![0; problem.variables.len()], &mut functions, None);
    (0..SIDE.pow(4)).any(|number| {
        let point = [0, 1, 2, 3].map(|axis| (corner[axis] + number / SIDE.pow(axis as u32) % SIDE) as u64);
        machine.load(&problem.project(&point));
        machine.is_solved()
    })
}

#[test]
fn it_agrees_with_trying_every_point() {
    let (mut solved, mut refuted) = (0, 0);
    for seed in 0..4_000 {
        let inputs = Inputs::default();
        let (constraints, corner) = small_system(&inputs, &mut Random::seed_from_u64(seed));
        let problem = compile(&inputs, &constraints);
        let outcome = enumerated(&problem, &Bounds::new(&problem));
        if !matches!(outcome, Outcome::GaveUp(_)) {
            assert_eq!(outcome != Outcome::Infeasible, has_solution(&problem, corner), "seed {seed}");
            *(if outcome == Outcome::Infeasible { &mut refuted } else { &mut solved }) += 1;
        }
    }
    assert!(solved > 500 && refuted > 500, "{solved} solved, {refuted} refuted");
}

#[test]
fn it_finds_the_one_point_that_a_hash_picks_from_a_thin_polytope() {
    let mut solved = 0;
    for seed in 0..100 {
        let (inputs, mut random) = (Inputs::default(), Random::seed_from_u64(seed));
        let terms: [Term; 12] = inputs.of(Prim::Int);
        let (point, mut constraints) = (terms.map(|_| random.random_range(-999..=999)), within(&terms, 1_000));
        for slack in [0, 0, 0, 0, 0, 0, 20, 20, 30, 30, 40] {
            let row = terms.map(|_| random.random_range(-8..=8));
            let shifted = sum(&terms, &row) - (dot(&row, &point) + random.random_range(-slack..=slack));
            constraints.extend(within(&[shifted], slack));
        }
        let hash = terms.into_iter().reduce(|hash, term| (hash * 31) ^ term).unwrap();
        constraints.push(hash.eq(point.into_iter().reduce(|hash, value| hash.wrapping_mul(31) ^ value).unwrap()));
        let problem = compile(&inputs, &constraints);
        let mut bounds = Bounds::new(&problem);
        assert!(bounds.narrow(&problem, 2, Care::Quick).is_ok());
        let outcome = enumerated(&problem, &bounds);
        assert_ne!(outcome, Outcome::Infeasible, "seed {seed}");
        solved += u32::from(outcome == Outcome::Solved(point.map(|value| value as u64).to_vec()));
    }
    assert!(solved >= 90, "{solved}");
}

#[test]
fn a_condition_that_no_point_of_a_thin_polytope_meets_is_infeasible() {
    let inputs = Inputs::default();
    let terms: [Term; 6] = inputs.of(Prim::Int);
    let (point, mut constraints) = ([412, -87, 655, -901, 238, 17], within(&terms, 1_000));
    let rows = [[71, -23, 58, 19, -94, 5], [-37, 83, 11, -67, 29, 41], [53, 47, -79, 31, 13, -59]];
    let slabs = [[17, -61, -43, 89, 73, 7], [3, 97, -19, -53, 61, 79], [-83, 2, 37, 11, -47, 67]];
    constraints.extend(rows.map(|row| sum(&terms, &row).eq(dot(&row, &point))));
    constraints.extend(slabs.iter().flat_map(|row| within(&[sum(&terms, row) - dot(row, &point)], 500)));
    // The point is the only one, and the sine of 412 is -0.44.
    let sine = terms[0].cast(Prim::Double).math(MathFn::Sin);
    assert_eq!(inputs.model::<i32, 6>(&[&constraints[..], &[sine.lt(0.0)]].concat(), 0), point);
    constraints.push(sine.gt(0.0));
    let (mut solver, start) = (new_solver(&SolverOptions::default(), 1, None), point.map(|value| value as u64));
    assert_eq!(inputs.solve_with(&mut *solver, &constraints, &start, 1, &mut ()), Answer::Infeasible);
}
