//! Holds everything that reasons about operators to `apply`.

use clap::ValueEnum;
use jvm_interp::{Comparison, Num, Op, Relation, apply};

use rand::{RngExt, SeedableRng};

use crate::expr::{Arena, Constraint};
use crate::solve::engine::Random;
use crate::solve::generated::edge_values::{EdgeCondition, RELATIONS, edge_value};
use crate::solve::generated::planted::{NUMS, operators};
use crate::solve::interval::{Bounds, Care, Range, has_contradictory_order, image};
use crate::solve::machine::Machine;
use crate::solve::number::{from_rank, limits, nearest, stepped, width};
use crate::solve::problem::Compiler;
use crate::solve::smt::{Encoding, Opaque, Smt, Verdict};
use crate::solve::{Answer, Domain, Query, SolverKind, SolverOptions, new_solver};

fn range_around(random: &mut Random, num: Num, raw: u64) -> Range {
    let point = Range::point(num, raw);
    (0..random.random_range(0..3)).fold(point, |range, _| {
        let near = stepped(num, raw, random.random::<i64>() >> random.random_range(64 - width(num)..64));
        range.join(Range::point(num, if random.random() { edge_value(random, num) } else { near }))
    })
}

#[test]
fn images_hold_every_result() {
    let mut random = Random::seed_from_u64(1);
    for op in operators() {
        for _ in 0..4_000 {
            let is_repeated = op.arity() > 1 && op.operand(0) == op.operand(1) && random.random_ratio(1, 8);
            let mut raws: [u64; 3] = std::array::from_fn(|position| edge_value(&mut random, op.operand(position)));
            let mut ranges: [Range; 3] =
                std::array::from_fn(|position| range_around(&mut random, op.operand(position), raws[position]));
            if is_repeated {
                (raws[1], ranges[1]) = (raws[0], ranges[0]);
            }
            let range = image(op, ranges, is_repeated);
            assert!(
                range.contains(op.result(), apply(op, raws)),
                "{op:?} of {raws:x?} in {ranges:x?} is outside {range:x?}"
            );
        }
    }
}

#[test]
fn folding_and_narrowing_keep_every_solution() {
    let mut random = Random::seed_from_u64(2);
    let operators = operators();
    for _ in 0..30_000 {
        let condition = EdgeCondition::new(&mut random, &operators);
        let (problem, mut functions) = (condition.problem(), ());
        let machine = Machine::new(&problem, &problem.project(&condition.solution), &mut functions, None);
        assert!(machine.is_solved(), "{condition}");
        let mut bounds = Bounds::new(&problem);
        let is_kept = bounds.narrow(&problem, 4, Care::Thorough(100_000)).is_ok()
            && !has_contradictory_order(&problem, &bounds.ranges)
            && (0..problem.terms.len())
                .all(|slot| bounds.ranges[slot].contains(problem.nums[slot], machine.values[slot]));
        assert!(is_kept, "lost {condition}");
    }
}

/// The percentage of needles that a solver finds, from other edge values. It may call none infeasible.
fn needles_found(kind: SolverKind, count: u32) -> u32 {
    let (mut random, operators) = (Random::seed_from_u64(5), operators());
    let is_found = |_: &u32| {
        let condition @ EdgeCondition { arena, domains, constraints, start, .. } =
            &EdgeCondition::new(&mut random, &operators);
        let query = Query { arena, domains, constraints, start, effort: 0 };
        let answer = new_solver(&SolverOptions { kind, ..SolverOptions::default() }, 1, None).solve(&query, &mut ());
        assert_ne!(answer, Answer::Infeasible, "{kind:?}: {condition}");
        matches!(answer, Answer::Model(_))
    };
    (0..count).filter(is_found).count() as u32 * 100 / count
}

#[test]
fn needles_at_edge_values_are_found() {
    assert!(needles_found(SolverKind::Walk, 10_000) >= 99);
}

#[test]
fn no_solver_calls_a_needle_infeasible() {
    for &kind in SolverKind::value_variants() {
        assert!(needles_found(kind, 10) > 0, "{kind:?}");
    }
}

