//! A grid in another value type. Values pass through components, so there is code for each type and not for each pair.

use std::sync::Arc;

use super::each_grid;
use super::tree::{Slot, Tree};
use crate::{AnyGrid, Grid, LEAF_VOXELS, Leaf, Tile, Value, par};

/// A grid, seen as components.
trait Components: Sync {
    fn tiles(&self) -> Vec<Tile<[f64; 3]>>;
    fn leaf_origins(&self) -> Vec<[i32; 3]>;
    /// Gives the mask of the leaf at an origin, and its values.
    fn leaf(&self, origin: [i32; 3], values: &mut [[f64; 3]; LEAF_VOXELS]) -> [u64; 8];
}

impl<T: Value> Components for Grid<T> {
    fn tiles(&self) -> Vec<Tile<[f64; 3]>> {
        self.tiles()
            .map(|Tile { origin, side, value, active }| Tile {
                origin,
                side,
                value: value.to_components(),
                active,
            })
            .collect()
    }

    fn leaf_origins(&self) -> Vec<[i32; 3]> {
        self.leaves().map(Leaf::origin).collect()
    }

    fn leaf(&self, origin: [i32; 3], values: &mut [[f64; 3]; LEAF_VOXELS]) -> [u64; 8] {
        let leaf = self.leaf_at(origin).expect("the origin is that of a leaf");
        values.iter_mut().zip(leaf.values()).for_each(|(new, old)| *new = old.to_components());
        *leaf.active_mask()
    }
}

/// A vector becomes its length, and a scalar fills all three components.
pub(super) fn convert<T: Value>(grid: &AnyGrid) -> Grid<T> {
    let (source, from): (&dyn Components, _) =
        (each_grid!(grid, grid => grid), grid.value_type().components());
    let value = |components: [f64; 3]| {
        T::from_components(match (from, T::TYPE.components()) {
            (3, 1) => [crate::transform::length(components); 3],
            (1, 3) => [components[0]; 3],
            _ => components,
        })
    };
    let mut tree = Tree::new(value(grid.background()));
    for tile in source.tiles() {
        tree.set(tile.origin, tile.side as i32, Slot::Tile(value(tile.value), tile.active));
    }
    let leaves = par::map(&source.leaf_origins(), |&origin| {
        let (mut leaf, mut components) =
            (Leaf::filled(origin, T::default(), false), [[0.0; 3]; LEAF_VOXELS]);
        let (values, mask) = leaf.parts_mut();
        *mask = source.leaf(origin, &mut components);
        values.iter_mut().zip(&components).for_each(|(new, old)| *new = value(*old));
        Arc::new(leaf)
    });
    leaves.into_iter().for_each(|leaf| tree.insert_leaf(leaf));
    Grid::from_parts(Arc::new(tree), *grid.transform(), grid.metadata().clone())
}
