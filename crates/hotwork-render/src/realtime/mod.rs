//! The `realtime` mode. Each pass is a Rust file and a WGSL file of the same name.
//!
//! The rasteriser draws only shadow maps and a thin G-buffer with four samples a pixel. All
//! lighting is in compute shaders, which some cards run far faster than fragment shaders.

mod gbuffer;
mod light_cache;
mod march;
mod meshes;
mod occlusion;
mod shade;
mod shadow_maps;

use glam::{Mat4, UVec4, Vec2, Vec4};
use hotwork_gpu::{Bindings, Gpu, Shader, shader, shared_struct};

use crate::shaders::{
    MAX_LIGHTS, MAX_VOLUMES, SCENE, SCENE_BINDING, SURFACE, SURFACES_BINDING, VOLUME,
};
use crate::stage::Stage;
use crate::volume::VolumeStore;
use crate::{Progress, RenderError, Settings};
use gbuffer::GBuffer;
use light_cache::{CachePlace, LightCache};
use march::March;
use meshes::MeshStore;
use occlusion::Occlusion;
use shade::Shade;
use shadow_maps::{ShadowMaps, ShadowView};

static COMMON: Shader = shader!("common.wgsl", SCENE);
static VERTEX: Shader = shader!("vertex.wgsl", COMMON, SURFACE);
static LIGHTING: Shader = shader!("lighting.wgsl", COMMON, VOLUME);

#[cfg(test)]
pub(crate) const PROGRAMS: [&Shader; 6] = [
    &shadow_maps::SHADER,
    &light_cache::SHADER,
    &gbuffer::SHADER,
    &march::SHADER,
    &occlusion::SHADER,
    &shade::SHADER,
];

#[cfg(test)]
pub(crate) const LAYOUTS: [hotwork_gpu::Layout; 4] =
    [Realtime::LAYOUT, ShadowView::LAYOUT, CachePlace::LAYOUT, light_cache::Slab::LAYOUT];

const REALTIME_BINDING: u32 = 20;

shared_struct! {
    pub(crate) struct Realtime {
        clip_from_world: Mat4,
        jitter: Vec2,
        frame: u32,
        slab_side: u32,
        slabs_per_row: u32,
        _padding: [u32; 3],
        shadows: [UVec4; MAX_LIGHTS],
        shadow_views: [ShadowView; 6 * MAX_LIGHTS],
        cache_places: [CachePlace; MAX_VOLUMES],
    }
}

/// What every pass of one picture may use.
struct Context<'a> {
    gpu: &'a Gpu,
    stage: &'a Stage<'a>,
    meshes: &'a MeshStore,
    volumes: &'a VolumeStore,
    scene: wgpu::Buffer,
    realtime: wgpu::Buffer,
    surfaces: wgpu::Buffer,
    temperatures: wgpu::Buffer,
}

impl Context<'_> {
    fn realtime(&self) -> Bindings<'_> {
        Bindings::default().buffer(REALTIME_BINDING, &self.realtime)
    }

    fn uniforms(&self) -> Bindings<'_> {
        self.realtime().buffer(SCENE_BINDING, &self.scene)
    }

    fn surfaces(&self) -> Bindings<'_> {
        Bindings::default().buffer(SURFACES_BINDING, &self.surfaces)
    }

    fn size(&self) -> [u32; 2] {
        self.stage.scene.size.into()
    }
}

/// The workgroups of 8 x 8 that cover a picture.
fn tiles([width, height]: [u32; 2]) -> [u32; 3] {
    [width.div_ceil(8), height.div_ceil(8), 1]
}

/// A texture that is made again when its size changes.
struct Target {
    format: wgpu::TextureFormat,
    samples: u32,
    usage: wgpu::TextureUsages,
    view: wgpu::TextureView,
}