/// Asks Z3 about constraints whose variables each have one value.
fn z3_satisfies(smt: &mut Smt, arena: &Arena, values: &[(Num, u64)], constraints: &[Constraint]) -> bool {
    let domains: Vec<Domain> = values.iter().map(|&(num, _)| Domain { prim: num.prim(), range: None }).collect();
    let mut problem = Compiler::default().compile(arena, &domains, constraints);
    for variable in &problem.variables {
        problem.terms[variable.slot] = crate::solve::problem::Term::Const(values[variable.index].1);
    }
    let (point, mut functions): (Vec<u64>, _) =
        (problem.variables.iter().map(|variable| values[variable.index].1).collect(), ());
    let mut machine = Machine::new(&problem, &point, &mut functions, None);
    let (bounds, goals) = (Bounds::new(&problem), problem.all_goals());
    let encoding = Encoding { has_arithmetic: true, opaque: Opaque::Within(&bounds.ranges) };
    match smt.solve_bits(&mut machine, &goals, encoding, 100_000_000_000) {
        Verdict::Sat(_) => true,
        Verdict::Unsat => false,
        Verdict::Unknown => panic!("Z3 could not evaluate constants"),
    }
}

#[test]
fn z3_computes_what_apply_does() {
    let (mut random, mut smt) = (Random::seed_from_u64(3), Smt::default());
    let is_encoded =
        |op: &Op| !matches!(op, Op::Inexact(..) | Op::IeeeRemainder | Op::Fma(_) | Op::Rem(Num::Float | Num::Double));
    for op in operators().into_iter().filter(is_encoded) {
        let (mut arena, mut values, mut differences) = (Arena::default(), Vec::new(), Vec::new());
        for _ in 0..40 {
            let raws: [u64; 3] = std::array::from_fn(|position| edge_value(&mut random, op.operand(position)));
            let operands = [0, 1].map(|position| {
                values.push((op.operand(position), raws[position]));
                arena.variable(values.len() as u32 - 1, op.operand(position).prim())
            });
            let pair = [arena.apply(op, &operands), arena.constant(op.result(), apply(op, raws))];
            let [result, expected] = pair.map(|id| {
                let bits = if op.result().is_floating() { arena.apply(Op::ToBits(op.result()), &[id]) } else { id };
                arena.apply(Op::Convert(arena.num(bits), jvm_interp::Prim::Long), &[bits])
            });
            differences.push(arena.apply(Op::Xor(Num::Long), &[result, expected]));
        }
        let left = differences.into_iter().reduce(|a, b| arena.apply(Op::Or(Num::Long), &[a, b])).unwrap();
        let differs = Constraint {
            comparison: Comparison::new(Num::Long, Relation::Ne),
            left,
            right: arena.constant(Num::Long, 0),
        };
        assert!(!z3_satisfies(&mut smt, &arena, &values, &[differs]), "{op:?}");
    }
}

#[test]
fn z3_compares_as_java_does() {
    let (mut random, mut smt) = (Random::seed_from_u64(4), Smt::default());
    for num in NUMS {
        let (least, greatest) = limits(num);
        let ends = [least, -1, 0, greatest].map(|rank| from_rank(num, rank));
        let values: Vec<(Num, u64)> = ends
            .into_iter()
            .chain([nearest(num, f64::NAN), edge_value(&mut random, num)])
            .map(|raw| (num, raw))
            .collect();
        let (mut arena, mut truths) = (Arena::default(), Vec::new());
        for (a, b, relation) in
            (0..6).flat_map(|a| (0..6).flat_map(move |b| RELATIONS.map(|relation| (a, b, relation))))
        {
            let [left, right] = [a, b].map(|index| arena.variable(index as u32, num.prim()));
            let constraint = Constraint { comparison: Comparison::new(num, relation), left, right };
            truths.push(if constraint.comparison.holds(values[a].1, values[b].1) {
                constraint
            } else {
                constraint.negated()
            });
        }
        assert!(z3_satisfies(&mut smt, &arena, &values, &truths), "{num:?}");
        for truth in truths.iter().step_by(7) {
            assert!(!z3_satisfies(&mut smt, &arena, &values, &[truth.negated()]), "{truth:?}");
        }
    }
}
