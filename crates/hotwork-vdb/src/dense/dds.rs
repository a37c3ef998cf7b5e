//! Reading DDS volume textures, after Microsoft's `DDS_HEADER` and `DDS_HEADER_DXT10`.
//!
//! Mip levels follow one another, each with all its slices. Columns, rows and slices are x, y and z. A flat texture is
//! a volume one voxel deep, and the layers of an array or a cube map are refused. sRGB values are not made linear.

use super::pixels::{Coding, KNOWN, Pixels};
use crate::error::quoted;
use crate::file::{Listing, Place};
use crate::grid::tree::Tree;
use crate::input::{Input, Source, u32_at};
use crate::{
    AnyGrid, Error, ErrorKind, Format, Grid, GridInfo, Result, Transform, Value, ValueType, limits,
};

pub(crate) const MAGIC: &[u8] = b"DDS ";

/// Offsets in the header, counted from the start of the file.
pub(super) mod at {
    pub const SIZE: usize = 4;
    pub const FLAGS: usize = 8;
    pub const HEIGHT: usize = 12;
    pub const WIDTH: usize = 16;
    pub const PITCH: usize = 20;
    pub const DEPTH: usize = 24;
    pub const MIP_COUNT: usize = 28;
    pub const PIXEL_SIZE: usize = 76;
    pub const PIXEL_FLAGS: usize = 80;
    pub const FOUR_CC: usize = 84;
    pub const BIT_COUNT: usize = 88;
    /// Red, green, blue and alpha.
    pub const MASKS: usize = 92;
    pub const CAPS: usize = 108;
    pub const CAPS2: usize = 112;
    pub const END: usize = 128;
}

/// Bits of the header's fields.
pub(super) mod bit {
    pub const HAS_DEPTH: u32 = 0x80_0000;
    pub const VOLUME: u32 = 0x20_0000;
    pub const CUBE_MAP: u32 = 0x200;
    pub const ALPHA_PIXELS: u32 = 0x1;
    pub const ALPHA_ONLY: u32 = 0x2;
    pub const FOUR_CC: u32 = 0x4;
    pub const RGB: u32 = 0x40;
    pub const LUMINANCE: u32 = 0x2_0000;
}

/// The DX10 header's number for a volume.
pub(super) const TEXTURE_3D: u32 = 4;

/// One mip level in a file.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    start: u64,
    size: [u64; 3],
    coding: Coding,
}

pub(super) fn mip_size(size: [u64; 3], level: u32) -> [u64; 3] {
    size.map(|length| (length >> level).max(1))
}

pub(super) fn full_mip_count(size: [u64; 3]) -> u32 {
    size.into_iter().fold(1, u64::max).ilog2() + 1
}

fn unsupported(what: &str) -> Error {
    Error::unsupported(format!(
        "{what} is not supported; save the texture as 8-bit, 16-bit, half, float or BC1 to BC5"
    ))
    .at(at::PIXEL_FLAGS as u64)
}

fn legacy_pixels(header: &[u8]) -> Result<Pixels> {
    let (flags, code) = (u32_at(header, at::PIXEL_FLAGS), &header[at::FOUR_CC..at::FOUR_CC + 4]);
    if flags & bit::FOUR_CC != 0 {
        let known =
            KNOWN.into_iter().find(|pixels| pixels.four_cc.iter().any(|known| known[..] == *code));
        return known.ok_or_else(|| {
            unsupported(&format!("the pixel format {}", quoted(&String::from_utf8_lossy(code))))
        });
    }
    let bits = u32_at(header, at::BIT_COUNT);
    let [red, green, blue, alpha] = [0, 4, 8, 12].map(|offset| u32_at(header, at::MASKS + offset));
    let (name, masks) = match flags & (bit::RGB | bit::LUMINANCE | bit::ALPHA_ONLY) {
        bit::ALPHA_ONLY => ("alpha", [alpha, 0, 0]),
        // Some writers give 8-bit luminance a mask for 32 bits, or the same mask three times.
        bit::LUMINANCE if bits == 8 && alpha & 0xff == 0 => ("luminance", [0xff, 0, 0]),
        bit::LUMINANCE => ("luminance", [red, 0, 0]),
        bit::RGB if red == green && green == blue => ("luminance", [red, 0, 0]),
        bit::RGB => ("RGB", [red, green, blue]),
        _ => return Err(unsupported("a palette, YUV or bump pixel format")),
    };
    if !matches!(bits, 8 | 16 | 24 | 32)
        || masks == [0; 3]
        || masks.iter().any(|&mask| u64::from(mask) >> bits != 0)
    {
        return Err(Error::corrupt(format_args!(
            "the masks of the channels do not fit pixels of {bits} bits"
        ))
        .at(at::BIT_COUNT as u64));
    }
    let coding = Coding::Masked { bytes: bits as usize / 8, masks };
    let has_alpha = flags & bit::ALPHA_PIXELS != 0 && flags & bit::ALPHA_ONLY == 0;
    let known =
        KNOWN.into_iter().find(|pixels| pixels.coding == coding && pixels.has_alpha == has_alpha);
    Ok(known.unwrap_or(Pixels { name, coding, has_alpha, dxgi: &[], four_cc: &[] }))
}

