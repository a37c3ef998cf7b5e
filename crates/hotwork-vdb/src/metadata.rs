//! Named values attached to a grid or a file.

use std::collections::BTreeMap;

/// Named values attached to a grid or a file, in order of name.
pub type Metadata = BTreeMap<String, MetaValue>;

/// One value of [`Metadata`], in one of OpenVDB's types.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MetaValue {
    /// `bool`.
    Bool(bool),
    /// `int32`.
    Int32(i32),
    /// `int64`.
    Int64(i64),
    /// `float`.
    Float(f32),
    /// `double`.
    Double(f64),
    /// `string`.
    String(String),
    /// `vec2i`.
    Vec2i([i32; 2]),
    /// `vec2s`.
    Vec2f([f32; 2]),
    /// `vec2d`.
    Vec2d([f64; 2]),
    /// `vec3i`.
    Vec3i([i32; 3]),
    /// `vec3s`.
    Vec3f([f32; 3]),
    /// `vec3d`.
    Vec3d([f64; 3]),
    /// `vec4i`.
    Vec4i([i32; 4]),
    /// `vec4s`.
    Vec4f([f32; 4]),
    /// `vec4d`.
    Vec4d([f64; 4]),
    /// `mat4s`, row by row.
    Mat4f([f32; 16]),
    /// `mat4d`, row by row.
    Mat4d([f64; 16]),
    /// Any other type, or a string that is not UTF-8. It is written back unchanged.
    Other {
        /// The name of the type in the file.
        type_name: String,
        /// The value as it was stored.
        bytes: Vec<u8>,
    },
}

impl From<&str> for MetaValue {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

pub(crate) const NAME: &str = "name";
pub(crate) const CLASS: &str = "class";
pub(crate) const SAVED_AS_HALF: &str = "is_saved_as_half_float";

pub(crate) fn text<'a>(metadata: &'a Metadata, key: &str) -> Option<&'a str> {
    match metadata.get(key) {
        Some(MetaValue::String(text)) => Some(text),
        _ => None,
    }
}

/// What a grid's values mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GridClass {
    /// Not stated.
    #[default]
    Unknown,
    /// Signed distances in a narrow band around a surface, negative inside.
    LevelSet,
    /// Densities, zero outside.
    FogVolume,
    /// Vectors whose components lie on each voxel's three lower faces.
    Staggered,
}

impl GridClass {
    /// OpenVDB's name for the class, such as `fog volume`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::LevelSet => "level set",
            Self::FogVolume => "fog volume",
            Self::Staggered => "staggered",
        }
    }

    pub(crate) fn of(metadata: &Metadata) -> Self {
        let name = text(metadata, CLASS).unwrap_or_default().trim();
        [Self::LevelSet, Self::FogVolume, Self::Staggered]
            .into_iter()
            .find(|class| class.name().eq_ignore_ascii_case(name))
            .unwrap_or_default()
    }
}
