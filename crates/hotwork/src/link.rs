//! A run's ties to the world outside: its controller, its MES, or the recording that it replays.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use hotwork_core::Mistake;
use hotwork_link::Link;
use hotwork_plc::Clock;
use hotwork_record::{Ending, Recording, Writer};
use hotwork_scene::{Control, Model, Pace, Progress, RunError};

use crate::mes::Post;
use crate::{Error, ErrorKind, Monitor, RunOptions};

/// While a run goes on in a thread of its own, its monitor is attended to this often.
const ATTEND_INTERVAL: Duration = Duration::from_millis(20);

pub(crate) fn link_error(scene: &Path, error: Mistake) -> Error {
    Error::new(ErrorKind::Link, scene, error.message).with_mend(error.mend)
}

/// What advances a run's clock.
pub(crate) enum Pacer {
    Free,
    /// With whether it has any protocol.
    Link(Link, bool),
    Replay(Box<Recording>),
}

impl Pacer {
    /// Starts the protocols that the scene and the options ask for.
    pub fn open(model: &Model, scene: &Path, options: &RunOptions) -> Result<Self, Error> {
        let mut plc = model.plc();
        if !options.plc {
            plc.link = Default::default();
        }
        if options.realtime {
            plc.link.clock = Clock::RealTime;
        }
        let linked = plc.link.is_some();
        if !linked && !options.realtime {
            return Ok(Self::Free);
        }
        Ok(Self::Link(Link::open(plc).map_err(|error| link_error(scene, error))?, linked))
    }

    /// Whether being stopped is the usual way for the run to end.
    pub fn is_endless(&self) -> bool {
        matches!(self, Self::Link(_, true))
    }

    /// Runs the model in a thread of its own, since a controller may keep it waiting for any time.
    pub fn record(
        self,
        model: &Model,
        out: impl Write + Send,
        post: Option<&Post>,
        monitor: &mut dyn Monitor,
    ) -> Result<Ending, RunError> {
        let (cancel, fraction) = (AtomicBool::new(false), AtomicU64::new(0));
        let link = if let Self::Link(link, _) = &self { Some(link) } else { None };
        let run = || {
            let mut controller = link.map(Link::controller);
            let may_wait = controller.as_ref().is_none_or(|controller| !controller.is_real_time());
            let pace = match (&self, &mut controller) {
                (Self::Replay(recording), _) => Pace::Replay(recording),
                (_, Some(controller)) => {
                    Pace::Controlled { controller: &mut **controller, linked: self.is_endless() }
                }
                _ => Pace::Free,
            };
            let mut has_made_way = may_wait;
            let mut progress = |progress: Progress| {
                // Not sooner, or the cycle's thread would inherit the lower priority.
                if !std::mem::replace(&mut has_made_way, true) {
                    hotwork_link::make_way();
                }
                fraction.store(progress.fraction.to_bits(), Ordering::Relaxed);
            };
            let finished = |part| post.iter().for_each(|post| post.part(&part, may_wait));
            let control = Control {
                cancel: Some(&cancel),
                progress: Some(&mut progress),
                pace,
                finished: Some(&finished),
                ..Control::default()
            };
            Ok(hotwork_scene::run(model, Writer::new(out)?, control)?.ending)
        };
        let pass_on_news = |monitor: &mut dyn Monitor| {
            for (is_warning, words) in link.map(Link::news).unwrap_or_default() {
                if is_warning { monitor.warning(&words) } else { monitor.note(&words) }
            }
            post.iter().for_each(|post| post.tell(monitor));
        };
        pass_on_news(monitor);
        if self.is_endless() && model.planned_end() == Default::default() {
            monitor.note("The run goes on until it is stopped, with Ctrl-C or the tag `plc.stop`.");
        }
        std::thread::scope(|scope| {
            let (running, mut since_stop) = (scope.spawn(run), Duration::ZERO);
            while !running.is_finished() {
                std::thread::sleep(ATTEND_INTERVAL);
                pass_on_news(monitor);
                let fraction = f64::from_bits(fraction.load(Ordering::Relaxed));
                if fraction > 0.0 {
                    monitor.progress("Simulating", fraction);
                }
                if monitor.is_cancelled() {
                    since_stop += ATTEND_INTERVAL;
                    if since_stop == 50 * ATTEND_INTERVAL {
                        monitor
                            .note("The cycle has stopped, and the solver is catching up with it.");
                    }
                    cancel.store(true, Ordering::Relaxed);
                    link.iter().for_each(|link| link.stop());
                }
            }
            running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
