//! A recording's gases, which are solved from it: for a picture, or to be exported.

mod ahead;
mod export;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, Vec3};
use hotwork_gas::{Body, Device, Fields, GasError, Simulation, Solver, Tally, World};
use hotwork_gpu::Gpu;
use hotwork_mesh::Bounds;
use hotwork_record::{
    Cell, Frame, Gas, GasDevice, GasSource, Holdings, Kind, Playback, RecordError, Recording, Tick,
    VolumeInstance, channels,
};
use hotwork_vdb::VolumeFile;

use crate::{Error, ErrorKind, Monitor};
use ahead::Ahead;
pub(crate) use export::{check, export, file_names, is_resumable};

/// A source that follows a billet gives in full when that cools so fast, as a bar does in oil.
const FULL_COOLING_K_S: f64 = 20.0;

fn damaged(error: RecordError) -> GasError {
    GasError::new(error, "run the scene again")
}

fn failed(kind: ErrorKind, path: &Path, gas: &Gas, error: GasError) -> Error {
    let name = hotwork_core::printable(&gas.name);
    Error::new(kind, path, format_args!("the gas `{name}`: {}", error.message))
        .with_mend(error.mend)
}

/// A software adapter is slower than threads, and a card may be too small.
fn device(gas: &Gas, open: impl FnOnce() -> Result<Gpu, GasError>) -> Result<Device, GasError> {
    Ok(match gas.device {
        GasDevice::Cpu => Device::Threads,
        GasDevice::Gpu => Device::Gpu(open()?),
        GasDevice::Auto => {
            let card = open().ok().filter(|gpu| !gpu.is_software()).map(Device::Gpu);
            card.filter(|card| Solver::check(gas, card).is_ok()).unwrap_or(Device::Threads)
        }
    })
}

/// Returns whether there was anything to say.
fn warn_of_trouble(simulation: &Simulation, gas: &Gas, monitor: &mut dyn Monitor) -> bool {
    let (Tally { unmet, steps, .. }, name) =
        (simulation.solver.tally(), hotwork_core::printable(&gas.name));
    let buried = simulation.solver.buried_source().map(|source| {
        format!("Source {source} of the gas `{name}` lies inside an obstacle, so it gives nothing. A closed mesh is solid: move the source, or leave that mesh out of `obstacles`.")
    });
    let unmet = (unmet > 0).then(|| {
        format!("In {unmet} of {steps} steps, the pressure of the gas `{name}` did not meet its `residual`. Raise that, or make its cells more nearly cubes.")
    });
    buried.iter().chain(&unmet).inspect(|warning| monitor.warning(warning)).count() > 0
}

/// What a recording puts around one of its gases.
struct Surroundings<'a> {
    recording: &'a Recording,
    playback: Playback<'a>,
    gas: &'a Gas,
}

