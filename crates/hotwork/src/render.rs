//! Pictures of a scene, a recording, a mesh or a volume.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hotwork_core::Staged;
use hotwork_record::{Film, Frame, Playback, Recording, RenderMode, Tick, Timeline};
use hotwork_render::{Picture, Settings};
use hotwork_vdb::{ReadOptions, Sequence};

use crate::film::{Encoder, Ffmpeg, Mp4, Studio, steady_camera, warn_if_dwarfed};
use crate::source::{Source, has_extension, sequence_frame, volume_frame};
use crate::{Error, Monitor, image};

/// How a picture is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Shadow maps and a march through the volumes.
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
    /// Paths a pixel in [`Mode::Reference`], 64 if none. Accumulated frames in [`Mode::Realtime`], 4 if none.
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
    /// How to read a bare volume, such as the size of raw voxels.
    pub volume: ReadOptions,
    /// The length of one unit of a bare mesh whose format states none.
    pub unit_m: Option<f64>,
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
    let wanted =
        match (options.frames.clone().or(ffmpeg.map(|_| i64::MIN..=i64::MAX)), options.time_s) {
            (Some(frames), None) => Wanted::Frames(frames),
            (None, time_s) if time_s.is_none_or(|time_s| time_s >= 0.0) => {
                Wanted::Moment(Tick::from_seconds(time_s.unwrap_or(0.0)))
            }
            (None, _) => {
                return Err(Error::input(input, "`--time` is before the start")
                    .with_mend("give 0 s or more"));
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
    let count = shots.count();

    let (mode, usual_spp) = match options.mode {
        Mode::Realtime => (RenderMode::Realtime, 4),
        Mode::Reference => (RenderMode::Reference, 64),
    };
    let settings = Settings {
        mode,
        size: options.size,
        spp: options.spp.unwrap_or(usual_spp),
        seed: options.seed,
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
    };
    let mut all_empty = true;

    for (index, number) in shots.numbers.clone().enumerate() {
        // The file is read before the adapter is opened, so that its faults are named on any machine.
        let mut frame = (shots.frame)(index)?;
        if index == 0 {
            warn_if_dwarfed(&frame, monitor);
        }
        frame.view.camera = camera.unwrap_or(frame.view.camera);
        let staged = match (&film, &wanted) {
            (Some(_), _) => None,
            (None, Wanted::Moment(_)) => Some(Staged::new(output).map_err(Error::of_output)?),
            (None, Wanted::Frames(_)) => {
                Some(Staged::new(&numbered(output, number)).map_err(Error::of_output)?)
            }
        };
        let studio = match &mut studio {
            Some(studio) => studio,
            none => none.insert(Studio::open(input)?),
        };
        all_empty = all_empty && is_empty(&frame);

        let started = Instant::now();
        let picture = studio.draw(&frame, &settings, (index, count), monitor)?;
        rendered.render_seconds += started.elapsed().as_secs_f64();
        studio.gpu.adapter_name().clone_into(&mut rendered.adapter);
        if let Some(film) = &mut film {
            film.push(&picture)?;
        }
        rendered.files.extend(staged.map(|staged| save(&picture, staged)).transpose()?);
    }
    if let Some(film) = film {
        film.finish()?.replace().map_err(Error::of_output)?;
        rendered.files.push(output.to_owned());
    }
    if all_empty {
        let nothing =
            "there is nothing to draw: no mesh, and no voxel above zero in the chosen grid";
        monitor.warning(&format!("{}: {nothing}", input.display()));
    }
    Ok(rendered)
}

pub(crate) fn is_empty(frame: &Frame) -> bool {
    frame.meshes.is_empty()
        && frame
            .volumes
            .iter()
            .all(|volume| volume.grid.stats().max.is_none_or(|[most, ..]| most <= 0.0))
}

enum Wanted {
    Moment(Tick),
    Frames(RangeInclusive<i64>),
}

/// The pictures to draw.
struct Shots<'a> {
    numbers: RangeInclusive<i64>,
    fps: u32,
    /// By place among `numbers`.
    frame: Box<dyn FnMut(usize) -> Result<Frame, Error> + 'a>,
}

impl<'a> Shots<'a> {
    fn count(&self) -> usize {
        (self.numbers.end() - self.numbers.start()) as usize + 1
    }

    fn of(
        source: &'a Source,
        input: &'a Path,
        options: &'a RenderOptions,
        wanted: &Wanted,
        monitor: &mut dyn Monitor,
    ) -> Result<Self, Error> {
        let fps = Film::default().fps;
        match (source, wanted) {
            (Source::Run(recording), _) => Self::of_run(recording, input, wanted, monitor),
            (Source::Volume, Wanted::Moment(Tick::ZERO | Tick(u64::MAX))) => {
                Ok(Self { numbers: 0..=0, fps, frame: Box::new(move |_| volume_frame(input, options)) })
            }
            (Source::Volume, _) => Err(Error::input(input, "one volume file has only one moment")
                .with_mend("name a sequence, such as `smoke_####.vdb`, or draw it as one picture with no `--time`")),
            (Source::Sequence(sequence), _) => {
                let (first, last) = (sequence.at(i64::MIN).0, sequence.at(i64::MAX).0);
                let numbers = match wanted {
                    Wanted::Frames(frames) => overlap(frames, first..=last, input)?,
                    Wanted::Moment(tick) => {
                        let number = first.saturating_add((tick.seconds() * f64::from(fps) + 1e-3) as i64).min(last);
                        number..=number
                    }
                };
                let start = *numbers.start();
                Ok(Self { numbers, fps, frame: Box::new(move |index| sequence_frame(sequence, start + index as i64, options)) })
            }
        }
    }

    fn of_run(
        recording: &'a Recording,
        input: &'a Path,
        wanted: &Wanted,
        monitor: &mut dyn Monitor,
    ) -> Result<Self, Error> {
        let damaged = move |error| Error::input(input, error);
        let timeline = Timeline::of(recording).map_err(damaged)?;
        let (numbers, moment) = match *wanted {
            Wanted::Frames(ref frames) => {
                (overlap(frames, 0..=timeline.frames() as i64 - 1, input)?, None)
            }
            Wanted::Moment(tick) => {
                if tick > recording.end() && tick != Tick(u64::MAX) {
                    let end_s = recording.end().seconds();
                    monitor.warning(&format!(
                        "{}: the run ends at {end_s} s, so that moment is drawn",
                        input.display()
                    ));
                }
                (0..=0, Some(tick.min(recording.end())))
            }
        };
        let (start, fps) = (*numbers.start() as usize, timeline.fps());
        let mut playback = Playback::new(recording);
        let frame = move |index| {
            playback
                .frame(moment.unwrap_or_else(|| timeline.tick_of_frame(start + index)))
                .map_err(damaged)
        };
        Ok(Self { numbers, fps, frame: Box::new(frame) })
    }
}

fn overlap(
    wanted: &RangeInclusive<i64>,
    there: RangeInclusive<i64>,
    input: &Path,
) -> Result<RangeInclusive<i64>, Error> {
    let both = *wanted.start().max(there.start())..=*wanted.end().min(there.end());
    if both.is_empty() {
        let (first, last) = there.into_inner();
        return Err(Error::input(
            input,
            format_args!("has none of the frames {} to {}", wanted.start(), wanted.end()),
        )
        .with_mend(format!("give `--frames` within {first}-{last}")));
    }
    Ok(both)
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

fn save(picture: &Picture, staged: Staged) -> Result<PathBuf, Error> {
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
