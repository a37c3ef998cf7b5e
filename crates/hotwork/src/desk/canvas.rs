//! A volume file that is being painted: its grids, what can be undone, and saving.
//!
//! Versions of a grid share the leaves that no stroke has touched, so a step of the history costs what it changed.

mod bristles;
mod version;

use std::path::{Path, PathBuf};

use glam::DVec3;
use hotwork_record::{Frame, View, VolumeInstance};
use hotwork_vdb::{Format, Grid, GridClass, Leaf, ReadOptions, Transform, Volume, VolumeFile};
use hotwork_viewer::paint::{Mode, Order, State, Stroke};

use crate::source::{bare_view, is_from_houdini};
use bristles::Wet;
use version::Version;

/// The oldest strokes are forgotten beyond so many, or beyond 1 GiB of their leaves.
const MOST_STEPS: usize = 200;
const MOST_HISTORY_LEAVES: usize = (1 << 30) / size_of::<Leaf<f32>>();
/// Painting may make a file's grids 2 GiB larger.
const MOST_NEW_LEAVES: usize = 2 * MOST_HISTORY_LEAVES;
/// A blank volume starts as a cube of 2 m.
const BLANK_VOXEL_M: f64 = 1.0 / 64.0;

/// A change, and the version on its other side.
#[derive(Clone)]
struct Step {
    label: &'static str,
    other: Version,
    leaves: usize,
}

/// The grids of a file, one of which is shown and painted. A clone shares all voxels.
#[derive(Clone)]
pub struct Canvas {
    now: Version,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// The last stroke, while it can still go on. It has a step once it has changed a voxel.
    wet: Option<(Wet, bool)>,
    revision: u64,
    saved_edition: u64,
    needs_name: bool,
    /// The file that was opened, and its grids that cannot be read and so cannot be written.
    left_out: Option<(PathBuf, String)>,
    y_is_up: bool,
}

impl Canvas {
    fn new(now: Version) -> Self {
        Self {
            saved_edition: now.edition,
            now,
            done: Vec::new(),
            undone: Vec::new(),
            wet: None,
            revision: 0,
            needs_name: true,
            left_out: None,
            y_is_up: false,
        }
    }

    /// One empty grid called `density`.
    pub fn blank() -> Self {
        let transform = Transform::uniform(BLANK_VOXEL_M).expect("the voxel has a size");
        let grid = Grid::new(0.0_f32).with_name("density").with_class(GridClass::FogVolume);
        let volume = Volume::new([grid.with_transform(transform)]);
        Self::new(Version::new(volume, 0).expect("a grid of floats is shown as it is"))
    }

    /// Reads all the grids of a file, and chooses the one that `hotwork render` would draw.
    pub fn open(path: &Path) -> Result<Self, String> {
        Self::open_with(path, &ReadOptions::default())
    }

    /// The same, for a file that does not say all that is needed to read it.
    pub fn open_with(path: &Path, options: &ReadOptions) -> Result<Self, String> {
        let file = VolumeFile::open_with(path, options).map_err(|error| error.to_string())?;
        let unread = file.grids().iter().filter(|grid| grid.value_type.is_none());
        let unread: Vec<_> = unread.map(|grid| format!("`{}`", grid.name)).collect();
        let is_vdb = file.format() == Format::OpenVdb && is_vdb_name(path);
        Ok(Self {
            needs_name: !is_vdb || !unread.is_empty(),
            left_out: (!unread.is_empty()).then(|| (resolved(path), unread.join(", "))),
            y_is_up: is_from_houdini(&file),
            ..Self::new(Version::read(&file)?)
        })
    }

    /// Takes back the grids that [`write`](Self::write) left in a file, as one step that can be undone.
    pub fn restore(&mut self, path: &Path) -> Result<(), String> {
        let file = VolumeFile::open(path).map_err(|error| error.to_string())?;
        let other = std::mem::replace(&mut self.now, Version::read(&file)?);
        self.remember(Step { label: "the recovery", other, leaves: 0 });
        self.touch();
        Ok(())
    }

    /// Carries out an order, or changes nothing and says why.
    pub fn apply(&mut self, order: &Order) -> Result<(), String> {
        match order {
            Order::Stroke(stroke) => self.stroke(stroke),
            Order::Grid(number) => {
                self.now = self.now.showing(*number)?;
                self.touch();
                Ok(())
            }
        }
    }

    fn stroke(&mut self, stroke: &Stroke) -> Result<(), String> {
        bristles::check(stroke, &self.now.state)?;
        let going_on = self.wet.clone().filter(|(wet, _)| stroke.goes_on && wet.tip == stroke.tip);
        let (mut wet, has_step) =
            going_on.unwrap_or_else(|| (Wet::new(stroke.tip, &self.now.shown), false));
        let mut grid = Grid::clone(&self.now.shown);
        let new_leaves = wet.draw(stroke, &self.now, &mut grid)?;
        if self.now.new_leaves + new_leaves > MOST_NEW_LEAVES || wet.leaves > MOST_HISTORY_LEAVES {
            return Err("a stroke may touch 1 GiB of voxels, and all strokes may add 2 GiB; \
                 lift the brush, or save the file and open it again"
                .into());
        }
        let changes = !grid.shares_voxels_with(&self.now.shown);
        if changes {
            let painted = self.now.painted(grid, new_leaves);
            let other = std::mem::replace(&mut self.now, painted);
            let label = match stroke.tip.mode {
                Mode::Add(_) => "adding",
                Mode::Erase => "erasing",
                Mode::Smooth => "smoothing",
            };
            let open = if has_step { self.done.pop() } else { None };
            let other = open.map_or(other, |step| step.other);
            self.remember(Step { label, other, leaves: wet.leaves });
            self.touch();
        }
        self.wet = Some((wet, has_step || changes));
        Ok(())
    }

