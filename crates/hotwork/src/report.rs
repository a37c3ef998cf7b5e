//! Everything that is made from a recording: the film, the report and the curves.

use std::path::{Path, PathBuf};

use hotwork_record::{Cell, Playback, Recording, RenderMode, Severity, Tick, Timeline, channels};
use hotwork_render::{RenderError, Settings};
use hotwork_report::{Extras, Film, Report};

use crate::film::{
    Apng, Encoder, Ffmpeg, Mp4, Studio, hold_camera, steady_camera, warn_if_dwarfed,
};
use crate::folder::{Folder, RECORDING};
use crate::gas::{self, Gases};
use crate::render::is_empty;
use crate::source::open_recording;
use crate::{Error, ErrorKind, Monitor, image};

const HTML: &str = "report.html";
const JSON: &str = "report.json";
const PICTURE: &str = "picture.png";
const MP4: &str = "film.mp4";
const APNG: &str = "film.png";

/// The units in which results are shown to people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// °C and millimetres.
    Metric,
    /// °F and inches.
    Imperial,
}

/// What to make of a run. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// Draw the film and a picture. Without them, no graphics adapter is opened but to export a gas.
    pub film: bool,
    /// The units of the page and the verdict. JSON and CSV are always metric.
    pub units: Units,
    /// Gases that have a `checkpoint` go on from the one in the folder, and keep the frames before it.
    pub resume: bool,
    /// Keep to the wall clock, even with no controller or with one that the scene has in lockstep.
    pub realtime: bool,
    /// Open the links of the scene's `[plc]`.
    pub plc: bool,
    /// Fetch the job from the scene's `[mes]`, and post results there.
    pub mes: bool,
    /// Take the commands and the overrides of this recording, in place of a controller and an MES.
    pub replay: Option<PathBuf>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            film: true,
            units: Units::Metric,
            resume: false,
            realtime: false,
            plc: true,
            mes: true,
            replay: None,
        }
    }
}

/// What a run found and wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Some finding has the severity `fault`.
    pub has_fault: bool,
    /// The verdict in a few lines, for people. Its wording may change between releases.
    pub verdict: String,
    /// The text of `report.json`.
    pub report_json: String,
    /// The path of `report.html`.
    pub report: PathBuf,
    /// Every file that was written.
    pub files: Vec<PathBuf>,
}

/// Writes the report, curves and film of a recording into `folder`, as a run does.
///
/// Nothing is run, so of `options` only `film`, `units` and `resume` count.
pub fn report(
    recording: impl AsRef<Path>,
    folder: impl AsRef<Path>,
    options: &RunOptions,
    monitor: &mut dyn Monitor,
) -> Result<Outcome, Error> {
    let path = recording.as_ref();
    let recording = open_recording(path)?;
    let control = recording.control().map_err(|error| Error::input(path, error))?;
    let run = (recording.cell(), &control, recording.end());
    let mut folder = claim(folder.as_ref(), path, run, options, false)?;
    let outcome = write(&recording, path, &mut folder, options, monitor)?;
    if monitor.is_cancelled() { Err(film_was_stopped(&outcome)) } else { Ok(outcome) }
}

/// Takes the folder for a run of at least this length, once its gases are known to fit. The run is made
/// from the scene `source`, or else `source` is its recording, which stays.
pub(crate) fn claim(
    folder: &Path,
    source: &Path,
    (cell, control, end): (&Cell, &hotwork_record::ControlInfo, Tick),
    options: &RunOptions,
    records: bool,
) -> Result<Folder, Error> {
    gas::check(cell, source, options.film)?;
    if options.resume && cell.gases.iter().all(|gas| gas.checkpoint_s.is_none()) {
        return Err(Error::input(source, "has no gas with a `checkpoint` to resume from")
            .with_mend("give its `[[gas]]` one, such as \"10 s\", or leave `--resume` out"));
    }
    let mut names = file_names(cell, options);
    names.extend(hotwork_report::control_names(control));
    names.extend(gas::file_names(cell, end).into_iter().chain(records.then(|| RECORDING.into())));
    let stays = source.canonicalize().ok().filter(|_| !records);
    Folder::claim(folder, &names, &|name| {
        options.resume && gas::is_resumable(cell, name)
            || stays.is_some() && folder.join(name).canonicalize().ok() == stays
    })
}

pub(crate) fn film_was_stopped(outcome: &Outcome) -> Error {
    Error::new(
        ErrorKind::Cancelled,
        &outcome.report,
        "the film or the export was stopped, and the report is written without it",
    )
    .with_mend("`hotwork report` on the recording makes both")
}

/// The names that [`write`] may use.
fn file_names(cell: &Cell, options: &RunOptions) -> Vec<String> {
    let drawn: &[&str] = if options.film { &[PICTURE, MP4, APNG] } else { &[] };
    let fixed = [HTML, JSON].iter().chain(drawn).map(|name| name.to_string());
    fixed.chain(hotwork_report::csv_names(cell)).chain(hotwork_report::export_names(cell)).collect()
}

/// What was drawn, and why anything was not.
#[derive(Default)]
struct Drawn {
    picture: Option<PathBuf>,
    film: Option<PathBuf>,
    left_out: Vec<String>,
}

