//! Says what a test is there for: a sentence for its comment, and a few words for its name.

use driver_gen::{Expr, Scope, Target, simple_name};
use jvm_interp::BranchKind;

use super::confirm::ConfirmedTest;
use super::words::words;
use crate::coverage::CoverageMap;
use crate::expr::{Arena, Constraint};
use crate::runner::{Location, RunResult};
use crate::search::{Goal, GoalSet, Subject, code_of};
use crate::trace::{Event, ProgramPoint, ValueGoal};

const MAX_CONDITION_LENGTH: usize = 72;
const MAX_SITUATION_LENGTH: usize = 36;

pub struct Purpose {
    pub sentence: String,
    /// In UpperCamelCase.
    pub situation: String,
}

impl Purpose {
    fn new(event: &str, situation: &str) -> Purpose {
        Purpose { sentence: format!("{event}."), situation: situation.to_owned() }
    }

    /// Of a test that was chosen for the `gained` goals.
    pub fn of(scope: &Scope, subject: &Subject, test: &ConfirmedTest, gained: &GoalSet) -> Purpose {
        let describer = Describer { scope, map: &subject.code.map, subject, run: &test.run, arena: &test.arena };
        let mut purpose = describer.purpose(gained);
        let arguments = test.script.call_parts().map_or(&[][..], |call| call.2);
        if let Some(position) = arguments.iter().position(|argument| *argument == Expr::Null) {
            purpose.situation =
                format!("When{}IsNull", words(&subject.plan.target.parameter_names()[position]).unwrap_or_default());
        }
        purpose
    }
}

/// Puts the places and conditions of one traced run into words.
struct Describer<'a> {
    scope: &'a Scope,
    map: &'a CoverageMap,
    subject: &'a Subject,
    run: &'a RunResult,
    arena: &'a Arena,
}

