//! Steps a model to its end, into a recording.

use std::sync::atomic::{AtomicBool, Ordering};

use hotwork_plc::{Controller, Part};
use hotwork_record::{Ending, Finding, RecordError, Recording, Severity, StepRecord, Tick, Writer};

use crate::model::Rounds;
use crate::recorder::Recorder;
use crate::step::{self, catch_up};
use crate::{Diverged, Model, State, cycles, findings, forge};

/// How a caller steers a run.
#[derive(Default)]
pub struct Control<'a> {
    /// Ends the run at this moment, if it has not ended by then.
    pub stop_at: Option<Tick>,
    /// Ends the run soon after it becomes true.
    pub cancel: Option<&'a AtomicBool>,
    /// Is called after every step of the clock.
    pub progress: Option<&'a mut dyn FnMut(Progress<'_>)>,
    /// What advances the clock.
    pub pace: Pace<'a>,
    /// Is called for each part that the cell finishes. In real time it must not wait for anything.
    pub finished: Option<&'a (dyn Fn(Part) + Sync)>,
    /// Is called after every step of the clock, for each of the scene's steps that goes on.
    pub underway: Option<&'a dyn Fn(StepRecord)>,
    /// Is called after every step of the clock.
    pub drives: Option<&'a dyn Fn(Drives<'_>)>,
    /// In real time too, `cancel` ends a forging step after its present blow. A replay solves it whole.
    pub cuts_forging: bool,
}

/// What advances a run's clock.
#[derive(Default)]
pub enum Pace<'a> {
    /// Nothing: it goes as fast as it can, and jumps when nothing moves.
    #[default]
    Free,
    /// This, cycle by cycle. If it is `linked` to a PLC, the run goes on until it is stopped.
    Controlled {
        /// The wall clock or the PLC.
        controller: &'a mut dyn Controller,
        /// It carries commands.
        linked: bool,
    },
    /// The inputs of this earlier run of the scene.
    Replay(&'a Recording),
}

/// How far a run has got.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The simulated moment.
    pub now: Tick,
    /// A guess at the share of the work that is done. It never falls.
    pub fraction: f64,
    /// How many of the scene's steps have ended.
    pub step: usize,
    /// How many it has.
    pub steps: usize,
    /// The current step in words. It is empty after the last.
    pub description: &'a str,
}

/// The drives of a run that goes on.
#[derive(Clone, Copy)]
pub struct Drives<'a> {
    model: &'a Model,
    state: &'a State,
}

impl Drives<'_> {
    /// The simulated moment.
    pub fn now(self) -> Tick {
        self.state.now
    }

    /// The limits that they have passed so far, each `since` its worst moment. The recording gets these
    /// only at the run's end, when the worst is known.
    pub fn overloads(self) -> Vec<Finding> {
        crate::plant::overloads(self.model, self.state)
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Its last moment.
    pub end: Tick,
    /// `Stopped` if it was cancelled or met its stop time first. Under a PLC that is how a run ends.
    pub ending: Ending,
    /// The severity of its gravest finding.
    pub worst: Option<Severity>,
}

/// Why a run broke off. Its recording opens up to about that moment.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The recording could not be written.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// A solver failed.
    #[error(transparent)]
    Diverged(#[from] Diverged),
    /// A later frame of a sequence of volumes could not be read.
    #[error("{0}")]
    Volume(String),
    /// The recording to replay could not be read, or does not fit the scene.
    #[error("{0}")]
    Replay(String),
}

/// A run that is under way.
pub(crate) struct Running<'m, 'w, 'c> {
    pub model: &'m Model,
    pub state: State,
    pub recorder: Recorder<'m, 'w>,
    pub control: Control<'c>,
}

/// Runs a model, and closes the recording.
pub fn run(
    model: &Model,
    writer: Writer<'_>,
    mut control: Control<'_>,
) -> Result<Outcome, RunError> {
    let pace = std::mem::take(&mut control.pace);
    let (state, info) = cycles::start(model, &pace)?;
    let recorder = Recorder::start(model, &state, &info, writer)?;
    let mut running = Running { model, state, recorder, control };
    let advanced = match pace {
        Pace::Free => running.advance(running.stop_at(), true),
        Pace::Controlled { controller, .. } => cycles::control(&mut running, controller),
        Pace::Replay(recording) => cycles::replay(&mut running, recording),
    };
    running.close(advanced)
}

