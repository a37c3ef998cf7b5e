//! A simulator for hot-metal shops: the steel, the machines that handle it, and the air around them.
//!
//! | To | Use |
//! | --- | --- |
//! | Check a scene file, and write its recording, report and film | [`Scene::load`], [`Scene::run`] |
//! | Make the report and the film of a recording again | [`report()`] |
//! | Draw a scene, a recording, a mesh or a volume | [`render()`] |
//! | Follow long work, or stop it | [`Monitor`] |
//! | Strike a billet in a game, and get its mesh back | [`forge`] |
//! | Heat and quench a piece frame by frame | [`treat`] |
//! | Draw volumes into a program's own picture | `Overlay`, with the `wgpu-30` feature |
//!
//! The first three do what the program's `run`, `report` and `render` do. All that is documented here keeps
//! working in later releases. Bad input gives an [`Error`], whose [`Problem`]s each have a place, a cause
//! and a mend. The default feature `cli` builds the program, and a library that leaves it out builds sooner.
//!
//! ```
//! use hotwork::{RunOptions, Scene};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (path, out) = (folder.path().join("quench.toml"), folder.path().join("out"));
//! std::fs::write(&path, r#"
//!     format = 1
//!
//!     [[billet]]
//!     name = "pin"
//!     steel = "4140"
//!     shape = { kind = "cylinder", diameter = "10 mm", length = "40 mm" }
//!     temperature = "850 C"
//!
//!     [[step]]
//!     do = "quench"
//!     in = "oil"
//!     for = "3 min"
//! "#)?;
//!
//! let mut options = RunOptions::default();
//! options.film = false;
//! let outcome = Scene::load(&path, &[])?.run(&out, &options, &mut ())?;
//!
//! assert!(!outcome.has_fault);
//! assert!(out.join("report.html").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Public only for the program and its tests, with no stable API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod desk;
mod error;
mod film;
mod folder;
pub mod forge;
mod gas;
mod image;
mod link;
mod mes;
mod monitor;
#[cfg(feature = "wgpu-30")]
mod overlay;
mod quality;
mod render;
mod report;
mod scene;
mod shots;
mod source;
pub mod treat;

pub use error::{Error, ErrorKind, Problem};
pub use monitor::Monitor;
#[cfg(feature = "wgpu-30")]
pub use overlay::{Overlay, Target};
pub use quality::{Denoiser, Quality, Scattering};
pub use render::{Mode, RenderOptions, Rendered, render};
pub use report::{Outcome, RunOptions, Units, report};
pub use scene::Scene;
