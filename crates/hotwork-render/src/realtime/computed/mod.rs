//! A rasteriser in compute shaders, for cards whose own is a small part of the chip.
//!
//! Each vertex is placed once. Then one round finds the nearest depth at each sample by atomics, and a second
//! lets the triangle that has that depth describe itself (after Karis, Stubbe and Wihlidal 2021, without 64-bit
//! atomics). Edges are homogeneous (Olano and Greer 1997), so a triangle that reaches behind the eye needs no clipping.
//!
//! Copies, skins and cut-outs are left to the card's own, and so are looks in the picture. The passes that
//! read the G-buffer take the nearer of the two rasterisers' samples.

mod pool;

use std::collections::HashMap;

use glam::{Mat4, UVec2, UVec4, Vec4};
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel, Shader, shader, shared_struct};
use hotwork_record::{Cover, Form, MeshInstance};

use super::COMMON;
use super::meshes::is_outside;
use super::raster::Variant;
use crate::shaders::{NONE, binding};
use crate::stage::Stage;
use crate::surfaces::{DEFORM, has_look, is_rigid};
use crate::target::{Store, Target, area, tiles};
use pool::Pool;

static JOBS: Shader = shader!("jobs.wgsl", COMMON, DEFORM);
pub(super) static VERTICES: Shader = shader!("vertices.wgsl", JOBS);
pub(super) static TRIANGLES: Shader = shader!("triangles.wgsl", JOBS);
pub(super) static ATLAS: Shader = shader!("atlas.wgsl");

const LANES: u32 = 64;
/// There is room for so many pieces of triangles for each texel's worth of a target's longer side.
const PIECES_A_TEXEL: u32 = 256;

shared_struct! {
    pub(crate) struct RasterJob {
        first_group: u32,
        count: u32,
        surface: u32,
        first_word: u32,
        first_placed: u32,
        view: u32,
    }
}

shared_struct! {
    pub(crate) struct RasterRound {
        size: UVec2,
        describes: u32,
        draws_pieces: u32,
    }
}

/// The jobs of one dispatch.
#[derive(Default)]
struct Jobs {
    list: Vec<RasterJob>,
    groups: u32,
}

impl Jobs {
    fn push(&mut self, job: RasterJob) {
        self.list.push(RasterJob { first_group: self.groups, ..job });
        self.groups += job.count.div_ceil(LANES);
    }

    /// Returns the workgroups.
    fn bind(&self, commands: &mut Commands) -> Result<[u32; 3], GpuError> {
        let list = commands.gpu().storage("the meshes", &self.list)?;
        commands.bind(1, &list);
        Ok([self.groups.min(1024), self.groups.div_ceil(1024), 1])
    }
}

/// A picture or a shadow map.
pub(super) struct View {
    pub clip_from_world: Mat4,
    /// A surface that it does not show.
    pub left_out: u32,
}

pub(super) struct Computed {
    /// Whether it is used wherever it can be.
    pub is_wanted: bool,
    pool: Pool,
    /// The pool and the placed vertices, if it draws this frame.
    buffers: Option<[wgpu::Buffer; 2]>,
    /// For each surface that it draws, the job of its triangles.
    taken: Vec<Option<RasterJob>>,
    pub vertices: HashMap<Variant, Kernel>,
    triangles: Kernel,
    join: Kernel,
    placed: Store,
    depths: Store,
    samples: Store,
    shadows: Store,
    pieces: [Store; 2],
    spare: Store,
    atlas: Target,
}

fn can_place(mesh: &MeshInstance) -> bool {
    matches!(mesh.form, Form::Whole)
        && mesh.material.cover == Cover::Opaque
        && (is_rigid(mesh) || mesh.details.is_none() && mesh.posture.is_none())
        && !mesh.mesh.triangles.is_empty()
}

