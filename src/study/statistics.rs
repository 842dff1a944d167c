//! Rank statistics for small samples.

/// The sample must not be empty.
pub fn median(sample: &[f64]) -> f64 {
    let mut sorted = sample.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

/// The least and the greatest.
pub fn range(sample: &[f64]) -> (f64, f64) {
    sample.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct MannWhitney {
    /// The pairs in which the first sample's value is greater, with half of the ties.
    pub u: f64,
    /// Two-sided, and exact: over every way to split the pooled values, ties as they are.
    pub p: f64,
    /// Vargha and Delaney's effect size: the chance that a value of the first sample is the greater.
    pub a12: f64,
}

pub fn mann_whitney(first: &[f64], second: &[f64]) -> MannWhitney {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| usize::from(a > b) + usize::from(a >= b)));
    let twice_u: usize = pairs.sum();
    let splits = splits_by_twice_u(&[first, second].concat(), first.len());
    let tail = splits[..=twice_u].iter().sum::<f64>().min(splits[twice_u..].iter().sum());
    let u = twice_u as f64 / 2.0;
    let p = (2.0 * tail / splits.iter().sum::<f64>()).min(1.0);
    MannWhitney { u, p, a12: u / (first.len() * second.len()) as f64 }
}

/// For each value of 2U, how many choices of `size` of the pooled values give it.
fn splits_by_twice_u(pooled: &[f64], size: usize) -> Vec<f64> {
    let mut sorted = pooled.to_vec();
    sorted.sort_by(f64::total_cmp);
    let others = sorted.len() - size;
    let nothing = vec![vec![0.0; 2 * size * others + 1]; size + 1];
    // By how many of the values so far were chosen.
    let (mut splits, mut seen) = (nothing.clone(), 0);
    splits[0][0] = 1.0;
    for tied in sorted.chunk_by(|a, b| a == b).map(<[f64]>::len) {
        let mut next = nothing.clone();
        for (chosen, counts) in splits.iter().enumerate().take(seen + 1) {
            let (below, mut ways) = (seen - chosen, 1.0);
            for taken in 0..=tied.min(size - chosen) {
                if below + tied - taken <= others {
                    let sums = &mut next[chosen + taken][taken * (2 * below + tied - taken)..];
                    sums.iter_mut().zip(&counts[..=2 * chosen * below]).for_each(|(sum, count)| *sum += ways * count);
                }
                ways *= (tied - taken) as f64 / (taken + 1) as f64;
            }
        }
        (splits, seen) = (next, seen + tied);
    }
    splits.swap_remove(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: impl IntoIterator<Item = i32>) -> Vec<f64> {
        values.into_iter().map(f64::from).collect()
    }

    /// From SciPy 1.17.1: `mannwhitneyu(a, b, method=PermutationMethod(n_resamples=inf))`, which is exact with ties,
    /// and `method="exact"` for the last, which has none.
    #[test]
    fn mann_whitney_equals_scipy() {
        for (first, second, u, p) in [
            (sample(1..=7), sample(8..=14), 0.0, 0.0005827505827505828),
            (sample([19, 22, 16, 29, 24]), sample([20, 11, 17, 12]), 17.0, 0.1111111111111111),
            (sample([78, 78, 80, 77, 78, 81, 80]), sample([77, 78, 75, 78, 77, 80, 62]), 38.0, 0.10955710955710955),
            (sample([5; 7]), sample([5, 5, 5, 5, 5, 5, 4]), 28.0, 1.0),
            (sample([1, 1, 1, 2, 9]), sample([2, 2, 3, 3, 3, 3, 9, 9]), 8.0, 0.10722610722610723),
            (sample([3; 3]), sample([3; 3]), 4.5, 1.0),
            (sample((0..60).step_by(2)), sample((11..71).step_by(2)), 300.0, 0.02633196030257917),
        ] {
            let (test, mirrored) = (mann_whitney(&first, &second), mann_whitney(&second, &first));
            assert_eq!(test.u, u);
            assert!((test.p / p - 1.0).abs() < 1e-12 && (mirrored.p / p - 1.0).abs() < 1e-12, "{} is not {p}", test.p);
            assert!((test.a12 + mirrored.a12 - 1.0).abs() < 1e-12);
        }
        assert_eq!(mann_whitney(&sample([19, 22, 16, 29, 24]), &sample([20, 11, 17, 12])).a12, 0.85);
    }

    #[test]
    fn the_median_of_an_even_sample_is_between_the_middle_two() {
        assert_eq!([median(&sample([9, 1, 2])), median(&sample([9, 1, 2, 3]))], [2.0, 2.5]);
    }
}
