//! Runs the path tracer.
//!
//! Paths scatter without limit and end only by leaving the scene or by Russian roulette. At each
//! vertex one light is sampled, and glowing meshes are weighted against being hit by chance.
//!
//! A fixed pool of threads works through the picture in rounds of a few samples a pixel. A dispatch
//! does a bounded number of turns and leaves every path where it stands, so that no driver's
//! watchdog or loop limit can cut one short. Each item adds to a sum of its own, in order, so the
//! picture does not depend on how the work was divided.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec3, Vec4};
use hotwork_gpu::{Bindings, Gpu, Kernel, Shader, shader, shared_struct};

use super::geometry::Geometry;
use crate::shaders::{SCENE_BINDING, SURFACE, SURFACES_BINDING, VOLUME};
use crate::stage::Stage;
use crate::volume::VolumeStore;
use crate::{Progress, RenderError, Settings};

static BVH: Shader = shader!("bvh.wgsl", VOLUME);
static SAMPLING: Shader = shader!("sampling.wgsl", BVH, SURFACE);
pub(super) static SHADER: Shader = shader!("trace.wgsl", SAMPLING);

const WORKGROUP: u32 = 64;
/// Enough threads to fill the largest cards.
const CARD_THREADS: u32 = 1 << 17;
const SOFTWARE_THREADS: u32 = 1 << 11;
/// A small picture is sliced into about this many items for each thread, to keep them all busy.
const ITEMS_A_THREAD: u32 = 8;
const SAMPLES_AN_ITEM: u32 = 256;

/// A dispatch grows until it takes about this long, far below any watchdog's two seconds.
const DISPATCH_TIME: Duration = Duration::from_millis(30);
/// Mesa 22's lavapipe ends all loops of an invocation after 65,535 passes in total. The loops of
/// one turn of `trace.wgsl` make fewer than 500.
const SOFTWARE_MOST_TURNS: u32 = 128;
const CARD_MOST_TURNS: u32 = 1 << 14;

/// Where a voxel's optical depth passes this, tracking takes so many steps that it seems to hang.
const MOST_VOXEL_DEPTH: f32 = 1e4;

shared_struct! {
    pub(crate) struct Round {
        items: u32,
        slices: u32,
        first_sample: u32,
        end_sample: u32,
        seed: u32,
        turns: u32,
    }
}

shared_struct! {
    pub(crate) struct Counters {
        taken: u32,
        finished: u32,
    }
}

shared_struct! {
    pub(crate) struct Path {
        origin: Vec3,
        stage: u32,
        direction: Vec3,
        reach: f32,
        throughput: Vec3,
        met: u32,
        sum: Vec3,
        item: u32,
        light: Vec3,
        transmittance: f32,
        onward: Vec3,
        onward_pdf: f32,
        cursor: u32,
        t: f32,
        depth_left: f32,
        is_shadow: u32,
        rng: UVec2,
        sample: u32,
        bounces: u32,
    }
}

pub(crate) struct PathTracer {
    gpu: Gpu,
    kernel: Kernel,
}

impl PathTracer {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), kernel: Kernel::new(gpu, &SHADER) }
    }

    /// Returns the buffer of sums: one whole picture for each slice.
    pub fn draw(
        &mut self,
        stage: &Stage,
        volumes: &VolumeStore,
        settings: &Settings,
        progress: Progress,
    ) -> Result<wgpu::Buffer, RenderError> {
        check_density(stage)?;
        let gpu = &self.gpu;
        let mut scene = stage.scene;
        let geometry = Geometry::new(stage, &mut scene.lights);
        let mut constants = stage.volume_constants().to_vec();
        constants.extend([
            ("HAS_MESHES", f64::from(!geometry.triangles.is_empty())),
            ("HAS_VOLUMES", f64::from(!stage.volumes.is_empty())),
            ("ONE_LIGHT", f64::from(scene.light_count == 1)),
        ]);

        let (threads, most_turns) = if gpu.is_software() {
            (SOFTWARE_THREADS, SOFTWARE_MOST_TURNS)
        } else {
            (CARD_THREADS, CARD_MOST_TURNS)
        };
        let pixels = settings.size[0] * settings.size[1];
        let slices = (threads * ITEMS_A_THREAD / pixels).clamp(1, settings.spp);
        let sums = gpu.zeroed::<Vec4>("the picture", u64::from(pixels * slices))?;
        let paths = gpu.zeroed::<Path>("the paths", u64::from(threads))?;
        let counters = gpu.zeroed::<Counters>("the counters", 1)?;
        let nodes = gpu.storage("the meshes' hierarchy", &geometry.nodes)?;
        let triangles = gpu.storage("the meshes", &geometry.triangles)?;
        let emitters = gpu.storage("the glowing meshes", &geometry.emitters)?;
        let surfaces = gpu.storage("the materials", &stage.surfaces)?;
        let (scene, round_buffer) = (gpu.uniform(&scene), gpu.uniform(&Round::default()));
        let bindings = Bindings::default()
            .buffer(0, &round_buffer)
            .buffer(1, &counters)
            .buffer(2, &paths)
            .buffer(3, &sums)
            .buffer(4, &nodes)
            .buffer(5, &triangles)
            .buffer(6, &emitters)
            .buffer(SCENE_BINDING, &scene)
            .buffer(SURFACES_BINDING, &surfaces)
            .and(volumes.bindings());

        let seed =
            settings.seed.wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b);
        let mut round = Round { seed, turns: 16, ..Default::default() };
        while round.end_sample < settings.spp {
            round.first_sample = round.end_sample;
            round.end_sample = settings.spp.min(round.first_sample + slices * SAMPLES_AN_ITEM);
            let samples = round.end_sample - round.first_sample;
            round.slices = slices.min(samples);
            round.items = pixels * round.slices;
            gpu.submit(|encoder| encoder.clear_buffer(&counters, 0, None));
            let mut now = Counters::default();
            while now.finished < round.items {
                let started = Instant::now();
                gpu.queue.write_buffer(&round_buffer, 0, bytemuck::bytes_of(&round));
                self.kernel.run(&constants, &bindings, [threads / WORKGROUP, 1, 1]);
                now = gpu.read(&counters)?[0];
                // Once the items run out, a dispatch is quick because threads are idle.
                let elapsed = started.elapsed();
                if elapsed < DISPATCH_TIME / 2 && now.taken < round.items {
                    round.turns = (round.turns * 2).min(most_turns);
                } else if elapsed > DISPATCH_TIME * 4 {
                    round.turns = (round.turns / 2).max(4);
                }
                // Idle threads ask for an item in every dispatch. Keep their count from overflowing.
                now.taken = now.taken.min(round.items);
                gpu.queue.write_buffer(&counters, 0, bytemuck::bytes_of(&now));
                let done = f64::from(now.finished) / f64::from(round.items) * f64::from(samples);
                if !progress((f64::from(round.first_sample) + done) / f64::from(settings.spp)) {
                    return Err(RenderError::Cancelled);
                }
            }
        }
        Ok(sums)
    }
}

fn check_density(stage: &Stage) -> Result<(), RenderError> {
    match stage.volumes.iter().find(|volume| volume.voxel_depth > MOST_VOXEL_DEPTH) {
        Some(volume) => Err(RenderError::Unfit(format!(
            "a volume's densest voxel has an optical depth of {:.0}, and `reference` takes up to {MOST_VOXEL_DEPTH}; lower its `extinction`",
            volume.voxel_depth
        ))),
        None => Ok(()),
    }
}