impl Computed {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            is_wanted: gpu.rasterises_slowly(),
            pool: Pool::default(),
            buffers: None,
            taken: Vec::new(),
            vertices: HashMap::new(),
            triangles: Kernel::new(gpu, &TRIANGLES),
            join: Kernel::new(gpu, &ATLAS),
            placed: Store::default(),
            depths: Store::default(),
            samples: Store::default(),
            shadows: Store::default(),
            pieces: Default::default(),
            spare: Store::default(),
            atlas: Target::storage(gpu, wgpu::TextureFormat::R32Float),
        }
    }

    /// Takes on the surfaces that it can draw, or none if a buffer would be too large for the adapter.
    pub fn hold(&mut self, gpu: &Gpu, stage: &Stage, atlas: [u32; 2]) {
        let largest = gpu.device.limits().max_storage_buffer_binding_size;
        let fits = (64 * u64::from(area(stage.size()))).max(4 * u64::from(area(atlas))) <= largest;
        let takes = |mesh: &MeshInstance| self.is_wanted && fits && can_place(mesh);
        let meshes = || stage.cast.meshes.iter().filter(|mesh| takes(mesh));
        let wanted = meshes().map(|mesh| (mesh.mesh.revision(), &*mesh.mesh)).collect();
        let vertices: usize = meshes().map(|mesh| mesh.mesh.positions.len()).sum();
        self.buffers = (1..1 << 26).contains(&vertices).then_some(()).and_then(|()| {
            let room = vertices.next_power_of_two() as u32;
            Some([
                self.pool.hold(gpu, &wanted).ok()?,
                self.placed.fit::<[Vec4; 2]>(gpu, room).ok()?,
            ])
        });
        let mut end = 0;
        let job = |(mesh, surface): (&MeshInstance, u32)| {
            (self.buffers.is_some() && can_place(mesh)).then(|| {
                let first_placed = end;
                end += mesh.mesh.positions.len() as u32;
                RasterJob {
                    count: mesh.mesh.triangles.len() as u32,
                    surface,
                    first_word: self.pool.find(mesh.mesh.revision()).indices,
                    first_placed,
                    ..Default::default()
                }
            })
        };
        self.taken = stage.cast.meshes.iter().zip(0..).map(job).collect();
    }

    pub fn is_used(&self) -> bool {
        self.buffers.is_some()
    }

    pub fn casts_shadow_of(&self, surface: usize) -> bool {
        self.taken[surface].is_some()
    }

    pub fn shows(&self, stage: &Stage, surface: usize) -> bool {
        self.casts_shadow_of(surface) && !has_look(&stage.cast.meshes[surface])
    }

    /// Places the vertices. No details may be bound.
    pub fn place(&mut self, commands: &mut Commands, stage: &Stage) -> Result<(), GpuError> {
        let Some([pool, placed]) = &self.buffers else { return Ok(()) };
        let mut by_variant = HashMap::<_, Jobs>::new();
        for job in self.taken.iter().flatten() {
            let mesh = &stage.cast.meshes[job.surface as usize];
            by_variant.entry(Variant::of(mesh, false)).or_default().push(RasterJob {
                count: mesh.mesh.positions.len() as u32,
                first_word: self.pool.find(mesh.mesh.revision()).vertices,
                ..*job
            });
        }
        commands.bind(2, pool).bind(3, placed).set("FORM", 0).set("POSED", false);
        for (variant, jobs) in by_variant {
            let kernel = self.vertices.entry(variant).or_insert_with_key(|variant| {
                let mut kernel = Kernel::new(commands.gpu(), &VERTICES);
                kernel.replace_files(variant.files());
                kernel
            });
            let groups = jobs.bind(commands)?;
            commands.dispatch("vertices", kernel, groups);
        }
        Ok(())
    }

    /// Draws into the depths and the samples that are bound.
    fn rasterise(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        views: &[View],
        size: [u32; 2],
        casts_shadow: bool,
    ) -> Result<(), GpuError> {
        let mut jobs = Jobs::default();
        for (job, corners) in self.taken.iter().zip(&stage.cast.corners) {
            let Some(job) =
                job.filter(|job| casts_shadow || self.shows(stage, job.surface as usize))
            else {
                continue;
            };
            for (own, view) in views.iter().zip(0..).filter(|(own, _)| own.left_out != job.surface)
            {
                if corners.is_none_or(|corners| !is_outside(&corners, own.clip_from_world)) {
                    jobs.push(RasterJob { view, ..job });
                }
            }
        }
        let Some([pool, placed]) = self.buffers.as_ref().filter(|_| jobs.groups > 0) else {
            return Ok(());
        };
        let (gpu, side) = (commands.gpu().clone(), size[0].max(size[1]));
        let pieces =
            self.pieces[usize::from(casts_shadow)].fit::<UVec4>(&gpu, 1 + PIECES_A_TEXEL * side)?;
        let groups = jobs.bind(commands)?;
        commands.bind(2, pool).bind(3, placed).bind(6, &pieces);
        commands.set("CASTS_SHADOW", casts_shadow);
        let (name, rounds) =
            if casts_shadow { ("computed_shadows", 1) } else { ("computed_gbuffer", 2) };
        for describes in 0..rounds {
            commands.encoder().clear_buffer(&pieces, 0, Some(4));
            for (draws_pieces, groups) in [(0, groups), (1, [side, 8, 1])] {
                let round = RasterRound { size: size.into(), describes, draws_pieces };
                commands.bind(0, &gpu.uniform(&round)).dispatch(name, &mut self.triangles, groups);
            }
        }
        Ok(())
    }

    /// Draws an atlas of this size, joins it with the one that is `drawn`, and sets it for the passes that read it.
    pub fn draw_shadows(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        views: &[View],
        (size, drawn): ([u32; 2], &wgpu::TextureView),
    ) -> Result<(), GpuError> {
        if self.is_used() {
            let gpu = commands.gpu().clone();
            let depths = self.shadows.fit::<u32>(&gpu, area(size))?;
            commands.encoder().clear_buffer(&depths, 0, None);
            commands.bind(4, &depths).bind(5, &self.spare.fit::<Vec4>(&gpu, 1)?);
            self.rasterise(commands, stage, views, size, true)?;
            let atlas = self.atlas.fit(&gpu, size);
            commands.bind(0, atlas).bind(1, drawn).bind(binding::SHADOW_ATLAS, atlas);
            commands.dispatch("computed_shadows", &mut self.join, tiles(size));
        }
        Ok(())
    }

    /// Sets the picture's samples for the passes that read them, and draws them if it has a view.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        clip_from_world: Option<Mat4>,
    ) -> Result<(), GpuError> {
        let gpu = commands.gpu().clone();
        let pixels = if self.is_used() { area(stage.size()) } else { 1 };
        let depths = self.depths.fit::<Vec4>(&gpu, pixels)?;
        let samples = self.samples.fit::<[Vec4; 4]>(&gpu, pixels)?;
        commands.bind(binding::COMPUTED_DEPTHS, &depths).bind(binding::COMPUTED_SAMPLES, &samples);
        commands.set("HAS_COMPUTED", self.is_used());
        if !self.is_used() {
            return Ok(());
        }
        commands.encoder().clear_buffer(&depths, 0, None);
        commands.bind(4, &depths).bind(5, &samples);
        let view = clip_from_world.map(|clip_from_world| View { clip_from_world, left_out: NONE });
        self.rasterise(commands, stage, view.as_slice(), stage.size(), false)
    }
}
