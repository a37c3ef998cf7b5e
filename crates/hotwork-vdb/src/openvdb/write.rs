//! Writing `.vdb` files.
//!
//! Leaves are encoded on all threads, in runs of a fixed length, and written as they come. The file's UUID is a hash
//! of everything else in it, so equal grids give equal bytes.

use std::collections::BTreeSet;
use std::io::SeekFrom;

use super::values::{ACTIVE_MASK, BLOSC, Coder, Layout, ZIP, through_half};
use super::{HALF_SUFFIX, MAGIC, NAME_SEPARATOR, maps, meta, put_sized};
use crate::grid::each_grid;
use crate::grid::leaf::set_bit;
use crate::grid::tree::{Branch, Slot, slot_count};
use crate::input::put_mask;
use crate::loss::{Losses, error_between};
use crate::output::Sink;
use crate::value::put;
use crate::{
    AnyGrid, Compression, Grid, Leaf, MetaValue, Result, Value, ValueType, Volume, WriteOptions,
    par,
};

const UUID_AT: u64 = 21;

/// A quick 128-bit fingerprint. It tells files apart, and is no defence against forgery.
fn fingerprint(seed: u128, bytes: &[u8]) -> u128 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let mix = |state: u128, block: [u8; 16]| {
        let mixed = state ^ u128::from_le_bytes(block);
        let (low, high) = (mixed as u64, (mixed >> 64) as u64);
        // The multipliers are the fractional bits of the golden ratio and of the square root of 3.
        u128::from(fold(low, 0x9e37_79b9_7f4a_7c15) ^ high) << 64
            | u128::from(fold(high, 0xbb67_ae85_84ca_a73b).wrapping_add(low))
    };
    let (blocks, rest) = bytes.as_chunks();
    let mut last = [0x80; 16];
    last[..rest.len()].copy_from_slice(rest);
    blocks
        .iter()
        .chain(&[last, (bytes.len() as u128).to_le_bytes()])
        .fold(seed, |state, block| mix(state, *block))
}

struct Output<'a> {
    sink: &'a mut dyn Sink,
    start: u64,
    position: u64,
    hash: u128,
}

impl Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_hashed(bytes, fingerprint(0, bytes))
    }

    fn write_hashed(&mut self, bytes: &[u8], hash: u128) -> Result<()> {
        self.hash = fingerprint(self.hash, &hash.to_le_bytes());
        self.position += bytes.len() as u64;
        Ok(self.sink.write_all(bytes)?)
    }

    fn patch(&mut self, position: u64, bytes: &[u8]) -> Result<()> {
        self.sink.seek(SeekFrom::Start(self.start + position))?;
        self.sink.write_all(bytes)?;
        self.sink.seek(SeekFrom::Start(self.start + self.position))?;
        Ok(())
    }
}

/// The most that saving as half changes any value of a grid.
fn half_error<T: Value>(grid: &Grid<T>) -> f64 {
    let error = |value: &T| {
        let (exact, stored) = (value.to_components(), through_half(*value).to_components());
        (0..3).map(|i| error_between(exact[i], stored[i])).fold(0.0, f64::max)
    };
    let leaves = grid.par_map_leaves(|leaf| leaf.values().iter().map(error).fold(0.0, f64::max));
    leaves
        .into_iter()
        .chain(grid.tiles().map(|tile| error(&tile.value)))
        .fold(error(&grid.background()), f64::max)
}

