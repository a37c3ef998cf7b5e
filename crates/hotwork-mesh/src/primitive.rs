//! Boxes, cylinders, spheres and capsules. Each is closed and has its middle at the origin.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, Vec3};

use crate::{CREASE_RAD, TriMesh};

/// Sides of a round shape. The chord lies within 0.13 % of the radius.
const SIDES: usize = 64;

/// A point of an outline in the plane of radius and Z, and the normal there.
type OutlinePoint = (DVec2, DVec2);

impl TriMesh {
    /// A box with sharp edges.
    pub fn cuboid(size_m: DVec3) -> Self {
        let mut triangles = Vec::new();
        for [u, v, out] in cube_faces() {
            let corner = |s: f64, t: f64| ((out + s * u + t * v) * size_m / 2.0).as_vec3();
            let [a, b, c, d] =
                [corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)];
            triangles.extend([[a, b, c], [a, c, d]]);
        }
        Self::from_triangles(&triangles, CREASE_RAD)
    }

    /// A box with rounded edges and corners. The radius is held to just under half the shortest side.
    pub fn rounded_cuboid(size_m: DVec3, radius_m: f64) -> Self {
        // Each face carries half of each fillet. These tangents cut that half into two equal angles.
        const STOPS: [(f64, f64); 6] =
            [(-1.0, 1.0), (-1.0, 0.414), (-1.0, 0.0), (1.0, 0.0), (1.0, 0.414), (1.0, 1.0)];
        let radius_m = radius_m.min(0.499 * size_m.min_element());
        let core = size_m / 2.0 - radius_m;
        let mut corners = Corners::default();
        for [u, v, out] in cube_faces() {
            let point = |i: usize, j: usize| {
                let ((side_u, lean_u), (side_v, lean_v)) = (STOPS[i], STOPS[j]);
                let normal = (out + side_u * lean_u * u + side_v * lean_v * v).normalize();
                ((out + side_u * u + side_v * v) * core + radius_m * normal, normal)
            };
            for i in 1..STOPS.len() {
                for j in 1..STOPS.len() {
                    corners.quad([
                        point(i - 1, j - 1),
                        point(i, j - 1),
                        point(i, j),
                        point(i - 1, j),
                    ]);
                }
            }
        }
        corners.mesh()
    }

    /// A cylinder along Z.
    pub fn cylinder(radius_m: f64, length_m: f64) -> Self {
        let z = length_m / 2.0;
        revolve(&[
            (DVec2::new(0.0, -z), DVec2::NEG_Y),
            (DVec2::new(radius_m, -z), DVec2::NEG_Y),
            (DVec2::new(radius_m, -z), DVec2::X),
            (DVec2::new(radius_m, z), DVec2::X),
            (DVec2::new(radius_m, z), DVec2::Y),
            (DVec2::new(0.0, z), DVec2::Y),
        ])
    }

    /// A sphere.
    pub fn sphere(radius_m: f64) -> Self {
        Self::capsule(radius_m, 0.0)
    }

    /// A cylinder along Z of this length, with half a sphere added at each end.
    pub fn capsule(radius_m: f64, length_m: f64) -> Self {
        const STEPS: usize = SIDES / 4;
        let cap = |side: f64| {
            (0..=STEPS).map(move |step| {
                let (sine, cosine) = (FRAC_PI_2 * step as f64 / STEPS as f64).sin_cos();
                let normal = DVec2::new(if step == STEPS { 0.0 } else { cosine }, side * sine);
                (radius_m * normal + DVec2::Y * side * length_m / 2.0, normal)
            })
        };
        revolve(&cap(-1.0).rev().chain(cap(1.0)).collect::<Vec<_>>())
    }
}

/// For each face of a cube, two edge directions and their cross product, which points outwards.
fn cube_faces() -> impl Iterator<Item = [DVec3; 3]> {
    (0..3).flat_map(|axis| {
        let [out, u, v] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3]);
        [[u, v, out], [v, u, -out]]
    })
}

/// Turns an outline that runs from bottom to top about Z.
fn revolve(outline: &[OutlinePoint]) -> TriMesh {
    let turn = |(point, normal): OutlinePoint, side: usize| {
        let around = DVec2::from_angle(TAU * (side % SIDES) as f64 / SIDES as f64);
        ((around * point.x).extend(point.y), (around * normal.x).extend(normal.y))
    };
    let mut corners = Corners::default();
    for &[low, high] in outline.array_windows() {
        for side in 0..SIDES {
            corners.quad([
                turn(low, side),
                turn(low, side + 1),
                turn(high, side + 1),
                turn(high, side),
            ]);
        }
    }
    corners.mesh()
}

#[derive(Default)]
struct Corners {
    positions: Vec<[Vec3; 3]>,
    normals: Vec<[Vec3; 3]>,
}

impl Corners {
    /// Adds four points with their normals as two triangles, less any that has collapsed.
    fn quad(&mut self, [a, b, c, d]: [(DVec3, DVec3); 4]) {
        for triangle in [[a, b, c], [a, c, d]] {
            let [p, q, r] = triangle.map(|(position, _)| position.as_vec3());
            if p != q && q != r && r != p {
                self.positions.push([p, q, r]);
                self.normals.push(triangle.map(|(_, normal)| normal.as_vec3()));
            }
        }
    }

    fn mesh(self) -> TriMesh {
        TriMesh::from_corners(&self.positions, &self.normals)
    }
}
