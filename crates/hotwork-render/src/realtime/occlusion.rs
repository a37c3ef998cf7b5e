//! Ambient occlusion by horizons in the depth buffer (after Bavoil, Sainz and Dimitrov 2008).
//!
//! It knows only what the camera sees, and only within a fifth of the picture's radius.

use hotwork_gpu::{Gpu, Kernel, Shader, shader};

use super::gbuffer::GBuffer;
use super::{COMMON, Context, Target, tiles};

pub(super) static SHADER: Shader = shader!("occlusion.wgsl", COMMON);

pub(super) struct Occlusion {
    kernel: Kernel,
    pub open_share: Target,
}

impl Occlusion {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            kernel: Kernel::new(gpu, &SHADER),
            open_share: Target::storage(gpu, wgpu::TextureFormat::Rg32Float),
        }
    }

    pub fn run(&mut self, context: &Context, gbuffer: &GBuffer) {
        if context.stage.surfaces.is_empty() {
            return;
        }
        let size = context.size().map(|side| side.div_ceil(2));
        self.open_share.fit(context.gpu, size);
        let bindings = context.uniforms().and(gbuffer.all()).texture(2, &self.open_share.view);
        self.kernel.run(&[], &bindings, tiles(size));
    }
}
