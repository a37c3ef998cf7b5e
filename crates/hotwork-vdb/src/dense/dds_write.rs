//! Writing DDS volume textures. A vector is stored as red, green and blue, with an alpha of 1.

use super::dds::{MAGIC, TEXTURE_3D, at, bit, full_mip_count, mip_size};
use super::pixels::{Coding, KNOWN, Pixels, full_scale};
use super::{ScalarType, bc};
use crate::grid::each_grid;
use crate::loss::{Losses, error_between};
use crate::output::Sink;
use crate::{AnyGrid, Encoding, Error, IndexBox, Result, Value, WriteOptions, limits, par};

/// The longest edge of a volume texture that is written. Direct3D 11 itself stops at 2048.
const LONGEST_EDGE: u64 = 16_384;

fn header(pixels: &Pixels, size: [u64; 3], levels: u32, legacy: bool) -> Vec<u8> {
    let (edge, block_bytes) = pixels.coding.block();
    let (pitch_flag, pitch) = if edge == 1 {
        (0x8, size[0] * block_bytes as u64)
    } else {
        (0x8_0000, pixels.coding.slice_bytes(size[0], size[1]))
    };
    let (mip_flag, mip_cap) = if levels > 1 { (0x2_0000, 0x40_0000) } else { (0, 0) };
    let mut fields = vec![
        (at::SIZE, 124),
        // The caps, height, width and pixel format are always there.
        (at::FLAGS, 0x1007 | bit::HAS_DEPTH | pitch_flag | mip_flag),
        (at::HEIGHT, size[1] as u32),
        (at::WIDTH, size[0] as u32),
        (at::PITCH, pitch as u32),
        (at::DEPTH, size[2] as u32),
        (at::MIP_COUNT, levels),
        (at::PIXEL_SIZE, 32),
        // A texture, with more than one surface.
        (at::CAPS, 0x1008 | mip_cap),
        (at::CAPS2, bit::VOLUME),
    ];
    let four_cc = if legacy { pixels.four_cc.first().copied() } else { Some(b"DX10") };
    let bits = 8 * block_bytes as u32;
    match four_cc {
        Some(code) => fields
            .extend([(at::PIXEL_FLAGS, bit::FOUR_CC), (at::FOUR_CC, u32::from_le_bytes(*code))]),
        None if pixels.has_alpha => {
            fields.extend([(at::PIXEL_FLAGS, bit::RGB | bit::ALPHA_PIXELS), (at::BIT_COUNT, bits)]);
            fields.extend((0..4).map(|channel| (at::MASKS + 4 * channel, 0xff << (8 * channel))));
        }
        None => fields.extend([
            (at::PIXEL_FLAGS, bit::LUMINANCE),
            (at::BIT_COUNT, bits),
            (at::MASKS, (1 << bits) - 1),
        ]),
    }
    let mut header = MAGIC.to_vec();
    header.resize(at::END, 0);
    fields.into_iter().for_each(|(offset, field)| {
        header[offset..offset + 4].copy_from_slice(&field.to_le_bytes())
    });
    if !legacy {
        header.extend([pixels.dxgi[0], TEXTURE_3D, 0, 1, 0].into_iter().flat_map(u32::to_le_bytes));
    }
    header
}

/// The voxels of the top level that one voxel of a smaller level stands for, along one axis.
fn span(bounds: &IndexBox, size: [u64; 3], axis: usize, position: u64) -> [i32; 2] {
    let edge = |n: u64| i64::from(bounds.min[axis]) + (n * bounds.size()[axis] / size[axis]) as i64;
    [edge(position) as i32, (edge(position + 1) - 1) as i32]
}

/// Rows of one slice of a level, each voxel the mean of those that it stands for.
fn rows(
    grid: &AnyGrid,
    bounds: &IndexBox,
    size: [u64; 3],
    ys: std::ops::Range<u64>,
    z: u64,
) -> Vec<[f64; 3]> {
    let boxes = ys.flat_map(|y| (0..size[0]).map(move |x| [x, y, z])).map(|voxel| {
        let spans = [0, 1, 2].map(|axis| span(bounds, size, axis, voxel[axis]));
        IndexBox { min: spans.map(|span| span[0]), max: spans.map(|span| span[1]) }
    });
    let mean = |part: IndexBox, get: &mut dyn FnMut([i32; 3]) -> [f64; 3]| {
        if part.min == part.max {
            return get(part.min);
        }
        let sum = part
            .cells(1)
            .map(get)
            .fold([0.0; 3], |sum, value| [0, 1, 2].map(|i| sum[i] + value[i]));
        sum.map(|sum| sum / part.voxel_count() as f64)
    };
    each_grid!(grid, grid => {
        let mut accessor = grid.accessor();
        boxes.map(|part| mean(part, &mut |index| accessor.get(index).to_components())).collect()
    })
}

