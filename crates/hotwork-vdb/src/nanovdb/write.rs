//! Writing `.nvdb` files and bare buffers.
//!
//! The header holds checksums of what follows it, so the nodes are encoded twice: once to sum them, and once to write.

use std::io::SeekFrom;

use zlib_rs::crc32::crc32;

use super::checksum::{self, BlockTail, NodeCrc, SPARE_AT};
use super::encode::{Nodes, Plan, Totals, store_bounds};
use super::layout::{LAYOUTS, LISTING_BYTES, Layout, Leaves, at, flag};
use super::pack::Packer;
use super::{CLASSES, CODECS, MAGIC_FILE, MAGIC_GRID, MAGIC_OLD, Version};
use crate::grid::each_grid;
use crate::loss::Losses;
use crate::output::Sink;
use crate::value::Stored;
use crate::{
    AnyGrid, Compression, Encoding, Filter, GridClass, LossKind, NanoVersion, Result, Transform,
    ValueType, Volume, WriteOptions, par,
};

const NAME_BYTES: usize = 255;

struct Writer<'a> {
    sink: &'a mut dyn Sink,
    version: Version,
    compression: Compression,
    bare: bool,
}

pub(crate) fn write(
    sink: &mut dyn Sink,
    volume: &Volume,
    options: &WriteOptions,
    losses: &mut Losses,
) -> Result<()> {
    let version = match options.nanovdb_version.unwrap_or_default() {
        NanoVersion::V32_4 => Version::new(4, 2),
        NanoVersion::V32_9 => Version::new(9, 0),
    };
    let mut writer = Writer {
        sink,
        version,
        compression: options.compression.unwrap_or(Compression::None),
        bare: options.bare_buffer,
    };
    losses.file_metadata(volume);
    if volume.grids.is_empty() && writer.bare {
        return Err(crate::Error::invalid("a bare NanoVDB buffer needs at least one grid"));
    }
    let fitted = volume.grids.iter().map(|grid| {
        fit(grid, options.encoding, losses).map_err(|error| error.in_grid(grid.name()))
    });
    let fitted = fitted.collect::<Result<Vec<_>>>()?;
    // All grids share one segment, so that a file cut between two of them shows it. Its list is filled in last.
    let mut list = writer.segment_header(fitted.len() as u32);
    let list_at = writer.sink.stream_position()?;
    if !writer.bare {
        let items: usize =
            fitted.iter().map(|(grid, _)| LISTING_BYTES + grid.name().len() + 1).sum();
        writer.sink.write_all(&vec![0; list.len() + items])?;
    }
    let tolerance =
        if let Some(Encoding::FpN { tolerance }) = options.encoding { tolerance } else { 0.0 };
    for (index, (grid, layout)) in fitted.iter().enumerate() {
        let place = if writer.bare { [index, fitted.len()] } else { [0, 1] };
        let mut write = || {
            let nodes: Box<dyn Nodes> =
                each_grid!(grid, grid => Box::new(Plan::new(&grid.tree, *layout, tolerance)?));
            losses.rounding(grid, layout.name, nodes.totals().largest_error);
            writer.grid(&*nodes, grid, layout, place)
        };
        list.extend(write().map_err(|error| error.in_grid(grid.name()))?);
    }
    if !writer.bare {
        let end = writer.sink.stream_position()?;
        writer.sink.seek(SeekFrom::Start(list_at))?;
        writer.sink.write_all(&list)?;
        writer.sink.seek(SeekFrom::Start(end))?;
    }
    Ok(())
}

