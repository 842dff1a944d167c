//! A picture of a walk on two variables: the polytope, the error landscape and the steps.

use std::collections::BTreeMap;

use driver_gen::Scalar;
use jvm_interp::Prim;
use maud::{Markup, html};

use super::plot::{Axis, Frame, Scale, WIDTH, key};
use crate::explain::{Words, counted, rounded};
use crate::expr::{Constraint, Traits};
use crate::search::{Action, Purpose, Reason, Solve, Step};
use crate::solve::{Answer, Event, Ground, Query, StepKind, survey};

const MAX_WALKS: usize = 2;
const MAX_LISTED: usize = 40;
/// The landscape is evaluated in every cell.
const MAX_CONSTRAINTS: usize = 30;
const MAX_DEPTH: u32 = 60;
const COLUMNS: usize = 128;
const ROWS: usize = 80;
const SHADES: [&str; 8] = ["e0", "e1", "e2", "e3", "e4", "e5", "e6", "e7"];
const MARKINGS: [(&str, &str); 4] = [
    ("solution", "solutions"),
    ("outside", "outside the polytope"),
    ("plane", "a linear equality holds"),
    ("curve", "a non-linear equality changes sign"),
];

struct Point<'a> {
    kind: StepKind,
    values: &'a [(usize, u64)],
    error: f64,
}

/// The walk on one independent part of a condition.
pub struct Walk<'a> {
    words: &'a Words<'a>,
    solve: &'a Solve,
    step: &'a Step,
    linear: &'a [Constraint],
    non_linear: &'a [Constraint],
    points: Vec<Point<'a>>,
    /// The variables that are drawn. With only one, the steps go up the page.
    axes: Vec<usize>,
}

/// The most telling walks of a search: on the user's variables, non-linear, for a branch, solved, in the plane, and long.
pub fn choose<'a>(words: &'a Words, wanted: &[String]) -> Vec<Walk<'a>> {
    let actions = words.journal.steps.iter().flat_map(|step| step.actions.iter().map(move |action| (step, action)));
    let solves =
        actions.filter_map(|(step, action)| if let Action::Solve(solve) = action { Some((step, solve)) } else { None });
    let mut walks: Vec<Walk> = solves
        .flat_map(|(step, solve)| {
            let parts = solve.events.chunk_by(|_, next| !matches!(next, Event::Slice { .. }));
            parts.filter_map(move |part| Walk::new(words, step, solve, part, wanted))
        })
        .collect();
    walks.sort_by_key(|walk| {
        let is_for_branch = matches!(walk.step.reason, Reason::Solve { purpose: Purpose::Branch(_), .. });
        let goals =
            (walk.has_axes(wanted), !walk.non_linear.is_empty(), is_for_branch, walk.is_solved(), walk.axes.len());
        std::cmp::Reverse((goals, walk.points.len().min(12), walk.linear.len().min(2), walk.non_linear.len()))
    });
    // A walk within linear constraints alone has no landscape, so one is enough.
    let is_worth_it = |(position, walk): &(usize, Walk)| *position == 0 || !walk.non_linear.is_empty();
    walks.into_iter().enumerate().take(MAX_WALKS).filter(is_worth_it).map(|(_, walk)| walk).collect()
}

