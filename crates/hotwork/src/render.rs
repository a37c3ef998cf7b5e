//! Pictures of a scene, a recording, a mesh or a volume.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hotwork_core::Staged;
use hotwork_record::{Frame, RenderMode, Tick};
use hotwork_render::{Picture, Settings};
use hotwork_vdb::{ReadOptions, Sequence};

use crate::film::{Encoder, Ffmpeg, Mp4, Studio, hold_camera, steady_camera, warn_if_dwarfed};
use crate::shots::{Shots, Wanted};
use crate::source::{Source, has_extension};
use crate::{Error, Monitor, Quality, image};

/// Four seconds of film.
const TURNTABLE_FRAMES: RangeInclusive<i64> = 0..=95;

/// How a picture is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// A march through the volumes, corrected by a few traced paths.
    #[default]
    Realtime,
    /// An unbiased path tracer.
    Reference,
}

/// What [`render`] draws, and how. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderOptions {
    /// The method.
    pub mode: Mode,
    /// Width and height in pixels, each from 1 to 8192.
    pub size: [u32; 2],
    /// Paths a pixel in [`Mode::Reference`], 64 if none. Accumulated frames in [`Mode::Realtime`]: if none,
    /// 4 in a sequence, and in a lone picture from 4 to 64 by its size and the adapter.
    pub spp: Option<u32>,
    /// Chooses the random numbers. Equal seeds give equal pictures on one adapter.
    pub seed: u32,
    /// The moment to draw; the start if none, and the end if infinite.
    pub time_s: Option<f64>,
    /// Draws these frames in place of one moment: of a run's film, counted from 0, or of a numbered
    /// sequence of volumes. A range that reaches past the last frame ends there.
    pub frames: Option<RangeInclusive<i64>>,
    /// `KEY=VALUE` overrides for a scene.
    pub overrides: Vec<String>,
    /// Which grid of a bare volume to draw.
    pub grid: Option<String>,
    /// How to read a bare volume, such as the size of raw voxels. The type is that of `hotwork-vdb`.
    pub volume: ReadOptions,
    /// The length of one unit of a bare mesh whose format states none.
    pub unit_m: Option<f64>,
    /// Draws one moment from all sides: the camera goes once around its target in
    /// [`RenderOptions::frames`], or else in 96 frames.
    pub turntable: bool,
    /// Leaves the background out and writes an alpha, by which the colour of an `.exr` is multiplied.
    pub alpha: bool,
    /// Writes the channel `Z` of an `.exr`: metres ahead of the camera, and infinity where there is nothing.
    pub depth: bool,
    /// Settings that take the place of the scene's.
    pub quality: Quality,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Realtime,
            size: [1280, 720],
            spp: None,
            seed: 0,
            time_s: None,
            frames: None,
            overrides: Vec::new(),
            grid: None,
            volume: ReadOptions::default(),
            unit_m: None,
            turntable: false,
            alpha: false,
            depth: false,
            quality: Quality::default(),
        }
    }
}

/// What [`render`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rendered {
    /// The name of the graphics adapter.
    pub adapter: String,
    /// Time spent drawing, with uploads, shader compilation and read-back but without files.
    pub render_seconds: f64,
    /// The samples a pixel that were taken.
    pub spp: u32,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// The GPU's time in each pass over all the pictures, if the adapter can tell. Passes may change
    /// between releases.
    pub pass_seconds: Vec<(String, f64)>,
    /// The most of the GPU's memory that the volumes' bricks and their index took.
    pub volume_bytes: u64,
    /// The luminance that the last picture was exposed for, as that of white paper.
    pub white_cd_m2: f64,
}

