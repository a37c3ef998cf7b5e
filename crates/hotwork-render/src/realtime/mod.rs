//! The `realtime` mode.
//!
//! The rasteriser draws only shadow maps and a thin G-buffer with four samples a pixel. All
//! lighting is in compute shaders, which some cards run far faster than fragment shaders.
//!
//! A picture is the shadow maps and the sky's tables; then for each of its frames the G-buffer,
//! `shade`, `march` and `bounce`; and then the probes' filter and the blend with the picture before.

mod bounce;
mod computed;
mod gbuffer;
mod history;
mod march;
mod meshes;
mod occlusion;
mod pick;
mod raster;
mod shade;
mod shadow_maps;
mod sprites;
mod volume_shadows;

use glam::{Mat4, UVec2, UVec4, Vec2, Vec4};
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel, Shader, shader, shared_struct};
use hotwork_record::Denoiser;

use crate::camera::Viewpoint;
use crate::denoise::{Filters, PROBE, Probe, Scratch};
use crate::shaders::{LIGHTS, MAX_LIGHTS, SCENE, binding};
use crate::sky::Atmosphere;
use crate::stage::{Stage, to_shader};
use crate::surfaces::Poses;
use crate::target::{Store, area, tiles};
use crate::transport::{mixed, passes_a_look_up};
use crate::{Progress, RenderError};
use bounce::Bounce;
use gbuffer::GBuffer;
use history::{MOTION, Past, Reuse, Seen};
use march::March;
use meshes::MeshStore;
use occlusion::Occlusion;
pub use pick::Picked;
pub(crate) use shade::HostDepth;
use shade::Shade;
use shadow_maps::{ShadowMaps, ShadowView};
use sprites::Splatter;
use volume_shadows::{MAPS, VolumeShadows};

static COMMON: Shader = shader!("common.wgsl", SCENE);
static LAYERS: Shader = shader!("layers.wgsl", COMMON);
pub(crate) static LIGHTING: Shader = shader!("lighting.wgsl", MAPS, LIGHTS);
static SAMPLES: Shader = shader!("samples.wgsl", COMMON);
static COMPOSE: Shader = shader!("compose.wgsl", LAYERS, PROBE);
static TEMPORAL: Shader = shader!("temporal.wgsl", MOTION);
static DEPTH: Shader = shader!("depth.wgsl", LAYERS);
static TRACED: Shader = shader!("traced.wgsl", LAYERS, PROBE);

#[cfg(test)]
pub(crate) const PROGRAMS: [&Shader; 18] = [
    &computed::VERTICES,
    &computed::TRIANGLES,
    &computed::ATLAS,
    &raster::SHADER,
    &volume_shadows::SHADER,
    &sprites::SHADER,
    &sprites::OVER,
    &occlusion::SHADER,
    &shade::SHADER,
    &shade::HOST_DEPTH,
    &march::SHADER,
    &bounce::SHADER,
    &bounce::BUDGET,
    &bounce::PROBES,
    &COMPOSE,
    &TEMPORAL,
    &DEPTH,
    &TRACED,
];

#[cfg(test)]
pub(crate) const LAYOUTS: [hotwork_gpu::Layout; 11] = [
    computed::RasterJob::LAYOUT,
    computed::RasterRound::LAYOUT,
    sprites::Splatting::LAYOUT,
    Realtime::LAYOUT,
    ShadowView::LAYOUT,
    HostDepth::LAYOUT,
    march::Marched::LAYOUT,
    volume_shadows::VolumeMap::LAYOUT,
    volume_shadows::MapJob::LAYOUT,
    bounce::Gathering::LAYOUT,
    history::History::LAYOUT,
];

const USUAL_DENOISER: Denoiser = Denoiser::Svgf;

shared_struct! {
    pub(crate) struct Realtime {
        clip_from_world: Mat4,
        pixel_from_world: Mat4,
        pixel_from_earlier: Mat4,
        shifts: Vec4,
        jitter: Vec2,
        frame: u32,
        blend: f32,
        step: f32,
        step_limit: u32,
        shadow_samples: u32,
        map_layers: u32,
        probes: UVec2,
        probe_side: u32,
        traces_surfaces: u32,
        stamp: u32,
        _padding: [u32; 3],
        shadows: [UVec4; MAX_LIGHTS],
        shadow_views: [ShadowView; 6 * MAX_LIGHTS],
    }
}

