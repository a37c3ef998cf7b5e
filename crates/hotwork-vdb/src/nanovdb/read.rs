//! The tree of one NanoVDB grid.
//!
//! Nodes are read level by level in the order of their offsets. No two may overlap, so a small file cannot make a large
//! tree by pointing to one node many times.

use std::sync::Arc;

use zlib_rs::crc32::crc32;

use super::checksum::{self, NodeCrc};
use super::index::{Entry, layout_of};
use super::layout::{LEAF_HEAD, Layout, Leaves, QUANTISED_HEAD, at, flag};
use super::quantise::Scale;
use super::unpack::Window;
use crate::grid::leaf::bit;
use crate::grid::tree::{Branch, LOWER_SIDE, Slot, Tree, UPPER_SIDE, align, slot_count};
use crate::input::{Source, load_mask, u32_at, u64_at};
use crate::value::{Stored, with_value_type};
use crate::{AnyGrid, GridInfo, Leaf, Result, Value, par};

/// A node still to read: its offset in the block, and its origin.
type Link = (u64, [i32; 3]);

pub(crate) fn read_grid(
    source: &Source<'_>,
    entry: &Entry,
    info: &GridInfo,
    verify: bool,
) -> Result<AnyGrid> {
    let mut window = Window::new(source, entry)?;
    let header = window.get(0, at::END, "the header")?.to_vec();
    let layout = layout_of(&header).ok_or_else(|| {
        entry.corrupt(at::TYPE as u64, "the grid's type has changed since it was listed")
    })?;
    let mut reader =
        Reader { window, entry, layout, head: crc32(0, &header[16..]), nodes: Vec::new(), header };
    let grid =
        with_value_type!(layout.value_type, T => AnyGrid::from(info.grid(reader.tree::<T>()?)));
    reader.finish(verify)?;
    Ok(grid.marked_as(layout.value_type))
}

struct Reader<'a> {
    window: Window<'a>,
    entry: &'a Entry,
    header: Vec<u8>,
    layout: Layout,
    /// The CRC of the header, and then of the root too.
    head: u32,
    nodes: Vec<NodeCrc>,
}

#[inline]
fn load<T: Value>(layout: &Layout, bytes: &[u8]) -> T {
    let Leaves::Narrow { signed } = layout.leaves else { return T::load(bytes) };
    let number = bytes[..layout.value_bytes]
        .iter()
        .rev()
        .fold(0_i64, |number, &byte| number << 8 | i64::from(byte));
    let spare = 64 - 8 * layout.value_bytes;
    T::from_components([if signed { number << spare >> spare } else { number } as f64; 3])
}

