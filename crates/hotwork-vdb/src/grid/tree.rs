//! The tree behind a grid, with OpenVDB's standard 5-4-3 shape.
//!
//! The root is a sorted map of cubes of 4096³ voxels. Such a cube may split into 32³ cubes of 128³, each of those into
//! 16³ cubes of 8³, and each of those may be a leaf. Nodes are shared between clones and copied when written to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::leaf::{Leaf, Tile, offset_of};
use crate::{IndexBox, Value};

pub(crate) const UPPER_SIDE: i32 = 4096;
pub(crate) const LOWER_SIDE: i32 = 128;

/// The side of the cubes into which a cube of this side splits.
#[inline]
pub(crate) fn child_side(side: i32) -> i32 {
    if side == UPPER_SIDE { LOWER_SIDE } else { 8 }
}

/// The number of cubes into which a cube of this side splits.
pub(crate) fn slot_count(side: i32) -> usize {
    if side == UPPER_SIDE { 32 * 32 * 32 } else { 16 * 16 * 16 }
}

/// The origin of the aligned cube of that side around a voxel.
#[inline]
pub(crate) fn align(index: [i32; 3], side: i32) -> [i32; 3] {
    index.map(|c| c & -side)
}

/// Bits per axis of a slot number, and of a position within one slot.
#[inline]
fn bits(side: i32) -> (u32, u32) {
    if side == UPPER_SIDE { (5, 7) } else { (4, 3) }
}

pub(crate) fn slot_origin(origin: [i32; 3], side: i32, n: usize) -> [i32; 3] {
    let (bits, shift) = bits(side);
    let part = |i: u32| (n as i32 >> ((2 - i) * bits) & ((1 << bits) - 1)) << shift;
    [origin[0] + part(0), origin[1] + part(1), origin[2] + part(2)]
}

#[inline]
pub(crate) fn same_state<T: Value>(a: (T, bool), b: (T, bool)) -> bool {
    a.1 == b.1 && a.0.same(b.0)
}

/// What fills one cube.
#[derive(Clone)]
pub(crate) enum Slot<T> {
    Tile(T, bool),
    Leaf(Arc<Leaf<T>>),
    Branch(Arc<Branch<T>>),
}

impl<T: Value> Slot<T> {
    pub fn is_tile(&self, state: (T, bool)) -> bool {
        matches!(*self, Self::Tile(value, active) if same_state((value, active), state))
    }

    /// The voxels of a leaf, as a tile if they are all alike.
    pub fn of(leaf: Leaf<T>) -> Self {
        leaf.constant()
            .map_or_else(|| Self::Leaf(Arc::new(leaf)), |(value, active)| Self::Tile(value, active))
    }

    /// The voxels of a leaf, or this very leaf if it already has them.
    pub fn replaced_by(&self, leaf: Leaf<T>) -> Self {
        if matches!(self, Self::Leaf(old) if old.same(&leaf)) {
            self.clone()
        } else {
            Self::of(leaf)
        }
    }

