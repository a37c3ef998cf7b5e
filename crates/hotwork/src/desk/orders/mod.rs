//! Carries out orders, one at a time.

mod disk;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::DVec3;
use hotwork_record::{Camera, Cell, channels};
use hotwork_viewer::dials::{self, Edit, Place};
use hotwork_viewer::hand;
use hotwork_viewer::talk::{Order, Problem};

use super::board::{Board, Reader, Wanted};
use super::document::{Document, Stamp, stamp};
use super::opening::{self, Opening, Start};
use super::runner::Runner;
use super::stash::{self, Note, Slot, Stash};
use super::steering::Steering;
use super::{Canvas, easel, export, lock, smithy, text};

const NOTHING_OPEN: &str = "nothing is open; open a file or an example first";

pub(super) struct Office {
    board: Arc<Mutex<Board>>,
    document: Option<Document>,
    /// A file that could not be opened, with why.
    broken: Option<(PathBuf, Opening, Stamp, String)>,
    /// The stamps of the files at the last look. A file is read once it has stopped changing.
    seen: Vec<Stamp>,
    runner: Runner,
    reader: Reader,
    stash_root: Option<PathBuf>,
    stash: Arc<Mutex<Stash>>,
    is_stashed: bool,
    /// The unsaved work has been given up.
    is_discarded: bool,
    lost: Option<(Note, Slot)>,
}

/// Shows what the office is doing, for as long as it lives.
struct Chore(Arc<Mutex<Board>>);

impl Drop for Chore {
    fn drop(&mut self) {
        lock(&self.0).chore = None;
    }
}

impl Office {
    pub fn new(board: Arc<Mutex<Board>>, stash_root: Option<PathBuf>) -> Self {
        let lost = stash_root.as_deref().and_then(stash::lost);
        let (document, broken, seen, runner, reader, stash, is_stashed, is_discarded) =
            Default::default();
        let office = Self {
            board,
            document,
            broken,
            seen,
            runner,
            reader,
            stash_root,
            stash,
            is_stashed,
            is_discarded,
            lost,
        };
        office.publish();
        office
    }

    fn chore(&self, verb: &str, path: &Path) -> Chore {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        lock(&self.board).chore = Some(format!("{verb} {name}"));
        Chore(Arc::clone(&self.board))
    }

    fn document(&mut self) -> Result<&mut Document, String> {
        self.document.as_mut().ok_or_else(|| NOTHING_OPEN.to_owned())
    }

    fn is_unsaved(&self) -> bool {
        !self.is_discarded && self.document.as_ref().is_some_and(Document::is_unsaved)
    }

    /// Brings the board up to date.
    fn publish(&self) {
        let (mut board, document) = (lock(&self.board), self.document.as_ref());
        let status = &mut board.status;
        status.recovery = self.lost.as_ref().map(|(note, _)| {
            format!("Changes to {} were not saved when hotwork last ended.", note.path.display())
        });
        let error = self
            .broken
            .as_ref()
            .map(|broken| &broken.3)
            .or(document.and_then(|own| own.error.as_ref()));
        status.problems =
            error.iter().map(|text| Problem { is_error: true, text: (*text).clone() }).collect();
        let Some((document, run)) = document.zip(self.runner.last.clone()) else { return };
        status.problems.extend(document.warnings.iter().cloned());
        (status.file_name, status.unsaved) = (document.title.clone(), self.is_unsaved());
        (status.undo, status.redo) = (document.undo_label(), document.redo_label());
        status.needs_name = document.needs_name();
        status.paint = document.canvas.as_ref().map(Canvas::state).unwrap_or_default();
        let (cell, canvas, path) =
            (Arc::clone(&document.now.cell), document.canvas.clone(), document.path.clone());
        board.want(Some(Wanted { run, cell, canvas, path, is_scene: document.now.text.is_some() }));
    }

    /// The document has changed.
    fn touch(&mut self) {
        (self.is_stashed, self.is_discarded) = (false, false);
        if !self.is_unsaved() {
            self.close_stash();
            // A volume that was kept from reloading for the sake of its strokes can do so now.
            let waiting =
                self.document.iter_mut().filter(|own| own.canvas.is_some() && own.error.is_some());
            waiting.flat_map(|own| &mut own.watched).for_each(|(_, stamp)| *stamp = None);
        }
    }

    fn close_stash(&mut self) {
        lock(&self.stash).close();
        self.stash = Arc::default();
    }

