//! Lights what lies behind the media, and sorts each pixel's samples into a near and a far layer.
//!
//! The lights are done here. For the environment, fires and light that has bounced there is only a guess,
//! which traced paths correct where there are any.

use glam::Vec4;
use hotwork_gpu::{Commands, Gpu, Kernel, Shader, shader, shared_struct};

use super::{COMMON, LIGHTING, SAMPLES};
use crate::shaders::{SURFACE, binding};
use crate::sky::TABLES;
use crate::target::{Target, tiles};

static SOFT_SHADOWS: Shader = shader!("soft_shadows.wgsl", LIGHTING);
pub(super) static SHADER: Shader = shader!("shade.wgsl", SAMPLES, SOFT_SHADOWS, SURFACE, TABLES);
pub(super) static HOST_DEPTH: Shader = shader!("host_depth.wgsl", COMMON);

shared_struct! {
    pub(crate) struct HostDepth {
        distance_from_depth: Vec4,
    }
}

pub(super) struct Shade {
    kernel: Kernel,
    host_kernel: Kernel,
    /// Near, far, guides and shapes.
    layers: [Target; 4],
    /// Depth buffers with one sample and with four, to bind where the host's is of the other kind.
    no_depths: [wgpu::TextureView; 2],
}

impl Shade {
    pub fn new(gpu: &Gpu) -> Self {
        let depths = |samples| {
            gpu.texture_2d(
                [1; 2],
                wgpu::TextureFormat::Depth32Float,
                samples,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            )
        };
        Self {
            kernel: Kernel::new(gpu, &SHADER),
            host_kernel: Kernel::new(gpu, &HOST_DEPTH),
            layers: [(); 4].map(|()| Target::storage(gpu, wgpu::TextureFormat::Rgba32Float)),
            no_depths: [1, 4].map(depths),
        }
    }

    fn fit(&mut self, commands: &mut Commands, size: [u32; 2]) {
        for (layer, number) in self.layers.iter_mut().zip(0..) {
            let view = layer.fit(commands.gpu(), size);
            commands.bind(number, view).bind(binding::LAYERS + number, view);
        }
    }

    pub fn run(&mut self, commands: &mut Commands, size: [u32; 2]) {
        self.fit(commands, size);
        commands.dispatch("shade", &mut self.kernel, tiles(size));
    }

    /// Takes the surfaces to be black, and where another program's depth buffer says. The guides stay zero.
    pub fn import(
        &mut self,
        commands: &mut Commands,
        size: [u32; 2],
        depths: Option<&wgpu::TextureView>,
        host: HostDepth,
    ) {
        self.fit(commands, size);
        let multisampled = depths.is_some_and(|view| view.texture().sample_count() > 1);
        let uniform = commands.gpu().uniform(&host);
        commands
            .bind(0, &self.layers[1].view)
            .bind(1, &self.layers[0].view)
            .bind(2, &self.layers[3].view);
        commands.bind(3, &uniform).bind(4, &self.no_depths[0]).bind(5, &self.no_depths[1]);
        if let Some(depths) = depths {
            commands.bind(4 + u32::from(multisampled), depths);
        }
        commands.set("HOST_MULTISAMPLED", multisampled).dispatch(
            "shade",
            &mut self.host_kernel,
            tiles(size),
        );
    }
}
