//! The program, run as a user runs it.

mod air;
mod cad;
mod canvas;
mod forging;
mod gas;
mod machine;
mod mistakes;
mod offered;
#[cfg(feature = "wgpu-30")]
mod overlay;
mod pictures;
mod real_cell;
mod renders;
mod runs;
mod steel;
mod stored;
mod stress;
mod support;
mod treat;
mod viewer;
mod volumes;
