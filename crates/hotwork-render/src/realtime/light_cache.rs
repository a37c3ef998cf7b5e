//! A coarse grid over each volume that says how much smoke lies between a point and each light,
//! and how open the point is to the environment.
//!
//! The grids are cubic slabs of one 3-D texture. A slab is filled again only when the volumes or
//! its own four lights change, so a moving camera costs nothing.

use glam::{DAffine3, DVec3, Mat4, UVec3, Vec3};
use hotwork_gpu::{Bindings, Gpu, Kernel, Shader, shader, shared_struct};

use super::{COMMON, Context, Realtime};
use crate::lights::luminance;
use crate::shaders::{LIGHT_DIRECTIONAL, VOLUME};
use crate::stage::{Stage, StagedVolume, to_shader};

pub(super) static SHADER: Shader = shader!("light_cache.wgsl", COMMON, VOLUME);

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const CARD_SIDE: u32 = 128;
const SOFTWARE_SIDE: u32 = 48;
/// Many slabs are made smaller, so that the texture's side stays under this: 128 MiB.
const MAX_TEXTURE_SIDE: u32 = 256;
/// Layers of cells in one dispatch, which keeps each far from a driver's watchdog.
const LAYERS: u32 = 16;
/// A light that can add less than this share of the surest light is left out of a volume.
const NEGLIGIBLE: f32 = 0.002;

shared_struct! {
    pub(crate) struct CachePlace {
        cells: UVec3,
        first_slab: u32,
        lights: u32,
        _after_lights: [u32; 3],
        lower: Vec3,
        _after_lower: u32,
        upper: Vec3,
        _after_upper: u32,
    }
}

shared_struct! {
    pub(crate) struct Slab {
        world_from_cell: Mat4,
        volume: u32,
        number: u32,
        first_layer: u32,
        _padding: u32,
    }
}

/// What a slab was filled for: the number of each light in it, and where that shines from.
type SlabKey = Vec<(usize, DVec3)>;

pub(super) struct LightCache {
    kernel: Kernel,
    texture: wgpu::TextureView,
    /// The volumes and the number of slabs that the texture was laid out for.
    layout: (Vec<(u64, DAffine3, f32)>, u32),
    filled: Vec<Option<SlabKey>>,
}

fn slabs_a_volume(stage: &Stage) -> u32 {
    1 + stage.scene.light_count.div_ceil(4)
}