    fn run(&mut self, start: Start, is_live: bool) {
        match start {
            Start::Model(model) => self.runner.start(*model, is_live),
            Start::Tape(tape) => self.runner.adopt(tape),
        }
    }

    /// As the last run was, if that is still live.
    fn rerun(&mut self, start: Start) {
        self.run(start, self.steering().is_ok());
    }

    fn adopt(&mut self, (document, start): (Document, Start)) {
        // Work that nobody has saved or given up stays in its folder, to be offered back.
        if let Some(Err(why)) = self.unstashed().map(|pending| pending.write()) {
            lock(&self.board).tell(why);
        }
        self.run(start, document.opening.live);
        (self.document, self.broken, self.stash) = (Some(document), None, Arc::default());
        self.touch();
        let mut board = lock(&self.board);
        (board.shown, board.wanted, board.status.end_s) = (None, None, 0.0);
        board.status.opened += 1;
    }

    pub fn open(&mut self, path: &Path, opening: &Opening) -> Result<(), String> {
        let (_chore, before) = (self.chore("Opening", path), stamp(path));
        let opened = opening::file(path, opening).map(|opened| self.adopt(opened));
        if let (Err(why), None) = (&opened, &self.document) {
            self.broken = Some((path.to_owned(), opening.clone(), before, why.clone()));
        }
        self.publish();
        opened
    }

    pub fn carry_out(&mut self, order: Order) -> Result<(), String> {
        let shapely = |own: &Document| own.canvas.as_ref().map(Canvas::extinction_per_m);
        let before = self.document.as_ref().and_then(shapely);
        let done = self.act(order);
        // Another grid of a volume has other values, and needs its own extinction.
        if let Some(document) = self.document.as_mut().filter(|own| shapely(own) != before)
            && let Some(extinction_per_m) = shapely(document)
            && let Some(volume) = Arc::make_mut(&mut document.now.cell).volumes.first_mut()
        {
            volume.medium.extinction_per_m = Some(extinction_per_m);
        }
        self.publish();
        done
    }

    fn act(&mut self, order: Order) -> Result<(), String> {
        match order {
            // With nothing else to show, the error stays in view as the file's own.
            Order::Open(path) => {
                return self
                    .open(&path, &Opening::default())
                    .or_else(|why| self.broken.as_ref().map(drop).ok_or(why));
            }
            Order::Example(name) => self.adopt(opening::example(&name)?),
            Order::Save if self.document()?.needs_name().is_some() => {
                return Err("this has no file of its own yet; use Save as".into());
            }
            Order::Save => {
                let path = self.document()?.path.clone();
                self.save(&path)?;
            }
            Order::SaveAs(path) => self.save(&path)?,
            Order::Export(path, shot) => {
                let (shown, is_busy) = {
                    let board = lock(&self.board);
                    (board.shown.clone(), board.export.is_some())
                };
                if is_busy {
                    return Err(
                        "another picture or film is being written; wait for it, or stop it".into(),
                    );
                }
                let shown = shown.ok_or(NOTHING_OPEN)?;
                let run = self.runner.last.clone().filter(|run| run.id == shown.run);
                let job = export::start(path, shown, shot, run)?;
                lock(&self.board).export = Some(job);
            }
            Order::Recover(keeps) => self.recover(keeps)?,
            Order::Discard => {
                self.is_discarded = true;
                self.close_stash();
            }
            Order::Undo | Order::Redo => {
                let start = self.document()?.travel(order == Order::Redo)?;
                start.into_iter().for_each(|start| self.rerun(start));
                self.touch();
            }
            Order::Turn { key, value, gesture } => {
                let mut cell = Cell::clone(&self.document()?.now.cell);
                let edit = dials::turn(&mut cell, &key, value)?;
                self.restyle(cell, &[edit], Some(gesture))?;
            }
            Order::KeepCamera(camera) => self.keep_camera(camera)?,
            Order::Run { live } => {
                let start = self.document()?.refresh()?;
                self.runner.forget();
                self.run(start, live);
                self.touch();
            }
            Order::Stop => {
                let export = lock(&self.board).export.clone();
                export.map_or_else(
                    || self.runner.last.iter().for_each(|run| run.stop()),
                    |job| job.stop(),
                );
            }
            Order::Hold(is_held) => self.steering()?.hold(is_held),
            Order::Cycle => self.steering()?.cycle(),
            Order::Write(name, value) => self.steering()?.write(&[(name, value)])?,
            Order::Force(name, value) => self.steering()?.force(&name, value)?,
            Order::Drag { part, local_m, to_m } => self.drag(part, local_m, to_m)?,
            Order::Hand(order) => self.forge(&order)?,
            Order::Paint(order) => {
                let canvas = self.document()?.canvas.as_mut();
                canvas
                    .ok_or("only a volume that is open by itself can be painted")?
                    .apply(&order)?;
                self.touch();
            }
        }
        Ok(())
    }

