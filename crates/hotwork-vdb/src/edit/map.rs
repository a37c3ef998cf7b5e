//! Edits that treat every voxel alike, wherever it is.

use std::sync::Arc;

use crate::grid::tree::{Slot, Tree};
use crate::{Grid, Leaf, Value, par};

type ChangeLeaf<'a, T, U> = &'a (dyn Fn(&Arc<Leaf<T>>) -> Slot<U> + Sync);

fn map_slot<T: Value, U: Value>(
    slot: &Slot<T>,
    tile: &dyn Fn(T, bool) -> (U, bool),
    leaves: &mut dyn FnMut(&Arc<Leaf<T>>),
    gap: U,
) -> Slot<U> {
    match slot {
        Slot::Tile(value, active) => {
            let (value, active) = tile(*value, *active);
            Slot::Tile(value, active)
        }
        Slot::Leaf(leaf) => {
            leaves(leaf);
            Slot::Tile(gap, false)
        }
        Slot::Branch(branch) => {
            Slot::Branch(Arc::new(branch.map(|slot| map_slot(slot, tile, leaves, gap))))
        }
    }
}

impl<T: Value> Grid<T> {
    /// The grid with each tile and each leaf changed, the leaves on all threads.
    pub(crate) fn map_nodes<U: Value>(
        &self,
        background: U,
        tile: &dyn Fn(T, bool) -> (U, bool),
        leaf: ChangeLeaf<'_, T, U>,
    ) -> Grid<U> {
        let mut tree = Tree::new(background);
        let mut leaves = Vec::new();
        for (&origin, slot) in &self.tree.root {
            tree.root.insert(
                origin,
                map_slot(slot, tile, &mut |leaf| leaves.push(leaf.clone()), background),
            );
        }
        for (old, new) in leaves.iter().zip(par::map(&leaves, leaf)) {
            tree.set(old.origin(), 8, new);
        }
        self.with_tree(tree)
    }

    /// A grid with `change` applied to every value, active or not, and to the background. It runs on all threads.
    pub fn map<U: Value>(&self, change: impl Fn(T) -> U + Sync) -> Grid<U> {
        self.map_nodes(
            change(self.background()),
            &|value, active| (change(value), active),
            &|leaf| {
                let mut new = Leaf::filled(leaf.origin(), U::default(), false);
                let (values, mask) = new.parts_mut();
                *mask = *leaf.active_mask();
                values.iter_mut().zip(leaf.values()).for_each(|(new, old)| *new = change(*old));
                Slot::Leaf(Arc::new(new))
            },
        )
    }

    /// Changes the value and state of every voxel, on all threads. The background becomes the value that `change`
    /// gives for it, and stays inactive.
    pub fn update(&mut self, change: impl Fn(T, bool) -> (T, bool) + Sync) {
        let background = change(self.background(), false).0;
        *self = self.map_nodes(background, &change, &|old| {
            let new = Leaf::from_fn(old.origin(), |offset, _| {
                let (value, active) = old.state(offset);
                change(value, active)
            });
            Slot::Leaf(if new.same(old) { old.clone() } else { Arc::new(new) })
        });
    }

    /// A grid that is true and active exactly where this one is active.
    pub fn active_mask(&self) -> Grid<bool> {
        self.map_nodes(false, &|_, active| (active, active), &|leaf| {
            Slot::Leaf(Arc::new(Leaf::from_fn(leaf.origin(), |offset, _| {
                (leaf.is_active(offset), leaf.is_active(offset))
            })))
        })
    }
}