/// One picture to draw.
pub(crate) struct Take<'a> {
    /// How many frames it is the mean of.
    pub frames: u32,
    pub seed: u32,
    /// It may draw on the picture before.
    pub follows: bool,
    /// Another program's depth buffer, which then stands in for all surfaces.
    pub host: Option<(Option<&'a wgpu::TextureView>, HostDepth)>,
}

pub(crate) struct RealtimeMode {
    uniform: wgpu::Buffer,
    meshes: MeshStore,
    shadow_maps: ShadowMaps,
    volume_shadows: VolumeShadows,
    gbuffer: GBuffer,
    occlusion: Occlusion,
    shade: Shade,
    march: March,
    splatter: Splatter,
    bounce: Bounce,
    filters: Filters,
    compose: Kernel,
    temporal: Kernel,
    depth: Kernel,
    traced: Kernel,
    /// The last picture, and two to work in.
    pictures: [Store; 3],
    past: Option<Past>,
    /// Counts the frames since the first picture of a sequence.
    frames: u32,
    /// Counts all frames.
    stamp: u16,
}

impl RealtimeMode {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform(&Realtime::default()),
            meshes: MeshStore::new(gpu),
            shadow_maps: ShadowMaps::new(gpu),
            volume_shadows: VolumeShadows::new(gpu),
            gbuffer: GBuffer::new(gpu),
            occlusion: Occlusion::new(gpu),
            shade: Shade::new(gpu),
            march: March::new(gpu),
            splatter: Splatter::new(gpu),
            bounce: Bounce::new(gpu),
            filters: Filters::new(gpu),
            compose: Kernel::new(gpu, &COMPOSE),
            temporal: Kernel::new(gpu, &TEMPORAL),
            depth: Kernel::new(gpu, &DEPTH),
            traced: Kernel::new(gpu, &TRACED),
            pictures: Default::default(),
            past: None,
            frames: 0,
            stamp: 0,
        }
    }

    /// Returns the buffer of the picture's light and alpha. Its last passes are not submitted yet.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        atmosphere: &mut Atmosphere,
        take: &Take,
        warnings: &mut Vec<String>,
        progress: Progress,
    ) -> Result<wgpu::Buffer, RenderError> {
        let (gpu, quality, size) = (commands.gpu().clone(), stage.frame.view.quality, stage.size());
        let past = self.past.take().filter(|_| take.follows && quality.temporal);
        let seen = Seen::of(stage);
        let reuse = Reuse::of(&seen, past.as_ref(), take.host.is_some());
        self.frames = if past.is_some() { self.frames } else { 0 };

        let mut realtime =
            Box::new(Realtime { step: quality.step.max(1e-3), ..Default::default() });
        let earlier = past.as_ref().map(|past| (&past.seen.poses, past.seen.viewpoint));
        self.place(commands, stage, earlier, &mut realtime)?;
        self.gbuffer.bind(commands, stage);
        let atlas = self.shadow_maps.plan(stage, &mut realtime);
        self.meshes.computed.hold(&gpu, stage, atlas);
        self.bounce.plan(
            commands,
            stage,
            take.frames,
            reuse.has_past(),
            &mut realtime,
            warnings,
        )?;
        self.volume_shadows.plan(&gpu, stage, take.frames > 1, &mut realtime)?;
        realtime.step_limit = step_limit(&gpu, stage, realtime.shadow_samples);
        commands
            .bind(binding::REALTIME, &self.uniform)
            .set("SHADOW_SAMPLES_TAKEN", realtime.shadow_samples > 0)
            .set("SOFT_SHADOWS", stage.scene.softness > 0.0)
            .set("CAREFUL", take.frames > 1);

        let seed = mixed(take.seed).wrapping_add(self.frames.wrapping_mul(2));
        for frame in 0..take.frames {
            realtime.frame = mixed(take.seed).wrapping_add(self.frames).wrapping_add(frame);
            self.stamp = self.stamp.wrapping_add(1);
            realtime.stamp = self.stamp.into();
            realtime.blend = 1.0 / (frame + 1) as f32;
            (realtime.jitter, realtime.shifts) =
                offsets(frame, take.frames, self.frames, take.seed);
            if take.host.is_some() {
                realtime.jitter = Vec2::ZERO;
            }
            realtime.clip_from_world = clip_from_world(stage, realtime.jitter);
            gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&*realtime));
            if frame == 0 {
                commands.bind(binding::DETAILS, &self.meshes.no_details);
                self.meshes.computed.place(commands, stage)?;
                self.shadow_maps.draw(commands, stage, &mut self.meshes)?;
                self.volume_shadows.fill(commands);
                atmosphere.bind_views(commands, stage);
                commands.submit();
            }
            if let Some((depths, host)) = take.host {
                self.meshes.computed.draw(commands, stage, None)?;
                self.shade.import(commands, size, depths, host);
            } else {
                self.gbuffer.draw(commands, stage, &mut self.meshes, realtime.clip_from_world)?;
                self.occlusion.run(commands, stage);
                self.shade.run(commands, size);
            }
            self.march.run(commands, stage)?;
            if frame == 0 {
                // The GPU draws while the CPU brings its trees up to date.
                commands.submit();
                self.bounce.hold(&gpu, stage, past.is_some())?;
            }
            self.bounce.trace(commands, stage, frame, seed)?;
            commands.submit();
            if frame + 1 < take.frames {
                gpu.wait()?;
            }
            if !progress(f64::from(frame + 1) / f64::from(take.frames)) {
                return Err(RenderError::Cancelled);
            }
        }

        let time_s = stage.frame.time_s;
        reuse.bind(commands, (&seen, time_s), past.as_ref(), take.frames)?;
        let picture = self.finish(commands, stage, take.frames, reuse.picture > 0.0)?;
        let frames = reuse.picture + take.frames as f32;
        self.past = Some(Past { seen, time_s, frames, still: reuse.still });
        self.frames = self.frames.wrapping_add(take.frames);
        Ok(picture)
    }

    /// Sets all that the vertex function reads, for this frame and for an earlier one.
    fn place(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        earlier: Option<(&Poses, Viewpoint)>,
        realtime: &mut Realtime,
    ) -> Result<(), GpuError> {
        let (gpu, poses) = (commands.gpu().clone(), &stage.cast.poses);
        self.meshes.hold(&gpu, stage)?;
        let then = earlier.map_or(stage.viewpoint, |(_, viewpoint)| viewpoint);
        [realtime.pixel_from_world, realtime.pixel_from_earlier] =
            [stage.viewpoint, then].map(|viewpoint| {
                to_shader(
                    Viewpoint { position_m: glam::DVec3::ZERO, ..viewpoint }
                        .pixel_from_world(stage.size()),
                )
            });
        let moved_m = (stage.viewpoint.position_m - then.position_m).as_vec3();
        let both = earlier.map(|(past, _)| poses.with_past(past, moved_m));
        commands
            .bind(
                binding::POSES,
                &gpu.storage("the instances and particles", both.as_ref().unwrap_or(&poses.rows))?,
            )
            .bind(binding::TEMPERATURES, &gpu.storage("the temperatures", &stage.temperatures_k)?);
        Ok(())
    }

    /// Returns `picture` with the sprites of the frame that was last drawn.
    pub fn add_sprites(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        picture: wgpu::Buffer,
    ) -> Result<wgpu::Buffer, GpuError> {
        commands.bind(binding::DETAILS, &self.meshes.no_details);
        self.splatter.run(commands, stage, picture)
    }

    pub fn material_shader_count(&self) -> usize {
        self.meshes.pipelines.count()
            + self.splatter.kernels.len()
            + self.meshes.computed.vertices.len()
    }

    pub fn rasterise_by_compute(&mut self, is_wanted: bool) {
        self.meshes.computed.is_wanted = is_wanted;
    }

    fn finish(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        frames: u32,
        blends: bool,
    ) -> Result<wgpu::Buffer, GpuError> {
        let (gpu, size) = (commands.gpu().clone(), stage.size());
        let denoiser = stage.frame.view.quality.denoiser.unwrap_or(USUAL_DENOISER);
        let [volumes, surfaces] =
            self.bounce.resolve(commands, frames, &mut self.filters, denoiser)?;
        let composed = self.pictures[1].fit::<Vec4>(&gpu, area(size))?;
        commands.bind(0, &volumes).bind(1, &surfaces).bind(2, &composed);
        commands.dispatch("compose", &mut self.compose, tiles(size));
        if blends {
            commands.bind(0, &composed).bind(1, &self.pictures[0].fit::<Vec4>(&gpu, area(size))?);
            commands.bind(2, &self.pictures[2].fit::<Vec4>(&gpu, area(size))?);
            commands.dispatch("temporal", &mut self.temporal, tiles(size));
        }
        self.pictures.swap(0, 1 + usize::from(blends));
        self.pictures[0].fit::<Vec4>(&gpu, area(size))
    }

    /// How far ahead each pixel of the last picture lies.
    pub fn depths_m(
        &mut self,
        commands: &mut Commands,
        size: [u32; 2],
    ) -> Result<Vec<f32>, GpuError> {
        let depths = commands.gpu().zeroed::<f32>("the depths", area(size).into())?;
        commands.bind(0, &depths).dispatch("depth", &mut self.depth, tiles(size));
        let depths: Vec<f32> = commands.read(&depths)?;
        Ok(depths
            .into_iter()
            .map(|depth| if depth < 1e29 { depth } else { f32::INFINITY })
            .collect())
    }

    /// Replaces the light of the last `picture` by that of traced paths, filtered with it as their guide.
    pub fn denoise(
        &mut self,
        commands: &mut Commands,
        picture: &wgpu::Buffer,
        (traced, paths): (&[Vec4], u32),
        size: [u32; 2],
        denoiser: Denoiser,
    ) -> Result<(), GpuError> {
        let gpu = commands.gpu().clone();
        let mean = traced.iter().map(|pixel| f64::from(pixel.y)).sum::<f64>() / traced.len() as f64;
        let uniform =
            gpu.uniform(&Vec4::new(paths as f32, (1e-3 * mean as f32).max(1e-15), 0.0, 0.0));
        let traced = gpu.storage("the picture", traced)?;
        let mut probes = gpu.zeroed::<Probe>("the picture", area(size).into())?;
        for applies in [false, true] {
            commands.bind(0, picture).bind(1, &probes).bind(2, &traced).bind(3, &uniform);
            commands.set("APPLIES_PROBES", applies).dispatch(
                "compose",
                &mut self.traced,
                tiles(size),
            );
            if !applies {
                probes =
                    self.filters.run(commands, denoiser, &probes, size, &mut Scratch::default())?;
            }
        }
        self.past = None;
        Ok(())
    }
}

