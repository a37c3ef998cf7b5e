//! Signed distance to a closed surface, and where upright lines cross it.

use glam::{DVec2, DVec3};
use hotwork_mesh::{Bounds, BoxTree};

/// Triangles that are wound outwards, made ready for those questions.
#[derive(Debug)]
pub(crate) struct Distance {
    triangles: Vec<[DVec3; 3]>,
    tree: BoxTree,
}

impl Distance {
    pub fn new(triangles: impl Iterator<Item = [DVec3; 3]>) -> Self {
        let triangles: Vec<_> = triangles.collect();
        Self { tree: BoxTree::new(triangles.len(), |at| triangles[at], DVec3::ZERO), triangles }
    }

    pub fn bounds(&self) -> Bounds {
        self.tree.bounds().unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO })
    }

    /// Negative inside, and no larger in size than `reach_m`.
    pub fn signed_m(&self, point: DVec3, reach_m: f64) -> f64 {
        let nearest = self.tree.nearest(point, reach_m, |at| self.triangles[at]);
        let distance_m = nearest.map_or(reach_m, |(_, distance_m)| distance_m);
        let mut winding = 0;
        self.cross(point.truncate(), |z, up| {
            winding += i32::from(z > point.z) * if up { 1 } else { -1 }
        });
        if winding > 0 { -distance_m } else { distance_m }
    }

    /// The lowest and the highest point of the surface on an upright line.
    pub fn span(&self, at: DVec2) -> Option<[f64; 2]> {
        let mut span = [f64::MAX, f64::MIN];
        self.cross(at, |z, _| span = [span[0].min(z), span[1].max(z)]);
        (span[0] <= span[1]).then_some(span)
    }

    /// Calls `found` with the height of each crossing, and whether the surface faces up there.
    fn cross(&self, at: DVec2, mut found: impl FnMut(f64, bool)) {
        // The uneven nudge keeps the line off the edges of regular meshes.
        let at = at + DVec2::new(1.37e-10, 0.71e-10);
        let misses =
            |its: &Bounds| at.cmplt(its.min.truncate()).any() || at.cmpgt(its.max.truncate()).any();
        self.tree.for_each(misses, |triangle| {
            let corners = self.triangles[triangle as usize];
            let [a, b, c] = corners.map(|corner| corner.truncate() - at);
            let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.min_element() > 0.0 || weights.max_element() < 0.0 {
                let heights = DVec3::from(corners.map(|corner| corner.z));
                found(weights.dot(heights) / weights.element_sum(), weights.x > 0.0);
            }
        });
    }
}
