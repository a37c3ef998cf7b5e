//! The limits beyond which this crate gives an error instead of trying.
//!
//! The sparse formats have no limit on the size of a grid: their readers take memory only for nodes whose bytes they
//! have seen.

use crate::{Error, ErrorKind, IndexBox, Result};

/// The most grids in one file.
pub const GRIDS: usize = 65_535;

/// The most bytes in the name of a grid, of a type or of an item of metadata.
pub const NAME_BYTES: usize = 65_536;

/// The most bytes in one block of a Blosc chunk. NanoVDB writes blocks of 1 MiB or less.
pub const BLOSC_BLOCK_BYTES: usize = 16 << 20;

/// The most bytes in a dense array, or in a grid that is made from one: 16 GiB, or 1 GiB where addresses have 32 bits.
pub const DENSE_BYTES: u64 = if usize::BITS < 64 { 1 << 30 } else { 16 << 30 };

/// The most bytes of new nodes that one edit may need: 4 GiB, which is a thousand million `f32` voxels,
/// or 1 GiB where addresses have 32 bits.
pub const EDIT_BYTES: u64 = if usize::BITS < 64 { 1 << 30 } else { 4 << 30 };

pub(crate) fn too_large(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}

/// The box of a dense array that is not empty.
pub(crate) fn dense_box(size: [u64; 3], voxel_bytes: usize) -> Result<IndexBox> {
    let bounds = IndexBox { min: [0; 3], max: size.map(|n| n.min(1 << 30) as i32 - 1) };
    // Leaves are whole, so a thin array takes up to 64 times its own size.
    if bounds.size() != size
        || bounds.cell_count(8).saturating_mul(512 * voxel_bytes as u64) > DENSE_BYTES
    {
        let [x, y, z] = size;
        return Err(too_large(format!(
            "{x} x {y} x {z} voxels would pass the limit of {} GiB in memory",
            DENSE_BYTES >> 30
        )));
    }
    Ok(bounds)
}

pub(crate) fn check_dense(bounds: &IndexBox, voxel_bytes: usize) -> Result<()> {
    if bounds.voxel_count().saturating_mul(voxel_bytes as u64) > DENSE_BYTES {
        let [x, y, z] = bounds.size();
        return Err(too_large(format!(
            "a dense array of {x} x {y} x {z} voxels would pass the limit of {} GiB; crop or resample the grid first",
            DENSE_BYTES >> 30
        )));
    }
    Ok(())
}

pub(crate) fn check_edit(bytes: u64) -> Result<()> {
    if bytes > EDIT_BYTES {
        return Err(too_large(format!(
            "the edit would need more than the limit of {} GiB of new voxels; use larger voxels or a smaller region",
            EDIT_BYTES >> 30
        )));
    }
    Ok(())
}
