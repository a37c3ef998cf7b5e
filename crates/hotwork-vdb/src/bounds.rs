//! Boxes of voxels.

/// A box of voxels that includes both of its corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct IndexBox {
    /// The lowest voxel on each axis.
    pub min: [i32; 3],
    /// The highest voxel on each axis.
    pub max: [i32; 3],
}

impl IndexBox {
    /// The box between two corners, given in either order.
    pub fn new(a: [i32; 3], b: [i32; 3]) -> Self {
        Self { min: [0, 1, 2].map(|i| a[i].min(b[i])), max: [0, 1, 2].map(|i| a[i].max(b[i])) }
    }

    /// The voxels of a node, whose origin is a multiple of its side.
    pub(crate) fn cube(origin: [i32; 3], side: i32) -> Self {
        Self { min: origin, max: origin.map(|c| c + (side - 1)) }
    }

    /// The smallest box whose voxel centres enclose the points, held within the range of `i32`.
    pub(crate) fn around(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let (mut min, mut max) = ([i32::MAX; 3], [i32::MIN; 3]);
        for point in points {
            for i in 0..3 {
                min[i] = min[i].min(point[i].floor() as i32);
                max[i] = max[i].max(point[i].ceil() as i32);
            }
        }
        Self { min, max }
    }

    /// The number of voxels along each axis.
    pub fn size(&self) -> [u64; 3] {
        [0, 1, 2].map(|i| (i64::from(self.max[i]) - i64::from(self.min[i]) + 1).max(0) as u64)
    }

    /// The number of voxels, or `u64::MAX` if there are more.
    pub fn voxel_count(&self) -> u64 {
        self.size().into_iter().fold(1, u64::saturating_mul)
    }

    /// Whether the voxel is in the box.
    pub fn contains(&self, index: [i32; 3]) -> bool {
        (0..3).all(|i| self.min[i] <= index[i] && index[i] <= self.max[i])
    }

    pub(crate) fn encloses(&self, other: &Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: [0, 1, 2].map(|i| self.min[i].min(other.min[i])),
            max: [0, 1, 2].map(|i| self.max[i].max(other.max[i])),
        }
    }

    /// The voxels that are in both, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let min = [0, 1, 2].map(|i| self.min[i].max(other.min[i]));
        let max = [0, 1, 2].map(|i| self.max[i].min(other.max[i]));
        (0..3).all(|i| min[i] <= max[i]).then_some(Self { min, max })
    }

    /// The eight corners, `margin` voxels beyond the outermost voxel centres.
    pub(crate) fn corners(&self, margin: f64) -> [[f64; 3]; 8] {
        std::array::from_fn(|corner| {
            [0, 1, 2].map(|i| match corner >> i & 1 {
                0 => f64::from(self.min[i]) - margin,
                _ => f64::from(self.max[i]) + margin,
            })
        })
    }

    fn in_cells(&self, side: i32) -> Self {
        Self {
            min: self.min.map(|c| c.div_euclid(side)),
            max: self.max.map(|c| c.div_euclid(side)),
        }
    }

    /// How many aligned cubes of that side the box touches.
    pub(crate) fn cell_count(&self, side: i32) -> u64 {
        self.in_cells(side).voxel_count()
    }

    /// The origins of the aligned cubes of that side which the box touches, z fastest.
    pub(crate) fn cells(&self, side: i32) -> impl Iterator<Item = [i32; 3]> + use<> {
        let Self { min, max } = self.in_cells(side);
        let first = (0..3).all(|i| min[i] <= max[i]).then_some(min);
        let next = move |&[x, y, z]: &[i32; 3]| match (x < max[0], y < max[1], z < max[2]) {
            (_, _, true) => Some([x, y, z + 1]),
            (_, true, _) => Some([x, y + 1, min[2]]),
            (true, ..) => Some([x + 1, min[1], min[2]]),
            _ => None,
        };
        std::iter::successors(first, next).map(move |cell| cell.map(|c| c * side))
    }
}

/// Widens `bounds` to hold `more`.
pub(crate) fn grow(bounds: &mut Option<IndexBox>, more: Option<IndexBox>) {
    if let Some(more) = more {
        *bounds = Some(bounds.map_or(more, |bounds| bounds.union(&more)));
    }
}
