//! The page of a test class, and which of its tests stands for each branch.

use std::collections::BTreeMap;

use driver_gen::{Framework, describe_call, simple_name, test_class_name, write_test_class};
use maud::html;

use super::{highlight, layout};
use crate::project::TargetClass;
use crate::runner::{RunContext, RunOptions, Runner};
use crate::suite::Suite;
use crate::trace::Checks;

/// Of the tests that cover a branch, the least is shown: one of the branch's own method, and the first of those.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct TestLink {
    is_indirect: bool,
    page: String,
    position: usize,
    pub call: String,
}

impl TestLink {
    pub fn address(&self) -> String {
        format!("{}#t{}", self.page, self.position)
    }
}

pub fn name(class: &str) -> String {
    layout::file_name("tests", class)
}

pub fn links(context: &RunContext, target_class: &TargetClass, suite: &Suite) -> BTreeMap<u32, TestLink> {
    let (map, page) = (&context.map, name(&target_class.top_level.name));
    let (mut runner, mut links) = (Runner::new(context, Checks::default()), BTreeMap::new());
    for (position, test) in suite.tests.iter().enumerate() {
        let run = runner.run_concretely(&test.script, RunOptions::CONCRETE);
        let (call, called) =
            (describe_call(&target_class.scope, &test.script), test.script.call_parts().map(|call| call.0));
        let marks = run.all_marks().chain(runner.initialiser_marks().iter().copied());
        for &branch in marks.filter(|mark| suite.marks.contains(mark)).flat_map(|mark| map.branches_covered_by(mark)) {
            let watched = &map.methods()[map.branches()[branch as usize].method as usize];
            let method = driver_gen::Target { class: watched.class.clone(), index: watched.index };
            let is_indirect = called != Some(&method.member());
            if links.get(&branch).is_none_or(|known: &TestLink| known.is_indirect && !is_indirect) {
                links.insert(branch, TestLink { is_indirect, page: page.clone(), position, call: call.clone() });
            }
        }
    }
    links
}

pub fn page(target_class: &TargetClass, suite: &Suite, framework: Framework) -> String {
    let source = write_test_class(&target_class.scope, framework, &target_class.top_level.name, &suite.tests);
    let (plain, lines): (Vec<&str>, _) = (source.lines().collect(), highlight::lines(&source));
    // Each test runs from its annotation to the brace that is indented as far.
    let ends = plain.iter().enumerate().filter(|(_, line)| **line == "    }").map(|(number, _)| number + 1);
    let mut blocks = Vec::new();
    let (mut start, mut position) = (0, 0);
    for end in ends {
        let is_annotation = |line: &&str| line.starts_with("    @") && line.ends_with("Test");
        if let Some(offset) = plain[start..end].iter().position(is_annotation) {
            blocks.extend([(None, start..start + offset), (Some(position), start + offset..end)]);
            (start, position) = (end, position + 1);
        }
    }
    blocks.push((None, start..lines.len()));
    let body = html! {
        pre.listing {
            @for (position, block) in blocks {
                span.block id=[position.map(|position| format!("t{position}"))] {
                    @for line in &lines[block] { (line) "\n" }
                }
            }
        }
    };
    layout::inner_page(simple_name(&test_class_name(&target_class.scope, &target_class.top_level.name)), &[], body)
}
