//! Grids from and to plain arrays.

use super::tree::Slot;
use crate::{Error, Grid, IndexBox, Leaf, Result, Value, limits, par};

impl<T: Value> Grid<T> {
    /// A grid from a dense array in which x runs fastest: voxel (x, y, z) is `values[x + size[0] * (y + size[1] * z)]`.
    ///
    /// Voxels that equal the background are inactive, and all others active.
    /// Fails unless there are as many values as `size` says.
    pub fn from_dense(size: [usize; 3], values: &[T], background: T) -> Result<Self> {
        if size.into_iter().try_fold(1, usize::checked_mul) != Some(values.len()) {
            let [x, y, z] = size;
            return Err(Error::invalid(format!(
                "{} values do not fill {x} x {y} x {z} voxels",
                values.len()
            )));
        }
        let mut grid = Self::new(background);
        if !values.is_empty() {
            let bounds = limits::dense_box(size.map(|n| n as u64), size_of::<T>())?;
            grid.insert_dense(&bounds, false, |[x, y, z]| {
                values[x as usize + size[0] * (y as usize + size[1] * z as usize)]
            });
        }
        Ok(grid)
    }

    /// Replaces the leaves that a box touches with the values of its voxels.
    /// Those that equal the background are active only with `all_active`.
    pub(crate) fn insert_dense(
        &mut self,
        bounds: &IndexBox,
        all_active: bool,
        value_at: impl Fn([i32; 3]) -> T + Sync,
    ) {
        let background = self.background();
        let origins: Vec<_> = bounds.cells(8).collect();
        let slots = par::map(&origins, |&origin| {
            let leaf = Leaf::from_fn(origin, |_, index| {
                let value = if bounds.contains(index) { value_at(index) } else { background };
                (value, value != background || (all_active && bounds.contains(index)))
            });
            Slot::of(leaf)
        });
        let tree = self.tree_mut();
        origins.into_iter().zip(slots).for_each(|(origin, slot)| tree.set(origin, 8, slot));
    }

    /// The values in a box, active or not, with x running fastest. Fails beyond [`limits::DENSE_BYTES`].
    pub fn to_dense(&self, bounds: &IndexBox) -> Result<Vec<T>> {
        limits::check_dense(bounds, size_of::<T>())?;
        let mut values = Vec::with_capacity(bounds.voxel_count() as usize);
        let mut accessor = self.accessor();
        for z in bounds.min[2]..=bounds.max[2] {
            for y in bounds.min[1]..=bounds.max[1] {
                values.extend((bounds.min[0]..=bounds.max[0]).map(|x| accessor.get([x, y, z])));
            }
        }
        Ok(values)
    }
}