    fn remember(&mut self, step: Step) {
        self.undone.clear();
        self.done.push(step);
        let leaves = |steps: &[Step]| steps.iter().map(|step| step.leaves).sum::<usize>();
        while self.done.len() > MOST_STEPS || leaves(&self.done) > MOST_HISTORY_LEAVES {
            self.done.remove(0);
        }
    }

    /// The picture has changed, and no stroke can go on.
    fn touch(&mut self) {
        (self.revision, self.wet) = (self.revision + 1, None);
    }

    /// Takes back the last stroke, and returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let step = self.done.pop().map(|step| self.cross(step));
        step.map(|step| self.undone.push(step)).is_some()
    }

    /// Makes it again, and returns whether there was one.
    pub fn redo(&mut self) -> bool {
        let step = self.undone.pop().map(|step| self.cross(step));
        step.map(|step| self.done.push(step)).is_some()
    }

    fn cross(&mut self, mut step: Step) -> Step {
        std::mem::swap(&mut self.now, &mut step.other);
        self.touch();
        step
    }

    /// What [`undo`](Self::undo) would take back.
    pub fn undo_label(&self) -> Option<String> {
        self.done.last().map(|step| step.label.into())
    }

    /// What [`redo`](Self::redo) would make again.
    pub fn redo_label(&self) -> Option<String> {
        self.undone.last().map(|step| step.label.into())
    }

    /// Whether the grids differ from those last opened or saved.
    pub fn unsaved(&self) -> bool {
        self.now.edition != self.saved_edition
    }

    /// Whether there is no `.vdb` file that it could be saved over without loss.
    pub fn needs_name(&self) -> bool {
        self.needs_name
    }

    /// Writes all the grids as OpenVDB, whole or not at all. Returns what the file could not keep.
    pub fn write(&self, path: &Path) -> Result<Vec<String>, String> {
        let name = path.display();
        if !is_vdb_name(path) {
            return Err(format!(
                "{name}: a painted volume is saved as OpenVDB; end its name in .vdb, and use `hotwork convert` for other formats"
            ));
        }
        if let Some((_, grids)) = self.left_out.as_ref().filter(|(own, _)| *own == resolved(path)) {
            return Err(format!("{name}: saving over it would lose {grids}; choose another name"));
        }
        let losses = self.now.volume.save(path).map_err(|error| error.to_string())?;
        Ok(losses.iter().map(ToString::to_string).chain(self.left_out_note()).collect())
    }

    /// Notes that `written`, a clone of this canvas, is now in its file.
    pub fn mark_saved(&mut self, written: &Self) {
        (self.saved_edition, self.needs_name) = (written.now.edition, false);
    }

    fn left_out_note(&self) -> Option<String> {
        let (_, grids) = self.left_out.as_ref()?;
        Some(format!("A saved copy lacks {grids}, which cannot be read as a volume."))
    }

    /// What the brush's panel shows.
    pub fn state(&self) -> State {
        let mut state = self.now.state.clone();
        state.notes.extend(self.left_out_note());
        state
    }

    /// Grows whenever the picture changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The camera's settings for a bare volume.
    pub fn view(&self) -> View {
        bare_view(self.y_is_up)
    }

    /// Points whose hull holds the chosen grid, as it was before it was painted.
    pub fn outline_m(&self) -> Vec<DVec3> {
        let [min, max] = self.now.state.bounds_m;
        hotwork_render::box_corners(hotwork_mesh::Bounds { min, max }, glam::DAffine3::IDENTITY)
            .into()
    }

    /// The extinction that shows the chosen grid's shape. Strokes leave it alone, so that they change only what they touch.
    pub fn extinction_per_m(&self) -> f32 {
        self.now.extinction_per_m as f32
    }

    /// Makes the chosen grid a frame's first volume. A medium that the frame has is kept.
    pub fn fill(&self, frame: &mut Frame) {
        let grid = self.now.shown.clone();
        match frame.volumes.first_mut() {
            Some(volume) => volume.grid = grid,
            None => frame.volumes.push(VolumeInstance {
                grid,
                world_from_local: glam::DAffine3::IDENTITY,
                medium: Default::default(),
                fields: Default::default(),
            }),
        }
        frame.volumes[0].medium.extinction_per_m.get_or_insert(self.extinction_per_m());
    }
}

fn is_vdb_name(path: &Path) -> bool {
    Format::from_extension(path) == Some(Format::OpenVdb)
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
