//! Marches each pixel's ray through the volumes, up to the meshes.
//!
//! Empty cells of the index are crossed in one step, and the rest in steps of one to three voxels.
//! The four depth samples of a pixel share one march and each stop at their own surface, so an
//! edge has no halo. Overlapping volumes are summed at each step.
//!
//! Light that scatters once is exact but for the light cache's resolution, and takes the meshes'
//! shadows. Light that scatters more is an estimate: a point's openness is taken as the chance that
//! light escapes from it, which makes repeated scattering a geometric series. That is exact for thin
//! smoke, and for a white cloud in a uniform environment.

use hotwork_gpu::{Bindings, Gpu, Kernel, Shader, shader};

use super::gbuffer::GBuffer;
use super::{Context, LIGHTING, Target, tiles};

pub(super) static SHADER: Shader = shader!("march.wgsl", LIGHTING);

pub(super) struct March {
    kernel: Kernel,
    pub scattered: Target,
    pub transmittance: Target,
}

impl March {
    pub fn new(gpu: &Gpu) -> Self {
        let target = || Target::storage(gpu, wgpu::TextureFormat::Rgba32Float);
        Self { kernel: Kernel::new(gpu, &SHADER), scattered: target(), transmittance: target() }
    }

    pub fn run(&mut self, context: &Context, gbuffer: &GBuffer, lighting: &Bindings) {
        if context.stage.volumes.is_empty() {
            return;
        }
        self.scattered.fit(context.gpu, context.size());
        self.transmittance.fit(context.gpu, context.size());
        let bindings = (context.uniforms().and(context.volumes.bindings()).and(lighting.clone()))
            .and(gbuffer.depths())
            .texture(1, &self.scattered.view)
            .texture(2, &self.transmittance.view);
        self.kernel.run(&context.stage.volume_constants(), &bindings, tiles(context.size()));
    }
}
