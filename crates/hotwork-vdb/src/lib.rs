//! Internal to hotwork, with no stable API: sparse voxel grids and the volume file formats, in pure Rust.
