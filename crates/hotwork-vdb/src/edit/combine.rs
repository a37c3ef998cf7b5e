//! Two grids as one, voxel by voxel.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::grid::each_grid;
use crate::grid::tree::{Branch, Slot, Tree, UPPER_SIDE, child_side, slot_count};
use crate::{AnyGrid, Filter, Grid, Leaf, Result, Value, par};

/// How a grid's value `a` and another's `b` become one. Vectors are combined by component.
///
/// The result is active where either is, except as stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combine {
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// `b` where it is active, and otherwise `a`.
    Replace,
    /// For level sets, the space inside either. Each voxel has the state of the one that it is taken from.
    Union,
    /// For level sets, the space inside both, with states as in `Union`.
    Intersection,
    /// For level sets, the space inside the first and outside the second, with states as in `Union`.
    Difference,
}

impl Combine {
    fn apply<T: Value>(self, a: (T, bool), b: (T, bool)) -> (T, bool) {
        let (x, y) = (a.0.to_components(), b.0.to_components());
        let each = |operation: fn(f64, f64) -> f64| {
            (T::from_components([0, 1, 2].map(|i| operation(x[i], y[i]))), a.1 || b.1)
        };
        match self {
            Self::Add => each(|a, b| a + b),
            Self::Subtract => each(|a, b| a - b),
            Self::Multiply => each(|a, b| a * b),
            Self::Min => each(f64::min),
            Self::Max => each(f64::max),
            Self::Replace if b.1 => b,
            Self::Union if y[0] < x[0] => b,
            Self::Intersection if y[0] > x[0] => b,
            Self::Difference if -y[0] > x[0] => (b.0.negated(), b.1),
            Self::Replace | Self::Union | Self::Intersection | Self::Difference => a,
        }
    }
}

type Operation<'a, T> = &'a (dyn Fn((T, bool), (T, bool)) -> (T, bool) + Sync);

/// Combines the tiles of two cubes, and notes where either has a leaf.
fn merge<T: Value>(
    slots: [&Slot<T>; 2],
    origin: [i32; 3],
    side: i32,
    operation: Operation<'_, T>,
    leaves: &mut Vec<[i32; 3]>,
) -> Slot<T> {
    let first = operation(slots[0].state(origin), slots[1].state(origin));
    let tiles = matches!(slots, [Slot::Tile(..), Slot::Tile(..)]);
    if tiles || side == 8 {
        leaves.extend((!tiles).then_some(origin));
        return Slot::Tile(first.0, first.1);
    }
    let (mut branch, side) = (Branch::new(origin, side, first), child_side(side));
    for n in 0..slot_count(branch.side) {
        let child = branch.origin_of(n);
        branch.set(
            n,
            merge(slots.map(|slot| slot.descend(child, side)), child, side, operation, leaves),
        );
    }
    Slot::Branch(Arc::new(branch))
}

impl<T: Value> Grid<T> {
    /// Combines another grid into this one, backgrounds too. If its transform differs it is first
    /// [resampled](Self::resample) with the type's [default filter](Filter::default_for), which may fail.
    pub fn combine(&mut self, other: &Self, how: Combine) -> Result<()> {
        self.combine_with(other, |a, b| how.apply(a, b))
    }

    /// Like [`combine`](Self::combine), with any operation on this grid's and the other's value and state.
    pub fn combine_with(
        &mut self,
        other: &Self,
        operation: impl Fn((T, bool), (T, bool)) -> (T, bool) + Sync,
    ) -> Result<()> {
        let other = other.resample(self.transform(), Filter::default_for(T::TYPE))?;
        let mut tree =
            Tree::new(operation((self.background(), false), (other.background(), false)).0);
        let mut origins = Vec::new();
        for &origin in self.tree.root.keys().chain(other.tree.root.keys()).collect::<BTreeSet<_>>()
        {
            let slots = [&*self, &other].map(|grid| grid.tree.slot(origin, UPPER_SIDE));
            tree.set(
                origin,
                UPPER_SIDE,
                merge(slots, origin, UPPER_SIDE, &operation, &mut origins),
            );
        }
        let leaves = par::map(&origins, |&origin| {
            let [a, b] = [&*self, &other].map(|grid| grid.tree.slot(origin, 8));
            a.replaced_by(Leaf::from_fn(origin, |_, index| {
                operation(a.state(index), b.state(index))
            }))
        });
        origins.into_iter().zip(leaves).for_each(|(origin, slot)| tree.set(origin, 8, slot));
        *self = self.with_tree(tree);
        Ok(())
    }
}

impl AnyGrid {
    /// Combines another grid into this one, after [converting](Self::to_grid) it to this one's type: see [`Grid::combine`].
    pub fn combine(&mut self, other: &Self, how: Combine) -> Result<()> {
        each_grid!(self, grid => grid.combine(&other.to_grid(), how))
    }

    /// Replaces nodes with tiles: see [`Grid::prune_within`].
    pub fn prune_within(&mut self, tolerance: f64) {
        each_grid!(self, grid => grid.prune_within(tolerance));
    }

    /// Changes the components of every value, and its state: see [`Grid::update`].
    pub fn update(&mut self, change: impl Fn([f64; 3], bool) -> ([f64; 3], bool) + Sync) {
        fn update<T: Value>(
            grid: &mut Grid<T>,
            change: &(dyn Fn([f64; 3], bool) -> ([f64; 3], bool) + Sync),
        ) {
            grid.update(|old, active| {
                let (new, active) = change(old.to_components(), active);
                // A 64-bit integer may not survive the trip through components.
                (if new == old.to_components() { old } else { T::from_components(new) }, active)
            });
        }
        each_grid!(self, grid => update(grid, &change));
    }
}
