//! A condition as SMT-LIB for people to read and to run, in the encoding that the solvers give Z3.

use rustc_hash::FxHashMap;

use super::bits::{self, Encoding, Opaque};
use super::{name, needed_slots};
use crate::solve::Query;
use crate::solve::interval::Bounds;
use crate::solve::machine::Machine;
use crate::solve::number::width;
use crate::solve::problem::{Compiler, Slot, Term, Variable};

/// Declarations and assertions, one on each line. `names[i]` is the name of variable `i`.
///
/// What has no encoding, such as a sine, is left free, so that `unsat` is a proof but `sat` may not be.
pub fn smt_lib(query: &Query, names: &[String]) -> String {
    let problem = Compiler::default().compile(query.arena, query.domains, query.constraints);
    let (mut no_functions, bounds) = ((), Bounds::new(&problem));
    let machine = Machine::new(&problem, &problem.project(query.start), &mut no_functions, None);
    let encoding = Encoding { has_arithmetic: true, opaque: Opaque::Within(&bounds.ranges) };
    let script =
        bits::script(&machine, &problem.all_goals(), encoding, u64::MAX).expect("no circuit is too large for no limit");

    let mut lines = script.declarations;
    let is_free = |slot| encoding.omits(&problem, slot);
    let free = needed_slots(&problem, &problem.all_goals(), is_free).into_iter().filter(|&slot| is_free(slot));
    lines.extend(free.map(|slot| format!("; {} has no encoding and is left free, so sat proves nothing", name(slot))));
    let mut spellings: Vec<String> = (0..problem.terms.len()).map(name).collect();
    let first_with_name: FxHashMap<&String, usize> =
        names.iter().enumerate().rev().map(|(index, own)| (own, index)).collect();
    for &Variable { index, slot, .. } in &problem.variables {
        spellings[slot] = spelling(&names[index], index, first_with_name[&names[index]] == index);
    }
    for (slot, term) in script.bindings {
        match problem.terms[slot] {
            Term::Const(_) => spellings[slot] = term,
            _ => {
                let width = width(problem.nums[slot]);
                lines.push(format!("(define-fun {} () (_ BitVec {width}) {term})", name(slot)));
            }
        }
    }
    lines.extend(script.facts.iter().map(|fact| format!("(assert {fact})")));
    lines.iter().map(|line| respelled(line, &spellings) + "\n").collect()
}

/// An input's name starts with `$`, so that it is no word of SMT-LIB's or of the encoding's.
fn spelling(own: &str, index: usize, is_first_so_named: bool) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    let plain: String = own.chars().map(|letter| if is_plain(letter) { letter } else { '_' }).collect();
    if plain == own && is_first_so_named { format!("${own}") } else { format!("${plain}!{index}") }
}

fn respelled(line: &str, spellings: &[String]) -> String {
    let respell = |piece: &str| {
        let word = piece.trim_end_matches([' ', ')']);
        let spelling = word.strip_prefix('t').and_then(|slot| spellings.get(slot.parse::<Slot>().ok()?));
        format!("{}{}", spelling.map_or(word, String::as_str), &piece[word.len()..])
    };
    line.split_inclusive([' ', ')']).map(respell).collect()
}
