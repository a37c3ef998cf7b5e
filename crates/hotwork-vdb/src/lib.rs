//! Sparse voxel grids and the volume file formats, in pure Rust.

mod bounds;
mod codec;
mod edit;
mod error;
mod file;
mod grid;
mod input;
pub mod limits;
mod metadata;
mod openvdb;
mod output;
mod par;
mod sequence;
mod transform;
mod value;
mod writer;

pub use bounds::IndexBox;
pub use edit::Filter;
pub use error::{Error, ErrorKind, Result};
pub use file::{Format, GridInfo, VolumeFile};
pub use grid::{Accessor, AccessorMut, AnyGrid, Grid, LEAF_SIDE, LEAF_VOXELS, Leaf, Stats, Tile};
pub use metadata::{GridClass, MetaValue, Metadata};
pub use output::StagedFile;
pub use sequence::Sequence;
pub use transform::{Frustum, Transform};
pub use value::{Half, Value, ValueType};
pub use writer::{Compression, Volume};
