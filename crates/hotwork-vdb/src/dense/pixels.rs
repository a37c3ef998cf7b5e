//! The pixel formats of DDS files, after Microsoft's `DDS_PIXELFORMAT`, `DXGI_FORMAT` and `D3DFORMAT`.

use super::{ScalarType, bc};

/// How texels are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coding {
    /// Channels side by side. Integers stand for the range from 0, or from -1, to 1.
    Channels(ScalarType, usize),
    /// Fields of one little-endian word, given by their masks. A single value has only the first.
    Masked {
        bytes: usize,
        masks: [u32; 3],
    },
    Bc1,
    /// BC2 and BC3: a block of alpha, then one of colour.
    AlphaAndColour,
    /// BC4 with one channel, and BC5 with two.
    Levels {
        channels: usize,
        signed: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Pixels {
    pub name: &'static str,
    pub coding: Coding,
    pub has_alpha: bool,
    /// The `DXGI_FORMAT`s that are stored so, the plain one first.
    pub dxgi: &'static [u32],
    /// The legacy header's four-letter codes, or its numbers of a `D3DFORMAT`.
    pub four_cc: &'static [&'static [u8; 4]],
}

const fn pixels(
    name: &'static str,
    coding: Coding,
    has_alpha: bool,
    dxgi: &'static [u32],
    four_cc: &'static [&'static [u8; 4]],
) -> Pixels {
    Pixels { name, coding, has_alpha, dxgi, four_cc }
}

pub(super) const KNOWN: [Pixels; 32] = {
    use Coding::{AlphaAndColour, Bc1, Channels, Levels, Masked};
    use ScalarType::{Float16, Float32, Int8, Int16, Uint8, Uint16};
    const BGR: [u32; 3] = [0xff_0000, 0xff00, 0xff];
    [
        pixels("R8", Channels(Uint8, 1), false, &[61, 60], &[]),
        pixels("A8", Channels(Uint8, 1), false, &[65], &[]),
        pixels("RG8", Channels(Uint8, 2), false, &[49, 48], &[]),
        pixels("RGBA8", Channels(Uint8, 4), true, &[28, 27, 29], &[]),
        pixels("R8 signed", Channels(Int8, 1), false, &[63], &[]),
        pixels("RG8 signed", Channels(Int8, 2), false, &[51], &[]),
        pixels("RGBA8 signed", Channels(Int8, 4), true, &[31], &[]),
        pixels("R16", Channels(Uint16, 1), false, &[56], &[]),
        pixels("RG16", Channels(Uint16, 2), false, &[35], &[]),
        pixels("RGBA16", Channels(Uint16, 4), true, &[11], &[&[36, 0, 0, 0]]),
        pixels("R16 signed", Channels(Int16, 1), false, &[58], &[]),
        pixels("RGBA16 signed", Channels(Int16, 4), true, &[13], &[&[110, 0, 0, 0]]),
        pixels("R16F", Channels(Float16, 1), false, &[54], &[&[111, 0, 0, 0]]),
        pixels("RG16F", Channels(Float16, 2), false, &[34], &[&[112, 0, 0, 0]]),
        pixels("RGBA16F", Channels(Float16, 4), true, &[10], &[&[113, 0, 0, 0]]),
        pixels("R32F", Channels(Float32, 1), false, &[41, 39], &[&[114, 0, 0, 0]]),
        pixels("RG32F", Channels(Float32, 2), false, &[16], &[&[115, 0, 0, 0]]),
        pixels("RGB32F", Channels(Float32, 3), false, &[6], &[]),
        pixels("RGBA32F", Channels(Float32, 4), true, &[2], &[&[116, 0, 0, 0]]),
        pixels("BGRA8", Masked { bytes: 4, masks: BGR }, true, &[87, 90, 91], &[]),
        pixels("BGRX8", Masked { bytes: 4, masks: BGR }, false, &[88, 92, 93], &[]),
        pixels("BGR8", Masked { bytes: 3, masks: BGR }, false, &[], &[]),
        pixels(
            "RGB10A2",
            Masked { bytes: 4, masks: [0x3ff, 0xf_fc00, 0x3ff0_0000] },
            true,
            &[24],
            &[],
        ),
        pixels("B5G6R5", Masked { bytes: 2, masks: [0xf800, 0x7e0, 0x1f] }, false, &[85], &[]),
        pixels("BGR5A1", Masked { bytes: 2, masks: [0x7c00, 0x3e0, 0x1f] }, true, &[86], &[]),
        pixels("BC1", Bc1, false, &[71, 70, 72], &[b"DXT1"]),
        pixels("BC2", AlphaAndColour, true, &[74, 73, 75], &[b"DXT3", b"DXT2"]),
        pixels("BC3", AlphaAndColour, true, &[77, 76, 78], &[b"DXT5", b"DXT4"]),
        pixels("BC4", Levels { channels: 1, signed: false }, false, &[80, 79], &[b"ATI1", b"BC4U"]),
        pixels("BC4 signed", Levels { channels: 1, signed: true }, false, &[81], &[b"BC4S"]),
        pixels("BC5", Levels { channels: 2, signed: false }, false, &[83, 82], &[b"ATI2", b"BC5U"]),
        pixels("BC5 signed", Levels { channels: 2, signed: true }, false, &[84], &[b"BC5S"]),
    ]
};

