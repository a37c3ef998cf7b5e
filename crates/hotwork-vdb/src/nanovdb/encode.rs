//! A tree as NanoVDB's nodes, with the statistics that `tools::GridStats` would give them.
//!
//! Each node has the bounds, extremes, mean and standard deviation of its active values. As in NanoVDB, vectors are
//! ranked and averaged by their squared length, and truth values have bounds alone.

use super::layout::{LEAF_HEAD, Layout, Leaves, QUANTISED_HEAD, StatsAt, at};
use super::quantise::Scale;
use crate::bounds::grow;
use crate::grid::leaf::{ones, set_bit};
use crate::grid::tree::{Branch, LOWER_SIDE, Slot, Tree, UPPER_SIDE, child_side, slot_count};
use crate::input::store_mask;
use crate::value::Stored;
use crate::{Error, IndexBox, LEAF_VOXELS, Leaf, Result, Value, par};

/// The active values below a node.
#[derive(Clone, Copy)]
struct Summary<T> {
    bounds: Option<IndexBox>,
    count: u64,
    min: T,
    max: T,
    mean: f64,
    /// The sum of squared distances from the mean.
    spread: f64,
}

#[inline]
fn rank<T: Value>(value: T) -> f64 {
    let [x, y, z] = value.to_components();
    if T::TYPE.components() == 3 { x * x + y * y + z * z } else { x }
}

impl<T: Value> Summary<T> {
    fn constant(value: T, bounds: Option<IndexBox>) -> Self {
        let count = bounds.map_or(0, |bounds| bounds.voxel_count());
        Self {
            bounds,
            count,
            min: value,
            max: value,
            mean: if count > 0 { rank(value) } else { 0.0 },
            spread: 0.0,
        }
    }

    #[inline]
    fn widen(&mut self, low: T, high: T) {
        if rank(low) < rank(self.min) || rank(self.min).is_nan() {
            self.min = low;
        }
        if rank(high) > rank(self.max) || rank(self.max).is_nan() {
            self.max = high;
        }
    }

    fn of_leaf(leaf: &Leaf<T>, values: &[T; LEAF_VOXELS], background: T) -> Self {
        let active = || ones(leaf.active_mask()).map(|n| values[n]);
        let Some(first) = active().next() else { return Self::constant(background, None) };
        let mut summary = Self {
            bounds: leaf.active_bbox(),
            count: leaf.active_count() as u64,
            ..Self::constant(first, None)
        };
        active().for_each(|value| {
            summary.widen(value, value);
            summary.mean += rank(value);
        });
        summary.mean /= summary.count as f64;
        summary.spread = active().map(|value| (rank(value) - summary.mean).powi(2)).sum();
        summary
    }

    /// The update of Chan, Golub and LeVeque for the union of two samples.
    fn merge(&mut self, other: &Self) {
        if self.count == 0 && other.count > 0 {
            *self = *other;
        } else if other.count > 0 {
            let (own, more, step) = (self.count as f64, other.count as f64, other.mean - self.mean);
            self.mean += step * more / (own + more);
            self.spread += other.spread + step * step * own * more / (own + more);
            self.count = self.count.saturating_add(other.count);
            self.widen(other.min, other.max);
            grow(&mut self.bounds, other.bounds);
        }
    }

    fn deviation(&self) -> f64 {
        (self.spread / self.count.max(1) as f64).sqrt()
    }

    fn store(&self, node: &mut [u8], layout: &Layout, at: &StatsAt) {
        self.min.store(&mut node[at.min..]);
        self.max.store(&mut node[at.max..]);
        for (offset, number) in [(at.mean, self.mean), (at.deviation, self.deviation())] {
            match layout.real_bytes() {
                8 => number.store(&mut node[offset..]),
                4 => (number as f32).store(&mut node[offset..]),
                _ => {}
            }
        }
    }
}

/// What the header needs to know of a tree.
pub(super) struct Totals {
    pub bounds: Option<IndexBox>,
    pub active_voxels: u64,
    /// Leaves, lower nodes and upper nodes.
    pub nodes: [u32; 3],
    /// Active tiles in lower nodes, upper nodes and the root.
    pub tiles: [u32; 3],
    /// The offsets in the block of the first leaf, lower node and upper node.
    pub starts: [u64; 3],
    pub grid_bytes: u64,
    /// The most that quantising moves a value.
    pub largest_error: f64,
}