impl<'a> Walk<'a> {
    fn new(
        words: &'a Words,
        step: &'a Step,
        solve: &'a Solve,
        part: &'a [Event],
        wanted: &[String],
    ) -> Option<Walk<'a>> {
        let Event::Slice { linear, non_linear } = &part[0] else { return None };
        let arena = &words.journal.arena;
        let mut sides = linear.iter().chain(non_linear).flat_map(|constraint| [constraint.left, constraint.right]);
        if linear.len() + non_linear.len() > MAX_CONSTRAINTS
            || sides.any(|side| arena.depth(side) > MAX_DEPTH || arena.traits(side).has(Traits::CALL))
        {
            return None;
        }
        let points = part.iter().filter_map(|event| match event {
            Event::Step { kind, values, error, .. } => Some(Point { kind: *kind, values, error: *error }),
            _ => None,
        });
        let mut walk = Walk { words, solve, step, linear, non_linear, points: points.collect(), axes: Vec::new() };
        walk.points.dedup_by(|next, last| next.values == last.values);
        walk.axes = walk.choose_axes(wanted)?;
        let axes = walk.axes.clone();
        walk.points.retain(|point| axes.iter().all(|&axis| number(words, point, axis).is_finite()));
        (walk.points.len() > 1 && !walk.axes.is_empty()).then_some(walk)
    }

    /// The variables that the user named, and then those that moved most often.
    fn choose_axes(&self, wanted: &[String]) -> Option<Vec<usize>> {
        let variables = self.points.first()?.values.iter().enumerate();
        let mut ranked: Vec<_> = variables
            .filter(|(_, (variable, _))| self.words.subject.plan.variables[*variable].prim != Prim::Boolean)
            .map(|(position, &(variable, _))| {
                let moves = self.points.windows(2).filter(|pair| pair[0].values[position] != pair[1].values[position]);
                let wish = wanted.iter().position(|name| *name == self.words.names[variable]).unwrap_or(usize::MAX);
                (wish, std::cmp::Reverse(moves.count()), variable)
            })
            .collect();
        ranked.sort_unstable();
        ranked.truncate(2);
        ranked.sort_by_key(|&(wish, _, variable)| (wish, variable));
        Some(ranked.into_iter().map(|(.., variable)| variable).collect())
    }

    pub fn has_axes(&self, wanted: &[String]) -> bool {
        wanted.iter().all(|name| self.axes.iter().any(|&axis| self.words.names[axis] == *name))
    }

    fn is_solved(&self) -> bool {
        matches!(self.solve.answer, Answer::Model(_))
    }

    fn coordinates(&self, step: usize) -> [f64; 2] {
        [0, 1].map(|axis| self.axes.get(axis).map_or(step as f64, |&axis| number(self.words, &self.points[step], axis)))
    }

    fn axis(&self, axis: usize) -> Axis {
        let values = || (0..self.points.len()).map(|step| self.coordinates(step)[axis]);
        let Some(&variable) = self.axes.get(axis) else {
            return Axis { scale: Scale::Whole, ends: [-0.5, self.points.len() as f64 - 0.5] };
        };
        let mut sizes: Vec<f64> = values().map(f64::abs).collect();
        sizes.sort_by(f64::total_cmp);
        let is_whole = !self.words.subject.plan.variables[variable].prim.num().is_floating();
        let scale = match sizes[sizes.len() - 1] {
            most if most > 1e12 || most > 200.0 * sizes[sizes.len() / 2].max(1.0) => Scale::SignedLogarithmic,
            _ if is_whole => Scale::Whole,
            _ => Scale::Linear,
        };
        let [low, high] =
            [f64::min, f64::max].map(|pick| values().map(|value| scale.measure(value)).reduce(pick).unwrap_or(0.0));
        let margin = (0.35 * (high - low)).max(0.2 * low.abs().max(high.abs()));
        let margin = margin.max(if is_whole {
            2.5
        } else if margin < 1e-200 {
            1.0
        } else {
            0.0
        });
        let limit = if scale == Scale::SignedLogarithmic { 308.3 } else { f64::MAX };
        Axis { scale, ends: [(low - margin).max(-limit), (high + margin).min(limit)] }
    }

    /// Row by row from the top. The variables that aren't drawn have their last values.
    fn ground(&self, frame: &Frame) -> Vec<Ground> {
        let mut start = self.solve.start.clone();
        self.points[self.points.len() - 1].values.iter().for_each(|&(variable, raw)| start[variable] = raw);
        let (arena, constraints) = (&self.words.journal.arena, &[self.linear, self.non_linear].concat());
        let query = Query { arena, domains: &self.words.subject.space.domains, constraints, start: &start, effort: 0 };
        let centre = |cell: usize| {
            let [x, y] =
                [((cell % COLUMNS) as f64 + 0.5) / COLUMNS as f64, ((cell / COLUMNS) as f64 + 0.5) / ROWS as f64];
            [frame.axes[0].value_at(x), frame.axes[1].value_at(1.0 - y)]
        };
        survey(&query, &mut (), &self.axes, (0..COLUMNS * ROWS).map(centre))
    }

    fn steps(&self, frame: &Frame) -> Markup {
        let places: Vec<[f64; 2]> = (0..self.points.len()).map(|step| frame.point(self.coordinates(step))).collect();
        let line: String = places.iter().map(|[x, y]| format!("{x},{y} ")).collect();
        let last = places.len() - 1;
        html! {
            polyline.halo points=(line) {} polyline.trail points=(line) {}
            @for (step, (point, [x, y])) in self.points.iter().zip(&places).enumerate().filter(|(step, _)| *step % last == 0 || places[*step] != places[step - 1]) {
                @let (class, radius) = match step { 0 => ("first", 6), _ if step == last => ("last", 6), _ => ("step", 3) };
                circle class=(class) cx=(x) cy=(y) r=(radius) { title { (step) ": " (self.words.assignments(point.values.iter().copied())) } }
            }
        }
    }

    pub fn figure(&self) -> Markup {
        let (words, frame) =
            (self.words, Frame { axes: [self.axis(0), self.axis(1)], height: WIDTH * ROWS as f64 / COLUMNS as f64 });
        let titles = [0, 1].map(|axis| self.axes.get(axis).map_or("step", |&variable| &words.names[variable]));
        let layers = landscape(&self.ground(&frame));
        let content = html! {
            g.cells transform={ "scale(" (WIDTH / COLUMNS as f64) ")" } {
                @for (class, outline) in &layers { path class=(class) d=(outline) {} }
            }
            (self.steps(&frame))
        };
        let held = self.points[self.points.len() - 1]
            .values
            .iter()
            .copied()
            .filter(|(variable, _)| !self.axes.contains(variable));
        let held = words.assignments(held);
        let outcome = match self.solve.answer {
            Answer::Model(_) => "The condition was solved.",
            Answer::Infeasible => "The condition was proved infeasible.",
            Answer::GaveUp { .. } => "The solver gave up.",
        };
        html! {
            h2 { "The walk of step " (self.step.number) }
            p { "It made " (counted(self.points.len() - 1, "move", "moves")) ". " (outcome) }
            table.facts {
                @for (name, constraints) in [("Polytope", self.linear), ("Non-linear", self.non_linear)] {
                    tr { th { (name) } td { @for constraint in constraints { code { (words.constraint(constraint)) } br; } @if constraints.is_empty() { "no constraint" } } }
                }
                @if !held.is_empty() { tr { th { "Drawn where" } td { code { (held) } } } }
            }
            figure {
                (frame.draw("The steps of a walk over its error landscape", titles, content))
                figcaption {
                    (key("first", "start")) (key("last", "end"))
                    @if !self.non_linear.is_empty() { (key("shades", "error, from low to high")) }
                    @for (class, meaning) in MARKINGS { @if layers.iter().any(|layer| layer.0 == class) { (key(class, meaning)) } }
                }
            }
            (self.table())
        }
    }

    fn table(&self) -> Markup {
        let last = self.points.len() - 1;
        html! {
            details {
                summary { "The moves" }
                table.data {
                    tr { th.number { "Move" } th { "Kind" } th { "Point" } th.number { "Error" } }
                    @for (step, point) in self.points.iter().enumerate().filter(|(step, _)| *step < MAX_LISTED || *step == last) {
                        tr {
                            td.number { (step) } td { (format!("{:?}", point.kind).to_lowercase()) }
                            td { code { (self.words.assignments(point.values.iter().copied())) } }
                            td.number { (rounded(point.error)) }
                        }
                    }
                }
            }
        }
    }
}

