//! The path tracer, which is all of `reference` and the indirect light of `realtime`.
//!
//! Paths end only by leaving the scene or by Russian roulette. At each vertex one light is sampled, and
//! glowing meshes, fires and the environment map are weighted against being hit by chance. Collisions
//! are tracked against the majorants of the volumes' cells.
//!
//! A fixed pool of threads works through the picture in rounds of a few samples a place. A dispatch
//! does a bounded number of turns and leaves every path where it stands, so that no driver's
//! watchdog or loop limit can cut one short. Each item adds to a sum of its own, in order, so the
//! picture does not depend on how the work was divided.

mod bvh;
mod geometry;
mod scenery;

use std::time::{Duration, Instant};

use glam::{UVec2, Vec3, Vec4};
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel, Shader, shader, shared_struct};

use crate::shaders::{LIGHTS, SURFACE, VOLUME};
use crate::stage::Stage;
use crate::surfaces::{CUT_OUT, LOOK, formulas_of_frame};
use crate::target::Store;
use crate::{Progress, RenderError};
pub(crate) use geometry::Geometry;
pub(crate) use scenery::Scenery;

static BVH: Shader = shader!("bvh.wgsl", VOLUME);
static SAMPLING: Shader = shader!("sampling.wgsl", BVH, SURFACE, LIGHTS);
static TRACK: Shader = shader!("track.wgsl", SAMPLING);
static HIT: Shader = shader!("hit.wgsl", BVH, LOOK);
pub(crate) static TRACE: Shader = shader!("trace.wgsl", TRACK, HIT);

#[cfg(test)]
pub(crate) const LAYOUTS: [hotwork_gpu::Layout; 6] = [
    bvh::Node::LAYOUT,
    geometry::Triangle::LAYOUT,
    geometry::Emitter::LAYOUT,
    Round::LAYOUT,
    Counters::LAYOUT,
    Path::LAYOUT,
];

const WORKGROUP: u32 = 64;
/// Enough threads to fill the largest cards.
const CARD_THREADS: u32 = 1 << 17;
const SOFTWARE_THREADS: u32 = 1 << 11;
/// A dispatch grows until it takes about this long, far below any watchdog's two seconds.
const DISPATCH_TIME: Duration = Duration::from_millis(30);
const CARD_MOST_TURNS: u32 = 1 << 14;

shared_struct! {
    pub(crate) struct Round {
        items: u32,
        slices: u32,
        first_sample: u32,
        end_sample: u32,
        mesh_origin: Vec3,
        seed: u32,
        places: u32,
        turns: u32,
        layer: u32,
        _padding: u32,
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
        gathered: Vec3,
        item: u32,
        light: Vec3,
        light_total: f32,
        transmittance: Vec3,
        moment: f32,
        onward: Vec3,
        onward_pdf: f32,
        chances: Vec3,
        hero: u32,
        weight: Vec3,
        scatterings: u32,
        sum: Vec4,
        cursor: u32,
        t: f32,
        depth_left: f32,
        is_shadow: u32,
        rng: UVec2,
        sample: u32,
        bounces: u32,
        blurred: u32,
        _padding: [u32; 3],
    }
}

/// The buffers of a [`Geometry`].
#[derive(Clone)]
pub(crate) struct HeldGeometry {
    buffers: [wgpu::Buffer; 3],
    has_triangles: bool,
}

impl HeldGeometry {
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Result<Self, GpuError> {
        let buffers = [
            gpu.storage("the meshes' hierarchy", &geometry.nodes)?,
            gpu.storage("the meshes", &geometry.triangles)?,
            gpu.storage("the glowing meshes", &geometry.emitters)?,
        ];
        Ok(Self { buffers, has_triangles: !geometry.triangles.is_empty() })
    }

    pub fn bind(&self, commands: &mut Commands) {
        for (buffer, binding) in self.buffers.iter().zip(4..) {
            commands.bind(binding, buffer);
        }
        commands.set("TRACES_MESHES", self.has_triangles);
    }
}

/// Mesa 22's lavapipe ends all loops of an invocation after 65,535 passes in total. This bounds the
/// passes of one look-up of density.
pub(crate) fn passes_a_look_up(stage: &Stage) -> u32 {
    let shifts =
        stage.volumes.iter().flat_map(|v| [v.shader.density.top_shift, v.shader.heat.top_shift]);
    1 + shifts.max().map_or(0, |shift| if shift > 3 { shift } else { 0 })
}

