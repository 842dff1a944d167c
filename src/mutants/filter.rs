//! The instructions that get no mutants: those that the compiler wrote, and those that PIT leaves alone too.

use jvm_interp::classfile::{Code, Insn, Test};

use crate::coverage::CoverageMap;

const LOGGING_PACKAGES: [&str; 5] = [
    "java/util/logging/",
    "org/apache/log4j/",
    "org/apache/logging/log4j/",
    "org/slf4j/",
    "org/apache/commons/logging/",
];

pub(super) fn mutable_instructions(map: &CoverageMap, method: u32) -> impl Iterator<Item = u32> {
    let code = map.methods()[method as usize].code();
    let (logging_lines, mut end_of_assert) = (logging_lines(code), 0);
    (0..code.instructions.len() as u32).filter(move |&at| {
        let (before, after) = code.instructions.split_at(at as usize);
        if let [Insn::GetStatic(flag), Insn::If(_, end), ..] = after
            && &*flag.name == "$assertionsDisabled"
        {
            end_of_assert = *end;
        }
        map.is_counted(method, at)
            && at >= end_of_assert
            && !code.line_of(at).is_some_and(|line| logging_lines.contains(&line))
            && !is_test_of_for_each(before, after)
            && !is_step_of_for_loop(code, at)
    })
}

fn logging_lines(code: &Code) -> Vec<u32> {
    let logs = |instruction: &Insn| matches!(instruction, Insn::Invoke(_, callee) if LOGGING_PACKAGES.iter().any(|package| callee.class.starts_with(package)));
    (0..)
        .zip(&code.instructions)
        .filter(|(_, instruction)| logs(instruction))
        .filter_map(|(at, _)| code.line_of(at))
        .collect()
}

/// Whether `after` starts with the `if` that ends a loop over an array or an `Iterable`.
fn is_test_of_for_each(before: &[Insn], after: &[Insn]) -> bool {
    use Insn::*;
    match (before, after) {
        (
            [.., Store(..), Load(..), ArrayLength, Store(..), Push(_), Store(..), Load(..), Load(..)],
            [If(Test::Ints(_), _), Load(..), Load(..), ArrayLoad(_), ..],
        ) => true,
        ([.., Invoke(_, start), Store(..), Load(..), Invoke(_, test)], [If(..), Load(..), Invoke(_, step), ..]) => {
            [&*start.name, &*test.name, &*step.name] == ["iterator", "hasNext", "next"]
        }
        _ => false,
    }
}

/// An increment that ends a loop's body, of a variable that the loop's test reads. Its mutant would mostly just hang.
fn is_step_of_for_loop(code: &Code, at: u32) -> bool {
    let [Insn::Increment { local, .. }, Insn::Goto(head), ..] = code.instructions[at as usize..] else { return false };
    let body = code.instructions.get(head as usize..at as usize).unwrap_or_default();
    let mut test = body.iter().take_while(|instruction| !matches!(instruction, Insn::If(..)));
    test.any(|instruction| matches!(instruction, Insn::Load(_, read) if *read == local))
}