fn number(words: &Words, point: &Point, variable: usize) -> f64 {
    let raw = point.values.iter().find(|value| value.0 == variable).map(|value| value.1);
    raw.map_or(f64::NAN, |raw| Scalar(words.subject.plan.variables[variable].prim, raw).number())
}

/// Each class with its outline, from the bottom up. Errors span many magnitudes, so each shade gets an equal share.
fn landscape(ground: &[Ground]) -> Vec<(&'static str, String)> {
    let mut errors: Vec<f64> = ground.iter().map(|cell| cell.error).filter(|&error| error > 0.0).collect();
    errors.sort_by(f64::total_cmp);
    let shade = |cell: &Ground| {
        let rank = errors.partition_point(|&error| error < cell.error) * SHADES.len() / errors.len().max(1);
        Some(if cell.is_solution { "solution" } else { SHADES[rank.min(SHADES.len() - 1)] })
    };
    let crossings = |kind: usize, class: &'static str| {
        let crosses = |cell: usize| {
            let neighbours = [(!cell.is_multiple_of(COLUMNS)).then(|| cell - 1), cell.checked_sub(COLUMNS)];
            neighbours.into_iter().flatten().any(|other| ground[other].sides[kind] != ground[cell].sides[kind])
        };
        // Curves that are finer than the cells would only hide the rest.
        let is_legible = (0..ground.len()).filter(|&cell| crosses(cell)).count() < ground.len() / 6;
        (0..ground.len()).map(|cell| (is_legible && crosses(cell)).then_some(class)).collect()
    };
    let outside = ground.iter().map(|cell| (!cell.is_in_polytope).then_some("outside")).collect();
    let layers: [Vec<_>; 4] =
        [ground.iter().map(shade).collect(), crossings(1, "curve"), crossings(0, "plane"), outside];
    layers.iter().flat_map(|classes| outlines(classes)).collect()
}

/// For each class, a path that strokes the runs of cells that have it.
fn outlines(classes: &[Option<&'static str>]) -> BTreeMap<&'static str, String> {
    let mut paths: BTreeMap<&str, String> = BTreeMap::new();
    for (row, classes) in classes.chunks(COLUMNS).enumerate() {
        let mut column = 0;
        for run in classes.chunk_by(|a, b| a == b) {
            if let Some(class) = run[0] {
                *paths.entry(class).or_default() += &format!("M{column} {row}.5h{}", run.len());
            }
            column += run.len();
        }
    }
    paths
}