impl LightCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            kernel: Kernel::new(gpu, &SHADER),
            texture: gpu.texture_3d([1; 3], FORMAT, wgpu::TextureUsages::STORAGE_BINDING),
            layout: Default::default(),
            filled: Vec::new(),
        }
    }

    /// Lays the slabs out, and tells the shaders.
    pub fn plan(&mut self, gpu: &Gpu, stage: &Stage, realtime: &mut Realtime) {
        let slabs = stage.volumes.len() as u32 * slabs_a_volume(stage);
        let per_row = (1..).find(|row: &u32| row.pow(3) >= slabs).unwrap_or(1);
        let side = if gpu.is_software() { SOFTWARE_SIDE } else { CARD_SIDE }
            .min(MAX_TEXTURE_SIDE / per_row);
        (realtime.slab_side, realtime.slabs_per_row) = (side, per_row);
        for ((volume, place), number) in
            stage.volumes.iter().zip(&mut realtime.cache_places).zip(0..)
        {
            (place.lower, place.upper) = (volume.body.min.as_vec3(), volume.body.max.as_vec3());
            let voxels = volume.body.size().as_vec3();
            let steps =
                (voxels * ((side - 1) as f32 / voxels.max_element()).min(1.0)).ceil().as_uvec3();
            place.cells = (steps + 1).clamp(UVec3::splat(2), UVec3::splat(side));
            place.first_slab = number * slabs_a_volume(stage);
            place.lights = lights_that_matter(stage, volume);
        }

        let volumes = stage
            .volumes
            .iter()
            .map(|v| (v.grid_revision, v.world_from_index, v.shader.extinction_scale));
        let layout = (volumes.collect(), slabs);
        if layout.1 != self.layout.1 {
            let rows = [
                slabs.min(per_row),
                slabs.div_ceil(per_row).min(per_row),
                slabs.div_ceil(per_row * per_row),
            ];
            let size = rows.map(|rows| (rows * side).max(1));
            self.texture = gpu.texture_3d(size, FORMAT, wgpu::TextureUsages::STORAGE_BINDING);
        }
        if layout != self.layout {
            self.layout = layout;
            self.filled = vec![None; slabs as usize];
        }
    }

    /// Fills the slabs that are out of date.
    pub fn fill(&mut self, context: &Context, realtime: &Realtime) {
        let stage = context.stage;
        for ((volume, place), volume_number) in
            stage.volumes.iter().zip(&realtime.cache_places).zip(0..)
        {
            let index_from_cell = DAffine3::from_translation(volume.body.min)
                * DAffine3::from_scale(volume.body.size() / (place.cells - 1).as_dvec3());
            let world_from_cell =
                to_shader(stage.shifted(volume.world_from_index * index_from_cell));
            for number in 0..slabs_a_volume(stage) {
                let key = slab_key(stage, place, number);
                let filled = &mut self.filled[(place.first_slab + number) as usize];
                if filled.as_ref().is_some_and(|filled| still_holds(filled, &key)) {
                    continue;
                }
                *filled = Some(key);
                for first_layer in (0..place.cells.z).step_by(LAYERS as usize) {
                    let slab = Slab {
                        world_from_cell,
                        volume: volume_number,
                        number,
                        first_layer,
                        _padding: 0,
                    };
                    let slab = context.gpu.uniform(&slab);
                    let bindings = context
                        .uniforms()
                        .and(context.volumes.bindings())
                        .buffer(0, &slab)
                        .texture(1, &self.texture);
                    let groups = [place.cells.x.div_ceil(4), place.cells.y.div_ceil(4), LAYERS / 4];
                    self.kernel.run(&stage.volume_constants(), &bindings, groups);
                }
            }
        }
    }

    pub fn bindings(&self) -> Bindings<'_> {
        Bindings::default().texture(23, &self.texture)
    }
}

fn slab_key(stage: &Stage, place: &CachePlace, slab: u32) -> SlabKey {
    let lights = stage.lights().iter().enumerate();
    let in_slab = lights
        .filter(|(number, _)| *number as u32 / 4 + 1 == slab && place.lights >> number & 1 != 0);
    let key = in_slab.map(|(number, light)| match light.kind {
        LIGHT_DIRECTIONAL => (number, light.direction.as_dvec3()),
        _ => {
            (number + stage.lights().len(), light.position.as_dvec3() + stage.viewpoint.position_m)
        }
    });
    key.collect()
}

/// Positions are rounded about the camera, so a light that stands still can seem to move by a hair.
fn still_holds(filled: &SlabKey, wanted: &SlabKey) -> bool {
    filled.len() == wanted.len()
        && filled.iter().zip(wanted).all(|(a, b)| a.0 == b.0 && a.1.abs_diff_eq(b.1, 1e-5))
}

fn lights_that_matter(stage: &Stage, volume: &StagedVolume) -> u32 {
    let world_from_index = to_shader(stage.shifted(volume.world_from_index));
    let (lower, upper) = (volume.shader.lower, volume.shader.upper);
    let centre = world_from_index.transform_point3(lower.midpoint(upper));
    let radius = Vec3::AXES
        .iter()
        .map(|axis| world_from_index.transform_vector3(*axis * (upper - lower)).length_squared());
    let radius = 0.5 * radius.sum::<f32>().sqrt();
    // Only the environment is sure to arrive: any light may be shadowed.
    let least_lx = NEGLIGIBLE * std::f32::consts::PI * luminance(stage.scene.environment);
    let bits =
        stage.lights().iter().zip(0..).map(|(light, bit)| {
            u32::from(light.illuminance_near_lx(centre, radius) > least_lx) << bit
        });
    bits.sum()
}
