//! A volume's density as the recording stores it: one float grid in the bytes of a `.vdb` file.
//!
//! The first frame is read when the scene is checked. The other frames of a sequence are only opened
//! then, which finds a file that is cut off, and are read one at a time as the run reaches them.

use std::path::{Path, PathBuf};

use hotwork_record::{Tick, VolumeFile};
use hotwork_vdb::Grid;

#[derive(Debug)]
pub(crate) struct Density {
    pub grid: String,
    /// When the first frame appears, and that frame.
    pub first: (Tick, VolumeFile),
    /// The same for the other frames, in order.
    pub later: Vec<(Tick, PathBuf)>,
}

/// The density in a file. A level set is filled, and a vector gives its length.
pub(crate) fn read_density(path: &Path, grid: &str) -> hotwork_vdb::Result<Grid<f32>> {
    let file = hotwork_vdb::VolumeFile::open(path)?;
    // Solvers leave a grid out of a frame in which it is empty.
    file.find(Some(grid)).map_or(Ok(Grid::new(0.0)), |index| file.read_index(index)?.to_fog())
}

pub(crate) fn encode_density(density: Grid<f32>) -> hotwork_vdb::Result<VolumeFile> {
    density.with_name("density").to_vdb_bytes().map(VolumeFile)
}
