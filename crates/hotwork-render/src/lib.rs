//! Internal to hotwork, with no stable API: a frame as pixels.
//!
//! A [`Renderer`] draws a [`Frame`] in one of two modes, which share the scene's constants, the
//! surface model, the volumes' bricks and the path tracer. `realtime` rasterises, marches, and corrects a
//! guess at the indirect light by a few paths. `reference` traces paths without bias, and is its judge.

mod black_body;
mod camera;
mod denoise;
mod develop;
mod environment;
mod host;
mod legend;
mod lights;
mod phase;
mod picture;
mod realtime;
mod reference;
mod shaders;
mod sky;
mod stage;
mod surfaces;
mod tables;
mod target;
mod transport;
mod volume;

use glam::Vec4;
use hotwork_gpu::{Commands, Gpu, GpuError};
use hotwork_record::{Denoiser, Film, Frame, RenderMode};

pub use black_body::{black_body_cd_m2, black_body_color};
pub use camera::{axes as camera_axes, box_corners, frame_camera, outline_points, turned_camera};
pub use host::Host;
pub use picture::Picture;
pub use realtime::Picked;
pub use surfaces::world_from_mesh;
pub use volume::level_and_extinction;

use develop::Darkroom;
use realtime::{RealtimeMode, Take};
use reference::ReferenceMode;
use sky::Atmosphere;
use stage::{Props, Shot, Stage};

/// The frames of `realtime` that give a picture of `reference` its alpha, its depth and its denoiser's guide.
const GUIDE_FRAMES: u32 = 8;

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
    /// The frame is the next of a sequence, so the picture may draw on the last.
    pub follows: bool,
    /// Leaves the background out, and gives the picture an alpha.
    pub alpha: bool,
    /// Gives the picture its depths.
    pub depth: bool,
    /// Develops the picture on the GPU where it can, and then leaves its linear light and its alpha there.
    pub develop: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (follows, alpha, depth, develop) = Default::default();
        Self {
            mode: RenderMode::Realtime,
            size: [1280, 720],
            spp: 1,
            seed: 0,
            follows,
            alpha,
            depth,
            develop,
        }
    }
}

/// Hears the share of a picture that is done, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> bool;

/// Draws frames. It keeps meshes, bricks and pipelines from one to the next.
pub struct Renderer {
    gpu: Gpu,
    commands: Commands,
    props: Props,
    atmosphere: Atmosphere,
    realtime: Option<RealtimeMode>,
    reference: ReferenceMode,
    darkroom: Darkroom,
    /// The white that the sequence's fires have asked for so far.
    fire_white_cd_m2: f32,
    /// How many of the warnings have been handed out.
    told: usize,
}

impl Renderer {
    /// The most samples a pixel.
    pub const MAX_SPP: u32 = 1 << 24;