/// One row of blocks, from the rows of voxels that it covers.
fn encode(coding: Coding, values: &[[f64; 3]], width: usize) -> Vec<u8> {
    let (edge, block_bytes) = coding.block();
    let mut bytes = vec![0; width.div_ceil(edge) * block_bytes];
    for (column, block) in bytes.chunks_exact_mut(block_bytes).enumerate() {
        if let Coding::Channels(scalar, _) = coding {
            let channels = values[column].into_iter().chain([1.0]);
            channels
                .zip(block.chunks_exact_mut(scalar.bytes()))
                .for_each(|(number, place)| scalar.store(number * full_scale(scalar), place));
            continue;
        }
        // A block that reaches past the edge repeats the last voxels.
        let texels: [[f32; 3]; 16] = std::array::from_fn(|n| {
            let value = values[(n / 4).min(values.len() / width - 1) * width
                + (4 * column + n % 4).min(width - 1)];
            value.map(|number| if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) as f32 })
        });
        block.copy_from_slice(&if coding == Coding::Bc1 {
            bc::encode_colours(&texels)
        } else {
            bc::encode_values(&texels.map(|texel| texel[0]))
        });
    }
    bytes
}

pub(super) fn write(
    sink: &mut dyn Sink,
    grid: &AnyGrid,
    bounds: &IndexBox,
    options: &WriteOptions,
    losses: &mut Losses,
) -> Result<()> {
    let is_vector = grid.value_type().components() == 3;
    let channels = if is_vector { 4 } else { 1 };
    let coding = match options.encoding {
        Some(Encoding::Bc4) if is_vector => {
            return Err(Error::invalid(
                "BC4 holds one value, and this grid has vectors; choose BC1",
            ));
        }
        Some(Encoding::Bc4) => Coding::Levels { channels: 1, signed: false },
        Some(Encoding::Bc1) => Coding::Bc1,
        Some(Encoding::Scalar(scalar)) => Coding::Channels(scalar, channels),
        _ => Coding::Channels(ScalarType::Float32, channels),
    };
    let pixels =
        KNOWN.into_iter().find(|pixels| pixels.coding == coding).expect("the options were checked");
    let top = bounds.size();
    limits::check_dense(bounds, coding.block().1.div_ceil(coding.block().0.pow(2)))?;
    if top.iter().any(|&length| length > LONGEST_EDGE) {
        return Err(limits::too_large(format!(
            "a DDS volume may be {LONGEST_EDGE} voxels long, and this is {top:?}; crop or resample it"
        )));
    }
    let levels = if options.mips { full_mip_count(top) } else { 1 };
    sink.write_all(&header(&pixels, top, levels, options.legacy_header))?;
    let (edge, mut largest) = (coding.block().0, 0.0_f64);
    for level in 0..levels {
        let size = mip_size(top, level);
        let width = size[0] as usize;
        let mut starts = (0..size[2]).flat_map(|z| (0..size[1]).step_by(edge).map(move |y| (y, z)));
        while let batch @ [_, ..] = &starts.by_ref().take(256).collect::<Vec<_>>()[..] {
            let encoded = par::map(batch, |&(y, z)| {
                let mut values = rows(grid, bounds, size, y..size[1].min(y + edge as u64), z);
                if !is_vector && coding.has_colour() {
                    values.iter_mut().for_each(|value| *value = [value[0]; 3]);
                }
                let bytes = encode(coding, &values, width);
                let errors = values.iter().enumerate().flat_map(|(n, value)| {
                    let stored = coding.texel(&bytes, width, n % width, n / width);
                    [0, 1, 2].map(|i| error_between(value[i], stored[i].into()))
                });
                (if level == 0 { errors.fold(0.0, f64::max) } else { 0.0 }, bytes)
            });
            for (error, bytes) in encoded {
                largest = largest.max(error);
                sink.write_all(&bytes)?;
            }
        }
    }
    losses.rounding(grid, pixels.name, largest);
    Ok(())
}
