//! Cached access to voxels, trilinear sampling and gradients.

use std::sync::Arc;

use super::leaf::{Leaf, offset_of};
use super::tree::{LOWER_SIDE, Slot, Tree, align, same_state};
use crate::{Grid, GridClass, Value};

/// Reads voxels, and remembers the nodes that it last passed so that nearby reads skip the search.
/// Make one for each thread.
#[derive(Clone)]
pub struct Accessor<'a, T> {
    grid: &'a Grid<T>,
    staggered: bool,
    leaf: ([i32; 3], &'a Slot<T>),
    lower: ([i32; 3], &'a Slot<T>),
}

impl<T: Value> Grid<T> {
    /// A cached reader and sampler.
    pub fn accessor(&self) -> Accessor<'_, T> {
        Accessor {
            grid: self,
            staggered: T::TYPE.components() == 3 && self.class() == GridClass::Staggered,
            leaf: ([0; 3], self.tree.slot([0; 3], 8)),
            lower: ([0; 3], self.tree.slot([0; 3], LOWER_SIDE)),
        }
    }

    /// A cached writer.
    pub fn accessor_mut(&mut self) -> AccessorMut<'_, T> {
        AccessorMut { tree: self.tree_mut(), held: None }
    }

    /// Gives one voxel a value, and makes it active. For many voxels see [`accessor_mut`](Self::accessor_mut).
    pub fn set(&mut self, index: [i32; 3], value: T) {
        self.accessor_mut().set(index, value);
    }

    /// Adds to one voxel's value, and makes it active.
    pub fn add(&mut self, index: [i32; 3], amount: T) {
        self.accessor_mut().add(index, amount);
    }

    /// Returns one voxel to the inactive background.
    pub fn erase(&mut self, index: [i32; 3]) {
        self.accessor_mut().erase(index);
    }
}

/// The voxel at or below a coordinate. `f64::floor` is a library call on processors of the baseline.
#[inline]
pub(crate) fn floor(coordinate: f64) -> i32 {
    let towards_zero = coordinate as i32;
    towards_zero.saturating_sub(i32::from(f64::from(towards_zero) > coordinate))
}

impl<'a, T: Value> Accessor<'a, T> {
    #[inline]
    fn slot(&mut self, index: [i32; 3]) -> &'a Slot<T> {
        let origin = align(index, 8);
        if origin != self.leaf.0 {
            let lower = align(index, LOWER_SIDE);
            if lower != self.lower.0 {
                self.lower = (lower, self.grid.tree.slot(index, LOWER_SIDE));
            }
            self.leaf = (origin, self.lower.1.descend(index, 8));
        }
        self.leaf.1
    }

    /// A voxel's value, and whether it is active.
    #[inline]
    pub fn probe(&mut self, index: [i32; 3]) -> (T, bool) {
        self.slot(index).state(index)
    }

    /// A voxel's value.
    #[inline]
    pub fn get(&mut self, index: [i32; 3]) -> T {
        self.probe(index).0
    }

    /// The eight voxels around a point, z fastest, and the point's place between them.
    #[inline]
    fn cell(&mut self, point: [f64; 3]) -> ([(T, bool); 8], [f64; 3]) {
        let low = point.map(floor);
        let fraction = [0, 1, 2].map(|i| (point[i] - f64::from(low[i])).clamp(0.0, 1.0));
        let corners = match self.slot(low) {
            Slot::Leaf(leaf) if low.iter().all(|c| c & 7 != 7) => {
                [0, 1, 8, 9, 64, 65, 72, 73].map(|step| leaf.state(offset_of(low) + step))
            }
            _ => std::array::from_fn(|n| {
                self.probe([0, 1, 2].map(|i| low[i].saturating_add(n as i32 >> (2 - i) & 1)))
            }),
        };
        (corners, fraction)
    }

    /// The trilinear value, and whether any voxel that has weight in it is active.
    #[inline]
    pub(crate) fn interpolate(&mut self, point: [f64; 3]) -> ([f64; 3], bool) {
        let low = point.map(floor);
        if let Slot::Tile(value, active) = *self.slot(low)
            && low.iter().all(|c| c & 7 != 7)
            && !point.iter().any(|c| c.is_nan())
        {
            return (value.to_components(), active);
        }
        let (corners, fraction) = self.cell(point);
        // A neighbour with no weight must not count, even if it is infinite.
        let mix = |a: ([f64; 3], bool), b: ([f64; 3], bool), t: f64| {
            if t == 0.0 {
                a
            } else {
                ([0, 1, 2].map(|i| a.0[i] + (b.0[i] - a.0[i]) * t), a.1 | b.1)
            }
        };
        let corners = corners.map(|(value, active)| (value.to_components(), active));
        let edges = [0, 2, 4, 6].map(|n| mix(corners[n], corners[n + 1], fraction[2]));
        mix(mix(edges[0], edges[1], fraction[1]), mix(edges[2], edges[3], fraction[1]), fraction[0])
    }

    /// The trilinear value at a point of index space. Inactive voxels count with their own values.
    ///
    /// The components of a [staggered](GridClass::Staggered) grid are each taken from their own faces.
    #[inline]
    pub fn sample_index(&mut self, point: [f64; 3]) -> T {
        T::from_components(if self.staggered {
            [0, 1, 2].map(|axis| {
                let mut on_faces = point;
                on_faces[axis] += 0.5;
                self.interpolate(on_faces).0[axis]
            })
        } else {
            self.interpolate(point).0
        })
    }

    /// The trilinear value at a world position.
    #[inline]
    pub fn sample_world(&mut self, position: [f64; 3]) -> T {
        self.sample_index(self.grid.transform().index_from_world(position))
    }

    /// The gradient per voxel step at a point of index space; of a vector grid, that of its first component.
    ///
    /// It is the central difference of trilinear samples one voxel to each side, so it is continuous.
    pub fn gradient_index(&mut self, point: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| {
            let mut at = |step: f64| {
                let mut moved = point;
                moved[axis] += step;
                self.interpolate(moved).0[0]
            };
            0.5 * (at(1.0) - at(-1.0))
        })
    }

    /// The gradient per unit of world length at a world position, under any transform.
    pub fn gradient_world(&mut self, position: [f64; 3]) -> [f64; 3] {
        let transform = self.grid.transform();
        let point = transform.index_from_world(position);
        let gradient = self.gradient_index(point);
        // The map is linear along each index axis, even in a frustum, so one step gives its exact derivative.
        let here = transform.world_from_index(point);
        let edges = [0, 1, 2].map(|axis| {
            let mut next = point;
            next[axis] += 1.0;
            let there = transform.world_from_index(next);
            [0, 1, 2].map(|i| there[i] - here[i])
        });
        let dual = [0, 1, 2]
            .map(|axis| crate::transform::cross(edges[(axis + 1) % 3], edges[(axis + 2) % 3]));
        let volume = crate::transform::dot(edges[0], dual[0]);
        [0, 1, 2].map(|i| (0..3).map(|axis| gradient[axis] * dual[axis][i]).sum::<f64>() / volume)
    }
}

