//! Pictures as PNG and OpenEXR files.

use std::io::{Cursor, Write};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use hotwork_render::Picture;

/// Starts an 8-bit sRGB image or animation.
pub(crate) fn png_encoder<W: Write>(
    out: W,
    [width, height]: [u32; 2],
    color: png::ColorType,
) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(color);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder
}

/// Tone-mapped, for a screen.
pub(crate) fn png(picture: &Picture) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut writer = png_encoder(&mut bytes, picture.size, png::ColorType::Rgb).write_header()?;
    writer.write_image_data(&picture.develop())?;
    writer.finish()?;
    Ok(bytes)
}

/// Linear RGB in cd/m², in single precision.
pub(crate) fn exr(picture: &Picture) -> exr::error::Result<Vec<u8>> {
    let channels =
        SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from(picture.at(x as u32, y as u32)));
    let size = (picture.size[0] as usize, picture.size[1] as usize);
    let mut image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
    image.layer_data.attributes.white_luminance = Some(1.0);
    let mut bytes = Vec::new();
    image.write().to_buffered(Cursor::new(&mut bytes))?;
    Ok(bytes)
}
