//! Lights the surfaces and puts the picture together. Light that bounces between meshes is left out.

use hotwork_gpu::{Bindings, Gpu, Kernel, Shader, shader};

use super::gbuffer::GBuffer;
use super::march::March;
use super::occlusion::Occlusion;
use super::{Context, LIGHTING, tiles};
use crate::shaders::SURFACE;

pub(super) static SHADER: Shader = shader!("shade.wgsl", LIGHTING, SURFACE);

pub(super) struct Shade {
    kernel: Kernel,
}

impl Shade {
    pub fn new(gpu: &Gpu) -> Self {
        Self { kernel: Kernel::new(gpu, &SHADER) }
    }

    /// Adds one frame to `sums`.
    pub fn run(
        &mut self,
        context: &Context,
        gbuffer: &GBuffer,
        march: &March,
        occlusion: &Occlusion,
        lighting: &Bindings,
        sums: &wgpu::Buffer,
    ) {
        let bindings = (context.uniforms().and(context.surfaces()).and(context.volumes.sampler()))
            .and(lighting.clone())
            .and(gbuffer.all())
            .texture(2, &occlusion.open_share.view)
            .texture(3, &march.scattered.view)
            .texture(4, &march.transmittance.view)
            .buffer(5, sums);
        let [one_volume, _] = context.stage.volume_constants();
        let constants = [one_volume, ("HAS_VOLUMES", f64::from(!context.stage.volumes.is_empty()))];
        self.kernel.run(&constants, &bindings, tiles(context.size()));
    }
}
