//! What every lane may read at any instant: the status, and the tape that is shown.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use hotwork_record::Cell;
use hotwork_viewer::reel::Reel;
use hotwork_viewer::talk::{Busy, Digest, Problem, Rights, Status};

use super::job::Job;
use super::runner::Run;
use super::tape::Tape;
use super::{Canvas, lock, opening, words};

/// What pictures and moments are taken from.
#[derive(Clone)]
pub(super) struct Shown {
    pub run: u64,
    pub tape: Arc<Tape>,
    pub cell: Arc<Cell>,
    pub canvas: Option<Canvas>,
    /// The file that errors are about.
    pub path: PathBuf,
    pub look: u64,
}

/// What the document says should be shown, once its run has got far enough.
#[derive(Clone)]
pub(super) struct Wanted {
    pub run: Arc<Run>,
    pub cell: Arc<Cell>,
    pub canvas: Option<Canvas>,
    pub path: PathBuf,
    pub is_scene: bool,
}

pub(super) struct Board {
    /// Without what [`Board::status`] adds.
    pub status: Status,
    pub digest: Arc<Digest>,
    pub shown: Option<Shown>,
    pub wanted: Option<Wanted>,
    /// The last run whose digest is final, and why it failed if it did.
    pub finished: (u64, Option<String>),
    /// What the office is doing, and the picture or film that is being written.
    pub chore: Option<String>,
    pub export: Option<Arc<Job>>,
}

impl Board {
    pub fn new() -> Self {
        let status =
            Status { rights: Rights::Files, examples: opening::examples(), ..Status::default() };
        let (digest, shown, wanted, finished, chore, export) = Default::default();
        Self { status, digest, shown, wanted, finished, chore, export }
    }

    pub fn status(&self, known: u64) -> Status {
        let mut status = self.status.clone();
        let run = self.wanted.as_ref().map(|wanted| &wanted.run);
        let going = run.filter(|run| run.id != self.finished.0);
        let chore = self.chore.clone().map(|what| Busy { what, share: None });
        status.busy = (self.export.as_ref().map(|job| job.busy()))
            .or(going.map(|run| run.job.busy()))
            .or(chore);
        status.is_exporting = self.export.is_some();
        if let Some(steering) = going.and_then(|run| run.steering()) {
            let asked = lock(&steering.asked);
            (status.live, status.held, status.forced) = (true, asked.is_held, asked.forced.clone());
            let cycle_s = self.digest.report["plc"]["cycle_s"].as_f64().unwrap_or_default();
            status.behind_s = (asked.done as f64 * cycle_s - status.end_s).max(0.0);
        }
        let has_begun = status.end_s + status.behind_s > 0.0;
        let live = run.and_then(|run| run.live.as_ref()).filter(|_| has_begun);
        status.unsaved_run = live.is_some_and(|live| !live.is_saved.load(Ordering::Relaxed));
        let failure = self.finished.1.clone().filter(|_| run.is_some() && going.is_none());
        status.problems.extend(failure.map(|text| Problem { is_error: true, text }));
        let is_news = known != status.revision && self.shown.is_some();
        status.digest = is_news.then(|| Arc::clone(&self.digest));
        status
    }

    pub fn tell(&mut self, news: impl Into<String>) {
        self.status.news = (self.status.news.0 + 1, news.into());
    }

    /// The same shot would now give another picture.
    pub fn look_again(&mut self) {
        self.status.look += 1;
        self.shown.iter_mut().for_each(|shown| shown.look = self.status.look);
    }

    pub fn set_digest(&mut self, digest: Digest) {
        self.digest = Arc::new(digest);
        self.status.revision += 1;
    }

    /// Takes what the document wants. If that is of the run that is shown, it shows at once.
    pub fn want(&mut self, wanted: Option<Wanted>) {
        self.wanted = wanted;
        let Some((wanted, shown)) = self.wanted.as_ref().zip(self.shown.as_mut()) else { return };
        if wanted.run.id != shown.run {
            return;
        }
        let revision = |canvas: &Option<Canvas>| canvas.as_ref().map(Canvas::revision);
        let is_painted = revision(&shown.canvas) != revision(&wanted.canvas);
        let is_turned = !Arc::ptr_eq(&shown.cell, &wanted.cell);
        (shown.cell, shown.canvas) = (Arc::clone(&wanted.cell), wanted.canvas.clone());
        if is_turned {
            let digest = Digest { cell: Cell::clone(&wanted.cell), ..Digest::clone(&self.digest) };
            self.set_digest(digest);
        }
        if is_painted || is_turned {
            self.look_again();
        }
    }
}

/// One lane's own reel of whatever is shown.
#[derive(Default)]
pub(super) struct Reader(Option<(u64, Arc<Cell>, Reel)>);

impl Reader {
    pub fn reel(&mut self, shown: &Shown) -> Result<&mut Reel, String> {
        self.0.take_if(|(run, ..)| *run != shown.run);
        let (_, cell, reel) = match &mut self.0 {
            Some(held) => held,
            none => none.insert((
                shown.run,
                Arc::default(),
                Reel::new(shown.tape.recording().map_err(words)?),
            )),
        };
        reel.recording.follow().map_err(words)?;
        if !Arc::ptr_eq(&std::mem::replace(cell, Arc::clone(&shown.cell)), &shown.cell) {
            reel.recording.set_cell(Cell::clone(cell));
        }
        Ok(reel)
    }
}
