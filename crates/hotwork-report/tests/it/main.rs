//! Reports of recordings whose every number is known.

mod fixture;
mod json;
mod page;
mod tables;
