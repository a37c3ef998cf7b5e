//! The types that a voxel can hold.

use crate::{AnyGrid, Grid};

/// A 16-bit floating-point number (IEEE 754 binary16).
#[derive(Clone, Copy, Default)]
pub struct Half(half::f16);

impl Half {
    /// The nearest half, with ties to even.
    pub fn from_f32(value: f32) -> Self {
        Self(half::f16::from_f32(value))
    }

    /// The same number, exactly.
    pub fn to_f32(self) -> f32 {
        self.0.to_f32()
    }

    /// The half with this bit pattern.
    pub const fn from_bits(bits: u16) -> Self {
        Self(half::f16::from_bits(bits))
    }

    /// The bit pattern.
    pub const fn to_bits(self) -> u16 {
        self.0.to_bits()
    }
}

impl PartialEq for Half {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl std::fmt::Debug for Half {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_f32().fmt(f)
    }
}

/// The type of a grid's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueType {
    /// `f32`.
    Float,
    /// `f64`.
    Double,
    /// [`Half`].
    Half,
    /// `i32`.
    Int32,
    /// `i64`.
    Int64,
    /// `bool`.
    Bool,
    /// No values, only active states. It is held as `bool`, true where active.
    Mask,
    /// `[f32; 3]`.
    Vec3f,
    /// `[f64; 3]`.
    Vec3d,
    /// `[i32; 3]`.
    Vec3i,
}

impl ValueType {
    pub(crate) const ALL: [Self; 10] = [
        Self::Float,
        Self::Double,
        Self::Half,
        Self::Int32,
        Self::Int64,
        Self::Bool,
        Self::Mask,
        Self::Vec3f,
        Self::Vec3d,
        Self::Vec3i,
    ];

    /// OpenVDB's name for the type, such as `float` or `vec3s`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Double => "double",
            Self::Half => "half",
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Bool => "bool",
            Self::Mask => "mask",
            Self::Vec3f => "vec3s",
            Self::Vec3d => "vec3d",
            Self::Vec3i => "vec3i",
        }
    }

    /// The type that [`name`](Self::name) calls so.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|value_type| value_type.name() == name)
    }

    /// 3 for a vector, otherwise 1.
    pub fn components(self) -> usize {
        if matches!(self, Self::Vec3f | Self::Vec3d | Self::Vec3i) { 3 } else { 1 }
    }

    /// Whether a file may store it in 16 bits.
    pub(crate) fn can_save_as_half(self) -> bool {
        matches!(self, Self::Float | Self::Double | Self::Vec3f | Self::Vec3d)
    }
}

/// What a voxel can hold: `f32`, `f64`, [`Half`], `i32`, `i64`, `bool`, `[f32; 3]`, `[f64; 3]` or `[i32; 3]`.
///
/// The trait is sealed, because each type needs its place in the file formats.
pub trait Value:
    Stored + Copy + Default + PartialEq + std::fmt::Debug + Send + Sync + 'static
{
    /// This type, as a value.
    const TYPE: ValueType;

    /// The value as three numbers. A scalar fills only the first, and the others are zero.
    fn to_components(self) -> [f64; 3];

    /// The nearest value. Integers round and saturate, and a `bool` is true from a magnitude of one half.
    fn from_components(components: [f64; 3]) -> Self;
}

/// The private half of [`Value`].
pub trait Stored: Sized {
    /// Bytes in a file.
    const SIZE: usize;
    /// Reads the first `SIZE` bytes, little-endian.
    fn load(bytes: &[u8]) -> Self;
    /// Writes the first `SIZE` bytes, little-endian.
    fn store(self, bytes: &mut [u8]);
    /// Equality of bits, under which a NaN equals itself and the two zeros differ.
    fn same(self, other: Self) -> bool;
    /// OpenVDB's `math::negative`.
    fn negated(self) -> Self;
    /// The grid, with its type erased.
    fn erase(grid: Grid<Self>) -> AnyGrid;
}

macro_rules! number {
    ($type:ty, $variant:ident, $round:expr, $negate:expr) => {
        impl Value for $type {
            const TYPE: ValueType = ValueType::$variant;
            #[inline]
            fn to_components(self) -> [f64; 3] {
                [self as f64, 0.0, 0.0]
            }
            #[inline]
            fn from_components(components: [f64; 3]) -> Self {
                $round(components[0]) as $type
            }
        }

        impl Stored for $type {
            const SIZE: usize = size_of::<Self>();
            #[inline]
            fn load(bytes: &[u8]) -> Self {
                let mut own = [0; Self::SIZE];
                own.copy_from_slice(&bytes[..Self::SIZE]);
                Self::from_le_bytes(own)
            }
            #[inline]
            fn store(self, bytes: &mut [u8]) {
                bytes[..Self::SIZE].copy_from_slice(&self.to_le_bytes());
            }
            #[inline]
            fn same(self, other: Self) -> bool {
                self.to_le_bytes() == other.to_le_bytes()
            }
            #[inline]
            fn negated(self) -> Self {
                $negate(self)
            }
            fn erase(grid: Grid<Self>) -> AnyGrid {
                AnyGrid::$variant(grid)
            }
        }
    };
}

