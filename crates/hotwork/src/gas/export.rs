//! A gas's frames and checkpoints as files. Another thread packs and writes them, while the next are solved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};

use hotwork_core::Staged;
use hotwork_gas::{GasError, Simulation, Solver};
use hotwork_gpu::Gpu;
use hotwork_record::{Cell, Gas, Playback, Recording, Tick};
use hotwork_vdb::{Format, Sequence, WriteOptions};

use super::{Surroundings, device, failed, warn_of_trouble};
use crate::folder::Folder;
use crate::{Error, ErrorKind, Monitor};

/// So many names of one gas are checked before a run. A later one that is in the way is found when it is due.
const MOST_NAMES: usize = 100_000;

/// A file's name, and what makes its bytes.
type Job<'a> = (String, Box<dyn FnOnce() -> Result<Vec<u8>, String> + Send + 'a>);

/// None if the gas is not exported. A recording may come from anywhere, so the name must be plain.
pub(super) fn frame_name(gas: &Gas, number: i64) -> Option<String> {
    let name = Sequence::frame_path(gas.export.as_ref()?, number);
    (name.file_name() == Some(name.as_os_str())).then(|| name.to_string_lossy().into_owned())
}

/// The first after it appears.
pub(super) fn first_frame(gas: &Gas) -> i64 {
    Simulation::frame_at(gas, gas.start_s) + 1
}

pub(super) fn last_frame(gas: &Gas, end: Tick) -> i64 {
    Simulation::frame_at(gas, gas.end_s.map_or(end.seconds(), |own| own.min(end.seconds())))
}

fn checkpoint_name(number: usize) -> String {
    format!("gas{}.checkpoint", number + 1)
}

/// The files that the gases of a run of this length write.
pub(crate) fn file_names(cell: &Cell, end: Tick) -> Vec<String> {
    let of_gas = |(number, gas): (usize, &Gas)| {
        let frames = (first_frame(gas)..=last_frame(gas, end)).take(MOST_NAMES);
        let frames = frames.map_while(|frame| frame_name(gas, frame));
        frames.chain(gas.checkpoint_s.map(|_| checkpoint_name(number))).collect::<Vec<_>>()
    };
    cell.gases.iter().enumerate().flat_map(of_gas).collect()
}

/// Whether a file is a checkpoint, or a frame of a gas that has them.
pub(crate) fn is_resumable(cell: &Cell, name: &str) -> bool {
    let gases = cell.gases.iter().enumerate();
    gases.filter(|(_, gas)| gas.checkpoint_s.is_some()).any(|(number, gas)| {
        let before = gas.export.as_ref().and_then(|pattern| pattern.rsplit_once('#'));
        let rest = before.and_then(|(before, after)| {
            name.strip_prefix(before.trim_end_matches('#'))?.strip_suffix(after)
        });
        name == checkpoint_name(number) || rest.is_some_and(|digits| digits.parse::<u64>().is_ok())
    })
}

fn open() -> Result<Gpu, GasError> {
    Ok(Gpu::open()?)
}

/// Refuses a gas that would be solved and that the machine has no room for, before anything is run.
pub(crate) fn check(cell: &Cell, path: &Path, is_drawn: bool) -> Result<(), Error> {
    cell.gases.iter().filter(|gas| is_drawn || gas.export.is_some()).try_for_each(|gas| {
        let fits = device(gas, open).and_then(|device| Solver::check(gas, &device));
        fits.map_err(|error| failed(ErrorKind::Input, path, gas, error))
    })
}

/// What an export has written.
#[derive(Default)]
pub(crate) struct Exported {
    pub files: BTreeSet<PathBuf>,
    /// A line for each gas that has new frames.
    pub summary: String,
}

