//! The one way out: grids to a file of any format.

use std::io::Cursor;

use crate::{AnyGrid, Grid, Metadata, Result, Value, openvdb};

/// The grids of one file, in order, and the file's own metadata.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The grids. Several may share a name.
    pub grids: Vec<AnyGrid>,
    /// The metadata of the file as a whole.
    pub metadata: Metadata,
}

impl Volume {
    /// These grids, with no metadata of the file's own.
    pub fn new(grids: impl IntoIterator<Item = impl Into<AnyGrid>>) -> Self {
        Self { grids: grids.into_iter().map(Into::into).collect(), metadata: Metadata::new() }
    }
}

/// How `.vdb` and `.nvdb` files are compressed. All are lossless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    None,
    /// zlib: the smallest, and slow.
    Zip,
    /// Blosc with LZ4: nearly as fast as none.
    Blosc,
}

impl<T: Value> Grid<T> {
    /// A `.vdb` file that holds this one grid. The same grid always gives the same bytes.
    ///
    /// Fails only on metadata that the format cannot hold.
    pub fn to_vdb_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        openvdb::write(&mut bytes, &Volume::new([self.clone()]), Compression::Blosc)?;
        Ok(bytes.into_inner())
    }
}

impl Volume {
    /// Writes a `.vdb` file, whole or not at all.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        crate::StagedFile::write(path.as_ref(), &mut |sink| {
            openvdb::write(sink, self, Compression::Blosc)
        })?
        .commit()
    }
}
