//! The solutions of the linear equalities, and a short basis for them.

use nalgebra::{DMatrix, DVector};

use super::rows::{MAX_EXACT, Row};

/// A sum that is this much smaller than its terms is only their rounding error.
const NOISE: f64 = 1e-12;
/// A basis with a greater entry is reduced before the next equality.
const LONG: f64 = 1e3;
/// Lovász's condition: two neighbours are swapped if that shrinks the first one's square below this share.
const SWAP_BELOW: f64 = 0.9;
/// Rounding errors could keep either of the reductions going for ever.
const STEPS_PER_DIRECTION: usize = 1_000;

/// The points `origin + basis · z`. The first `continuous` entries of `z` are real, and the others whole.
#[derive(Clone)]
pub struct Lattice {
    pub origin: DVector<f64>,
    pub basis: DMatrix<f64>,
    pub continuous: usize,
}

impl Lattice {
    /// All points whose coordinates are whole where `is_whole` says so.
    pub fn whole_space(is_whole: &[bool]) -> Lattice {
        let mut axes: Vec<usize> = (0..is_whole.len()).collect();
        axes.sort_by_key(|&axis| is_whole[axis]);
        Lattice {
            origin: DVector::zeros(axes.len()),
            basis: DMatrix::from_fn(axes.len(), axes.len(), |row, column| f64::from(axes[column] == row)),
            continuous: is_whole.iter().filter(|&&is_whole| !is_whole).count(),
        }
    }

    pub fn dimension(&self) -> usize {
        self.basis.ncols()
    }

    pub fn point(&self, multiples: &DVector<f64>) -> DVector<f64> {
        &self.origin + &self.basis * multiples
    }

    /// The `z` for which `triangle · z` is near `place`, by Babai's nearest plane: each entry in turn, the last first.
    pub fn rounded(&self, triangle: &DMatrix<f64>, mut place: DVector<f64>) -> DVector<f64> {
        for direction in (0..place.len()).rev() {
            let column = triangle.column(direction);
            let share = place[direction] / column[direction];
            let multiple = if direction < self.continuous { share } else { share.round() };
            place.rows_mut(0, direction).axpy(-multiple, &column.rows(0, direction), 1.0);
            place[direction] = multiple;
        }
        place
    }

    /// Keeps the points that satisfy `equality`. `None` if there seem to be none.
    pub fn restrict(&mut self, equality: &Row, ticks: &mut u64) -> Option<()> {
        let (coefficients, sizes) = (&equality.coefficients, equality.coefficients.abs());
        let noise = self.basis.abs().tr_mul(&sizes) * NOISE;
        let mut slopes = self.basis.tr_mul(coefficients).zip_map(&noise, without_noise);
        *ticks += 3 * self.basis.len() as u64;
        let steepest = (0..self.continuous).max_by(|&a, &b| slopes[a].abs().total_cmp(&slopes[b].abs()));
        let pivot = match steepest.filter(|&pivot| slopes[pivot] != 0.0) {
            Some(pivot) => Some(self.eliminate(equality, &slopes, pivot)),
            None => self.eliminate_whole(equality, &mut slopes, noise.amax(), ticks),
        };
        if let Some(pivot) = pivot {
            self.basis = self.basis.clone().remove_column(pivot);
        }
        if self.basis.amax() > LONG || self.origin.amax() > LONG * LONG {
            self.shorten(ticks);
        }
        let miss = equality.low - coefficients.dot(&self.origin);
        let is_met = without_noise(miss, NOISE * sizes.dot(&self.origin.abs())) == 0.0;
        (is_met && self.origin.amax() < MAX_EXACT && self.basis.amax() < MAX_EXACT).then_some(())
    }

    /// Gaussian elimination: the continuous direction `pivot` makes up for each of the others.
    fn eliminate(&mut self, equality: &Row, slopes: &DVector<f64>, pivot: usize) -> usize {
        self.move_origin(pivot, (equality.low - equality.coefficients.dot(&self.origin)) / slopes[pivot]);
        for other in (0..self.dimension()).filter(|&other| other != pivot) {
            subtract_column(&mut self.basis, other, pivot, slopes[other] / slopes[pivot]);
        }
        self.continuous -= 1;
        pivot
    }

