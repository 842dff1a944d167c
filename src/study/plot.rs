//! Coverage over time, as SVG.

use super::analysis::{Analysis, share};
use super::results::Run;

/// The first line, by which a file is known to be ours.
pub const SVG_START: &str = "<!-- Written by polywalk -->";

/// Okabe and Ito's colours, which the colour-blind can tell apart.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];
const LEFT: f64 = 60.0;
const TOP: f64 = 40.0;
const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 320.0;
/// The time axis starts at this power of ten.
const FIRST_DECADE: i32 = -6;
const SAMPLES: u32 = 130;

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{content}</text>\n")
}

fn height_of(percent: f64) -> f64 {
    TOP + HEIGHT * (1.0 - percent / 100.0)
}

fn axes(decades: f64) -> String {
    let mut svg = String::new();
    for percent in (0..=100).step_by(20) {
        let y = height_of(percent.into());
        svg += &format!("<path d=\"M{LEFT} {y:.1}h{WIDTH}\" stroke=\"#ddd\"/>\n");
        svg += &text(LEFT - 8.0, y + 4.0, "end", &format!("{percent}%"));
    }
    for decade in 0..=decades as i32 {
        let (x, power) = (LEFT + WIDTH * f64::from(decade) / decades, FIRST_DECADE + decade);
        let unit = (power.div_euclid(3) + 2).clamp(0, 2);
        let label = format!("{} {}", 10f64.powi(power + 6 - 3 * unit), ["µs", "ms", "s"][unit as usize]);
        svg += &format!("<path d=\"M{x:.1} {TOP}v{HEIGHT}\" stroke=\"#ddd\"/>\n");
        svg += &text(x, TOP + HEIGHT + 18.0, "middle", &label);
    }
    svg + &text(LEFT + WIDTH / 2.0, TOP + HEIGHT + 40.0, "middle", "Counted time for each driver")
}

/// `coverage` gets a column and a time.
fn plot(analysis: &Analysis, title: &str, coverage: impl Fn(usize, f64) -> Option<f64>) -> String {
    // The last step of a search may end past the budget.
    let points = analysis.all_runs().flat_map(|run| &run.search).flat_map(|search| &search.timeline);
    let end = points.map(|point| point.counted_seconds).fold(analysis.budget.counted_seconds, f64::max);
    let decades = (libm::log10(end) - f64::from(FIRST_DECADE)).max(1.0) + 1e-9;
    let longest = analysis.columns.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let width = LEFT + WIDTH + 70.0 + 8.0 * longest as f64;
    let height = TOP + (HEIGHT + 55.0).max(19.0 * analysis.columns.len() as f64 + 10.0);
    let mut svg = format!(
        "{SVG_START}\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}{}",
        text(LEFT, TOP - 16.0, "start", title),
        axes(decades)
    );
    // The first column is drawn last, so that no other hides it.
    for (column, name) in analysis.columns.iter().enumerate().rev() {
        let step = |sample: u32| {
            let part = f64::from(sample) / f64::from(SAMPLES);
            let y = height_of(coverage(column, libm::exp10(f64::from(FIRST_DECADE) + part * decades)).unwrap_or(0.0));
            if sample == 0 { format!("M{LEFT} {y:.1}") } else { format!("H{:.1}V{y:.1}", LEFT + WIDTH * part) }
        };
        let (colour, dashes) = (COLOURS[column % COLOURS.len()], DASHES[column / COLOURS.len() % DASHES.len()]);
        let (x, y) = (LEFT + WIDTH + 22.0, TOP + 6.0 + 19.0 * column as f64);
        let line: String = (0..=SAMPLES).map(step).collect();
        svg += &format!(
            "<path d=\"{line}M{x} {y}h26\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" stroke-dasharray=\"{dashes}\"/>\n"
        );
        svg += &text(x + 32.0, y + 4.0, "start", name);
    }
    svg + "</svg>\n"
}

/// A file name and a plot for each program, and for the weighted mean. A test suite is a level line.
pub fn plots(analysis: &Analysis) -> Vec<(String, String)> {
    let median = |program: usize, column: usize, seconds: f64| {
        analysis.median(program, column, &|run: &Run| {
            let by_then = run.search.as_ref().map(|search| search.last_point(|point| point.counted_seconds <= seconds));
            Some(share(by_then.map_or(run.score.covered, |point| point.score), run.score))
        })
    };
    let each = analysis.programs.iter().enumerate().map(|(index, program)| {
        let title = format!("Median coverage of {}", program.name);
        (format!("program-{}.svg", program.name), plot(analysis, &title, |column, at| median(index, column, at)))
    });
    let mean = |column, seconds| analysis.weighted(|program| median(program, column, seconds));
    each.chain([("mean.svg".to_owned(), plot(analysis, "Weighted mean of the median coverage", mean))]).collect()
}
