//! Small dense problems.

use glam::{DMat3, DVec3};

/// The eigenvalues of a symmetric matrix, least first, with their vectors, by Jacobi's rotations.
pub(crate) fn eigen(mut matrix: DMat3) -> [(f64, DVec3); 3] {
    let mut vectors = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(18) {
        let angle = (2.0 * matrix.col(p)[q] / (matrix.col(p)[p] - matrix.col(q)[q])).atan() / 2.0;
        if angle.is_finite() {
            let ((sin, cos), mut turn) = (angle.sin_cos(), DMat3::IDENTITY);
            (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cos, sin);
            (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (-sin, cos);
            (matrix, vectors) = (turn.transpose() * matrix * turn, vectors * turn);
        }
    }
    let mut pairs = [0, 1, 2].map(|at| (matrix.col(at)[at], vectors.col(at)));
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs
}

/// The `x` that brings each `row · x` nearest to its value. `damping` is Marquardt's, and an unknown
/// that no row has comes out as zero.
pub(crate) fn least_squares<const N: usize>(
    rows: impl IntoIterator<Item = ([f64; N], f64)>,
    damping: f64,
) -> [f64; N] {
    let (mut normal, mut x) = ([[0.0; N]; N], [0.0; N]);
    for (row, value) in rows {
        for (i, line) in normal.iter_mut().enumerate() {
            line.iter_mut().zip(row).for_each(|(sum, other)| *sum += row[i] * other);
            x[i] += row[i] * value;
        }
    }
    let trace: f64 = (0..N).map(|i| normal[i][i]).sum();
    (0..N).for_each(|i| normal[i][i] += damping * normal[i][i] + 1e-15 * trace + 1e-300);
    for i in 0..N {
        let pivot = normal[i];
        for j in (0..N).filter(|&j| j != i) {
            let factor = normal[j][i] / pivot[i];
            normal[j].iter_mut().zip(pivot).for_each(|(entry, above)| *entry -= factor * above);
            x[j] -= factor * x[i];
        }
    }
    std::array::from_fn(|i| x[i] / normal[i][i])
}

/// Point `index` of an endless series that fills the unit square evenly, after Roberts (2018).
pub(crate) fn scattered(index: usize) -> [f64; 2] {
    [0.754_877_666_246_692_7, 0.569_840_290_998_053_2]
        .map(|step| (0.5 + step * index as f64).fract())
}

/// Point `index` of an endless series that fills a triangle evenly.
pub(crate) fn in_triangle([a, b, c]: [DVec3; 3], index: usize) -> DVec3 {
    let [u, v] = scattered(index);
    let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
    a + (b - a) * u + (c - a) * v
}