    /// Euclid's algorithm on the slopes, until only one direction changes the sum. Gives that direction.
    /// Reducing the steepest by the next steepest, as Brun does, keeps the quotients and so the basis small.
    fn eliminate_whole(
        &mut self,
        equality: &Row,
        slopes: &mut DVector<f64>,
        noise: f64,
        ticks: &mut u64,
    ) -> Option<usize> {
        for _ in 0..STEPS_PER_DIRECTION * self.dimension() {
            *ticks += 50 + 5 * self.origin.len() as u64;
            let steepest = slopes.iamax();
            let slope = std::mem::take(&mut slopes[steepest]);
            if slope == 0.0 {
                break;
            }
            self.move_origin(steepest, ((equality.low - equality.coefficients.dot(&self.origin)) / slope).round());
            let next = slopes.iamax();
            if slopes[next] == 0.0 {
                return Some(steepest);
            }
            let quotient = (slope / slopes[next]).round();
            subtract_column(&mut self.basis, steepest, next, quotient);
            slopes[steepest] = without_noise(slope - quotient * slopes[next], noise);
        }
        None
    }

    /// Describes the same points with smaller numbers, before these outgrow a double's digits.
    pub fn shorten(&mut self, ticks: &mut u64) {
        self.reduce(&DMatrix::identity(self.origin.len(), self.origin.len()), ticks);
        let (rotation, triangle) = self.basis.clone().qr().unpack();
        self.origin = self.point(&self.rounded(&triangle, -rotation.tr_mul(&self.origin)));
        *ticks += 3 * super::factoring_ticks(&self.basis);
    }

    fn move_origin(&mut self, direction: usize, length: f64) {
        self.origin.axpy(length, &self.basis.column(direction), 1.0);
    }

    /// Makes the basis short and nearly orthogonal, by the algorithm of Lenstra, Lenstra and Lovász.
    /// The length of a vector `x` is that of `metric · x`.
    pub fn reduce(&mut self, metric: &DMatrix<f64>, ticks: &mut u64) {
        let mut triangle = (metric * &self.basis).qr().unpack_r();
        let mut column = 1;
        for _ in 0..STEPS_PER_DIRECTION * self.dimension() {
            if column >= self.dimension() {
                break;
            }
            for earlier in (0..column).rev() {
                let share = triangle[(earlier, column)] / triangle[(earlier, earlier)];
                let share = if earlier < self.continuous { share } else { share.round() };
                *ticks += 5;
                if share != 0.0 {
                    subtract_column(&mut triangle, column, earlier, share);
                    subtract_column(&mut self.basis, column, earlier, share);
                    *ticks += 20 + self.origin.len() as u64;
                }
            }
            let [first, above, second] =
                [(column - 1, column - 1), (column - 1, column), (column, column)].map(|at| triangle[at]);
            if column > self.continuous && above * above + second * second < SWAP_BELOW * first * first {
                self.basis.swap_columns(column - 1, column);
                swap_in_triangle(&mut triangle, column);
                *ticks += 40 + 3 * self.origin.len() as u64;
                column = (column - 1).max(1);
            } else {
                column += 1;
            }
        }
    }
}

fn without_noise(value: f64, noise: f64) -> f64 {
    if value.abs() <= noise { 0.0 } else { value }
}

fn subtract_column(matrix: &mut DMatrix<f64>, target: usize, source: usize, times: f64) {
    let (mut target, source) = matrix.columns_range_pair_mut(target, source);
    target.axpy(-times, &source, 1.0);
}

/// Swaps `column` with the one before it, and rotates two rows so that the matrix is triangular again.
fn swap_in_triangle(triangle: &mut DMatrix<f64>, column: usize) {
    triangle.swap_columns(column - 1, column);
    let (upper, lower) = (triangle[(column - 1, column - 1)], triangle[(column, column - 1)]);
    let length = (upper * upper + lower * lower).sqrt();
    let (cosine, sine) = (upper / length, lower / length);
    for other in column - 1..triangle.ncols() {
        let (a, b) = (triangle[(column - 1, other)], triangle[(column, other)]);
        (triangle[(column - 1, other)], triangle[(column, other)]) = (cosine * a + sine * b, cosine * b - sine * a);
    }
}