/// A tree that is ready to be written, of any value type.
pub(super) trait Nodes: Sync {
    fn totals(&self) -> &Totals;
    fn root(&self) -> Vec<u8>;
    /// One node. Level 0 is the leaves.
    fn node(&self, level: usize, number: usize) -> Vec<u8>;
}

struct BranchPlan<'a, T> {
    branch: &'a Branch<T>,
    summary: Summary<T>,
    first_child: usize,
}

struct LeafPlan<'a, T> {
    leaf: &'a Leaf<T>,
    summary: Summary<T>,
    scale: Option<Scale>,
    offset: u64,
}

pub(super) struct Plan<'a, T> {
    tree: &'a Tree<T>,
    layout: Layout,
    leaves: Vec<LeafPlan<'a, T>>,
    /// The lower nodes, and the upper.
    branches: [Vec<BranchPlan<'a, T>>; 2],
    root: Summary<T>,
    totals: Totals,
}

fn as_floats<T: Value>(leaf: &Leaf<T>) -> [f32; LEAF_VOXELS] {
    std::array::from_fn(|n| leaf.values()[n].to_components()[0] as f32)
}

/// The plan of a leaf, and the most that it moves a value. That is not finite if the leaf cannot be quantised.
fn plan_leaf<'a, T: Value>(
    leaf: &'a Leaf<T>,
    layout: &Layout,
    tolerance: f64,
    background: T,
) -> (LeafPlan<'a, T>, f64) {
    let Leaves::Quantised(fixed) = layout.leaves else {
        return (
            LeafPlan {
                leaf,
                summary: Summary::of_leaf(leaf, leaf.values(), background),
                scale: None,
                offset: 0,
            },
            0.0,
        );
    };
    let floats = as_floats(leaf);
    let scale = fixed.map_or_else(
        || Scale::within(&floats, tolerance),
        |log_bits| Scale::spanning(&floats, log_bits),
    );
    let decoded =
        floats.map(|value| T::from_components([scale.value(scale.code(value)).into(); 3]));
    let errors = floats.iter().map(|&value| scale.error(value));
    let error = errors.fold(
        0.0,
        |worst: f64, error| if error.is_nan() { f64::INFINITY } else { worst.max(error) },
    );
    (
        LeafPlan {
            leaf,
            summary: Summary::of_leaf(leaf, &decoded, background),
            scale: Some(scale),
            offset: 0,
        },
        error,
    )
}

/// Sums up the slots of one node. `children` yields the summaries of its children in order.
fn summarise<'a, T: Value>(
    slots: impl Iterator<Item = (&'a Slot<T>, IndexBox)>,
    children: &mut dyn Iterator<Item = Summary<T>>,
    active_tiles: &mut u32,
    background: T,
) -> Summary<T> {
    let mut summary = Summary::constant(background, None);
    for (slot, cube) in slots {
        if let Slot::Tile(value, _) = slot {
            *active_tiles += 1;
            summary.merge(&Summary::constant(*value, Some(cube)));
        } else if let Some(child) = children.next() {
            summary.merge(&child);
        }
    }
    summary
}

fn is_in_use<T>(slot: &Slot<T>) -> bool {
    !matches!(slot, Slot::Tile(_, false))
}

fn plan_branches<'a, T: Value>(
    tree: &'a Tree<T>,
    side: i32,
    below: Vec<Summary<T>>,
    active_tiles: &mut u32,
) -> Vec<BranchPlan<'a, T>> {
    let (count, mut below) = (below.len(), below.into_iter());
    let plan = |branch: &'a Branch<T>| {
        let first_child = count - below.len();
        let slots = branch.slots().enumerate().filter(|(_, slot)| is_in_use(slot));
        let slots =
            slots.map(|(n, slot)| (slot, IndexBox::cube(branch.origin_of(n), child_side(side))));
        BranchPlan {
            branch,
            summary: summarise(slots, &mut below, active_tiles, tree.background),
            first_child,
        }
    };
    tree.branches(side).into_iter().map(plan).collect()
}

