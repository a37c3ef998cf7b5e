//! Distances from a point.

use glam::DVec3;

/// The square of the distance from a point to the segment between two others.
#[inline]
pub fn segment_distance_squared(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    let (along, to) = (b - a, point - a);
    let share = (to.dot(along) / along.length_squared().max(1e-300)).clamp(0.0, 1.0);
    (to - along * share).length_squared()
}

/// That distance itself.
#[inline]
pub fn segment_distance(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    segment_distance_squared(point, a, b).sqrt()
}

/// The square of the distance from a point to a triangle, which may have no area.
#[inline]
pub fn triangle_distance_squared(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let normal = (b - a).cross(c - a);
    let mut least = f64::INFINITY;
    for (from, to) in [(a, b), (b, c), (c, a)] {
        if (to - from).cross(point - from).dot(normal) <= 0.0 {
            least = least.min(segment_distance_squared(point, from, to));
        }
    }
    if least.is_finite() {
        least
    } else {
        (point - a).dot(normal).powi(2) / normal.length_squared()
    }
}
