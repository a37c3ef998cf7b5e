//! Where a shining volume's light comes from, so that paths can aim at it.

use glam::{DAffine3, DVec3, I64Vec3, Vec3};
use hotwork_mesh::Bounds;
use hotwork_vdb::Grid;
use rayon::prelude::*;

use super::index::{number_in, places};
use crate::black_body_cd_m2;
use crate::lights::luminance;
use crate::shaders::Volume;
use crate::tables::{Table, cumulative};

/// As `FIRE_SIDE` in the shader.
const SIDE: i64 = 24;

/// The revisions of the density and the temperature, and the numbers that turn them into light.
pub(super) type Key = ([u64; 2], [f32; 11]);

/// What [`Fire::new`] samples. Its space is the density's voxels.
pub(super) struct Fuel<'a> {
    pub shader: &'a Volume,
    pub density: &'a Grid<f32>,
    pub bounds: Bounds,
    /// Per metre at density 1, and the share of that which absorbs in each colour.
    pub extinction_per_m: f32,
    pub absorbing: Vec3,
    /// The grid, the way into its voxels, and the kelvin that its 1 stands for.
    pub heat: Option<(&'a Grid<f32>, DAffine3, f32)>,
    pub voxel_m: f64,
}

pub(crate) struct Fire {
    pub chances: Table,
    pub voxels_from_cube: DAffine3,
    /// Of its light, in the unit cube.
    pub centre: DVec3,
    pub radius_m: f32,
    /// As if nothing absorbed it.
    pub intensity_cd: Vec3,
    /// That of the part which gives most of the light, as it is seen from outside.
    pub luminance_cd_m2: f32,
}

impl Fuel<'_> {
    /// The extinction and the radiance that is given off, at each of these places.
    fn sample(&self, voxels: impl Iterator<Item = DVec3>) -> Vec<(f32, Vec3)> {
        let mut density = self.density.accessor();
        let mut heat =
            self.heat.map(|(grid, from_voxels, kelvin)| (grid.accessor(), from_voxels, kelvin));
        let sample = |voxel: DVec3| {
            let extinction = self.extinction_per_m * density.sample_index(voxel.into());
            if !(extinction > 0.0 && extinction.is_finite()) {
                return Default::default();
            }
            let above = heat.as_mut().map_or(0.0, |(grid, from_voxels, kelvin)| {
                *kelvin * grid.sample_index(from_voxels.transform_point3(voxel).into()).max(0.0)
            });
            let hot = self.absorbing
                * self.shader.black_body
                * black_body_cd_m2(self.shader.kelvin + above);
            (extinction, hot + self.shader.glow)
        };
        voxels.map(sample).collect()
    }
}

impl Fire {
    pub(super) fn new(fuel: &Fuel) -> Option<Self> {
        // Along each side of a cell, which needs only one if it is no longer than a voxel.
        let samples = (fuel.bounds.size() / SIDE as f64).ceil().as_i64vec3();
        let samples = samples.clamp(I64Vec3::ONE, I64Vec3::splat(2));
        let size = SIDE * samples;
        let voxels_from_cube =
            DAffine3::from_translation(fuel.bounds.min) * DAffine3::from_scale(fuel.bounds.size());
        let step_m = fuel.bounds.size() * fuel.voxel_m / size.as_dvec3();
        let in_cube = |place: I64Vec3| (place.as_dvec3() + 0.5) / size.as_dvec3();
        let slab = |z: i64| places(size.with_z(1)).map(move |place| place.with_z(z));
        let sample =
            |z| fuel.sample(slab(z).map(|place| voxels_from_cube.transform_point3(in_cube(place))));
        let slabs: Vec<_> = (0..size.z).into_par_iter().map(sample).collect();

        let mut weights = vec![0.0; SIDE.pow(3) as usize];
        let (mut power, mut moment, mut spread) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        // The picture of it along X: each ray's luminance and transmittance.
        let mut rays = vec![(0.0, 1.0); (size.y * size.z) as usize];
        let all = (0..size.z).flat_map(slab).zip(slabs.into_iter().flatten());
        for (place, (extinction, shine)) in all.filter(|(_, (extinction, _))| *extinction > 0.0) {
            let (weight, in_cube) = (f64::from(luminance(shine) * extinction), in_cube(place));
            weights[number_in(I64Vec3::splat(SIDE), place / samples)] += weight;
            power += shine.as_dvec3() * f64::from(extinction);
            moment += in_cube * weight;
            spread += in_cube * in_cube * weight;
            let (seen, transmittance) = &mut rays[(place.z * size.y + place.y) as usize];
            let depth = f64::from(extinction * fuel.absorbing.max_element()) * step_m.x;
            *seen += *transmittance * weight * step_m.x / (1.0 + 0.5 * depth);
            *transmittance *= (-depth).exp();
        }
        let total: f64 = weights.iter().sum();
        if !(total > 0.0 && total.is_finite()) {
            return None;
        }
        let centre = moment / total;
        let variance_m2 =
            (spread / total - centre * centre).dot((fuel.bounds.size() * fuel.voxel_m).powf(2.0));
        let (sum, squares) =
            rays.iter().fold((0.0, 0.0), |(a, b), (seen, _)| (a + seen, b + seen * seen));
        Some(Self {
            chances: cumulative(&weights).collect(),
            voxels_from_cube,
            centre,
            radius_m: variance_m2.max(0.0).sqrt().max(step_m.max_element()) as f32,
            intensity_cd: (power * step_m.element_product()).as_vec3(),
            luminance_cd_m2: (squares / sum.max(f64::MIN_POSITIVE)) as f32,
        })
    }
}
