//! A gas that a thread solves on the card a little ahead of the pictures, so that none waits for its steps.
//!
//! Its frames stay on the card while there is room, which also makes going back quick.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use hotwork_gas::{Device, GasError, Lattice, Simulation};
use hotwork_record::{Gas, Holdings, Playback, Recording, VolumeInstance};

use super::{Surroundings, damaged};

/// For the frames of one gas.
const MOST_BYTES: usize = 256 << 20;
/// A gas so large that fewer would fit is solved as each picture needs it.
const LEAST_FRAMES: usize = 6;
const AHEAD_S: f64 = 2.0;

#[derive(Default)]
struct Shelf {
    wanted: Option<[i64; 2]>,
    frames: BTreeMap<i64, VolumeInstance>,
    failure: Option<GasError>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared(Mutex<Shelf>, Condvar);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Shelf)) {
        change(&mut self.lock());
        self.1.notify_all();
    }
}

pub(super) struct Ahead {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

fn room(gas: &Gas) -> usize {
    MOST_BYTES
        / (size_of::<glam::Vec4>() * Lattice::new(gas.cells.map(|count| count as usize)).length())
}

impl Ahead {
    pub fn suits(gas: &Gas, device: &Device) -> bool {
        matches!(device, Device::Gpu(_)) && room(gas) >= LEAST_FRAMES
    }

    /// The recording is its own, and may still grow.
    pub fn start(gas: Gas, device: Device, recording: Recording) -> Self {
        let shared = Arc::<Shared>::default();
        let own = Arc::clone(&shared);
        let thread = std::thread::spawn(move || {
            let failure = solve(&gas, &device, recording, &own).err();
            own.change(|shelf| shelf.failure = failure);
        });
        Self { shared, thread: Some(thread) }
    }

    /// Says which frame is wanted next, and the last that the recording has.
    pub fn want(&self, wanted: [i64; 2]) {
        self.shared.change(|shelf| shelf.wanted = Some(wanted));
    }

    /// That frame if it comes in time, or else the latest before it.
    pub fn frame(
        &self,
        wanted @ [number, _]: [i64; 2],
        patience: Duration,
    ) -> Result<Option<(i64, VolumeInstance)>, GasError> {
        self.want(wanted);
        let lacks = |shelf: &mut Shelf| !shelf.frames.contains_key(&number);
        let waited = (self.shared.1).wait_timeout_while(self.shared.lock(), patience, |shelf| {
            lacks(shelf) && shelf.failure.is_none()
        });
        let mut shelf = waited.unwrap_or_else(PoisonError::into_inner).0;
        let has_ended = self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        if lacks(&mut shelf) && (has_ended || shelf.failure.is_some()) {
            return Err(shelf.failure.as_ref().map_or_else(
                || GasError::new("its solver has stopped", "open the file again"),
                |error| GasError::new(&error.message, &error.mend),
            ));
        }
        Ok(shelf.frames.range(..=number).next_back().map(|(at, frame)| (*at, frame.clone())))
    }
}

impl Drop for Ahead {
    fn drop(&mut self) {
        self.shared.change(|shelf| shelf.is_closed = true);
        self.thread.take().map(JoinHandle::join);
    }
}

fn solve(
    gas: &Gas,
    device: &Device,
    mut recording: Recording,
    shared: &Shared,
) -> Result<(), GasError> {
    let room = room(gas);
    let reach = ((AHEAD_S * gas.rate_hz) as i64).min(room as i64 / 2);
    let lacking = |shelf: &Shelf| {
        let [number, last] = shelf.wanted?;
        (number..=last.clamp(number, number + reach)).find(|own| !shelf.frames.contains_key(own))
    };
    let (mut simulation, mut held) = (Simulation::new(gas, device)?, Holdings::default());
    loop {
        let is_idle = |shelf: &mut Shelf| !shelf.is_closed && lacking(shelf).is_none();
        let shelf = shared.1.wait_while(shared.lock(), is_idle);
        let shelf = shelf.unwrap_or_else(PoisonError::into_inner);
        let Some(needed) = lacking(&shelf).filter(|_| !shelf.is_closed) else { return Ok(()) };
        drop(shelf);

        if needed < simulation.frame() {
            simulation = Simulation::new(gas, device)?;
        }
        if needed > simulation.frame() {
            recording.follow().map_err(damaged)?;
            let playback = Playback::resume(&recording, held);
            let mut world = Surroundings { recording: &recording, playback, gas };
            simulation.advance(&mut world)?;
            held = world.playback.pause();
        }
        let frame = simulation.solver.snapshot()?;
        shared.change(|shelf| {
            shelf.frames.insert(simulation.frame(), frame);
            if shelf.frames.len() > room {
                let number = shelf.wanted.map_or(0, |[number, _]| number);
                let is_past = shelf.frames.range(..number).nth(1).is_some();
                _ = if is_past { shelf.frames.pop_first() } else { shelf.frames.pop_last() };
            }
        });
    }
}
