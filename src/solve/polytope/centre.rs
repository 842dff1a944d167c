//! Finds a point deep inside a polytope, and measures the polytope's shape there.

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use nalgebra::{DMatrix, DVector};

use super::lattice::Lattice;
use super::rows::Faces;

/// The linear program's tolerance is absolute, so larger numbers let it resolve a thinner polytope.
const MAGNIFICATION: f64 = 1e4;
const NEWTON_STEPS: usize = 40;
const PROGRAM_TICKS: u64 = 20_000;
const PIVOT_TICKS_PER_ENTRY: u64 = 16;

/// The analytic centre: the point with the greatest product of distances to the faces.
pub struct Centre {
    pub point: DVector<f64>,
    /// The faces' rows, each divided by its distance. A step `x` from the centre stays inside if `|metric · x| < 1`.
    pub metric: DMatrix<f64>,
}

/// The centre of the part of `faces` in which the lattice lies, with integers taken as real.
/// `None` if no point was found, which proves nothing.
pub fn find(faces: &Faces, lattice: &Lattice, ticks: &mut u64) -> Option<Centre> {
    let mut point = inner_point(faces, lattice, ticks)?;
    let slopes = &faces.matrix * &lattice.basis;
    let mut weights = Vec::new();
    for _ in 0..NEWTON_STEPS {
        let room = room(faces, &point)?;
        weights = room.iter().map(|[below, above]| (1.0 / (below * below) + 1.0 / (above * above)).sqrt()).collect();
        let pulls = room.iter().zip(&weights).map(|([below, above], weight)| (1.0 / below - 1.0 / above) / weight);
        let (step, _) = least_squares(weighted(&slopes, &weights), DVector::from_iterator(room.len(), pulls), ticks)?;
        let changes = &slopes * &step;
        if changes.iter().zip(&weights).map(|(change, weight)| (change * weight).powi(2)).sum::<f64>() < 0.25 {
            break;
        }
        point += &lattice.basis * step * best_length(&room, &changes);
    }
    Some(Centre { point, metric: weighted(&faces.matrix, &weights) })
}

/// The distances down and up to each row's bounds, if `point` is inside. A point that is on a face, as far as
/// rounding can tell, counts as just inside it.
fn room(faces: &Faces, point: &DVector<f64>) -> Option<Vec<[f64; 2]>> {
    let sums = &faces.matrix * point;
    let room = |(sum, [low, high]): (&f64, &[f64; 2])| {
        let (room, blur) = ([sum - low, high - sum], ((high - low) * 1e-3).min((1.0 + sum.abs()) * 1e-11));
        room.iter().all(|&room| room > -blur).then(|| room.map(|room| room.max(blur)))
    };
    sums.iter().zip(&faces.shape).map(room).collect()
}

/// The point that is nearest to the middle of every row, or else the deepest one that linear programming finds.
fn inner_point(faces: &Faces, lattice: &Lattice, ticks: &mut u64) -> Option<DVector<f64>> {
    let weights: Vec<f64> = faces.shape.iter().map(|[low, high]| 2.0 / (high - low)).collect();
    if !weights.iter().all(|&weight| weight > 0.0 && weight.is_finite()) {
        return None;
    }
    // In these units, each row may lie between -1 and 1.
    let offsets = |point: &DVector<f64>| {
        let sums = &faces.matrix * point;
        DVector::from_fn(sums.len(), |row, _| (sums[row] - faces.shape[row][0]) * weights[row] - 1.0)
    };
    let slopes = weighted(&(&faces.matrix * &lattice.basis), &weights);
    let (step, triangle) = least_squares(slopes.clone(), -offsets(&lattice.origin), ticks)?;
    let middle = &lattice.origin + &lattice.basis * step;
    if room(faces, &middle).is_some() {
        return Some(middle);
    }
    // Orthonormal columns keep the program well conditioned, however thin the slabs are.
    let normals = triangle.tr_solve_upper_triangular(&slopes.transpose())?;
    let step = deepest(&normals, &offsets(&middle), ticks)?;
    Some(middle + &lattice.basis * triangle.solve_upper_triangular(&step)?)
}

/// The `y` that keeps the greatest entry of `offsets + normalsᵀ · y` least in size.
fn deepest(normals: &DMatrix<f64>, offsets: &DVector<f64>, ticks: &mut u64) -> Option<DVector<f64>> {
    let mut program = Problem::new(OptimizationDirection::Minimize);
    let greatest = program.add_var(1.0, (0.0, f64::INFINITY));
    let steps: Vec<_> =
        (0..normals.nrows()).map(|_| program.add_var(0.0, (f64::NEG_INFINITY, f64::INFINITY))).collect();
    for (normal, offset) in normals.column_iter().zip(offsets) {
        for sign in [1.0, -1.0] {
            let terms = steps.iter().zip(&normal).filter(|(_, slope)| slope.abs() > 1e-13);
            let terms: Vec<_> = terms.map(|(&step, slope)| (step, sign * slope)).chain([(greatest, -1.0)]).collect();
            program.add_constraint(terms, ComparisonOp::Le, -sign * offset * MAGNIFICATION);
        }
    }
    let solution = program.solve().ok().and_then(|outcome| outcome.into_solution().ok());
    let pivots = solution.as_ref().map_or(offsets.len() as u64, |solution| solution.stats().lp_iterations);
    *ticks += PROGRAM_TICKS + (pivots + 10) * normals.len() as u64 * PIVOT_TICKS_PER_ENTRY;
    let solution = solution?;
    Some(DVector::from_iterator(steps.len(), steps.iter().map(|&step| solution.var_value(step) / MAGNIFICATION)))
}

/// The multiple of `changes` after which the product of the distances is greatest, by bisection on its slope.
fn best_length(room: &[[f64; 2]], changes: &DVector<f64>) -> f64 {
    let rows = || room.iter().zip(changes);
    let lengths = rows().map(|([below, above], change)| (if *change < 0.0 { below } else { above }) / change.abs());
    let (mut short, mut long) = (0.0, lengths.fold(f64::INFINITY, f64::min));
    for _ in 0..12 {
        let length = (short + long) / 2.0;
        let slopes = rows()
            .map(|([below, above], change)| change / (below + length * change) - change / (above - length * change));
        *(if slopes.sum::<f64>() > 0.0 { &mut short } else { &mut long }) = length;
    }
    short
}

fn weighted(matrix: &DMatrix<f64>, weights: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)] * weights[row])
}

/// The `x` that brings `matrix · x` nearest to `target`, and the triangular factor of the matrix.
fn least_squares(
    matrix: DMatrix<f64>,
    mut target: DVector<f64>,
    ticks: &mut u64,
) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let columns = matrix.ncols();
    if matrix.nrows() < columns {
        return None;
    }
    *ticks += super::factoring_ticks(&matrix);
    let factors = matrix.qr();
    factors.q_tr_mul(&mut target);
    let triangle = factors.unpack_r();
    let solution = triangle.solve_upper_triangular(&target.rows(0, columns).into_owned())?;
    solution.iter().all(|entry| entry.is_finite()).then_some((solution, triangle))
}
