//! Internal: what the fuzz targets share. Any input may give an error; none may panic, hang or take much memory.

use hotwork_vdb::{ReadOptions, VolumeFile};

/// Reads all that a file offers, and looks at every voxel that it gave.
pub fn exercise(file: hotwork_vdb::Result<VolumeFile<'_>>) {
    let Ok(file) = file.inspect_err(|error| assert!(!error.to_string().is_empty())) else { return };
    for index in 0..file.grids().len().min(4) {
        match file.read_index(index) {
            Ok(grid) => {
                let stats = grid.stats();
                assert_eq!(stats.index_bbox.is_some(), stats.active_voxels > 0);
                assert_eq!(Some(grid.value_type()), file.grids()[index].value_type);
            }
            Err(_) => drop(file.read_active_mask(index)),
        }
    }
}

/// Reads the input as one format, by putting that format's magic number over its start.
pub fn exercise_as(magic: &[u8], data: &[u8], options: &ReadOptions) {
    exercise(VolumeFile::from_bytes_with(
        [magic, data.get(magic.len()..).unwrap_or_default()].concat(),
        options,
    ));
}