/// Writes every frame of every gas that is exported, or as many as it can before it is cancelled.
pub(crate) fn export(
    (recording, path): (&Recording, &Path),
    folder: &mut Folder,
    resume: bool,
    monitor: &mut dyn Monitor,
) -> Result<Exported, Error> {
    let gases = recording.cell().gases.iter().enumerate();
    let mut exported = Exported::default();
    for (number, gas) in gases.filter(|(_, gas)| gas.export.is_some()) {
        let fail = |error| failed(ErrorKind::Solver, path, gas, error);
        let start = || Simulation::new(gas, &device(gas, open)?);
        let mut world = Surroundings { recording, playback: Playback::new(recording), gas };
        let (checkpoint, mut simulation) = (checkpoint_name(number), start().map_err(fail)?);
        if resume
            && gas.checkpoint_s.is_some()
            && let Some(lack) = restore(&mut simulation, &mut world, folder, &checkpoint)?
        {
            monitor.warning(&format!("{lack}, so its gas starts again."));
            // There may be no room for two.
            drop(simulation);
            simulation = start().map_err(fail)?;
        }
        let (jobs, waiting) = sync_channel::<Job>(1);
        let mut frames = Vec::new();
        let (solved, written) = std::thread::scope(|scope| {
            let writer = scope.spawn(|| {
                waiting.into_iter().try_for_each(|(name, make)| {
                    let target = folder.join(&name);
                    let bytes = make().map_err(|cause| Error::writing(&target, cause))?;
                    folder.add(Staged::with_bytes(&target, &bytes).map_err(Error::of_output)?)?;
                    frames.extend((name != checkpoint).then(|| target.clone()));
                    exported.files.insert(target);
                    Ok::<(), Error>(())
                })
            });
            (solve(simulation, world, &checkpoint, jobs, monitor), writer.join())
        });
        written.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        solved.map_err(fail)?;
        exported.summary += &summary(gas, &frames);
    }
    Ok(exported)
}

fn summary(gas: &Gas, frames: &[PathBuf]) -> String {
    let name = hotwork_core::printable(&gas.name);
    match frames {
        [] => String::new(),
        [only] => format!("Wrote 1 frame of the gas `{name}`: {}.\n", only.display()),
        [first, .., last] => {
            let (count, first, last) = (frames.len(), first.display(), last.display());
            format!("Wrote {count} frames of the gas `{name}`: {first} to {last}.\n")
        }
    }
}

/// Takes a simulation to its checkpoint. If the export cannot go on from there, says what it lacks.
fn restore(
    simulation: &mut Simulation,
    world: &mut Surroundings,
    folder: &Folder,
    checkpoint: &str,
) -> Result<Option<String>, Error> {
    let (gas, file) = (world.gas, folder.join(checkpoint));
    let bytes = match std::fs::read(&file) {
        Ok(bytes) => bytes,
        Err(cause) => return Ok(Some(format!("{} cannot be read ({cause})", file.display()))),
    };
    simulation
        .resume(&bytes, world)
        .map_err(|error| failed(ErrorKind::Solver, &file, gas, error))?;
    let done = first_frame(gas)..=simulation.frame().min(last_frame(gas, world.recording.end()));
    let mut frames = done.map_while(|frame| Some(folder.join(&frame_name(gas, frame)?)));
    Ok(frames.find(|frame| !frame.is_file()).map(|frame| format!("{} is missing", frame.display())))
}

/// Ends early if the writer has.
fn solve<'a>(
    mut simulation: Simulation,
    mut world: Surroundings<'a>,
    checkpoint: &str,
    jobs: SyncSender<Job<'a>>,
    monitor: &mut dyn Monitor,
) -> Result<(), GasError> {
    let Surroundings { recording, gas, .. } = world;
    let (from, last) = (simulation.frame(), last_frame(gas, recording.end()));
    if last < first_frame(gas) && !monitor.is_cancelled() {
        let name = hotwork_core::printable(&gas.name);
        monitor.warning(&format!("The run ends before the gas `{name}` has a frame to export. Give the scene a longer `duration`."));
    }
    let every =
        gas.checkpoint_s.map(|interval_s| (interval_s * gas.rate_hz).round().max(1.0) as i64);
    let mut goes_on = !monitor.is_cancelled();
    while goes_on && simulation.frame() < last {
        simulation.advance(&mut world)?;
        let frame = simulation.frame();
        monitor.progress("Exporting gas", (frame - from) as f64 / (last - from) as f64);
        goes_on = !monitor.is_cancelled();
        if let Some(name) = frame_name(gas, frame).filter(|_| frame >= first_frame(gas)) {
            let (fields, format) =
                (simulation.solver.fields()?, Format::from_extension(Path::new(&name)));
            let make = move || {
                let format = format.unwrap_or(Format::OpenVdb);
                let written = fields.volume(gas).to_bytes(format, &WriteOptions::default());
                written.map(|(bytes, _)| bytes).map_err(|error| error.to_string())
            };
            goes_on &= jobs.send((name, Box::new(make))).is_ok();
        }
        if every.is_some_and(|every| frame % every == 0 || frame == last || !goes_on) {
            let pack = simulation.checkpoint(&mut world)?;
            goes_on &= jobs.send((checkpoint.to_owned(), Box::new(|| Ok(pack())))).is_ok();
        }
    }
    warn_of_trouble(&simulation, gas, monitor);
    Ok(())
}
