//! The formats that store every voxel of a box: DDS, NumPy and raw.
//!
//! Such a file becomes one grid called `density`, or `color` where a DDS file has colour, with unit voxels and its first
//! voxel at the origin. Every voxel of the box is active, so the grid remembers its size; constant bricks become tiles.
//! Files are read and written a slab at a time.

mod array;
mod bc;
pub(crate) mod dds;
mod dds_write;
pub(crate) mod npy;
mod pixels;
pub(crate) mod raw;
mod scalar;

pub(crate) use array::Array;
pub use scalar::ScalarType;

use crate::grid::each_grid;
use crate::loss::Losses;
use crate::metadata::NAME;
use crate::output::Sink;
use crate::value::Stored;
use crate::{
    AnyGrid, Error, Format, GridClass, GridInfo, IndexBox, LossKind, Metadata, Result, Transform,
    ValueType, Volume, WriteOptions,
};

fn info(name: &str, type_name: &str, value_type: ValueType, transform: Transform) -> GridInfo {
    GridInfo::new(
        type_name,
        Some(value_type),
        transform,
        Metadata::from([(NAME.into(), name.into())]),
    )
}

/// The grid that a dense file takes, and the box of it.
fn choose<'a>(volume: &'a Volume, options: &WriteOptions) -> Result<(&'a AnyGrid, IndexBox)> {
    let grid = volume.grids.iter().find(|grid| grid.name() == "density").or(volume.grids.first());
    let grid =
        grid.ok_or_else(|| Error::invalid("a dense file needs a grid, and there is none"))?;
    let bounds =
        options.dense_box.or_else(|| grid.active_bbox()).unwrap_or(IndexBox::cube([0; 3], 1));
    Ok((grid, IndexBox::new(bounds.min, bounds.max)))
}

pub(crate) fn write(
    sink: &mut dyn Sink,
    volume: &Volume,
    format: Format,
    options: &WriteOptions,
    losses: &mut Losses,
) -> Result<()> {
    let (grid, bounds) = choose(volume, options)?;
    for other in volume.grids.iter().filter(|other| !std::ptr::eq(*other, grid)) {
        losses.add(
            other,
            LossKind::Grid,
            format!("it is dropped, because a {} file holds one grid", format.name()),
        );
    }
    note_losses(grid, &bounds, losses);
    losses.file_metadata(volume);
    match format {
        Format::Dds => dds_write::write(sink, grid, &bounds, options, losses),
        _ => array::write(sink, grid, &bounds, format, options, losses),
    }
    .map_err(|error| error.in_grid(grid.name()))
}

/// What every dense format loses.
fn note_losses(grid: &AnyGrid, bounds: &IndexBox, losses: &mut Losses) {
    let stats = grid.stats();
    let [x, y, z] = bounds.size();
    if *grid.transform() != Transform::default() || bounds.min != [0; 3] {
        let (size, first) = (
            grid.transform().voxel_size(),
            grid.transform().world_from_index(bounds.min.map(f64::from)),
        );
        let [size, first] = [size, first].map(|vector| vector.map(|c| c as f32));
        let message = format!(
            "the transform is dropped: the {x} x {y} x {z} voxels have the size {size:?}, and the first has the index {:?} and lies at {first:?}",
            bounds.min
        );
        losses.add(grid, LossKind::Transform, message);
    }
    let cut = stats.index_bbox.is_some_and(|active| !bounds.encloses(&active));
    let beyond = |node: IndexBox| !bounds.encloses(&node);
    let hidden = each_grid!(grid, grid => {
        grid.tiles().any(|tile| !tile.active && beyond(tile.bbox()))
            || grid.leaves().filter(|leaf| beyond(IndexBox::cube(leaf.origin(), 8))).any(|leaf| {
                leaf.values().iter().enumerate().any(|(n, value)| !value.same(grid.background()) && !bounds.contains(leaf.index_at(n)))
            })
    });
    if cut || hidden || grid.background() != [0.0; 3] {
        losses.add(grid, LossKind::Values, format!("the values outside the {x} x {y} x {z} voxels are dropped, and they are not all zero"));
    }
    if cut || stats.active_voxels != bounds.voxel_count() {
        losses.add(
            grid,
            LossKind::States,
            "the active states are dropped: every voxel of the box is stored with its value",
        );
    }
    if !matches!(grid.name(), "" | "density" | "color") || grid.class() != GridClass::Unknown {
        losses.add(
            grid,
            LossKind::Metadata,
            format!("the name and the class ({}) are dropped", grid.class().name()),
        );
    }
    losses.metadata(grid);
}
