//! Shades the ground of a walk, on a grid of cells.

use std::collections::BTreeMap;

use crate::solve::Ground;

pub const COLUMNS: usize = 128;
pub const ROWS: usize = 80;
const SHADES: [&str; 8] = ["e0", "e1", "e2", "e3", "e4", "e5", "e6", "e7"];

/// Each class with its outline, from the bottom up. Errors span many magnitudes, so each shade gets an equal share.
pub fn layers(ground: &[Ground]) -> Vec<(&'static str, String)> {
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
