//! Draws the meshes' depth, normal, temperature and number, at four samples a pixel.

use glam::Mat4;
use hotwork_gpu::{Bindings, Gpu, Shader, shader};

use super::meshes::{self, DEPTH_FORMAT};
use super::{Context, Target, VERTEX};

pub(super) static SHADER: Shader = shader!("gbuffer.wgsl", VERTEX);

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Uint;
const SAMPLES: u32 = 4;

pub(super) struct GBuffer {
    pipeline: wgpu::RenderPipeline,
    depths: Target,
    samples: Target,
}

impl GBuffer {
    pub fn new(gpu: &Gpu) -> Self {
        let target =
            |format| Target::new(gpu, format, SAMPLES, wgpu::TextureUsages::RENDER_ATTACHMENT);
        Self {
            pipeline: meshes::pipeline(gpu, &SHADER, Some(FORMAT), SAMPLES),
            depths: target(DEPTH_FORMAT),
            samples: target(FORMAT),
        }
    }

    pub fn draw(&mut self, context: &Context, clip_from_world: Mat4) {
        self.depths.fit(context.gpu, context.size());
        self.samples.fit(context.gpu, context.size());
        let bindings = context.realtime().and(context.surfaces()).buffer(0, &context.temperatures);
        let group = bindings.group(context.gpu, &self.pipeline.get_bind_group_layout(0));
        context.gpu.submit(|encoder| {
            let mut pass = meshes::begin_pass(encoder, Some(&self.samples.view), &self.depths.view);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            context.meshes.draw(&mut pass, clip_from_world, Some);
        });
    }

    /// The depths, at binding 0.
    pub fn depths(&self) -> Bindings<'_> {
        Bindings::default().texture(0, &self.depths.view)
    }

    /// The depths, and the samples at binding 1.
    pub fn all(&self) -> Bindings<'_> {
        self.depths().texture(1, &self.samples.view)
    }
}
