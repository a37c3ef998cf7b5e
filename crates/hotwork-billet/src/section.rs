//! The outline of a closed surface where a plane cuts it.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use hotwork_mesh::TriMesh;

/// The closed loops in which the plane at `level_m` along the third of `axes` cuts the surface, in
/// the coordinates of the first two.
pub(crate) fn outline(surface: &TriMesh, axes: [usize; 3], level_m: f64) -> Vec<Vec<DVec2>> {
    // Each cut edge is known by its ends, lower first, so both of its triangles find the same key.
    type Edge = [[u32; 3]; 2];
    let mut next: BTreeMap<Edge, (Edge, DVec2)> = BTreeMap::new();
    for corners in surface.corners() {
        let (mut up, mut down) = (None, None);
        for i in 0..3 {
            let ends = [corners[i], corners[(i + 1) % 3]].map(|end| end + 0.0);
            match ends.map(|end| f64::from(end[axes[2]]) > level_m) {
                [false, true] => up = Some(ends),
                [true, false] => down = Some([ends[1], ends[0]]),
                _ => {}
            }
        }
        if let (Some(up), Some(down)) = (up, down) {
            let [low, high] = up.map(|end| DVec3::from(axes.map(|axis| f64::from(end[axis]))));
            let cut = low.lerp(high, (level_m - low.z) / (high.z - low.z)).truncate();
            let key = |ends: [glam::Vec3; 2]| ends.map(|end| end.to_array().map(f32::to_bits));
            next.insert(key(up), (key(down), cut));
        }
    }
    let mut loops = Vec::new();
    while let Some((_, (mut edge, first))) = next.pop_first() {
        let mut points = vec![first];
        while let Some((following, point)) = next.remove(&edge) {
            // A point on the straight line between its neighbours adds nothing.
            if let [.., before, last] = points[..]
                && (last - before).perp_dot(point - last).abs()
                    <= 1e-6 * before.distance_squared(point)
                && (last - before).dot(point - last) >= 0.0
            {
                points.pop();
            }
            points.push(point);
            edge = following;
        }
        loops.push(points);
    }
    loops
}