impl Reader<'_> {
    fn tree<T: Value>(&mut self) -> Result<Tree<T>> {
        let (mut tree, mut links) = self.root::<T>()?;
        for (side, level) in [(UPPER_SIDE, 2), (LOWER_SIDE, 1)] {
            self.sort(&mut links, level, self.layout.branch_bytes(side))?;
            let mut children = Vec::new();
            for (offset, origin) in links {
                let branch = self.branch(offset, origin, side, tree.background, &mut children)?;
                tree.set(origin, side, Slot::Branch(Arc::new(branch)));
            }
            links = children;
        }
        self.sort(&mut links, 0, self.layout.leaf_bytes(0))?;
        self.leaves(&links, &mut tree)?;
        Ok(tree)
    }

    /// Sorts the nodes of one level by offset, and checks their number and that they lie apart and within the block.
    fn sort(&self, links: &mut [Link], level: usize, least_bytes: usize) -> Result<()> {
        let count_at = at::NODE_COUNTS + 4 * level;
        let claimed = u32_at(&self.header, count_at);
        if links.len() != claimed as usize {
            return Err(self.entry.corrupt(
                count_at as u64,
                format_args!(
                    "the tree claims {claimed} nodes of level {level}, but has {}",
                    links.len()
                ),
            ));
        }
        links.sort_unstable();
        let mut free = at::END as u64;
        for &(offset, origin) in &*links {
            if offset < free || offset.saturating_add(least_bytes as u64) > self.entry.grid_bytes {
                return Err(self.entry.corrupt(
                    free,
                    format_args!(
                        "the node at {origin:?} overlaps another or lies outside the grid"
                    ),
                ));
            }
            free = offset + least_bytes as u64;
        }
        Ok(())
    }

    fn root<T: Value>(&mut self) -> Result<(Tree<T>, Vec<Link>)> {
        let layout = self.layout;
        let root_at = u64_at(&self.header, at::TREE + 24).wrapping_add(at::TREE as u64);
        if root_at < at::END as u64 {
            return Err(self.entry.corrupt(at::TREE as u64, "the root overlaps the header"));
        }
        let root = self.window.get(root_at, layout.root().end, "the root")?;
        self.head = crc32(self.head, root);
        let mut tree = Tree::new(load(&layout, &root[layout.background_at()..]));
        let mut links = Vec::new();
        for number in 0..u64::from(u32_at(root, 24)) {
            let tile_at = root_at + layout.root().end as u64 + number * layout.tile_bytes() as u64;
            let tile = self.window.get(tile_at, layout.tile_bytes(), "a tile of the root")?;
            self.head = crc32(self.head, tile);
            // A key packs the top 20 bits of each coordinate into 21.
            let origin = [42, 21, 0].map(|shift| ((u64_at(tile, 0) >> shift) as i32) << 12);
            let slot =
                Slot::Tile(load(&layout, &tile[layout.tile_value_at()..]), u32_at(tile, 16) != 0);
            if let child @ 1.. = u64_at(tile, 8) {
                links.push((root_at.wrapping_add(child), origin));
            }
            if tree.root.insert(origin, slot).is_some() {
                return Err(self
                    .entry
                    .corrupt(tile_at, format_args!("the root lists {origin:?} twice")));
            }
        }
        Ok((tree, links))
    }

    fn branch<T: Value>(
        &mut self,
        offset: u64,
        origin: [i32; 3],
        side: i32,
        background: T,
        links: &mut Vec<Link>,
    ) -> Result<Branch<T>> {
        let (layout, count) = (self.layout, slot_count(side));
        let bytes = self.window.get(offset, layout.branch_bytes(side), "a node")?;
        self.nodes.push(NodeCrc::of(bytes, false));
        let (mut active, mut children) = (vec![0; count / 64], vec![0; count / 64]);
        load_mask(&bytes[32..], &mut active);
        load_mask(&bytes[32 + count / 8..], &mut children);
        let table = &bytes[layout.branch(side).end..];
        let state = |n: usize| (load(&layout, &table[n * layout.slot_bytes()..]), bit(&active, n));
        let common = (0..count).find(|&n| !bit(&children, n)).map_or((background, false), state);
        let mut branch = Branch::new(origin, side, common);
        for n in 0..count {
            if bit(&children, n) {
                links.push((
                    offset.wrapping_add(u64_at(table, n * layout.slot_bytes())),
                    branch.origin_of(n),
                ));
            } else {
                let (value, active) = state(n);
                branch.set(n, Slot::Tile(value, active));
            }
        }
        if links.len() as u64 > self.entry.grid_bytes / QUANTISED_HEAD as u64 {
            return Err(self
                .entry
                .corrupt(offset, "the nodes claim more children than the grid can hold"));
        }
        Ok(branch)
    }

    fn leaves<T: Value>(&mut self, mut links: &[Link], tree: &mut Tree<T>) -> Result<()> {
        let (layout, entry) = (self.layout, self.entry);
        while let Some(&(first, _)) = links.first() {
            let batch;
            (batch, links) = links.split_at(links.partition_point(|link| link.0 - first < 2 << 20));
            let end = entry.grid_bytes.min(batch[batch.len() - 1].0 + layout.leaf_bytes(4) as u64);
            let bytes = self.window.get(first, (end - first) as usize, "a leaf")?;
            let leaves = par::map(batch, |&(offset, origin)| {
                decode_leaf(&layout, &bytes[(offset - first) as usize..], origin).ok_or_else(|| {
                    entry.corrupt(
                        offset,
                        format_args!("the leaf at {origin:?} has a wrong origin or width"),
                    )
                })
            });
            for leaf in leaves {
                let (leaf, crc) = leaf?;
                tree.insert_leaf(leaf);
                self.nodes.push(crc);
            }
        }
        Ok(())
    }

    fn finish(self, verify: bool) -> Result<()> {
        let block_tail = self.window.finish()?;
        let [head, tail] = [0, 4].map(|offset| u32_at(&self.header, at::CHECKSUM + offset));
        // Some writers leave zeros where they mean none.
        if !verify || [head, tail] == [checksum::NONE; 2] || [head, tail] == [0; 2] {
            return Ok(());
        }
        // Version 32.6 takes checksums one way on the CPU and the other on the GPU, so the head decides which this is.
        let (head_fits, tail_fits) = if head == crc32(0, &self.header[16..]) {
            (true, tail == block_tail)
        } else {
            // The nodes were met in the order that the checksum takes only if they lie breadth first.
            let in_order = u32_at(&self.header, at::FLAGS) & flag::BREADTH_FIRST != 0;
            (head == self.head, !in_order || checksum::node_tails(&self.nodes).contains(&tail))
        };
        if head_fits && (tail_fits || tail == checksum::NONE) {
            return Ok(());
        }
        let part = if head_fits { "nodes" } else { "header" };
        Err(self.entry.corrupt(
            at::CHECKSUM as u64,
            format_args!(
                "the checksum of the grid's {part} is wrong; ignore checksums to read it regardless"
            ),
        ))
    }
}

