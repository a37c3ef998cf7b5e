//! The byte offsets of NanoVDB's C++ structures, for each value type.

use crate::ValueType;
use crate::grid::tree::slot_count;

/// Offsets in `GridData` and the `TreeData` that follows it.
pub(super) mod at {
    pub const CHECKSUM: usize = 8;
    pub const VERSION: usize = 16;
    pub const FLAGS: usize = 20;
    pub const GRID_INDEX: usize = 24;
    pub const GRID_COUNT: usize = 28;
    pub const GRID_SIZE: usize = 32;
    pub const NAME: usize = 40;
    pub const MAP_F32: usize = 296;
    pub const MAP_F64: usize = 384;
    pub const WORLD_BBOX: usize = 560;
    pub const VOXEL_SIZE: usize = 608;
    pub const CLASS: usize = 632;
    pub const TYPE: usize = 636;
    pub const BLIND_OFFSET: usize = 640;
    pub const BLIND_COUNT: usize = 648;
    /// The offsets of the first leaf, lower node, upper node and the root, which count from here.
    pub const TREE: usize = 672;
    pub const NODE_COUNTS: usize = 704;
    pub const TILE_COUNTS: usize = 716;
    pub const VOXEL_COUNT: usize = 728;
    pub const END: usize = 736;
}

/// Bits of the grid's flags.
pub(super) mod flag {
    pub const LONG_NAME: u32 = 1;
    pub const BBOX: u32 = 2;
    /// Extremes, mean and standard deviation.
    pub const STATISTICS: u32 = 4 | 8 | 16;
    pub const BREADTH_FIRST: u32 = 32;
}

/// Bytes of a grid's entry in a file's list, without its name.
pub(super) const LISTING_BYTES: usize = 176;
/// Bytes of a leaf's bounds, flags and mask.
pub(super) const LEAF_HEAD: usize = 80;
/// Bytes of a quantised leaf before its codes.
pub(super) const QUANTISED_HEAD: usize = 96;

/// How a leaf holds its values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaves {
    Plain,
    /// Integers of fewer bytes or no sign, which are read into a wider type.
    Narrow {
        signed: bool,
    },
    Bits,
    Mask,
    /// Codes of `1 << n` bits, or of a width that each leaf chooses.
    Quantised(Option<u8>),
}

/// One of NanoVDB's grid types.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub code: u32,
    pub name: &'static str,
    pub value_type: ValueType,
    pub value_bytes: usize,
    pub leaves: Leaves,
}

const fn layout(
    code: u32,
    name: &'static str,
    value_type: ValueType,
    value_bytes: usize,
    leaves: Leaves,
) -> Layout {
    Layout { code, name, value_type, value_bytes, leaves }
}

pub(super) const LAYOUTS: [Layout; 16] = [
    layout(1, "float", ValueType::Float, 4, Leaves::Plain),
    layout(2, "double", ValueType::Double, 8, Leaves::Plain),
    layout(3, "int16", ValueType::Int32, 2, Leaves::Narrow { signed: true }),
    layout(4, "int32", ValueType::Int32, 4, Leaves::Plain),
    layout(5, "int64", ValueType::Int64, 8, Leaves::Plain),
    layout(6, "Vec3f", ValueType::Vec3f, 12, Leaves::Plain),
    layout(7, "Vec3d", ValueType::Vec3d, 24, Leaves::Plain),
    layout(8, "Mask", ValueType::Mask, 1, Leaves::Mask),
    layout(9, "Half", ValueType::Half, 2, Leaves::Plain),
    layout(10, "uint32", ValueType::Int64, 4, Leaves::Narrow { signed: false }),
    layout(11, "bool", ValueType::Bool, 1, Leaves::Bits),
    layout(13, "Float4", ValueType::Float, 4, Leaves::Quantised(Some(2))),
    layout(14, "Float8", ValueType::Float, 4, Leaves::Quantised(Some(3))),
    layout(15, "Float16", ValueType::Float, 4, Leaves::Quantised(Some(4))),
    layout(16, "FloatN", ValueType::Float, 4, Leaves::Quantised(None)),
    layout(26, "uint8", ValueType::Int32, 1, Leaves::Narrow { signed: false }),
];

/// The name of a type that is not read.
pub(super) fn foreign_name(code: u32) -> &'static str {
    match code {
        12 => "RGBA8",
        17 => "Vec4f",
        18 => "Vec4d",
        19 => "Index",
        20 => "OnIndex",
        21 => "IndexMask",
        22 => "OnIndexMask",
        23 => "PointIndex",
        24 => "Vec3u8",
        25 => "Vec3u16",
        _ => "Unknown",
    }
}

/// Where a node keeps its statistics, and where the aligned part after them starts.
pub(super) struct StatsAt {
    pub min: usize,
    pub max: usize,
    pub mean: usize,
    pub deviation: usize,
    pub end: usize,
}

impl Layout {
    fn aligned(&self, offset: usize) -> usize {
        offset.next_multiple_of(self.value_bytes / self.value_type.components())
    }

    /// Bytes of a mean or a deviation. Truth values have a dummy of one byte.
    pub fn real_bytes(&self) -> usize {
        match self.leaves {
            Leaves::Bits | Leaves::Mask => 1,
            _ => (self.value_bytes / self.value_type.components()).max(4),
        }
    }

    fn stats_from(&self, start: usize) -> StatsAt {
        let min = self.aligned(start);
        let mean = (min + 2 * self.value_bytes).next_multiple_of(self.real_bytes());
        let deviation = mean + self.real_bytes();
        StatsAt {
            min,
            max: min + self.value_bytes,
            mean,
            deviation,
            end: (deviation + self.real_bytes()).next_multiple_of(32),
        }
    }

    /// The root opens with its bounds and the number of its tiles.
    pub fn background_at(&self) -> usize {
        self.aligned(28)
    }

    pub fn root(&self) -> StatsAt {
        self.stats_from(self.background_at() + self.value_bytes)
    }

    /// A tile of the root opens with its key, the offset of its child and its state.
    pub fn tile_value_at(&self) -> usize {
        self.aligned(20)
    }

    pub fn tile_bytes(&self) -> usize {
        (self.tile_value_at() + self.value_bytes).next_multiple_of(32)
    }

    /// A branch opens with its bounds and flags, its mask of active tiles and its mask of children.
    pub fn branch(&self, side: i32) -> StatsAt {
        self.stats_from(32 + slot_count(side) / 4)
    }

    /// A slot holds a value, or the offset of a child.
    pub fn slot_bytes(&self) -> usize {
        self.value_bytes.next_multiple_of(8)
    }

    pub fn branch_bytes(&self, side: i32) -> usize {
        self.branch(side).end + slot_count(side) * self.slot_bytes()
    }

    pub fn leaf(&self) -> StatsAt {
        self.stats_from(LEAF_HEAD)
    }

    /// Bytes of a leaf. `log_bits` counts only where each leaf chooses its width.
    pub fn leaf_bytes(&self, log_bits: u8) -> usize {
        match self.leaves {
            Leaves::Plain | Leaves::Narrow { .. } => self.leaf().end + 512 * self.value_bytes,
            Leaves::Bits => 160,
            Leaves::Mask => 96,
            Leaves::Quantised(fixed) => QUANTISED_HEAD + (64 << fixed.unwrap_or(log_bits)),
        }
    }
}