/// Writes voxels, and keeps hold of the leaf that it last wrote to so that nearby writes skip the search.
/// A write that changes nothing leaves the leaf's revision as it is.
pub struct AccessorMut<'a, T: Value> {
    tree: &'a mut Tree<T>,
    /// This leaf is out of the tree until another is needed or the accessor is dropped.
    held: Option<Arc<Leaf<T>>>,
}

impl<T: Value> AccessorMut<'_, T> {
    /// A voxel's value, and whether it is active.
    #[inline]
    pub fn probe(&self, index: [i32; 3]) -> (T, bool) {
        match &self.held {
            Some(leaf) if leaf.origin() == align(index, 8) => leaf.state(offset_of(index)),
            _ => self.tree.slot(index, 8).state(index),
        }
    }

    /// Gives a voxel a value and a state.
    #[inline]
    pub fn set_state(&mut self, index: [i32; 3], value: T, active: bool) {
        if same_state(self.probe(index), (value, active)) {
            return;
        }
        let leaf = match &mut self.held {
            Some(leaf) if leaf.origin() == align(index, 8) => leaf,
            _ => self.hold(index),
        };
        Arc::make_mut(leaf).set(offset_of(index), (value, active));
    }

    fn hold(&mut self, index: [i32; 3]) -> &mut Arc<Leaf<T>> {
        self.release();
        let gap = Slot::Tile(self.tree.background, false);
        self.held.insert(match std::mem::replace(self.tree.slot_mut(index, 8), gap) {
            Slot::Leaf(leaf) => leaf,
            tile => {
                let (value, active) = tile.state(index);
                Arc::new(Leaf::filled(index, value, active))
            }
        })
    }

    fn release(&mut self) {
        if let Some(leaf) = self.held.take() {
            self.tree.insert_leaf(leaf);
        }
    }

    /// Gives a voxel a value, and makes it active.
    #[inline]
    pub fn set(&mut self, index: [i32; 3], value: T) {
        self.set_state(index, value, true);
    }

    /// Adds to a voxel's value in double precision, and makes it active.
    pub fn add(&mut self, index: [i32; 3], amount: T) {
        let (old, amount) = (self.probe(index).0.to_components(), amount.to_components());
        self.set(index, T::from_components([0, 1, 2].map(|i| old[i] + amount[i])));
    }

    /// Returns a voxel to the inactive background.
    pub fn erase(&mut self, index: [i32; 3]) {
        self.set_state(index, self.tree.background, false);
    }
}

impl<T: Value> Drop for AccessorMut<'_, T> {
    fn drop(&mut self) {
        self.release();
    }
}
