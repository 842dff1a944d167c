//! Just enough linear algebra for small least-squares problems, without allocation.

/// Keeps a matrix that rounding has made singular from dividing by zero.
const LEAST_PIVOT: f64 = 1e-13;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Replaces `vector` by `matrix⁻¹ vector`. Only the lower triangle of the positive definite matrix is read.
pub fn solve_by_cholesky(matrix: &mut [f64], vector: &mut [f64]) {
    let size = vector.len();
    for i in 0..size {
        for j in 0..=i {
            let rest = matrix[i * size + j] - dot(&matrix[i * size..][..j], &matrix[j * size..][..j]);
            matrix[i * size + j] = if i == j { rest.max(LEAST_PIVOT).sqrt() } else { rest / matrix[j * size + j] };
        }
        vector[i] = (vector[i] - dot(&matrix[i * size..][..i], vector)) / matrix[i * size + i];
    }
    for i in (0..size).rev() {
        let known: f64 = (i + 1..size).map(|j| matrix[j * size + i] * vector[j]).sum();
        vector[i] = (vector[i] - known) / matrix[i * size + i];
    }
}
