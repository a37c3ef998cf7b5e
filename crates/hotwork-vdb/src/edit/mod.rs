//! Edits of whole grids and regions.
//!
//! Each edit works on tiles as tiles wherever it can, and replaces only the leaves that it changes, so the others
//! keep their revisions and stay shared with clones.

mod brush;
mod combine;
mod fog;
mod map;
mod mesh;
mod prune;
mod region;
mod resample;

pub use brush::{Brush, BrushMode};
pub use combine::Combine;
pub use resample::Filter;

use crate::grid::tree::Slot;
use crate::{Grid, Leaf, Value, par};

impl<T: Value> Grid<T> {
    /// Changes the voxels of the leaves at these origins, on all threads. `start` makes the change for one leaf,
    /// which takes a voxel's index, value and state.
    fn edit_leaves<F: FnMut([i32; 3], (T, bool)) -> (T, bool)>(
        &mut self,
        origins: &[[i32; 3]],
        start: impl Fn([i32; 3]) -> F + Sync,
    ) {
        let slots = par::map(origins, |&origin| {
            let (old, mut change) = (self.tree.slot(origin, 8), start(origin));
            old.replaced_by(Leaf::from_fn(origin, |_, index| change(index, old.state(index))))
        });
        self.put(origins.iter().map(|origin| (*origin, 8)).zip(slots));
    }

    /// Puts nodes in their places, given by origin and side. If none is new, the grid goes on sharing its whole tree.
    fn put(&mut self, nodes: impl Iterator<Item = (([i32; 3], i32), Slot<T>)>) {
        for ((origin, side), slot) in nodes {
            if !self.tree.slot(origin, side).is(&slot) {
                self.tree_mut().set(origin, side, slot);
            }
        }
    }
}
