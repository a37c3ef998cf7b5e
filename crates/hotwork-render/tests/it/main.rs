//! The renderer against closed forms, in both modes. These tests need a graphics adapter; software will do.

mod air;
mod bricks;
mod clouds;
mod fire;
mod glow;
mod local_scale;
mod materials;
mod media;
mod output;
mod rasterisers;
mod scattering;
mod support;
mod surfaces;
mod time;
mod warps;