/// Draws `input` into `output`, which it replaces whole or not at all.
///
/// A `.png` is tone-mapped, and an `.exr` is linear RGB in cd/m². With [`RenderOptions::frames`] they
/// are numbered at the `####` in their name, or else at its end. An `.mp4` is a film, and needs ffmpeg.
pub fn render(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &RenderOptions,
    monitor: &mut dyn Monitor,
) -> Result<Rendered, Error> {
    let (input, output) = (input.as_ref(), output.as_ref());
    let ffmpeg = check_output(output)?;
    check_channels(output, options)?;
    options.quality.check(input)?;
    let frames = options.frames.clone().or(ffmpeg.map(|_| i64::MIN..=i64::MAX));
    let wanted = match (frames.filter(|_| !options.turntable), options.time_s) {
        (Some(frames), None) => Wanted::Frames(frames),
        (None, time_s) if time_s.is_none_or(|time_s| time_s >= 0.0) => {
            Wanted::Moment(Tick::from_seconds(time_s.unwrap_or(0.0)))
        }
        (None, _) => {
            return Err(
                Error::input(input, "`--time` is before the start").with_mend("give 0 s or more")
            );
        }
        (Some(_), Some(_)) => {
            return Err(Error::input(
                output,
                "`--time` picks one picture, but frames were asked for",
            )
            .with_mend("leave it out"));
        }
    };
    let until = if let Wanted::Moment(tick) = wanted { Some(tick) } else { None };
    let source = Source::open(input, options, until, monitor)?;
    let mut shots = Shots::of(&source, input, options, &wanted, monitor)?;
    if options.turntable {
        shots = shots.turntable(
            options.frames.clone().unwrap_or(TURNTABLE_FRAMES),
            options.size,
            input,
        )?;
    }
    let count = shots.count();

    let (mode, usual_spp) = match options.mode {
        Mode::Realtime => (RenderMode::Realtime, 4),
        Mode::Reference => (RenderMode::Reference, 64),
    };
    let mut settings = Settings {
        mode,
        size: options.size,
        spp: options.spp.unwrap_or(usual_spp),
        seed: options.seed,
        alpha: options.alpha,
        depth: options.depth,
        develop: !has_extension(output, "exr"),
        ..Default::default()
    };
    let camera =
        if count > 1 { Some(steady_camera(&mut shots.frame, count, settings.size)?) } else { None };
    let mut film = ffmpeg
        .map(|ffmpeg| Mp4::new(ffmpeg, output, settings.size, shots.fps).map(Box::new))
        .transpose()?;
    let mut studio: Option<Studio> = None;
    let mut rendered = Rendered {
        adapter: String::new(),
        render_seconds: 0.0,
        spp: settings.spp,
        files: Vec::new(),
        pass_seconds: Vec::new(),
        volume_bytes: 0,
        white_cd_m2: 0.0,
    };
    let mut all_empty = true;
    let mut last = None;
    let mut gases = crate::gas::Gases::default();

    for (index, number) in shots.numbers.clone().enumerate() {
        // The file is read before the adapter is opened, so that its faults are named on any machine.
        let mut frame = (shots.frame)(index)?;
        if index == 0 {
            warn_if_dwarfed(&frame, monitor);
        }
        camera.inspect(|camera| hold_camera(&mut frame, *camera));
        options.quality.apply(&mut frame.view.quality);
        let staged = match (&film, &wanted) {
            (Some(_), _) => None,
            (None, Wanted::Moment(_)) if !options.turntable => {
                Some(Staged::new(output).map_err(Error::of_output)?)
            }
            (None, _) => Some(Staged::new(&numbered(output, number)).map_err(Error::of_output)?),
        };
        let studio = match &mut studio {
            Some(studio) => studio,
            none => {
                let studio = none.insert(Studio::open(input)?);
                options
                    .quality
                    .volume_bytes
                    .inspect(|bytes| studio.renderer.limit_volume_bytes(*bytes));
                if options.spp.is_none() && mode == RenderMode::Realtime && count == 1 {
                    settings.spp = still_frames(options.size, studio.gpu.is_software());
                    rendered.spp = settings.spp;
                }
                studio
            }
        };
        if let Source::Run(recording) = &source {
            gases.fill(&mut frame, (recording, input), &studio.gpu, monitor)?;
        }
        all_empty = all_empty && is_empty(&frame);

        let started = Instant::now();
        let is_gap = !options.turntable && source.repeats(number);
        let picture = match last.take().filter(|_| is_gap) {
            Some(picture) => last.insert(picture),
            None => last.insert(studio.draw(&frame, &settings, (index, count), monitor)?),
        };
        rendered.render_seconds += started.elapsed().as_secs_f64();
        studio.gpu.adapter_name().clone_into(&mut rendered.adapter);
        rendered.white_cd_m2 = picture.white_cd_m2.into();
        rendered.volume_bytes = rendered.volume_bytes.max(studio.renderer.volume_bytes());
        if let Some(film) = &mut film {
            film.push(picture)?;
        }
        rendered.files.extend(staged.map(|staged| save(picture, staged)).transpose()?);
    }
    if let Some(studio) = &mut studio {
        let passes =
            studio.renderer.take_pass_seconds().map_err(|error| Error::of_render(input, error))?;
        rendered.pass_seconds =
            passes.into_iter().map(|(name, time)| (name.into(), time)).collect();
    }
    if let Some(film) = film {
        film.finish()?.replace().map_err(Error::of_output)?;
        rendered.files.push(output.to_owned());
    }
    if all_empty {
        let nothing = match &source {
            Source::Run(recording) if !recording.cell().gases.is_empty() => {
                "its gas is clean air at that moment; give a later `--time`, or the gas a `warm_up`"
            }
            _ => "there is nothing to draw: no mesh, and no voxel above zero in the chosen grid",
        };
        monitor.warning(&format!("{}: {nothing}", input.display()));
    }
    Ok(rendered)
}

