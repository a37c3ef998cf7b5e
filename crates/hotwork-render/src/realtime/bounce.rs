//! Indirect light: all that scatters more than once, and that of the environment and of fires.
//!
//! The march and the shading pass each leave a guess at it, the guide, which has the detail of every pixel
//! but only roughly the right level. A coarse grid of probes finds the true level by tracing paths, from
//! places that the march drew and from the surfaces. The ratio of traced to guessed is smooth, so it can be
//! filtered widely over the picture and over time. No constant of the guess survives in the mean.
//!
//! The paths are those of `reference` with shortcuts: lights are shadowed by their maps, the sky is looked up,
//! media are simplified as a path goes on (see `simplified` in `lighting.wgsl`), and in a picture of one frame
//! the fourth reflection stands for all that would follow.

use glam::Vec4;
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel, Shader, shader, shared_struct};
use hotwork_record::{Denoiser, RenderMode};

use super::history::MOTION;
use super::{LAYERS, LIGHTING, Realtime};
use crate::RenderError;
use crate::denoise::{Filters, PROBE, Probe, Scratch};
use crate::shaders::binding;
use crate::sky::TABLES;
use crate::stage::Stage;
use crate::surfaces::{copy_count, is_sprites};
use crate::target::{Store, area, tiles};
use crate::transport::{Round, Scenery, TRACE, Tracer, mixed};

pub(super) static SHADER: Shader = shader!("bounce.wgsl", TRACE, LIGHTING, LAYERS, TABLES);
pub(super) static BUDGET: Shader = shader!("budget.wgsl", LAYERS);
pub(super) static PROBES: Shader = shader!("probes.wgsl", MOTION, PROBE);

/// About this many probes cover a picture.
const CARD_PROBES: u32 = 130_000;
const SOFTWARE_PROBES: u32 = 25_000;
/// Paths over the whole picture in a frame: of a picture of one frame, and of several.
const CARD_PATHS: [u32; 2] = [1 << 17, 1 << 19];
/// On a software adapter a film leans on its history, and a still picture has this many in all its frames.
const SOFTWARE_FILM_PATHS: u32 = 1 << 13;
const SOFTWARE_STILL_PATHS: u32 = 1 << 21;
/// The surfaces get this many more, since their light is less noisy.
const SURFACE_SHARE: f32 = 0.25;
/// The most that a probe gets in a frame: in the mean, in a picture of one frame and of several; and at all.
/// One thread traces them in turn, so on a card many take long however few probes have them.
const MOST_MEAN_PATHS: [f32; 2] = [8.0, 64.0];
const MOST_PATHS_A_PROBE: u32 = 255;
/// A picture with no past gets at least this many frames' paths.
const FIRST_FRAMES: u32 = 4;
/// Their hierarchy is built on the CPU, which must not take seconds.
const MOST_TRIANGLES: usize = 500_000;

shared_struct! {
    pub(crate) struct Gathering {
        layer: u32,
        slices: u32,
        frames: u32,
    }
}

/// The probes of the volumes, or those of the surfaces.
#[derive(Default)]
struct Layer {
    is_traced: bool,
    slices: u32,
    sums: Store,
    /// This picture's and the last one's.
    probes: [Store; 2],
    scratch: Scratch,
}

pub(super) struct Bounce {
    tracer: Tracer,
    gather: Kernel,
    share: Kernel,
    budget: wgpu::Buffer,
    /// As in `budget.wgsl`.
    even_paths: Vec4,
    layers: [Layer; 2],
    scenery: Option<Scenery>,
    holds_meshes: bool,
    size: [u32; 2],
}