/// The nearest grid that NanoVDB can hold, and its layout.
fn fit(
    original: &AnyGrid,
    encoding: Option<Encoding>,
    losses: &mut Losses,
) -> Result<(AnyGrid, Layout)> {
    let mut grid = original.clone();
    losses.metadata(&grid);
    if grid.transform().frustum().is_some() {
        grid = grid.resample(&grid.linear_transform()?, Filter::default_for(grid.value_type()))?;
        losses.add(
            &grid,
            LossKind::Transform,
            "NanoVDB has no frustum transform, so the grid is resampled onto straight voxels",
        );
    }
    let quantised = match (encoding, grid.value_type()) {
        (Some(encoding), ValueType::Float | ValueType::Double | ValueType::Half) => {
            Some(Leaves::Quantised(match encoding {
                Encoding::Fp4 => Some(2),
                Encoding::Fp8 => Some(3),
                Encoding::Fp16 => Some(4),
                _ => None,
            }))
        }
        _ => None,
    };
    let stored = match grid.value_type() {
        _ if quantised.is_some() => ValueType::Float,
        ValueType::Half => ValueType::Float,
        ValueType::Vec3i => ValueType::Vec3d,
        own => own,
    };
    if stored != grid.value_type() {
        losses.add(
            &grid,
            LossKind::ValueType,
            format!("values of type {} are stored as {}", grid.value_type().name(), stored.name()),
        );
    }
    grid = grid.to_type(stored);
    let class_fits = match grid.class() {
        GridClass::LevelSet | GridClass::FogVolume => {
            matches!(stored, ValueType::Float | ValueType::Double)
        }
        GridClass::Staggered => stored.components() == 3,
        GridClass::Unknown => true,
    };
    if !class_fits {
        let class = grid.class().name();
        losses.add(
            &grid,
            LossKind::Metadata,
            format!(
                "NanoVDB does not allow the class `{class}` with values of type {}",
                stored.name()
            ),
        );
        grid.set_class(GridClass::Unknown);
    }
    if grid.name().len() > NAME_BYTES || grid.name().contains('\0') {
        losses.add(
            &grid,
            LossKind::Metadata,
            format!("the name is cut at {NAME_BYTES} bytes, or at its first zero byte"),
        );
        let name = grid.name().split('\0').next().unwrap_or_default().to_owned();
        grid.set_name(&name[..name.floor_char_boundary(NAME_BYTES)]);
    }
    let is_own =
        |layout: &Layout| matches!(layout.leaves, Leaves::Plain | Leaves::Bits | Leaves::Mask);
    let layout = LAYOUTS.into_iter().find(|layout| {
        layout.value_type == stored
            && quantised.map_or(is_own(layout), |leaves| leaves == layout.leaves)
    });
    Ok((grid, layout.expect("every stored type has a layout")))
}

/// Takes the nodes of a run, and whether they are leaves.
type Visit<'a> = &'a mut dyn FnMut(Vec<u8>, bool) -> Result<()>;

/// Encodes every node below the root in order, a few megabytes at a time.
fn each_node(nodes: &dyn Nodes, visit: Visit<'_>) -> Result<()> {
    for (level, batch) in [(2, 4), (1, 32), (0, 1024)] {
        let numbers: Vec<_> = (0..nodes.totals().nodes[level] as usize).collect();
        for numbers in numbers.chunks(batch) {
            par::map(numbers, |&number| nodes.node(level, number))
                .into_iter()
                .try_for_each(|node| visit(node, level == 0))?;
        }
    }
    Ok(())
}

/// The key by which NanoVDB looks up a name: its `io::stringHash`.
fn name_key(name: &str) -> u64 {
    name.bytes()
        .fold(0, |key: u64, byte| key.wrapping_mul(67).wrapping_add(u64::from(byte) + (key >> 56)))
}

fn store_map(header: &mut [u8], transform: &Transform, totals: &Totals) {
    let rows = transform.rows;
    let linear =
        rows.iter().flat_map(|row| &row[..3]).chain(transform.inverse.as_flattened()).copied();
    // The last number is a taper, which NanoVDB does not use.
    for (n, number) in linear.chain(rows.map(|row| row[3])).chain([1.0]).enumerate() {
        (number as f32).store(&mut header[at::MAP_F32 + 4 * n..]);
        number.store(&mut header[at::MAP_F64 + 8 * n..]);
    }
    let (mut min, mut max) = ([f64::MAX; 3], [f64::MIN; 3]);
    // NanoVDB's world bounds run from the lowest voxel's centre to one whole voxel past the highest's.
    for corner in totals.bounds.iter().flat_map(|bounds| bounds.corners(0.5)) {
        let world = transform.world_from_index(corner.map(|c| c + 0.5));
        min = [0, 1, 2].map(|i| min[i].min(world[i]));
        max = [0, 1, 2].map(|i| max[i].max(world[i]));
    }
    min.store(&mut header[at::WORLD_BBOX..]);
    max.store(&mut header[at::WORLD_BBOX + 24..]);
    transform.voxel_size().store(&mut header[at::VOXEL_SIZE..]);
}

fn set(bytes: &mut [u8], offset: usize, number: u32) {
    number.cast_signed().store(&mut bytes[offset..]);
}

fn set_long(bytes: &mut [u8], offset: usize, number: u64) {
    number.cast_signed().store(&mut bytes[offset..]);
}