/// A lone picture has no history to draw on, so it takes as many frames as its adapter does quickly.
pub(crate) fn still_frames([width, height]: [u32; 2], is_software: bool) -> u32 {
    let (pixels, most) = if is_software { (1 << 21, 32) } else { (1 << 27, 64) };
    (pixels / (width.saturating_mul(height)).max(1)).clamp(4, most)
}

pub(crate) fn is_empty(frame: &Frame) -> bool {
    let has_air =
        frame.view.sky.is_some() || frame.view.fog.is_some() || frame.environment_map.is_some();
    let grids =
        frame.volumes.iter().flat_map(|volume| volume.fields.emission.iter().chain([&volume.grid]));
    frame.meshes.is_empty()
        && !has_air
        && grids.into_iter().all(|grid| grid.stats().max.is_none_or(|[most, ..]| most <= 0.0))
}

fn check_channels(output: &Path, options: &RenderOptions) -> Result<(), Error> {
    if options.depth && !has_extension(output, "exr") {
        Err(Error::input(output, "cannot hold a depth")
            .with_mend("draw an .exr, or leave `--depth` out"))
    } else if options.alpha && has_extension(output, "mp4") {
        Err(Error::input(output, "cannot hold an alpha")
            .with_mend("draw `--frames` as .exr or .png files, or leave `--alpha` out"))
    } else {
        Ok(())
    }
}

/// Returns the encoder that a film needs.
fn check_output(output: &Path) -> Result<Option<Ffmpeg>, Error> {
    if output.is_dir() {
        Err(Error::input(output, "is a folder")
            .with_mend("name a file in it, such as `picture.png`"))
    } else if has_extension(output, "mp4") {
        let missing = |why| {
            Error::input(output, why).with_mend("install ffmpeg, or draw `--frames` as .png files")
        };
        Ffmpeg::find().map(Some).map_err(missing)
    } else if has_extension(output, "png") || has_extension(output, "exr") {
        Ok(None)
    } else {
        Err(Error::input(output, "is not a kind of picture that hotwork writes")
            .with_mend("end its name in .png, .exr or .mp4"))
    }
}

fn numbered(output: &Path, number: i64) -> PathBuf {
    if Sequence::is_pattern(output) {
        return Sequence::frame_path(output, number);
    }
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{number:04}."));
    name.push(output.extension().unwrap_or_default());
    output.with_file_name(name)
}

pub(crate) fn save(picture: &Picture, staged: Staged) -> Result<PathBuf, Error> {
    let target = staged.target().to_owned();
    let bytes = if has_extension(&target, "exr") {
        image::exr(picture).map_err(|error| Error::writing(&target, error))?
    } else {
        image::png(picture).map_err(|error| Error::writing(&target, error))?
    };
    std::fs::write(staged.path(), bytes).map_err(|error| Error::writing(&target, error))?;
    staged.replace().map_err(Error::of_output)?;
    Ok(target)
}
