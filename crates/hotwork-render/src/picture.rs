//! A finished picture, and its development for a screen: exposure, bloom and a filmic curve.
//!
//! `develop/` does the same on the GPU. This is its twin, which is the faster of the two on a software adapter.

use std::sync::LazyLock;

use glam::{Mat3, Vec3};
use rayon::prelude::*;

/// The share of light above white that a lens spreads around it.
pub(crate) const BLOOM: f32 = 0.2;
/// A layer with a shorter side than this is the last of the blur.
pub(crate) const SMALLEST_BLURRED: usize = 12;

/// Linear light, as a perfect camera would measure it.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Linear Rec. 709 in cd/m², row by row from the top. It is empty if the GPU has developed it.
    pub pixels: Vec<Vec3>,
    /// The luminance that [`Picture::develop`] shows as white paper.
    pub white_cd_m2: f32,
    /// The share of each pixel that is not background, if that was left out. The pixels are multiplied by it.
    pub alpha: Option<Vec<f32>>,
    /// How far ahead of the camera each pixel's surface or volume lies, if that was asked for.
    pub depth_m: Option<Vec<f32>>,
    /// Three bytes of sRGB and one of 255 for each pixel, where the GPU has developed it.
    pub developed: Option<Vec<u8>>,
    /// What [`Picture::develop`] draws at its side.
    pub legend: Option<hotwork_record::Legend>,
}

impl Picture {
    /// The pixel at a column and row.
    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[y as usize * self.size[0] as usize + x as usize]
    }

    /// Three bytes of sRGB for each pixel.
    pub fn develop(&self) -> Vec<u8> {
        let mut bytes = match &self.developed {
            Some(rgba) => {
                let pixels = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]);
                pixels.collect::<Vec<_>>().into_flattened()
            }
            None => self.tone_mapped(),
        };
        self.legend.iter().for_each(|legend| crate::legend::draw(legend, &mut bytes, self.size));
        bytes
    }

    /// The same with a fourth byte of 255, as a screen takes it.
    pub fn into_rgba(self) -> Vec<u8> {
        match self {
            Self { developed: Some(rgba), legend: None, .. } => rgba,
            _ => {
                let rgb = self.develop();
                let pixels = rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]);
                pixels.collect::<Vec<_>>().into_flattened()
            }
        }
    }

    fn tone_mapped(&self) -> Vec<u8> {
        let size = self.size.map(|side| side as usize);
        let exposed = Layer::from_fn(size, |x, y| self.pixels[y * size[0] + x] / self.white_cd_m2);
        let glare = Layer::from_fn(size, |x, y| glare(exposed.at(x, y))).spread();
        let mut bytes = vec![0; 3 * self.pixels.len()];
        bytes.par_chunks_mut(3 * size[0]).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                // A fixed pattern of under one step hides the bands in a dark gradient.
                let dither = f32::from((x * 193 + y * 146) as u8) / 512.0 + 0.25;
                let shown = filmic(exposed.at(x, y) + BLOOM * glare.at(x, y));
                *pixel = (shown + dither).to_array().map(|channel| channel as u8);
            }
        });
        bytes
    }
}

/// The part of a pixel that blooms. It levels off, so that a spark does not fog the picture.
fn glare(exposed: Vec3) -> Vec3 {
    let peak = exposed.max_element();
    let excess = (peak - 1.0).max(0.0);
    exposed * (excess / (1.0 + excess / 20.0) / peak.max(1.0))
}

/// Film's three layers each catch a little of their neighbours' light. Red reaches green long
/// before blue, so steel goes from red through yellow to white as it brightens.
const BANDS_FROM_RGB: Mat3 = Mat3::from_cols(
    Vec3::new(0.96, 0.035, 0.004),
    Vec3::new(0.035, 0.935, 0.036),
    Vec3::new(0.005, 0.03, 0.96),
);

/// Compresses each band by itself, and gives 8-bit sRGB before rounding.
/// Mid-grey (0.18) comes out at a quarter of the screen's light, and white paper at 0.74 of it.
pub(crate) fn filmic(exposed: Vec3) -> Vec3 {
    let bands = (BANDS_FROM_RGB * exposed).clamp(Vec3::ZERO, Vec3::splat(1e6));
    let power = bands * bands.map(f32::sqrt).map(f32::sqrt);
    (power / (power + 0.35)).map(srgb)
}

/// The light that [`filmic`] shows as about this share of the screen's.
pub(crate) fn exposed_for(shown: Vec3) -> Vec3 {
    (BANDS_FROM_RGB.inverse() * (0.35 * shown / (1.0 - shown)).powf(0.8)).max(Vec3::ZERO)
}

/// IEC 61966-2-1 from 0 to 255, by a table over the square root, in which it is nearly straight.
pub(crate) fn srgb(linear: f32) -> f32 {
    const STEPS: usize = 4096;
    static TABLE: LazyLock<[f32; STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            let linear = (step as f32 / STEPS as f32).powi(2);
            255.0
                * if linear <= 0.003_130_8 {
                    12.92 * linear
                } else {
                    1.055 * linear.powf(1.0 / 2.4) - 0.055
                }
        })
    });
    TABLE[((linear.sqrt() * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

struct Layer {
    size: [usize; 2],
    pixels: Vec<Vec3>,
}

impl Layer {
    fn from_fn(size: [usize; 2], pixel: impl Fn(usize, usize) -> Vec3 + Sync) -> Self {
        let mut pixels = vec![Vec3::ZERO; size[0] * size[1]];
        pixels.par_chunks_mut(size[0]).enumerate().for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, value)| *value = pixel(x, y));
        });
        Self { size, pixels }
    }

    fn at(&self, x: usize, y: usize) -> Vec3 {
        self.pixels[y.min(self.size[1] - 1) * self.size[0] + x.min(self.size[0] - 1)]
    }

    fn blend<const N: usize>(&self, columns: &[(usize, f32); N], rows: &[(usize, f32); N]) -> Vec3 {
        let row =
            |y: usize| columns.iter().map(|&(x, weight)| self.at(x, y) * weight).sum::<Vec3>();
        rows.iter().map(|&(y, weight)| row(y) * weight).sum()
    }

    /// A blur with a narrow core and wide skirts: a blend of ever smaller copies of the layer.
    fn spread(self) -> Self {
        if self.size[1].min(self.size[0]) < SMALLEST_BLURRED
            || self.pixels.iter().all(|pixel| *pixel == Vec3::ZERO)
        {
            return self;
        }
        let down = |i: usize| {
            [
                ((2 * i).saturating_sub(1), 0.125),
                (2 * i, 0.375),
                (2 * i + 1, 0.375),
                (2 * i + 2, 0.125),
            ]
        };
        let up = |i: usize| [(i / 2, 0.75), ((i / 2 + 2 * (i % 2)).saturating_sub(1), 0.25)];
        let smaller = Self::from_fn(self.size.map(|side| side.div_ceil(2)), |x, y| {
            self.blend(&down(x), &down(y))
        })
        .spread();
        Self::from_fn(self.size, |x, y| self.at(x, y).lerp(smaller.blend(&up(x), &up(y)), 0.85))
    }
}
