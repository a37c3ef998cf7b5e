//! Bounds, area, volume and closedness. Sums run in `f64`, in the order of the triangles.

use glam::{DAffine3, DVec3};

use crate::normals::weld;
use crate::{Sets, TriMesh};

/// A box with its sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The smallest box around these points, if there are any.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// This box with every side moved outwards by `margin`.
    #[must_use]
    pub fn widened(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The length of each side.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// The middle.
    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Whether the point is inside or on a side.
    pub fn contains(self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// The least distance between the two boxes: zero if they touch.
    pub fn distance(self, other: Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }

    /// The smallest box in another frame around this one.
    #[must_use]
    pub fn transformed(self, target_from_source: DAffine3) -> Self {
        let centre = target_from_source.transform_point3(self.centre());
        let half = target_from_source.matrix3.abs() * self.size() / 2.0;
        Self { min: centre - half, max: centre + half }
    }
}

impl TriMesh {
    /// The box around the vertices, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.positions.iter().map(|position| position.as_dvec3()))
    }

    /// The area of all the triangles.
    pub fn area_m2(&self) -> f64 {
        let twice = self.corners().map(|corners| {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3());
            (b - a).cross(c - a).length()
        });
        twice.sum::<f64>() / 2.0
    }

    /// The volume enclosed, by the divergence theorem. It has meaning only for a closed mesh, and is
    /// negative if the mesh is wound inside out.
    pub fn volume_m3(&self) -> f64 {
        // Measuring from the mesh's own middle keeps the digits of a part that is far from the origin.
        let origin = self.bounds().map_or(DVec3::ZERO, Bounds::centre);
        let sixfold = self.corners().map(|corners| {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin);
            a.dot(b.cross(c))
        });
        sixfold.sum::<f64>() / 6.0
    }

    /// Whether every edge is run along as often in one direction as in the other.
    pub fn is_closed(&self) -> bool {
        let (triangles, _) = weld(self.corners());
        let mut forwards: Vec<(u32, u32)> =
            triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let mut backwards: Vec<(u32, u32)> =
            forwards.iter().map(|&(from, to)| (to, from)).collect();
        forwards.sort_unstable();
        backwards.sort_unstable();
        !forwards.is_empty() && forwards == backwards
    }

    /// How many pieces the mesh falls into. Pieces that share a point count as one.
    pub fn piece_count(&self) -> usize {
        let (triangles, count) = weld(self.corners());
        let mut pieces = Sets::new(count);
        for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]) {
            pieces.join(from as usize, to as usize);
        }
        pieces.numbered().1
    }
}