/// The threads that run one mode's program.
pub(crate) struct Tracer {
    name: &'static str,
    kernel: Kernel,
    paths: Store,
    counters: Store,
}

impl Tracer {
    pub fn new(gpu: &Gpu, name: &'static str, shader: &'static Shader) -> Self {
        let kernel = Kernel::new(gpu, shader);
        Self { name, kernel, paths: Store::default(), counters: Store::default() }
    }

    /// Gives its program the formulas of a frame's materials.
    pub fn learn(&mut self, stage: &Stage) {
        self.kernel.replace_files(vec![formulas_of_frame(&stage.cast.programs)]);
    }

    pub fn threads(gpu: &Gpu) -> u32 {
        if gpu.is_software() { SOFTWARE_THREADS } else { CARD_THREADS }
    }

    /// Runs a round in one dispatch, without waiting for it. That suits only short paths on a card.
    pub fn start(&mut self, commands: &mut Commands, round: Round) -> Result<(), GpuError> {
        let gpu = commands.gpu().clone();
        let counters = self.counters.fit::<Counters>(&gpu, 1)?;
        commands.encoder().clear_buffer(&counters, 0, None);
        commands
            .bind(0, &gpu.uniform(&Round { turns: CARD_MOST_TURNS, ..round }))
            .bind(1, &counters);
        commands.bind(2, &self.paths.fit::<Path>(&gpu, 1)?).set("RESUMES", false);
        let groups = round.items.min(CARD_THREADS).div_ceil(WORKGROUP);
        commands.dispatch(self.name, &mut self.kernel, [groups, 1, 1]);
        Ok(())
    }

    /// Runs a round to its end, in as many dispatches as that takes. The sums must be at binding 3.
    pub fn run(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        round: Round,
        progress: Progress,
    ) -> Result<(), RenderError> {
        let gpu = commands.gpu().clone();
        let threads = Self::threads(&gpu);
        let look_ups = 12
            + 4 * stage.volumes.len() as u32
                * stage.frame.view.quality.shadow_samples.unwrap_or(4).div_ceil(3);
        let has_cuts = stage.surfaces.iter().any(|surface| surface.holes & CUT_OUT != 0);
        let of_looks = if has_cuts { 400 } else { 20 * u32::from(stage.cast.looks.is_some()) };
        let passes_a_turn =
            300 + of_looks + stage.scene.light_count + look_ups * passes_a_look_up(stage);
        let most_turns =
            if gpu.is_software() { (60_000 / passes_a_turn).max(1) } else { CARD_MOST_TURNS };
        let mut turns = if gpu.is_software() { most_turns } else { 32 };

        let counters = self.counters.fit::<Counters>(&gpu, 1)?;
        let paths = self.paths.fit::<Path>(&gpu, threads)?;
        commands.encoder().clear_buffer(&counters, 0, None);
        commands.encoder().clear_buffer(&paths, 0, None);
        commands.bind(1, &counters).bind(2, &paths).set("RESUMES", true);
        let mut now = Counters::default();
        while now.finished < round.items {
            let started = Instant::now();
            commands.bind(0, &gpu.uniform(&Round { turns, ..round }));
            commands.dispatch(self.name, &mut self.kernel, [threads / WORKGROUP, 1, 1]);
            now = commands.read(&counters)?[0];
            // Once the items run out, a dispatch is quick because threads are idle.
            let elapsed = started.elapsed();
            if elapsed < DISPATCH_TIME / 2 && now.taken < round.items {
                turns = (turns * 2).min(most_turns);
            } else if elapsed > DISPATCH_TIME * 4 && !gpu.is_software() {
                turns = (turns / 2).max(4);
            }
            // Idle threads ask for an item in every dispatch. Keep their count from overflowing.
            now.taken = now.taken.min(round.items);
            gpu.queue.write_buffer(&counters, 0, bytemuck::bytes_of(&now));
            if !progress(f64::from(now.finished) / f64::from(round.items)) {
                return Err(RenderError::Cancelled);
            }
        }
        Ok(())
    }
}

/// Spreads a seed over all its bits.
pub(crate) fn mixed(seed: u32) -> u32 {
    seed.wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b)
}
