//! The plain numbers of dense files.

use crate::value::Stored;
use crate::{Half, Value, ValueType};

/// The type of each number in a dense file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarType {
    /// One byte, zero for false.
    Bool,
    /// `u8`.
    Uint8,
    /// `i8`.
    Int8,
    /// `u16`.
    Uint16,
    /// `i16`.
    Int16,
    /// `u32`.
    Uint32,
    /// `i32`.
    Int32,
    /// `u64`.
    Uint64,
    /// `i64`.
    Int64,
    /// [`Half`].
    Float16,
    /// `f32`.
    Float32,
    /// `f64`.
    Float64,
}

use ScalarType::*;

/// Each type with its name, NumPy's letter for its kind, its bytes, and its other names.
const TABLE: [(ScalarType, &str, char, usize, &[&str]); 12] = [
    (Bool, "bool", 'b', 1, &[]),
    (Uint8, "uint8", 'u', 1, &["u8", "uchar", "ubyte"]),
    (Int8, "int8", 'i', 1, &["i8"]),
    (Uint16, "uint16", 'u', 2, &["u16", "ushort"]),
    (Int16, "int16", 'i', 2, &["i16", "short"]),
    (Uint32, "uint32", 'u', 4, &["u32"]),
    (Int32, "int32", 'i', 4, &["i32"]),
    (Uint64, "uint64", 'u', 8, &["u64"]),
    (Int64, "int64", 'i', 8, &["i64"]),
    (Float16, "float16", 'f', 2, &["f16", "half"]),
    (Float32, "float32", 'f', 4, &["f32", "float"]),
    (Float64, "float64", 'f', 8, &["f64", "double"]),
];

impl ScalarType {
    /// NumPy's name for the type, such as `uint8` or `float32`.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// The type with that [`name`](Self::name) in any letter case, or a short one such as `u8`, `half` or `double`.
    pub fn from_name(name: &str) -> Option<Self> {
        TABLE
            .iter()
            .find(|row| row.4.iter().chain([&row.1]).any(|known| known.eq_ignore_ascii_case(name)))
            .map(|row| row.0)
    }

    /// The bytes that one number takes.
    pub fn bytes(self) -> usize {
        TABLE[self as usize].3
    }

    /// NumPy's code without its byte order, such as `f4`.
    pub(super) fn code(self) -> String {
        format!("{}{}", TABLE[self as usize].2, self.bytes())
    }

    pub(super) fn from_code(code: &str) -> Option<Self> {
        TABLE.iter().map(|row| row.0).find(|scalar| scalar.code() == code)
    }

    /// The type of grid that holds these numbers exactly, preferring single precision.
    pub(super) fn value_type(self, components: usize) -> ValueType {
        match (self, components) {
            (Bool, 1) => ValueType::Bool,
            (Int32, 1) => ValueType::Int32,
            (Uint32 | Int64 | Uint64, 1) => ValueType::Int64,
            (Float64, 1) => ValueType::Double,
            (_, 1) => ValueType::Float,
            (Int32, _) => ValueType::Vec3i,
            (Uint32 | Int64 | Uint64 | Float64, _) => ValueType::Vec3d,
            _ => ValueType::Vec3f,
        }
    }

    /// The type of the components of a grid's values.
    pub(super) fn of(value_type: ValueType) -> Self {
        match value_type {
            ValueType::Float | ValueType::Vec3f => Float32,
            ValueType::Double | ValueType::Vec3d => Float64,
            ValueType::Half => Float16,
            ValueType::Int32 | ValueType::Vec3i => Int32,
            ValueType::Int64 => Int64,
            ValueType::Bool | ValueType::Mask => Bool,
        }
    }

    /// Reads a little-endian number.
    #[inline]
    pub(super) fn load(self, bytes: &[u8]) -> f64 {
        match self {
            Bool => bool::load(bytes).into(),
            Uint8 => bytes[0].into(),
            Int8 => bytes[0].cast_signed().into(),
            Uint16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Int16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Uint32 => i32::load(bytes).cast_unsigned().into(),
            Int32 => i32::load(bytes).into(),
            Uint64 => i64::load(bytes).cast_unsigned() as f64,
            Int64 => i64::load(bytes) as f64,
            Float16 => Half::load(bytes).to_f32().into(),
            Float32 => f32::load(bytes).into(),
            Float64 => f64::load(bytes),
        }
    }

    /// Writes the nearest number of this type, little-endian.
    #[inline]
    pub(super) fn store(self, number: f64, bytes: &mut [u8]) {
        match self {
            Bool => bool::from_components([number; 3]).store(bytes),
            Uint8 => bytes[0] = number.round() as u8,
            Int8 => bytes[0] = (number.round() as i8).cast_unsigned(),
            Uint16 => bytes[..2].copy_from_slice(&(number.round() as u16).to_le_bytes()),
            Int16 => bytes[..2].copy_from_slice(&(number.round() as i16).to_le_bytes()),
            Uint32 => (number.round() as u32).cast_signed().store(bytes),
            Int32 => (number.round() as i32).store(bytes),
            Uint64 => (number.round() as u64).cast_signed().store(bytes),
            Int64 => (number.round() as i64).store(bytes),
            Float16 => Half::from_f32(number as f32).store(bytes),
            Float32 => (number as f32).store(bytes),
            Float64 => number.store(bytes),
        }
    }
}
