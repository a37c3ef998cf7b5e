//! Tests of scene files, from their text to the recording.

mod clock;
mod errors;
mod heat;
mod machines;
mod overrides;
mod picture;
mod recording;
mod reference;
mod shop;
mod solids;
