//! Draws on the browser's WebGPU device, and reads the picture back without blocking.

use hotwork_gpu::{Gpu, GpuError};
use hotwork_record::Frame;
use hotwork_render::{Picture, RenderError, Renderer};
use hotwork_viewer::reel::Rounds;
use hotwork_viewer::talk::{Drawn, Shot};
use wasm_bindgen::JsValue;

pub struct Easel {
    gpu: Gpu,
    renderer: Renderer,
    rounds: Rounds,
    dropped: Vec<String>,
}

impl Easel {
    pub async fn open() -> Result<Self, GpuError> {
        let gpu = Gpu::open_async().await?;
        let (rounds, dropped) = Default::default();
        Ok(Self { renderer: Renderer::new(&gpu), gpu, rounds, dropped })
    }

    /// Only in `realtime`: the path tracer waits for each of its dispatches, which a browser cannot.
    pub async fn draw(
        &mut self,
        frame: Frame,
        shot: &Shot,
        look: u64,
    ) -> Result<Drawn, RenderError> {
        let settings = self.rounds.settings(shot, look, self.gpu.is_software());
        let buffer = self.renderer.present(&frame, &settings)?;
        let [width, height] = settings.size.map(u64::from);
        let bytes = self.read(&buffer, 4 * width * height).await?;
        let picture = Picture {
            size: settings.size,
            pixels: Vec::new(),
            white_cd_m2: 1.0,
            alpha: None,
            depth_m: None,
            developed: Some(bytes),
            legend: frame.legend,
        };
        self.dropped.extend(self.renderer.take_warnings());
        let adapter = format!("This browser {}", self.gpu.adapter_name()).trim_end().to_owned();
        Ok(Drawn {
            adapter,
            dropped: self.dropped.clone(),
            ..self.rounds.finish(picture, &settings)
        })
    }

    async fn read(&self, buffer: &wgpu::Buffer, size: u64) -> Result<Vec<u8>, GpuError> {
        let staging = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.gpu.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size));
        let mapped = js_sys::Promise::new(&mut |resolve, reject| {
            staging.map_async(wgpu::MapMode::Read, .., move |result| {
                // A promise's own functions do not throw.
                let _ = if result.is_ok() { resolve } else { reject }.call0(&JsValue::NULL);
            });
        });
        let mapped = wasm_bindgen_futures::JsFuture::from(mapped).await;
        self.gpu.check()?;
        let lost = || GpuError::Failed("it was lost".into());
        mapped.map_err(|_| lost())?;
        let bytes = staging.get_mapped_range(..).map_err(|_| lost())?.to_vec();
        // The browser would otherwise keep its memory until it collects garbage.
        staging.destroy();
        Ok(bytes)
    }
}
