//! Draws the moves of a walk: arrows, numbers, rejected neighbours and tabu marks.

use maud::{Markup, html};

use crate::html::plot::{Frame, WIDTH};

/// The first stops get arrows, numbers and marks, and so does the last. More would hide each other.
const MAX_MARKED: usize = 16;
/// The neighbours that are drawn for one stop.
const MAX_REJECTED: usize = 6;
/// Points that are fewer pixels apart are drawn as one.
const SAME_PLACE: f64 = 7.0;
const RADIUS: f64 = 4.0;
const ARROW_LENGTH: f64 = 9.0;
/// The room that one digit of a label takes.
const DIGIT: [f64; 2] = [7.5, 12.0];

type Pixel = [f64; 2];

/// The direction in which a variable's tabu keeps the walk from moving.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Barred {
    Across,
    Up,
    /// The variable isn't drawn.
    Elsewhere,
}

impl Barred {
    pub fn class(self) -> &'static str {
        match self {
            Barred::Across => "tabu across",
            Barred::Up => "tabu up",
            Barred::Elsewhere => "tabu elsewhere",
        }
    }

    /// Walls on both sides of a point, or a ring around it.
    fn shape(self) -> &'static str {
        match self {
            Barred::Across => "m-9 -6v12m18 0v-12",
            Barred::Up => "m-6 -9h12m0 18h-12",
            Barred::Elsewhere => "m-7 0a7 7 0 0 0 14 0a7 7 0 0 0 -14 0",
        }
    }
}

/// One point of a walk, or several in a row that fall on the same place.
pub struct Stop {
    /// The numbers of the first and the last move that led here.
    pub moves: [usize; 2],
    pub place: Pixel,
    pub title: String,
    pub rejected: Vec<Pixel>,
    pub barred: Vec<Barred>,
}

pub struct Trail {
    stops: Vec<Stop>,
    height: f64,
}

impl Trail {
    /// There must be at least one point.
    pub fn new(frame: &Frame, points: impl Iterator<Item = Stop>) -> Trail {
        let mut trail = Trail { stops: Vec::new(), height: frame.height };
        for mut point in points {
            point.rejected.retain(|&place| trail.shows(place) && distance(place, point.place) >= SAME_PLACE);
            match trail.stops.last_mut().filter(|last| distance(last.place, point.place) < SAME_PLACE) {
                Some(last) => {
                    (last.moves[1], last.title) = (point.moves[1], point.title);
                    last.rejected.extend(point.rejected);
                    last.barred.extend(point.barred);
                }
                None => trail.stops.push(point),
            }
        }
        trail.stops.iter_mut().for_each(|stop| stop.rejected.truncate(MAX_REJECTED));
        trail
    }

    fn shows(&self, [x, y]: Pixel) -> bool {
        (0.0..=WIDTH).contains(&x) && (0.0..=self.height).contains(&y)
    }

    fn marked(&self) -> impl Iterator<Item = (usize, &Stop)> {
        self.stops.iter().enumerate().filter(|(position, _)| *position < MAX_MARKED || position + 1 == self.stops.len())
    }

    pub fn has_unmarked(&self) -> bool {
        self.marked().count() < self.stops.len()
    }

    pub fn has_rejected(&self) -> bool {
        self.marked().any(|(_, stop)| !stop.rejected.is_empty())
    }

    pub fn has_tabu(&self, barred: Barred) -> bool {
        self.marked().any(|(_, stop)| stop.barred.contains(&barred))
    }

    pub fn draw(&self) -> Markup {
        let later = self.stops.iter().skip(MAX_MARKED - 1).filter(|_| self.has_unmarked());
        let later: String = later.map(|Stop { place: [x, y], .. }| format!("{x},{y} ")).collect();
        let moves = self.marked().skip(1).map(|(position, stop)| (self.stops[position - 1].place, stop.place));
        let (shafts, heads): (String, String) = moves.map(|(from, to)| arrow(from, to)).unzip();
        html! {
            @if self.has_unmarked() { polyline.later points=(later) {} }
            @for (_, stop) in self.marked() { (rejected(stop)) }
            path.halo d=(shafts) {} path.trail d=(shafts) {} path.heads d=(heads) {}
            @for (position, stop) in self.marked() { (self.stop(position, stop)) }
            @for (text, [x, y]) in self.labels() { text.move x=(x.round()) y=((y + 4.0).round()) { (text) } }
        }
    }