    /// Whether both are the same tile, or the very same node.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Tile(value, active)) => self.is_tile((*value, *active)),
            (Self::Leaf(a), Self::Leaf(b)) => Arc::ptr_eq(a, b),
            (Self::Branch(a), Self::Branch(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The contents of a smaller cube, or of a voxel's leaf, within this one.
    #[inline]
    pub fn descend(&self, index: [i32; 3], side: i32) -> &Self {
        let mut slot = self;
        while let Self::Branch(branch) = slot
            && branch.side > side
        {
            slot = branch.slot(branch.number_of(index));
        }
        slot
    }

    #[inline]
    pub fn state(&self, index: [i32; 3]) -> (T, bool) {
        match self.descend(index, 8) {
            Self::Tile(value, active) => (*value, *active),
            Self::Leaf(leaf) => leaf.state(offset_of(index)),
            Self::Branch(_) => unreachable!("no branch is as small as a leaf"),
        }
    }
}

/// A cube that is split. Most slots of most branches hold one and the same tile, which is stored once.
#[derive(Clone)]
pub(crate) struct Branch<T> {
    pub origin: [i32; 3],
    pub side: i32,
    /// For each slot, its place in `entries`. Only place 0 is used more than once.
    places: Box<[u16]>,
    entries: Vec<Slot<T>>,
}

impl<T: Value> Branch<T> {
    pub fn new(origin: [i32; 3], side: i32, (value, active): (T, bool)) -> Self {
        Self {
            origin,
            side,
            places: vec![0; slot_count(side)].into(),
            entries: vec![Slot::Tile(value, active)],
        }
    }

    #[inline]
    pub fn number_of(&self, index: [i32; 3]) -> usize {
        let (bits, shift) = bits(self.side);
        let [x, y, z] = index.map(|c| ((c & (self.side - 1)) >> shift) as usize);
        (x << bits | y) << bits | z
    }

    pub fn origin_of(&self, n: usize) -> [i32; 3] {
        slot_origin(self.origin, self.side, n)
    }

    #[inline]
    pub fn slot(&self, n: usize) -> &Slot<T> {
        &self.entries[usize::from(self.places[n])]
    }

    fn slot_mut(&mut self, n: usize) -> &mut Slot<T> {
        if self.places[n] == 0 {
            self.places[n] = self.entries.len() as u16;
            self.entries.push(self.entries[0].clone());
        }
        &mut self.entries[usize::from(self.places[n])]
    }

    pub fn set(&mut self, n: usize, slot: Slot<T>) {
        if !self.slot(n).is(&slot) {
            *self.slot_mut(n) = slot;
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot<T>> {
        self.places.iter().map(|&place| &self.entries[usize::from(place)])
    }

    /// The same branch with each slot changed. The shared tile is mapped once.
    pub fn map<U>(&self, change: impl FnMut(&Slot<T>) -> Slot<U>) -> Branch<U> {
        let entries = self.entries.iter().map(change).collect();
        Branch { origin: self.origin, side: self.side, places: self.places.clone(), entries }
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.places)
            + self.entries.capacity() * size_of::<Slot<T>>()
    }
}

#[derive(Clone)]
pub(crate) struct Tree<T> {
    pub root: BTreeMap<[i32; 3], Slot<T>>,
    pub background: T,
    /// The inactive background, as a tile: what a cube holds when the root does not list it.
    outside: Slot<T>,
}

impl<T: Value> Tree<T> {
    pub fn new(background: T) -> Self {
        Self { root: BTreeMap::new(), background, outside: Slot::Tile(background, false) }
    }

    /// What fills the cube of that side around a voxel: its own node, or a tile that covers it.
    #[inline]
    pub fn slot(&self, index: [i32; 3], side: i32) -> &Slot<T> {
        self.root.get(&align(index, UPPER_SIDE)).unwrap_or(&self.outside).descend(index, side)
    }

    /// The slot of exactly that side around a voxel. Tiles above it are split.
    pub fn slot_mut(&mut self, index: [i32; 3], side: i32) -> &mut Slot<T> {
        let mut slot =
            self.root.entry(align(index, UPPER_SIDE)).or_insert_with(|| self.outside.clone());
        let mut current = UPPER_SIDE;
        while current > side {
            if let Slot::Tile(value, active) = *slot {
                *slot = Slot::Branch(Arc::new(Branch::new(
                    align(index, current),
                    current,
                    (value, active),
                )));
            }
            let Slot::Branch(branch) = slot else {
                unreachable!("a leaf is in no slot larger than itself")
            };
            let branch = Arc::make_mut(branch);
            slot = branch.slot_mut(branch.number_of(index));
            current = child_side(current);
        }
        slot
    }

    pub fn set(&mut self, index: [i32; 3], side: i32, slot: Slot<T>) {
        if side == UPPER_SIDE && slot.is(&self.outside) {
            self.root.remove(&align(index, side));
        } else if !self.slot(index, side).is(&slot) {
            *self.slot_mut(index, side) = slot;
        }
    }

    pub fn insert_leaf(&mut self, leaf: Arc<Leaf<T>>) {
        let origin = leaf.origin();
        *self.slot_mut(origin, 8) = Slot::Leaf(leaf);
    }

    /// The branches of one side, in file order.
    pub fn branches(&self, side: i32) -> Vec<&Branch<T>> {
        fn branch<T>(slot: &Slot<T>) -> Option<&Branch<T>> {
            if let Slot::Branch(branch) = slot { Some(branch) } else { None }
        }
        let uppers = self.root.values().filter_map(branch);
        if side == UPPER_SIDE {
            uppers.collect()
        } else {
            uppers.flat_map(Branch::slots).filter_map(branch).collect()
        }
    }

    /// The leaves, in file order.
    pub fn leaves(&self) -> std::vec::IntoIter<&Arc<Leaf<T>>> {
        let mut leaves = Vec::new();
        for branch in self.branches(LOWER_SIDE) {
            for slot in branch.slots() {
                if let Slot::Leaf(leaf) = slot {
                    leaves.push(leaf);
                }
            }
        }
        leaves.into_iter()
    }

    /// Every tile but those of inactive background, the largest first. They are found one node at a time.
    pub fn tiles(&self) -> Box<dyn Iterator<Item = Tile<T>> + Send + '_> {
        let tile = |origin: [i32; 3], side: i32, slot: &Slot<T>| match *slot {
            Slot::Tile(value, active) if !slot.is(&self.outside) => {
                Some(Tile { origin, side: side as u32, value, active })
            }
            _ => None,
        };
        let top: Vec<_> =
            self.root.iter().filter_map(|(&origin, slot)| tile(origin, UPPER_SIDE, slot)).collect();
        let mut branches =
            [self.branches(UPPER_SIDE), self.branches(LOWER_SIDE)].concat().into_iter();
        let mut found = top.into_iter();
        Box::new(std::iter::from_fn(move || {
            while found.len() == 0 {
                let branch = branches.next()?;
                if branch.entries.iter().any(|slot| tile([0; 3], 0, slot).is_some()) {
                    let in_slot = |n: usize| {
                        tile(branch.origin_of(n), child_side(branch.side), branch.slot(n))
                    };
                    found = (0..branch.places.len())
                        .filter_map(in_slot)
                        .collect::<Vec<_>>()
                        .into_iter();
                }
            }
            found.next()
        }))
    }

    /// The one value and state throughout a box, if only equal tiles touch it.
    pub fn constant_in(&self, bounds: &IndexBox) -> Option<(T, bool)> {
        fn agrees<T: Value>(slot: &Slot<T>, bounds: &IndexBox, state: (T, bool)) -> bool {
            let Slot::Branch(branch) = slot else { return slot.is_tile(state) };
            IndexBox::cube(branch.origin, branch.side).intersection(bounds).is_none_or(|part| {
                part.cells(child_side(branch.side))
                    .all(|cell| agrees(branch.slot(branch.number_of(cell)), bounds, state))
            })
        }
        let Slot::Tile(value, active) = *self.slot(bounds.min, 8) else { return None };
        let cells = bounds.cell_count(UPPER_SIDE);
        let constant = if cells <= 64 {
            bounds
                .cells(UPPER_SIDE)
                .all(|cell| agrees(self.slot(cell, UPPER_SIDE), bounds, (value, active)))
        } else {
            let mut listed = 0;
            let touches = |origin: [i32; 3]| {
                IndexBox::cube(origin, UPPER_SIDE).intersection(bounds).is_some()
            };
            self.root.iter().filter(|(origin, _)| touches(**origin)).all(|(_, slot)| {
                listed += 1;
                agrees(slot, bounds, (value, active))
            }) && (listed == cells || self.outside.is_tile((value, active)))
        };
        constant.then_some((value, active))
    }

    pub fn memory_bytes(&self) -> usize {
        let branches = self.branches(UPPER_SIDE).into_iter().chain(self.branches(LOWER_SIDE));
        size_of::<Self>()
            + self.root.len() * size_of::<([i32; 3], Slot<T>)>()
            + branches.map(Branch::memory_bytes).sum::<usize>()
            + self.leaves().len() * size_of::<Leaf<T>>()
    }
}
