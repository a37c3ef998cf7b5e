//! Exposure, bloom and the filmic curve on the GPU. `picture.rs` is their twin, and explains them.

use glam::UVec2;
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel, Shader, shader, shared_struct};

use crate::picture::{BLOOM, SMALLEST_BLURRED};
use crate::shaders::MATH;
use crate::target::{Store, Target, area, tiles};

static FILM: Shader = shader!("film.wgsl", MATH);
static BLOOM_LEVEL: Shader = shader!("bloom.wgsl", FILM);
static PRINT: Shader = shader!("print.wgsl", FILM);
static OVERLAY: Shader = shader!("overlay.wgsl", FILM);

#[cfg(test)]
pub(crate) const PROGRAMS: [&Shader; 3] = [&BLOOM_LEVEL, &PRINT, &OVERLAY];

#[cfg(test)]
pub(crate) const LAYOUTS: [hotwork_gpu::Layout; 1] = [Developing::LAYOUT];

shared_struct! {
    pub(crate) struct Developing {
        size: UVec2,
        gain: f32,
        bloom: f32,
    }
}

/// A target's format and samples, and whether the light is tone-mapped for it.
type OverlayKind = (wgpu::TextureFormat, u32, bool);

pub(crate) struct Darkroom {
    bloom: Kernel,
    print: Kernel,
    sampler: wgpu::Sampler,
    /// Each level on the way down, and on the way up.
    levels: Vec<[Target; 2]>,
    bytes: Store,
    overlay: Option<(OverlayKind, wgpu::RenderPipeline)>,
}

impl Darkroom {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            bloom: Kernel::new(gpu, &BLOOM_LEVEL),
            print: Kernel::new(gpu, &PRINT),
            sampler: gpu.linear_sampler(),
            levels: Vec::new(),
            bytes: Store::default(),
            overlay: None,
        }
    }

    fn expose(commands: &mut Commands, picture: &wgpu::Buffer, size: [u32; 2], white_cd_m2: f32) {
        let developing = Developing { size: size.into(), gain: white_cd_m2.recip(), bloom: BLOOM };
        let uniform = commands.gpu().uniform(&developing);
        commands.bind(0, &uniform).bind(1, picture);
    }

    /// Returns a buffer of red, green, blue and a byte of 255 for each pixel.
    pub fn develop(
        &mut self,
        commands: &mut Commands,
        picture: &wgpu::Buffer,
        size: [u32; 2],
        white_cd_m2: f32,
    ) -> Result<wgpu::Buffer, GpuError> {
        let gpu = commands.gpu().clone();
        Self::expose(commands, picture, size, white_cd_m2);
        let half = |size: &[u32; 2]| size.map(|side| side.div_ceil(2));
        let next = |size: &[u32; 2]| {
            (size[0].min(size[1]) as usize >= SMALLEST_BLURRED).then(|| half(size))
        };
        let sizes: Vec<_> = std::iter::successors(Some(half(&size)), next).collect();
        self.levels.resize_with(sizes.len(), || {
            [(); 2].map(|()| Target::storage(&gpu, wgpu::TextureFormat::Rgba16Float))
        });
        // The first pass reads neither of its textures, but something must be bound there.
        let mut last = self.levels[0][1].view.clone();
        commands.bind(3, &last).bind(5, &self.sampler);
        for (([down, _], size), number) in self.levels.iter_mut().zip(&sizes).zip(0_u32..) {
            commands
                .bind(2, &last)
                .bind(4, down.fit(&gpu, *size))
                .set("BLOOM_STAGE", number.min(1));
            commands.dispatch("develop", &mut self.bloom, tiles(*size));
            last = down.view.clone();
        }
        for ([down, up], size) in self.levels.iter_mut().zip(&sizes).rev().skip(1) {
            commands
                .bind(2, &down.view)
                .bind(3, &last)
                .bind(4, up.fit(&gpu, *size))
                .set("BLOOM_STAGE", 2);
            commands.dispatch("develop", &mut self.bloom, tiles(*size));
            last = up.view.clone();
        }
        let bytes = self.bytes.fit::<u32>(&gpu, area(size))?;
        commands.bind(3, &last).bind(4, &bytes).dispatch("develop", &mut self.print, tiles(size));
        Ok(bytes)
    }

    /// Blends the picture over `target` by its alpha.
    pub fn overlay(
        &mut self,
        commands: &mut Commands,
        picture: &wgpu::Buffer,
        (size, white_cd_m2): ([u32; 2], f32),
        target: &wgpu::TextureView,
        format: wgpu::TextureFormat,
        tone_maps: bool,
    ) {
        Self::expose(commands, picture, size, white_cd_m2);
        let kind = (format, target.texture().sample_count(), tone_maps);
        let kept = self.overlay.take().filter(|(known, _)| *known == kind);
        let (_, pipeline) = self
            .overlay
            .insert(kept.unwrap_or_else(|| (kind, overlay_pipeline(commands.gpu(), kind))));
        let group = commands.group(&pipeline.get_bind_group_layout(0), &[0, 1]);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color = [Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops,
        })];
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &color, ..Default::default() };
        let mut pass = commands.render_pass("overlay", descriptor);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn overlay_pipeline(gpu: &Gpu, (format, samples, tone_maps): OverlayKind) -> wgpu::RenderPipeline {
    use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
    let is_linear = format.is_srgb() || matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat);
    let constants = &[("TONE_MAPS", f64::from(tone_maps)), ("ENCODES", f64::from(!is_linear))];
    let module = &gpu.module(&OVERLAY);
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(OVERLAY.name),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                ..Default::default()
            },
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend,
                write_mask: wgpu::ColorWrites::ALL,
            })],
        }),
        multiview_mask: None,
        cache: None,
    })
}