number!(f32, Float, std::convert::identity, std::ops::Neg::neg);
number!(f64, Double, std::convert::identity, std::ops::Neg::neg);
number!(i32, Int32, f64::round, i32::wrapping_neg);
number!(i64, Int64, f64::round, i64::wrapping_neg);

macro_rules! vector {
    ($scalar:ty, $variant:ident) => {
        impl Value for [$scalar; 3] {
            const TYPE: ValueType = ValueType::$variant;
            #[inline]
            fn to_components(self) -> [f64; 3] {
                self.map(f64::from)
            }
            #[inline]
            fn from_components(components: [f64; 3]) -> Self {
                components.map(|c| <$scalar>::from_components([c, 0.0, 0.0]))
            }
        }

        impl Stored for [$scalar; 3] {
            const SIZE: usize = size_of::<Self>();
            #[inline]
            fn load(bytes: &[u8]) -> Self {
                [0, 1, 2].map(|i| <$scalar>::load(&bytes[i * <$scalar>::SIZE..]))
            }
            #[inline]
            fn store(self, bytes: &mut [u8]) {
                for (i, component) in self.into_iter().enumerate() {
                    component.store(&mut bytes[i * <$scalar>::SIZE..]);
                }
            }
            #[inline]
            fn same(self, other: Self) -> bool {
                (0..3).all(|i| self[i].same(other[i]))
            }
            #[inline]
            fn negated(self) -> Self {
                self.map(Stored::negated)
            }
            fn erase(grid: Grid<Self>) -> AnyGrid {
                AnyGrid::$variant(grid)
            }
        }
    };
}

vector!(f32, Vec3f);
vector!(f64, Vec3d);
vector!(i32, Vec3i);

impl Value for Half {
    const TYPE: ValueType = ValueType::Half;
    #[inline]
    fn to_components(self) -> [f64; 3] {
        self.to_f32().to_components()
    }
    #[inline]
    fn from_components(components: [f64; 3]) -> Self {
        Self::from_f32(components[0] as f32)
    }
}

impl Stored for Half {
    const SIZE: usize = 2;
    #[inline]
    fn load(bytes: &[u8]) -> Self {
        Self::from_bits(u16::from_le_bytes([bytes[0], bytes[1]]))
    }
    #[inline]
    fn store(self, bytes: &mut [u8]) {
        bytes[..2].copy_from_slice(&self.to_bits().to_le_bytes());
    }
    #[inline]
    fn same(self, other: Self) -> bool {
        self.to_bits() == other.to_bits()
    }
    #[inline]
    fn negated(self) -> Self {
        Self(-self.0)
    }
    fn erase(grid: Grid<Self>) -> AnyGrid {
        AnyGrid::Half(grid)
    }
}

impl Value for bool {
    const TYPE: ValueType = ValueType::Bool;
    #[inline]
    fn to_components(self) -> [f64; 3] {
        [f64::from(self), 0.0, 0.0]
    }
    #[inline]
    fn from_components(components: [f64; 3]) -> Self {
        components[0].abs() >= 0.5
    }
}

impl Stored for bool {
    const SIZE: usize = 1;
    #[inline]
    fn load(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
    #[inline]
    fn store(self, bytes: &mut [u8]) {
        bytes[0] = self.into();
    }
    #[inline]
    fn same(self, other: Self) -> bool {
        self == other
    }
    #[inline]
    fn negated(self) -> Self {
        !self
    }
    fn erase(grid: Grid<Self>) -> AnyGrid {
        AnyGrid::Bool(grid)
    }
}

/// Appends a value's bytes.
pub(crate) fn put<T: Stored>(out: &mut Vec<u8>, value: T) {
    let start = out.len();
    out.resize(start + T::SIZE, 0);
    value.store(&mut out[start..]);
}

/// Runs `$body` with `$T` naming the Rust type that holds a [`ValueType`].
macro_rules! with_value_type {
    ($value_type:expr, $T:ident => $body:expr) => {{
        use $crate::ValueType as V;
        match $value_type {
            V::Float => {
                type $T = f32;
                $body
            }
            V::Double => {
                type $T = f64;
                $body
            }
            V::Half => {
                type $T = $crate::Half;
                $body
            }
            V::Int32 => {
                type $T = i32;
                $body
            }
            V::Int64 => {
                type $T = i64;
                $body
            }
            V::Bool | V::Mask => {
                type $T = bool;
                $body
            }
            V::Vec3f => {
                type $T = [f32; 3];
                $body
            }
            V::Vec3d => {
                type $T = [f64; 3];
                $body
            }
            V::Vec3i => {
                type $T = [i32; 3];
                $body
            }
        }
    }};
}
pub(crate) use with_value_type;
