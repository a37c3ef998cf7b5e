//! Metadata in a `.vdb` file: a count, then for each item its name, its type's name and its bytes.

use super::{put_sized, read_name};
use crate::error::quoted;
use crate::input::Input;
use crate::value::{Stored, put};
use crate::{MetaValue, Metadata, Result, limits};

/// Items that describe one file's encoding of a grid, and would be wrong in another file.
pub(super) const OF_THE_FILE: [&str; 6] = [
    "file_bbox_min",
    "file_bbox_max",
    "file_compression",
    "file_mem_bytes",
    "file_voxel_count",
    "file_delayed_load",
];

fn load<T: Stored, const N: usize>(bytes: &[u8]) -> Option<[T; N]> {
    (bytes.len() == N * T::SIZE).then(|| std::array::from_fn(|i| T::load(&bytes[i * T::SIZE..])))
}

fn store<T: Stored + Copy>(values: &[T]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.iter().for_each(|value| put(&mut bytes, *value));
    bytes
}

macro_rules! numeric_types {
    ($($scalar:ident $scalar_name:literal),*; $($array:ident $array_name:literal),*) => {
        /// `None` if the bytes are the wrong size for the type.
        fn decode(type_name: &str, bytes: &[u8]) -> Option<MetaValue> {
            Some(match (type_name, std::str::from_utf8(bytes)) {
                $(($scalar_name, _) => load(bytes).map(|[value]| MetaValue::$scalar(value))?,)*
                $(($array_name, _) => MetaValue::$array(load(bytes)?),)*
                ("string", Ok(text)) => text.into(),
                _ => MetaValue::Other { type_name: type_name.to_owned(), bytes: bytes.to_vec() },
            })
        }

        fn encode(value: &MetaValue) -> (&str, Vec<u8>) {
            match value {
                $(MetaValue::$scalar(value) => ($scalar_name, store(&[*value])),)*
                $(MetaValue::$array(values) => ($array_name, store(values)),)*
                MetaValue::String(text) => ("string", text.clone().into_bytes()),
                MetaValue::Other { type_name, bytes } => (type_name, bytes.clone()),
            }
        }
    };
}

numeric_types!(
    Bool "bool", Int32 "int32", Int64 "int64", Float "float", Double "double";
    Vec2i "vec2i", Vec2f "vec2s", Vec2d "vec2d", Vec3i "vec3i", Vec3f "vec3s", Vec3d "vec3d",
    Vec4i "vec4i", Vec4f "vec4s", Vec4d "vec4d", Mat4f "mat4s", Mat4d "mat4d"
);

pub(super) fn read(input: &mut Input<'_>) -> Result<Metadata> {
    let count = input.u32("the count of metadata")?;
    input.need(u64::from(count) * 12, "the metadata")?;
    let mut metadata = Metadata::new();
    for _ in 0..count {
        let name = read_name(input, "the name of an item of metadata")?;
        let type_name = read_name(input, "the type of an item of metadata")?;
        let size = input.u32("the size of an item of metadata")?;
        // OpenVDB marks with two underscores the types that must not outlive their file.
        if type_name.starts_with("__") {
            input.skip(size.into(), "an item of metadata")?;
        } else if let Some(value) =
            decode(&type_name, input.take(size as usize, "an item of metadata")?)
        {
            metadata.insert(name, value);
        } else {
            return Err(input.corrupt(format_args!(
                "the metadata {} has {size} bytes, which is no {type_name}",
                quoted(&name)
            )));
        }
    }
    Ok(metadata)
}

pub(super) fn write(out: &mut Vec<u8>, metadata: &Metadata) -> Result<()> {
    put(out, metadata.len() as i32);
    for (name, value) in metadata {
        let (type_name, bytes) = encode(value);
        if name.is_empty() || decode(type_name, &bytes).is_none() {
            return Err(crate::Error::invalid(format!(
                "the metadata {} needs a name, and bytes that fit its type",
                quoted(name)
            )));
        }
        if name.len().max(type_name.len()) > limits::NAME_BYTES
            || u32::try_from(bytes.len()).is_err()
        {
            return Err(limits::too_large(format!(
                "the metadata {} is too long for a .vdb file",
                quoted(name)
            )));
        }
        put_sized(out, name);
        put_sized(out, type_name);
        put_sized(out, bytes);
    }
    Ok(())
}
