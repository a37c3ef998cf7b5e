//! The surface that a bar or a round is drawn with.
//!
//! Its vertices follow the cells, so that it shows a cold corner or a tank's level, but there are
//! never more than a few thousand of them.

use std::f64::consts::TAU;

use glam::DVec3;
use hotwork_mesh::TriMesh;

use crate::grid::{Frame, Lattice};

/// Facets around a round: its outline is then within 0.3 % of its radius.
const FACETS: usize = 40;

/// The most steps along the longest axis, and along each of the others.
const MOST_STEPS: [usize; 2] = [48, 10];

pub(crate) fn surface(lattice: &Lattice) -> TriMesh {
    let polar = lattice.frame == Frame::Polar;
    let reach = |axis: usize| lattice.edges[axis][lattice.count(axis)] - lattice.edges[axis][0];
    let longest = if polar { 2 } else { DVec3::from([0, 1, 2].map(reach)).max_position() };
    let lines: [Vec<f64>; 3] = std::array::from_fn(|axis| {
        if polar && axis == 1 {
            // The last line is the first again, to the bit, so that the seam closes.
            return (0..=FACETS).map(|i| TAU * (i % FACETS) as f64 / FACETS as f64).collect();
        }
        let count = lattice.count(axis);
        let steps = count.min(MOST_STEPS[usize::from(axis != longest)]);
        (0..=steps).map(|i| lattice.edges[axis][(i * count + steps / 2) / steps]).collect()
    });
    let mut mesh = TriMesh::default();
    for axis in 0..3 {
        for (at, sign) in [(lines[axis][0], -1.0), (lines[axis][lines[axis].len() - 1], 1.0)] {
            // A round has no face across its angle, and a solid one none at its axis.
            if !(polar && (axis == 1 || (axis == 0 && at == 0.0))) {
                add_face(&mut mesh, lattice, &lines, axis, at, sign);
            }
        }
    }
    mesh
}

/// Adds the face where the coordinate along `axis` is `at`, looking along `sign` times that axis.
fn add_face(
    mesh: &mut TriMesh,
    lattice: &Lattice,
    lines: &[Vec<f64>; 3],
    axis: usize,
    at: f64,
    sign: f64,
) {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let first = mesh.positions.len();
    for &along_v in &lines[v] {
        for &along_u in &lines[u] {
            let mut coordinates = DVec3::ZERO;
            (coordinates[axis], coordinates[u], coordinates[v]) = (at, along_u, along_v);
            let point_m = lattice.point_m(coordinates);
            let outward = lattice.point_m(coordinates + DVec3::AXES[axis]) - point_m;
            // Adding zero turns -0 into 0, so that vertices in one place have the same bits.
            mesh.positions.push(point_m.as_vec3() + 0.0);
            mesh.normals.push((sign * outward).normalize().as_vec3());
        }
    }
    let row = lines[u].len();
    for j in 0..lines[v].len() - 1 {
        for i in 0..row - 1 {
            let corner = first + j * row + i;
            let [a, b, c, d] = [corner, corner + 1, corner + row + 1, corner + row];
            for [a, b, c] in [[a, b, c], [a, c, d]] {
                let [p, q, r] = [a, b, c].map(|vertex| mesh.positions[vertex]);
                if p != q && q != r && r != p {
                    let wound = if sign > 0.0 { [a, b, c] } else { [a, c, b] };
                    mesh.triangles.push(wound.map(|vertex| vertex as u32));
                }
            }
        }
    }
}