/// The leaf at the start of `bytes`, unless it is broken.
fn decode_leaf<T: Value>(
    layout: &Layout,
    bytes: &[u8],
    origin: [i32; 3],
) -> Option<(Arc<Leaf<T>>, NodeCrc)> {
    let variable_width = layout.leaves == Leaves::Quantised(None);
    let log_bits = if variable_width { bytes[15] >> 5 } else { 0 };
    let bytes = bytes.get(..layout.leaf_bytes(log_bits)).filter(|_| log_bits <= 4)?;
    let mut leaf = Arc::new(Leaf::filled(origin, T::default(), false));
    let (values, mask) = Arc::make_mut(&mut leaf).parts_mut();
    load_mask(&bytes[16..], mask);
    if *mask != [0; 8] && align(Stored::load(bytes), 8) != origin {
        return None;
    }
    let mut fill = |number: &dyn Fn(usize) -> f64| {
        values
            .iter_mut()
            .enumerate()
            .for_each(|(n, value)| *value = T::from_components([number(n); 3]));
    };
    match layout.leaves {
        Leaves::Mask => fill(&|n| bit(mask, n).into()),
        Leaves::Bits => fill(&|n| (bytes[LEAF_HEAD + n / 8] >> (n % 8) & 1).into()),
        Leaves::Quantised(fixed) => {
            let [minimum, quantum] = [0, 4].map(|offset| f32::load(&bytes[LEAF_HEAD + offset..]));
            let scale = Scale { minimum, quantum, log_bits: fixed.unwrap_or(log_bits) };
            fill(&|n| scale.unpack(&bytes[QUANTISED_HEAD..], n).into());
        }
        Leaves::Narrow { .. } => {
            let stored = bytes[layout.leaf().end..].chunks_exact(layout.value_bytes);
            values.iter_mut().zip(stored).for_each(|(value, bytes)| *value = load(layout, bytes));
        }
        Leaves::Plain => {
            values
                .iter_mut()
                .zip(bytes[layout.leaf().end..].chunks_exact(T::SIZE))
                .for_each(|(value, bytes)| *value = T::load(bytes));
        }
    }
    Some((leaf, NodeCrc::of(bytes, variable_width)))
}