    fn stop(&self, position: usize, stop: &Stop) -> Markup {
        let [x, y] = stop.place;
        let (class, radius) = match position {
            _ if position + 1 == self.stops.len() => ("last", RADIUS + 1.5),
            0 => ("first", RADIUS + 1.5),
            _ => ("step", RADIUS - 1.0),
        };
        let kinds = [Barred::Across, Barred::Up, Barred::Elsewhere];
        html! {
            @for barred in kinds.iter().filter(|barred| stop.barred.contains(barred)) {
                path class=(barred.class()) d={ "M" (x) " " (y) (barred.shape()) } {}
            }
            circle class=(class) cx=(x) cy=(y) r=(radius) { title { (stop.title) } }
        }
    }

    /// Each stop's numbers, centred on the nearest free place around it. Where there is none, they are left out.
    fn labels(&self) -> Vec<(String, Pixel)> {
        // The centres and the half sizes of the boxes that are taken.
        let mut taken: Vec<(Pixel, Pixel)> = self.marked().map(|(_, stop)| (stop.place, [2.0 * RADIUS; 2])).collect();
        let sides = [[1, -1], [-1, -1], [1, 1], [-1, 1], [0, -1], [0, 1], [1, 0], [-1, 0]];
        let label = |(_, stop): (usize, &Stop)| {
            let [first, last] = stop.moves;
            let text = if first == last { first.to_string() } else { format!("{first}–{last}") };
            let half = [DIGIT[0] * text.chars().count() as f64 / 2.0, DIGIT[1] / 2.0];
            let beside = |side: [i32; 2]| [0, 1].map(|at| stop.place[at] + f64::from(side[at]) * (half[at] + 9.0));
            let is_free = |place: &Pixel| {
                let is_apart = |(other, size): &(Pixel, Pixel)| {
                    (0..2).any(|at| (place[at] - other[at]).abs() >= half[at] + size[at])
                };
                self.shows(*place) && taken.iter().all(is_apart)
            };
            let place = sides.into_iter().map(beside).find(is_free)?;
            taken.push((place, [half[0] + DIGIT[0], half[1]]));
            Some((text, place))
        };
        self.marked().filter_map(label).collect()
    }
}

fn distance(a: Pixel, b: Pixel) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

/// The paths of the shaft and of the head, which ends at the edge of the point.
fn arrow(from: Pixel, to: Pixel) -> (String, String) {
    let [x, y] = [0, 1].map(|at| (to[at] - from[at]) / distance(from, to));
    let before =
        |back: f64, aside: f64| format!("{:.1} {:.1}", to[0] - x * back - y * aside, to[1] - y * back + x * aside);
    let base = (RADIUS + ARROW_LENGTH).min(distance(from, to));
    let head = format!("M{}L{}L{}Z", before(RADIUS, 0.0), before(base, 3.5), before(base, -3.5));
    (format!("M{} {}L{}", from[0], from[1], before(base, 0.0)), head)
}

/// A cross for each neighbour, on a dotted line from the stop at which it was tried.
fn rejected(Stop { place: [x, y], rejected, .. }: &Stop) -> Markup {
    let lines: String = rejected.iter().map(|[to_x, to_y]| format!("M{x} {y}L{to_x} {to_y}")).collect();
    let crosses: String = rejected.iter().map(|[x, y]| format!("M{x} {y}m-3 -3l6 6m0 -6l-6 6")).collect();
    html! { @if !rejected.is_empty() { path.tried d=(lines) {} path.rejected d=(crosses) {} } }
}
