//! Runs scenes onto tapes, one after the other, each on a thread of its own.

use std::cell::Cell;
use std::io::{Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use hotwork_link::Link;
use hotwork_plc::Clock;
use hotwork_record::{Finding, StepRecord, Tick, Writer};
use hotwork_scene::{Checkpoints, Control, Drives, Model, Pace, Progress};

use super::job::{Job, guarded};
use super::steering::{Steered, Steering};
use super::tape::Tape;
use super::{lock, words};

/// A live run reaches its tape this often.
const LIVE_INTERVAL: Tick = Tick(30_000);

/// One run of a scene, or a recording that was opened.
pub(super) struct Run {
    pub id: u64,
    pub job: Job,
    /// It is there soon after the run has begun.
    pub tape: OnceLock<Arc<Tape>>,
    pub live: Option<Live>,
}

pub(super) struct Live {
    pub model: Arc<Model>,
    pub steering: Steering,
    /// While it is open.
    link: Mutex<Option<Link>>,
    /// The steps that go on, and those that have ended but may not be on the tape yet.
    underway: Mutex<Vec<StepRecord>>,
    /// The limits that its drives have passed, which reach the tape only at its end.
    pub overloads: Mutex<Vec<Finding>>,
    /// Its whole recording has been saved.
    pub is_saved: AtomicBool,
}

impl Live {
    fn note(&self, step: StepRecord) {
        let mut steps = lock(&self.underway);
        steps.retain(|own| (own.station, own.start) != (step.station, step.start));
        steps.push(step);
    }

    /// The steps that were going on where the tape ends, which it does not tell of yet.
    pub fn underway(&self, end: Tick) -> Vec<StepRecord> {
        let mut steps = lock(&self.underway);
        steps.retain(|step| step.end >= end);
        let begun = steps.iter().filter(|step| step.start < end);
        begun.map(|step| StepRecord { end, ..step.clone() }).collect()
    }
}

impl Run {
    pub fn stop(&self) {
        self.job.stop();
        self.live.iter().for_each(|live| lock(&live.link).iter().for_each(Link::stop));
    }

    /// If it takes commands now.
    pub fn steering(&self) -> Option<&Steering> {
        self.live.as_ref().filter(|_| self.job.outcome.get().is_none()).map(|live| &live.steering)
    }

    /// The last thing that has happened on its link since it was last asked.
    pub fn news(&self) -> Option<String> {
        Some(lock(&self.live.as_ref()?.link).as_ref()?.news().pop()?.1)
    }
}

#[derive(Default)]
pub(super) struct Runner {
    pub last: Option<Arc<Run>>,
    thread: Option<JoinHandle<()>>,
    past: Arc<Mutex<Option<Past>>>,
}

/// What the next run may go on from: places on the tape of the last.
type Past = (Checkpoints, Arc<Tape>);

impl Runner {
    fn replace(&mut self, job: Job, live: Option<Live>) -> Arc<Run> {
        let id = self.last.take().inspect(|last| last.stop()).map_or(1, |last| last.id + 1);
        Arc::clone(self.last.insert(Arc::new(Run { id, job, tape: OnceLock::new(), live })))
    }

    /// Makes the next run start from the beginning.
    pub fn forget(&mut self) {
        self.past = Arc::default();
    }

    /// Takes a finished recording for the last run.
    pub fn adopt(&mut self, tape: Arc<Tape>) {
        let run = self.replace(Job::new("Reading"), None);
        run.tape.get_or_init(|| tape);
        run.job.outcome.get_or_init(|| Ok(String::new()));
    }

    /// Stops the last run, and starts another once that has ended and closed its ports.
    pub fn start(&mut self, model: Model, is_live: bool) {
        let model = Arc::new(model);
        let live = is_live.then(|| {
            let plc = model.plc();
            // With no PLC, the viewer is the controller, and it is there from the start.
            let first = (!plc.link.is_some()).then_some((plc.handshake.link, 1.0));
            let steering = Steering::new(plc.tags, first.into_iter().collect());
            let (link, underway, overloads, is_saved) = Default::default();
            Live { model: Arc::clone(&model), steering, link, underway, overloads, is_saved }
        });
        let (run, before) = (self.replace(Job::new("Running"), live), self.thread.take());
        let past = Arc::clone(&self.past);
        self.thread = Some(std::thread::spawn(move || {
            before.into_iter().for_each(|before| drop(before.join()));
            let outcome = guarded(|| match !is_live && Checkpoints::suit(&model) {
                true => resume(&model, &run, &mut lock(&past)),
                false => record(&model, &run),
            });
            let link = run.live.as_ref().and_then(|live| lock(&live.link).take());
            drop(link);
            run.job.outcome.get_or_init(|| outcome.map(|()| String::new()));
        }));
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.last.iter().for_each(|run| run.stop());
    }
}

fn no_room(error: std::io::Error) -> String {
    format!("the run cannot be recorded: {error}; make room in the folder for temporary files")
}

fn tell(job: &Job, progress: Progress) {
    let what = Some(progress.description).filter(|what| !what.is_empty());
    job.tell(what.unwrap_or("Running"), progress.fraction);
}

/// Solves only the steps that the last run did not have.
fn resume(model: &Model, run: &Run, past: &mut Option<Past>) -> Result<(), String> {
    // After a failure there is no past, since its tape may be cut short.
    let (mut checkpoints, earlier) =
        past.take().map_or_else(Default::default, |(own, tape)| (own, Some(tape)));
    let tape = match checkpoints.rewind(model).zip(earlier) {
        Some((bookmark, earlier)) => earlier.fork(bookmark),
        None => Tape::blank(),
    };
    let tape = tape.map_err(no_room)?;
    let mut head = tape.head();
    let is_fresh = head.seek(SeekFrom::End(0)).map_err(no_room)? == 0;
    // Until the run is first heard from, a forked tape still tells of the earlier scene.
    let show = || _ = run.tape.get_or_init(|| Arc::clone(&tape));
    if is_fresh {
        show();
    }
    let mut progress = |progress: Progress| {
        show();
        tell(&run.job, progress);
    };
    let control = Control {
        cancel: Some(&run.job.cancel),
        progress: Some(&mut progress),
        ..Control::default()
    };
    checkpoints.run(model, head, control).map_err(words)?;
    show();
    *past = Some((checkpoints, tape));
    Ok(())
}

fn record(model: &Model, run: &Run) -> Result<(), String> {
    let (cancel, tape) = (&run.job.cancel, Tape::blank().map_err(no_room)?);
    let mut writer = Writer::new(run.tape.get_or_init(|| tape).head()).map_err(words)?;
    let mut steered = None;
    if let Some(Live { steering, link, .. }) = &run.live {
        let mut plc = model.plc();
        if !plc.link.is_some() {
            plc.link.clock = Clock::RealTime;
        }
        let opened = Link::open(plc).map_err(|error| error.to_string())?;
        let clock = lock(link).insert(opened).controller();
        if cancel.load(Ordering::Relaxed) {
            run.stop();
        }
        steered = Some(Steered { clock, steering, cancel, skipped: 0 });
        writer = writer.watched(|since| since >= LIVE_INTERVAL || lock(&steering.asked).is_held);
    }
    let mut must_make_way = steered.as_ref().is_some_and(|steered| steered.clock.is_real_time());
    let mut progress = |progress: Progress| {
        // Not sooner, or the cycle's thread would inherit the lower priority.
        if std::mem::take(&mut must_make_way) {
            hotwork_link::make_way();
        }
        tell(&run.job, progress);
    };
    let pace = match &mut steered {
        Some(controller) => Pace::Controlled { controller, linked: true },
        None => Pace::Free,
    };
    let note = |step: StepRecord| run.live.iter().for_each(|live| live.note(step.clone()));
    let due = Cell::new(Tick::ZERO);
    let judge = |drives: Drives| {
        let is_due = |live: &&Live| drives.now() >= due.get() || lock(&live.steering.asked).is_held;
        if let Some(live) = run.live.as_ref().filter(is_due) {
            due.set(drives.now() + LIVE_INTERVAL);
            *lock(&live.overloads) = drives.overloads();
        }
    };
    let control = Control {
        cancel: Some(cancel),
        progress: Some(&mut progress),
        pace,
        underway: run.live.is_some().then_some(&note as &dyn Fn(StepRecord)),
        drives: Some(&judge),
        cuts_forging: true,
        ..Control::default()
    };
    hotwork_scene::run(model, writer, control).map(drop).map_err(words)
}
