//! The sRGB transfer function of IEC 61966-2-1.

/// A channel of a colour that was picked on a screen, as linear light.
pub fn linear_from_srgb(channel: f64) -> f32 {
    let channel = channel.clamp(0.0, 1.0);
    (if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) })
        as f32
}

pub(crate) fn srgb_from_linear(channel: f32) -> f32 {
    let channel = channel.clamp(0.0, 1.0);
    if channel <= 0.003_130_8 { channel * 12.92 } else { 1.055 * channel.powf(1.0 / 2.4) - 0.055 }
}
