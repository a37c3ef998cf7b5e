//! Edits of whole grids and regions.
//!
//! Each edit works on tiles as tiles wherever it can, and replaces only the leaves that it changes, so the others
//! keep their revisions and stay shared with clones.

mod fog;
mod map;
mod prune;
mod resample;

pub use resample::Filter;