impl Running<'_, '_, '_> {
    pub fn stop_at(&self) -> Tick {
        self.control.stop_at.unwrap_or(Tick(u64::MAX))
    }

    pub fn is_cancelled(&self) -> bool {
        self.control.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Steps and records up to `until`. Unless it `may_cancel`, it gets there whatever is asked.
    pub fn advance(&mut self, until: Tick, may_cancel: bool) -> Result<(), RunError> {
        while self.state.can_step(self.model, until) && !(may_cancel && self.is_cancelled()) {
            self.pass(until, may_cancel)?;
            self.conclude()?;
        }
        Ok(())
    }

    /// The first half of a step of the clock.
    pub fn pass(&mut self, until: Tick, may_cancel: bool) -> Result<(), RunError> {
        let Self { model, state, recorder, control } = self;
        let is_asked = || control.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed));
        let (cancelled, may_cut) =
            (|| may_cancel && is_asked(), may_cancel || control.cuts_forging);
        // Stopping at each frame of a volume shows progress, but must not alter a billet's steps.
        let next_frame = recorder
            .next_frame()
            .filter(|_| model.billets.is_empty() && !state.paced && !state.is_moving(model));
        // A step of forging can take minutes to solve, so it is watched from here.
        let before = progress(model, state);
        let until = next_frame.map_or(until, |(tick, _)| tick.min(until));
        step::pass(model, state, until, &mut || {
            control.progress.iter_mut().for_each(|report| report(before));
            !(may_cut && is_asked())
        })?;
        state.abandoned |= control.cuts_forging && forge::was_stopped(state);
        while !cancelled() && recorder.write_frame(state.now)? {}
        Ok(())
    }

    /// The second half, which is recorded.
    pub fn conclude(&mut self) -> Result<(), RunError> {
        let Self { model, state, recorder, control } = self;
        let legs_ended = state.legs_ended;
        step::conclude(model, state)?;
        for part in state.signals.parts.drain(..) {
            control.finished.iter().for_each(|finished| finished(part.clone()));
        }
        if let Some(report) = control.underway {
            state.steps_underway(model).for_each(report);
        }
        if let Some(report) = control.drives {
            report(Drives { model, state });
        }
        recorder.write_events(state)?;
        recorder.write_state(state, legs_ended != state.legs_ended)?;
        if let Some(report) = &mut control.progress {
            report(progress(model, state));
        }
        Ok(())
    }

    /// Closes the recording as it is, with no results.
    pub fn abandon(self) -> Result<Outcome, RunError> {
        let worst = self.recorder.worst();
        self.recorder.abandon()?;
        Ok(Outcome { end: self.state.now, ending: Ending::Stopped, worst })
    }

    /// Writes the results of a run that has `advanced` as far as it will, and closes the recording.
    pub fn close(self, advanced: Result<(), RunError>) -> Result<Outcome, RunError> {
        let Self { model, mut state, mut recorder, .. } = self;
        let settled = advanced.and_then(|()| {
            forge::put_down(model, &mut state, false)?;
            Ok(catch_up(model, &mut state)?)
        });
        match settled {
            Ok(()) => {}
            Err(RunError::Record(error)) => return Err(error.into()),
            Err(error) => return recorder.abandon().map_err(RunError::from).and(Err(error)),
        }
        let is_cut_short =
            state.abandoned || !state.endless && state.can_step(model, Tick(u64::MAX));
        let ending = if is_cut_short { Ending::Stopped } else { Ending::Complete };
        let underway: Vec<_> = state.steps_underway(model).collect();
        state.steps.extend(underway);
        if ending == Ending::Complete {
            state.note(findings::at_end(model, &state));
        }
        let machinery = crate::plant::at_end(model, &mut state);
        recorder.write_machinery(state.now, &machinery)?;
        recorder.write_events(&mut state)?;
        let worst = recorder.worst();
        recorder.finish(&state, ending)?;
        Ok(Outcome { end: state.now, ending, worst })
    }
}

/// Counts every step alike, and the time after the last as one more.
fn progress<'m>(model: &'m Model, state: &State) -> Progress<'m> {
    let share = |start: Tick, length: Tick| {
        ((state.now - start).seconds() / length.seconds().max(f64::MIN_POSITIVE)).min(1.0)
    };
    let (mut done, mut all, mut description) = (0.0, 0.0, "");
    for (lane, station) in model.stations.iter().enumerate() {
        let Rounds::Times(rounds) = station.rounds else { continue };
        let (its, steps) = (&state.lanes[lane], station.steps.len() as f64);
        all += rounds as f64 * steps;
        let Some(step) = state.step(model, lane) else {
            done += rounds as f64 * steps;
            continue;
        };
        let length = step.legs[its.cursor.leg].end.least();
        let underway = its.cursor.begun && length > Tick::ZERO;
        let of_leg = if underway { share(its.cursor.leg_start, length) } else { 0.0 };
        done += its.round as f64 * steps + its.cursor.place as f64;
        done += (its.cursor.leg as f64 + of_leg) / step.legs.len() as f64;
        if description.is_empty() {
            description = &step.description;
        }
    }
    if let Some(duration) = model.duration.filter(|duration| *duration > model.steps_take) {
        all += 1.0;
        if state.has_finished(model) {
            done += share(state.finished_at, duration - state.finished_at);
        }
    }
    Progress {
        now: state.now,
        fraction: (done / all.max(1.0)).min(1.0),
        step: state.ended.iter().filter(|times| **times > 0).count(),
        steps: model.steps.len(),
        description,
    }
}
