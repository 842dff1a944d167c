//! Says what a test is there for: a sentence for its comment, and a few words for its name.

use driver_gen::{Expr, Target, simple_name};
use jvm_interp::BranchKind;

use super::Builder;
use super::confirm::Confirmed;
use crate::expr::Constraint;
use crate::runner::{MathMode, Symbolic};
use crate::search::{Merit, Merits, Subject, code_of};
use crate::trace::{Aim, Event, Spot};

const MAX_CONDITION_LENGTH: usize = 72;
const MAX_SITUATION_LENGTH: usize = 36;

pub struct Purpose {
    pub sentence: String,
    /// In UpperCamelCase.
    pub situation: String,
}

impl Builder<'_> {
    pub(super) fn purpose(&mut self, subject: &Subject, test: &Confirmed, gained: &Merits) -> Purpose {
        self.runner.run(&test.script, Symbolic::Inputs, MathMode::Platform);
        let branch = self.last_branch(subject, gained);
        let mut purpose = match (gained.first(), branch) {
            (Some(Merit::Arises(spot, aim)), _) => {
                let (what, situation) = match aim {
                    Aim::Nan => ("Makes a NaN", "FromFiniteInputs"),
                    Aim::Infinity => ("Makes an infinity", "FromFiniteInputs"),
                    _ => ("Overflows", "Overflows"),
                };
                Purpose {
                    sentence: format!("{what} at {}.", self.place(subject, *spot).0),
                    situation: situation.to_owned(),
                }
            }
            (Some(Merit::Throws(class, location)), None) => {
                let line = location.as_ref().and_then(|location| location.line);
                let place = location
                    .as_ref()
                    .map(|location| self.describe_place(subject, &location.class, location.method, line));
                let condition = self.failed_check().and_then(|constraint| self.show_condition(subject, &constraint));
                let at = place.map(|place| format!(" at {place}")).unwrap_or_default();
                describe(format!("Throws {}{at}", simple_name(class)), condition, None)
            }
            (_, Some(edge)) if gained.contains(&Merit::Ordinary) && self.goes_both_ways(edge) => describe(
                format!("An ordinary call, which goes both ways at {}", self.place(subject, self.spot_of(edge)).0),
                None,
                None,
            ),
            (_, Some(edge)) => {
                let (place, line) = self.place(subject, self.spot_of(edge));
                describe(format!("Takes the branch at {place}"), self.condition_of(subject, edge), line)
            }
            (Some(Merit::Boundary(spot, aim)), _) => {
                let (place, line) = self.place(subject, *spot);
                let met = self.runner.trace().record.met.iter().find(|met| met.0 == (*spot, *aim)).map(|met| met.1);
                let side = if *aim == Aim::OnBoundary { "On" } else { "Just beside" };
                let mut purpose = describe(
                    format!("{side} the boundary at {place}"),
                    met.and_then(|met| self.show_condition(subject, &met)),
                    line,
                );
                purpose.situation = purpose.situation.replace("AtLine", "AtBoundaryOfLine");
                purpose
            }
            _ if gained.contains(&Merit::Ordinary) => describe("An ordinary call".to_owned(), None, None),
            _ if gained.contains(&Merit::Unrounded) => Purpose {
                sentence: "Fractions that use every bit of the arithmetic.".to_owned(),
                situation: "OnFractions".to_owned(),
            },
            _ if gained.contains(&Merit::Returns) => describe("A call that returns".to_owned(), None, None),
            _ => Purpose {
                sentence: "Runs code that no other test does.".to_owned(),
                situation: "OnAnotherPath".to_owned(),
            },
        };
        let arguments = test.script.call_parts().map_or(&[][..], |call| call.2);
        if let Some(position) = arguments.iter().position(|argument| *argument == Expr::Null) {
            purpose.situation =
                format!("When{}IsNull", words(&subject.plan.target.parameter_names()[position]).unwrap_or_default());
        }
        purpose
    }

    /// The edge of the gained branch that the last run took last. One with a condition to show says more.
    fn last_branch(&self, subject: &Subject, gained: &Merits) -> Option<u32> {
        let is_gained = |&mark: &u32| {
            let branch = self.shop.world.map.edges().get(mark as usize).and_then(|edge| edge.branch);
            branch.is_some_and(|branch| gained.contains(&Merit::Branch(branch)))
        };
        let edges = self.runner.marks().iter().rev().copied().filter(is_gained);
        let is_telling = |&edge: &u32| self.condition_of(subject, edge).is_some();
        let one_way = edges.clone().filter(|&edge| !self.goes_both_ways(edge));
        one_way
            .clone()
            .find(is_telling)
            .or(one_way.clone().next())
            .or(edges.clone().find(is_telling))
            .or(edges.clone().next())
    }

    /// Whether the last run also left the edge's `if` the other way, as it does a loop's.
    fn goes_both_ways(&self, edge: u32) -> bool {
        let is_edge = |&&mark: &&u32| (mark as usize) < self.shop.world.map.edges().len();
        self.runner
            .marks()
            .iter()
            .filter(is_edge)
            .any(|&other| other != edge && self.spot_of(other) == self.spot_of(edge))
    }

    fn spot_of(&self, edge: u32) -> Spot {
        let edge = self.shop.world.map.edges()[edge as usize];
        Spot { method: edge.method, instruction: edge.from }
    }

    /// In the source's terms if possible, and else in those of the inputs.
    fn condition_of(&self, subject: &Subject, edge: u32) -> Option<String> {
        let written = self.shop.world.map.condition(edge).filter(|text| text.len() <= MAX_CONDITION_LENGTH);
        written.or_else(|| self.show_condition(subject, &self.taken_at(self.spot_of(edge))?))
    }

    /// The condition under which the last run left the spot, if it came by only once: in a loop none is telling.
    fn taken_at(&self, spot: Spot) -> Option<Constraint> {
        let mut taken = self.runner.trace().record.events.iter().filter_map(|event| match event {
            Event::Fork { site, kind: BranchKind::Jump, taken, .. } if Spot::of(*site) == Some(spot) => Some(*taken),
            Event::Switch { site, is_key, .. } if Spot::of(*site) == Some(spot) => Some(*is_key),
            _ => None,
        });
        taken.next().filter(|_| taken.next().is_none())
    }

    fn failed_check(&self) -> Option<Constraint> {
        match self.runner.trace().record.events.last()? {
            Event::Fork { kind, taken, held: false, .. } if *kind != BranchKind::Jump => Some(*taken),
            _ => None,
        }
    }

    fn show_condition(&self, subject: &Subject, constraint: &Constraint) -> Option<String> {
        let names: Vec<String> = subject.plan.variables.iter().map(|variable| variable.name.clone()).collect();
        let shown = self.runner.trace().arena.show(constraint, &names, MAX_CONDITION_LENGTH);
        (!shown.contains(['…', '#'])).then_some(shown)
    }

    fn place(&self, subject: &Subject, spot: Spot) -> (String, Option<u32>) {
        let map = &self.shop.world.map;
        let (method, line) =
            (&map.methods()[spot.method as usize], code_of(map, spot.method).line_of(spot.instruction));
        (self.describe_place(subject, &method.class.name, method.index, line), line)
    }

    /// `line 12`, or `line 12 of Vector.dot` outside the target.
    fn describe_place(&self, subject: &Subject, class: &str, method: usize, line: Option<u32>) -> String {
        let target = &subject.plan.target;
        let label =
            self.shop.scope.load(class).map(|class| Target { class, index: method }.label()).unwrap_or_default();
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

/// A simple condition as part of a name: `x >= -2.5` gives `XAtLeastMinus2Point5`.
fn words(condition: &str) -> Option<String> {
    if let Some((left, _)) = condition.split_once(" != ").filter(|(left, right)| left == right) {
        return Some(format!("{}IsNaN", words(left)?));
    }
    if let Some((call, argument)) = condition
        .strip_suffix(')')
        .and_then(|call| call.split_once('('))
        .filter(|(call, _)| call.len() > 1 && !condition.contains(' '))
    {
        let (not, call) = call.strip_prefix('!').map_or(("", call), |call| ("Not", call));
        let property = operand_words(call.trim_start_matches("Double.").trim_start_matches("Float."))?;
        let property = property.strip_prefix("Is").map_or(format!("{not}{property}"), |rest| format!("Is{not}{rest}"));
        return Some(format!("{}{property}", operand_words(argument)?));
    }
    let negated = condition.strip_prefix("!(").and_then(|inner| inner.strip_suffix(')'));
    let word = |token: &str| {
        let [plain, denied] = match token {
            "==" => ["Is", "IsNot"],
            "!=" => ["IsNot", "Is"],
            "<" => ["Below", "NotBelow"],
            ">" => ["Above", "NotAbove"],
            "<=" => ["AtMost", "Above"],
            ">=" => ["AtLeast", "Below"],
            "+" => ["Plus"; 2],
            "-" => ["Minus"; 2],
            "*" => ["Times"; 2],
            "/" => ["Over"; 2],
            "%" => ["Mod"; 2],
            _ => return operand_words(token),
        };
        Some(if negated.is_some() { denied } else { plain }.to_owned())
    };
    negated.unwrap_or(condition).split(' ').map(word).collect()
}

fn operand_words(token: &str) -> Option<String> {
    for (sign, word) in [('-', "Minus"), ('!', "Not")] {
        if let Some(rest) = token.strip_prefix(sign) {
            return Some(format!("{word}{}", operand_words(rest)?));
        }
    }
    if token.starts_with(|first: char| first.is_ascii_digit()) {
        let number = token.trim_end_matches(['f', 'L']).trim_end_matches(".0");
        let is_plain = number.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
        return is_plain.then(|| if number == "0" { "Zero".to_owned() } else { number.replace('.', "Point") });
    }
    let capitalised = |part: &str| {
        let mut letters = part.chars();
        let word: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        word.chars().all(char::is_alphanumeric).then_some(word)
    };
    let is_whole_call = token.matches('(').count() == token.matches(')').count();
    let parts = token
        .trim_start_matches("Math.")
        .split(|letter| ".[]_".contains(letter) || (is_whole_call && "()".contains(letter)));
    parts.map(capitalised).collect()
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn simple_conditions_become_words() {
        let cases = [
            ("x >= -2.5", Some("XAtLeastMinus2Point5")),
            ("!(rate < 0.0)", Some("RateNotBelowZero")),
            ("x != x", Some("XIsNaN")),
            ("!Double.isInfinite(x)", Some("XIsNotInfinite")),
            ("values.length == 10L", Some("ValuesLengthIs10")),
            ("Math.sin(x) > y", Some("SinXAboveY")),
            ("Math.sin(x + 1) > y", None),
            ("x < 1.0E-5", None),
        ];
        for (condition, expected) in cases {
            assert_eq!(words(condition).as_deref(), expected, "{condition}");
        }
    }
}
