//! Sprites, which a compute shader lays over the finished picture of either mode.
//!
//! Each is an ellipse that is widened by the pixel's filter and dimmed to match (after Zwicker et al. 2001),
//! so one far smaller than a pixel keeps its light and does not flicker. They are blended by optical
//! depth, in whole numbers, so their order does not matter. They come after the blend with the picture
//! before, and so leave no ghost.

use std::collections::HashMap;

use glam::{Vec2, Vec4};
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel, Shader, shader, shared_struct};
use hotwork_record::Form;

use super::raster::Variant;
use super::{LAYERS, LIGHTING};
use crate::black_body_cd_m2;
use crate::shaders::SCENE;
use crate::stage::Stage;
use crate::surfaces::{DEFORM, LOOK, copy_count};
use crate::target::{Store, area, tiles};

pub(super) static SHADER: Shader = shader!("sprites.wgsl", LIGHTING, LAYERS, DEFORM, LOOK);
pub(super) static OVER: Shader = shader!("sprites_over.wgsl", SCENE);

/// A few sprites may be large, so each is shared among threads up to about this many in all.
const THREADS: u32 = 1 << 17;
const MOST_LANES: u32 = 512;

shared_struct! {
    pub(crate) struct Splatting {
        half_size: Vec2,
        surface: u32,
        count: u32,
        lanes: u32,
        unit: f32,
    }
}

pub(super) struct Splatter {
    pub kernels: HashMap<Variant, Kernel>,
    over: Kernel,
    sums: Store,
    covered: Store,
}

impl Splatter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            kernels: HashMap::new(),
            over: Kernel::new(gpu, &OVER),
            sums: Store::default(),
            covered: Store::default(),
        }
    }

    /// Returns `picture` with the frame's sprites over it.
    pub fn run(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        picture: wgpu::Buffer,
    ) -> Result<wgpu::Buffer, GpuError> {
        let (gpu, size) = (commands.gpu().clone(), stage.size());
        let all =
            stage.cast.meshes.iter().zip(0..).filter_map(|(mesh, surface)| match &mesh.form {
                Form::Sprites(sprites) => Some((mesh, surface, sprites.emitter.kelvin)),
                _ => None,
            });
        let peaks = all.clone().map(|(mesh, _, [born, dying])| {
            (black_body_cd_m2(born.max(dying)) + mesh.material.emission_cd_m2).max_element()
        });
        let Some(peak_cd_m2) = peaks.reduce(f32::max) else { return Ok(picture) };
        // Fine enough for the dimmest that shows, with room for a thousand of the brightest in a pixel.
        let unit = (stage.white_cd_m2() / 8192.0).max(peak_cd_m2 / 4e6);
        commands.bind(1, &self.sums.fit::<[u32; 4]>(&gpu, area(size))?);
        for (mesh, surface, _) in all {
            let (count, variant) = (copy_count(mesh), Variant::of(mesh, true));
            let half_size =
                mesh.mesh.positions.last().map_or(Vec2::ZERO, |corner| corner.truncate());
            let lanes = (THREADS / count.max(1)).clamp(1, MOST_LANES);
            commands.bind(0, &gpu.uniform(&Splatting { half_size, surface, count, lanes, unit }));
            variant.constants().for_each(|(name, value)| _ = commands.set(name, value));
            let kernel = self.kernels.entry(variant).or_insert_with_key(|variant| {
                let mut kernel = Kernel::new(&gpu, &SHADER);
                kernel.replace_files(variant.files());
                kernel
            });
            let groups = (count * lanes).div_ceil(64);
            commands.dispatch("sprites", kernel, [groups.min(4096), groups.div_ceil(4096), 1]);
        }
        let covered = self.covered.fit::<Vec4>(&gpu, area(size))?;
        commands.bind(0, &gpu.uniform(&Vec4::splat(unit))).bind(2, &picture).bind(3, &covered);
        commands.dispatch("sprites", &mut self.over, tiles(size));
        Ok(covered)
    }
}