impl Writer<'_> {
    fn codec(&self) -> u32 {
        CODECS.iter().position(|codec| *codec == self.compression).unwrap_or(0) as u32
    }

    fn segment_header(&self, grid_count: u32) -> Vec<u8> {
        let magic = if self.version.has_block_checksum() { MAGIC_FILE } else { MAGIC_OLD };
        [
            magic,
            [self.version.0, self.codec() << 16 | grid_count].map(u32::to_le_bytes).as_flattened(),
        ]
        .concat()
    }

    fn header(
        &self,
        grid: &AnyGrid,
        layout: &Layout,
        totals: &Totals,
        [index, count]: [usize; 2],
    ) -> Vec<u8> {
        let mut header = vec![0; at::END];
        header[..8].copy_from_slice(if self.version.has_block_checksum() {
            MAGIC_GRID
        } else {
            MAGIC_OLD
        });
        set(&mut header, at::VERSION, self.version.0);
        let statistics = if layout.real_bytes() > 1 { flag::STATISTICS } else { 0 };
        set(
            &mut header,
            at::FLAGS,
            flag::BREADTH_FIRST | statistics | totals.bounds.map_or(0, |_| flag::BBOX),
        );
        set(&mut header, at::GRID_INDEX, index as u32);
        set(&mut header, at::GRID_COUNT, count as u32);
        set_long(&mut header, at::GRID_SIZE, totals.grid_bytes);
        header[at::NAME..][..grid.name().len()].copy_from_slice(grid.name().as_bytes());
        store_map(&mut header, grid.transform(), totals);
        set(
            &mut header,
            at::CLASS,
            CLASSES.iter().position(|class| *class == grid.class()).unwrap_or(0) as u32,
        );
        set(&mut header, at::TYPE, layout.code);
        set_long(&mut header, at::BLIND_OFFSET, totals.grid_bytes);
        for (level, start) in totals.starts.into_iter().chain([at::END as u64]).enumerate() {
            set_long(&mut header, at::TREE + 8 * level, start - at::TREE as u64);
        }
        for level in 0..3 {
            set(&mut header, at::NODE_COUNTS + 4 * level, totals.nodes[level]);
            set(&mut header, at::TILE_COUNTS + 4 * level, totals.tiles[level]);
        }
        set_long(&mut header, at::VOXEL_COUNT, totals.active_voxels);
        header
    }

    /// Fills in the header's checksum, and gives the spare bits that the first upper node must have.
    fn sum(
        &self,
        header: &mut [u8],
        root: &[u8],
        nodes: &dyn Nodes,
        layout: &Layout,
    ) -> Result<u32> {
        let mut head = crc32(0, &header[16..]);
        let (spare, tail) = if self.version.has_block_checksum() {
            let mut tail = BlockTail::new(nodes.totals().grid_bytes - at::END as u64);
            tail.add(root);
            each_node(nodes, &mut |node, _| {
                tail.add(&node);
                Ok(())
            })?;
            (0, tail.finish())
        } else {
            head = crc32(head, root);
            let mut crcs = Vec::new();
            each_node(nodes, &mut |node, is_leaf| {
                crcs.push(NodeCrc::of(&node, is_leaf && layout.leaves == Leaves::Quantised(None)));
                Ok(())
            })?;
            if crcs.is_empty() {
                (0, checksum::NONE)
            } else {
                checksum::reconcile(&mut nodes.node(2, 0), &mut crcs)
            }
        };
        set(header, at::CHECKSUM, head);
        set(header, at::CHECKSUM + 4, tail);
        Ok(spare)
    }

    /// Writes one grid, and gives its item of the file's list.
    fn grid(
        &mut self,
        nodes: &dyn Nodes,
        grid: &AnyGrid,
        layout: &Layout,
        place: [usize; 2],
    ) -> Result<Vec<u8>> {
        let totals = nodes.totals();
        let (mut header, root) = (self.header(grid, layout, totals, place), nodes.root());
        let mut spare = Some(self.sum(&mut header, &root, nodes, layout)?);
        let start = self.sink.stream_position()?;
        let mut packer = Packer::new(self.sink, self.compression, totals.grid_bytes);
        packer.write(&header)?;
        packer.write(&root)?;
        each_node(nodes, &mut |mut node, _| {
            if let Some(spare) = spare.take() {
                set(&mut node, SPARE_AT, spare);
            }
            packer.write(&node)
        })?;
        let file_bytes = self.sink.stream_position()? - start;
        Ok(self.listing(&header, grid.name(), totals, file_bytes))
    }

    /// A grid's `FileMetaData` and name.
    fn listing(&self, header: &[u8], name: &str, totals: &Totals, file_bytes: u64) -> Vec<u8> {
        let mut item = vec![0; LISTING_BYTES];
        set_long(&mut item, 0, totals.grid_bytes);
        set_long(&mut item, 8, file_bytes);
        set_long(&mut item, 16, name_key(name));
        set_long(&mut item, 24, totals.active_voxels);
        let copies = [
            (32, at::TYPE, 4),
            (36, at::CLASS, 4),
            (40, at::WORLD_BBOX, 48),
            (112, at::VOXEL_SIZE, 24),
            (140, at::NODE_COUNTS, 12),
            (156, at::TILE_COUNTS, 12),
        ];
        for (to, from, length) in copies {
            item[to..to + length].copy_from_slice(&header[from..from + length]);
        }
        store_bounds(totals.bounds, &mut item[88..]);
        set(&mut item, 136, name.len() as u32 + 1);
        // The root counts as a node.
        set(&mut item, 152, 1);
        set(&mut item, 168, self.codec());
        set(&mut item, 172, self.version.0);
        item.extend(name.bytes().chain([0]));
        item
    }
}
