//! Coordinates in which the polytope is round, and rounding from them to a point of the lattice.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use super::centre::Centre;
use super::lattice::Lattice;
use super::rows::Faces;
use crate::solve::engine::Random;

/// A reduced basis for one metric. A step of length 1 in its coordinates crosses a good part of the polytope.
pub struct Frame {
    pub lattice: Lattice,
    /// Turns multiples of the basis vectors into coordinates.
    pub triangle: DMatrix<f64>,
    /// A column for each variable, with its change along each coordinate.
    pub axes: DMatrix<f64>,
    /// A column for each face, with its sum's change along each coordinate.
    normals: DMatrix<f64>,
    /// The faces' sums at the lattice's origin.
    sums: DVector<f64>,
    /// These take a point's offset from the origin to coordinates: one for the shape, one for the held variables.
    by_shape: DMatrix<f64>,
    by_held: DMatrix<f64>,
}

impl Frame {
    /// `held` has a row for each variable that should stay where it is put. Their weight makes the shortest
    /// basis vectors those that leave these variables alone.
    pub fn new(
        mut lattice: Lattice,
        faces: &Faces,
        centre: &Centre,
        held: &DMatrix<f64>,
        ticks: &mut u64,
    ) -> Option<Frame> {
        let count = centre.metric.nrows();
        let mut metric = centre.metric.clone().resize_vertically(count + held.nrows(), 0.0);
        metric.rows_mut(count, held.nrows()).copy_from(held);
        lattice.reduce(&metric, ticks);
        let (rotation, triangle) = (&metric * &lattice.basis).qr().unpack();
        *ticks += 4 * super::factoring_ticks(&metric);
        let axes = triangle.tr_solve_upper_triangular(&lattice.basis.transpose())?;
        let mut frame = Frame {
            normals: &axes * faces.matrix.transpose(),
            sums: DVector::zeros(0),
            by_shape: rotation.rows(0, count).into_owned().tr_mul(&centre.metric),
            by_held: rotation.rows(count, held.nrows()).into_owned().tr_mul(held),
            lattice,
            triangle,
            axes,
        };
        let multiples = frame.lattice.rounded(&frame.triangle, frame.coordinates(&centre.point, &centre.point));
        // Small offsets from the origin lose fewer digits.
        frame.lattice.origin = frame.lattice.point(&multiples);
        frame.sums = &faces.matrix * &frame.lattice.origin;
        frame.axes.iter().chain(&frame.sums).all(|entry| entry.is_finite()).then_some(frame)
    }

    /// The place that is nearest to `aim`, with the held variables as they are in `wanted`.
    pub fn coordinates(&self, aim: &DVector<f64>, wanted: &DVector<f64>) -> DVector<f64> {
        &self.by_shape * (aim - &self.lattice.origin) + &self.by_held * (wanted - &self.lattice.origin)
    }

    /// A point of the lattice within the faces, near `place`. Each face that a try is beyond pushes the next try inwards.
    pub fn land(
        &self,
        mut place: DVector<f64>,
        faces: &Faces,
        tries: u32,
        random: &mut Random,
        ticks: &mut u64,
    ) -> Option<DVector<f64>> {
        for _ in 0..tries {
            *ticks += 200 + (self.normals.len() + self.triangle.len()) as u64 / 2;
            let multiples = self.lattice.rounded(&self.triangle, place.clone());
            let sums = &self.sums + self.normals.tr_mul(&(&self.triangle * &multiples));
            let mut is_inside = true;
            for ((sum, [low, high]), normal) in sums.iter().zip(&faces.limits).zip(self.normals.column_iter()) {
                let excess = sum - sum.max(*low).min(*high);
                if excess != 0.0 {
                    is_inside = false;
                    place.axpy(-excess * random.random_range(1.0..2.0) / normal.norm_squared(), &normal, 1.0);
                }
            }
            if is_inside {
                return Some(self.lattice.point(&multiples));
            }
        }
        None
    }

    /// Hit and run: moves `place` along each axis in turn, to anywhere between the faces. Repeated, this visits
    /// all parts of the polytope equally often.
    pub fn shuffle(&self, place: &mut DVector<f64>, faces: &Faces, random: &mut Random, ticks: &mut u64) {
        let mut sums = &self.sums + self.normals.tr_mul(place);
        for (coordinate, slopes) in place.iter_mut().zip(self.normals.row_iter()) {
            let (mut back, mut forth) = (f64::NEG_INFINITY, f64::INFINITY);
            for ((slope, sum), ends) in
                slopes.iter().zip(&sums).zip(&faces.shape).filter(|((slope, _), _)| **slope != 0.0)
            {
                let [a, b] = ends.map(|end| (end - sum) / slope);
                (back, forth) = (back.max(a.min(b)), forth.min(a.max(b)));
            }
            if back < forth && (forth - back).is_finite() {
                let length = back + (forth - back) * random.random::<f64>();
                *coordinate += length;
                sums.iter_mut().zip(&slopes).for_each(|(sum, slope)| *sum += length * slope);
            }
        }
        *ticks += 4 * self.normals.len() as u64;
    }
}
