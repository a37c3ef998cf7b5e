//! The one way out: grids to a file of any format.

use std::io::{Cursor, Seek, Write};
use std::path::Path;

use crate::loss::Losses;
use crate::output::Sink;
use crate::{
    AnyGrid, Error, Format, Grid, Loss, Metadata, Result, StagedFile, Value, WriteOptions, dense,
    limits, nanovdb, openvdb,
};

/// The grids of one file, in order, and the file's own metadata.
///
/// Every way of writing gives the same bytes for the same grids, and returns what the format could not keep.
/// A dense format holds one grid: the one called `density`, or else the first.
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

    /// Writes a file in the format of its extension, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Loss>> {
        self.save_with(path, &WriteOptions::default())
    }

    /// Like [`save`](Self::save), with choices.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<Vec<Loss>> {
        let (file, losses) = self.stage(path, options)?;
        file.commit().map(|()| losses)
    }

    /// Like [`save_with`](Self::save_with), but the file gets its name only when it is [committed](StagedFile::commit).
    ///
    /// A raw file takes the type and byte order that its name gives, and must have the size that it gives.
    pub fn stage(
        &self,
        path: impl AsRef<Path>,
        options: &WriteOptions,
    ) -> Result<(StagedFile, Vec<Loss>)> {
        self.stage_at(path.as_ref(), options).map_err(|error| error.in_file(Some(path.as_ref())))
    }

    fn stage_at(&self, path: &Path, options: &WriteOptions) -> Result<(StagedFile, Vec<Loss>)> {
        let format = Format::from_extension(path).ok_or_else(|| {
            Error::invalid(
                "the name must end in .vdb, .nvdb, .dds, .npy or .raw, which chooses the format",
            )
        })?;
        let options = if format == Format::Raw {
            &dense::raw::options_for(path, self, options)?
        } else {
            options
        };
        let mut losses = Vec::new();
        let file = StagedFile::write(path, &mut |sink| {
            self.write(sink, format, options).map(|found| losses = found)
        })?;
        Ok((file, losses))
    }

    /// A file in memory.
    pub fn to_bytes(&self, format: Format, options: &WriteOptions) -> Result<(Vec<u8>, Vec<Loss>)> {
        let mut bytes = Cursor::new(Vec::new());
        let losses = self.write(&mut bytes, format, options)?;
        Ok((bytes.into_inner(), losses))
    }

    /// Writes a file from the current position of `sink`, which an error may leave with a part of it.
    pub fn write_to(
        &self,
        mut sink: impl Write + Seek,
        format: Format,
        options: &WriteOptions,
    ) -> Result<Vec<Loss>> {
        let losses = self.write(&mut sink, format, options)?;
        sink.flush()?;
        Ok(losses)
    }

    fn write(
        &self,
        sink: &mut dyn Sink,
        format: Format,
        options: &WriteOptions,
    ) -> Result<Vec<Loss>> {
        options.check(format)?;
        // Room is left for the number that makes a name unique.
        if self.grids.len() > limits::GRIDS
            || self.grids.iter().any(|grid| grid.name().len() > limits::NAME_BYTES - 8)
        {
            return Err(limits::too_large(format!(
                "a file may have {} grids, with names of under 64 KiB",
                limits::GRIDS
            )));
        }
        let mut losses = Losses::default();
        match format {
            Format::OpenVdb => openvdb::write(sink, self, options, &mut losses),
            Format::NanoVdb => nanovdb::write(sink, self, options, &mut losses),
            Format::Dds | Format::Npy | Format::Raw => {
                dense::write(sink, self, format, options, &mut losses)
            }
        }?;
        Ok(losses.0)
    }
}

impl<T: Value> Grid<T> {
    /// A `.vdb` file that holds this one grid. The same grid always gives the same bytes.
    ///
    /// Fails only on metadata that the format cannot hold.
    pub fn to_vdb_bytes(&self) -> Result<Vec<u8>> {
        Ok(Volume::new([self.clone()]).to_bytes(Format::OpenVdb, &WriteOptions::default())?.0)
    }
}