pub(crate) fn write(
    sink: &mut dyn Sink,
    volume: &Volume,
    options: &WriteOptions,
    losses: &mut Losses,
) -> Result<()> {
    let compression = options.compression.unwrap_or(Compression::Blosc);
    let mut grids = volume.grids.clone();
    for grid in grids.iter_mut().filter(|grid| grid.value_type().can_save_as_half()) {
        if options.encoding.is_some() {
            grid.set_saved_as_half(true);
        }
        if grid.saved_as_half() {
            losses.rounding(grid, "half", each_grid!(&*grid, grid => half_error(grid)));
        }
    }
    // Version 225 differs only in having half grids, and older libraries warn about it.
    let has_half = grids.iter().any(|grid| grid.value_type() == ValueType::Half);
    let mut bytes = MAGIC.to_vec();
    put(&mut bytes, if has_half { [225, 13, 0] } else { [224, 10, 0] });
    bytes.push(1);
    bytes.extend_from_slice(&[b'0'; 36]);
    meta::write(&mut bytes, &volume.metadata)?;
    put(&mut bytes, grids.len() as i32);
    let mut out = Output { start: sink.stream_position()?, sink, position: 0, hash: 0 };
    out.write(&bytes)?;

    let names = unique_names(&grids);
    for (index, grid) in grids.iter().enumerate() {
        let shares = |other: &AnyGrid| {
            grid.shares_voxels_with(other) && grid.saved_as_half() == other.saved_as_half()
        };
        let parent = grids[..index].iter().position(shares).map_or("", |parent| &names[parent]);
        let descriptor =
            Descriptor { name: &names[index], parent, value_type: grid.value_type(), compression };
        let stored =
            if let AnyGrid::Mask(mask) = grid { &AnyGrid::Mask(mask.active_mask()) } else { grid };
        each_grid!(stored, typed => write_grid(&mut out, typed, &descriptor))
            .map_err(|error| error.in_grid(grid.name()))?;
    }
    // Version 8 and the variant bits mark a UUID of the writer's own making (RFC 9562).
    let hex = format!("{:032X}", out.hash & !(0xf << 76 | 0x3 << 62) | (0x8 << 76 | 0x2 << 62));
    out.patch(
        UUID_AT,
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-").as_bytes(),
    )
}

/// A name for each grid that no other has: its own, with a number if that is empty or shared.
fn unique_names(grids: &[AnyGrid]) -> Vec<String> {
    let plain = |grid: &AnyGrid| grid.name().replace(NAME_SEPARATOR, " ");
    let mut seen = BTreeSet::new();
    let mut next_number: std::collections::BTreeMap<_, _> = grids
        .iter()
        .map(plain)
        .filter(|name| name.is_empty() || !seen.insert(name.clone()))
        .map(|name| (name, 0..))
        .collect();
    let numbered = |name: String| match next_number.get_mut(&name).and_then(Iterator::next) {
        Some(number) => format!("{name}{NAME_SEPARATOR}{number}"),
        None => name,
    };
    grids.iter().map(plain).map(numbered).collect()
}

struct Descriptor<'a> {
    name: &'a str,
    /// The grid whose tree this one shares, or nothing.
    parent: &'a str,
    value_type: ValueType,
    compression: Compression,
}

fn write_grid<T: Value>(
    out: &mut Output<'_>,
    grid: &Grid<T>,
    descriptor: &Descriptor<'_>,
) -> Result<()> {
    let (flags, compression_name) = match descriptor.compression {
        Compression::None => (0, "active values"),
        Compression::Zip => (ZIP, "zip + active values"),
        Compression::Blosc => (BLOSC, "blosc + active values"),
    };
    let as_half = grid.saved_as_half();
    let halves = (as_half && T::TYPE.can_save_as_half()).then_some(T::TYPE.components());
    let layout = Layout { compression: flags | ACTIVE_MASK, value_bytes: T::SIZE, halves };

    let mut bytes = Vec::new();
    put_sized(&mut bytes, descriptor.name);
    put_sized(
        &mut bytes,
        format!(
            "Tree_{}_5_4_3{}",
            descriptor.value_type.name(),
            if as_half { HALF_SUFFIX } else { "" }
        ),
    );
    put_sized(&mut bytes, descriptor.parent);
    let offsets_at = out.position + bytes.len() as u64;
    bytes.extend_from_slice(&[0; 24]);
    put(&mut bytes, layout.compression.cast_signed());

    let mut metadata = grid.metadata().clone();
    let (min, max) = grid
        .active_bbox()
        .map_or(([i32::MAX; 3], [i32::MIN; 3]), |bounds| (bounds.min, bounds.max));
    let statistics = [
        MetaValue::Vec3i(min),
        MetaValue::Vec3i(max),
        compression_name.into(),
        MetaValue::Int64(size_in_openvdb(grid)),
        MetaValue::Int64(grid.active_voxel_count().cast_signed()),
    ];
    metadata.retain(|key, _| !meta::OF_THE_FILE.contains(&key.as_str()));
    metadata.extend(meta::OF_THE_FILE.into_iter().map(String::from).zip(statistics));
    meta::write(&mut bytes, &metadata)?;
    maps::write(&mut bytes, grid.transform());
    out.write(&bytes)?;

    let mut leaves_at = 0;
    if descriptor.parent.is_empty() {
        write_topology(out, grid, &layout)?;
        leaves_at = out.position;
        write_leaves(out, grid, &layout, descriptor.value_type)?;
    }
    out.patch(
        offsets_at,
        [offsets_at + 24, leaves_at, out.position].map(u64::to_le_bytes).as_flattened(),
    )
}

