//! Internal to hotwork, with no stable API: a body of steel and the heat that flows in it.
//!
//! A [`Body`] never changes: it is a shape, a steel and the cells that fill it. A [`State`] is all
//! that moves. The caller says what each [`Patch`] of the surface meets in an [`Exposure`], and
//! advances the state by any interval.
//!
//! ```
//! use hotwork_billet::{Body, Exposure, Medium, Options, Shape, State, Surroundings};
//! use hotwork_core::Kelvin;
//! use hotwork_steel::Steel;
//!
//! let shape = Shape::Cylinder { diameter_m: 0.012, length_m: 0.03 };
//! let body = Body::new(shape, Steel::parse("4140")?, Options::default())?;
//! let mut state = State::new(&body, Kelvin::from_celsius(850.0));
//! let oil = Surroundings::new(Medium::Oil, Kelvin::from_celsius(50.0));
//! state.advance(&body, &Exposure::all(oil), 300.0)?;
//! assert!(state.summary(&body).phases.martensite > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod drawing;
mod error;
mod exposure;
#[cfg(feature = "gpu")]
pub mod gpu;
mod grid;
mod heat;
mod matter;
mod probes;
mod readings;
mod record;
mod section;
mod shape;
mod solid;
mod state;
mod stress;
mod surface;
mod surroundings;
mod vtu;

pub use body::{Body, MOST_CELLS, Options};
pub use error::Diverged;
pub use exposure::Exposure;
pub use grid::Patch;
pub use hotwork_stress::Tensor;
pub use matter::Matter;
pub use readings::{Sample, Spread, Summary, Temperatures};
pub use shape::Shape;
pub use solid::{Blade, MOST_TRIANGLES, Solid};
pub use state::State;
pub use stress::{Crack, Tension, Warp};
pub use surface::Surface;
pub use surroundings::{Curve, Medium, Surroundings};