impl World for Surroundings<'_> {
    fn bodies(&mut self, time_s: f64) -> Result<Vec<Option<Body>>, GasError> {
        let parts = self.recording.cell().parts.iter().filter(|part| part.kind == Kind::Whole);
        let body = |part: &hotwork_record::Part| {
            let placed = self.playback.mesh(part, Tick::from_seconds(time_s)).map_err(damaged)?;
            Ok(placed.map(|placed| {
                let (scale, pivot_m) = (placed.material.local_scale, placed.material.pivot_m);
                let stretch = DAffine3::from_translation((pivot_m - scale * pivot_m).as_dvec3())
                    * DAffine3::from_scale(scale.as_dvec3());
                Body::still(&part.name, placed.mesh, placed.world_from_local * stretch)
            }))
        };
        parts.filter(|part| Solver::feels(self.gas, &part.name)).map(body).collect()
    }

    fn strength(&mut self, source: &GasSource, times_s: [f64; 2]) -> Result<f64, GasError> {
        let (Some(name), Some(outflow)) = (&source.billet, source.at(times_s[0])) else {
            return Ok(1.0);
        };
        let (recording, [from, to]) = (self.recording, times_s.map(Tick::from_seconds));
        let (min, max) = (self.gas.position_m, self.gas.position_m + self.gas.size_m);
        let under = Bounds { min: min.with_z(f64::MIN), max: max.with_z(outflow.position_m.z) };
        let mut is_dipped = false;
        for part in recording.cell().parts.iter().filter(|part| part.name == *name) {
            if let Some(own) = self.playback.mesh(part, to).map_err(damaged)? {
                let place = |at: &Vec3| own.world_from_local.transform_point3(at.as_dvec3());
                is_dipped |= own.mesh.positions.iter().any(|at| under.contains(place(at)));
            }
        }
        // A billet's first probes are its core and its surface.
        let mean_k = |tick| {
            let probes = recording.at(&channels::temperatures(name), tick).map_err(damaged)?;
            Ok::<_, GasError>(0.5 * probes.iter().flatten().take(2).sum::<f64>())
        };
        // In a warm-up the run stands at its start.
        let to = to.max(from + Tick::from_seconds(times_s[1] - times_s[0]));
        let cooling_k_s = (mean_k(from)? - mean_k(to)?) / (to - from).seconds();
        Ok(if is_dipped { (cooling_k_s / FULL_COOLING_K_S).clamp(0.0, 1.0) } else { 0.0 })
    }

    fn wind_m_s(&self, time_s: f64) -> DVec3 {
        let middle_m = self.gas.position_m + 0.5 * self.gas.size_m;
        let weather = self.recording.cell().script.weather.as_ref();
        self.gas.wind_m_s.or(weather.map(|own| own.wind_m_s(middle_m, time_s))).unwrap_or_default()
    }
}

/// Gives a frame the box of each gas as its last volumes, for a camera to frame. They draw nothing.
pub(crate) fn outlined(mut frame: Frame, cell: &Cell) -> Frame {
    frame.volumes.extend(cell.gases.iter().map(Fields::outline));
    frame
}

#[derive(Default)]
struct Play {
    /// One of these two solves it.
    simulation: Option<Simulation>,
    ahead: Option<Ahead>,
    held: Holdings,
    shown: Option<(i64, VolumeInstance)>,
    has_warned: bool,
    /// How far that is behind the moment that was asked for.
    behind_s: f64,
}

/// The gases of one recording, as pictures come to need them. Going forwards costs least.
#[derive(Default)]
pub(crate) struct Gases {
    plays: Vec<Play>,
    /// Where they have been exported just now.
    exports: Option<PathBuf>,
    /// A gas is shown as far as it has got in this time, and goes on from there at the next frame.
    patience: Option<Duration>,
    /// Opens the recording again, for a thread that solves ahead.
    reopen: Option<Reopen>,
}

type Reopen = Box<dyn Fn() -> Result<Recording, RecordError> + Send + Sync>;

impl Gases {
    /// What would be solved on threads is read from its export in this folder, if that has all that is drawn.
    pub fn exported_to(folder: PathBuf) -> Self {
        Self { exports: Some(folder), ..Self::default() }
    }

    /// For pictures that someone is waiting for.
    #[cfg(feature = "cli")]
    pub fn watched(patience: Duration, reopen: Reopen) -> Self {
        Self { patience: Some(patience), reopen: Some(reopen), ..Self::default() }
    }

    /// How far the last frame's gas was behind its moment, for lack of patience.
    #[cfg(feature = "cli")]
    pub fn behind_s(&self) -> f64 {
        self.plays.iter().map(|play| play.behind_s).fold(0.0, f64::max)
    }

