//! Internal to hotwork, with no stable API: the scene file, its model, and the step that moves it.
//!
//! [`load`] checks a scene once and gives a [`Model`] that never changes. All that moves is in a
//! [`State`], which [`step`] advances. [`run`] steps a model to its end into a recording.
//!
//! A scene passes through `document` (TOML, with the place of every value), `keys` (each key's type
//! and range, in the terms of `format`) and `build` (files, names and all that joins keys up).

mod build;
mod checker;
mod control;
mod cracks;
mod cycles;
mod density;
mod document;
mod findings;
mod forge;
mod format;
mod furniture;
mod gas_presets;
mod gltf;
mod keys;
mod load;
mod media;
mod model;
mod plant;
mod reach;
mod recorder;
mod resume;
mod run;
mod scenery;
mod schema;
mod skin;
mod state;
mod step;
mod words;

pub use build::{MAP_NOTES, map_columns};
pub use control::force;
pub use cycles::check_replay;
pub use load::{
    Bare, Loaded, MAX_SCENE_BYTES, load, load_bare, load_devices, load_machine, load_text,
};
pub use model::Model;
pub use resume::Checkpoints;
pub use run::{Control, Drives, Outcome, Pace, Progress, RunError, run};
pub use schema::json_schema;
pub use state::State;
pub use step::{Diverged, step};
