//! Draws the meshes' depth, normal, temperature and number, at four samples a pixel.
//!
//! Meshes that have a look or are not rigid follow in a second pass, with two more targets.

use glam::Mat4;
use hotwork_gpu::{Commands, Gpu, GpuError};

use super::meshes::{MeshStore, begin_pass};
use super::raster::{DEPTH_FORMAT, FORMATS, Pass, SAMPLES};
use crate::shaders::binding;
use crate::stage::Stage;
use crate::target::Target;

pub(super) struct GBuffer {
    depths: Target,
    colors: [Target; 3],
    /// The card's own rasteriser drew nothing in the last frame, so its depths need no clearing.
    is_clear: bool,
}

impl GBuffer {
    pub fn new(gpu: &Gpu) -> Self {
        let target =
            |format| Target::new(gpu, format, SAMPLES, wgpu::TextureUsages::RENDER_ATTACHMENT);
        Self { depths: target(DEPTH_FORMAT), colors: FORMATS.map(target), is_clear: false }
    }

    /// A target that the frame has no use for is one pixel.
    pub fn bind(&mut self, commands: &mut Commands, stage: &Stage) {
        let gpu = commands.gpu().clone();
        let size = |is_used: bool| if is_used { stage.size() } else { [1; 2] };
        let (any, full) = (
            !stage.surfaces.is_empty(),
            stage.cast.meshes.iter().any(|mesh| Pass::Full.draws(mesh)),
        );
        let [samples, looks, motions] = &mut self.colors;
        commands
            .bind(binding::DEPTHS, self.depths.fit(&gpu, size(any)))
            .bind(binding::GBUFFER, samples.fit(&gpu, size(any)))
            .bind(binding::LOOKS, looks.fit(&gpu, size(full)))
            .bind(binding::SHIFTS, motions.fit(&gpu, size(full)));
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        meshes: &mut MeshStore,
        clip_from_world: Mat4,
    ) -> Result<(), GpuError> {
        let lists = [Pass::Plain, Pass::Full].map(|pass| meshes.list(commands, stage, pass));
        let is_idle = lists.iter().all(Vec::is_empty);
        let clears = !(std::mem::replace(&mut self.is_clear, is_idle) && is_idle);
        let colors = self.colors.each_ref().map(|target| &target.view);
        // A card that rasterises slowly also clears slowly, and its colours are read only where it has a depth.
        let kept = if meshes.computed.is_used() { colors.len() } else { 0 };
        let passes = [
            (clears, &colors[..1], (kept, false)),
            (!lists[1].is_empty(), &colors[..], (kept.max(1), true)),
        ];
        for ((is_needed, colors, keeps), draws) in passes.into_iter().zip(&lists) {
            if is_needed {
                let mut begun = begin_pass(commands, "gbuffer", (colors, &self.depths.view), keeps);
                meshes.draw(&mut begun, draws, clip_from_world, 0);
            }
        }
        meshes.computed.draw(commands, stage, Some(clip_from_world))
    }
}
