//! Internal to hotwork, with no stable API: grades, and what happens at one point of steel.
//!
//! A [`Grade`] is what a user names. A [`Steel`] adds all that follows from it and never changes.
//! A [`Point`] is the history of one piece of that steel, advanced along a path of temperature.

mod catalogue;
mod composition;
pub mod cooling;
mod critical;
pub mod diagram;
mod family;
mod file;
mod grade;
mod hardness;
pub mod jominy;
mod kinetics;
pub mod mechanics;
mod phases;
mod point;
mod steel;
pub mod strength;
mod tempering;
pub mod thermal;

pub use catalogue::Catalogue;
pub use composition::Composition;
pub use grade::Grade;
pub use hardness::{hrc_from_hv, hv_from_hrc, nominal_hrc};
pub use kinetics::{Coefficients, Product, UNCERTAINTY_HRC};
pub use phases::Phases;
pub use point::{Point, carbon_diffusivity_m2_s, grain_size_m, twin};
pub use steel::Steel;
