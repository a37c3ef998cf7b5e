//! Whether a point is inside a closed surface, by the faces that lie above it.

use glam::{DVec2, DVec3, Vec3};

/// The most columns along a side, and the most entries in all of them.
const LIMITS: (usize, usize) = (128, 4_000_000);

/// The triangles over each column of a square grid in X and Y.
#[derive(Debug, PartialEq)]
pub(super) struct Columns {
    size_m: DVec2,
    side: usize,
    triangles: Vec<Vec<u32>>,
}

impl Columns {
    /// For triangles within a box of that size about the origin.
    pub fn new(triangles: &[[Vec3; 3]], size_m: DVec3) -> Self {
        let mut columns = Self { size_m: size_m.truncate(), side: LIMITS.0, triangles: Vec::new() };
        let covered = |columns: &Self, [a, b, c]: [Vec3; 3]| {
            [a.min(b).min(c), a.max(b).max(c)]
                .map(|corner| columns.column(corner.truncate().as_dvec2()))
        };
        let entries = |columns: &Self| -> usize {
            let boxes = triangles.iter().map(|&corners| covered(columns, corners));
            boxes.map(|[low, high]| (high[0] - low[0] + 1) * (high[1] - low[1] + 1)).sum()
        };
        while columns.side > 1 && entries(&columns) > LIMITS.1 {
            columns.side /= 2;
        }
        columns.triangles = vec![Vec::new(); columns.side.pow(2)];
        for (number, &corners) in triangles.iter().enumerate() {
            let [low, high] = covered(&columns, corners);
            for y in low[1]..=high[1] {
                for x in low[0]..=high[0] {
                    columns.triangles[y * columns.side + x].push(number as u32);
                }
            }
        }
        columns
    }

    fn column(&self, point_m: DVec2) -> [usize; 2] {
        ((point_m / self.size_m + 0.5) * self.side as f64)
            .to_array()
            .map(|at| (at as usize).min(self.side - 1))
    }

    /// Whether a ray up from the point leaves the steel more often than it enters.
    pub fn encloses(&self, triangles: &[[Vec3; 3]], point_m: DVec3) -> bool {
        let [x, y] = self.column(point_m.truncate());
        let crossings = self.triangles[y * self.side + x].iter().map(|&number| {
            let [a, b, c] = triangles[number as usize].map(|corner| corner.as_dvec3() - point_m);
            let weights = DVec3::from(
                [[b, c], [c, a], [a, b]].map(|[p, q]| p.truncate().perp_dot(q.truncate())),
            );
            let height = weights.dot(DVec3::new(a.z, b.z, c.z));
            i32::from(weights.min_element() > 0.0 && height > 0.0)
                - i32::from(weights.max_element() < 0.0 && height < 0.0)
        });
        crossings.sum::<i32>() > 0
    }
}
