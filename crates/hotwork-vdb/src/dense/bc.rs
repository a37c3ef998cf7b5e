//! Direct3D's blocks of 4 x 4 texels, after Microsoft's "Block Compression (Direct3D 10)".
//!
//! A block holds two end values, and for each texel the number of a point between them. Values are worked out in
//! floating point, as the specification has it, so they may differ from an 8-bit decoder's by under one step.

use crate::input::{u32_at, u64_at};

/// The colours that a BC1 block can give. With `three` they are two ends, their mean and black.
fn colours(ends: [u16; 2], three: bool) -> [[f32; 3]; 4] {
    // As in hardware, an end is first widened to 8 bits by repeating its top bits.
    let widen =
        |field: u16, bits: u32| f32::from(field << (8 - bits) | field >> (2 * bits - 8)) / 255.0;
    let [a, b] = ends.map(|c| [widen(c >> 11, 5), widen(c >> 5 & 63, 6), widen(c & 31, 5)]);
    let mix = |t: f32| [0, 1, 2].map(|i| a[i] + (b[i] - a[i]) * t);
    if three { [a, b, mix(0.5), [0.0; 3]] } else { [a, b, mix(1.0 / 3.0), mix(2.0 / 3.0)] }
}

/// One texel of a colour block. Only in BC1 itself does the order of the ends choose the mode with three colours.
pub(super) fn colour(block: &[u8], texel: usize, is_bc1: bool) -> [f32; 3] {
    let ends = [u32_at(block, 0) as u16, (u32_at(block, 0) >> 16) as u16];
    colours(ends, is_bc1 && ends[0] <= ends[1])[(u32_at(block, 4) >> (2 * texel) & 3) as usize]
}

fn level(ends: [u8; 2], signed: bool, number: u8) -> f32 {
    let [a, b] = ends.map(|end| if signed { f32::from(end.cast_signed()) } else { f32::from(end) });
    let (top, floor) = if signed { (127.0, -127.0) } else { (255.0, 0.0) };
    let mix = |steps: f32| {
        (a.max(floor) * (steps + 1.0 - f32::from(number)) + b.max(floor) * f32::from(number - 1))
            / steps
    };
    let level = match number {
        0 => a.max(floor),
        1 => b.max(floor),
        _ if a > b => mix(7.0),
        6 => floor,
        7 => top,
        _ => mix(5.0),
    };
    level / top
}

/// One texel of a BC4 block.
pub(super) fn value(block: &[u8], texel: usize, signed: bool) -> f32 {
    level([block[0], block[1]], signed, (u64_at(block, 0) >> (16 + 3 * texel) & 7) as u8)
}

fn nearest(count: u8, distance: impl Fn(u8) -> f32) -> (u8, f32) {
    (0..count)
        .map(|n| (n, distance(n)))
        .fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

/// A BC4 block for values from 0 to 1: the better of one that spans them all, and one that has 0 and 1 apart.
pub(super) fn encode_values(texels: &[f32; 16]) -> [u8; 8] {
    let bytes = texels.map(|value| (value * 255.0).round() as u8);
    let inner = || bytes.into_iter().filter(|byte| (1..255).contains(byte));
    let spanning = [bytes.into_iter().max().unwrap_or(0), bytes.into_iter().min().unwrap_or(0)];
    let attempt = |ends: [u8; 2]| {
        texels.iter().enumerate().fold(
            (u64::from(u16::from_le_bytes(ends)), 0.0),
            |(block, total), (texel, value)| {
                let (number, error) =
                    nearest(8, |number| (level(ends, false, number) - value).powi(2));
                (block | u64::from(number) << (16 + 3 * texel), total + error)
            },
        )
    };
    let (a, b) =
        (attempt(spanning), attempt([inner().min().unwrap_or(0), inner().max().unwrap_or(0)]));
    if a.1 <= b.1 { a.0 } else { b.0 }.to_le_bytes()
}

/// A BC1 block for colours from 0 to 1, whose ends are the two texels that lie furthest apart.
pub(super) fn encode_colours(texels: &[[f32; 3]; 16]) -> [u8; 8] {
    let distance = |a: [f32; 3], b: [f32; 3]| (0..3).map(|i| (a[i] - b[i]).powi(2)).sum::<f32>();
    let pairs =
        texels.iter().enumerate().flat_map(|(n, a)| texels[n..].iter().map(move |b| [*a, *b]));
    let far = pairs.fold([texels[0]; 2], |far, pair| {
        if distance(pair[0], pair[1]) > distance(far[0], far[1]) { pair } else { far }
    });
    let [a, b] = far.map(|c| {
        ((c[0] * 31.0).round() as u16) << 11
            | ((c[1] * 63.0).round() as u16) << 5
            | (c[2] * 31.0).round() as u16
    });
    let ends = [a.max(b), a.min(b)];
    // Equal ends mean the mode with three colours, whose fourth is transparent and so is not used.
    let (palette, count) = (colours(ends, a == b), if a == b { 1 } else { 4 });
    let numbers = texels.iter().enumerate().fold(0, |numbers, (texel, colour)| {
        numbers
            | u64::from(nearest(count, |n| distance(palette[usize::from(n)], *colour)).0)
                << (2 * texel)
    });
    (u64::from(ends[0]) | u64::from(ends[1]) << 16 | numbers << 32).to_le_bytes()
}