pub(crate) fn write(
    recording: &Recording,
    path: &Path,
    folder: &mut Folder,
    options: &RunOptions,
    monitor: &mut dyn Monitor,
) -> Result<Outcome, Error> {
    let exported = gas::export((recording, path), folder, options.resume, monitor);
    let mut drawn = Drawn::default();
    if !options.film {
        drawn.left_out.push("The film was left out, as asked.".into());
    } else if exported.is_err() {
        drawn.left_out.push("The film was left out, since a gas could not be exported.".into());
    } else if let Err(error) = draw(recording, path, folder, &mut drawn, monitor) {
        let cause = if monitor.is_cancelled() { "the run was stopped" } else { error.cause() };
        let note = format!("The film was left out: {cause}.");
        monitor.warning(&note);
        drawn.left_out.push(note);
    }

    let damaged = |error| Error::input(path, error);
    let findings = recording.samples(&channels::findings()).map_err(damaged)?;
    let has_fault = findings.iter().any(|(_, finding)| finding.severity == Severity::Fault);
    let report = Report::read(recording).map_err(damaged)?;
    drawn.left_out.extend(report.left_out());

    let read_back =
        |file: &PathBuf| std::fs::read(file).map_err(|error| Error::writing(file, error));
    let picture = drawn.picture.as_ref().map(read_back).transpose()?;
    let film = drawn.film.as_ref().map(read_back).transpose()?;
    let is_mp4 = drawn.film.as_ref().is_some_and(|film| film.ends_with(MP4));
    let extras = Extras {
        film: film.as_deref().map(if is_mp4 { Film::Mp4 } else { Film::AnimatedPng }),
        poster_png: picture.as_deref(),
        left_out: drawn.left_out,
        units: match options.units {
            Units::Metric => hotwork_report::Units::Metric,
            Units::Imperial => hotwork_report::Units::Imperial,
        },
    };

    let report_json = report.json(&extras);
    let mut files = vec![folder.write(JSON, report_json.as_bytes())?];
    for (name, bytes) in report.csv_files().into_iter().chain(report.control_files()) {
        files.push(folder.write(&name, &bytes)?);
    }
    for (name, bytes) in report.exports() {
        files.push(folder.write(&name, bytes)?);
    }
    files.push(folder.write(HTML, report.html(&extras).as_bytes())?);
    let exported = exported?;
    files.extend(drawn.picture.into_iter().chain(drawn.film).chain(exported.files));
    Ok(Outcome {
        has_fault,
        verdict: report.verdict(extras.units) + &exported.summary,
        report_json,
        report: folder.join(HTML),
        files,
    })
}

fn draw(
    recording: &Recording,
    path: &Path,
    folder: &mut Folder,
    drawn: &mut Drawn,
    monitor: &mut dyn Monitor,
) -> Result<(), Error> {
    let damaged = |error| Error::input(path, error);
    let timeline = Timeline::of(recording).map_err(damaged)?;
    let mut playback = Playback::new(recording);
    let mut frames = |number| {
        let frame = playback.frame(timeline.tick_of_frame(number)).map_err(damaged)?;
        Ok(gas::outlined(frame, recording.cell()))
    };
    let mut gases = Gases::exported_to(folder.join(""));
    let count = timeline.frames();
    if monitor.is_cancelled() {
        return Err(Error::of_render(path, RenderError::Cancelled));
    }
    if recording.cell().gases.is_empty()
        && is_empty(&frames(0)?)
        && is_empty(&frames(count / 2)?)
        && is_empty(&frames(count - 1)?)
    {
        return Err(Error::input(path, "the scene has nothing to draw"));
    }

    let mut studio = Studio::open(path)?;
    let settings = film_settings(recording.cell().film, studio.gpu.is_software());
    warn_if_dwarfed(&frames(0)?, monitor);
    let camera = steady_camera(&mut frames, count, settings.size)?;
    let mut film: Option<Box<dyn Encoder>> = match (count > 1).then(Ffmpeg::find) {
        None => None,
        Some(Ok(ffmpeg)) => {
            Some(Box::new(Mp4::new(ffmpeg, &folder.join(MP4), settings.size, timeline.fps())?))
        }
        Some(Err(why)) => {
            monitor.warning(&format!("The film is an animated PNG, since {why}."));
            Some(Box::new(Apng::new(&folder.join(APNG), settings.size, timeline.fps(), count)?))
        }
    };
    for number in 0..count {
        let mut frame = frames(number)?;
        hold_camera(&mut frame, camera);
        gases.fill(&mut frame, (recording, path), &studio.gpu, monitor)?;
        let picture = studio.draw(&frame, &settings, (number, count), monitor)?;
        if number == count / 2 {
            let bytes = image::png(&picture)
                .map_err(|error| Error::writing(&folder.join(PICTURE), error))?;
            drawn.picture = Some(folder.write(PICTURE, &bytes)?);
        }
        film.iter_mut().try_for_each(|film| film.push(&picture))?;
    }
    drawn.film = film.map(|film| folder.add(film.finish()?)).transpose()?;
    Ok(())
}

/// What the scene leaves open is chosen so that a film takes a minute or two on any adapter.
pub(crate) fn film_settings(film: hotwork_record::Film, is_software: bool) -> Settings {
    let (size, spp) = match (is_software, film.mode) {
        (true, RenderMode::Realtime) => ([544, 306], 1),
        (true, RenderMode::Reference) => ([320, 180], 8),
        (false, RenderMode::Realtime) => ([1280, 720], 8),
        (false, RenderMode::Reference) => ([1280, 720], 256),
    };
    Settings {
        mode: film.mode,
        size: film.size.unwrap_or(size),
        spp: film.spp.unwrap_or(spp),
        develop: true,
        ..Default::default()
    }
}
