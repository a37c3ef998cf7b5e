//! Edits of a box of voxels. Only the leaves on its faces are split out of tiles.

use crate::grid::each_grid;
use crate::grid::tree::{Slot, UPPER_SIDE, child_side};
use crate::{AnyGrid, Grid, IndexBox, Leaf, Result, Value, limits};

/// What giving one state to all voxels on one side of a box comes to.
struct Cut<T> {
    bounds: IndexBox,
    inside: bool,
    state: (T, bool),
    tiles: Vec<([i32; 3], i32)>,
    leaves: Vec<[i32; 3]>,
    bytes: u64,
}

impl<T: Value> Cut<T> {
    fn plan(&mut self, slot: &Slot<T>, origin: [i32; 3], side: i32) -> Result<()> {
        let cube = IndexBox::cube(origin, side);
        let (within, apart) =
            (self.bounds.encloses(&cube), self.bounds.intersection(&cube).is_none());
        if slot.is_tile(self.state) || if self.inside { apart } else { within } {
            return Ok(());
        }
        self.bytes += match (within || apart, side) {
            (true, _) => 64,
            (false, 8) => size_of::<Leaf<T>>() as u64,
            (false, _) => 1 << 16,
        };
        limits::check_edit(self.bytes)?;
        if within || apart {
            self.tiles.push((origin, side));
        } else if side == 8 {
            self.leaves.push(origin);
        } else {
            for child in cube.cells(child_side(side)) {
                self.plan(slot.descend(child, child_side(side)), child, child_side(side))?;
            }
        }
        Ok(())
    }
}

impl<T: Value> Grid<T> {
    fn cut(
        &mut self,
        cubes: &mut dyn Iterator<Item = [i32; 3]>,
        bounds: IndexBox,
        inside: bool,
        state: (T, bool),
    ) -> Result<()> {
        let mut cut =
            Cut { bounds, inside, state, tiles: Vec::new(), leaves: Vec::new(), bytes: 0 };
        for origin in cubes {
            cut.plan(self.tree.slot(origin, UPPER_SIDE), origin, UPPER_SIDE)?;
        }
        self.put(cut.tiles.into_iter().map(|place| (place, Slot::Tile(state.0, state.1))));
        self.edit_leaves(&cut.leaves, |_| {
            move |index, old| if bounds.contains(index) == inside { state } else { old }
        });
        Ok(())
    }

    /// Gives every voxel of a box one value and state. Beyond [`limits::EDIT_BYTES`] it fails and changes nothing.
    pub fn fill(&mut self, bounds: &IndexBox, value: T, active: bool) -> Result<()> {
        if !active && value.same(self.background()) {
            let cubes: Vec<_> = self.tree.root.keys().copied().collect();
            return self.cut(&mut cubes.into_iter(), *bounds, true, (value, active));
        }
        limits::check_edit(bounds.cell_count(UPPER_SIDE).saturating_mul(128))?;
        self.cut(&mut bounds.cells(UPPER_SIDE), *bounds, true, (value, active))
    }

    /// Returns every voxel outside a box to the inactive background. Fails like [`fill`](Self::fill).
    pub fn crop(&mut self, bounds: &IndexBox) -> Result<()> {
        let cubes: Vec<_> = self.tree.root.keys().copied().collect();
        self.cut(&mut cubes.into_iter(), *bounds, false, (self.background(), false))
    }
}

impl AnyGrid {
    /// Gives every voxel of a box one value, by its components, and one state: see [`Grid::fill`].
    pub fn fill(&mut self, bounds: &IndexBox, value: [f64; 3], active: bool) -> Result<()> {
        each_grid!(self, grid => grid.fill(bounds, Value::from_components(value), active))
    }

    /// Returns every voxel outside a box to the inactive background: see [`Grid::crop`].
    pub fn crop(&mut self, bounds: &IndexBox) -> Result<()> {
        each_grid!(self, grid => grid.crop(bounds))
    }

    /// Gives one voxel a value, by its components, and makes it active.
    pub fn set(&mut self, index: [i32; 3], value: [f64; 3]) {
        each_grid!(self, grid => grid.set(index, Value::from_components(value)));
    }

    /// Adds to one voxel's components, and makes it active.
    pub fn add(&mut self, index: [i32; 3], amount: [f64; 3]) {
        each_grid!(self, grid => grid.add(index, Value::from_components(amount)));
    }

    /// Returns one voxel to the inactive background.
    pub fn erase(&mut self, index: [i32; 3]) {
        each_grid!(self, grid => grid.erase(index));
    }
}
