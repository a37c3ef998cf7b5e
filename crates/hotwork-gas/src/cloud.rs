//! One cloud as a grid, from Perlin's and Worley's noise.
//!
//! The shapes are drawn, not simulated. A cumulus is a heap of domes on a level base, whose surface is
//! pushed out by the cells of Worley's noise. A stratus is a lumpy sheet, and a cirrus is noise that is
//! drawn out along X and bent.

use glam::{IVec3, Vec3, Vec3Swizzles};
use hotwork_vdb::{Grid, GridClass, Transform};

use crate::GasError;
use crate::fields::sparse;

/// The kinds of cloud.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloudKind {
    /// Flat below and billowing above.
    Cumulus,
    /// A sheet.
    Stratus,
    /// Thin streaks.
    Cirrus,
}

/// One cloud. It stands on the origin, and its density is from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Cloud {
    /// Its kind.
    pub kind: CloudKind,
    /// Its size along X and Y.
    pub width_m: f64,
    /// From its base to its top.
    pub thickness_m: f64,
    /// The height of its base.
    pub height_m: f64,
    /// How much of its box it fills, from 0, when it has dissolved, to 1.
    pub cover: f64,
    /// Chooses the pattern.
    pub seed: u32,
    /// Its billows change with this, by about their own size in a few minutes.
    pub age_s: f64,
    /// Voxels along its longest side.
    pub voxels: u32,
}

/// Three numbers from 0 to 1.
fn hash(cell: IVec3, seed: u32) -> Vec3 {
    let mix = |word: u32| (word ^ word >> 15).wrapping_mul(0x2c1b_3c6d);
    let word = cell
        .to_array()
        .iter()
        .fold(mix(seed ^ 0x9e37_79b9), |word, at| mix(mix(word) ^ *at as u32));
    let word = mix(word);
    Vec3::from([0, 10, 20].map(|shift| (word >> (shift + 2) & 1023) as f32 / 1023.0))
}

/// From about -1 to 1.
fn perlin(place: Vec3, seed: u32) -> f32 {
    let (cell, within) = (place.floor().as_ivec3(), place.fract_gl());
    let eased = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let corner = |number: i32| {
        let step = IVec3::new(number & 1, number >> 1 & 1, number >> 2);
        let weight = (1.0 - step.as_vec3() - eased).abs().element_product();
        weight * (2.0 * hash(cell + step, seed) - 1.0).dot(within - step.as_vec3())
    };
    1.8 * (0..8).map(corner).sum::<f32>()
}

/// One at each of some scattered points, and falling to about zero between them.
fn worley(place: Vec3, seed: u32) -> f32 {
    let cell = place.floor().as_ivec3();
    let distance = |number: i32| {
        let other = cell + IVec3::new(number % 3, number / 3 % 3, number / 9) - 1;
        place.distance_squared(other.as_vec3() + hash(other, seed))
    };
    1.0 - (0..27).map(distance).fold(1.0, f32::min)
}

fn fractal(noise: fn(Vec3, u32) -> f32, place: Vec3, seed: u32, octaves: u32) -> f32 {
    let octave = |n: u32| {
        0.5_f32.powi(n as i32 + 1) * noise(place * 2.13_f32.powi(n as i32), seed.wrapping_add(n))
    };
    (0..octaves).map(octave).sum::<f32>() / (1.0 - 0.5_f32.powi(octaves as i32))
}

fn fade(value: f32, over: f32) -> f32 {
    (value / over).clamp(0.0, 1.0)
}

impl Cloud {
    /// The most voxels along a side.
    pub const MAX_VOXELS: u32 = 1024;

    /// `at` runs from -1 to 1 across the box, and from 0 to 1 up it. `round` is the same in its least sizes.
    fn density(&self, at: Vec3, round: Vec3) -> f32 {
        let (cover, seed) = (self.cover as f32, self.seed.wrapping_mul(16));
        let churn = Vec3::NEG_Z * (self.age_s / 200.0 % 4096.0) as f32;
        let rim = 1.0 - at.xy().length();
        let density = match self.kind {
            CloudKind::Cumulus => {
                let dome = |number: i32| {
                    let random = hash(IVec3::splat(number), seed);
                    let away = if number == 0 { 0.1 } else { 0.25 + 0.3 * random.x };
                    let centre = glam::Vec2::from_angle(2.4 * number as f32 + random.y) * away;
                    let tall =
                        (0.95 - 1.05 * away) * (1.0 - 0.25 * random.z * number.min(1) as f32);
                    1.0 - ((at.xy() - centre) / (0.5 - 0.3 * away))
                        .extend((at.z - 0.1) / (tall - 0.1))
                        .length()
                };
                let body = (0..9).map(dome).fold(-1.0, f32::max) + 0.9 * (cover.sqrt() - 1.0);
                if body < -0.35 {
                    return 0.0;
                }
                let billows = fractal(worley, 4.0 * round + churn, seed, 4) - 0.7;
                let base = at.z - 0.02 - 0.01 * perlin(6.0 * round.with_z(0.0), seed);
                fade(body + 1.1 * billows, 0.08)
                    * fade(base, 0.03)
                    * fade(rim.min(1.0 - at.z), 0.04)
            }
            CloudKind::Stratus => {
                let lumps = fractal(perlin, 0.7 * round + churn, seed, 5);
                let depth = (4.0 * at.z * (1.0 - at.z)).min(2.5 * rim);
                fade(depth + 0.9 * lumps + cover - 1.25, 0.4) * fade(depth, 0.15)
            }
            CloudKind::Cirrus => {
                let bend =
                    0.25 * fractal(perlin, 1.3 * at + churn, seed + 8, 2) + 0.3 * at.z * at.z;
                let drawn = Vec3::new(1.2 * at.x, 11.0 * (at.y + bend), 1.5 * at.z);
                let patches = perlin(1.7 * at.with_z(0.0), seed + 12);
                let streaks = fractal(perlin, drawn, seed, 4) + 0.4 * patches + 0.8 * cover - 0.6;
                fade(streaks, 0.7) * fade(rim, 0.4) * 4.0 * at.z * (1.0 - at.z)
            }
        };
        // The peaks of the noise would outlast the cover.
        density * fade(cover, 0.1)
    }

    /// Its grid `density`, with cubic voxels.
    pub fn bake(&self) -> Result<Grid<f32>, GasError> {
        let size_m = glam::DVec3::new(self.width_m, self.width_m, self.thickness_m);
        let voxel_m = size_m.max_element() / f64::from(self.voxels.clamp(1, Self::MAX_VOXELS));
        let cells = (size_m / voxel_m).round().max(glam::DVec3::ONE);
        let first_m = (0.5 - 0.5 * cells.with_z(0.0)) * voxel_m + glam::DVec3::Z * self.height_m;
        let transform = Transform::scale_translate([voxel_m; 3], first_m.into()).map_err(|_| {
            GasError::new("the cloud has no size", "give it a width and a thickness")
        })?;
        let counts = cells.to_array().map(|count| count as usize);
        crate::memory::check_room(
            counts.map(|count| count as u32),
            4 * cells.element_product() as u64,
        )?;
        let value = |place: [usize; 3]| {
            let share = ((crate::lattice::as_point(place) + 0.5) / cells).as_vec3();
            let round = share * (size_m / size_m.min_element()).as_vec3();
            let at = (2.0 * share - 1.0).with_z(share.z);
            Some(self.density(at, round)).filter(|density| *density > 1e-3)
        };
        let grid = sparse(counts, 0.0, value).with_name("density").with_class(GridClass::FogVolume);
        Ok(grid.with_transform(transform))
    }
}