    /// Puts the gases of a frame's moment in place of its [outlines](outlined).
    pub fn fill(
        &mut self,
        frame: &mut Frame,
        (recording, path): (&Recording, &Path),
        gpu: &Gpu,
        monitor: &mut dyn Monitor,
    ) -> Result<(), Error> {
        let gases = &recording.cell().gases;
        frame.volumes.truncate(frame.volumes.len() - gases.len());
        let is_first = self.plays.is_empty();
        self.plays.resize_with(gases.len(), Play::default);
        let time_s = frame.time_s.min(recording.end().seconds());
        for (gas, play) in gases.iter().zip(&mut self.plays) {
            let was_behind = std::mem::take(&mut play.behind_s) > 0.0;
            play.shown.take_if(|_| was_behind);
            let is_shown = time_s >= gas.start_s && gas.end_s.is_none_or(|end_s| time_s <= end_s);
            let number = Simulation::frame_at(gas, time_s).max(Simulation::first_frame(gas));
            let fail = |error| failed(ErrorKind::Solver, path, gas, error);
            let device = || device(gas, || Ok(gpu.clone())).map_err(fail);
            if let Some(reopen) = self.reopen.as_ref().filter(|_| is_first) {
                let device = device()?;
                if Ahead::suits(gas, &device) {
                    let mut own = reopen().map_err(damaged).map_err(fail)?;
                    own.set_cell(recording.cell().clone());
                    play.ahead = Some(Ahead::start(gas.clone(), device, own));
                }
            }
            if let Some((ahead, patience)) = play.ahead.as_ref().zip(self.patience) {
                let last =
                    export::last_frame(gas, recording.end()).max(Simulation::first_frame(gas));
                if is_shown {
                    play.shown = ahead.frame([number, last], patience).map_err(fail)?;
                    let found = play.shown.as_ref().map(|(found, _)| *found);
                    let found = found.unwrap_or(Simulation::first_frame(gas) - 1);
                    play.behind_s = (number - found) as f64 / gas.rate_hz;
                } else if number < last {
                    ahead.want([number, last]);
                    // So that the renderer gets ready too.
                    frame.volumes.push(Fields::outline(gas));
                }
            }
            if !is_shown {
                continue;
            }
            if play.ahead.is_none() && play.shown.as_ref().is_none_or(|(shown, _)| *shown != number)
            {
                let device = device()?;
                let folder = self.exports.as_deref().filter(|_| matches!(device, Device::Threads));
                let instance = match folder.and_then(|folder| read_export(gas, folder, number)) {
                    Some(instance) => Some(instance),
                    None => play
                        .solve(gas, (number, self.patience), recording, &device, monitor)
                        .map_err(fail)?,
                };
                let stopped = || Error::new(ErrorKind::Cancelled, path, "the gas was stopped");
                play.shown = Some((number, instance.ok_or_else(stopped)?));
            }
            let shown = play.shown.iter().map(|(_, instance)| instance.clone());
            frame.volumes.extend(shown.map(|shown| VolumeInstance { medium: gas.medium, ..shown }));
        }
        Ok(())
    }
}

fn read_export(gas: &Gas, folder: &Path, number: i64) -> Option<VolumeInstance> {
    let name = export::frame_name(gas, number).filter(|_| number >= export::first_frame(gas))?;
    let file = VolumeFile::open(folder.join(name)).ok()?;
    let scalars = file.grids().iter().enumerate().filter(|(_, grid)| grid.name != "velocity");
    let grids: Option<Vec<_>> = scalars.map(|(index, _)| file.read_index(index).ok()).collect();
    Fields::instance_of_export(gas, &grids?)
}

impl Play {
    /// None if it is cancelled.
    fn solve(
        &mut self,
        gas: &Gas,
        (number, patience): (i64, Option<Duration>),
        recording: &Recording,
        device: &Device,
        monitor: &mut dyn Monitor,
    ) -> Result<Option<VolumeInstance>, GasError> {
        let held = self.simulation.take().filter(|simulation| simulation.frame() <= number);
        let mut simulation = held.map_or_else(|| Simulation::new(gas, device), Ok)?;
        let playback = Playback::resume(recording, std::mem::take(&mut self.held));
        let (mut world, from) = (Surroundings { recording, playback, gas }, simulation.frame());
        let began = Instant::now();
        while simulation.frame() < number && patience.is_none_or(|most| began.elapsed() < most) {
            // The few frames between two pictures are part of the film's own progress.
            if (number - from) as f64 > 0.5 * gas.rate_hz {
                monitor.progress(
                    "Solving gas",
                    (simulation.frame() - from) as f64 / (number - from) as f64,
                );
            }
            if monitor.is_cancelled() {
                return Ok(None);
            }
            simulation.advance(&mut world)?;
        }
        self.behind_s = (number - simulation.frame()) as f64 / gas.rate_hz;
        self.has_warned = self.has_warned || warn_of_trouble(&simulation, gas, monitor);
        self.held = world.playback.pause();
        self.simulation.insert(simulation).solver.instance().map(Some)
    }
}