impl Describer<'_> {
    fn purpose(&self, gained: &GoalSet) -> Purpose {
        match (gained.first(), self.last_branch(gained)) {
            (Some(&Goal::Arises(point, value_goal)), _) => {
                let (what, situation) = match value_goal {
                    ValueGoal::Nan => ("Makes a NaN", "FromFiniteInputs"),
                    ValueGoal::Infinity => ("Makes an infinity", "FromFiniteInputs"),
                    _ => ("Overflows", "Overflows"),
                };
                Purpose::new(&format!("{what} at {}", self.place(point).0), situation)
            }
            (Some(Goal::Throws(class, location)), None) => self.throwing(class, location.as_ref()),
            (_, Some(edge)) if gained.contains(&Goal::Ordinary) && self.goes_both_ways(edge) => {
                let (place, _) = self.place(self.point_of(edge));
                Purpose::new(&format!("An ordinary call, which goes both ways at {place}"), "")
            }
            (_, Some(edge)) => {
                let (place, line) = self.place(self.point_of(edge));
                describe(format!("Takes the branch at {place}"), self.condition_of(edge), line)
            }
            (Some(&Goal::Boundary(point, value_goal)), _) => self.at_boundary(point, value_goal),
            _ if gained.contains(&Goal::Ordinary) => Purpose::new("An ordinary call", ""),
            _ if gained.contains(&Goal::Unrounded) => {
                Purpose::new("Fractions that use every bit of the arithmetic", "OnFractions")
            }
            _ if gained.contains(&Goal::Returns) => Purpose::new("A call that returns", ""),
            _ => Purpose::new("Runs code that no other test does", "OnAnotherPath"),
        }
    }

    fn throwing(&self, class: &str, location: Option<&Location>) -> Purpose {
        let place = location.map(|at| format!(" at {}", self.describe_place(&at.class, at.method, at.line)));
        let condition = self.failed_check().and_then(|constraint| self.show_condition(&constraint));
        describe(format!("Throws {}{}", simple_name(class), place.unwrap_or_default()), condition, None)
    }

    fn at_boundary(&self, point: ProgramPoint, value_goal: ValueGoal) -> Purpose {
        let (place, line) = self.place(point);
        let met = self.run.path.met.iter().find(|met| met.0 == (point, value_goal));
        let condition = met.and_then(|met| self.show_condition(&met.1));
        let side = if value_goal == ValueGoal::OnBoundary { "On" } else { "Just beside" };
        let purpose = describe(format!("{side} the boundary at {place}"), condition, line);
        Purpose { situation: purpose.situation.replace("AtLine", "AtBoundaryOfLine"), ..purpose }
    }

    /// The edge of the gained branch that the run took last. One with a condition to show says more.
    fn last_branch(&self, gained: &GoalSet) -> Option<u32> {
        let is_gained = |&mark: &u32| {
            let branch = self.map.edges().get(mark as usize).and_then(|edge| edge.branch);
            branch.is_some_and(|branch| gained.contains(&Goal::Branch(branch)))
        };
        let edges = self.run.marks.iter().rev().copied().filter(is_gained);
        let has_condition = |&edge: &u32| self.condition_of(edge).is_some();
        let one_way = edges.clone().filter(|&edge| !self.goes_both_ways(edge));
        one_way
            .clone()
            .find(has_condition)
            .or(one_way.clone().next())
            .or(edges.clone().find(has_condition))
            .or(edges.clone().next())
    }

    /// Whether the run also left the edge's `if` the other way, as it does a loop's.
    fn goes_both_ways(&self, edge: u32) -> bool {
        let is_edge = |&&mark: &&u32| (mark as usize) < self.map.edges().len();
        self.run.marks.iter().filter(is_edge).any(|&other| other != edge && self.point_of(other) == self.point_of(edge))
    }

    fn point_of(&self, edge: u32) -> ProgramPoint {
        let edge = self.map.edges()[edge as usize];
        ProgramPoint { method: edge.method, instruction: edge.from }
    }

    /// In the source's terms if possible, and else in those of the inputs.
    fn condition_of(&self, edge: u32) -> Option<String> {
        let written = self.map.condition(edge).filter(|text| text.len() <= MAX_CONDITION_LENGTH);
        written.or_else(|| self.show_condition(&self.taken_at(self.point_of(edge))?))
    }

    /// The condition under which the run left the point, if it came by only once. In a loop, no one condition describes it.
    fn taken_at(&self, point: ProgramPoint) -> Option<Constraint> {
        let mut taken = self.run.path.events.iter().filter_map(|event| match event {
            Event::Fork { site, kind: BranchKind::Jump, taken, .. } if ProgramPoint::of(*site) == Some(point) => {
                Some(*taken)
            }
            Event::Switch { site, is_key, .. } if ProgramPoint::of(*site) == Some(point) => Some(*is_key),
            _ => None,
        });
        taken.next().filter(|_| taken.next().is_none())
    }

    fn failed_check(&self) -> Option<Constraint> {
        match self.run.path.events.last()? {
            Event::Fork { kind, taken, held: false, .. } if *kind != BranchKind::Jump => Some(*taken),
            _ => None,
        }
    }

    fn show_condition(&self, constraint: &Constraint) -> Option<String> {
        let names: Vec<String> = self.subject.plan.variables.iter().map(|variable| variable.name.clone()).collect();
        let shown = self.arena.show(constraint, &names, MAX_CONDITION_LENGTH);
        (!shown.contains(['…', '#'])).then_some(shown)
    }

    fn place(&self, point: ProgramPoint) -> (String, Option<u32>) {
        let map = self.map;
        let (method, line) =
            (&map.methods()[point.method as usize], code_of(map, point.method).line_of(point.instruction));
        (self.describe_place(&method.class.name, method.index, line), line)
    }

    /// `line 12`, or `line 12 of Vector.dot` outside the target.
    fn describe_place(&self, class: &str, method: usize, line: Option<u32>) -> String {
        let target = &self.subject.plan.target;
        let label = self.scope.load(class).map(|class| Target { class, index: method }.label()).unwrap_or_default();
        let name = label.split('(').next().unwrap_or_default();
        // A lambda's method has a name that the source doesn't know.
        let name = if name.starts_with("lambda$") { "a lambda" } else { name };
        let owner = if class == target.class.name || name == simple_name(class) {
            name.to_owned()
        } else {
            format!("{}.{name}", simple_name(class))
        };
        match line {
            Some(line) if class == target.class.name && method == target.index => format!("line {line}"),
            Some(line) => format!("line {line} of {owner}"),
            None => owner,
        }
    }
}

fn describe(event: String, condition: Option<String>, line: Option<u32>) -> Purpose {
    let spoken = condition.as_deref().and_then(words).filter(|words| words.len() <= MAX_SITUATION_LENGTH);
    let situation =
        spoken.map(|words| format!("When{words}")).or(line.map(|line| format!("AtLine{line}"))).unwrap_or_default();
    Purpose {
        sentence: condition.map_or(format!("{event}."), |condition| format!("{event}, where {condition}.")),
        situation,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_the_condition_if_that_can_be_spelled_and_else_the_line() {
        let situation =
            |condition: &str| describe("Takes it".to_owned(), Some(condition.to_owned()), Some(7)).situation;
        assert_eq!(["x < 2", "(x ^ y) < 2"].map(situation), ["WhenXBelow2", "AtLine7"]);
    }
}
