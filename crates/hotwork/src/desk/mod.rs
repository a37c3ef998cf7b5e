//! Internal to hotwork, with no stable API: what stands behind a viewer, on the desktop or in a server.
//!
//! A [`Workshop`] holds one document, runs it onto a tape, and draws from that tape. Each lane of
//! requests has its own reader of the tape, so a slow picture holds up no order and no solver a picture.

mod board;
mod canvas;
mod digest;
mod document;
mod easel;
mod export;
mod gantt;
mod job;
mod keeper;
mod opening;
mod orders;
mod runner;
mod smithy;
mod stash;
mod steering;
mod tape;
mod text;
mod threads;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hotwork_viewer::talk::{Desk, Reply, Request};

use board::{Board, Reader, Shown};
use easel::Easel;
use orders::Office;

pub use canvas::Canvas;
pub use opening::{Opening, TEMPLATES};
pub use threads::Threads;

/// How a workshop is set up.
#[derive(Clone, Debug)]
pub struct Options {
    /// Where unsaved work is kept in case of a crash. By default, in the user's own folder for state.
    pub stash: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { stash: stash::usual_folder() }
    }
}

/// A document, its run and its pictures.
pub struct Workshop {
    /// Held through a whole change, which may read files.
    office: Mutex<Office>,
    /// Held only for an instant.
    board: Arc<Mutex<Board>>,
    easel: Mutex<Easel>,
    reader: Mutex<Reader>,
}

/// A panic in one request must not end all later ones.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An error in words, without the heading that a terminal gives it.
fn words(error: impl ToString) -> String {
    error.to_string().trim_start_matches("error: ").trim_end().to_owned()
}

impl Workshop {
    /// One with nothing open.
    pub fn new(options: Options) -> Arc<Self> {
        let board = Arc::new(Mutex::new(Board::new()));
        let office = Office::new(Arc::clone(&board), options.stash);
        let (easel, reader) = Default::default();
        let workshop = Arc::new(Self { office: Mutex::new(office), board, easel, reader });
        keeper::start(&workshop);
        workshop
    }

    /// Opens a file and starts its run. If that fails with nothing else open, the file is watched
    /// until it is mended.
    pub fn open(&self, path: &Path, opening: &Opening) -> Result<(), String> {
        lock(&self.office).open(path, opening)
    }

    fn shown(&self) -> Result<Shown, String> {
        lock(&self.board).shown.clone().ok_or_else(|| "nothing has been run yet".to_owned())
    }
}

impl Desk for Workshop {
    fn answer(&self, request: Request) -> Result<Reply, String> {
        Ok(match request {
            Request::Status(known) => Reply::Status(Box::new(lock(&self.board).status(known))),
            Request::Draw(shot) => {
                let mut easel = lock(&self.easel);
                let (drawn, is_behind) = easel.draw(&self.shown()?, &shot)?;
                if is_behind {
                    lock(&self.board).look_again();
                }
                Reply::Drawn(drawn)
            }
            Request::Moment(time_s) => Reply::Moment(
                lock(&self.reader).reel(&self.shown()?)?.moment(time_s).map_err(words)?,
            ),
            Request::Pick(time_s, ray, hidden) => {
                let mut reader = lock(&self.reader);
                Reply::Hit(reader.reel(&self.shown()?)?.pick(time_s, ray, &hidden).map_err(words)?)
            }
            Request::History(probe) => Reply::History(
                Reader::default().reel(&self.shown()?)?.history(&probe).map_err(words)?,
            ),
            Request::Order(order) => {
                lock(&self.office).carry_out(order)?;
                Reply::Done
            }
        })
    }

    fn recording(&self, offset: u64, most: usize) -> Result<(u64, Vec<u8>), String> {
        let shown = self.shown()?;
        Ok((shown.run, shown.tape.bytes(offset, most).map_err(words)?))
    }

    fn report(&self) -> Result<serde_json::Value, String> {
        self.shown()?;
        Ok(lock(&self.board).digest.report.clone())
    }
}
