//! Writes a picture, a film or the recording of what is shown, while the viewer goes on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use hotwork_core::Staged;
use hotwork_record::{Film, RenderMode, Timeline};
use hotwork_render::Settings;
use hotwork_viewer::talk::Shot;

use super::board::Shown;
use super::easel::Stage;
use super::job::{Job, guarded};
use super::runner::Run;
use super::words;
use crate::film::{Encoder, Ffmpeg, Mp4, Studio, hold_camera, steady_camera};
use crate::gas::outlined;
use crate::source::has_extension;

/// The paths a pixel of a picture in `reference`: on a card, and without one.
const PATHS: [u32; 2] = [512, 16];

/// `run` is the one that is shown, if that is the last. One that has been stopped is waited for.
pub(super) fn start(
    path: PathBuf,
    shown: Shown,
    shot: Shot,
    run: Option<Arc<Run>>,
) -> Result<Arc<Job>, String> {
    type Write = fn(&Path, &Shown, Shot, &Job) -> Result<(), String>;
    let kinds: [(&str, Write); 4] =
        [("png", picture), ("exr", picture), ("mp4", film), ("hotwork", recording)];
    let Some((_, write)) = kinds.into_iter().find(|(ending, _)| has_extension(&path, ending))
    else {
        return Err(format!("{}: end its name in .png, .exr, .mp4 or .hotwork", path.display()));
    };
    if has_extension(&path, "mp4") {
        Ffmpeg::find().map_err(|why| format!("there is no film, since {why}; install ffmpeg"))?;
    }
    // A folder that cannot be written is found now, and not after an hour of drawing.
    Staged::new(&path).map_err(words)?;
    let job = Arc::new(Job::new("Writing"));
    let own = Arc::clone(&job);
    std::thread::spawn(move || {
        let is_over = |run: &Arc<Run>| run.job.outcome.get().is_some();
        let whole = run.filter(|run| {
            has_extension(&path, "hotwork")
                && (run.job.cancel.load(Ordering::Relaxed) || is_over(run))
        });
        if let Some(run) = &whole {
            own.tell("Ending the run", 0.0);
            run.job.outcome.wait();
            own.tell("Writing", 0.0);
        }
        let written = guarded(|| write(&path, &shown, shot, &own));
        if let Some(live) = whole.as_ref().and_then(|run| run.live.as_ref()) {
            live.is_saved.fetch_or(written.is_ok(), Ordering::Relaxed);
        }
        own.outcome.get_or_init(|| written.map(|()| format!("Wrote {}", path.display())));
    });
    Ok(job)
}

fn mode(shot: &Shot) -> RenderMode {
    if shot.reference { RenderMode::Reference } else { RenderMode::Realtime }
}

fn picture(path: &Path, shown: &Shown, shot: Shot, mut job: &Job) -> Result<(), String> {
    let mut studio = Studio::open(&shown.path).map_err(words)?;
    let is_software = studio.gpu.is_software();
    let frame = Stage::default().frame(shown, &shot, &studio.gpu, &mut job)?;
    let spp = match shot.reference {
        true => PATHS[usize::from(is_software)],
        false => crate::render::still_frames(shot.size, is_software),
    };
    let settings = Settings { mode: mode(&shot), size: shot.size, spp, ..Settings::default() };
    let picture = studio.draw(&frame, &settings, (0, 1), &mut job).map_err(words)?;
    crate::render::save(&picture, Staged::new(path).map_err(words)?).map(drop).map_err(words)
}

/// As the film of `hotwork run`, but from the viewer's camera and in the shape of its window.
fn film(path: &Path, shown: &Shown, mut shot: Shot, mut job: &Job) -> Result<(), String> {
    let (mut studio, mut stage) = (Studio::open(&shown.path).map_err(words)?, Stage::default());
    let film = Film { mode: mode(&shot), ..shown.cell.film };
    let mut settings = crate::report::film_settings(film, studio.gpu.is_software());
    if film.size.is_none() {
        let share = f64::from(settings.size[0]) / f64::from(shot.size[0].max(shot.size[1]).max(1));
        settings.size = shot.size.map(|side| ((0.5 * share * f64::from(side)) as u32 * 2).max(16));
    }
    let reel = stage.reader.reel(shown)?;
    let timeline = Timeline::of(&reel.recording).map_err(words)?;
    let at = |number: usize, shot: &Shot| Shot {
        time_s: timeline.tick_of_frame(number).seconds(),
        ..shot.clone()
    };
    let mut frames = |number| match reel.frame(&at(number, &shot)) {
        Ok(frame) => Ok(outlined(frame, &shown.cell)),
        Err(error) => Err(crate::Error::input(&shown.path, error)),
    };
    let camera = steady_camera(&mut frames, timeline.frames(), settings.size).map_err(words)?;
    let mut encoder =
        Box::new(Mp4::new(Ffmpeg::find()?, path, settings.size, timeline.fps()).map_err(words)?);
    for number in 0..timeline.frames() {
        shot = at(number, &shot);
        let mut frame = stage.frame(shown, &shot, &studio.gpu, &mut job)?;
        hold_camera(&mut frame, camera);
        let picture = studio.draw(&frame, &settings, (number, timeline.frames()), &mut job);
        encoder.push(&picture.map_err(words)?).map_err(words)?;
    }
    encoder.finish().map_err(words)?.replace().map_err(words)
}

fn recording(path: &Path, shown: &Shown, _: Shot, _: &Job) -> Result<(), String> {
    let staged = Staged::new(path).map_err(words)?;
    let copied = std::fs::File::create(staged.path())
        .and_then(|mut file| std::io::copy(&mut shown.tape.head(), &mut file));
    copied.map_err(|error| words(crate::Error::writing(path, error)))?;
    staged.replace().map_err(words)
}
