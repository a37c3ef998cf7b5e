//! What is open, and all that the panels show of it.

use std::sync::Arc;

use glam::DVec3;
use hotwork_record::{Cell, Finding, TagInfo};
use serde::{Deserialize, Serialize};

/// The desk at one instant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    /// Counts the files that have been opened. It is 0 while there is none.
    pub opened: u64,
    /// The open file's name.
    pub file_name: String,
    /// Changes whenever the digest does.
    pub revision: u64,
    /// Changes whenever the same [`super::Shot`] would give another picture.
    pub look: u64,
    /// Left out if the asker has it already, or if nothing is open.
    pub digest: Option<Arc<Digest>>,
    /// The last moment that can be shown.
    pub end_s: f64,
    /// What is being worked on.
    pub busy: Option<Busy>,
    /// That is a picture, a film or a recording that is being written.
    pub is_exporting: bool,
    /// The run keeps to the wall clock and takes commands.
    pub live: bool,
    /// A live run's clock is held.
    pub held: bool,
    /// How far the steel and the recording of a live run lag behind its machines.
    pub behind_s: f64,
    /// The tags that are forced, with their values.
    pub forced: Vec<(String, f64)>,
    /// What is wrong with the file. The last good scene is still shown.
    pub problems: Vec<Problem>,
    /// The newest piece of news, such as "Saved cell.toml", under a number that grows.
    pub news: (u64, String),
    /// There are changes that no file has.
    pub unsaved: bool,
    /// The run is or was live, and no file has all of its recording.
    pub unsaved_run: bool,
    /// Saving needs a file's name, with this extension.
    pub needs_name: Option<String>,
    /// What would be undone.
    pub undo: Option<String>,
    /// What would be done again.
    pub redo: Option<String>,
    /// Work that was left unsaved by a crash, in words.
    pub recovery: Option<String>,
    /// What can be opened by [`super::Order::Example`].
    pub examples: Vec<Example>,
    /// What this viewer may do.
    pub rights: Rights,
    /// The state of painting.
    pub paint: crate::paint::State,
}

/// What a viewer may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rights {
    /// Only look.
    #[default]
    Look,
    /// Also turn the settings of its own picture, as on a static site.
    Dials,
    /// Also give every order that names no file.
    Change,
    /// Everything: it runs on the desk's own machine.
    Files,
}

/// Work in progress.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Busy {
    /// In a few words.
    pub what: String,
    /// The share that is done, if that is known.
    pub share: Option<f32>,
}

/// An error or a warning about the open file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// It stops the scene from running.
    pub is_error: bool,
    /// As the terminal would give it: place, cause, excerpt and mend.
    pub text: String,
}

/// A scene that comes with the program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// As for `hotwork new`.
    pub name: String,
    /// One line about it.
    pub about: String,
}

/// What the panels need of a whole run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    /// Names the bytes of the recording: see [`super::Desk::recording`].
    pub run: u64,
    /// The recording's description, with the settings as they have been turned since.
    pub cell: Cell,
    /// It is a scene, which can be edited and run again.
    pub is_scene: bool,
    /// It has something, such as gas, that only the desk can draw.
    pub needs_desk: bool,
    /// Points whose hull holds what there is to see.
    pub outline_m: Vec<DVec3>,
    /// The start and end of each step, and whether something moves in it.
    pub beats: Vec<(f64, f64, bool)>,
    /// The rows of the Gantt chart.
    pub stations: Vec<String>,
    /// Its bars.
    pub bars: Vec<Bar>,
    /// The findings, in the order of `report.json`.
    pub findings: Vec<Flag>,
    /// The tags.
    pub tags: Vec<TagInfo>,
    /// What makes the run's numbers less sure.
    pub doubts: Vec<Doubt>,
    /// The run so far, as `report.json` gives it.
    pub report: serde_json::Value,
}

/// A step or an operation in the Gantt chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// Its place in [`Digest::stations`].
    pub station: usize,
    /// What it does.
    pub name: String,
    /// When it began.
    pub start_s: f64,
    /// When it ended.
    pub end_s: f64,
    /// It has not ended, and grows with the run.
    pub is_going: bool,
    /// How much later or longer than planned it was, if that is beyond its tolerance.
    pub late_s: Option<f64>,
    /// What it waited for, in words.
    pub cause: Option<String>,
}

/// A finding, with where to look for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    /// When it began, as in `report.json`.
    pub time_s: f64,
    /// The finding.
    pub finding: Finding,
}

/// One measured reason to trust the view less.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    /// What was measured.
    pub what: String,
    /// What it takes from a score of 100.
    pub points: f32,
    /// What to confirm on the desktop, and how.
    pub confirm: String,
}