    /// A renderer on this device.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            commands: Commands::new(gpu, false),
            props: Props::new(gpu),
            atmosphere: Atmosphere::new(gpu),
            realtime: None,
            reference: ReferenceMode::new(gpu),
            darkroom: Darkroom::new(gpu),
            fire_white_cd_m2: 0.0,
            told: 0,
        }
    }

    /// The same, which also times its passes if the device can.
    pub fn timed(gpu: &Gpu) -> Self {
        let mut renderer = Self::new(gpu);
        renderer.set_timed(true);
        renderer
    }

    /// Starts or stops the timing of passes.
    pub fn set_timed(&mut self, timed: bool) {
        self.commands.set_timed(timed);
    }

    /// Volumes that need more memory than this are drawn coarser.
    pub fn limit_volume_bytes(&mut self, bytes: u64) {
        self.props.volumes.limit_bytes(bytes);
    }

    /// Sends the bricks that a frame's volumes need. Drawing the frame does so too.
    pub fn send_volumes(&mut self, frame: &Frame) -> Result<(), RenderError> {
        self.props.volumes.hold(frame, &mut self.props.warnings)
    }

    fn prepare<'a>(&mut self, frame: &'a Frame, shot: &Shot) -> Result<Stage<'a>, RenderError> {
        let stage = self.props.stage(frame, shot)?;
        self.props.bind(&mut self.commands, &stage)?;
        self.atmosphere.bind_depths(&mut self.commands, &stage);
        self.commands.submit();
        Ok(stage)
    }

    /// Through a sequence the exposure only ever closes for a fire, so that flames do not make it pump.
    fn white_cd_m2(&mut self, stage: &Stage, follows: bool) -> f32 {
        let fire = stage.metered_cd_m2[1];
        self.fire_white_cd_m2 = if follows { self.fire_white_cd_m2.max(fire) } else { fire };
        stage.exposed_cd_m2(self.fire_white_cd_m2)
    }

    /// Draws a frame and reads it back.
    pub fn render(
        &mut self,
        frame: &Frame,
        settings: &Settings,
        progress: Progress,
    ) -> Result<Picture, RenderError> {
        check(frame, settings)?;
        let &Settings { mode, size, spp, seed, follows, alpha, depth, develop } = settings;
        let shot = Shot { mode, size, transparent: alpha, samples: spp, viewpoint: None };
        let mut stage = self.prepare(frame, &shot)?;
        let white_cd_m2 = self.white_cd_m2(&stage, follows);
        let mut picture = Picture {
            size,
            pixels: Vec::new(),
            white_cd_m2,
            alpha: None,
            depth_m: None,
            developed: None,
            legend: frame.legend.clone(),
        };
        let colors = |pixels: &[Vec4]| pixels.iter().map(|pixel| pixel.truncate()).collect();

        let mut take = Take { frames: spp, seed, follows, host: None };
        let denoiser = frame.view.quality.denoiser.filter(|denoiser| *denoiser != Denoiser::None);
        let has_sprites = frame.meshes.iter().any(surfaces::is_sprites);
        let mut traced = None;
        if mode == RenderMode::Reference {
            let means = self.reference.draw(&mut self.commands, &stage, settings, progress)?;
            picture.pixels = colors(&means);
            if !(alpha || depth || denoiser.is_some() || has_sprites) {
                return Ok(picture);
            }
            traced = Some(means);
            stage = self.prepare(frame, &Shot { mode: RenderMode::Realtime, ..shot })?;
            take = Take { frames: GUIDE_FRAMES, follows: false, ..take };
        }

        let realtime = self.realtime.get_or_insert_with(|| RealtimeMode::new(&self.gpu));
        let (commands, warnings) = (&mut self.commands, &mut self.props.warnings);
        let mut progress = |share| progress(if traced.is_some() { 1.0 } else { share });
        let buffer = realtime.draw(
            commands,
            &stage,
            &mut self.atmosphere,
            &take,
            warnings,
            &mut progress,
        )?;
        picture.depth_m = depth.then(|| realtime.depths_m(commands, size)).transpose()?;
        if let (Some(traced), Some(denoiser)) = (&traced, denoiser) {
            realtime.denoise(commands, &buffer, (traced, spp), size, denoiser)?;
        }
        let mut buffer = buffer;
        if let Some(traced) = traced.as_ref().filter(|_| has_sprites && denoiser.is_none()) {
            let guide: Vec<Vec4> = commands.read(&buffer)?;
            let both: Vec<_> =
                traced.iter().zip(guide).map(|(light, own)| light.with_w(own.w)).collect();
            buffer = self.gpu.storage("the picture", &both)?;
        }
        let buffer = realtime.add_sprites(commands, &stage, buffer)?;
        let is_final = traced.is_none() || denoiser.is_some() || has_sprites;
        if develop && is_final {
            let bytes = self.darkroom.develop(commands, &buffer, size, white_cd_m2)?;
            (picture.pixels, picture.developed) = (Vec::new(), Some(commands.read(&bytes)?));
        } else {
            let pixels: Vec<Vec4> = commands.read(&buffer)?;
            if is_final {
                picture.pixels = colors(&pixels);
            }
            picture.alpha =
                alpha.then(|| pixels.iter().map(|pixel| pixel.w.clamp(0.0, 1.0)).collect());
        }
        if let Some(depths_m) = picture.depth_m.as_mut().filter(|_| has_sprites) {
            let sprites = frame.meshes.iter().filter(|mesh| surfaces::is_sprites(mesh));
            let parts: Vec<_> = sprites.map(|mesh| mesh.part).collect();
            for (depth_m, picked) in depths_m.iter_mut().zip(realtime.pick(commands, &stage, None)?)
            {
                let is_sprite = |picked: &Picked| parts.contains(&picked.part);
                *depth_m = picked
                    .filter(is_sprite)
                    .map_or(*depth_m, |sprite| sprite.depth_m.min(*depth_m));
            }
        }
        Ok(picture)
    }

    /// What lies at the middle of each pixel, row by row, and how it has moved since an `earlier` frame.
    pub fn pick(
        &mut self,
        frame: &Frame,
        earlier: Option<&Frame>,
        size: [u32; 2],
    ) -> Result<Vec<Option<Picked>>, RenderError> {
        let shot = Shot {
            mode: RenderMode::Realtime,
            size,
            samples: 1,
            transparent: false,
            viewpoint: None,
        };
        earlier
            .into_iter()
            .chain([frame])
            .try_for_each(|frame| check(frame, &Settings { size, ..Default::default() }))?;
        let earlier = earlier.map(|earlier| self.props.stage(earlier, &shot)).transpose()?;
        let stage = self.prepare(frame, &shot)?;
        let realtime = self.realtime.get_or_insert_with(|| RealtimeMode::new(&self.gpu));
        let earlier = earlier.as_ref().map(|stage| (&stage.cast.poses, stage.viewpoint));
        Ok(realtime.pick(&mut self.commands, &stage, earlier)?)
    }

    /// Says whether meshes are rasterised by compute shaders. By default they are on a card where that is faster.
    pub fn rasterise_by_compute(&mut self, is_wanted: bool) {
        self.realtime
            .get_or_insert_with(|| RealtimeMode::new(&self.gpu))
            .rasterise_by_compute(is_wanted);
    }

    /// How many shaders it has generated for materials.
    pub fn material_shader_count(&self) -> usize {
        self.realtime.as_ref().map_or(0, RealtimeMode::material_shader_count)
    }

    /// Submits the passes that draw and develop a frame in `realtime`, and does not wait for them on a card.
    /// Returns a buffer with red, green, blue and a byte of 255 for each pixel.
    pub fn present(
        &mut self,
        frame: &Frame,
        settings: &Settings,
    ) -> Result<wgpu::Buffer, RenderError> {
        check(frame, settings)?;
        let &Settings { size, spp, seed, follows, .. } = settings;
        let stage = self.prepare(
            frame,
            &Shot {
                mode: RenderMode::Realtime,
                size,
                transparent: false,
                samples: spp,
                viewpoint: None,
            },
        )?;
        let white_cd_m2 = self.white_cd_m2(&stage, follows);
        let take = Take { frames: spp, seed, follows, host: None };
        let realtime = self.realtime.get_or_insert_with(|| RealtimeMode::new(&self.gpu));
        let (commands, warnings) = (&mut self.commands, &mut self.props.warnings);
        let picture =
            realtime
                .draw(commands, &stage, &mut self.atmosphere, &take, warnings, &mut |_| true)?;
        let picture = realtime.add_sprites(commands, &stage, picture)?;
        let bytes = self.darkroom.develop(commands, &picture, size, white_cd_m2)?;
        commands.submit();
        Ok(bytes)
    }

    /// The GPU's time in each pass since the last call, if the renderer is timed.
    pub fn take_pass_seconds(&mut self) -> Result<Vec<(&'static str, f64)>, RenderError> {
        Ok(self.commands.take_seconds()?)
    }

    /// What the user should know, and has not been told before.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let warnings = &mut self.props.warnings;
        let told = self.told;
        for warning in warnings.split_off(told) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        self.told = warnings.len();
        warnings[told..].to_vec()
    }

    /// How many bricks of 8³ voxels the GPU holds, and how many were ever sent to it.
    pub fn brick_counts(&self) -> (usize, usize) {
        self.props.volumes.brick_counts()
    }

    /// The GPU's memory for the bricks and their index.
    pub fn volume_bytes(&self) -> u64 {
        self.props.volumes.bytes()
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
