//! The nearest point of a body, and where a ray meets it.

use glam::DVec3;
use hotwork_mesh::{Bounds, BoxTree};

use crate::Body;
use crate::body::area_vector;

/// How far along a ray it meets a triangle, after Möller and Trumbore (1997).
fn ray_meets(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (across, from) = (direction.cross(c - a), origin - a);
    let (scale, up) = (across.dot(b - a).recip(), from.cross(b - a));
    let (u, v) = (from.dot(across) * scale, direction.dot(up) * scale);
    (u >= -1e-10 && v >= -1e-10 && u + v <= 1.0 + 1e-10).then(|| (c - a).dot(up) * scale)
}

pub(crate) struct Bvh<'a> {
    pub body: &'a Body,
    tree: BoxTree,
}

impl<'a> Bvh<'a> {
    pub fn new(body: &'a Body) -> Self {
        let tree =
            BoxTree::new(body.triangles.len(), |at| body.corners(at), body.bounds().centre());
        Self { body, tree }
    }

    /// The nearest triangle and its distance, if that is under `limit_m`.
    pub fn nearest(&self, point: DVec3, limit_m: f64) -> Option<(u32, f64)> {
        self.tree.nearest(point, limit_m, |at| self.body.corners(at))
    }

    /// The first triangle that counts along a ray, and how far along, if that is under `limit_m`.
    pub fn cast(
        &self,
        origin: DVec3,
        direction: DVec3,
        limit_m: f64,
        counts: impl Fn(u32) -> bool,
    ) -> Option<(u32, f64)> {
        let inverse = direction.map(|part| if part == 0.0 { 1e300 } else { part.recip() });
        let enters = |cell: &Bounds| {
            let (a, b) =
                ((cell.min - 1e-12 - origin) * inverse, (cell.max + 1e-12 - origin) * inverse);
            let near = a.min(b).max_element().max(0.0);
            if near <= a.max(b).min_element() { near } else { f64::INFINITY }
        };
        self.tree.least(limit_m, enters, |triangle| {
            let met = ray_meets(origin, direction, self.body.corners(triangle as usize));
            met.filter(|&along| along > 0.0 && counts(triangle)).unwrap_or(f64::INFINITY)
        })
    }

    /// Whether a point is inside a closed body: the first surface that a ray meets is seen from behind.
    pub fn contains(&self, point: DVec3) -> bool {
        let direction = DVec3::new(0.532_1, 0.621_7, 0.574_8);
        let met = self.cast(point, direction, f64::INFINITY, |_| true);
        met.is_some_and(|(triangle, _)| {
            area_vector(self.body.corners(triangle as usize)).dot(direction) > 0.0
        })
    }
}
