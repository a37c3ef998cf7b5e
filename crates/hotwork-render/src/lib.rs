//! Internal to hotwork, with no stable API: a frame as pixels.
//!
//! A [`Renderer`] draws a [`Frame`] in one of two modes, which share the scene's constants, the
//! surface model and the volumes' bricks. `realtime` rasterises and marches. `reference` traces
//! paths without bias, and is the judge of the other.

mod black_body;
mod camera;
mod lights;
mod picture;
mod realtime;
mod reference;
mod shaders;
mod stage;
mod volume;

use hotwork_gpu::{Gpu, GpuError};
use hotwork_record::{Film, Frame, RenderMode};

pub use black_body::black_body_cd_m2;
pub use camera::{frame_camera, outline_points};
pub use picture::Picture;

use realtime::RealtimeMode;
use reference::PathTracer;
use stage::Stage;
use volume::VolumeStore;

/// Why a frame could not be drawn.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The device failed or is too small.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The frame or the settings cannot be drawn. The text gives the cause and the mend.
    #[error("{0}")]
    Unfit(String),
    /// The progress callback asked to stop.
    #[error("drawing was cancelled")]
    Cancelled,
}

/// How to draw a frame.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The method.
    pub mode: RenderMode,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Paths a pixel in `reference`, accumulated frames in `realtime`.
    pub spp: u32,
    /// Chooses the random numbers. Equal seeds give equal pictures on one adapter.
    pub seed: u32,
}

/// Hears the share of a picture that is done, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> bool;

/// Draws frames. It keeps meshes, bricks and pipelines from one to the next.
pub struct Renderer {
    gpu: Gpu,
    volumes: VolumeStore,
    realtime: Option<RealtimeMode>,
    reference: PathTracer,
}

impl Renderer {
    /// The most samples a pixel.
    pub const MAX_SPP: u32 = 1 << 24;

    /// A renderer on this device.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            volumes: VolumeStore::new(gpu),
            realtime: None,
            reference: PathTracer::new(gpu),
        }
    }

    /// Draws a frame and reads it back.
    pub fn render(
        &mut self,
        frame: &Frame,
        settings: &Settings,
        progress: Progress,
    ) -> Result<Picture, RenderError> {
        check(frame, settings)?;
        self.volumes.hold(&frame.volumes)?;
        let stage = Stage::new(frame, &self.volumes, settings.size)?;
        let sums = match settings.mode {
            RenderMode::Realtime => {
                let realtime = self.realtime.get_or_insert_with(|| RealtimeMode::new(&self.gpu));
                realtime.draw(&stage, &self.volumes, settings, progress)?
            }
            RenderMode::Reference => {
                self.reference.draw(&stage, &self.volumes, settings, progress)?
            }
        };
        Ok(Picture::from_sums(
            settings.size,
            &self.gpu.read(&sums)?,
            settings.spp,
            stage.white_cd_m2,
        ))
    }

    /// How many bricks of 8³ voxels the GPU holds, and how many were ever sent to it.
    pub fn brick_counts(&self) -> (usize, usize) {
        self.volumes.brick_counts()
    }
}

fn check(frame: &Frame, settings: &Settings) -> Result<(), RenderError> {
    let [width, height] = settings.size;
    let limits = [
        ("pixels across the picture", width as usize, 1, Film::MAX_SIDE as usize),
        ("pixels down the picture", height as usize, 1, Film::MAX_SIDE as usize),
        ("samples a pixel", settings.spp as usize, 1, Renderer::MAX_SPP as usize),
        ("meshes", frame.meshes.len(), 0, Frame::MAX_MESHES),
        ("volumes", frame.volumes.len(), 0, Frame::MAX_VOLUMES),
        ("lights", frame.view.lights.len(), 0, hotwork_record::View::MAX_LIGHTS),
    ];
    match limits.into_iter().find(|(_, count, least, most)| !(least..=most).contains(&count)) {
        Some((what, count, least, most)) => {
            Err(RenderError::Unfit(format!("there are {count} {what}; use from {least} to {most}")))
        }
        None => Ok(()),
    }
}
