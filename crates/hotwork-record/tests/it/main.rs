//! The recording through its public API.

mod file;
mod playback;
mod timeline;
