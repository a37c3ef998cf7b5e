//! Reads the pictures that the program writes.

use std::io::Cursor;
use std::path::Path;

/// The mean of an OpenEXR file's channels at each pixel.
pub fn grey_exr(path: impl AsRef<Path>) -> Vec<f64> {
    let layer = exr::prelude::read_first_flat_layer_from_file(path).unwrap().layer_data;
    let channels = &layer.channel_data.list;
    let sum = |pixel| {
        channels
            .iter()
            .map(|channel| channel.sample_data.value_by_flat_index(pixel).to_f32())
            .sum::<f32>()
    };
    (0..layer.size.area()).map(|pixel| f64::from(sum(pixel)) / channels.len() as f64).collect()
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// Every frame of a PNG, as a player shows it.
pub fn png_frames(bytes: &[u8]) -> Vec<Vec<[u8; 3]>> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let (width, height) = reader.info().size();
    let count = reader.info().animation_control().map_or(1, |animation| animation.num_frames);
    let mut shown = vec![[0; 3]; (width * height) as usize];
    let mut buffer = vec![0; reader.output_buffer_size().unwrap()];
    let frames = (0..count).map(|_| {
        let patch = reader.next_frame(&mut buffer).unwrap();
        let (left, top) =
            reader.info().frame_control().map_or((0, 0), |frame| (frame.x_offset, frame.y_offset));
        let pixels = buffer[..patch.buffer_size()].chunks(patch.color_type.samples());
        for (pixel, number) in pixels.zip(0..).filter(|(pixel, _)| pixel.get(3) != Some(&0)) {
            let (x, y) = (left + number % patch.width, top + number / patch.width);
            shown[(y * width + x) as usize].copy_from_slice(&pixel[..3]);
        }
        shown.clone()
    });
    frames.collect()
}

/// How many pixels have the colour of glowing steel.
pub fn glowing(pixels: &[[u8; 3]]) -> usize {
    pixels
        .iter()
        .filter(|[red, green, blue]| *red > 200 && *green < *red - 40 && *blue < *green)
        .count()
}
