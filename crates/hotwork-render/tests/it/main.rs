//! The renderer against closed forms, in both modes. These tests need a graphics adapter; software will do.

mod bricks;
mod glow;
mod media;
mod support;
mod surfaces;