/// About how many bytes OpenVDB needs to hold the grid: a pointer or value and two bits for each slot, and the leaves.
fn size_in_openvdb<T: Value>(grid: &Grid<T>) -> i64 {
    let slots: usize =
        [4096, 128].into_iter().map(|side| grid.tree.branches(side).len() * slot_count(side)).sum();
    let leaf_bytes = if T::TYPE == ValueType::Bool { 144 } else { 96 + 512 * T::SIZE as i64 };
    slots as i64 * T::SIZE.max(8) as i64
        + slots as i64 / 4
        + grid.leaves().count() as i64 * leaf_bytes
}

fn write_topology<T: Value>(out: &mut Output<'_>, grid: &Grid<T>, layout: &Layout) -> Result<()> {
    let rounded = |value: T| if layout.halves.is_some() { through_half(value) } else { value };
    let root = &grid.tree.root;
    let children = root.values().filter(|slot| matches!(slot, Slot::Branch(_))).count();
    let mut bytes = Vec::new();
    put(&mut bytes, 1_i32);
    put(&mut bytes, rounded(grid.background()));
    put(&mut bytes, (root.len() - children) as i32);
    put(&mut bytes, children as i32);
    for (origin, slot) in root {
        if let Slot::Tile(value, active) = *slot {
            put(&mut bytes, *origin);
            put(&mut bytes, rounded(value));
            put(&mut bytes, active);
        }
    }
    out.write(&bytes)?;
    let mut coder = Coder::default();
    for (origin, slot) in root {
        if let Slot::Branch(branch) = slot {
            out.write(origin.map(i32::to_le_bytes).as_flattened())?;
            write_branch(out, branch, layout, grid.background(), &mut coder)?;
        }
    }
    Ok(())
}

fn write_branch<T: Value>(
    out: &mut Output<'_>,
    branch: &Branch<T>,
    layout: &Layout,
    background: T,
    coder: &mut Coder,
) -> Result<()> {
    let count = slot_count(branch.side);
    let (mut children, mut active) = (vec![0; count / 64], vec![0; count / 64]);
    let mut values = vec![T::default(); count];
    for (n, slot) in branch.slots().enumerate() {
        if let Slot::Tile(value, on) = *slot {
            values[n] = value;
            set_bit(&mut active, n, on);
        } else {
            set_bit(&mut children, n, true);
        }
    }
    let mut bytes = Vec::new();
    put_mask(&mut bytes, &children);
    put_mask(&mut bytes, &active);
    coder.write(&mut bytes, layout, &active, &children, background, &values);
    for slot in branch.slots() {
        if let Slot::Leaf(leaf) = slot {
            put_mask(&mut bytes, leaf.active_mask());
        }
    }
    out.write(&bytes)?;
    for slot in branch.slots() {
        if let Slot::Branch(child) = slot {
            write_branch(out, child, layout, background, coder)?;
        }
    }
    Ok(())
}

fn write_leaves<T: Value>(
    out: &mut Output<'_>,
    grid: &Grid<T>,
    layout: &Layout,
    value_type: ValueType,
) -> Result<()> {
    let encode = |leaves: &[&Leaf<T>]| {
        let mut coder = Coder::default();
        let mut bytes = Vec::with_capacity(leaves.len() * (128 + 512 * T::SIZE));
        for leaf in leaves {
            put_mask(&mut bytes, leaf.active_mask());
            if T::TYPE != ValueType::Bool {
                coder.write(
                    &mut bytes,
                    layout,
                    leaf.active_mask(),
                    &[0; 8],
                    grid.background(),
                    leaf.values(),
                );
                continue;
            }
            put(&mut bytes, leaf.origin());
            if value_type == ValueType::Bool {
                let mut bits = [0; 8];
                leaf.values()
                    .iter()
                    .enumerate()
                    .for_each(|(n, value)| set_bit(&mut bits, n, *value != T::default()));
                put_mask(&mut bytes, &bits);
            }
        }
        (fingerprint(0, &bytes), bytes)
    };
    for batch in grid.leaves().collect::<Vec<_>>().chunks(2048) {
        for (hash, bytes) in par::map_chunks(batch, 48, encode) {
            out.write_hashed(&bytes, hash)?;
        }
    }
    Ok(())
}
