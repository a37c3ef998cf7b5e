//! The open file: its text, its history, and how it stands with the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hotwork_core::Staged;
use hotwork_record::Cell;
use hotwork_scene::MAX_SCENE_BYTES;
use hotwork_viewer::talk::Problem;

use super::opening::{Opening, Start};
use super::{Canvas, text, words};

/// So many changes can be undone.
const MOST_VERSIONS: usize = 500;

/// The document between two changes.
#[derive(Clone, Default)]
pub(super) struct Version {
    /// A recording and a volume have none.
    pub text: Option<String>,
    pub cell: Arc<Cell>,
    /// Versions of one story differ only in their look, so one run serves them all.
    story: u64,
    /// The change that made it, and the gesture that that was part of.
    label: String,
    gesture: Option<u64>,
    /// The revision of the canvas then.
    strokes: u64,
}

/// When a file was last written, and its length.
pub(super) type Stamp = Option<(SystemTime, u64)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    let about = path.metadata().ok()?;
    Some((about.modified().ok()?, about.len()))
}

#[derive(Default)]
pub(super) struct Document {
    pub path: PathBuf,
    /// What the window calls it.
    pub title: String,
    /// There is a file at its path.
    pub is_there: bool,
    pub opening: Opening,
    pub now: Version,
    done: Vec<Version>,
    undone: Vec<Version>,
    stories: u64,
    /// The text that needs no saving: that of its file, or else the one that it began with.
    pub clean: Option<String>,
    pub canvas: Option<Canvas>,
    pub warnings: Vec<Problem>,
    /// What is wrong with its file, since that changed.
    pub error: Option<String>,
    /// Its files have changed, and that has not been read for the sake of a live run.
    pub is_behind: bool,
    /// Its file and those that it names, as they were when they were read.
    pub watched: Vec<(PathBuf, Stamp)>,
}

impl Document {
    pub fn of_cell(path: &Path, cell: Cell, canvas: Option<Canvas>, is_there: bool) -> Self {
        let now = Version { cell: Arc::new(cell), ..Version::default() };
        let mut document = Self { now, canvas, is_there, ..Self::default() };
        document.name(path);
        document
    }

    /// `saved` is the text of the file at `path`, if that is the document's own.
    pub fn of_text(
        path: &Path,
        text: String,
        saved: Option<String>,
        opening: &Opening,
    ) -> Result<(Self, Start), String> {
        let (is_there, clean) = (saved.is_some(), saved.or_else(|| Some(text.clone())));
        let mut document = Self { is_there, clean, opening: opening.clone(), ..Self::default() };
        document.name(path);
        let start = document.rewrite(text, "")?;
        document.done.clear();
        document.watch();
        Ok((document, start))
    }

