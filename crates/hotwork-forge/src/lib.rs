//! Internal to hotwork, with no stable API: the flow of steel under hammers, presses and rolls.
//!
//! A [`Work`] is a closed surface and the material points inside it, which both move with the metal.
//! Each increment of a stroke lays a fresh grid over the steel near the dies, solves the flow on it,
//! and keeps that flow so that a pattern can be traced back to its layers. A [`Job`] is one step of a
//! smith's work, made of such strokes. `docs/forging.md` gives the method and its errors.
//!
//! ```
//! use hotwork_core::Kelvin;
//! use hotwork_forge::{Aim, Drive, Face, Fineness, Friction, Goal, Settings, Stock, Tool, Work};
//! use hotwork_steel::Steel;
//!
//! let slug = Stock::Round { diameter_m: 0.02, bore_m: 0.0, length_m: 0.03 };
//! let hot = Kelvin::from_celsius(1100.0);
//! let mut work = Work::new(&slug, Steel::parse("1045")?, hot, &Settings::default())?;
//! let (upper, lower) = (Face::FLAT, Face::FLAT);
//! let press = Tool { upper, lower, drive: Drive::PRESS, friction: Friction::DRY };
//! work.strike(&press, Aim::default(), Goal::To(0.018), Fineness::INTERACTIVE)?;
//! assert!(work.bounds().size().x > 0.026);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anchor;
mod cut;
mod cutting;
mod die;
mod error;
mod flow;
mod grid;
mod heat;
mod job;
mod layers;
mod material;
mod pile;
mod points;
mod replay;
mod shaping;
mod stock;
mod stroke;
mod surface;
mod tool;
mod trail;
mod view;
mod warmth;
mod work;

pub use cutting::{Grinding, Sides};
pub use die::{Face, Sculpted, WIDE_M};
pub use error::{ForgeError, Remark};
pub use heat::Around;
pub use job::{Blows, Done, Draw, Job, Operation, Reheat, Rolls};
pub use layers::{Layer, MOST_LAYERS};
pub use material::{FlowStress, Matter, forgeability};
pub use points::Sampler;
pub use replay::{Bite, Moment};
pub use stock::Stock;
pub use stroke::{Blow, Goal};
pub use tool::{Drive, Fineness, Friction, Tool};
pub use view::{Etching, Skin, View};
pub use work::{Aim, Finish, Settings, Tally, Work};
