//! Polygons as a file lists them, gathered into a mesh.

use earcut::Earcut;
use glam::{DVec3, Vec3};

use super::Cause;
use crate::{CREASE_RAD, TriMesh};

/// Most corners of one polygon. Cutting a tangled one into triangles costs up to their cube.
const MAX_CORNERS: usize = 4096;

/// A polygon's corner: its position, and its normal if the file gives one.
pub(super) type Corner = (Vec3, Option<Vec3>);

/// Loose triangles. The file's normals are kept only if every corner has one.
#[derive(Default)]
pub(super) struct Soup {
    positions: Vec<[Vec3; 3]>,
    normals: Vec<[Vec3; 3]>,
}

impl Soup {
    pub fn triangle(&mut self, corners: [Corner; 3]) {
        self.positions.push(corners.map(|(position, _)| position));
        if let [Some(a), Some(b), Some(c)] = corners.map(|(_, normal)| normal?.try_normalize()) {
            self.normals.push([a, b, c]);
        }
    }

    /// Adds a polygon, which may be concave, and keeps its winding.
    pub fn polygon(&mut self, corners: &[Corner]) -> Result<(), Cause> {
        match *corners {
            [a, b, c] => self.triangle([a, b, c]),
            _ if !(3..=MAX_CORNERS).contains(&corners.len()) => {
                return Err(format!(
                    "has a face with {} corners, where 3 to {MAX_CORNERS} are allowed",
                    corners.len()
                ));
            }
            _ => self.clip_ears(corners),
        }
        Ok(())
    }

    fn clip_ears(&mut self, corners: &[Corner]) {
        let points: Vec<DVec3> =
            corners.iter().map(|corner| corner.0.as_dvec3() - corners[0].0.as_dvec3()).collect();
        let normal =
            points.array_windows().map(|[a, b]| a.cross(*b)).sum::<DVec3>().normalize_or(DVec3::Z);
        let (u, v) = normal.any_orthonormal_pair();
        let mut indices: Vec<usize> = Vec::new();
        Earcut::new().earcut(
            points.iter().map(|point| [point.dot(u), point.dot(v)]),
            &[],
            &mut indices,
        );
        if indices.len() != 3 * (corners.len() - 2) {
            // Corners in a straight line were dropped, which would open the mesh. Where the polygon
            // is convex a fan keeps them.
            let turn = |at: usize| {
                let [a, b, c] = [0, 1, 2].map(|step| points[(at + step) % points.len()]);
                (b - a).cross(c - b).dot(normal)
            };
            if (0..points.len()).all(|at| turn(at) >= 0.0) {
                indices = (2..corners.len()).flat_map(|last| [0, last - 1, last]).collect();
            }
        }
        for &[a, b, c] in indices.as_chunks().0 {
            let forwards = (points[b] - points[a]).cross(points[c] - points[a]).dot(normal) >= 0.0;
            self.triangle(if forwards { [a, b, c] } else { [a, c, b] }.map(|index| corners[index]));
        }
    }

    pub fn mesh(self) -> TriMesh {
        if self.normals.len() == self.positions.len() {
            TriMesh::from_corners(&self.positions, &self.normals)
        } else {
            TriMesh::from_triangles(&self.positions, CREASE_RAD)
        }
    }
}
