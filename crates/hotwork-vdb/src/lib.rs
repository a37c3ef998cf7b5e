//! Sparse voxel grids and the volume file formats, in pure Rust.

mod bounds;
mod codec;
mod dense;
mod edit;
mod error;
mod file;
mod grid;
mod input;
pub mod limits;
mod loss;
mod metadata;
mod nanovdb;
mod openvdb;
mod options;
mod output;
mod par;
mod sequence;
mod transform;
mod value;
mod writer;

pub use bounds::IndexBox;
pub use dense::ScalarType;
pub use edit::{Brush, BrushMode, Combine, Filter};
pub use error::{Error, ErrorKind, Result};
pub use file::{Format, GridInfo, VolumeFile};
pub use grid::{Accessor, AccessorMut, AnyGrid, Grid, LEAF_SIDE, LEAF_VOXELS, Leaf, Stats, Tile};
pub use loss::{Loss, LossKind};
pub use metadata::{GridClass, MetaValue, Metadata};
pub use options::{
    AxisOrder, ByteOrder, Compression, Encoding, NanoVersion, RawLayout, ReadOptions, WriteOptions,
};
pub use output::StagedFile;
pub use sequence::Sequence;
pub use transform::{Frustum, Transform};
pub use value::{Half, Value, ValueType};
pub use writer::Volume;
