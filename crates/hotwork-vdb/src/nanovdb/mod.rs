//! NanoVDB's `.nvdb` files and bare grid buffers, major version 32, after `NanoVDB.h` and `io/IO.h`.
//!
//! A grid is one block of memory as a GPU would use it: a header, the root, and the upper, lower and leaf nodes, joined
//! by byte offsets. A file is a run of segments, each with a list of grids and then their blocks, which may be
//! compressed. Blocks are decoded and encoded as streams, so none is ever in memory whole.

mod checksum;
mod encode;
mod index;
mod layout;
mod pack;
mod quantise;
mod read;
mod unpack;
mod write;

pub(crate) use index::{Entry, list};
pub(crate) use read::read_grid;
pub(crate) use write::write;

/// Opens files and grids up to 32.6.
const MAGIC_OLD: &[u8; 8] = b"NanoVDB0";
/// Opens grids in later versions.
const MAGIC_GRID: &[u8; 8] = b"NanoVDB1";
/// Opens files in later versions.
const MAGIC_FILE: &[u8; 8] = b"NanoVDB2";

/// The most plain bytes in one Blosc frame.
const BLOSC_FRAME_BYTES: u64 = 1 << 30;

/// A version, packed in 11, 11 and 10 bits.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Version(u32);

impl Version {
    const fn new(minor: u32, patch: u32) -> Self {
        Self(32 << 21 | minor << 10 | patch)
    }

    fn is_supported(self) -> bool {
        self.0 >> 21 == 32
    }

    /// Whether checksums are taken over blocks of bytes, and not over nodes.
    fn has_block_checksum(self) -> bool {
        self > Self::new(6, 0)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}.{}", self.0 >> 21, self.0 >> 10 & 0x7ff, self.0 & 0x3ff)
    }
}

/// The codecs, in the order in which a file numbers them.
const CODECS: [crate::Compression; 3] =
    [crate::Compression::None, crate::Compression::Zip, crate::Compression::Blosc];

/// The classes that are volumes, in the order in which a grid numbers them.
const CLASSES: [crate::GridClass; 4] = {
    use crate::GridClass::{FogVolume, LevelSet, Staggered, Unknown};
    [Unknown, LevelSet, FogVolume, Staggered]
};
