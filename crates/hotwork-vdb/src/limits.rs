//! The limits beyond which this crate gives an error instead of trying.
//!
//! Readers need no limit on the size of a grid: they take memory only for nodes whose bytes they have seen.

use crate::{Error, ErrorKind, IndexBox, Result};

/// The most grids in one file.
pub const GRIDS: usize = 65_536;

/// The most bytes in the name of a grid, of a type or of an item of metadata.
pub const NAME_BYTES: usize = 65_536;

/// The most bytes in a dense array that is made from a grid: 16 GiB, or 1 GiB where addresses have 32 bits.
pub const DENSE_BYTES: u64 = if usize::BITS < 64 { 1 << 30 } else { 16 << 30 };

/// The most bytes of new nodes that one edit may need: 4 GiB, which is a thousand million `f32` voxels,
/// or 1 GiB where addresses have 32 bits.
pub const EDIT_BYTES: u64 = if usize::BITS < 64 { 1 << 30 } else { 4 << 30 };

pub(crate) fn too_large(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}

/// The box of a dense array that is not empty.
pub(crate) fn dense_box(size: [u64; 3]) -> Result<IndexBox> {
    if size.iter().any(|&n| n > i32::MAX as u64) {
        return Err(too_large(format!("a dense volume may be at most {} voxels long", i32::MAX)));
    }
    Ok(IndexBox { min: [0; 3], max: size.map(|n| n as i32 - 1) })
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
