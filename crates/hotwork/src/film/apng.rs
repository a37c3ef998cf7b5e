//! A film as an animated PNG, which every browser plays and which needs no other program.
//!
//! A frame stores only the box around the pixels that changed, and leaves the rest of that box clear.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use hotwork_core::Staged;
use hotwork_render::Picture;

use super::Encoder;
use crate::Error;
use crate::image::png_encoder;

pub(crate) struct Apng {
    writer: png::Writer<BufWriter<File>>,
    /// What the film shows now; empty before the first frame.
    shown: Vec<[u8; 3]>,
    staged: Staged,
}

impl Apng {
    pub fn new(target: &Path, size: [u32; 2], fps: u32, frames: usize) -> Result<Self, Error> {
        let staged = Staged::new(target).map_err(Error::of_output)?;
        let start = || -> Result<_, png::EncodingError> {
            let mut encoder = png_encoder(
                BufWriter::new(File::create(staged.path())?),
                size,
                png::ColorType::Rgba,
            );
            encoder.set_animated(frames as u32, 0)?;
            encoder.set_frame_delay(1, fps as u16)?;
            encoder.set_blend_op(png::BlendOp::Over)?;
            encoder.write_header()
        };
        Ok(Self {
            writer: start().map_err(|error| Error::writing(target, error))?,
            shown: Vec::new(),
            staged,
        })
    }

    fn write(&mut self, pixels: Vec<[u8; 3]>, width: usize) -> Result<(), png::EncodingError> {
        let is_new = |index: usize| self.shown.get(index) != Some(&pixels[index]);
        let places = (0..pixels.len())
            .filter(|&index| is_new(index))
            .map(|index| [index % width, index / width]);
        let corners = places
            .map(|[x, y]| [x, y, x, y])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
        let [left, top, right, bottom] = corners.unwrap_or_default();
        let indices = (top..=bottom).flat_map(|y| y * width + left..=y * width + right);
        let patch: Vec<u8> = indices
            .flat_map(|index| match pixels[index] {
                [red, green, blue] if is_new(index) => [red, green, blue, u8::MAX],
                _ => [0; 4],
            })
            .collect();

        self.writer.reset_frame_position()?;
        self.writer.set_frame_dimension((right - left + 1) as u32, (bottom - top + 1) as u32)?;
        self.writer.set_frame_position(left as u32, top as u32)?;
        self.shown = pixels;
        self.writer.write_image_data(&patch)
    }
}

impl Encoder for Apng {
    fn push(&mut self, picture: &Picture) -> Result<(), Error> {
        let pixels = picture.develop().as_chunks().0.to_vec();
        self.write(pixels, picture.size[0] as usize)
            .map_err(|error| Error::writing(self.staged.target(), error))
    }

    fn finish(self: Box<Self>) -> Result<Staged, Error> {
        self.writer.finish().map_err(|error| Error::writing(self.staged.target(), error))?;
        Ok(self.staged)
    }
}