/// The number that stands for 1.
pub(super) fn full_scale(scalar: ScalarType) -> f64 {
    match scalar {
        ScalarType::Uint8 => 255.0,
        ScalarType::Int8 => 127.0,
        ScalarType::Uint16 => 65_535.0,
        ScalarType::Int16 => 32_767.0,
        _ => 1.0,
    }
}

impl Coding {
    pub fn has_colour(&self) -> bool {
        !matches!(
            self,
            Self::Channels(_, 1)
                | Self::Levels { channels: 1, .. }
                | Self::Masked { masks: [_, 0, 0], .. }
        )
    }

    /// Texels along the edge of a block, and its bytes. Where nothing is compressed, a block is one texel.
    pub fn block(&self) -> (usize, usize) {
        match *self {
            Self::Channels(scalar, count) => (1, scalar.bytes() * count),
            Self::Masked { bytes, .. } => (1, bytes),
            Self::Bc1 => (4, 8),
            Self::AlphaAndColour => (4, 16),
            Self::Levels { channels, .. } => (4, 8 * channels),
        }
    }

    /// The bytes of one slice, or `u64::MAX` if there are more.
    pub fn slice_bytes(&self, width: u64, height: u64) -> u64 {
        let (edge, bytes) = self.block();
        (width.div_ceil(edge as u64) * height.div_ceil(edge as u64)).saturating_mul(bytes as u64)
    }

    /// The first three channels of one texel of a slice. Those that the format lacks are zero.
    pub fn texel(&self, slice: &[u8], width: usize, x: usize, y: usize) -> [f32; 3] {
        let (edge, bytes) = self.block();
        let block = &slice[(y / edge * width.div_ceil(edge) + x / edge) * bytes..][..bytes];
        let texel = y % 4 * 4 + x % 4;
        let channels = |count: usize, channel: &dyn Fn(usize) -> f32| {
            [0, 1, 2].map(|i| if i < count { channel(i) } else { 0.0 })
        };
        match *self {
            Self::Channels(scalar, count) => channels(count, &|i| {
                let number = scalar.load(&block[i * scalar.bytes()..]) / full_scale(scalar);
                (if full_scale(scalar) > 1.0 { number.max(-1.0) } else { number }) as f32
            }),
            Self::Masked { masks, .. } => {
                let word = block.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
                masks.map(|mask| (f64::from(word & mask) / f64::from(mask.max(1))) as f32)
            }
            Self::Bc1 => bc::colour(block, texel, true),
            Self::AlphaAndColour => bc::colour(&block[8..], texel, false),
            Self::Levels { channels: count, signed } => {
                channels(count, &|i| bc::value(&block[8 * i..], texel, signed))
            }
        }
    }
}