/// The pixel format, whether the texture has depth, and the name of its header.
fn read_format(header: &[u8], input: &mut Input<'_>) -> Result<(Pixels, bool, &'static str)> {
    let layered = || {
        Error::unsupported(
            "this is a cube map or an array of textures, and not a volume; save it as a 3-D texture",
        )
    };
    if u32_at(header, at::CAPS2) & bit::CUBE_MAP != 0 {
        return Err(layered());
    }
    if u32_at(header, at::PIXEL_FLAGS) & bit::FOUR_CC == 0
        || !header[at::FOUR_CC..].starts_with(b"DX10")
    {
        // Writers differ in which of the two bits they set.
        let deep = u32_at(header, at::FLAGS) & bit::HAS_DEPTH != 0
            || u32_at(header, at::CAPS2) & bit::VOLUME != 0;
        return Ok((legacy_pixels(header)?, deep, "legacy"));
    }
    let more = input.take(20, "the DX10 header")?;
    let [format, dimension, flags, layers] = [0, 4, 8, 12].map(|offset| u32_at(more, offset));
    if layers > 1 || flags & 4 != 0 {
        return Err(layered());
    }
    let pixels = KNOWN.into_iter().find(|pixels| pixels.dxgi.contains(&format));
    Ok((
        pixels.ok_or_else(|| unsupported(&format!("DXGI format {format}")))?,
        dimension == TEXTURE_3D,
        "DX10",
    ))
}

pub(crate) fn list(source: &Source<'_>, wanted: u32) -> Result<Listing> {
    let mut input = source.at(0);
    let header = input.take(at::END, "the header")?.to_vec();
    if u32_at(&header, at::SIZE) != 124 {
        return Err(
            Error::corrupt("the header does not have the size of a DDS header").at(at::SIZE as u64)
        );
    }
    let (pixels, deep, version) = read_format(&header, &mut input)?;
    let depth = if deep { u32_at(&header, at::DEPTH).max(1) } else { 1 };
    let size = [u32_at(&header, at::WIDTH), u32_at(&header, at::HEIGHT), depth].map(u64::from);
    let levels = u32_at(&header, at::MIP_COUNT).max(1);
    if size.contains(&0) || levels > full_mip_count(size) {
        return Err(Error::corrupt(format_args!(
            "a texture of size {size:?} cannot have {levels} mip levels"
        ))
        .at(at::HEIGHT as u64));
    }
    let mut chosen = None;
    for level in 0..levels {
        let [width, height, depth] = mip_size(size, level);
        if level == wanted {
            chosen = Some(Level {
                start: input.position(),
                size: [width, height, depth],
                coding: pixels.coding,
            });
        }
        input.skip(
            pixels.coding.slice_bytes(width, height).saturating_mul(depth),
            &format!("mip level {level}"),
        )?;
    }
    let level = chosen.ok_or_else(|| {
        Error::new(
            ErrorKind::NotFound,
            format!("there is no mip level {wanted}; the last is {}", levels - 1),
        )
    })?;
    let scale = [0, 1, 2].map(|i| size[i] as f64 / level.size[i] as f64);
    let transform = Transform::scale_translate(scale, scale.map(|scale| 0.5 * (scale - 1.0)))?;
    let (name, value_type) = if pixels.coding.has_colour() {
        ("color", ValueType::Vec3f)
    } else {
        ("density", ValueType::Float)
    };
    let mut info = super::info(name, pixels.name, value_type, transform);
    info.unread.extend(pixels.has_alpha.then(|| "the alpha channel".into()));
    info.unread
        .extend((levels > 1).then(|| format!("the other {} of {levels} mip levels", levels - 1)));
    let mut listing = Listing::new(Format::Dds, version.into());
    listing.push(info, Place::Dds(level));
    Ok(listing)
}

impl Level {
    pub(crate) fn read(&self, source: &Source<'_>, info: &GridInfo) -> Result<AnyGrid> {
        Ok(if self.coding.has_colour() {
            self.read_as::<[f32; 3]>(source, info)?.into()
        } else {
            self.read_as::<f32>(source, info)?.into()
        })
    }

    fn read_as<T: Value>(&self, source: &Source<'_>, info: &GridInfo) -> Result<Grid<T>> {
        let mut grid = info.grid(Tree::new(T::default()));
        let whole = limits::dense_box(self.size, size_of::<T>())?;
        let slice_bytes = self.coding.slice_bytes(self.size[0], self.size[1]) as usize;
        let mut input = source.at(self.start);
        for first in (0..=whole.max[2]).step_by(8) {
            let mut bounds = whole;
            (bounds.min[2], bounds.max[2]) = (first, whole.max[2].min(first + 7));
            let slab = input.take(slice_bytes * bounds.size()[2] as usize, "the slices")?;
            grid.insert_dense(&bounds, true, |[x, y, z]| {
                let slice = &slab[(z - first) as usize * slice_bytes..];
                T::from_components(
                    self.coding
                        .texel(slice, self.size[0] as usize, x as usize, y as usize)
                        .map(f64::from),
                )
            });
        }
        Ok(grid)
    }
}
