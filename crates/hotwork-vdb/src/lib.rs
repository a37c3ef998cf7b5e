//! Sparse voxel grids and the volume file formats, in pure Rust: OpenVDB, NanoVDB, DDS, NumPy and raw, read and written.
//!
//! ```rust
//! use hotwork_vdb::{Brush, BrushMode, Format, Grid, Transform, Volume, VolumeFile};
//!
//! // Paint a line of smoke into voxels of 5 cm.
//! let mut smoke = Grid::new(0.0_f32).with_name("density").with_transform(Transform::uniform(0.05)?);
//! smoke.stroke(&Brush::new(BrushMode::Set([1.0; 3]), 0.4), &[[0.0, 0.0, 0.0], [0.0, 0.0, 2.0]])?;
//!
//! // Write it as NanoVDB. `Volume::save` does the same to a file, whole or not at all.
//! let (bytes, losses) = Volume::new([smoke]).to_bytes(Format::NanoVdb, &Default::default())?;
//! assert!(losses.is_empty());
//!
//! // Read it back. `VolumeFile::open` takes a path, and either knows the format by its content.
//! let file = VolumeFile::from_bytes(bytes)?;
//! let density = file.read(Some("density"))?.to_grid::<f32>();
//! let mut accessor = density.accessor();
//! assert_eq!(accessor.sample_world([0.0, 0.0, 1.0]), 1.0);
//! assert!(accessor.gradient_world([0.3, 0.0, 1.0])[0] < 0.0);
//! # Ok::<(), hotwork_vdb::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | List and read the grids of a file | [`VolumeFile`], with [`ReadOptions`] |
//! | Read numbered files as an animation | [`Sequence`] |
//! | Hold a grid of a known type, or of any | [`Grid`], [`AnyGrid`] |
//! | Read and write voxels, sample, take gradients | [`Accessor`], [`AccessorMut`] |
//! | Work on all threads | [`Grid::par_map_leaves`], [`Grid::map`], [`Grid::update`] |
//! | Edit | [`Grid::stroke`], [`Grid::fill`], [`Grid::crop`], [`Grid::resample`], [`Grid::combine`], [`Grid::prune`] |
//! | Make a volume from a mesh or an array | [`Grid::level_set_from_mesh`], [`Grid::from_dense`] |
//! | Draw, and send only changed bricks to a GPU | [`AnyGrid::to_fog`], [`Leaf::revision`] |
//! | Write, and learn what a format loses | [`Volume`], with [`WriteOptions`] and [`Loss`] |
//!
//! A damaged file gives an [`Error`] that names the grid and the byte, and never a part of a grid. The [`limits`] are stated.
//!
//! The default feature `parallel` uses rayon's threads. Results and written bytes are the same with any number of threads,
//! or without the feature. There is no C code, and the crate builds for `wasm32-unknown-unknown`.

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