    fn name(&mut self, path: &Path) {
        self.title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.path = path.to_owned();
        self.watch();
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Takes its files to be known as they are now.
    pub fn watch(&mut self) {
        let named = self.now.text.iter().flat_map(|text| text::files(text, self.folder()));
        let files = self.is_there.then(|| self.path.clone()).into_iter().chain(named);
        self.watched = files.map(|file| (file.clone(), stamp(&file))).collect();
    }

    fn load(&mut self, text: &str) -> Result<(Arc<Cell>, Start), String> {
        if text.len() as u64 > MAX_SCENE_BYTES {
            return Err(format!(
                "the scene would pass its limit of {} MiB; save it, and start another",
                MAX_SCENE_BYTES >> 20
            ));
        }
        let loaded =
            hotwork_scene::load_text(&self.path, text, &self.opening.overrides).map_err(words)?;
        let warnings =
            loaded.warnings.0.iter().map(|own| Problem { is_error: false, text: own.to_string() });
        self.warnings = warnings.collect();
        Ok((Arc::new(loaded.model.cell().clone()), Start::Model(Box::new(loaded.model))))
    }

    /// The stamp of its file, if all that is in that has been taken in.
    pub fn own_stamp(&self) -> Stamp {
        self.watched.first().filter(|_| self.is_there && !self.is_behind && self.error.is_none())?.1
    }

    /// For a new run, which takes in what has changed on the disk during a live one.
    pub fn refresh(&mut self) -> Result<Start, String> {
        let start = if self.is_behind { self.reread(true)? } else { None };
        self.is_behind = false;
        start.map_or_else(|| self.reload(), Ok)
    }

    /// Reads its text again, with the files that it names.
    fn reload(&mut self) -> Result<Start, String> {
        let text = self.now.text.clone().ok_or("only a scene can be run again")?;
        let (cell, start) = self.load(&text)?;
        self.now.cell = cell;
        Ok(start)
    }

    /// Follows its file, or with `others_changed` those that it names. Gives what must be run, if anything.
    pub fn reread(&mut self, others_changed: bool) -> Result<Option<Start>, String> {
        if self.now.text.is_none() {
            if self.is_unsaved() {
                return Err(format!(
                    "{} has been changed by another program; save your strokes under another name, or open it again",
                    self.title
                ));
            }
            let (fresh, start) = super::opening::file(&self.path, &self.opening)?;
            *self = fresh;
            return Ok(Some(start));
        }
        let read = || hotwork_core::read_text(&self.path, MAX_SCENE_BYTES).map_err(words);
        match self.is_there.then(read).transpose()?.filter(|text| Some(text) != self.clean.as_ref())
        {
            Some(text) => {
                // Unsaved changes are not lost by this, since it can be undone.
                let start = self.rewrite(text.clone(), "the reload")?;
                self.clean = Some(text);
                Ok(Some(start))
            }
            None => others_changed.then(|| self.reload()).transpose(),
        }
    }

    fn push(&mut self, version: Version) {
        let is_same_gesture = version.gesture.is_some()
            && (version.gesture, &version.label) == (self.now.gesture, &self.now.label);
        let before = std::mem::replace(&mut self.now, version);
        if !is_same_gesture || !self.undone.is_empty() {
            self.done.drain(..self.done.len().saturating_sub(MOST_VERSIONS - 1));
            self.done.push(before);
        }
        self.undone.clear();
    }

    /// Takes a new text, which must be run. After an error it is as it was.
    pub fn rewrite(&mut self, text: String, label: &str) -> Result<Start, String> {
        let (cell, start) = self.load(&text)?;
        self.stories += 1;
        self.push(Version {
            text: Some(text),
            cell,
            story: self.stories,
            label: label.to_owned(),
            ..Version::default()
        });
        Ok(start)
    }

    /// Takes a change that the last run still serves.
    pub fn restyle(&mut self, text: Option<String>, cell: Cell, label: &str, gesture: Option<u64>) {
        let (story, strokes) = (self.now.story, self.canvas.as_ref().map_or(0, Canvas::revision));
        self.push(Version {
            text,
            cell: Arc::new(cell),
            story,
            label: label.to_owned(),
            gesture,
            strokes,
        });
    }

    /// The last change is a stroke of the brush.
    fn undoes_stroke(&self) -> bool {
        let canvas = self.canvas.as_ref().filter(|canvas| canvas.undo_label().is_some());
        canvas.is_some_and(|canvas| self.done.is_empty() || canvas.revision() != self.now.strokes)
    }

    pub fn undo_label(&self) -> Option<String> {
        match self.undoes_stroke() {
            true => self.canvas.as_ref()?.undo_label(),
            false => self.done.last().map(|_| self.now.label.clone()),
        }
    }

    pub fn redo_label(&self) -> Option<String> {
        let stroke = self.canvas.as_ref().and_then(Canvas::redo_label);
        stroke.or(self.undone.last().map(|version| version.label.clone()))
    }

    /// Undoes a change, or with `forwards` does one again. Gives what must be run, if anything.
    pub fn travel(&mut self, forwards: bool) -> Result<Option<Start>, String> {
        let undoes_stroke = !forwards && self.undoes_stroke();
        let step = |canvas: &mut Canvas| {
            if forwards { canvas.redo() } else { undoes_stroke && canvas.undo() }
        };
        if self.canvas.as_mut().is_some_and(step) {
            return Ok(None);
        }
        let Some(mut version) =
            if forwards { self.undone.last() } else { self.done.last() }.cloned()
        else {
            return Ok(None);
        };
        let mut start = None;
        if let Some(text) = version.text.as_ref().filter(|_| version.story != self.now.story) {
            let (cell, loaded) = self.load(text)?;
            (version.cell, start) = (cell, Some(loaded));
        }
        version.gesture = None;
        let (from, to) = if forwards {
            (&mut self.undone, &mut self.done)
        } else {
            (&mut self.done, &mut self.undone)
        };
        from.pop();
        to.push(std::mem::replace(&mut self.now, version));
        Ok(start)
    }

    pub fn is_unsaved(&self) -> bool {
        self.canvas.as_ref().map_or(self.now.text != self.clean, Canvas::unsaved)
    }

    /// The extension of the name that saving needs, if it needs one.
    pub fn needs_name(&self) -> Option<String> {
        match &self.canvas {
            Some(canvas) => canvas.needs_name().then(|| "vdb".to_owned()),
            None => (!self.is_there).then(|| "toml".to_owned()),
        }
    }

    /// Writes it to a file, which is its own from then on. Gives what that file could not keep.
    pub fn save(&mut self, path: &Path) -> Result<Vec<String>, String> {
        let name = path.display();
        let mut losses = Vec::new();
        let is_outdated = self.is_there && path == self.path && self.own_stamp().is_none();
        if let Some(canvas) = &mut self.canvas {
            if is_outdated && path.exists() {
                return Err(format!(
                    "{name} has been changed by another program; save under another name"
                ));
            }
            losses = canvas.write(path)?;
            canvas.mark_saved(&canvas.clone());
            // Its file is OpenVDB from now on, whatever it was read from.
            self.opening.volume = Default::default();
        } else {
            let text = self
                .now
                .text
                .as_ref()
                .ok_or("a recording cannot be changed; open its scene instead")?;
            if !crate::source::has_extension(path, "toml") {
                return Err(format!("{name}: a scene's name ends in .toml"));
            }
            let on_disk = hotwork_core::read_text(path, MAX_SCENE_BYTES).ok();
            if self.is_there && path == self.path && on_disk.is_some() && on_disk != self.clean {
                return Err(format!(
                    "{name} has been changed by another program; let it reload, or save under another name"
                ));
            }
            let (from, to) = (self.folder().to_owned(), path.parent().unwrap_or(path).join("."));
            let staged = Staged::new(&path.canonicalize().unwrap_or_else(|_| path.to_owned()))
                .map_err(words)?;
            let text =
                if path == self.path { text.clone() } else { text::moved(text, &from, &to)? };
            write_like(staged, &text).map_err(words)?;
            if path != self.path {
                for version in self.done.iter_mut().chain(&mut self.undone) {
                    version.text =
                        version.text.as_ref().and_then(|text| text::moved(text, &from, &to).ok());
                }
            }
            (self.now.text, self.clean) = (Some(text.clone()), Some(text));
        }
        (self.is_there, self.error, self.now.gesture) = (true, None, None);
        self.name(path);
        Ok(losses)
    }
}

/// With the line ends and the permissions of the file that it replaces.
fn write_like(staged: Staged, text: &str) -> Result<(), hotwork_core::FileError> {
    let target = staged.target().to_owned();
    let failed = |error: std::io::Error| hotwork_core::FileError::unwritable(&target, error);
    let is_windows =
        hotwork_core::read_bytes(&target, MAX_SCENE_BYTES).is_ok_and(|old| old.contains(&b'\r'));
    std::fs::write(staged.path(), text.replace('\n', if is_windows { "\r\n" } else { "\n" }))
        .map_err(failed)?;
    if let Ok(permissions) = target.metadata().map(|about| about.permissions()) {
        if permissions.readonly() {
            return Err(hotwork_core::FileError::new(
                &target,
                "is read-only",
                "save under another name",
            ));
        }
        std::fs::set_permissions(staged.path(), permissions).map_err(failed)?;
    }
    staged.replace()
}
