//! Replacing constant nodes with tiles.

use std::sync::Arc;

use crate::grid::tree::{Branch, LOWER_SIDE, Slot, UPPER_SIDE};
use crate::{Grid, Value};

/// The one value that can stand for all, if they share a state and each lies within `tolerance` of it.
fn merged<T: Value>(
    mut states: impl Iterator<Item = Option<(T, bool)>>,
    tolerance: f64,
    background: T,
) -> Option<(T, bool)> {
    let (first, active) = states.next()??;
    let (mut min, mut max, mut equal) = (first.to_components(), first.to_components(), true);
    for state in states {
        let (value, _) = state.filter(|state| state.1 == active)?;
        if !value.same(first) {
            equal = false;
            for (i, component) in value.to_components().into_iter().enumerate() {
                min[i] = min[i].min(component);
                max[i] = max[i].max(component);
                let near = max[i] - min[i] <= 2.0 * tolerance && !component.is_nan();
                if tolerance == 0.0 || !near || first.to_components()[i].is_nan() {
                    return None;
                }
            }
        }
    }
    let fits = |value: &T| {
        (0..3).all(|i| {
            (value.to_components()[i] - min[i]).abs().max((max[i] - value.to_components()[i]).abs())
                <= tolerance
        })
    };
    let middle = T::from_components([0, 1, 2].map(|i| 0.5 * (min[i] + max[i])));
    let empty = (!active && tolerance > 0.0).then_some(background).filter(fits);
    Some((empty.or(equal.then_some(first)).or(Some(middle).filter(fits))?, active))
}

impl<T: Value> Grid<T> {
    /// Replaces every node whose voxels are all alike with a tile. No value or state changes.
    pub fn prune(&mut self) {
        self.prune_within(0.0);
    }

    /// Replaces each leaf with a tile if its voxels share a state and one value is within `tolerance` of them all,
    /// and then merges equal tiles. No value moves by more than `tolerance`.
    pub fn prune_within(&mut self, tolerance: f64) {
        let (background, tolerance) = (self.background(), tolerance.max(0.0));
        let constant = self.par_map_leaves(|leaf| {
            let states = (0..crate::LEAF_VOXELS).map(|offset| Some(leaf.state(offset)));
            merged(states, tolerance, background).map(|state| (leaf.origin(), state))
        });
        for (origin, (value, active)) in constant.into_iter().flatten() {
            self.tree_mut().set(origin, 8, Slot::Tile(value, active));
        }
        for side in [LOWER_SIDE, UPPER_SIDE] {
            let merge = |branch: &Branch<T>| {
                let tile = |slot: &Slot<T>| {
                    if let Slot::Tile(value, active) = *slot { Some((value, active)) } else { None }
                };
                merged(branch.slots().map(tile), 0.0, background)
                    .map(|state| (branch.origin, state))
            };
            let constant: Vec<_> = self.tree.branches(side).into_iter().filter_map(merge).collect();
            for (origin, (value, active)) in constant {
                self.tree_mut().set(origin, side, Slot::Tile(value, active));
            }
        }
        if self.tree.root.values().any(|slot| slot.is_tile((background, false))) {
            Arc::make_mut(&mut self.tree).root.retain(|_, slot| !slot.is_tile((background, false)));
        }
    }
}
