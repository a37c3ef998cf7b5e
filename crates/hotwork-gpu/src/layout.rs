//! Structs that Rust and WGSL share, described so that a test can compare the two.

/// The memory layout of a struct that has a WGSL twin of the same name.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The struct's name.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Each field's name and offset. A name that starts with `_` is padding, which WGSL leaves out.
    pub fields: &'static [(&'static str, usize)],
}

/// Declares a plain-data struct for a shader, with its [`Layout`] as `LAYOUT` in test builds.
#[macro_export]
macro_rules! shared_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$field_meta])* pub $field: $type),*
        }

        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }

        #[cfg(test)]
        impl $name {
            pub const LAYOUT: $crate::Layout = $crate::Layout {
                name: stringify!($name),
                size: size_of::<Self>(),
                fields: &[$((stringify!($field), std::mem::offset_of!(Self, $field))),*],
            };
        }
    };
}