impl Bounce {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            tracer: Tracer::new(gpu, "bounce", &SHADER),
            gather: Kernel::new(gpu, &PROBES),
            share: Kernel::new(gpu, &BUDGET),
            budget: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("the paths' budget"),
                size: 16,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM,
                mapped_at_creation: false,
            }),
            even_paths: Vec4::ZERO,
            layers: Default::default(),
            scenery: None,
            holds_meshes: false,
            size: [0; 2],
        }
    }

    /// Chooses the probes and their paths for a picture of `frames` frames, and tells the shaders.
    pub fn plan(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        frames: u32,
        has_past: bool,
        realtime: &mut Realtime,
        warnings: &mut Vec<String>,
    ) -> Result<(), GpuError> {
        let gpu = commands.gpu().clone();
        let view = &stage.frame.view;
        let has_media = !stage.volumes.is_empty() || stage.has_fog();
        self.tracer.learn(stage);
        let solids = stage.cast.meshes.iter().filter(|mesh| !is_sprites(mesh));
        let triangles: usize =
            solids.map(|mesh| mesh.mesh.triangles.len() * copy_count(mesh) as usize).sum();
        let traces = has_media || view.sky.is_some() || stage.has_map();
        let traces_meshes = traces && (1..=MOST_TRIANGLES).contains(&triangles);
        if traces && triangles > MOST_TRIANGLES {
            warnings.push(format!(
                "`realtime` bounces light off up to {MOST_TRIANGLES} triangles and there are {triangles}, so here it only estimates that; `reference` has no such limit"
            ));
        }
        let has_ground = view.sky.is_some() && stage.scene.transparent == 0 && triangles == 0;
        realtime.traces_surfaces = (traces_meshes || has_ground).into();

        let most_probes = if gpu.is_software() { SOFTWARE_PROBES } else { CARD_PROBES };
        realtime.probe_side =
            (area(stage.size()) as f32 / most_probes as f32).sqrt().round().max(1.0) as u32;
        self.size = stage.size().map(|side| side.div_ceil(realtime.probe_side));
        realtime.probes = self.size.into();
        let usual = match (gpu.is_software(), has_past || frames == 1) {
            (false, _) => CARD_PATHS[usize::from(frames > 1)],
            (true, true) => SOFTWARE_FILM_PATHS,
            (true, false) => (SOFTWARE_STILL_PATHS / frames).max(SOFTWARE_STILL_PATHS / 16),
        };
        let first = if has_past { 1 } else { FIRST_FRAMES.div_ceil(frames) };
        let paths =
            view.quality.paths.unwrap_or(usual) as f32 * first as f32 / area(self.size) as f32;
        self.even_paths =
            Vec4::new(paths, SURFACE_SHARE * paths, MOST_MEAN_PATHS[usize::from(frames > 1)], 0.0);
        let slices = if frames > 1 { 8 } else { 1 } * Tracer::threads(&gpu);
        let wanted = [has_media, realtime.traces_surfaces != 0];
        // A small volume's probes have many paths each, and those that go on to meshes are long.
        let least = [if traces_meshes && !gpu.is_software() { 4 } else { 1 }, 1];
        for ((layer, is_traced), least) in self.layers.iter_mut().zip(wanted).zip(least) {
            layer.is_traced = is_traced;
            layer.slices = (slices / area(self.size)).clamp(least, 16);
            if is_traced {
                let sums = layer.sums.fit::<[Vec4; 2]>(&gpu, area(self.size) * layer.slices)?;
                commands.encoder().clear_buffer(&sums, 0, None);
            }
        }
        // A volume that is empty may fill at any moment, and planting the trees then would show as a stutter.
        let is_expected = !gpu.is_software() && has_past && !stage.frame.volumes.is_empty();
        let holds_meshes = (traces || is_expected) && (1..=MOST_TRIANGLES).contains(&triangles);
        self.scenery.take_if(|_| self.holds_meshes && !holds_meshes);
        self.holds_meshes = holds_meshes;
        Ok(())
    }

    /// Brings the triangles up to date, once the picture is planned.
    pub fn hold(&mut self, gpu: &Gpu, stage: &Stage, follows: bool) -> Result<(), GpuError> {
        let scenery = self.scenery.take().map_or_else(|| Scenery::new(gpu), Ok)?;
        let scenery = self.scenery.insert(scenery);
        if self.holds_meshes { scenery.update(gpu, stage, follows) } else { Ok(()) }
    }

    /// Adds the paths of one frame, which is this one of its picture.
    pub fn trace(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        frame: u32,
        seed: u32,
    ) -> Result<(), RenderError> {
        let Some(Scenery { held, origin_m, .. }) = &self.scenery else { return Ok(()) };
        let gpu = commands.gpu().clone();
        if frame == 0 && self.layers.iter().any(|layer| layer.is_traced) {
            commands.bind(0, &gpu.uniform(&self.even_paths)).bind(1, &self.budget);
            commands.dispatch("bounce", &mut self.share, [1; 3]);
            commands.bind(binding::BUDGET, &self.budget);
        }
        held.bind(commands);
        commands.set("CHROMATIC", stage.is_chromatic(RenderMode::Realtime));
        for (layer, number) in self.layers.iter_mut().zip(0..).filter(|(layer, _)| layer.is_traced)
        {
            let round = Round {
                items: area(self.size) * layer.slices,
                slices: layer.slices,
                first_sample: frame * MOST_PATHS_A_PROBE,
                end_sample: (frame + 1) * MOST_PATHS_A_PROBE,
                mesh_origin: (origin_m - stage.viewpoint.position_m).as_vec3(),
                seed: mixed(seed.wrapping_add(number)),
                places: area(self.size),
                layer: number,
                ..Default::default()
            };
            commands.bind(3, &layer.sums.fit::<[Vec4; 2]>(&gpu, round.items)?);
            // A browser cannot wait for a dispatch.
            if gpu.is_software() && !cfg!(target_arch = "wasm32") {
                self.tracer.run(commands, stage, round, &mut |_| true)?;
            } else {
                self.tracer.start(commands, round)?;
            }
        }
        Ok(())
    }

    /// Returns each layer's probes, blended with their past and filtered.
    pub fn resolve(
        &mut self,
        commands: &mut Commands,
        frames: u32,
        filters: &mut Filters,
        denoiser: Denoiser,
    ) -> Result<[wgpu::Buffer; 2], GpuError> {
        let (gpu, size) = (commands.gpu().clone(), self.size);
        let mut resolve = |layer: &mut Layer, number: u32| {
            layer.probes.swap(0, 1);
            let count = if layer.is_traced { area(size) } else { 1 };
            let present = layer.probes[0].fit::<Probe>(&gpu, count)?;
            if !layer.is_traced {
                return Ok(present);
            }
            let gathering = Gathering { layer: number, slices: layer.slices, frames };
            commands.bind(0, &gpu.uniform(&gathering));
            commands.bind(1, &layer.sums.fit::<[Vec4; 2]>(&gpu, count * layer.slices)?);
            commands.bind(2, &layer.probes[1].fit::<Probe>(&gpu, count)?).bind(3, &present);
            commands.dispatch("probes", &mut self.gather, tiles(size));
            filters.run(commands, denoiser, &present, size, &mut layer.scratch)
        };
        let [volumes, surfaces] = &mut self.layers;
        Ok([resolve(volumes, 0)?, resolve(surfaces, 1)?])
    }
}
