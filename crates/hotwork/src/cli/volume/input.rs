//! The flags that say how to read a volume, and the files that a name stands for.

use std::path::{Path, PathBuf};

use hotwork_vdb::{AxisOrder, ByteOrder, Format, ReadOptions, ScalarType, Sequence, VolumeFile};

use super::one_of;
use crate::cli::Failure;

pub const AXES: &[(&str, AxisOrder)] = &[("xyz", AxisOrder::Xyz), ("zyx", AxisOrder::Zyx)];
pub const BYTE_ORDERS: &[(&str, ByteOrder)] =
    &[("little", ByteOrder::Little), ("big", ByteOrder::Big)];

#[derive(clap::Args)]
#[command(next_help_heading = "Reading a volume")]
pub struct InputArgs {
    /// Only the grids of this name; `density[1]` is just the second of them. Repeat it for more names
    #[arg(long, value_name = "NAME")]
    grid: Vec<String>,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading a volume")]
pub struct FormatArgs {
    /// The voxels of a raw file, with x3 after them for vectors [default: from its name]
    #[arg(long, value_name = "XxYxZ", value_parser = raw_size)]
    raw_size: Option<([u64; 3], bool)>,
    /// The type of a raw file, such as uint8, int16 or float32 [default: from its name]
    #[arg(long, value_name = "TYPE", value_parser = scalar_type)]
    raw_type: Option<ScalarType>,
    /// The byte order of a raw file [default: big if its name has `be`, else little]
    #[arg(long, value_name = "ORDER", value_parser = one_of(BYTE_ORDERS))]
    raw_byte_order: Option<ByteOrder>,
    /// The axes of a NumPy array; zyx is a stack of images [default: xyz]
    #[arg(long, value_name = "AXES", value_parser = one_of(AXES))]
    npy_axes: Option<AxisOrder>,
    /// The mip level of a DDS file [default: 0, the largest]
    #[arg(long, value_name = "N")]
    mip_level: Option<u32>,
    /// Read a NanoVDB grid even if its checksum is wrong
    #[arg(long)]
    ignore_checksums: bool,
}

fn raw_size(text: &str) -> Result<([u64; 3], bool), String> {
    let lengths: Result<Vec<u64>, _> =
        text.split(['x', 'X', ',']).map(|length| length.trim().parse()).collect();
    match lengths.as_deref() {
        Ok(&[x, y, z]) => Ok(([x, y, z], false)),
        Ok(&[x, y, z, 3]) => Ok(([x, y, z], true)),
        _ => Err("give three whole numbers, as in 256x256x128".into()),
    }
}

fn scalar_type(text: &str) -> Result<ScalarType, String> {
    ScalarType::from_name(text)
        .ok_or_else(|| "give bool, int8 to int64, uint8 to uint64, or float16 to float64".into())
}

/// The frames of a pattern with `#`, unless a file has that very name.
pub fn frames(path: &Path) -> Result<Option<Vec<(i64, PathBuf)>>, Failure> {
    let is_pattern = Sequence::is_pattern(path) && !path.exists();
    Ok(is_pattern
        .then(|| Sequence::find(path))
        .transpose()?
        .map(|sequence| sequence.frames().to_vec()))
}

impl FormatArgs {
    /// The flags that were given for one format, each with that format.
    fn given(&self) -> impl Iterator<Item = (&'static str, Format)> {
        let flags = [
            (self.raw_size.is_some(), "--raw-size", Format::Raw),
            (self.raw_type.is_some(), "--raw-type", Format::Raw),
            (self.raw_byte_order.is_some(), "--raw-byte-order", Format::Raw),
            (self.npy_axes.is_some(), "--npy-axes", Format::Npy),
            (self.mip_level.is_some(), "--mip-level", Format::Dds),
            (self.ignore_checksums, "--ignore-checksums", Format::NanoVdb),
        ];
        flags.into_iter().filter(|(given, ..)| *given).map(|(_, flag, format)| (flag, format))
    }

    fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.raw.size = self.raw_size.map(|(size, _)| size);
        options.raw.vector = self.raw_size.is_some_and(|(_, vector)| vector);
        (options.raw.scalar, options.raw.byte_order) = (self.raw_type, self.raw_byte_order);
        options.axes = self.npy_axes.unwrap_or_default();
        options.mip_level = self.mip_level.unwrap_or(0);
        options.ignore_checksums = self.ignore_checksums;
        options
    }

    /// Fails if a flag is for another format.
    fn check(&self, file: &VolumeFile<'_>, path: &Path) -> Result<(), Failure> {
        match self.given().find(|(_, format)| *format != file.format()) {
            Some((flag, format)) => Err(Failure::new(format_args!(
                "`{flag}` applies only to {} files, and {} is {}; leave it out",
                format.name(),
                path.display(),
                file.format().name()
            ))),
            None => Ok(()),
        }
    }

    /// The options for a file or a sequence that someone else will open, and whose other faults they will report.
    pub fn options_for(&self, path: &Path) -> Result<ReadOptions, Failure> {
        let options = self.options();
        if self.given().next().is_some() {
            let first =
                frames(path)?.map_or_else(|| path.to_owned(), |mut frames| frames.swap_remove(0).1);
            VolumeFile::open_with(&first, &options)
                .map_or(Ok(()), |file| self.check(&file, &first))?;
        }
        Ok(options)
    }
}

impl InputArgs {
    /// Fails if any flag was given, for an input that is no volume, such as "a mesh".
    pub fn refuse_for(&self, input: &str) -> Result<(), Failure> {
        match self
            .format
            .given()
            .map(|(flag, _)| flag)
            .chain(self.grid.first().map(|_| "--grid"))
            .next()
        {
            Some(flag) => Err(Failure::new(format_args!(
                "`{flag}` applies only to a volume, and this is {input}; leave it out"
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn open(&self, path: &Path) -> Result<VolumeFile<'static>, Failure> {
        let file = VolumeFile::open_with(path, &self.format.options())?;
        self.format.check(&file, path).map(|()| file)
    }

    /// The indices of the grids that `--grid` names, or `None` for all.
    ///
    /// One frame of a sequence may lack a grid, because solvers leave out those that are empty.
    pub(super) fn chosen(
        &self,
        file: &VolumeFile<'_>,
        in_sequence: bool,
    ) -> Result<Option<Vec<usize>>, Failure> {
        let (mut indices, grids) = (Vec::new(), file.grids());
        for name in &self.grid {
            match file.find(Some(name)) {
                Ok(first) => indices.extend(
                    (first..grids.len())
                        .filter(|&index| index == first || grids[index].name == *name),
                ),
                Err(_) if in_sequence => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok((!self.grid.is_empty()).then_some(indices))
    }

    /// Fails if `--grid` names a grid that no frame has.
    pub(super) fn check_names(&self, frames: &[(i64, PathBuf)]) -> Result<(), Failure> {
        'names: for name in &self.grid {
            let mut failure = None;
            for (_, path) in frames {
                match self.open(path)?.find(Some(name)) {
                    Ok(_) => continue 'names,
                    Err(error) => failure = Some(error),
                }
            }
            failure.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}
