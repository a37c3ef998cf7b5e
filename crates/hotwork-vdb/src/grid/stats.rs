//! Counts, bounds, extremes and sums.

use crate::bounds::grow;
use crate::{Grid, IndexBox, Value};

/// What a grid's active voxels amount to. A tile counts as all the voxels that it covers.
///
/// Values are given by component, as in [`Value::to_components`]. The extremes pass over NaNs, and the sum does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The number of active voxels.
    pub active_voxels: u64,
    /// The number of active tiles.
    pub active_tiles: u64,
    /// The number of leaves.
    pub leaves: u64,
    /// The bounds of the active voxels.
    pub index_bbox: Option<IndexBox>,
    /// The least active value.
    pub min: Option<[f64; 3]>,
    /// The greatest active value.
    pub max: Option<[f64; 3]>,
    /// The sum of the active values, added in an order that no thread count changes.
    pub sum: [f64; 3],
}

impl Stats {
    fn merge(&mut self, other: &Self) {
        let extreme = |a: Option<[f64; 3]>, b: Option<[f64; 3]>, pick: fn(f64, f64) -> f64| {
            a.zip(b).map(|(a, b)| [0, 1, 2].map(|i| pick(a[i], b[i]))).or(a).or(b)
        };
        self.active_voxels = self.active_voxels.saturating_add(other.active_voxels);
        self.active_tiles += other.active_tiles;
        self.leaves += other.leaves;
        grow(&mut self.index_bbox, other.index_bbox);
        self.min = extreme(self.min, other.min, f64::min);
        self.max = extreme(self.max, other.max, f64::max);
        self.sum = [0, 1, 2].map(|i| self.sum[i] + other.sum[i]);
    }
}

impl<T: Value> Grid<T> {
    /// Counts, bounds, extremes and sums of the active voxels.
    pub fn stats(&self) -> Stats {
        let mut total = Stats::default();
        let leaves = self.par_map_leaves(|leaf| {
            let (mut min, mut max, mut sum) = ([f64::NAN; 3], [f64::NAN; 3], [0.0; 3]);
            leaf.active_voxels().for_each(|(_, value)| {
                for (i, component) in value.to_components().into_iter().enumerate() {
                    min[i] = min[i].min(component);
                    max[i] = max[i].max(component);
                    sum[i] += component;
                }
            });
            let index_bbox = leaf.active_bbox();
            let (min, max) = (index_bbox.and(Some(min)), index_bbox.and(Some(max)));
            Stats {
                active_voxels: leaf.active_count() as u64,
                active_tiles: 0,
                leaves: 1,
                index_bbox,
                min,
                max,
                sum,
            }
        });
        leaves.iter().for_each(|leaf| total.merge(leaf));
        for tile in self.active_tiles() {
            let (value, active_voxels) = (tile.value.to_components(), tile.bbox().voxel_count());
            total.merge(&Stats {
                active_voxels,
                active_tiles: 1,
                leaves: 0,
                index_bbox: Some(tile.bbox()),
                min: Some(value),
                max: Some(value),
                sum: value.map(|component| component * active_voxels as f64),
            });
        }
        total
    }
}