impl<'a, T: Value> Plan<'a, T> {
    pub fn new(tree: &'a Tree<T>, layout: Layout, tolerance: f64) -> Result<Self> {
        let planned = par::map(&tree.leaves().collect::<Vec<_>>(), |&leaf| {
            plan_leaf(leaf, &layout, tolerance, tree.background)
        });
        let largest_error = planned.iter().map(|(_, error)| *error).fold(0.0, f64::max);
        if !largest_error.is_finite() {
            return Err(Error::invalid(
                "values that are not finite cannot be quantised; store the grid as plain floats",
            ));
        }
        let mut leaves: Vec<_> = planned.into_iter().map(|(leaf, _)| leaf).collect();
        let mut tiles = [0; 3];
        let lowers = plan_branches(
            tree,
            LOWER_SIDE,
            leaves.iter().map(|leaf| leaf.summary).collect(),
            &mut tiles[0],
        );
        let uppers = plan_branches(
            tree,
            UPPER_SIDE,
            lowers.iter().map(|lower| lower.summary).collect(),
            &mut tiles[1],
        );
        let slots = tree
            .root
            .iter()
            .filter(|(_, slot)| is_in_use(slot))
            .map(|(origin, slot)| (slot, IndexBox::cube(*origin, UPPER_SIDE)));
        let root = summarise(
            slots,
            &mut uppers.iter().map(|upper| upper.summary),
            &mut tiles[2],
            tree.background,
        );

        let uppers_at = (at::END + layout.root().end) as u64
            + tree.root.len() as u64 * layout.tile_bytes() as u64;
        let lowers_at = uppers_at + uppers.len() as u64 * layout.branch_bytes(UPPER_SIDE) as u64;
        let leaves_at = lowers_at + lowers.len() as u64 * layout.branch_bytes(LOWER_SIDE) as u64;
        let mut grid_bytes = leaves_at;
        for leaf in &mut leaves {
            leaf.offset = grid_bytes;
            grid_bytes += layout.leaf_bytes(leaf.scale.map_or(0, |scale| scale.log_bits)) as u64;
        }
        let totals = Totals {
            bounds: root.bounds,
            active_voxels: root.count,
            nodes: [leaves.len(), lowers.len(), uppers.len()].map(|count| count as u32),
            tiles,
            starts: [leaves_at, lowers_at, uppers_at],
            grid_bytes,
            largest_error,
        };
        Ok(Self { tree, layout, leaves, branches: [lowers, uppers], root, totals })
    }

    fn offset_of(&self, level: usize, number: usize) -> u64 {
        match level {
            0 => self.leaves[number].offset,
            _ => {
                self.totals.starts[level]
                    + number as u64
                        * self.layout.branch_bytes([LOWER_SIDE, UPPER_SIDE][level - 1]) as u64
            }
        }
    }

    fn branch(&self, level: usize, number: usize) -> Vec<u8> {
        let BranchPlan { branch, summary, first_child } = &self.branches[level - 1][number];
        let (layout, count) = (&self.layout, slot_count(branch.side));
        let mut node = vec![0; layout.branch_bytes(branch.side)];
        // NanoVDB finds a node's origin from its bounds, so even empty bounds must start within the node.
        let bounds = summary
            .bounds
            .unwrap_or(IndexBox { min: branch.origin.map(|c| c + 1), max: branch.origin });
        bounds.min.store(&mut node);
        bounds.max.store(&mut node[12..]);
        // Bit 0 tells a renderer to skip the node, and bit 1 that it has bounds.
        node[24] = if summary.bounds.is_some() { 2 } else { 1 };
        let at = layout.branch(branch.side);
        summary.store(&mut node, layout, &at);
        let (mut active, mut children, mut child) =
            (vec![0; count / 64], vec![0; count / 64], *first_child);
        for (n, (slot, place)) in
            branch.slots().zip(node[at.end..].chunks_exact_mut(layout.slot_bytes())).enumerate()
        {
            if let Slot::Tile(value, on) = *slot {
                value.store(place);
                set_bit(&mut active, n, on);
            } else {
                (self.offset_of(level - 1, child) - self.offset_of(level, number))
                    .cast_signed()
                    .store(place);
                set_bit(&mut children, n, true);
                child += 1;
            }
        }
        store_mask(&active, &mut node[32..]);
        store_mask(&children, &mut node[32 + count / 8..]);
        node
    }