/// On lavapipe, all the loops of a ray must stay under 65,535 passes.
fn step_limit(gpu: &Gpu, stage: &Stage, shadow_samples: u32) -> u32 {
    let volumes = stage.volumes.len() as u32;
    let look_ups = volumes * (12 + stage.scene.light_count * (1 + shadow_samples));
    let passes_a_step = 4 + 2 * stage.scene.light_count + look_ups * passes_a_look_up(stage);
    let limit = stage.frame.view.quality.step_limit;
    if gpu.is_software() { limit.min(64_000 / passes_a_step) } else { limit }.max(4)
}

/// A frame's jitter and the shifts of its blue noise. Those of one picture are evenly spaced, and each
/// picture of a sequence falls in the gaps of those before it.
fn offsets(frame: u32, frames: u32, before: u32, seed: u32) -> (Vec2, Vec4) {
    let picture = before / frames;
    // The additive sequences of the golden ratio, the plastic number and their kin.
    let turn = |count: u32, step: u32| count.wrapping_mul(step) as f32 / 2.0_f32.powi(32);
    let even = frame as f32 / frames as f32;
    let reversed = turn(frame.reverse_bits(), 1);
    let within =
        (Vec2::new(turn(picture, 3_242_174_889), turn(picture, 2_447_445_414)) + 0.5).fract();
    // The four depth samples already cover the pixel, so the points need only fill the gaps between them.
    let jitter = ((Vec2::new(even, reversed) + within / frames as f32).fract() - 0.5) * 0.5;
    let count = picture.wrapping_add(seed.wrapping_mul(7919));
    let start =
        [2_654_435_769, 1_779_033_703, 3_144_134_277, 1_013_904_242].map(|step| turn(count, step));
    (jitter, Vec4::from(start) + Vec4::new(even, reversed, reversed, 0.0))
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