impl Target {
    fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        samples: u32,
        usage: wgpu::TextureUsages,
    ) -> Self {
        Self { format, samples, usage, view: gpu.texture_2d([1, 1], format, samples, usage) }
    }

    fn storage(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self::new(gpu, format, 1, wgpu::TextureUsages::STORAGE_BINDING)
    }

    fn fit(&mut self, gpu: &Gpu, size: [u32; 2]) {
        if [self.view.texture().width(), self.view.texture().height()] != size {
            self.view = gpu.texture_2d(size, self.format, self.samples, self.usage);
        }
    }
}

pub(crate) struct RealtimeMode {
    gpu: Gpu,
    meshes: MeshStore,
    shadow_maps: ShadowMaps,
    light_cache: LightCache,
    gbuffer: GBuffer,
    march: March,
    occlusion: Occlusion,
    shade: Shade,
}

impl RealtimeMode {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            meshes: MeshStore::default(),
            shadow_maps: ShadowMaps::new(gpu),
            light_cache: LightCache::new(gpu),
            gbuffer: GBuffer::new(gpu),
            march: March::new(gpu),
            occlusion: Occlusion::new(gpu),
            shade: Shade::new(gpu),
        }
    }

    /// Returns the buffer in which the frames are summed.
    pub fn draw(
        &mut self,
        stage: &Stage,
        volumes: &VolumeStore,
        settings: &Settings,
        progress: Progress,
    ) -> Result<wgpu::Buffer, RenderError> {
        let gpu = &self.gpu;
        let sums =
            gpu.zeroed::<Vec4>("the picture", u64::from(settings.size[0] * settings.size[1]))?;
        self.meshes.hold(gpu, stage)?;
        let mut realtime = Realtime::default();
        self.shadow_maps.plan(gpu, stage, &self.meshes, &mut realtime);
        self.light_cache.plan(gpu, stage, &mut realtime);
        let context = Context {
            gpu,
            stage,
            meshes: &self.meshes,
            volumes,
            scene: gpu.uniform(&stage.scene),
            realtime: gpu.uniform(&realtime),
            surfaces: gpu.storage("the materials", &stage.surfaces)?,
            temperatures: gpu.storage("the temperatures", &stage.temperatures_k)?,
        };

        self.shadow_maps.draw(&context);
        self.light_cache.fill(&context, &realtime);
        let lighting = self.shadow_maps.bindings().and(self.light_cache.bindings());
        for frame in 0..settings.spp {
            realtime.frame = frame.wrapping_add(settings.seed.wrapping_mul(0x2545_f491));
            realtime.jitter = jitter(frame, settings.spp);
            realtime.clip_from_world = clip_from_world(stage, realtime.jitter);
            gpu.queue.write_buffer(&context.realtime, 0, bytemuck::bytes_of(&realtime));

            self.gbuffer.draw(&context, realtime.clip_from_world);
            self.march.run(&context, &self.gbuffer, &lighting);
            self.occlusion.run(&context, &self.gbuffer);
            self.shade.run(&context, &self.gbuffer, &self.march, &self.occlusion, &lighting, &sums);

            gpu.wait()?;
            if !progress(f64::from(frame + 1) / f64::from(settings.spp)) {
                return Err(RenderError::Cancelled);
            }
        }
        Ok(sums)
    }
}

/// A Hammersley point about the middle of the pixel. The four depth samples already cover the
/// pixel, so the points need only fill the gaps between them.
fn jitter(frame: u32, frames: u32) -> Vec2 {
    let reversed = frame.reverse_bits() as f32 / 2.0_f32.powi(32);
    (Vec2::new(frame as f32 / frames as f32, reversed) + 0.5 / frames as f32 - 0.5) * 0.5
}

/// Reversed depth with no far plane. A jitter moves the samples, and so the picture the other way.
fn clip_from_world(stage: &Stage, jitter: Vec2) -> Mat4 {
    let scene = &stage.scene;
    let shift = 2.0 * jitter / scene.size.as_vec2();
    Mat4::from_cols(
        (scene.right / scene.right.length_squared() - shift.x * scene.forward).extend(0.0),
        (scene.up / scene.up.length_squared() + shift.y * scene.forward).extend(0.0),
        Vec4::W * scene.near,
        scene.forward.extend(0.0),
    )
    .transpose()
}