    fn steering(&self) -> Result<&Steering, String> {
        let steering = self.runner.last.as_ref().and_then(|run| run.steering());
        steering.ok_or_else(|| "the run is not live; start a live run first".to_owned())
    }

    fn save(&mut self, path: &Path) -> Result<(), String> {
        let _chore = self.chore("Saving", path);
        let losses = self.document()?.save(path)?;
        self.touch();
        lock(&self.board)
            .tell([vec![format!("Saved {}", path.display())], losses].concat().join("\n"));
        Ok(())
    }

    fn restyle(&mut self, cell: Cell, edits: &[Edit], gesture: Option<u64>) -> Result<(), String> {
        let document = self.document()?;
        let mut scene = document.now.text.as_deref().map(text::parse).transpose()?;
        if let Some(scene) = &mut scene {
            edits.iter().try_for_each(|edit| text::write(scene, edit))?;
        }
        document.restyle(scene.map(|scene| scene.to_string()), cell, edits[0].label, gesture);
        self.touch();
        Ok(())
    }

    fn keep_camera(&mut self, camera: Camera) -> Result<(), String> {
        easel::check(&camera)?;
        let place = camera
            .position_m
            .zip(camera.target_m)
            .filter(|(from, to)| (to - from).cross(camera.up).length() > 1e-5);
        let (position_m, target_m) =
            place.ok_or("the camera must look across its up; turn it a little")?;
        // To a thousandth of the distance, which no picture can tell apart.
        let steps_per_m = 10_f64.powf((1e3 / position_m.distance(target_m)).log10().ceil());
        let [position_m, target_m] =
            [position_m, target_m].map(|at| (at * steps_per_m).round() / steps_per_m + 0.0);
        let mut cell = Cell::clone(&self.document()?.now.cell);
        let own = &mut cell.view.camera;
        (own.position_m, own.target_m, own.up) = (Some(position_m), Some(target_m), camera.up);
        let edit = |(key, value): (_, DVec3)| {
            let place = Place { table: "camera", index: 0 };
            Edit {
                label: "the camera",
                place,
                is_listed: false,
                key,
                value: serde_json::json!(value.to_array()),
            }
        };
        let edits = [("position", position_m), ("target", target_m), ("up", camera.up)].map(edit);
        self.restyle(cell, &edits, None)
    }

    fn forge(&mut self, order: &hand::Order) -> Result<(), String> {
        let before = self
            .document
            .as_ref()
            .map(|own| own.now.text.as_deref().ok_or("only a scene can be forged in"));
        let mut scene = text::parse(before.transpose()?.unwrap_or_default())?;
        let label = smithy::apply(order, &mut scene)?;
        match &mut self.document {
            Some(document) => {
                let start = document.rewrite(scene.to_string(), &label)?;
                self.run(start, false);
            }
            None => self.adopt(Document::of_text(
                Path::new("by-hand.toml"),
                scene.to_string(),
                None,
                &Opening::default(),
            )?),
        }
        self.touch();
        Ok(())
    }

    fn drag(&mut self, part: usize, local_m: DVec3, to_m: DVec3) -> Result<(), String> {
        self.steering()?;
        let (shown, run) = (lock(&self.board).shown.clone(), self.runner.last.clone());
        let (shown, run) = shown
            .zip(run)
            .filter(|(shown, run)| shown.run == run.id)
            .ok_or("the live run has yet to begin")?;
        let recording = &self.reader.reel(&shown)?.recording;
        let targets = || {
            let (part, model) = (shown.cell.parts.get(part)?, &run.live.as_ref()?.model);
            let body = part.body.as_deref().filter(|_| local_m.is_finite() && to_m.is_finite())?;
            let positions = recording.last(&channels::joints(model.machine_of(body)?.0)).ok()??;
            let pose = recording.last(&channels::pose(body)).ok()??.world_from_body();
            model.reach(
                (body, part.body_from_mesh.transform_point3(local_m)),
                (pose, &positions),
                to_m,
            )
        };
        let targets = targets().filter(|targets| !targets.is_empty());
        self.steering()?.write(
            &targets.ok_or("no joint with a target moves that part; drag a link further out")?,
        )
    }
}