    fn leaf(&self, number: usize) -> Vec<u8> {
        let LeafPlan { leaf, summary, scale, .. } = &self.leaves[number];
        let layout = &self.layout;
        let mut node = vec![0; layout.leaf_bytes(scale.map_or(0, |scale| scale.log_bits))];
        let bounds = summary.bounds.unwrap_or(IndexBox::cube(leaf.origin(), 1));
        bounds.min.store(&mut node);
        node[12..15].copy_from_slice(&bounds.size().map(|size| size as u8 - 1));
        node[15] = if summary.bounds.is_some() { 2 } else { 0 };
        store_mask(leaf.active_mask(), &mut node[16..]);
        if let Some(scale) = scale {
            node[15] |=
                if layout.leaves == Leaves::Quantised(None) { scale.log_bits << 5 } else { 0 };
            scale.minimum.store(&mut node[LEAF_HEAD..]);
            scale.quantum.store(&mut node[LEAF_HEAD + 4..]);
            let above = |value: f64| value - f64::from(scale.minimum);
            let statistics = [
                above(rank(summary.min)),
                above(rank(summary.max)),
                above(summary.mean),
                summary.deviation(),
            ];
            node[LEAF_HEAD + 8..QUANTISED_HEAD].copy_from_slice(
                statistics.map(|x| (scale.quanta(x) as u16).to_le_bytes()).as_flattened(),
            );
            scale.pack(&as_floats(leaf), &mut node[QUANTISED_HEAD..]);
        } else if layout.leaves == Leaves::Bits {
            for (n, value) in leaf.values().iter().enumerate() {
                node[LEAF_HEAD + n / 8] |= u8::from(*value != T::default()) << (n % 8);
            }
        } else if layout.leaves == Leaves::Plain {
            summary.store(&mut node, layout, &layout.leaf());
            leaf.values()
                .iter()
                .zip(node[layout.leaf().end..].chunks_exact_mut(T::SIZE))
                .for_each(|(value, place)| value.store(place));
        }
        node
    }
}

/// The corners that NanoVDB stores for a grid's bounds, which are inside out when it is empty.
pub(super) fn store_bounds(bounds: Option<IndexBox>, out: &mut [u8]) {
    let (min, max) =
        bounds.map_or(([i32::MAX; 3], [-i32::MAX; 3]), |bounds| (bounds.min, bounds.max));
    min.store(out);
    max.store(&mut out[12..]);
}

impl<T: Value> Nodes for Plan<'_, T> {
    fn totals(&self) -> &Totals {
        &self.totals
    }

    fn root(&self) -> Vec<u8> {
        let (layout, at) = (&self.layout, self.layout.root());
        let mut node = vec![0; at.end + self.tree.root.len() * layout.tile_bytes()];
        store_bounds(self.root.bounds, &mut node);
        (self.tree.root.len() as i32).store(&mut node[24..]);
        self.tree.background.store(&mut node[layout.background_at()..]);
        self.root.store(&mut node, layout, &at);
        let mut child = 0;
        for ((origin, slot), tile) in
            self.tree.root.iter().zip(node[at.end..].chunks_exact_mut(layout.tile_bytes()))
        {
            origin
                .iter()
                .fold(0, |key, c| key << 21 | i64::from(c.cast_unsigned() >> 12))
                .store(tile);
            if let Slot::Tile(value, active) = *slot {
                active.store(&mut tile[16..]);
                value.store(&mut tile[layout.tile_value_at()..]);
            } else {
                (self.offset_of(2, child) - at::END as u64).cast_signed().store(&mut tile[8..]);
                child += 1;
            }
        }
        node
    }

    fn node(&self, level: usize, number: usize) -> Vec<u8> {
        if level == 0 { self.leaf(number) } else { self.branch(level, number) }
    }
}
