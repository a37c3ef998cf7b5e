//! The choices in reading and writing files. Start from `default()` and set the fields that matter.

use crate::{Error, Format, IndexBox, Result, ScalarType};

/// How `.vdb` and `.nvdb` files are compressed. All are lossless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    None,
    /// zlib: usually the smallest, and slow.
    Zip,
    /// Blosc with LZ4: nearly as fast as none.
    Blosc,
}

/// Which NanoVDB a file is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NanoVersion {
    /// The magic number `NanoVDB0`, which 32.4 and all later versions read.
    #[default]
    V32_4,
    /// The magic numbers `NanoVDB2` and `NanoVDB1` and the newer checksum, which 32.4 refuses.
    V32_9,
}

/// How values are stored, where that is not as the grid holds them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Encoding {
    /// A plain number. NumPy and raw files take any. DDS takes `Float32`, `Float16`, and `Uint8` or `Uint16` for the range
    /// from 0 to 1. OpenVDB takes `Float16`, which saves every floating-point grid as half.
    Scalar(ScalarType),
    /// NanoVDB's 4-bit codes, for the scalar floating-point grids of a file.
    Fp4,
    /// NanoVDB's 8-bit codes.
    Fp8,
    /// NanoVDB's 16-bit codes.
    Fp16,
    /// NanoVDB's codes of 1 to 16 bits: for each leaf the fewest that meet a tolerance.
    FpN {
        /// The most that a value may change.
        tolerance: f64,
    },
    /// DDS blocks of colour from 0 to 1, at 4 bits a voxel.
    Bc1,
    /// DDS blocks of one value from 0 to 1, at 4 bits a voxel.
    Bc4,
}

/// What the axes of a NumPy array are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AxisOrder {
    /// `array[x, y, z]`, as in OpenVDB's `copyFromArray`.
    #[default]
    Xyz,
    /// `array[z, y, x]`, as in a stack of images.
    Zyx,
}

/// The order of the bytes of a number in a raw file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The least significant first.
    Little,
    /// The most significant first.
    Big,
}

/// What a raw file holds. Whatever is left out is taken from a name such as `skull_256x256x256_uint8.raw`.
///
/// Voxels follow one another with x running fastest, and there is no header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawLayout {
    /// Voxels along x, y and z. If it is set, the file is read as raw whatever it opens with.
    pub size: Option<[u64; 3]>,
    /// The type of each number.
    pub scalar: Option<ScalarType>,
    /// The byte order: little unless the name has the word `be`.
    pub byte_order: Option<ByteOrder>,
    /// Whether each voxel is three numbers side by side, as after a size such as `64x64x64x3`.
    pub vector: bool,
}

/// Choices for [`VolumeFile::open_with`](crate::VolumeFile::open_with). Each counts only for its own format.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// What a raw file holds.
    pub raw: RawLayout,
    /// What the axes of a NumPy array are.
    pub axes: AxisOrder,
    /// The mip level of a DDS file, where 0 is the largest. Voxels grow with the level, so the volume keeps its place.
    pub mip_level: u32,
    /// Reads a NanoVDB grid even if its checksum is wrong, as it is after an edit that did not renew it.
    pub ignore_checksums: bool,
}

/// Choices for [`Volume::save_with`](crate::Volume::save_with). One that the format does not have is an error.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// OpenVDB and NanoVDB. Unless set it is Blosc for OpenVDB, and none for NanoVDB, whose codecs are optional in its readers.
    pub compression: Option<Compression>,
    /// How values are stored. Unless set, it is without loss where the format allows.
    pub encoding: Option<Encoding>,
    /// NanoVDB: the version.
    pub nanovdb_version: Option<NanoVersion>,
    /// NanoVDB: the grids alone, as a GPU takes them, with no file header and no compression.
    pub bare_buffer: bool,
    /// DDS: the Direct3D 9 header, in place of the DX10 one.
    pub legacy_header: bool,
    /// DDS: every mip level, each the mean of the one before.
    pub mips: bool,
    /// NumPy: what the axes of the array are.
    pub axes: Option<AxisOrder>,
    /// Raw: the byte order, which is little unless set.
    pub byte_order: Option<ByteOrder>,
    /// DDS, NumPy and raw: the voxels to write. Unless set, it is the bounds of the active ones.
    pub dense_box: Option<IndexBox>,
}

impl WriteOptions {
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        use Format::{Dds, NanoVdb, Npy, OpenVdb, Raw};
        use ScalarType::{Float16, Float32, Uint8, Uint16};
        let encoded: &[Format] = match self.encoding {
            Some(Encoding::Scalar(Float16)) => &[OpenVdb, Dds, Npy, Raw],
            Some(Encoding::Scalar(Float32 | Uint8 | Uint16)) => &[Dds, Npy, Raw],
            Some(Encoding::Scalar(_)) => &[Npy, Raw],
            Some(Encoding::Bc1 | Encoding::Bc4) => &[Dds],
            _ => &[NanoVdb],
        };
        let choices: [(bool, &str, &[Format]); 9] = [
            (self.compression.is_some(), "a choice of compression", &[OpenVdb, NanoVdb]),
            (self.encoding.is_some(), "that encoding", encoded),
            (self.nanovdb_version.is_some(), "a NanoVDB version", &[NanoVdb]),
            (self.bare_buffer, "a bare buffer", &[NanoVdb]),
            (self.legacy_header, "a legacy header", &[Dds]),
            (self.mips, "a chain of mip levels", &[Dds]),
            (self.axes.is_some(), "an order of axes", &[Npy]),
            (self.byte_order.is_some(), "a byte order", &[Raw]),
            (self.dense_box.is_some(), "a dense box", &[Dds, Npy, Raw]),
        ];
        if let Some((_, what, formats)) =
            choices.iter().find(|(set, _, formats)| *set && !formats.contains(&format))
        {
            let names: Vec<_> = formats.iter().map(|format| format.name()).collect();
            return Err(Error::invalid(format!(
                "{what} is for {} files, and this one is {}",
                names.join(" or "),
                format.name()
            )));
        }
        if self.bare_buffer
            && self.compression.is_some_and(|compression| compression != Compression::None)
        {
            return Err(Error::invalid("a bare NanoVDB buffer cannot be compressed"));
        }
        if matches!(self.encoding, Some(Encoding::FpN { tolerance }) if !(tolerance >= 0.0 && tolerance.is_finite()))
        {
            return Err(Error::invalid(
                "the tolerance of FpN must be a finite number, zero or more",
            ));
        }
        Ok(())
    }
}
