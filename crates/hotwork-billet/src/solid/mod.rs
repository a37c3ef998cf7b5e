//! Any closed surface as the shape of a billet.

mod blade;
mod divide;
mod inside;

use std::sync::Arc;

use glam::{DVec3, Vec3};
use hotwork_core::Mistake;
use hotwork_mesh::{CREASE_RAD, TriMesh};

pub use blade::Blade;

use self::inside::Columns;
use crate::shape::{SLACK_M, check_size};

/// The most triangles that a solid may have. Each vertex's temperature is recorded for the film.
pub const MOST_TRIANGLES: usize = 200_000;

/// A closed surface, moved so that the middle of its bounding box is the origin. Copies share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid(Arc<Shared>);

#[derive(Debug, PartialEq)]
struct Shared {
    /// Wound outwards.
    triangles: Vec<[Vec3; 3]>,
    size_m: DVec3,
    volume_m3: f64,
    /// Along each axis, the mean length of the lines through the steel.
    chords_m: DVec3,
    columns: Columns,
    noun: &'static str,
}

impl Solid {
    /// The solid that a mesh in metres encloses. The mesh may be wound either way.
    pub fn from_mesh(mesh: &TriMesh) -> Result<Self, Mistake> {
        if mesh.triangles.len() > MOST_TRIANGLES {
            let message = format!(
                "the mesh has {} triangles, and a billet may have {MOST_TRIANGLES}",
                mesh.triangles.len()
            );
            return Err(Mistake::new(message, "export it more coarsely"));
        }
        if mesh.triangles.is_empty() || !mesh.is_closed() {
            return Err(Mistake::new(
                "the mesh is not closed, so it has no inside",
                "fill its holes and turn all its faces the same way, or export it again as a solid",
            ));
        }
        Self::new(mesh.corners().collect(), "part")
    }

    fn new(mut triangles: Vec<[Vec3; 3]>, noun: &'static str) -> Result<Self, Mistake> {
        let corners = || triangles.iter().flatten().copied();
        if !corners().all(Vec3::is_finite) {
            return Err(Mistake::new("a corner of the mesh is not a number", "export it again"));
        }
        let middle =
            0.5 * (corners().fold(Vec3::MAX, Vec3::min) + corners().fold(Vec3::MIN, Vec3::max));
        triangles.iter_mut().flatten().for_each(|corner| *corner = *corner - middle + 0.0);
        let size_m = 2.0
            * triangles
                .iter()
                .flatten()
                .map(|corner| corner.abs())
                .fold(Vec3::ZERO, Vec3::max)
                .as_dvec3();
        for (axis, size_m) in ["X", "Y", "Z"].into_iter().zip(size_m.to_array()) {
            check_size(&format!("size along {axis}"), size_m)?;
        }

        let (mut volume_m3, mut shadows_m2) = (0.0, DVec3::ZERO);
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| corner.as_dvec3())) {
            volume_m3 += a.dot(b.cross(c)) / 6.0;
            shadows_m2 += 0.25 * (b - a).cross(c - a).abs();
        }
        if volume_m3 < 0.0 {
            triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        let chords_m = volume_m3.abs() / shadows_m2;
        check_size("mean thickness", chords_m.min_element())?;
        let columns = Columns::new(&triangles, size_m);
        Ok(Self(Arc::new(Shared {
            triangles,
            size_m,
            volume_m3: volume_m3.abs(),
            chords_m,
            columns,
            noun,
        })))
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.0.triangles.iter().map(|corners| corners.map(|corner| corner.as_dvec3()))
    }

    pub(crate) fn size_m(&self) -> DVec3 {
        self.0.size_m
    }

    pub(crate) fn volume_m3(&self) -> f64 {
        self.0.volume_m3
    }

    pub(crate) fn chords_m(&self) -> DVec3 {
        self.0.chords_m
    }

    /// What it is, in a word.
    pub(crate) fn noun(&self) -> &'static str {
        self.0.noun
    }

    /// A point on the surface is inside once it is nudged one way or another. The uneven nudge also
    /// keeps its ray off the edges of triangles.
    pub(crate) fn contains(&self, point_m: DVec3) -> bool {
        (0..8).any(|corner| {
            let signs =
                DVec3::from([0, 1, 2].map(|axis| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 }));
            self.0.columns.encloses(
                &self.0.triangles,
                point_m + SLACK_M * signs * DVec3::new(0.97, 0.83, 0.71),
            )
        })
    }

    /// The same surface with enough vertices to show how its temperature varies.
    pub(crate) fn drawing(&self) -> TriMesh {
        TriMesh::from_triangles(
            &divide::long_edges(&self.0.triangles, self.0.size_m.max_element()),
            CREASE_RAD,
        )
    }
}
